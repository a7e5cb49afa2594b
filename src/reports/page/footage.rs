//! What a page's player shows of a run: its films, its keys, and the pixels to blame.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use crate::base::geometry::{Point, Rect, RoomPos};
use crate::base::words::list;
use crate::game::target::Target;
use crate::pixel::collide::{Collider, Rule};
use crate::pixel::sheet::Mask;
use crate::reports::picture::room::PARTS;
use crate::tools::diff::Diff;
use crate::tools::diff::hit::Hit;
use crate::tools::diff::parting::Cause;
use crate::tools::film::{Part, Shot};

/// Each sprite's solid and drawn rows, by its key.
pub(crate) type Sprites = BTreeMap<i16, String>;

#[derive(Debug, Default, Serialize)]
pub(crate) struct Footage {
    pub films: Vec<Film>,
    /// The frames before this are left out, and their keys are blank.
    first: u32,
    keys: Vec<(usize, String)>,
    pub blames: Vec<Blame>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Film {
    pub label: String,
    pub outcome: String,
    pub frames: u32,
}

#[derive(Debug, Serialize)]
pub(crate) struct Blame {
    pub frame: u32,
    room: RoomPos,
    pixel: Point,
    overlap: Vec<Point>,
    films: Vec<usize>,
}

impl Footage {
    /// Each of `casts` is some of the diff's targets, which share a film.
    pub fn of_diff(diff: &Diff, casts: &[Vec<Target>], first: u32) -> Self {
        let film = |cast: &Vec<Target>| {
            let result = diff.results.iter().find(|result| cast.contains(&result.target))?;
            let label = list(cast.iter().map(Target::short_name));
            Some(Film { label, outcome: result.outcome.to_string(), frames: result.frame })
        };
        let blame = |frame: u32, hit: &Hit, place: Option<Point>, died: &[Target]| {
            let overlap: Vec<Point> = hit.overlap().points().filter(|_| hit.pixels.is_some()).collect();
            let boxes = hit.body.hitbox.intersection(crate::base::geometry::PLAYER_BOX.moved(hit.offset()));
            Blame {
                frame,
                room: hit.room,
                pixel: hit.enemy_at + place.or(overlap.first().copied()).unwrap_or(boxes.corner()),
                overlap: overlap.into_iter().map(|place| hit.enemy_at + place).collect(),
                films: (0..casts.len()).filter(|&film| died.contains(&casts[film][0])).collect(),
            }
        };
        let blames = diff.explained().filter_map(|parting| match &parting.cause {
            Cause::Pixels { hit, pixel, .. } => {
                Some(blame(parting.frame, hit, pixel.as_ref().map(|pixel| pixel.place), &parting.groups[0]))
            }
            _ => None,
        });
        let left_out = (first > 0).then(|| (first as usize, String::new()));
        let runs = diff.inputs.frames()[first as usize..].chunk_by(|a, b| a == b);
        Self {
            films: casts.iter().filter_map(film).collect(),
            first,
            keys: left_out.into_iter().chain(runs.map(|run| (run.len(), run[0].to_string()))).collect(),
            blames: blames.collect(),
        }
    }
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
