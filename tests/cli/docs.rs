//! Holds every link, command and printed output in the docs to the repository and the program.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::{Desk, finish, repository, text_of};

#[derive(Default)]
struct Page {
    links: Vec<String>,
    anchors: Vec<String>,
    /// Lines of `sh` blocks, and code within a sentence.
    commands: Vec<String>,
    /// Each command of a `console` block, with the lines that it is shown to print.
    transcript: Vec<(String, Vec<String>)>,
}

impl Page {
    fn read(name: &str) -> Self {
        let (mut page, mut block, mut heading) = (Self::default(), String::new(), None::<String>);
        for event in Parser::new_ext(&text_of(name), Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string())
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => block = language.to_string(),
                Event::End(TagEnd::CodeBlock) => block.clear(),
                Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
                Event::End(TagEnd::Heading(_)) => page.anchors.extend(heading.take().map(|it| anchor(&it))),
                Event::Text(text) | Event::Code(text) if let Some(heading) = &mut heading => heading.push_str(&text),
                Event::Code(code) => page.commands.push(code.to_string()),
                Event::Text(text) if block == "sh" => {
                    page.commands.extend(text.replace("\\\n", "").lines().map(String::from))
                }
                Event::Text(text) if block == "yaml" => {
                    page.commands.extend(text.lines().filter_map(|line| Some(line.split_once("run: ")?.1.into())));
                }
                Event::Text(text) if block == "console" => {
                    text.lines().for_each(|line| match line.strip_prefix("$ ") {
                        Some(command) => page.transcript.push((command.into(), Vec::new())),
                        None => page.transcript.last_mut().unwrap().1.push(line.into()),
                    })
                }
                _ => {}
            }
        }
        page
    }
}

/// A heading as GitHub names it in an address.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
}

fn pages() -> impl Iterator<Item = (String, Page)> {
    let docs =
        std::fs::read_dir(repository("docs")).unwrap().map(|it| format!("docs/{}", it.unwrap().file_name().display()));
    let names = docs.filter(|name| name.ends_with(".md")).chain(["README.md", "CHANGELOG.md"].map(String::from));
    names.map(|name| (name.clone(), Page::read(&name)))
}

/// The arguments of a command that runs this program.
fn arguments(command: &str) -> Option<Vec<String>> {
    shlex::split(command.strip_prefix("v6hit ").or(command.strip_prefix("cargo run --release -- "))?)
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut checked = 0;
    for (name, page) in pages() {
        for link in page.links.iter().filter(|link| !link.starts_with("https://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { name.clone().into() } else { Path::new(&name).with_file_name(file) };
            let target = target.to_str().unwrap();
            assert!(repository(target).exists(), "{name}: {link}");
            assert!(heading.is_empty() || Page::read(target).anchors.iter().any(|it| it == heading), "{name}: {link}");
            checked += 1;
        }
    }
    assert!(checked > 80, "{checked}");
}

/// A command that needs only the examples must answer. Any other must get as far as a file of the reader's own.
#[test]
fn every_command_is_one_that_the_program_takes() {
    let mut checked = 0;
    for (name, page) in pages() {
        for (command, mut words) in page.commands.iter().filter_map(|it| Some((it, arguments(it)?))) {
            // Such as `v6hit strat 3`, the first line of a file.
            let is_a_header = words.len() == 2 && words[1].parse::<u8>().is_ok();
            if !is_a_header {
                let stays_open = ["studio", "view"].contains(&&*words[0]);
                words.extend((stays_open || words.len() == 1).then(|| "--help".into()));
                let desk = Desk::new();
                std::fs::create_dir(desk.path("docs")).unwrap();
                let output = finish(desk.command("").args(words));
                let lacks_a_file =
                    (output.out + &output.err).contains("no such file") || output.err.contains("source is not here");
                assert!(output.status == 0 || lacks_a_file, "{name}: {command}\n{}", output.err);
                checked += 1;
            }
        }
    }
    assert!(checked > 50, "{checked}");
}

#[test]
fn every_script_and_benchmark_that_is_named_exists() {
    let (scripts, mut checked) = (text_of("src/web/package.json"), 0);
    for (name, page) in pages() {
        for words in page.commands.iter().filter_map(|command| shlex::split(command)) {
            for (index, word) in words.iter().enumerate() {
                let exists = match words[..index].iter().map(String::as_str).collect::<Vec<_>>()[..] {
                    [.., "--bench"] => {
                        repository(&format!("benches/{word}.rs")).exists()
                            || repository(&format!("benches/{word}")).exists()
                    }
                    [.., "npm", "run"] => scripts.contains(&format!("\"{word}\":")),
                    [] if word.starts_with(".ci/") || word.starts_with("tests/") => repository(word).exists(),
                    _ => continue,
                };
                assert!(exists, "{name}: {word}");
                checked += 1;
            }
        }
    }
    assert!(checked > 10, "{checked}");
}

/// Runs the commands of a page that `is_wanted`, in one empty folder. Each stretch of lines between dots must be printed
/// as it stands, but for where lines are folded.
fn follow(name: &str, is_wanted: impl Fn(&str) -> bool) {
    let (desk, squeezed) = (Desk::new(), |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" "));
    let steps: Vec<_> = Page::read(name).transcript.into_iter().filter(|step| is_wanted(&step.0)).collect();
    assert!(!steps.is_empty());
    for (command, shown) in steps {
        let source = |word: String| if word == "VVVVVV" { std::env::var("V6HIT_SOURCE").unwrap() } else { word };
        let output = finish(desk.command("").args(arguments(&command).unwrap().into_iter().map(source)));
        let printed = format!("{}{}", output.out, output.err);
        assert!(output.status < 2, "{command}\n{printed}");
        for stretch in shown.split(|line| line == "...") {
            assert!(squeezed(&printed).contains(&squeezed(&stretch.join("\n"))), "{command}\n{stretch:#?}\n{printed}");
        }
    }
}

#[test]
fn the_walk_throughs_print_what_they_show() {
    for name in ["docs/for-runners.md", "docs/for-tas-authors.md", "docs/for-makers.md"] {
        follow(name, |command| !command.contains("VVVVVV"));
    }
}

#[test]
#[ignore = "needs V6HIT_SOURCE"]
fn the_tas_walk_through_prints_what_it_shows_with_the_source() {
    follow("docs/for-tas-authors.md", |command| command.contains("VVVVVV"));
}
