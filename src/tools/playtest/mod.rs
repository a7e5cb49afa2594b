//! Plays a whole level on each target: can it be won, where do versions part, and where does it go wrong?
//!
//! A [`Playtester`] reads no clock. Its caller asks for rounds of work until it is done or time is up, and can have
//! the result so far after any round.

mod blame;
mod lane;
mod overflows;
#[cfg(test)]
mod planted;
mod record;
pub(crate) mod result;
mod scripts;
mod softlocks;
mod splits;
mod traps;
mod winning;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use self::lane::{Lane, Placed};
use self::result::{Attempt, Finding, Playtest};
use self::scripts::Scripts;
use self::softlocks::Softlocks;
use crate::base::error::Result;
use crate::base::geometry::{Point, TILE};
use crate::base::parallel;
use crate::base::words::{count, list};
use crate::formats::intent::{Harmless, Intent, Kind};
use crate::game::Rules;
use crate::game::level::room::Room;
use crate::game::physics::Engine;
use crate::game::target::Target;
use crate::pixel::PixelRule;
use crate::pixel::collide::Rule;
use crate::search::explore::Explorer;
use crate::search::explore::discoveries::Objective;
use crate::tools::audit::Audit;
use crate::tools::difficulty::{Rater, Version};
use crate::tools::scenario::Scenario;

/// The frames that a lane plays in one round: some hundredths of a second.
const SLICE: u64 = 100_000;

#[derive(Debug)]
pub(crate) struct Playtester {
    scenario: Scenario,
    targets: Vec<Target>,
    /// The last target's comes first.
    lanes: Vec<Mutex<Lane>>,
    harmless: Vec<Harmless>,
    intent: Option<Intent>,
    /// The lanes that have work left.
    busy: Vec<usize>,
    /// For each lane, whether its own exploring is over.
    explored: Vec<bool>,
    /// The memory of a lane's own explorer. Its search for softlocks gets a third as much.
    share: usize,
    rater: Option<Rater>,
    /// The time that has gone into ratings.
    rating_time: Duration,
}

