//! What a search is asked: where to go, and what a route may do on the way.
//!
//! [`Problem::judge`] is the one definition of a route. Every search calls it after every frame that it plays.

use std::fmt::{self, Display};

use super::hands::{Hands, HeldKeys, keys_that_act};
use crate::base::geometry::{Rect, RoomPos};
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::tricks::{PlayedFrame, Trick};
use crate::game::world::World;
use crate::game::{Event, LoadedLevel, State, Step};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Item {
    Trinket,
    Checkpoint,
    /// To have taken the trinket with this number. Only the optimiser asks for it, so no bound knows it.
    Taken(i32),
}

/// To be alive in a room, perhaps with the player's corner in an area, and perhaps touching something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Waypoint {
    pub room: RoomPos,
    pub area: Option<Rect>,
    pub touching: Option<Item>,
}

impl Waypoint {
    pub fn room(room: RoomPos) -> Self {
        Self { room, area: None, touching: None }
    }

    #[inline]
    pub fn is_met(&self, world: &World, player: &Player, step: &Step) -> bool {
        let has_touched = match self.touching {
            None => true,
            Some(Item::Taken(number)) => return world.progress.trinkets.taken.has(number) && !player.is_dead(),
            // A touch on the frame of leaving was in another room, and never takes effect.
            Some(_) if step.entered_room => false,
            Some(Item::Trinket) => step.touched_trinket,
            Some(Item::Checkpoint) => step.touched_checkpoint,
        };
        has_touched
            && world.scene.room == self.room
            && !player.is_dead()
            && self.area.is_none_or(|area| area.contains(player.at))
    }

    /// A touch takes effect on the next frame of play, and a respawn or a script can take the player away before that.
    fn is_undone_by(&self, step: &Step) -> bool {
        match self.touching {
            Some(Item::Trinket) => step.lost_trinket_in == Some(self.room),
            Some(Item::Checkpoint) => step.lost_checkpoint_in == Some(self.room),
            Some(Item::Taken(_)) | None => false,
        }
    }
}

impl Display for Waypoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.touching {
            Some(Item::Trinket | Item::Taken(_)) => write!(f, "a trinket in ")?,
            Some(Item::Checkpoint) => write!(f, "a checkpoint in ")?,
            None => {}
        }
        write!(f, "room {}", self.room)?;
        self.area
            .iter()
            .try_for_each(|area| write!(f, " at {},{},{}", area.corner(), area.right() - 1, area.bottom() - 1))
    }
}

/// Where a route ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    At(Waypoint),
    /// The end of the time trial, the level or the game.
    Finish,
}

impl Goal {
    #[inline]
    pub fn is_met(&self, world: &World, player: &Player, step: &Step) -> bool {
        match self {
            Self::At(place) => place.is_met(world, player, step),
            Self::Finish => step.finished,
        }
    }
}

impl Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::At(place) => place.fmt(f),
            Self::Finish => f.write_str("the finish"),
        }
    }
}

/// How many of the places on the way have been met.
pub(crate) type Leg = u8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Problem {
    /// Places to meet first, in this order. There are fewer than [`Leg::MAX`].
    pub via: Vec<Waypoint>,
    pub goal: Goal,
    /// The trinkets that must be held at the goal.
    pub trinkets: u8,
    /// The rooms that a route may use, besides the start's and those of its places. Empty means all.
    pub within: Vec<RoomPos>,
    pub avoid: Vec<Waypoint>,
    /// The longest route that counts, opening inputs included.
    pub max_frames: u32,
    pub allows_deaths: bool,
    pub hands: Hands,
    /// Tricks that no frame of a route may use. Bounds ignore them.
    pub without: Vec<Trick>,
    /// A route ends on the frame of entering the goal's room, so it must meet the goal then.
    pub ends_at_the_door: bool,
}

