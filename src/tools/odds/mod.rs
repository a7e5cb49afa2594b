//! The chance that a person makes a strat, by many attempts of a modelled [`hand`].

pub(crate) mod hand;

use serde::Serialize;

use self::hand::{Attempt, Hand, Runner};
use crate::base::error::Result;
use crate::base::geometry::{Point, RoomPos};
use crate::base::parallel;
use crate::game::keys::Inputs;
use crate::game::player::{DEATH_FRAMES, REVIVAL_FRAMES};
use crate::game::story::trial::shown_time;
use crate::game::target::Target;
use crate::tools::plan::{End, OFF_COURSE, Plan, Success, on_each_target};
use crate::tools::scenario::{Provenance, Scenario};
use crate::tools::tricks::{TrickUse, room_name, tricks_used};

/// The attempts that are made unless others are asked for.
pub(crate) const ATTEMPTS: u32 = 1000;
/// The frames from a death until the keys act again.
const RESPAWN: f64 = (DEATH_FRAMES + REVIVAL_FRAMES / 2) as f64;
/// An attempt that has been off course for this many frames is given up.
const PATIENCE: u32 = 150;
/// The attempts that a thread takes at a time.
const BATCH: u32 = 50;

/// One way in which attempts fail.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Failure {
    pub room: RoomPos,
    pub room_name: String,
    pub cause: String,
    /// The frame of the strat's last change before it.
    pub after_frame: u32,
    /// Where the player is in the first such attempt.
    pub at: Point,
    pub attempts: u32,
    pub died: bool,
    /// What becomes of these attempts is not known, and they count as failures.
    pub unmodelled: bool,
    /// An attempt that fails here, having made it this far.
    #[serde(skip)]
    pub example: Option<Inputs>,
}

/// One stay in a room.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct RoomOdds {
    pub room: RoomPos,
    pub room_name: String,
    /// The strat's first frame there.
    pub frame: u32,
    /// Every attempt tries every room, even after a failure.
    pub successes: u32,
}

/// What came of the attempts at one plan.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Chance {
    pub attempts: u32,
    /// The attempts with no failure at all.
    pub successes: u32,
    /// Wilson's 95% interval for their share.
    pub interval: [f64; 2],
    /// The strat as it is written.
    pub frames: u32,
    /// The mean of the successes.
    pub mean_frames: Option<f64>,
    /// The mean time to get through, going back to the last checkpoint after each failure.
    pub frames_with_retries: Option<f64>,
    /// The mean time that one failure costs.
    pub frames_per_failure: Option<f64>,
    pub rooms: Vec<RoomOdds>,
    /// The most common first.
    pub failures: Vec<Failure>,
}

/// One failure of one attempt.
struct Miss {
    stay: usize,
    /// The frames of the strat that have to be played again.
    lost: u32,
    failure: Failure,
}

/// Plays until the attempt ends. Also gives the hold in which it went wrong.
fn play_out(plan: &Plan, attempt: &mut Attempt) -> (End, usize) {
    let mut strayed = None;
    loop {
        let hold = attempt.hold;
        match attempt.play_hold() {
            Some(End::Misses) => return (End::Misses, strayed.map_or(hold, |(hold, _)| hold)),
            Some(end) => return (end, hold),
            None if plan.end != End::Succeeds || plan.success.goal.is_none() => continue,
            None => {}
        }
        let is_off_course = plan.distance(&attempt.now, attempt.hold) > OFF_COURSE;
        strayed = strayed.or(Some((hold, attempt.now.frame))).filter(|_| is_off_course);
        if let Some((hold, _)) = strayed.filter(|(_, since)| attempt.now.frame > since + PATIENCE) {
            return (End::Misses, hold);
        }
    }
}

