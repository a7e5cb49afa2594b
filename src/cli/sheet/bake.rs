use std::path::PathBuf;

use clap::Args;

use crate::base::error::Result;
use crate::base::words::count;
use crate::cli::cells::{Cells, SheetOptions};
use crate::cli::options::FormatOption;
use crate::cli::{Status, console};
use crate::disk::Disk;
use crate::pixel::sheet::Sheet;
use crate::reports::terminal::Terminal;
use crate::tools::sheet::bake::Recipe;

/// Write a sheet that looks the same in the game, and collides as you paint it
///
/// The layer is a PNG of the art's size. Green is harmless on every released version, red is lethal on all, blue is
/// lethal only on 2.0 and 2.1, and transparent leaves a pixel as it is. Under amask every visible pixel is solid,
/// whatever is painted.
#[derive(Debug, Args)]
#[command(
    group = clap::ArgGroup::new("paint").args(["layer", "harmless", "uniform", "as_latest"]).required(true).multiple(true),
    after_help = "Examples:
  v6hit sheet bake art.png --layer collision.png --output sprites.png
  v6hit sheet bake art.png --harmless 36-39 --output sprites.png
  v6hit sheet bake art.png --uniform all --output sprites.png"
)]
pub(crate) struct Bake {
    #[command(flatten)]
    art: SheetOptions,

    /// The collision layer. It overrides the shortcuts
    #[arg(long, value_name = "PNG")]
    layer: Option<PathBuf>,

    /// Make these cells harmless on every released version
    #[arg(long, value_name = "CELLS")]
    harmless: Option<Cells>,

    /// Make exactly the visible pixels of these cells solid, under all three rules
    #[arg(long, value_name = "CELLS", num_args = 0..=1, default_missing_value = "all")]
    uniform: Option<Cells>,

    /// Make these cells collide on every released version as they do now from 2.2 on
    #[arg(long, value_name = "CELLS", num_args = 0..=1, default_missing_value = "all")]
    as_latest: Option<Cells>,

    /// Let a lethal pixel that cannot be seen have its alpha raised to 2 of 255
    #[arg(long)]
    allow_faint: bool,

    /// Where to write the sheet. It cannot be the art itself
    #[arg(long, short, value_name = "PNG")]
    output: PathBuf,

    #[command(flatten)]
    format: FormatOption,
}

impl Bake {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let (art, layer) =
            (self.art.open(disk)?, self.layer.as_ref().map(|layer| Sheet::open(&disk.at(layer))).transpose()?);
        let cells = |cells: &Option<Cells>| cells.as_ref().map_or(Ok(Vec::new()), |cells| cells.on(&art));
        let recipe = Recipe {
            as_latest: &cells(&self.as_latest)?,
            uniform: &cells(&self.uniform)?,
            harmless: &cells(&self.harmless)?,
            layer: layer.as_ref(),
            allows_faint: self.allow_faint,
        };
        let baked = recipe.bake(&art)?;
        art.cut_warning().iter().for_each(console::warn);
        console::write(disk, &self.output, &baked.png)?;
        console::show(self.format.format, &baked, |baked| {
            let mut out = Terminal::default();
            out.fact("Sheet", &baked.sheet);
            out.gap();
            let look = match baked.made_faint {
                0 => "It looks the same in the game".to_owned(),
                faint => format!("It looks the same but for {} at alpha 2", count(faint, "pixel")),
            };
            out.say(0, format!("Painted {}, and recoloured {}.", count(baked.painted, "pixel"), baked.recoloured));
            out.say(0, format!("{look}, and collides as painted on 2.0 to 2.4 with either build of SDL: verified from the file's bytes."));
            out.say(0, "Bake flipsprites.png too, or Flip Mode will collide as before.");
            out
        })?;
        Ok(Status::Answered)
    }
}