fn lock(lane: &Mutex<Lane>) -> MutexGuard<'_, Lane> {
    lane.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Playtester {
    /// `memory` is the bytes that all save states may take. The routes of `intent` are tried first.
    pub fn new(scenario: &Scenario, targets: &[Target], intent: Option<Intent>, memory: usize) -> Result<Self> {
        let mut scenario = scenario.clone();
        scenario.keep_going = true;
        let mut groups: Vec<(Rules, Vec<Target>)> = Vec::new();
        for target in targets.iter().rev() {
            let rules = scenario.rules_for_a_search(target)?;
            match groups.iter_mut().find(|(known, _)| known.plays_as(&rules)) {
                Some((_, alike)) => alike.insert(0, target.clone()),
                None => groups.push((rules, vec![target.clone()])),
            }
        }
        let harmless = record::harmless(&Audit::new(&scenario, targets, None)?);
        // To learn which ways a harmless enemy opens, one more lane plays with every drawn pixel lethal.
        if let Some(latest) = targets.last().filter(|latest| harmless.iter().any(|one| one.targets.contains(latest))) {
            let mut strict = latest.clone();
            strict.rule = Rule::Pixels(PixelRule::Amask);
            groups.extend(
                intent
                    .is_none()
                    .then(|| scenario.rules_for_a_search(&strict))
                    .transpose()?
                    .map(|rules| (rules, Vec::new())),
            );
        }

        let share = memory / groups.len().max(1) / 4 * 3;
        let lanes = parallel::map(groups, |(rules, targets)| {
            let (rules, engine) = (Arc::new(rules), targets.last().map_or(Engine::V2_4, Target::engine));
            let (start, scripts) = (scenario.begin(&rules)?, Scripts::read(rules.clone(), engine));
            let explorer = Explorer::covering(rules, start, scripts.relevant.clone(), share);
            Ok(Mutex::new(Lane::new(targets, explorer, scripts)))
        });
        let lanes = lanes.into_iter().collect::<Result<Vec<_>>>()?;
        if let Some(intent) = &intent {
            parallel::map(&lanes, |lane| expect(&mut lock(lane), intent));
        }
        let (busy, explored) = ((0..lanes.len()).collect(), vec![false; lanes.len()]);
        Ok(Self {
            scenario,
            targets: targets.to_vec(),
            busy,
            explored,
            share,
            lanes,
            harmless,
            intent,
            rater: None,
            rating_time: Duration::ZERO,
        })
    }

    /// Does one round of work, and returns whether there is more.
    pub fn work(&mut self) -> bool {
        // Most players have the latest version, so its lane gets as much as the others together.
        let turn = |&index: &usize| {
            let (mut lane, others) = (lock(&self.lanes[index]), self.busy.len() as u64 - 1);
            let had_won = lane.has(Objective::Finish);
            lane.work(if index == 0 { SLICE * others.max(1) } else { SLICE }, self.explored[index], self.share / 3);
            (!had_won).then(|| lane.route(Objective::Finish)).flatten()
        };
        let wins = parallel::map(&self.busy, turn);
        let mut lanes: Vec<MutexGuard<Lane>> = self.lanes.iter().map(lock).collect();
        for win in wins.iter().flatten() {
            lanes
                .iter_mut()
                .filter(|lane| !lane.has(Objective::Finish))
                .for_each(|lane| lane.explorer.follow(win.frames()));
        }
        let elsewhere = |goal| lanes.iter().any(|lane| lane.has(goal));
        self.explored = lanes.iter().map(|lane| lane.has_explored(elsewhere)).collect();
        self.busy = (0..lanes.len()).filter(|&it| !self.explored[it] || !lanes[it].has_checked()).collect();
        !self.busy.is_empty()
    }

    /// As [`Self::work`], with ratings too. Problems matter most, so ratings get a third of the caller's `elapsed` time
    /// until the search for problems is over.
    pub fn work_and_rate(&mut self, elapsed: &dyn Fn() -> Duration, goes_on: &(dyn Fn() -> bool + Sync)) -> bool {
        let (is_searching, before) = (self.work(), elapsed());
        if is_searching && self.rating_time > before / 3 {
            return true;
        }
        let is_rating = self.rate_difficulty(goes_on);
        self.rating_time += elapsed() - before;
        is_searching || is_rating
    }

    /// Rates a few more stretches of the last target's win, if it has one. Returns whether there are more.
    fn rate_difficulty(&mut self, goes_on: &(dyn Fn() -> bool + Sync)) -> bool {
        if self.rater.is_none() && !self.scenario.level.modes.main_game {
            let version = |lane| {
                let lane = lock(lane);
                let (rules, start) = (lane.rules().clone(), lane.explorer.start().clone());
                (!lane.targets.is_empty()).then(|| Version { targets: lane.targets.clone(), rules, start })
            };
            let win = lock(&self.lanes[0]).route(Objective::Finish);
            self.rater = win.map(|win| Rater::new(self.lanes.iter().filter_map(version).collect(), win.frames()));
        }
        self.rater.iter_mut().for_each(|rater| rater.work(goes_on));
        self.rater.as_ref().is_some_and(|rater| !rater.is_done())
    }

    /// A line on how far it has got.
    pub fn progress(&self) -> String {
        let of_lane = |lane| {
            let lane = lock(lane);
            let crew = || lane.prizes.iter().filter(|prize| prize.is_crewmate());
            let state = match lane.has(Objective::Finish) {
                true if let Some([decided, all]) = lane.softlocks.as_ref().map(Softlocks::tally) => {
                    format!("won, {decided}/{all} respawns checked")
                }
                true => "won".into(),
                false => format!("{}/{} crew", crew().filter(|prize| lane.has(prize.goal)).count(), crew().count()),
            };
            Some(format!("{} {state} ({})", lane.targets.last()?, count(lane.rooms_reached(), "room")))
        };
        list(self.lanes.iter().filter_map(of_lane))
    }

    pub fn result(&self) -> Result<Playtest> {
        let own = parallel::map(&self.lanes, |lane| {
            let mut lane = lock(lane);
            lane.hold_to_routes();
            let all = lane.cuts().into_iter().chain(traps::of(&lane)).chain(lane.scripts.findings.iter().cloned());
            all.filter(|_| !lane.targets.is_empty()).map(|finding| lane.own(finding)).collect::<Vec<_>>()
        });
        let guards: Vec<MutexGuard<Lane>> = self.lanes.iter().map(lock).collect();
        let lanes: Vec<&Lane> = guards.iter().map(|lane| &**lane).collect();
        let attempt = |target| {
            let (index, lane) = lanes.iter().enumerate().find(|(_, lane)| lane.targets.contains(target))?;
            let assumes = lane.rules().premises(&self.scenario.start);
            Some(Attempt { is_cut_short: self.busy.contains(&index) || lane.is_stuck, assumes, ..lane.attempt(target) })
        };
        let mut playtest = Playtest {
            results: self.targets.iter().filter_map(attempt).collect(),
            findings: self.merged(own.into_iter().flatten().chain(splits::of(&self.scenario, &lanes)?)),
            difficulty: self.rater.as_ref().map(|rater| rater.result.clone()),
            rooms: self.scenario.level.rooms().filter(|room| is_built(room)).count(),
            cut_short: !self.busy.is_empty() || lanes.iter().any(|lane| lane.is_stuck),
            contradictions: lanes.iter().flat_map(|lane| lane.contradictions.clone()).collect(),
            provenance: self.scenario.provenance(&self.targets)?,
        };
        // Where one target is won, or a finding explains why none is, a failed search says nothing new.
        let is_explained = |target: &Target| {
            let explains =
                |kind| matches!(kind, Kind::DeathLoop | Kind::ScriptHang | Kind::BadStart | Kind::Unmodelled);
            playtest.findings.iter().any(|finding| explains(finding.kind) && finding.targets.contains(target))
        };
        let is_won = lanes.iter().any(|lane| lane.has(Objective::Finish)) || self.scenario.level.modes.main_game;
        let given_up = lanes.iter().zip(&self.explored).filter(|(lane, explored)| {
            **explored && !lane.is_stuck && !is_won && lane.targets.first().is_some_and(|target| !is_explained(target))
        });
        let cuts = self.merged(given_up.filter_map(|(lane, _)| Some(lane.own(lane.probable_cut()?))));
        let searched = lanes.iter().zip(&self.explored).filter(|(lane, explored)| **explored && !lane.is_stuck);
        let walled_in = searched.flat_map(|(lane, _)| lane.walled_in().map(|finding| lane.own(finding)));
        let is_reached = |it: &Finding| {
            let is_it = |prize: &&Placed| (Some(prize.room), Some(prize.at)) == (it.room, it.at);
            lanes.iter().any(|lane| lane.prizes.iter().filter(is_it).any(|prize| lane.has(prize.goal)))
        };
        let walled_in = self.merged(walled_in.filter(|finding| !finding.targets.is_empty() && !is_reached(finding)));
        playtest.findings.extend(cuts.into_iter().chain(walled_in));
        // A finding says it better than the reader's warning does.
        let is_told = |warning: &String| {
            let warning = warning.to_lowercase();
            playtest.findings.iter().any(|finding| warning.contains(finding.cause.to_lowercase().trim_end_matches('.')))
        };
        playtest.provenance.warnings.retain(|warning| !is_told(warning));
        playtest.provenance.warnings.extend(playtest.contradictions.clone());
        let premises: BTreeSet<&String> = playtest.results.iter().flat_map(|result| &result.assumes).collect();
        playtest.provenance.notes.extend(premises.iter().map(|premise| format!("This assumes that {premise}.")));
        if let Some(intent) = &self.intent {
            record::hold_to(intent, &mut playtest, &self.harmless);
            playtest.findings = self.merged(std::mem::take(&mut playtest.findings).into_iter());
        }
        for finding in &mut playtest.findings {
            finding.editor_room = finding.room.and_then(|room| self.scenario.level.in_editor(room));
            finding.tile = finding.at.map(|at| Point::new(at.x.div_euclid(TILE), at.y.div_euclid(TILE)));
        }
        playtest.findings.sort_by_key(|finding| (!finding.fails(), finding.is_intended, finding.kind));
        Ok(playtest)
    }

    /// A result as the record that later runs are held to.
    pub fn record(&self, playtest: &Playtest) -> Intent {
        record::intent(playtest, self.harmless.clone())
    }

    /// Joins the findings that differ only in their targets.
    fn merged(&self, findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
        let mut merged: Vec<Finding> = Vec::new();
        let mut places = BTreeMap::new();
        for finding in findings {
            let key = (finding.kind, finding.room, finding.subject.clone(), finding.cause.clone());
            let place = *places.entry(key).or_insert(merged.len());
            match merged.get_mut(place) {
                Some(known) => {
                    known.targets.extend(finding.targets);
                    known.is_problem |= finding.is_problem;
                }
                None => merged.push(finding),
            }
        }
        for finding in &mut merged {
            finding.targets = self.targets.iter().filter(|target| finding.targets.contains(target)).cloned().collect();
        }
        merged
    }
}

fn is_built(room: &Room) -> bool {
    !room.things.is_empty() || room.tiles.iter().any(|tile| *tile != room.tiles[0])
}

/// Tells a lane what the record says of its targets, and plays the record's routes in it.
fn expect(lane: &mut Lane, intent: &Intent) {
    let names = |targets: &[Target]| lane.targets.iter().any(|target| targets.contains(target));
    let trinkets = intent.trinkets.iter().filter(|(targets, _)| names(targets)).map(|(_, number)| *number).max();
    let is_recorded = names(&intent.winnable) || names(&intent.not_won);
    let routes: Vec<_> = intent.routes.iter().filter(|(targets, _)| names(targets) || !is_recorded).collect();
    lane.expected = is_recorded.then(|| (names(&intent.winnable), trinkets.unwrap_or(0)));
    routes.into_iter().for_each(|(_, route)| lane.explorer.follow(route.frames()));
}
