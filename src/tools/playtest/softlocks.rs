//! Finds the situations that a player can get into and cannot win from.
//!
//! A player can always press the suicide key, so it is enough to look at respawns: one for each checkpoint, form of its
//! room and state of progress that play has come to, and the same after saving, quitting and continuing. From each, an
//! explorer looks for a [place that is known to win](super::winning). Every way that it finds adds more such places, so
//! most situations need no search at all. The rest are tried in rounds, each with more work than the last.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::blame::{Blame, blame};
use super::scripts::Scripts;
use super::winning::{Crew, WinningPlaces};
use crate::base::geometry::RoomPos;
use crate::game::keys::Keys;
use crate::game::level::thing::Thing;
use crate::game::world::Respawn;
use crate::game::{Event, State};
use crate::search::core::path::Path;
use crate::search::explore::Explorer;
use crate::search::explore::cells::digest;
use crate::search::explore::discoveries::Objective;

/// The frames that a situation gets in the first round, and how many times more it gets in each later one.
const FIRST_TRY: u64 = 40_000;
const GROWTH: u64 = 8;
/// A situation is probably stuck after this many frames with nothing new, for each room that it reaches.
const PATIENCE: u64 = 400_000;
/// A room that took long to get through on the way to the win gets this many times as much.
const HARD_ROOM_MULTIPLE: u64 = 8;
/// Each keeps a state and a path.
const MOST_SITUATIONS: usize = 50_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    /// It has had this many rounds.
    Open(u32),
    Fine,
    Stuck,
    /// Play from it meets something that is not modelled.
    Unknown,
}

/// The player, just back at a checkpoint.
pub(super) struct Situation {
    pub state: State,
    /// The keys from the level's start.
    pub path: Path,
    /// After those keys, the player saves, quits and continues.
    pub is_continued: bool,
    crew: Crew,
    status: Status,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    Proved,
    /// No way on was found in this many frames of play.
    Tried(u64),
}

pub(super) struct Softlock {
    pub blame: Blame,
    pub evidence: Evidence,
    pub path: Path,
    /// The room of a crewmate who can no longer be reached, unless only a script ends the level.
    pub lost: Option<RoomPos>,
}

/// Frames of exploring.
pub(super) type WorkByRoom = FxHashMap<RoomPos, u64>;

pub(super) struct Softlocks {
    winning: Arc<WinningPlaces>,
    situations: Vec<Situation>,
    by_key: FxHashMap<u64, Vec<usize>>,
    /// How many of the level's own explorer's revivals have been taken in.
    taken: usize,
    /// The situations that are still due in this round, with the next one last.
    queue: Vec<usize>,
    probe: Option<(usize, Explorer)>,
    most_bytes: usize,
    /// What the win took.
    work_before: WorkByRoom,
    pub found: Vec<Softlock>,
}

impl Softlocks {
    pub fn new(
        explorer: &Explorer,
        scripts: &Scripts,
        win: &[Keys],
        work_before: WorkByRoom,
        most_bytes: usize,
    ) -> Self {
        let mut winning = WinningPlaces::new(explorer.loaded().clone(), scripts.relevant.clone());
        winning.add(explorer.start().clone(), win);
        let (situations, by_key, taken, queue, probe, found) = Default::default();
        Self { winning: Arc::new(winning), situations, by_key, taken, queue, probe, most_bytes, work_before, found }
    }

    /// How many situations have been decided, and how many there are.
    pub fn tally(&self) -> [usize; 2] {
        let is_decided = |it: &&Situation| matches!(it.status, Status::Fine | Status::Stuck);
        [self.situations.iter().filter(is_decided).count(), self.situations.len()]
    }

    pub fn is_done(&self, explorer: &Explorer) -> bool {
        self.taken == explorer.found.revivals.len()
            && !self.situations.iter().any(|it| matches!(it.status, Status::Open(_)))
    }

    fn key(&self, state: &State) -> u64 {
        let (world, Respawn { room, at, .. }) = (&state.world, state.world.scene.respawn);
        digest((room, at, self.winning.form(world), self.winning.progress(world)))
    }

