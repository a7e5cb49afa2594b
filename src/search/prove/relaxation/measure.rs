//! Plans a frame near anything but tiles, blocks and enemies, by playing the simulator from each start and to each end.
//!
//! It rests on two facts. A frame's two halves meet only in the player's position, and in the side of each upright line
//! that they came from. And each half goes alike between two [`seams`].

use std::sync::Arc;

use super::layer::{Group, Keeps, Pose, WorldId};
use super::plan::{Branch, Dying, Ending, FramePlan, Landing, Successor, speeds};
use super::seams::{Half, seams};
use super::sideways::{Band, TOP};
use super::worlds::{KnownWorld, Worlds};
use crate::base::geometry::{PLAYER_BOX, Point};
use crate::base::parallel::lock;
use crate::game::Step;
use crate::game::body::{Body, Grace};
use crate::game::edges::IN_ROOM;
use crate::game::frame::Hooks;
use crate::game::keys::Keys;
use crate::game::obstacles::is_blocked;
use crate::game::physics::Switch;
use crate::game::player::{FLIP_BUFFER, Player, REVIVAL_FRAMES};
use crate::game::story::interference::{Interference, Steering};
use crate::game::terrain::Heading;
use crate::game::world::World;
use crate::search::core::hands::combinations;
use crate::search::core::problem::{Leg, Status};
use crate::search::core::tables::{FACINGS, Look};
use crate::search::core::xset::{XS, XSet, YS, row_at, row_of};

/// The sideways moves, with those last that no speed makes in the open.
const MOVES: [i32; 13] = [-6, 6, -5, 5, -4, 4, -3, 3, -2, 2, 0, 1, -1];

/// Whether rows can hold a state. They know nothing of left and right, which a script keeps pressed if it must wait
/// before its first line. The Gravitron reuses its enemies' slots, so it needs them.
pub(super) fn fits_the_tables(worlds: &Worlds, world: &World, player: &Player) -> bool {
    let (progress, script) = (&world.progress, &world.progress.script);
    let is_odd = progress.is_giant
        || (script.is_running && script.line == 0 && (script.delay > 0 || script.is_paused))
        || progress.stretch > 0
        || progress.is_adrift
        || (!worlds.has_enemies && progress.gravitron.is_on())
        || worlds.context.loaded().room(world.scene.stage).is_tower();
    XS.contains(&player.at.x) && YS.contains(&player.at.y) && !is_odd
}

/// Forces the sideways move, and lets the player live if any frame of the walk would.
struct Relaxed<'a> {
    speed: f32,
    looks: Option<[Look; 2]>,
    lives: [bool; 2],
    /// How many enemies some frame of the walk would have died to, and the one at which the player is made to.
    near_misses: u8,
    dies_at: Option<u8>,
    counts_near_misses: bool,
    carry_was_blocked: bool,
    steering: Steering,
    interference: Interference,
    /// The height at which touches were tested.
    y: i32,
    /// The player just before their own move, if the frame has one.
    midway: Option<Player>,
    world_midway: Option<&'a mut World>,
}

impl Hooks for Relaxed<'_> {
    fn pace(&mut self, _: f32) -> f32 {
        self.speed
    }

    fn note_steering(&mut self, steering: Steering) {
        self.steering = steering;
    }

    fn note_interference(&mut self, interference: Interference) {
        self.interference = self.interference.max(interference);
    }

    fn note_look(&mut self, player: &Player) {
        self.looks = Some(FACINGS.map(|facing| Look::of(player, facing)));
    }

    fn is_hit(&mut self, _: u16, kills: impl Fn(u16) -> bool) -> bool {
        for (lives, look) in self.lives.iter_mut().zip(self.looks.into_iter().flatten()) {
            *lives &= !look.cells().all(&kills);
        }
        let may_die = self.counts_near_misses
            && self.looks.is_none_or(|looks| looks.into_iter().flat_map(Look::cells).any(&kills));
        self.near_misses = self.near_misses.saturating_add(may_die.into());
        self.lives == [false; 2] || self.dies_at == Some(self.near_misses)
    }

    fn carry_was_blocked(&mut self) {
        self.carry_was_blocked = true;
    }

    fn before_move(&mut self, world: &World, player: &Player) {
        self.midway = Some(*player);
        self.world_midway.iter_mut().for_each(|midway| midway.clone_from(world));
    }

    fn before_contact(&mut self, _: &World, player: &Player, _: u16) {
        self.y = player.at.y;
    }
}

