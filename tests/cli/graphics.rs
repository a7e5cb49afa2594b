//! Which sheet each version loads. The expectations come from reading FileSystemUtils.cpp of 2.2, 2.3.6 and 2.4.3.

use serde_json::json;

use crate::support::{Desk, ENEMY, Output, finish, level};

const STOCK_ONLY: [&str; 3] = ["died", "died", "died"];
const FROM_2_3: [&str; 3] = ["died", "survived", "survived"];
const SHEET: &str = "graphics/sprites.png";

/// A desk with a `data.zip` on which the level's enemy kills. Also the level, and a sheet on which it does not.
fn desk() -> (Desk, Vec<u8>, Vec<u8>) {
    let desk = Desk::with_examples();
    desk.run("sheet bake spritesheets --harmless 36-39 --output harmless.png").exits(0);
    desk.zip("data.zip", &[(SHEET, &desk.read("spritesheets/sprites.png"))]);
    let harmless = desk.read("harmless.png");
    (desk, level(ENEMY, "").into_bytes(), harmless)
}

#[track_caller]
fn walk(desk: &Desk, words: &str, outcomes: [&str; 3]) -> Output {
    let output = desk.run(&format!("diff {words} --inputs 40R --on 2.2,2.3,2.4 --format json"));
    assert_eq!(output.column("outcome"), json!(outcomes), "{words}: {}", output.err);
    output
}

#[test]
fn the_game_supplies_the_stock_sheet_and_a_png_or_a_plain_folder_replaces_everything() {
    let (desk, level, harmless) = desk();
    desk.write("a.vvvvvv", level);
    desk.write("a/graphics/sprites.png", harmless);
    desk.write("installed/data.zip", desk.read("data.zip"));
    desk.write("VVVVVV.app/Contents/Resources/data.zip", desk.read("data.zip"));
    desk.write("data (1).zip", desk.read("data.zip"));
    desk.copy("tests/fixtures/source", "clone");
    desk.copy("spritesheets/sprites.png", "clone/mobile_version/data/bitmapsprites.png");
    for stock in ["data.zip", "'data (1).zip'", "installed", "VVVVVV.app", "clone", "clone/desktop_version"] {
        walk(&desk, &format!("a.vvvvvv --sprites {stock}"), FROM_2_3).warns("versions before 2.3 do not load");
    }
    for everything in ["spritesheets", "spritesheets/sprites.png", "data.zip/graphics/sprites.png"] {
        walk(&desk, &format!("a.vvvvvv --sprites {everything}"), STOCK_ONLY).warns("in place of the level's own");
    }
    desk.run("diff a.vvvvvv --sprites data.zip --inputs 40R")
        .says("data.zip (graphics/sprites.png) on 2.0, 2.1, 2.2, amask")
        .says("sprites.png on 2.3, 2.4");
}

#[test]
fn only_graphics_sprites_png_counts_in_a_zip() {
    let (desk, level, harmless) = desk();
    for name in ["sprites.png", "Graphics/sprites.png", "graphics/Sprites.png", "a/graphics/sprites.png"] {
        desk.zip("a.zip", &[("a.vvvvvv", &level), (name, &harmless)]);
        walk(&desk, "a.zip --sprites data.zip", STOCK_ONLY)
            .warns(&format!("on 2.3, 2.4 the game ignores a.zip ({name})"));
    }
    desk.zip("a.zip", &[("a.vvvvvv", &level), (SHEET, &harmless)]);
    assert!(!walk(&desk, "a.zip --sprites data.zip", FROM_2_3).err.contains("ignores"));
}

