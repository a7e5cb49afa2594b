//! What each mechanic can do to the player, declared once for the solver's bounds.
//!
//! No match that declares an influence has a wildcard arm, and no pattern of a world leaves a field out. So a new mechanic does not compile
//! until it is declared. [`Influence::Anything`] and [`Pending::Anything`] are always safe: the solver then assumes
//! nothing, and plays the simulator.

use super::edges::WarpZone;
use super::keys::Keys;
use super::level::map_index;
use super::level::room::{OnEntry, Room, Tile};
use super::level::thing::{Destination, Effect, Motion, Mount, Path, Thing};
use super::movers::Phase;
use super::physics::Switch;
use super::player::Player;
use super::progress::Progress;
use super::script::effects::Effects;
use super::script::perform::{SONGS, song_script};
use super::script::state::ScriptId;
use super::story::state::{Camera, CameraMode, Cutscene, TeleporterMap};
use super::story::teleporter::MAP_SPEED;
use super::world::{Elephant, Entity, EntityState, Scene, StageId, TeleporterCall, Tripwire, World};
use super::{LoadedLevel, Step};
use crate::base::geometry::{PLAYER_BOX, RoomPos};

/// The most that a thing or a tile can do to a player who touches it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Influence {
    Nothing,
    /// Kills, and does nothing else.
    Harm,
    /// Is in the way, for good.
    Wall,
    /// Is in the way at times: it may give way, or stop one direction only.
    Obstacle,
    /// Is in the way, and pushes or carries the player.
    Platform(Path),
    /// Flips gravity.
    Flip,
    /// Decides whether the room wraps.
    Wrap,
    /// Sends the player there on the next frame in which they live.
    Warp(Destination),
    /// Becomes the place of the next respawn.
    Checkpoint(Option<Mount>),
    /// As a checkpoint that may put the player anywhere in the room, and as a note.
    SavePoint,
    /// Changes the world or the player's look, holds their keys for a while, or ends the run. It moves nobody.
    Note,
    /// May take control, move the player anywhere, change any room or finish the run.
    Anything,
}

/// The most that the coming frame can do to a player who is near nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pending {
    Nothing,
    /// A trial's clock runs. It may hold the player's keys, and in the end changes their look.
    Clock,
    /// Reads the player, or changes their look or gravity, and leaves them their own move.
    Glance,
    /// A touched item acts. What it does is its [`Influence`].
    Item,
    /// As [`Influence::Anything`].
    Anything,
}

impl Tile {
    pub fn influence(self) -> Influence {
        match self {
            Self::Empty => Influence::Nothing,
            Self::Wall => Influence::Wall,
            Self::FloorSpike | Self::CeilingSpike | Self::SideSpike => Influence::Harm,
            Self::Crumbling | Self::OneWay(_) => Influence::Obstacle,
        }
    }
}

impl Room {
    /// Whether merely being in the room is [`Influence::Anything`], as where its edges or its deaths have own rules.
    pub fn is_tower(&self) -> bool {
        let Self {
            position: _,
            name: _,
            aliases: _,
            tileset: _,
            tiles: _,
            art: _,
            wraps_x: _,
            wraps_y: _,
            near_elephant: _,
            things: _,
            unmodelled: _,
            tower,
            built_when: _,
            on_entry: _,
        } = self;
        tower.is_some()
    }
}

impl LoadedLevel {
    pub fn influence(&self, thing: &Thing) -> Influence {
        let if_it_ends_the_run = if self.is_event(thing) { Influence::Note } else { Influence::Nothing };
        let if_the_story_is_played = if self.plays_story { Influence::Anything } else { if_it_ends_the_run };
        match thing {
            Thing::Enemy(_) | Thing::Hazard { .. } => Influence::Harm,
            Thing::Platform { path, .. } => Influence::Platform(*path),
            Thing::DisappearingPlatform { .. } | Thing::Barrier { .. } => Influence::Obstacle,
            Thing::Checkpoint { mount, .. } => Influence::Checkpoint(*mount),
            Thing::GravityLine(_) => Influence::Flip,
            Thing::WarpLine(_) => Influence::Wrap,
            Thing::WarpToken { to, .. } => Influence::Warp(*to),
            Thing::CrumblingTile { .. } => Influence::Obstacle,
            Thing::Ornament { .. } | Thing::Friend(_) => Influence::Nothing,
            Thing::GravityToken { .. } | Thing::Coin { .. } | Thing::Companion(_) => Influence::Anything,
            Thing::Crewmate { .. } if !self.plays_story => Influence::Note,
            Thing::Trinket { .. } if self.level.modes.time_trial => Influence::Note,
            Thing::Teleporter { .. } if self.level.modes.time_trial && self.plays_story => Influence::SavePoint,
            Thing::Crewmate { .. } | Thing::Trinket { .. } | Thing::Teleporter { .. } => if_the_story_is_played,
            Thing::Trigger { effect, .. } => match effect {
                Effect::Inert => Influence::Nothing,
                Effect::Mood { .. } => Influence::Note,
                // Even a terminal that only talks matters: its text box holds up any script that starts meanwhile.
                Effect::Script(name) | Effect::Terminal(name)
                    if self.plays_story && self.is_dialogue(self.program().own(name)) =>
                {
                    Influence::Note
                }
                Effect::Cutscene { name: None, .. } if self.plays_story => Influence::Note,
                Effect::Script(_) | Effect::Terminal(_) | Effect::Cutscene { .. } => if_the_story_is_played,
                Effect::Event(_) => if_it_ends_the_run,
            },
        }
    }

