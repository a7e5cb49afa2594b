//! The guard for CI: sheets against their snapshots, and strats against their expected outcomes.

use std::path::Path;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::files::{Place, has_extension};
use crate::base::parallel;
use crate::formats::archive;
use crate::formats::graphics::{FLIP_SPRITES, SPRITES};
use crate::game::level::Level;
use crate::game::level::story::Story;
use crate::game::target::Target;
use crate::pixel::sheet::Sheet;
use crate::tools::diff::suite::SuiteRow;
use crate::tools::sheet::consequences;
use crate::tools::sheet::snapshot::Snapshot;

#[derive(Debug, Serialize)]
pub(crate) struct Case {
    pub file: String,
    /// `sheet` or `strat`.
    pub kind: &'static str,
    pub sheets: Vec<String>,
    /// What is not as recorded.
    pub changes: Vec<String>,
    /// Why it could not be checked.
    pub error: Option<String>,
    /// A strat that expects nothing cannot fail, so it does not count as passing.
    pub skipped: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Check {
    pub cases: Vec<Case>,
    pub warnings: Vec<String>,
}

/// Whether a file in a folder is one of the sheets that the game collides by.
pub(crate) fn is_sprite_sheet(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().ends_with("sprites.png"))
}

/// Whether a path names a level, whose own sheets are meant.
pub(crate) fn is_level(path: &Place) -> bool {
    has_extension(&path.path, "vvvvvv") || archive::is_zip(path)
}

/// For each sheet that a level can have: where its snapshot is kept, and the file that the latest version loads.
pub(crate) fn sheets_of(level: &Place) -> Result<[(Place, Option<Place>); 2]> {
    let [_, own] = Level::read(level, &Story::default())?.graphics.own;
    Ok([SPRITES, FLIP_SPRITES].map(|name| {
        let snapshot = level.files.at(level.path.with_extension(Snapshot::path_for(Path::new(name))));
        (snapshot, own.as_ref().and_then(|own| own.image(name)).cloned())
    }))
}

fn sheet_case(file: &Place, compare: impl FnOnce() -> Result<(Vec<String>, Vec<String>)>) -> Case {
    let (found, error) =
        compare().map_or_else(|error| (Default::default(), Some(error.to_string())), |found| (found, None));
    Case { file: file.to_string(), kind: "sheet", changes: found.0, sheets: found.1, error, skipped: false }
}

/// What has changed, and the sheet's name. A change's consequences in `level` come before its pixels.
fn compare(
    recorded: &Snapshot,
    file: &Place,
    level: Option<(&Place, &[Target])>,
) -> Result<(Vec<String>, Vec<String>)> {
    let (sheet, mut lines) = (Sheet::open(file)?, Vec::new());
    let changes = recorded.changes_to(&Snapshot::of(&sheet, String::new()));
    if let Some((level, targets)) = level.filter(|_| !changes.is_empty()) {
        let is_flip_sheet = file.path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(FLIP_SPRITES));
        let found = consequences::of(level, [&recorded.image(), &sheet.image], is_flip_sheet, targets)?;
        lines.extend(found.into_iter().map(|consequence| consequence.text));
    }
    Ok(([lines, changes.lines()].concat(), vec![sheet.name]))
}

fn check_snapshot(file: &Place, level: Option<&Place>) -> Case {
    sheet_case(file, || {
        let (recorded, targets) = (Snapshot::open(file)?, Target::released());
        compare(&recorded, &archive::reach(&file.beside(&recorded.sheet))?, level.map(|level| (level, &targets[..])))
    })
}

/// A sheet that has come or gone is a change too, since the game then collides by another.
fn check_level(level: &Place) -> Case {
    sheet_case(level, || {
        let all = sheets_of(level)?;
        if !all.iter().any(|(snapshot, _)| snapshot.exists()) {
            return Err(
                Error::new("this level has no snapshot beside it; `v6hit sheet snapshot` makes one").in_file(level)
            );
        }
        let (mut changes, mut names, mut targets) = (Vec::new(), Vec::new(), Target::released());
        targets.retain(Target::loads_level_graphics);
        for ((snapshot, sheet), name) in all.into_iter().zip([SPRITES, FLIP_SPRITES]) {
            match (snapshot.exists(), sheet) {
                (true, Some(sheet)) => {
                    let found = compare(&Snapshot::open(&snapshot)?, &sheet, Some((level, &targets)))?;
                    changes.extend(found.0.into_iter().map(|change| format!("{name}, {change}")));
                    names.extend(found.1);
                }
                (true, None) => changes.push(format!("the game no longer finds a {name} in the level")),
                (false, Some(_)) => changes.push(format!("the level now has a {name} of its own")),
                (false, None) => {}
            }
        }
        Ok((changes, names))
    })
}

impl Check {
    /// Each path is a snapshot, a sheet or a level with one beside it, a strat, or a folder of any of those.
    pub fn run(paths: &[Place], sprites: Option<&Path>, level: Option<&Place>) -> Result<Self> {
        let (mut chosen, mut warnings) = (Vec::new(), Vec::new());
        let snapshot_of = |sheet: &Place| sheet.files.at(Snapshot::path_for(&sheet.path));
        for path in paths {
            if !path.is_folder() {
                chosen.push(if has_extension(&path.path, "png") { snapshot_of(path) } else { path.clone() });
                continue;
            }
            let found = path.walk()?;
            let unguarded =
                found.iter().filter(|file| is_sprite_sheet(&file.path) && !found.contains(&snapshot_of(file)));
            warnings.extend(
                unguarded.map(|sheet| format!("{sheet} has no snapshot beside it; `v6hit sheet snapshot` makes one")),
            );
            let before = chosen.len();
            chosen.extend(
                found
                    .into_iter()
                    .filter(|file| has_extension(&file.path, "snapshot") || has_extension(&file.path, "strat")),
            );
            if chosen.len() == before {
                return Err(Error::new("this folder holds no snapshot and no strat, so there is nothing to check")
                    .in_file(path));
            }
        }
        let check = |file: &Place| {
            if !has_extension(&file.path, "strat") {
                return if is_level(file) { check_level(file) } else { check_snapshot(file, level) };
            }
            let entry = SuiteRow::run(file, file.to_string(), &[], false, |strat| {
                strat.sprites = sprites.map(Path::to_path_buf).or(strat.sprites.take());
                Ok(())
            });
            let sheets =
                entry.diff.iter().flat_map(|diff| &diff.provenance.sheets).map(|used| used.sheet.clone()).collect();
            let skipped = entry.expectations == 0 && entry.error.is_none();
            Case { changes: entry.surprises(), file: entry.strat, kind: "strat", sheets, error: entry.error, skipped }
        };
        Ok(Self { cases: parallel::map(&chosen, check), warnings })
    }

    pub fn count(&self, test: impl Fn(&Case) -> bool) -> usize {
        self.cases.iter().filter(|case| test(case)).count()
    }
}