#[test]
fn a_levels_folder_is_read_as_windows_reads_it() {
    let (desk, level, harmless) = desk();
    desk.write("a.vvvvvv", &level);
    desk.write("a/sprites.png", &harmless);
    walk(&desk, "a.vvvvvv --sprites data.zip", STOCK_ONLY).warns("it loads only graphics/sprites.png");
    desk.write("b.vvvvvv", &level);
    desk.write("b/Graphics/Sprites.PNG", &harmless);
    let output = walk(&desk, "b.vvvvvv --sprites data.zip", FROM_2_3);
    assert!(
        output.err.contains("on Linux the game ignores")
            || desk.path("b/graphics").exists()
            || crate::support::is_windows()
    );
}

#[test]
fn only_2_3_mounts_a_zip_beside_the_level_and_then_nothing_else() {
    for zip in ["a.data.zip", "a.zip"] {
        let (desk, level, harmless) = desk();
        desk.write("a.vvvvvv", level);
        desk.zip(zip, &[(SHEET, &harmless)]);
        walk(&desk, "a.vvvvvv --sprites data.zip", ["died", "survived", "died"]).warns("on 2.4 the game ignores");
        desk.zip(zip, &[("sounds/jump.wav", b"")]);
        desk.write("a/graphics/sprites.png", harmless);
        walk(&desk, "a.vvvvvv --sprites data.zip", ["died", "died", "survived"]).warns(&format!("from {zip} alone"));
        desk.write(zip, "cut short");
        walk(&desk, "a.vvvvvv --sprites data.zip", FROM_2_3).warns("the zip is damaged");
    }
}

#[test]
fn a_renamed_zip_or_a_pack_of_levels_works_only_on_2_4() {
    let (desk, level, harmless) = desk();
    let on_2_4 = ["died", "died", "survived"];
    desk.zip("a (1).zip", &[("a.vvvvvv", &level), (SHEET, &harmless)]);
    walk(&desk, "'a (1).zip' --sprites data.zip", on_2_4).warns("it is not named a.zip");
    desk.zip("pack.zip", &[("a.vvvvvv", &level), ("b.vvvvvv", &level), (SHEET, &harmless)]);
    desk.run("rooms pack.zip").refuses("It has a.vvvvvv, b.vvvvvv");
    for name in ["a", "b"] {
        walk(&desk, &format!("pack.zip/{name}.vvvvvv --sprites data.zip"), on_2_4).warns("it holds several levels");
    }
    desk.run("rooms pack.zip/c.vvvvvv").refuses("pack.zip (c.vvvvvv): no such file");
}

#[test]
fn a_level_in_a_folder_of_a_zip_is_judged_as_if_unpacked() {
    let (desk, level, harmless) = desk();
    desk.zip("a.zip", &[("v2/a.vvvvvv", &level), ("v2/a/graphics/sprites.png", &harmless)]);
    walk(&desk, "a.zip --sprites data.zip", FROM_2_3).warns("not at the top of its zip");
    desk.zip("a.zip", &[("v2/a.vvvvvv", &level), ("v2/graphics/sprites.png", &harmless)]);
    walk(&desk, "a.zip --sprites data.zip", STOCK_ONLY).warns("the game ignores a.zip (v2/graphics/sprites.png)");
}

#[test]
fn the_levels_of_a_full_games_data_zip_open_with_its_sheets() {
    let (desk, level, _) = desk();
    let stock = desk.read("spritesheets/sprites.png");
    desk.zip("data.zip", &[("levels/a.vvvvvv", &level), ("levels/b.vvvvvv", &level), (SHEET, &stock)]);
    desk.run("rooms data.zip").refuses("levels/a.vvvvvv, levels/b.vvvvvv");
    assert_eq!(walk(&desk, "data.zip/levels/b.vvvvvv --save b.strat", STOCK_ONLY).err, "Wrote b.strat\n");
    desk.run("sheet check b.strat").exits(0);
}

