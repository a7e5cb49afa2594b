//! The engine by itself. The tests in `src/web/tests` drive the whole page in a browser.

use std::time::Duration;

use serde_json::{Value, json};

use super::open_files::GivenFile;
use super::request::{Answer, Request};
use super::{Host, Progress, Studio};
use std::collections::BTreeMap;
use ts_rs::{Config, TS, TypeVisitor};

struct NoClock;

impl Host for NoClock {
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn tell(&self, _: &Progress) {}

    fn is_wanted(&self) -> bool {
        true
    }
}

fn ask(studio: &mut Studio, request: &Value, file: &[u8]) -> Value {
    serde_json::from_str(&studio.answer(&[format!("{request}\n").as_bytes(), file].concat(), &NoClock)).unwrap()
}

fn play(studio: &mut Studio, settings: &str, inputs: &str) -> Value {
    let draft = json!({"setup": format!("v6hit strat 1\n{settings}"), "inputs": inputs});
    ask(studio, &json!({"call": "play", "draft": draft}), &[])["ok"].take()
}

#[test]
fn a_frame_is_the_same_however_it_is_reached() {
    let (mut walked, mut jumped) = (Studio::default(), Studio::default());
    for studio in [&mut walked, &mut jumped] {
        play(studio, "level example:hidden-halo.room\nkeep-going", &"9R 4L 1F ".repeat(60));
    }
    let shots = |studio: &mut Studio, frame: u32| ask(studio, &json!({"call": "shots", "frame": frame}), &[]);
    let in_order: Vec<Value> = (0..=840).map(|frame| shots(&mut walked, frame)).collect();
    assert!(in_order.windows(2).filter(|pair| pair[0] != pair[1]).count() > 400);
    for frame in [840, 0, 700, 1].into_iter().chain((200..600).rev()) {
        assert_eq!(shots(&mut jumped, frame), in_order[frame as usize], "frame {frame}");
    }
}

#[test]
fn a_strat_waits_for_its_level_and_a_bad_copy_replaces_nothing() {
    let (mut studio, settings) = (Studio::default(), "level /home/me/levels/a.room\nsprites example:spritesheets");
    assert_eq!(play(&mut studio, settings, "3R")["problem"]["message"], "This strat is for a.room. Drop that file in.");
    let room = format!("v6hit room 1\nstart 40,177\ntiles\n{}end\n", format!("{}\n", ".".repeat(40)).repeat(30));
    let add = json!({"call": "add", "name": "a.room"});
    assert_eq!(ask(&mut studio, &add, room.as_bytes())["ok"]["role"], "level");
    let refusal = ask(&mut studio, &add, b"v6hit room 1\nnonsense");
    assert!(refusal["error"].as_str().unwrap().starts_with("a.room"), "{refusal}");
    assert_eq!(play(&mut studio, settings, "3R")["runs"]["summaries"][0]["frames"], 3);
}

#[test]
fn a_click_near_a_floor_stands_on_it_and_one_in_the_air_stays() {
    let draft = json!({"setup": "v6hit strat 1\nlevel example:hidden-halo.room", "inputs": ""});
    for (click, corner) in [([180, 184], "at 168,177"), ([240, 120], "at 228,108")] {
        let request = json!({"call": "place", "draft": draft, "room": [0, 0], "near": click});
        assert_eq!(ask(&mut Studio::default(), &request, &[])["ok"], corner);
    }
}

#[test]
fn comments_and_line_breaks_come_back_from_a_strat_file() {
    let inputs = "# run-up\n6R 1RF # over the spikes\n\n11,R\n1RF 33R\n# out";
    let draft = json!({"setup": "v6hit strat 1\nlevel example:hidden-halo.room", "inputs": inputs});
    let text = ask(&mut Studio::default(), &json!({"call": "text", "draft": draft}), &[])["ok"].take();
    assert_eq!(
        ask(&mut Studio::default(), &json!({"call": "parse", "text": text}), &[])["ok"]["draft"]["inputs"],
        inputs
    );
}

#[test]
fn each_part_of_a_basis_changes_by_itself() {
    let mut studio = Studio::default();
    let sheet = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/sprites.png")).unwrap();
    assert_eq!(
        ask(&mut studio, &json!({"call": "add", "name": "flipsprites (1).png"}), &sheet)["ok"]["role"],
        "flip-sheet"
    );
    let mut basis = |more: &str, inputs| {
        play(&mut studio, &format!("level example:hidden-halo.room\n{more}"), inputs)["basis"].take()
    };
    let first = basis("", "3R");
    let changes = [
        ("keep-going\ntitle Other", "2R 1R # the same", None),
        ("", "4R", Some("inputs")),
        ("", "3J", Some("inputs")),
        ("at 20,20", "3R", Some("start")),
        ("on 2.4", "3R", Some("versions")),
        ("flip-sheet \"flipsprites (1).png\"", "3R", Some("sheets")),
    ];
    for (more, inputs, part) in changes {
        let other = basis(more, inputs);
        let changed = first.as_object().unwrap().iter().filter(|(name, value)| other[name] != **value);
        assert_eq!(changed.map(|(name, _)| name.as_str()).collect::<Vec<_>>(), Vec::from_iter(part), "{more} {inputs}");
    }
}

#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + ?Sized + 'static>(&mut self) {
        let config = Config::default();
        if T::output_path().is_some() && self.0.insert(T::ident(&config), T::decl(&config)).is_none() {
            T::visit_dependencies(self);
        }
    }
}

/// It writes the file if it is out of date, so the next run passes.
#[test]
fn the_pages_types_are_those_of_the_engine() {
    let mut found = Declarations::default();
    found.visit::<Request>();
    found.visit::<Answer>();
    found.visit::<Progress>();
    found.visit::<GivenFile>();
    let types: String = found.0.values().map(|declaration| format!("\nexport {declaration}\n")).collect();
    let types = types.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>();
    let text = format!("// Generated from the Rust types by `cargo test`.\n{types}");
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/src/web/types.ts");
    if std::fs::read_to_string(file).ok().as_ref() != Some(&text) {
        std::fs::write(file, text).unwrap();
        panic!("{file} was out of date, and has been written anew");
    }
}
