//! The solver's proofs and its long routes, beside another build of v6hit and beside plain breadth-first search.
//!
//! `V6HIT_SOURCE` is a checkout of the game, and `V6HIT_BASELINE` the other build's program. A search takes too long to
//! sample hundreds of times, so a quick one gives its best of a few. Words after `--` choose cases by name.

use std::ffi::OsStr;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;
use v6hit::unstable::search;
use v6hit::{Level, RoomPos, Scenario};

const PROGRAM: &str = env!("CARGO_BIN_EXE_v6hit");
const SAMPLING_SECONDS: f64 = 3.0;
const TRIALS: [&str; 6] = ["station1", "lab", "tower", "station2", "warp", "final"];
const ROOMS: [(&str, &str); 10] = [
    ("Vertigo on 2.0", "--on 2.0 --room 44,51 --at 300,40 --to-room 43,51"),
    ("Vertigo on 2.2", "--on 2.2 --room 44,51 --at 300,40 --to-room 43,51"),
    ("Linear Collider", "--on 2.4 --room 14,3 --at=-14,46 --flipped --to-room 12,3"),
    ("Security Sweep", "--on 2.4 --room 13,3 --at=-14,161 --to-room 12,4"),
    ("The Yes Men", "--on 2.4 --room 12,4 --at 113,185 --to-room 12,6"),
    ("Quicksand", "--on 2.4 --room 16,6 --at 80,22 --flipped --to-rect 167,73,193,108"),
    ("Veni, Vidi, Vici", "--on 2.4 --room 18,14 --at 92,145 --to-trinket"),
    ("Overworld", "--on 2.4 --room 7,0 --at 240,19 --to-room 1,0 --to-rect=-20,57,86,240"),
    ("Platforms", "--on 2.4 --room 14,12 --at=-12,118 --flipped --via 16,13 --to-room 15,13"),
    (
        "Prize for the Reckless",
        "--on 2.4 --room 11,7 --at 236,134 --flipped --to-trinket --allow-deaths --time-limit 10",
    ),
];
/// With a fixed ending there is no relaxed search, so every state that counts is a real one. The room is Vertigo.
const AMONG_ENEMIES: &str =
    "--on 2.0 --room 44,51 --at 300,40 --to-room 43,51 --improve=27L\n2\n2L\n18\n24L --between 1..70 --time-limit 4";
/// From a checkpoint to a trinket, and back past the checkpoint.
const DEATH_WARPS: [(&str, &str); 5] = [
    ("It's a Secret to Nobody", "--room 14,3 --checkpoint 1 --via 14,4:trinket --to-room 13,3"),
    ("Trench Warfare", "--room 12,6 --checkpoint 1 --via 13,6:trinket --to-room 12,7"),
    ("One Way Room", "--room 11,11 --checkpoint 1 --via 11,12:trinket --to-room 12,11"),
    ("Young Man", "--room 2,18 --checkpoint 2 --via 2,18:trinket --to-room 3,18"),
    ("Edge Games", "--room 17,3 --checkpoint 1 --via 17,3:trinket --to-rect 140,180,170,200"),
];

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/samples");
/// Problems that need no game files, and that end in a proof.
const EXAMPLES: [&str; 3] = [
    "example:hidden-halo.room --on 2.0 --to-room 1,0",
    "example:hidden-halo.room --on 2.4 --to-room 1,0 --min-hold 4",
    "example:hidden-halo.room --on 2.4 --to-room 1,0 --allow-deaths",
];

/// A command that starts from an empty cache, which lasts as long as the folder that comes with it.
fn uncached(program: &OsStr) -> (Command, tempfile::TempDir) {
    let (mut command, cache) = (Command::new(program), tempfile::tempdir().unwrap());
    command.env("V6HIT_CACHE", cache.path());
    (command, cache)
}

/// The states that `solve` says it searched, and its seconds.
fn states(program: &OsStr, level: &OsStr, flags: &str) -> (u64, f64) {
    let ((mut process, _cache), started) = (uncached(program), Instant::now());
    let output = process.arg("solve").arg(level).args(flags.split(' ')).output().unwrap();
    let told = String::from_utf8_lossy(&output.stderr).replace(',', "");
    let count = told.split_once(" states").and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
    (count.unwrap_or_else(|| panic!("no count of states in: {told}")), started.elapsed().as_secs_f64())
}

/// The counts are the same on every run and machine, so any change to the search shows in them.
fn count_states(source: Option<&OsStr>) {
    let examples =
        EXAMPLES.map(|words| words.split_once(' ').unwrap()).map(|(level, flags)| (level, level.as_ref(), flags));
    let proved = ROOMS.into_iter().filter(|(_, flags)| !flags.contains("--time-limit"));
    let rooms = proved.filter_map(|(name, flags)| Some((name, source?, flags)));
    let counts = examples.into_iter().chain(rooms).map(|(name, level, flags)| {
        let (count, _) = states(PROGRAM.as_ref(), level, flags);
        println!("{count:>12}  {name} {flags}");
        count
    });
    println!("{:>12}  states in all", counts.sum::<u64>());
}

