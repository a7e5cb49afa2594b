use std::io::Write;

use serde_json::json;

use crate::support::{Desk, ENEMY, OUR_SHEETS, level, repository};

/// A 32x32 PNG of any colour type, depth and interlacing, in which every sample of a pixel is `sample(x)`.
fn raw_png(
    colour_type: u8,
    depth: u8,
    is_interlaced: bool,
    extra: &[(&[u8; 4], &[u8])],
    pixel: impl Fn(usize) -> Vec<u16>,
) -> Vec<u8> {
    const ADAM7: [[usize; 4]; 7] =
        [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];
    let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    for [left, top, across, down] in if is_interlaced { &ADAM7[..] } else { &[[0, 0, 1, 1]] }.iter().copied() {
        let samples = (left..32).step_by(across).flat_map(&pixel);
        let bits: Vec<u8> =
            samples.flat_map(|sample| (0..depth).rev().map(move |bit| (sample >> bit & 1) as u8)).collect();
        let row: Vec<u8> =
            bits.chunks(8).map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | bit) << (8 - bits.len())).collect();
        (top..32).step_by(down).for_each(|_| packed.write_all(&[&[0], &row[..]].concat()).unwrap());
    }
    let (header, data) =
        ([0, 0, 0, 32, 0, 0, 0, 32, depth, colour_type, 0, 0, is_interlaced.into()], packed.finish().unwrap());
    png_of(&[&[(b"IHDR", &header[..])], extra, &[(b"IDAT", &data[..]), (b"IEND", &[][..])]].concat())
}

pub fn png_of(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    chunks.iter().fold(b"\x89PNG\r\n\x1a\n".to_vec(), |png, (name, data)| {
        let mut sum = flate2::Crc::new();
        sum.update(&[&name[..], data].concat());
        [&png[..], &(data.len() as u32).to_be_bytes(), &name[..], data, &sum.sum().to_be_bytes()].concat()
    })
}

#[test]
fn every_kind_of_png_keeps_the_colour_of_its_transparent_pixels() {
    let desk = Desk::new();
    for is_interlaced in [false, true] {
        for (colour_type, depths) in
            [(0, &[1, 2, 4, 8, 16][..]), (2, &[8, 16]), (3, &[1, 2, 4, 8]), (4, &[8, 16]), (6, &[8, 16])]
        {
            for &depth in depths {
                // Eight columns are white and transparent, and the rest black and opaque.
                let white = u16::MAX >> (16 - depth);
                let pixel = |x: usize| {
                    let (shade, alpha) = if x < 8 { (white, 0) } else { (0, white) };
                    match colour_type {
                        0 => vec![shade],
                        2 => vec![shade; 3],
                        3 => vec![u16::from(x >= 8)],
                        4 => vec![shade, alpha],
                        _ => vec![shade, shade, shade, alpha],
                    }
                };
                let key = white.to_be_bytes().repeat(if colour_type == 2 { 3 } else { 1 });
                let extra: &[(&[u8; 4], &[u8])] = match colour_type {
                    0 | 2 => &[(b"tRNS", &key)],
                    3 => &[(b"PLTE", &[255, 255, 255, 0, 0, 0]), (b"tRNS", &[0])],
                    _ => &[],
                };
                desk.write("a.png", raw_png(colour_type, depth, is_interlaced, extra, pixel));
                let counts = desk.run("sheet inspect a.png --format csv").out;
                assert_eq!(
                    counts, "cell,any_rgb,red,amask\n0,256,0,768\n",
                    "type {colour_type}, depth {depth}, interlaced {is_interlaced}"
                );
            }
        }
    }
}

#[test]
fn inspect_counts_each_class() {
    let desk = Desk::new();
    desk.copy("tests/fixtures/version-1/classes.png", "a.png");
    desk.run("sheet inspect a.png --format csv --classes").says("0,40,8,40,8,8,8,16,8");
    desk.run("sheet inspect a.png --format csv --sdl-rounding sdl3").says("0,40,16,40");
}

