//! `diff` as text.

use std::collections::BTreeMap;

use anstyle::{Ansi256Color, Style};

use super::terminal::{BAD, Cell, FAINT, GOOD, STRONG, Terminal, UNSURE, plain, styled};
use crate::base::geometry::{Point, Rect};
use crate::base::words::{count, grouped, list, ranges, shift};
use crate::game::outcome::Outcome;
use crate::game::target::Target;
use crate::pixel::collide::Collider;
use crate::tools::diff::divergence::{Cause, Divergence};
use crate::tools::diff::hit::{Hit, Ink};
use crate::tools::diff::pixel_tests::{PixelTests, Subject};
use crate::tools::diff::suite::Suite;
use crate::tools::diff::{Diff, Ending};

pub(super) fn outcome(outcome: Outcome, text: impl std::fmt::Display) -> Cell {
    let style = match outcome {
        Outcome::Survived | Outcome::Finished => GOOD,
        Outcome::Died => BAD,
        Outcome::Unmodelled => UNSURE,
    };
    styled(style, text)
}

/// What there is to say about an ending, beyond its outcome and frame.
pub(super) fn detail(result: &Ending) -> String {
    let (deaths, by) = (count(result.deaths.len(), "death"), result.cause.as_deref().unwrap_or_default());
    match (result.outcome, result.death_loop_from, &result.deaths[..]) {
        (Outcome::Finished, _, []) => return "with no death".into(),
        (Outcome::Finished, ..) => return format!("after {deaths}"),
        (_, Some(frame), _) => {
            return format!("a death loop from frame {frame}: {deaths}, and no input gets out of it");
        }
        (Outcome::Died, _, &[first, ..]) if first != result.frame => {
            return format!("{deaths}, the first on frame {first} by {by}");
        }
        _ => {}
    }
    match (result.outcome, &result.cause, &result.hit, &result.closest_call) {
        (Outcome::Died, _, Some(hit), _) => {
            let whose = if hit.victim == "player" { "" } else { ", which killed the companion" };
            format!("by the {}{whose}; {}", hit.enemy, hit.way_out())
        }
        (Outcome::Died, Some(cause), ..) => format!("by {cause}"),
        (_, Some(cause), ..) => format!("met {cause}"),
        (.., Some(call)) => {
            format!("closest call {} px, on frame {}: {} dies", call.pixels, call.frame, shift(call.fatal_move))
        }
        _ => "met no enemy that can kill".into(),
    }
}

pub(crate) fn headline(divergence: &Divergence) -> String {
    let [first, second] = divergence.groups.each_ref().map(list);
    match &divergence.cause {
        Cause::Pixels { hit, .. } => {
            format!("Frame {}: the {} dies on {first} and lives on {second}", divergence.frame, hit.victim)
        }
        Cause::Physics { .. } => {
            format!("Frame {}: physics, not pixels, parts {first} from {second}", divergence.frame)
        }
        Cause::Sheet { .. } => format!("Frame {}: the cut of the sheet parts {first} from {second}", divergence.frame),
    }
}

pub(crate) fn explanation(divergence: &Divergence) -> Vec<String> {
    let sentence = |text: &str| format!("{}{}.", text[..1].to_uppercase(), &text[1..]);
    match &divergence.cause {
        Cause::Pixels { hit, pixel, judged_by, .. } => {
            let overlap = hit.pixels.map_or("their boxes overlap".into(), |pixels| {
                format!("they overlap in {}", count(pixels, "solid pixel"))
            });
            let mut lines = vec![format!(
                "In room {}, the {} (cell {} at {}) meets the {} (cell {}, now at {}), and {overlap}.",
                hit.room, hit.victim, hit.player_cell, hit.player_at, hit.enemy, hit.enemy_cell, hit.enemy_at
            )];
            if let Some(pixel) = pixel {
                lines.push(format!(
                    "Pixel {} of the sheet ({} in the {}'s cell {}) is {}.",
                    pixel.in_sheet, pixel.in_cell, pixel.owner, pixel.cell, pixel.rgba
                ));
                let [first, second] = judged_by.each_ref().map(list);
                lines.push(format!("Solid on {first}: {}.", pixel.solid_because));
                lines.push(format!("Not solid on {second}: {}.", pixel.not_solid_because));
            } else {
                lines.push(format!(
                    "The rule {} counts that as a hit, and the rule on {} does not.",
                    hit.collider.rule,
                    list(&divergence.groups[1])
                ));
            }
            lines
        }
        Cause::Physics { difference, switches } => {
            let switches = switches.iter().map(|switch| {
                format!(
                    "Switch {} is on for {}: {} (upstream {}).",
                    switch.name,
                    list(&switch.on_for),
                    switch.effect,
                    switch.commit
                )
            });
            [sentence(difference)].into_iter().chain(switches).collect()
        }
        Cause::Sheet { difference } => vec![sentence(difference)],
    }
}

