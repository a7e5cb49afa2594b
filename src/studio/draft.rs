//! A strat as the page edits it, and what each kind of file does to it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::shelf::{Role, Shelf, levels_in};
use crate::base::error::{Result, bail};
use crate::base::files::examples::is_example;
use crate::base::files::{Files, Place};
use crate::formats::libtas::Clip;
use crate::formats::strat::{self, Strat};
use crate::game::keys::Inputs;
use crate::game::target::Target;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Draft {
    /// A strat file's text, without its inputs.
    setup: String,
    pub inputs: String,
}

#[derive(Debug, Serialize)]
pub(super) struct Used {
    draft: Draft,
    warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(super) struct Example {
    name: PathBuf,
    title: String,
    level: PathBuf,
}

/// Where a draft lies: among the shelf's files.
fn home(files: &Files) -> Place {
    files.at("draft.strat")
}

pub(super) fn text(strat: &Strat) -> String {
    strat.to_text(&home(&strat.files))
}

pub(super) fn examples() -> Result<Vec<Example>> {
    let example = |file: &Place| {
        let Strat { title, level, .. } = Strat::open_or_wrap(file)?;
        Ok(Example { name: file.path.clone(), title, level })
    };
    strat::find_all(&Files::default().at("example:rooms"))?.iter().map(example).collect()
}

impl Draft {
    pub fn of(strat: &Strat) -> Self {
        // What a strat expects would not outlast the first edit. Its versions do, and `amask` waits to be asked for.
        let targets = if strat.targets.is_empty() { Target::released() } else { strat.default_targets() };
        let setup = text(&Strat { inputs: None, expectations: Vec::new(), targets, ..strat.clone() });
        Self { setup, inputs: strat.inputs.as_ref().map(Inputs::to_string).unwrap_or_default() }
    }

    pub fn parse(shelf: &Shelf, text: &str) -> Result<Self> {
        Ok(Self::of(&Strat::parse(text, &home(&shelf.files))?))
    }

    pub fn without_inputs(&self) -> Self {
        Self { setup: self.setup.clone(), inputs: String::new() }
    }

    /// The level from its own start, with the sheet that was chosen.
    pub fn of_level_alone(&self, shelf: &Shelf) -> Result<Self> {
        let Strat { files, level, sprites, rounding, .. } = self.without_inputs().strat(shelf)?;
        Ok(Self::of(&Strat { files, level, sprites, rounding, ..Strat::default() }))
    }

    pub fn strat(&self, shelf: &Shelf) -> Result<Strat> {
        let strat = Strat::parse(&self.setup, &home(&shelf.files)).map_err(|error| error.in_file("the settings"))?;
        Ok(Strat { inputs: Some(self.inputs.parse()?), ..strat })
    }

    /// The draft once a file of the shelf, a level in one, or an example is put to use in it.
    pub fn using(&self, shelf: &Shelf, name: &str) -> Result<Used> {
        let (file, present) = (shelf.files.at(name), self.without_inputs().strat(shelf));
        let with_setup = |strat: Strat| Self { inputs: self.inputs.clone(), ..Self::of(&strat) };
        let mut warnings = Vec::new();
        let draft = match shelf.role_of(&file.path) {
            None if is_example(&file.path) => Self::of(&Strat::open_or_wrap(&file)?),
            Some(Role::Strat) => Self::of(&Strat::open_or_wrap(&file)?),
            None | Some(Role::Level | Role::Source) => {
                // A sheet that the user chose stays chosen.
                let sprites = present.ok().and_then(|strat| strat.sprites);
                let sprites = sprites.filter(|sheet| shelf.role_of(sheet) == Some(Role::Sheet));
                let level = first_level(&file, shelf.role_of(&file.path))?;
                Self::of(&Strat { files: shelf.files.clone(), level, sprites, ..Strat::default() })
            }
            Some(Role::Sheet) => with_setup(Strat { sprites: Some(file.path), ..present? }),
            Some(Role::Save) => {
                let mut strat = present?;
                if is_example(&strat.level) {
                    let Some(source) = shelf.with(Role::Source).next() else {
                        bail!(
                            "{file}: a save needs its level. Drop in that or the game's source, and then use the save"
                        );
                    };
                    strat = Strat { files: strat.files, level: source.into(), ..Strat::default() };
                }
                strat.start_from_save(&file)?;
                with_setup(strat)
            }
            Some(Role::Inputs) => {
                let inputs;
                (inputs, warnings) = Inputs::open(&file, &Clip::default())?;
                Self { setup: self.setup.clone(), inputs: inputs.to_string() }
            }
            Some(Role::Stock | Role::Extra) => self.clone(),
        };
        Ok(Used { draft, warnings })
    }
}

/// A zip of several levels opens at the first.
fn first_level(file: &Place, role: Option<Role>) -> Result<PathBuf> {
    let levels = if role == Some(Role::Level) { levels_in(file)? } else { Vec::new() };
    Ok(levels.first().filter(|_| levels.len() > 1).map_or(Path::new(&file.path), PathBuf::as_path).into())
}
