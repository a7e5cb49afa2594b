//! Which of a custom level's files each version of the game loads. `docs/collision.md` has the table.

use super::{FLIP_SPRITES, SPRITES};
use crate::base::error::{Error, Result};
use crate::base::files::{Place, has_extension};
use crate::base::words::{grouped, list};
use crate::formats::archive;
use crate::pixel::sheet::source::{Graphics, LevelGraphics};

const VERSIONS: [&str; 2] = ["2.3", "2.4"];

/// The folder or zip from which a version takes a level's files, or why it takes none.
type Mount = Result<Option<Place>, String>;

impl Graphics {
    /// What the game loads from a folder or a zip that it has mounted. Names in a zip must match exactly.
    pub fn mounted(top: &Place) -> Option<Self> {
        let find = |folder: &Place, name: &str| match folder.container() {
            Some(_) => Some(folder.join(name)).filter(Place::exists),
            None => folder.find(&[name]),
        };
        let folder = find(top, "graphics")?;
        Some(Self::found_by(&folder, false, |name| find(&folder, name))).filter(|found| !found.images.is_empty())
    }
}

impl LevelGraphics {
    /// For the `.vvvvvv` file at `level`, which may lie in a zip.
    pub fn of_level(level: &Place) -> Result<Self> {
        let (name, folder) = (level.path.file_stem().unwrap_or_default().to_string_lossy(), level.parent());
        let mut graphics = Self { level: Some(level.clone()), ..Self::default() };
        // The game lists only the levels at the top of a zip.
        let zip = level.container().filter(|_| folder.path.as_os_str().is_empty());
        let levels_folder = zip.map_or(folder.clone(), Place::parent);
        let beside = |suffix: &str| levels_folder.find(&[&format!("{name}{suffix}")]);
        let mut open = |suffix: &str| {
            let note =
                |error: &Error| graphics.warnings.push(format!("{error}; 2.3 is judged as if it were not there"));
            archive::open(&beside(suffix)?).inspect_err(note).ok()
        };
        let (data_zip, assets) = (open(".data.zip"), beside("").filter(Place::is_folder));

        let (candidates, mounts): (_, [Mount; 2]) = if let Some(zip) = zip {
            let older = rejection_by_2_3(zip, level)?.map_or(Ok(data_zip.clone().or(Some(folder.clone()))), Err);
            ([data_zip, Some(folder.clone()), assets], [older, Ok(Some(folder.clone()))])
        } else {
            let candidates = [data_zip, open(".zip"), assets.clone()];
            (candidates.clone(), [Ok(candidates.into_iter().flatten().next()), Ok(assets)])
        };
        graphics.own = mounts.each_ref().map(|mount| Graphics::mounted(mount.as_ref().ok()?.as_ref()?));
        graphics.warnings.extend(mounts[0].clone().err());
        for candidate in candidates.iter().flatten() {
            graphics.explain_ignored(candidate, &mounts);
        }
        // Unpacking a level's zip leaves its graphics where the game does not look.
        let stray = Graphics::mounted(&folder).filter(|_| zip.is_none() && graphics.own[1].is_none());
        graphics.warnings.extend(stray.as_ref().and_then(Graphics::any_sheet).map(|sheet| {
            format!("the game ignores {sheet}: a level that is not zipped takes its files from {name}/graphics")
        }));

        let game_folder = levels_folder.resolved().filter(|folder| folder.is_named("levels"));
        match (game_folder.map(|levels| levels.parent()), levels_folder.container()) {
            (Some(top), Some(zip)) if top.path.as_os_str().is_empty() && Graphics::mounted(&top).is_some() => {
                graphics.stock = Some(Graphics::at(zip)?);
            }
            (_, Some(_)) => graphics.warnings.push(format!(
                "the game does not find {level}, because it is not at the top of its zip; it is judged as if unpacked"
            )),
            (Some(top), None) if top.is_named("VVVVVV") || top.find(&["saves"]).is_some() => {
                graphics.modded = Graphics::mounted(&top);
            }
            _ => {}
        }
        Ok(graphics)
    }

    /// Warns of each sheet in `candidate` that some version does not load.
    fn explain_ignored(&mut self, candidate: &Place, mounts: &[Mount; 2]) {
        let is_sheet = |file: &Place| {
            let is_translation = file.path.iter().any(|part| part == "lang");
            (file.is_named(SPRITES) || file.is_named(FLIP_SPRITES)) && !is_translation && file.exists()
        };
        for sheet in candidate.walk().into_iter().flatten().filter(is_sheet).take(8) {
            let name = if sheet.is_named(SPRITES) { SPRITES } else { FLIP_SPRITES };
            let is_exact = sheet.path == candidate.join("graphics").join(name).path;
            let loads = self.own.each_ref().map(|own| own.as_ref().and_then(|own| own.image(name)) == Some(&sheet));
            if loads.contains(&true) && !is_exact {
                self.warnings
                    .push(format!("on Linux the game ignores {sheet}: it looks for graphics/{name}, in lower case"));
            }
            let reasons =
                VERSIONS.iter().zip(mounts).zip(loads).filter(|(_, loads)| !loads).map(|((version, mount), _)| {
                    let reason = match mount {
                        Err(_) => "it does not open the zip".to_owned(),
                        Ok(Some(mount)) if mount != candidate => {
                            format!("it takes the level's files from {mount} alone")
                        }
                        Ok(None) => "it loads no zip that lies beside a level".to_owned(),
                        Ok(Some(_)) => format!("it loads only graphics/{name}, spelled exactly so, from {candidate}"),
                    };
                    (reason, version)
                });
            for (reason, versions) in grouped(reasons) {
                self.warnings.push(format!("on {} the game ignores {sheet}: {reason}", list(versions)));
            }
        }
    }
}

/// 2.3 opens `NAME.zip` only if `NAME.vvvvvv` is its one level. 2.4 opens any zip.
fn rejection_by_2_3(zip: &Place, level: &Place) -> Result<Option<String>> {
    let levels = level.parent().list()?.iter().filter(|file| has_extension(&file.path, "vvvvvv")).count();
    let proper = level.path.with_extension("zip");
    // A zip from a pipe has no name to hold against it.
    let is_renamed = zip.path.extension().is_some() && zip.path.file_name() != proper.file_name();
    let fault = if levels > 1 {
        Some("it holds several levels".to_owned())
    } else {
        is_renamed.then(|| format!("it is not named {}, after its level", proper.display()))
    };
    Ok(fault.map(|fault| format!("2.3 refuses to open {zip}, because {fault}; 2.3 is judged with the stock sheets")))
}
