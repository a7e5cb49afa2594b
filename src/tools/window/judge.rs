//! Plays a strat with one thing changed, and says whether it still succeeds.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::shift::{self, Patch, is_change, keys_before};
use crate::base::parallel;
use crate::game::Rules;
use crate::game::keys::Keys;
use crate::game::outcome::Outcome;
use crate::search::core::problem::Goal;
use crate::tools::replay::Run;

/// The frames between the points at which an attempt looks for an earlier one that was in the same state.
const MEMO_PERIOD: usize = 32;
const MOST_MEMOS: usize = 4_000_000;

/// Why a window ends where it does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Edge {
    /// No step further was tried.
    Untried,
    /// One step further meets something that is not modelled.
    Unmodelled,
    /// One step further fails.
    Fails,
    /// There is no step further: the inputs, a neighbouring press or the room's age are in the way.
    NoRoom,
}

/// How many steps in a row succeed in each direction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Window {
    /// Earlier, further left, higher, or a younger room.
    pub before: u32,
    pub after: u32,
    pub edges: [Edge; 2],
    /// No other frame or pixel works.
    pub perfect: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Change {
    /// The first frame with the new keys.
    pub frame: u32,
    pub from: String,
    pub to: String,
    /// Part of the window needs the changes on the frames beside it to move too.
    pub chord: bool,
    #[serde(flatten)]
    pub window: Window,
}

impl Change {
    pub fn only_releases_flip(&self) -> bool {
        self.from.replace('F', "") == self.to
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct WindowOptions {
    /// Without one, success is to end as the strat does.
    pub goal: Option<Goal>,
    /// The most steps to try each way.
    pub reach: u32,
    /// The frames past the end of the inputs in which arriving still counts, with the last keys held.
    pub grace: u32,
}

impl Default for WindowOptions {
    fn default() -> Self {
        Self { goal: None, reach: 10, grace: 15 }
    }
}

type Attempt = Result<(), Edge>;

pub(crate) struct Judge<'a> {
    rules: &'a Rules,
    frames: &'a [Keys],
    options: WindowOptions,
    goes_on: &'a (dyn Fn() -> bool + Sync),
    /// What became of the attempts that had a frame, a player and a world's digest. Most soon fall into step with
    /// another, so the time grows with the strat's length and not with its square.
    memos: Mutex<FxHashMap<(usize, u128, u64), Attempt>>,
    hasher: RandomState,
}

impl<'a> Judge<'a> {
    /// Once `goes_on` is false, every attempt is left untried.
    pub fn new(
        rules: &'a Rules,
        frames: &'a [Keys],
        options: WindowOptions,
        goes_on: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        Self { rules, frames, options, goes_on, memos: Mutex::default(), hasher: RandomState::new() }
    }

    /// Plays the rest of a run. Before each frame, `shortcut` may say how it ends.
    fn play(&self, run: &mut Run, patch: Option<&Patch>, mut shortcut: impl FnMut(&Run) -> Option<Attempt>) -> Attempt {
        let (goal, length) = (self.options.goal, self.frames.len());
        for frame in run.frame as usize..length + goal.map_or(0, |_| self.options.grace as usize) {
            if let Some(result) = shortcut(run) {
                return result;
            }
            let frame = frame.min(length - 1);
            let patched = patch.and_then(|patch| patch.keys.get(frame.checked_sub(patch.first)?));
            if !run.advance(self.rules, *patched.unwrap_or(&self.frames[frame]), &mut ()) {
                break;
            }
            if goal.is_some_and(|goal| goal.is_met(&run.state.world, &run.state.player, &run.step)) {
                return Ok(());
            }
        }
        match run.outcome() {
            Outcome::Unmodelled => Err(Edge::Unmodelled),
            Outcome::Survived if goal.is_none() => Ok(()),
            _ => Err(Edge::Fails),
        }
    }

    /// Plays the strat as it is, to its end or its goal.
    pub fn finish(&self, run: &mut Run) -> Attempt {
        self.play(run, None, |_| None)
    }

    pub fn attempt(&self, mut run: Run, patch: Option<&Patch>) -> Attempt {
        if !(self.goes_on)() {
            return Err(Edge::Untried);
        }
        let (memos, mut passed) = (|| self.memos.lock().unwrap_or_else(PoisonError::into_inner), Vec::new());
        let result = self.play(&mut run, patch, |run| {
            let frame = run.frame as usize;
            let is_due =
                frame.is_multiple_of(MEMO_PERIOD) && (patch.map_or(0, Patch::end)..self.frames.len()).contains(&frame);
            let world = (&run.state.world, run.death.is_some(), run.stop);
            let key = is_due.then(|| (frame, run.state.player.pack(), self.hasher.hash_one(world)))?;
            passed.push(key);
            memos().get(&key).copied()
        });
        let mut memos = memos();
        if memos.len() < MOST_MEMOS {
            memos.extend(passed.into_iter().map(|key| (key, result)));
        }
        result
    }

    pub fn window(&self, mut attempt: impl FnMut(i32) -> Attempt) -> Window {
        let mut side = |sign: i32| {
            let mut failures =
                (0..self.options.reach).filter_map(|steps| Some((steps, attempt(sign * (steps as i32 + 1)).err()?)));
            failures.next().unwrap_or((self.options.reach, Edge::Untried))
        };
        let ((before, early), (after, late)) = (side(-1), side(1));
        let edges = [early, late];
        let is_closed =
            edges.iter().all(|edge| matches!(edge, Edge::Fails | Edge::NoRoom)) && edges.contains(&Edge::Fails);
        Window { before, after, edges, perfect: before + after == 0 && is_closed }
    }

    fn change(&self, at: usize, run: &Run) -> Change {
        let mut chord = false;
        let window = self.window(|by| {
            let (by, mut edge) = (by as isize, Edge::NoRoom);
            let alone = shift::alone(self.frames, at, by).map(|patch| (patch, false));
            for (patch, is_chord) in
                alone.into_iter().chain(shift::in_chords(self.frames, at, by).map(|patch| (patch, true)))
            {
                let Err(why) = self.attempt(run.clone(), Some(&patch)) else {
                    chord |= is_chord;
                    return Ok(());
                };
                edge = edge.min(why);
            }
            Err(edge)
        });
        let (from, to) = (keys_before(self.frames, at).to_string(), self.frames[at].to_string());
        Change { frame: at as u32 + 1, from, to, chord, window }
    }

    /// The windows of the changes up to frame `last`, after which the strat has already succeeded.
    pub fn changes(&self, mut run: Run, last: usize) -> Vec<Change> {
        let places: Vec<usize> = (0..self.frames.len().min(last)).filter(|&at| is_change(self.frames, at)).collect();
        let mut changes = Vec::new();
        for places in places.chunks(256) {
            // Each attempt starts from the last state that its change cannot affect.
            let mut start = |&at: &usize| {
                let first =
                    at.saturating_sub(self.options.reach as usize + shift::WIDEST_CHORD).max(run.frame as usize);
                run.finish(self.rules, &self.frames[run.frame as usize..first]);
                (at, run.clone())
            };
            let starts: Vec<_> = places.iter().map(&mut start).collect();
            changes.append(&mut parallel::map(&starts, |(at, run)| self.change(*at, run)));
        }
        changes
    }
}