/// What becomes of a route after a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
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
            via: Vec::new(),
            goal,
            trinkets: 0,
            within: Vec::new(),
            avoid: Vec::new(),
            max_frames: Self::DEFAULT_MAX_FRAMES,
            allows_deaths: false,
            hands: Hands::default(),
            without: Vec::new(),
            ends_at_the_door: false,
        }
    }

    pub fn last_leg(&self) -> Leg {
        self.via.len() as Leg
    }

    /// The place at which a leg ends. The finish is no place.
    pub fn end_of(&self, leg: Leg) -> Option<Waypoint> {
        match (self.via.get(usize::from(leg)), self.goal) {
            (Some(&place), _) | (None, Goal::At(place)) => Some(place),
            (None, Goal::Finish) => None,
        }
    }

    pub fn places(&self) -> impl Iterator<Item = Waypoint> + '_ {
        (0..=self.last_leg()).filter_map(|leg| self.end_of(leg))
    }

    /// Whether every route is over once it is in this room.
    pub fn ends_on_entering(&self, room: RoomPos) -> bool {
        let is_the_room =
            |place: Waypoint| place == Waypoint::room(room) || (self.ends_at_the_door && place.room == room);
        matches!(self.goal, Goal::At(place) if is_the_room(place))
            && self.via.is_empty()
            && self.trinkets == 0
            && !self.allows_deaths
    }

    /// Adds a room to a list of allowed ones, if there is such a list.
    pub fn allow_room(&mut self, room: RoomPos) {
        if !self.within.is_empty() && !self.within.contains(&room) {
            self.within.push(room);
        }
    }

    pub fn allows_room(&self, room: RoomPos) -> bool {
        (self.within.is_empty() || self.within.contains(&room) || self.places().any(|place| place.room == room))
            && !self.avoid.contains(&Waypoint::room(room))
    }

    /// Whether a route may go in by a room's number. A tower may count as another room once it is entered.
    pub(crate) fn may_enter(&self, loaded: &LoadedLevel, room: RoomPos) -> bool {
        self.allows_room(loaded.level.room(room).and_then(|room| room.tower).map_or(room, |tower| tower.counts_as))
    }

    /// The keys that can make a difference on the coming frame.
    #[inline]
    pub(crate) fn keys_to_try(&self, loaded: &LoadedLevel, world: &World, player: &Player) -> Keys {
        let all = (Keys::LEFT | Keys::RIGHT | Keys::FLIP).with(Keys::KILL, self.allows_deaths);
        // Limited hands may have to press a key early, or keep it down.
        let own = if self.hands.have_memory() { all } else { keys_that_act(player, self.allows_deaths) };
        own | loaded.keys_for_the_story(world, player)
            | Keys::NONE.with(Keys::ENTER, self.hands.have_memory() && world.progress.cutscene.holds_enter)
    }

    /// Judges the frame that has just been played, and counts the places that it met.
    #[inline]
    pub fn judge(&self, loaded: &LoadedLevel, world: &World, player: &Player, step: &Step, leg: &mut Leg) -> Status {
        if (player.is_dead() && !self.allows_deaths)
            || (step.entered_room && !self.allows_room(world.scene.room))
            || (step.entered_room && self.via[..usize::from(*leg)].iter().any(|place| place.is_undone_by(step)))
            || self.avoid.iter().any(|place| place.is_met(world, player, step))
        {
            return Status::Ends;
        }
        while self.via.get(usize::from(*leg)).is_some_and(|place| place.is_met(world, player, step)) {
            *leg += 1;
        }
        match step.event {
            // These leave the frame itself in doubt. Anything else is met only once the frame is over.
            Some(event @ (Event::MissingCell(_) | Event::WarpWhileLeaving | Event::TooManyEnemies)) => {
                Status::Avoids(event)
            }
            _ if *leg == self.last_leg()
                && self.goal.is_met(world, player, step)
                && world.progress.trinkets.count >= self.trinkets =>
            {
                Status::Arrives
            }
            _ if step.finished || (step.entered_room && self.ends_on_entering(world.scene.room)) => Status::Ends,
            Some(event) => Status::Avoids(event),
            None if step.entered_room => loaded.dead_end(world).map_or(Status::GoesOn, Status::Avoids),
            None => Status::GoesOn,
        }
    }

    #[inline]
    pub fn forbids(&self, frame: &PlayedFrame) -> bool {
        self.without.iter().any(|trick| trick.is_used(frame))
    }

    /// Whether a route may save, quit and continue, to cut a cutscene short.
    #[inline]
    pub fn may_quit(&self, loaded: &LoadedLevel, world: &World) -> bool {
        loaded.can_quit_a_cutscene(world)
            && !self.hands.have_memory()
            && !self.without.iter().any(|trick| matches!(trick, Trick::Pause | Trick::SaveAndQuit))
    }

    /// Plays and judges a frame, whose number counts from the start of the run.
    #[inline]
    pub(crate) fn play(
        &self,
        loaded: &LoadedLevel,
        world: &mut World,
        player: &mut Player,
        (frame, keys): (u32, Keys),
        leg: &mut Leg,
    ) -> (Status, Step) {
        let before = *player;
        let step = loaded.step_with(world, player, keys, &mut ());
        loaded.seed_after(&step, frame, world);
        if self.forbids(&PlayedFrame { loaded, before: &before, keys, world, player, step: &step }) {
            return (Status::Ends, step);
        }
        loaded.skip_needless_checkpoint(&step, self.allows_deaths, world);
        (self.judge(loaded, world, player, &step, leg), step)
    }
}

