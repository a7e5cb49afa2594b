use serde_json::json;

use crate::support::{Desk, OUR_SHEETS, level};

/// The hall of the ghost, which is too low to pass it in.
fn low_hall() -> Desk {
    let desk = Desk::with_examples();
    for _ in 0..4 {
        desk.edit("rooms/friendly-ghost.room", &".".repeat(40), &"#".repeat(40));
    }
    desk
}

/// A room with a floor at y 200, a ceiling above this row, and these lines.
fn room(ceiling: usize, lines: &str) -> String {
    let rows: Vec<String> =
        (0..30).map(|row| if (ceiling..25).contains(&row) { "." } else { "#" }.repeat(40)).collect();
    format!("v6hit room 1\nsprites example:spritesheets\ntiles\n{}\nend\n{lines}\n", rows.join("\n"))
}

#[test]
fn the_way_that_a_checkpoint_faces_hides_no_route() {
    let desk = Desk::new();
    desk.write("a.room", room(14, "start 221,177\ncheckpoint at 210,184 floor"));
    desk.run("solve a.room --on 2.4 --to-rect 145,170,145,170 --allow-deaths").exits(0).says("optimal 14 frames");
}

#[test]
fn the_start_room_is_always_allowed() {
    Desk::new().run("solve example:hidden-halo --on 2.2 --to-room 1,0 --within 1,0").exits(0).says("optimal 52 frames");
}

#[test]
fn a_verdict_says_what_it_rests_on() {
    let desk = Desk::new();
    desk.run("solve example:hidden-halo.strat --after 30 --on 2.2 --to-rect 50,0,70,240")
        .says("optimal 9 frames, as the opening inputs give it: they arrive after 9 of their 30 frames");
    desk.run("solve example:hidden-halo.strat --after 5 --on 2.2 --to-rect 50,0,70,240")
        .says("optimal 9 frames, after a fixed opening of 5 frames");
    desk.write("a.room", room(21, "start 20,177\nevent \"the door\" at 60,160 8x40"));
    desk.run("solve a.room --on 2.4 --to-rect 200,0,220,240 --max-frames 60 --within 0,0")
        .says("impossible no route of up to 60 frames exists, among routes that avoid the door at 60,160");
}

#[test]
fn places_are_met_in_order_or_kept_clear_of() {
    let desk = Desk::new();
    desk.write("a.room", room(21, "start 20,177"));
    let frames =
        |flags: &str| desk.run(&format!("solve a.room --on 2.4 --format json {flags}")).exits(0).column("frames");
    assert_eq!(frames("--to-rect 60,0,70,240"), json!([9]));
    assert_eq!(frames("--to-rect 60,0,70,240 --avoid 0,0:40,0,50,240 --within 0,0 --max-frames 30"), json!([null]));
    assert!(frames("--to-rect 60,0,70,240 --via 0,0:100,0,110,240")[0].as_u64().unwrap() > 20);
    desk.run("solve a.room --to-room 0,0 --via 0,0:nothing").refuses("give X0,Y0,X1,Y1, `trinket` or `checkpoint`");
}

