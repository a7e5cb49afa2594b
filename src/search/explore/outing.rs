//! One stretch of play from a save state, which notes all that it comes across.

use super::bearing::Bearing;
use super::chart::{Chart, Node};
use super::death_loop;
use super::found::{DeathLoop, Goal, Lock, Revival};
use super::haul::{bits, is_held};
use super::leads::{Kind, Lead, LeadSet, members};
use super::ledger::{Ledger, RespawnKey};
use super::site::{Save, cell_of};
use crate::base::geometry::RoomPos;
use crate::base::limits;
use crate::game::keys::Keys;
use crate::game::note::{Note, NoteKind};
use crate::game::world::{Respawn, World};
use crate::game::{Event, State};
use crate::search::core::path::Path;
use crate::search::core::random_play::RandomPlayer;

/// An outing ends after about this many frames with no new cell.
const PATIENCE: u32 = 40;
/// A cutscene or a death that lasts this long is given up on.
const LONGEST_WAIT: u32 = 30_000;
/// Once a site's cutscenes have taken this many frames, fewer and fewer outings sit through one.
const CUTSCENE_FRAMES: u32 = 30_000;
/// A script that loops until the game stops it takes about as long as this many frames.
const RUNAWAY_FRAMES: u32 = 20_000;

pub(super) struct Outing<'a> {
    ledger: &'a mut Ledger,
    state: State,
    /// The keys so far are the trail's, and then these.
    trail: Path,
    keys: Vec<Keys>,
    site: usize,
    node: Node,
    /// Frames since the last new cell.
    stale: u32,
    /// What has happened since the site was last worked out: the room was left, or a script or a pickup has acted.
    has_left: bool,
    has_changed: bool,
    notes: Vec<Note>,
}

impl<'a> Outing<'a> {
    pub fn new(ledger: &'a mut Ledger, site: usize, Save { state, trail, node, .. }: Save) -> Self {
        let (keys, notes) = (Vec::with_capacity(128), Vec::new());
        Self { ledger, state, trail, keys, site, node, stale: 0, has_left: false, has_changed: false, notes }
    }

    pub fn from_start(ledger: &'a mut Ledger) -> Self {
        let state = ledger.start.clone();
        let haul = ledger.stakes.haul(&ledger.rules, &state.world);
        let site = ledger.archive.site_for(&ledger.rules, &state.world, haul);
        let node = ledger.archive.sites[site].layout.chart.node_of(&state.player);
        let mut outing = Self::new(ledger, site, Save { state, trail: Path::default(), node, tries: 0 });
        outing.reach(Goal::Room(outing.state.world.scene.room));
        outing.offer_save();
        outing
    }

    pub fn from_save(ledger: &'a mut Ledger, site: usize, cell: usize, slot: usize) -> Self {
        let save = ledger.archive.sites[site].cells[cell].saves[slot].clone();
        Self::new(ledger, site, save)
    }

    fn frames(&self) -> u32 {
        self.trail.frames() + self.keys.len() as u32
    }

    fn trail(&mut self) -> Path {
        self.trail = self.trail.then(&self.keys);
        self.keys.clear();
        self.trail.clone()
    }

    fn reach(&mut self, goal: Goal) {
        let known = self.ledger.found.goals.get(&goal).map(Path::frames);
        if known.is_none_or(|frames| self.frames() < frames) {
            let trail = self.trail();
            self.ledger.found.goals.insert(goal, trail);
        }
        if known.is_none() {
            self.ledger.found.latest = self.ledger.frames;
            self.ledger.found.effort.insert(goal, self.ledger.frames);
        }
    }

    /// Plays on at random while that finds anything. The bearing holds in one site. `None` if play came to an end.
    pub fn wander(&mut self, bearing: Option<(usize, Bearing)>) -> Option<()> {
        let mut pilot = RandomPlayer::new(&mut self.ledger.rng, &self.state.player);
        let patience = self.ledger.rng.u32(PATIENCE / 2..PATIENCE * 2);
        while self.stale < patience {
            if is_held(&self.state.world) {
                self.sit_through()?;
            } else if self.state.player.is_dead() {
                self.has_untested_respawn().then_some(())?;
                self.respawn()?;
            } else if self.is_at_terminal() && self.ledger.rng.u8(..12) == 0 {
                self.use_terminal()?;
            } else {
                let bearing = bearing.filter(|(site, _)| *site == self.site).map(|(_, bearing)| bearing);
                let player = &self.state.player;
                let keys = pilot.keys(&mut self.ledger.rng, player, || Some(bearing?.keys(player)));
                self.stale += u32::from(!pilot.is_waiting());
                self.play(keys)?;
            }
        }
        if self.has_untested_respawn() { self.die() } else { Some(()) }
    }

