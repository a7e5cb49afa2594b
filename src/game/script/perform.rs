//! What commands do to the player, the screen and the room.

use super::command::{Command, Doomed};
use super::creation;
use super::state::ScriptId;
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::base::limits;
use crate::game::Event;
use crate::game::frame::FrameUpdate;
use crate::game::keys::Keys;
use crate::game::level::install::unlock;
use crate::game::level::map_index;
use crate::game::level::start::Facing;
use crate::game::level::thing::{Effect, MAIN_GAME_SCRIPT, Motion, Thing};
use crate::game::menu::saving::Slot;
use crate::game::movers::Phase;
use crate::game::note::NoteKind;
use crate::game::physics::Switch;
use crate::game::progress::Progress;
use crate::game::stage::MOST_ENTITIES;
use crate::game::story::interference::Interference;
use crate::game::world::{EntityState, Respawn};

/// Where the terminal of each of the jukebox's songs stands.
pub(crate) const SONGS: [(i32, i32); 10] =
    [(88, 80), (128, 80), (176, 80), (216, 80), (88, 128), (176, 128), (40, 40), (216, 128), (128, 128), (264, 40)];
const GIANT_STANDS_AT: Point = Point::new(30, 46);
const GIANT_SHRINKS_AT: i32 = 100;

/// The main game's script for the terminal of one of the [`SONGS`], counted from 1.
pub(crate) fn song_script(song: i32) -> String {
    format!("terminal_juke{song}")
}

