//! Runs and movies from power-on, in the miniature of the game's source and in the real one.

use serde_json::{Value, json};

use crate::story::checkout;
use crate::support::{Desk, repository};

const UNLOCKED: &str = "--saves example:rooms/unlocked";
/// From the title screen of a game with every mode unlocked, to the first frame of a new game on 2.3 and 2.4.
const NEW_GAME: &str = "1F 1 1F 1 1F 20";
const SAVE: &str = "1E 10 1L 1 1F 1 1E 11";
const QUIT: &str = "1X 10 1L 1 1F 1 1R 1 1F 45";

fn run(desk: &Desk, words: &str) -> Value {
    desk.run(&format!("run game --keep-going --format json {words}")).json()
}

/// The frames of the events whose words hold `text`.
fn frames_of(run: &Value, text: &str) -> Vec<u64> {
    let events = run["events"].as_array().unwrap().iter();
    events.filter(|it| it["event"].as_str().unwrap().contains(text)).map(|it| it["frame"].as_u64().unwrap()).collect()
}

#[test]
fn each_version_has_its_own_way_to_a_new_game() {
    let desk = checkout();
    // 2.4 asks for a language, 2.3 lets its loading screen be skipped, and 2.2 shows all of it.
    for (target, start) in [("2.4", 24), ("2.3", 24), ("2.2", 162)] {
        let run = run(&desk, &format!("--power-on --on {target} --inputs '{}'", "1F 1 ".repeat(90)));
        assert_eq!(frames_of(&run, "a game starts"), [start], "{target}");
    }
    let options = run(&desk, &format!("{UNLOCKED} --inputs '1F 1 1FD 1 1FDZ 5'"));
    assert_eq!((&options["cause"], &options["frame"]), (&json!("the options"), &json!(5)));
}

#[test]
fn a_game_is_saved_quit_and_continued_and_the_folder_is_only_read() {
    let desk = checkout();
    desk.copy("rooms/unlocked", "saves");
    let run = run(&desk, &format!("--saves saves --inputs '{NEW_GAME} 25 {SAVE} {QUIT} 1F 25'"));
    assert_eq!((frames_of(&run, "saved").len(), frames_of(&run, "left for the title").len()), (1, 1));
    // The second game skips the opening script, and so stays at the checkpoint that was saved.
    assert_eq!((frames_of(&run, "a game starts").len(), frames_of(&run, "`intro` starts").len()), (2, 1));
    assert_eq!(run["frames"].as_array().unwrap().last().unwrap()["room_x"], 4);
    assert_eq!(std::fs::read_dir(desk.path("saves")).unwrap().count(), 2);
}

