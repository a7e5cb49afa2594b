//! `odds` as text.

use super::terminal::{BAD, FAINT, GOOD, PLAIN, STRONG, Terminal, plain, styled};
use super::window::{list_tricks, room};
use crate::base::words::{count, grouped, list};
use crate::game::target::Target;
use crate::tools::odds::hand::Hand;
use crate::tools::odds::{Chance, Comparison, Failure, Odds, TargetOdds};
use crate::tools::window::FRAME_MILLISECONDS;

const MOST_FAILURES: usize = 8;
const MOST_ROOMS: usize = 10;

/// A share that is neither none nor all is never rounded to either.
pub(crate) fn percent(share: f64) -> String {
    match share {
        0.0 | 1.0 => format!("{}%", 100.0 * share),
        0.001..=0.999 => format!("{:.1}%", 100.0 * share),
        _ => format!("{:.2}%", (100.0 * share).clamp(0.01, 99.99)),
    }
}

pub(crate) fn share_of(part: u32, attempts: u32) -> String {
    percent(f64::from(part) / f64::from(attempts.max(1)))
}

/// `54 frames (1.84 s)`.
pub(crate) fn duration(frames: f64) -> String {
    format!("{} ({:.2} s)", count(frames.round() as u64, "frame"), frames * f64::from(FRAME_MILLISECONDS) / 1000.0)
}

pub(crate) fn interval(chance: &Chance) -> String {
    format!("{} to {}", percent(chance.interval[0]), percent(chance.interval[1]))
}

pub(crate) fn with_retries(chance: &Chance) -> String {
    chance.frames_with_retries.map_or("never got through".into(), duration)
}

/// What the odds rest on.
pub(crate) fn model(hand: Hand) -> String {
    if hand.jitter == 0.0 {
        return "With no jitter, every attempt is the strat as it is written.".into();
    }
    let milliseconds = |frames: f64| (frames * f64::from(FRAME_MILLISECONDS)).round();
    format!(
        "The hand is an assumption, and was not measured on people: a runner who has practised, aims each press where it \
         is safest, misses that by a standard deviation of {} {} ({} ms), and takes {} ({} ms) to react to a slip. Use \
         the odds to compare strats and versions, not as a promise (--jitter and --reaction change the hand).",
        hand.jitter,
        if hand.jitter == 1.0 { "frame" } else { "frames" },
        milliseconds(hand.jitter),
        count(hand.reaction, "frame"),
        milliseconds(hand.reaction.into()),
    )
}

pub(crate) fn failure(failure: &Failure) -> String {
    let unknown = if failure.unmodelled { ", which is not modelled" } else { "" };
    format!("{}{unknown}, after the change on frame {}", failure.cause, failure.after_frame)
}

/// The results that are alike, with their targets.
pub(crate) fn alike(odds: &Odds) -> Vec<(&TargetOdds, Vec<&Target>)> {
    let other = |result: &'_ TargetOdds| result.against.as_ref().map(|other| other.chance.clone());
    let groups = grouped(odds.results.iter().map(|it| ((&it.chance, &it.failure, &it.tricks, other(it)), it)));
    groups.into_iter().map(|(_, alike)| (alike[0], alike.iter().map(|result| &result.target).collect())).collect()
}

fn comparison(own: &TargetOdds, other: &Comparison) -> String {
    let (fast, slow, chance) = match (&own.failure, &other.failure) {
        (_, Some(failure)) => return format!("the other strat fails as it stands: {failure}."),
        (Some(_), _) => return "only the other strat works.".into(),
        _ if other.frames_saved >= 0 => ("this strat", "the other", &own.chance),
        _ => ("the other strat", "this one", &other.chance),
    };
    let Some(break_even) = other.break_even else { return "they take the same time, so the odds decide.".into() };
    format!(
        "{fast} is {} faster than {slow}. It pays if you make it more than {} of the time. At {}, it {}.",
        duration(other.frames_saved.unsigned_abs() as f64),
        percent(break_even),
        percent(chance.share()),
        if chance.share() > break_even { "does" } else { "does not" },
    )
}

fn details(out: &mut Terminal, chance: &Chance, targets: &str) {
    if chance.failures.is_empty() {
        return;
    }
    out.heading(format!("Where attempts fail on {targets}"));
    let row = |it: &Failure| {
        let place = format!("{}, near {}", room(it.room, &it.room_name), it.at);
        vec![styled(BAD, share_of(it.attempts, chance.attempts)), plain(place), plain(failure(it))]
    };
    out.table(&[], chance.failures.iter().take(MOST_FAILURES).map(row));
    if let Some(more @ 1..) = chance.failures.len().checked_sub(MOST_FAILURES) {
        out.say(2, format!("and {more} more, which --format json lists"));
    }
    let mut rooms: Vec<_> = chance.rooms.iter().filter(|room| room.successes < chance.attempts).collect();
    rooms.sort_by_key(|room| room.successes);
    if rooms.len() > 1 {
        out.heading(format!("The hardest rooms on {targets}, each by itself"));
        let rows = rooms.iter().take(MOST_ROOMS).map(|it| {
            let from = styled(FAINT, format!("from frame {}", it.frame));
            vec![plain(share_of(it.successes, chance.attempts)), plain(room(it.room, &it.room_name)), from]
        });
        out.table(&[], rows);
    }
}

pub(crate) fn text(odds: &Odds) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&odds.provenance);
    out.fact("Goal", &odds.success);
    out.gap();
    let groups = alike(odds);
    let row = |name: String, chance: &Chance, failure: &Option<String>, time: Option<&String>| {
        let clock = time.map_or(String::new(), |time| format!(", {time} on the clock"));
        let written = if failure.is_some() { "fails".into() } else { duration(chance.frames.into()) + &clock };
        vec![
            styled(STRONG, name),
            styled(if chance.share() >= 0.5 { GOOD } else { BAD }, percent(chance.share())),
            plain(interval(chance)),
            plain(format!("{} of {}", chance.successes, chance.attempts)),
            styled(if failure.is_some() { BAD } else { PLAIN }, written),
            plain(with_retries(chance)),
        ]
    };
    let rows = groups.iter().flat_map(|(result, targets)| {
        let other = result.against.iter().map(|other| row("  the other".into(), &other.chance, &other.failure, None));
        [row(list(targets), &result.chance, &result.failure, result.time.as_ref())].into_iter().chain(other)
    });
    out.table(&["", "odds", "95% interval", "attempts", "as written", "on average, with its deaths"], rows);
    for (result, targets) in &groups {
        let fails = result.failure.iter().map(|failure| format!("the strat fails as it stands: {failure}."));
        for line in fails.chain(result.against.iter().map(|other| comparison(result, other))) {
            out.gap();
            out.say(0, format!("On {} {line}", list(targets)));
        }
    }
    for (result, targets) in &groups {
        details(&mut out, &result.chance, &list(targets));
        list_tricks(&mut out, &result.tricks, &list(targets));
    }
    out.gap();
    out.say(0, model(odds.hand));
    if odds.cut_short {
        out.say(0, "The attempts were cut short. --time-limit gives them longer.");
    }
    out.notes(&odds.provenance);
    out
}
