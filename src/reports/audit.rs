//! `audit` as text.

use std::sync::Arc;

use super::terminal::{BAD, FAINT, GOOD, PLAIN, Terminal, UNSURE, plain, styled};
use crate::base::words::{count, grouped, list, ranges};
use crate::tools::audit::lethality::{Danger, Lethality};
use crate::tools::audit::{Audit, AuditedEnemy, Judgement, OnTarget};

fn verdict(lethality: &Lethality, box_only: bool) -> String {
    let Lethality {
        verdict,
        lethal_cells,
        harmless_cells,
        lethal_part,
        lethal_pixels,
        unseen_pixels,
        harmless_pixels,
        ..
    } = lethality;
    let frames = (!harmless_cells.is_empty()).then(|| format!("only as cells {}", ranges(lethal_cells)));
    let part = lethal_part
        .map(|part| format!("only within {}x{} at {} of the cell", part.w, part.h, part.corner()))
        .filter(|_| *harmless_pixels > 0);
    let limits = list(
        frames
            .into_iter()
            .chain(part)
            .chain((*harmless_pixels > 0).then(|| format!("{} of its visible pixels do not kill", harmless_pixels))),
    );
    match verdict {
        Danger::Harmless => "harmless".into(),
        Danger::Lethal if box_only => "lethal, by its box alone, so no sheet can change that".into(),
        Danger::Lethal => "lethal".into(),
        Danger::PartlyLethal => format!("partly lethal: {limits}"),
        Danger::LethalWhereNothingIsDrawn => {
            format!(
                "lethal where nothing is drawn: {unseen_pixels} of {} unseen{}{limits}",
                count(*lethal_pixels, "lethal pixel"),
                if limits.is_empty() { "" } else { "; " }
            )
        }
    }
}

pub(super) fn breed(judgement: &Judgement) -> String {
    let [_, _, w, h] = judgement.hitbox;
    format!("Cell{} {}, box {w}x{h}", if judgement.cells.len() == 1 { "" } else { "s" }, ranges(&judgement.cells))
}

/// Rows of a name, the verdict if the row is one, and a text.
pub(super) fn findings(judgement: &Judgement) -> Vec<(String, Option<Danger>, String)> {
    let rows = |verdicts: &[OnTarget], prefix: &str| -> Vec<_> {
        let groups = grouped(
            verdicts.iter().map(|on| ((on.lethality.verdict, verdict(&on.lethality, judgement.box_only)), &on.target)),
        );
        groups
            .into_iter()
            .map(|((danger, text), targets)| (format!("{prefix}{}", list(targets)), Some(danger), text))
            .collect()
    };
    let mut findings = rows(&judgement.verdicts, "");
    if rows(&judgement.flip_mode, "").iter().map(|row| (&row.0, row.1)).eq(findings.iter().map(|row| (&row.0, row.1))) {
        findings.push(("Flip Mode".into(), None, "the same verdicts".into()));
    } else {
        findings.extend(rows(&judgement.flip_mode, "Flip Mode, "));
    }
    findings.extend(
        [("Cause", &judgement.cause), ("Fix", &judgement.fix)]
            .into_iter()
            .filter_map(|(name, text)| Some((name.to_owned(), None, text.clone()?))),
    );
    findings
}

pub(super) fn place(enemy: &AuditedEnemy) -> String {
    let name = if enemy.name.is_empty() { String::new() } else { format!("\"{}\" ", enemy.name) };
    let origin = match &enemy.created_by {
        Some(place) => format!(" (script {}, line {})", place.script, place.line),
        None if enemy.emitted => " (emitted)".into(),
        None => String::new(),
    };
    format!("{name}at {}{origin}", enemy.at)
}

pub(super) fn summary(audit: &Audit) -> String {
    let tally = |test: fn(&Judgement) -> bool| audit.enemies.iter().filter(|enemy| test(&enemy.judgement)).count();
    let (differ, only_flipped) =
        (tally(|judgement| judgement.differs), tally(|judgement| judgement.differs_in_flip_mode && !judgement.differs));
    let only_flipped = if only_flipped > 0 { format!(", and {only_flipped} more in Flip Mode") } else { String::new() };
    let harmless = tally(|judgement| judgement.harmless_on.len() == judgement.verdicts.len());
    format!(
        "{}: {differ} with pixels that differ by version{only_flipped}; {harmless} harmless on every target.",
        count(audit.enemies.len(), "enemy")
    )
}

pub(crate) fn text(audit: &Audit) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&audit.provenance);
    audit.flip_mode_sheets.iter().for_each(|used| out.fact("Flip", &used.sheet));
    for (_, enemies) in grouped(audit.enemies.iter().map(|enemy| (Arc::as_ptr(&enemy.judgement), enemy))) {
        let judgement = &enemies[0].judgement;
        let standing = match (judgement.differs, judgement.differs_in_flip_mode) {
            (true, _) => "differs by version",
            (false, true) => "differs by version in Flip Mode",
            (false, false) => "the same on every version",
        };
        out.heading(format!("{}: {standing}", breed(judgement)));
        let (verdicts, advice): (Vec<_>, Vec<_>) =
            findings(judgement).into_iter().partition(|(name, ..)| name != "Cause" && name != "Fix");
        let style = |danger| match danger {
            Some(Danger::Harmless) => GOOD,
            Some(Danger::Lethal) => BAD,
            Some(_) => UNSURE,
            None => PLAIN,
        };
        out.table(&[], verdicts.into_iter().map(|(name, danger, text)| vec![plain(name), styled(style(danger), text)]));
        advice.into_iter().for_each(|(name, _, text)| out.say(2, format!("{name}: {text}")));
        for ((room, name), enemies) in grouped(enemies.iter().map(|enemy| ((enemy.room, &enemy.room_name), *enemy))) {
            let room = room.map_or("no known room".into(), |room| {
                format!("room {room}{}", if name.is_empty() { String::new() } else { format!(" \"{name}\"") })
            });
            out.line([
                styled(FAINT, format!("    {room}: ")),
                plain(enemies.into_iter().map(place).collect::<Vec<_>>().join("; ")),
            ]);
        }
    }
    if !audit.not_judged.is_empty() {
        out.heading("Not judged");
    }
    audit.not_judged.iter().for_each(|line| {
        out.say(2, format!("script {}, line {}: {}", line.place.script, line.place.line, line.reason))
    });
    out.gap();
    out.say(0, summary(audit));
    out.notes(&audit.provenance);
    out
}
