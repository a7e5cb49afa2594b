//! How a beam of real states follows the cost-to-go: which keys it tries, and which states it keeps.
//!
//! In each cell it keeps the states that are furthest along, whichever way they go, so a lead of one pixel is not lost.

use rustc_hash::FxHashMap;

use super::cost_to_go::CostToGo;
use crate::base::geometry::Point;
use crate::base::parallel;
use crate::game::entities::PLATFORM_FADE;
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::{Entity, EntityState, Footing, World};
use crate::search::core::frontier::{Frontier, Heuristic, Node};
use crate::search::core::hands::combinations;
use crate::search::core::problem::Leg;
use crate::search::explore::cells::{
    CELL_BITS, FRAME, SearchParams, Skips, WorldKey, digest, heading, idle_keys, is_idle, is_scripted, is_sensible,
    moment_of_the_story, vanished_platforms,
};

/// The frames for which a cell may be in the beam before it counts against its states.
const FRESH_FOR: u32 = 30;
/// What each state ahead of it in its cell counts against a state, in even rounds and in odd ones.
const CROWDING: [u32; 2] = [2 * FRAME / 3, 3 * FRAME / 2];
/// A state with the same position and speed as one ahead of it counts as if this many more were.
const TWIN: u32 = 3;

pub(crate) struct Beam<'a> {
    pub params: &'a SearchParams,
    pub cost_to_go: &'a CostToGo,
    pub skips: &'a Skips,
    pub width: usize,
    pub round: u32,
}

impl Heuristic for Beam<'_> {
    /// Also whether a script has taken control.
    type View = (WorldKey, bool);
    const IGNORES_THE_WALK: bool = true;

    fn view(&self, world: &World, leg: Leg) -> Self::View {
        (self.params.world_key(world, leg), is_scripted(world))
    }

    #[inline]
    fn rate(&self, (world_key, is_scripted): &Self::View, _: u32, player: &Player, parent: u32) -> Option<u32> {
        let has_just_died = player.dying >= crate::game::player::DEATH_FRAMES - 1;
        Some(match (*is_scripted || !player.has_control()) && !has_just_died {
            true => parent.saturating_sub(FRAME),
            false => self.cost(world_key, player).unwrap_or(parent + if has_just_died { 60 * FRAME } else { FRAME }),
        })
    }

    #[inline]
    fn keys(&self, world: &World, player: &Player, useful: Keys) -> impl Iterator<Item = Keys> {
        let waits = is_idle(world, player) && !self.params.problem.hands.have_memory();
        let moment = (waits && !player.is_dead()).then(|| moment_of_the_story(world));
        let skips = moment.and_then(|moment| self.skips.get(&moment)).into_iter().flatten().copied();
        // Left with right acts as left, except that it keeps a short tap of right from stopping dead.
        let is_useful = |keys: Keys| !keys.has(Keys::LEFT | Keys::RIGHT) || (player.held_right > 0 && player.vx > 0.0);
        let moves = combinations(if waits { Keys::NONE } else { useful })
            .filter(move |&keys| !waits && is_useful(keys) && is_sensible(world, player, keys));
        waits.then(|| idle_keys(world, player)).into_iter().chain(skips).chain(moves)
    }
}

/// The frames that a world's disappearing platforms have spent fading, in all.
fn fading(world: &World) -> u32 {
    let spent = |entity: &Entity| match entity.state {
        EntityState::DisappearingPlatform(Footing::Touched) => 1,
        EntityState::DisappearingPlatform(Footing::Fading(left)) => 2 + PLATFORM_FADE - left,
        EntityState::DisappearingPlatform(Footing::Vanished) => 2 + PLATFORM_FADE,
        _ => 0,
    };
    world.entities.iter().map(spent).map(u32::from).sum()
}

