//! Files as people save them give the same result as clean ones, or a message that names the cause.

use crate::support::{Desk, ENEMY, OUR_SHEETS, level};

fn as_saved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    vec![
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("a BOM", format!("\u{feff}{text}").into()),
        ("UTF-16 LE", utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16 BE", utf16(text, u16::to_be_bytes)),
        ("Windows-1252", encoding_rs::WINDOWS_1252.encode(text).0.into_owned()),
        ("blank lines", format!("\n{}", text.replace('\n', "\n \t\n")).into()),
        ("indentation", text.replace('\n', "  \n\t").into()),
        ("no last newline", text.trim_end().into()),
    ]
}

/// Saves `name` in every way, and expects `command` to print the same each time.
fn assert_same(desk: &Desk, name: &str, command: &str, more: &[(&'static str, String)]) {
    let (clean, expected) = (desk.text(name), desk.run(command).exits(0).out);
    for (how, bytes) in
        as_saved(&clean).into_iter().chain(more.iter().map(|(how, text)| (*how, text.clone().into_bytes())))
    {
        desk.write(name, bytes);
        let output = desk.run(command);
        assert_eq!(output.out, expected, "{name} with {how}: {}", output.err);
    }
    desk.write(name, clean);
}

#[test]
fn our_own_formats() {
    let desk = Desk::with_examples();
    let files = [
        ("rooms/hidden-halo.room", "run rooms/hidden-halo.strat --format csv"),
        ("rooms/hidden-halo.strat", "run rooms/hidden-halo.strat --format csv"),
        ("rooms/fencer.boxes", "run rooms/named-boxes.strat --on 2.2:boxes=rooms/fencer.boxes --format csv"),
        ("spritesheets/sprites.snapshot", "sheet check spritesheets"),
    ];
    for (name, command) in files {
        let text = desk.text(name);
        // Paths keep their case, which matters on some systems.
        let shouted = text.lines().map(|line| {
            if line.contains("sprites") || line.starts_with("level") { line.into() } else { line.to_uppercase() }
        });
        let more = [
            ("tabs", text.replace(' ', "\t")),
            ("capitals", shouted.collect::<Vec<String>>().join("\n")),
            ("backslashes", text.replace('/', "\\")),
        ];
        assert_same(&desk, name, command, &more);
    }
}

#[test]
fn inputs_and_movies() {
    let desk = Desk::new();
    desk.write("keys.txt", "6,R\n1,R,F # flip\n11R\n");
    assert_same(&desk, "keys.txt", "convert keys.txt", &[("a spreadsheet", "\"6\";\"r\";\n1;r;f\n11;r;\n".into())]);
    desk.write("inputs", "|Kff53|\n|Kff53:7a|\n|\n");
    assert_same(&desk, "inputs", "convert inputs", &[("capitals", "|KFF53|\n|KFF53:7A|\n|\n".into())]);
}

#[test]
fn levels_and_saves() {
    let desk = Desk::new();
    let clean = level(ENEMY, "");
    desk.write("my l\u{e9}vel.vvvvvv", &clean);
    let with_entity = |entity: &str| clean.replace("</edEntities>", &format!("{entity}</edEntities>"));
    let more = [
        ("reordered attributes", clean.replace("x=\"30\" y=\"23\" t=\"1\"", "t='1'\tnew=\"yes\" y=\"23\" x=\"30\"")),
        ("Ved's metadata", with_entity("<edentity x=\"4000\" y=\"3000\" t=\"17\">3|a$b|&amp;</edentity>")),
        (
            "an entity outside the map",
            with_entity(
                "<edentity x=\"90\" y=\"23\" t=\"1\"/><edentity x=\"-50\" y=\"0\" t=\"19\" p1=\"99\" p2=\"99\"/>",
            ),
        ),
        ("capitals", clean.replace("mapwidth", "MapWidth").replace(" t=", " T=")),
        ("a character reference", clean.replace('\u{e9}', "&#xE9;")),
    ];
    let command = format!("run 'my l\u{e9}vel.vvvvvv' {OUR_SHEETS} --room 0,0 --at 20,177 --inputs 40R --format csv");
    assert_eq!(desk.run(&command.replace("0,0", "CAF\u{c9}")).exits(0).out, desk.run(&command).out);
    assert_same(&desk, "my l\u{e9}vel.vvvvvv", &command, &more);

    desk.zip("a.zip", &[("__MACOSX/Levels/._b.vvvvvv", b"junk"), ("Levels/B.VVVVVV", clean.as_bytes())]);
    assert_eq!(desk.run(&command.replace("'my l\u{e9}vel.vvvvvv'", "a.zip")).out, desk.run(&command).out);
    desk.copy("tests/fixtures/qsave.vvv", "qsave.vvv");
    assert_same(
        &desk,
        "qsave.vvv",
        &format!("run a.zip {OUR_SHEETS} --from-save qsave.vvv --inputs 3 --format csv"),
        &[],
    );
}

#[test]
fn what_versions_read_differently_gets_a_warning() {
    let desk = Desk::new();
    let oddities = [
        ("platv=\"4\"", "platv=\"4\" enemyv=\"2\"", "enemyv=`2` is a setting of a later version"),
        ("0,80,", "0, 80,", "2.3 and later read 0"),
        ("t=\"1\"", "t=\"77\"", "entity type 77"),
        ("y=\"23\"", "y=\"23.5\"", "the game reads it as 23"),
    ];
    for (from, to, warning) in oddities {
        desk.write("a.vvvvvv", level(ENEMY, "").replacen(from, to, 1));
        desk.run(&format!("rooms a.vvvvvv {OUR_SHEETS}")).exits(0).warns(warning);
    }
    desk.write("a.vvvvvv", level(ENEMY, "").replace("platv=\"4\"", "enemyv=\"0\""));
    assert_eq!(desk.run(&format!("rooms a.vvvvvv {OUR_SHEETS}")).err, "");
}

#[test]
fn a_wrong_kind_of_file_is_named_as_such() {
    let desk = Desk::with_examples();
    desk.write("a.vvvvvv", level("", ""));
    desk.write("photo.png", b"\xff\xd8\xff\xe0 and so on");
    desk.write("empty.vvvvvv", "");
    desk.copy("tests/fixtures/qsave.vvv", "qsave.vvv");
    desk.zip("data.zip", &[("graphics/sprites.png", &desk.read("spritesheets/sprites.png"))]);
    desk.run("rooms qsave.vvv").refuses("qsave.vvv: this is a VVVVVV save file, not a level");
    desk.run("rooms empty.vvvvvv").refuses("this is an empty file");
    desk.run("rooms data.zip").refuses("give it for the sprites (--sprites)");
    desk.run("rooms spritesheets").refuses("this folder is not a level");
    desk.run("rooms missing.vvvvvv").refuses("missing.vvvvvv: no such file");
    desk.run("sheet inspect photo.png").refuses("this is a JPEG image, not a PNG image");
    desk.run("audit a.vvvvvv --sprites a.vvvvvv").refuses("this is a VVVVVV level, not a PNG image");
    desk.run("diff rooms/crescent.room --inputs a.vvvvvv").refuses("not a file of inputs");
    desk.run("diff rooms/crescent.room --inputs 1 --from-save a.vvvvvv").refuses("not a VVVVVV save file");
    desk.run("diff example:hiden-halo").refuses("did you mean `hidden-halo`?");
}

#[test]
fn a_mistake_in_a_room_file_names_its_line() {
    let mistakes = [
        ("enemy \"", "enmey \"", "line 38: `enmey` is not a keyword of a room file; did you mean `enemy`?"),
        ("^^^^", "^^?^", "line 31: `?` in column 11"),
        ("speed 2", "speed fast", "line 38: expected a speed"),
    ];
    for (from, to, message) in mistakes {
        let desk = Desk::with_examples();
        desk.edit("rooms/hidden-halo.room", from, to);
        desk.run("diff rooms/hidden-halo.strat").refuses(&format!("hidden-halo.room: {message}"));
    }
}
