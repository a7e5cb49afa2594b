//! Plays a whole level on each target: can it be won, where do versions part, and where does it go wrong?
//!
//! A [`Playtester`] reads no clock. Its caller asks for rounds of work until it is done or time is up, and can have
//! the result so far after any round.

mod blame;
mod exploration;
mod mending;
mod overflows;
#[cfg(test)]
mod planted;
mod record;
pub(crate) mod result;
mod scripts;
mod softlocks;
mod splits;
mod stalls;
mod traps;
mod verdicts;
mod winning;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use self::exploration::{Exploration, PlacedPrize};
use self::result::{Attempt, Finding, Playtest};
use self::scripts::Scripts;
use self::softlocks::Softlocks;
use crate::base::error::{Result, bail};
use crate::base::geometry::{Point, TILE};
use crate::base::parallel::{self, lock};
use crate::base::words::{count, grouped_by, list};
use crate::formats::record::{FindingKind, Harmless, PlaytestRecord};
use crate::game::LoadedLevel;
use crate::game::level::room::Room;
use crate::game::level::start::Opening;
use crate::game::physics::Engine;
use crate::game::target::Target;
use crate::pixel::PixelRule;
use crate::pixel::collide::Rule;
use crate::search::explore::Explorer;
use crate::search::explore::discoveries::Objective;
use crate::tools::audit::Audit;
use crate::tools::difficulty::{Rater, Version};
use crate::tools::scenario::Scenario;

/// The frames that an exploration plays in one round: some hundredths of a second.
const SLICE: u64 = 100_000;

pub(crate) struct Playtester {
    scenario: Scenario,
    targets: Vec<Target>,
    /// The last target's comes first.
    explorations: Vec<Mutex<Exploration>>,
    harmless: Vec<Harmless>,
    record: Option<PlaytestRecord>,
    /// The explorations that have work left.
    busy: Vec<usize>,
    /// For each exploration, whether its own exploring is over.
    explored: Vec<bool>,
    /// The memory of an exploration's own explorer. Its search for softlocks gets a third as much.
    share: usize,
    rater: Option<Rater>,
    /// The time that has gone into ratings.
    rating_time: Duration,
}

impl Playtester {
    /// `memory` is the bytes that all save states may take. The routes of `record` are tried first.
    pub fn new(scenario: &Scenario, targets: &[Target], record: Option<PlaytestRecord>, memory: usize) -> Result<Self> {
        if scenario.start.opening == Some(Opening::PowerOn) {
            bail!(
                "a playtest does not explore the menus, so start it from a new game or a save, and not from power-on"
            );
        }
        let mut scenario = scenario.clone();
        scenario.keep_going = true;
        let load = |target: &Target| Ok((scenario.load_for_a_search(target)?, target.clone()));
        let mut groups = grouped_by(targets.iter().map(load).collect::<Result<Vec<_>>>()?, LoadedLevel::plays_as);
        groups.sort_by_key(|(_, alike)| Reverse(targets.iter().rposition(|target| alike.contains(target))));
        let harmless = record::harmless(&Audit::new(&scenario, targets, None)?);
        // To learn which ways a harmless enemy opens, one more exploration plays with every drawn pixel lethal.
        if let Some(latest) = targets.last().filter(|latest| harmless.iter().any(|one| one.targets.contains(latest))) {
            let mut strict = latest.clone();
            strict.rule = Rule::Pixels(PixelRule::Amask);
            groups.extend(
                record
                    .is_none()
                    .then(|| scenario.load_for_a_search(&strict))
                    .transpose()?
                    .map(|loaded| (loaded, Vec::new())),
            );
        }

        // The first exploration gets as much memory as the others together, as it does work.
        let (others, share) = (groups.len().saturating_sub(1), memory / groups.len().max(1) / 4 * 3);
        let explorations = parallel::map(groups.into_iter().enumerate(), |(index, (loaded, targets))| {
            let share = memory / 4 * 3 / if index == 0 { 1 + others.min(1) } else { 2 * others };
            let (loaded, engine) = (Arc::new(loaded), targets.last().map_or(Engine::V2_4, Target::engine));
            let (start, scripts) = (scenario.begin(&loaded)?, Scripts::read(loaded.clone(), engine));
            let explorer = Explorer::covering(loaded, start, scripts.relevant.clone(), share);
            Ok(Mutex::new(Exploration::new(targets, explorer, scripts)))
        });
        let explorations = explorations.into_iter().collect::<Result<Vec<_>>>()?;
        if let Some(record) = &record {
            parallel::map(&explorations, |exploration| expect(&mut lock(exploration), record));
        }
        let (busy, explored) = ((0..explorations.len()).collect(), vec![false; explorations.len()]);
        Ok(Self {
            scenario,
            targets: targets.to_vec(),
            busy,
            explored,
            share,
            explorations,
            harmless,
            record,
            rater: None,
            rating_time: Duration::ZERO,
        })
    }

