use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::options::ClipOptions;
use super::{Status, console};
use crate::base::error::{Error, Result, bail};
use crate::base::files::has_extension;
use crate::disk::Disk;
use crate::formats::libtas;
use crate::game::keys::Keys;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Form {
    /// Our notation on one line: 12R 1RF 5
    Runs,
    /// Our notation, one run a line: 12,R
    Lines,
    /// The lines of libTAS's inputs file, to paste into its editor
    Libtas,
    /// A whole libTAS movie
    Ltm,
}

/// Convert inputs to or from a libTAS movie
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit convert run.ltm --range 1200..1350
  v6hit convert route.strat --to libtas --lines-per-frame 2
  v6hit convert route.strat route.ltm")]
pub(super) struct Convert {
    /// A file of inputs, a strat, a libTAS movie or its inputs file, or the inputs themselves
    from: PathBuf,

    /// Where to write [default: standard output]
    output: Option<PathBuf>,

    /// The form to write [default: ltm for a .ltm file, libtas for a file named inputs, and otherwise runs]
    #[arg(long, value_enum, value_name = "FORM", ignore_case = true)]
    to: Option<Form>,

    /// Say which key each flip is, as in FS for Space. That matters only in menus, and as a text box opens
    #[arg(long)]
    keep_space: bool,

    #[command(flatten)]
    clip: ClipOptions,
}

impl Convert {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let mut inputs = self.clip.read(&disk.at(&self.from))?;
        if inputs.frames().is_empty() {
            return Err(Error::new("there are no frames here to convert").in_file(&self.from));
        }
        let lines_per_frame = self.clip.lines_per_frame.map_or(1, usize::from);
        let form = self.to.unwrap_or(match &self.output {
            Some(file) if has_extension(file, "ltm") => Form::Ltm,
            Some(file) if file.file_name().is_some_and(|name| name == "inputs") => Form::Libtas,
            Some(file) if has_extension(file, "strat") => {
                bail!("a strat needs a level too; make one with `v6hit diff LEVEL --inputs FILE --save FILE`")
            }
            _ => Form::Runs,
        });
        let has_space = inputs.frames().iter().any(|keys| keys.has_any(Keys::FLIP_DETAILS));
        let has_menus = inputs.frames().iter().any(|keys| keys.has(Keys::ESCAPE));
        if has_space && !self.keep_space && !has_menus && matches!(form, Form::Runs | Form::Lines) {
            console::tell("Space, Up and Down are written as F. If the run has text boxes or menus, add --keep-space.");
            inputs = inputs.frames().iter().map(|keys| keys.without(Keys::FLIP_DETAILS)).collect();
        }
        let line = |(keys, count): (Keys, usize)| {
            keys.to_string().chars().fold(count.to_string(), |line, key| format!("{line},{key}")) + "\n"
        };
        let bytes = match form {
            Form::Runs => format!("{inputs}\n").into_bytes(),
            Form::Lines => inputs.runs().map(line).collect::<String>().into_bytes(),
            Form::Libtas => libtas::write_inputs(&inputs, lines_per_frame).into_bytes(),
            Form::Ltm if self.output.is_none() => bail!("a movie is not text, so name a file for it"),
            Form::Ltm => libtas::write_movie(&inputs, lines_per_frame)?,
        };
        match &self.output {
            Some(file) => console::write(disk, file, &bytes)?,
            None => console::stream(|out| out.write_all(&bytes))?,
        }
        Ok(Status::Answered)
    }
}
