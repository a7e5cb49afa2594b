//! The places at which a level goes wrong for a player who has done nothing odd.

use rustc_hash::FxHashMap;

use super::lane::{Lane, Placed};
use super::result::Finding;
use crate::base::geometry::{PLAYER_BOX, Point, RoomPos};
use crate::formats::intent::Kind;
use crate::game::keys::{Inputs, Keys};
use crate::game::level::thing::Thing;
use crate::game::player::DEATH_FRAMES;
use crate::game::script::state::ScriptId;
use crate::game::world::Respawn;
use crate::game::{Death, Event};
use crate::search::core::path::Path;
use crate::search::explore::cells::is_held;
use crate::search::explore::discoveries::{Lock, Objective, Revival};

/// The route of a finding goes on for this long, so that whoever plays it sees what happens.
const SHOWN_FRAMES: usize = 4 * DEATH_FRAMES as usize;

fn and_wait(trail: &Path) -> Option<Inputs> {
    Some(trail.then(&[Keys::NONE; SHOWN_FRAMES]).inputs())
}

/// The checkpoint that a respawn belongs to, if it is not the start, and what to call it.
fn checkpoint_of(lane: &Lane, respawn: &Respawn) -> (Point, String) {
    let things = lane.rules().level.room(respawn.room).into_iter().flat_map(|room| &room.things);
    let mut places = things.filter_map(|thing| match thing {
        Thing::Checkpoint { at, id, .. } if *id == respawn.checkpoint => Some(*at),
        _ => None,
    });
    let start = lane.explorer.start().world.scene.respawn;
    let other = if (start.room, start.at) == (respawn.room, respawn.at) { "start" } else { "respawn point" };
    places.next().map_or((respawn.at + PLAYER_BOX.corner(), other.into()), |at| (at, format!("checkpoint at {at}")))
}

fn bad_start(lane: &Lane) -> Option<Finding> {
    let (rules, start) = (lane.rules(), lane.explorer.start());
    // A start that dips a pixel into the floor or a spike's edge is put right by the first frame.
    let mut state = start.clone();
    let step = rules.step(&mut state, Keys::NONE);
    // Makers hide the player in a wall for an opening script, which then moves them.
    let mut later = state.clone();
    let opens_with_script = (0..3).any(|_| {
        rules.step(&mut later, Keys::NONE);
        is_held(&later.world)
    });
    let cause = match step.death {
        Some(Death::Spikes) => "The player starts on spikes, and dies on the first frame.",
        _ if opens_with_script => return None,
        _ if rules.stage(state.world.scene.stage).walls(false).touch(state.player.area()) => {
            "The player starts inside a wall, and is pushed through it."
        }
        _ => return None,
    };
    let finding = Finding::new(Kind::BadStart, Some(start.world.scene.room), "start", cause.into());
    Some(Finding { at: Some(start.player.area().corner()), inputs: and_wait(&Path::default()), ..finding })
}

fn death_loops(lane: &Lane) -> impl Iterator<Item = Finding> {
    lane.explorer.found.death_loops.iter().map(|found| {
        let (at, name) = checkpoint_of(lane, &found.respawn);
        let killer = match found.killer {
            Death::Enemy { .. } => "an enemy",
            _ => "spikes",
        };
        let cause =
            format!("After a death, the {name} sends the player into {killer} on every respawn, whatever is pressed.");
        Finding {
            at: Some(at),
            inputs: and_wait(&found.trail),
            ..Finding::new(Kind::DeathLoop, Some(found.respawn.room), name, cause)
        }
    })
}

