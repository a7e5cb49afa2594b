//! Windows, odds, tricks and routes for people.

use serde_json::{Value, json};

use crate::support::{Desk, OUR_SHEETS, level, repository};

/// A hall with a ceiling 7 tiles above its floor, open at both ends. `floor` is the row of tiles that the player is in.
fn hall(floor: &str, things: &str) -> String {
    let row = |y| match y {
        24 => format!("{floor:.<40}"),
        18..24 => ".".repeat(40),
        _ => "#".repeat(40),
    };
    let rows: Vec<String> = (0..30).map(row).collect();
    format!("v6hit room 1\nsprites example:spritesheets\ntiles\n{}\nend\nstart 8,177\n{things}\n", rows.join("\n"))
}

fn with_spikes() -> Desk {
    let desk = Desk::new();
    desk.write("a.room", hall("............^^^^", ""));
    desk
}

fn first(desk: &Desk, command: &str) -> Value {
    desk.run(&format!("{command} --format json")).exits(0).json()["results"][0].take()
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
fn a_late_player_may_do_the_rest_later() {
    // The first flip cannot be late unless the second waits for it.
    let desk = Desk::new();
    desk.write("a.room", hall("", ""));
    let windows = first(&desk, "window a.room --on 2.4 --inputs '4R 1RF 4R 1RF 50R' --to-room 1,0");
    let flip = &windows["changes"][1];
    assert_eq!((&flip["frame"], &flip["after"], &flip["perfect"]), (&json!(5), &json!(10), &json!(false)));
    assert_eq!(windows["changes"][3]["gap"]["after_frame"], 5);
}

#[test]
fn a_window_ends_where_the_strat_starts_to_fail() {
    let desk = Desk::new();
    let windows = desk.run("window example:hidden-halo --on 2.0,2.2 --change 19 --format json").exits(0).json();
    assert!(windows["results"][0]["failure"].as_str().unwrap().starts_with("died on frame 39"));
    let flip = &windows["results"][1]["changes"][0];
    let arrives = |inputs: &str| {
        first(&desk, &format!("diff example:hidden-halo.room --on 2.2 --inputs '{inputs}'"))["room"] == json!([1, 0])
    };
    let (early, late) = (number(&flip["before"]), number(&flip["after"]));
    for (edge, frames) in [("earliest", 18 - early), ("latest", 18 + late)] {
        let inputs = flip[edge].as_str().unwrap();
        assert!(inputs.starts_with(&format!("6R 1RF {}R ", frames - 7)) && arrives(inputs), "{inputs}");
    }
    assert!(!arrives(&format!("6R 1RF {}R 1RF 12R", 12 + late)));
    assert_eq!(number(&flip["milliseconds"]), 34 * (early + 1 + late));
    desk.run("window example:hidden-halo --change 18").refuses("the nearest change is on frame 19");
}

#[test]
fn only_a_change_that_nothing_later_makes_up_for_is_frame_perfect() {
    // Only a tap of exactly two frames stops on this pixel. It may begin at any time.
    let command = "window example:friendly-ghost.room --inputs '3 2R 2 1F 9' --to-rect 12,0,12,150 --on 2.2";
    let changes = first(&Desk::new(), command)["changes"].take();
    let perfect: Vec<&Value> = changes.as_array().unwrap().iter().map(|change| &change["perfect"]).collect();
    assert_eq!(json!(perfect), json!([false, true, false, false]));
    Desk::new().run(command).says("4 key changes, 1 frame-perfect").says("exactly 2 frames after the last press");
}

#[test]
fn measuring_that_is_cut_short_says_so() {
    for command in ["window", "odds"] {
        Desk::new().run(&format!("{command} example:hidden-halo --on 2.2 --time-limit 0")).exits(3).says("cut short");
    }
}

#[test]
fn a_cue_names_what_is_on_the_screen_and_has_a_picture() {
    let desk = with_spikes();
    let strat = "a.room --on 2.4 --inputs '10R 2RF 41R'";
    desk.run(&format!("window {strat} --change 11 --picture flip.png")).exits(0).says("the first spike below");
    assert!(desk.read("flip.png").starts_with(b"\x89PNG"));
}

#[test]
fn with_no_jitter_the_odds_are_the_outcome_and_they_fall_as_it_grows() {
    let desk = Desk::new();
    let successes = |jitter: f32| {
        let command = format!("odds example:hidden-halo --on 2.0,2.2 --jitter {jitter} --attempts 400 --format json");
        desk.run(&command).exits(0).column("successes")
    };
    assert_eq!(successes(0.0), json!([0, 400]));
    let by_jitter = [1.0, 2.0, 4.0, 8.0].map(successes);
    assert!(by_jitter.is_sorted_by(|a, b| number(&a[1]) > number(&b[1])), "{by_jitter:?}");
    assert!(number(&by_jitter[0][0]) + 200 < number(&by_jitter[0][1]), "{by_jitter:?}");
    assert_eq!(successes(2.0), by_jitter[1]);
    desk.run("odds example:hidden-halo").exits(0).says("The hand is an assumption");
    desk.run("odds example:hidden-halo --jitter NaN").refuses("from 0 to 100");
}

#[test]
fn without_a_goal_what_happens_in_the_last_room_counts() {
    let desk = Desk::new();
    desk.write("a.vvvvvv", level("", ""));
    let strat = format!("a.vvvvvv {OUR_SHEETS} --on 2.4 --inputs '60R 3 2L 4'");
    assert_eq!(first(&desk, &format!("window {strat}"))["changes"].as_array().unwrap().len(), 4);
    assert_eq!(first(&desk, &format!("window {strat} --to-room 1,0"))["changes"].as_array().unwrap().len(), 1);
    assert_eq!(first(&desk, &format!("odds {strat}"))["frames"], 69);
}

#[test]
fn a_trick_is_named_and_can_be_forbidden() {
    // The line closes the hall off from the ceiling, so the goal takes a clip.
    let desk = Desk::new();
    desk.write("a.room", hall("", "gravity-line at 0,170 horizontal 320"));
    let solve = "solve a.room --on 2.4 --at 150,177 --to-rect 0,142,320,142 --max-frames 7";
    let result = first(&desk, solve);
    assert_eq!((&result["verdict"], &result["tricks"][0]["trick"]), (&json!("optimal"), &json!("line-clip")));
    desk.run(solve).says(&format!("line-clip on frame {}", result["tricks"][0]["frame"]));
    for flags in ["--without line-clip", "--glitchless"] {
        desk.run(&format!("{solve} {flags}")).exits(0).says("impossible").says("among routes without line-clip");
    }
    desk.run(&format!("{solve} --without line-clips")).refuses("line-clip");

    let ghost = "example:friendly-ghost --to-room 1,0 --on 2.2";
    assert_eq!(first(&desk, &format!("odds {ghost}"))["tricks"][0]["trick"], "harmless-pixel");
    let clear = first(&desk, &format!("solve {ghost} --without harmless-pixel --without left-right"));
    assert_eq!((&clear["verdict"], &clear["tricks"]), (&json!("optimal"), &json!([])));
}

#[test]
fn a_start_from_a_side_is_an_arrival_that_is_named() {
    let desk = Desk::new();
    desk.write("a.vvvvvv", level("", ""));
    let start = format!("a.vvvvvv {OUR_SHEETS} --room 1,0 --from left --on 2.4");
    desk.run(&format!("diff {start} --inputs 5R"))
        .exits(0)
        .says("arrival 1 of")
        .says("from the left: on the floor at -");
    desk.run(&format!("diff {start} --inputs 5R --arrival 99")).refuses("there is no arrival 99");
    desk.run("solve example:hidden-halo --room 0,0 --from top")
        .refuses("has no way in from the top; it has: left, right");
    desk.run("solve example:hidden-halo --room 0,0 --from right --on 2.2 --save back.strat")
        .exits(0)
        .says("to room -1,0");
    assert_eq!(first(&desk, "diff back.strat")["room"], json!([-1, 0]));
}

#[test]
fn a_walk_through_an_empty_hall_is_safe() {
    let desk = Desk::new();
    desk.write("a.room", hall("", ""));
    for inputs in ["52R", "5 20R 9 35R"] {
        let odds = first(&desk, &format!("odds a.room --on 2.4 --inputs '{inputs}' --to-room 1,0 --jitter 2"));
        assert!(number(&odds["successes"]) > 980 && odds["attempts"] == 1000, "{odds}");
    }
}

#[test]
fn saved_failures_fail_as_they_say_and_cost_time() {
    let desk = Desk::new();
    let odds = first(&desk, "odds example:hidden-halo --on 2.2 --jitter 3 --save failures");
    let failures = odds["failures"].as_array().unwrap();
    assert_eq!(failures.iter().map(|it| number(&it["attempts"])).sum::<u64>(), 1000 - number(&odds["successes"]));
    assert!(odds["frames_with_retries"].as_f64() > odds["mean_frames"].as_f64());
    let name = format!("failures/failure-1-after-frame-{}.strat", failures[0]["after_frame"]);
    assert_eq!(first(&desk, &format!("diff {name}"))["outcome"], "died");
}

#[test]
fn the_faster_of_two_strats_pays_above_some_share() {
    let desk = with_spikes();
    let command = "odds a.room --on 2.4 --jitter 3 --inputs '10R 2RF 41R' --against '5 2F 14 52R'";
    let other = first(&desk, command)["against"].take();
    assert_eq!(other["frames_saved"], 21);
    assert!((0.5..1.0).contains(&other["break_even"].as_f64().unwrap()), "{other}");
    desk.run(command).says("this strat is 21 frames (0.71 s) faster than the other");
}

#[test]
fn a_lesson_has_both_pictures_of_each_press_and_keeps_names_as_text() {
    let desk = Desk::new();
    desk.write("a.room", hall("............^^^^", "title <script>&"));
    desk.run(&format!("odds '{}' --on 2.4 --inputs '10R 2RF 41R' --html a.html", desk.path("a.room").display()))
        .exits(0);
    let page = desk.text("a.html");
    assert_eq!(page.matches("data:image/png").count(), 2);
    assert!(page.contains("&lt;script&gt;&amp;") && !page.contains("<script") && !page.contains("v6hit desk"));
    assert!(page.contains("the first spike") && page.contains("of attempts make it"));
}

#[test]
fn a_route_for_a_person_has_the_odds_that_it_claims() {
    let desk = Desk::new();
    let goal = "--on 2.0 --to-room 1,0 --jitter 2";
    let result = first(&desk, &format!("solve example:hidden-halo {goal} --odds 80 --save fast.txt"));
    let [safe, fast, perfect] = [0, 1, 2].map(|index| &result["ways"][index]);
    assert_eq!((&fast["name"], &fast["inputs"]), (&json!("fast"), &result["inputs"]));
    assert!(number(&safe["successes"]) >= number(&fast["successes"]) && number(&fast["successes"]) >= 800, "{result}");
    assert_eq!(perfect["frames"], result["lower_bound"]);
    let odds = first(&desk, &format!("odds example:hidden-halo.room --inputs fast.txt {goal}"));
    assert_eq!(odds["successes"], fast["successes"]);
    let inputs: v6hit::Inputs = desk.text("fast.txt").parse().unwrap();
    let holds: Vec<_> = inputs.frames().chunk_by(|a, b| a == b).collect();
    let is_playable = |hold: &&[v6hit::Keys]| hold.len() >= 2 && !hold[0].has(v6hit::Keys::LEFT | v6hit::Keys::RIGHT);
    assert!(holds[..holds.len() - 1].iter().all(is_playable), "{inputs}");

    let near = first(&desk, &format!("solve example:hidden-halo {goal} --forgiving 3"));
    assert!(number(&near["frames"]) <= number(&perfect["frames"]) + 3);
    desk.run("solve example:hidden-halo --to-room 1,0 --odds 0.9").refuses("give a percentage: 90");
}

#[test]
#[ignore = "needs ../shared and V6HIT_SOURCE, a checkout of the game's source"]
fn an_easy_flip_of_the_first_level_is_easy_with_shared_data_with_the_source() {
    let (desk, source) = (Desk::new(), std::env::var("V6HIT_SOURCE").unwrap());
    let strat = format!("'{}' --level '{source}'", repository("../shared/faults/station1-by-hand.strat").display());
    let flip = first(&desk, &format!("window {strat} --change 215"))["changes"][0].take();
    assert!(number(&flip["before"]) >= 3 && number(&flip["after"]) >= 10, "{flip}");
    assert_eq!(flip["time"], "0:02.20");
    for edge in ["earliest", "latest"] {
        let replay = first(&desk, &format!("diff {strat} --inputs '{}'", flip[edge].as_str().unwrap()));
        assert_eq!(replay["outcome"], "finished");
    }
}
