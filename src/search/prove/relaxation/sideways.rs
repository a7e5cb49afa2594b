//! The player's sideways state (speed, tap counters and facing) as a small automaton, at three levels of detail.
//!
//! Each level sorts the states of the finest into classes, and a class can do whatever any of its members can. So every
//! real run has a counterpart at every level, which is what makes a bound from a relaxed search sound.

use std::sync::{LazyLock, OnceLock};

use crate::game::body::{Body, TOP_SPEED};
use crate::game::keys::Keys;
use crate::game::level::start::Facing;
use crate::game::player::{LONG_HOLD, Player};
use crate::game::story::interference::Steering;
use crate::search::core::IndexSet;

pub(super) const TOP: i32 = TOP_SPEED.x;
/// More than `f32` error can build up in a speed over the longest route, and less than half a tenth.
const DRIFT: f32 = 0.04;
/// The most frames for which `DRIFT` holds: a frame's three roundings add under a millionth.
pub(crate) const LONGEST_ROUTE: u32 = 40_000;

/// The furthest that a frame's own move goes, by how many frames in a row have had no push.
const COASTING: [i8; 6] = [6, 5, 4, 3, 2, 0];
pub(super) const COARSEST_CLASSES: usize = COASTING.len();
/// The coarsest class of those who have no speed.
const AT_REST: u16 = COASTING.len() as u16 - 1;

/// A band of speeds that move the player alike, whatever is in the way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Band {
    /// Between this whole number and the next.
    Above(i8),
    /// Exactly -6, 0 or 6.
    Exactly(i8),
    /// At or a hair from this whole number, in the few places where that acts like neither neighbour.
    Around(i8),
    /// Any whose move is of this many pixels or fewer.
    UpTo(i8),
}

impl Band {
    pub const COUNT: usize = 40;

    #[inline]
    pub fn index(self) -> usize {
        match self {
            Self::Above(whole) => (whole + 6) as usize,
            Self::Exactly(whole) => (whole + 19) as usize,
            Self::Around(whole) => (whole + 32) as usize,
            Self::UpTo(_) => Self::COUNT - 1,
        }
    }

    /// Speeds that show all that this band can do from `x`.
    pub fn speeds(self, x: i32) -> Vec<f32> {
        match self {
            Self::Above(whole) => vec![f32::from(whole) + 0.5],
            Self::Exactly(whole) => vec![whole.into()],
            Self::Around(whole) => {
                // Left of 0, positions are cut upwards. Across a power of two, a hair is lost on one side only.
                let exact = (x <= TOP).then_some(0.0);
                let borders = (3..9).map(|power| 1 << power).filter(|border: &i32| (x.abs() - border).abs() <= TOP + 1);
                let hairs = borders.map(|border| (0.375 * f32::EPSILON * border as f32).copysign(x as f32));
                exact.into_iter().chain(hairs).map(|hair| f32::from(whole) - hair).collect()
            }
            // Friction leaves no speed below 1.1 but 0.
            Self::UpTo(_) => {
                let between = (-6..=-2).chain(1..=5).map(Self::Above);
                let around = (-6..=-2).chain(2..=6).map(Self::Around);
                [-6, 0, 6]
                    .map(Self::Exactly)
                    .into_iter()
                    .chain(between)
                    .chain(around)
                    .flat_map(|band| band.speeds(x))
                    .collect()
            }
        }
    }
}

/// How much speed a wall took: whole pixels, or all of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Loss(u8);

impl Loss {
    pub const NONE: Self = Self(0);
    const ALL: Self = Self(TOP as u8 + 1);

    pub fn between(before: f32, after: f32) -> Self {
        if after == 0.0 && before != 0.0 { Self::ALL } else { Self((before - after).abs().round() as u8) }
    }
}

/// The sideways state at its finest. Speeds are sums of 3 and 1.1, so each is a whole number of tenths plus drift.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Sideways {
    tenths: i32,
    /// The speed was just cut to the top speed, so it has no drift.
    is_at_top: bool,
    held: [u8; 2],
    facing: Facing,
}

impl Sideways {
    fn of(player: &Player) -> Self {
        let (tenths, is_at_top) = ((player.vx * 10.0).round() as i32, player.vx.abs() == TOP as f32);
        Self { tenths, is_at_top, held: [player.held_left, player.held_right], facing: player.facing }
    }

