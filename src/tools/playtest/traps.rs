//! The places at which a level goes wrong for a player who has done nothing odd.

use super::blame::{Change, IrreversibleStep};
use super::exploration::Exploration;
use super::result::{Finding, tried};
use super::softlocks::{Evidence, Softlock};
use crate::base::geometry::{PLAYER_BOX, Point, RoomPos};
use crate::base::words::count;
use crate::formats::record::FindingKind;
use crate::game::keys::{Inputs, Keys};
use crate::game::level::thing::Thing;
use crate::game::player::DEATH_FRAMES;
use crate::game::script::state::ScriptId;
use crate::game::world::Respawn;
use crate::game::{Death, Event};
use crate::search::core::path::Path;
use crate::search::explore::cells::is_held;
use crate::search::explore::discoveries::{Lock, Objective};
use crate::tools::audit::ScriptLine;

/// The route of a finding goes on for this long, so that whoever plays it sees what happens.
const SHOWN_FRAMES: usize = 4 * DEATH_FRAMES as usize;

fn and_wait(path: &Path) -> Option<Inputs> {
    Some(path.then(&[Keys::NONE; SHOWN_FRAMES]).inputs())
}

/// The checkpoint that a respawn belongs to, if it is not the start, and what to call it.
fn checkpoint_of(exploration: &Exploration, respawn: &Respawn) -> (Point, String) {
    let things = exploration.loaded().level.room(respawn.room).into_iter().flat_map(|room| &room.things);
    let mut places = things.filter_map(|thing| match thing {
        Thing::Checkpoint { at, id, .. } if *id == respawn.checkpoint => Some(*at),
        _ => None,
    });
    let start = exploration.explorer.start().world.scene.respawn;
    let other = if (start.room, start.at) == (respawn.room, respawn.at) { "start" } else { "respawn point" };
    places.next().map_or((respawn.at + PLAYER_BOX.corner(), other.into()), |at| (at, format!("checkpoint at {at}")))
}

fn bad_start(exploration: &Exploration) -> Option<Finding> {
    let (loaded, start) = (exploration.loaded(), exploration.explorer.start());
    // A start that dips a pixel into the floor or a spike's edge is put right by the first frame.
    let mut state = start.clone();
    let step = loaded.step(&mut state, Keys::NONE);
    // Makers hide the player in a wall for an opening script, which then moves them.
    let mut later = state.clone();
    let opens_with_script = (0..3).any(|_| {
        loaded.step(&mut later, Keys::NONE);
        is_held(&later.world)
    });
    let cause = match step.death {
        Some(Death::Spikes) => "The player starts on spikes, and dies on the first frame.",
        _ if opens_with_script => return None,
        _ if loaded.stage(state.world.scene.stage).walls(false).touch(state.player.area()) => {
            "The player starts inside a wall, and is pushed through it."
        }
        _ => return None,
    };
    let finding = Finding::new(FindingKind::BadStart, Some(start.world.scene.room), "start", cause.into());
    Some(Finding { at: Some(start.player.area().corner()), inputs: and_wait(&Path::default()), ..finding })
}

fn death_loops(exploration: &Exploration) -> impl Iterator<Item = Finding> {
    exploration.explorer.found.death_loops.iter().map(|found| {
        let (at, name) = checkpoint_of(exploration, &found.respawn);
        let killer = match found.killer {
            Death::Enemy { .. } => "an enemy",
            _ => "spikes",
        };
        let cause =
            format!("After a death, the {name} sends the player into {killer} on every respawn, whatever is pressed.");
        Finding {
            at: Some(at),
            inputs: and_wait(&found.path),
            ..Finding::new(FindingKind::DeathLoop, Some(found.respawn.room), name, cause)
        }
    })
}

