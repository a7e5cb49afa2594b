use serde_json::json;

use crate::support::Desk;

/// The hall of the ghost, which is too low to pass it in.
fn low_hall() -> Desk {
    let desk = Desk::with_examples();
    for _ in 0..4 {
        desk.edit("rooms/friendly-ghost.room", &".".repeat(40), &"#".repeat(40));
    }
    desk
}

#[test]
fn a_version_can_make_a_route_impossible() {
    let output = low_hall()
        .run("solve rooms/friendly-ghost.room --to-room 1,0 --on 2.0,2.2 --max-frames 90 --format json")
        .exits(0);
    assert_eq!(
        (output.column("verdict"), output.column("frames")),
        (json!(["impossible", "optimal"]), json!([null, 52]))
    );
}

#[test]
fn a_route_keeps_its_opening_and_can_be_saved() {
    let desk = Desk::with_examples();
    let output = desk.run("solve rooms/hidden-halo.room --inputs 4 --to-room 1,0 --on 2.2 --min-hold 3 --no-left-right --format json --save best.strat");
    let route = output.exits(0).column("inputs")[0].as_str().unwrap().to_owned();
    let runs: Vec<u32> =
        route.split(' ').map(|run| run.trim_end_matches(char::is_alphabetic).parse().unwrap()).collect();
    assert!(
        route.starts_with("4 ") && !route.contains("LR") && runs[..runs.len() - 1].iter().all(|&frames| frames >= 3),
        "{route}"
    );
    desk.run("diff best.strat").exits(0).says("2.2 survived frame 56, room 1,0");
}

#[test]
fn a_spent_budget_is_no_proof() {
    let output =
        Desk::new().run("solve example:hidden-halo --to-room 1,0 --on 2.2 --time-limit 0 --format json").exits(3);
    assert_eq!((output.column("verdict"), output.column("stopped_by")), (json!(["undecided"]), json!(["time"])));
}

#[test]
fn a_goal_must_exist() {
    let desk = Desk::new();
    desk.run("solve example:hidden-halo").refuses("give a goal");
    desk.run("solve example:hidden-halo --to-trinket").refuses("room 0,0 has no trinket");
    desk.run("solve example:hidden-halo --to-room 7,7").refuses("there is no room 7,7");
}

/// Each window is checked by playing its edges, and one step past them.
#[test]
fn a_window_ends_where_the_strat_starts_to_fail() {
    let desk = Desk::new();
    let windows = desk.run("window example:hidden-halo --on 2.0,2.2 --format json").exits(0).json();
    assert!(windows["results"][0]["failure"].as_str().unwrap().starts_with("died on frame 39"));
    let flip = &windows["results"][1]["changes"][3];
    assert_eq!((&flip["frame"], &flip["edges"]), (&json!(19), &json!(["fails", "fails"])));
    let arrives = |inputs: String| {
        desk.run(&format!("diff example:hidden-halo.room --on 2.2 --format json --inputs '6R 1RF {inputs} 70R'"))
            .column("room")
            == json!([[1, 0]])
    };
    let (early, late) = (flip["before"].as_u64().unwrap(), flip["after"].as_u64().unwrap());
    assert_eq!([early, early + 1].map(|by| arrives(format!("{}R {}RF", 11 - by, 1 + by))), [true, false]);
    assert_eq!([late, late + 1].map(|by| arrives(format!("{}R 1RF", 11 + by))), [true, false]);
}

#[test]
fn a_change_with_no_slack_is_frame_perfect() {
    // Only a tap of exactly two frames stops on this pixel, and then only the flip reaches the ceiling there.
    let output =
        Desk::new().run("window example:friendly-ghost.room --inputs '3 2R 2 1F 9' --to-rect 12,0,12,150 --on 2.2");
    output
        .exits(0)
        .says("4 none to R -0 +0 frame-perfect")
        .says("x, in pixels -0 +0 pixel-perfect")
        .says("4 key changes, 2 frame-perfect");
}

#[test]
fn a_survey_ranks_what_depends_on_the_version_and_saves_a_strat_for_each() {
    let desk = low_hall();
    let survey = desk
        .run("survey rooms/friendly-ghost.room --max-frames 90 --save found --html survey.html --format json")
        .exits(0)
        .json();
    let (findings, first) = (survey["findings"].as_array().unwrap(), &survey["findings"][0]);
    assert_eq!(
        (&first["from"], &first["frames_lost"], &first["results"][0]["verdict"]),
        (&json!("left"), &json!(null), &json!("impossible"))
    );
    desk.run("sheet check found").exits(0).says(&format!("{} as recorded", findings.len()));
    desk.run("survey rooms/empty-hall.room").exits(0).says("1 room with nothing that these targets treat differently");
}
