//! What the recordings of scripts do not reach. Each level is one room with a floor, and a script box over all of it.

use super::program::Program;
use super::summary::Summary;
use super::warnings::warnings;
use crate::base::geometry::{Point, RoomPos};
use crate::formats::custom;
use crate::game::keys::Inputs;
use crate::game::level::Level;
use crate::game::level::start::Start;
use crate::game::outcome::Outcome;
use crate::game::testing::{SHEET, load_on};
use crate::game::{LoadedLevel, State};
use crate::tools::replay::Run;

const ENGINES: [&str; 3] = ["2.2", "2.3", "2.4"];
const BOX: &str = r#"<edentity x="0" y="0" t="19" p1="40" p2="30">main</edentity>"#;

fn level(entities: &str, script: &str) -> Level {
    let tiles = format!("{}{}", "0,".repeat(25 * 40), "80,".repeat(5 * 40));
    let text = format!(
        "<MapData><Data><mapwidth>1</mapwidth><mapheight>1</mapheight><contents>{tiles}</contents>\
         <edEntities>{entities}</edEntities><script>{script}|</script></Data></MapData>"
    );
    custom::read(&text).unwrap()
}

fn play(target: &str, entities: &str, script: &str, inputs: &str) -> (Run, LoadedLevel) {
    let loaded = load_on(&SHEET, level(entities, script), target);
    let mut run =
        Run::from_state(loaded.begin(&Start { at: Some(Point::new(100, 177)), ..Start::default() }).unwrap(), false);
    run.keep_going = true;
    run.finish(&loaded, inputs.parse::<Inputs>().unwrap().frames());
    (run, loaded)
}

fn after(target: &str, script: &str, inputs: &str) -> State {
    play(target, BOX, script, inputs).0.state
}

/// Internal commands, wrapped as the Ved editor wraps them.
fn internal(commands: &[&str]) -> String {
    format!("main:|say(-1)|text(1,0,0,4)|say({})|{}|loadscript(stop)", commands.len() + 1, commands.join("|"))
}

#[test]
fn a_run_tells_what_each_script_does() {
    let line = r#"<edentity x="0" y="5" t="11" p1="0" p2="0" p3="320"/>"#;
    let (run, _) = play("2.4", &format!("{BOX}{line}"), "main:|delay(5)|destroy(gravitylines)", "20");
    let notes: Vec<(u32, &str)> = run.notes.iter().map(|(frame, note)| (*frame, &*note.text)).collect();
    assert_eq!(notes, [(2, "script `main` starts"), (8, "script `main` removes the gravity lines")]);
}

#[test]
fn a_script_that_never_yields_hangs_2_2_and_is_stopped_by_later_versions() {
    let endings = ENGINES.map(|target| {
        let (run, loaded) = play(target, BOX, "main:|iftrinkets(0,main)|flash", "9");
        run.cause(&loaded).unwrap_or_else(|| run.notes.iter().rfind(|_| true).unwrap().1.text.clone())
    });
    let stopped = "script `main` never yields, so the game stops it";
    assert_eq!(endings, ["script `main`, which never yields and so hangs the game", stopped, stopped]);
}

#[test]
fn what_is_not_modelled_is_named_with_its_script_and_line() {
    let causes = [
        ("createentity(0,0,0,0,0)", "line 4 of script `main`, which makes a second player"),
        ("loadscript(intro)", "line 4 of script `main`, which calls one of the main game's scripts"),
        ("gamestate(81)", "the title screen"),
    ];
    for (command, cause) in causes {
        let (run, loaded) = play("2.4", BOX, &internal(&[command]), "40");
        assert_eq!(run.outcome(), Outcome::Unmodelled);
        assert!(run.cause(&loaded).unwrap().starts_with(cause), "{:?}", run.cause(&loaded));
    }
}

#[test]
fn an_empty_line_repeats_a_command_and_a_missing_argument_repeats_one() {
    assert_eq!(after("2.4", &internal(&["moveplayer(5,0)", "", "delay(7)", "moveplayer"]), "60").player.at.x, 117);
}

