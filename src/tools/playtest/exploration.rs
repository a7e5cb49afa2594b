//! The exploring of a level for some targets that play alike, and what it and the proof say of each goal.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::result::{Answer, Attempt, Finding, Prize, Stall, tried};
use super::scripts::Scripts;
use super::softlocks::Softlocks;
use super::stalls::Questions;
use crate::base::geometry::{Point, RoomPos};
use crate::base::words::{count, grouped, list};
use crate::formats::record::FindingKind;
use crate::game::LoadedLevel;
use crate::game::keys::Inputs;
use crate::game::level::Level;
use crate::game::level::thing::Thing;
use crate::game::target::Target;
use crate::search::core::problem::Problem;
use crate::search::explore::Explorer;
use crate::search::explore::discoveries::Objective;
use crate::search::explore::region::Region;
use crate::search::rooms::doors::{Door, Landmark, LandmarkKind, Side};

/// The stalls that a sentence names.
const NAMED_STALLS: usize = 3;
const FIRST_FLOOD: usize = 10;
/// The frames of exploring that earn the flood one room. That keeps it to a small part of the time.
const FRAMES_A_FLOODED_ROOM: u64 = 150_000;

/// All that a player could come to.
#[derive(Debug)]
struct Reachable {
    rooms: BTreeSet<RoomPos>,
    prizes: BTreeSet<Objective>,
    may_finish: bool,
}

/// A trinket or a crewmate as the level places it.
#[derive(Debug, Clone, Copy)]
pub(super) struct PlacedPrize {
    pub goal: Objective,
    pub room: RoomPos,
    /// Its place among the room's things.
    pub index: usize,
    pub at: Point,
}

impl PlacedPrize {
    pub fn all(level: &Level) -> Vec<Self> {
        // Some builds of a main game's room leave a trinket out.
        let things =
            level.room_data().iter().flat_map(|room| room.things.iter().enumerate().map(move |thing| (room, thing)));
        let placed = things.filter_map(|(room, (index, thing))| {
            // The game makes none with a number past its hundred slots.
            let goal = match *thing {
                Thing::Crewmate { number: number @ 0..100, .. } => Objective::Crewmate(number as u8),
                Thing::Trinket { number: number @ 0..100, .. } => Objective::Trinket(number as u8),
                _ => return None,
            };
            Some(Self { goal, room: room.position, index, at: thing.area().corner() })
        });
        placed.collect()
    }

    pub fn is_crewmate(&self) -> bool {
        matches!(self.goal, Objective::Crewmate(_))
    }

    pub fn name(&self) -> String {
        format!("{} at {}", if self.is_crewmate() { "crewmate" } else { "trinket" }, self.at)
    }
}

#[derive(Debug)]
pub(super) struct Exploration {
    /// Empty for the exploration in which every drawn pixel kills, which is only compared with.
    pub targets: Vec<Target>,
    pub explorer: Explorer,
    pub scripts: Scripts,
    pub prizes: Vec<PlacedPrize>,
    /// All that can be touched from the start, if that is proved.
    reach: Option<Reachable>,
    /// `None` once the flood has come to its end, or to something that it has no rule for.
    rooms_to_flood: Option<usize>,
    /// What the maker's record expects: whether a win, and how many trinkets.
    pub expected: Option<(bool, usize)>,
    pub is_stuck: bool,
    /// The search for softlocks, which begins once the level is won and explored.
    pub softlocks: Option<Softlocks>,
    questions: Questions,
    pub contradictions: Vec<String>,
}

fn rooms_between(a: RoomPos, b: RoomPos) -> u32 {
    a.x.abs_diff(b.x) + a.y.abs_diff(b.y)
}

