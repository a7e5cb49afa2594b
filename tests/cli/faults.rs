//! Small inputs that once got a false answer, from `tests/faults`, and defaults that once lost work.

use serde_json::{Value, json};
use v6hit::{Level, Point, Request, RoomPos, Scenario, Solver};

use crate::support::{Desk, ENEMY, OUR_SHEETS, Output, conveyor_trap, level, repository};

fn ask(command: &str, file: &str, more: &str) -> Output {
    let file = repository(&format!("tests/faults/{file}"));
    Desk::new().run(&format!("{command} '{}' {OUR_SHEETS} {more}", file.display()))
}

fn on_2_4(command: &str, file: &str, more: &str) -> Output {
    ask(command, file, &format!("--on 2.4 --format json {more}"))
}

fn kinds(output: &Output) -> Vec<Value> {
    output.json()["findings"].as_array().unwrap().iter().map(|finding| finding["kind"].clone()).collect()
}

#[test]
fn solve_follows_scripts_as_ved_saves_them() {
    let frames = |file, goal| on_2_4("solve", file, goal).exits(0).column("frames")[0].as_u64().unwrap();
    assert!(frames("ved-teleport.zip", "--to-rect 240,0,300,240") <= 8);
    assert!(frames("ved-flag-gate.zip", "--to-finish") <= 19);
}

#[test]
fn a_terminal_that_only_talks_can_be_needed() {
    // No proof ends this search, so it is stopped at its first route.
    let level = Level::open(repository("tests/faults/text-terminal.room")).unwrap();
    let scenario = Scenario::new(level).with_sprites("example:spritesheets").unwrap();
    let request = Request::to_area(RoomPos::new(0, 0), Point::new(140, 0), Point::new(300, 240)).max_frames(124);
    let mut solver = Solver::new(&scenario, &"2.4".parse().unwrap(), &request).unwrap();
    while solver.best().is_none() && !solver.advance(1) {}
    assert!(solver.best().unwrap().to_string().contains('E'));
}

#[test]
fn a_search_names_and_avoids_a_script_that_makes_enemies_without_end() {
    let desk = Desk::new();
    let script_box = r#"<edentity x="8" y="23" t="19" p1="1" p2="2">a</edentity>"#;
    desk.write("a.vvvvvv", level(script_box, "a:|iftrinkets(0,a)|createentity(100,100,56,0,2)|"));
    let words = "--on 2.4 --to-rect 100,150,120,200 --max-frames 25 --format json";
    let solved = desk.run(&format!("solve a.vvvvvv {OUR_SHEETS} {words}"));
    assert!(solved.column("assumes")[0].to_string().contains("never yields and keeps changing the room"));
}

#[test]
fn a_level_can_end_while_the_player_is_dying() {
    // The script that rolls the credits also puts the player on an enemy.
    let solved =
        ask("solve", "finish-while-dying.room", "--on 2.2 --to-finish --allow-deaths --max-frames 18 --format json");
    assert_eq!(solved.exits(0).column("frames")[0], 16);
}

#[test]
fn playtest_finds_no_fault_in_sound_scripts() {
    for file in ["ved-teleport.zip", "ved-flag-gate.zip", "ved-blank-line.zip"] {
        let output = on_2_4("playtest", file, "");
        assert_eq!((output.column("winnable"), kinds(&output)), (json!(["yes"]), vec![]), "{file}");
        assert_eq!(output.exits(0).err, "");
    }
    assert_eq!(on_2_4("diff", "last-line.room", "--inputs 20R").exits(0).err, "");
}

#[test]
fn a_script_that_the_suicide_key_ends_is_not_endless() {
    let output = on_2_4("playtest", "press-r.zip", "").exits(0);
    assert_eq!(output.column("winnable"), json!(["yes"]));
    assert!(!kinds(&output).contains(&json!("script-hang")));
}

#[test]
fn each_planted_mistake_is_a_problem_in_its_own_room() {
    let cases = [
        ("oneshot-gate", [2, 0], "Let the script do it each time"),
        ("cell-conveyor", [2, 1], "touches the checkpoint at 152,152 can never reach the crewmate"),
        ("sealed-trinket", [3, 0], "trinket at 272,112"),
        ("needles", [3, 0], "the way out on the right"),
    ];
    for (name, room, words) in cases {
        // These levels were made for the game's own enemies, and ours would block a corridor.
        let (desk, level) = (Desk::new(), repository(&format!("tests/faults/{name}.zip")));
        desk.png("blank.png", (384, 512), |_, _| [0; 4]);
        let flags = "--sprites blank.png --on 2.4 --format json --time-limit 1000 --no-difficulty";
        let output = desk.run(&format!("playtest '{}' {flags}", level.display())).exits(1).says(words);
        assert_eq!(output.json()["findings"][0]["room"], json!(room), "{name}");
    }
}

