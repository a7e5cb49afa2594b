//! What a death is worth to the distance: an edge, as long as the death, to the checkpoint that is lit.
//!
//! The distance's own flood holds the routes that light a checkpoint before they die. One that goes back to the checkpoint
//! which is lit already either dies on this leg, or first walks to the leg's end. So each leg but the last has a second
//! flood, to its own end.

use std::collections::BTreeMap;

use super::lookup::{NEVER, Table};
use crate::base::geometry::{Rect, RoomPos};
use crate::game::physics::Switch;
use crate::game::player::DEATH_FRAMES;
use crate::game::world::Respawn;
use crate::search::core::context::Context;
use crate::search::core::problem::Leg;
use crate::search::rooms::layout::{COVERED, EVERYWHERE, Layout};

const DEATH: u32 = DEATH_FRAMES as u32;

/// The frames that a route on some leg still needs, if it goes back to one checkpoint. Each is [`NEVER`] until the floods
/// have come far enough.
#[derive(Clone, Copy)]
pub(super) struct Costs {
    pub from_the_respawn: u32,
    pub from_the_end_of_the_leg: u32,
    pub from_the_touch: u32,
}

struct Checkpoint {
    /// The start's own is not touched.
    touch: Option<Rect>,
    /// Where it may put the player.
    area: Rect,
    /// Whether the floods hold for one who has just been put there.
    is_plain: bool,
    by_leg: Vec<Costs>,
}

#[derive(Default)]
pub(super) struct Respawns(BTreeMap<RoomPos, Vec<Checkpoint>>);

impl Respawns {
    /// A checkpoint outside these rooms, or one that a script sets, is at least as far as the way to it.
    pub fn new(context: &Context, layouts: &BTreeMap<RoomPos, Layout>) -> Self {
        let unknown = Costs { from_the_respawn: NEVER, from_the_end_of_the_leg: NEVER, from_the_touch: NEVER };
        let (first, legs) = (context.start.state.world.scene.respawn, context.problem.via.len() + 1);
        let of_room = |(&room, layout): (&RoomPos, &Layout)| {
            // On 2.2 a carrier can snap a player who has just respawned to any height.
            let may_snap = !layout.carries.is_empty() && !context.loaded().physics.has(Switch::RespawnResetsAim);
            let own = (first.room == room).then_some((None, Rect::sized(first.at, 1, 1)));
            let all = layout.respawns.iter().map(|&(touch, area)| (Some(touch), area)).chain(own);
            let checkpoint = |(touch, area): (_, Rect)| {
                let is_plain = !may_snap && COVERED.intersection(area) == area;
                Checkpoint { touch, area, is_plain, by_leg: vec![unknown; legs] }
            };
            (room, all.map(checkpoint).collect())
        };
        Self(layouts.iter().map(of_room).collect())
    }

    /// Works the costs of a leg out again, after those of the next. `tables` gives a room's distances to the goal and to
    /// the end of the leg, and `next_leg` is no more than the frames of the next leg.
    pub fn update<'a>(
        &mut self,
        (leg, next_leg): (Leg, u32),
        layouts: &BTreeMap<RoomPos, Layout>,
        tables: impl Fn(RoomPos) -> [Table<'a>; 2],
    ) {
        let leg = usize::from(leg);
        let after_the_leg = |checkpoint: &Checkpoint| {
            let least = |next: &Costs| (DEATH + next.from_the_respawn).min(next_leg + next.from_the_end_of_the_leg);
            checkpoint.by_leg.get(leg + 1).map_or(NEVER, least).min(NEVER)
        };
        for (room, checkpoints) in self.0.iter_mut().filter(|(_, checkpoints)| !checkpoints.is_empty()) {
            // A checkpoint that is touched on the frame of a death is lit after the respawn, if that is in its room.
            let (after_any, [to_the_goal, to_the_end]) = (checkpoints.iter().map(after_the_leg).min(), tables(*room));
            for checkpoint in checkpoints {
                let from = |table: Table| if checkpoint.is_plain { table.least_in(checkpoint.area) } else { 0 };
                let from_the_respawn = from(to_the_goal).min(from(to_the_end) + after_any.unwrap_or(NEVER));
                let from_the_end_of_the_leg = after_the_leg(checkpoint);
                // The frame of the touch may end the leg itself.
                let touched = checkpoint.touch.map_or(EVERYWHERE, |touch| layouts[room].after_a_touch(touch));
                let walk =
                    if from_the_end_of_the_leg < NEVER { to_the_end.least_in(touched).saturating_sub(1) } else { 0 };
                let from_the_touch = (DEATH + from_the_respawn).min(walk + from_the_end_of_the_leg);
                checkpoint.by_leg[leg] = Costs { from_the_respawn, from_the_end_of_the_leg, from_the_touch };
            }
        }
    }

    /// Where each checkpoint is touched, and the frames that a route on this leg then needs if it goes back there.
    pub fn touches(&self, leg: Leg, room: RoomPos) -> impl Iterator<Item = (Rect, u32)> + '_ {
        let touch = move |it: &Checkpoint| Some((it.touch?, it.by_leg[usize::from(leg)].from_the_touch));
        self.0.get(&room).into_iter().flatten().filter_map(touch)
    }

    /// `None` for a respawn that no checkpoint of these rooms gives.
    pub fn costs(&self, leg: Leg, Respawn { room, at, .. }: Respawn) -> Option<Costs> {
        let checkpoint = self.0.get(&room)?.iter().find(|checkpoint| checkpoint.area.contains(at))?;
        Some(checkpoint.by_leg[usize::from(leg)])
    }
}