    pub fn follow(&mut self, route: &[Keys]) -> Option<()> {
        let mut death = None;
        for &keys in route {
            self.play(keys)?;
            if self.state.player.is_dead() {
                death = death.or(Some(self.respawn_key()));
            } else if let Some(key) = death.take() {
                self.note_respawn(key);
            }
        }
        self.wander(None)
    }

    #[inline]
    fn is_at_terminal(&self) -> bool {
        let State { world, player } = &self.state;
        self.ledger.archive.sites[self.site].layout.has_terminals
            && world.blocks.terminals().any(|(reach, _)| reach.overlaps(player.area()))
    }

    /// A terminal answers only a player who stands still.
    fn use_terminal(&mut self) -> Option<()> {
        for _ in 0..10 {
            let player = &self.state.player;
            if !self.is_at_terminal() || !player.has_control() || is_held(&self.state.world) {
                break;
            }
            let (is_still, square) = (player.vx.abs() < 2.0 && player.vy.abs() < 1.0, Chart::place(self.node).0);
            if is_still && !self.state.world.progress.cutscene.holds_enter {
                let is_here = |lead: &Lead| lead.kind == Kind::Terminal && lead.squares.grown(1, 1).holds(square);
                self.ledger.archive.meet(self.site, LeadSet::MAX, is_here);
                return self.play(Keys::ENTER);
            }
            self.play(Keys::NONE)?;
        }
        Some(())
    }

    /// Presses the flip key at each text box until control comes back.
    fn sit_through(&mut self) -> Option<()> {
        let site = self.site;
        let spent = self.ledger.archive.sites[site].cutscene_frames.clamp(1, 64 * CUTSCENE_FRAMES);
        (self.ledger.rng.u32(..spent) < CUTSCENE_FRAMES).then_some(())?;
        // A state that comes round again, with the same presses, goes round for ever.
        let mut earlier: Option<State> = None;
        for frame in 1..LONGEST_WAIT {
            if !is_held(&self.state.world) {
                return Some(());
            }
            let presses = self.state.world.progress.cutscene.waits_for_flip() && !self.state.player.holds_flip;
            let spent = &mut self.ledger.archive.sites[site].cutscene_frames;
            *spent = spent.saturating_add(1);
            self.play(if presses { Keys::FLIP } else { Keys::NONE })?;
            if earlier.as_ref() == Some(&self.state) {
                return self.note_lock(Lock::NeverEnds);
            }
            if frame >= 64 && frame.is_power_of_two() {
                earlier = Some(self.state.clone());
            }
        }
        None
    }

    #[cold]
    fn note_lock(&mut self, lock: Lock) -> Option<()> {
        let (key, room) = ((self.state.world.progress.script.id, lock), self.state.world.scene.room);
        if !self.ledger.found.locks.contains_key(&key) {
            let trail = self.trail();
            self.ledger.found.locks.insert(key, (room, trail));
        }
        None
    }

    /// Presses the suicide key and waits for the respawn.
    pub fn die(&mut self) -> Option<()> {
        self.play(Keys::KILL)?;
        self.state.player.is_dead().then_some(())?;
        self.respawn()
    }

    fn respawn_key(&self) -> RespawnKey {
        let World { scene, progress, .. } = &self.state.world;
        (scene.respawn, scene.respawn.room == scene.room, bits(progress.crewmates.taken))
    }

    fn has_untested_respawn(&self) -> bool {
        !self.state.world.progress.no_death_mode && !self.ledger.tested.contains(&self.respawn_key())
    }

    fn respawn(&mut self) -> Option<()> {
        let key = self.respawn_key();
        for _ in 0..LONGEST_WAIT {
            if !self.state.player.is_dead() {
                self.note_respawn(key);
                return Some(());
            }
            self.play(Keys::NONE)?;
        }
        None
    }