/// What a command prints as JSON, which is null if this build lacks a flag, and its seconds.
fn run(program: &OsStr, command: &str, source: &OsStr, flags: &str) -> (Value, f64) {
    let ((mut process, _cache), started) = (uncached(program), Instant::now());
    let output = process.arg(command).arg(source).args(flags.split_whitespace()).arg("--format=json").output().unwrap();
    (serde_json::from_slice(&output.stdout).unwrap_or_default(), started.elapsed().as_secs_f64())
}

fn survey(program: &OsStr, source: &OsStr) -> (String, f64) {
    let (survey, seconds) = run(program, "survey", source, "");
    let [differ, if_avoided, undecided] =
        ["findings", "alike_if_avoided", "undecided"].map(|list| survey[list].as_array().map_or(0, Vec::len));
    (
        format!("{differ} differ, {} alike, {if_avoided} alike if avoided, {undecided} undecided", survey["alike"]),
        seconds,
    )
}

/// Times a job on this build, and on the baseline if there is one.
fn compare(name: &str, job: impl Fn(&OsStr) -> (String, f64)) {
    let (answer, seconds) = job(PROGRAM.as_ref());
    let baseline = std::env::var_os("V6HIT_BASELINE").map(|program| job(&program));
    let baseline = baseline.map(|(other_answer, other_seconds)| match other_seconds.is_nan() {
        true => "; the baseline cannot be asked".into(),
        false => format!("; {:.1}x the baseline ({other_answer})", other_seconds / seconds),
    });
    println!("{name}: {answer}, {seconds:.3} s{}", baseline.unwrap_or_default());
}

/// Compares a job on each of the players' levels. It is given the program, the level and the flag for the stock sheets.
fn on_the_samples(job: impl Fn(&OsStr, &OsStr, &str) -> (String, f64)) {
    let Ok(folder) = std::fs::read_dir(format!("{SAMPLES}/levels")) else {
        return println!("SKIPPED: the players' levels need ../shared");
    };
    let mut levels: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    levels.sort();
    for level in levels.iter().filter(|level| level.extension().is_some_and(|it| it == "vvvvvv")) {
        let name = level.file_name().unwrap().to_string_lossy();
        compare(&name, |program| job(program, level.as_ref(), &format!("--sprites {SAMPLES}/stock")));
    }
}

fn playtest(program: &OsStr, level: &OsStr, flags: &str) -> (String, f64) {
    let (report, seconds) = run(program, "playtest", level, flags);
    let won = report["results"].as_array().into_iter().flatten().filter(|result| result["winnable"] == "yes");
    (format!("won on {}", Value::from_iter(won.map(|result| result["target"].clone()))), seconds)
}

