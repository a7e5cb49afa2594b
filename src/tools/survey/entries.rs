//! The ways into a room that a player can really arrive with.
//!
//! Each is found by playing the room next door, from a standstill, and comes with the inputs that lead to it.

use serde::Serialize;

use super::doors::{Door, Side, doors};
use crate::base::geometry::{PLAYER_BOX, Point, RoomPos};
use crate::game::LoadedLevel;
use crate::game::edges::IN_ROOM;
use crate::game::keys::{Inputs, Keys};
use crate::game::level::start::{Start, Velocity};
use crate::game::player::{LONG_HOLD, Player};
use crate::search::core::random_play::RandomPlayer;

const ATTEMPTS: usize = 3000;
const LONGEST_RUN_UP: usize = 90;

/// How to get to an entry from the room next door.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct RunUp {
    pub room: RoomPos,
    pub at: Point,
    pub flipped: bool,
    /// Only a room with nothing to stand on is started in motion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub velocity: Option<[f32; 2]>,
    pub inputs: Inputs,
}

pub(crate) struct Entry {
    pub start: Start,
    /// `None` where the level does not hold the room next door.
    pub run_up: Option<RunUp>,
}

/// Standing on each floor and ceiling, or else falling in from above and below.
fn beginnings(loaded: &LoadedLevel, room: RoomPos) -> Vec<Start> {
    let stage = loaded.stage(loaded.stage_at(room));
    let is_wall = |at: Point| stage.walls(false).touch(PLAYER_BOX.moved(at));
    let is_safe = |at: &Point| at.x % 5 == 0 && !is_wall(*at) && !stage.spikes.touch(PLAYER_BOX.moved(*at));
    let stances = IN_ROOM.points().filter(is_safe).flat_map(|at| [(at, false), (at, true)]);
    let standing = stances.filter(|&(at, flipped)| is_wall(at + Point::new(0, if flipped { -1 } else { 1 })));
    let starts: Vec<Start> = standing
        .map(|(at, flipped)| Start { room: Some(room.to_string()), at: Some(at), flipped, ..Start::default() })
        .collect();
    let shafts = || doors(loaded, room).into_iter().filter(|door| matches!(door.side, Side::Top | Side::Bottom));
    if starts.is_empty() { shafts().flat_map(|door| door.ways_in(room, 8)).collect() } else { starts }
}

/// Plays at random from the room behind a door, and keeps what comes through it.
fn arrivals(loaded: &LoadedLevel, room: RoomPos, door: &Door) -> Vec<(Player, RunUp)> {
    let starts = beginnings(loaded, door.leads_to);
    let inwards = [Keys::RIGHT, Keys::LEFT, Keys::NONE, Keys::NONE][door.side as usize];
    let mut random = fastrand::Rng::with_seed(1);
    let attempt = |_| {
        let start = random.choice(&starts)?;
        let (mut state, mut keys) = (loaded.begin(start).ok()?, Vec::new());
        let mut hands = RandomPlayer::aiming(&mut random);
        while state.world.scene.room == door.leads_to {
            let advice = inwards.with(Keys::FLIP, random.u8(..7) == 0);
            keys.push(hands.keys(&mut random, &state.player, || Some(advice)));
            let step = loaded.step(&mut state, *keys.last()?);
            (!state.player.is_dead() && step.event.is_none() && keys.len() < LONGEST_RUN_UP).then_some(())?;
        }
        let velocity = start.velocity.map(|velocity| [velocity.x, velocity.y]);
        let run_up = RunUp {
            room: door.leads_to,
            at: start.at?,
            flipped: start.flipped,
            velocity,
            inputs: keys.into_iter().collect(),
        };
        (state.world.scene.room == room && door.admits(state.player.at)).then_some((state.player, run_up))
    };
    (0..ATTEMPTS).filter_map(attempt).collect()
}

/// The real arrival that is most like each of the door's ways in, where one is within half a step of it.
pub(crate) fn entries(loaded: &LoadedLevel, room: RoomPos, door: &Door, step: usize) -> Vec<Entry> {
    let ideals = door.ways_in(room, step);
    if loaded.dead_end_at(door.leads_to).is_some() {
        return ideals.into_iter().map(|start| Entry { start, run_up: None }).collect();
    }
    let arrivals = arrivals(loaded, room, door);
    let mut entries: Vec<Entry> = Vec::new();
    for ideal in ideals {
        let (at, speed) = (ideal.at.unwrap_or_default(), ideal.velocity.unwrap_or_default());
        let is_like = |player: &Player| {
            let offset = player.at - at;
            player.flipped == ideal.flipped
                && player.pull == player.gravity()
                && offset.x.abs().max(offset.y.abs()) <= step as i32 / 2 + 10
        };
        let unlikeness = |(player, run_up): &&(Player, RunUp)| {
            let slower = (player.vx - speed.x).abs() + (player.vy - speed.y).abs();
            (
                (player.at - at).length_squared() + (8.0 * slower * slower) as i64,
                run_up.inputs.runs().count(),
                run_up.inputs.len(),
            )
        };
        let Some((player, run_up)) = arrivals.iter().filter(|(player, _)| is_like(player)).min_by_key(unlikeness)
        else {
            continue;
        };
        let keys = run_up.inputs.frames();
        let start = Start {
            at: Some(player.at),
            facing: Some(player.facing),
            velocity: Some(Velocity { x: player.vx, y: player.vy }),
            held: keys[keys.len().saturating_sub(LONG_HOLD.into())..].iter().copied().collect(),
            ..ideal
        };
        if entries.iter().all(|entry| entry.start != start) {
            entries.push(Entry { start, run_up: Some(run_up.clone()) });
        }
    }
    entries
}
