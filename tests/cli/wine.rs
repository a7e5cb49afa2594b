//! What is particular to Windows. `.ci/wine` runs these on the Windows program, with `WINEPREFIX` set.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::studio::Studio;
use crate::support::{Desk, ENEMY, finish, level};

fn drive_c() -> PathBuf {
    Path::new(&std::env::var_os("WINEPREFIX").unwrap()).join("drive_c")
}

fn put(path: PathBuf, bytes: &[u8]) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

#[test]
#[ignore = "needs .ci/wine"]
fn paths_may_have_drive_letters_spaces_and_any_letters_under_wine() {
    let (desk, folder) = (Desk::new(), "C:\\Mes niveaux \u{e9}\u{416}\u{65e5}");
    desk.run(&format!("examples --copy-to '{folder}'")).exits(0);
    desk.run(&format!("diff '{folder}\\rooms\\hidden-halo.strat' --save '{folder}\\a b.strat'")).exits(0);
    let saved = std::fs::read_to_string(drive_c().join(&folder[3..]).join("a b.strat")).unwrap();
    assert!(saved.contains("level \"rooms/hidden-halo.room\""), "{saved}");
    // The desk is on another drive, from which no relative path leads to the level.
    desk.run(&format!("diff '{folder}\\a b.strat' --save far.strat")).exits(0);
    desk.run("sheet check far.strat").exits(0).says("1 as recorded");
    desk.run(&format!("diff '{folder}\\a b.strat' --picture '{}\\A B.STRAT'", folder.replace("C:", "c:"))).exits(2);
    assert!(!desk.run("examples").exits(0).out.contains('\\'));
}

#[test]
#[ignore = "needs .ci/wine"]
fn a_file_that_another_program_has_open_is_left_whole_under_wine() {
    let desk = Desk::new();
    desk.write("out.txt", "mine");
    desk.write("hold.bat", "@echo off\r\ncall :hold >>out.txt\r\nexit\r\n:hold\r\necho open 1>&2\r\nset /p line=\r\n");
    let mut holder = Command::new("wine");
    holder.args(["cmd", "/c", "hold.bat"]).current_dir(desk.path("")).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut holder = holder.spawn().unwrap();
    BufReader::new(holder.stderr.as_mut().unwrap()).lines().find(|line| line.as_ref().unwrap().contains("open"));
    let refused = desk.run("convert 5R out.txt");
    let kept = desk.text("out.txt");
    holder.wait().unwrap();
    refused.refuses("if another program has this file open");
    assert_eq!(kept, "mine");
    desk.run("convert 5R out.txt").exits(0);
    assert_eq!(desk.text("out.txt").trim(), "5R");
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().filter(|it| it.as_ref().unwrap().path().is_file()).count(), 2);
}

#[test]
#[ignore = "needs .ci/wine"]
fn the_game_and_its_saves_folder_are_found_under_wine() {
    let desk = Desk::with_examples();
    desk.write("a.vvvvvv", level(ENEMY, ""));
    desk.zip("game.zip", &[("graphics/sprites.png", &desk.read("spritesheets/sprites.png"))]);
    let diff = || finish(&mut desk.command("diff a.vvvvvv --inputs 9R"));
    diff().refuses("data.zip");
    let steam = r#"C:\Steam"#;
    for key in [r"HKLM\SOFTWARE\Wow6432Node\Valve\Steam", r"HKLM\SOFTWARE\Valve\Steam"] {
        let added = Command::new("wine").args(["reg", "add", key, "/f", "/v", "InstallPath", "/d", steam]).output();
        assert!(added.unwrap().status.success());
    }
    for (shop, name) in [("GOG Games/VVVVVV", "GOG Games"), ("Steam/steamapps/common/VVVVVV", "steamapps")] {
        put(drive_c().join(shop).join("data.zip"), &desk.read("game.zip"));
        diff().exits(0).says(name);
    }
    let users = std::fs::read_dir(drive_c().join("users")).unwrap().map(|user| user.unwrap().path());
    users.for_each(|user| {
        put(user.join("Documents/VVVVVV/graphics/sprites.png"), &desk.read("spritesheets/sprites.png"))
    });
    diff().exits(0).says("Documents");
}

#[test]
#[ignore = "needs .ci/wine"]
fn a_double_click_opens_the_studio_under_wine() {
    let desk = Desk::new();
    assert!(Studio::start(&desk, desk.command("")).ask("GET", "", "").contains("<title>v6hit studio</title>"));
}