/// A hall that winds through rows of 20 rooms, each with a checkpoint and a spike, to a crewmate.
fn winding_level(rows: usize) -> String {
    let tile = |x: usize, y: usize| {
        let shaft = if (y.saturating_sub(15) / 30).is_multiple_of(2) { 790..798 } else { 2..10 };
        let is_open = (10..25).contains(&(y % 30)) || (shaft.contains(&x) && (10..30 * rows - 10).contains(&y));
        match (x % 40, y % 30) {
            _ if !is_open || !(2..798).contains(&x) => "80,",
            (24, 24) => "8,",
            _ => "0,",
        }
    };
    let tiles: String = (0..800 * 30 * rows).map(|index| tile(index % 800, index / 800)).collect();
    let entity = |kind: u8, x: usize, y: usize| format!(r#"<edentity t="{kind}" x="{x}" y="{y}" p1="1"/>"#);
    let checkpoints = (0..20 * rows).map(|room| entity(10, room % 20 * 40 + 14, room / 20 * 30 + 23));
    let entities: String = checkpoints.chain([entity(16, 4, 22), entity(15, 4, 30 * rows - 8)]).collect();
    let size = format!("<mapwidth>20</mapwidth><mapheight>{rows}</mapheight>");
    format!("<MapData><Data>{size}<contents>{tiles}</contents><edEntities>{entities}</edEntities></Data></MapData>")
}

fn playtest_growth() {
    let folder = tempfile::tempdir().unwrap();
    let [small, large] = [2, 20].map(|rows| {
        let level = folder.path().join("winding.vvvvvv");
        std::fs::write(&level, winding_level(rows)).unwrap();
        let flags = "--on 2.4 --sprites example:spritesheets --time-limit 1000";
        let (report, seconds) = run(PROGRAM.as_ref(), "playtest", level.as_ref(), flags);
        assert!(report["results"][0]["winnable"] == "yes" && report["cut_short"] == false);
        println!("playtest, {} rooms: {seconds:.1} s", 20 * rows);
        seconds
    });
    println!("playtest: ten times the rooms take {:.1} times as long", large / small);
}

fn verdict(answer: &Value) -> Option<String> {
    Some(format!("{} {}, at least {}", answer["verdict"].as_str()?, answer["frames"], answer["lower_bound"]))
}

/// What `solve` says, and its seconds.
fn solve(program: &OsStr, source: &OsStr, flags: &str) -> (String, f64) {
    let (mut answer, mut best, mut total) = (Value::Null, f64::MAX, 0.0);
    while total < SAMPLING_SECONDS {
        let (output, seconds) = run(program, "solve", source, flags);
        (answer, best, total) = (output["results"][0].clone(), best.min(seconds), total + seconds);
    }
    verdict(&answer).map_or(("no answer".into(), f64::NAN), |verdict| (verdict, best))
}

/// Times a job that ends by itself, and so does the same work on any number of threads.
fn on_one_core_and_two(command: &str, level: &OsStr, flags: &str) {
    let [one, two] = ["1", "2"].map(|threads| {
        let ((mut process, _cache), started) = (uncached(PROGRAM.as_ref()), Instant::now());
        process.env("RAYON_NUM_THREADS", threads).arg(command).arg(level).args(flags.split_whitespace());
        process.output().unwrap().status.success().then(|| started.elapsed().as_secs_f64())
    });
    match one.zip(two) {
        Some((one, two)) => println!("{command}: {one:.1} s on one core, and {:.2}x as fast on two", one / two),
        None => println!("SKIPPED: {command} failed on {}", level.display()),
    }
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
    let source = std::env::var_os("V6HIT_SOURCE");
    if is_wanted("states") {
        count_states(source.as_deref());
    }
    if is_chosen("growth") {
        playtest_growth();
    }
    if is_chosen("playtest") {
        on_the_samples(playtest);
    }
    if is_chosen("levels") {
        let flags = "--on 2.4 --to-finish --allow-deaths --time-limit 60";
        on_the_samples(|program, level, sheets| solve(program, level, &format!("{sheets} {flags}")));
    }
    let Some(source) = source else {
        return println!("SKIPPED: the main game's rooms need V6HIT_SOURCE, a checkout of it");
    };
    for (name, flags) in ROOMS.into_iter().filter(|(name, _)| is_wanted(name)) {
        compare(name, |program| solve(program, &source, flags));
    }
    // The rest take an hour in all, so they run only when named: `death warp`, `survey`, `trial`, `trinkets`, `rules`,
    // `any%`, `no death`, `sooner`, `cores`, `growth`, `playtest` or `levels`.
    for (name, flags) in DEATH_WARPS.into_iter().filter(|_| is_chosen("death warp")) {
        let answer = |more| solve(PROGRAM.as_ref(), &source, &format!("--on 2.4 --time-limit 60 {flags} {more}")).0;
        println!("{name}: {} with deaths; {} without", answer("--allow-deaths"), answer(""));
    }
    for trial in TRIALS.into_iter().filter(|_| is_chosen("sooner")) {
        let flags = |seconds| format!("--time-trial={trial} --to-finish --on 2.4 --time-limit {seconds}");
        let frames = |program: &OsStr, seconds| {
            run(program, "solve", &source, &flags(seconds)).0["results"][0]["frames"].clone()
        };
        let baseline = std::env::var_os("V6HIT_BASELINE").map_or(Value::Null, |program| frames(&program, 40));
        println!("{trial}: {} frames in 4 s, and {baseline} for the baseline in 40 s", frames(PROGRAM.as_ref(), 4));
    }
    if is_chosen("cores") {
        let level = format!("{SAMPLES}/levels/vertexvortex.vvvvvv");
        let playtest = format!("--sprites {SAMPLES}/stock --time-limit 1000");
        on_one_core_and_two("solve", &source, "--time-trial=warp --to-finish --on 2.4 --time-limit 1000");
        on_one_core_and_two("playtest", level.as_ref(), &playtest);
    }
    if is_wanted("enemies") {
        compare("Ten million real states among 13 enemies", |program| {
            let (count, seconds) = states(program, &source, AMONG_ENEMIES);
            (format!("{:.1} million a second", count as f64 / seconds / 1e6), seconds * 1e7 / count as f64)
        });
    }
    if is_chosen("survey") {
        compare("Survey", |program| survey(program, &source));
    }
    let kinds = [
        ("trial", "2.4 --time-limit 60"),
        ("trinkets", "2.4 --all-trinkets --time-limit 20"),
        ("rules", "2.4:any-rgb --time-limit 120"),
    ];
    let trials = TRIALS
        .into_iter()
        .flat_map(|trial| kinds.map(|(kind, flags)| (kind, format!("--time-trial={trial} --to-finish --on {flags}"))));
    let whole_games = [
        ("any%", "--allow-deaths"),
        ("no death", "--saves example:rooms/unlocked --no-death-mode --no-cutscenes --all-trinkets"),
    ];
    let whole_games =
        whole_games.map(|(kind, flags)| (kind, format!("--power-on --to-finish --time-limit 600 {flags}")));
    for (_, flags) in trials.chain(whole_games).filter(|(kind, _)| is_chosen(kind)) {
        let (output, seconds) = run(PROGRAM.as_ref(), "solve", &source, &flags);
        let answer = &output["results"][0];
        println!("{flags}: {}, {seconds:.0} s", verdict(answer).unwrap_or("no answer".into()));
        // A search that a clock ends finds another route each time, so this is the only chance to keep it.
        println!("  {}", answer["inputs"]);
    }
}
