//! The solver's proofs and its long routes, beside another build of v6hit and beside plain breadth-first search.
//!
//! `V6HIT_SOURCE` is a checkout of the game, and `V6HIT_BASELINE` the other build's program. A search takes too long to
//! sample hundreds of times, so a quick one gives its best of three. Words after `--` choose cases by name.

use std::ffi::OsStr;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;
use v6hit::unstable::search;
use v6hit::{Level, RoomPos, Scenario};

const PROGRAM: &str = env!("CARGO_BIN_EXE_v6hit");
const TRIALS: [&str; 6] = ["station1", "lab", "tower", "station2", "warp", "final"];
/// Both builds can be asked these.
const ROOMS: [(&str, &str); 9] = [
    ("Vertigo on 2.0", "--on 2.0 --room 44,51 --at 300,40 --to-room 43,51"),
    ("Vertigo on 2.2", "--on 2.2 --room 44,51 --at 300,40 --to-room 43,51"),
    ("Linear Collider", "--on 2.4 --room 14,3 --at=-14,46 --flipped --to-room 12,3"),
    ("Security Sweep", "--on 2.4 --room 13,3 --at=-14,161 --to-room 12,4"),
    ("The Yes Men", "--on 2.4 --room 12,4 --at 113,185 --to-room 12,6"),
    ("Quicksand", "--on 2.4 --room 16,6 --at 80,22 --flipped --to-rect 167,73,193,108"),
    ("Veni, Vidi, Vici", "--on 2.4 --room 18,14 --at 92,145 --to-trinket"),
    ("Overworld", "--on 2.4 --room 7,0 --at 240,19 --to-room 1,0 --to-rect=-20,57,86,240"),
    (
        "Prize for the Reckless",
        "--on 2.4 --room 11,7 --at 236,134 --flipped --to-trinket --allow-deaths --time-limit 10",
    ),
];

/// What `solve` says, and its seconds.
fn solve(program: &OsStr, source: &OsStr, flags: &str) -> (String, f64) {
    let once = || {
        let started = Instant::now();
        let output =
            Command::new(program).arg("solve").arg(source).args(flags.split(' ')).arg("--format=json").output();
        let result = &serde_json::from_slice::<Value>(&output.unwrap().stdout).unwrap()["results"][0];
        let (verdict, frames, bound) = (result["verdict"].as_str().unwrap(), &result["frames"], &result["lower_bound"]);
        (format!("{verdict} {frames}, at least {bound}"), started.elapsed().as_secs_f64())
    };
    let first = once();
    let more = (0..if first.1 < 5.0 { 2 } else { 0 }).map(|_| once());
    more.fold(first, |best, other| if other.1 < best.1 { other } else { best })
}

fn against_plain_search() {
    let (scenario, target) = (Scenario::new(Level::open("example:hidden-halo.room").unwrap()), "2.2".parse().unwrap());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let [(own, seconds), (plain, plain_seconds)] = [false, true].map(|is_plain| {
        let started = Instant::now();
        let searched = pool.install(|| search(&scenario, &target, RoomPos::new(0, 0), Some(90), is_plain)).unwrap();
        (searched, started.elapsed().as_secs_f64())
    });
    assert_eq!(own.frames, plain.frames);
    println!(
        "Hidden Halo: {:.0}x plain search on one core ({plain_seconds:.1} s, {} states)",
        plain_seconds / seconds,
        plain.states
    );
}

fn main() {
    // `cargo test --all-targets` runs benchmarks without this flag, to see that they start.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_chosen = |name: &str| words.iter().any(|word| name.contains(word));
    let is_wanted = |name: &str| words.is_empty() || is_chosen(name);
    if is_wanted("Hidden Halo") {
        against_plain_search();
    }
    let Some(source) = std::env::var_os("V6HIT_SOURCE") else {
        return println!("SKIPPED: the main game's rooms need V6HIT_SOURCE, a checkout of it");
    };
    for (name, flags) in ROOMS.into_iter().filter(|(name, _)| is_wanted(name)) {
        let (answer, seconds) = solve(PROGRAM.as_ref(), &source, flags);
        let baseline = std::env::var_os("V6HIT_BASELINE").map(|program| solve(&program, &source, flags));
        let baseline = baseline.map(|(answer, other)| format!("; {:.1}x the baseline ({answer})", other / seconds));
        println!("{name}: {answer}, {seconds:.2} s{}", baseline.unwrap_or_default());
    }
    // These take half an hour in all, so they run only when named: `trial`, `trinkets`, `rules` or `new game`.
    let kinds = [
        ("trial", "2.4 --time-limit 10"),
        ("trial", "2.4 --time-limit 120"),
        ("trinkets", "2.4 --all-trinkets --time-limit 20"),
        ("rules", "2.4:any-rgb --time-limit 120"),
    ];
    let trials = TRIALS
        .into_iter()
        .flat_map(|trial| kinds.map(|(kind, flags)| (kind, format!("--time-trial={trial} --to-finish --on {flags}"))));
    let whole_game = ("new game", "--new-game --to-finish --on 2.4 --time-limit 180".into());
    for (_, flags) in trials.chain([whole_game]).filter(|(kind, _)| is_chosen(kind)) {
        let (answer, seconds) = solve(PROGRAM.as_ref(), &source, &flags);
        println!("{flags}: {answer}, {seconds:.0} s");
    }
}
