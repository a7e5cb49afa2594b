//! `rooms` as text and CSV.

use super::terminal::{BAD, Terminal, plain, styled};
use crate::base::words::{count, list};
use crate::tools::rooms::{RoomEntry, RoomList};

fn pixels(entry: &RoomEntry) -> &'static str {
    match entry.pixels_differ {
        _ if entry.enemies == 0 => "",
        Some(true) => "differ",
        Some(false) => "same",
        None => "unknown",
    }
}

pub(crate) fn text(rooms: &RoomList) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&rooms.provenance);
    out.gap();
    let row = |entry: &RoomEntry| {
        let name = match (entry.name.as_str(), &entry.aliases[..]) {
            (name, []) => name.to_owned(),
            ("", aliases) => format!("({})", list(aliases)),
            (name, aliases) => format!("{name} ({})", list(aliases)),
        };
        let enemies = if entry.enemies == 0 { String::new() } else { entry.enemies.to_string() };
        let pixels = if entry.pixels_differ == Some(true) { styled(BAD, pixels(entry)) } else { plain(pixels(entry)) };
        let more =
            entry.unmodelled.len().checked_sub(3).filter(|&more| more > 0).map(|more| format!("and {more} more"));
        vec![
            plain(entry.in_editor.map_or(entry.room.to_string(), |editor| format!("{} ({editor})", entry.room))),
            plain(name),
            plain(enemies),
            pixels,
            plain(list(entry.unmodelled.iter().take(3).chain(&more))),
        ]
    };
    let room = if rooms.rooms.iter().any(|entry| entry.in_editor.is_some()) { "room (editor)" } else { "room" };
    out.table(&[room, "name", "enemies", "pixels", "not modelled"], rooms.rooms.iter().map(row));
    let differing = rooms.rooms.iter().filter(|entry| entry.pixels_differ == Some(true)).count();
    let differing = if rooms.provenance.sheets.is_empty() {
        String::new()
    } else {
        format!("; {differing} with an enemy whose pixels differ by version")
    };
    out.gap();
    out.say(0, format!("{}{differing}.", count(rooms.rooms.len(), "room")));
    out.notes(&rooms.provenance);
    out
}

pub(crate) fn csv(rooms: &RoomList) -> String {
    let row = |entry: &RoomEntry| {
        let numbers = [entry.room.x, entry.room.y].map(|number| number.to_string());
        let rest = [
            super::csv_text(&entry.name),
            entry.enemies.to_string(),
            pixels(entry).into(),
            super::csv_text(&entry.unmodelled.join("; ")),
        ];
        numbers.into_iter().chain(rest).collect()
    };
    super::csv(&["room_x", "room_y", "name", "enemies", "pixels", "unmodelled"], rooms.rooms.iter().map(row))
}