impl Exploration {
    pub fn new(targets: Vec<Target>, explorer: Explorer, scripts: Scripts) -> Self {
        // A tower is one room under many numbers, so a pickup can be placed more than once.
        let mut prizes = PlacedPrize::all(&explorer.loaded().level);
        prizes.sort_by_key(|prize| prize.goal);
        prizes.dedup_by_key(|prize| prize.goal);
        let (reach, expected, is_stuck, softlocks, questions, contradictions) = Default::default();
        let rooms_to_flood = Some(FIRST_FLOOD);
        let mut exploration = Self {
            targets,
            explorer,
            scripts,
            prizes,
            reach,
            rooms_to_flood,
            expected,
            is_stuck,
            softlocks,
            questions,
            contradictions,
        };
        exploration.try_the_proof();
        exploration
    }

    /// A flood cannot be paused, so it is given up at a number of rooms that doubles with each try.
    fn try_the_proof(&mut self) {
        let Some(most) = self.rooms_to_flood else { return };
        let mut rooms = BTreeSet::new();
        let reach = self.explorer.map.reach(self.explorer.start(), |room, _| {
            rooms.insert(room);
            rooms.len() <= most
        });
        self.rooms_to_flood = (rooms.len() > most).then_some(2 * most);
        self.reach = reach.map(|reach| {
            let placed = PlacedPrize::all(&self.loaded().level).into_iter();
            let touched = placed.filter(|prize| reach.touched.contains(&(prize.room, prize.index)));
            Reachable {
                prizes: touched.map(|prize| prize.goal).collect(),
                rooms: reach.rooms,
                may_finish: reach.may_finish,
            }
        });
    }

    /// The rooms for the next try at the proof, if something that it could rule out is still missing.
    fn proof_due(&self) -> Option<usize> {
        let is_missing = !self.has(Objective::Finish) || self.prizes.iter().any(|prize| !self.has(prize.goal));
        self.rooms_to_flood.filter(|_| is_missing && !self.targets.is_empty())
    }

    /// Withdraws every proof and claim if a route that was found proves one of them false.
    pub fn hold_to_routes(&mut self) {
        let mut disproofs: Vec<(String, Option<Inputs>)> = Vec::new();
        for prize in self
            .prizes
            .iter()
            .filter(|prize| self.is_cut_off(prize) && self.route(prize.goal).is_some_and(|route| route.len() > 0))
        {
            disproofs.push((format!("the {} is out of reach", prize.name()), self.route(prize.goal)));
        }
        if let Some((cause, _)) = self.reason_against_a_win().filter(|_| self.has(Objective::Finish)) {
            disproofs.push((format!("the level cannot be won ({cause})"), self.route(Objective::Finish)));
        }
        for route in
            self.route(Objective::Finish).into_iter().chain(self.prizes.last().and_then(|prize| self.route(prize.goal)))
        {
            let claim = self.scripts.disproved_by(self.explorer.start().clone(), &route);
            disproofs.extend(claim.map(|claim| (claim, Some(route))));
        }
        for (claim, route) in disproofs {
            (self.reach, self.scripts.may_end_level) = (None, true);
            self.scripts
                .findings
                .retain(|finding| !matches!(finding.kind, FindingKind::FlagNeverSet | FindingKind::UnusedScript));
            self.contradictions.push(format!(
                "on {}, v6hit took it as proved that {claim}, and yet the inputs \"{}\" show otherwise. This is a bug in \
                 v6hit, so its proofs are withdrawn. Please report it, with the level and this message",
                list(&self.targets),
                route.unwrap_or_default(),
            ));
        }
    }

    pub fn loaded(&self) -> &Arc<LoadedLevel> {
        self.explorer.loaded()
    }

    pub fn route(&self, goal: Objective) -> Option<Inputs> {
        let found = || self.explorer.found.goals.get(&goal).map(|trail| trail.inputs());
        self.is_held_at_start(goal).then(Inputs::default).or_else(found)
    }

    /// A saved game may have it already.
    fn is_held_at_start(&self, goal: Objective) -> bool {
        let progress = &self.explorer.start().world.progress;
        match goal {
            Objective::Crewmate(number) => progress.crewmates.taken.has(number.into()),
            Objective::Trinket(number) => progress.trinkets.taken.has(number.into()),
            Objective::Finish | Objective::Room(_) => false,
        }
    }

