//! The player's sideways state (speed, tap counters and facing) as a small automaton, at three levels of detail.
//!
//! Each level groups the states of the finest, and a group can do whatever any of its members can. So every real
//! run has a counterpart at every level, which is what makes a bound from a loosened search sound.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::geometry::Point;
use crate::game::keys::Keys;
use crate::game::level::start::Facing;
use crate::game::player::{LONG_HOLD, Player};

const TOP: i32 = 6;
/// More than `f32` error can build up in a speed over the longest route, and less than half a tenth.
const DRIFT: f32 = 0.04;
/// The most frames for which `DRIFT` holds: a frame's three roundings add under a millionth.
pub(super) const LONGEST_ROUTE: u32 = 40_000;

/// A class of speeds that move the player alike, whatever is in the way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Pace {
    /// Between this whole number and the next.
    Above(i8),
    /// Exactly -6, 0 or 6.
    Exactly(i8),
    /// At or a hair from this whole number, in the few places where that acts like neither neighbour.
    Around(i8),
    /// Whichever the player likes.
    Any,
}

impl Pace {
    pub const COUNT: usize = 40;

    #[inline]
    pub fn index(self) -> usize {
        match self {
            Self::Above(whole) => (whole + 6) as usize,
            Self::Exactly(whole) => (whole + 19) as usize,
            Self::Around(whole) => (whole + 32) as usize,
            Self::Any => Self::COUNT - 1,
        }
    }

    /// Speeds that show all that this pace can do from `x`, each with its own class.
    pub fn speeds(self, x: i32) -> Vec<(Self, f32)> {
        match self {
            Self::Above(whole) => vec![(self, f32::from(whole) + 0.5)],
            Self::Exactly(whole) => vec![(self, whole.into())],
            Self::Around(whole) => {
                // Left of 0, positions are cut upwards. Across a power of two, a hair is lost on one side only.
                let exact = (x <= TOP).then_some(0.0);
                let borders = (3..9).map(|power| 1 << power).filter(|border: &i32| (x.abs() - border).abs() <= TOP + 1);
                let hairs = borders.map(|border| (0.375 * f32::EPSILON * border as f32).copysign(x as f32));
                exact.into_iter().chain(hairs).map(|hair| (self, f32::from(whole) - hair)).collect()
            }
            // Friction leaves no speed below 1.1 but 0.
            Self::Any => {
                let between = (-6..=-2).chain(1..=5).map(Self::Above);
                let around = (-6..=-2).chain(2..=6).map(Self::Around);
                [-6, 0, 6]
                    .map(Self::Exactly)
                    .into_iter()
                    .chain(between)
                    .chain(around)
                    .flat_map(|pace| pace.speeds(x))
                    .collect()
            }
        }
    }
}

/// How much speed a wall took: whole pixels, or all of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Loss(u8);

impl Loss {
    pub const NONE: Self = Self(0);
    const ALL: Self = Self(TOP as u8 + 1);

    pub fn between(before: f32, after: f32) -> Self {
        if after == 0.0 && before != 0.0 { Self::ALL } else { Self((before - after).abs().round() as u8) }
    }
}

/// The sideways state at its finest. Speeds are sums of 3 and 1.1, so each is a whole number of tenths plus drift.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Fine {
    tenths: i32,
    /// The speed was just cut to the top speed, so it has no drift.
    is_at_top: bool,
    held: [u8; 2],
    facing: Facing,
}

impl Fine {
    fn of(player: &Player) -> Self {
        let (tenths, is_at_top) = ((player.vx * 10.0).round() as i32, player.vx.abs() == TOP as f32);
        Self { tenths, is_at_top, held: [player.held_left, player.held_right], facing: player.facing }
    }

    /// Each state that keys and friction can lead to, by the simulator's own code.
    fn steered(self) -> impl Iterator<Item = Self> {
        let drifts = if self.is_at_top { &[0.0][..] } else { &[-DRIFT, 0.0, DRIFT] };
        Keys::STEERING.into_iter().flat_map(move |keys| {
            drifts.iter().map(move |drift| {
                let [held_left, held_right] = self.held;
                let vx = self.tenths as f32 / 10.0 + drift;
                let mut player =
                    Player { vx, held_left, held_right, facing: self.facing, ..Player::at_rest(Point::default()) };
                let push = player.press(keys);
                player.accelerate(push);
                Self::of(&player)
            })
        })
    }

    fn paces(self) -> Vec<Pace> {
        let whole = self.tenths.div_euclid(10) as i8;
        match self.tenths {
            _ if self.is_at_top || self.tenths == 0 => vec![Pace::Exactly(whole)],
            60 => vec![Pace::Above(5), Pace::Exactly(6), Pace::Around(6)],
            -60 => vec![Pace::Above(-6), Pace::Exactly(-6), Pace::Around(-6)],
            tenths if tenths % 10 == 0 => vec![Pace::Above(whole - 1), Pace::Above(whole), Pace::Around(whole)],
            _ => vec![Pace::Above(whole)],
        }
    }

