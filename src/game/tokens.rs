//! Warp tokens. The game remembers a touched token by its slot, and reads where it leads only after the player has had
//! the chance to leave the room. One who does is sent wherever the next room's thing in that slot seems to point.

use super::frame::FrameUpdate;
use super::physics::Switch;
use super::step::Event;
use crate::game::level::thing::{Destination, Direction, Motion, Path, Thing};

impl FrameUpdate<'_> {
    /// `rooms_left` counts the edges that the player has crossed on this frame.
    pub(super) fn obey_warp_token(&mut self, rooms_left: u8) {
        let waiting = self.world.progress.stray_warp.take();
        let Some(slot) = self.warp.map(|warp| warp.slot).or(waiting) else { return };
        let own = self.warp.map(|warp| warp.to);
        if let (Some(to), 0) = (own, rooms_left) {
            return self.follow_warp(to);
        }
        let is_custom = !self.loaded.level.modes.main_game;
        let to = match self.world.entities.get(usize::from(slot)) {
            Some(entity) => self.thing(entity).and_then(seeming_destination),
            None if is_custom && self.physics.has(Switch::StrayWarpsWait) => {
                self.world.progress.stray_warp = Some(slot);
                self.step.event = self.step.event.or(own.map(|_| Event::WarpWhileLeaving));
                return;
            }
            // The token's own numbers are still in the slot, unless a room in between has used it.
            None => own.filter(|_| rooms_left == 1),
        };
        match to.filter(|_| is_custom) {
            Some(to) => {
                self.follow_warp(to);
                self.step.event.get_or_insert(Event::WarpWhileLeaving);
            }
            None => self.step.event = Some(Event::Other("a warp token that is left behind, and leads nowhere known")),
        }
    }

    fn follow_warp(&mut self, destination: Destination) {
        match destination {
            Destination::Point(_, at) => (self.player.at, self.player.flipped) = (at, false),
            Destination::Column(_, x) => self.player.at.x = x,
            Destination::Row(_, y) => self.player.at.y = y,
            Destination::Unknown => {}
        }
        if let Some(room) = destination.room() {
            self.enter(room);
        }
    }
}

/// Where a thing's two numbers lead when they are taken for a token's.
fn seeming_destination(thing: &Thing) -> Option<Destination> {
    let of_path = |path: &Path| match path.motion {
        Motion::Bounce(way) => Some((way as i32, path.speed)),
        Motion::Conveyor(way) => Some((if way == Direction::Right { 8 } else { 9 }, path.speed)),
        _ => None,
    };
    let (column, row) = match thing {
        Thing::WarpToken { to, .. } => return Some(*to),
        Thing::Enemy(enemy) => of_path(&enemy.path)?,
        Thing::Platform { path, .. } => of_path(path)?,
        Thing::Checkpoint { id: number, .. } | Thing::Trinket { number, .. } | Thing::Crewmate { number, .. } => {
            (0, *number)
        }
        Thing::DisappearingPlatform { .. } | Thing::GravityLine(_) | Thing::WarpLine(_) | Thing::Ornament { .. } => {
            (0, 0)
        }
        _ => return None,
    };
    Some(Destination::map_tile(column, row))
}