pub(crate) fn summary(diff: &Diff) -> String {
    if let [only] = &diff.results[..] {
        return format!("On {}: {} on frame {}.", only.target, only.outcome, only.frame);
    }
    String::from(match (diff.same, diff.same_outcome) {
        (true, _) => "Every version plays the same, frame for frame.",
        (false, true) if diff.causes.is_empty() => "The outcome is the same on every version, but the runs are not.",
        (false, true) => "The outcome is the same on every version, but not where or how it comes.",
        (false, false) => "The outcome depends on the version.",
    })
}

pub(crate) fn text(diff: &Diff) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&diff.provenance);
    out.fact("Run", format!("{} from room {}", count(diff.inputs.len(), "frame"), diff.start));
    out.gap();
    let row = |result: &Ending| {
        let ending = format!("frame {}, room {}", result.frame, result.room);
        vec![
            styled(STRONG, &result.target),
            outcome(result.outcome, result.outcome),
            plain(ending),
            plain(detail(result)),
        ]
    };
    out.table(&[], diff.results.iter().map(row));
    out.gap();
    let ends = grouped(
        diff.results.iter().filter(|result| result.room_label != diff.start).map(|result| (&result.room_label, result)),
    );
    for (label, _) in ends.iter().filter(|(label, results)| **label != results[0].room.to_string()) {
        out.line([styled(FAINT, format!("Room {label}"))]);
    }
    out.say(0, summary(diff));
    for result in &diff.results {
        if let Some(expected) = &result.expected_instead {
            out.line([
                styled(BAD, "Not as expected: "),
                plain(format!("the strat says {} {expected}.", result.target)),
            ]);
        }
    }

    for divergence in &diff.causes {
        out.heading(headline(divergence));
        explanation(divergence).iter().for_each(|line| out.say(2, line));
        if let Cause::Pixels { hit, pixel, survivor, .. } = &divergence.cause {
            draw(&mut out, hit, survivor, pixel.as_ref().map(|pixel| pixel.place), &list(&divergence.groups[0]));
        }
    }
    if diff.drift().next().is_some() {
        out.heading("Drift, which does not decide the outcome");
    }
    for divergence in diff.drift() {
        out.say(2, headline(divergence));
        explanation(divergence).iter().for_each(|line| out.say(4, line));
    }
    for (subject, heading) in [
        (Subject::Gravitron, "The pixel rule in the Gravitron"),
        (Subject::Companion, "The pixel rule and the companion"),
    ] {
        by_target(&mut out, diff, heading, |result| {
            Some(vec![pixel_tests(result.pixel_tests.iter().find(|tests| tests.of == subject)?)])
        });
    }
    events(&mut out, diff);
    by_target(&mut out, diff, "Passed, as if they were not there", |result| {
        Some(result.passed.iter().map(|passed| format!("frame {}: {}", passed.frame, passed.event)).collect())
            .filter(|_| !result.passed.is_empty())
    });
    by_target(
        &mut out,
        diff,
        "Tunnelling: solid pixels crossed between two frames, and touched on neither",
        |result| {
            let tunnels = result.tunnels.as_ref()?.iter();
            let lines: Vec<String> = tunnels
                .map(|tunnel| {
                    format!(
                        "frame {}: through the {}, at {} in room {}",
                        tunnel.frame, tunnel.enemy, tunnel.player_at, tunnel.room
                    )
                })
                .collect();
            Some(if lines.is_empty() { vec!["none".into()] } else { lines })
        },
    );
    out.notes(&diff.provenance);
    out
}

