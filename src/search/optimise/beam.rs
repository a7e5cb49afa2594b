//! How a beam of real states follows the cost-to-go: which keys it tries, and which states it keeps.
//!
//! In each cell it keeps the states that are furthest along, whichever way they go, so a lead of one pixel is not lost.

use rustc_hash::FxHashMap;

use super::cost_to_go::CostToGo;
use crate::base::geometry::Point;
use crate::base::parallel;
use crate::game::LoadedLevel;
use crate::game::entities::PLATFORM_FADE;
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::{Entity, EntityState, Footing, World};
use crate::search::core::frontier::{Frontier, Node};
use crate::search::core::hands::combinations;
use crate::search::core::heuristic::Heuristic;
use crate::search::core::path::Path;
use crate::search::core::problem::{Cursor, Leg, Problem, Status};
use crate::search::core::shared_worlds::SharedWorld;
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
/// Nodes for a thread to take at a time.
const CHUNK: usize = 512;
/// The cells are ranked in this many parts, side by side.
const SHARDS: usize = 4;

/// The frames for which each cell has been in a beam.
pub(super) type CellAges = [FxHashMap<u32, u32>; SHARDS];

/// Where a node stands in its cell.
#[derive(Clone, Copy)]
struct Standing {
    /// One number sorts faster than three: the cell in 32 bits, the lag in 20 and the effort in 12.
    order: u64,
    world: u32,
    index: u32,
}

/// The states of one world that a cell has had so far.
#[derive(Default)]
struct Crowd {
    world: u32,
    states: u32,
    distinct: u32,
    /// The cell and the lag of the last.
    last: u64,
}

pub(crate) struct Beam<'a> {
    pub params: &'a SearchParams,
    pub cost_to_go: &'a CostToGo,
    pub skips: &'a Skips,
    pub width: usize,
    pub round: u32,
    pub bytes_for_a_shortcut: usize,
}

/// A state that joins a beam, with the keys that lead to it from the beam's start.
#[derive(Clone)]
pub(super) struct Seed {
    pub point: Cursor,
    pub path: Path,
    pub rating: u32,
}

impl Seed {
    /// Plays some keys, and says whether the route goes on after them.
    pub fn advance(&mut self, beam: &Beam, keys: &[Keys]) -> bool {
        self.path = self.path.then(keys);
        keys.iter().all(|&keys| {
            let status = self.point.play(beam.params.context.loaded(), &beam.params.problem, keys);
            self.rating = beam.rating(&self.point, self.rating);
            status == Status::GoesOn
        })
    }
}