#[test]
fn the_last_line_of_a_script_that_is_jumped_to_also_runs_first() {
    let script = "main:|iftrinkets(0,next)|next:|ifflag(1,early)|flag(1,on)|early:|flag(2,on)";
    assert!(ENGINES.iter().all(|target| after(target, script, "9").world.progress.flags.has(2)));
}

#[test]
fn only_2_4_jumps_to_a_name_with_capitals() {
    let reaches = |target| after(target, "main:|iftrinkets(0,Next)|Next:|flag(2,on)", "9").world.progress.flags.has(2);
    assert_eq!(ENGINES.map(reaches), [false, false, true]);
}

#[test]
fn a_text_box_waits_for_a_fresh_press_and_space_must_be_let_go_first() {
    let waits = |inputs| after("2.4", "main:|say(1)|Hello", inputs).world.progress.cutscene.awaits_press;
    assert_eq!(["60", "5 55F", "5 55FS", "5 45FS 1 9FS"].map(waits), [true, false, true, false]);
}

#[test]
fn enter_uses_a_terminal_once_and_otherwise_opens_the_map() {
    let terminal = r#"<edentity x="14" y="22" t="18">main</edentity>"#;
    let (used, _) = play("2.3", terminal, "main:|flag(7,on)", "5 1E 5");
    assert!(used.state.world.progress.flags.has(7) && used.outcome() == Outcome::Survived);
    let (again, _) = play("2.3", terminal, "main:|flag(7,on)", "5 1E 5 1E 5");
    assert!(again.state.world.progress.is_in_menu() && !used.state.world.progress.is_in_menu());
}

#[test]
fn the_last_crewmate_finishes_the_level_unless_2_2_counts_one_off_the_map() {
    let crew = r#"<edentity x="20" y="22" t="15"/><edentity x="90" y="22" t="15"/>"#;
    let outcomes = ENGINES.map(|target| play(target, crew, "", "30R").0.outcome());
    assert_eq!(outcomes, [Outcome::Survived, Outcome::Finished, Outcome::Finished]);
}

#[test]
fn a_mood_for_a_crewmate_who_is_not_there_falls_on_the_player() {
    let red = r#"<edentity x="30" y="22" t="15" p1="3"/>"#;
    let is_sad = |crew: &str| play("2.4", &format!("{BOX}{crew}"), "main:|sad(red)", "9").0.state.player.is_sad;
    assert_eq!([is_sad(""), is_sad(red)], [true, false]);
}

#[test]
fn room_19_8_always_wraps_on_2_2() {
    let text = "<MapData><Data><mapwidth>20</mapwidth><mapheight>20</mapheight></Data></MapData>";
    let ends_in = |target| {
        let loaded = load_on(&SHEET, custom::read(text).unwrap(), target);
        let start = Start { room: Some("19,8".into()), at: Some(Point::new(100, 200)), ..Start::default() };
        let mut run = Run::from_state(loaded.begin(&start).unwrap(), false);
        run.finish(&loaded, "12".parse::<Inputs>().unwrap().frames());
        run.state.world.scene.room
    };
    assert_eq!(ENGINES.map(ends_in), [RoomPos::new(19, 8), RoomPos::new(19, 9), RoomPos::new(19, 9)]);
}

#[test]
fn likely_slips_are_warned_of_and_comments_are_not() {
    let level = level(BOX, "main:|dleay(3)|a note to myself|ifflag(1,mian)|flag(100,on)|delay|unused:|dleay(3)");
    let program = Program::new(&level, load_on(&SHEET, level.clone(), "2.4").physics);
    let found = warnings(&level, &program, &Summary::new(&level, &program), usize::MAX);
    let expected = [
        "line 1: `dleay(3)`",
        "line 3: finds no script named `mian`",
        "line 4: there is no flag 100",
        "line 5: `delay` lacks",
    ];
    assert_eq!(found.len(), expected.len(), "{found:?}");
    found.iter().zip(expected).for_each(|(warning, part)| assert!(warning.text.contains(part), "{warning:?}"));
}