/// Reads the game's own sheet, which is not ours to ship.
#[test]
#[ignore = "needs ../shared"]
fn the_stock_sheet_has_the_published_figures_with_shared_data() {
    let stock = repository("../shared/samples/stock/sprites.png");
    let counts = Desk::new().run(&format!("sheet inspect '{}' --format json", stock.display())).json();
    let disputed = counts["cells"].as_array().unwrap().iter().filter(|cell| cell["hidden"] != 0).count();
    assert_eq!(
        (&counts["total"]["hidden"], disputed, &counts["cells"][172]["red"], &counts["cells"][172]["any_rgb"]),
        (&json!(7665), 65, &json!(416), &json!(824))
    );
}

#[test]
fn the_fix_that_audit_gives_works() {
    let desk = Desk::with_examples();
    desk.write("sprites.png", desk.read("spritesheets/sprites.png"));
    for room in ["friendly-ghost", "hidden-halo"] {
        let audit = desk.run(&format!("audit rooms/{room}.room --format json --exit-code")).exits(1).json();
        desk.run(audit["enemies"][0]["fix"].as_str().unwrap().trim_start_matches("v6hit")).exits(0);
        desk.run(&format!("audit rooms/{room}.room --sprites baked.png --exit-code"))
            .exits(0)
            .says("the same on every version");
        desk.run("sheet diff sprites.png baked.png --exit-code")
            .exits(1)
            .says("any-rgb: cell 2")
            .says("The look is the same");
    }
    desk.run("sheet bake sprites.png --uniform --output sprites.png").refuses("will not be overwritten");
}

#[test]
fn one_command_fixes_the_whole_level_and_changes_nothing_on_the_latest_version() {
    let desk = Desk::new();
    // On this sheet the rules disagree about the player and about many enemies, in both modes.
    desk.copy("tests/conformance/enemies.vvvvvv", "my level.vvvvvv");
    for file in ["sprites.png", "flipsprites.png"] {
        desk.copy(&format!("tests/conformance/{file}"), &format!("art/{file}"));
    }
    let audit =
        |sheets: &str| desk.run(&format!("audit 'my level.vvvvvv' --sprites {sheets} --format json --exit-code"));
    let before = audit("art").exits(1).json();
    desk.run(&before["fix"].as_str().unwrap().trim_start_matches("v6hit").replace('"', "'"))
        .exits(0)
        .warns("every enemy is the same");
    let after = audit("fixed").exits(0).json();
    assert!(
        after["fix"].is_null() && after["enemies"].as_array().unwrap().iter().all(|enemy| enemy["cause"].is_null())
    );
    let changes = desk.run("sheet diff art fixed --format json").json();
    assert_eq!((&changes["rules"][1], &changes["same_look"]), (&json!({"rule": "red", "cells": []}), &json!(true)));
}

#[test]
fn audit_leads_with_what_differs_and_only_counts_ordinary_enemies() {
    let desk = Desk::new();
    desk.write("a.vvvvvv", level(ENEMY, ""));
    let run = |more: &str| desk.run(&format!("audit a.vvvvvv {OUR_SHEETS} {more}"));
    assert!(!run("").says("1 enemy: 1 lethal, the same on every version").out.contains("Cells 36-39"));
    run("--all").says("Cells 36-39");
    let ghost = desk.run("audit example:friendly-ghost").says("harmless on some versions and lethal on others").out;
    assert_eq!(ghost.matches("v6hit ").count(), 1);
}

#[test]
fn audit_says_which_frames_and_which_part_kill() {
    let desk = Desk::with_examples();
    desk.png("layer.png", (384, 512), |x, y| {
        if (96..128).contains(&y) && (x < 32 || y < 104) { [0, 255, 0, 255] } else { [0; 4] }
    });
    desk.run("sheet bake spritesheets --layer layer.png --output part.png").exits(0);
    desk.write("a.vvvvvv", level(ENEMY, ""));
    desk.run("audit a.vvvvvv --sprites part.png --on 2.4")
        .says("partly lethal: only as cells 37-39, only within 12x8 at 2,8 of the cell");
    desk.run("audit rooms/empty-hall.room").says("lethal where nothing is drawn");
}