    /// The exploration of the latest version on which a win is still looked for.
    fn lead(&self) -> Option<usize> {
        self.busy.iter().copied().find(|&it| !self.explored[it] && lock(&self.explorations[it]).seeks_a_win())
    }

    /// Does one round of work, and returns whether there is more.
    pub fn work(&mut self) -> bool {
        // Most players have the latest version, so its exploration gets as much as the others together. The latest that is
        // not won yet gets more, since its win shows the others the way.
        let lead = self.lead();
        let turn = |index: &usize| {
            let (mut exploration, others) = (lock(&self.explorations[*index]), self.busy.len() - 1);
            let had_won = exploration.has(Objective::Finish);
            for _ in 0..(others * (usize::from(*index == 0) + 3 * usize::from(lead == Some(*index)))).max(1) {
                exploration.work(SLICE, self.explored[*index], self.share / 3);
            }
            (!had_won).then(|| Some((*index, exploration.route(Objective::Finish)?))).flatten()
        };
        let wins = parallel::map(&self.busy, turn);
        let mut explorations: Vec<MutexGuard<Exploration>> = self.explorations.iter().map(lock).collect();
        for (winner, win) in wins.into_iter().flatten() {
            for other in 0..explorations.len() {
                if let Ok([winner, other]) = explorations.get_disjoint_mut([winner, other])
                    && !other.has(Objective::Finish)
                {
                    other.take_up(win.frames(), winner, self.share / 3);
                }
            }
        }
        let elsewhere = |goal| explorations.iter().any(|exploration| exploration.has(goal));
        self.explored = explorations.iter().map(|exploration| exploration.has_explored(elsewhere)).collect();
        self.busy =
            (0..explorations.len()).filter(|&it| !self.explored[it] || !explorations[it].has_checked()).collect();
        !self.busy.is_empty()
    }

    /// As [`Self::work`], with ratings too. Problems matter most, so ratings get a third of the caller's `elapsed` time
    /// until the search for problems is over, and a tenth while some version lacks a win.
    pub fn work_and_rate(&mut self, elapsed: &dyn Fn() -> Duration, goes_on: &(dyn Fn() -> bool + Sync)) -> bool {
        let (is_searching, before) = (self.work(), elapsed());
        if is_searching && self.rating_time > before / if self.lead().is_some() { 10 } else { 3 } {
            return true;
        }
        let is_rating = self.rate_difficulty(goes_on);
        self.rating_time += elapsed() - before;
        is_searching || is_rating
    }

    /// Rates a few more stretches of the last target's win, if it has one. Returns whether there are more.
    fn rate_difficulty(&mut self, goes_on: &(dyn Fn() -> bool + Sync)) -> bool {
        if self.rater.is_none() && !self.scenario.level.modes.main_game {
            let version = |exploration: &Mutex<Exploration>| {
                let exploration = lock(exploration);
                let (loaded, start) = (exploration.loaded().clone(), exploration.explorer.start().clone());
                (!exploration.targets.is_empty()).then(|| Version {
                    targets: exploration.targets.clone(),
                    loaded,
                    start,
                })
            };
            let win = lock(&self.explorations[0]).route(Objective::Finish);
            self.rater =
                win.map(|win| Rater::new(self.explorations.iter().filter_map(version).collect(), win.frames()));
        }
        self.rater.iter_mut().for_each(|rater| rater.work(goes_on));
        self.rater.as_ref().is_some_and(|rater| !rater.is_done())
    }

    /// A line on how far it has got.
    pub fn progress(&self) -> String {
        let of_exploration = |exploration: &Mutex<Exploration>| {
            let exploration = lock(exploration);
            let crew = || exploration.prizes.iter().filter(|prize| prize.is_crewmate());
            let state = match exploration.has(Objective::Finish) {
                true if let Some([decided, all]) = exploration.softlocks.as_ref().map(Softlocks::tally) => {
                    format!("won, {decided}/{all} respawns checked")
                }
                true => "won".into(),
                false => {
                    format!("{}/{} crew", crew().filter(|prize| exploration.has(prize.goal)).count(), crew().count())
                }
            };
            Some(format!("{} {state} ({})", exploration.targets.last()?, count(exploration.rooms_reached(), "room")))
        };
        list(self.explorations.iter().filter_map(of_exploration))
    }

