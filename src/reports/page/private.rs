//! Pages get shared, and the names of a user's folders are private.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::error::Result;
use crate::formats::graphics::{FLIP_SPRITES, SPRITES};
use crate::game::target::Target;
use crate::tools::scenario::Scenario;

/// Every folder above the files that a scenario reads, as a text may spell it, with the longest first.
pub(super) fn folders(scenario: &Scenario, targets: &[Target]) -> Result<Vec<String>> {
    let mut paths: Vec<PathBuf> = vec![scenario.level.path.clone()];
    paths.extend(scenario.level.files.user_folder().map(|folder| folder.full_path()));
    paths.extend(scenario.sheets.chosen().map(|chosen| chosen.place.full_path()));
    paths.extend(scenario.replaced_sheets.iter().flatten().map(|sheet| sheet.full_path()));
    for target in targets {
        for name in [SPRITES, FLIP_SPRITES] {
            let place = scenario.image_place(target, name)?;
            // The folder that holds a sheet says whose sheet it is, unless the sheet was given by itself.
            let holder = place.map(|place| place.parent().full_path()).filter(|folder| folder.ends_with("graphics"));
            paths.extend(holder.map(|folder| folder.parent().map_or(folder.clone(), Path::to_path_buf)));
        }
        target.clone().with_file(|file| {
            paths.push(file.into());
            file.into()
        });
    }
    let above = paths.iter().filter(|path| path.has_root()).flat_map(|path| path.ancestors().skip(1));
    let spellings = above.filter(|folder| folder.parent().is_some()).flat_map(|folder| {
        let folder = folder.display();
        [format!("{folder}/"), format!("{folder}\\"), format!("{folder}/").replace('\\', "/")]
    });
    let mut folders: Vec<String> = spellings.collect();
    folders.sort_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
    folders.dedup();
    Ok(folders)
}

/// Takes those folders out of every text. Packed data, which has neither spaces nor dots, is left alone.
pub(super) fn remove(data: &mut Value, folders: &[String]) {
    match data {
        Value::String(text) if text.contains([' ', '.']) && text.contains(['/', '\\']) => {
            folders.iter().for_each(|folder| *text = text.replace(folder, ""))
        }
        Value::Array(items) => items.iter_mut().for_each(|item| remove(item, folders)),
        Value::Object(fields) => fields.values_mut().for_each(|field| remove(field, folders)),
        _ => {}
    }
}
