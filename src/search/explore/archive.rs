//! All that has been saved, and the choice of where to go on from.
//!
//! The next burst of play goes to the site that has had the least work since it last gave anything new. Work counts
//! for more, and so a site gets less of it, where there is little to gain: its leads are met, or a larger haul has
//! come to the same room.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chart::{Chart, tile_of};
use super::found::Goal;
use super::haul::{Haul, variant};
use super::leads::{self, Kind, Lead, LeadSet, members};
use super::site::{Layout, Save, Site, Vacancy};
use crate::base::geometry::{Point, RoomPos};
use crate::game::Rules;
use crate::game::world::World;

/// How many times less work goes to a site whose best lead is: a script, another part of an opening that has been
/// passed, or none at all; and to one that a larger haul has come to.
const SCRIPT: f32 = 2.0;
const SAME_OPENING: f32 = 16.0;
const NO_LEAD: f32 = 64.0;
const OUTDONE: f32 = 64.0;
/// Each step by which a haul is behind the largest halves its work, this many times at most.
const MOST_HALVINGS: u32 = 4;
/// The work that a new site starts with, so that its weight counts from the first.
const FIRST_WORK: f32 = 4000.0;
/// A site has stalled once this much work has not met its best lead.
const STALLED: f32 = 100_000.0;
const SOLVER_AFTER: u64 = 1_000_000;
/// Scripts that make things can give a room any number of forms. Those past this many share a site.
const MOST_FORMS: usize = 24;
const MOST_FEEDERS: usize = 16;

#[derive(Debug, Default)]
pub(super) struct RoomLog {
    pub position: RoomPos,
    /// The leads of all its forms.
    pub leads: Vec<Lead>,
    /// Those that any haul has met.
    pub met: LeadSet,
    layouts: Vec<((u16, u32), Arc<Layout>)>,
    sites: Vec<usize>,
    /// The frames of play that have been spent on it.
    pub work: u64,
    /// The tiles that the middle of the player has been in, with any haul.
    pub tiles: FxHashSet<Point>,
}

#[derive(Debug, Clone, Copy)]
struct Claim {
    work: f32,
    weight: f32,
    haul_size: u32,
}

#[derive(Debug, Default)]
pub(super) struct Archive {
    pub sites: Vec<Site>,
    pub rooms: Vec<RoomLog>,
    /// One for each site, apart from it so that they can be scanned quickly.
    claims: Vec<Claim>,
    hauls: Vec<Haul>,
    largest_haul: u32,
    room_index: FxHashMap<RoomPos, usize>,
    site_index: FxHashMap<(usize, usize, Haul), usize>,
    /// Whether a trinket that one haul has collected is still worth collecting for another.
    needs_trinkets: bool,
    pub bytes: usize,
}

impl Archive {
    pub fn new(needs_trinkets: bool) -> Self {
        Self { needs_trinkets, ..Self::default() }
    }

    /// The site for a world, made if it is the first of its kind.
    pub fn site_for(&mut self, rules: &Rules, world: &World, haul: Haul) -> usize {
        let position = world.scene.room;
        let room = *self.room_index.entry(position).or_insert_with(|| {
            self.rooms.push(RoomLog { position, ..RoomLog::default() });
            self.rooms.len() - 1
        });
        let log = &mut self.rooms[room];
        let form = log.form_of(rules, world);
        *self.site_index.entry((room, form, haul)).or_insert_with(|| {
            let known = self.hauls.iter().rposition(|&known| known == haul);
            self.hauls.extend(known.is_none().then_some(haul));
            self.largest_haul = self.largest_haul.max(haul.size());
            let site = Site::new(room, known.unwrap_or(self.hauls.len() - 1), log.layouts[form].1.clone());
            self.bytes += site.bytes;
            log.sites.push(self.sites.len());
            self.sites.push(site);
            self.claims.push(Claim { work: FIRST_WORK, weight: f32::INFINITY, haul_size: haul.size() });
            self.sites.len() - 1
        })
    }

    pub fn room(&self, position: RoomPos) -> Option<&RoomLog> {
        self.room_index.get(&position).map(|&room| &self.rooms[room])
    }

    pub fn keep(&mut self, id: usize, vacancy: Vacancy, save: Save) {
        let site = &mut self.sites[id];
        let (is_first, before) = (site.cells.is_empty(), site.bytes);
        self.rooms[site.room].tiles.extend(vacancy.is_new().then(|| tile_of(&save.state.player)));
        let has_new_leads = site.keep(vacancy, save, &self.rooms[site.room].leads);
        self.bytes = self.bytes + site.bytes - before;
        if is_first || has_new_leads {
            (self.claims[id].work, self.claims[id].weight) = (FIRST_WORK, 1.0);
        } else if vacancy == (Vacancy::NewCell { mark: 0 }) {
            self.claims[id].work = (self.claims[id].work * 0.98).max(FIRST_WORK);
        }
    }

    /// Marks as met the leads that pass a test, and returns the first of them.
    pub fn meet(&mut self, id: usize, among: LeadSet, is_met: impl Fn(&Lead) -> bool) -> Option<usize> {
        let site = &mut self.sites[id];
        let log = &mut self.rooms[site.room];
        let met = members(site.layout.leads & among).filter(|&lead| is_met(&log.leads[lead]));
        let met = met.fold(0, |set: LeadSet, lead| set | 1 << lead);
        site.met |= met;
        log.met |= met;
        members(met).next()
    }

    /// Notes that the player left site `from` at `square`, and came to site `to`.
    pub fn note_exit(&mut self, from: usize, square: Point, to: usize) {
        if let Some(lead) = self.meet(from, LeadSet::MAX, |lead| lead.is_way_out_at(square)) {
            let feeders = &mut self.sites[to].feeders;
            if feeders.len() < MOST_FEEDERS && !feeders.contains(&(from, lead)) {
                feeders.push((from, lead));
            }
        }
    }

