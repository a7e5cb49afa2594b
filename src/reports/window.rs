//! `window` as text.

use super::terminal::{BAD, Cell, FAINT, PLAIN, Terminal, plain, styled};
use crate::base::words::{count, grouped, list};
use crate::tools::window::judge::{Change, Edge, Window};
use crate::tools::window::{TargetWindows, Windows};

pub(crate) fn cell(window: Option<&Window>, perfect: &str) -> Cell {
    let Some(Window { before, after, edges, perfect: is_perfect }) = window else { return styled(FAINT, "-") };
    let [early, late] = edges.map(|edge| match edge {
        Edge::Fails => "",
        Edge::Unmodelled => "?",
        Edge::NoRoom => "|",
        Edge::Untried => "*",
    });
    let text = format!("-{before}{early} +{after}{late}");
    if *is_perfect { styled(BAD, format!("{text} {perfect}")) } else { styled(PLAIN, text) }
}

pub(crate) fn change(change: &Change) -> String {
    let [from, to] = [&change.from, &change.to].map(|keys| if keys.is_empty() { "none" } else { keys });
    format!("{from} to {to}{}", if change.chord { ", as a chord" } else { "" })
}

/// How to read a window.
pub(crate) fn key(windows: &Windows) -> String {
    format!(
        "-2 +1 means up to 2 early or 1 late, with all else as it is, except that changes on neighbouring frames \
         may move together, as a chord. * no more than {} were tried; | there is no room to go further; ? further \
         leaves the model.",
        windows.reach
    )
}

pub(crate) fn text(windows: &Windows) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&windows.provenance);
    out.gap();
    out.say(0, format!("Success is {}.", windows.success));
    let failures = windows.results.iter().filter_map(|result| Some((result.failure.as_ref()?, &result.target)));
    for (failure, targets) in grouped(failures) {
        out.say(0, format!("On {} the strat fails as it stands: {failure}.", list(targets)));
    }

    let all_windows = |result: &TargetWindows| {
        (
            result.changes.iter().map(|change| change.window).collect::<Vec<_>>(),
            result.start_x,
            result.start_y,
            result.phase,
        )
    };
    let columns = grouped(
        windows.results.iter().filter(|result| result.failure.is_none()).map(|result| (all_windows(result), result)),
    );
    let Some(longest) = columns.iter().map(|(_, alike)| alike[0]).max_by_key(|result| result.changes.len()) else {
        out.notes(&windows.provenance);
        return out;
    };
    let names: Vec<String> = columns.iter().map(|(_, alike)| list(alike.iter().map(|result| &result.target))).collect();
    let row = |lead: [String; 2], perfect: &str, window: &dyn Fn(&TargetWindows) -> Option<&Window>| -> Vec<Cell> {
        lead.into_iter().map(plain).chain(columns.iter().map(|(_, alike)| cell(window(alike[0]), perfect))).collect()
    };
    let changes = longest.changes.iter().enumerate().map(|(index, change)| {
        let lead = [change.frame.to_string(), self::change(change)];
        row(lead, "frame-perfect", &|result| result.changes.get(index).map(|change| &change.window))
    });
    let start = [
        row(["start".into(), "x, in pixels".into()], "pixel-perfect", &|result| result.start_x.as_ref()),
        row(["start".into(), "y, in pixels".into()], "pixel-perfect", &|result| result.start_y.as_ref()),
        row(["start".into(), "the enemies' phase".into()], "frame-perfect", &|result| result.phase.as_ref()),
    ];
    out.gap();
    out.table(
        &["frame", "change"].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>(),
        changes.chain(start),
    );
    out.gap();
    for (name, (_, alike)) in names.iter().zip(&columns) {
        let perfect = alike[0].changes.iter().filter(|change| change.window.perfect).count();
        out.say(0, format!("On {name}: {}, {perfect} frame-perfect.", count(alike[0].changes.len(), "key change")));
    }
    out.say(0, key(windows));
    if windows.cut_short {
        out.say(0, "The measuring was cut short, so a window marked * may be wider. --time-limit gives it longer.");
    }
    out.notes(&windows.provenance);
    out
}
