//! Plans a frame near anything but tiles and enemies, by playing the simulator from each start and to each end.
//!
//! It rests on two facts. A frame's two halves meet only in the player's position, and in the side of each upright line
//! that they came from. And each half goes alike between two [`seams`].

use std::sync::{Arc, PoisonError};

use super::layer::{Group, WorldId, relaxed};
use super::plan::{Branch, Landing, Plan, Slide, Target, speeds};
use super::seams::{Half, seams};
use super::sideways::Band;
use super::worlds::{Known, Worlds};
use crate::base::geometry::{PLAYER_BOX, Point};
use crate::game::body::Body;
use crate::game::edges::IN_ROOM;
use crate::game::frame::Hooks;
use crate::game::influence::Pending;
use crate::game::keys::Keys;
use crate::game::obstacles::is_blocked;
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::terrain::Heading;
use crate::game::world::World;
use crate::game::{Rules, Step};
use crate::search::hands::combinations;
use crate::search::problem::Fate;
use crate::search::tables::{FACINGS, Look};
use crate::search::xset::{XS, XSet, YS, row_at};

/// Whether rows can hold a state. A teleporter's map reads left and right, which they know nothing of.
pub(super) fn fits_the_tables(rules: &Rules, world: &World, player: &Player) -> bool {
    let progress = &world.progress;
    let is_odd = progress.is_giant
        || progress.stretch > 0
        || progress.is_adrift
        || progress.teleport.map.is_some()
        || rules.room(world.scene.stage).has_own_rules();
    XS.contains(&player.at.x) && YS.contains(&player.at.y) && !is_odd
}

/// Forces the sideways move, and lets the player live if any frame of the walk would.
struct Relaxed<'a> {
    speed: f32,
    looks: Option<[Look; 2]>,
    lives: [bool; 2],
    carry_was_blocked: bool,
    /// The player just before their own move, if the frame has one.
    midway: Option<Player>,
    world_midway: Option<&'a mut World>,
}

impl Hooks for Relaxed<'_> {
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

    fn before_move(&mut self, world: &World, player: &Player) {
        self.midway = Some(*player);
        self.world_midway.iter_mut().for_each(|midway| midway.clone_from(world));
    }
}

/// All that the first half of a frame hands to the second, but for the player's x and the world.
#[derive(Clone, Copy, PartialEq)]
struct Midway {
    keys: Keys,
    player: Option<Player>,
    looks: Option<[Look; 2]>,
    shift: i32,
    carry_was_blocked: bool,
    side_of_lines: u32,
}

/// The starts that lead to one midway point.
struct Starts {
    midway: Midway,
    world: World,
    from: XSet,
    /// Each with the positions that they stand for.
    players: Vec<(XSet, Player)>,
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
    pub fn plan(&mut self, group: Group, wanted: XSet, allowed: XSet) -> Arc<Plan> {
        let known = self.worlds.get(group.world);
        let plans = || known.plans.lock().unwrap_or_else(PoisonError::into_inner);
        let old = plans().get(&group).cloned();
        let positions = match &old {
            Some(old) if (wanted & !old.positions).is_empty() => return old.clone(),
            // A group that is asked for twice is spreading, and will be asked for again.
            Some(old) => old.positions | wanted | wanted.widened(30) & allowed & XSet::span(IN_ROOM.x..IN_ROOM.right()),
            None => wanted,
        };
        let mut plan = Plan { positions, ..Plan::default() };
        for starts in self.first_halves(known, group.player(), positions) {
            self.second_halves(known, &starts, &mut plan);
        }
        self.worlds.memory.add(plan.bytes().saturating_sub(old.map_or(0, |old| old.bytes())));
        let plan = Arc::new(plan);
        plans().insert(group, plan.clone());
        plan
    }

    fn play(
        &mut self,
        known: &Known,
        player: &mut Player,
        keys: Keys,
        speed: f32,
        keeps_midway: bool,
    ) -> (Step, Relaxed<'_>) {
        let world_midway = keeps_midway.then_some(&mut self.world_midway);
        let mut hooks =
            Relaxed { speed, looks: None, lives: [true; 2], carry_was_blocked: false, midway: None, world_midway };
        self.world.clone_from(&known.world);
        self.frames += 1;
        (self.worlds.context.rules().step_with(&mut self.world, player, keys, &mut hooks), hooks)
    }

