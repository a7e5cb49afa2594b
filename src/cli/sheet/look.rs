//! The commands that read a sheet and change nothing.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use crate::base::error::{Error, Result, bail};
use crate::base::geometry::{Point, Rect};
use crate::cli::cells::{Cells, SheetOptions, open_sheet, size};
use crate::cli::options::{FormatOption, RoundingOption, TableFormat, TableFormatOption};
use crate::cli::{Status, console};
use crate::disk::Disk;
use crate::game::target::Target;
use crate::pixel::collide::Rule;
use crate::pixel::collide::probe::{self, ColourClass};
use crate::reports::terminal::{Terminal, plain};
use crate::reports::{self, picture};
use crate::tools::models::Model;
use crate::tools::sheet::classes::Inspection;
use crate::tools::sheet::consequences;
use crate::tools::sheet::snapshot::SheetDiff;

/// Count the solid pixels of each cell by rule, and the pixels on which the rules disagree
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit sheet inspect example:spritesheets
  v6hit sheet inspect sprites.png --cells 36-39 --picture cells.png")]
pub(crate) struct Inspect {
    #[command(flatten)]
    sheet: SheetOptions,

    /// Only these cells, such as 36-39,78
    #[arg(long, default_value = "all")]
    cells: Cells,

    /// Add the classes of pixel to the CSV
    #[arg(long)]
    classes: bool,

    /// Draw each pixel coloured by the rules that it is solid under
    #[arg(long, value_name = "PNG")]
    picture: Option<PathBuf>,

    #[command(flatten)]
    rounding: RoundingOption,

    #[command(flatten)]
    format: TableFormatOption,
}

impl Inspect {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let (sheet, rounding) = (self.sheet.open(disk)?, self.rounding.get());
        let cells = self.cells.on(&sheet)?;
        let inspection = Inspection::new(&sheet, &cells, rounding);
        inspection.warnings.iter().for_each(console::warn);
        console::show_table(self.format.format, &inspection, reports::sheet::inspection, |inspection| {
            reports::sheet::inspection_csv(inspection, self.classes)
        })?;
        if self.format.format == TableFormat::Csv {
            console::tell(format_args!("Sheet  {}", sheet.name));
        }
        self.picture
            .iter()
            .try_for_each(|file| console::write_png(disk, file, &picture::cells::by_rule(&sheet, &cells, rounding)))?;
        Ok(Status::Answered)
    }
}

/// Show what changed in collision between two sheets, and whether the look changed
#[derive(Debug, Args)]
#[command(after_help = "Example:
  v6hit sheet diff sprites.png baked.png")]
pub(crate) struct Diff {
    #[command(flatten)]
    old: SheetOptions,

    /// The sheet to compare it with
    #[arg(value_name = "NEW")]
    new: PathBuf,

    /// Say which of this level's enemies become lethal or harmless, and which of its recorded routes now die
    #[arg(long, value_name = "LEVEL")]
    level: Option<PathBuf>,

    /// Exit with 1 if collision changed
    #[arg(long)]
    exit_code: bool,

    #[command(flatten)]
    format: FormatOption,
}

impl Diff {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let (old, new) = (self.old.open(disk)?, open_sheet(&disk.at(&self.new), self.old.flip_mode)?);
        let in_level = |level: &PathBuf| {
            consequences::of(&disk.at(level), [&old.image, &new.image], self.old.flip_mode, &Target::released())
        };
        let diff =
            SheetDiff { consequences: self.level.as_ref().map(in_level).transpose()?, ..SheetDiff::new([&old, &new]) };
        diff.warnings.iter().for_each(console::warn);
        console::show(self.format.format, &diff, reports::sheet::sheet_diff)?;
        Ok(Status::failed_if(self.exit_code && !diff.same_collision))
    }
}

/// Map the offsets at which two cells collide under one rule and not another, before the game's box test
#[derive(Debug, Args)]
#[command(after_help = "Example:
  v6hit sheet offsets example:spritesheets --enemy 24 --picture offsets.png")]
pub(crate) struct Offsets {
    #[command(flatten)]
    sheet: SheetOptions,

    /// The enemy's cell
    #[arg(long, value_name = "CELL")]
    enemy: u16,

