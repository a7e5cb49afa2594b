//! Which squares the Gravitron and the Super Gravitron send, and when.

use self::Side::{Left, Right};
use super::state::{Gravitron, Waves};
use crate::base::geometry::Point;

const LANES: u8 = 6;

/// The side that a square comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

/// A side, a lane from the top, and how much further out and further down than usual.
type Square = (Side, u8, i8, i8);

#[derive(Clone, Copy)]
enum Volley {
    /// The same squares each time round.
    Fixed(&'static [&'static [Square]]),
    Random(Side),
    /// One from each side, in lanes that mirror each other.
    Crossing,
    /// Two from one side, in lanes that mirror each other.
    Pair(Side),
    /// Lane by lane, down and up again.
    Sweep(Side),
    /// The top and bottom lanes, and next time the middle two.
    Pincer(Side),
}

/// The Gravitron: from this many frames left downwards, what comes and after what delay.
const MINUTE: [(u16, Volley, u8); 13] = [
    (150, Volley::Sweep(Right), 8),
    (300, Volley::Fixed(&[&[(Left, 2, 0, 0), (Left, 3, 0, 0)]]), 12),
    (360, Volley::Pincer(Left), 15),
    (420, Volley::Pincer(Right), 15),
    (480, Volley::Pincer(Left), 15),
    (540, Volley::Pincer(Right), 15),
    (600, Volley::Pincer(Left), 15),
    (900, Volley::Crossing, 20),
    (1050, Volley::Random(Right), 10),
    (1200, Volley::Random(Right), 20),
    (1500, Volley::Sweep(Left), 10),
    (1650, Volley::Random(Left), 15),
    (u16::MAX, Volley::Random(Left), 25),
];
/// After more deaths than the first number, each delay grows by the second.
const MERCY: [(u8, u8); 3] = [(7, 2), (15, 2), (25, 4)];
pub(super) const MOST_DEATHS: u8 = 26;

/// The Super Gravitron takes a frame over each choice on the way to a wave.
#[derive(Clone, Copy)]
enum WaveChoice {
    /// The first with a chance of a quarter, and otherwise the second.
    Toss(u8, u8),
    Pick(&'static [u8]),
    /// How many volleys, the delay after each and after the last, and the step that follows.
    Wave {
        volley: Volley,
        count: u8,
        gap: u8,
        rest: u8,
        then: u8,
    },
}

const START: u8 = 0;
const HARDER: u8 = 1;
const SIMPLE: u8 = 2;
const MEDIUM: u8 = 3;
const HARD: u8 = 4;

const fn wave(volley: Volley, count: u8, gap: u8, rest: u8, then: u8) -> WaveChoice {
    WaveChoice::Wave { volley, count, gap, rest, then }
}

macro_rules! walls {
    ($side:expr) => {
        Volley::Fixed(&[
            &[($side, 0, 0, 0), ($side, 1, 0, 0), ($side, 2, 0, 0)],
            &[($side, 3, 0, 0), ($side, 4, 0, 0), ($side, 5, 0, 0)],
        ])
    };
}

macro_rules! ring {
    ($side:expr) => {
        Volley::Fixed(&[&[
            ($side, 1, 0, 0),
            ($side, 2, 15, 0),
            ($side, 2, -15, 0),
            ($side, 3, 15, 0),
            ($side, 3, -15, 0),
            ($side, 4, 0, 0),
        ]])
    };
}

macro_rules! slant {
    ($side:expr) => {
        Volley::Fixed(&[&[($side, 0, 0, 0), ($side, 1, 10, 0), ($side, 4, 40, 0), ($side, 5, 50, 0)]])
    };
}

#[rustfmt::skip]
const SCISSORS: Volley = Volley::Fixed(&[
    &[(Left, 0, 0, 0), (Right, 5, 0, 0)], &[(Left, 1, 0, 0), (Right, 4, 0, 0)], &[(Left, 2, 0, 0), (Right, 3, 0, 0)],
    &[(Left, 3, 0, 0), (Right, 2, 0, 0)], &[(Left, 4, 0, 0), (Right, 1, 0, 0)], &[(Left, 5, 0, 0), (Right, 0, 0, 0)],
]);
const CAGE: Volley = Volley::Fixed(&[&[(Left, 0, 0, 0), (Right, 1, 0, 10), (Right, 4, 0, -10), (Left, 5, 0, 0)]]);

const STEPS: [WaveChoice; 20] = [
    WaveChoice::Toss(MEDIUM, SIMPLE),
    WaveChoice::Toss(HARD, MEDIUM),
    WaveChoice::Pick(&[5, 6, 5, 6, 7, 8]),
    WaveChoice::Pick(&[9, 10, 11, 12, 13, 14]),
    WaveChoice::Pick(&[15, 16, 14, 17, 18, 19, 19, 14]),
    wave(Volley::Random(Left), 7, 8, 15, HARDER),
    wave(Volley::Random(Right), 7, 8, 15, HARDER),
    wave(Volley::Pair(Left), 3, 14, 15, HARDER),
    wave(Volley::Pair(Right), 3, 14, 15, HARDER),
    wave(ring!(Left), 1, 0, 15, START),
    wave(ring!(Right), 1, 0, 15, START),
    wave(CAGE, 1, 0, 20, START),
    wave(slant!(Right), 1, 0, 20, START),
    wave(slant!(Left), 1, 0, 20, START),
    wave(SCISSORS, 6, 20, 20, START),
    wave(walls!(Left), 6, 10, 30, START),
    wave(walls!(Right), 6, 10, 30, START),
    wave(Volley::Sweep(Left), 7, 10, 10, START),
    wave(Volley::Sweep(Right), 7, 10, 10, START),
    wave(Volley::Crossing, 13, 18, 18, START),
];

impl Gravitron {
    /// Starts the generator of 2.3 and later, xoshiro128+, from SplitMix as the game does.
    pub fn seed(&mut self, mut seed: u32) {
        self.generator = std::array::from_fn(|_| {
            seed = seed.wrapping_add(0x9e37_79b9);
            let mixed = (seed ^ seed >> 15).wrapping_mul(0xbf58_476d);
            let mixed = (mixed ^ mixed >> 13).wrapping_mul(0x94d0_49bb);
            mixed ^ mixed >> 16
        });
    }

