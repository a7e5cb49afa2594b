//! The loosened search's slow path: near anything but tiles and enemies, the real simulator plays each position.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Search;
use super::calm::Look;
use super::gait::{Loss, Pace};
use super::problem::Fate;
use super::rows::Group;
use super::terrain::YS;
use super::xset::{XS, XSet};
use crate::game::frame::Hooks;
use crate::game::keys::Keys;
use crate::game::level::start::Facing;
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::world::World;

const SHARDS: usize = 16;
pub(super) const FACINGS: [Facing; 2] = [Facing::Left, Facing::Right];

/// What a frame at one pace does to a player.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Change {
    pub pace: Pace,
    /// A blocked carry has changed the player's speed, so any gait can reach this pace.
    pub from_any_gait: bool,
    /// Whether a player who faces left lives, and one who faces right.
    pub lives: [bool; 2],
    pub dx: i32,
    pub loss: Loss,
}

/// The changes that lead to one group, each with the positions that it applies to.
pub(super) type Edges = (Group, Vec<(Change, XSet)>);

/// What has been simulated for one group. It holds for every level of detail and every deadline.
#[derive(Debug, Default, Clone)]
pub(super) struct Explored {
    positions: XSet,
    pub edges: Vec<Edges>,
    /// Some position leads where sets of positions cannot follow.
    pub escapes: bool,
}

#[derive(Default)]
pub(super) struct Lively([Mutex<FxHashMap<Group, Arc<Explored>>>; SHARDS]);

/// Forces the pace, and lets the player live if any frame of the walk would.
struct Loosened {
    speed: f32,
    looks: Option<[Look; 2]>,
    lives: [bool; 2],
    carry_was_blocked: bool,
}

impl Hooks for Loosened {
    fn pace(&mut self, _: f32) -> f32 {
        self.speed
    }

    fn note_look(&mut self, player: &Player) {
        self.looks = Some(FACINGS.map(|facing| Look::of(player, facing)));
    }

    fn is_hit(&mut self, _: u16, kills: impl Fn(u16) -> bool) -> bool {
        for (lives, look) in self.lives.iter_mut().zip(self.looks.into_iter().flatten()) {
            *lives &= !look.cells().all(&kills);
        }
        self.lives == [false; 2]
    }

    fn carry_was_blocked(&mut self) {
        self.carry_was_blocked = true;
    }
}

impl Lively {
    /// The edges from at least `positions`. Only one thread at a time works on a group.
    pub fn explore(&self, search: &Search, group: Group, positions: XSet, scratch: &mut World) -> Arc<Explored> {
        let shard = || self.0[group.shard(SHARDS)].lock().unwrap_or_else(PoisonError::into_inner);
        let mut explored = {
            let mut shard = shard();
            match shard.get(&group) {
                Some(known) if (positions & !known.positions).is_empty() => return known.clone(),
                _ => shard.remove(&group).map(Arc::unwrap_or_clone).unwrap_or_default(),
            }
        };
        let bytes = |explored: &Explored| {
            explored
                .edges
                .iter()
                .map(|(_, edges)| size_of::<Edges>() * 2 + edges.capacity() * size_of::<(Change, XSet)>())
                .sum::<usize>()
        };
        let bytes_before = bytes(&explored);
        let mut explorer =
            Explorer { search, group, explored: &mut explored, scratch, last_world: group.world, frames: 0 };
        (positions & !explorer.explored.positions).iter().for_each(|x| explorer.explore(x));
        search.meter.count(explorer.frames, 0);
        search.meter.hold(
            bytes(&explored) - bytes_before + if explored.positions.is_empty() { 2 * size_of::<Explored>() } else { 0 },
        );
        explored.positions |= positions;
        let explored = Arc::new(explored);
        shard().insert(group, explored.clone());
        explored
    }
}

struct Explorer<'a> {
    search: &'a Search<'a>,
    group: Group,
    explored: &'a mut Explored,
    scratch: &'a mut World,
    last_world: u32,
    frames: usize,
}

impl Explorer<'_> {
    fn explore(&mut self, x: i32) {
        let (rules, mut player) = (self.search.rules, Player::unpack(self.group.player));
        let stage = rules.stage(self.search.worlds.get(self.group.world).world.scene.stage);
        player.at.x = x;
        let presses = if player.can_flip() { &[Keys::NONE, Keys::FLIP][..] } else { &[Keys::NONE] };
        // One-way tiles read the sign of the speed that the player had, which the group does not hold.
        let minds_heading = stage.one_ways.is_some() && !rules.physics.has(Switch::FootingIgnoresSpeed);
        let minds_speed = stage.one_ways.is_some() && stage.has_carriers;
        let speeds = Pace::Any.speeds(x);
        for &keys in presses {
            for heads_right in [false, true].into_iter().take(1 + usize::from(minds_heading)) {
                let player = Player { last_heading_right: Some(heads_right), ..player };
                let mut was_blocked = false;
                for vx in [0.0, 0.5].into_iter().take(1 + usize::from(minds_speed)) {
                    speeds.iter().for_each(|&pace| was_blocked |= self.play(Player { vx, ..player }, keys, pace));
                }
                if was_blocked {
                    let slow = [-1.0, -0.5, 0.5, 1.0];
                    for vx in speeds.iter().map(|(_, speed)| *speed).chain(slow) {
                        for &pace in &speeds {
                            self.play(Player { vx, ..player }, keys, pace);
                        }
                    }
                }
            }
        }
    }

    /// Plays one frame and records where it leads. Returns whether a carry was blocked.
    fn play(&mut self, mut player: Player, keys: Keys, (pace, speed): (Pace, f32)) -> bool {
        let (search, x) = (self.search, player.at.x);
        let mut hooks = Loosened { speed, looks: None, lives: [true; 2], carry_was_blocked: false };
        self.scratch.clone_from(&search.worlds.get(self.group.world).world);
        let step = search.rules.step_with(self.scratch, &mut player, keys, &mut hooks);
        self.frames += 1;
        let (target, dx) = match search.problem.fate(search.rules, self.scratch, &player, &step) {
            _ if player.is_dead() => return hooks.carry_was_blocked,
            Fate::Ends => return hooks.carry_was_blocked,
            Fate::Avoids(event) => {
                search.avoid(event);
                return hooks.carry_was_blocked;
            }
            Fate::Arrives => (Group::ARRIVED, 0),
            Fate::GoesOn if !XS.contains(&player.at.x) || !YS.contains(&player.at.y) => {
                self.explored.escapes = true;
                return hooks.carry_was_blocked;
            }
            Fate::GoesOn => {
                let world = search.worlds.intern_near(self.scratch, &mut self.last_world, &search.meter);
                (Group::of(search, world, &player), player.at.x - x)
            }
        };
        let change = Change {
            pace,
            from_any_gait: hooks.carry_was_blocked,
            lives: hooks.lives,
            dx,
            loss: Loss::between(speed, player.vx),
        };
        let edges = &mut self.explored.edges;
        let index = edges.iter().rposition(|(known, _)| *known == target).unwrap_or_else(|| {
            edges.push((target, Vec::new()));
            edges.len() - 1
        });
        match edges[index].1.iter_mut().find(|(known, _)| *known == change) {
            Some((_, positions)) => positions.insert(x),
            None => edges[index].1.push((change, XSet::only(x))),
        }
        hooks.carry_was_blocked
    }
}