    pub fn has(&self, goal: Objective) -> bool {
        self.explorer.found.goals.contains_key(&goal) || self.is_held_at_start(goal)
    }

    pub fn rooms_reached(&self) -> usize {
        self.explorer.found.goals.keys().filter(|goal| matches!(goal, Objective::Room(_))).count()
    }

    fn is_cut_off(&self, prize: &PlacedPrize) -> bool {
        let is_untouched = |reach: &Reachable| !reach.prizes.contains(&prize.goal);
        self.reach.as_ref().is_some_and(is_untouched) && !self.is_held_at_start(prize.goal)
    }

    pub fn answer(&self, prize: &PlacedPrize) -> Answer {
        match (self.has(prize.goal), self.is_cut_off(prize)) {
            (true, _) => Answer::Yes,
            (false, true) => Answer::No,
            (false, false) => Answer::Undecided,
        }
    }

    /// The prize's room if the flood enters it, and otherwise the nearest one that it does.
    fn nearest_room_in_reach(&self, prize: &PlacedPrize) -> RoomPos {
        let rooms = self.reach.iter().flat_map(|reach| reach.rooms.iter().copied());
        rooms.min_by_key(|&room| rooms_between(room, prize.room)).unwrap_or(prize.room)
    }

    /// Why a prize that is cut off cannot be reached.
    fn cut(&self, prize: &PlacedPrize) -> String {
        let (level, nearest) = (&self.loaded().level, self.nearest_room_in_reach(prize));
        let (name, room) = (prize.name(), level.describe_room(prize.room));
        if nearest == prize.room {
            return format!("In room {room}, no way leads on to the {name}, even with no enemies about");
        }
        format!(
            "No way leads into room {room}, which holds the {name}; play gets no nearer than room {}",
            level.describe_room(nearest)
        )
    }

    /// Why the level cannot be won, if that is proved, and the crewmate to blame.
    pub fn proof_of_no_win(&self) -> Option<(String, Option<&PlacedPrize>)> {
        self.reason_against_a_win().filter(|_| !self.has(Objective::Finish))
    }

    fn reason_against_a_win(&self) -> Option<(String, Option<&PlacedPrize>)> {
        let may_finish = self.reach.as_ref().is_some_and(|reach| reach.may_finish);
        if may_finish || self.loaded().level.modes.main_game || !self.contradictions.is_empty() {
            return None;
        }
        let crew = || self.prizes.iter().filter(|prize| prize.is_crewmate());
        let (placed, needed) = (crew().count(), self.loaded().crewmates_to_find() as usize);
        if !self.scripts.may_end_level || self.reach.is_some() {
            if needed == 0 {
                return Some(("The level has no crewmate to rescue and no script that ends it".into(), None));
            } else if needed > placed {
                let cause = format!("The game waits for {}, and the map holds {placed}", count(needed, "crewmate"));
                return Some((cause, None));
            }
        }
        crew().find(|prize| self.is_cut_off(prize)).map(|prize| (self.cut(prize), Some(prize)))
    }

    /// Plays about this many frames. `most_bytes` is for each search beside the explorer's own.
    pub fn work(&mut self, frames: u64, has_explored: bool, most_bytes: usize) {
        if self
            .proof_due()
            .is_some_and(|rooms| has_explored || self.explorer.frames >= rooms as u64 * FRAMES_A_FLOODED_ROOM)
        {
            self.try_the_proof();
        }
        let win = (self.softlocks.is_none() && self.seeks_softlocks()).then(|| self.route(Objective::Finish)).flatten();
        if let Some(win) = win {
            self.softlocks = Some(Softlocks::new(&self.explorer, &self.scripts, win.frames(), most_bytes));
        }
        // Trinkets can take long to find, so the two searches share the work until either is done.
        let softlocks = self.softlocks.as_mut().filter(|softlocks| !softlocks.is_done(&self.explorer));
        let share = if softlocks.is_some() && !has_explored { frames / 2 } else { frames };
        softlocks.into_iter().for_each(|softlocks| softlocks.work(&self.explorer, share));
        if !has_explored && self.questions.is_due(&self.explorer) {
            let mut questions = std::mem::take(&mut self.questions);
            let route = questions.ask(&self.explorer, &self.obstacles(), most_bytes);
            self.questions = questions;
            route.into_iter().for_each(|route| self.explorer.follow(&route));
        }
        self.is_stuck |= !has_explored && !self.explorer.cover(share);
    }

