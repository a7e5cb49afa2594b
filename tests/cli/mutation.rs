//! Every reader, on our own files with bytes changed, moved and cut off. An error is fine, and a panic is not.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::{Desk, ENEMY, OUR_SHEETS, level, repository, text_of};

const AWKWARD: [&str; 16] = [
    "-",
    "0",
    "-30000",
    "30000",
    "2147483647",
    "99999999999999999999",
    "\"",
    "<",
    "&#0;",
    "\n",
    " ",
    ",",
    "\u{e9}",
    "\0",
    "#",
    "|",
];

type Edit = (Index, Index, u8, &'static str);

fn any_edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((any::<Index>(), any::<Index>(), any::<u8>(), select(&AWKWARD[..])), 1..4)
}

fn mutated(mut bytes: Vec<u8>, edits: &[Edit]) -> Vec<u8> {
    for &(place, other, kind, word) in edits {
        // Most of a level is tiles, so edits aim at the numbers that stand alone.
        let numbers: Vec<usize> =
            (1..bytes.len()).filter(|&at| bytes[at].is_ascii_digit() && b"\" (".contains(&bytes[at - 1])).collect();
        let at = if kind % 2 == 0 && !numbers.is_empty() { *place.get(&numbers) } else { place.index(bytes.len() + 1) };
        let digits = bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (end, new) = match kind % 8 {
            1 => (bytes.len(), Vec::new()),
            3 => ((at + 1).min(bytes.len()), vec![kind]),
            5 => (at, bytes[other.index(bytes.len() + 1)..].iter().copied().take(kind.into()).collect()),
            _ => (at + digits, word.into()),
        };
        bytes.splice(at..end, new);
    }
    bytes
}

fn samples() -> Vec<Vec<u8>> {
    let source = |file: &str| text_of(&format!("tests/fixtures/source/desktop_version/src/{file}"));
    let entities: String = [2, 3, 9, 10, 11, 13, 15, 19, 50]
        .map(|kind| format!("<edentity x=\"13\" y=\"14\" t=\"{kind}\" p1=\"1\" p2=\"2\" p3=\"40\">a</edentity>"))
        .concat();
    let room = text_of("tests/fixtures/version-1/everything.room").replace("../../..", "..");
    let texts = [
        level(&(entities + ENEMY), "a:|gotoroom(1,0)|createentity(1,2,56)"),
        room,
        source("Otherlevel.cpp") + &source("Ent.cpp"),
    ];
    let typed = [
        "12R 1,R,F # note\n5",
        "|Kff51:7a|M1:2:A:.....:0|\n|ff53|0:0:.....|\n|E0:97:1|\n|C10:0:0:0:0:0:A..............|",
    ];
    let files = [
        "version-1/everything.strat",
        "version-1/everything.boxes",
        "version-1/classes.snapshot",
        "qsave.vvv",
        "../../rooms/painted.png",
    ];
    let files = files.map(|file| std::fs::read(repository("tests/fixtures").join(file)).unwrap());
    texts.map(String::into_bytes).into_iter().chain(typed.map(Vec::from)).chain(files).collect()
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() }
}

#[test]
fn no_mutated_file_panics_a_reader() {
    let samples = samples();
    samples.iter().for_each(|sample| v6hit::unstable::read_anything(sample).unwrap());
    proptest!(config(4000), |(sample: Index, edits in any_edits())| {
        if let Err(error) = v6hit::unstable::read_anything(&mutated(sample.get(&samples).clone(), &edits)) {
            prop_assert!((1..1000).contains(&error.to_string().len()), "{error}");
        }
    });
}

#[test]
fn no_mutated_archive_panics_the_command() {
    let desk = Desk::new();
    desk.zip("a.zip", &[("a.vvvvvv", level(ENEMY, "").as_bytes())]);
    desk.run("convert '3R 1F' a.ltm").exits(0);
    let archives =
        [(desk.read("a.zip"), format!("rooms mutant {OUR_SHEETS}")), (desk.read("a.ltm"), "convert mutant".into())];
    proptest!(config(150), |(archive: Index, edits in any_edits())| {
        let (bytes, command) = archive.get(&archives);
        desk.write("mutant", mutated(bytes.clone(), &edits));
        let output = desk.run(command);
        prop_assert!(output.status == 0 || (output.status == 2 && output.err.contains("mutant")), "{output:?}");
    });
}
