//! Decides which regions have the next turn.
//!
//! A region's cost is the work that it has had, times a weight that is greater the less it seems to have left to give.
//! The cheapest go next, so no region is ever left out.

use std::cmp::Reverse;

use super::cells::{ProgressKey, Purpose};
use super::inventory::members;
use super::leads::LandmarkSet;
use super::region::Region;
use super::{Explorer, TURN};
use crate::base::geometry::RoomPos;
use crate::search::rooms::doors::LandmarkKind;

/// Regions that take their turns side by side. It does not depend on the threads, so neither does what is found.
const SIDE_BY_SIDE: usize = 4;

/// The weights of a region whose best lead is: a script or a checkpoint; a door that it was only entered by; another
/// part of a door that was taken; or none at all. Any other lead has a weight of 1.
const SCRIPT: u64 = 2;
const WAY_BACK: u64 = 4;
const SAME_DOOR: u64 = 16;
const NO_LEAD: u64 = 30;
/// When a level is covered, the least weights of a lead that nobody has taken: one whose far side play has come to in
/// some other way, and one that lies past a horizontal gravity line or a warp token.
const TO_A_KNOWN_ROOM: u64 = 2;
const TO_A_KNOWN_PLACE: u64 = 4;
const BEHIND_A_LINE: u64 = 4;
/// When a level is covered, the further weight of a lead that a larger inventory can reach too.
const DOMINATED: u64 = 64;
/// Each step by which an inventory is behind the largest in its room doubles its weight, and each crewmate by whom it is
/// behind any other doubles it twice. This many doublings count at most. Until the level is won, as many again count, and
/// so do the steps behind the largest inventory anywhere, since each gain starts the way through the level afresh.
const MOST_DOUBLINGS: u32 = 4;

/// Past this many cells, each new one promises less. Disappearing platforms make them without end.
const USUAL_CELLS: usize = 1000;

/// A crewmate is needed to win, so a region that may reach one gets this many times the work.
const CREWMATE: u64 = 8;

/// On the way to a goal, a lead's weight grows by 1 with each stretch of this much work.
const FADING: u64 = 400_000;
/// A region's weight grows with the later ones that have leads, up to this many.
const MOST_LATER_LEADS: u64 = 6;
/// Rooms this far from a place to reach all count as equally far.
const REMOTEST: u64 = 5;

/// The shortest and the longest stay in a room that are told apart.
const STAYS: (u64, u64) = (50, 300);

/// Skipping a part of the story counts as this many changes of progress, so that it is followed up before that part is.
const SKIP: u32 = 32;

#[derive(Default)]
pub(super) struct Priority {
    /// The doors between the region and the route that was last followed.
    pub detour: u32,
    /// The frames that this route spends in it.
    pub stay: u32,
    /// The region has changed since its weight was worked out.
    pub is_stale: bool,
    pub bytes: usize,
    /// The explorer's count of frames after its last turn.
    pub last_turn: u64,
    /// Whether some other region was first reached from it.
    has_led_on: bool,
    /// The way here took a flag away. That may be a softlock, so it gets its first turn however far behind it is.
    has_lost_progress: bool,
    weight: u64,
    best_leads: LandmarkSet,
    leads_to_a_crewmate: bool,
    /// The level is won, and nobody has come to its room with less crew.
    has_least_crew: bool,
    /// Its work since it last gave anything new.
    fruitless_work: u64,
    most_cells: usize,
    /// Where nobody has taken its leads, half of that work at the room's other states of progress.
    fruitless_elsewhere: u64,
    /// By how much the largest inventory in its room is larger than its own.
    lag: u32,
    crew: u32,
    size: u32,
}

