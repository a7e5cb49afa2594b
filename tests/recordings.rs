//! Holds the simulator and the solver to recordings of the real game.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use v6hit::{Companion, Frame, Inputs, Level, Opening, Outcome, Replay, Scenario, Start, TimeTrial};

type Row = HashMap<String, String>;

mod common;
use common::repository;

fn rows(file: impl Read) -> impl Iterator<Item = Row> {
    csv::Reader::from_reader(file).into_deserialize().map(Result::unwrap)
}

fn open(suite: &Path, name: &str) -> std::fs::File {
    std::fs::File::open(suite.join(name)).unwrap()
}

fn start(case: &Row) -> Start {
    use {Companion::*, TimeTrial::*};
    let mut start = Start::default();
    if !case["x"].is_empty() {
        start.room = Some(format!("{},{}", case["room_x"], case["room_y"]));
        start.at = Some(format!("{},{}", case["x"], case["y"]).parse().unwrap());
    }
    (start.flipped, start.flip_mode) = (case["flipped"] == "1", case["flip_mode"] == "1");
    let flags = case.get("flags").map_or("", String::as_str);
    let trials = [
        ("=station1", Station1),
        ("=lab", Lab),
        ("=tower", Tower),
        ("=station2", Station2),
        ("=warp", Warp),
        ("=final", Final),
    ];
    let mut openings = vec![
        ("--no-death-mode".to_owned(), Opening::NoDeathMode),
        ("--new-game".into(), Opening::NewGame),
        ("--secret-lab".into(), Opening::SecretLab),
        ("--power-on".into(), Opening::PowerOn),
    ];
    openings.extend(trials.map(|(name, trial)| (name.into(), Opening::TimeTrial(trial))));
    for who in [Vitellary, Vermilion, Verdigris, Victoria] {
        let name = format!("{who:?}").to_lowercase();
        openings.extend([
            (format!("1:{name}"), Opening::Intermission1(who)),
            (format!("2:{name}"), Opening::Intermission2(who)),
        ]);
    }
    start.opening = openings.into_iter().find(|(name, _)| flags.contains(name)).map(|(_, opening)| opening);
    start.seed = flags.split_once("--seed").map_or(0, |(_, seed)| seed[1..].parse().unwrap());
    start
}

fn matches(ours: &Frame, game: &Row) -> bool {
    let flag = |is_set: bool| u8::from(is_set).to_string();
    let columns = [
        ("room_x", ours.room.x.to_string()),
        ("room_y", ours.room.y.to_string()),
        ("x", ours.at.x.to_string()),
        ("y", ours.at.y.to_string()),
        ("flipped", flag(ours.flipped)),
        ("sprite", ours.sprite.to_string()),
        ("dead", flag(ours.dead)),
        ("trinkets", ours.trinkets.to_string()),
        ("crew", ours.crew.to_string()),
        ("camera", ours.camera.map_or(String::new(), |camera| camera.to_string())),
        ("companion", ours.companion.map_or(String::new(), |at| format!("{}:{}", at.x, at.y))),
    ];
    let mut enemies: Vec<String> = ours.enemies.iter().map(|(at, _)| format!("{}:{}", at.x, at.y)).collect();
    let recorded = game.get("enemies");
    let mut expected: Vec<&str> =
        recorded.iter().flat_map(|all| all.split_whitespace()).map(|enemy| enemy.rsplit_once(':').unwrap().0).collect();
    enemies.sort();
    expected.sort();
    // The oldest recordings lack the last four columns, and those from power-on the sprite and the enemies.
    columns.iter().all(|(name, ours)| game.get(*name).is_none_or(|game| game == ours))
        && [ours.velocity.x, ours.velocity.y] == ["vx", "vy"].map(|name| game[name].parse::<f32>().unwrap())
        && (recorded.is_none() || enemies == expected)
}

/// The first frame that differs, if any does. A long case leaves frames out of its trace.
fn fault(suite: &Path, scenario: &Scenario, case: &Row, trace: &[Row]) -> Option<String> {
    let mut scenario = scenario.clone().with_start(start(case));
    if let Some(saves) = case.get("saves").filter(|saves| !saves.is_empty()) {
        scenario = scenario.with_saves(suite.join("saves").join(saves)).unwrap();
    }
    let mut replay = Replay::new(&scenario, &case["version"].parse().unwrap()).unwrap().keep_going();
    let inputs: Inputs = case["inputs"].parse().unwrap();
    let mut played = 0;
    for game in trace {
        let frame: usize = game["frame"].parse().unwrap();
        let is_played =
            inputs.frames()[std::mem::replace(&mut played, frame)..frame].iter().all(|&keys| replay.step(keys));
        // A run from power-on that ends in a menu has only the frame's number in its last row.
        if !is_played || !(game["x"].is_empty() || matches(&replay.frame(), game)) {
            return Some(format!("{:?}, where the game has {game:?}", replay.frame()));
        }
    }
    assert_eq!(played, inputs.frames().len());
    let finishes = case.get("finishes").is_some_and(|finishes| finishes == "1");
    (finishes != (replay.outcome() == Outcome::Finished)).then(|| format!("ends as {}", replay.outcome()))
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
        let fault =
            fault(suite, scenarios.entry(case["level"].clone()).or_insert_with(load), &case, &traces[&case["case"]]);
        faults.extend(fault.map(|fault| format!("case {} on {}: {fault}", case["case"], case["version"])));
    }
    assert!(faults.is_empty(), "{} cases fail:\n{}", faults.len(), faults[..faults.len().min(10)].join("\n"));
    traces.len()
}

#[test]
fn every_generated_case_matches_the_game() {
    let suite = repository("tests/conformance");
    assert_eq!(check(&suite, &suite, &suite), 711);
}

#[test]
fn every_generated_script_matches_the_game() {
    let suite = repository("tests/conformance/scripted");
    assert_eq!(check(&suite, &suite, &repository("tests/conformance")), 324);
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
    for suite in ["conformance/community", "conformance/levels"] {
        let [suite, levels, stock] =
            [suite, "samples/levels", "samples/stock"].map(|path| repository("../shared").join(path));
        assert!(check(&suite, &levels, &stock) > 0);
    }
}

fn check_main_game(suite: &str) {
    let source = std::env::var_os("V6HIT_SOURCE").expect("V6HIT_SOURCE names a checkout of the game");
    let [suite, stock] = [suite, "samples/stock"].map(|path| repository("../shared").join(path));
    assert!(check(&suite, Path::new(&source), &stock) > 0);
}

#[test]
#[ignore = "needs ../shared, and V6HIT_SOURCE"]
fn every_case_in_the_main_game_matches_it_with_the_source() {
    ["conformance/campaign", "conformance/story"].into_iter().for_each(check_main_game);
}

#[test]
#[ignore = "needs ../shared, and V6HIT_SOURCE"]
fn every_case_from_power_on_matches_the_game_with_the_source() {
    check_main_game("conformance/power-on");
}
