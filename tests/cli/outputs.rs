//! No command loses a user's work, and a pipe is as good as a file.

use crate::support::{Desk, ENEMY, OUR_SHEETS, level};

#[test]
fn an_input_that_the_run_did_not_read_is_not_overwritten() {
    let desk = Desk::with_examples();
    desk.write("a.vvvvvv", level(ENEMY, ""));
    desk.copy("spritesheets/sprites.png", "a/graphics/sprites.png");
    let attempts = [
        ("diff a.vvvvvv --inputs 9R --sprites spritesheets --on 2.2 --picture", "a/graphics/sprites.png"),
        ("diff rooms/hidden-halo.strat --picture", "spritesheets/flipsprites.png"),
        ("diff rooms/hidden-halo.strat --sprites example:spritesheets --picture", "spritesheets/sprites.png"),
        ("rooms rooms/hidden-halo.strat --level a.vvvvvv --export", "rooms/hidden-halo.room"),
        ("sheet inspect spritesheets --picture", "spritesheets/flipsprites.png"),
        ("convert rooms/hidden-halo.strat", "rooms/hidden-halo.room"),
        ("convert rooms/hidden-halo.strat", "spritesheets/sprites.png"),
        ("convert 5R", "a.vvvvvv"),
    ];
    for (words, file) in attempts {
        let before = desk.read(file);
        desk.run(&format!("{words} {file}")).refuses("will not be overwritten");
        assert!(desk.read(file) == before, "{words}");
    }
}

#[test]
fn two_outputs_cannot_share_a_path() {
    let desk = Desk::with_examples();
    desk.run("diff example:hidden-halo --picture out --html rooms/../out").refuses("two outputs share this path");
    assert!(!desk.path("out").exists());
    desk.run("rooms example:hidden-halo --export out --picture out").refuses("two outputs share this path");
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_mode_on_unix() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::new();
    desk.write("out", "old");
    for mode in [0o600, 0o775] {
        std::fs::set_permissions(desk.path("out"), PermissionsExt::from_mode(mode)).unwrap();
        desk.run("convert 5R out").exits(0);
        assert_eq!(
            (desk.path("out").metadata().unwrap().permissions().mode() & 0o777, desk.text("out")),
            (mode, "5R\n".into())
        );
    }
    std::fs::set_permissions(desk.path("out"), PermissionsExt::from_mode(0o444)).unwrap();
    desk.run("convert 6R out").refuses("read-only");
}

#[test]
fn a_level_a_zip_or_a_strat_can_come_from_a_pipe() {
    use std::io::Write;
    let desk = Desk::new();
    desk.zip("a.zip", &[("a.vvvvvv", level(ENEMY, "").as_bytes())]);
    let strat = "v6hit strat 1\nlevel a.zip\n".into();
    for bytes in [level(ENEMY, "").into_bytes(), desk.read("a.zip"), strat] {
        for name in ["-"].into_iter().chain((!crate::support::is_windows()).then_some("/dev/stdin")) {
            // A strat's paths are relative to it, and nothing lies beside a device.
            if name != "-" && bytes.starts_with(b"v6hit") {
                continue;
            }
            let (pipe, mut feed) = std::io::pipe().unwrap();
            let mut command = desk.command(&format!("diff {name} {OUR_SHEETS} --inputs 40R --on 2.4 --format json"));
            let output = std::thread::scope(|scope| {
                let bytes = &bytes;
                scope.spawn(move || feed.write_all(bytes).unwrap());
                crate::support::finish(command.stdin(pipe))
            });
            assert_eq!(output.exits(0).column("outcome")[0], "died");
        }
    }
}

#[test]
fn contents_count_and_extensions_do_not() {
    let desk = Desk::with_examples();
    desk.write("rooms/route.txt", desk.read("rooms/hidden-halo.strat"));
    desk.write("rooms/route.vvvvvv", desk.read("rooms/hidden-halo.strat"));
    desk.write("keys.strat", "6R 1RF 11R 1RF 33R");
    desk.run("convert keys.strat run.ltm").exits(0);
    desk.write("movie.strat", desk.read("run.ltm"));
    for file in ["rooms/route.txt", "rooms/route.vvvvvv", "keys.strat", "movie.strat"] {
        assert_eq!(desk.run(&format!("convert {file}")).out, "6R 1RF 11R 1RF 33R\n", "{file}");
    }
    desk.run("diff rooms/route.vvvvvv").exits(0);
    desk.write("empty.txt", "");
    desk.run("convert empty.txt").refuses("no frames");
    desk.write("level.strat", level("", ""));
    desk.run("convert level.strat").refuses("this is a VVVVVV level");
}

#[test]
fn a_reader_who_stops_reading_is_no_error() {
    let (desk, (reader, writer)) = (Desk::new(), std::io::pipe().unwrap());
    drop(reader);
    let output = crate::support::finish(desk.command("run example:hidden-halo --on 2.4").stdout(writer)).exits(0);
    assert!(!output.err.contains("error"), "{}", output.err);
}

#[test]
fn what_the_last_release_wrote_opens_whole() {
    let (desk, written) = (Desk::with_examples(), "tests/fixtures/version-2/written");
    [written, "tests/fixtures/version-1"].iter().for_each(|folder| desk.copy(folder, folder));
    desk.run(&format!("sheet check {written}")).exits(0).says("3 as recorded, 0 changed, 0 unreadable");
    desk.run(&format!("rooms {written}/exported.room --export {written}/again.room")).exits(0);
    assert_eq!(desk.text(&format!("{written}/again.room")), desk.text(&format!("{written}/exported.room")));
    desk.run(&format!("playtest {written}/exported.room")).exits(0).says("No problems found");
    desk.edit(&format!("{written}/exported.room"), "cell 28", "cell 24");
    desk.run(&format!("playtest {written}/exported.room")).exits(1).says("was harmless");
}