impl Priority {
    /// Counts a turn, in which a landmark may have been taken and the region's cells have grown from one number to another.
    pub fn charge(&mut self, work: usize, has_taken_a_lead: bool, cells: usize) {
        // Cells that were given up for want of memory are not new when they come again.
        let new = cells.saturating_sub(self.most_cells);
        self.most_cells += new;
        self.has_lost_progress = false;
        let kept =
            if has_taken_a_lead { 0.0 } else { 0.98f32.powi((new * USUAL_CELLS / cells.max(USUAL_CELLS)) as i32) };
        (self.fruitless_work, self.is_stale) = ((self.fruitless_work as f32 * kept) as u64 + work as u64, true);
    }
}

/// The regions of one state of progress.
pub(super) struct Stratum {
    progress: ProgressKey,
    /// The changes of progress that led here.
    depth: u32,
    /// Its work since any stratum last came further.
    work: u64,
    /// In the order of discovery.
    pub regions: Vec<usize>,
}

/// Regions, each with the landmark to head for.
type Chosen = Vec<(usize, Option<usize>)>;

impl Explorer {
    /// Takes in the last region, which was reached from `source`.
    pub(super) fn schedule_new_region(&mut self, source: Option<usize>, has_skipped: bool) {
        let (index, Region { id, inventory, .. }) = (self.priorities.len(), &self.regions[self.priorities.len()]);
        let relevant = &self.params.relevant;
        let has_lost_progress = source.is_some_and(|it| !relevant.holds(*inventory, self.regions[it].inventory));
        self.priorities.push(Priority {
            has_lost_progress,
            detour: u32::MAX / 2,
            crew: inventory.crew.count_ones(),
            size: relevant.size(*inventory),
            ..Priority::default()
        });
        let largest = self.by_room[&id.room].iter().map(|&it| self.priorities[it].size).max().unwrap_or(0);
        self.by_room[&id.room].iter().for_each(|&it| self.priorities[it].lag = largest - self.priorities[it].size);
        source.into_iter().for_each(|source| self.priorities[source].has_led_on = true);
        let stratum_of = |progress| self.strata.iter().position(|stratum| stratum.progress == progress);
        if let Some(stratum) = stratum_of(id.progress) {
            return self.strata[stratum].regions.push(index);
        }
        let before = source.and_then(|source| stratum_of(self.regions[source].id.progress));
        let depth = before.map_or(0, |before| self.strata[before].depth + if has_skipped { SKIP } else { 1 });
        self.strata.push(Stratum { progress: id.progress, depth, work: 0, regions: vec![index] });
        // In the main game a place is best reached without the story, and a finish only through it.
        let shuns_story =
            |leg| self.params.context.loaded().level.has_story && self.params.problem.end_of(leg).is_some();
        self.strata.sort_by_key(|&Stratum { progress: ProgressKey { leg, found, .. }, depth, .. }| {
            Reverse(if shuns_story(leg) { (leg, 0, !depth) } else { (leg, found, depth) })
        });
        if self.strata[0].progress == id.progress {
            self.strata.iter_mut().for_each(|stratum| stratum.work = 0);
        }
    }