#[test]
fn a_warp_token_left_behind_follows_what_has_its_slot() {
    let token = r#"<edentity x="39" y="23" t="13" p1="20" p2="10"/>"#;
    let platform = r#"<edentity x="50" y="5" t="2" p1="5"/>"#;
    let lands = |target, entities: &str| {
        let floor = format!("{}{}", "0,".repeat(25 * 80), "80,".repeat(5 * 80));
        let text = format!(
            "<MapData><Data><mapwidth>2</mapwidth><mapheight>1</mapheight><contents>{floor}</contents>\
             <edEntities>{entities}</edEntities></Data></MapData>"
        );
        let loaded = load_on(&SHEET, custom::read(&text).unwrap(), target);
        let start = Start { at: Some(Point::new(307, 177)), ..Start::default() };
        let mut run = Run::from_state(loaded.begin(&start).unwrap(), false);
        run.finish(&loaded, "1 1R".parse::<Inputs>().unwrap().frames());
        assert_eq!(run.outcome(), Outcome::Survived);
        (run.state.world.scene.room.x, run.state.player.at.x)
    };
    // A conveyor to the right is number 8, which is taken for a column.
    assert_eq!(ENGINES.map(|target| lands(target, &format!("{token}{platform}"))), [(0, 64); 3]);
    assert_eq!(ENGINES.map(|target| lands(target, token)), [(0, 160), (1, -12), (1, -12)]);
}

#[test]
fn a_coin_counts_as_a_trinket_from_2_3_on() {
    let script = internal(&["createentity(108,184,8,3,0)", "endcutscene()"]);
    let trinkets = ENGINES.map(|target| after(target, &script, "40").world.progress.trinkets);
    assert_eq!(trinkets.map(|trinkets| (trinkets.taken.has(3), trinkets.count)), [(true, 0), (true, 1), (true, 1)]);
}

#[test]
fn a_script_can_make_a_zone_that_runs_the_rooms_last_terminal() {
    let terminal = r#"<edentity x="30" y="5" t="18" p1="0">far</edentity>"#;
    // The game takes the zone's kind from the length of the last text box.
    let text = format!("text(gray,0,0,35)|{}backgroundtext|speak", "a|".repeat(35));
    let lines: Vec<&str> = text.split('|').chain(["createactivityzone(x)", "endcutscene()"]).collect();
    let script = format!("{}|far:|flag(7,on)", internal(&lines));
    for target in ENGINES {
        let (run, _) = play(target, &format!("{BOX}{terminal}"), &script, "60 1E 5");
        assert!(run.state.world.progress.flags.has(7), "{target}");
    }
}

#[test]
fn a_teleport_runs_the_levels_own_script() {
    let script = format!("{}|there:|flag(7,on)", internal(&["teleportscript(custom_there)", "gamestate(4003)"]));
    assert!(after("2.4", &script, "40").world.progress.flags.has(7));
    let (run, loaded) = play("2.4", BOX, &internal(&["teleportscript(intro)", "gamestate(4003)"]), "40");
    assert_eq!(run.cause(&loaded).unwrap(), "a teleport that leads to one of the main game's scripts");
}

#[test]
fn a_runaway_script_stops_on_the_command_that_the_game_stops_on() {
    // The game stops after 32,768 commands, which is two into a round of three.
    for (first, second) in [("on", "off"), ("off", "on")] {
        let script = format!("flag(1,{first})\nflag(1,{second})\nloadscript(custom_a)");
        let things = format!("mode custom-level\nscript-box \"a\" at 0,0 320x240\ninternal-script a\n{script}\nend");
        let text = crate::game::testing::room_text(&[], &things).replace("room 1", "room 2");
        let loaded = load_on(&SHEET, crate::game::testing::level(&text), "2.4");
        let mut run =
            Run::from_state(loaded.begin(&Start { at: Some(Point::new(9, 9)), ..Start::default() }).unwrap(), false);
        run.finish(&loaded, "5".parse::<Inputs>().unwrap().frames());
        assert_eq!(
            (run.state.world.progress.flags.has(1), run.state.world.progress.script.is_running),
            (second == "on", false)
        );
    }
}
