//! Holds the simulator and the solver to recordings of the real game.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use v6hit::{Inputs, Level, Replay, Scenario, Start};

/// Cases in which the game's behaviour is undefined. One that starts to pass fails the test.
const EXCUSED: [(&str, &str); 0] = [];

type Row = HashMap<String, String>;

mod common;
use common::repository;

fn rows(file: impl Read) -> impl Iterator<Item = Row> {
    csv::Reader::from_reader(file).into_deserialize().map(Result::unwrap)
}

fn open(suite: &Path, name: &str) -> std::fs::File {
    std::fs::File::open(suite.join(name)).unwrap()
}

/// The first frame that differs, if any does.
fn fault(scenario: &Scenario, case: &Row, trace: &[Row]) -> Option<String> {
    let mut start = Start::default();
    if !case["x"].is_empty() {
        start.room = Some(format!("{},{}", case["room_x"], case["room_y"]));
        start.at = Some(format!("{},{}", case["x"], case["y"]).parse().unwrap());
    }
    (start.flipped, start.flip_mode) = (case["flipped"] == "1", case["flip_mode"] == "1");
    let mut replay =
        Replay::new(&scenario.clone().with_start(start), &case["version"].parse().unwrap()).unwrap().keep_going();
    let inputs: Inputs = case["inputs"].parse().unwrap();
    assert_eq!(inputs.frames().len(), trace.len());
    inputs.frames().iter().zip(trace).find_map(|(&keys, game)| {
        replay.step(keys);
        let ours = replay.frame();
        let numbers = [
            ours.frame as i32,
            ours.room.x,
            ours.room.y,
            ours.at.x,
            ours.at.y,
            ours.flipped.into(),
            ours.sprite.into(),
            ours.dead.into(),
        ];
        let mut enemies: Vec<String> = ours.enemies.iter().map(|(at, _)| format!("{}:{}", at.x, at.y)).collect();
        let mut expected: Vec<&str> =
            game["enemies"].split_whitespace().map(|enemy| enemy.rsplit_once(':').unwrap().0).collect();
        enemies.sort();
        expected.sort();
        let matches = numbers
            == ["frame", "room_x", "room_y", "x", "y", "flipped", "sprite", "dead"]
                .map(|name| game[name].parse::<i32>().unwrap())
            && [ours.velocity.x, ours.velocity.y] == ["vx", "vy"].map(|name| game[name].parse::<f32>().unwrap())
            && enemies == expected;
        (!matches).then(|| format!("{ours:?}, where the game has {game:?}"))
    })
}

/// Returns the number of cases.
fn check(suite: &Path, levels: &Path, sprites: &Path) -> usize {
    let mut traces: HashMap<String, Vec<Row>> = HashMap::new();
    rows(flate2::read::GzDecoder::new(open(suite, "traces.csv.gz")))
        .for_each(|row| traces.entry(row["case"].clone()).or_default().push(row));
    let mut scenarios = HashMap::new();
    let mut faults = Vec::new();
    for case in rows(open(suite, "cases.csv")) {
        let load = || Scenario::new(Level::open(levels.join(&case["level"])).unwrap()).with_sprites(sprites).unwrap();
        let fault = fault(scenarios.entry(case["level"].clone()).or_insert_with(load), &case, &traces[&case["case"]]);
        if fault.is_some() != EXCUSED.contains(&(&case["level"], &case["case"])) {
            faults.push(format!(
                "case {} on {}: {}",
                case["case"],
                case["version"],
                fault.unwrap_or("is excused, but passes".into())
            ));
        }
    }
    assert!(faults.is_empty(), "{} cases fail, first {}", faults.len(), faults[0]);
    traces.len()
}

#[test]
fn every_generated_case_matches_the_game() {
    let suite = repository("tests/conformance");
    assert_eq!(check(&suite, &suite, &suite), 711);
}

#[test]
fn every_shortest_route_matches_the_game() {
    let suite = repository("tests/conformance");
    for route in rows(open(&suite, "routes.csv")) {
        let room = format!("{},{}", route["room_x"], route["room_y"]);
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_v6hit"))
            .current_dir(&suite)
            .args([
                "solve",
                &route["level"],
                "--sprites",
                ".",
                "--format",
                "json",
                "--on",
                &route["version"],
                "--room",
                &room,
                "--within",
                &room,
            ])
            .args([
                "--at",
                &format!("{},{}", route["x"], route["y"]),
                "--to-rect",
                &route["to_rect"],
                "--max-frames",
                &route["max_frames"],
            ])
            .args(["--to-room", &format!("{},{}", route["to_room_x"], route["to_room_y"])])
            .args((route["flipped"] == "1").then_some("--flipped"))
            .output()
            .unwrap();
        let result = &serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["results"][0];
        let best = route["best"].parse::<u64>().ok();
        assert_eq!(
            (result["verdict"].as_str(), result["frames"].as_u64()),
            (Some(best.map_or("impossible", |_| "optimal")), best),
            "{route:?}"
        );
    }
}

/// Reads other people's levels and the game's sheets, which are not ours to ship.
#[test]
#[ignore = "needs ../shared"]
fn every_case_on_real_levels_matches_the_game_with_shared_data() {
    let [suite, levels, stock] =
        ["conformance/community", "samples/levels", "samples/stock"].map(|path| repository("../shared").join(path));
    assert!(check(&suite, &levels, &stock) > 0);
}

#[test]
#[ignore = "needs ../shared, and V6HIT_SOURCE"]
fn every_case_in_the_main_game_matches_it_with_the_source() {
    let source = std::env::var_os("V6HIT_SOURCE").expect("V6HIT_SOURCE names a checkout of the game");
    let [suite, stock] = ["conformance/campaign", "samples/stock"].map(|path| repository("../shared").join(path));
    assert!(check(&suite, Path::new(&source), &stock) > 0);
}