    fn seeks_softlocks(&self) -> bool {
        self.has(Objective::Finish) && !self.targets.is_empty() && !self.loaded().level.modes.main_game
    }

    /// Whether the proof and the search for softlocks are both over.
    pub fn has_checked(&self) -> bool {
        let is_done = |softlocks: &Softlocks| softlocks.is_done(&self.explorer);
        self.proof_due().is_none() && (!self.seeks_softlocks() || self.softlocks.as_ref().is_some_and(is_done))
    }

    /// Whether to stop exploring. `elsewhere` says whether another exploration has reached a goal.
    pub fn has_explored(&self, elsewhere: impl Fn(Objective) -> bool) -> bool {
        const MILLION: u64 = 1_000_000;
        let missing = || self.prizes.iter().filter(|prize| self.answer(prize) == Answer::Undecided);
        let lacks_win = !self.has(Objective::Finish) && self.proof_of_no_win().is_none();
        let trinkets = self.prizes.iter().filter(|prize| !prize.is_crewmate() && self.has(prize.goal)).count();
        let (lacks_win, lacks_prizes) = match self.expected {
            Some((win, wanted)) => (lacks_win && win, trinkets < wanted),
            // The exploration that is only compared with need not find what no other can.
            None if self.targets.is_empty() => (false, missing().any(|prize| elsewhere(prize.goal))),
            None => (lacks_win, missing().next().is_some()),
        };
        // A larger level has more places at which to stall, and each gets its share.
        let (rooms, latest) = (self.rooms_reached() as u64, self.explorer.found.latest);
        let is_a_script = |(_, it): (_, Landmark)| matches!(it.kind, LandmarkKind::ScriptBox | LandmarkKind::Terminal);
        let patience = match (lacks_win, lacks_prizes) {
            (true, _) => 6 * MILLION + rooms * rooms * MILLION / 2 + latest,
            (false, true) => 6 * MILLION + rooms * MILLION + latest,
            // A script that nobody has set off yet may lead to a softlock.
            (false, false) if self.expected.is_none() && self.explorer.stalls().any(is_a_script) => {
                MILLION + rooms * MILLION / 10
            }
            (false, false) => MILLION / 4 + rooms * MILLION / 50,
        };
        self.is_stuck || self.explorer.frames - latest > patience
    }

    /// Puts a finding on this exploration's targets, with a route that shows it, or else one to its room.
    pub fn own(&self, finding: Finding) -> Finding {
        let inputs = finding.inputs.or_else(|| self.route(Objective::Room(finding.room?)));
        let shown_on = finding.shown_on.or(inputs.as_ref().and(self.targets.last()).cloned());
        Finding { targets: self.targets.clone(), inputs, shown_on, ..finding }
    }

    /// What is proved to be out of reach.
    pub fn cuts(&self) -> Vec<Finding> {
        let about = |kind, cause: String, prize: Option<&PlacedPrize>| Finding {
            at: prize.map(|prize| prize.at),
            ..Finding::new(
                kind,
                Some(prize.map_or(self.explorer.start().world.scene.room, |prize| prize.room)),
                prize.map_or("the end".into(), PlacedPrize::name),
                cause + ".",
            )
        };
        let no_win = self.proof_of_no_win();
        let blamed = no_win.as_ref().and_then(|(_, prize)| Some(prize.as_ref()?.goal));
        let others = self.prizes.iter().filter(|prize| self.answer(prize) == Answer::No && Some(prize.goal) != blamed);
        let others = others.map(|prize| about(FindingKind::Unreachable, self.cut(prize), Some(prize)));
        // The place to mend is where the way is cut.
        let no_win = no_win.map(|(cause, prize)| match prize.map(|prize| self.nearest_room_in_reach(prize)) {
            Some(room) if prize.is_some_and(|prize| prize.room != room) => {
                Finding { room: Some(room), at: None, ..about(FindingKind::Unwinnable, cause, prize) }
            }
            _ => about(FindingKind::Unwinnable, cause, prize),
        });
        no_win.into_iter().chain(others).collect()
    }