    /// A number below `count`, or very rarely `count` itself, since the game's fraction can round up to 1.
    fn roll(&mut self, count: u8) -> u8 {
        let [a, b, c, d] = self.generator;
        let (c, d) = (c ^ a, d ^ b);
        let number = a.wrapping_add(self.generator[3]);
        self.generator = [a ^ d, b ^ c, c ^ b << 9, d.rotate_left(11)];
        (number as f32 / u32::MAX as f32 * f32::from(count)) as u8
    }

    /// One frame of the Gravitron's minute. `send` gets each new square's side and place.
    pub(super) fn play_minute(&mut self, send: &mut impl FnMut(Side, Point)) {
        if self.delay > 0 {
            self.delay -= 1;
        } else if let Some(chosen) = std::mem::take(&mut self.waves.wave).checked_sub(1) {
            self.fire(MINUTE[usize::from(chosen)].1, send);
        } else {
            let chosen = MINUTE.partition_point(|(until, ..)| *until < self.timer);
            let mercy: u8 = MERCY.iter().filter(|(deaths, _)| self.deaths > *deaths).map(|(_, more)| more).sum();
            (self.waves.wave, self.delay) = (chosen as u8 + 1, MINUTE[chosen].2 + mercy);
        }
    }

    /// One frame of the Super Gravitron. Unless it `counts_afresh`, a wave's volleys count towards the next wave's.
    pub(super) fn play_super(&mut self, counts_afresh: bool, send: &mut impl FnMut(Side, Point)) {
        if self.delay > 0 {
            self.delay -= 1;
            return;
        }
        let next = match STEPS[usize::from(self.waves.wave)] {
            WaveChoice::Toss(rare, usual) => {
                if self.roll(100) < 25 {
                    rare
                } else {
                    usual
                }
            }
            WaveChoice::Pick(steps) => {
                *steps.get(usize::from(self.roll(steps.len() as u8))).unwrap_or(&self.waves.wave)
            }
            WaveChoice::Wave { volley, count, gap, rest, then } => {
                self.fire(volley, send);
                self.waves.volley += 1;
                self.delay = if self.waves.volley < count { gap } else { rest };
                if self.waves.volley < count {
                    return;
                }
                then
            }
        };
        // Fixed waves keep a count of their own.
        let is_fixed = matches!(STEPS[usize::from(next)], WaveChoice::Wave { volley: Volley::Fixed(_), .. });
        let volley = if counts_afresh || is_fixed || next == START { 0 } else { self.waves.volley };
        self.waves = Waves { wave: next, volley, ..Waves::default() };
    }

    fn fire(&mut self, volley: Volley, send: &mut impl FnMut(Side, Point)) {
        let mut place = |side, lane: i32, out: i8, down: i8| {
            let x = if side == Left { -150 - i32::from(out) } else { 470 + i32::from(out) };
            send(side, Point::new(x, 58 + 20 * lane + i32::from(down)));
        };
        let mut mirrored = |lane: u8, one, other| {
            place(one, lane.into(), 0, 0);
            place(other, i32::from(LANES - 1) - i32::from(lane), 0, 0);
        };
        // Pincers and sweeps count in the same variable, which the volleys before them leave at 0.
        match volley {
            Volley::Crossing => mirrored(self.roll(LANES), Left, Right),
            Volley::Pair(side) => mirrored(self.roll(LANES / 2), side, side),
            Volley::Pincer(side) => mirrored(2 * self.waves.lane, side, side),
            Volley::Random(side) => return place(side, self.roll(LANES).into(), 0, 0),
            Volley::Fixed(rounds) => {
                let round = rounds[usize::from(self.waves.volley) % rounds.len()];
                round.iter().for_each(|&(side, lane, out, down)| place(side, lane.into(), out, down));
            }
            Volley::Sweep(side) => {
                let Waves { lane, sweeps_up, .. } = &mut self.waves;
                match if *sweeps_up { lane.checked_sub(1) } else { Some(*lane + 1).filter(|lane| *lane < LANES) } {
                    Some(next) => *lane = next,
                    None => *sweeps_up = !*sweeps_up,
                }
                return place(side, (*lane).into(), 0, 0);
            }
        }
        self.waves.lane = u8::from(matches!(volley, Volley::Pincer(_)) && self.waves.lane == 0);
    }
}
