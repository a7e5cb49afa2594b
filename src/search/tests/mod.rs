//! The rooms and the helpers that the search's tests share.

mod answers;
mod bounds;

use proptest::prelude::*;

use super::core::problem::{Goal, Item, Waypoint};
use super::*;
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::LoadedLevel;
use crate::game::level::start::Start;
use crate::game::testing::{Arena, cases, room_text};

/// As [`cases`], for a test that must fail if it skips more cases than it checks.
pub(super) fn mostly_checked(count: u32) -> ProptestConfig {
    ProptestConfig { max_global_rejects: cases(count).cases, ..cases(count) }
}

fn play(arena: &Arena) -> (Arc<Tables>, State) {
    let (loaded, start) = arena.play();
    (Tables::new(Arc::new(loaded)), start)
}

/// A context whose parts never pause.
pub(super) fn context(tables: &Arc<Tables>, start: &State, problem: Problem) -> Arc<Context> {
    let (cursor, budget) = (Cursor::begin(&tables.loaded, &problem, start.clone()).0, Budget::new(usize::MAX));
    budget.allow(u64::MAX);
    Arc::new(Context::new(tables.clone(), problem, cursor, budget, false))
}

pub(super) fn to_the_end<T>(task: impl Future<Output = Result<T, Stop>>) -> T {
    Budget::default().finish(task).unwrap()
}

/// The states that `keys` pass through, until they would end a branch of the search.
fn walk(loaded: &LoadedLevel, start: &State, keys: &[Keys], allows_deaths: bool) -> Vec<State> {
    let mut state = start.clone();
    let states = keys.iter().map_while(|&keys| {
        let step = loaded.step(&mut state, keys);
        (step.event.is_none() && (allows_deaths || !state.player.is_dead())).then(|| state.clone())
    });
    states.collect()
}

fn at(place: Point) -> Problem {
    Problem::new(Goal::At(area(Rect::sized(place, 1, 1))))
}

impl Search {
    fn finish(mut self, work: u64) -> Answer {
        self.advance(work);
        self.answer(Stop::Work)
    }
}

fn area(area: Rect) -> Waypoint {
    Waypoint { area: Some(area), ..Waypoint::room(RoomPos::default()) }
}

fn solve(tables: &Arc<Tables>, start: &State, problem: &Problem) -> Answer {
    let answer = Search::new(tables, start.clone(), problem.clone(), Options::default()).finish(100_000_000);
    assert_eq!(answer.stop, None);
    answer
}

/// A corridor with a floor at y 200 and a ceiling at y 160, closed at both ends.
fn corridor(things: &str) -> (Arc<Tables>, State) {
    let walls = [(Rect::new(0, 19, 40, 7), '#'), (Rect::new(1, 20, 38, 5), '.')];
    play(&Arena::new(room_text(&walls, things), 20, 177))
}

/// An open corridor through a row of rooms, with the start 30 frames from the first door.
pub(super) fn hall(rooms: i32) -> (Arc<Tables>, State) {
    let tiles = room_text(&[(Rect::new(0, 19, 40, 7), '#'), (Rect::new(0, 20, 40, 5), '.')], "");
    let text: String = (0..rooms).map(|x| tiles.replace("v6hit room 1", &format!("room {x},0"))).collect();
    play(&Arena::new(format!("v6hit room 1\n{text}"), 140, 177))
}

fn beyond(x: i32) -> Problem {
    Problem::new(Goal::At(area(Rect::new(x, 0, 100, 240))))
}

/// The corridor, with the scripts of the generated worlds.
fn scripted(things: &str) -> (Arc<Tables>, State) {
    let walls = [(Rect::new(0, 19, 40, 7), '#'), (Rect::new(1, 20, 38, 5), '.'), (Rect::new(0, 10, 40, 1), '#')];
    super::soundness::worlds::play(&Arena::new(room_text(&walls, things), 20, 177))
}

/// From the start to a trinket at the far end, and back.
fn fetching_the_trinket() -> Problem {
    let via = vec![Waypoint { touching: Some(Item::Trinket), ..Waypoint::room(RoomPos::default()) }];
    Problem { via, allows_deaths: true, ..Problem::new(Goal::At(area(Rect::new(0, 0, 22, 240)))) }
}