#[test]
fn an_exported_room_keeps_each_versions_sheet() {
    let (desk, level, harmless) = desk();
    desk.write("a.vvvvvv", level);
    desk.zip("a.data.zip", &[(SHEET, &harmless)]);
    desk.run("rooms a.vvvvvv --sprites data.zip --export a.room").exits(0);
    walk(&desk, "a.room", ["died", "survived", "died"]);
    desk.zip("b.zip", &[("b.vvvvvv", &desk.read("a.vvvvvv")), (SHEET, &harmless)]);
    desk.run("rooms b.zip --sprites data.zip --export b.room").exits(0);
    walk(&desk, "b.room", FROM_2_3);
}

#[test]
fn githubs_zip_of_the_source_works_as_a_clone_does() {
    let (desk, level, harmless) = desk();
    desk.write("a.vvvvvv", level);
    desk.copy("tests/fixtures/source", "unpacked/VVVVVV-master");
    desk.copy("spritesheets/sprites.png", "unpacked/VVVVVV-master/mobile_version/data/bitmapsprites.png");
    desk.write("unpacked/VVVVVV-master/desktop_version/lang/de/graphics/sprites.png", harmless);
    let files: Vec<(String, Vec<u8>)> = (walkdir::WalkDir::new(desk.path("unpacked")).into_iter().flatten())
        .filter_map(|file| {
            let name = file.path().strip_prefix(desk.path("unpacked")).ok()?.to_str()?.replace('\\', "/");
            Some((name, std::fs::read(file.path()).ok()?))
        })
        .collect();
    desk.zip("VVVVVV-master.zip", &files.iter().map(|(name, bytes)| (&**name, &**bytes)).collect::<Vec<_>>());
    for source in ["VVVVVV-master.zip", "unpacked", "unpacked/VVVVVV-master"] {
        desk.run(&format!("diff {source} --room doorstep --at 100,177 --inputs 20R"))
            .says("VVVVVV source 9.8.7")
            .says("dies on 2.0, 2.1, amask and lives on 2.2, 2.3, 2.4");
        walk(&desk, &format!("a.vvvvvv --sprites {source}"), STOCK_ONLY).says("bitmapsprites.png");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_users_folder_replaces_data_zip_for_every_version_on_linux() {
    let (desk, level, harmless) = desk();
    desk.write("a.vvvvvv", &level);
    desk.write(".local/share/Steam/steamapps/common/vvvvvv/data.zip", desk.read("data.zip"));
    desk.write(".local/share/VVVVVV/graphics/sprites.png", harmless);
    walk(&desk, "a.vvvvvv", ["survived"; 3]).warns("not for other players");
    walk(&desk, "a.vvvvvv --sprites data.zip", STOCK_ONLY).warns("this machine's game loads");
    desk.write(".local/share/VVVVVV/levels/b.vvvvvv", level);
    desk.copy("spritesheets/sprites.png", ".local/share/VVVVVV/levels/b/graphics/sprites.png");
    walk(&desk, ".local/share/VVVVVV/levels/b.vvvvvv --sprites data.zip", ["survived", "died", "died"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_game_is_found_wherever_a_shop_puts_it_on_linux() {
    let places = [
        ".steam/steam/steamapps/common/vvvvvv",
        ".var/app/com.valvesoftware.Steam/.local/share/Steam/steamapps/common/vvvvvv",
        "snap/steam/common/.local/share/Steam/steamapps/common/VVVVVV",
        "other drive/steamapps/common/vvvvvv",
        "GOG Games/VVVVVV/game",
        ".config/itch/apps/vvvvvv/VVVVVV-2.4",
        "Applications/VVVVVV.app/Contents/Resources",
    ];
    let (source, level, _) = desk();
    for place in places {
        let desk = Desk::new();
        let libraries = format!("\"libraryfolders\" {{ \"0\" {{ \"path\" {:?} }} }}", desk.path("other drive"));
        desk.write(".local/share/Steam/steamapps/libraryfolders.vdf", libraries);
        desk.write("a.vvvvvv", &level);
        desk.write(&format!("{place}/data.zip"), source.read("data.zip"));
        finish(&mut desk.command("diff a.vvvvvv --inputs 40R")).exits(0).says(place);
    }
}
