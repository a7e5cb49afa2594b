//! The guard for CI: sheets against their snapshots, and strats against their expected outcomes.

use std::path::Path;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::files::{Place, has_extension};
use crate::base::parallel;
use crate::pixel::sheet::Sheet;
use crate::tools::diff::suite::Entry;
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

fn check_snapshot(file: &Place) -> Case {
    let mut case = Case {
        file: file.to_string(),
        kind: "sheet",
        sheets: Vec::new(),
        changes: Vec::new(),
        error: None,
        skipped: false,
    };
    let compare = || -> Result<_> {
        let recorded = Snapshot::open(file)?;
        let sheet = Sheet::open(&file.beside(&recorded.sheet))?;
        Ok((recorded.changes_to(&Snapshot::of(&sheet, String::new())).lines(), vec![sheet.name]))
    };
    match compare() {
        Ok(found) => (case.changes, case.sheets) = found,
        Err(error) => case.error = Some(error.to_string()),
    }
    case
}

impl Check {
    /// Each path is a snapshot, a sheet with one beside it, a strat, or a folder of any of those.
    pub fn run(paths: &[Place], sprites: Option<&Path>) -> Result<Self> {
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
                return check_snapshot(file);
            }
            let entry = Entry::run(file, file.to_string(), &[], false, |strat| {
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