    fn first_halves(&mut self, known: &Known, player: Player, positions: XSet) -> Vec<Starts> {
        let (rules, mut all) = (self.worlds.context.rules(), Vec::new());
        let stage = rules.stage(known.world.scene.stage);
        // One-way tiles read the sign of the speed that the player had, which the group does not hold.
        let minds_heading = stage.one_ways.is_some() && !rules.physics.has(Switch::FootingIgnoresSpeed);
        let minds_speed = stage.one_ways.is_some() && stage.has_carriers;
        let (seams, mut left) = (seams(self.worlds, known, &known.world, &player, Half::First), positions);
        while let Some(x) = left.first() {
            let mut stretch = seams.stretch_from(x) & left;
            let player = Player { body: Body { at: Point::new(x, player.at.y), ..player.body }, ..player };
            let flip = if player.can_flip() { Keys::FLIP } else { Keys::NONE };
            let for_the_story = rules.keys_for_the_story(&known.world, &player).without(Keys::LEFT | Keys::RIGHT);
            for keys in combinations(flip | for_the_story) {
                for heads_right in [false, true].into_iter().take(1 + usize::from(minds_heading)) {
                    let mut begin = |vx: f32| {
                        let (body, last_heading_right) = (Body { vx, ..player.body }, Some(heads_right));
                        self.first_half(
                            known,
                            &mut stretch,
                            Player { body, last_heading_right, ..player },
                            keys,
                            &mut all,
                        )
                    };
                    if begin(0.0) | (minds_speed && begin(0.5)) {
                        for vx in speeds(Band::Any, x).iter().map(|(_, speed)| *speed).chain([-1.0, -0.5, 0.5, 1.0]) {
                            begin(vx);
                        }
                    }
                }
            }
            left &= !stretch;
        }
        all
    }

    /// Files a stretch of starts under its midway point, and says whether a carry was blocked.
    fn first_half(
        &mut self,
        known: &Known,
        stretch: &mut XSet,
        player: Player,
        keys: Keys,
        all: &mut Vec<Starts>,
    ) -> bool {
        let rules = self.worlds.context.rules();
        let (_, Relaxed { looks, carry_was_blocked, midway, .. }) = self.play(known, &mut { player }, keys, 0.0, true);
        // What a blocked carry does depends on how speeds round at that very position.
        if carry_was_blocked {
            *stretch = XSet::only(player.at.x);
        }
        let x = midway.map_or(player.at.x, |midway| midway.at.x);
        let world = if midway.is_some() { &self.world_midway } else { &known.world };
        let midway = Midway {
            keys,
            player: midway.map(|midway| relaxed(&midway, false)),
            looks,
            shift: x - player.at.x,
            carry_was_blocked,
            side_of_lines: rules.side_of_lines(world, x),
        };
        let index =
            all.iter().rposition(|starts| starts.midway == midway && starts.world == *world).unwrap_or_else(|| {
                all.push(Starts { midway, world: world.clone(), from: XSet::EMPTY, players: Vec::new() });
                all.len() - 1
            });
        if !(*stretch & !all[index].from).is_empty() {
            all[index].from |= *stretch;
            all[index].players.push((*stretch, player));
        }
        carry_was_blocked
    }

    /// The positions that stop a move to the left, and one to the right.
    fn blocked(&self, known: &Known, world: &World, y: i32) -> [XSet; 2] {
        let stage = self.worlds.context.rules().stage(world.scene.stage);
        if stage.one_ways.is_some() || world.scene.stage != known.world.scene.stage || !YS.contains(&y) {
            let stops = |x, right| {
                is_blocked(stage, world, PLAYER_BOX.moved(Point::new(x, y)), Some(Heading { right, down: false }))
            };
            return [false, true].map(|right| XSet::from_fn(|x| stops(x, right)));
        }
        let areas = world.blocks.solids().map(|block| block.offsets_touching(PLAYER_BOX));
        let spans =
            areas.filter(|area| (area.y..area.bottom()).contains(&y)).map(|area| XSet::span(area.x..area.right()));
        [spans.fold(known.ground.terrain.walls[row_at(y)], |all, span| all | span); 2]
    }