impl FrameUpdate<'_> {
    /// Carries out any command but those that steer the script itself.
    pub(in crate::game) fn perform(&mut self, command: Command) {
        self.hook(|hooks, _, _| hooks.note_interference(Interference::of(command.effects())));
        let (progress, level) = (&mut self.world.progress, &*self.loaded.level);
        let (script, cutscene) = (&mut progress.script, &mut progress.cutscene);
        match command {
            Command::Unknown | Command::ForShow | Command::Caption => {}
            Command::Delay(_) | Command::Do(_) | Command::Loop | Command::Jump(..) | Command::Talk(_) => {}
            Command::UntilBars | Command::UntilFade | Command::Text { .. } | Command::CentreText => {}
            Command::Undefined => self.give_up("leaves a number empty, and 2.2 then takes whatever is in its memory"),
            Command::Bars(are_shown) => cutscene.bars.are_shown = are_shown,
            Command::Fade(fade) => cutscene.fade = fade,
            Command::Blackout(is_dark) => cutscene.is_dark = is_dark,
            Command::InBackground => script.speaks_in_background = true,
            Command::Speak => self.speak(),
            Command::FindTrinket(number) => {
                progress.trinkets.take(number, self.physics);
                self.tell(|| format!("gives trinket {number}"));
                self.speak();
            }
            Command::EndText => (cutscene.takes_control, cutscene.awaits_press) = (false, false),
            Command::Control(has_control) => cutscene.takes_control = !has_control,
            Command::Walk(keys, frames) => (script.pressed, script.delay) = (keys, frames.max(0) as u32),
            Command::ToFloor if self.player.footing.ceiling == 0 => {}
            Command::Flip | Command::ToFloor => (script.pressed, script.delay) = (Keys::FLIP, 1),
            Command::MovePlayer(by) => {
                script.delay = 1;
                let at = self.player.at;
                self.place_player(Point::new(at.x.saturating_add(by.x), at.y.saturating_add(by.y)));
            }
            Command::PlacePlayer { at, gravity: gravity @ (0 | 1) } => {
                self.player.flipped = gravity == 1;
                self.place_player(at);
            }
            Command::PlacePlayer { .. } => self.give_up("sets a gravity that is neither up nor down"),
            Command::GoToRoom(_) if progress.in_final_level => self.give_up("leaves the Final Level's numbering"),
            Command::GoToRoom(room) => self.send_to(room),
            Command::GoToFinalRoom(_) | Command::StartIntermission2 if !level.has_story => {
                self.give_up("goes to the main game's Final Level, which this level does not hold")
            }
            Command::GoToFinalRoom(room) => {
                progress.in_final_level = true;
                self.send_to(room);
            }
            Command::StartIntermission2 => {
                let (room, at) = (RoomPos::new(53, 49), Point::new(228, 129));
                self.set_respawn(Respawn { room, at, flipped: false, facing: Facing::Left, checkpoint: 0 });
                self.player.flipped = false;
                self.perform(Command::GoToFinalRoom(RoomPos::new(46, 54)));
            }
            Command::SetCheckpoint => {
                script.subject = Some(0);
                let (room, player) = (self.world.scene.room, *self.player);
                self.set_respawn(Respawn {
                    room,
                    at: player.at,
                    flipped: player.flipped,
                    facing: player.facing,
                    checkpoint: 0,
                });
                self.tell(|| "sets a checkpoint".into());
            }
            Command::Save => drop(self.save_game(Slot::Teleporter)),
            Command::Giant(is_giant) => {
                (progress.is_giant, progress.stretch, script.subject) = (is_giant, 0, Some(0));
                self.player.at =
                    if is_giant { GIANT_STANDS_AT } else { Point::new(GIANT_SHRINKS_AT, self.player.at.y) };
            }
            Command::Flag(flag, is_on) if progress.flags.has(flag) != is_on => {
                progress.flags.set(flag, is_on);
                self.tell(|| format!("turns flag {flag} {}", if is_on { "on" } else { "off" }));
            }
            Command::Flag(..) => {}
            Command::Cue(cue) => (cutscene.cue, cutscene.wait) = (cue, 0),
            Command::SetWrap(room, way) => self.set_wrap(room, way),
            Command::Destroy(doomed) => self.destroy(doomed),
            Command::Create(arguments) => {
                let room = self.world.scene.room;
                match creation::made_by_script(arguments, level, room, progress.editor_enemy, self.physics) {
                    Ok(None) => {}
                    Ok(Some(thing)) => {
                        self.tell(|| format!("makes {} at {}", thing.noun(), thing.placement().0));
                        self.create(thing);
                        if self.world.entities.len() > MOST_ENTITIES && !self.physics.has(Switch::BlocksKeepTheirSlots)
                        {
                            self.give_up(Event::OVERFLOWS_ENTITIES);
                        }
                    }
                    Err(because) => self.give_up(because),
                }
            }
            Command::Jukebox(song) => {
                if let Some(&(x, y)) = SONGS.get(song.wrapping_sub(1) as usize) {
                    let script = if level.has_story { song_script(song) } else { MAIN_GAME_SCRIPT.into() };
                    self.create(Thing::Trigger { area: Rect::new(x - 4, y, 20, 16), effect: Effect::Terminal(script) });
                }
            }
            Command::LightTeleporter => self.light_teleporter(true),
            Command::TeleporterMap(true) => self.open_teleporter_map(false),
            Command::TeleporterMap(false) => progress.teleport.is_map_closing = true,
            Command::Explore(rooms, is_explored) => {
                progress.explore(level, map_index(RoomPos::new(rooms.x, rooms.y)), is_explored)
            }
            Command::ExploreAll(areas, is_explored) => {
                for room in areas.iter().flat_map(|area| area.points()) {
                    progress.explore(level, map_index(RoomPos::new(room.x, room.y)), is_explored);
                }
            }
            Command::TeleportScript("") => progress.teleport.script = None,
            Command::TeleportScript(name) => {
                progress.teleport.script = Some(self.loaded.program().named(name).unwrap_or(ScriptId::NOT_HELD))
            }
            Command::Companion(companion) => progress.companion = companion,
            Command::SecretLab(is_inside) => {
                progress.in_secret_lab = is_inside;
                if is_inside && self.physics.has(Switch::SecretLabShowsMap) {
                    progress.explored = u64::MAX;
                }
                if is_inside {
                    self.unlock(unlock::SECRET_LAB);
                }
            }
            Command::Rescue(crewmate, is_aboard) => progress.set_aboard(crewmate, is_aboard),
            Command::AltState(state) => progress.alt_state = state,
            Command::ResetGame => self.reset_game(),
            Command::RollCredits => self.step.finished = true,
            Command::Name(_)
            | Command::Cell(..)
            | Command::LaterCells(..)
            | Command::EverybodySad
            | Command::FlipGravity(_)
            | Command::Face(..)
            | Command::FaceTowards(..)
            | Command::Order(..)
            | Command::Recolour(..)
            | Command::CreateFriend(_)
            | Command::CreateRescuedCrew
            | Command::CreateLastRescued
            | Command::CreateTalkZone(_) => self.direct_cast(command),
        }
    }

    /// Tells of something that the running script does.
    pub(super) fn tell(&mut self, action: impl FnOnce() -> String) {
        if self.world.progress.script.is_running {
            self.note_script(NoteKind::ScriptActs, action);
        }
    }

    fn speak(&mut self) {
        let Progress { script, cutscene, .. } = &mut self.world.progress;
        // The game counts the box's lines in the variable that holds the last subject.
        if script.text_lines > 1 {
            script.subject = Some(script.text_lines.into());
        }
        if !std::mem::take(&mut script.speaks_in_background) {
            (cutscene.awaits_press, cutscene.takes_control, script.is_paused) = (true, true, true);
            // The game means to ignore any flip key that is down already, and gets the codes of Z and V wrong.
            self.player.holds_flip |= script.saw_space;
        }
    }

    fn place_player(&mut self, at: Point) {
        if at.x.unsigned_abs().max(at.y.unsigned_abs()) > limits::COORDINATE as u32 {
            return self.give_up("puts the player further from the room than v6hit follows");
        }
        self.player.at = at;
        self.tell(|| format!("moves the player to {at}"));
    }

    fn send_to(&mut self, room: RoomPos) {
        self.enter(room);
        let room = self.world.scene.room;
        self.tell(|| format!("goes to room {room}"));
    }

    fn set_wrap(&mut self, room: i32, way: i32) {
        self.world.progress.set_wrap(&self.loaded.level, room, way);
        let scene = &mut self.world.scene;
        if map_index(scene.room) == room {
            (scene.wraps_x, scene.wraps_y) = (matches!(way, 1 | 3), matches!(way, 2 | 3));
        }
        self.tell(|| "changes how a room wraps".into());
    }

    fn destroy(&mut self, doomed: Doomed) {
        let mut has_effect = false;
        if doomed == Doomed::DisappearingPlatforms {
            self.world.blocks.remove_at(self.player.at);
        }
        for index in 0..self.world.entities.len() {
            let entity = self.world.entities[index];
            let is_doomed = match (doomed, entity.state) {
                (Doomed::GravityLines, EntityState::HorizontalLine { .. } | EntityState::VerticalLine(_)) => true,
                (Doomed::WarpTokens, EntityState::Item { .. } | EntityState::Ornament) => {
                    matches!(self.thing(&entity), Some(Thing::WarpToken { .. } | Thing::Ornament { cell: 18, .. }))
                }
                (Doomed::Platforms | Doomed::MovingPlatforms, EntityState::Platform(_)) => {
                    !matches!(self.stage.role(&entity).path.motion, Motion::Conveyor(_))
                }
                (Doomed::DisappearingPlatforms, EntityState::DisappearingPlatform(_)) => true,
                _ => false,
            };
            // The last of these takes the solid part from everything, and not only from what it destroys.
            if (is_doomed && doomed == Doomed::MovingPlatforms) || doomed == Doomed::DisappearingPlatforms {
                self.world.blocks.remove_at(entity.at);
            }
            if is_doomed {
                self.world.entities[index].state = match entity.state {
                    EntityState::Platform(mut mover) if !self.physics.has(Switch::DestroyedPlatformsStop) => {
                        (mover.phase, self.world.scene.has_ghosts) = (Phase::Ghost, true);
                        EntityState::Platform(mover)
                    }
                    _ => EntityState::Gone,
                };
            }
            has_effect |= is_doomed;
        }
        if has_effect {
            self.tell(|| {
                String::from(match doomed {
                    Doomed::GravityLines => "removes the gravity lines",
                    Doomed::WarpTokens => "removes the warp tokens",
                    Doomed::Platforms => "destroys the moving platforms, which stay solid",
                    Doomed::MovingPlatforms => "removes the moving platforms",
                    Doomed::DisappearingPlatforms => "removes the disappearing platforms",
                })
            });
        }
    }

    fn reset_game(&mut self) {
        self.world.progress.explored = 0;
        self.return_to_checkpoint(!self.physics.has(Switch::StartsPlacePlayer));
        self.wear(0);
        self.player.flipped = false;
        let progress = &mut self.world.progress;
        (progress.flags, progress.trinkets, progress.crewmates) = Default::default();
        (progress.companion, progress.in_final_level, progress.in_final_stretch) = (0, false, false);
        (progress.teleport.script, progress.teleport.is_due, progress.teleport.to) = Default::default();
        (progress.cutscene.awaits_press, progress.cutscene.takes_control, progress.script.subject) = Default::default();
        self.tell(|| "resets the game".into());
    }
}
