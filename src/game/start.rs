//! The state before frame 1.

use std::sync::Arc;

use super::blocks::BlockList;
use super::frame::FrameUpdate;
use super::level::install::Install;
use super::level::start::{Facing, Opening, Spawn, Start};
use super::level::story::Story;
use super::level::thing::{Thing, WHOLE_ROOM};
use super::loaded::{LoadedLevel, NO_STAGE};
use super::menu::state::{Menus, Screen, Session};
use super::obstacles::contact;
use super::physics::Switch;
use super::player::Player;
use super::progress::Progress;
use super::script::state::ScriptId;
use super::step::Step;
use super::story::screen::{Bars, Fade};
use super::story::state::CameraMode;
use super::story::trial;
use super::world::{Respawn, Scene, State, World};
use crate::base::error::{Result, bail};
use crate::base::geometry::{CELL, Point, Rect, RoomPos, TILE};
use crate::base::limits;
use crate::base::words::count;

/// The trinkets of the main game.
const TRINKETS: i32 = 20;
const FRAME_MILLISECONDS: u32 = 34;

impl LoadedLevel {
    /// A start that the game's menu makes: where it is, and the script that it runs first.
    pub(super) fn open(&self, opening: Opening, progress: &mut Progress) -> (Spawn, Option<&'static str>) {
        let at = |column, row, x, y| Spawn::new(RoomPos::new(column, row), Point::new(x, y));
        match opening {
            Opening::NewGame | Opening::NoDeathMode => {
                progress.no_death_mode |= opening == Opening::NoDeathMode;
                progress.cutscene.bars = Bars { are_shown: true, reach: Bars::NEARLY_IN };
                (at(4, 10, 232, 113), Some("intro"))
            }
            // No room shows yet, so any will do.
            Opening::PowerOn => (at(4, 10, 232, 113), None),
            Opening::TimeTrial(which) => {
                let (trial, spawn) = trial::opening(which as i32);
                progress.trial = Some(trial);
                (spawn, None)
            }
            Opening::Intermission1(companion) | Opening::Intermission2(companion) => {
                (progress.last_saved, progress.replays_intermission) = (companion as i32, true);
                progress.set_aboard(companion as usize, true);
                let is_first = matches!(opening, Opening::Intermission1(_));
                if is_first {
                    (progress.companion, progress.escorted) = (11, Some(0));
                }
                (
                    Spawn { facing: Facing::Left, ..at(41, 56, 80, 57) },
                    Some(if is_first { "intermission_1" } else { "intermission_2" }),
                )
            }
            Opening::SecretLab => {
                (0..TRINKETS).for_each(|trinket| progress.trinkets.take(trinket, self.physics));
                (progress.in_secret_lab, progress.explored) = (true, u64::MAX);
                (at(18, 6, 104, 169), None)
            }
        }
    }

    /// Where the player stands after a death at the room's checkpoint with this number, from 1, and its id.
    fn at_checkpoint(&self, room: RoomPos, number: u32) -> Result<(Spawn, i32)> {
        let things = self.level.room(room).into_iter().flat_map(|room| &room.things);
        let checkpoints: Vec<&Thing> = things.filter(|thing| matches!(thing, Thing::Checkpoint { .. })).collect();
        match checkpoints.get(number.wrapping_sub(1) as usize) {
            Some(&&Thing::Checkpoint { at, mount: Some(mount), id }) => {
                let (at, flipped) = mount.respawn(at, self.physics.has(Switch::FlushSpawns));
                Ok((Spawn { flipped, ..Spawn::new(room, at) }, id))
            }
            Some(_) => bail!("checkpoint {number} of room {room} stands neither way up, so it sets no place to start"),
            None => bail!(
                "there is no checkpoint {number}: room {room} has {}, counted from 1",
                count(checkpoints.len(), "checkpoint")
            ),
        }
    }