    /// What this world is about to do, wherever the player is.
    pub fn pending(&self, world: &World) -> Pending {
        let World { scene, entities: _, blocks: _, crew, progress } = world;
        if self.room(scene.stage).is_tower()
            || (progress.is_eventful && !world.is_only_timed())
            || crew.iter().any(|crewmate| crewmate.touched)
        {
            return Pending::Anything;
        }
        self.pending_in_the_room(world).max(when(progress.is_eventful, Pending::Clock))
    }

    /// The same, with the story left out.
    pub fn pending_in_the_room(&self, World { scene, entities, .. }: &World) -> Pending {
        let Scene {
            room: _,
            stage,
            wraps_x: _,
            wraps_y: _,
            has_prize_tile: _,
            respawn: _,
            spent_checkpoint: _,
            script,
            camera: _,
            has_ghosts: _,
            elephant,
        } = *scene;
        let of_scene = when(script.is_some() || elephant != Elephant::default(), Pending::Glance);
        entities.iter().map(|entity| self.pending_of(stage, entity)).fold(of_scene, Pending::max)
    }

    /// The main game's flags decide how its rooms are built, and a custom level's do not.
    pub(super) fn is_dialogue(&self, script: ScriptId) -> bool {
        let mut effects = self.effects_anywhere(script);
        if self.level.has_story && effects.contains(Effects::ADDS_A_SONG) {
            let songs =
                (1..=SONGS.len() as i32).map(|song| self.effects_anywhere(self.program().own(&song_script(song))));
            effects = songs.fold(effects, Effects::union) - Effects::ADDS_A_SONG;
        }
        Effects::OF_DIALOGUE.contains(effects) && !(self.level.has_story && effects.contains(Effects::SETS_FLAGS))
    }

    /// The keys that a script, a cutscene, a terminal or a teleporter may read on the coming frame. Enter that would
    /// open a menu or restart a trial is left out.
    #[inline]
    pub fn keys_for_the_story(&self, world: &World, player: &Player) -> Keys {
        let Progress { is_eventful, script, cutscene, teleport, .. } = &world.progress;
        let is_sliding = |map: TeleporterMap| teleport.is_map_closing || map.offset > MAP_SPEED;
        if *is_eventful && teleport.map.is_some_and(|map| map.choice.is_some() && is_sliding(map)) {
            return Keys::NONE;
        }
        let is_scripted =
            *is_eventful && (script.is_running || script.is_queued || cutscene.is_playing() || teleport.map.is_some());
        let is_at_a_terminal = || {
            let area = super::motion::player_box(world).moved(player.at);
            let terminal = world.blocks.terminals().find(|(reach, _)| reach.overlaps(area));
            terminal.is_some_and(|(_, thing)| {
                self.influence(&self.room(world.scene.stage).things[usize::from(thing)]) != Influence::Nothing
            })
        };
        let is_still = (player.vx as i32).abs() <= 1 && player.vy as i32 == 0;
        let may_enter = teleport.map.is_some() || (is_still && (teleport.is_ready() || is_at_a_terminal()));
        Keys::NONE
            .with(Keys::LEFT | Keys::RIGHT | Keys::FLIP, is_scripted)
            .with(Keys::ENTER, may_enter && self.plays_story)
    }

    /// The progress after entering a room, as far as it decides how rooms are built.
    pub fn progress_on_entering(&self, room: RoomPos, progress: &Progress) -> Progress {
        let mut after = progress.clone();
        for change in &self.room(self.stage_for(room, progress)).on_entry {
            match change {
                OnEntry::SetFlag(flag) => after.flags.set(*flag, true),
                OnEntry::TeleportScript(_) | OnEntry::EndGravitron | OnEntry::EditorEnemy(_) => {}
            }
        }
        after
    }

    /// Whether a room wraps the same for both, and its builds [act alike](Self::stages_act_alike).
    pub fn builds_alike(&self, room: RoomPos, a: &Progress, b: &Progress) -> bool {
        let wrap = |progress: &Progress| progress.wrap_of(&self.level, map_index(room));
        self.stages_act_alike(self.stage_for(room, a), self.stage_for(room, b))
            && (wrap(a), a.in_final_level) == (wrap(b), b.in_final_level)
    }

