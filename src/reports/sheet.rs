//! The `sheet` commands and `models` as text, CSV and JUnit XML.

use std::fmt::Write;

use quick_xml::escape::escape;

use super::terminal::{BAD, FAINT, GOOD, STRONG, Terminal, plain, styled};
use crate::base::text::printable;
use crate::base::words::{count, list, ranges};
use crate::tools::models::{Comparison, Score};
use crate::tools::sheet::check::{Case, Check};
use crate::tools::sheet::classes::{Counts, Inspection};
use crate::tools::sheet::snapshot::SheetDiff;

pub(crate) fn inspection(inspection: &Inspection) -> Terminal {
    let mut out = Terminal::default();
    out.fact("Sheet", format!("{}, {}x{}", inspection.sheet, inspection.size[0], inspection.size[1]));
    out.gap();
    let row = |name: String, counts: &Counts| {
        let class = |pixels: u32| if pixels == 0 { styled(FAINT, "-") } else { styled(BAD, pixels) };
        let values = counts.values();
        [styled(STRONG, name)]
            .into_iter()
            .chain(values[..3].iter().map(plain))
            .chain(values[3..].iter().copied().map(class))
            .collect()
    };
    let cells = inspection
        .cells
        .iter()
        .filter(|cell| cell.counts.values() != [0; 8])
        .map(|cell| row(cell.cell.to_string(), &cell.counts));
    let headings = ["cell", "any-rgb", "red", "amask", "hidden", "red-0", "black", "faint", "by SDL"];
    out.table(&headings, cells.chain([row("all".into(), &inspection.total)]));
    out.gap();
    let disputed: Vec<u16> =
        inspection.cells.iter().filter(|cell| cell.counts.rules_disagree()).map(|cell| cell.cell).collect();
    match disputed.len() {
        0 => out.say(0, "All three rules agree on every cell."),
        cells => out.say(0, format!("The rules disagree on {}: {}.", count(cells, "cell"), ranges(&disputed))),
    }
    out.gap();
    let classes = [
        ("hidden", "transparent but coloured: kills on 2.0 and 2.1 only"),
        ("red-0", "visible, with no red: harmless from 2.2 on"),
        ("black", "visible and pure black: harmless on every version"),
        ("faint", "visible, but loading multiplies its red away: harmless from 2.2 on"),
        ("by SDL", "solid or not from 2.2 on, by the player's build of SDL"),
    ];
    out.table(&[], classes.map(|(name, meaning)| vec![styled(FAINT, name), styled(FAINT, meaning)]));
    out
}

pub(crate) fn inspection_csv(inspection: &Inspection, with_classes: bool) -> String {
    let columns = if with_classes { Counts::NAMES.len() } else { 3 };
    let rows = inspection
        .cells
        .iter()
        .map(|cell| [cell.cell.into()].iter().chain(&cell.counts.values()[..columns]).map(u32::to_string).collect());
    super::csv(&[&["cell"], &Counts::NAMES[..columns]].concat(), rows)
}

pub(crate) fn sheet_diff(diff: &SheetDiff) -> Terminal {
    let mut out = Terminal::default();
    out.fact("Old", &diff.sheets[0]);
    out.fact("New", &diff.sheets[1]);
    out.gap();
    if let Some(consequences) = &diff.consequences {
        match consequences.is_empty() {
            true => out.say(0, "No enemy of the level becomes lethal or harmless, and no recorded route dies."),
            false => out.say(0, "In the level:"),
        }
        consequences.iter().for_each(|consequence| out.say(2, &consequence.text));
        out.gap();
    }
    let (changed, unchanged): (Vec<_>, Vec<_>) = diff.changes.rules.iter().partition(|rule| !rule.cells.is_empty());
    match (diff.same_collision, changed.is_empty() || unchanged.is_empty()) {
        (true, _) => out.say(0, "Collision is the same under every rule."),
        (false, true) => out.say(0, "Collision changed:"),
        (false, false) => out.say(
            0,
            format!(
                "Collision is the same under {}, and otherwise changed:",
                list(unchanged.iter().map(|rule| rule.rule))
            ),
        ),
    }
    diff.changes.lines().iter().for_each(|line| out.say(2, line));
    match diff.same_look {
        true => out.say(0, "The look is the same: the game recolours sprites, and no alpha changed."),
        false => out.say(0, format!("The look changed in cells {}.", ranges(&diff.redrawn_cells))),
    }
    out
}