#[test]
fn a_command_of_the_next_version_gets_a_note() {
    let desk = Desk::new();
    let things =
        r#"<edentity x="8" y="3" t="19" p1="2" p2="22">a</edentity><edentity x="30" y="22" t="15"></edentity>"#;
    desk.write(
        "a.vvvvvv",
        level(things, "a:|sound(3)|// flash(3)|say(-1)|text(1,0,0,4)|say(2)|ifversion(2.5,a)|loadscript(stop)|"),
    );
    let output = desk.run(&format!("playtest a.vvvvvv {OUR_SHEETS} --on 2.4")).exits(0);
    output.says("`sound(3)` is a command of the game's next version").says("`ifversion(2.5,a)` is a command");
}

#[test]
fn audit_sees_what_scripts_make_and_a_giant_player() {
    assert_eq!(on_2_4("audit", "ved-enemy.zip", "").json()["enemies"].as_array().unwrap().len(), 2);
    assert_eq!(ask("audit", "giant.room", "--format json").json()["enemies"][0]["harmless_on"], json!([]));
    ask("audit", "giant.room", "").says("script big, line 1 has made a giant");
    ask("diff", "giant.room", "--on 2.4 --inputs 100R").says("px further left survives");
}

#[test]
fn a_crewmate_whom_a_save_has_rescued_is_not_missed() {
    let save = format!("--time-limit 2 --from-save '{}'", repository("tests/faults/saved.vvv").display());
    let output = on_2_4("playtest", "saved.zip", &save);
    assert_eq!(output.json()["results"][0]["crewmates"][0]["reachable"], "yes");
    assert!(!output.out.contains("at 76,177"), "{}", output.out);
}

#[test]
#[ignore = "needs V6HIT_SOURCE"]
fn the_main_game_has_twenty_trinkets_with_the_source() {
    let source = std::env::var("V6HIT_SOURCE").unwrap();
    let json = Desk::new().run(&format!("playtest '{source}' --on 2.4 --time-limit 0 --format json")).json();
    assert_eq!(json["results"][0]["trinkets"].as_array().unwrap().len(), 20);
    Desk::new().run(&format!("solve '{source}' --new-game --all-trinkets --on 2.4 --time-limit 0")).says("20 trinkets");
}

#[test]
fn a_verdict_names_what_it_rests_on() {
    let output = on_2_4("solve", "own-record.zip", "--to-finish --max-frames 100");
    assert_eq!(output.column("verdict"), json!(["impossible"]));
    assert!(output.column("assumes")[0][0].as_str().unwrap().contains("record of trinkets"));
    ask("solve", "own-record.zip", "--on 2.4 --to-finish --max-frames 100").says("record of trinkets");

    let desk = Desk::new();
    desk.run("solve example:empty-hall --time-trial --at 16,177 --to-room 1,0 --on 2.4")
        .says("no route restarts the trial");
    let starts_it = r#"<edentity x="0" y="0" t="19" p1="9" p2="25">a</edentity>"#;
    desk.write("a.vvvvvv", level(starts_it, "a:|iftrinkets(0,b)|b:|gamestate(9)|"));
    desk.run(&format!("diff a.vvvvvv {OUR_SHEETS} --on 2.4 --seed 7 --inputs 200")).says("come from seed 7");
    desk.run(&format!("audit a.vvvvvv {OUR_SHEETS}")).says("it starts the Gravitron");
}