/// The length of an attempt that succeeds, or else its failures. After each it goes on from the next room.
fn attempt(plan: &Plan, runner: &Runner, seed: u32) -> Result<u32, Vec<Miss>> {
    let (mut attempt, mut misses) = (Attempt::new(runner, seed.into()), Vec::<Miss>::new());
    loop {
        let (end, hold) = play_out(plan, &mut attempt);
        if end == End::Succeeds {
            return if misses.is_empty() { Ok(attempt.now.frame) } else { Err(misses) };
        }
        let (own, now) = (plan.holds[hold], &attempt.now);
        let played = if end == End::Misses { own.frames } else { attempt.lengths[attempt.lengths.len() - 1] };
        let frame = (own.start + played.min(own.frames)).min(plan.frames);
        let by_time = plan.stays.partition_point(|(_, start)| *start <= frame) - 1;
        let is_there = |stay: &usize| end != End::Misses && plan.stays.get(*stay).is_some_and(|it| it.0 == now.room());
        let stay = [by_time, by_time.saturating_sub(1), by_time + 1].into_iter().find(is_there).unwrap_or(by_time);
        let stay = stay.max(misses.last().map_or(0, |miss| miss.stay + 1)).min(plan.stays.len() - 1);
        let (room, at) = match plan.starts.get(hold).filter(|_| end == End::Misses) {
            Some(start) => (start.room(), start.state.player.at),
            None => (now.room(), now.state.player.at),
        };
        let timed = (1..=hold).rev().find(|&hold| plan.is_timed(hold));
        let failure = Failure {
            room,
            room_name: room_name(plan.loaded, room),
            cause: plan.cause(end),
            after_frame: timed.map_or(0, |hold| plan.holds[hold].start) + 1,
            at,
            attempts: 1,
            died: matches!(end, End::Dies(_)),
            unmodelled: matches!(end, End::Unmodelled(_)),
            example: misses.is_empty().then(|| plan.inputs(attempt.lengths.iter().copied())),
        };
        misses.push(Miss { stay, lost: frame - last_checkpoint(plan, frame), failure });
        let next_room = plan.stays.get(stay + 1).map_or(u32::MAX, |(_, start)| *start);
        match plan.starts.partition_point(|start| start.frame < next_room) {
            next if next < plan.starts.len() && plan.end == End::Succeeds => attempt.skip_to(next),
            _ => return Err(misses),
        }
    }
}

/// The frame from which the strat is played again after a death on this one.
fn last_checkpoint(plan: &Plan, frame: u32) -> u32 {
    plan.checkpoints[..plan.checkpoints.partition_point(|&touch| touch <= frame)].last().copied().unwrap_or(0)
}

fn wilson_interval(successes: u32, attempts: u32) -> [f64; 2] {
    const Z: f64 = 1.96;
    let (hits, all) = (f64::from(successes), f64::from(attempts.max(1)));
    let spread = Z * (hits * (all - hits) / all + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|spread| ((hits + Z * Z / 2.0 + spread) / (all + Z * Z)).clamp(0.0, 1.0))
}

/// How many attempts of this runner succeed.
pub(crate) fn count_successes(plan: &Plan, runner: &Runner, seeds: std::ops::Range<u32>) -> u32 {
    seeds.filter(|&seed| play_out(plan, &mut Attempt::new(runner, seed.into())).0 == End::Succeeds).count() as u32
}

impl Chance {
    /// Makes up to `attempts` attempts, for as long as `goes_on` holds. They are the same on every run.
    pub fn new(plan: &Plan, hand: Hand, attempts: u32, goes_on: &(dyn Fn() -> bool + Sync)) -> Self {
        let runner = Runner::new(plan, hand, true);
        let (mut made, mut successes, mut frames, mut failures) = (0, 0, 0.0, Vec::<Failure>::new());
        // For each stay, its failures and the frames that they cost.
        let mut stays = vec![(0, 0.0); plan.stays.len()];
        while made < attempts && goes_on() {
            let batches: Vec<u32> = (made..attempts).step_by(BATCH as usize).take(32).collect();
            let play = |&first: &u32| {
                let seeds = (first..attempts.min(first + BATCH)).take_while(|_| goes_on());
                seeds.map(|seed| attempt(plan, &runner, seed)).collect::<Vec<_>>()
            };
            for outcome in parallel::map(&batches, play).into_iter().flatten() {
                (made, successes) = (made + 1, successes + u32::from(outcome.is_ok()));
                frames += outcome.as_ref().map_or(0.0, |&length| length.into());
                for Miss { stay, lost, failure } in outcome.err().into_iter().flatten() {
                    stays[stay] = (stays[stay].0 + 1, stays[stay].1 + f64::from(lost) + RESPAWN);
                    let is_alike = |known: &&mut Failure| {
                        (known.after_frame, known.room, &known.cause)
                            == (failure.after_frame, failure.room, &failure.cause)
                    };
                    match failures.iter_mut().find(is_alike) {
                        Some(known) => {
                            known.attempts += 1;
                            known.example = known.example.take().or(failure.example);
                        }
                        None => failures.push(failure),
                    }
                }
            }
        }
        failures.sort_by_key(|failure| std::cmp::Reverse(failure.attempts));
        let mean_frames = (successes > 0).then(|| frames / f64::from(successes));
        let (misses, lost) = stays.iter().fold((0, 0.0), |sum, stay| (sum.0 + stay.0, sum.1 + stay.1));
        let can_succeed = successes > 0 || (plan.end == End::Succeeds && stays.iter().all(|stay| stay.0 < made));
        let room = |(&(room, start), stay): (&(RoomPos, u32), &(u32, f64))| RoomOdds {
            room,
            room_name: room_name(plan.loaded, room),
            frame: start + 1,
            successes: made.saturating_sub(stay.0),
        };
        Self {
            attempts: made,
            successes,
            interval: wilson_interval(successes, made),
            frames: plan.frames,
            mean_frames,
            frames_with_retries: can_succeed
                .then(|| mean_frames.unwrap_or(plan.frames.into()) + retries(plan, &stays, made)),
            frames_per_failure: (misses > 0).then(|| lost / f64::from(misses)),
            rooms: plan.stays.iter().zip(&stays).map(room).collect(),
            failures,
        }
    }

