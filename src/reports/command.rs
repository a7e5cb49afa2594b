//! A strat as a command line or a file, which replays it from the same start.

use crate::base::files::examples::is_example;
use crate::base::files::has_extension;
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

/// A file's own name, with the zip that it lies in.
fn name(path: &Path) -> PathBuf {
    let in_zip = path.iter().skip_while(|part| !has_extension(Path::new(part), "zip")).collect::<PathBuf>();
    let name = if in_zip.as_os_str().is_empty() { path.file_name().map(PathBuf::from) } else { Some(in_zip) };
    name.filter(|_| !is_example(path)).unwrap_or(path.into())
}

/// With no files to look at, no link is followed to a path that the user never typed.
fn text(strat: &Strat) -> String {
    strat.to_text(&Files::default().at("shared.strat"))
}

/// A strat file to pass on. It runs beside its level, on whichever copy of the game is installed.
pub(crate) fn file(strat: &Strat) -> String {
    let sprites = strat.sprites.clone().filter(|sprites| !sprites.ends_with("data.zip"));
    text(&Strat { sprites, ..strat.clone() }.with_paths(name))
}

/// The name under which [`file()`] is offered.
pub(crate) fn file_name(strat: &Strat) -> String {
    format!("{}.strat", strat.level.file_stem().unwrap_or("run".as_ref()).display())
}

/// `v6hit COMMAND LEVEL`, a flag for each line of the strat, and then `more`. If flags cannot say it all, it names
/// [`file()`] instead. A path from the root is cut to its name, because folders are private.
pub(crate) fn line(command: &str, strat: &Strat, more: &[String]) -> String {
    let text = text(&Strat {
        inputs: None,
        ..strat.with_paths(|path| if path.has_root() { name(path) } else { path.into() })
    });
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

/// A word as both PowerShell and a Unix shell take it. Only one that needs both kinds of quote is spelled for this system.
pub(crate) fn for_a_shell(word: &str) -> String {
    // PowerShell takes curly quotes for straight ones, and a comma for a list.
    const SINGLE: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];
    const EXPANDED: [char; 9] = ['$', '`', '"', '\\', '!', '%', '\u{201c}', '\u{201d}', '\u{201e}'];
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:=/+".contains(c)) && !word.is_empty() {
        word.to_owned()
    } else if !word.contains(EXPANDED) {
        format!("\"{word}\"")
    } else if cfg!(windows) || !word.contains(SINGLE) {
        let doubled = word.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(SINGLE.contains(&c))));
        format!("'{}'", doubled.collect::<String>())
    } else {
        shlex::try_quote(word).unwrap_or_default().into_owned()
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
            r#"v6hit diff "my level.zip" --room '$(its)' "--at=-5,7" --flipped --velocity "6,0" --on "2.0,2.4" --inputs "2R 1" --exit-code"#
        );
    }
}
