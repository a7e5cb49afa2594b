//! Writes rooms of any level as a room file that plays the same.

use std::fmt::{self, Write};

use super::{ELEPHANT, MODES, TILE_CHARACTERS, TILESETS, VERSION, WRAPS, scripts, things};
use crate::base::files::Place;
use crate::base::words::name_of;
use crate::formats::lines::in_quotes;
use crate::game::level::room::{COLUMNS, OnEntry, ROWS, Room};
use crate::game::level::start::Facing;
use crate::game::level::thing::Thing;
use crate::game::level::{Level, Modes};
use crate::pixel::sheet::source::Graphics;

/// The text of a room file that will be saved as `file`. `sprites` is what the user gave as `--sprites`.
pub(crate) fn write(level: &Level, rooms: &[&Room], sprites: Option<&Graphics>, file: &Place) -> String {
    let mut out = String::new();
    write_heading(&mut out, level, sprites, file)
        .and_then(|()| rooms.iter().try_for_each(|room| write_room(&mut out, level, room)))
        .and_then(|()| {
            level.scripts.iter().filter(|_| !level.has_story).try_for_each(|it| scripts::write(&mut out, it))
        })
        .expect("writing to a string cannot fail");
    out
}

fn write_heading(out: &mut String, level: &Level, sprites: Option<&Graphics>, file: &Place) -> fmt::Result {
    writeln!(out, "v6hit room {VERSION}\ntitle {}", in_quotes(&level.title))?;
    if let Some(source) = &level.source {
        writeln!(out, "source {}", in_quotes(source))?;
    }
    for (keyword, path) in level.graphics.room_file_lines(sprites) {
        writeln!(out, "{keyword} {}", in_quotes(&file.reference_to(&path)))?;
    }
    if let Some((columns, rows)) = level.map_size {
        writeln!(out, "map {columns}x{rows}")?;
    }
    if level.crewmates + level.crewmates_off_map > 0 {
        writeln!(out, "crewmates {} {}", level.crewmates, level.crewmates_off_map)?;
    }
    let Modes { main_game, time_trial, no_death, final_stretch } = level.modes;
    let modes = MODES.iter().zip([main_game, time_trial, no_death, final_stretch, level.is_custom]);
    modes.filter(|(_, on)| *on).try_for_each(|(mode, _)| writeln!(out, "mode {mode}"))
}

fn write_room(out: &mut String, level: &Level, room: &Room) -> fmt::Result {
    writeln!(out, "\nroom {} {}\ntileset {}", room.position, in_quotes(&room.name), name_of(&room.tileset, &TILESETS))?;
    if room.wraps_x || room.wraps_y {
        writeln!(out, "wrap {}", name_of(&(room.wraps_x, room.wraps_y), &WRAPS))?;
    }
    if let Some(near) = room.near_elephant {
        writeln!(out, "elephant {}", name_of(&near, &ELEPHANT))?;
    }
    for effect in &room.on_entry {
        if let OnEntry::EditorEnemy(kind) = effect {
            writeln!(out, "enemy-type {kind}")?;
        }
    }
    let tower = room.tower.map(|_| format!("a tower ({})", room.name));
    let companion = room.things.iter().find(|thing| matches!(thing, Thing::Companion(_))).map(|it| it.noun().into());
    if let Some(what) = room.unmodelled.clone().or(tower).or(companion) {
        writeln!(out, "unmodelled {}", in_quotes(&what))?;
    }
    if let Some(start) = level.start.filter(|start| start.room == room.position) {
        let (flipped, marker) =
            (if start.flipped { " flipped" } else { "" }, if start.is_marker { " marker" } else { "" });
        writeln!(out, "start {} facing {}{flipped}{marker}", start.at, name_of(&start.facing, &Facing::NAMES))?;
    }
    writeln!(out, "tiles")?;
    for row in room.tiles.chunks(COLUMNS).take(ROWS) {
        out.extend(
            row.iter()
                .filter_map(|tile| TILE_CHARACTERS.iter().find(|(_, known)| known == tile))
                .map(|(character, _)| character),
        );
        out.push('\n');
    }
    writeln!(out, "end")?;
    // The main game's rooms are written as the story has built them.
    let builds = &level.room_data()[level.builds_of(room.position)];
    if level.has_story || level.modes.main_game || builds.iter().all(|build| build.things == room.things) {
        return things::write_all(out, &room.things, !level.has_story);
    }
    let is_shared = |index: &usize| builds.iter().all(|build| build.things.get(*index) == Some(&room.things[*index]));
    let mut shared = (0..room.things.len()).take_while(is_shared).count();
    // A terminal is a cabinet and a trigger on one line.
    shared -= usize::from(matches!(room.things[..shared], [.., Thing::Ornament { .. }]));
    things::write_all(out, &room.things[..shared], true)?;
    for build in builds.iter().filter(|build| !build.built_when.is_empty()) {
        scripts::write_conditions(out, &build.built_when, room.position)?;
        things::write_all(out, &build.things[shared..], true)?;
    }
    Ok(())
}