    /// The leads of a site that are most worth following, and their weight.
    pub fn best_leads(&self, id: usize) -> (LeadSet, f32) {
        let site = &self.sites[id];
        let (log, haul) = (&self.rooms[site.room], self.hauls[site.haul]);
        let is_larger = |other: &&Site| other.haul != site.haul && self.hauls[other.haul].holds(haul);
        let larger = log.sites.iter().map(|&other| &self.sites[other]).filter(is_larger);
        let outdone = larger.map(|other| other.live).reduce(|all, live| all | live);
        let mut best = (0, NO_LEAD * if outdone.is_some() { OUTDONE } else { 1.0 });
        for lead in members(site.live & !site.met) {
            let weight = match log.leads[lead].kind {
                Kind::Checkpoint if log.met >> lead & 1 == 1 => continue,
                Kind::Prize(Goal::Trinket(_)) if log.met >> lead & 1 == 1 && !self.needs_trinkets => continue,
                Kind::Prize(Goal::Trinket(number)) if haul.trinkets >> number & 1 == 1 => continue,
                Kind::Prize(Goal::Crewmate(number)) if haul.crew >> number & 1 == 1 => continue,
                exit @ Kind::Exit { .. } if members(site.met).any(|met| log.leads[met].kind == exit) => SAME_OPENING,
                Kind::ScriptBox | Kind::Terminal | Kind::Checkpoint => SCRIPT,
                Kind::Exit { .. } | Kind::WarpToken | Kind::Prize(_) => 1.0,
            };
            let weight = weight * if outdone.is_some_and(|live| live >> lead & 1 == 1) { OUTDONE } else { 1.0 };
            if weight < best.1 {
                best = (0, weight);
            }
            best.0 |= LeadSet::from(weight == best.1) << lead;
        }
        best
    }

    /// The leads that the chart allows in a room, and that nobody has met.
    pub fn unmet<'a>(&self, log: &'a RoomLog) -> impl Iterator<Item = &'a Lead> + use<'a> {
        let live = log.sites.iter().fold(0, |all, &site| all | self.sites[site].live);
        let is_passed = |lead: &Lead| {
            matches!(lead.kind, Kind::Exit { .. }) && members(log.met).any(|met| log.leads[met].kind == lead.kind)
        };
        members(live & !log.met).map(|lead| &log.leads[lead]).filter(move |lead| !is_passed(lead))
    }

    fn cost(&self, claim: &Claim) -> f32 {
        claim.work * claim.weight * (1 << (self.largest_haul - claim.haul_size).min(MOST_HALVINGS)) as f32
    }

    /// The site to work on next. Weights only grow between new leads, so each is brought up to date when it wins.
    pub fn choose(&mut self) -> Option<usize> {
        loop {
            let costs = self.claims.iter().map(|claim| self.cost(claim));
            let (id, cost) = costs.enumerate().min_by_key(|(_, cost)| cost.to_bits())?;
            if cost.is_infinite() {
                return None;
            }
            // Every site gets one burst, in which the player also tries dying.
            let weight = self.best_leads(id).1;
            if weight <= self.claims[id].weight || self.is_untried(id) && weight <= NO_LEAD {
                return Some(id);
            }
            self.claims[id].weight = weight;
        }
    }

    pub fn is_untried(&self, id: usize) -> bool {
        self.claims[id].work <= FIRST_WORK
    }

    /// Each time that a stalled site's work doubles, returns the work that the solver should get there.
    pub fn charge(&mut self, id: usize, frames: u64) -> Option<u64> {
        let before = self.claims[id].work as u64;
        self.claims[id].work += frames as f32;
        self.sites[id].has_stalled |= self.claims[id].work > STALLED && self.claims[id].weight < SAME_OPENING;
        self.rooms[self.sites[id].room].work += frames;
        let has_doubled = (before + frames).ilog2() > before.ilog2();
        (has_doubled && before > SOLVER_AFTER && self.claims[id].weight <= SCRIPT).then_some(before / 4)
    }

    /// Thins the sites that are least likely to be chosen. Returns false if that cannot free enough.
    pub fn shrink_to(&mut self, bytes: usize) -> bool {
        let mut order: Vec<usize> = (0..self.sites.len()).collect();
        order.sort_by_cached_key(|&id| {
            let claim = Claim { weight: self.best_leads(id).1, work: FIRST_WORK, ..self.claims[id] };
            std::cmp::Reverse(self.cost(&claim).to_bits())
        });
        for id in order {
            if self.bytes <= bytes {
                break;
            }
            self.bytes -= self.sites[id].bytes;
            self.sites[id].thin();
            self.bytes += self.sites[id].bytes;
        }
        self.bytes <= bytes
    }
}

impl RoomLog {
    fn form_of(&mut self, rules: &Rules, world: &World) -> usize {
        let key = (world.scene.stage, variant(rules, world));
        match self.layouts.iter().position(|(known, _)| *known == key) {
            Some(form) => return form,
            None if self.layouts.len() == MOST_FORMS => return 0,
            None => {}
        }
        let chart = Chart::new(rules, world);
        let mut set = 0;
        for lead in leads::of_room(rules, world, &chart) {
            let index = self.leads.iter().position(|known| *known == lead).unwrap_or(self.leads.len());
            if index < LeadSet::BITS as usize {
                self.leads.extend((index == self.leads.len()).then_some(lead));
                set |= 1 << index;
            }
        }
        self.layouts.push((
            key,
            Arc::new(Layout { chart, leads: set, has_terminals: world.blocks.terminals().next().is_some() }),
        ));
        self.layouts.len() - 1
    }
}