    /// Works out which leads of a region are most worth following, and their weight.
    fn weigh(&mut self, index: usize) {
        let (params, loaded) = (&self.params, self.params.context.loaded());
        let (in_reach, is_covering) = (self.regions[index].leads.in_reach, params.purpose == Purpose::Cover);
        self.regions[index].leads.update(loaded, is_covering);
        let region @ Region { id, inventory, leads, .. } = &self.regions[index];
        let (progress, end) = (&region.entries[0].world.progress, params.problem.end_of(id.progress.leg));
        let seeks_trinkets = is_covering || params.context.problem.trinkets > params.problem.trinkets;
        // A finish lies ahead, and anything else may lie behind.
        let may_turn_back = seeks_trinkets || end.is_some() || progress.trinkets.count < params.problem.trinkets;
        // A teleporter then goes on with the story, even if it has been touched before.
        let is_awaited = progress.companion != 0 || progress.teleport.script.is_some();

        // Once the level is won, softlocks are left to find. Whoever has left the most crew behind is likeliest to meet one.
        let has_no_less_crew = |other: &Region| other.inventory.crew.count_ones() >= inventory.crew.count_ones();
        let has_least_crew = self.has_arrived && self.regions_in(id.room).all(has_no_less_crew);
        let is_larger = |Region { inventory: other, .. }: &&Region| {
            is_covering && other != inventory && params.relevant.holds(*other, *inventory)
        };
        let is_alike = |other: &&Region| !has_least_crew || other.inventory.crew == inventory.crew;
        let larger = self.regions_in(id.room).filter(is_alike).filter(is_larger);
        let scale = |is_dominated: bool| if is_dominated { DOMINATED } else { 1 };
        let is_dominated = larger.clone().next().is_some();
        let is_unexplored =
            region.is_fresh() && (!is_covering || self.regions_in(id.room).filter(is_alike).all(Region::is_fresh));
        let mut best = (if is_unexplored && !is_dominated { 1 } else { NO_LEAD * scale(is_dominated) }, 0);
        for (lead, landmark) in members(leads.live()).map(|lead| (lead, &leads.map.landmarks[lead])) {
            let is_among = |set| leads.map.those(set, |other| other.kind == landmark.kind) != 0;
            let weight = match landmark.kind {
                LandmarkKind::Teleporter if is_awaited && region.work < FADING => 1,
                LandmarkKind::Trinket(number) if !progress.trinkets.is_left(number) => continue,
                LandmarkKind::Trinket(number) if !params.relevant.trinkets => {
                    if seeks_trinkets && self.trinkets.iter().all(|known| known.number != number) {
                        1
                    } else {
                        continue;
                    }
                }
                _ if leads.taken >> lead & 1 != 0 => continue,
                LandmarkKind::Crewmate(number) if !progress.crewmates.is_left(number) => continue,
                LandmarkKind::Door(_) if is_among(leads.taken) => SAME_DOOR,
                LandmarkKind::Door(_) if is_among(leads.entered_by) => {
                    if may_turn_back {
                        WAY_BACK
                    } else {
                        continue;
                    }
                }
                LandmarkKind::Checkpoint
                    if !is_covering
                        || self.regions_in(id.room).filter(is_alike).any(|other| other.leads.has_taken(landmark)) =>
                {
                    continue;
                }
                LandmarkKind::Checkpoint | LandmarkKind::ScriptBox | LandmarkKind::Terminal => SCRIPT,
                _ => 1,
            };
            let least = match landmark.lands {
                _ if !is_covering => 1,
                _ if region.is_exhausted() => SAME_DOOR,
                _ if self.regions_in(id.room).any(|other| other.leads.has_taken(landmark)) => 1,
                _ if leads.in_easy_reach >> lead & 1 == 0 => BEHIND_A_LINE,
                Some((room, area)) if self.has_been(room, area) => TO_A_KNOWN_PLACE,
                Some((room, _)) if self.found.tiles.contains_key(&room) => TO_A_KNOWN_ROOM,
                _ => 1,
            };
            let weight = weight.max(least) * scale(larger.clone().any(|other| other.leads.has_in_reach(landmark)));
            if weight < best.0 {
                best = (weight, 0);
            }
            best.1 |= LandmarkSet::from(weight == best.0) << lead;
        }
        // No flood can say where a tower, an escort or the Gravitron leads.
        let is_unmapped = region.entries[0].world.scene.camera.is_in_tower
            || progress.escorted.is_some()
            || progress.gravitron.is_on();
        if end.is_some_and(|end| end.room == id.room) {
            best = (1, 0);
        } else if is_unmapped {
            best = (if self.priorities[index].has_led_on && !region.is_fresh() { NO_LEAD } else { 1 }, 0);
        }
        let crew = leads.map.those(best.1, |landmark| matches!(landmark.kind, LandmarkKind::Crewmate(_)));
        let others = self.by_room[&id.room].iter().filter(|&&other| other != index);
        let is_known = |landmark: &_| others.clone().any(|&other| self.regions[other].leads.has_taken(landmark));
        let is_a_known_stall = !region.is_fresh() && leads.map.those(best.1, is_known) == 0;
        let elsewhere: u64 =
            others.filter(|_| is_a_known_stall).map(|&other| self.priorities[other].fruitless_work).sum();
        drop(larger);
        let priority = &mut self.priorities[index];
        (priority.fruitless_elsewhere, priority.has_least_crew) = (elsewhere / 2, has_least_crew);
        (best.1, priority.leads_to_a_crewmate) = (if crew != 0 { crew } else { best.1 }, crew != 0);
        priority.fruitless_work *= u64::from(self.regions[index].leads.in_reach == in_reach);
        ((priority.weight, priority.best_leads), priority.is_stale) = (best, false);
    }