/// All that the first half of a frame hands to the second, but for the player's x and the world.
#[derive(Clone, Copy, PartialEq)]
struct Midway {
    keys: Keys,
    pose: Option<Pose>,
    looks: Option<[Look; 2]>,
    shift: i32,
    steering: Steering,
    interference: Interference,
    carry_was_blocked: bool,
    side_of_lines: u32,
    /// How a frame ends that has no second half.
    without_a_move: Option<Pose>,
}

/// The starts that lead to one midway point.
struct Starts {
    midway: Midway,
    world: World,
    from: XSet,
    /// Each with the positions that they stand for, and their keys.
    players: Vec<(XSet, Player, Keys)>,
}

pub(super) struct Measurer<'a> {
    worlds: &'a Worlds<'a>,
    world: World,
    world_midway: World,
    last_world: Option<WorldId>,
    pub frames: usize,
}

impl<'a> Measurer<'a> {
    pub fn new(worlds: &'a Worlds<'a>) -> Self {
        let world = &worlds.context.start.state.world;
        Self { worlds, world: world.clone(), world_midway: world.clone(), last_world: None, frames: 0 }
    }

    /// A plan for at least `wanted`, and for nothing outside `allowed`. Only one thread at a time works on a group.
    pub fn plan(&mut self, group: Group, wanted: XSet, allowed: XSet) -> Arc<FramePlan> {
        let known = self.worlds.get(group.world);
        let plans = || lock(&known.plans);
        let old = plans().get(&group.pose).cloned();
        let positions = match &old {
            Some(old) if (wanted & !old.positions).is_empty() => return old.clone(),
            // A group that is asked for twice is spreading, and will be asked for again.
            Some(old) => (wanted | wanted.widened(30) & allowed & self.roomy(known, group.pose)) & !old.positions,
            None => wanted,
        };
        let plan = Arc::new(self.measure(known, group.pose, positions, old.as_deref().cloned().unwrap_or_default()));
        self.worlds.memory.add(plan.bytes().saturating_sub(old.map_or(0, |old| old.bytes())));
        plans().insert(group.pose, plan.clone());
        plan
    }

    /// The positions in the room that are inside nothing. The others are rare, and slow to measure.
    pub fn roomy(&self, known: &KnownWorld, pose: Pose) -> XSet {
        let [left, right] = self.blocked(known, &known.world, pose.player().at.y);
        XSet::span(IN_ROOM.x..IN_ROOM.right()) & !(left & right)
    }

    /// Adds some positions to a plan.
    pub fn measure(&mut self, known: &KnownWorld, pose: Pose, positions: XSet, mut plan: FramePlan) -> FramePlan {
        plan.positions |= positions;
        for starts in self.first_halves(known, pose.player(), positions) {
            self.second_halves(known, &starts, &mut plan);
        }
        plan
    }

    fn play(
        &mut self,
        known: &KnownWorld,
        player: &mut Player,
        keys: Keys,
        (speed, dies_at): (f32, Option<u8>),
        keeps_midway: bool,
    ) -> (Step, Relaxed<'_>) {
        let mut hooks = Relaxed {
            speed,
            looks: None,
            lives: [true; 2],
            near_misses: 0,
            counts_near_misses: self.worlds.context.problem.allows_deaths,
            dies_at,
            carry_was_blocked: false,
            steering: Steering::Free,
            interference: Interference::Calm,
            y: player.at.y,
            midway: None,
            world_midway: keeps_midway.then_some(&mut self.world_midway),
        };
        self.world.clone_from(&known.world);
        self.frames += 1;
        let step = self.worlds.context.loaded().step_with(&mut self.world, player, keys, &mut hooks);
        if hooks.interference == Interference::SetsTheRespawn && !self.worlds.context.problem.allows_deaths {
            hooks.interference = Interference::Calm;
        }
        (step, hooks)
    }