/// Checkpoints from which it is proved that a crewmate who is still missing cannot be reached.
fn dead_ends(lane: &Lane) -> Vec<Finding> {
    if !lane.has(Objective::Finish) {
        return Vec::new();
    }
    let level = &lane.rules().level;
    let crew = || {
        lane.prizes.iter().filter_map(|prize| {
            if let Objective::Crewmate(number) = prize.goal { Some((1u128 << number, prize)) } else { None }
        })
    };
    let everyone = crew().fold(0, |all, (bit, _)| all | bit);
    // For each checkpoint, the crew that are not proved out of its reach. They spare most floods the whole level.
    let mut in_reach: FxHashMap<(RoomPos, i32), u128> = FxHashMap::default();
    let mut lost = Vec::new();
    for revival in lane.explorer.found.revivals.iter().rev() {
        let respawn = revival.state.world.scene.respawn;
        let (needed, mut found) =
            (everyone & !lane.scripts.relevant.inventory(level, &revival.state.world.progress).crew, 0);
        let reach = lane.explorer.map.reach(&revival.state, |room, thing| {
            found |= match *thing {
                Thing::Checkpoint { id, .. } => in_reach.get(&(room, id)).copied().unwrap_or(0),
                _ => crew()
                    .find(|(_, prize)| (prize.room, prize.at) == (room, thing.area().corner()))
                    .map_or(0, |(bit, _)| bit),
            };
            needed & !found != 0 && lane.scripts.is_tame(thing)
        });
        *in_reach.entry((respawn.room, respawn.checkpoint)).or_default() |=
            if reach.is_some() { found } else { found | needed };
        let is_loop =
            lane.explorer.found.death_loops.iter().any(|known| known.respawn.checkpoint == respawn.checkpoint);
        if reach.is_some() && !is_loop {
            lost.extend(crew().find(|(bit, _)| needed & !found & bit != 0).map(|(_, prize)| (revival, prize)));
        }
    }
    // All that lies beyond one point of no return is one finding.
    lost.sort_by_key(|(revival, prize)| (prize.goal, revival.trail.frames()));
    lost.dedup_by_key(|(_, prize)| prize.goal);
    let finding = |(revival, prize): (&Revival, &Placed)| {
        let respawn = &revival.state.world.scene.respawn;
        let (at, name) = checkpoint_of(lane, respawn);
        let cause = format!(
            "A player who touches the {name} before rescuing the crewmate in room {} can never get there, and so cannot win.",
            level.describe_room(prize.room)
        );
        Finding {
            at: Some(at),
            inputs: Some(revival.trail.inputs()),
            ..Finding::new(Kind::DeadEnd, Some(respawn.room), name, cause)
        }
    };
    lost.into_iter().map(finding).collect()
}

fn overflows(lane: &Lane) -> impl Iterator<Item = Finding> {
    let rules = lane.rules();
    let rooms = rules.level.rooms().map(|room| room.position);
    rooms.filter(|&room| rules.overflows(rules.stage_at(room))).map(|room| {
        let cause = "The room has more entities, spikes or special tiles than 2.2 and earlier have memory for, and may crash them.";
        Finding { is_problem: lane.has(Objective::Room(room)), ..Finding::new(Kind::Overflow, Some(room), "the room", cause.into()) }
    })
}

fn lock(lane: &Lane, (script, lock): (ScriptId, Lock), (room, trail): (RoomPos, &Path), effect: &str) -> Finding {
    let name = lane.rules().describe_script(script);
    let cause = match lock {
        Lock::NeverYields => format!("The {name} goes round for ever with no delay, {effect}."),
        Lock::NeverEnds => format!("Once the {name} has begun, the player never gets control back."),
    };
    Finding { inputs: and_wait(trail), ..Finding::new(Kind::ScriptHang, Some(room), name, cause) }
}

fn locks(lane: &Lane) -> impl Iterator<Item = Finding> {
    lane.explorer
        .found
        .locks
        .iter()
        .map(|(&key, (room, trail))| lock(lane, key, (*room, trail), "until the game stops it"))
}

fn events(lane: &Lane) -> impl Iterator<Item = Finding> {
    lane.explorer.found.events.iter().filter_map(|(&event, (room, trail))| {
        let what = lane.rules().describe(event);
        let (kind, cause) = match event {
            // It takes a pixel and a frame that only a search comes across.
            Event::WarpWhileLeaving => return None,
            // The explorer pressed Enter a moment too late.
            Event::Menu(_) if trail.inputs().frames().last().is_some_and(|keys| keys.has(Keys::ENTER)) => return None,
            Event::Script { because: Event::OVERFLOWS_ENTITIES, .. } => {
                (Kind::Overflow, format!("Play meets {what}, and may crash it."))
            }
            Event::Hang(script) => {
                return Some(lock(lane, (script, Lock::NeverYields), (*room, trail), "and so hangs the game"));
            }
            _ => (
                Kind::Unmodelled,
                format!("Play meets {what}. v6hit does not model that, so nothing past it was tested."),
            ),
        };
        Some(Finding { inputs: Some(trail.inputs()), ..Finding::new(kind, Some(*room), what, cause) })
    })
}

pub(super) fn of(lane: &Lane) -> Vec<Finding> {
    let all = bad_start(lane).into_iter().chain(death_loops(lane)).chain(dead_ends(lane));
    all.chain(overflows(lane)).chain(locks(lane)).chain(events(lane)).collect()
}
