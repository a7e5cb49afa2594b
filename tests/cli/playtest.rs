//! Small levels of our own, one for each kind of finding.

use serde_json::{Value, json};

use crate::support::{Desk, OUR_SHEETS, Output, conveyor_trap, finish, level};

/// A row of rooms of solid wall, out of which a test cuts what it needs. Places are tiles of the whole map.
#[derive(Clone)]
struct Map {
    rooms: usize,
    tiles: Vec<u16>,
    entities: String,
    script: String,
}

const WALL: u16 = 80;
const SPIKE: u16 = 8;
const CEILING_SPIKE: u16 = 9;

impl Map {
    /// A hall through two rooms, with its floor at row 25, the start at its left and a crewmate at its right.
    fn hall() -> Self {
        let solid = Self { rooms: 3, tiles: vec![WALL; 3 * 1200], entities: String::new(), script: String::new() };
        solid.fill([1, 10, 78, 24], 0).put(16, [2, 22], "").put(15, [70, 22], "")
    }

    fn fill(mut self, [left, top, right, bottom]: [usize; 4], tile: u16) -> Self {
        (top..=bottom).for_each(|row| self.tiles[row * self.rooms * 40..][left..=right].fill(tile));
        self
    }

    fn put(mut self, kind: u8, [x, y]: [usize; 2], rest: &str) -> Self {
        let (attributes, text) = rest.split_once('>').unwrap_or((rest, ""));
        self.entities += &format!("<edentity x=\"{x}\" y=\"{y}\" t=\"{kind}\" {attributes}>{text}</edentity>\n");
        self
    }

    /// A script box from floor to ceiling.
    fn script_box(self, column: usize, name: &str) -> Self {
        self.put(19, [column, 10], &format!("p1=\"1\" p2=\"15\">{name}"))
    }

    fn scripts(self, script: &str) -> Self {
        Self { script: script.into(), ..self }
    }

    fn text(&self) -> String {
        let Self { rooms, entities, script, .. } = self;
        let tiles: String = self.tiles.iter().map(|tile| format!("{tile},")).collect();
        format!(
            "<?xml version=\"1.0\" ?>\n<MapData version=\"2\"><Data><mapwidth>{rooms}</mapwidth><mapheight>1</mapheight>\
             <contents>{tiles}</contents><edEntities>{entities}</edEntities><levelMetaData>\
             <edLevelClass tileset=\"0\" enemytype=\"2\">Porch</edLevelClass></levelMetaData>\
             <script>{script}</script></Data></MapData>"
        )
    }

    fn playtest(&self, more: &str) -> Output {
        let desk = Desk::new();
        desk.write("a.vvvvvv", self.text());
        desk.run(&format!("playtest a.vvvvvv {OUR_SHEETS} {more}"))
    }
}