    /// Gives each region one of its best leads to head for.
    fn with_leads(&mut self, regions: impl IntoIterator<Item = usize>) -> Chosen {
        let lead = |index: usize| {
            let leads: Vec<usize> = members(self.priorities[index].best_leads).collect();
            // Some turns have no lead, since the way may be one that the flood knows nothing of.
            let (is_due, rng) = (self.regions[index].work > TURN as u64, &mut self.regions[index].rng);
            (index, rng.choice(leads).filter(|_| is_due && rng.u8(..4) > 0))
        };
        regions.into_iter().map(lead).collect()
    }

    /// The stratum that has come furthest gets most of the work.
    pub(super) fn choose_towards_the_goal(&mut self) -> Option<Chosen> {
        let mut order: Vec<usize> = (0..self.strata.len()).collect();
        order.sort_by_key(|&rank| (self.strata[rank].work + 50 * TURN as u64) * (rank as u64 + 1).pow(2));
        let mut choices = order.into_iter().map(|rank| (rank, self.most_promising(rank)));
        let (rank, chosen) = choices.find(|(_, chosen)| !chosen.is_empty())?;
        self.strata[rank].work += (chosen.len() * TURN) as u64;
        Some(self.with_leads(chosen))
    }

    /// On the way to a place, the rooms near it come first. On the way to the finish, new rooms come first, in order of
    /// time, and then the late ones that have leads.
    fn most_promising(&mut self, stratum: usize) -> Vec<usize> {
        let (mut later_leads, mut costs) = (0, Vec::new());
        let end = self.params.problem.end_of(self.strata[stratum].progress.leg);
        for index in self.strata[stratum].regions.clone().into_iter().rev() {
            if self.priorities[index].is_stale && !self.regions[index].is_fresh() {
                self.weigh(index);
            }
            let (region, weight) = (&self.regions[index], self.priorities[index].weight.max(1));
            later_leads += u64::from(weight <= SCRIPT);
            let weight = (weight + region.work / FADING).min(NO_LEAD) * if region.has_movement { 1 } else { 3 };
            let (work, is_fresh) = (region.work + TURN as u64, region.is_fresh());
            let cost = match (region.grid.next_frame(), end) {
                _ if region.is_exhausted() => continue,
                (_, Some(end)) => {
                    let remoteness = (1 + self.rooms_between(region.id.room, end.room)).min(REMOTEST).pow(2);
                    (true, work * if is_fresh { 1 } else { weight } * remoteness)
                }
                (Some(frame), None) if is_fresh => (false, u64::from(frame)),
                _ => (true, work * weight * (1 + later_leads.min(MOST_LATER_LEADS))),
            };
            costs.push((cost, index));
        }
        costs.sort_unstable();
        let (is_weighed, least) = costs.first().map(|(cost, _)| *cost).unwrap_or_default();
        let is_close =
            |((weighed, cost), _): &((bool, u64), usize)| *weighed == is_weighed && (!weighed || *cost <= 4 * least);
        costs.into_iter().take(SIDE_BY_SIDE).take_while(is_close).map(|(_, index)| index).collect()
    }

    /// In a straight line, round the map's edges too.
    fn rooms_between(&self, from: RoomPos, to: RoomPos) -> u64 {
        let (columns, rows) = self.loaded().level.map_size.unwrap_or_default();
        let steps = |a: i32, b: i32, side: i32| a.abs_diff(b).min((side - (a - b).abs()).unsigned_abs());
        steps(from.x, to.x, columns).max(steps(from.y, to.y, rows)).into()
    }

