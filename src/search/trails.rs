//! How each state of a frontier was reached: for each frame, its parent and its keys.

use crate::game::keys::Keys;

const KEY_BITS: u32 = 5;
/// The frames between two clearings of the trails that lead nowhere.
const PRUNING_PERIOD: usize = 64;

/// The index of a parent in the frame before, and the keys that led on from it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Trail(u32);

impl Trail {
    pub const MOST_NODES: usize = 1 << (u32::BITS - KEY_BITS);

    #[inline]
    pub fn new(parent: usize, keys: Keys) -> Self {
        Self((parent as u32) << KEY_BITS | u32::from(keys.bits()))
    }

    #[inline]
    pub fn keys(self) -> Keys {
        Keys::from_bits((self.0 % (1 << KEY_BITS)) as u8)
    }

    fn parent(self) -> usize {
        (self.0 >> KEY_BITS) as usize
    }
}

#[derive(Default)]
pub(super) struct Trails {
    frames: Vec<Vec<Trail>>,
    count: usize,
}

impl Trails {
    pub fn push(&mut self, frame: Vec<Trail>) {
        self.count += frame.len();
        self.frames.push(frame);
        if self.frames.len().is_multiple_of(PRUNING_PERIOD) {
            self.prune();
        }
    }

    /// Drops what no trail of the last frame descends from, so that a long route needs little more than a short one.
    fn prune(&mut self) {
        for index in (1..self.frames.len()).rev().take(4 * PRUNING_PERIOD) {
            let [parents, children] = &mut self.frames[index - 1..=index] else { return };
            let (mut kept, mut places) = (Vec::new(), vec![u32::MAX; parents.len()]);
            for child in children {
                let place = &mut places[child.parent()];
                if *place == u32::MAX {
                    *place = kept.len() as u32;
                    kept.push(parents[child.parent()]);
                }
                *child = Trail::new(*place as usize, child.keys());
            }
            self.count -= parents.len() - kept.len();
            *parents = kept;
        }
    }

    /// The keys of every frame so far, and then those of `last`.
    pub fn keys_to(&self, last: Trail) -> Vec<Keys> {
        let earlier = self.frames.iter().rev().scan(last, |trail, frame| {
            *trail = frame[trail.parent()];
            Some(*trail)
        });
        let mut keys: Vec<Keys> = [last].into_iter().chain(earlier).map(Trail::keys).collect();
        keys.reverse();
        keys
    }

    pub fn bytes(&self) -> usize {
        self.count * size_of::<Trail>()
    }
}
