//! Asks the solver about one room at a time, where the exploring has stalled before something that the flood allows.
//!
//! The solver starts from a state in which play came into the room. It finds a way on, which the explorer then follows,
//! or proves that there is none from there, or runs out of work.

use crate::base::geometry::RoomPos;
use crate::game::State;
use crate::game::keys::Keys;
use crate::game::world::World;
use crate::search::core::budget::Stop;
use crate::search::core::problem::{Goal, Problem, Waypoint};
use crate::search::explore::Explorer;
use crate::search::explore::cells::{idle_keys, is_held};
use crate::search::explore::discoveries::Lock;
use crate::search::explore::region::Region;
use crate::search::rooms::doors::{Landmark, LandmarkKind};
use crate::search::{Answer, Options, Search};

/// The frames of play that a room has had before the solver is asked about it.
const FAIR_TRY: u64 = 300_000;
/// The most work for one question.
const WORK: u64 = 1_000_000;
/// The explorer plays this many frames for each unit of the solver's work.
const SHARE: u64 = 10;
/// A touch acts a frame or two later, and what it starts is waited out for up to this long.
const AFTER_A_TOUCH: std::ops::Range<usize> = 3..3000;

#[derive(Debug)]
struct Question {
    room: RoomPos,
    about: LandmarkKind,
    /// How many ways into the room have been tried, and from how many it is proved that there is no way on.
    tries: usize,
    ruled_out: usize,
    has_a_route: bool,
}

#[derive(Debug, Default)]
pub(super) struct Questions {
    all: Vec<Question>,
    work: u64,
}

impl Questions {
    pub fn is_due(&self, explorer: &Explorer) -> bool {
        // The solver does not count what a frame costs on which a script never yields.
        let has_runaways = explorer.found.locks.keys().any(|(_, lock)| *lock == Lock::NeverYields);
        explorer.frames > SHARE * (self.work + FAIR_TRY) && !has_runaways
    }

    fn find(&self, room: RoomPos, about: LandmarkKind) -> Option<usize> {
        self.all.iter().position(|question| (question.room, question.about) == (room, about))
    }

    /// The ways into a room from which the solver has ruled something out.
    pub fn ruled_out(&self, room: RoomPos, about: LandmarkKind) -> usize {
        self.find(room, about).map_or(0, |index| self.all[index].ruled_out)
    }

    /// Asks about the first of the stalls that have been asked about least. Returns a route from the level's start.
    pub fn ask(&mut self, explorer: &Explorer, stalls: &[(&Region, Landmark)], most_bytes: usize) -> Option<Vec<Keys>> {
        self.work += WORK / 20;
        let open = stalls.iter().filter_map(|&(region, landmark)| {
            let known = self.find(region.id.room, landmark.kind).map(|index| &self.all[index]);
            let tries = known.map_or(0, |question| question.tries);
            let is_open = tries < region.entries.len() && known.is_none_or(|question| !question.has_a_route);
            let is_fit = landmark.kind != LandmarkKind::Terminal && explorer.work_in(region.id.room) >= FAIR_TRY;
            (is_open && is_fit).then_some((tries, region, landmark))
        });
        let (tries, region, Landmark { kind: about, area, .. }) = open.min_by_key(|(tries, ..)| *tries)?;
        let (room, entry) = (region.id.room, &region.entries[tries]);
        let goal = match about {
            LandmarkKind::Door(door) => Waypoint::room(door.leads_to),
            _ => Waypoint { area: Some(area), ..Waypoint::room(room) },
        };
        let mut state = State { world: World::clone(&entry.world), player: entry.player };
        let problem = Problem { within: vec![room], ..Problem::new(Goal::At(goal)) };
        let options = Options { most_bytes, is_parallel: true, ..Options::default() };
        let mut search = Search::new(&explorer.params.context.tables, state.clone(), problem, options);
        while search.best().is_none() && search.statistics().work < WORK && !search.advance(1) {}
        let Answer { route, stop, avoided, statistics, .. } = search.answer(Stop::Work);
        self.work += statistics.work;

        let index = self.find(room, about).unwrap_or_else(|| {
            self.all.push(Question { room, about, tries: 0, ruled_out: 0, has_a_route: false });
            self.all.len() - 1
        });
        let question = &mut self.all[index];
        (question.tries, question.has_a_route) = (tries + 1, route.is_some());
        question.ruled_out += usize::from(route.is_none() && stop.is_none() && avoided.is_empty());

        let (loaded, mut route) = (explorer.loaded(), route?);
        route.iter().for_each(|&keys| _ = loaded.step(&mut state, keys));
        for waited in 0..AFTER_A_TOUCH.end {
            if waited >= AFTER_A_TOUCH.start && !is_held(&state.world) {
                break;
            }
            route.push(idle_keys(&state.world, &state.player));
            loaded.step(&mut state, route[route.len() - 1]);
        }
        Some(entry.path.then(&route).keys())
    }
}