    /// The first searches on the route itself are free. Any other turn is paid for out of `work`.
    pub(super) fn choose_along_the_route(&self, most_detour: u32, work: &mut u64) -> Option<Chosen> {
        let cost = |(index, (region, Priority { detour, stay, .. })): (usize, (&Region, &Priority))| {
            let stay = if region.entries[0].world.scene.camera.is_in_tower { 0 } else { u64::from(*stay) };
            let weight = (1 + 4 * u64::from(*detour)) * if region.has_movement { 1 } else { 6 };
            // The longer the route stays in a room, the likelier it is to have missed a short cut.
            let weight = weight * STAYS.1.pow(2) / stay.clamp(STAYS.0, STAYS.1).pow(2);
            let cost = if region.is_fresh() && *detour == 0 { 0 } else { (region.work + 1).saturating_mul(weight) };
            (*detour <= most_detour && !region.is_exhausted() && (cost == 0 || *work > 0)).then_some((cost, index))
        };
        let mut costs: Vec<_> = self.regions.iter().zip(&self.priorities).enumerate().filter_map(cost).collect();
        costs.sort_unstable();
        costs.truncate(SIDE_BY_SIDE);
        *work = work.saturating_sub((costs.iter().filter(|(cost, _)| *cost > 0).count() * TURN) as u64);
        (!costs.is_empty()).then(|| costs.into_iter().map(|(_, index)| (index, None)).collect())
    }

    /// The regions with the least work since they last gave anything new, and mostly those with large inventories.
    pub(super) fn choose_for_coverage(&mut self) -> Chosen {
        let most_crew = self.priorities.iter().map(|priority| priority.crew).max().unwrap_or(0);
        let (largest, is_won) = (self.priorities.iter().map(|it| it.size).max().unwrap_or(0), self.has_arrived);
        let cost = |it: &Priority| {
            if it.has_lost_progress {
                return 0;
            }
            let weight = if it.is_stale { 1 } else { it.weight } * if it.leads_to_a_crewmate { 1 } else { CREWMATE };
            let lag = it.lag + 2 * (most_crew - it.crew);
            let doublings = match is_won {
                false => (lag + (largest - it.size).min(MOST_DOUBLINGS)).min(2 * MOST_DOUBLINGS),
                true if it.is_stale || it.has_least_crew => 0,
                true => lag.min(MOST_DOUBLINGS),
            };
            ((it.fruitless_work + it.fruitless_elsewhere + TURN as u64 / 2) * weight) << doublings
        };
        let mut queue: std::collections::BinaryHeap<_> =
            self.priorities.iter().map(cost).zip(0..).map(Reverse).collect();
        let mut chosen: Vec<(u64, usize)> = Vec::new();
        // A weight may have grown since it was worked out, so each is worked out again when it comes up.
        while let Some(Reverse((known, index))) = queue.pop()
            && chosen.len() < 2 * SIDE_BY_SIDE
            && chosen.first().is_none_or(|(least, _)| known <= 8 * least)
        {
            self.weigh(index);
            match cost(&self.priorities[index]) {
                now if now > known => queue.push(Reverse((now, index))),
                now => chosen.push((now, index)),
            }
        }
        let mut chosen = self.with_leads(chosen.into_iter().map(|(_, index)| index));
        // A room may be passable only when it is entered in some other way, so some turns go to the rooms before it.
        for turn in &mut chosen {
            let first = turn.0;
            while let Region { rng, sources, random_work: 1.., .. } = &mut self.regions[turn.0]
                && rng.u8(..4) == 0
                && let Some(&source) = rng.choice(&*sources)
            {
                *turn = source;
            }
            self.priorities[first].fruitless_work += TURN as u64 * u64::from(turn.0 != first);
        }
        chosen
    }
}
