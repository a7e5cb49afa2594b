//! What the recordings do not reach. These expectations come from reading the game's source, not from running it.

use proptest::prelude::*;

use super::*;
use crate::base::files::Files;
use crate::base::geometry::{Point, Rect};
use crate::formats::room_file;
use crate::game::keys::Inputs;
use crate::game::level::Level;
use crate::game::level::room::Room;
use crate::game::level::start::{Start, Velocity};
use crate::game::outcome::Outcome;
use crate::game::player::Player;
use crate::game::testing::{SHEET, any_arena, any_keys, cases, level, load_on, repository, room_text};
use crate::tools::replay::Run;

/// Plays a room with a floor at y 200, through deaths.
fn play(target: &str, fills: &[(Rect, char)], things: &str, at: (i32, i32), inputs: &str) -> (Run, LoadedLevel) {
    let fills = [&[(Rect::new(0, 25, 40, 5), '#')], fills].concat();
    let loaded = load_on(&SHEET, level(&room_text(&fills, &format!("map 2x1\n{things}"))), target);
    let mut run =
        Run::from_state(loaded.begin(&Start { at: Some(Point::new(at.0, at.1)), ..Start::default() }).unwrap(), false);
    run.keep_going = true;
    run.finish(&loaded, inputs.parse::<Inputs>().unwrap().frames());
    (run, loaded)
}

#[test]
fn what_is_not_played_is_named_on_the_frame_of_the_touch() {
    let events = [
        ("trinket at 60,184", "a trinket"),
        ("crewmate at 54,100", "a rescuable crewmate"),
        ("event \"a bell\" at 60,150 8x50", "a bell"),
    ];
    for (thing, name) in events {
        // The box's right edge starts at 18, and moves by 1, 3, 5 and then 6 a frame from frame 13.
        let mut loaded = play("2.2", &[], thing, (0, 177), "").1;
        loaded.plays_story = false;
        let mut run =
            Run::from_state(loaded.begin(&Start { at: Some(Point::new(0, 177)), ..Start::default() }).unwrap(), false);
        run.finish(&loaded, "12 30R".parse::<Inputs>().unwrap().frames());
        assert_eq!((run.outcome(), run.frame), (Outcome::Unmodelled, 21), "{thing}");
        assert!(run.cause(&loaded).unwrap().starts_with(name));
    }
}

#[test]
fn a_platform_through_the_origin_removes_the_spikes() {
    let spikes = [(Rect::new(20, 24, 2, 1), '^')];
    let outcome = |platform: &str| play("2.2", &spikes, platform, (0, 177), "40R").0.outcome();
    assert_eq!(
        (outcome("platform at 16,0 move left"), outcome("platform at 16,8 move left")),
        (Outcome::Survived, Outcome::Died)
    );
}

#[test]
fn a_legacy_warp_line_must_be_crossed() {
    // Today's line wraps anyone near it; 2.0's sits behind a player who starts past it.
    let room =
        |target| play(target, &[], "warp-line at 280,0 vertical 240", (290, 177), "8R").0.state.world.scene.room.x;
    assert_eq!(["2.2", "2.4", "2.4-gr2.2", "2.4-gr2.0"].map(room), [0, 0, 0, 1]);
}

#[test]
fn a_script_at_the_edge_fires_a_frame_sooner_from_2_3_outside_glitchrunner_mode() {
    let frame = |target| play(target, &[], "room 1,0\nevent at 0,0 320x240", (300, 177), "9R").0.frame;
    assert_eq!(["2.2", "2.3", "2.4-gr2.2"].map(frame), [4, 3, 4]);
}

#[test]
fn the_elephant_and_mood_triggers_change_the_players_cells() {
    let cell = |things: &str, inputs: &str| play("2.4", &[], things, (20, 177), inputs).0.step.cell;
    assert_eq!([cell("elephant near", "300"), cell("elephant near", "301")], [0, 144]);
    assert_eq!([cell("trigger at 0,0 99x240 sad", "2"), cell("trigger at 0,0 99x240 sad", "3")], [0, 144]);
}

#[test]
fn a_death_is_final_in_no_death_mode() {
    let is_dead = |things| play("2.2", &[], things, (20, 177), "1K 40").0.state.player.is_dead();
    assert!(is_dead("mode no-death-mode") && !is_dead(""));
}

#[test]
fn a_cell_past_the_sheet_leaves_the_model_only_on_the_engine_that_would_crash() {
    let outcome = |target| play(target, &[], "enemy at 26,180 cell 200", (20, 177), "2").0.outcome();
    assert_eq!(["2.2", "2.4"].map(outcome), [Outcome::Unmodelled, Outcome::Survived]);
}

#[test]
fn a_run_can_be_joined_midway() {
    let things = "enemy at 200,40 cell 78 frames 4 hold 8 move down speed 3\nplatform at 240,100 move left speed 2";
    let (midway, loaded) = play("2.4", &[], things, (20, 20), "9R");
    let player = midway.state.player;
    let velocity = Some(Velocity { x: player.vx, y: player.vy });
    let start = Start { at: Some(player.at), velocity, held: "9R".parse().unwrap(), room_age: 9, ..Start::default() };
    let mut joined = Run::from_state(loaded.begin(&start).unwrap(), false);
    joined.finish(&loaded, "2R 3 4L 1F 9".parse::<Inputs>().unwrap().frames());
    let whole = play("2.4", &[], things, (20, 20), "11R 3 4L 1F 9").0;
    assert_eq!((joined.state.player, joined.state.world.entities), (whole.state.player, whole.state.world.entities));
}

fn exported(level: &Level) -> Level {
    self::level(&room_file::write(level, &level.rooms().collect::<Vec<_>>(), None, &Files::default().at("test.room")))
}

#[test]
fn every_recorded_level_exports_to_the_same_rooms() {
    for name in ["enemies", "lines", "mixed", "platforms", "warps"] {
        let original = Level::open(repository(&format!("tests/conformance/{name}.vvvvvv"))).unwrap();
        let copy = exported(&original);
        assert_eq!((copy.start, copy.map_size), (original.start, original.map_size));
        assert!(
            copy.rooms().cloned().eq(original.rooms().map(|room| Room { art: Default::default(), ..room.clone() })),
            "{name}"
        );
    }
}

proptest! {
    #![proptest_config(cases(128))]

    #[test]
    fn a_packed_player_is_the_same_player(arena in any_arena(), keys in any_keys(80, 16)) {
        let (loaded, mut state) = arena.play();
        for keys in keys {
            loaded.step(&mut state, keys);
            prop_assert_eq!(Player::unpack(state.player.pack()), state.player);
        }
    }

    #[test]
    fn a_typed_room_exports_to_itself(arena in any_arena()) {
        let original = level(&arena.text);
        prop_assert!(exported(&original).rooms().eq(original.rooms()));
    }
}
