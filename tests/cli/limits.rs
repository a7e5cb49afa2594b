use std::io::{Read, Write};
use std::process::Stdio;

use crate::sheets::png_of;
use crate::support::{Desk, ENEMY, OUR_SHEETS, level};

const PAST_THE_FILE_LIMIT: usize = (32 << 20) + 1;

#[test]
fn too_many_frames() {
    Desk::new().run("diff example:hidden-halo --inputs 99999999999R").refuses("limit of 1000000 frames");
}

#[test]
fn a_png_that_claims_or_unpacks_to_too_much() {
    let desk = Desk::new();
    let mut zeros = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    zeros.write_all(&vec![0; 1 << 20]).unwrap();
    let zeros = zeros.finish().unwrap();
    for (side, message) in
        [(60_000u32, "the image is 60000x60000; the limit"), (32, "more data than a 32x32 image can")]
    {
        let header = [&side.to_be_bytes()[..], &side.to_be_bytes(), &[8, 6, 0, 0, 0]].concat();
        desk.write("a.png", png_of(&[(b"IHDR", &header), (b"IDAT", &zeros), (b"IEND", &[])]));
        desk.run("sheet inspect a.png").refuses(message);
    }
}

#[test]
fn a_file_or_an_entry_that_is_too_large() {
    let desk = Desk::new();
    std::fs::File::create(desk.path("a.vvvvvv")).unwrap().set_len(PAST_THE_FILE_LIMIT as u64).unwrap();
    desk.run("rooms a.vvvvvv").refuses("limit of 32 MB");
    let blank = vec![b' '; PAST_THE_FILE_LIMIT];
    desk.zip("a.zip", &[("a.vvvvvv", &blank)]);
    desk.run("rooms a.zip").refuses("a.zip (a.vvvvvv): the entry unpacks to more than the limit");
    let mut movie = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    movie.write_all(&blank).unwrap();
    desk.write("a.ltm", movie.finish().unwrap());
    desk.run("convert a.ltm").refuses("limit of 32 MB");
}

#[test]
fn too_deep_or_too_many() {
    let desk = Desk::new();
    let levels = [
        (level(&"<a>".repeat(100_000), ""), "line 10: elements nest deeper than the limit of 64"),
        (level(&ENEMY.repeat(2001), ""), "room 0,0 has more than the limit of 2000 entities"),
        (level(&"<e x=\"900\"/>".repeat(100_001), ""), "limit of 100000 entities"),
        (level("", "").replace("<mapwidth>2", "<mapwidth>99999"), "line 5: <mapwidth> is `99999`"),
    ];
    for (text, message) in levels {
        desk.write("a.vvvvvv", text);
        desk.run(&format!("rooms a.vvvvvv {OUR_SHEETS}")).refuses(message);
    }
    desk.copy("tests/fixtures/source", "game");
    desk.edit("game/desktop_version/src/Labclass.cpp", "rx -= 100", &format!("rx -= {}", "(".repeat(100_000)));
    desk.run("rooms game").refuses("Labclass.cpp: line 6: the code nests deeper");
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let desk = Desk::new();
    for command in [
        "run example:empty-hall.room --inputs 100000 --format csv",
        "run example:empty-hall.room --inputs 100000",
        "completions zsh",
    ] {
        let mut child = desk.command(command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
