//! The reader of the game's source, on a miniature that has the same shape and none of its rooms.

use serde_json::json;

use crate::support::{Desk, OUR_SHEETS};

const OVERWORLD: &str = "game/desktop_version/src/Otherlevel.cpp";

fn checkout() -> Desk {
    let desk = Desk::new();
    desk.copy("tests/fixtures/source", "game");
    desk.copy("spritesheets/sprites.png", "game/mobile_version/data/bitmapsprites.png");
    desk
}

#[test]
fn a_checkout_gives_rooms_sheets_and_its_version() {
    let desk = checkout();
    desk.write("game/.git/HEAD", "ref: refs/heads/master\n");
    desk.write("game/.git/packed-refs", "0123abcd0123abcd refs/heads/master\n");
    let output = desk.run("diff game --room doorstep --at 100,177 --inputs 20R").exits(0);
    output
        .says("VVVVVV source 9.8.7, commit 0123abcd")
        .says("bitmapsprites.png")
        .says("dies on 2.0, 2.1, amask and lives on 2.2, 2.3, 2.4");
}

#[test]
fn rooms_are_listed_filtered_and_suggested() {
    let desk = checkout();
    let rooms = desk.run("rooms game --differing --format json").json();
    assert_eq!((rooms["rooms"].as_array().unwrap().len(), &rooms["rooms"][0]["name"]), (1, &json!("Doorstep")));
    desk.run("rooms game 'LAST STOP'").says("44,51 Lsat Stop (Last Stop)");
    desk.run("rooms game --format csv").says("4,0,The Tower,0,,a tower (The Tower)");
    desk.run("run game --room 'Bel Jar' --at 0,0 --inputs 1").refuses("did you mean `Bell Jar`?");
}

#[test]
fn the_story_decides_how_a_room_is_built() {
    let desk = checkout();
    let ending = |story: &str| {
        let result = &desk
            .run(&format!("diff game --room 0,0 --at 200,177 --inputs 15R --on 2.4 --format json {story}"))
            .json()["results"][0];
        (result["outcome"].clone(), result["at"][0].clone())
    };
    assert_eq!(ending("").0, "unmodelled");
    assert_eq!(
        [ending("--flag 4"), ending("--time-trial")],
        [(json!("survived"), json!(281)), (json!("survived"), json!(222))]
    );
    let over_the_spike = |mode: &str| {
        desk.run(&format!("diff game --room 0,0 --at 40,177 --inputs 12R --on 2.4 --format json {mode}"))
            .column("outcome")
    };
    assert_eq!([over_the_spike(""), over_the_spike("--no-death-mode")], [json!(["died"]), json!(["survived"])]);
}

#[test]
fn a_save_gives_the_start_and_the_story() {
    let desk = checkout();
    desk.copy("tests/fixtures/qsave.vvv", "qsave.vvv");
    assert_eq!(
        desk.run("diff game --from-save qsave.vvv --inputs 15R --on 2.4 --format json").exits(0).column("at"),
        json!([[281, 177]])
    );
    desk.edit("qsave.vvv", "<companion>0", "<companion>6");
    assert_eq!(
        desk.run("diff game --from-save qsave.vvv --inputs 15R --on 2.4 --format json").column("at"),
        json!([[281, 177]])
    );
}

#[test]
fn what_a_checkout_lacks_ends_a_run_by_name() {
    let desk = checkout();
    desk.run("run game --room 3,0 --at 300,177 --inputs 9R --ignore-events")
        .exits(3)
        .says("unmodelled, frame 3: a tower");
    desk.run("run game --room foundry --at 170,177 --inputs '9R 9 1E'")
        .exits(3)
        .says("the map of the main game's teleporters");
}

#[test]
fn an_emitter_emits_on_its_period() {
    let trace = checkout().run("run game --room foundry --at 0,177 --inputs 16 --format csv").out;
    let enemies: Vec<usize> = trace.lines().skip(1).map(|row| row.matches(':').count() / 2).collect();
    assert_eq!(enemies, [&[2; 14][..], &[3; 2]].concat());
}

#[test]
fn every_exported_room_plays_the_same() {
    let desk = checkout();
    for room in ["0,0", "1,0", "2,0", "3,0", "13,11", "44,51"] {
        desk.run(&format!("rooms game {room} --export one.room")).exits(0);
        let trace = |level: &str| {
            desk.run(&format!(
                "run {level} --room {room} --at 90,150 --inputs '9R 1F 9L 1K 35 5R' --keep-going --format csv"
            ))
            .out
        };
        assert!(trace("game").lines().count() > 10);
        assert_eq!(
            trace("one.room").lines().take(12).collect::<Vec<_>>(),
            trace("game").lines().take(12).collect::<Vec<_>>(),
            "{room}"
        );
    }
}

#[test]
fn source_that_cannot_be_read_names_its_file_and_line() {
    let flaws = [
        ("1, 2, 3); // an", "99, 2, 3); // an", "a type of entity that the game does not have"),
        ("obj.createblock(0, 240", "obj.summon(0, 240", "`obj.summon`"),
        ("!obj.flags[4]", "!game.weather", "`game.weather`"),
        ("game.nodeathmode ? 0 : 6;", "game.nodeathmode ? 0 ; 6;", "expected `:`"),
        ("80,80,80", "80,8o,80", "a tile number"),
        ("i++)", "i+=0)", "does not come to an end"),
    ];
    for (from, to, cause) in flaws {
        let desk = checkout();
        let line = 1 + desk.text(OVERWORLD).split(from).next().unwrap().matches('\n').count();
        desk.edit(OVERWORLD, from, to);
        let error = desk.run(&format!("rooms game {OUR_SHEETS} --time-trial")).exits(2).warns(cause).err;
        assert!((line..line + 3).any(|line| error.contains(&format!("Otherlevel.cpp: line {line}: "))), "{error}");
    }
}

#[test]
fn half_a_room_is_never_read() {
    let desk = checkout();
    let whole = desk.text(OVERWORLD);
    desk.edit(OVERWORLD, "80,80,80,", "");
    desk.run("rooms game").refuses("room 0,0 has 1197 tiles");
    desk.write(OVERWORLD, &whole[..whole.len() / 2]);
    desk.run("rooms game").refuses("Otherlevel.cpp: line ");
}
