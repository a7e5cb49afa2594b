//! Scripts and Enter in room files, strats and movies.

use serde_json::json;

use crate::support::{Desk, ENEMY, OUR_SHEETS, finish, level, repository};

#[test]
fn files_of_version_2_still_open() {
    let mut check = Desk::new().command("sheet check tests/fixtures/version-2/everything.strat");
    // The file expects the run to end where 2.2 opens the map, which is played now. Nothing else has changed.
    let output = finish(check.current_dir(repository(""))).says("2.2: expected unmodelled frame 31, got survived");
    assert_eq!(output.says("0 unreadable, 0 skipped").out.matches("expected").count(), 1);
}

#[test]
fn a_movie_plays_through_a_terminal_and_its_text_box() {
    let desk = Desk::new();
    desk.run("convert example:night-watch.strat run.ltm").exits(0);
    let result = desk.run("diff example:night-watch.room --inputs run.ltm --on 2.0,2.4 --format json");
    assert_eq!((result.column("outcome"), result.column("frame")), (json!(["died", "finished"]), json!([124, 135])));
}

#[test]
fn a_controllers_restart_button_does_nothing_on_2_2() {
    let desk = Desk::new();
    desk.write("inputs", "|K|\n|K|C10:0:0:0:0:0:..........]....|\n|K|\n");
    let result = desk.run("diff example:hidden-halo.room --inputs inputs --on 2.2,2.3,2.4 --format json");
    assert_eq!(result.column("outcome"), json!(["survived", "died", "died"]));
    assert_eq!(desk.run("convert inputs --to libtas").out, desk.text("inputs"));
}

#[test]
fn a_flip_by_space_is_kept_apart_only_when_asked() {
    let desk = Desk::new();
    desk.write("inputs", "|K20|\n|K76|\n");
    assert_eq!(desk.run("convert inputs").warns("--keep-space").out, "2F\n");
    assert_eq!(desk.run("convert inputs --keep-space").out, "1FS 1F\n");
    assert_eq!(desk.run("convert inputs --to libtas").out, desk.text("inputs"));
}

#[test]
fn an_exported_level_plays_its_scripts_the_same_on_every_engine() {
    let desk = Desk::new();
    let entities = [
        ENEMY,
        r#"<edentity x="3" y="22" t="18" p1="1">talk</edentity>"#,
        r#"<edentity x="9" y="0" t="19" p1="1" p2="30">twist</edentity>"#,
        r#"<edentity x="14" y="23" t="9"></edentity>"#,
        r#"<edentity x="70" y="22" t="15" p1="3"></edentity>"#,
    ];
    let script = "talk:|say(3)|end|| \"spaced\" |warpdir(1,1,1)|twist:|say(-1)|text(1,0,0,4)|say(2)|\
                  createentity(250,150,56,0,0)|text(1,0,0,4)|delay(9) |";
    desk.write("a.vvvvvv", level(&entities.concat(), script));
    desk.run(&format!("rooms a.vvvvvv {OUR_SHEETS} --export a.room")).exits(0);
    assert!(desk.text("a.room").contains("when wrap horizontal"));
    let inputs = format!("9 1E {}1K 40 {}", "9 1F ".repeat(9), "9R 1F 1 1F ".repeat(40));
    for target in ["2.2", "2.3", "2.4"] {
        let trace = |level: &str| {
            desk.run(&format!("run {level} {OUR_SHEETS} --on {target} --inputs '{inputs}' --keep-going --format csv"))
                .out
        };
        assert!(trace("a.vvvvvv").lines().count() > 10);
        assert_eq!(trace("a.room"), trace("a.vvvvvv"), "{target}");
    }
}

#[test]
fn mistakes_in_a_script_name_their_line() {
    let desk = Desk::with_examples();
    desk.edit("rooms/night-watch.room", "terminal \"gate\"", "terminal gate");
    desk.run("rooms rooms/night-watch.room").refuses("line 39: give the script's name in quotes");
    desk.edit("rooms/night-watch.room", "terminal gate at 72,184", "script lost");
    desk.edit("rooms/night-watch.room", "(warptokens)\nend", "(warptokens)");
    desk.run("rooms rooms/night-watch.room").refuses("line 39: the script has no `end` line");
}

#[test]
fn a_start_in_the_first_intermission_says_that_it_has_no_companion() {
    let desk = Desk::with_examples();
    desk.edit("rooms/empty-hall.room", "start ", "mode main-game\nroom 43,56\nstart ");
    desk.run("diff rooms/empty-hall.room --room 43,56 --at 8,177 --inputs 1").warns("no companion");
}

/// One script box cuts off another's text, and a flip then cues a box that only an earlier room has.
#[test]
#[ignore = "needs ../shared"]
fn a_box_of_an_earlier_room_can_be_cued_with_shared_data() {
    let [level, sheets, inputs] = [
        "../shared/samples/levels/soulsearching.vvvvvv",
        "../shared/samples/stock",
        "tests/fixtures/interrupted-text-box.txt",
    ]
    .map(|path| repository(path).display().to_string());
    let start = "--on 2.4 --room 6,2 --at 143,197 --flipped --keep-going";
    let csv =
        Desk::new().run(&format!("run '{level}' --sprites '{sheets}' --inputs '{inputs}' {start} --format csv")).out;
    assert!(csv.contains("\n749,0,0,152,10,0,-5.5,") && csv.contains("\n1500,0,0,152,6,0,-3.25,"));
}

/// How each engine's run of one of `tests/faults` ends, and on which frame.
fn endings(fault: &str, inputs: &str) -> (serde_json::Value, serde_json::Value) {
    let desk = Desk::new();
    desk.copy(&format!("tests/faults/{fault}.zip"), "a.zip");
    let result = desk.run(&format!("diff a.zip {OUR_SHEETS} --inputs '{inputs}' --on 2.2,2.3,2.4 --format json"));
    (result.column("outcome"), result.column("frame"))
}

#[test]
fn a_zone_or_a_teleporters_script_does_nothing_until_it_is_used() {
    for fault in ["ved-activity-zone", "ved-teleportscript"] {
        assert_eq!(endings(fault, "150R").0, json!(["finished", "finished", "finished"]), "{fault}");
    }
    let (outcomes, frames) = endings("ved-activity-zone", "12R 60 1E 5");
    assert_eq!((outcomes, frames), (json!(["unmodelled", "unmodelled", "unmodelled"]), json!([73, 73, 73])));
}

#[test]
fn a_script_can_end_a_level_that_lacks_no_crewmate() {
    assert_eq!(endings("ends-by-gamestate", "150R").0, json!(["finished", "finished", "finished"]));
    let desk = Desk::new();
    desk.copy("tests/faults/ends-by-gamestate.zip", "a.zip");
    let result = desk.run(&format!("playtest a.zip {OUR_SHEETS} --on 2.4 --format json"));
    assert_eq!(result.column("winnable"), json!(["yes"]));
}

#[test]
fn only_2_2_trims_the_name_in_a_script_box() {
    let (_, frames) = endings("trailing-space", "150R");
    assert_eq!(frames, json!([11, 150, 150]));
}
