//! `audit` as text.

use std::sync::Arc;

use super::terminal::{BAD, FAINT, GOOD, PLAIN, Terminal, UNSURE, plain, styled};
use crate::base::words::{count, grouped, list, ranges};
use crate::tools::audit::judgement::{Judgement, OnTarget};
use crate::tools::audit::lethality::{Danger, Lethality};
use crate::tools::audit::{Audit, AuditedEnemy};

fn verdict(lethality: &Lethality, box_only: bool) -> String {
    let Lethality {
        verdict,
        lethal_cells,
        harmless_cells,
        lethal_part,
        lethal_pixels,
        unseen_pixels,
        harmless_pixels,
        after,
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
    let after = after.as_ref().map_or(String::new(), |place| format!("script {}, line {}", place.script, place.line));
    match verdict {
        Danger::LethalToAGiant => format!("harmless, but for a player whom {after} has made a giant"),
        Danger::LethalToOtherCells => {
            format!("harmless, but perhaps not for a player whom {after} has given other cells")
        }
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
    let split = tally(|judgement| judgement.is_split);
    let parts = [
        (split, "harmless on some versions and lethal on others"),
        (tally(|judgement| judgement.differs) - split, "lethal on every version, by pixels that differ"),
        (
            tally(|judgement| !judgement.differs && judgement.harmless_on.is_empty()),
            "lethal, the same on every version",
        ),
        (
            tally(|judgement| !judgement.differs && !judgement.harmless_on.is_empty()),
            "harmless, the same on every version",
        ),
    ];
    let parts: Vec<String> =
        parts.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!("{number} {what}")).collect();
    let only_flipped = match tally(|judgement| judgement.differs_in_flip_mode && !judgement.differs) {
        0 => String::new(),
        number => format!(" In Flip Mode alone, {number} more differ."),
    };
    match audit.enemies.len() {
        0 if audit.not_judged.is_empty() => "There are no enemies.".into(),
        0 => "Only scripts make enemies, and none of those could be judged.".into(),
        number => format!("{}: {}.{only_flipped}", count(number, "enemy"), parts.join("; ")),
    }
}

/// The rooms that are listed for an ordinary enemy, unless all are asked for.
const FEW_ROOMS: usize = 3;

fn describe_breed(out: &mut Terminal, enemies: &[&AuditedEnemy], is_brief: bool) {
    let judgement = &enemies[0].judgement;
    let standing = match (judgement.differs, judgement.differs_in_flip_mode) {
        (true, _) if is_brief => "lethal on every version, by pixels that differ",
        (true, _) => "differs by version",
        (false, true) => "differs by version in Flip Mode",
        (false, false) => "the same on every version",
    };
    out.heading(format!("{}: {standing}", breed(judgement)));
    let style = |danger| match danger {
        Some(Danger::Harmless) => GOOD,
        Some(Danger::Lethal) => BAD,
        Some(_) => UNSURE,
        None => PLAIN,
    };
    let rows = findings(judgement).into_iter().filter(|(name, ..)| !is_brief && name != "Cause" && name != "Fix");
    out.table(&[], rows.map(|(name, danger, text)| vec![plain(name), styled(style(danger), text)]));
    judgement.cause.iter().for_each(|cause| out.say(2, format!("Cause: {cause}")));
    // The one command at the end takes the place of each enemy's own.
    judgement.fix.iter().filter(|fix| !fix.starts_with("v6hit ")).for_each(|fix| out.say(2, format!("Advice: {fix}")));

    let rooms = grouped(enemies.iter().map(|enemy| (&enemy.room_label, *enemy)));
    let shown = if is_brief && rooms.len() > FEW_ROOMS + 1 { FEW_ROOMS } else { rooms.len() };
    for (room, enemies) in &rooms[..shown] {
        let places: Vec<String> = enemies.iter().map(|enemy| place(enemy)).collect();
        out.line([styled(FAINT, format!("    {room}: ")), plain(places.join("; "))]);
    }
    if shown < rooms.len() {
        out.line([styled(FAINT, format!("    and {} more rooms", rooms.len() - shown))]);
    }
}

/// Ordinary lethal enemies are only counted, unless `lists_all`.
pub(crate) fn text(audit: &Audit, lists_all: bool) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&audit.provenance);
    audit.flip_mode_sheets.iter().for_each(|used| out.fact("Flip", &used.sheet));
    out.gap();
    out.say(0, summary(audit));
    let mut is_cut_short = false;
    for (_, enemies) in grouped(audit.enemies.iter().map(|enemy| (Arc::as_ptr(&enemy.judgement), enemy))) {
        let is_brief = !lists_all && enemies[0].judgement.is_ordinary();
        is_cut_short |= is_brief;
        if !is_brief || enemies[0].judgement.differs {
            describe_breed(&mut out, &enemies, is_brief);
        }
    }
    if !audit.not_judged.is_empty() {
        out.heading("Not judged");
    }
    audit.not_judged.iter().for_each(|line| {
        out.say(2, format!("script {}, line {}: {}", line.place.script, line.place.line, line.reason))
    });
    if let Some(command) = &audit.fix {
        out.heading("Fix");
        out.line([plain(format!("  {command}"))]);
        out.say(2, FIX_EFFECT);
    }
    if is_cut_short {
        out.gap();
        out.line([styled(FAINT, "--all lists the ordinary lethal enemies too.")]);
    }
    out.notes(&audit.provenance);
    out
}

const FIX_EFFECT: &str = "This writes sheets that look the same, and collide on every version as they do now on 2.4. \
    Versions before 2.3 load no graphics from a level, so their players must put them in the game's own graphics folder.";
