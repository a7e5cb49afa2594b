//! Plays like a hasty person: holds a direction for a while, flips now and then, and sometimes waits or takes aim.

use fastrand::Rng;

use crate::game::keys::Keys;
use crate::game::player::Player;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Habit {
    Hold(Keys),
    Wait,
    /// Goes the way that the caller advises.
    Aim,
}

pub(crate) struct RandomPlayer {
    now: Habit,
    frames_left: u32,
    /// The chance, in 256, of a flip on each frame that allows one, and of a move that takes aim.
    flips: u8,
    aims: u8,
}

impl RandomPlayer {
    pub fn new(rng: &mut Rng, player: &Player) -> Self {
        let mut hands = Self {
            now: Habit::Wait,
            frames_left: 0,
            flips: [4, 12, 32, 64, 200][rng.usize(..5)],
            aims: [0, 0, 64, 160][rng.usize(..4)],
        };
        // Waiting is how a player meets enemies and platforms at another point of their rounds.
        if player.can_flip() && rng.u8(..4) == 0 {
            hands.frames_left = [8, 24, 64][rng.usize(..3)];
            hands.frames_left = rng.u32(1..=hands.frames_left);
        }
        hands
    }

    /// One who never waits, and mostly goes as they are advised.
    pub fn aiming(rng: &mut Rng) -> Self {
        Self { now: Habit::Aim, frames_left: 0, flips: [4, 12, 32][rng.usize(..3)], aims: 160 }
    }

    pub fn is_waiting(&self) -> bool {
        self.now == Habit::Wait
    }

    /// `advice` gives the keys that lead towards where the caller wants to go, if there is such a place.
    #[inline]
    pub fn keys(&mut self, rng: &mut Rng, player: &Player, advice: impl FnOnce() -> Option<Keys>) -> Keys {
        if self.frames_left == 0 {
            self.now = match rng.u8(..5) {
                _ if rng.u8(..) < self.aims => Habit::Aim,
                0 | 1 => Habit::Hold(Keys::LEFT),
                2 | 3 => Habit::Hold(Keys::RIGHT),
                _ => Habit::Hold(Keys::NONE),
            };
            let longest = [3, 6, 12, 30][rng.usize(..4)];
            self.frames_left = rng.u32(1..=longest);
        }
        self.frames_left -= 1;
        let may_flip = player.can_flip() && !player.holds_flip;
        let (steering, flips) = match self.now {
            Habit::Hold(keys) => (keys, may_flip && rng.u8(..) < self.flips),
            Habit::Aim => match advice() {
                Some(keys) => (keys.without(Keys::FLIP), may_flip && rng.u8(..) < 128 && keys.has(Keys::FLIP)),
                // With no advice, it keeps on the way that it is going.
                None => (if player.vx < 0.0 { Keys::LEFT } else { Keys::RIGHT }, false),
            },
            Habit::Wait => (Keys::NONE, false),
        };
        if flips { steering | Keys::FLIP } else { steering }
    }
}