pub(crate) fn check(check: &Check) -> Terminal {
    let mut out = Terminal::default();
    for case in &check.cases {
        let status = match case {
            Case { error: Some(_), .. } => styled(BAD, "ERROR    "),
            Case { skipped: true, .. } => styled(FAINT, "skipped  "),
            _ if case.changes.is_empty() => styled(GOOD, "ok       "),
            _ => styled(BAD, "CHANGED  "),
        };
        let sheets = if case.skipped { "it expects nothing".to_owned() } else { list(&case.sheets) };
        out.line([
            status,
            plain(&case.file),
            styled(FAINT, if sheets.is_empty() { sheets } else { format!("  ({sheets})") }),
        ]);
        case.error.iter().chain(&case.changes).for_each(|line| out.say(11, line));
    }
    let [changed, errors, skipped] = tallies(check);
    out.gap();
    out.say(
        0,
        format!(
            "{} as recorded, {changed} changed, {errors} unreadable, {skipped} skipped.",
            check.cases.len() - changed - errors - skipped
        ),
    );
    if check.cases.iter().any(|case| case.kind == "sheet" && !case.changes.is_empty()) {
        out.say(0, "If a sheet's change is meant, record it with `v6hit sheet snapshot`.");
    }
    out
}

fn tallies(check: &Check) -> [usize; 3] {
    [
        check.count(|case| !case.changes.is_empty()),
        check.count(|case| case.error.is_some()),
        check.count(|case| case.skipped),
    ]
}

pub(crate) fn junit(check: &Check) -> String {
    let text = |text: &str| escape(printable(text)).into_owned();
    let [failures, errors, skipped] = tallies(check);
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"v6hit\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\">\n",
        check.cases.len()
    );
    for case in &check.cases {
        let changes: Vec<String> = case.changes.iter().map(|change| text(change)).collect();
        let body = match (&case.error, changes.first()) {
            (Some(error), _) => format!("<error message=\"{}\"/>", text(error)),
            (None, Some(first)) => format!("<failure message=\"{first}\">{}</failure>", changes.join("\n")),
            (None, None) if case.skipped => "<skipped message=\"it expects nothing\"/>".into(),
            (None, None) => String::new(),
        };
        writeln!(xml, "<testcase classname=\"{}\" name=\"{}\">{body}</testcase>", case.kind, text(&case.file))
            .expect("writing to a string cannot fail");
    }
    xml + "</testsuite>\n</testsuites>\n"
}

pub(crate) fn models(comparison: &Comparison) -> Terminal {
    let mut out = Terminal::default();
    out.fact("Sheet", &comparison.sheet);
    out.gap();
    let (players, enemies) = (comparison.player_cells.len(), comparison.enemy_cells.len());
    out.say(
        0,
        format!(
            "The player's {} against {}, at every offset: {} true hits under amask.",
            count(players, "cell"),
            count(enemies, "other"),
            comparison.true_hits
        ),
    );
    out.gap();
    let share =
        |offsets: u64| plain(format!("{offsets} ({:.1}%)", 100.0 * offsets as f64 / comparison.true_hits as f64));
    let row = |score: &Score| {
        vec![styled(STRONG, &score.rule), share(score.false_hits), share(score.misses), plain(score.bytes)]
    };
    out.table(&["rule", "false hits", "misses", "bytes"], comparison.models.iter().map(row));
    out
}

pub(crate) fn models_csv(comparison: &Comparison) -> String {
    let row = |score: &Score| {
        vec![
            super::csv_text(&score.rule),
            score.false_hits.to_string(),
            score.misses.to_string(),
            score.bytes.to_string(),
        ]
    };
    super::csv(&["rule", "false_hits", "misses", "bytes"], comparison.models.iter().map(row))
}
