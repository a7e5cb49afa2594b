//! Pictures, and the page in a real browser.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Desk, ENEMY, OUR_SHEETS, finish, lacks, level};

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

/// Opens a page in Chromium, runs `script` once it has loaded, and returns what that returns.
fn in_browser(desk: &Desk, page: &str, script: &str) -> Value {
    let probe = format!(
        "<script>const errors = []; addEventListener('error', (event) => errors.push(event.message));
         addEventListener('load', () => setTimeout(() => {{
           const $ = (selector) => document.querySelector(selector), result = (() => {{ {script} }})();
           document.body.textContent = 'RESULT' + encodeURIComponent(JSON.stringify(errors.length ? errors : result)) + 'END';
         }}, 200));</script></head>"
    );
    desk.write("probe.html", desk.text(page).replacen("</head>", &probe, 1));
    let flags = "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --virtual-time-budget=5000 --dump-dom";
    let mut browser = Command::new("chromium");
    browser
        .args(flags.split_whitespace())
        .arg(format!("--user-data-dir={}", desk.path("profile").display()))
        .arg(desk.path("probe.html"));
    let dom = finish(&mut browser).out;
    let encoded =
        dom.rsplit_once("RESULT").and_then(|(_, rest)| rest.split_once("END")).unwrap_or_else(|| panic!("{dom}")).0;
    let mut parts = encoded.split('%');
    let first = parts.next().unwrap().as_bytes().to_vec();
    let bytes = parts.fold(first, |bytes, part| {
        [&bytes[..], &[u8::from_str_radix(&part[..2], 16).unwrap()], &part.as_bytes()[2..]].concat()
    });
    serde_json::from_slice(&bytes).unwrap()
}

#[test]
fn the_scrubber_moves_the_picture() {
    if lacks("chromium") {
        return;
    }
    let desk = Desk::new();
    desk.run("diff example:hidden-halo --html a.html").exits(0);
    assert!(!desk.text("a.html").contains("http:") && !desk.text("a.html").contains("https:"));
    let script = "const opened = $('#frame').textContent, before = $('canvas').toDataURL();
        $('#scrubber').value = 7; $('#scrubber').dispatchEvent(new Event('input'));
        return [opened, $('#frame').textContent, before !== $('canvas').toDataURL(), document.querySelectorAll('canvas').length, $('#still').naturalWidth > 0];";
    assert_eq!(in_browser(&desk, "a.html", script), json!(["Frame 39 of 52: R", "Frame 7 of 52: RF", true, 2, true]));
}

#[test]
fn the_map_clicks_through_and_names_stay_text() {
    if lacks("chromium") {
        return;
    }
    let desk = hostile_desk();
    desk.run(&format!("audit a.vvvvvv {OUR_SHEETS} --html a.html")).exits(0);
    let script = "const headings = [1, 0].map((room) => { document.querySelectorAll('.map button')[room].click(); return $('#heading').textContent; });
        return [headings, document.title, document.querySelectorAll('img').length];";
    assert_eq!(
        in_browser(&desk, "a.html", script),
        json!([
            ["Room 1,0", format!("Room 0,0 \"{HOSTILE}\": 1 enemy")],
            format!("v6hit audit: {}", HOSTILE.replace('\u{1b}', " ")),
            1
        ])
    );
}