    /// The problem of a level that was explored to the end with no win, and with no proof that there is none.
    pub fn probable_cut(&self) -> Option<Finding> {
        let stalls = self.stalls();
        let lacking = self.prizes.iter().find(|prize| prize.is_crewmate() && !self.has(prize.goal));
        let room = stalls.first().map(|stall| stall.room).or(lacking.map(|prize| prize.room));
        let cause = "A long search found no way to win.".into();
        let finding = Finding::new(FindingKind::ProbablyUnwinnable, room, "the end", cause);
        let ruled_out = stalls.first().filter(|stall| stall.ruled_out_from > 0).map(|stall| {
            format!(
                "From {} into room {}, the solver proves that no route of up to {} frames gets to {} without a death.",
                count(stall.ruled_out_from, "way"),
                self.loaded().level.describe_room(stall.room),
                Problem::DEFAULT_MAX_FRAMES,
                stall.before
            )
        });
        let details = [self.why_undecided(&stalls), tried(self.explorer.frames)].into_iter().chain(ruled_out).collect();
        let is_open = !self.has(Objective::Finish) && self.proof_of_no_win().is_none();
        (is_open && self.expected.is_none_or(|(win, _)| win)).then_some(Finding {
            details,
            is_proved: false,
            ..finding
        })
    }

    /// The trinkets of a level that was won and explored to the end, to which nothing even seems to lead.
    pub fn walled_in(&self) -> impl Iterator<Item = Finding> {
        let may_lead_to = |prize: &PlacedPrize, (region, landmark): (&Region, Landmark)| match landmark.kind {
            LandmarkKind::Door(door) => door.leads_to == prize.room || !self.has(Objective::Room(door.leads_to)),
            LandmarkKind::Trinket(number) => {
                region.id.room == prize.room && prize.goal == Objective::Trinket(number as u8)
            }
            LandmarkKind::Checkpoint | LandmarkKind::Crewmate(_) => false,
            _ => true,
        };
        let is_walled_in = move |prize: &&PlacedPrize| {
            self.answer(prize) == Answer::Undecided && !self.explorer.stalls().any(|stall| may_lead_to(prize, stall))
        };
        let is_searched = self.has(Objective::Finish) && self.expected.is_none();
        self.prizes.iter().filter(move |prize| is_searched && !prize.is_crewmate()).filter(is_walled_in).map(|prize| {
            let cause =
                format!("The {} seems to be walled in: not even a player who could fly gets to it.", prize.name());
            let finding = Finding::new(FindingKind::Unreachable, Some(prize.room), prize.name(), cause);
            Finding { at: Some(prize.at), details: vec![tried(self.explorer.frames)], is_proved: false, ..finding }
        })
    }

