//! The order of one frame. Each step is in the file of its mechanic.

use super::body::Grace;
use super::hooks::AnyHooks;
pub(crate) use super::hooks::Hooks;
use super::keys::Keys;
use super::level::thing::Destination;
use super::loaded::LoadedLevel;
use super::note::{Note, NoteKind};
use super::physics::{Physics, Switch};
use super::player::Player;
use super::stage::Stage;
use super::step::Step;
use super::world::{State, World};
use crate::base::geometry::{Point, RoomPos};

/// A warp token that acts on this frame.
#[derive(Clone, Copy)]
pub(super) struct Warp {
    pub to: Destination,
    pub slot: u16,
}

const NOTES_A_FRAME: u8 = 40;

/// One frame in progress.
pub(super) struct FrameUpdate<'a> {
    pub loaded: &'a LoadedLevel,
    pub physics: Physics,
    pub stage: &'a Stage,
    pub world: &'a mut World,
    pub player: &'a mut Player,
    pub hooks: Option<&'a mut dyn AnyHooks>,
    pub notes: Option<&'a mut Vec<Note>>,
    notes_left: u8,
    pub step: Step,
    /// Whether a script or the story may have a part in this frame. Whatever starts one of them sets this.
    pub is_directed: bool,
    /// 2.2 plays towers by a shorter loop, which it chooses as the frame begins.
    pub uses_tower_loop: bool,
    /// The sideways push of the keys.
    pub push: f32,
    /// Where the player stood before their own move.
    pub came_from: Point,
    pub warp: Option<Warp>,
    /// The stance of this frame, where it was taken before the player was moved.
    pub early_stance: Option<Grace>,
    /// The line of script that is running, for messages.
    pub script_line: u32,
    /// Whether some touch may be waiting to be reported.
    pub may_have_event: bool,
    /// False while the world runs by itself.
    pub has_player: bool,
    /// The game was left for the title screen on this frame.
    pub has_quit: bool,
}

impl<'a> FrameUpdate<'a> {
    fn play(&mut self, keys: Keys) -> Step {
        self.is_directed |= keys.has_any(Keys::ENTER | Keys::ESCAPE);
        if !self.is_directed {
            self.steer(keys, true);
        } else if self.world.progress.is_in_menu() {
            self.play_menu(keys);
            return self.step;
        } else {
            self.uses_tower_loop = self.stage.tower.is_some() && !self.physics.has(Switch::TowersAreRooms);
            self.run_script_and_read_keys(keys);
        }
        self.animate();
        self.revive();
        if self.player.is_dead() {
            self.pass_death_frame();
        } else {
            if self.is_directed {
                self.advance_story();
            }
            if !self.is_frozen() {
                self.move_platforms();
                self.update_entities();
                self.move_player();
                self.touch_everything();
            }
            self.cross_edges();
        }
        if self.is_directed {
            self.settle_story();
            self.end_directed_frame(keys);
            self.reach_title_if_due(keys);
        }
        if self.may_have_event && !self.player.is_dead() {
            self.report_event();
        }
        self.step
    }

    /// A frame of the world with the player nowhere near anything.
    fn idle(&mut self) {
        self.has_player = false;
        self.animate_enemies();
        self.move_platforms();
        self.update_entities();
        self.hook(|hooks, world, player| hooks.before_contact(world, player, 0));
        self.obey_warp_lines();
        self.wrap_entities();
    }

    #[inline]
    pub fn new(
        loaded: &'a LoadedLevel,
        world: &'a mut World,
        player: &'a mut Player,
        hooks: &'a mut impl Hooks,
    ) -> Self {
        Self {
            physics: loaded.physics,
            stage: loaded.stage(world.scene.stage),
            is_directed: world.progress.is_eventful,
            came_from: player.at,
            loaded,
            world,
            player,
            hooks: hooks.are_used().then_some(hooks),
            notes: None,
            notes_left: NOTES_A_FRAME,
            step: Step::default(),
            uses_tower_loop: false,
            push: 0.0,
            warp: None,
            early_stance: None,
            script_line: 0,
            may_have_event: false,
            has_player: true,
            has_quit: false,
        }
    }

    /// Whether everything stands still, as it does while a trinket's text shows.
    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.is_directed && self.world.progress.cutscene.is_frozen
    }

    #[inline]
    pub fn hook<T>(&mut self, call: impl FnOnce(&mut dyn AnyHooks, &World, &Player) -> T) -> Option<T> {
        Some(call(self.hooks.as_deref_mut()?, self.world, self.player))
    }

    pub fn note(&mut self, kind: NoteKind, text: impl FnOnce() -> String) {
        let script = self.world.progress.script.id;
        // A script that goes round and round would tell of each round.
        if let Some(notes) = self.notes.as_mut().filter(|_| self.notes_left > 0 || kind == NoteKind::Runaway) {
            let note = Note { kind, script, text: text() };
            if self.notes_left == NOTES_A_FRAME || notes.last() != Some(&note) {
                notes.push(note);
            }
            self.notes_left = self.notes_left.saturating_sub(1);
        }
    }

    /// A note that begins with the running script's name.
    pub fn note_script(&mut self, kind: NoteKind, action: impl FnOnce() -> String) {
        let (loaded, script) = (self.loaded, self.world.progress.script.id);
        self.note(kind, || format!("{} {}", loaded.describe_script(script), action()));
    }
}

impl LoadedLevel {
    /// Plays one frame.
    #[inline]
    pub fn step(&self, state: &mut State, keys: Keys) -> Step {
        self.step_with(&mut state.world, &mut state.player, keys, &mut ())
    }

    /// Plays the frame of a run that has this number, from 1. A run from power-on needs it to seed the Gravitron.
    #[inline]
    pub fn step_on(&self, frame: u32, state: &mut State, keys: Keys) -> Step {
        let step = self.step(state, keys);
        self.seed_after(&step, frame, &mut state.world);
        step
    }

    #[inline]
    pub fn step_with(&self, world: &mut World, player: &mut Player, keys: Keys, hooks: &mut impl Hooks) -> Step {
        FrameUpdate::new(self, world, player, hooks).play(keys)
    }

    /// Plays one frame, and adds what happened in it to `notes`.
    #[inline]
    pub fn step_noting(&self, state: &mut State, keys: Keys, hooks: &mut impl Hooks, notes: &mut Vec<Note>) -> Step {
        FrameUpdate { notes: Some(notes), ..FrameUpdate::new(self, &mut state.world, &mut state.player, hooks) }
            .play(keys)
    }

    /// A world as it is once a player has gone from it into a room.
    pub fn entering(&self, world: &World, room: RoomPos) -> World {
        let mut world = world.clone();
        FrameUpdate::new(self, &mut world, &mut Player::default(), &mut ()).enter(room);
        world.judge_eventfulness();
        world
    }

    /// Plays one frame of the room alone. An ambusher still takes its bearings from `player_at`.
    pub fn idle(&self, world: &mut World, player_at: Point, hooks: &mut impl Hooks) {
        FrameUpdate::new(self, world, &mut Player::at_rest(player_at), hooks).idle();
    }
}
