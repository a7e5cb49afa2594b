//! One stretch of play from a save state, which notes all that it comes across.

use super::chart::{Chart, Node};
use super::found::{DeathLoop, Goal, Revival};
use super::haul::Haul;
use super::leads::{Kind, Lead, LeadSet};
use super::pilot::{Bearing, Pilot};
use super::site::{Save, cell_of};
use super::trail::Trail;
use super::{Explorer, death_loop};
use crate::base::limits;
use crate::game::keys::Keys;
use crate::game::level::thing::Thing;
use crate::game::world::Respawn;
use crate::game::{Event, State};

/// An outing ends after about this many frames with no new cell.
const PATIENCE: u32 = 40;
/// A player who has no control for this long is taken to have lost it for good.
const LONGEST_WAIT: u32 = 20_000;

pub(super) struct Outing<'a> {
    explorer: &'a mut Explorer,
    state: State,
    haul: Haul,
    /// The keys so far are the trail's, and then these.
    trail: Trail,
    keys: Vec<Keys>,
    site: usize,
    node: Node,
    /// Frames since the last new cell.
    stale: u32,
}

impl<'a> Outing<'a> {
    pub fn from_start(explorer: &'a mut Explorer) -> Self {
        let (state, haul) = (explorer.start.clone(), Haul::default());
        let site = explorer.archive.site_for(&explorer.rules, &state.world, haul.within(explorer.significant));
        let node = explorer.archive.sites[site].layout.chart.node_of(&state.player);
        let mut outing =
            Self { explorer, state, haul, trail: Trail::default(), keys: Vec::new(), site, node, stale: 0 };
        outing.reach(Goal::Room(outing.state.world.scene.room));
        outing.offer_save();
        outing
    }

    pub fn from_save(explorer: &'a mut Explorer, site: usize, cell: usize, slot: usize) -> Self {
        let Save { state, trail, node, haul, .. } = explorer.archive.sites[site].cells[cell].saves[slot].clone();
        Self { explorer, haul, state, trail, keys: Vec::with_capacity(128), site, node, stale: 0 }
    }

    fn frames(&self) -> u32 {
        self.trail.frames() + self.keys.len() as u32
    }

    fn trail(&mut self) -> Trail {
        self.trail = self.trail.then(&self.keys);
        self.keys.clear();
        self.trail.clone()
    }

    fn reach(&mut self, goal: Goal) {
        let known = self.explorer.found.goals.get(&goal).map(Trail::frames);
        if known.is_none_or(|frames| self.frames() < frames) {
            let trail = self.trail();
            self.explorer.found.goals.insert(goal, trail);
        }
        if known.is_none() {
            self.explorer.found.latest = self.explorer.frames;
        }
    }

    /// Plays on at random while that finds anything. The bearing holds in one site.
    pub fn wander(&mut self, bearing: Option<(usize, Bearing)>) {
        let mut pilot = Pilot::new(&mut self.explorer.rng, &self.state.player);
        let patience = self.explorer.rng.u32(PATIENCE / 2..PATIENCE * 2);
        while self.stale < patience {
            let bearing = bearing.filter(|(site, _)| *site == self.site).map(|(_, bearing)| bearing);
            let keys = pilot.keys(&mut self.explorer.rng, &self.state.player, bearing);
            self.stale += u32::from(!pilot.is_waiting());
            if !self.play(keys) || (self.state.player.is_dead() && !(self.has_untested_respawn() && self.respawn())) {
                return;
            }
        }
        if self.has_untested_respawn() {
            self.die();
        }
    }

    pub fn follow(&mut self, route: &[Keys]) {
        let mut death = None;
        for &keys in route {
            if !self.play(keys) {
                return;
            }
            if self.state.player.is_dead() {
                death = death.or(Some(self.respawn_key()));
            } else if let Some(key) = death.take() {
                self.note_respawn(key);
            }
        }
    }

    /// Presses the suicide key and waits for the respawn. Returns whether play can go on.
    pub fn die(&mut self) -> bool {
        self.play(Keys::KILL) && self.respawn()
    }

    fn respawn_key(&self) -> (Respawn, bool, u128) {
        let scene = &self.state.world.scene;
        (scene.respawn, scene.respawn.room == scene.room, self.haul.crew)
    }

    fn has_untested_respawn(&self) -> bool {
        !self.explorer.tested.contains(&self.respawn_key())
    }

    fn respawn(&mut self) -> bool {
        let key = self.respawn_key();
        for _ in 0..LONGEST_WAIT {
            if !self.state.player.is_dead() {
                break;
            }
            if !self.play(Keys::NONE) {
                return false;
            }
        }
        let is_back = !self.state.player.is_dead();
        if is_back {
            self.note_respawn(key);
        }
        is_back
    }

