//! How early or late each change of keys can be, for a player who may react afterwards.

mod cues;
pub(crate) mod retime;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde::Serialize;

use self::retime::{Edge, Retimer};
use crate::base::error::{Result, bail};
use crate::base::geometry::Point;
use crate::game::keys::{Inputs, Keys};
use crate::game::level::start::Start;
use crate::game::target::Target;
use crate::game::{LoadedLevel, State};
use crate::pixel::collide::Collider;
use crate::tools::film::Shot;
use crate::tools::odds::hand::Hand;
use crate::tools::plan::{End, Moment, MomentKey, Plan, Success, on_each_target, share_a_key};
use crate::tools::replay::Run;
use crate::tools::scenario::{Provenance, Scenario};
use crate::tools::tricks::{TrickUse, When, tricks_used};

/// The game plays a frame in this long.
pub(crate) const FRAME_MILLISECONDS: u32 = 34;

/// How many steps in a row succeed in each direction. Unless its edges are proved, it may be wider.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Window {
    /// Earlier, further left, higher, or a younger room.
    pub before: u32,
    pub after: u32,
    pub edges: [Edge; 2],
    /// It is proved that one step either way fails, however the rest is timed.
    pub perfect: bool,
}

impl Window {
    /// Tries up to `reach` steps each way. `attempt` is told when only a proof is still of use.
    fn measure(reach: u32, mut attempt: impl FnMut(i32, bool) -> Result<(), Edge>) -> Self {
        let mut side = |sign: i32, wants_proof: bool| {
            let mut steps = (0..reach).map(|steps| (steps, sign * (steps as i32 + 1)));
            let failure = steps.find_map(|(steps, by)| Some((steps, attempt(by, wants_proof && steps == 0).err()?)));
            failure.unwrap_or((reach, Edge::Untried))
        };
        let mut sides = [side(-1, false), side(1, false)];
        for (index, sign) in [-1, 1].into_iter().enumerate() {
            if sides[0].0 + sides[1].0 == 0 && sides[index].1 == Edge::NotFound {
                sides[index] = side(sign, true);
            }
        }
        let ([before, after], edges) = (sides.map(|side| side.0), sides.map(|side| side.1));
        let is_closed = edges.iter().all(|edge| matches!(edge, Edge::Fails | Edge::NoRoom));
        Self { before, after, edges, perfect: before + after == 0 && is_closed && edges.contains(&Edge::Fails) }
    }

    pub fn width(&self) -> u32 {
        self.before + 1 + self.after
    }
}

