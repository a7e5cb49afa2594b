//! `window` as text.

use super::terminal::{BAD, Cell, FAINT, PLAIN, Terminal, plain, styled};
use crate::base::geometry::RoomPos;
use crate::base::words::{count, grouped, list};
use crate::game::target::Target;
use crate::tools::tricks::{TrickUse, When};
use crate::tools::window::retime::{Edge, LONGER_BY};
use crate::tools::window::{Change, TargetWindows, Window, Windows};

/// The room's name, or else its position.
pub(crate) fn room(position: RoomPos, name: &str) -> String {
    if name.is_empty() { format!("room {position}") } else { name.into() }
}

/// The frame, with the game's clock beside it if there is one.
pub(crate) fn frame(when: &When) -> String {
    format!("{}{}", when.frame, when.time.as_ref().map_or(String::new(), |time| format!(" ({time})")))
}

/// `-2 +1`.
pub(crate) fn range(window: &Window) -> String {
    let [early, late] = window.edges.map(|edge| match edge {
        Edge::Fails | Edge::NotFound => "",
        Edge::Unmodelled => "?",
        Edge::NoRoom => "|",
        Edge::Untried => "*",
    });
    format!("-{}{early} +{}{late}", window.before, window.after)
}

/// `at least 4 frames, 136 ms`.
pub(crate) fn width(change: &Change) -> String {
    match change.window.perfect {
        true => format!("frame-perfect, {} ms", change.milliseconds),
        false => format!("at least {}, {} ms", count(change.window.width(), "frame"), change.milliseconds),
    }
}

/// When to make a change: by the gap since the last one if there is no time to react, and else by its cue.
pub(crate) fn cue(change: &Change) -> String {
    let gap = change.gap.filter(|_| change.timed && change.window.edges[1] != Edge::Untried).map(|gap| {
        let from = if gap.shortest == gap.longest { "exactly".into() } else { format!("{} to", gap.shortest) };
        format!("{from} {} after the last press", count(gap.longest, "frame"))
    });
    list(gap.iter().chain(&change.cue))
}

/// How to read a window.
pub(crate) fn key(windows: &Windows) -> String {
    format!(
        "-2 +1 means that the change works from 2 frames early to 1 late, if the later ones are made in the same order \
         and timed to suit. A window may be wider than was found. Frame-perfect is proved, for later holds of any \
         length up to {LONGER_BY} frames more than the strat's. * no more than {} were tried; | there is no room to go \
         further; ? further leaves the model.",
        windows.reach
    )
}

/// Such as `line-clip on frame 412 (0:08.76) in Entanglement Generator`, for each kind of trick.
pub(crate) fn tricks(uses: &[TrickUse]) -> Vec<String> {
    const MOST: usize = 8;
    let place = |used: &&TrickUse| {
        let until = if used.last_frame > used.when.frame { format!(" to {}", used.last_frame) } else { String::new() };
        format!("{}{until} in {}", frame(&used.when), room(used.when.room, &used.when.room_name))
    };
    let kinds = grouped(uses.iter().map(|used| (used.trick, used))).into_iter();
    let line = |(trick, uses): (_, Vec<&TrickUse>)| {
        let more = uses.len().checked_sub(MOST + 1).map(|more| format!("; and {} more", more + 1));
        let places: Vec<String> = uses.iter().take(MOST).map(place).collect();
        format!("{trick} on frame {}{}", places.join("; "), more.unwrap_or_default())
    };
    kinds.map(line).collect()
}

pub(super) fn list_tricks(out: &mut Terminal, uses: &[TrickUse], targets: &str) {
    if !uses.is_empty() {
        out.heading(format!("Tricks on {targets}"));
        tricks(uses).iter().for_each(|line| out.say(2, line));
    }
}

pub(super) fn table(out: &mut Terminal, changes: &[&Change]) {
    let has_rooms =
        changes.iter().any(|change| !change.when.room_name.is_empty() || change.when.room != changes[0].when.room);
    let row = |change: &&Change| {
        let style = if change.window.perfect { BAD } else { PLAIN };
        let place = has_rooms.then(|| plain(room(change.when.room, &change.when.room_name)));
        let window = [styled(style, width(change)), plain(range(&change.window)), styled(FAINT, cue(change))];
        [plain(frame(&change.when))].into_iter().chain(place).chain([plain(&change.action)]).chain(window).collect()
    };
    let headings =
        ["frame", "room", "change", "window", "", "when"].into_iter().filter(|&it| has_rooms || it != "room");
    out.table(&headings.collect::<Vec<_>>(), changes.iter().map(row));
}