    pub fn share(&self) -> f64 {
        f64::from(self.successes) / f64::from(self.attempts.max(1))
    }
}

/// The mean frames that failures add. Each one also risks again the rooms since the last checkpoint.
fn retries(plan: &Plan, stays: &[(u32, f64)], attempts: u32) -> f64 {
    let mut sums = vec![0.0];
    for (index, &(failures, lost)) in stays.iter().enumerate() {
        let end = plan.stays.get(index + 1).map_or(plan.frames, |(_, start)| start - 1);
        let checkpoint = last_checkpoint(plan, end);
        let since = plan.stays.partition_point(|(_, start)| *start <= checkpoint) - 1;
        let again = sums[index] - sums[since];
        sums.push(sums[index] + (lost + f64::from(failures) * again) / f64::from((attempts - failures).max(1)));
    }
    sums[stays.len()]
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct TargetOdds {
    pub target: Target,
    /// Why the strat fails as it is written, if it does.
    pub failure: Option<String>,
    #[serde(skip)]
    pub is_unmodelled: bool,
    #[serde(flatten)]
    pub chance: Chance,
    /// The game's clock at the end of the strat, if there is one.
    pub time: Option<String>,
    pub tricks: Vec<TrickUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Comparison>,
}

/// How another strat for the same goal compares.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Comparison {
    pub failure: Option<String>,
    #[serde(flatten)]
    pub chance: Chance,
    /// The frames by which the first strat is faster than this one. They are negative if it is slower.
    pub frames_saved: i64,
    /// The share of successes above which the faster strat takes less time on average than the slower.
    pub break_even: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct OddsOptions {
    pub success: Success,
    pub hand: Hand,
    pub attempts: u32,
}

#[derive(Debug, Serialize)]
pub(crate) struct Odds {
    /// What counts as success.
    pub success: String,
    #[serde(skip)]
    pub terms: Success,
    #[serde(flatten)]
    pub hand: Hand,
    pub results: Vec<TargetOdds>,
    /// The budget ended before all the attempts were made.
    pub cut_short: bool,
    #[serde(flatten)]
    pub provenance: Provenance,
}

impl Odds {
    pub fn new(
        scenario: &Scenario,
        inputs: &Inputs,
        targets: &[Target],
        OddsOptions { success, hand, attempts }: OddsOptions,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Self> {
        let rate = |plan: &Plan| {
            let (mut run, played) = (plan.run(), &inputs.frames()[..inputs.frames().len().min(plan.frames as usize)]);
            let tricks = tricks_used(plan.loaded, &mut run, played);
            TargetOdds {
                target: targets[0].clone(),
                failure: plan.failure(),
                is_unmodelled: matches!(plan.end, End::Unmodelled(_)),
                chance: Chance::new(plan, hand, attempts, goes_on),
                time: run.trial_time().map(shown_time),
                tricks,
                against: None,
            }
        };
        let (terms, results) = on_each_target(scenario, inputs, targets, success, rate)?;
        let results: Vec<_> = results.into_iter().map(|(target, result)| TargetOdds { target, ..result }).collect();
        let cut_short = results.iter().any(|result| result.chance.attempts < attempts);
        let provenance = scenario.provenance(targets)?;
        Ok(Self { success: terms.describe(), terms, hand, results, cut_short, provenance })
    }

    /// Sets the odds of another strat, on the same targets, beside these.
    pub fn compare_with(&mut self, other: Self) {
        self.cut_short |= other.cut_short;
        for (own, TargetOdds { failure, chance, .. }) in self.results.iter_mut().zip(other.results) {
            let frames_saved = i64::from(chance.frames) - i64::from(own.chance.frames);
            let (fast, slow) = if frames_saved >= 0 { (&own.chance, &chance) } else { (&chance, &own.chance) };
            // With a share p of successes, the fast strat takes its own time and (1 - p) / p failures.
            let cost = fast.frames_per_failure.unwrap_or(f64::from(fast.frames) / 2.0 + RESPAWN);
            let spare = slow.frames_with_retries.map(|slow| slow - fast.mean_frames.unwrap_or(fast.frames.into()));
            let break_even = spare.map_or(0.0, |spare| cost / (cost + spare.max(0.0)));
            let break_even = (own.failure.is_none() && failure.is_none() && frames_saved != 0).then_some(break_even);
            own.against = Some(Comparison { failure, chance, frames_saved, break_even });
        }
    }
}
