//! Explains a death by an enemy: which pixels met, and why another target does not count them.

use std::sync::Arc;

use serde::Serialize;

use crate::base::geometry::{PLAYER_BOX, Point, RoomPos};
use crate::base::words::shift;
use crate::game::motion::met_by;
use crate::game::{Death, LoadedLevel};
use crate::pixel::Rgba;
use crate::pixel::collide::footprint::{Body, Contact, Footprint};
use crate::pixel::collide::{Collider, Rule};
use crate::pixel::sheet::Mask;

fn is_the_player(victim: &&str) -> bool {
    *victim == "player"
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Hit {
    /// `player`, or `companion`, whose place and cell the fields for the player then hold.
    #[serde(skip_serializing_if = "is_the_player")]
    pub victim: &'static str,
    pub enemy: String,
    pub room: RoomPos,
    pub enemy_at: Point,
    pub enemy_cell: u16,
    pub player_at: Point,
    pub player_cell: u16,
    /// How many solid pixels coincide. `None` where boxes alone decide.
    pub pixels: Option<u32>,
    #[serde(flatten)]
    pub contact: Contact,
    /// The shortest clearing move that does not end in a wall or on a spike.
    pub escape: Option<Point>,
    #[serde(skip)]
    pub body: Body,
    #[serde(skip)]
    pub collider: Arc<Collider>,
}

/// One pixel that is solid on the target that died and not on the one that lived.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Blame {
    /// `enemy`, or the victim.
    pub owner: &'static str,
    pub cell: u16,
    pub in_cell: Point,
    pub in_sheet: Point,
    pub sheet: String,
    pub rgba: Rgba,
    pub solid_because: String,
    pub not_solid_because: String,
    /// Where it lies relative to the enemy's corner.
    #[serde(skip)]
    pub place: Point,
}

/// What a picture of a hit shows at one pixel, most important first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ink {
    Overlap,
    Player,
    Enemy,
    /// Solid in the enemy, but only on the target that died.
    Disputed,
    /// Drawn, but not solid.
    Harmless,
    Blank,
}

impl Hit {
    pub fn new(loaded: &LoadedLevel, death: Death, is_companion: bool) -> Option<Self> {
        let Death::Enemy { stage, role, at, cell, offset, victim_cell: player_cell, is_giant, is_on_other_sheet } =
            death
        else {
            return None;
        };
        let enemy = loaded.stage(stage).roles[usize::from(role)].enemy.as_ref()?;
        let (body, collider) = (
            met_by(is_giant, enemy.body(cell)),
            loaded.other_collider.as_ref().filter(|_| is_on_other_sheet).unwrap_or(&loaded.collider).clone(),
        );
        let (footprint, fixed) = (Footprint::new(&collider, &[player_cell], body), loaded.stage(stage));
        let is_open = |step: Point| {
            let player = PLAYER_BOX.moved(at + offset + step);
            is_giant || !(fixed.walls(false).touch(player) || fixed.spikes.touch(player))
        };
        let mut hit = Self {
            victim: if is_companion { "companion" } else { "player" },
            enemy: enemy.label(),
            room: loaded.room(stage).position,
            enemy_at: at,
            enemy_cell: cell,
            player_at: at + offset,
            player_cell,
            pixels: None,
            contact: footprint.contact(offset),
            escape: footprint.clearing_move(offset, is_open),
            body,
            collider,
        };
        hit.pixels = (!hit.is_by_boxes()).then(|| hit.overlap().count());
        Some(hit)
    }

    fn is_by_boxes(&self) -> bool {
        self.body.box_only || self.collider.rule == Rule::Box
    }

    /// `2 px further left survives`.
    pub fn way_out(&self) -> String {
        self.escape.map_or("walls leave no way round it".into(), |step| format!("{} survives", shift(step)))
    }

    pub fn offset(&self) -> Point {
        self.player_at - self.enemy_at
    }

    /// The pixels of the enemy's cell on which solid pixels of both lie.
    pub fn overlap(&self) -> Mask {
        self.collider.solid(self.enemy_cell).and(&self.collider.solid_of_player(self.player_cell).moved(self.offset()))
    }

    /// A pixel of the overlap that `other` does not count. The enemy's come first, being the usual culprit.
    pub fn blame(&self, other: &Collider) -> Option<Blame> {
        let (ours, overlap) = (&*self.collider, self.overlap());
        let suspects = [
            ("enemy", self.enemy_cell, Point::default(), other.solid(self.enemy_cell).clone()),
            (self.victim, self.player_cell, self.offset(), other.solid_of_player(self.player_cell)),
        ];
        suspects.into_iter().filter(|_| !self.is_by_boxes()).find_map(|(owner, cell, corner, solid)| {
            let place = overlap.points().find(|&place| !solid.contains(place - corner))?;
            let in_cell = place - corner;
            let (rgba, theirs) =
                (ours.sheet.pixel(ours.cut, cell, in_cell), other.sheet.pixel(other.cut, cell, in_cell));
            let elsewhere = if theirs == rgba {
                String::new()
            } else {
                format!("there it is {theirs} in {}, and ", other.sheet.name)
            };
            Some(Blame {
                owner,
                cell,
                in_cell,
                in_sheet: ours.sheet.corner(ours.cut, cell)? + in_cell,
                sheet: ours.sheet.name.clone(),
                rgba,
                solid_because: reason(ours, rgba, true),
                not_solid_because: elsewhere + &reason(other, theirs, false),
                place,
            })
        })
    }

    /// The ink at each place relative to the enemy's corner. `other` is a target on which the player lived.
    pub fn painter<'a>(&'a self, other: Option<&'a Collider>) -> impl Fn(Point) -> Ink + 'a {
        let ours = &*self.collider;
        let drawn = |cell| ours.sheet.drawn(ours.cut, cell);
        let (player, player_art, enemy_art) =
            (ours.solid_of_player(self.player_cell), drawn(self.player_cell), drawn(self.enemy_cell));
        move |place| {
            let in_player = place - self.offset();
            let (is_enemy, is_player) = match self.is_by_boxes() {
                true => (self.body.hitbox.contains(place), PLAYER_BOX.contains(in_player)),
                false => (ours.solid(self.enemy_cell).contains(place), player.contains(in_player)),
            };
            match (is_enemy, is_player) {
                (true, true) => Ink::Overlap,
                (false, true) => Ink::Player,
                (true, false)
                    if !self.body.box_only
                        && other.is_some_and(|other| !other.solid(self.enemy_cell).contains(place)) =>
                {
                    Ink::Disputed
                }
                (true, false) => Ink::Enemy,
                (false, false) if enemy_art.contains(place) || player_art.contains(in_player) => Ink::Harmless,
                (false, false) => Ink::Blank,
            }
        }
    }
}

fn reason(collider: &Collider, colour: Rgba, is_solid: bool) -> String {
    let lies = if is_solid { "it lies in" } else { "it lies outside" };
    let why = match &collider.rule {
        Rule::Pixels(rule) => rule.reason(colour, collider.rounding),
        Rule::Box => format!("{lies} the bounding box"),
        Rule::Grid(_) => format!("{lies} the squares that hold a visible pixel"),
        Rule::Boxes(_) => format!("{lies} the cell's lethal boxes"),
        Rule::Probe(_) => format!("{lies} what the probe samples and finds"),
    };
    format!("{why} ({})", collider.rule)
}
