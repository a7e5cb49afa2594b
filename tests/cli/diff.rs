use serde_json::json;

use crate::support::{Desk, ENEMY, OUR_SHEETS, finish, level, repository};

#[test]
fn the_first_example_names_the_frame_the_pixel_and_the_reason() {
    let output = Desk::new().run("diff example:hidden-halo").exits(0);
    let output = output
        .says("Frame 39: the player dies on 2.0, 2.1 and lives on 2.2, 2.3, 2.4, amask")
        .says("is RGBA(255, 200, 90, 0)");
    let output = output
        .says("its alpha of 0 is ignored")
        .says("Not solid on 2.2, 2.3, 2.4: loading multiplies")
        .says("4 px further left survives")
        .says("closest call 1 px")
        .says("XX overlap");
    assert_eq!(output.says("Sheet example:/spritesheets/sprites.png").out.matches("assumed").count(), 1);
}

#[test]
fn json_and_exit_codes_follow_the_interface() {
    let desk = Desk::new();
    let output = desk.run("diff example:hidden-halo --on 2.0,2.4 --format json --exit-code").exits(1);
    assert_eq!(
        (output.column("outcome"), output.column("frame"), &output.json()["same"]),
        (json!(["died", "survived"]), json!([39, 52]), &json!(false))
    );
    assert_eq!(
        desk.run("diff example:hidden-halo --on 2.2,2.4 --format json --exit-code").exits(0).json()["same"],
        true
    );
    let trace = desk.run("run example:hidden-halo --on 2.0 --format csv").exits(0).warns("Sheet").out;
    assert!(
        trace.starts_with("frame,room_x,room_y,x,y,vx,vy,flipped,sprite,dead,enemies") && trace.lines().count() == 40
    );
    assert_eq!(
        desk.run("run example:hidden-halo --on 2.0 --keep-going --format json").json()["frames"]
            .as_array()
            .unwrap()
            .len(),
        52
    );
}

#[test]
fn our_examples_and_sheets_are_as_recorded() {
    let mut check = Desk::new().command("sheet check spritesheets rooms");
    finish(check.current_dir(repository(""))).exits(0).says("12 as recorded, 0 changed, 0 unreadable, 0 skipped");
}

#[test]
fn files_of_version_1_still_open() {
    let mut check = Desk::new().command("sheet check tests/fixtures/version-1");
    finish(check.current_dir(repository(""))).exits(0).says("2 as recorded, 0 changed, 0 unreadable, 0 skipped");
}

#[test]
fn a_folder_gives_one_table_and_fails_on_a_surprise() {
    let desk = Desk::with_examples();
    desk.run("diff rooms").exits(0).says("friendly-ghost.strat met died 29 died 29 survived survived survived died 29");
    desk.edit("rooms/empty-hall.strat", "died frame 25", "died frame 26");
    desk.run("diff rooms").exits(1).says("2.0: expected died frame 26 room 0,0, got died frame 25");
}

#[test]
fn a_parting_of_physics_names_its_switch() {
    let desk = Desk::new();
    desk.write("a.vvvvvv", level("", ""));
    desk.run(&format!("diff a.vvvvvv {OUR_SHEETS} --inputs 5R"))
        .exits(0)
        .says("Frame 1: physics, not pixels")
        .says("Switch flush-spawns is on for 2.3, 2.4");
}

#[test]
fn a_menu_ends_the_run_and_a_script_can_be_ignored() {
    let desk = Desk::new();
    desk.write("a.vvvvvv", level("<edentity x=\"10\" y=\"20\" t=\"19\" p1=\"1\" p2=\"5\">intro</edentity>", ""));
    desk.run(&format!("diff a.vvvvvv {OUR_SHEETS} --inputs '9 1X 10 1RF 5' --on 2.4"))
        .exits(3)
        .says("unmodelled frame 21")
        .says("the options");
    desk.run(&format!("run a.vvvvvv {OUR_SHEETS} --inputs 30R --ignore-events"))
        .exits(0)
        .says("Frame 10: passed the script box \"intro\"");
}

#[test]
fn a_real_level_is_never_judged_by_our_art_unasked() {
    let desk = Desk::with_examples();
    desk.write("a.vvvvvv", level(ENEMY, ""));
    desk.run("diff a.vvvvvv --inputs 40R").refuses("makeandplay");
    desk.zip("game/data.zip", &[("graphics/sprites.png", &desk.read("spritesheets/sprites.png"))]);
    let found = crate::support::finish(desk.command("diff a.vvvvvv --inputs 40R").env("V6HIT_DATA", "game/data.zip"));
    found.exits(0).says("data.zip (graphics/sprites.png)");
}

#[test]
fn a_levels_own_graphics_apply_from_2_3_on() {
    let desk = Desk::with_examples();
    desk.run("sheet bake spritesheets --harmless 36-39 --output harmless.png").exits(0);
    desk.write("a.vvvvvv", level(ENEMY, ""));
    desk.write("a/graphics/sprites.png", desk.read("harmless.png"));
    desk.zip("b.zip", &[("b.vvvvvv", &desk.read("a.vvvvvv")), ("graphics/sprites.png", &desk.read("harmless.png"))]);
    for level in ["a.vvvvvv", "b.zip"] {
        let run = |words: &str| {
            finish(
                desk.command(&format!("{words} {level} --on 2.2,2.3 --format json")).env("V6HIT_DATA", "spritesheets"),
            )
        };
        assert_eq!(run("diff --inputs 40R").column("outcome"), json!(["died", "survived"]));
        assert_eq!(run("diff --inputs 40R --sprites spritesheets").column("outcome"), json!(["died", "died"]));
        let audit = run("audit").json();
        // The level has no flipsprites.png, so Flip Mode still kills.
        assert_eq!(
            (&audit["enemies"][0]["harmless_on"], &audit["enemies"][0]["flip_mode"][1]["verdict"]),
            (&json!(["2.3"]), &json!("lethal"))
        );
    }
}

