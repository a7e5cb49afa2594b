//! What a page's player shows of some inputs: how each version ends, its keys, and the pixels to blame.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use crate::base::geometry::{PLAYER_BOX, Point, Rect, RoomPos};
use crate::base::words::list;
use crate::game::LoadedLevel;
use crate::game::keys::Keys;
use crate::game::outcome::Outcome;
use crate::game::target::Target;
use crate::pixel::collide::{Collider, Rule};
use crate::pixel::sheet::Mask;
use crate::reports::picture::room::PARTS;
use crate::tools::diff::Diff;
use crate::tools::diff::divergence::{Cause, Divergence};
use crate::tools::film::{Part, Shape, Shot};
use crate::tools::replay::Run;

/// Each sprite's solid and drawn rows, by its key.
pub(crate) type Sprites = BTreeMap<i16, String>;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Runs {
    summaries: Vec<RunSummary>,
    /// The frames before this are left out, and their keys are blank.
    first: u32,
    keys: Vec<(usize, String)>,
    pub blames: Vec<Blame>,
}

/// The run of some targets that look alike.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct RunSummary {
    label: String,
    targets: Vec<Target>,
    /// `None` for a room that runs by itself.
    outcome: Option<Outcome>,
    frames: u32,
    /// What a time trial's clock shows at the end.
    clock: Option<String>,
    /// What scripts and the story do, each with its frame.
    events: Vec<(u32, String)>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Blame {
    frame: u32,
    room: RoomPos,
    pixel: Point,
    overlap: Vec<Point>,
    died: Vec<Target>,
}

impl Runs {
    pub fn new(summaries: Vec<RunSummary>, keys: &[Keys], first: u32) -> Self {
        let left_out = (first > 0).then(|| (first as usize, String::new()));
        let runs = keys[first as usize..].chunk_by(|a, b| a == b).map(|run| (run.len(), run[0].to_string()));
        Self { summaries, first, keys: left_out.into_iter().chain(runs).collect(), blames: Vec::new() }
    }
}

impl RunSummary {
    pub fn of_room(targets: Vec<Target>, frames: u32) -> Self {
        let label = list(targets.iter().map(Target::short_name));
        Self { label, targets, outcome: None, frames, clock: None, events: Vec::new() }
    }

    /// Of a run that is over. Events before `first` are left out.
    pub fn of_run(target: &Target, loaded: &LoadedLevel, run: &Run, first: u32) -> Self {
        let notes = run.notes.iter().filter(|(frame, _)| *frame >= first);
        Self {
            outcome: Some(run.outcome()),
            clock: run.trial(loaded).map(|trial| trial.time),
            events: notes.map(|(frame, note)| (*frame, note.text.clone())).collect(),
            ..Self::of_room(vec![target.clone()], run.frame)
        }
    }

    pub fn ends_like(&self, other: &Self) -> bool {
        (self.outcome, self.frames, &self.clock) == (other.outcome, other.frames, &other.clock)
    }

    pub fn add(&mut self, target: &Target) {
        self.targets.push(target.clone());
        self.label = list(self.targets.iter().map(Target::short_name));
    }

    pub fn frames(&self) -> u32 {
        self.frames
    }
}

/// Each frame on which pixels decide between life and death.
pub(crate) fn blames(diff: &Diff) -> Vec<Blame> {
    let blame = |divergence: &Divergence| {
        let Cause::Pixels { hit, pixel, .. } = &divergence.cause else { return None };
        let overlap: Vec<Point> = hit.overlap().points().filter(|_| hit.pixels.is_some()).collect();
        let boxes = hit.body.hitbox.intersection(PLAYER_BOX.moved(hit.offset()));
        let place = pixel.as_ref().map(|pixel| pixel.place).or(overlap.first().copied()).unwrap_or(boxes.corner());
        Some(Blame {
            frame: divergence.frame,
            room: hit.room,
            pixel: hit.enemy_at + place,
            overlap: overlap.into_iter().map(|place| hit.enemy_at + place).collect(),
            died: divergence.groups[0].clone(),
        })
    };
    diff.explained().filter_map(blame).collect()
}

/// One frame of a run.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Shot"))]
pub(crate) struct PackedShot {
    /// The room's x and y, the camera's top, and 1 if a text box waits. Then come eight for each shape: its part, its
    /// box, its sprite's x and y, and its key in `sprites` or -1.
    #[cfg_attr(test, ts(type = "ArrayLike<number>"))]
    numbers: Vec<i16>,
    sprites: Sprites,
}

impl PackedShot {
    pub fn of(loaded: &LoadedLevel, run: &Run) -> Self {
        let mut sprites = Sprites::new();
        Self { numbers: numbers(&Shot::of(loaded, run), &loaded.collider, &mut sprites), sprites }
    }
}

/// A shot as the numbers of a [`PackedShot`]. Adds the sprites that it uses.
pub(crate) fn numbers(shot: &Shot, collider: &Collider, sprites: &mut Sprites) -> Vec<i16> {
    let mut numbers = Vec::with_capacity(4 + 8 * shot.shapes.len());
    numbers.extend([shot.room.x, shot.room.y, shot.camera, shot.awaits_press.into()].map(narrow));
    for shape in &shot.shapes {
        let part = PARTS.iter().position(|known| known.0 == shape.part).unwrap_or(0) as i32;
        let (at, key) = add_sprite(shape, collider, sprites).unwrap_or((Point::default(), -1));
        let Rect { x, y, w, h } = shape.area;
        numbers.extend([part, x, y, w, h, at.x, at.y, key.into()].map(narrow));
    }
    numbers
}

fn narrow(number: i32) -> i16 {
    number.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

/// The corner and the key of a shape's sprite. A cell has a key for each use, because a model may judge the player
/// otherwise than an enemy, and art that is only for show is not judged at all.
fn add_sprite(shape: &Shape, collider: &Collider, sprites: &mut Sprites) -> Option<(Point, i16)> {
    let tested = shape.sprite.filter(|_| collider.rule != Rule::Box);
    let (at, cell) = tested.or(shape.art)?;
    let is_player = matches!(shape.part, Part::Player | Part::Dead | Part::Companion);
    let key = narrow(3 * i32::from(cell) + tested.map_or(2, |_| is_player.into()));
    let drawn = || collider.sheet.drawn(collider.cut, cell);
    sprites.entry(key).or_insert_with(|| match tested {
        Some(_) if is_player => sprite(&collider.solid_of_player(cell), &drawn()),
        Some(_) => sprite(collider.solid(cell), &drawn()),
        None => sprite(&drawn(), &drawn()),
    });
    Some((at, key))
}

pub(crate) fn sprite(solid: &Mask, drawn: &Mask) -> String {
    let rows = solid.rows().iter().chain(drawn.rows());
    BASE64_STANDARD.encode(rows.flat_map(|row| row.to_le_bytes()).collect::<Vec<u8>>())
}
