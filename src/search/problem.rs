//! What a search is asked: a goal, and what a route may do on the way.

use serde::Serialize;

use crate::base::geometry::{Rect, RoomPos};
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::World;
use crate::game::{Event, Rules, Step};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Prize {
    Trinket,
    Checkpoint,
}

/// To be alive in a room, with the player's corner in an area, and perhaps touching something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Goal {
    pub room: RoomPos,
    pub area: Option<Rect>,
    pub touching: Option<Prize>,
}

impl Goal {
    #[inline]
    pub fn is_met(&self, world: &World, player: &Player, step: &Step) -> bool {
        let has_touched = match self.touching {
            None => true,
            // A touch on the frame of leaving was in another room, and never takes effect.
            Some(_) if step.entered_room => false,
            Some(Prize::Trinket) => step.touched_trinket,
            Some(Prize::Checkpoint) => step.touched_checkpoint,
        };
        has_touched
            && world.scene.room == self.room
            && !player.is_dead()
            && self.area.is_none_or(|area| area.contains(player.at))
    }
}

impl std::fmt::Display for Goal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.touching {
            Some(Prize::Trinket) => write!(f, "a trinket in ")?,
            Some(Prize::Checkpoint) => write!(f, "a checkpoint in ")?,
            None => {}
        }
        write!(f, "room {}", self.room)?;
        self.area
            .iter()
            .try_for_each(|area| write!(f, " at {},{},{}", area.corner(), area.right() - 1, area.bottom() - 1))
    }
}

/// What a person can press.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Hands {
    /// Every combination of keys lasts at least this many frames. The last may be cut short by the goal.
    pub min_hold: u8,
    pub max_changes: Option<u8>,
    pub no_left_right: bool,
}

/// What the hands have done so far, as far as their limits care.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Grip {
    pub keys: Keys,
    /// 0 before the first frame.
    pub held_for: u8,
}

impl Hands {
    pub(super) fn have_memory(&self) -> bool {
        self.min_hold > 1 || self.max_changes.is_some()
    }

    /// The grip and the count of changes after pressing `keys`, if the limits allow it.
    #[inline]
    pub(super) fn press(&self, grip: Grip, changes: u8, keys: Keys) -> Option<(Grip, u8)> {
        if self.no_left_right && keys.has(Keys::LEFT | Keys::RIGHT) {
            None
        } else if !self.have_memory() {
            Some((grip, changes))
        } else if grip.held_for == 0 || keys == grip.keys {
            Some((Grip { keys, held_for: grip.held_for.saturating_add(1).min(self.min_hold.max(1)) }, changes))
        } else if grip.held_for < self.min_hold || self.max_changes == Some(changes) {
            None
        } else {
            Some((Grip { keys, held_for: 1 }, changes + u8::from(self.max_changes.is_some())))
        }
    }

    pub(super) fn grip_after(&self, opening: &[Keys]) -> Grip {
        let last_run = opening.chunk_by(|a, b| a == b).next_back().filter(|_| self.have_memory());
        last_run.map_or(Grip::default(), |run| Grip {
            keys: run[0],
            held_for: run.len().min(self.min_hold.max(1).into()) as u8,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Problem {
    pub goal: Goal,
    /// The rooms that a route may use besides the goal's. Empty means all.
    pub within: Vec<RoomPos>,
    /// The longest route that counts, opening inputs included.
    pub max_frames: u32,
    pub allows_deaths: bool,
    pub hands: Hands,
}

/// What becomes of a branch after a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Arrives,
    GoesOn,
    Ends,
    /// Ends, because it meets something that is not modelled.
    Avoids(Event),
}

impl Problem {
    pub const DEFAULT_MAX_FRAMES: u32 = 900;

    pub fn new(goal: Goal) -> Self {
        Self {
            goal,
            within: Vec::new(),
            max_frames: Self::DEFAULT_MAX_FRAMES,
            allows_deaths: false,
            hands: Hands::default(),
        }
    }

    pub fn allows_room(&self, room: RoomPos) -> bool {
        self.within.is_empty() || room == self.goal.room || self.within.contains(&room)
    }

    #[inline]
    pub(super) fn fate(&self, rules: &Rules, world: &World, player: &Player, step: &Step) -> Fate {
        if (player.is_dead() && !self.allows_deaths) || (step.entered_room && !self.allows_room(world.scene.room)) {
            return Fate::Ends;
        }
        match step.event {
            // These leave the frame itself in doubt. Anything else is met only once the frame is over.
            Some(event @ (Event::MissingCell(_) | Event::WarpWhileLeaving | Event::TooManyEnemies)) => {
                Fate::Avoids(event)
            }
            _ if self.goal.is_met(world, player, step) => Fate::Arrives,
            Some(event) => Fate::Avoids(event),
            None if step.entered_room => rules.dead_end(world).map_or(Fate::GoesOn, Fate::Avoids),
            None => Fate::GoesOn,
        }
    }
}
