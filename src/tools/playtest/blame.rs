//! Finds where the way into a softlock went wrong: the last moment at which a suicide still led back to a win.

use super::winning::WinningPlaces;
use crate::base::geometry::RoomPos;
use crate::game::keys::Keys;
use crate::game::note::NoteKind;
use crate::game::script::state::ScriptId;
use crate::game::world::Respawn;
use crate::game::{LoadedLevel, State};
use crate::search::core::path::Path;
use crate::search::explore::cells::{idle_keys, is_held, is_idle};

/// A touch acts a frame or two later, even if the player dies meanwhile.
const MARGIN: usize = 3;
const LONGEST_RESPAWN: usize = 600;

/// What the player did that could not be undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum IrreversibleStep {
    TouchesCheckpoint(Respawn),
    LeavesRoom,
    /// A death outside the checkpoint's room leaves one room, and loads the other again.
    DiesElsewhere,
    /// A script or a pickup changed the progress or the room.
    ChangesProgress,
    SavesAndQuits,
}

/// The last script before that step that changed what opens ways.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Change {
    pub script: ScriptId,
    pub room: RoomPos,
    /// A flag that it turned on or off.
    pub flag: Option<(i32, bool)>,
    /// It changed the room too, which lasts only until the room is loaded again.
    pub changes_room: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Blame {
    pub step: IrreversibleStep,
    pub change: Option<Change>,
    /// The last frame on which the player is known to be able to win, and their room.
    pub last_chance: (usize, RoomPos),
    /// Where they are stuck.
    pub respawn: Respawn,
}

impl Blame {
    pub fn has_cause_of(&self, other: &Self) -> bool {
        let place = |blame: &Self| match (blame.step, blame.change) {
            (IrreversibleStep::TouchesCheckpoint(respawn), None) => Err((respawn.room, respawn.at)),
            (_, Some(change)) => Ok(change.script),
            _ => Err((blame.respawn.room, blame.respawn.at)),
        };
        place(self) == place(other)
    }
}

fn recovers(loaded: &LoadedLevel, mut state: State, winning: &WinningPlaces) -> bool {
    let is_winning = winning.holds(&state);
    loaded.step(&mut state, Keys::KILL);
    for _ in 0..LONGEST_RESPAWN {
        if winning.holds(&state) {
            return true;
        } else if !is_idle(&state.world, &state.player) {
            break;
        }
        let keys = idle_keys(&state.world, &state.player);
        loaded.step(&mut state, keys);
    }
    is_winning
}

/// `path` leads from `start` to the respawn at which the player is stuck, after saving and quitting if `is_continued`.
pub(super) fn blame(
    loaded: &LoadedLevel,
    start: &State,
    (path, respawn, is_continued): (&Path, Respawn, bool),
    winning: &WinningPlaces,
) -> Blame {
    let keys = path.keys();
    let (mut state, mut notes, mut change, mut script) = (start.clone(), Vec::new(), None::<Change>, None);
    let mut blame =
        Blame { step: IrreversibleStep::ChangesProgress, change, last_chance: (0, start.world.scene.room), respawn };
    let mut recent = std::collections::VecDeque::from([(0, start.clone())]);
    // The step that is to blame is still being taken while its script runs.
    let mut is_taking_it = false;
    for (frame, &keys) in (1..).zip(&keys) {
        let (before, was_dead) = (state.world.clone(), state.player.is_dead());
        let step = loaded.step_noting(&mut state, keys, &mut (), &mut notes);
        let (world, room) = (&state.world, before.scene.room);
        let started = notes.drain(..).find(|note| note.kind == NoteKind::ScriptStarts).map(|note| (note.script, room));
        script = if is_held(&before) { script.or(started) } else { started };
        let changes_room = !step.entered_room && winning.form(&before) != winning.form(world);
        let changes_progress = winning.progress(&before) != winning.progress(world);
        if let Some((script, room)) = script.filter(|_| changes_room || changes_progress) {
            let turned = winning.progress(&before).0 ^ winning.progress(world).0;
            let flag = Some(turned.trailing_zeros() as i32).filter(|flag| *flag < 100);
            let earlier = change.filter(|earlier| earlier.script == script);
            change = Some(Change {
                script,
                room,
                flag: flag.map(|flag| (flag, world.progress.flags.has(flag))).or(earlier.and_then(|it| it.flag)),
                changes_room: changes_room || earlier.is_some_and(|it| it.changes_room),
            });
            blame.change = if is_taking_it { change } else { blame.change };
        }
        is_taking_it &= is_held(world);
        let taken = match world.scene.respawn {
            new if (new.room, new.at) != (before.scene.respawn.room, before.scene.respawn.at) => {
                Some(IrreversibleStep::TouchesCheckpoint(new))
            }
            _ if step.entered_room && was_dead => Some(IrreversibleStep::DiesElsewhere),
            _ if step.entered_room => Some(IrreversibleStep::LeavesRoom),
            _ => (changes_room || changes_progress).then_some(IrreversibleStep::ChangesProgress),
        };
        if let Some(step) = taken.filter(|_| !is_taking_it)
            && let Some((frame, earlier)) =
                recent.front().filter(|(_, earlier)| recovers(loaded, earlier.clone(), winning))
        {
            // A checkpoint in a place with no way out is no script's fault, and nor is a room that no script changed.
            let is_relevant = |change: &Change| match step {
                IrreversibleStep::TouchesCheckpoint(_) => false,
                IrreversibleStep::LeavesRoom | IrreversibleStep::DiesElsewhere => {
                    change.room == room || change.room == respawn.room
                }
                _ => true,
            };
            let last_chance = (*frame, earlier.world.scene.room);
            (blame, is_taking_it) =
                (Blame { step, change: change.filter(is_relevant), last_chance, respawn }, is_held(world));
        }
        if !is_held(world) && !state.player.is_dead() {
            recent.push_back((frame, state.clone()));
            recent.drain(..recent.len().saturating_sub(MARGIN));
        }
    }
    if is_continued && recovers(loaded, state, winning) {
        return Blame {
            step: IrreversibleStep::SavesAndQuits,
            change,
            last_chance: (keys.len(), respawn.room),
            respawn,
        };
    }
    blame
}
