//! What the story can do to the player, declared once so that the solver's bounds can follow a cutscene.
//!
//! Most of a cutscene only talks, and takes the keys away. Whatever is not named as calm here disturbs, which is the
//! safe side: the solver then assumes nothing of that frame.

use super::cutscenes::Act;
use super::state::Cutscene;
use super::state::GravitronPhase::{Closing, Entered, Opening};
use crate::game::LoadedLevel;
use crate::game::crew::Crewmate;
use crate::game::level::crew::{Duty, Friend};
use crate::game::level::thing::Thing;
use crate::game::menu::state::Screen;
use crate::game::progress::Progress;
use crate::game::script::effects::Effects;
use crate::game::world::{EntityState, TeleporterCall, World};

/// What becomes of left and right on a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Steering {
    /// Either may be pressed.
    Free,
    /// A script presses neither, so a short tap stops dead.
    Released,
    /// They are not read, and only friction acts.
    Locked,
    /// A pickup's text holds the player still, and they keep their speed.
    Frozen,
    /// The text ends, and the player moves by the last keys that were read. One who respawned meanwhile had control.
    Thawing,
    /// The respawn takes their speed, and turns them either way.
    Dead,
}

impl Steering {
    pub const ALL: [Self; 6] = [Self::Free, Self::Released, Self::Locked, Self::Frozen, Self::Thawing, Self::Dead];
}

/// The most that a command or an act does, from least to most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Interference {
    /// It moves and turns nobody, builds nothing, and does the same wherever anyone stands.
    #[default]
    Calm,
    /// It reads where the player stands, which only a death can show.
    SetsTheRespawn,
    Disturbs,
    /// It changes the room by where one of the crew stands.
    ReadsTheCrew,
    /// It asks how many trinkets are held, in a time trial. Nothing else there reads them.
    ReadsATrialsTrinkets,
}

impl Interference {
    pub(in crate::game) fn of(effects: Effects) -> Self {
        const DISTURBING: Effects = Effects::TURNS
            .union(Effects::ADDS_FRIENDS)
            .union(Effects::REMOVES_LINES_OR_TOKENS)
            .union(Effects::CHANGES_ROOM)
            .union(Effects::ADDS_A_SONG)
            .union(Effects::MOVES_PLAYER);
        match effects {
            _ if effects.contains(Effects::READS_CREW) => Self::ReadsTheCrew,
            _ if effects.intersects(DISTURBING) => Self::Disturbs,
            _ if effects.contains(Effects::SETS_RESPAWN) => Self::SetsTheRespawn,
            _ => Self::Calm,
        }
    }
}

impl Act {
    /// A command that it gives, or an act within it, has an action of its own.
    pub(super) fn interference(self) -> Interference {
        match self {
            Self::Do(_) | Self::If(..) | Self::Wait(_) | Self::Until(_) | Self::AwaitPress => Interference::Calm,
            Self::Go(_) | Self::End | Self::Stay | Self::Spend | Self::Sadden | Self::Saved(_) => Interference::Calm,
            Self::Start(_) | Self::StartForCompanion(..) | Self::Freeze(_) => Interference::Calm,
            _ => Interference::Disturbs,
        }
    }
}

impl World {
    /// Whether the story touches the player on the coming frame only by its [`Steering`] and its [`Interference`]s.
    pub fn is_calm(&self) -> bool {
        let Progress { cutscene, script, .. } = &self.progress;
        let keeps_its_speed = if cutscene.is_frozen { !script.is_running } else { cutscene.push == 0 };
        keeps_its_speed && !self.progress.is_in_menu() && self.is_alike_everywhere()
    }

    /// Whether, but for its [`Interference`]s, the story does the same wherever the player is, outside a teleporter's reach.
    pub fn is_alike_everywhere(&self) -> bool {
        let Progress { cutscene, teleport, trial, gravitron, escorted, stray_warp, menus, .. } = &self.progress;
        let Progress { costume, is_giant, stretch, is_adrift, .. } = self.progress;
        let Cutscene { is_dark, game_over, companion_is_due, .. } = *cutscene;
        let is_called = |state| matches!(state, EntityState::Teleporter(it) if it.call != TeleporterCall::None);
        // With no line to move, the Gravitron moves or stretches the player.
        let moves_a_line = matches!(gravitron.phase, Entered | Closing | Opening);
        !(is_dark || companion_is_due || is_giant || is_adrift || teleport.is_due || moves_a_line)
            && (game_over, costume, stretch, menus.screen) == (0, 0, 0, Screen::Game)
            && !trial.is_some_and(|trial| trial.restarts)
            && (escorted.is_none() && stray_warp.is_none())
            && !(self.scene.has_ghosts || self.scene.camera.is_in_tower)
            && !self.crew.iter().any(|crewmate| crewmate.touched || crewmate.follows_player())
            && !self.entities.iter().any(|entity| is_called(entity.state))
    }

    /// Whether the coming frame may act on a flip key that is down already.
    pub fn minds_a_held_flip(&self) -> bool {
        self.progress.script.is_running || self.progress.cutscene.awaits_press || self.progress.teleport.map.is_some()
    }
}

impl LoadedLevel {
    /// Puts the crew who only keep the player company back where they began, to stand there. That changes nothing for
    /// the player, up to an action that [reads the crew](Interference::ReadsTheCrew).
    pub fn park_friends(&self, world: &mut World) {
        for entity in &mut world.entities {
            let thing = self.thing_of(world.scene.stage, entity);
            if let (EntityState::Crewmate(number), Some(Thing::Friend(friend))) = (entity.state, thing) {
                let crewmate = &mut world.crew[usize::from(number)];
                *crewmate = Crewmate::new(&Friend { colour: crewmate.colour, duty: Duty::Stand, ..*friend });
                entity.at = friend.at;
            }
        }
        world.judge_eventfulness();
    }
}