/// A point on a route: the game's state, and how the route stands with its problem.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Cursor {
    pub state: State,
    pub leg: Leg,
    pub held: HeldKeys,
    pub changes: u8,
    /// The frames played since the start of the run.
    pub frame: u32,
}

impl Cursor {
    /// The start of a route, and whether it has arrived already.
    pub fn begin(loaded: &LoadedLevel, problem: &Problem, state: State) -> (Self, Status) {
        let (mut leg, step) = (0, Step { entered_room: true, ..Step::default() });
        let status = problem.judge(loaded, &state.world, &state.player, &step, &mut leg);
        (Self { state, leg, held: HeldKeys::default(), changes: 0, frame: 0 }, status)
    }

    /// Plays opening inputs, which may use any keys and any trick. Returns how many were played, and the last one's status.
    pub fn open(&mut self, loaded: &LoadedLevel, problem: &Problem, opening: &[Keys]) -> (usize, Status) {
        let played =
            self.follow(loaded, &Problem { hands: Hands::default(), without: Vec::new(), ..problem.clone() }, opening);
        self.held = problem.hands.held_after(opening);
        played
    }

    #[inline]
    pub fn play(&mut self, loaded: &LoadedLevel, problem: &Problem, keys: Keys) -> Status {
        let Some(hands) = problem.hands.press(self.held, self.changes, keys) else { return Status::Ends };
        ((self.held, self.changes), self.frame) = (hands, self.frame + 1);
        problem.play(loaded, &mut self.state.world, &mut self.state.player, (self.frame, keys), &mut self.leg).0
    }

    /// Plays keys for as long as the route goes on. Returns how many were played, and the last one's status.
    pub fn follow(&mut self, loaded: &LoadedLevel, problem: &Problem, keys: &[Keys]) -> (usize, Status) {
        let mut statuses = (1..).zip(keys).map(|(played, &keys)| (played, self.play(loaded, problem, keys)));
        statuses.find(|(_, status)| *status != Status::GoesOn).unwrap_or((keys.len(), Status::GoesOn))
    }

    /// This point, and the one after each of `keys`.
    pub fn along(&self, loaded: &LoadedLevel, problem: &Problem, keys: &[Keys]) -> Vec<Self> {
        let mut cursor = self.clone();
        let later = keys.iter().map(|&keys| {
            cursor.play(loaded, problem, keys);
            cursor.clone()
        });
        [self.clone()].into_iter().chain(later).collect()
    }

    /// As `clone_from`, and reuses the world's memory.
    pub fn reset_to(&mut self, other: &Self) {
        self.state.world.clone_from(&other.state.world);
        (self.state.player, self.leg, self.held, self.changes, self.frame) =
            (other.state.player, other.leg, other.held, other.changes, other.frame);
    }
}
