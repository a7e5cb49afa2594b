//! The ways that `solve` finds for a person, as text.

use super::odds::{duration, interval, model, percent, with_retries};
use super::terminal::{BAD, GOOD, STRONG, Terminal, plain, styled};
use super::window::{table, tightest_first, tricks, width};
use crate::base::words::{grouped, list};
use crate::tools::solve::solution::{Solution, Way};

/// A way with more changes to time than this has only its tightest listed.
const MOST_CHANGES: usize = 24;

/// Such as `The safe, fast and fastest way on 2.2`.
pub(crate) fn title(mut names: Vec<&str>, targets: &str) -> String {
    let last = names.pop().unwrap_or_default();
    format!("The {}{}{last} way on {targets}", list(&names), if names.is_empty() { "" } else { " and " })
}

/// What a solution's route is, or why it has none, if it was made for a person.
pub(super) fn detail(result: &Solution) -> Option<String> {
    let (wish, own) = (result.wish?, result.ways.iter().find(|way| Some(&way.inputs) == result.inputs.as_ref()));
    Some(match own {
        Some(way) => format!("the {} way, with odds of {}", way.name, percent(way.chance.share())),
        None => format!("no route with odds of {} was found, and none is ruled out", percent(wish.odds?)),
    })
}

fn lesson(out: &mut Terminal, way: &Way) {
    out.say(2, &way.inputs);
    way.set_ups.iter().for_each(|set_up| out.say(2, format!("Set-up: {set_up}.")));
    tricks(&way.tricks).iter().for_each(|trick| out.say(2, format!("Trick: {trick}.")));
    let mut changes = tightest_first(&way.changes);
    if let Some(more @ 1..) = changes.len().checked_sub(MOST_CHANGES) {
        out.say(2, format!("Its tightest changes follow. `window` lists the other {more} too."));
    }
    changes.truncate(MOST_CHANGES);
    changes.sort_by_key(|change| change.when.frame);
    if !changes.is_empty() {
        table(out, &changes);
    }
}

pub(super) fn text(out: &mut Terminal, results: &[Solution]) {
    let Some(wish) = results.iter().find_map(|result| result.wish) else { return };
    let with_ways = results.iter().filter(|result| !result.ways.is_empty());
    let groups = grouped(with_ways.map(|result| (&result.ways, &result.target)));
    let row = |targets: String, way: &Way| {
        let (chance, clock) = (&way.chance, way.time.iter().map(|time| format!(", {time} on the clock")));
        vec![
            styled(STRONG, targets),
            plain(way.name),
            plain(duration(chance.frames.into()) + &clock.collect::<String>()),
            styled(if chance.share() >= 0.5 { GOOD } else { BAD }, percent(chance.share())),
            plain(interval(chance)),
            plain(with_retries(chance)),
            plain(tightest_first(&way.changes).first().map_or("nothing to time".into(), |change| width(change))),
        ]
    };
    out.heading("Time against odds");
    let rows = groups.iter().flat_map(|(ways, targets)| ways.iter().map(move |way| row(list(targets), way)));
    out.table(&["", "way", "time", "odds", "95% interval", "with its deaths", "tightest window"], rows);
    for (ways, targets) in &groups {
        for (_, alike) in grouped(ways.iter().map(|way| (&way.inputs, way))) {
            out.heading(title(alike.iter().map(|way| way.name).collect(), &list(targets)));
            lesson(out, alike[0]);
        }
    }
    out.gap();
    out.say(0, "The fastest way is the solver's own, however frame-perfect it is. The others are the best found.");
    out.say(0, model(wish.hand));
}
