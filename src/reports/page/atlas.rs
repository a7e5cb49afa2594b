//! A level's rooms as a page holds them: tiles and their art, which the browser draws when a room is in view.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::packed::Packer;
use crate::base::error::Result;
use crate::base::geometry::{Rect, RoomPos, TILE};
use crate::game::level::room::{Art, Blocks, Tile};
use crate::game::target::Target;
use crate::pixel::Rgba;
use crate::pixel::image::Image;
use crate::reports::picture::room::{GHOST, PARTS};
use crate::reports::picture::{GREY, VERMILION, WALL, series};
use crate::tools::film::Part;
use crate::tools::scenario::Scenario;

/// A page gives each tile as its place here.
const TILE_KINDS: [Tile; 9] = [
    Tile::Empty,
    Tile::Wall,
    Tile::FloorSpike,
    Tile::CeilingSpike,
    Tile::SideSpike,
    Tile::OneWay(Blocks::Down),
    Tile::OneWay(Blocks::Up),
    Tile::OneWay(Blocks::Right),
    Tile::OneWay(Blocks::Left),
];

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Atlas {
    look: Look,

    rooms: Vec<Room>,
    /// PNGs in base64.
    art: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Room {
    at: RoomPos,
    name: String,
    label: String,
    /// Each tile's kind, row by row, and then each tile's place in the art, or -1. They are packed.
    tiles: String,
    art: Option<usize>,
}

impl Atlas {
    /// The tile art is that of the target most likely to load the level's own.
    pub fn new(scenario: &Scenario, targets: &[Target]) -> Result<Self> {
        let target = targets.iter().find(|target| target.loads_level_graphics()).or(targets.first());
        let (mut rooms, mut art, mut packer) = (Vec::new(), Vec::new(), Packer::new());
        let mut known: Vec<*const Image> = Vec::new();
        for room in scenario.level.rooms() {
            let sheet = match (&room.art, target) {
                (Art::Numbers(_), Some(target)) => scenario.find_image(target, room.tileset.file())?,
                _ => None,
            };
            let image = match &room.art {
                Art::Picture(picture) => Some(Arc::as_ref(picture)),
                _ => sheet.as_ref().map(|sheet| &sheet.image).filter(|image| image.width >= TILE),
            };
            if let Some(image) = image.filter(|&image| !known.contains(&&raw const *image)) {
                known.push(image);
                art.push(BASE64_STANDARD.encode(image.encode()?));
            }
            let kind = |tile: &Tile| TILE_KINDS.iter().position(|kind| kind == tile).unwrap_or(0) as i16;
            let place_in_art = |(index, tile): (usize, &Tile)| match (&room.art, tile) {
                // A crumbling tile comes and goes, so it is drawn as a shape.
                (Art::None, _) | (_, Tile::Crumbling) => -1,
                (Art::Picture(_), _) => index as i16,
                (Art::Numbers(numbers), _) => i16::try_from(numbers[index]).ok().filter(|&at| at > 0).unwrap_or(-1),
            };
            packer.add(room.tiles.iter().map(kind).chain(room.tiles.iter().enumerate().map(place_in_art)));
            rooms.push(Room {
                at: room.position,
                name: room.name.trim().to_owned(),
                label: scenario.level.describe_room(room.position),
                tiles: packer.take(),
                art: image.and_then(|image| known.iter().position(|&other| std::ptr::eq(other, image))),
            });
        }
        Ok(Self { look: look(), rooms, art })
    }
}

fn css(Rgba { r, g, b, .. }: Rgba) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}

/// The colours and names that pictures use too.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Look {
    parts: Vec<PartLook>,
    /// For each kind of tile.
    tiles: Vec<TileLook>,
    wall: String,
    spike: String,
    not_solid: String,
    series: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct PartLook {
    colour: String,
    label: &'static str,
    is_player: bool,
    is_enemy: bool,
    /// The opacity of a box that has no sprite.
    wash: f32,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct TileLook {
    is_wall: bool,
    /// A colour, and the part of the tile that has it.
    mark: Option<(String, [i32; 4])>,
}

pub(crate) fn look() -> Look {
    let parts = PARTS.map(|(part, colour, label)| {
        let is_player = matches!(part, Part::Player | Part::Dead);
        let wash = match part {
            Part::Block | Part::Line => 1.0,
            // A script box can cover the whole room, which must still show through it.
            Part::Script => 0.08,
            _ => 0.3,
        };
        PartLook { colour: css(colour), label, is_player, is_enemy: matches!(part, Part::Enemy | Part::Scenery), wash }
    });
    let tiles = TILE_KINDS.map(|tile| {
        let mark = match tile {
            Tile::OneWay(Blocks::Down) => Some((GREY, Rect::new(0, 0, TILE, 2))),
            Tile::OneWay(Blocks::Up) => Some((GREY, Rect::new(0, TILE - 2, TILE, 2))),
            Tile::OneWay(Blocks::Right) => Some((GREY, Rect::new(0, 0, 2, TILE))),
            Tile::OneWay(Blocks::Left) => Some((GREY, Rect::new(TILE - 2, 0, 2, TILE))),
            _ => tile.spike().map(|spike| (VERMILION, spike)),
        };
        let mark = mark.map(|(colour, Rect { x, y, w, h })| (css(colour), [x, y, w, h]));
        TileLook { is_wall: tile == Tile::Wall, mark }
    });
    let series = (0..6).map(|index| css(series(index))).collect();
    Look {
        parts: parts.into(),
        tiles: tiles.into(),
        wall: css(WALL),
        spike: css(VERMILION),
        not_solid: css(GHOST),
        series,
    }
}