    /// The players of a pose, as far as the coming frame can tell apart what the pose forgets, but for their speed.
    fn variants(&self, known: &KnownWorld, player: Player) -> impl Iterator<Item = Player> + Clone + use<> {
        let loaded = self.worlds.context.loaded();
        // One-way tiles read the sign of the speed that the player had. One who died at the start has had none.
        let has_one_ways = loaded.stage(known.world.scene.stage).one_ways.is_some();
        let minds_heading = !loaded.physics.has(Switch::FootingIgnoresSpeed);
        let headings = [
            (Some(false), true),
            (Some(true), minds_heading && has_one_ways),
            (None, minds_heading && player.pull == 0),
        ];
        let minds_flip =
            known.world.minds_a_held_flip() && (!known.keeps.held_flip || (player.is_dead() && player.holds_flip));
        let has_script = known.world.progress.script.is_running;
        let is_choosing = known.world.progress.teleport.map.is_some_and(|map| map.choice.is_some());
        let buffers = (0..=if is_choosing { 0 } else { FLIP_BUFFER }).filter(move |_| minds_flip);
        let holding = buffers.map(move |flip_buffer| Player { holds_flip: true, flip_buffer, ..player });
        [player]
            .into_iter()
            .chain(holding)
            .flat_map(move |player| {
                let headings = headings.into_iter().filter(|(_, may_be)| *may_be);
                headings.map(move |(last_heading_right, _)| Player { last_heading_right, ..player })
            })
            .flat_map(move |player| {
                let pairs = Grace::all().flat_map(|stance| Grace::all().map(move |footing| (stance, footing)));
                // A script can ask whether the dead have a ceiling.
                let may_have = move |&(stance, footing): &(Grace, Grace)| {
                    player.reviving == REVIVAL_FRAMES
                        || (player.is_dead() && has_script && stance == Grace::default() && footing.floor == 0)
                };
                let forgotten = pairs.skip(1).filter(may_have);
                let with = move |(stance, footing)| Player { footing, body: Body { stance, ..player.body }, ..player };
                [player].into_iter().chain(forgotten.map(with))
            })
    }

    fn first_halves(&mut self, known: &KnownWorld, player: Player, positions: XSet) -> Vec<Starts> {
        let (loaded, mut all) = (self.worlds.context.loaded(), Vec::new());
        let stage = loaded.stage(known.world.scene.stage);
        let minds_speed = stage.one_ways.is_some() && stage.has_carriers;
        let (seams, mut left) = (seams(self.worlds, known, &known.world, &player, Half::First), positions);
        while let Some(x) = left.first() {
            let mut stretch = seams.stretch_from(x) & left;
            let player = Player { body: Body { at: Point::new(x, player.at.y), ..player.body }, ..player };
            let flip = if player.can_flip() { Keys::FLIP } else { Keys::NONE };
            // While the teleporters' map is open nobody moves, and what left and right do goes into the world.
            let steering = Keys::NONE.with(Keys::LEFT | Keys::RIGHT, known.world.progress.teleport.map.is_none());
            let for_the_story = loaded.keys_for_the_story(&known.world, &player).without(steering);
            // Any other suicide is a death on the frame before.
            let kill = Keys::NONE
                .with(Keys::KILL, self.worlds.context.problem.allows_deaths && for_the_story.has(Keys::ENTER));
            for keys in combinations(flip | for_the_story | kill) {
                for player in self.variants(known, player) {
                    let mut begin = |vx: f32| {
                        let player = Player { body: Body { vx, ..player.body }, ..player };
                        self.first_half(known, &mut stretch, player, keys, &mut all)
                    };
                    if begin(0.0).is_some() | (minds_speed && begin(0.5).is_some()) {
                        // A blocked carry is tried again at each lower speed. So if the top speed moves nobody, none does.
                        let moves = [-TOP, TOP].map(|vx| begin(vx as f32) != Some(0) || minds_speed);
                        let all = speeds(Band::UpTo(TOP as i8), x).iter().chain(&[-1.0, -0.5, 0.5, 1.0]);
                        all.filter(|vx| moves[usize::from(**vx > 0.0)]).for_each(|&vx| _ = begin(vx));
                    }
                }
            }
            left &= !stretch;
        }
        all
    }