    fn note_respawn(&mut self, key @ (respawn, _, crew): RespawnKey) {
        if !self.ledger.tested.insert(key) || is_held(&self.state.world) {
            return;
        }
        let trail = self.trail();
        let Ledger { rules, frames, found, .. } = &mut *self.ledger;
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

    /// Plays one frame. `None` if play cannot go on.
    #[inline]
    fn play(&mut self, keys: Keys) -> Option<()> {
        let World { progress, scene, .. } = &self.state.world;
        let (was_held, was_dead, room) = (is_held(&self.state.world), self.state.player.is_dead(), scene.room);
        let before = (progress.crewmates.taken, progress.trinkets.taken);
        let step = match was_held {
            true => self.ledger.rules.step_noting(&mut self.state, keys, &mut (), &mut self.notes),
            false => self.ledger.rules.step(&mut self.state, keys),
        };
        self.keys.push(keys);
        self.ledger.frames += 1;

        let progress = &self.state.world.progress;
        if before != (progress.crewmates.taken, progress.trinkets.taken) {
            self.note_pickups(bits(before.0), bits(before.1));
        }
        if step.finished {
            self.reach(Goal::Finish);
            return None;
        }
        let dead_end = step.entered_room.then(|| self.ledger.rules.dead_end(&self.state.world)).flatten();
        if let Some(event) = step.event.or(dead_end) {
            return self.stop(event, if dead_end.is_some() { room } else { self.state.world.scene.room });
        }
        if was_held && self.notes.drain(..).any(|note| note.kind == NoteKind::Runaway) {
            self.ledger.frames += u64::from(RUNAWAY_FRAMES);
            let spent = &mut self.ledger.archive.sites[self.site].cutscene_frames;
            *spent = spent.saturating_add(64 * RUNAWAY_FRAMES);
            self.note_lock(Lock::NeverYields);
        }
        if step.entered_room {
            self.reach(Goal::Room(self.state.world.scene.room));
        }
        self.has_left |= step.entered_room && !was_dead;
        self.has_changed |= step.entered_room || was_held;
        if !self.state.player.is_dead() && !is_held(&self.state.world) {
            self.take_stock();
        }
        (self.frames() < limits::FRAMES).then_some(())
    }

    #[cold]
    fn note_pickups(&mut self, crew_before: u128, trinkets_before: u128) {
        let progress = &self.state.world.progress;
        let crew = members(bits(progress.crewmates.taken) & !crew_before).map(|number| Goal::Crewmate(number as u8));
        let trinkets =
            members(bits(progress.trinkets.taken) & !trinkets_before).map(|number| Goal::Trinket(number as u8));
        for goal in crew.chain(trinkets) {
            self.reach(goal);
            self.ledger.archive.meet(self.site, LeadSet::MAX, |lead| lead.kind == Kind::Prize(goal));
        }
        self.has_changed = true;
    }

    #[cold]
    fn stop(&mut self, event: Event, room: RoomPos) -> Option<()> {
        if !self.ledger.found.events.contains_key(&event) {
            let trail = self.trail();
            self.ledger.found.events.insert(event, (room, trail));
        }
        let square = Chart::place(self.node).0;
        // A way out that leads out of the model is a lead no longer.
        self.ledger.archive.meet(self.site, LeadSet::MAX, |lead| lead.is_way_out_at(square));
        None
    }

    /// Works out the site if it may be another, and offers a save in each new cell.
    #[inline]
    fn take_stock(&mut self) {
        let has_changed = std::mem::take(&mut self.has_changed);
        if has_changed {
            let Ledger { archive, rules, stakes, .. } = &mut *self.ledger;
            let (from, square) = (self.site, Chart::place(self.node).0);
            self.site = archive.site_for(rules, &self.state.world, stakes.haul(rules, &self.state.world));
            if std::mem::take(&mut self.has_left) {
                archive.note_exit(from, square, self.site);
            } else {
                archive.meet(from, LeadSet::MAX, |lead| lead.kind == Kind::ScriptBox && lead.is_way_out_at(square));
            }
        }
        let node = self.ledger.archive.sites[self.site].layout.chart.node_of(&self.state.player);
        if cell_of(std::mem::replace(&mut self.node, node)) != cell_of(node) || has_changed {
            self.offer_save();
        }
    }

    fn offer_save(&mut self) {
        let (frames, archive) = (self.frames(), &mut self.ledger.archive);
        let Some(vacancy) = archive.sites[self.site].vacancy(self.node, &self.state.world, frames) else { return };
        let (square, _) = Chart::place(self.node);
        archive.meet(self.site, !archive.sites[self.site].met, |lead| {
            matches!(lead.kind, Kind::Checkpoint | Kind::ScriptBox) && lead.squares.grown(-1, -1).holds(square)
        });
        if vacancy.is_new() {
            self.stale = 0;
        }
        let save = Save { state: self.state.clone(), trail: self.trail(), node: self.node, tries: 0 };
        self.ledger.archive.keep(self.site, vacancy, save);
    }
}
