//! The story, in a miniature of the game's source that has scripts and towers of our own.

use serde_json::{Value, json};

use crate::support::{Desk, text_of};

const SOURCES: &str = "game/desktop_version/src";

/// Each tower is an empty shaft with a floor two rows above its bottom.
pub fn checkout() -> Desk {
    let desk = Desk::new();
    desk.copy("tests/fixtures/source", "game");
    desk.copy("spritesheets/sprites.png", "game/mobile_version/data/bitmapsprites.png");
    for name in ["Scripts.cpp", "TerminalScripts.cpp"] {
        desk.copy(&format!("tests/fixtures/story/{name}"), &format!("{SOURCES}/{name}"));
    }
    let map = format!("{SOURCES}/Map.cpp");
    desk.write(&map, desk.text(&map) + &text_of("tests/fixtures/story/Map.cpp"));
    // Column 9 holds the Tower, as in the game.
    let mut rows: Vec<String> = desk.text(&map).lines().map(String::from).collect();
    rows[10] = "0,0,0,0,0,0,0,0,0,3,0,0,0,0,0,0,0,0,0,0,".into();
    desk.write(&map, rows.join("\n"));
    let tower = |(name, rows): (&str, usize)| {
        let row = |row| format!("{}\n", if row == rows - 4 { "12," } else { "0," }.repeat(40));
        format!(
            "void towerclass::{name}(void)\n{{\nstatic const short tmap[] = {{\n{}}};\n}}\n",
            (0..rows).map(row).collect::<String>()
        )
    };
    desk.write(
        &format!("{SOURCES}/Tower.cpp"),
        [("loadmap", 700), ("loadminitower1", 100), ("loadminitower2", 100)].map(tower).concat(),
    );
    desk
}

fn run(desk: &Desk, words: &str) -> Value {
    desk.run(&format!("run game --format json {words}")).json()
}

fn last(run: &Value, fields: &[&str]) -> Value {
    fields.iter().map(|field| run["frames"].as_array().unwrap().last().unwrap()[field].clone()).collect()
}

#[test]
fn a_new_game_runs_its_first_script_and_a_cutscene_plays_once() {
    let desk = checkout();
    assert_eq!(last(&run(&desk, "--new-game --inputs 1"), &["room_x", "room_y", "x"]), json!([0, 0, 100]));
    let walk = |inputs: &str| run(&desk, &format!("--room 0,0 --at 250,177 --inputs '{inputs}'"));
    assert_eq!(last(&walk("30R"), &["room_x", "crew"]), json!([0, 0]));
    let read = walk("30R 1F 3 9L 30R");
    assert_eq!(last(&read, &["room_x", "crew"]), json!([1, 1]));
    assert_eq!(read["events"], json!([{"frame": 5, "event": "script `firststeps` starts"}]));
}

#[test]
fn rooms_are_built_from_progress_and_the_crew_can_be_talked_to() {
    let desk = checkout();
    let talk = |story: &str| run(&desk, &format!("--room 0,0 --at 100,177 --inputs '3 1E 3' {story}"));
    assert_eq!(talk("")["events"], json!([]));
    assert_eq!(talk("--rescued victoria")["events"][1]["event"], "script `talkblue` turns flag 77 on");
}

#[test]
fn a_trial_starts_where_the_game_starts_it_and_is_timed_after_its_countdown() {
    let desk = checkout();
    let first =
        |trial: &str| last(&run(&desk, &format!("--time-trial={trial} --inputs 1")), &["room_x", "room_y", "x"]);
    assert_eq!([first("lab"), first("final")], [json!([2, 16, 191]), json!([46, 54, 101])]);
    let timed = run(&desk, "--time-trial=warp --inputs 194 --keep-going");
    assert_eq!((&timed["trial"]["frames"], &timed["trial"]["time"]), (&json!(45), &json!("0:01.50")));
    assert_eq!(
        (&timed["trial"]["splits"][0]["room"], &timed["trial"]["splits"][0]["time"]),
        (&json!([14, 1]), &json!("0:00.00"))
    );
}