    /// The player's cell
    #[arg(long, value_name = "CELL", default_value_t = 0)]
    player: u16,

    /// The two rules
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "any-rgb,red")]
    rules: Vec<Rule>,

    /// The enemy's box, for the rule `box`
    #[arg(long = "box", value_name = "WxH", default_value = "16x16", value_parser = size)]
    enemy_box: Rect,

    /// Draw the map
    #[arg(long, value_name = "PNG")]
    picture: Option<PathBuf>,

    #[command(flatten)]
    rounding: RoundingOption,

    #[command(flatten)]
    format: FormatOption,
}

impl Offsets {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let sheet = Arc::new(self.sheet.open(disk)?);
        format!("{},{}", self.player, self.enemy).parse::<Cells>()?.on(&sheet)?;
        let [first, second] = &self.rules[..] else { bail!("--rules needs exactly two, as in any-rgb,red") };
        let model = |rule: &Rule| Model::new(rule.clone(), &disk.files(), &sheet, self.rounding.get(), self.enemy_box);
        let (image, [both, only_first, only_second]) =
            picture::cells::offsets([&model(first)?, &model(second)?], [self.player, self.enemy]);
        let result = json!({"sheet": sheet.name, "rules": [first.to_string(), second.to_string()], "both": both, "only": [only_first, only_second]});
        console::show(self.format.format, &result, |_| {
            let mut out = Terminal::default();
            out.fact("Sheet", &sheet.name);
            out.gap();
            out.say(0, format!("Cells {} and {} collide at {both} offsets under both rules, {only_first} under {first} only, and {only_second} under {second} only.", self.player, self.enemy));
            out
        })?;
        self.picture.iter().try_for_each(|file| console::write_png(disk, file, &image))?;
        Ok(Status::Answered)
    }
}

/// Say which colours a small window of any PNG holds, whatever their shape
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit sheet probe example:painted.png --at 96,196
  v6hit sheet probe level.png --at 40,80 --step 2 --threshold 4 --colour lava=c00000-ff6040")]
pub(crate) struct Probe {
    #[command(flatten)]
    sheet: SheetOptions,

    /// The window's top left corner
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    at: Point,

    /// The window's size
    #[arg(long, value_name = "WxH", default_value = "12x12", value_parser = size)]
    window: Rect,

    /// 1 samples every pixel, and 2 every other
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(i32).range(1..=2))]
    step: i32,

    /// The samples that it takes for a colour to count
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    threshold: u32,

    /// A colour or a range to look for, as RRGGBB or RRGGBBAA; repeat for each [default: every colour]
    #[arg(long, alias = "color", value_name = "[NAME=]LOW[-HIGH]")]
    colour: Vec<ColourClass>,

    #[command(flatten)]
    format: FormatOption,
}

impl Probe {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let sheet = self.sheet.open(disk)?;
        let probe =
            probe::Probe { width: self.window.w, height: self.window.h, step: self.step, threshold: self.threshold };
        if !sheet.image.area().overlaps(self.window.moved(self.at)) {
            let cause = format!(
                "the window at {} lies outside the image, which is {}x{}",
                self.at, sheet.image.width, sheet.image.height
            );
            return Err(Error::new(cause).in_file(&sheet.name));
        }
        let (samples, found) = probe.sample(&sheet.image, self.at, &self.colour);
        let colours: Vec<_> = found
            .iter()
            .map(|(class, count)| json!({"name": class.name, "low": class.low, "high": class.high, "samples": count}))
            .collect();
        console::show(
            self.format.format,
            &json!({"sheet": sheet.name, "samples": samples, "colours": colours}),
            |_| {
                let mut out = Terminal::default();
                out.fact("Sheet", &sheet.name);
                out.fact("Window", format!("{}x{} at {}, {samples} samples", probe.width, probe.height, self.at));
                out.gap();
                match found.is_empty() {
                    true => out.say(0, "No colour reaches the threshold."),
                    false => out.table(
                        &["colour", "samples"],
                        found.iter().map(|(class, count)| vec![plain(&class.name), plain(count)]),
                    ),
                }
                out
            },
        )?;
        Ok(Status::Answered)
    }
}
