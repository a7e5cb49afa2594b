//! The keys that lead from the start to a state. Paths share their beginnings, so a new one costs only its end.

use std::sync::Arc;

use crate::game::keys::{Inputs, Keys};

#[derive(Debug, Clone, Default)]
pub(crate) struct Path(Option<Arc<Stretch>>);

#[derive(Debug)]
struct Stretch {
    before: Path,
    keys: Box<[Keys]>,
    /// From the start to the end of this stretch.
    frames: u32,
}

impl Path {
    /// What one stretch takes on the heap, with keys of a usual length.
    pub const BYTES: usize = size_of::<Stretch>() + 64;

    pub fn frames(&self) -> u32 {
        self.0.as_ref().map_or(0, |stretch| stretch.frames)
    }

    pub fn then(&self, keys: &[Keys]) -> Self {
        if keys.is_empty() {
            return self.clone();
        }
        let frames = self.frames() + keys.len() as u32;
        Self(Some(Arc::new(Stretch { before: self.clone(), keys: keys.into(), frames })))
    }

    pub fn inputs(&self) -> Inputs {
        self.keys().into_iter().collect()
    }

    pub fn keys(&self) -> Vec<Keys> {
        let stretches: Vec<&Stretch> =
            std::iter::successors(self.0.as_deref(), |stretch| stretch.before.0.as_deref()).collect();
        stretches.iter().rev().flat_map(|stretch| stretch.keys.iter().copied()).collect()
    }
}

// Dropping a long path by recursion would overflow the stack.
impl Drop for Stretch {
    fn drop(&mut self) {
        let mut next = self.before.0.take();
        while let Some(mut stretch) = next.and_then(Arc::into_inner) {
            next = stretch.before.0.take();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_very_long_path_spells_its_keys_in_order_and_is_freed() {
        let keys = |index: u32| Keys::from_bits(index as u8 % 8);
        let path = (0..300_000).fold(Path::default(), |path, index| path.then(&[keys(index)]));
        assert_eq!((path.frames(), path.inputs()), (300_000, (0..300_000).map(keys).collect()));
    }
}