    fn note_respawn(&mut self, key @ (respawn, _, crew): (Respawn, bool, u128)) {
        if !self.explorer.tested.insert(key) {
            return;
        }
        let trail = self.trail();
        let Explorer { rules, frames, found, .. } = &mut *self.explorer;
        let is_here = |other: &Respawn| (other.room, other.at) == (respawn.room, respawn.at);
        if !found.revivals.iter().any(|known| is_here(&known.state.world.scene.respawn) && known.crew & !crew == 0) {
            found.revivals.push(Revival { state: self.state.clone(), crew, trail: trail.clone() });
        }
        if !found.death_loops.iter().any(|known| is_here(&known.respawn))
            && let Some(killer) = death_loop::killer(rules, &self.state, frames)
        {
            found.death_loops.push(DeathLoop { respawn, killer, trail });
        }
    }

    /// Plays one frame. Returns whether play can go on.
    #[inline]
    fn play(&mut self, keys: Keys) -> bool {
        let was_dead = self.state.player.is_dead();
        let step = self.explorer.rules.step(&mut self.state, keys);
        self.keys.push(keys);
        self.explorer.frames += 1;
        let mut gained = false;
        if let Some(event) =
            step.event.or_else(|| step.entered_room.then(|| self.explorer.rules.dead_end(&self.state.world)).flatten())
        {
            let rules = self.explorer.rules.clone();
            if let Event::Touched(id) = event {
                let all = |is: fn(&Thing) -> bool| {
                    rules
                        .level
                        .room_data()
                        .iter()
                        .enumerate()
                        .flat_map(|(s, r)| r.things.iter().enumerate().map(move |(t, thing)| (s, t, thing)))
                        .filter(move |x| is(x.2))
                        .map(|x| (x.0 as u16, x.1 as u16))
                };
                match rules.room(id.stage).things[usize::from(id.thing)] {
                    Thing::Crewmate { .. } => {
                        let crew = || all(|t| matches!(t, Thing::Crewmate { .. }));
                        let index = crew().position(|x| x == (id.stage, id.thing)).unwrap();
                        self.haul.crew |= 1 << index;
                        self.reach(Goal::Crewmate(index as u8));
                        if self.haul.crew.count_ones() as usize == crew().count() {
                            self.reach(Goal::Finish);
                        }
                        gained = true;
                    }
                    Thing::Trinket { .. } => {
                        let index = all(|t| matches!(t, Thing::Trinket { .. }))
                            .position(|x| x == (id.stage, id.thing))
                            .unwrap();
                        self.reach(Goal::Trinket(index as u8));
                        gained = true;
                    }
                    _ => {}
                }
            } else {
                return self.stop(event);
            }
        }
        if self.state.player.is_dead() {
            return true;
        }
        if gained || step.entered_room {
            self.change_site(gained, step.entered_room && !was_dead);
            self.reach(Goal::Room(self.state.world.scene.room));
        }
        let node = self.explorer.archive.sites[self.site].layout.chart.node_of(&self.state.player);
        if cell_of(std::mem::replace(&mut self.node, node)) != cell_of(node) || step.entered_room || gained {
            self.offer_save();
        }
        self.frames() < limits::FRAMES
    }

    #[cold]
    fn stop(&mut self, event: Event) -> bool {
        if !self.explorer.found.events.contains_key(&event) {
            let place = (self.state.world.scene.room, self.trail());
            self.explorer.found.events.insert(event, place);
        }
        false
    }

    fn change_site(&mut self, has_gained: bool, has_left: bool) {
        let Explorer { archive, rules, significant, .. } = &mut *self.explorer;
        let (from, (square, _)) = (self.site, Chart::place(self.node));
        self.site = archive.site_for(rules, &self.state.world, self.haul.within(*significant));
        if has_gained {
            let is_prize = |lead: &Lead| matches!(lead.kind, Kind::Trinket | Kind::Crewmate);
            archive.meet(from, LeadSet::MAX, |lead| is_prize(lead) && lead.squares.grown(3, 3).holds(square));
            archive.meet(self.site, LeadSet::MAX, |lead| is_prize(lead) && lead.squares.grown(3, 3).holds(square));
        }
        if has_left {
            archive.note_exit(from, square, self.site);
        }
    }

    fn offer_save(&mut self) {
        let (frames, archive) = (self.frames(), &mut self.explorer.archive);
        let Some(vacancy) = archive.sites[self.site].vacancy(self.node, &self.state.world, frames) else { return };
        let (square, _) = Chart::place(self.node);
        archive.meet(self.site, !archive.sites[self.site].met, |lead| {
            matches!(lead.kind, Kind::Checkpoint | Kind::Script) && lead.squares.grown(-1, -1).holds(square)
        });
        if vacancy.is_new() {
            self.stale = 0;
        }
        let save = Save { state: self.state.clone(), haul: self.haul, trail: self.trail(), node: self.node, tries: 0 };
        self.explorer.archive.keep(self.site, vacancy, save);
    }
}