#[test]
fn audit_warns_of_sheets_that_mislead() {
    let desk = Desk::new();
    desk.write("a.vvvvvv", level(ENEMY, ""));
    desk.png("a.png", (416, 512), |_, y| if y < 32 { [0, 9, 0, 255] } else { [255, 0, 0, 1] });
    let output = desk.run("audit a.vvvvvv --sprites a.png").exits(0);
    output
        .warns("the player is intangible on 2.2, 2.3, 2.4")
        .warns("build of SDL")
        .warns("cell numbers mean different art");
    desk.png("odd.png", (390, 512), |_, _| [255; 4]);
    desk.run("audit a.vvvvvv --sprites odd.png --on 2.2").exits(0);
    desk.run("audit a.vvvvvv --sprites odd.png --on 2.4").refuses("not a multiple of 32");
}

#[test]
fn audit_counts_the_enemies_of_the_scripts_that_can_run() {
    let desk = Desk::new();
    let script_box = "<edentity x=\"9\" y=\"9\" t=\"19\" p1=\"1\" p2=\"1\">first</edentity>";
    // `say(-1)` lets internal commands into a level's script. Nothing runs `spare`.
    let internal = |lines: &[&str]| {
        format!("say(-1)|text(1,0,0,4)|say({})|{}|loadscript(stop)|text(1,0,0,4)|", lines.len() + 2, lines.join("|"))
    };
    let made = internal(&["createentity(8,16,56,0,4)", "createentity(0,0,10,0,0)", "CreateEntity(1, 2, 1, 0, 0)"]);
    let scripts =
        &format!("first:|iftrinkets(0,second)|second:|{made}spare:|{}", internal(&["createentity(9,9,56,0,4)"]));
    desk.write("a.vvvvvv", level(&format!("{ENEMY}{script_box}"), scripts));
    let audit = desk.run(&format!("audit a.vvvvvv {OUR_SHEETS} --format json")).json();
    let enemies: Vec<_> = audit["enemies"]
        .as_array()
        .unwrap()
        .iter()
        .map(|enemy| json!([enemy["room"], enemy["cells"][0], enemy["created_by"]["line"]]))
        .collect();
    assert_eq!(json!(enemies), json!([[[0, 0], 24, 6], [[0, 0], 36, null], [[0, 0], 36, 4]]));
    assert_eq!(audit["not_judged"], json!([]));
}

#[test]
fn check_says_what_changed_and_writes_junit() {
    let desk = Desk::with_examples();
    desk.run("sheet bake spritesheets --harmless 32 --output baked.png").exits(0);
    desk.write("spritesheets/sprites.png", desk.read("baked.png"));
    desk.write(
        "rooms/<&>.strat".replace(['<', '>'], if crate::support::is_windows() { "_" } else { "<" }).as_str(),
        desk.read("rooms/hidden-halo.strat"),
    );
    let output = desk.run("sheet check spritesheets rooms --junit out.xml").exits(1);
    output
        .says("red: cell 32 gains 0 solid pixels and loses 208")
        .says("2.2: expected died frame 25 room 0,0, got survived");
    let xml = desk.text("out.xml");
    let mut reader = quick_xml::Reader::from_str(&xml);
    let events = std::iter::from_fn(|| {
        Some(reader.read_event().unwrap()).filter(|event| *event != quick_xml::events::Event::Eof)
    });
    assert_eq!(
        events
            .filter(
                |event| matches!(event, quick_xml::events::Event::Start(tag) if tag.name().into_inner() == "failure")
            )
            .count(),
        2
    );
    assert!(xml.contains("tests=\"13\" failures=\"2\""));
    desk.run("sheet snapshot spritesheets").exits(0);
    desk.run("sheet check spritesheets").exits(0);
}

#[test]
fn models_are_scored_against_the_alpha_rule() {
    let scores = Desk::new().run("models example:spritesheets --cells 24,28,41 --format json").exits(0).json();
    let errs = |rule: &str| {
        let score = scores["models"].as_array().unwrap().iter().find(|score| score["rule"] == rule).unwrap();
        [&score["false_hits"], &score["misses"]].map(|count| count.as_u64().unwrap() > 0)
    };
    let expected = [[false, false], [false, true], [true, false], [true, false], [true, false], [true, true]];
    assert_eq!(["amask", "red", "any-rgb", "grid4", "3 fitted boxes", "probe"].map(errs), expected);
}

