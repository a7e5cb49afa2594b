//! A strat as the page edits it, and what each kind of file does to it.

use crate::base::kind::FileKind;
use crate::base::text::{decode_bytes, numbered_lines};
use crate::base::words::without_flags;
use crate::formats::lines::Line;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::open_files::{OpenFiles, Role, levels_in};
use crate::base::error::{Result, bail};
use crate::base::files::examples::is_example;
use crate::base::files::{Files, Place};
use crate::formats::libtas::Clip;
use crate::formats::strat::{self, Strat};
use crate::game::keys::Inputs;
use crate::game::target::Target;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Draft {
    /// A strat file's text, without its inputs.
    setup: String,
    /// As they are typed, with their comments.
    pub inputs: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Used {
    /// What to call it in the list.
    name: String,
    draft: Draft,
    /// It is the same strat with another sheet, and not a new one.
    changes_only_sheets: bool,
    warnings: Vec<String>,
}

impl Used {
    fn new(named_after: &Path, draft: Draft) -> Self {
        let name =
            named_after.file_stem().unwrap_or_default().to_string_lossy().trim_start_matches("example:").to_owned();
        Self { name, draft, changes_only_sheets: false, warnings: Vec::new() }
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Example {
    name: PathBuf,
    title: String,
    level: PathBuf,
}

/// Where a draft lies: among the open files.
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

pub(super) fn parse(open: &OpenFiles, text: &str) -> Result<Used> {
    let strat = Strat::parse(text, &home(&open.files))?;
    Ok(Used::new(&strat.level, Draft { inputs: written_inputs(text), ..Draft::of(&strat) }))
}

/// The inputs of a strat file that has been read, line by line, with the comments among them.
fn written_inputs(text: &str) -> String {
    let (mut lines, mut comments, mut follows_inputs) = (Vec::<String>::new(), Vec::new(), false);
    for (number, whole) in numbered_lines(text) {
        let mut line = Line::new(number, whole.trim());
        if line.is_done() {
            comments.push(whole.trim().to_owned());
            continue;
        }
        follows_inputs = line.keyword().is_ok_and(|keyword| keyword == "inputs");
        if follows_inputs {
            let quoted = if line.is_at_quote() { line.text("inputs").unwrap_or_default() + " " } else { String::new() };
            lines.append(&mut comments);
            lines.push((quoted + line.rest()).trim_end().to_owned());
        }
        comments.clear();
    }
    lines.extend(comments.into_iter().filter(|_| follows_inputs));
    lines.join("\n").trim().to_owned()
}

impl Draft {
    /// The text of a strat that has this draft's inputs, which are written as they were typed.
    pub fn text_of(&self, strat: Strat) -> String {
        let spell = |(number, line): (usize, &str)| {
            let (runs, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
            match runs.parse::<Inputs>().unwrap_or_default() {
                inputs if inputs.len() == 0 => format!("{comment}\n"),
                inputs if Line::new(number, runs.trim()).is_at_quote() => format!("inputs {inputs} {comment}\n"),
                _ => format!("inputs {}\n", line.trim()),
            }
        };
        text(&Strat { inputs: None, ..strat }) + &numbered_lines(&self.inputs).map(spell).collect::<String>()
    }

    /// The draft of a strat file, or of a level.
    fn open(file: &Place) -> Result<Self> {
        let draft = Self::of(&Strat::open_or_wrap(file)?);
        let bytes = file.read().ok().filter(|bytes| FileKind::of(bytes) == FileKind::Strat);
        Ok(Self { inputs: bytes.map_or(draft.inputs, |bytes| written_inputs(&decode_bytes(&bytes))), ..draft })
    }

    pub fn of(strat: &Strat) -> Self {
        // What a strat expects would not outlast the first edit. Its versions do, and `amask` waits to be asked for.
        let targets = if strat.targets.is_empty() { Target::released() } else { strat.default_targets() };
        let setup = text(&Strat { inputs: None, expectations: Vec::new(), targets, ..strat.clone() });
        Self { setup, inputs: strat.inputs.as_ref().map(Inputs::to_string).unwrap_or_default() }
    }

    pub fn without_inputs(&self) -> Self {
        Self { setup: self.setup.clone(), inputs: String::new() }
    }

    /// The level from its own start, with the sheets that were chosen.
    pub fn of_level_alone(&self, open: &OpenFiles) -> Result<Self> {
        let Strat { files, level, sprites, sheets, rounding, .. } = self.without_inputs().strat(open)?;
        Ok(Self::of(&Strat { files, level, sprites, sheets, rounding, ..Strat::default() }))
    }

    pub fn strat(&self, open: &OpenFiles) -> Result<Strat> {
        let strat = Strat::parse(&self.setup, &home(&open.files)).map_err(|error| error.in_file("the settings"))?;
        Ok(Strat { inputs: Some(self.inputs.parse()?), ..strat })
    }

    /// What comes of putting an open file, a level in one, or an example to use.
    pub fn using(&self, open: &OpenFiles, name: &str) -> Result<Used> {
        let (file, present) = (open.files.at(name), self.without_inputs().strat(open));
        let with_setup = |strat: Strat| Used::new(&file.path, Self { inputs: self.inputs.clone(), ..Self::of(&strat) });
        Ok(match open.role_of(&file.path) {
            None if is_example(&file.path) => Used::new(&file.path, Self::open(&file)?),
            Some(Role::Strat) => Used::new(&file.path, Self::open(&file)?),
            role @ (None | Some(Role::Level | Role::Source)) => {
                let level = first_level(&file, role)?;
                Used::new(
                    &level,
                    Self::of(&Strat { files: open.files.clone(), level: level.clone(), ..Strat::default() }),
                )
            }
            Some(role @ (Role::Sheet | Role::FlipSheet)) => {
                let mut strat = present?;
                strat.sheets[usize::from(role == Role::FlipSheet)] = Some(file.path.clone());
                Used { changes_only_sheets: true, ..with_setup(strat) }
            }
            Some(Role::Save) => {
                let mut strat = present?;
                if is_example(&strat.level) {
                    let Some(source) = open.with(Role::Source).next() else {
                        bail!(
                            "{file}: a save needs its level. Drop in that or the game's source, and then use the save"
                        );
                    };
                    strat = Strat { files: strat.files, level: source.into(), ..Strat::default() };
                }
                strat.start_from_save(&file)?;
                with_setup(Strat { title: String::new(), ..strat })
            }
            Some(Role::Inputs) => {
                let (mut strat, bytes) = (Strat { title: String::new(), ..present? }, file.read()?);
                let (inputs, warnings) = Inputs::open(&file, &Clip::default())?;
                strat.start_with_movie(&file)?;
                let typed = decode_bytes(&bytes);
                let has_comments = FileKind::of(&bytes) == FileKind::Text && typed.contains('#');
                let lines: Vec<&str> = numbered_lines(&typed).map(|(_, line)| line).filter(|_| has_comments).collect();
                let inputs = if has_comments { lines.join("\n") } else { inputs.to_string() };
                let warnings = warnings.iter().map(|warning| without_flags(warning)).collect();
                Used { warnings, ..Used::new(&file.path, Self { inputs, ..Self::of(&strat) }) }
            }
            Some(Role::Stock | Role::Picture | Role::Extra) => Used::new(&file.path, self.clone()),
        })
    }
}

/// A zip of several levels opens at the first.
fn first_level(file: &Place, role: Option<Role>) -> Result<PathBuf> {
    let levels = if role == Some(Role::Level) { levels_in(file)? } else { Vec::new() };
    Ok(levels.first().filter(|_| levels.len() > 1).map_or(Path::new(&file.path), PathBuf::as_path).into())
}