    /// What to call something that the exploring has stalled before, if getting to it could lead to anything new.
    fn obstacle(&self, kind: LandmarkKind) -> Option<&'static str> {
        Some(match kind {
            LandmarkKind::Door(Door { side, leads_to, .. }) if !self.has(Objective::Room(leads_to)) => match side {
                Side::Left => "the way out on the left",
                Side::Right => "the way out on the right",
                Side::Top => "the way out at the top",
                Side::Bottom => "the way out at the bottom",
            },
            LandmarkKind::WarpToken => "a warp token",
            LandmarkKind::Trinket(number) if !self.has(Objective::Trinket(number as u8)) => "a trinket",
            LandmarkKind::Crewmate(number) if !self.has(Objective::Crewmate(number as u8)) => "a crewmate",
            LandmarkKind::ScriptBox => "a script box",
            LandmarkKind::Terminal => "a terminal",
            _ => return None,
        })
    }

    /// All those things, with the nearest to a missing crewmate first.
    fn obstacles(&self) -> Vec<(&Region, Landmark)> {
        let mut all: Vec<_> = self.explorer.stalls().filter(|(_, it)| self.obstacle(it.kind).is_some()).collect();
        let lacking = self.prizes.iter().filter(|prize| prize.is_crewmate() && !self.has(prize.goal));
        let distance = |room| lacking.clone().map(|prize| rooms_between(room, prize.room)).min();
        all.sort_by_cached_key(|(it, _)| (distance(it.id.room), std::cmp::Reverse(self.explorer.work_in(it.id.room))));
        all
    }

    fn stalls(&self) -> Vec<Stall> {
        let named = self.obstacles().into_iter().filter_map(|(region, Landmark { kind, .. })| {
            Some(((region.id.room, self.obstacle(kind)?), self.questions.ruled_out(region.id.room, kind)))
        });
        let stall = |((room, before), ruled_out): ((RoomPos, &str), Vec<usize>)| Stall {
            room,
            before: before.into(),
            ruled_out_from: ruled_out.into_iter().min().unwrap_or(0),
        };
        grouped(named).into_iter().map(stall).collect()
    }

    fn why_undecided(&self, stalls: &[Stall]) -> String {
        let level = &self.loaded().level;
        let lacking: Vec<&PlacedPrize> =
            self.prizes.iter().filter(|prize| prize.is_crewmate() && !self.has(prize.goal)).collect();
        let lack = match lacking[..] {
            [] => "No route was found that comes to the end".into(),
            [one] => format!("No way was found to the crewmate in room {}", level.describe_room(one.room)),
            [first, ..] => format!(
                "No way was found to {}, such as the one in room {}",
                count(lacking.len(), "crewmate"),
                level.describe_room(first.room)
            ),
        };
        let named = stalls.iter().take(NAMED_STALLS);
        let named: Vec<String> =
            named.map(|stall| format!("before {} in room {}", stall.before, level.describe_room(stall.room))).collect();
        match named.is_empty() {
            true => format!("{lack}, and no room that was reached shows another way on."),
            false => format!("{lack}. The exploring stalled {}.", named.join("; ")),
        }
    }

    pub fn attempt(&self, target: &Target) -> Attempt {
        let prizes = |of_crew: bool| {
            let chosen = self.prizes.iter().filter(|prize| prize.is_crewmate() == of_crew);
            let told = |prize: &PlacedPrize| Prize {
                room: prize.room,
                at: prize.at,
                reachable: self.answer(prize),
                inputs: self.route(prize.goal),
            };
            chosen.map(told).collect()
        };
        let stalls = self.stalls();
        let (winnable, why) = match self.proof_of_no_win() {
            _ if self.has(Objective::Finish) => (Answer::Yes, None),
            Some((cause, _)) => (Answer::No, Some(cause + ".")),
            None => (Answer::Undecided, Some(self.why_undecided(&stalls))),
        };
        let coverage = self.explorer.found.tiles.iter().map(|(room, tiles)| (*room, tiles.iter().copied().collect()));
        let [situations_decided, situations] = self.softlocks.as_ref().map_or([0; 2], Softlocks::tally);
        Attempt {
            target: target.clone(),
            winnable,
            inputs: self.route(Objective::Finish),
            why,
            rooms_reached: self.rooms_reached(),
            crewmates: prizes(true),
            trinkets: prizes(false),
            stalls,
            frames_played: self.explorer.frames,
            situations,
            situations_decided,
            assumes: Vec::new(),
            is_cut_short: false,
            is_excused: self.expected.is_some_and(|(win, _)| !win),
            coverage: Arc::new(coverage.collect()),
        }
    }
}