#[test]
fn a_probe_reports_the_colours_that_reach_its_threshold() {
    let desk = Desk::new();
    desk.png("a.png", (20, 20), |x, _| [[250, 10, 10, 255], [0, 0, 255, 255]][usize::from(x >= 3)]);
    desk.run("sheet probe a.png --at 0,0").says("0000ffff 108 fa0a0aff 36");
    desk.run("sheet probe a.png --at 0,0 --step 2 --colour lava=c00000-ff4040").says("lava 12");
    desk.run("sheet probe a.png --at 0,0 --threshold 37 --colour c00000-ff4040").says("No colour");
}

#[test]
fn a_malformed_painted_room_names_its_pixel() {
    let desk = Desk::new();
    let run = || desk.run(&format!("run a.png {OUR_SHEETS} --inputs 1"));
    desk.png("a.png", (40, 30), |x, y| if (x, y) == (7, 9) { [0, 0, 255, 255] } else { [255; 4] });
    run().refuses("a.png: pixel 7,9: RGBA(0, 0, 255, 255) means nothing");
    desk.png("a.png", (80, 60), |x, y| if x % 40 < 2 && y < 2 { [0, 200, 0, 255] } else { [255; 4] });
    run().refuses("pixel 40,0: this is a second start");
    desk.png("a.png", (41, 30), |_, _| [255; 4]);
    run().refuses("this image is 41x30");
}

#[test]
fn a_level_or_its_zip_is_guarded_by_the_sheets_that_the_game_loads() {
    let desk = Desk::with_examples();
    desk.run("sheet bake spritesheets --harmless 32 --output baked.png").exits(0);
    let (text, sheet, baked) = (level(ENEMY, ""), desk.read("spritesheets/sprites.png"), desk.read("baked.png"));
    desk.write("out/a.vvvvvv", &text);
    desk.run("sheet snapshot out/a.vvvvvv").refuses("finds no sprites.png");
    desk.write("out/a/graphics/sprites.png", &sheet);
    let zip = |path: &str, sheet: &[u8]| desk.zip("out/b.zip", &[("b.vvvvvv", text.as_bytes()), (path, sheet)]);
    zip("graphics/sprites.png", &sheet);
    desk.run("sheet check out/b.zip").exits(2).says("no snapshot beside it");
    desk.run("sheet snapshot out/a.vvvvvv out/b.zip").exits(0).warns("b.sprites.snapshot");
    desk.run("sheet check out/a.vvvvvv out/b.zip out").exits(0).says("4 as recorded");

    zip("graphics/sprites.png", &baked);
    desk.run("sheet check out/b.zip").exits(1).says("sprites.png, red: cell 32 gains 0");
    desk.run("sheet check out").exits(1).says("red: cell 32 gains 0");
    zip("sprites.png", &sheet);
    desk.run("sheet check out/b.zip").exits(1).says("no longer finds a sprites.png");
    desk.write("out/a/graphics/flipsprites.png", &sheet);
    desk.run("sheet check out/a.vvvvvv").exits(1).says("now has a flipsprites.png");
}

#[test]
fn a_changed_sheet_names_the_enemies_and_the_recorded_routes_that_it_changes() {
    let desk = Desk::with_examples();
    desk.run("sheet bake spritesheets --harmless 36-39 --output harmless.png").exits(0);
    desk.write("a.vvvvvv", crate::support::level(crate::support::ENEMY, ""));
    desk.write("a.playtest", "v6hit playtest 1\nroute 2.2,2.4\ninputs 60R\n");
    desk.write("a/graphics/sprites.png", desk.read("harmless.png"));
    desk.run("sheet snapshot a.vvvvvv").exits(0);
    desk.write("a/graphics/sprites.png", desk.read("spritesheets/sprites.png"));
    desk.run("sheet check a.vvvvvv")
        .exits(1)
        .says("on 2.3, 2.4, the enemy at 240,184 in room 0,0")
        .says("was harmless, and now kills")
        .says("on 2.4, recorded route 1 now dies");
    let json = desk.run("sheet diff spritesheets/sprites.png harmless.png --level a.vvvvvv --format json").json();
    let found = json["consequences"].as_array().unwrap();
    assert_eq!((found.len(), found[0]["kind"].as_str()), (1, Some("now-harmless")));
}