    fn slowed(self, loss: Loss) -> Self {
        let tenths = (self.tenths.abs() - 10 * i32::from(loss.0)).max(0) * self.tenths.signum();
        Self { tenths, is_at_top: self.is_at_top && loss == Loss::NONE, ..self }
    }

    /// The group that stands for this state at a level of detail.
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
pub(super) enum Detail {
    /// Any speed on any frame.
    Position,
    /// Whole pixels of speed, the facing, and whether letting go stops dead.
    Speed,
    /// Tenths of speed, and both tap counters.
    Taps,
}

/// A state after keys and friction, about to move at one pace.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stride {
    pub pace: Pace,
    pub gait: u16,
}

#[derive(Debug, Default)]
pub(super) struct Gait {
    /// The indices of the strides that can follow.
    pub strides: Vec<u16>,
    /// The gaits that each loss of speed can leave.
    after: [Vec<u16>; Loss::ALL.0 as usize + 1],
    /// `None` where the level does not know.
    pub facing: Option<Facing>,
    /// The gait that holds this one at the level before.
    pub coarser: u16,
}

impl Gait {
    #[inline]
    pub fn after(&self, loss: Loss) -> &[u16] {
        &self.after[usize::from(loss.0)]
    }
}

#[derive(Debug)]
pub(super) struct Gaits {
    detail: Detail,
    numbers: FxHashMap<Fine, u16>,
    pub gaits: Vec<Gait>,
    pub strides: Vec<Stride>,
}

/// The number of `value`, which is the next free one if it is new.
fn number_of<T: Copy + Eq + std::hash::Hash>(numbers: &mut FxHashMap<T, u16>, value: T) -> u16 {
    let next = numbers.len() as u16;
    *numbers.entry(value).or_insert(next)
}

/// Every state that play can reach from rest.
fn reachable() -> (Vec<Fine>, FxHashSet<Fine>) {
    let mut found = vec![Fine::default(), Fine { facing: Facing::Left, ..Fine::default() }];
    let mut known: FxHashSet<Fine> = found.iter().copied().collect();
    let mut next = 0;
    while let Some(&fine) = found.get(next) {
        next += 1;
        for fine in fine.steered().flat_map(|steered| (0..=Loss::ALL.0).map(move |loss| steered.slowed(Loss(loss)))) {
            if known.insert(fine) {
                found.push(fine);
            }
        }
    }
    (found, known)
}

static MEMBERS: LazyLock<(Vec<Fine>, FxHashSet<Fine>)> = LazyLock::new(reachable);

impl Gaits {
    pub fn at(detail: Detail) -> &'static Self {
        static LEVELS: [OnceLock<Gaits>; 3] = [const { OnceLock::new() }; 3];
        LEVELS[detail as usize].get_or_init(|| Self::new(detail))
    }

    fn new(detail: Detail) -> Self {
        if detail == Detail::Position {
            let gait = Gait { strides: vec![0], after: std::array::from_fn(|_| vec![0]), ..Gait::default() };
            let numbers = FxHashMap::from_iter([(Fine::default(), 0)]);
            return Self { detail, numbers, gaits: vec![gait], strides: vec![Stride { pace: Pace::Any, gait: 0 }] };
        }
        let coarser = Self::at(if detail == Detail::Taps { Detail::Speed } else { Detail::Position });
        let (mut numbers, mut stride_numbers) = (FxHashMap::default(), FxHashMap::default());
        for fine in &MEMBERS.0 {
            number_of(&mut numbers, fine.grouped(detail));
        }
        let mut gaits: Vec<Gait> = numbers.keys().map(|_| Gait::default()).collect();
        let add = |list: &mut Vec<u16>, number: u16| list.extend(Some(number).filter(|number| !list.contains(number)));
        for fine in &MEMBERS.0 {
            let gait = &mut gaits[usize::from(numbers[&fine.grouped(detail)])];
            (gait.facing, gait.coarser) = (Some(fine.facing), coarser.numbers[&fine.grouped(coarser.detail)]);
            for steered in fine.steered() {
                for pace in steered.paces() {
                    add(
                        &mut gait.strides,
                        number_of(&mut stride_numbers, Stride { pace, gait: numbers[&steered.grouped(detail)] }),
                    );
                }
            }
            for (loss, after) in (0..).zip(&mut gait.after) {
                numbers
                    .get(&fine.slowed(Loss(loss)).grouped(detail))
                    .into_iter()
                    .for_each(|&slowed| add(after, slowed));
            }
        }
        let mut strides: Vec<(Stride, u16)> = stride_numbers.into_iter().collect();
        strides.sort_unstable_by_key(|(_, number)| *number);
        Self { detail, numbers, gaits, strides: strides.into_iter().map(|(stride, _)| stride).collect() }
    }

    /// The player's gait, unless a start midway gave them a state that play from rest never has.
    pub fn of(&self, player: &Player) -> Option<u16> {
        let fine = Fine::of(player);
        let is_known = || (player.vx * 10.0 - fine.tenths as f32).abs() <= DRIFT * 10.0 && MEMBERS.1.contains(&fine);
        (self.detail == Detail::Position || is_known()).then(|| self.numbers[&fine.grouped(self.detail)])
    }
}