#[test]
fn a_level_is_finished_with_its_trinket() {
    let (desk, things) =
        (Desk::new(), r#"<edentity x="14" y="23" t="15" p1="1"></edentity><edentity x="7" y="23" t="9"></edentity>"#);
    desk.write("a.vvvvvv", level(things, ""));
    let solve =
        format!("solve a.vvvvvv {OUR_SHEETS} --on 2.4 --all-trinkets --time-limit 10 --min-hold 4 --save a.strat");
    desk.run(&solve).exits(0).says("to the finish with 1 trinket");
    desk.run("diff a.strat").exits(0).says("finished");
}

#[test]
fn a_route_is_improved_whole_or_in_part() {
    let (desk, slow) = (Desk::new(), "'10 10R 10 20R'");
    desk.write("a.room", room(21, "start 20,177"));
    desk.run(&format!("solve a.room --on 2.4 --improve {slow} --to-rect 150,0,200,240"))
        .exits(0)
        .says("optimal 24 frames, 19 fewer than the given route")
        .says("0,0 43 24 19");
    let part =
        desk.run(&format!("solve a.room --on 2.4 --improve {slow} --between 1..12 --time-limit 3 --format json"));
    assert_eq!(part.exits(0).column("inputs"), json!(["10R 10 20R"]));
    desk.run(&format!("solve a.room --on 2.4 --improve {slow} --to-rect 290,0,300,240"))
        .refuses("never reaches room 0,0");
}

#[test]
fn an_improved_movie_keeps_what_lies_outside_its_range() {
    let desk = Desk::new();
    desk.write("a.room", room(21, "start 20,177"));
    desk.write("slow.txt", "3L 10 10R 4F");
    desk.run("convert slow.txt slow.ltm").exits(0);
    desk.run("solve a.room --on 2.4 --improve slow.ltm --range 3..22 --to-rect 68,0,90,240 --save fast.ltm").exits(0);
    desk.run("convert fast.ltm fast.txt").exits(0);
    assert_eq!(desk.text("fast.txt").trim(), "3L 10R 4F");
}

#[test]
fn a_strat_is_ported_or_proved_not_to_be() {
    let desk = Desk::with_examples();
    let port = desk.run("port rooms/hidden-halo.strat --on 2.0,2.2 --format json --save both.strat").exits(0).json();
    assert_eq!((&port["verdict"], &port["fails_on"]), (&json!("optimal"), &json!(["2.0"])));
    assert_eq!(json!(port["edits"].as_array().unwrap().len()), port["lower_bound"]);
    assert_eq!(desk.run("diff both.strat --format json").column("outcome"), json!(["survived", "survived"]));
    low_hall()
        .run("port rooms/friendly-ghost.room --inputs 52R --on 2.0,2.2 --max-edits 1")
        .exits(0)
        .says("Goal reaching room 1,0 alive")
        .says("impossible no strat within 1 edit of this one works on 2.0, 2.2");
}

#[test]
fn a_survey_goes_on_from_its_journal_and_keeps_files_that_are_not_its_own() {
    let (desk, survey) = (low_hall(), "survey rooms/friendly-ghost.room --max-frames 90 --save found");
    desk.run(&format!("{survey} --time-limit 0")).exits(3).says("not tried. The same command goes on from here");
    desk.write("found/099-room-9-9-top-to-left.strat", "v6hit strat 1\ntitle Room 9,9, from the top to the left\n");
    desk.write("found/mine.strat", "v6hit strat 1\ntitle Room 9,9, from the top to the left\n");
    desk.run(survey).exits(0).warns("Going on from").says("What a runner can use").says("v6hit diff");
    let files: Vec<String> = std::fs::read_dir(desk.path("found"))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect();
    assert!(["mine.strat", "099-room-9-9-top-to-left.strat"].iter().all(|name| files.contains(&name.to_string())));
    assert!(files.iter().all(|name| !name.ends_with(".journal")), "{files:?}");
}

#[test]
fn a_survey_calls_nothing_alike_that_it_could_not_follow() {
    let desk = Desk::new();
    desk.write("a.room", room(21, "event \"a cover\" at 0,0 320x240\nconveyor at 100,192 left"));
    desk.run("survey a.room --max-frames 60").says("0 proved alike").says("Not proved alike");
}

#[test]
fn a_survey_holds_no_crossing_to_what_another_room_assumes() {
    let (desk, conveyor) = (Desk::new(), "conveyor at 100,192 left");
    let asking = "script-box \"s\" at 40,160 8x40\ninternal-script s\niftrinketsless(3,s2)\nend";
    let second = room(21, conveyor).replace("v6hit room 1\nsprites example:spritesheets\n", "room 1,0\n");
    let first =
        room(21, &format!("{conveyor}\n{asking}")).replace("spritesheets\n", "spritesheets\nmap 3x1\nroom 0,0\n");
    desk.write("a.room", first + &second);
    let survey = desk.run("survey a.room --max-frames 70 --threads 1 --on 2.2,2.4 --format json").json();
    let rooms: Vec<_> = survey["alike_if_avoided"].as_array().unwrap().iter().map(|it| &it["room"]).collect();
    assert!(!rooms.is_empty() && rooms.iter().all(|room| **room == json!([0, 0])), "{rooms:?}");
    assert!(survey["alike"].as_u64() > Some(0));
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
    desk.run("survey rooms/empty-hall.room").exits(0).says("1 room with nothing that these versions treat differently");
}

#[test]
fn a_long_search_goes_on_from_the_cache_unless_told_not_to() {
    let desk = Desk::new();
    // Two enemies shut the hall, and the patrols hardly ever repeat, so every frame up to the limit must be searched.
    let patrols =
        [141, 143, 147, 149].map(|x| format!("enemy at 40,184 cell 24 move right speed 1 bounds 40,0,{x},240\n"));
    let things = "start 20,177\nenemy at 280,168 cell 24\nenemy at 280,184 cell 24\n".to_owned() + &patrols.concat();
    desk.write("a.room", room(21, &things));
    let solve = "solve a.room --on 2.4 --to-room 1,0 --max-frames 1000000 --time-limit 2.1";
    let goes_on = |flags| desk.run(&format!("{solve} {flags}")).err.contains("Going on from an earlier search");
    assert_eq!(["", "", "--no-cache"].map(goes_on), [false, true, false]);
}
