//! Writes rooms of any level as a room file that plays the same.

use std::fmt::{self, Write};

use super::{ELEPHANT, MODES, TILE_CHARACTERS, TILESETS, VERSION, WRAPS, things};
use crate::base::files::Place;
use crate::base::words::name_of;
use crate::formats::lines::in_quotes;
use crate::game::level::room::{COLUMNS, ROWS, Room};
use crate::game::level::start::Facing;
use crate::game::level::{Level, Modes};
use crate::pixel::sheet::source::Graphics;

/// The text of a room file that will be saved as `file`. `sprites` is what the user gave as `--sprites`.
pub(crate) fn write(level: &Level, rooms: &[&Room], sprites: Option<&Graphics>, file: &Place) -> String {
    let mut out = String::new();
    write_heading(&mut out, level, sprites, file)
        .and_then(|()| rooms.iter().try_for_each(|room| write_room(&mut out, level, room)))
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
    let Modes { main_game, time_trial, no_death, final_stretch } = level.modes;
    let modes = MODES.iter().zip([main_game, time_trial, no_death, final_stretch]);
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
    if let Some(what) = room.unmodelled.clone().or(room.tower.map(|_| format!("a tower ({})", room.name))) {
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
    room.things.iter().try_for_each(|thing| things::write(out, thing))
}
