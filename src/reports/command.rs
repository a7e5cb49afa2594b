//! A strat as a command line or a file, which replays it from the same start.

use std::path::{Path, PathBuf};

use crate::base::files::Files;
use crate::formats::lines::Document;
use crate::formats::strat::Strat;

/// Lines of a strat file that no flag stands for, and that change no run.
const REMARKS: [&str; 2] = ["title", "expect"];
/// The lines that have a flag of the same name. A save's progress has none.
const FLAGS: &str = "level sprites sdl-rounding ignore-events keep-going on room at checkpoint flipped flip-mode facing \
                     velocity held room-age sad new-game intermission secret-lab seed time-trial no-death-mode flag \
                     rescued collected alt-state final-stretch";
/// Flags that may stand without their value, and so need an `=` before one.
const JOINED: [&str; 2] = ["time-trial", "intermission"];

/// A strat file to pass on. A path from the root is cut to its last part, because folders are private.
pub(crate) fn file(strat: &Strat) -> String {
    let shorten = |path: &Path| -> PathBuf {
        path.file_name().filter(|_| path.is_absolute()).map_or_else(|| path.into(), PathBuf::from)
    };
    let shortened = Strat {
        level: shorten(&strat.level),
        sprites: strat.sprites.as_deref().map(shorten),
        targets: strat.targets.iter().map(|target| target.clone().with_file(shorten)).collect(),
        ..strat.clone()
    };
    // With no files to look at, no link is followed to a path that the user never typed.
    shortened.to_text(&Files::default().at("shared.strat"))
}

/// The name under which [`file()`] is offered.
pub(crate) fn file_name(strat: &Strat) -> String {
    format!("{}.strat", strat.level.file_stem().unwrap_or("run".as_ref()).display())
}

/// `v6hit COMMAND LEVEL`, a flag for each line of [`file()`], and then `more`. If flags cannot say it all, it names
/// that file instead.
pub(crate) fn line(command: &str, strat: &Strat, more: &[String]) -> String {
    let text = file(&Strat { inputs: None, ..strat.clone() });
    let mut document = Document::open(&text, "strat", u32::MAX).expect("a strat reads back");
    let mut words = vec!["v6hit".to_owned(), command.to_owned()];
    while let Some(mut line) = document.next_line() {
        let keyword = line.keyword().unwrap_or_default();
        let value = line.text("a value").ok().filter(|value| !value.is_empty());
        match value {
            _ if REMARKS.contains(&keyword.as_str()) => {}
            _ if !FLAGS.split(' ').any(|flag| flag == keyword) => {
                words.splice(2.., [format!("./{}", file_name(strat))]);
                break;
            }
            Some(path) if keyword == "level" => {
                words.push(if path.starts_with('-') { format!("./{path}") } else { path })
            }
            Some(value) if JOINED.contains(&keyword.as_str()) || value.starts_with('-') => {
                words.push(format!("--{keyword}={value}"));
            }
            value => words.extend([format!("--{keyword}")].into_iter().chain(value)),
        }
    }
    let inputs = strat.inputs.iter().filter(|inputs| inputs.len() > 0);
    words.extend(inputs.flat_map(|inputs| ["--inputs".to_owned(), inputs.to_string()]));
    words.iter().chain(more).map(|word| for_a_shell(word)).collect::<Vec<_>>().join(" ")
}

/// Double quotes, which every shell on Windows knows too, unless some shell would expand what is inside them.
pub(crate) fn for_a_shell(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,:=/+".contains(c)) && !word.is_empty() {
        word.to_owned()
    } else if word.contains(['$', '`', '"', '\\', '!', '%']) {
        shlex::try_quote(word).unwrap_or_default().into_owned()
    } else {
        format!("\"{word}\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_that_flags_cannot_give_names_the_strat_file() {
        let strat =
            Strat::parse("v6hit strat 1\nlevel a.zip\nat 1,2\nlit-checkpoint 5\ninputs 2R", &Files::default().at("a"));
        assert_eq!(line("diff", &strat.unwrap(), &[]), "v6hit diff ./a.strat --inputs 2R");
    }

    #[test]
    fn every_setting_becomes_its_flag_and_names_stay_text() {
        let text = "v6hit strat 1\ntitle A\nlevel \"/home/me/my level.zip\"\nroom \"$(its)\"\nat -5,7\nflipped\n\
                    velocity 6,0\ninputs 2R 1\non 2.0,2.4\nexpect 2.0 died";
        let strat = Strat::parse(text, &Files::default().at("a.strat")).unwrap();
        assert_eq!(
            line("diff", &strat, &["--exit-code".into()]),
            r#"v6hit diff "my level.zip" --room '$(its)' --at=-5,7 --flipped --velocity 6,0 --on 2.0,2.4 --inputs "2R 1" --exit-code"#
        );
    }
}