/// The frames that may lie between a change and one that came too shortly before it to react to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Gap {
    pub after_frame: u32,
    pub shortest: u32,
    pub longest: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Change {
    /// The first frame with the new keys.
    #[serde(flatten)]
    pub when: When,
    pub from: String,
    pub to: String,
    /// Such as `flip` or `hold left`.
    pub action: String,
    /// False for the first frame's keys, and for letting go of flip.
    pub timed: bool,
    #[serde(flatten)]
    pub window: Window,
    pub milliseconds: u32,
    pub gap: Option<Gap>,
    /// When to make it, by what is on the screen.
    pub cue: Option<String>,
    /// Whole inputs that make the change at each edge of its window, and succeed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earliest: Option<Inputs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest: Option<Inputs>,
    /// The screen as the earliest and the latest press are made.
    #[serde(skip)]
    pub shots: Option<[Shot; 2]>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct WindowOptions {
    pub success: Success,
    /// The most steps to try each way.
    pub reach: u32,
    /// Gives only the change on this frame, with inputs for its edges.
    pub change: Option<u32>,
    pub keeps_shots: bool,
    /// A change that comes fewer frames than this after another is given as a gap too.
    pub reaction: u32,
}

impl Default for WindowOptions {
    fn default() -> Self {
        let reaction = Hand::default().reaction;
        Self { success: Success::default(), reach: 10, change: None, keeps_shots: false, reaction }
    }
}

/// The moment at which a hold begins if it is `by` frames late, the hold that is cut or stretched for that, and the
/// keys of the frame before. An early change takes along any changes of other keys that it passes.
fn moved(plan: &Plan, hold: usize, by: i32) -> Result<(Moment, usize, Keys), Edge> {
    let start = plan.holds[hold].start.checked_add_signed(by).ok_or(Edge::NoRoom)?;
    let last = plan.holds[..hold].partition_point(|earlier| earlier.start < start).saturating_sub(1);
    let changed = |all: Keys, passed: usize| {
        Some(plan.changed_keys(passed)).filter(|&keys| !share_a_key(all, keys)).map(|keys| all | keys)
    };
    (last + 1..=hold).try_fold(Keys::NONE, changed).ok_or(Edge::NoRoom)?;
    let (first, frames) = if by > 0 { (hold, by as u32) } else { (last, start - plan.holds[last].start) };
    let mut now = plan.starts[first].clone();
    match plan.play(&mut now, last, frames) {
        None => Ok((now, last, plan.holds[last].keys)),
        // The goal is reached before the change is made.
        Some(End::Succeeds) => Err(Edge::Untried),
        Some(End::Unmodelled(_)) => Err(Edge::Unmodelled),
        Some(End::Dies(_) | End::Misses) => Err(Edge::Fails),
    }
}

fn action(from: Keys, to: Keys) -> String {
    let (pressed, steering) = (to.without(from), |keys: Keys| (keys.has(Keys::LEFT), keys.has(Keys::RIGHT)));
    let steers = (steering(from) != steering(to)).then(|| match steering(to) {
        (true, true) => "hold left and right",
        (true, false) => "hold left",
        (false, true) => "hold right",
        (false, false) if from.has(Keys::LEFT) => "let go of left",
        (false, false) => "let go of right",
    });
    let presses = [(Keys::FLIP, "flip"), (Keys::KILL, "press R"), (Keys::ENTER, "press Enter")];
    let words: Vec<&str> = presses.iter().filter(|(key, _)| pressed.has(*key)).map(|it| it.1).chain(steers).collect();
    match words[..] {
        [] if pressed != Keys::NONE => format!("press {pressed}"),
        [] if from.without(to).has(Keys::FLIP) => "let go of flip".into(),
        [] => format!("let go of {}", from.without(to)),
        _ => words.join(" and "),
    }
}

/// Measures the windows of a plan that succeeds as it is written.
pub(crate) struct Meter<'a> {
    plan: &'a Plan<'a>,
    retimer: Retimer<'a>,
    options: WindowOptions,
    /// Once this is false, every step is left untried.
    goes_on: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Meter<'a> {
    pub fn new(plan: &'a Plan<'a>, options: WindowOptions, goes_on: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { plan, retimer: Retimer::new(plan), options, goes_on }
    }

    fn search(&mut self, now: &Moment, hold: usize, held: Keys, wants_proof: bool) -> Result<MomentKey, Edge> {
        if (self.goes_on)() { self.retimer.search(now, hold, held, wants_proof) } else { Err(Edge::Untried) }
    }

    fn window(&mut self, hold: usize) -> Window {
        Window::measure(self.options.reach, |by, wants_proof| {
            let (now, _, held) = moved(self.plan, hold, by)?;
            self.search(&now, hold, held, wants_proof).map(drop)
        })
    }

    /// Whole inputs for a step that is known to succeed.
    fn inputs(&self, hold: usize, by: i32) -> Option<Inputs> {
        let (plan, (mut now, last, _)) = (self.plan, moved(self.plan, hold, by).ok()?);
        let start = now.frame;
        let before = plan.holds[..hold].iter().enumerate().map(|(index, earlier)| match index == last {
            true => start - earlier.start,
            false => earlier.frames * u32::from(index < last),
        });
        Some(plan.inputs(before.chain(self.retimer.lengths(hold, plan.key(&mut now)))))
    }

    fn change(&self, hold: usize, window: Window, when: When) -> Change {
        let (plan, options) = (self.plan, self.options);
        let (from, to, start) = (plan.holds[hold - 1].keys, plan.holds[hold].keys, plan.holds[hold].start);
        let earlier = (1..hold).rev().take_while(|&earlier| start - plan.holds[earlier].start < options.reaction);
        let gap = earlier.into_iter().find(|&earlier| plan.is_timed(earlier)).map(|earlier| {
            let (after_frame, frames) = (plan.holds[earlier].start + 1, start - plan.holds[earlier].start);
            Gap { after_frame, shortest: frames.saturating_sub(window.before), longest: frames + window.after }
        });
        let (steps, timed) = (-(window.before as i32)..=window.after as i32, plan.is_timed(hold));
        let screens: Vec<State> = steps.clone().filter_map(|by| Some(moved(plan, hold, by).ok()?.0.state)).collect();
        let shot = |state: &State| Shot::of(plan.loaded, &Run::from_state(state.clone(), false));
        let edge = |by: i32| options.change.and_then(|_| self.inputs(hold, by));
        Change {
            when,
            from: from.to_string(),
            to: to.to_string(),
            action: action(from, to),
            timed,
            window,
            milliseconds: window.width() * FRAME_MILLISECONDS,
            gap,
            cue: timed.then(|| cues::cue(plan, hold, window, &screens)).flatten(),
            earliest: edge(*steps.start()),
            latest: edge(*steps.end()),
            shots: options.keeps_shots.then(|| [shot(&screens[0]), shot(&screens[screens.len() - 1])]),
        }
    }

    /// Every change in order, or the one that the options ask for.
    pub fn changes(&mut self) -> Vec<Change> {
        let (plan, only) = (self.plan, self.options.change);
        let mut run = plan.run();
        let mut whens = Vec::new();
        for hold in &plan.holds {
            whens.push(When::next_in(plan.loaded, &run));
            run.finish(plan.loaded, &vec![hold.keys; hold.frames as usize]);
        }
        // Later changes go first, because the ways on that they find serve the earlier ones.
        let holds = whens.into_iter().enumerate().skip(1).rev().filter(|(_, when)| Some(when.frame) >= only);
        let windows: Vec<_> = holds.map(|(hold, when)| (hold, self.window(hold), when)).collect();
        let wanted = windows.into_iter().rev().filter(|(.., when)| only.is_none_or(|frame| frame == when.frame));
        wanted.map(|(hold, window, when)| self.change(hold, window, when)).collect()
    }

    /// The windows of the start's x and y, and of the room's age.
    fn start_windows(&mut self, scenario: &Scenario) -> [Window; 3] {
        let (plan, State { world, player }) = (self.plan, &self.plan.starts[0].state);
        let start = Start {
            room: Some(world.scene.room.to_string()),
            at: Some(player.at),
            at_checkpoint: None,
            flipped: player.flipped,
            facing: Some(player.facing),
            ..scenario.start.clone()
        };
        let walls = plan.loaded.stage(world.scene.stage).walls(false);
        [(Point::new(1, 0), 0), (Point::new(0, 1), 0), (Point::default(), 1)].map(|(step, ageing)| {
            Window::measure(self.options.reach, |by, wants_proof| {
                let shift = Point::new(step.x * by, step.y * by);
                if walls.touch(player.area().moved(shift)) && !walls.touch(player.area()) {
                    return Err(Edge::NoRoom);
                }
                let room_age = start.room_age.checked_add_signed(ageing * by).ok_or(Edge::NoRoom)?;
                let state = plan.loaded.begin(&Start { at: Some(player.at + shift), room_age, ..start.clone() });
                self.search(&Moment::start(state.or(Err(Edge::NoRoom))?), 0, Keys::NONE, wants_proof).map(drop)
            })
        })
    }
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct TargetWindows {
    pub target: Target,
    /// Why the strat fails as given. There are no windows then.
    pub failure: Option<String>,
    #[serde(skip)]
    pub is_unmodelled: bool,
    pub changes: Vec<Change>,
    pub tricks: Vec<TrickUse>,
    pub start_x: Option<Window>,
    pub start_y: Option<Window>,
    pub phase: Option<Window>,
    #[serde(skip)]
    pub collider: Arc<Collider>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Windows {
    /// What counts as success.
    pub success: String,
    pub reach: u32,
    pub results: Vec<TargetWindows>,
    /// The budget ended first, so some steps were left untried.
    pub cut_short: bool,
    #[serde(flatten)]
    pub provenance: Provenance,
}

impl Windows {
    /// Measures for as long as `goes_on` holds.
    pub fn new(
        scenario: &Scenario,
        inputs: &Inputs,
        targets: &[Target],
        options: WindowOptions,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Self> {
        options.change.into_iter().try_for_each(|frame| check_is_change(inputs, frame))?;
        let measure = |plan: &Plan| {
            let loaded: &LoadedLevel = plan.loaded;
            let mut meter = (plan.end == End::Succeeds).then(|| Meter::new(plan, options, goes_on));
            let changes = meter.as_mut().map(Meter::changes).unwrap_or_default();
            let has_own_place = options.change.is_none() && matches!(loaded.opening(&scenario.start), Ok(None));
            let start = meter.filter(|_| has_own_place).map(|mut meter| meter.start_windows(scenario));
            let played = &inputs.frames()[..inputs.frames().len().min(plan.frames as usize)];
            TargetWindows {
                target: targets[0].clone(),
                failure: plan.failure(),
                is_unmodelled: matches!(plan.end, End::Unmodelled(_)),
                changes,
                tricks: tricks_used(loaded, &mut plan.run(), played),
                start_x: start.map(|windows| windows[0]),
                start_y: start.map(|windows| windows[1]),
                phase: start.map(|windows| windows[2]),
                collider: loaded.collider.clone(),
            }
        };
        let (success, results) = on_each_target(scenario, inputs, targets, options.success, measure)?;
        let results: Vec<_> = results.into_iter().map(|(target, result)| TargetWindows { target, ..result }).collect();
        let works = || results.iter().filter(|result| result.failure.is_none());
        if let Some(frame) = options.change.filter(|_| works().count() > 0 && works().all(|it| it.changes.is_empty())) {
            bail!("the change on frame {frame} comes after the strat has succeeded, by {}", success.describe());
        }
        let provenance = scenario.provenance(targets)?;
        Ok(Self { success: success.describe(), reach: options.reach, results, cut_short: !goes_on(), provenance })
    }
}

fn check_is_change(inputs: &Inputs, frame: u32) -> Result<()> {
    let keys = std::iter::once(&Keys::NONE).chain(inputs.frames());
    let changes = (1u32..).zip(keys.zip(inputs.frames())).filter(|(_, (from, to))| from != to).map(|(frame, _)| frame);
    match changes.min_by_key(|change| change.abs_diff(frame)) {
        Some(nearest) if nearest == frame => Ok(()),
        Some(nearest) => bail!("no key changes on frame {frame}; the nearest change is on frame {nearest}"),
        None => bail!("no key changes on frame {frame}, or on any other"),
    }
}