    /// Files a stretch of starts under its midway point. If a carry was blocked, it returns how far they went.
    fn first_half(
        &mut self,
        known: &KnownWorld,
        stretch: &mut XSet,
        player: Player,
        keys: Keys,
        all: &mut Vec<Starts>,
    ) -> Option<i32> {
        let (loaded, mut after) = (self.worlds.context.loaded(), player);
        let Relaxed { looks, carry_was_blocked, steering, interference, midway, .. } =
            self.play(known, &mut after, keys, (0.0, None), true).1;
        // What a blocked carry does depends on how speeds round at that very position, and an action may read that too.
        if carry_was_blocked || interference != Interference::Calm {
            *stretch = XSet::only(player.at.x);
        }
        let x = midway.map_or(player.at.x, |midway| midway.at.x);
        let world = if midway.is_some() { &self.world_midway } else { &self.world };
        let held_flip = known.world.minds_a_held_flip();
        let steering = match midway {
            None if player.is_dead() || after.is_dead() => Steering::Dead,
            None => Steering::Frozen,
            Some(_) if known.world.progress.cutscene.is_frozen => Steering::Thawing,
            Some(_) if player.has_control() => steering,
            Some(_) => Steering::Locked,
        };
        let midway = Midway {
            // Once they are read, the keys act only through the player and the world.
            keys: if known.is_calm && midway.is_some() { Keys::NONE } else { keys },
            pose: midway.map(|midway| Pose::of(&midway, Keeps { aim: false, held_flip, look: true })),
            looks,
            shift: x - player.at.x,
            steering: if known.is_calm && interference == Interference::Calm { steering } else { Steering::Free },
            interference,
            carry_was_blocked,
            side_of_lines: loaded.side_of_lines(world, x),
            without_a_move: midway.is_none().then(|| Pose::of(&after, Keeps { aim: true, held_flip, look: true })),
        };
        let index =
            all.iter().rposition(|starts| starts.midway == midway && starts.world == *world).unwrap_or_else(|| {
                all.push(Starts { midway, world: world.clone(), from: XSet::EMPTY, players: Vec::new() });
                all.len() - 1
            });
        if !(*stretch & !all[index].from).is_empty() {
            all[index].from |= *stretch;
            all[index].players.push((*stretch, player, keys));
        }
        carry_was_blocked.then_some(midway.shift)
    }

    /// The positions that stop a move to the left, and one to the right.
    fn blocked(&self, known: &KnownWorld, world: &World, y: i32) -> [XSet; 2] {
        let stage = self.worlds.context.loaded().stage(world.scene.stage);
        if stage.one_ways.is_some() || world.scene.stage != known.world.scene.stage || !YS.contains(&y) {
            let stops = |x, right| {
                is_blocked(stage, world, PLAYER_BOX.moved(Point::new(x, y)), Some(Heading { right, down: false }))
            };
            return [false, true].map(|right| XSet::from_fn(|x| stops(x, right)));
        }
        let blocks: Vec<_> = world.blocks.solids().map(|block| block.offsets_touching(PLAYER_BOX)).collect();
        [known.tables.terrain.walls[row_at(y)] | row_of(&blocks, y); 2]
    }

