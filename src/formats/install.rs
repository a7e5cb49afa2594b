//! The game's folder of saves: `unlock.vvv`, `settings.vvv`, `qsave.vvv` and `tsave.vvv`. It is only ever read.

use crate::base::error::{Error, InFile, Result, bail, quoted};
use crate::base::files::Place;
use crate::base::text;
use crate::formats::{save, xml};
use crate::game::level::install::{Install, Save, Settings, Unlocks};
use crate::game::physics::Glitchrunner;

/// The example folder in which every play mode is unlocked.
pub(crate) const UNLOCKED: &str = "example:rooms/unlocked";
const FILES: [&str; 4] = ["unlock.vvv", "settings.vvv", "qsave.vvv", "tsave.vvv"];
/// Each setting that changes play and is not modelled, and the values at which it does not.
const UNMODELLED: [(&str, &[&str]); 4] =
    [("invincibility", &["0"]), ("slowdown", &["0", "30"]), ("inputdelay", &["0"]), ("separate_interact", &["0"])];
/// These languages swap left and right in menus.
const RIGHT_TO_LEFT: [&str; 2] = ["ar", "fa"];
/// From this value of `<lang_set>` on, 2.4 no longer asks for a language.
const LANGUAGE_IS_SET: i32 = 2;

/// `folder` is the game's `saves`, or the folder that holds that.
pub(crate) fn open(folder: &Place) -> Result<Install> {
    if !folder.is_folder() {
        let problem = if folder.exists() { "this is a file" } else { "there is no such folder" };
        return Err(Error::new(format_args!("{problem}; --saves takes the folder that holds {}", FILES.join(", "))))
            .in_file(folder);
    }
    let holds_any = FILES.iter().any(|name| folder.join(name).exists());
    let folder = if !holds_any && folder.join("saves").is_folder() { &folder.join("saves") } else { folder };
    let [unlocks, settings, quick, teleporter] = FILES.map(|name| Some(folder.join(name)).filter(Place::exists));
    let mut install = Install::default();
    if let Some(file) = unlocks {
        read(&file, |name, value| {
            install.read_record(name, value)?;
            install.settings.iter_mut().try_for_each(|settings| settings.read(name, value, &file))
        })?;
        // 2.2 knows none of these.
        let old = &mut install.settings[0];
        (old.skips_loading, old.glitchrunner) = (false, None);
        old.unmodelled.retain(|(name, _)| matches!(*name, "invincibility" | "slowdown"));
    }
    if let Some(file) = settings {
        read(&file, |name, value| install.settings[1].read(name, value, &file))?;
    }
    let saved = |file: Option<Place>| file.map(|file| save::open(&file)).transpose();
    let (quick, teleporter): (Option<Save>, _) = (saved(quick)?, saved(teleporter)?);
    Ok(Install { quick_save: quick, teleporter_save: teleporter, ..install })
}

/// Calls `visit` with the name and the text of each element in the file's `<Data>`.
fn read(file: &Place, mut visit: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
    let (bytes, mut has_data) = (file.read()?, false);
    let text = text::decode_bytes(&bytes);
    let walked = xml::walk(&text, |around, element| match around {
        [_] if element.name() == "Data" => {
            has_data = true;
            Ok(())
        }
        [_, data] if data.name() == "Data" => visit(element.name(), element.text.trim()),
        _ => Ok(()),
    });
    match walked {
        Ok(()) if !has_data => Err(Error::new("there is no <Data> element, as the game's files have")),
        walked => walked,
    }
    .in_file(file)
}

fn number(name: &str, value: &str) -> Result<i32> {
    match value.trim().parse() {
        Ok(number) => Ok(number),
        Err(_) if value.is_empty() => Ok(0),
        Err(_) => bail!("<{name}> holds {}, not a whole number", quoted(value)),
    }
}

impl Install {
    fn read_record(&mut self, name: &str, value: &str) -> Result<()> {
        let list =
            |most| value.split_terminator(',').take(most).map(|item| number(name, item)).collect::<Result<Vec<_>>>();
        let unlocks =
            || list(32).map(|list| Unlocks(list.iter().rfold(0, |bits, &item| bits << 1 | u32::from(item != 0))));
        match name {
            "unlock" => self.unlocked = unlocks()?,
            "unlocknotify" => self.announced = unlocks()?,
            "bestrank" => self.good_ranks = list(6)?.iter().filter(|rank| **rank >= 2).count() as u8,
            "stat_trinkets" => self.most_trinkets = number(name, value)?.clamp(0, 100) as u8,
            _ => {}
        }
        Ok(())
    }
}

impl Settings {
    fn read(&mut self, name: &str, value: &str, file: &Place) -> Result<()> {
        let mut judge = |name: &'static str, is_modelled: bool| {
            self.unmodelled.retain(|(other, _)| *other != name);
            self.unmodelled.extend((!is_modelled).then(|| (name, file.to_string())));
        };
        match name {
            "lang" => judge("lang", !RIGHT_TO_LEFT.contains(&value)),
            _ if let Some((name, usual)) = UNMODELLED.iter().find(|setting| setting.0 == name) => {
                judge(name, value.is_empty() || usual.contains(&value))
            }
            "skipfakeload" => self.skips_loading = number(name, value)? != 0,
            "setflipmode" => self.flip_mode = number(name, value)? != 0,
            "lang_set" => self.has_chosen_language = number(name, value)? >= LANGUAGE_IS_SET,
            "glitchrunnermode" => {
                self.glitchrunner = match value {
                    "2.0" => Some(Glitchrunner::V2_0),
                    "2.2" => Some(Glitchrunner::V2_2),
                    _ => None,
                }
            }
            _ => {}
        }
        Ok(())
    }
}