    fn spawn(&self, start: &Start) -> Result<(Spawn, i32)> {
        let own = self.level.start;
        let room = start.room.as_deref().map(|room| self.level.locate(room)).transpose()?;
        let some_room = room.or(own.map(|own| own.room)).or(self.level.rooms().next().map(|room| room.position));
        let some_room = some_room.unwrap_or_default();
        let (mut spawn, checkpoint) = match (start.at, start.at_checkpoint, own) {
            (Some(_), Some(_), _) => bail!("a start is at a checkpoint or at a position, not both"),
            (None, Some(number), _) => self.at_checkpoint(some_room, number)?,
            (Some(at), None, _) => (Spawn::new(some_room, at), start.checkpoint),
            (None, None, Some(own)) if some_room != own.room => bail!(
                "the level starts in room {}, so a start in room {some_room} needs a place for the player (--at X,Y or --checkpoint N)",
                own.room
            ),
            (None, None, Some(own)) => (own, start.checkpoint),
            (None, None, None) => bail!("the level has no start point, so place the player (--at X,Y)"),
        };
        let rows = self.level.room(spawn.room).map_or(0, |room| room.rows() as i32);
        let room = Rect { h: WHOLE_ROOM.h.max(rows * TILE), ..WHOLE_ROOM };
        if spawn.is_marker {
            spawn.at.y += if self.physics.has(Switch::FlushSpawns) { 1 } else { -1 };
        } else if !room.grown(CELL, CELL).contains(spawn.at) && !start.is_saved_game {
            bail!("the start {} is more than 32 pixels outside the room, which is {}x{}", spawn.at, room.w, room.h);
        }
        spawn.flipped |= start.flipped;
        spawn.facing = start.facing.unwrap_or(spawn.facing);
        Ok((spawn, checkpoint))
    }

    /// The start that the game's menu makes, if this is one. A trial with no place given starts at its countdown.
    pub fn opening(&self, start: &Start) -> Result<Option<Opening>> {
        let is_placed = start.room.is_some() || start.at.is_some() || start.at_checkpoint.is_some();
        let trial = self.level.story.time_trial.filter(|_| !is_placed && self.level.has_story);
        match start.opening {
            Some(_) if !self.level.has_story => {
                bail!("this start is one of the main game's, and needs its source with its scripts")
            }
            Some(_) if is_placed => bail!("the game chooses the place of this start, so it takes no room or position"),
            opening => Ok(opening.or(trial.and_then(Opening::of_trial))),
        }
    }

    pub(super) fn teleport_script(&self, story: &Story) -> Option<ScriptId> {
        let name = Some(&story.teleport_script).filter(|name| !name.is_empty())?;
        Some(self.program().named(name).unwrap_or(ScriptId::NOT_HELD))
    }

    /// Turns a state into the one before the program's first picture.
    fn power_on(&self, start: &Start, State { mut world, player }: State) -> Result<State> {
        let settings = start.install.settings(self.physics);
        if let Some((name, file)) = settings.unmodelled.first() {
            bail!("<{name}> in {file} changes how the game plays, and only its usual value is modelled");
        }
        if start.flipped || start.sad || start.velocity.is_some() || !self.level.story.is_only_a_mode() {
            bail!("a run from power-on takes the player and their progress from the menus and from --saves alone");
        }
        let screen = match settings.skips_loading {
            _ if self.physics.has(Switch::AsksForLanguage) && !settings.has_chosen_language => {
                Screen::Language { row: 0, is_across: false }
            }
            true => Screen::Title,
            false => Screen::Loading(0),
        };
        let (install, flip_mode) = (Install::clone(&start.install), settings.flip_mode || start.flip_mode);
        let most_trinkets = install.most_trinkets;
        let session = Some(Arc::new(Session { install, flip_mode, ..Session::default() }));
        let menus = Menus { screen, session, owes_restart: false };
        world.progress = Progress::default();
        // Whoever counts frames seeds the generator again as each game starts. Others are given the seed of the last.
        world.progress.gravitron.seed(start.seed);
        (world.progress.is_eventful, world.progress.most_trinkets, world.progress.menus) = (true, most_trinkets, menus);
        Ok(State { world, player: Player { holds_flip: false, ..player } })
    }

    /// The seed of a game that the title screen starts on this frame. Before 2.4 it is the clock, in milliseconds, and
    /// libTAS starts that at one second.
    pub fn seed_on(&self, frame: u32) -> u32 {
        if self.physics.has(Switch::SeedCountsFrames) { frame - 1 } else { 1000 + FRAME_MILLISECONDS * (frame - 1) }
    }

    /// Seeds the Gravitron if this frame of a run started a game. A state holds no count of frames, so that states can meet.
    #[inline]
    pub fn seed_after(&self, step: &Step, frame: u32, world: &mut World) {
        if step.starts_a_game {
            world.progress.gravitron.seed(self.seed_on(frame));
        }
    }

    pub fn begin(&self, start: &Start) -> Result<State> {
        self.begin_with(start, Progress::new(&self.level, &self.level.story))
    }

    /// A custom level after saving, quitting and continuing. Its save holds the checkpoint, the flags and the pickups.
    pub fn continued(&self, World { scene, progress, .. }: &World) -> Result<State> {
        let Respawn { room, at, flipped, facing, checkpoint } = scene.respawn;
        let (room, at, facing) = (Some(room.to_string()), Some(at), Some(facing));
        let start = Start { room, at, flipped, facing, checkpoint, is_saved_game: true, ..Start::default() };
        let mut saved = Progress::new(&self.level, &self.level.story);
        (saved.flags, saved.trinkets, saved.crewmates) = (progress.flags, progress.trinkets, progress.crewmates);
        self.begin_with(&start, saved)
    }