fn pixel_tests(tests: &PixelTests) -> String {
    let [enemy_cells, victim_cells] =
        [&tests.enemy_cells, &tests.victim_cells].map(|cells| ranges(&cells.iter().copied().collect::<Vec<_>>()));
    let (enemy, victim) = match tests.of {
        Subject::Gravitron => ("squares", "player"),
        Subject::Companion => ("enemies", "companion"),
    };
    let [enemy_pixels, victim_pixels] = tests.solid_pixels;
    match tests.boxes_met {
        _ if tests.enemy_cells.is_empty() => format!("the run meets no {enemy}, so it is never asked."),
        0 => format!(
            "no box meets the {victim}'s, so it is never asked. The {enemy} (cells {enemy_cells}) have {enemy_pixels} solid pixels."
        ),
        met => format!(
            "boxes meet on {}, and it spares the {victim} on {} of them. The {enemy} (cells {enemy_cells}) have {enemy_pixels} solid pixels, and the {victim} (cells {victim_cells}) has {victim_pixels}.",
            count(met, "frame"),
            tests.spared
        ),
    }
}

/// A line for each thing that a script or the story did, with the targets unless it is all of them.
fn events(out: &mut Terminal, diff: &Diff) {
    const MOST: usize = 200;
    let mut lines: BTreeMap<u32, Vec<(&str, &Target)>> = BTreeMap::new();
    for result in &diff.results {
        result
            .events
            .iter()
            .for_each(|event| lines.entry(event.frame).or_default().push((&event.event, &result.target)));
    }
    let lines: Vec<_> = lines
        .into_iter()
        .flat_map(|(frame, events)| grouped(events).into_iter().map(move |event| (frame, event)))
        .collect();
    if !lines.is_empty() {
        out.heading("What happens");
    }
    for (frame, (event, targets)) in lines.iter().take(MOST) {
        let mut targets = targets.clone();
        targets.dedup();
        let only = if targets.len() < diff.results.len() { format!(" (on {})", list(targets)) } else { String::new() };
        out.say(2, format!("frame {frame}: {event}{only}"));
    }
    if lines.len() > MOST {
        out.say(2, format!("and {} more, which --format json lists", lines.len() - MOST));
    }
}

/// A section of lines for each target, with targets that have the same lines listed together.
fn by_target(out: &mut Terminal, diff: &Diff, heading: &str, lines_of: impl Fn(&Ending) -> Option<Vec<String>>) {
    let groups = grouped(diff.results.iter().filter_map(|result| Some((lines_of(result)?, &result.target))));
    if !groups.is_empty() {
        out.heading(heading);
    }
    for (lines, targets) in groups {
        lines.iter().for_each(|line| out.say(2, format!("{}: {line}", list(&targets))));
    }
}