/// The changes that a person has to time, tightest first.
pub(crate) fn tightest_first(changes: &[Change]) -> Vec<&Change> {
    let mut timed: Vec<&Change> = changes.iter().filter(|it| it.timed || it.window.perfect).collect();
    timed.sort_by_key(|change| (change.window.width(), !change.window.perfect));
    timed
}

/// The answer in a sentence or two.
pub(crate) fn summary(result: &TargetWindows) -> String {
    if let [only @ Change { earliest: Some(_), .. }] = &result.changes[..] {
        return format!("the window to {} on frame {} is {}.", only.action, frame(&only.when), width(only));
    }
    let perfect = result.changes.iter().filter(|change| change.window.perfect).count();
    let tightest = tightest_first(&result.changes).first().map(|change| {
        let (when, place) = (frame(&change.when), room(change.when.room, &change.when.room_name));
        format!(" The tightest is to {} on frame {when}, in {place}: {}.", change.action, width(change))
    });
    format!("{}, {perfect} frame-perfect.{}", count(result.changes.len(), "key change"), tightest.unwrap_or_default())
}

/// The targets on which the strat works, with those that have the same windows together.
pub(crate) fn alike(windows: &Windows) -> Vec<(&TargetWindows, Vec<&Target>)> {
    let works = windows.results.iter().filter(|result| result.failure.is_none());
    let groups = grouped(works.map(|it| ((&it.changes, &it.tricks, it.start_x, it.start_y, it.phase), it)));
    groups.into_iter().map(|(_, alike)| (alike[0], alike.iter().map(|result| &result.target).collect())).collect()
}

fn start(out: &mut Terminal, result: &TargetWindows) {
    let row = |name: &str, window: Option<Window>, perfect: &str| -> Option<Vec<Cell>> {
        let verdict = styled(BAD, if window?.perfect { perfect } else { "" });
        Some(vec![plain(name), plain(range(&window?)), verdict])
    };
    let rows = [
        row("the start's x, in pixels", result.start_x, "pixel-perfect"),
        row("the start's y, in pixels", result.start_y, "pixel-perfect"),
        row("the enemies' phase, in frames", result.phase, "frame-perfect"),
    ];
    if result.start_x.is_some() {
        out.gap();
        out.table(&[], rows.into_iter().flatten());
    }
}

pub(crate) fn text(windows: &Windows) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&windows.provenance);
    out.fact("Goal", &windows.success);
    out.gap();
    let failures = windows.results.iter().filter_map(|result| Some((result.failure.as_ref()?, &result.target)));
    for (failure, targets) in grouped(failures) {
        out.say(0, format!("On {} the strat fails as it stands: {failure}.", list(targets)));
    }
    let groups = alike(windows);
    groups.iter().for_each(|(result, targets)| out.say(0, format!("On {}: {}", list(targets), summary(result))));
    for (result, targets) in &groups {
        let targets = list(targets);
        if let [only @ Change { earliest: Some(earliest), latest: Some(latest), .. }] = &result.changes[..] {
            out.heading(format!("On {targets}"));
            table(&mut out, &[only]);
            for (name, inputs) in [("Earliest", earliest), ("Latest", latest)] {
                out.heading(format!("{name} on {targets}"));
                out.say(2, inputs);
            }
            continue;
        }
        let timed = tightest_first(&result.changes);
        out.heading(format!("{} to time on {targets}, tightest first", count(timed.len(), "change")));
        if !timed.is_empty() {
            table(&mut out, &timed);
        }
        start(&mut out, result);
        list_tricks(&mut out, &result.tricks, &targets);
    }
    if !groups.is_empty() {
        out.gap();
        out.say(0, key(windows));
    }
    if windows.cut_short {
        out.say(0, "The measuring was cut short, so a window marked * may be wider. --time-limit gives it longer.");
    }
    out.notes(&windows.provenance);
    out
}