    /// Whether a second build of a room does nothing that the first does not, but by triggers that move nobody and are no
    /// part of the story.
    pub fn stages_act_alike(&self, a: StageId, b: StageId) -> bool {
        let is_a_trigger = |thing: &&Thing| matches!(thing, Thing::Trigger { .. });
        let acts = |thing: &&Thing| {
            thing.story_name().is_some() || !matches!(self.influence(thing), Influence::Nothing | Influence::Note)
        };
        let (one, other) = (self.room(a), self.room(b));
        let frame = |room: &Room| (room.position, room.wraps_x, room.wraps_y, room.is_tower());
        a == b
            || (frame(one) == frame(other)
                && (&one.tiles, &one.unmodelled) == (&other.tiles, &other.unmodelled)
                && one
                    .things
                    .iter()
                    .filter(|it| !is_a_trigger(it))
                    .eq(other.things.iter().filter(|it| !is_a_trigger(it)))
                && other.things.iter().filter(is_a_trigger).filter(acts).all(|trigger| one.things.contains(trigger)))
    }

    /// Leaves a checkpoint that this step touched unlit if neither a death nor a save can lead back to it, so that more
    /// states are equal.
    #[inline]
    pub fn skip_needless_checkpoint(&self, step: &Step, may_die: bool, world: &mut World) {
        if step.touched_checkpoint && !may_die && !world.progress.can_be_continued() {
            self.untouch(world, |thing| matches!(thing, Thing::Checkpoint { .. }));
        }
    }

    /// The items that have been touched, and have not acted yet.
    pub(super) fn touched_items<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a Thing> {
        let touched = world.entities.iter().filter(|entity| entity.state == EntityState::Item { touched: true });
        touched.filter_map(|entity| self.thing_of(world.scene.stage, entity))
    }

    /// Undoes the touches of some kinds of item that have not acted yet.
    pub fn untouch(&self, world: &mut World, is_of_the_kind: impl Fn(&Thing) -> bool) {
        for entity in world.entities.iter_mut().filter(|entity| entity.state == EntityState::Item { touched: true }) {
            if self.thing_of(world.scene.stage, entity).is_some_and(&is_of_the_kind) {
                entity.state = EntityState::Item { touched: false };
            }
        }
    }

    /// A number that is the same for any two x from which a move is seen alike by the upright lines. Only they look at
    /// where the player came from. It counts the thresholds of `crosses_vertical` and of each [`WarpZone`] passed.
    pub fn side_of_lines(&self, world: &World, x: i32) -> u32 {
        let (stage, left) = (self.stage(world.scene.stage), x + PLAYER_BOX.x + 1);
        let right = left + PLAYER_BOX.w;
        let passed = |entity: &Entity| {
            let line = entity.at.x;
            let crossing = u32::from(left >= line) + u32::from(right >= line);
            match entity.state {
                EntityState::VerticalLine(_) => crossing,
                EntityState::WarpLine { .. } if stage.role(entity).hitbox.w == 1 => {
                    let zone = WarpZone::of(stage.area(entity)).area;
                    crossing + u32::from(x >= zone.x) + u32::from(x >= zone.right())
                }
                _ => 0,
            }
        };
        world.entities.iter().map(passed).sum()
    }

    fn pending_of(&self, stage: u16, entity: &Entity) -> Pending {
        match entity.state {
            EntityState::Enemy(mover) => {
                let is_ambusher = || self.stage(stage).role(entity).path.motion == Motion::Ambush;
                when(mover.phase == Phase::Starting && is_ambusher(), Pending::Glance)
            }
            EntityState::Item { touched } => when(touched, Pending::Item),
            EntityState::Teleporter(teleporter) => when(teleporter.call != TeleporterCall::None, Pending::Anything),
            EntityState::VerticalLine(wire) => when(wire == Tripwire::Tripped, Pending::Glance),
            EntityState::WarpLine { active, .. } => {
                when(active && self.physics.has(Switch::LegacyWarpLines), Pending::Glance)
            }
            EntityState::Gone
            | EntityState::Ornament
            | EntityState::Crewmate(_)
            | EntityState::Platform(_)
            | EntityState::DisappearingPlatform(_)
            | EntityState::CrumblingTile(_)
            | EntityState::HorizontalLine { .. } => Pending::Nothing,
        }
    }
}

impl World {
    /// Whether a tower's camera keeps its pace, and no script or cutscene can move it or the player.
    pub fn is_only_scrolling(&self) -> bool {
        matches!(
            self.scene.camera,
            Camera { is_in_tower: true, mode: CameraMode::Starting | CameraMode::Scrolling, .. }
        ) && (!self.progress.has_business() || self.is_only_timed())
    }

    /// Whether a trial's countdown or clock is all that goes on beyond the room's own physics.
    fn is_only_timed(&self) -> bool {
        let Progress { trial: Some(trial), cutscene, .. } = self.progress else { return false };
        let countdown = Cutscene {
            takes_control: trial.countdown > 0 && cutscene.takes_control,
            fade: cutscene.fade,
            cell: cutscene.cell,
            push: cutscene.push,
            ..Cutscene::default()
        };
        cutscene == countdown
            && !trial.restarts
            && !self.progress.has_other_business()
            && !self.crew.iter().any(|crewmate| crewmate.follows_player())
    }
}

fn when(holds: bool, pending: Pending) -> Pending {
    if holds { pending } else { Pending::Nothing }
}