    /// Whether a frame of a death may read where the player died, or leave that for a later one to read.
    fn minds_the_dead(&self, KnownWorld { world, .. }: &KnownWorld, interference: Interference) -> bool {
        let (loaded, progress) = (self.worlds.context.loaded(), &world.progress);
        let is_carried = |stage| loaded.stage(stage).has_carriers && !loaded.physics.has(Switch::RespawnResetsAim);
        interference != Interference::Calm
            || progress.teleport.reach.is_some()
            || progress.escorted.is_some()
            || progress.cutscene.companion_is_due
            || [world.scene.stage, loaded.stage_for(world.scene.respawn.room, progress)].into_iter().any(is_carried)
    }

    fn second_halves(&mut self, known: &KnownWorld, starts: &Starts, plan: &mut FramePlan) {
        let Midway { pose, looks, shift, steering, interference, carry_was_blocked: forgets_class, .. } = starts.midway;
        let (midway, from, first) = (pose.map(Pose::player), starts.from, plan.landings.len());
        let leaves_the_tables = !(from & !XSet::span(XS.start + TOP - shift..XS.end - TOP - shift)).is_empty();
        let reads_the_forgotten = match interference {
            Interference::ReadsTheCrew => !starts.world.crew.is_empty(),
            other => other == Interference::ReadsATrialsTrinkets,
        };
        let is_dead = starts.players.iter().any(|(_, player, _)| player.is_dead());
        if leaves_the_tables || reads_the_forgotten || (is_dead && self.minds_the_dead(known, interference)) {
            let (slides, landings) = (self.worlds.slides_between([XSet::ALL; 2]), first..first + 1);
            plan.landings
                .push(Landing { ending: Ending::new(Successor::OffTheTables(None), 0), alive: [XSet::ALL; 2] });
            return plan.branches.push(Branch { from, shift: 0, steering, forgets_class, looks, slides, landings });
        }
        let blocked = midway.map_or([XSet::ALL; 2], |midway| self.blocked(known, &starts.world, midway.at.y));
        let slides = self.worlds.slides_between(blocked);
        // Whoever is inside something is moved by their speed, so each such position is a seam.
        let stuck = midway.map_or(XSet::EMPTY, |_| blocked[0] | blocked[1]);
        let stuck = if interference == Interference::Calm { stuck } else { XSet::ALL };
        let seams = seams(self.worlds, known, &starts.world, &midway.unwrap_or(starts.players[0].1), Half::Second);
        let (seams, mut left) =
            (seams | stuck | stuck.moved(1), self.worlds.slides(slides).ends(from.moved(shift), TOP));
        while let Some(end) = left.first() {
            let start_of = |dx: i32| {
                let x = Some(end - dx - shift).filter(|_| dx == 0 || !blocked[usize::from(dx > 0)].contains(end))?;
                let &(_, player, keys) = starts.players.iter().find(|(stretch, ..)| stretch.contains(x))?;
                Some((Player { body: Body { at: Point::new(x, player.at.y), ..player.body }, ..player }, keys, dx))
            };
            let (start, keys, dx) = MOVES.into_iter().find_map(start_of).expect("every end has a start");
            let mut ends = seams.stretch_from(end) & left;
            let dead = self.second_half(known, start, keys, (&mut ends, dx), &mut plan.landings, first);
            let from = from & ends.widened(TOP).moved(-shift);
            for (group, is_disturbed) in dead {
                match plan.deaths.iter_mut().find(|it| (it.group, it.is_disturbed) == (group, is_disturbed)) {
                    Some(death) => death.from |= from,
                    None => plan.deaths.push(Dying { group, from, is_disturbed }),
                }
            }
            left &= !ends;
        }
        let landings = first..plan.landings.len();
        plan.branches.push(Branch { from, shift, steering, forgets_class, looks, slides, landings });
    }

