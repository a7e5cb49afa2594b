//! The ways in which a person can be early or late with one change of keys.

use std::ops::Range;

use crate::game::keys::Keys;

/// The most changes on either side of one that move with it as a chord.
pub(super) const WIDEST_CHORD: usize = 3;

/// Other keys for some frames.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Patch {
    pub first: usize,
    pub keys: Vec<Keys>,
}

impl Patch {
    pub fn end(&self) -> usize {
        self.first + self.keys.len()
    }
}

pub(super) fn keys_before(frames: &[Keys], at: usize) -> Keys {
    at.checked_sub(1).map_or(Keys::NONE, |last| frames[last])
}

pub(super) fn is_change(frames: &[Keys], at: usize) -> bool {
    frames.get(at).is_some_and(|&keys| keys != keys_before(frames, at))
}

/// The change at index `at` moved by `by` frames, with all else as it is.
pub(super) fn alone(frames: &[Keys], at: usize, by: isize) -> Option<Patch> {
    let moved = at.checked_add_signed(by).filter(|&moved| moved < frames.len())?;
    let (old, new, first) = (keys_before(frames, at), frames[at], at.min(moved));
    let mut patch = frames[first..=at.max(moved)].to_vec();
    for (_, key) in Keys::LETTERS.into_iter().filter(|(_, key)| old.has(*key) != new.has(*key)) {
        let mut set = |index: usize, is_held: bool| {
            patch[index - first] = if is_held { patch[index - first] | key } else { patch[index - first].without(key) }
        };
        let is_press = new.has(key);
        // A change may not swallow the key's own change before or after it, except that a tap moves as a whole.
        let keeps = |range: Range<usize>, is_held: bool| frames[range].iter().all(|keys| keys.has(key) == is_held);
        if by < 0 {
            keeps(moved.saturating_sub(1)..at, !is_press).then_some(()).filter(|()| is_press || moved > 0)?;
            (moved..at).for_each(|index| set(index, is_press));
        } else if keeps(at..moved + 1, is_press) {
            (at..moved).for_each(|index| set(index, !is_press));
        } else {
            let release = (at..=moved).find(|&index| !frames[index].has(key)).filter(|_| is_press)?;
            keeps(release..(moved + 2).min(frames.len()), false).then_some(())?;
            (at..moved).for_each(|index| set(index, false));
            set(moved, true);
        }
    }
    Some(Patch { first, keys: patch })
}

/// The change moved together with those on the frames right beside it, as one movement of the hands.
pub(super) fn in_chords(frames: &[Keys], at: usize, by: isize) -> impl Iterator<Item = Patch> + '_ {
    let firsts = (0..=at).rev().take(WIDEST_CHORD + 1).take_while(|&first| is_change(frames, first));
    let chords = firsts.flat_map(move |first| {
        (at..).take(WIDEST_CHORD + 1).take_while(|&last| is_change(frames, last)).map(move |last| (first, last))
    });
    chords.filter(|(first, last)| first < last).filter_map(move |(first, last)| {
        let (distance, chord) = (by.unsigned_abs(), &frames[first..last]);
        let (first, passed, keys) = match by < 0 {
            true => (
                first.checked_sub(distance)?,
                first.checked_sub(distance)?..first,
                [chord, &vec![frames[last]; distance]].concat(),
            ),
            false => {
                (first, last + 1..last + distance + 1, [&vec![keys_before(frames, first); distance], chord].concat())
            }
        };
        (passed.end <= frames.len() && !passed.into_iter().any(|frame| is_change(frames, frame)))
            .then_some(Patch { first, keys })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::keys::Inputs;

    fn patched(inputs: &Inputs, patch: Patch) -> String {
        let mut frames = inputs.frames().to_vec();
        frames[patch.first..patch.end()].copy_from_slice(&patch.keys);
        Inputs::from_iter(frames).to_string()
    }

    fn shift(inputs: &str, at: usize, by: isize) -> Option<String> {
        let inputs: Inputs = inputs.parse().unwrap();
        alone(inputs.frames(), at, by).map(|patch| patched(&inputs, patch))
    }

    fn chords(inputs: &str, at: usize, by: isize) -> Vec<String> {
        let inputs: Inputs = inputs.parse().unwrap();
        in_chords(inputs.frames(), at, by).map(|patch| patched(&inputs, patch)).collect()
    }

    #[test]
    fn a_change_moves_and_the_rest_stay() {
        assert_eq!(shift("5L 5R 5", 5, -2).unwrap(), "3L 7R 5");
        assert_eq!(shift("5L 5R 5", 5, 2).unwrap(), "7L 3R 5");
    }

    #[test]
    fn a_late_tap_is_still_a_tap() {
        assert_eq!(shift("5R 1RF 6R", 5, 3).unwrap(), "8R 1RF 3R");
    }

    #[test]
    fn a_change_cannot_swallow_its_neighbour() {
        assert_eq!(shift("5R 1RF 6R", 6, -1), None);
        assert_eq!(shift("1F 2 1F 4", 3, -2), None);
        assert_eq!(shift("1F 2 1F 4", 0, 2), None);
        assert_eq!(shift("3R 3", 0, -1), None);
    }

    #[test]
    fn a_chord_moves_as_one() {
        assert_eq!(chords("5 1F 1RF 6R", 5, -2), ["3 1F 3RF 6R", "3 1F 1RF 8R"]);
        assert_eq!(chords("5 1F 1RF 6R", 5, 2), ["7 1F 1RF 4R"]);
        assert_eq!(chords("5L 5R 5", 5, 1), [""; 0]);
    }
}