#[test]
fn every_table_of_2_2_is_checked() {
    ask("playtest", "long-text.zip", "--on 2.2,2.4 --time-limit 1")
        .exits(1)
        .says("on 2.2 Line 1 of script `a` has 45 lines in one text box");
    let entity = |kind: u8, x: usize, text: &str| {
        format!(r#"<edentity x="{x}" y="3" t="{kind}" p1="1" p2="22">{text}</edentity>"#)
    };
    let many = |count, kind, x| entity(kind, x, "b").repeat(count);
    let loops = "a:|say(-1)|text(1,0,0,4)|say(4)|do(200)|createentity(0,0,22)|loop|loadscript(stop)|";
    let cases = [
        (String::new(), format!("a:|say(1)|{}|", "so,".repeat(41)), "41 words"),
        (String::new(), format!("a:|say(11)|{}", "so|".repeat(11)), "11 lines in one text box"),
        (many(101, 17, 50), "a:|".into(), "101 room texts"),
        (many(51, 19, 50), "a:|".into(), "51 script boxes"),
        (String::new(), (0..499).map(|number| format!("s{number}:|")).collect::<String>() + "a:|", "501 scripts"),
        (many(2998, 17, 500), "a:|".into(), "3001 entities"),
        (many(100, 9, 500) + &entity(9, 4, ""), "a:|".into(), "101 trinkets"),
        (String::new(), loops.into(), "more entities than 2.2 has memory for"),
    ];
    for (things, script, expected) in cases {
        let desk = Desk::new();
        let things = things + &entity(19, 3, "a") + r#"<edentity x="30" y="22" t="15"></edentity>"#;
        desk.write("a.vvvvvv", level(&things, &format!("b:|{script}")));
        let output =
            desk.run(&format!("playtest a.vvvvvv {OUR_SHEETS} --on 2.2,2.4 --time-limit 1 --format json")).exits(1);
        let json = output.json();
        let mut overflows = json["findings"].as_array().unwrap().iter().filter(|found| found["kind"] == "overflow");
        assert!(overflows.all(|found| found["targets"] == json!(["2.2"])));
        output.says(expected);
    }
}

#[test]
fn a_folder_keeps_every_file_that_is_the_users() {
    let desk = Desk::with_examples();
    let crewmate = "<edEntities><edentity x=\"30\" y=\"22\" t=\"15\"></edentity>";
    desk.write("a.vvvvvv", conveyor_trap().replace("<edEntities>", crewmate));
    desk.write("out/win-2.4.strat", "mine");
    for _ in 0..2 {
        desk.run(&format!("playtest a.vvvvvv {OUR_SHEETS} --on 2.4 --save out")).warns("win-2.4-2.strat");
    }
    assert_eq!(desk.text("out/win-2.4.strat"), "mine");

    desk.write("fixed/sprites.png", desk.read("spritesheets/sprites.png"));
    desk.run("audit rooms/friendly-ghost.room --fix fixed").refuses("v6hit did not write this file");
    assert_eq!(desk.read("fixed/sprites.png"), desk.read("spritesheets/sprites.png"));
    (0..2).for_each(|_| drop(desk.run("audit rooms/friendly-ghost.room --fix new").exits(0)));

    desk.write("spritesheets/sprites.snapshot", "mine");
    desk.run("sheet snapshot spritesheets").refuses("this is no snapshot");
}

#[test]
fn a_survey_replaces_only_its_own_unchanged_findings() {
    let desk = Desk::with_examples();
    let survey = |room: &str| {
        let json =
            desk.run(&format!("survey rooms/{room}.room --on 2.0,2.2 --step 200 --save out --format json")).json();
        json["findings"][0]["strat"].as_str().map(|path| path.replace('\\', "/"))
    };
    let first = survey("hidden-halo").unwrap();
    let tweak = first.replace(".strat", "-my-tweak.strat");
    desk.write(&tweak, desk.read(&first));
    assert_eq!((survey("empty-hall"), desk.path(&first).exists()), (None, true));
    assert_eq!(survey("hidden-halo").as_ref(), Some(&first));
    desk.edit(&first, "inputs", "# mine\ninputs");
    assert_ne!(survey("hidden-halo").as_ref(), Some(&first));
    assert!(desk.text(&first).contains("# mine") && desk.path(&tweak).exists());
}

#[test]
fn a_record_that_is_cut_short_holds_only_what_was_established() {
    let desk = Desk::new();
    // Two walls of warp tokens keep the player from the crewmate, and no proof says so.
    let token = |(x, y)| format!(r#"<edentity x="{x}" y="{y}" t="13" p1="2" p2="22"></edentity>"#);
    let walls: String = (0..15).flat_map(|row| [(30, 2 * row), (70, 2 * row)]).map(token).collect();
    desk.write("a.vvvvvv", level(&(walls + r#"<edentity x="50" y="22" t="15"></edentity>"#), ""));
    desk.run(&format!("playtest a.vvvvvv {OUR_SHEETS} --on 2.4 --record --time-limit 0")).exits(3);
    assert!(!desk.text("a.playtest").contains("not-won"), "{}", desk.text("a.playtest"));
}

#[test]
fn a_level_of_thousands_of_scripts_is_read() {
    let output = on_2_4("playtest", "many-scripts.zip", "--time-limit 0");
    assert_eq!(output.json()["cut_short"], true);
}

#[test]
fn no_page_holds_the_users_folders() {
    let desk = Desk::with_examples();
    desk.write("secret/a.vvvvvv", level(&format!(r#"{ENEMY}<edentity x="9" y="22" t="15"></edentity>"#), ""));
    desk.write("secret/a/graphics/sprites.png", desk.read("spritesheets/flipsprites.png"));
    let (level, sheets) = (desk.path("secret/a.vvvvvv"), desk.path("spritesheets"));
    for command in ["audit", "playtest --time-limit 1", "diff --inputs 60R", "survey --max-frames 9"] {
        for sheets in [sheets.clone(), sheets.join("sprites.png")] {
            desk.run(&format!("{command} '{}' --sprites '{}' --html page.html", level.display(), sheets.display()));
            let page = desk.text("page.html");
            assert!(!page.contains("v6hit desk") && !page.contains("secret"), "{command}");
        }
    }
}