/// The pixels around the overlap, two characters each, so that the drawing reads without colour too.
fn draw(out: &mut Terminal, hit: &Hit, survivor: &Collider, blamed: Option<Point>, died_on: &str) {
    let ink_style = |colour: u8| Ansi256Color(16).on(Ansi256Color(colour));
    let inks: [(Ink, &str, Style, String); 6] = [
        (Ink::Overlap, "XX", ink_style(231), "overlap".into()),
        (Ink::Player, "[]", ink_style(39), hit.victim.into()),
        (Ink::Enemy, "##", ink_style(208), "enemy".into()),
        (Ink::Disputed, "++", ink_style(227), format!("enemy, solid only on {died_on}")),
        (Ink::Harmless, "::", ink_style(244), "drawn, but not solid".into()),
        (Ink::Blank, " .", FAINT, String::new()),
    ];
    let boxes = hit.body.hitbox.intersection(crate::base::geometry::PLAYER_BOX.moved(hit.offset()));
    let centre =
        blamed.or_else(|| hit.overlap().points().next().filter(|_| hit.pixels.is_some())).unwrap_or(boxes.corner());
    let window = Rect::sized(centre, 1, 1).grown(10, 6);
    let paint = hit.painter(Some(survivor));
    let used: Vec<Ink> = window.points().map(&paint).collect();
    let mut legend = inks.iter().filter(|(ink, .., label)| used.contains(ink) && !label.is_empty());
    out.gap();
    for (row, places) in used.chunks(window.w as usize).enumerate() {
        let pixels = places
            .iter()
            .filter_map(|ink| inks.iter().find(|known| known.0 == *ink))
            .map(|(_, mark, style, _)| styled(*style, mark));
        let entry = legend.by_ref().take(usize::from(row % 2 == 1));
        let entry: Vec<Cell> = entry
            .flat_map(|(_, mark, style, label)| [plain("   "), styled(*style, mark), plain(format!(" {label}"))])
            .collect();
        out.line([plain("  ")].into_iter().chain(pixels).chain(entry));
    }
}

/// One row for each strat, and one column for each target.
pub(crate) fn suite_text(suite: &Suite, out: &mut Terminal) {
    let mut targets: Vec<String> = Vec::new();
    let is_version = |name: &String| Target::all().iter().any(|target| target.to_string() == *name);
    for name in suite.diffs().flat_map(|diff| &diff.results).map(|result| result.target.to_string()) {
        targets.extend(Some(name).filter(|name| !targets.contains(name) && is_version(name)));
    }
    targets.sort();
    let cell = |result: &Ending, prefix: &str| {
        let frame = if result.outcome == Outcome::Survived { String::new() } else { format!(" {}", result.frame) };
        outcome(
            result.outcome,
            format!("{prefix}{}{frame}{}", result.outcome, if result.expected_instead.is_some() { " (!)" } else { "" }),
        )
    };
    let rows = suite.strats.iter().map(|entry| {
        let results = entry.diff.as_ref().map_or(&[][..], |diff| &diff.results);
        let status = match (&entry.diff, entry.expectations) {
            (None, _) => styled(BAD, "ERROR"),
            (Some(diff), _) if !diff.meets_expectations() => styled(BAD, "FAILED"),
            (_, 0) => styled(FAINT, "none"),
            _ => styled(GOOD, "met"),
        };
        let columns = targets.iter().map(|name| {
            results
                .iter()
                .find(|result| result.target.to_string() == *name)
                .map_or(styled(FAINT, "-"), |result| cell(result, ""))
        });
        // Other rules get no column each, because every strat may name different ones.
        let others = results.iter().filter(|result| !is_version(&result.target.to_string()));
        let others =
            list(others.map(|result| cell(result, &format!("{} ", result.target.short_name())).text().to_owned()));
        [plain(&entry.strat), status].into_iter().chain(columns).chain([plain(others)]).collect()
    });
    let headings: Vec<&str> = ["strat", "expected"].into_iter().chain(targets.iter().map(String::as_str)).collect();
    out.table(&headings, rows);
    for entry in &suite.strats {
        let problems: Vec<String> = entry.error.iter().cloned().chain(entry.surprises()).collect();
        if !problems.is_empty() {
            out.heading(&entry.strat);
        }
        problems.iter().for_each(|problem| out.say(2, problem));
    }

    let mut shared = crate::tools::scenario::Provenance::default();
    let mut facts = Vec::new();
    for provenance in suite.diffs().map(|diff| &diff.provenance) {
        facts.extend(
            provenance
                .source
                .iter()
                .map(|source| ("Rooms", source))
                .chain(provenance.sheets.iter().map(|used| ("Sheet", &used.sheet))),
        );
        shared
            .notes
            .extend(provenance.notes.iter().filter(|note| !shared.notes.contains(note)).cloned().collect::<Vec<_>>());
    }
    facts.sort();
    facts.dedup();
    out.gap();
    facts.into_iter().for_each(|(name, value)| out.fact(name, value));
    out.notes(&shared);
}