    fn begin_with(&self, start: &Start, mut progress: Progress) -> Result<State> {
        progress.gravitron.seed(start.seed);
        progress.teleport.script = self.teleport_script(&self.level.story);
        let opening = self.opening(start)?;
        let (spawn, checkpoint, script) = match opening.map(|opening| self.open(opening, &mut progress)) {
            Some((spawn, script)) => (spawn, 0, script),
            None => self.spawn(start).map(|(spawn, checkpoint)| (spawn, checkpoint, None))?,
        };
        let is_from_menu = opening.is_some() || start.is_saved_game;
        if is_from_menu && script.is_none() {
            progress.cutscene.fade = Fade::StartingIn;
        }

        let scene = Scene { stage: NO_STAGE, ..Scene::default() };
        let mut world = World { scene, entities: Vec::new(), blocks: BlockList::default(), crew: Vec::new(), progress };
        let mut player = Player::default();
        for &keys in start.held.frames() {
            player.press(keys);
        }
        let facing =
            if start.held.frames().is_empty() || start.facing.is_some() { spawn.facing } else { player.facing };
        // A flip held from before the start is taken to have acted already.
        (player.is_sad, player.flip_buffer) = (start.sad, 0);
        player.holds_flip |= is_from_menu;

        let hooks = &mut ();
        let mut frame = FrameUpdate::new(self, &mut world, &mut player, hooks);
        // 2.2 uses a respawn to settle a saved game in a tower, and otherwise leaves a new player as they were made.
        let is_placed_by_game = self.physics.has(Switch::StartsPlacePlayer);
        let is_in_tower = self.level.room(spawn.room).is_some_and(|room| room.tower.is_some());
        let is_respawned = start.is_saved_game && is_in_tower && !is_placed_by_game;
        frame.world.progress.in_final_level = self.level.is_off_the_map(spawn.room);
        frame.place_at_start(spawn, checkpoint, is_respawned);
        frame.player.facing = if is_from_menu && !is_placed_by_game && !is_respawned { Facing::Right } else { facing };
        frame.player.aim_y = spawn.at.y;
        if !is_from_menu {
            frame.cue(0);
        }
        script.into_iter().for_each(|script| frame.load_script(self.program().own(script)));
        world.progress.cutscene.companion_is_due &= world.progress.companion != 0 || script.is_some();
        world.judge_eventfulness();
        if opening == Some(Opening::PowerOn) {
            return self.power_on(start, State { world, player });
        }

        if start.room_age > limits::FRAMES {
            bail!("the room's age is past the limit of {} frames", limits::FRAMES);
        }
        (0..start.room_age).for_each(|_| self.idle(&mut world, spawn.at, &mut ()));
        if let Some(velocity) = start.velocity {
            let velocity = velocity.checked()?;
            (player.vx, player.vy, player.pull) = (velocity.x + 0.0, velocity.y + 0.0, player.gravity());
            player.last_heading_right = Some(velocity.x > 0.0);
            let (floor, ceiling) = contact(self.physics, self.stage(world.scene.stage), &world, &player, player.area());
            // Something underfoot was there a frame ago too, unless the player is still landing on it.
            if velocity.y == 0.0 {
                player.note_contact(floor, ceiling);
            }
        }
        Ok(State { world, player })
    }
}

impl FrameUpdate<'_> {
    /// Loads a start's room afresh, and makes the start the place of the next respawn.
    pub(super) fn place_at_start(
        &mut self,
        Spawn { room, at, flipped, facing, .. }: Spawn,
        checkpoint: i32,
        flickers: bool,
    ) {
        (self.player.at, self.player.flipped, self.player.facing) = (at, flipped, facing);
        self.enter(room);
        // A tower counts as the room of its top.
        self.world.scene.respawn = Respawn { room: self.world.scene.room, at, flipped, facing, checkpoint };
        let escorted = self.world.progress.escorted;
        self.return_to_checkpoint(flickers);
        // From 2.3 on, a start brings the companion back as a respawn does.
        if !self.physics.has(Switch::StartsPlacePlayer) && !flickers {
            (self.world.progress.escorted, self.world.progress.companion_catches_up) = (escorted, false);
        }
        if self.stage.tower.is_some() {
            self.centre_camera();
            self.world.scene.camera.mode = CameraMode::Starting;
        }
    }
}