    /// Each state that keys and friction can lead to, by the simulator's own code.
    fn steered(self, steering: Steering) -> impl Iterator<Item = Self> {
        let drifts = if self.is_at_top { &[0.0][..] } else { &[-DRIFT, 0.0, DRIFT] };
        let is_possible = move |keys: &Keys| steering == Steering::Free || *keys == Keys::NONE;
        Keys::STEERING.into_iter().filter(is_possible).flat_map(move |keys| {
            drifts.iter().map(move |drift| {
                let [held_left, held_right] = self.held;
                let vx = self.tenths as f32 / 10.0 + drift;
                let mut player = Player {
                    body: Body { vx, facing: self.facing, ..Body::default() },
                    held_left,
                    held_right,
                    ..Player::default()
                };
                let push = if steering == Steering::Locked { 0.0 } else { player.press(keys) };
                player.accelerate(push);
                Self::of(&player)
            })
        })
    }

    /// Each state after a frame's steering, but for those that a thaw shares with free and locked steering. The first
    /// class stands for all who are at rest while dead or frozen.
    fn after(self, steering: Steering) -> Vec<Self> {
        let at_rest = || MEMBERS.iter().copied().filter(|state| state.tenths == 0);
        match steering {
            Steering::Free | Steering::Released | Steering::Locked => self.steered(steering).collect(),
            Steering::Frozen => vec![if self.tenths == 0 { Self::default() } else { self }],
            Steering::Thawing | Steering::Dead if self != Self::default() => Vec::new(),
            Steering::Dead => at_rest().collect(),
            Steering::Thawing => {
                let pressed = at_rest().flat_map(|state| state.steered(Steering::Free));
                // A push lasts until the next move, even if its key is let go.
                pressed.flat_map(|state| [state, Self { held: [0; 2], ..state }]).chain(at_rest()).collect()
            }
        }
    }

    fn bands(self) -> impl Iterator<Item = Band> {
        let whole = self.tenths.div_euclid(10) as i8;
        let (first, others) = match self.tenths {
            _ if self.is_at_top || self.tenths == 0 => (Band::Exactly(whole), None),
            60 => (Band::Above(5), Some([Band::Exactly(6), Band::Around(6)])),
            -60 => (Band::Above(-6), Some([Band::Exactly(-6), Band::Around(-6)])),
            tenths if tenths % 10 == 0 => (Band::Above(whole - 1), Some([Band::Above(whole), Band::Around(whole)])),
            _ => (Band::Above(whole), None),
        };
        [first].into_iter().chain(others.into_iter().flatten())
    }

    fn slowed(self, loss: Loss) -> Self {
        let tenths = (self.tenths.abs() - 10 * i32::from(loss.0)).max(0) * self.tenths.signum();
        Self { tenths, is_at_top: self.is_at_top && loss == Loss::NONE, ..self }
    }

    /// The class that stands for this state at a level of detail.
    fn grouped(self, detail: Detail) -> Self {
        match detail {
            Detail::Position => Self::default(),
            Detail::Speed => {
                // Only the counter of the way that the player moves can stop them on the next frame.
                let way = usize::from(self.tenths > 0);
                let can_stop = self.tenths != 0 && (1..LONG_HOLD).contains(&self.held[way]);
                let tenths = if self.tenths % 10 == 0 { self.tenths } else { self.tenths.div_euclid(10) * 10 + 5 };
                Self { tenths, held: [can_stop.into(), 0], ..self }
            }
            Detail::Taps => self,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// Any speed on any frame, unless the story has taken the keys away and the player coasts to a stop.
    Position,
    /// Whole pixels of speed, the facing, and whether letting go stops dead.
    Speed,
    /// Tenths of speed, and both tap counters.
    Taps,
}

/// A state after keys and friction, about to move at a speed in one band.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Move {
    pub band: Band,
    pub class: u16,
}

#[derive(Debug, Default)]
pub(crate) struct Class {
    /// The indices of the moves that can follow, for each kind of steering.
    pub moves: [Vec<u16>; Steering::ALL.len()],
    /// The classes that each loss of speed can leave.
    after: [Vec<u16>; Loss::ALL.0 as usize + 1],
    /// `None` where the level does not know.
    pub facing: Option<Facing>,
    /// The class that holds this one at the level before.
    pub coarser: u16,
}

impl Class {
    #[inline]
    pub fn after(&self, loss: Loss) -> &[u16] {
        &self.after[usize::from(loss.0)]
    }
}

#[derive(Debug)]
pub(crate) struct Automaton {
    detail: Detail,
    /// The state that stands for each class.
    states: IndexSet<Sideways>,
    pub classes: Vec<Class>,
    pub moves: Vec<Move>,
}

/// Every state that play can reach from rest.
static MEMBERS: LazyLock<IndexSet<Sideways>> = LazyLock::new(|| {
    let at_rest = [Sideways::default(), Sideways { facing: Facing::Left, ..Sideways::default() }];
    let (mut found, mut next) = (IndexSet::from_iter(at_rest), 0);
    while let Some(&state) = found.get_index(next) {
        next += 1;
        let steered = [Steering::Free, Steering::Locked].into_iter().flat_map(|steering| state.steered(steering));
        let slowed = (0..=Loss::ALL.0).map(|loss| state.slowed(Loss(loss)));
        // A respawn keeps the tap counters, and turns the player either way.
        let respawned = [Facing::Left, Facing::Right].map(|facing| Sideways { facing, ..state.slowed(Loss::ALL) });
        found.extend(steered.chain(slowed).chain(respawned));
    }
    found
});

impl Automaton {
    pub fn at(detail: Detail) -> &'static Self {
        static LEVELS: [OnceLock<Automaton>; 3] = [const { OnceLock::new() }; 3];
        LEVELS[detail as usize].get_or_init(|| Self::new(detail))
    }

