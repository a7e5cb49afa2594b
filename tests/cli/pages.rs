//! Pictures, and what pages hold. The studio's tests drive the pages in a browser.

use serde_json::{Value, json};

use crate::support::{Desk, ENEMY, OUR_SHEETS, finish, level};

const HOSTILE: &str = "=</script><img src=x onerror=\"document.title='run'\">\x1b[2J@DATA@";

fn has_colour(desk: &Desk, file: &str, [r, g, b]: [u8; 3]) -> bool {
    lodepng::decode24(desk.read(file))
        .unwrap()
        .buffer
        .iter()
        .filter(|pixel| (pixel.r, pixel.g, pixel.b) == (r, g, b))
        .count()
        > 12 * 12
}

#[test]
fn every_picture_shows_more_than_its_legend() {
    const ORANGE: [u8; 3] = [0xe6, 0x9f, 0];
    let desk = Desk::new();
    let commands = [
        "diff example:hidden-halo --picture",
        "diff example:hidden-halo --still",
        "diff example:grid-model --still",
        "sheet inspect example:spritesheets --picture",
        "sheet offsets example:spritesheets --enemy 24 --picture",
        "models example:spritesheets --cells 24 --picture",
    ];
    for command in commands {
        desk.run(&format!("{command} a.png")).exits(0);
        assert!(has_colour(&desk, "a.png", ORANGE), "{command}");
    }
    desk.run("boxes draw example:fencer.boxes example:spritesheets --picture a.png").exits(0);
    assert!(has_colour(&desk, "a.png", [0x56, 0xb4, 0xe9]));
}

#[test]
fn the_animation_keeps_the_games_time() {
    let desk = Desk::new();
    desk.run("diff example:hidden-halo --animation a.gif").exits(0);
    let gif = desk.read("a.gif");
    let delays: Vec<u16> = gif::Decoder::new(&gif[..]).unwrap().into_iter().map(|frame| frame.unwrap().delay).collect();
    assert_eq!((delays.len(), delays[..50].iter().sum::<u16>()), (53, 170));
}

#[test]
fn tile_art_is_used_when_it_is_there() {
    let desk = Desk::with_examples();
    desk.write("a.vvvvvv", level("", ""));
    let picture = || {
        desk.run("diff a.vvvvvv --sprites spritesheets --inputs 5R --picture a.png").exits(0);
        lodepng::decode24(desk.read("a.png"))
            .unwrap()
            .buffer
            .iter()
            .any(|pixel| pixel.g > 140 && pixel.r < 20 && pixel.b < 30)
    };
    assert!(!picture());
    desk.png("spritesheets/tiles.png", (320, 240), |_, _| [0, 255, 0, 255]);
    assert!(picture());
}

fn hostile_desk() -> Desk {
    let desk = Desk::new();
    let name = HOSTILE.replace('<', "&lt;").replace('\x1b', "&#27;");
    desk.write("a.vvvvvv", level(ENEMY, "").replace("Caf\u{e9}", &name).replace(">Test<", &format!(">{name}<")));
    desk
}

#[test]
fn a_room_name_stays_text_in_a_terminal_and_in_csv() {
    let desk = hostile_desk();
    for command in ["rooms", "audit", "diff --inputs 5R"] {
        let output = finish(desk.command(&format!("{command} a.vvvvvv {OUR_SHEETS}")).env("CLICOLOR_FORCE", "1"))
            .says("</script>");
        assert!(!output.out.contains("\x1b[2J"), "{command}");
    }
    let csv = desk.run(&format!("rooms a.vvvvvv {OUR_SHEETS} --format csv")).out;
    assert!(csv::Reader::from_reader(csv.as_bytes()).records().next().unwrap().unwrap()[2].starts_with("'=</script>"));
}

#[test]
fn a_page_stands_alone_and_names_cannot_end_its_data() {
    let desk = hostile_desk();
    desk.run(&format!("audit a.vvvvvv {OUR_SHEETS} --html a.html")).exits(0);
    let page = desk.text("a.html");
    assert!(!page.contains("http:") && !page.contains("https:") && !page.contains("<img"));
    assert_eq!(
        data_of(&page)["report"]["items"][0]["title"],
        format!("Room 0,0 \"{HOSTILE}\" (1,1 in the editor): 1 enemy")
    );
}

fn data_of(page: &str) -> Value {
    let data = page.split_once(r#"type="application/json">"#).unwrap().1;
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn a_surveys_page_has_every_targets_route_and_each_command_replays_it() {
    let desk = Desk::new();
    desk.run("survey example:hidden-halo --on 2.0,2.2 --html a.html");
    let report = &data_of(&desk.text("a.html"))["report"];
    let recordings = report["recordings"].as_array().unwrap();
    assert_eq!(report["items"][0]["recordings"], json!([0, 1]));
    for recording in recordings {
        let (command, inputs) = recording["rows"][1]["text"].as_str().unwrap().split_once(" --inputs ").unwrap();
        desk.write("inputs.txt", inputs.trim_matches('"'));
        let replayed =
            desk.run(&format!("{} --inputs inputs.txt --format json", command["v6hit ".len()..].replace('"', "'")));
        for run in recording["summaries"].as_array().unwrap() {
            let on = usize::from(run["label"] == "2.2");
            assert_eq!(replayed.column("outcome")[on], run["outcome"], "{command}");
            assert_eq!(replayed.column("frame")[on], run["frames"], "{command}");
        }
    }
}
