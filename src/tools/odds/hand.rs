//! The model of a person at the keys. All of it is assumed, and none of it was measured on people.
//!
//! They aim each change at the moment when the game looks most like the strat. With practice they move that aim to
//! where an error is least likely to matter. Then they miss it by a normally distributed number of frames. They know of
//! an error only after their reaction time, so changes in quick succession are timed from the one before.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::parallel::lock;
use crate::tools::plan::{End, Moment, MomentKey, OFF_COURSE, PIXEL, Plan};

/// The most frames by which a hold is shortened or lengthened to get back on course.
const CORRECTION: u32 = 12;
/// Practice looks this many frames ahead, but no fewer and no more holds than these.
const FORESIGHT: (u32, usize, usize) = (24, 2, 5);
/// The furthest that practice moves an aim.
const WIDEST_AIM: i32 = 6;
/// A prospect this good needs no better one.
const SAFE: f32 = 0.9;
const MOST_AIMS: usize = 1_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Hand {
    /// The standard deviation of a change's timing, in frames. With none, the strat is played as it is written.
    pub jitter: f64,
    /// The frames before an error can be made up for.
    pub reaction: u32,
}

impl Default for Hand {
    fn default() -> Self {
        Self { jitter: 1.0, reaction: 8 }
    }
}

/// A hold, the moment at which it begins, and the frame if the clock matters.
type AimKey = (usize, MomentKey, Option<u32>);

/// A hand that knows a plan.
pub(crate) struct Runner<'a> {
    plan: &'a Plan<'a>,
    hand: Hand,
    /// Without practice, every change is aimed at the strat's own moment.
    has_practised: bool,
    /// Each aim depends on its key alone, so threads may fill this in any order.
    aims: Mutex<FxHashMap<AimKey, u32>>,
}

impl<'a> Runner<'a> {
    pub fn new(plan: &'a Plan<'a>, hand: Hand, has_practised: bool) -> Self {
        Self { plan, hand, has_practised, aims: Mutex::default() }
    }

    /// Keeps a hold until the game looks most like the strat at the next one. Returns the frames and that distance, or
    /// how the attempt ends if it does so first.
    fn hold_to_cue(&self, now: &mut Moment, hold: usize) -> Result<(u32, u32), End> {
        let (plan, own) = (self.plan, self.plan.holds[hold].frames);
        let first = own.saturating_sub(CORRECTION).max(1);
        plan.play(now, hold, first).map_or(Ok(()), Err)?;
        let rate = |now: &Moment, frames: u32| plan.distance(now, hold + 1) + frames.abs_diff(own);
        let (mut best, mut ahead) = ((first, rate(now, first)), now.clone());
        for frames in first + 1..=own + CORRECTION {
            if frames > own.max(best.0) + 2 || best.1 == 0 || plan.play(&mut ahead, hold, 1).is_some() {
                break;
            }
            let distance = rate(&ahead, frames);
            if distance < best.1 {
                best = (frames, distance);
                now.reset_to(&ahead);
            }
        }
        Ok(best)
    }

    /// From 0 to 1, how well the holds from `hold` up to `horizon` go if they are well timed.
    fn prospect(&self, from: &Moment, hold: usize, horizon: usize) -> f32 {
        let (plan, mut now) = (self.plan, from.clone());
        let of_end = |end: End| f32::from(end == End::Succeeds);
        if plan.is_last(hold) {
            return of_end(plan.finish(&mut now));
        }
        let (frames, distance) = match self.hold_to_cue(&mut now, hold) {
            Ok(cue) => cue,
            Err(end) => return of_end(end),
        };
        let closeness = 1.0 / (1.0 + (distance as f32 / (32 * PIXEL) as f32).powi(2));
        let (is_lost, is_back_on_course) = (distance > OFF_COURSE, distance < PIXEL / 4);
        if hold >= horizon || is_lost || is_back_on_course {
            return closeness;
        }
        let mut best = self.prospect(&now, hold + 1, horizon);
        for frames in [frames + 1, frames - 1] {
            if best < SAFE && frames > 0 && plan.is_timed(hold + 1) && hold + 3 > horizon {
                now.reset_to(from);
                let end = plan.play(&mut now, hold, frames);
                best = best.max(end.map_or_else(|| self.prospect(&now, hold + 1, horizon), of_end));
            }
        }
        best
    }

