//! Plays like a hasty person: holds a direction for a while, flips now and then, and sometimes waits or takes aim.

use fastrand::Rng;

use super::chart::{Chart, square_of};
use crate::base::geometry::Point;
use crate::game::keys::Keys;
use crate::game::player::Player;

/// The way to a lead: a chart, and each node's distance on it.
#[derive(Clone, Copy)]
pub(super) struct Bearing<'a> {
    pub chart: &'a Chart,
    pub distances: &'a [u16],
}

impl Bearing<'_> {
    fn distance(self, square: Point, flipped: bool) -> u16 {
        self.distances[self.chart.node(square, flipped) as usize]
    }

    fn steering(self, player: &Player) -> Keys {
        let square = square_of(player.at);
        let ways = [(0, Keys::NONE), (-1, Keys::LEFT), (1, Keys::RIGHT)].into_iter();
        let best = ways.min_by_key(|(dx, _)| self.distance(square + Point::new(*dx, 0), player.flipped));
        best.map_or(Keys::NONE, |(_, keys)| keys)
    }

    fn wants_flip(self, player: &Player) -> bool {
        let square = square_of(player.at);
        self.distance(square, !player.flipped) < self.distance(square, player.flipped)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Move {
    Hold(Keys),
    Wait,
    /// Follows the bearing.
    Aim,
}

pub(super) struct Pilot {
    now: Move,
    frames_left: u32,
    /// The chance, in 256, of a flip on each frame that allows one, and of a move that takes aim.
    flips: u8,
    aims: u8,
}

impl Pilot {
    pub fn new(rng: &mut Rng, player: &Player) -> Self {
        let mut pilot = Self {
            now: Move::Wait,
            frames_left: 0,
            flips: [4, 12, 32, 64, 200][rng.usize(..5)],
            aims: [0, 0, 64, 160][rng.usize(..4)],
        };
        // Waiting is how a player meets enemies and platforms at another point of their rounds.
        if player.can_flip() && rng.u8(..4) == 0 {
            pilot.frames_left = [8, 24, 64][rng.usize(..3)];
            pilot.frames_left = rng.u32(1..=pilot.frames_left);
        }
        pilot
    }

    pub fn is_waiting(&self) -> bool {
        self.now == Move::Wait
    }

    #[inline]
    pub fn keys(&mut self, rng: &mut Rng, player: &Player, bearing: Option<Bearing>) -> Keys {
        if self.frames_left == 0 {
            self.now = match rng.u8(..5) {
                _ if rng.u8(..) < self.aims => Move::Aim,
                0 | 1 => Move::Hold(Keys::LEFT),
                2 | 3 => Move::Hold(Keys::RIGHT),
                _ => Move::Hold(Keys::NONE),
            };
            let longest = [3, 6, 12, 30][rng.usize(..4)];
            self.frames_left = rng.u32(1..=longest);
        }
        self.frames_left -= 1;
        let may_flip = player.can_flip() && !player.holds_flip;
        let (steering, flips) = match (self.now, bearing) {
            (Move::Hold(keys), _) => (keys, may_flip && rng.u8(..) < self.flips),
            (Move::Aim, Some(bearing)) => {
                (bearing.steering(player), may_flip && bearing.wants_flip(player) && rng.bool())
            }
            // With no bearing, it keeps on the way that it is going.
            (Move::Aim, None) => (if player.vx < 0.0 { Keys::LEFT } else { Keys::RIGHT }, false),
            (Move::Wait, _) => (Keys::NONE, false),
        };
        if flips { steering | Keys::FLIP } else { steering }
    }
}