#[test]
fn only_a_clock_leaves_the_gravitron_open_from_power_on() {
    let desk = checkout();
    desk.edit("game/desktop_version/src/Scripts.cpp", r#""gotoroom(0,0)","#, r#""gotoroom(0,0)", "gamestate(9)","#);
    let says = |target| desk.run(&format!("diff game {UNLOCKED} --on {target} --inputs '{NEW_GAME} 200'")).out;
    assert!(says("2.3").contains("libTAS's clock"));
    assert!(!says("2.4").contains("seed"));
}

#[test]
fn windows_meet_the_same_gravitron_as_a_run() {
    let desk = checkout();
    let bounces =
        r#""gotoposition(100,100,0)", "createentity(0,52,11,320)", "createentity(0,180,11,320)", "gamestate(9)","#;
    desk.edit("game/desktop_version/src/Scripts.cpp", r#""gotoposition(100,177,0)","#, bounces);
    let death = |wait: u64| {
        let words = format!("{UNLOCKED} --on 2.4 --inputs '{wait} {NEW_GAME} 600'");
        let frame = run(&desk, &words)["first_death"].as_u64().unwrap();
        desk.run(&format!("window game {words}")).says(&format!("died on frame {frame}:"));
        frame - wait
    };
    // A later start has another seed.
    assert!((2..8).any(|wait| death(wait) != death(1)));
}

#[test]
fn windows_follow_a_run_through_its_deaths_and_its_saves() {
    let desk = checkout();
    let checkpoint = r#""gotoroom(0,0)", "createentity(130,184,10,1,77)","#;
    desk.edit("game/desktop_version/src/Scripts.cpp", r#""gotoroom(0,0)","#, checkpoint);
    let window = |rest: &str, flag: &str| {
        let words = format!("{UNLOCKED} --on 2.4 --inputs '{NEW_GAME} 25 10R 5 {rest}' --change 51 {flag}");
        desk.run(&format!("window game {words}")).out.contains("fails as it stands")
    };
    assert!(!window(&format!("{SAVE} {QUIT} 1F 25"), ""));
    assert_eq!([window("1K 60", ""), window("1K 60", "--keep-going")], [true, false]);
}

#[test]
fn a_playtest_does_not_start_in_the_menus() {
    checkout().run("playtest game --power-on").refuses("does not explore the menus");
}

#[test]
fn a_pause_holds_the_room_in_any_level() {
    let desk = Desk::new();
    let death = |inputs: &str| {
        let result =
            desk.run(&format!("diff example:hidden-halo.room --inputs '{inputs}' --on 2.4:any-rgb --format json"));
        result.column("frame")[0].as_u64().unwrap()
    };
    assert_eq!(death("1XR 30 1F 10 5R 1RF 11R 1RF 33R"), death("6R 1RF 11R 1RF 33R") + 41);
    let quit = desk.run(&format!("run example:hidden-halo.room --inputs '{QUIT}'"));
    quit.exits(3).says("only a run from power-on");
}

#[test]
fn a_bad_folder_of_saves_is_refused_by_its_file() {
    let desk = checkout();
    let refuses = |text: &str| desk.run("run game --saves saves --inputs 5").refuses(text);
    refuses("no such folder");
    for (file, contents, cause) in [
        ("unlock.vvv", "<Save><Data><unlock>1,x,</unlock></Data></Save>", "<unlock> holds `x`"),
        ("unlock.vvv", "<Save><Data>", "cut short"),
        ("settings.vvv", "hello", "no <Data>"),
        ("settings.vvv", "<Settings><Data><invincibility>1</invincibility></Data></Settings>", "<invincibility>"),
        ("qsave.vvv", "<Save><Data></Data></Save>", "no <savex>"),
    ] {
        desk.write(&format!("saves/{file}"), contents);
        [file, cause].into_iter().for_each(refuses);
        std::fs::remove_file(desk.path(&format!("saves/{file}"))).unwrap();
    }
}

#[test]
fn the_settings_choose_a_glitchrunner_mode_unless_the_target_does() {
    let desk = checkout();
    desk.copy("rooms/unlocked", "saves");
    desk.edit("saves/settings.vvv", "</Data>", "<glitchrunnermode>2.2</glitchrunnermode></Data>");
    let left = |words: &str| frames_of(&run(&desk, &format!("{words} --inputs '{NEW_GAME} 25 {QUIT}'")), "left for");
    assert_eq!(left("--saves saves"), left(&format!("{UNLOCKED} --on 2.4-gr2.2")));
    assert_ne!(left("--saves saves"), left(UNLOCKED));
}

#[test]
fn a_solved_route_is_saved_as_a_movie_that_plays_from_its_first_line() {
    let desk = checkout();
    let goal = "--to-room 0,0 --to-rect 120,0,140,240 --format json";
    let plain = desk.run(&format!("solve game --new-game {goal} --save a.ltm")).exits(0).warns("a fresh install");
    let whole = desk.run(&format!("solve game --power-on {goal}")).exits(0);
    assert_eq!(whole.column("frames")[0].as_u64(), plain.column("frames")[0].as_u64().map(|frames| frames + 26));
    let played = run(&desk, "--inputs a.ltm");
    assert_eq!((frames_of(&played, "a game starts"), &played["frame"]), (vec![25], &whole.column("frames")[0]));
    desk.run("convert '1F 1 1F 1 1F 1 1F 30' early.ltm").exits(0);
    assert_eq!(frames_of(&run(&desk, "--inputs early.ltm"), "a game starts"), [26]);
    desk.run(&format!("solve game --improve a.ltm {goal} --save b.ltm")).exits(0);
    assert_eq!(run(&desk, "--inputs b.ltm")["frame"], played["frame"]);
    // A pause in the middle of a movie neither stops the search nor is kept.
    desk.run("convert '1 1F 1 1F 1 1F 25 1X 12 1F 12 20R' paused.ltm").exits(0);
    assert_eq!(desk.run(&format!("solve game --improve paused.ltm {goal}")).column("frames"), whole.column("frames"));
    desk.run("window game --inputs a.ltm --on 2.4 --to-room 0,0 --to-rect 120,0,140,240").exits(0);

    desk.run(&format!("solve game --new-game --no-death-mode --no-cutscenes {goal} --save c.ltm")).warns("unlocked");
    assert_eq!(frames_of(&run(&desk, "--inputs c.ltm"), "a game starts").len(), 1);
    desk.run(&format!("solve game --power-on --no-death-mode {goal}")).refuses("do not offer this mode");
}

#[test]
fn the_solver_saves_and_quits_to_cut_a_cutscene_short() {
    let desk = checkout();
    let wait = r#""gotoposition(100,177,0)", "setcheckpoint()", "nocontrol()", "delay(200)", "hascontrol()","#;
    desk.edit("game/desktop_version/src/Scripts.cpp", r#""gotoposition(100,177,0)","#, wait);
    let solve = |more: &str| {
        let words = "--power-on --to-room 0,0 --to-rect 120,0,140,240 --format json";
        desk.run(&format!("solve game {words} {more}")).exits(0).json()["results"][0].clone()
    };
    let (quitting, waiting) = (solve("--save a.ltm"), solve("--without save-and-quit"));
    assert_eq!((&quitting["verdict"], &waiting["verdict"]), (&json!("found"), &json!("optimal")));
    assert!(quitting["frames"].as_u64() < Some(150) && waiting["frames"].as_u64() > Some(226), "{quitting}");
    assert!(quitting["lower_bound"].as_u64() < quitting["frames"].as_u64());
    assert!(quitting["tricks"].as_array().unwrap().iter().any(|used| used["trick"] == "save-and-quit"));
    assert_eq!(frames_of(&run(&desk, "--inputs a.ltm"), "a game starts").len(), 2);
    // The part before the save can still be improved.
    desk.run(&format!("convert '1 {NEW_GAME} 60 1E 11 1F 1 1X 1L 1 1F 1 1RF 40 1F 1 1F 20 9R' slow.ltm")).exits(0);
    assert_eq!(solve("--improve slow.ltm")["frames"], quitting["frames"]);
}

#[test]
fn a_strat_of_version_3_is_written_as_it_was_read() {
    let desk = checkout();
    desk.copy("tests/fixtures/version-3/everything.strat", "a.strat");
    desk.run("diff a.strat --on 2.4 --save b.strat");
    let saved = desk.text("b.strat");
    for line in desk.text("a.strat").lines().filter(|line| !line.starts_with("level") && !line.starts_with("saves")) {
        assert!(saved.contains(line), "no {line} in {saved}");
    }
    assert_eq!(desk.run("run b.strat").out, desk.run("run a.strat").out);
}

#[test]
fn a_route_that_dies_on_another_version_is_mended() {
    let desk = Desk::new();
    let solve = "solve example:hidden-halo.room --to-room 1,0 --time-limit 0.1 --format json";
    let mended = desk.run(&format!("{solve} --on 2.0 --improve example:hidden-halo.strat --between 5..45"));
    let mended = mended.warns("on frame 39").column("inputs")[0].as_str().unwrap().to_owned();
    let played = desk.run(&format!("run example:hidden-halo.room --on 2.0 --inputs '{mended}' --format json")).json();
    assert_eq!(
        (&played["outcome"], &played["frames"].as_array().unwrap().last().unwrap()["room_x"]),
        (&json!("survived"), &json!(1))
    );
    // An edit leaves no version on which the route still works.
    desk.run(&format!("{solve} --on 2.2 --improve '6R 1RF 60R' --between 8..30")).warns("Mended");
    desk.run(&format!("{solve} --on 2.0 --improve example:hidden-halo.strat --between 45..50"))
        .refuses("No way to rejoin");
}

fn source() -> String {
    std::env::var("V6HIT_SOURCE").expect("V6HIT_SOURCE names a checkout of the game")
}

/// The real 2.3.6 starts its credits on the same frame.
#[test]
#[ignore = "needs V6HIT_SOURCE"]
fn text_storage_warps_to_the_credits_with_the_source() {
    let desk = Desk::new();
    desk.copy("rooms/unlocked", "saves");
    let place = "<savex>108</savex><savey>108</savey><saverx>102</saverx><savery>111</savery>";
    let save =
        format!("<Save><Data><worldmap>1,</worldmap>{place}<savegc>0</savegc><savedir>1</savedir></Data></Save>");
    desk.write("saves/tsave.vvv", save);
    // Quit No Death Mode at its first text box, continue the save, and set off by teleporter. Each press while dead
    // then moves the teleport's cue on by one, and the 80th reaches the arrival that ends the game.
    let stores_text = "1F 1 1F 1 1R 1 1RF 1 1R 1 1RF 1 1RF 160 1X 11 1L 1 1F 1 1R 1 1F 50 1X 1 1L 1 1LF 60";
    let (counts, reads) = ("1K 1KF ".repeat(80), "1F 1 ".repeat(120));
    desk.write("keys.txt", format!("{stores_text} 1E 11 1R 1 1E 10 {counts} 120 {reads}"));
    let words = "--saves saves --inputs keys.txt --keep-going --on 2.3-gr2.0,2.3-gr2.2 --format json";
    let result = desk.run(&format!("diff '{}' {words}", source()));
    assert_eq!((result.column("outcome"), &result.column("frame")[0]), (json!(["finished", "died"]), &json!(825)));
}

#[test]
#[ignore = "needs V6HIT_SOURCE"]
fn a_trial_is_mended_for_2_0_with_the_source() {
    let (desk, strat) = (Desk::new(), repository("tests/faults/warp-zone-2.2.strat"));
    let words = "--time-trial=warp --to-finish --on 2.0 --between 1040..1140 --time-limit 1 --save a.strat";
    desk.run(&format!("solve '{}' {words} --improve '{}'", source(), strat.display())).warns("Mended");
    assert_eq!(desk.run("diff a.strat --format json").column("outcome"), json!(["finished"]));
}

#[test]
#[ignore = "needs V6HIT_SOURCE"]
fn the_solver_waits_out_the_end_of_no_death_mode_with_the_source() {
    let words = "--no-death-mode --final-stretch --room 54,48 --from bottom --to-finish --on 2.4 --time-limit 30";
    let desk = Desk::new();
    desk.run(&format!("solve '{}' {words} --save a.strat", source())).exits(0).says("602 frames");
    assert_eq!(frames_of(&desk.run("run a.strat --format json").json(), "the end of the game begins").len(), 1);
}

#[test]
#[ignore = "needs V6HIT_SOURCE"]
fn the_solver_skips_the_first_level_by_a_suicide_with_the_source() {
    let words = "--new-game --allow-deaths --to-room 2,10 --on 2.4 --time-limit 10 --format json";
    let result = Desk::new().run(&format!("solve '{}' {words}", source()));
    assert!(result.column("frames")[0].as_u64().unwrap() <= 750);
    assert!(result.column("tricks")[0].as_array().unwrap().iter().any(|used| used["trick"] == "cutscene-suicide"));
}
