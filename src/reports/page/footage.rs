//! What a page's player shows of a run: its films, its keys, and the pixels to blame.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use crate::base::geometry::{PLAYER_BOX, Point, Rect, RoomPos};
use crate::base::words::list;
use crate::game::keys::Keys;
use crate::game::outcome::Outcome;
use crate::game::target::Target;
use crate::pixel::collide::{Collider, Rule};
use crate::pixel::sheet::Mask;
use crate::reports::picture::room::PARTS;
use crate::tools::diff::Diff;
use crate::tools::diff::parting::{Cause, Parting};
use crate::tools::film::{Part, Shot};

/// Each sprite's solid and drawn rows, by its key.
pub(crate) type Sprites = BTreeMap<i16, String>;

#[derive(Debug, Serialize)]
pub(crate) struct Footage {
    films: Vec<Film>,
    /// The frames before this are left out, and their keys are blank.
    first: u32,
    keys: Vec<(usize, String)>,
    pub blames: Vec<Blame>,
}

/// The run of some targets that look alike.
#[derive(Debug, Serialize)]
pub(crate) struct Film {
    label: String,
    targets: Vec<Target>,
    /// `None` for a room that runs by itself.
    outcome: Option<Outcome>,
    frames: u32,
}

#[derive(Debug, Serialize)]
pub(crate) struct Blame {
    frame: u32,
    room: RoomPos,
    pixel: Point,
    overlap: Vec<Point>,
    died: Vec<Target>,
}

impl Footage {
    pub fn new(films: Vec<Film>, keys: &[Keys], first: u32) -> Self {
        let left_out = (first > 0).then(|| (first as usize, String::new()));
        let runs = keys[first as usize..].chunk_by(|a, b| a == b).map(|run| (run.len(), run[0].to_string()));
        Self { films, first, keys: left_out.into_iter().chain(runs).collect(), blames: Vec::new() }
    }
}

impl Film {
    pub fn new(targets: Vec<Target>, outcome: Option<Outcome>, frames: u32) -> Self {
        Self { label: list(targets.iter().map(Target::short_name)), targets, outcome, frames }
    }
}

/// Each frame on which pixels decide between life and death.
pub(crate) fn blames(diff: &Diff) -> Vec<Blame> {
    let blame = |parting: &Parting| {
        let Cause::Pixels { hit, pixel, .. } = &parting.cause else { return None };
        let overlap: Vec<Point> = hit.overlap().points().filter(|_| hit.pixels.is_some()).collect();
        let boxes = hit.body.hitbox.intersection(PLAYER_BOX.moved(hit.offset()));
        let place = pixel.as_ref().map(|pixel| pixel.place).or(overlap.first().copied()).unwrap_or(boxes.corner());
        Some(Blame {
            frame: parting.frame,
            room: hit.room,
            pixel: hit.enemy_at + place,
            overlap: overlap.into_iter().map(|place| hit.enemy_at + place).collect(),
            died: parting.groups[0].clone(),
        })
    };
    diff.explained().filter_map(blame).collect()
}

/// A shot as the numbers that `web/data.d.ts` describes. Adds the sprites that it uses.
pub(crate) fn numbers(shot: &Shot, collider: &Collider, sprites: &mut Sprites) -> Vec<i16> {
    let narrow = |number: i32| number.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
    let mut numbers = Vec::with_capacity(3 + 8 * shot.shapes.len());
    numbers.extend([shot.room.x, shot.room.y, 0].map(narrow));
    for shape in &shot.shapes {
        let part = PARTS.iter().position(|known| known.0 == shape.part).unwrap_or(0) as i32;
        let (at, key) =
            shape.sprite.filter(|_| collider.rule != Rule::Box).map_or((Point::default(), -1), |(at, cell)| {
                // A model may judge the player's cell otherwise than an enemy's with the same number.
                let is_player = matches!(shape.part, Part::Player | Part::Dead);
                let key = narrow(2 * i32::from(cell) + i32::from(is_player));
                sprites.entry(key).or_insert_with(|| {
                    let solid = if is_player { collider.solid_of_player(cell) } else { collider.solid(cell).clone() };
                    sprite(&solid, &collider.sheet.drawn(collider.cut, cell))
                });
                (at, key)
            });
        let Rect { x, y, w, h } = shape.area;
        numbers.extend([part, x, y, w, h, at.x, at.y, key.into()].map(narrow));
    }
    numbers
}

pub(crate) fn sprite(solid: &Mask, drawn: &Mask) -> String {
    let rows = solid.rows().iter().chain(drawn.rows());
    BASE64_STANDARD.encode(rows.flat_map(|row| row.to_le_bytes()).collect::<Vec<u8>>())
}