    /// Having rescued more of the crew closes no way, so only the situations with the fewest are kept.
    fn add(&mut self, state: State, path: Path, is_continued: bool, status: Status) {
        let (crew, key) = (self.winning.crew(&state.world), self.key(&state));
        let alike = self.by_key.entry(key).or_default();
        for &index in alike.iter() {
            let known = &mut self.situations[index];
            if known.crew == crew && matches!(known.status, Status::Open(_)) {
                known.status = if status == Status::Stuck { status } else { known.status };
                // A way into it that needs no quitting is the better one to show.
                if (is_continued, path.frames()) < (known.is_continued, known.path.frames()) {
                    known.path = path;
                    (known.state, known.is_continued) = (state, is_continued);
                }
                return;
            } else if known.crew & !crew == 0 && (known.status != Status::Stuck || known.crew == crew) {
                return;
            }
        }
        if self.situations.len() < MOST_SITUATIONS {
            alike.push(self.situations.len());
            self.situations.push(Situation { state, path, is_continued, crew, status });
        }
    }

    /// Takes in an explorer's revivals from `first` on. `before` leads to that explorer's start.
    fn take_in(&mut self, explorer: &Explorer, first: usize, before: &Path, status: Status) {
        for revival in &explorer.found.revivals[first..] {
            let path = match before.frames() {
                0 => revival.path.clone(),
                _ => before.then(&revival.path.keys()),
            };
            if let Ok(continued) = explorer.loaded().continued(&revival.state.world) {
                self.add(revival.state.clone(), path.clone(), false, status);
                self.add(continued, path, true, Status::Open(0));
            }
        }
    }

    /// The next situation that is not known to win. Within a round, those that are soonest reached come first.
    fn next(&mut self) -> Option<usize> {
        loop {
            let Some(index) = self.queue.pop() else {
                let round = |it: &Situation| if let Status::Open(round) = it.status { Some(round) } else { None };
                let least = self.situations.iter().filter_map(round).min()?;
                self.queue =
                    (0..self.situations.len()).filter(|&it| round(&self.situations[it]) == Some(least)).collect();
                let order = |&it: &usize| (self.situations[it].is_continued, self.situations[it].path.frames());
                self.queue.sort_by_key(|it| std::cmp::Reverse(order(it)));
                continue;
            };
            let situation = &mut self.situations[index];
            match situation.status {
                Status::Open(_) if self.winning.holds(&situation.state) => situation.status = Status::Fine,
                Status::Open(_) => return Some(index),
                _ => {}
            }
        }
    }

    /// Plays about this many frames.
    pub fn work(&mut self, explorer: &Explorer, frames: u64) {
        let first = std::mem::replace(&mut self.taken, explorer.found.revivals.len());
        self.take_in(explorer, first, &Path::default(), Status::Open(0));
        let mut spent = 0;
        while spent < frames {
            let Some((index, mut probe)) = self.probe.take().or_else(|| {
                let (index, winning) = (self.next()?, self.winning.clone());
                let is_goal = Arc::new(move |state: &State| winning.holds(state));
                Some((index, explorer.restart_from(self.situations[index].state.clone(), self.most_bytes, is_goal)))
            }) else {
                return;
            };
            let (before, has_memory) = (probe.frames, probe.cover(FIRST_TRY));
            spent += (probe.frames - before).max(FIRST_TRY / 4);
            self.judge(index, probe, has_memory, explorer);
        }
    }

