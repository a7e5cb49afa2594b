//! A route's time in each room, beside that of the route that it beats.

use super::solution::Split;
use crate::base::geometry::RoomPos;
use crate::game::keys::Keys;
use crate::game::{LoadedLevel, State};

/// Each stay in a room, in order, with its frames.
pub(super) fn stays(loaded: &LoadedLevel, start: &State, route: &[Keys]) -> Vec<(RoomPos, u32)> {
    let mut state = start.clone();
    let play = |(frame, &keys): (u32, &Keys)| {
        let room = state.world.scene.room;
        loaded.step_on(frame, &mut state, keys);
        room
    };
    let rooms: Vec<RoomPos> = (1..).zip(route).map(play).collect();
    rooms.chunk_by(|a, b| a == b).map(|stay| (stay[0], stay.len() as u32)).collect()
}

/// A stay that only one of the routes has counts as no frames in the other.
pub(super) fn splits(loaded: &LoadedLevel, new: &[(RoomPos, u32)], old: Option<&[(RoomPos, u32)]>) -> Vec<Split> {
    let split = |room, frames, frames_before| Split {
        room,
        name: loaded.level.room(room).map(|room| room.name.clone()).unwrap_or_default(),
        frames,
        frames_before,
        least: None,
    };
    let Some(mut old) = old else { return new.iter().map(|&(room, frames)| split(room, frames, None)).collect() };
    let (mut splits, mut new) = (Vec::new(), new);
    while !(new.is_empty() && old.is_empty()) {
        // The nearest pair of stays that are in the same room.
        let mut pairs = (0..new.len() + old.len()).flat_map(|sum| (0..=sum).map(move |in_new| (in_new, sum - in_new)));
        let is_pair = |&(a, b): &(usize, usize)| new.get(a).zip(old.get(b)).is_some_and(|(a, b)| a.0 == b.0);
        let (in_new, in_old) = pairs.find(is_pair).unwrap_or((new.len(), old.len()));
        splits.extend(old[..in_old].iter().map(|&(room, frames)| split(room, 0, Some(frames))));
        splits.extend(new[..in_new].iter().map(|&(room, frames)| split(room, frames, Some(0))));
        splits.extend(new.get(in_new).zip(old.get(in_old)).map(|(new, old)| split(new.0, new.1, Some(old.1))));
        (new, old) = (new.get(in_new + 1..).unwrap_or_default(), old.get(in_old + 1..).unwrap_or_default());
    }
    splits
}

/// Shares the lower bound out among the stays. `in_doubt` is a running sum, for the route's last frames and its end.
pub(super) fn share_the_bound(splits: &mut [Split], in_doubt: &[u32]) {
    let mut end = in_doubt.len().saturating_sub(1);
    for split in splits.iter_mut().rev().filter(|split| split.frames > 0) {
        let Some(start) = end.checked_sub(split.frames as usize) else { return };
        (split.least, end) = (Some(split.frames.saturating_sub(in_doubt[end] - in_doubt[start])), start);
    }
}