#[test]
fn the_frame_that_restarts_a_trial_still_counts_as_one_in_the_air() {
    let desk = checkout();
    desk.edit(&format!("{SOURCES}/Finalclass.cpp"), "case rn(44,51):", "case rn(46,54):");
    // Two frames after a flip, the player hangs upside down in the air.
    let sprite = |inputs: &str| last(&run(&desk, &format!("--time-trial=final --inputs '{inputs}'")), &["sprite"]);
    assert_eq!([sprite("160 1F 1"), sprite("160 1F 2"), sprite("160 1F 1E 1")], [json!([0]), json!([7]), json!([7])]);
}

#[test]
fn a_tower_is_entered_at_its_bottom_and_its_camera_leaves_the_player_behind() {
    let desk = checkout();
    let climb = run(&desk, "--room 8,9 --at 307,100 --inputs '3R 200'");
    let entry = &climb["frames"][0];
    assert_eq!([&entry["room_x"], &entry["y"], &entry["camera"]], [&json!(9), &json!(5468), &json!(5368)]);
    // The player stands at 5545, and dies 208 below the top of the screen.
    assert_eq!((&climb["outcome"], last(&climb, &["y", "camera"])), (&json!("died"), json!([5545, 5336])));
}

#[test]
fn being_inside_a_towers_wall_kills_only_on_2_2() {
    // The floor's top is at 5568, and the player's feet are 22 below their position.
    let desk = checkout();
    let outcome = |on: &str, y: i32| {
        run(&desk, &format!("--on {on} --room 'The Tower' --at 100,{y} --inputs 1"))["outcome"].clone()
    };
    assert_eq!([outcome("2.2", 5548), outcome("2.2", 5551)], ["survived", "died"]);
    assert_eq!([outcome("2.3", 5551), outcome("2.4", 5551)], ["survived", "survived"]);
}

#[test]
fn a_checkpoint_is_a_start_by_its_number() {
    let desk = checkout();
    assert_eq!(
        last(&run(&desk, "--room 'The Tower' --checkpoint 1 --inputs 1"), &["x", "y", "camera"]),
        json!([196, 5545, 5368])
    );
    desk.run("run game --room 'Loading Dock' --checkpoint 2 --inputs 1").refuses("room 3,0 has 1 checkpoint");
}

#[test]
fn a_teleporter_goes_only_to_rooms_that_have_been_seen() {
    let desk = checkout();
    desk.edit(
        &format!("{SOURCES}/Spacestation2.cpp"),
        "obj.createentity(80, 192, 2, 8, 4);",
        "obj.createentity(40, 100, 14);",
    );
    let save = |seen: &str| {
        let save = text_of("tests/fixtures/qsave.vvv")
            .replace("<saverx>100", "<saverx>113")
            .replace("<savery>100", "<savery>111");
        desk.write(
            "tsave.vvv",
            save.replace("<flags>0,0,0,0,1,0,", &format!("<worldmap>0,0,0,{seen},</worldmap><flags>0,0,0,0,0,1,")),
        );
        last(&run(&desk, "--from-save tsave.vvv --inputs '5 1E 12 1R 1 1E 90'"), &["room_x", "room_y"])
    };
    assert_eq!([save("0"), save("1")], [json!([13, 11]), json!([3, 0])]);
}

#[test]
fn a_teleport_from_the_final_level_leads_to_empty_space() {
    let desk = checkout();
    desk.edit(
        &format!("{SOURCES}/Finalclass.cpp"),
        "obj.createentity(100, 100, 1, 0, 0);",
        "obj.createentity(100, 100, 14);",
    );
    let teleport = |on: &str, keys: &str| {
        let run = run(&desk, &format!("--room 44,51 --at 140,177 --on {on} --inputs '5 1E 12 {keys} 1 1E 60'"));
        (run["outcome"].clone(), last(&run, &["room_x"]))
    };
    assert_eq!(teleport("2.4", "1R"), (json!("survived"), json!([103])));
    // 2.2 has no teleporter to arrive by, and hangs if it is asked to look for another.
    assert_eq!(teleport("2.2", "1"), (json!("unmodelled"), json!([103])));
    assert_eq!(teleport("2.2", "1R"), (json!("unmodelled"), json!([44])));
}