    /// Each class holds all those after it, so the first stands for any state.
    fn of_coasting() -> Self {
        let class = |frames: u16| {
            let moves = Steering::ALL.map(|steering| match steering {
                Steering::Free | Steering::Thawing => vec![0],
                Steering::Released | Steering::Locked => vec![(frames + 1).min(AT_REST)],
                Steering::Frozen => vec![frames],
                Steering::Dead => vec![AT_REST],
            });
            Class { moves, after: std::array::from_fn(|_| vec![frames]), ..Class::default() }
        };
        Self {
            detail: Detail::Position,
            states: IndexSet::from_iter([Sideways::default()]),
            classes: (0..COASTING.len() as u16).map(class).collect(),
            moves: (0..).zip(COASTING).map(|(class, reach)| Move { band: Band::UpTo(reach), class }).collect(),
        }
    }

    fn new(detail: Detail) -> Self {
        if detail == Detail::Position {
            return Self::of_coasting();
        }
        let coarser = Self::at(if detail == Detail::Taps { Detail::Speed } else { Detail::Position });
        let states: IndexSet<_> = MEMBERS.iter().map(|state| state.grouped(detail)).collect();
        let (mut classes, mut all_moves) =
            (Vec::from_iter(states.iter().map(|_| Class::default())), IndexSet::default());
        let bare = Self { detail, states, classes: Vec::new(), moves: Vec::new() };
        let add = |list: &mut Vec<u16>, number: u16| list.extend(Some(number).filter(|number| !list.contains(number)));
        for &state in &*MEMBERS {
            let class = &mut classes[usize::from(bare.class_of(state))];
            (class.facing, class.coarser) = (Some(state.facing), coarser.class_of(state));
            for (steering, moves) in Steering::ALL.into_iter().zip(&mut class.moves) {
                // Most drifts lead to the same state.
                let mut states = state.after(steering);
                states.dedup();
                for steered in states {
                    let class = bare.class_of(steered);
                    let bands = if steering == Steering::Frozen { Sideways::default() } else { steered }.bands();
                    bands.for_each(|band| add(moves, all_moves.insert_full(Move { band, class }).0 as u16));
                }
            }
            (0..).zip(&mut class.after).for_each(|(loss, after)| add(after, bare.class_of(state.slowed(Loss(loss)))));
        }
        for Class { moves: [free, _, locked, _, thawing, _], .. } in &mut classes {
            free.iter().chain(&*locked).for_each(|&next| add(thawing, next));
        }
        Self { classes, moves: all_moves.into_iter().collect(), ..bare }
    }

    fn class_of(&self, member: Sideways) -> u16 {
        self.states.get_index_of(&member.grouped(self.detail)).expect("each member has a class") as u16
    }

    /// Moves that between them can do all that any can.
    pub fn any_move(&self) -> &[Move] {
        if self.detail == Detail::Position { &self.moves[..1] } else { &self.moves }
    }

    /// The class of the dead.
    pub fn at_rest(&self) -> u16 {
        if self.detail == Detail::Position { AT_REST } else { 0 }
    }

    /// The class of a real player. There is none if a start midway gave them a state that play from rest never has, or
    /// while they are frozen between a frame's keys and its move.
    pub fn of(&self, player: &Player, is_frozen: bool) -> Option<u16> {
        if player.is_dead() || self.detail == Detail::Position {
            return Some(if player.is_dead() { self.at_rest() } else { 0 });
        }
        let state = Sideways::of(player);
        let is_known = (player.vx * 10.0 - state.tenths as f32).abs() <= DRIFT * 10.0 && MEMBERS.contains(&state);
        (is_known && !is_frozen).then(|| self.class_of(state))
    }
}