    fn second_halves(&mut self, known: &Known, starts: &Starts, plan: &mut Plan) {
        let Midway { keys, shift, carry_was_blocked: forgets_class, .. } = starts.midway;
        let blocked =
            starts.midway.player.map_or([XSet::ALL; 2], |midway| self.blocked(known, &starts.world, midway.at.y));
        let first = plan.landings.len();
        if !(starts.from & !XSet::span(XS.start + 6 - shift..XS.end - 6 - shift)).is_empty() {
            let landing = Landing { target: Target::OffTheTables, alive: [XSet::ALL; 3], shift: 0, is_scripted: false };
            let slides = self.worlds.slides([XSet::ALL; 2]);
            plan.landings.push(landing);
            return plan.branches.push(Branch {
                from: starts.from,
                shift: 0,
                forgets_class,
                slides,
                landings: first..first + 1,
            });
        }
        let slides = self.worlds.slides(blocked);
        // Whoever is inside something is moved by their speed, so each such position is a seam.
        let stuck = blocked[0] | blocked[1];
        let midway = starts.midway.player.unwrap_or_default();
        let seams = seams(self.worlds, known, &starts.world, &midway, Half::Second) | stuck | stuck.moved(1);
        let ends_of = |slide: &Slide| (starts.from.moved(shift) & slide.from).moved(slide.dx);
        let mut left = slides.of(Band::Any).iter().map(ends_of).fold(XSet::EMPTY, |all, ends| all | ends);
        while let Some(end) = left.first() {
            let start_of = |slide: &Slide| {
                let x = Some(end - slide.dx).filter(|&x| slide.from.contains(x))? - shift;
                let (_, player) = starts.players.iter().find(|(stretch, _)| stretch.contains(x))?;
                Some((Player { body: Body { at: Point::new(x, player.at.y), ..player.body }, ..*player }, slide.dx))
            };
            let (start, dx) = slides.of(Band::Any).iter().find_map(start_of).expect("every end has a start");
            let mut ends = seams.stretch_from(end) & left;
            self.second_half(known, start, keys, (&mut ends, dx), &mut plan.landings, first);
            left &= !ends;
        }
        plan.branches.push(Branch {
            from: starts.from,
            shift,
            forgets_class,
            slides,
            landings: first..plan.landings.len(),
        });
    }

    /// Plays a frame whose sideways move is of `dx` to the first of `ends`, and files its landing among those from `first`
    /// on. It leaves in `ends` those that the landing holds for.
    fn second_half(
        &mut self,
        known: &Known,
        mut player: Player,
        keys: Keys,
        (ends, dx): (&mut XSet, i32),
        landings: &mut Vec<Landing>,
        first: usize,
    ) {
        let (worlds, mut leg) = (self.worlds, known.leg);
        let (rules, problem) = (worlds.context.rules(), &worlds.context.problem);
        let (step, Relaxed { lives, .. }) = self.play(known, &mut player, keys, dx as f32, false);
        let end = ends.first().unwrap_or_default();
        // The seams of the next room are not known.
        if step.entered_room && (self.world.blocks.triggers().next().is_some() || !self.world.crew.is_empty()) {
            *ends = XSet::only(end);
        }
        let (target, shift) = match problem.judge(rules, &self.world, &player, &step, &mut leg) {
            _ if player.is_dead() => return,
            Fate::Ends => return,
            Fate::Avoids(event) => (Target::Avoids(event), 0),
            Fate::Arrives => (Target::Group(Group::ARRIVED), 0),
            Fate::GoesOn if !fits_the_tables(rules, &self.world, &player) => (Target::OffTheTables, 0),
            Fate::GoesOn => {
                // Neighbouring positions nearly always lead to the same world.
                let last =
                    self.last_world.filter(|&last| worlds.get(last).leg == leg && worlds.get(last).world == self.world);
                let world = *self.last_world.insert(last.unwrap_or_else(|| worlds.intern(&self.world, leg)));
                (Target::Group(worlds.group(world, &player)), player.at.x - end)
            }
        };
        let index = landings[first..]
            .iter()
            .rposition(|known| (known.target, known.shift) == (target, shift))
            .unwrap_or_else(|| {
                let is_scripted = [&known.world, &self.world]
                    .into_iter()
                    .any(|world| rules.pending(world) == Pending::Anything || world.progress.cutscene.takes_control);
                landings.push(Landing { target, alive: [XSet::EMPTY; 3], shift, is_scripted });
                landings.len() - 1 - first
            });
        for (alive, lives) in landings[first + index].alive.iter_mut().zip([lives[0], lives[1], true]) {
            if lives {
                *alive |= *ends;
            }
        }
    }
}