    /// Decides a situation by its probe, or keeps the probe going.
    fn judge(&mut self, index: usize, probe: Explorer, has_memory: bool, explorer: &Explorer) {
        let Situation { state, path, is_continued, status: Status::Open(round), .. } = &self.situations[index] else {
            return;
        };
        let (state, path, is_continued, round) = (state.clone(), path.clone(), *is_continued, *round);
        if let Some(route) = probe.found.goals.get(&Objective::Finish).map(Path::keys) {
            self.situations[index].status = Status::Fine;
            if !is_continued {
                self.take_in(&probe, 0, &path, Status::Open(0));
            }
            drop(probe);
            return Arc::make_mut(&mut self.winning).add(state, &route);
        }
        let rooms = || {
            probe
                .found
                .goals
                .keys()
                .filter_map(|goal| if let Objective::Room(room) = goal { Some(*room) } else { None })
        };
        let hardest = rooms().map(|room| self.work_before.get(&room).copied().unwrap_or(0)).max().unwrap_or(0);
        let patience = PATIENCE * rooms().count() as u64 + probe.found.latest + HARD_ROOM_MULTIPLE * hardest;
        let has_tried = probe.frames - probe.found.latest > patience;
        if !has_tried && has_memory && probe.frames < FIRST_TRY * GROWTH.pow(round) {
            return self.probe = Some((index, probe));
        }
        // A stray Enter, a token that acts a frame late, or another room's script is no way on that a maker means.
        let is_stray = |event| matches!(event, Event::Menu(_) | Event::WarpWhileLeaving | Event::OLD_SCRIPT_BOX);
        let is_unknown = !probe.found.events.keys().copied().all(is_stray);
        // A flood that comes to one of these would most likely go on through the level, and prove nothing.
        let has_no_proof = |it: &&Situation| {
            matches!(it.status, Status::Fine | Status::Open(1..)) && it.crew & !self.situations[index].crew == 0
        };
        let checkpoint = |it: &Situation| (it.state.world.scene.respawn.room, it.state.world.scene.respawn.checkpoint);
        let ends = || self.situations.iter().filter(|it| !has_tried && has_no_proof(it)).map(checkpoint).collect();
        let proof = (round == 0 || has_tried).then(|| lost_for_certain(explorer, &state, &ends())).flatten();
        self.situations[index].status = match proof {
            None if !has_memory || (has_tried && is_unknown) => Status::Unknown,
            None if !has_tried => Status::Open(round + 1),
            _ => Status::Stuck,
        };
        if self.situations[index].status != Status::Stuck {
            return;
        }
        let blame =
            blame(explorer.loaded(), explorer.start(), (&path, state.world.scene.respawn, is_continued), &self.winning);
        let is_a_loop = probe.found.death_loops.iter().any(|found| found.respawn.at == state.world.scene.respawn.at);
        if !is_a_loop && self.found.iter().all(|known| !known.blame.has_cause_of(&blame)) {
            let is_lost = |thing: &Thing| match *thing {
                Thing::Crewmate { number, .. } => {
                    state.world.progress.leaves(thing)
                        && !probe.found.goals.contains_key(&Objective::Crewmate(number as u8))
                }
                _ => false,
            };
            let lost = || explorer.loaded().level.rooms().find(|room| room.things.iter().any(is_lost));
            let evidence = if proof.is_some() { Evidence::Proved } else { Evidence::Tried(probe.frames) };
            let lost = proof.flatten().or_else(|| Some(lost()?.position));
            self.found.push(Softlock { blame, evidence, path: path.clone(), lost });
        }
        // Whatever it leads to is stuck for the same reason.
        if !is_continued {
            self.take_in(&probe, 0, &path, Status::Stuck);
        }
    }
}

/// `Some` if it is proved that the level cannot be won from a state, with the room of a crewmate who is out of reach.
/// It gives up at any of the checkpoints in `ends`.
fn lost_for_certain(explorer: &Explorer, state: &State, ends: &BTreeSet<(RoomPos, i32)>) -> Option<Option<RoomPos>> {
    let is_missing = |thing: &Thing| matches!(thing, Thing::Crewmate { .. }) && state.world.progress.leaves(thing);
    let missing = explorer.loaded().level.things_where(is_missing);
    let mut met = BTreeSet::new();
    // Once everyone is in reach there is nothing to prove, which spares most floods the rest of the level.
    let reach = explorer.map.reach(state, |room, thing| {
        met.extend(is_missing(thing).then(|| (room, thing.area().x, thing.area().y)));
        let is_an_end = matches!(*thing, Thing::Checkpoint { id, .. } if ends.contains(&(room, id)));
        !is_an_end && (met.len() < missing.len() || missing.is_empty())
    });
    let reach = reach.filter(|reach| !reach.may_finish)?;
    Some(missing.into_iter().find(|place| !reach.touched.contains(place)).map(|(room, _)| room))
}

#[test]
fn the_flood_for_a_lost_crewmate_gives_up_only_at_the_checkpoints_that_it_is_given() {
    use crate::base::geometry::{Point, Rect};
    use crate::game::level::start::Start;
    use crate::game::testing::{Arena, room_text};

    let walls = [(Rect::new(0, 0, 40, 30), '#'), (Rect::new(1, 15, 38, 10), '.'), (Rect::new(30, 0, 1, 30), '#')];
    let text = room_text(&walls, "checkpoint at 100,184 floor\ncrewmate at 280,177");
    let start = Start { at: Some(Point::new(10, 177)), ..Start::default() };
    let (loaded, start) = Arena { text, start, engine: "2.4" }.play();
    let Thing::Checkpoint { id, .. } = loaded.room(0).things[0] else { panic!("no checkpoint") };
    let (explorer, room) = (Explorer::covering(loaded.into(), start, Default::default(), 1 << 26), RoomPos::default());
    let proofs = [id + 1, id].map(|id| lost_for_certain(&explorer, explorer.start(), &[(room, id)].into()));
    assert_eq!(proofs, [Some(Some(room)), None]);
}