impl Beam<'_> {
    /// A cell knows nothing of speed, so the one that the player is heading for counts as much as their own.
    #[inline]
    fn cost(&self, world_key: &WorldKey, player: &Player) -> Option<u32> {
        let (own, step) = (self.cost_to_go.cost(world_key.cell(player))?, player.aim() - player.at);
        let next = self.cost_to_go.cost(world_key.cell_of_size(player, CELL_BITS, step)).filter(|_| !player.is_dead());
        Some(next.map_or(own, |next| (own + (next + FRAME).clamp(own.saturating_sub(FRAME), own + 4 * FRAME)) / 2))
    }

    /// Ranks by cost-to-go, with penalties that keep the beam spread over many cells and many phases of the room.
    pub fn scores(&self, frontier: &Frontier, ages: &mut FxHashMap<u32, u32>) -> Vec<(u32, u32)> {
        // Each round has another grid, so that what one loses the next may keep.
        let offset = Point::new(self.round as i32 * 3, self.round as i32 * 5);
        let rank_chunk = |(chunk, nodes): (usize, &[Node])| {
            let (mut world_key, mut ranks) = (None::<(u32, _, _)>, Vec::with_capacity(nodes.len()));
            for (index, node) in (chunk as u32 * 1024..).zip(nodes) {
                let (setting, player) = (frontier.setting(node), node.player());
                world_key.take_if(|(id, ..)| *id != node.key.setting);
                let (_, world_key, (vanished, faded)) = world_key.get_or_insert_with(|| {
                    let (world, leg) = (&setting.world, setting.leg);
                    (
                        node.key.setting,
                        self.params.world_key(world, leg),
                        (vanished_platforms(world).count_ones(), fading(world)),
                    )
                });
                let place = if player.is_dead() {
                    world_key.dead_cell
                } else {
                    world_key.cell_of_size(&player, CELL_BITS, offset)
                };
                let cell = digest((place, heading(&player), player.can_flip(), node.changes, *vanished));
                let ahead = |at: i32, speed: f32| {
                    ((at & 0xfff) as f32 * speed.signum() + speed.abs()) * f32::from(speed != 0.0)
                };
                let lead = 10.0 * ahead(player.at.x + 64, player.vx) + 6.0 * ahead(player.at.y + 64, player.vy);
                // Platforms that were touched sooner are out of the way sooner.
                let lead = lead + (20 * *faded).min(200_000) as f32;
                // Worlds differ by the room's age and by what the player has changed, which every other round leaves out.
                let world = if self.round.is_multiple_of(2) { node.key.setting } else { setting.entered_on };
                // One number sorts faster than three: the cell, then the lag, then the effort.
                let rank = cell >> 32 << 32 | ((3e5 - lead) as u64) << 12 | u64::from(node.effort.min(0xfff));
                ranks.push((rank, world, index));
            }
            ranks
        };
        let is_large = self.params.context.is_parallel && frontier.nodes.len() > 2048;
        let mut ranked = parallel::map_if(is_large, frontier.nodes.chunks(1024).enumerate(), rank_chunk).concat();
        ranked.sort_unstable_by_key(|(rank, ..)| *rank);
        self.params.context.budget.count(ranked.len() / 2, 0);
        let (mut scores, mut worlds) = (Vec::with_capacity(ranked.len()), Vec::new());
        for cell in ranked.chunk_by(|a, b| a.0 >> 32 == b.0 >> 32) {
            let age = ages.entry((cell[0].0 >> 32) as u32).or_default();
            *age += 1;
            let first = &frontier.nodes[cell[0].2 as usize];
            let is_waiting = is_idle(&frontier.setting(first).world, &first.player());
            *age -= u32::from(is_waiting);
            let staleness = age.saturating_sub(FRESH_FOR) * FRAME / 2;
            // For each world so far: its number, how many states it has, how many of them differ, and the last one's lag.
            worlds.clear();
            for &(rank, world, index) in cell {
                let worlds_ahead =
                    worlds.iter().position(|known: &(u32, u32, u32, u64)| known.0 == world).unwrap_or_else(|| {
                        worlds.push((world, 0, 0, 0));
                        worlds.len() - 1
                    });
                // A state with the same position and speed as the one before it adds little, so it ranks lower.
                let (_, states, distinct, last) = &mut worlds[worlds_ahead];
                let is_twin = std::mem::replace(last, rank >> 12) == rank >> 12;
                let states_ahead = if is_twin { TWIN + *states } else { *distinct };
                (*states, *distinct) = (*states + 1, *distinct + u32::from(!is_twin));
                let crowding = states_ahead * CROWDING[self.round as usize % 2] + worlds_ahead as u32 * FRAME / 3;
                scores.push((frontier.nodes[index as usize].rating + staleness + crowding, index));
            }
        }
        scores
    }
}
