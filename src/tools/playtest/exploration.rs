//! The exploring of a level for some targets that play alike, and what it and the proof say of each goal.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::mending::Mending;
use super::result::Answer;
use super::scripts::Scripts;
use super::softlocks::{Softlocks, WorkByRoom};
use super::stalls::Questions;
use crate::base::geometry::{Point, RoomPos};
use crate::base::words::{count, list};
use crate::formats::record::FindingKind;
use crate::game::LoadedLevel;
use crate::game::keys::{Inputs, Keys};
use crate::game::level::Level;
use crate::game::level::thing::Thing;
use crate::game::target::Target;
use crate::search::explore::Explorer;
use crate::search::explore::discoveries::Objective;
use crate::search::rooms::doors::{Landmark, LandmarkKind};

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
    /// Its place among the room's things, if it is one.
    pub index: Option<usize>,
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
            Some(Self { goal, room: room.position, index: Some(index), at: thing.area().corner() })
        });
        let gift = |(number, room, at)| Self { goal: Objective::Trinket(number), room, index: None, at };
        placed.chain(level.gifted_trinket().map(gift)).collect()
    }

    pub fn is_crewmate(&self) -> bool {
        matches!(self.goal, Objective::Crewmate(_))
    }

    pub fn name(&self) -> String {
        format!("{} at {}", if self.is_crewmate() { "crewmate" } else { "trinket" }, self.at)
    }
}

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
    pub questions: Questions,
    mending: Option<Mending>,
    /// What the last win that it took up had taken. A room is no easier for having been got through on another version.
    work_elsewhere: WorkByRoom,
    pub contradictions: Vec<String>,
}

pub(super) fn rooms_between(a: RoomPos, b: RoomPos) -> u32 {
    a.x.abs_diff(b.x) + a.y.abs_diff(b.y)
}

impl Exploration {
    pub fn new(targets: Vec<Target>, explorer: Explorer, scripts: Scripts) -> Self {
        // A tower is one room under many numbers, so a pickup can be placed more than once.
        let mut prizes = PlacedPrize::all(&explorer.loaded().level);
        prizes.sort_by_key(|prize| prize.goal);
        prizes.dedup_by_key(|prize| prize.goal);
        let (reach, expected, is_stuck, softlocks, questions, mending, work_elsewhere, contradictions) =
            Default::default();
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
            mending,
            work_elsewhere,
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
            let touched =
                placed.filter(|prize| prize.index.is_none_or(|index| reach.touched.contains(&(prize.room, index))));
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
        let found = || self.explorer.found.goals.get(&goal).map(|path| path.inputs());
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
    pub fn nearest_room_in_reach(&self, prize: &PlacedPrize) -> RoomPos {
        let rooms = self.reach.iter().flat_map(|reach| reach.rooms.iter().copied());
        rooms.min_by_key(|&room| rooms_between(room, prize.room)).unwrap_or(prize.room)
    }

    /// Why a prize that is cut off cannot be reached.
    pub fn cut(&self, prize: &PlacedPrize) -> String {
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

    /// Tries another version's win, and starts to mend it if it fails here.
    pub fn take_up(&mut self, win: &[Keys], winner: &Self, most_bytes: usize) {
        self.explorer.follow(win);
        self.work_elsewhere = winner.work_by_room();
        let (loaded, start) = (winner.loaded().clone(), winner.explorer.start().clone());
        self.mending = self.seeks_a_win().then(|| Mending::new(win, loaded, start, most_bytes));
    }

    pub fn work_by_room(&self) -> WorkByRoom {
        let work = |room| self.explorer.work_in(room).max(self.work_elsewhere.get(&room).copied().unwrap_or(0));
        self.explorer.found.tiles.keys().chain(self.work_elsewhere.keys()).map(|&room| (room, work(room))).collect()
    }

    pub fn seeks_a_win(&self) -> bool {
        !self.has(Objective::Finish) && !self.targets.is_empty() && self.proof_of_no_win().is_none()
    }

    /// Plays about this many frames. `most_bytes` is for each search beside the explorer's own.
    pub fn work(&mut self, frames: u64, has_explored: bool, most_bytes: usize) {
        self.mending = self.mending.take().filter(|_| !self.has(Objective::Finish));
        if self.mending.as_mut().is_some_and(|mending| mending.work(&mut self.explorer, frames)) {
            return;
        }
        if self
            .proof_due()
            .is_some_and(|rooms| has_explored || self.explorer.frames >= rooms as u64 * FRAMES_A_FLOODED_ROOM)
        {
            self.try_the_proof();
        }
        let win = (self.softlocks.is_none() && self.seeks_softlocks()).then(|| self.route(Objective::Finish)).flatten();
        if let Some(win) = win {
            self.softlocks =
                Some(Softlocks::new(&self.explorer, &self.scripts, win.frames(), self.work_by_room(), most_bytes));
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

    /// Whether the mending, the proof and the search for softlocks are all over.
    pub fn has_checked(&self) -> bool {
        let is_done = |softlocks: &Softlocks| softlocks.is_done(&self.explorer);
        !self.mending.as_ref().is_some_and(Mending::is_under_way)
            && self.proof_due().is_none()
            && (!self.seeks_softlocks() || self.softlocks.as_ref().is_some_and(is_done))
    }

    /// Whether to stop exploring. `elsewhere` says whether another exploration has reached a goal.
    pub fn has_explored(&self, elsewhere: impl Fn(Objective) -> bool) -> bool {
        const MILLION: u64 = 1_000_000;
        let missing = || self.prizes.iter().filter(|prize| self.answer(prize) == Answer::Undecided);
        let trinkets = self.prizes.iter().filter(|prize| !prize.is_crewmate() && self.has(prize.goal)).count();
        let (lacks_win, lacks_prizes) = match self.expected {
            Some((win, wanted)) => (self.seeks_a_win() && win, trinkets < wanted),
            // The exploration that is only compared with need not find what no other can.
            None if self.targets.is_empty() => (false, missing().any(|prize| elsewhere(prize.goal))),
            None => (self.seeks_a_win(), missing().next().is_some()),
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
}