/// The kind, the room and the targets of each finding.
fn findings(output: &Output) -> Value {
    let json = output.json();
    json["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| json!([found["kind"], found["room"], found["targets"]]))
        .collect()
}

const ON_2_4: &str = "--on 2.4 --format json";

/// A terminal sets the flag with which a script box removes the token that blocks a low passage.
fn gated() -> Map {
    let hall = Map::hall().fill([50, 10, 56, 21], WALL).put(13, [53, 23], "p1=\"3\" p2=\"23\"");
    let hall =
        hall.put(18, [20, 22], ">open").script_box(44, "gate").put(9, [30, 10], "").put(10, [10, 23], "p1=\"1\"");
    hall.scripts("open:|say(1)|Open.|flag(1,on)|gate:|ifflag(1,clear)|clear:|destroy(warptokens)|")
}

#[test]
fn a_sound_level_is_won_on_every_version_through_its_scripts_and_gets_a_few_lines() {
    let desk = Desk::new();
    desk.write("a.vvvvvv", gated().text());
    let output = desk.run(&format!("playtest a.vvvvvv {OUR_SHEETS} --format json")).exits(0);
    assert_eq!((output.column("winnable"), findings(&output)), (json!(["yes", "yes", "yes", "yes", "yes"]), json!([])));
    for result in output.json()["results"].as_array().unwrap() {
        desk.write("win.txt", result["inputs"].as_str().unwrap());
        let on = result["target"].as_str().unwrap();
        let replay =
            desk.run(&format!("diff a.vvvvvv {OUR_SHEETS} --on {on} --inputs win.txt --keep-going --format json"));
        assert_eq!(
            (replay.column("outcome"), &result["trinkets"][0]["reachable"]),
            (json!(["finished"]), &json!("yes"))
        );
    }
    let text = gated()
        .playtest("--on 2.2,2.4")
        .says("Can be won on 2.2, 2.4. No problems found.")
        .says("yes 1 of 1 1 of 1 2 of 2");
    assert!(text.out.lines().count() < 10, "{}", text.out);
}

#[test]
fn a_cut_way_is_proved_and_named() {
    let walled = Map::hall().fill([60, 10, 60, 24], WALL).fill([90, 10, 99, 24], 0).put(9, [95, 20], "");
    let output = walled.playtest(ON_2_4).exits(1).says("no way leads on to the crewmate");
    assert_eq!(output.column("winnable"), json!(["no"]));
    assert_eq!(findings(&output), json!([["unwinnable", [1, 0], ["2.4"]], ["unreachable", [2, 0], ["2.4"]]]));
    output.says("No way leads into room 2,0");

    let spiked = Map::hall().fill([45, 10, 55, 21], WALL).fill([50, 24, 50, 24], SPIKE);
    assert_eq!(spiked.playtest(ON_2_4).exits(1).column("winnable"), json!(["no"]));
    let lonely = Map { entities: String::new(), ..Map::hall() }.put(16, [2, 22], "");
    lonely.playtest("--on 2.4").exits(1).says("Cannot be won on 2.4").says("no crewmate to rescue");
}

#[test]
fn a_way_that_only_a_script_opens_is_not_called_cut() {
    let walled = Map::hall().fill([60, 10, 60, 24], WALL).script_box(20, "jump");
    let lift =
        "jump:|say(-1)|text(1,0,0,4)|say(4)|gotoroom(1,0)|gotoposition(200,170,0)|loadscript(stop)|text(1,0,0,4)|";
    assert_eq!(walled.scripts(lift).playtest(ON_2_4).column("winnable"), json!(["yes"]));
}

#[test]
fn a_death_loop_is_found_on_the_version_that_has_it() {
    let desk = Desk::new();
    let crewmate = "<edEntities><edentity x=\"30\" y=\"22\" t=\"15\"></edentity>";
    desk.write("a.vvvvvv", conveyor_trap().replace("<edEntities>", crewmate));
    let output =
        desk.run(&format!("playtest a.vvvvvv {OUR_SHEETS} --on 2.2,2.3,2.4 --format json --save out")).exits(1);
    assert_eq!(findings(&output), json!([["death-loop", [0, 0], ["2.3"]]]));
    desk.run("diff out/1-death-loop.strat").exits(0).says("a death loop from frame");
    desk.run("diff out/win-2.4.strat").exits(0).says("finished");
    assert!(desk.read("out/1-death-loop.png").starts_with(b"\x89PNG"));
}

#[test]
fn a_start_in_a_wall_or_on_spikes_is_found() {
    Map::hall()
        .fill([1, 22, 4, 24], WALL)
        .playtest("--on 2.4")
        .exits(1)
        .says("Bad start in room 0,0")
        .says("inside a wall");
    Map::hall().fill([2, 24, 3, 24], SPIKE).playtest("--on 2.4 --time-limit 1").exits(1).says("starts on spikes");
}

#[test]
fn a_pit_with_a_checkpoint_and_no_way_out_is_a_point_of_no_return() {
    let cell =
        Map::hall().fill([90, 10, 99, 24], 0).put(10, [92, 23], "p1=\"1\"").put(13, [20, 10], "p1=\"95\" p2=\"20\"");
    assert_eq!(findings(&cell.playtest(ON_2_4).exits(1)), json!([["dead-end", [2, 0], ["2.4"]]]));
    // With no checkpoint in it, the suicide key is the way out.
    let harmless = Map::hall().fill([90, 10, 99, 24], 0).fill([90, 10, 99, 10], CEILING_SPIKE).put(
        13,
        [20, 10],
        "p1=\"95\" p2=\"20\"",
    );
    assert_eq!(findings(&harmless.playtest(ON_2_4).exits(0)), json!([]));
}

#[test]
fn a_room_of_too_many_spikes_overflows_2_2_alone() {
    let spiky = Map::hall().fill([0, 0, 39, 8], SPIKE).fill([0, 26, 39, 29], SPIKE);
    assert_eq!(
        findings(&spiky.playtest("--on 2.2,2.4 --format json").exits(1)),
        json!([["overflow", [0, 0], ["2.2"]]])
    );
}

#[test]
fn scripts_that_never_end_are_found() {
    let with = |script: &str| Map::hall().put(19, [20, 10], "p1=\"1\" p2=\"1\">spin").scripts(script);
    let output = with("spin:|iftrinkets(0,spin)|flash|").playtest("--on 2.2,2.4").exits(1);
    output.says("and so hangs the game").says("until the game stops it");
    with("spin:|delay(3)|iftrinkets(0,spin)|flash|").playtest("--on 2.4").exits(1).says("never gets control back");
}

#[test]
fn mistakes_in_scripts_are_found_by_reading() {
    let scripts = "hello:|ifflag(7,later)|setfont(a)|dealy(5)|later:|flash|spare:|flash|";
    let output = Map::hall()
        .script_box(10, "hello")
        .script_box(50, "helo")
        .scripts(scripts)
        .playtest("--on 2.2,2.4 --format json");
    let both = json!(["2.2", "2.4"]);
    assert_eq!(
        findings(&output),
        json!([
            ["missing-script", [1, 0], both],
            ["unknown-command", [0, 0], both],
            ["unknown-command", [0, 0], ["2.2"]],
            ["flag-never-set", [0, 0], both],
            ["unused-script", null, both]
        ])
    );
    assert!(!output.exits(1).says("did you mean `hello`").err.contains("helo"));
}

/// A passage three tiles high, blocked by an enemy that cannot move.
fn guarded(desk: &Desk) {
    desk.run("sheet bake spritesheets --harmless 36-39 --output harmless.png").exits(0);
    let passage = Map::hall().fill([18, 10, 25, 21], WALL).put(1, [21, 23], "p1=\"0\"");
    desk.write("a.vvvvvv", passage.text());
    desk.write("a/graphics/sprites.png", desk.read("harmless.png"));
}

#[test]
fn a_way_through_a_harmless_enemy_is_called_out_and_so_is_the_sheet_that_closes_it() {
    let desk = Desk::with_examples();
    guarded(&desk);
    let output =
        finish(desk.command("playtest a.vvvvvv --on 2.2,2.4 --format json").env("V6HIT_DATA", "spritesheets")).exits(1);
    assert_eq!(output.column("winnable"), json!(["undecided", "yes"]));
    assert_eq!(findings(&output), json!([["version-split", [0, 0], ["2.2"]], ["harmless-enemy", [0, 0], ["2.4"]]]));
    output.says("do not load the sheet");
}

#[test]
fn a_way_that_depends_on_a_switch_names_it() {
    // A script box with no width can be touched only before 2.3.
    let gate = Map::hall().fill([50, 10, 56, 21], WALL).put(13, [53, 23], "p1=\"3\" p2=\"23\"");
    let gate = gate.put(19, [44, 10], "p1=\"0\" p2=\"15\">clear").scripts("clear:|destroy(warptokens)|");
    let output = gate.playtest("--on 2.2,2.4 --format json").exits(1).says("the switch empty-boxes-never-touch");
    assert_eq!(findings(&output), json!([["version-split", [1, 0], ["2.4"]]]));
}

#[test]
fn a_record_accepts_what_is_on_purpose_and_fails_on_any_change() {
    let desk = Desk::with_examples();
    guarded(&desk);
    desk.edit(
        "a.vvvvvv",
        "</edEntities>",
        "<edentity x=\"8\" y=\"10\" t=\"19\" p1=\"1\" p2=\"1\">gone</edentity></edEntities>",
    );
    let run = |more: &str| {
        finish(desk.command(&format!("playtest a.vvvvvv --on 2.4 {more}")).env("V6HIT_DATA", "spritesheets"))
    };
    run("--record").exits(0).says("Missing script").warns("Wrote a.playtest");
    assert!(
        desk.text("a.playtest")
            .starts_with("v6hit playtest 2\nwinnable 2.4\nharmless 2.4 0,0 168,184\naccept 2.4 missing-script")
    );
    run("").exits(0).says("No problems found").says("The record accepts 1 finding");
    // The recorded route wins before any exploring is done.
    assert_eq!(run("--time-limit 0 --format json").column("winnable"), json!(["yes"]));

    desk.edit("a.vvvvvv", ">gone<", "><");
    run("").exits(1).says("accepts a finding that is gone");
    desk.write("a/graphics/sprites.png", desk.read("spritesheets/sprites.png"));
    run("--time-limit 1").exits(1).says("was harmless, and now kills").says("now no win was found");
    desk.edit("a.playtest", "winnable", "winable");
    run("").refuses("a.playtest: line 2");
}

#[test]
fn rooms_draws_the_map_with_what_was_reached() {
    let desk = Desk::new();
    desk.write("a.vvvvvv", Map::hall().fill([90, 10, 99, 24], 0).text());
    let blue_in_each_room = |more: &str| {
        desk.run(&format!("rooms a.vvvvvv {OUR_SHEETS} --picture map.png {more}")).exits(0);
        let image = lodepng::decode32(desk.read("map.png")).unwrap();
        let row = &image.buffer[(36 + 160) * image.width..][..image.width];
        [0, 1, 2].map(|room| row[12 + room * 320 + 100].b > 60)
    };
    assert_eq!((blue_in_each_room(""), blue_in_each_room("--time-limit 0")), ([true, true, false], [false; 3]));
}

#[test]
fn a_won_level_is_rated_and_a_box_that_the_win_passes_by_is_a_skip() {
    let desk = Desk::new();
    let things = "<edentity x=\"20\" y=\"22\" t=\"10\" p1=\"1\"></edentity>\
                  <edentity x=\"30\" y=\"22\" t=\"15\" p1=\"0\"></edentity>\
                  <edentity x=\"60\" y=\"2\" t=\"13\" p1=\"66\" p2=\"2\"></edentity>\
                  <edentity x=\"38\" y=\"2\" t=\"19\" p1=\"1\" p2=\"1\">gate</edentity>";
    desk.write("a.vvvvvv", level(things, "gate:|destroy(warptokens)|flag(1,on)|"));
    let command = format!("playtest a.vvvvvv {OUR_SHEETS} --on 2.4");
    let rated = desk.run(&format!("{command} --format json")).json()["difficulty"].take();
    let stretches = rated["stretches"].as_array().unwrap();
    assert_eq!(stretches.last().unwrap()["to"], "a crewmate");
    assert!(stretches.iter().all(|stretch| stretch["easiest"]["odds"].as_f64() > Some(0.9)), "{rated}");
    desk.run(&command)
        .says("every stretch between checkpoints has an easy way")
        .says("A win can skip the box of script `gate`");
    assert!(desk.run(&format!("{command} --no-difficulty --format json")).json()["difficulty"].is_null());
}