#[test]
fn leaving_the_gravitron_as_it_closes_stretches_the_player() {
    let desk = checkout();
    let file = format!("{SOURCES}/Finalclass.cpp");
    desk.edit(&file, "obj.createentity(100, 100, 1, 0, 0);", "obj.createentity(280, 180, 9, 3);");
    let gravitron = "case rn(44,50): { static const short contents[1200] = {0}; \
        obj.createblock(1, 0, 200, 320, 40, 10); result = contents; break; }\n    case rn(44,51):";
    desk.edit(&file, "case rn(44,51):", gravitron);
    // Only a box as wide as the room reaches the trinket on the far side.
    assert_eq!(last(&run(&desk, "--room 44,50 --at 0,215 --inputs 40"), &["x", "trinkets"]), json!([0, 1]));
}

#[test]
fn the_first_intermission_has_a_companion() {
    let start = run(&checkout(), "--intermission=1:victoria --inputs 1");
    assert_eq!(last(&start, &["room_x", "crew", "companion"]), json!([41, 1, [76, 161]]));
}

#[test]
fn each_engine_loads_a_save_in_its_own_way() {
    let desk = checkout();
    let save = text_of("tests/fixtures/qsave.vvv")
        .replace("<saverx>100", "<saverx>43")
        .replace("<savery>100", "<savery>56")
        .replace("<finalmode>0", "<supercrewmate>1</supercrewmate><scmprogress>2</scmprogress><finalmode>1")
        .replace("<companion>0", "<companion>11");
    desk.write("qsave.vvv", save);
    let first =
        |on: &str| last(&run(&desk, &format!("--from-save qsave.vvv --on {on} --inputs 1")), &["sprite", "companion"]);
    // The save faces left, which 2.2 ignores. Only 2.3 puts the companion at the player's side.
    assert_eq!(
        ["2.2", "2.3", "2.4"].map(first),
        [json!([1, [10, 177]]), json!([4, [200, 177]]), json!([4, [10, 177]])]
    );
}

#[test]
fn the_suicide_key_works_in_no_death_mode_only_on_2_2() {
    let outcomes =
        checkout().run("diff game --new-game --no-death-mode --inputs '5 1K 5' --on 2.2,2.3,2.4 --format json");
    assert_eq!(outcomes.column("outcome"), json!(["died", "survived", "survived"]));
}

#[test]
fn no_death_mode_finishes_at_its_results() {
    let desk = checkout();
    desk.edit(&format!("{SOURCES}/Scripts.cpp"), r#""endcutscene()","#, r#""gamestate(3520)","#);
    assert_eq!(run(&desk, "--new-game --no-death-mode --inputs 60")["outcome"], "finished");
    assert_eq!(run(&desk, "--new-game --inputs 60")["outcome"], "unmodelled");
}

#[test]
fn the_games_own_room_numbers_are_not_taken_for_other_rooms() {
    checkout().run("run game --room 113,105 --at 0,0 --inputs 1").refuses("so it is 13,5");
}

#[test]
fn scripts_and_towers_that_cannot_be_read_name_their_line() {
    let flaws = [
        ("Scripts.cpp", "\"endtext\",", "endtext,", "Scripts.cpp: line 19: expected a line of script"),
        ("Tower.cpp", "12,12,", "12,l2,", "Tower.cpp: line 700: expected a tile number"),
        ("Tower.cpp", "0,0,", "", "Tower.cpp: line 3: this tower has"),
    ];
    for (file, from, to, error) in flaws {
        let desk = checkout();
        desk.edit(&format!("{SOURCES}/{file}"), from, to);
        desk.run("rooms game").refuses(error);
    }
}