    /// The length near `cue` that leaves the best prospect once the error is added.
    fn practised_aim(&self, from: &Moment, hold: usize, cue: u32) -> u32 {
        let (plan, jitter) = (self.plan, self.hand.jitter as f32);
        let (frames, fewest, most) = FORESIGHT;
        let is_in_sight = |later: &usize| {
            plan.holds.get(later + 1).is_some_and(|next| next.start < plan.holds[hold + 1].start + frames)
        };
        let horizon = hold + fewest + (hold + fewest..hold + most).take_while(is_in_sight).count();
        let spread = ((2.5 * jitter).ceil() as i32).min(WIDEST_AIM);
        let shortest = (cue as i32 - 2 * spread).max(1);
        let mut now = from.clone();
        let mut end = plan.play(&mut now, hold, shortest as u32 - 1);
        let mut outcomes: Vec<Result<Moment, f32>> = Vec::new();
        for _ in shortest..=cue as i32 + 2 * spread {
            end = end.or_else(|| plan.play(&mut now, hold, 1));
            outcomes.push(end.map_or_else(|| Ok(now.clone()), |end| Err(f32::from(end == End::Succeeds))));
        }
        let mut prospect = |frames: i32| {
            let outcome = &mut outcomes[(frames - shortest).max(0) as usize];
            let value = outcome.as_ref().map_or_else(|value| *value, |now| self.prospect(now, hold + 1, horizon));
            *outcome = Err(value);
            value.min(SAFE)
        };
        let weight = |error: i32| (-0.5 * (error as f32 / jitter).powi(2)).exp();
        let whole: f32 = (-spread..=spread).map(weight).sum();
        let mut best = (f32::MIN, cue);
        // The nearest aims come first, and a further one must be clearly better.
        for by in (0..=2 * spread).map(|index| if index % 2 == 0 { -index / 2 } else { index / 2 + 1 }) {
            let aim = cue as i32 + by;
            let mean = (-spread..=spread).map(|error| weight(error) * prospect(aim + error)).sum::<f32>() / whole;
            if aim > 0 && mean > best.0 + 0.002 {
                best = (mean, aim as u32);
            }
            if best.0 > SAFE - 0.002 {
                break;
            }
        }
        best.1
    }

    /// For how long they mean to keep a hold that they believe to begin at `from`.
    pub fn aim(&self, from: &mut Moment, hold: usize) -> u32 {
        let (plan, own) = (self.plan, self.plan.holds[hold].frames);
        // A strat that fails shows nobody what to aim for.
        if self.hand.jitter == 0.0 || plan.end != End::Succeeds || own == 0 {
            return own;
        }
        let key = (hold, plan.key(from), plan.nears_par.then_some(from.frame));
        let aims = || lock(&self.aims);
        if let Some(&aim) = aims().get(&key) {
            return aim;
        }
        let aim = match self.hold_to_cue(&mut from.clone(), hold) {
            Ok((cue, distance)) if self.has_practised && distance < OFF_COURSE && plan.is_timed(hold + 1) => {
                self.practised_aim(from, hold, cue)
            }
            Ok((cue, _)) => cue,
            Err(_) => own,
        };
        let mut aims = aims();
        if aims.len() < MOST_AIMS {
            aims.insert(key, aim);
        }
        aim
    }
}

/// One attempt in progress.
pub(crate) struct Attempt<'a> {
    runner: &'a Runner<'a>,
    pub now: Moment,
    /// The hold that comes next.
    pub hold: usize,
    /// For how long each hold so far was kept.
    pub lengths: Vec<u32>,
    /// For each hold whose error is too recent to know of: its start, and for how long it was meant to be kept.
    recent: Vec<(Moment, u32)>,
    random: fastrand::Rng,
}

impl<'a> Attempt<'a> {
    pub fn new(runner: &'a Runner<'a>, seed: u64) -> Self {
        let (now, random) = (runner.plan.starts[0].clone(), fastrand::Rng::with_seed(seed));
        Self { runner, now, hold: 0, lengths: Vec::new(), recent: Vec::new(), random }
    }

    /// Goes on as if the strat had been played perfectly up to a hold.
    pub fn skip_to(&mut self, hold: usize) {
        self.now.reset_to(&self.runner.plan.starts[hold]);
        self.hold = hold;
        self.recent.clear();
    }

    /// A normally distributed number, by the Box-Muller transform.
    fn error(&mut self) -> f64 {
        let (radius, angle) = (1.0 - self.random.f64(), std::f64::consts::TAU * self.random.f64());
        (-2.0 * radius.ln()).sqrt() * angle.cos() * self.runner.hand.jitter
    }

    /// Plays the next hold, and says how the attempt ends if it does.
    pub fn play_hold(&mut self) -> Option<End> {
        let (runner, plan, hold, start) = (self.runner, self.runner.plan, self.hold, self.now.frame);
        let end = if plan.is_last(hold) {
            Some(plan.finish(&mut self.now))
        } else {
            // The start of a hold is known if the change that began it is old enough by the time of the coming one.
            let (first, due) = (hold - self.recent.len(), plan.holds[hold + 1].start);
            let known = (first + 1..=hold).take_while(|&later| plan.holds[later].start + runner.hand.reaction <= due);
            self.recent.push((self.now.clone(), 0));
            self.recent.drain(..known.count());
            let mut believed = self.recent[0].0.clone();
            for (earlier, (_, aim)) in (hold + 1 - self.recent.len()..hold).zip(&self.recent) {
                plan.play(&mut believed, earlier, *aim);
            }
            let aim = runner.aim(&mut believed, hold);
            self.recent.last_mut().into_iter().for_each(|(_, meant)| *meant = aim);
            let error = if plan.is_timed(hold + 1) { self.error() } else { 0.0 };
            plan.play(&mut self.now, hold, ((f64::from(aim) + error).round() as u32).max(aim.min(1)))
        };
        self.lengths.push(self.now.frame - start);
        self.hold += usize::from(end.is_none());
        end
    }
}