fn softlock(exploration: &Exploration, Softlock { blame, evidence, path, lost }: &Softlock) -> Finding {
    let (loaded, level) = (exploration.loaded(), &exploration.loaded().level);
    let (at, checkpoint) = checkpoint_of(
        exploration,
        if let IrreversibleStep::TouchesCheckpoint(respawn) = &blame.step { respawn } else { &blame.respawn },
    );
    let line = blame.change.and_then(|Change { script, flag, .. }| {
        let (flag, is_on) = flag?;
        Some(ScriptLine::new(level, script, *exploration.scripts.flag_lines.get(&(flag, is_on, script))?))
    });
    let script = blame.change.map(|change| loaded.describe_script(change.script));
    let after = script.as_ref().map_or(String::new(), |script| format!(" after the {script} has run"));
    let step = match (blame.step, &script) {
        (IrreversibleStep::TouchesCheckpoint(_), _) => format!("touches the {checkpoint}"),
        (IrreversibleStep::LeavesRoom, _) => format!("leaves the room{after}"),
        (IrreversibleStep::DiesElsewhere, _) => format!("dies outside their checkpoint's room{after}"),
        (IrreversibleStep::SavesAndQuits, _) => format!("saves, quits and continues{after}"),
        (IrreversibleStep::ChangesProgress, Some(script)) => format!("sets off the {script}"),
        (IrreversibleStep::ChangesProgress, None) => format!("comes back at the {checkpoint}"),
    };
    let loss = lost.map_or("finish".into(), |room| format!("reach the crewmate in room {}", level.describe_room(room)));
    let cause = match evidence {
        Evidence::Proved => format!("A player who {step} can never {loss}, and so cannot win."),
        Evidence::Tried(_) => format!("A player who {step} probably cannot {loss} any more, and so cannot win."),
    };
    let advice = match (blame.change, &line) {
        (Some(Change { changes_room: true, flag: Some((flag, _)), .. }), Some(line)) => format!(
            "What the script does to the room is undone when the room is loaded again, but flag {flag}, which line {} \
             changes, is not. Let the script do it each time.",
            line.line
        ),
        (Some(_), _) if blame.step == IrreversibleStep::SavesAndQuits => {
            "A save keeps the flags, and forgets what a script has done to a room. Let the script do it each time."
                .into()
        }
        (Some(Change { flag: Some((flag, is_on)), .. }), Some(line)) => {
            format!(
                "Line {} turns flag {flag} {}, and nothing in reach undoes that.",
                line.line,
                if is_on { "on" } else { "off" }
            )
        }
        _ => "A death now leads back only to there. Add a way back, or take the checkpoint away.".into(),
    };
    let ((frame, room), end) = (blame.last_chance, path.frames());
    let last_chance = format!(
        "Its inputs take {}. The last on which the player can still win is frame {frame}, in room {}.",
        count(end, "frame"),
        level.describe_room(room)
    );
    let tried = if let Evidence::Tried(frames) = evidence { Some(tried(*frames)) } else { None };
    let (room, at) = match (blame.step, blame.change) {
        (_, Some(change)) => {
            let mut things = level.room(change.room).into_iter().flat_map(|room| &room.things);
            let is_trigger =
                |thing: &&Thing| thing.script_name().is_some_and(|name| loaded.program().own(name) == change.script);
            (change.room, things.find(is_trigger).map(|thing| thing.area().corner()))
        }
        (IrreversibleStep::TouchesCheckpoint(respawn), None) => (respawn.room, Some(at)),
        _ => (blame.respawn.room, Some(at)),
    };
    Finding {
        at,
        script: line,
        inputs: Some(path.inputs()),
        details: [advice, last_chance].into_iter().chain(tried).collect(),
        is_proved: *evidence == Evidence::Proved,
        ..Finding::new(FindingKind::DeadEnd, Some(room), script.unwrap_or(checkpoint), cause)
    }
}

fn overflows(exploration: &Exploration) -> impl Iterator<Item = Finding> {
    let loaded = exploration.loaded();
    let rooms = loaded.level.rooms().map(|room| room.position);
    rooms.filter(|&room| loaded.overflows(loaded.stage_at(room))).map(|room| {
        let cause = "The room has more entities, spikes or special tiles than 2.2 and earlier have memory for, and may crash them.";
        Finding { is_problem: exploration.has(Objective::Room(room)), ..Finding::new(FindingKind::Overflow, Some(room), "the room", cause.into()) }
    })
}

fn lock(
    exploration: &Exploration,
    (script, lock): (ScriptId, Lock),
    (room, path): (RoomPos, &Path),
    effect: &str,
) -> Finding {
    let name = exploration.loaded().describe_script(script);
    // A script that the win goes through can be got out of, and makers do ask for the suicide key on purpose.
    let is_passed =
        |win: Inputs| exploration.scripts.along(exploration.explorer.start().clone(), &win).0.contains(&script);
    if lock == Lock::NeverEnds && exploration.route(Objective::Finish).is_some_and(is_passed) {
        let cause = format!("A player can get past the {name}, but these inputs are held by it even after a suicide.");
        return Finding { inputs: and_wait(path), ..Finding::new(FindingKind::RareLock, Some(room), name, cause) };
    }
    let cause = match lock {
        Lock::NeverYields => format!("The {name} goes round for ever with no delay, {effect}."),
        Lock::NeverEnds => format!("Once the {name} has begun, the player never gets control back."),
    };
    Finding { inputs: and_wait(path), ..Finding::new(FindingKind::ScriptHang, Some(room), name, cause) }
}

fn locks(exploration: &Exploration) -> impl Iterator<Item = Finding> {
    exploration
        .explorer
        .found
        .locks
        .iter()
        .map(|(&key, (room, path))| lock(exploration, key, (*room, path), "until the game stops it"))
}

fn events(exploration: &Exploration) -> impl Iterator<Item = Finding> {
    exploration.explorer.found.events.iter().filter_map(|(&event, (room, path))| {
        let what = exploration.loaded().describe(event);
        let (kind, cause) = match event {
            // It takes a pixel and a frame that only a search comes across.
            Event::WarpWhileLeaving => return None,
            // The explorer pressed Enter a moment too late.
            Event::Menu(_) if path.inputs().frames().last().is_some_and(|keys| keys.has(Keys::ENTER)) => return None,
            Event::Script { because: Event::OVERFLOWS_ENTITIES, .. } => {
                (FindingKind::Overflow, format!("Play meets {what}, and may crash it."))
            }
            Event::Hang(script) => {
                return Some(lock(exploration, (script, Lock::NeverYields), (*room, path), "and so hangs the game"));
            }
            _ => (
                FindingKind::Unmodelled,
                format!("Play meets {what}. v6hit does not model that, so nothing past it was tested."),
            ),
        };
        Some(Finding { inputs: Some(path.inputs()), ..Finding::new(kind, Some(*room), what, cause) })
    })
}

pub(super) fn of(exploration: &Exploration) -> Vec<Finding> {
    let softlocks = exploration.softlocks.iter().flat_map(|all| &all.found).map(|found| softlock(exploration, found));
    let all = bad_start(exploration).into_iter().chain(death_loops(exploration)).chain(softlocks);
    all.chain(overflows(exploration)).chain(locks(exploration)).chain(events(exploration)).collect()
}