impl Heuristic for Beam<'_> {
    /// Also whether a script has taken control.
    type View = (WorldKey, bool);

    fn problem(&self) -> (&LoadedLevel, &Problem) {
        (self.params.context.loaded(), &self.params.problem)
    }

    fn view(&self, world: &World, leg: Leg) -> Self::View {
        (self.params.world_key(world, leg), is_scripted(world))
    }

    #[inline(always)]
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
    /// The rating of a point on a route, given that of the one before.
    pub fn rating(&self, Cursor { state, leg, .. }: &Cursor, before: u32) -> u32 {
        self.rate(&self.view(&state.world, *leg), 0, &state.player, before).unwrap_or(0)
    }

    /// A cell knows nothing of speed, so the one that the player is heading for counts as much as their own.
    #[inline(always)]
    fn cost(&self, world_key: &WorldKey, player: &Player) -> Option<u32> {
        let (own, step) = (self.cost_to_go.cost(world_key.cell(player))?, player.aim() - player.at);
        let next = self.cost_to_go.cost(world_key.cell_of_size(player, CELL_BITS, step)).filter(|_| !player.is_dead());
        Some(next.map_or(own, |next| (own + (next + FRAME).clamp(own.saturating_sub(FRAME), own + 4 * FRAME)) / 2))
    }

    /// The standings of the nodes of one world in their cells. The first node has the index `first`.
    fn standings<'n>(
        &'n self,
        shared: &'n SharedWorld,
        nodes: &'n [Node],
        first: u32,
    ) -> impl Iterator<Item = Standing> + 'n {
        // Each round has another grid, so that what one loses the next may keep.
        let offset = Point::new(self.round as i32 * 3, self.round as i32 * 5);
        let world_key = self.params.world_key(&shared.world, shared.leg);
        let (vanished, faded) = (vanished_platforms(&shared.world).count_ones(), fading(&shared.world));
        (first..).zip(nodes).map(move |(index, node)| {
            let player = node.player();
            let place =
                if player.is_dead() { world_key.dead_cell } else { world_key.cell_of_size(&player, CELL_BITS, offset) };
            let cell = digest((place, heading(&player), player.can_flip(), node.changes, vanished));
            let ahead =
                |at: i32, speed: f32| ((at & 0xfff) as f32 * speed.signum() + speed.abs()) * f32::from(speed != 0.0);
            let lead = 10.0 * ahead(player.at.x + 64, player.vx) + 6.0 * ahead(player.at.y + 64, player.vy);
            // Platforms that were touched sooner are out of the way sooner.
            let lead = lead + (20 * faded).min(200_000) as f32;
            // Worlds differ by the room's age and by what the player has changed, which every other round leaves out.
            let world = if self.round.is_multiple_of(2) { node.key.world } else { shared.entered_on };
            Standing {
                order: cell >> 32 << 32 | ((3e5 - lead) as u64) << 12 | u64::from(node.effort.min(0xfff)),
                world,
                index,
            }
        })
    }

    /// Ranks by cost-to-go, with penalties that keep the beam spread over many cells and many phases of the room.
    pub(super) fn scores(&self, frontier: &Frontier, ages: &mut CellAges) -> Vec<(u32, u32)> {
        let standings_of = |(chunk, nodes): (usize, &[Node])| {
            let (mut by_shard, mut first) = ([(); SHARDS].map(|()| Vec::with_capacity(nodes.len() / 2)), chunk * CHUNK);
            for nodes in nodes.chunk_by(|a, b| a.key.world == b.key.world) {
                let standings = self.standings(frontier.world_of(&nodes[0]), nodes, first as u32);
                standings.for_each(|standing| by_shard[(standing.order >> 32) as usize % SHARDS].push(standing));
                first += nodes.len();
            }
            by_shard
        };
        let is_large = self.params.context.is_parallel && frontier.nodes.len() > CHUNK;
        let chunks = parallel::map_if(is_large, frontier.nodes.chunks(CHUNK).enumerate(), standings_of);
        self.params.context.budget.count(frontier.nodes.len() / 2, 0);
        let scores_of = |(shard, ages): (usize, _)| {
            let standings: Vec<&[Standing]> = chunks.iter().map(|by_shard| &by_shard[shard][..]).collect();
            self.scores_in_cells(frontier, standings.concat(), ages)
        };
        parallel::map_if(is_large, ages.iter_mut().enumerate(), scores_of).concat()
    }

    /// The scores of all the nodes in some cells.
    fn scores_in_cells(
        &self,
        frontier: &Frontier,
        mut standings: Vec<Standing>,
        ages: &mut FxHashMap<u32, u32>,
    ) -> Vec<(u32, u32)> {
        standings.sort_unstable_by_key(|standing| standing.order);
        let (mut scores, mut crowds) = (Vec::with_capacity(standings.len()), Vec::<Crowd>::new());
        for cell in standings.chunk_by(|a, b| a.order >> 32 == b.order >> 32) {
            let (age, first) =
                (ages.entry((cell[0].order >> 32) as u32).or_default(), &frontier.nodes[cell[0].index as usize]);
            *age += u32::from(!is_idle(&frontier.world_of(first).world, &first.player()));
            let staleness = age.saturating_sub(FRESH_FOR) * FRAME / 2;
            crowds.clear();
            for &Standing { order, world, index } in cell {
                let worlds_ahead = crowds.iter().position(|crowd| crowd.world == world).unwrap_or(crowds.len());
                crowds.extend((worlds_ahead == crowds.len()).then_some(Crowd { world, ..Crowd::default() }));
                // A state with the same position and speed as the one before it adds little, so it ranks lower.
                let Crowd { states, distinct, last, .. } = &mut crowds[worlds_ahead];
                let is_twin = std::mem::replace(last, order >> 12) == order >> 12;
                let states_ahead = if is_twin { TWIN + *states } else { *distinct };
                (*states, *distinct) = (*states + 1, *distinct + u32::from(!is_twin));
                let crowding = states_ahead * CROWDING[self.round as usize % 2] + worlds_ahead as u32 * FRAME / 3;
                scores.push((frontier.nodes[index as usize].rating + staleness + crowding, index));
            }
        }
        scores
    }
}