    pub fn result(&self) -> Result<Playtest> {
        let own = parallel::map(&self.explorations, |exploration| {
            let mut exploration = lock(exploration);
            exploration.hold_to_routes();
            let all = exploration
                .cuts()
                .into_iter()
                .chain(traps::of(&exploration))
                .chain(exploration.scripts.findings.iter().cloned());
            all.filter(|_| !exploration.targets.is_empty()).map(|finding| exploration.own(finding)).collect::<Vec<_>>()
        });
        let guards: Vec<MutexGuard<Exploration>> = self.explorations.iter().map(lock).collect();
        let explorations: Vec<&Exploration> = guards.iter().map(|exploration| &**exploration).collect();
        let attempt = |target| {
            let (index, exploration) =
                explorations.iter().enumerate().find(|(_, exploration)| exploration.targets.contains(target))?;
            let assumes = exploration.loaded().premises(&self.scenario.start);
            Some(Attempt {
                is_cut_short: self.busy.contains(&index) || exploration.is_stuck,
                assumes,
                ..exploration.attempt(target)
            })
        };
        let mut playtest = Playtest {
            results: self.targets.iter().filter_map(attempt).collect(),
            findings: self.merged(own.into_iter().flatten().chain(splits::of(&self.scenario, &explorations)?)),
            difficulty: self.rater.as_ref().map(|rater| rater.result.clone()),
            rooms: self.scenario.level.rooms().filter(|room| is_built(room)).count(),
            cut_short: !self.busy.is_empty() || explorations.iter().any(|exploration| exploration.is_stuck),
            contradictions: explorations.iter().flat_map(|exploration| exploration.contradictions.clone()).collect(),
            provenance: self.scenario.provenance(&self.targets)?,
        };
        // Where one target is won, or a finding explains why none is, a failed search says nothing new.
        let is_explained = |target: &Target| {
            let explains = |kind| {
                matches!(
                    kind,
                    FindingKind::DeathLoop | FindingKind::ScriptHang | FindingKind::BadStart | FindingKind::Unmodelled
                )
            };
            playtest.findings.iter().any(|finding| explains(finding.kind) && finding.targets.contains(target))
        };
        let is_won = explorations.iter().any(|exploration| exploration.has(Objective::Finish))
            || self.scenario.level.modes.main_game;
        let given_up = explorations.iter().zip(&self.explored).filter(|(exploration, explored)| {
            **explored
                && !exploration.is_stuck
                && !is_won
                && exploration.targets.first().is_some_and(|target| !is_explained(target))
        });
        let cuts =
            self.merged(given_up.filter_map(|(exploration, _)| Some(exploration.own(exploration.probable_cut()?))));
        let searched = explorations
            .iter()
            .zip(&self.explored)
            .filter(|(exploration, explored)| **explored && !exploration.is_stuck);
        let walled_in =
            searched.flat_map(|(exploration, _)| exploration.walled_in().map(|finding| exploration.own(finding)));
        let is_reached = |it: &Finding| {
            let is_it = |prize: &&PlacedPrize| (Some(prize.room), Some(prize.at)) == (it.room, it.at);
            explorations
                .iter()
                .any(|exploration| exploration.prizes.iter().filter(is_it).any(|prize| exploration.has(prize.goal)))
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
        if let Some(record) = &self.record {
            record::hold_to(record, &mut playtest, &self.harmless);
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
    pub fn record(&self, playtest: &Playtest) -> PlaytestRecord {
        record::record(playtest, self.harmless.clone())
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

/// Tells an exploration what the record says of its targets, and plays the record's routes in it.
fn expect(exploration: &mut Exploration, record: &PlaytestRecord) {
    let names = |targets: &[Target]| exploration.targets.iter().any(|target| targets.contains(target));
    let trinkets = record.trinkets.iter().filter(|(targets, _)| names(targets)).map(|(_, number)| *number).max();
    let is_recorded = names(&record.winnable) || names(&record.not_won);
    let routes: Vec<_> = record.routes.iter().filter(|(targets, _)| names(targets) || !is_recorded).collect();
    exploration.expected = is_recorded.then(|| (names(&record.winnable), trinkets.unwrap_or(0)));
    routes.into_iter().for_each(|(_, route)| exploration.explorer.follow(route.frames()));
}