#[test]
fn tunnelling_is_reported_when_asked_for() {
    let desk = Desk::new();
    desk.run("diff example:tunnelling --tunnelling").says("frame 10: through the enemy \"wire\"");
    assert_eq!(desk.run("diff example:hidden-halo --on 2.2 --tunnelling --format json").column("tunnels"), json!([[]]));
}

#[test]
fn a_saved_strat_needs_no_flags_and_no_input_is_overwritten() {
    let desk = Desk::with_examples();
    desk.run(
        "diff rooms/hidden-halo.room --at 20,177 --velocity 6,0 --room-age 3 --inputs '3R 1RF 9' --save 'my run.strat'",
    )
    .exits(0);
    desk.run("sheet check 'my run.strat'").exits(0).says("1 as recorded");
    let before = desk.read("rooms/hidden-halo.room");
    desk.run("diff 'my run.strat' --picture rooms/../rooms/hidden-halo.room").refuses("will not be overwritten");
    assert_eq!(desk.read("rooms/hidden-halo.room"), before);
}

#[test]
fn a_movie_goes_both_ways() {
    let desk = Desk::new();
    desk.run("convert example:hidden-halo.strat run.ltm --lines-per-frame 2").exits(0);
    assert_eq!(desk.run("convert run.ltm").out, "6R 1RF 11R 1RF 33R\n");
    assert_eq!(desk.run("convert run.ltm --range 10..15 --to lines").out, "1,R\n1,R,F\n1,R\n");
    assert_eq!(
        desk.run("diff example:hidden-halo.room --inputs run.ltm --on 2.0 --format json").column("frame"),
        json!([39])
    );
    assert_eq!(desk.run("convert '1LF 1' --to libtas").out, "|Kff51:76|\n|K|\n");
}

#[test]
fn colour_is_for_terminals_and_obeys_no_color() {
    let desk = Desk::new();
    let has_colour = |variables: &[&str]| {
        finish(desk.command("diff example:hidden-halo").envs(variables.iter().map(|name| (name, "1"))))
            .out
            .contains('\x1b')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(has_colour), [false, true, false]);
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Desk::new().run(&format!("completions {shell}")).exits(0).says("ignore-events");
    }
}

#[cfg(not(feature = "sdl"))]
#[test]
fn without_the_feature_view_says_how_to_get_it() {
    Desk::new().run("view example:hidden-halo").refuses("--features sdl");
}

#[test]
fn the_cause_of_the_outcome_comes_before_the_drift() {
    let desk = Desk::with_examples();
    desk.run("sheet bake spritesheets --harmless 36-39 --output harmless.png").exits(0);
    desk.write("a.vvvvvv", level(ENEMY, ""));
    desk.write("a/graphics/sprites.png", desk.read("harmless.png"));
    let run = |more: &str| {
        finish(desk.command(&format!("diff a.vvvvvv --inputs 40R {more}")).env("V6HIT_DATA", "spritesheets"))
    };
    // The start point parts the engines on frame 1, but it is the sheet that kills.
    let json = run("--on 2.2,2.3 --format json").json();
    assert_eq!((&json["partings"][0]["cause"], &json["causes"][0]["cause"]), (&json!("physics"), &json!("pixels")));
    assert_eq!(
        (json["causes"].as_array().unwrap().len(), &json["causes"][0]["frame"]),
        (1, &json["results"][0]["frame"])
    );
    let text = run("").says("the player dies on 2.0, 2.1, 2.2, amask and lives on 2.3, 2.4").says("Drift").out;
    assert!(text.find("the player dies").unwrap() < text.find("flush-spawns").unwrap());
}

#[test]
fn keeping_going_shows_a_death_loop_and_its_switch() {
    let desk = Desk::new();
    desk.write("a.vvvvvv", crate::support::conveyor_trap());
    let run = |more: &str| desk.run(&format!("diff a.vvvvvv {OUR_SHEETS} --on 2.2,2.3,2.4 --keep-going {more}"));
    let json = run("--inputs '16L 30 150R' --format json --save loop.strat").json();
    let loops: Vec<bool> = (0..3).map(|index| json["results"][index]["death_loop_from"].is_u64()).collect();
    assert_eq!((loops, &json["results"][1]["frame"]), (vec![false, true, false], &json!(196)));
    run("--inputs '16L 30 150R'")
        .says("a death loop from frame")
        .says("Switch carry-waits-after-respawn is on for 2.4");
    desk.run("diff loop.strat").exits(0).says("a death loop");
}

#[test]
fn each_event_gets_a_line_and_the_last_crewmate_finishes_the_run() {
    let desk = Desk::new();
    let things = "<edentity x=\"8\" y=\"20\" t=\"19\" p1=\"1\" p2=\"5\">gate</edentity>\
                  <edentity x=\"20\" y=\"22\" t=\"15\"></edentity><edentity x=\"30\" y=\"5\" t=\"11\" p2=\"30\" p3=\"16\"></edentity>";
    desk.write("a.vvvvvv", level(things, "gate:|destroy(gravitylines)|"));
    let run = |more: &str| desk.run(&format!("diff a.vvvvvv {OUR_SHEETS} --on 2.2,2.4 --inputs 90R {more}")).exits(0);
    run("").says("2.4 finished frame").says("with no death").says("script `gate` removes the gravity lines");
    let json = run("--format json").json();
    assert!(json["results"][0]["events"].as_array().unwrap().iter().any(|event| event["frame"].as_u64() < Some(15)));
}