    /// Plays a frame whose sideways move is of `dx` to the first of `ends`, and files its landing among those from `first`
    /// on. It leaves in `ends` those that the landing holds for, and returns the groups in which the frame may leave them dead,
    /// each with whether it was disturbed.
    fn second_half(
        &mut self,
        known: &KnownWorld,
        start: Player,
        keys: Keys,
        (ends, dx): (&mut XSet, i32),
        landings: &mut Vec<Landing>,
        first: usize,
    ) -> Vec<(Group, bool)> {
        let (worlds, mut leg, mut player) = (self.worlds, known.leg, start);
        let (loaded, problem) = (worlds.context.loaded(), &worlds.context.problem);
        let (step, Relaxed { lives, interference, y, near_misses, .. }) =
            self.play(known, &mut player, keys, (dx as f32, None), false);
        let end = ends.first().unwrap_or_default();
        // The seams of the next room are not known. A trigger there may have been used up on this very frame.
        let has_triggers = || loaded.stage(self.world.scene.stage).blocks.triggers().next().is_some();
        if step.entered_room && (has_triggers() || !self.world.crew.is_empty()) {
            *ends = XSet::only(end);
        }
        let ending = match problem.judge(loaded, &self.world, &player, &step, &mut leg) {
            Status::Ends => None,
            Status::GoesOn if player.is_dead() => None,
            Status::Avoids(event) => Some(Ending::new(Successor::Avoids(event), y)),
            Status::Arrives => Some(Ending::new(Successor::Group(Group::ARRIVED), y)),
            Status::GoesOn if !fits_the_tables(worlds, &self.world, &player) => {
                let tower =
                    self.world.scene.camera.is_in_tower.then(|| worlds.group(worlds.intern(&self.world, leg), &player));
                Some(Ending { shift: player.at.x - end, ..Ending::new(Successor::OffTheTables(tower), y) })
            }
            Status::GoesOn => {
                // Neighbouring positions nearly always lead to the same world.
                let last =
                    self.last_world.filter(|&last| worlds.get(last).leg == leg && worlds.get(last).world == self.world);
                let world = *self.last_world.insert(last.unwrap_or_else(|| worlds.intern(&self.world, leg)));
                let (shift, is_disturbed) = (player.at.x - end, !worlds.get(world).is_calm);
                let target = Successor::Group(worlds.group(world, &player));
                Some(Ending { target, y, shift, has_left_the_room: step.entered_room, is_disturbed })
            }
        };
        let mut dead: Vec<Group> = Vec::new();
        if problem.allows_deaths {
            dead.extend(self.as_dead(known.leg, &player, &step));
            // What the player touches after an enemy depends on whether it killed them.
            for miss in 1..=near_misses {
                let mut player = start;
                let step = self.play(known, &mut player, keys, (dx as f32, Some(miss)), false).0;
                dead.extend(self.as_dead(known.leg, &player, &step));
            }
        }
        let is_disturbed = !known.is_calm || interference != Interference::Calm;
        let dead = dead.into_iter().map(|group| (group, is_disturbed || !worlds.get(group.world).is_calm)).collect();
        let Some(ending) = ending else { return dead };
        let ending = Ending { is_disturbed: ending.is_disturbed || is_disturbed, ..ending };
        let index = landings[first..].iter().rposition(|known| known.ending == ending).unwrap_or_else(|| {
            landings.push(Landing { ending, alive: [XSet::EMPTY; 2] });
            landings.len() - 1 - first
        });
        for (alive, _) in landings[first + index].alive.iter_mut().zip(lives).filter(|(_, lives)| *lives) {
            *alive |= *ends;
        }
        dead
    }

    /// The group of one who dies on the frame that was last played, or at the start of the next, if their route goes on.
    fn as_dead(&self, mut leg: Leg, player: &Player, step: &Step) -> Option<Group> {
        let (context, worlds) = (self.worlds.context, self.worlds);
        let goes_on = context.problem.judge(context.loaded(), &self.world, player, step, &mut leg) == Status::GoesOn;
        goes_on.then(|| worlds.dying(worlds.intern(&self.world, leg), player))?
    }
}
