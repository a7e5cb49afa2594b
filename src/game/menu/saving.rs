//! What a game leaves in the folder of saves. Only a run from power-on can read it again, so only that keeps it.

use super::state::Session;
use crate::game::frame::FrameUpdate;
use crate::game::level::install::{Save, unlock};
use crate::game::level::start::Facing;
use crate::game::level::story::Story;
use crate::game::note::NoteKind;
use crate::game::physics::Switch;
use crate::game::progress::Numbers;
use crate::game::world::Respawn;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::game) enum Slot {
    Quick,
    Teleporter,
}

impl FrameUpdate<'_> {
    /// Returns whether the mode that is being played allows it.
    pub(in crate::game) fn save_game(&mut self, slot: Slot) -> bool {
        let (progress, level) = (&self.world.progress, &self.loaded.level);
        let is_lab_allowed = slot == Slot::Teleporter && !self.physics.has(Switch::SecretLabNeverSaves);
        let is_other_mode = progress.trial.is_some() || progress.no_death_mode || progress.replays_intermission;
        if progress.menus.session.is_none() || is_other_mode || (progress.in_secret_lab && !is_lab_allowed) {
            return false;
        }
        let set = |numbers: Numbers| (0..100).filter(|number| numbers.has(*number)).collect();
        let is_explored = |room: &i32| progress.has_explored(level, *room) == Some(true);
        let script = progress.teleport.script.map(|script| self.loaded.program().routine(script).name.clone());
        let story = Story {
            flags: set(progress.flags),
            rescued: (1..6).filter(|crewmate| progress.is_aboard(*crewmate as usize)).collect(),
            collected: set(progress.trinkets.taken),
            explored: level.watched_rooms.iter().copied().filter(is_explored).collect(),
            final_stretch: progress.in_final_stretch,
            last_saved: progress.last_saved,
            companion: progress.companion,
            escorted: progress.escorted,
            teleport_script: script.unwrap_or_default(),
            ..Story::default()
        };
        let Respawn { room, at, flipped, facing, checkpoint } = self.world.scene.respawn;
        let (faces_right, in_final_level) = (facing == Facing::Right, progress.in_final_level);
        let save = Some(Save { room, at, flipped, faces_right, checkpoint, in_final_level, story });
        if let Some(Session { install, .. }) = self.world.progress.menus.session_mut() {
            *if slot == Slot::Quick { &mut install.quick_save } else { &mut install.teleporter_save } = save;
        }
        if slot == Slot::Quick {
            self.note(NoteKind::Story, || format!("the game is saved, at the checkpoint in room {room}"));
        }
        true
    }

    pub(in crate::game) fn unlock(&mut self, unlock: u8) {
        self.world.progress.menus.session_mut().into_iter().for_each(|session| session.install.unlocked.add(unlock));
    }

    /// Saves or unlocks whatever the beat with this cue does.
    pub(in crate::game) fn keep_records(&mut self, cue: i32) {
        match cue {
            2000 | 4019 => drop(self.save_game(Slot::Teleporter)),
            3080 if !self.world.progress.replays_intermission => self.unlock(unlock::SECOND_INTERMISSION_COMPLETE),
            // Level Complete and the end of the game, in the order of the trials.
            _ if let Some(level) = [3050, 3040, 3060, 3020, 3006, 3501].iter().position(|end| *end == cue) => {
                self.unlock(level as u8)
            }
            _ => {}
        }
    }
}
