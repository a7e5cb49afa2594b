//! A level as one target plays it: the fixed data that any number of states share.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::level::Level;
use super::level::room::Room;
use super::level::start::{Opening, Start};
use super::level::thing::{Effect, Enemy, Thing};
use super::physics::{Physics, Switch};
use super::progress::Progress;
use super::script::effects::Effects;
use super::script::program::Program;
use super::script::state::ScriptId;
use super::script::summary::Summary;
use super::stage::Stage;
use super::step::Event;
use super::world::{Entity, EntityState, StageId, ThingId, World};
use crate::base::error::quoted;
use crate::base::geometry::{Point, RoomPos};
use crate::base::limits;
use crate::base::parallel::lock;
use crate::pixel::collide::Collider;

/// The part of a [`Summary`] that is kept.
#[derive(Debug)]
struct ScriptEffects {
    effects: Effects,
    effects_of: Vec<Effects>,
    effects_anywhere: Vec<Effects>,
}

/// The stage of a room that the level does not hold.
pub(crate) const NO_STAGE: StageId = StageId::MAX;
/// The things that all extended stages together may hold. Each stage repeats those of the one that it grew from.
const MOST_EXTENDED_THINGS: usize = 400_000;

/// Which stage comes of adding a thing to another, and how many things those stages hold.
#[derive(Debug, Default)]
struct Extensions {
    of: FxHashMap<StageId, Vec<StageId>>,
    things: usize,
}

/// What a start leaves open in the real game, and v6hit has to choose.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Premise {
    TrinketRecord,
    GravitronSeed,
}

#[derive(Debug, Clone)]
pub(crate) struct LoadedLevel {
    pub level: Arc<Level>,
    pub physics: Physics,
    pub collider: Arc<Collider>,
    /// Whether that has the sheet of Flip Mode, and the other sheet, for a run whose menus can change the mode.
    pub has_flip_sheet: bool,
    pub other_collider: Option<Arc<Collider>>,
    /// Plays scripts, cutscenes, trinkets, crewmates and teleporters. Otherwise touching one is an [`Event`].
    pub plays_story: bool,
    /// Treats the things that would end a run as absent.
    pub ignores_events: bool,
    /// Ends a run that enters a tower, for a proof that leaves towers out.
    pub stops_at_towers: bool,
    /// Ends a run at a script that never yields and keeps changing things. One such frame costs as much as 100,000 others.
    pub stops_at_runaways: bool,
    /// Remembers the script boxes of earlier rooms, even where no script is seen to need them.
    pub keeps_old_boxes: bool,
    /// One for each way of building each of the level's rooms.
    stages: Arc<[OnceLock<Box<Stage>>]>,
    /// Rooms with things that were made in them during play. Their numbers follow those of `stages`.
    extended: Arc<boxcar::Vec<(Room, Stage)>>,
    extensions: Arc<Mutex<Extensions>>,
    nowhere: Arc<OnceLock<(Room, Box<Stage>)>>,
    program: Arc<OnceLock<Program>>,
    effects: Arc<OnceLock<ScriptEffects>>,
    /// By [`Premise`], whether any frame has depended on it.
    premises: Arc<[AtomicBool; 2]>,
}

impl LoadedLevel {
    pub fn new(level: Arc<Level>, physics: Physics, collider: Arc<Collider>) -> Self {
        Self {
            stages: level.room_data().iter().map(|_| OnceLock::new()).collect(),
            level,
            physics,
            collider,
            has_flip_sheet: false,
            other_collider: None,
            plays_story: true,
            ignores_events: false,
            stops_at_towers: false,
            stops_at_runaways: false,
            keeps_old_boxes: false,
            extended: Arc::default(),
            extensions: Arc::default(),
            nowhere: Arc::default(),
            program: Arc::default(),
            effects: Arc::default(),
            premises: Default::default(),
        }
    }

    /// The same level and sheet under other physics.
    pub fn with_physics(&self, physics: Physics) -> Self {
        let Self { plays_story, keeps_old_boxes, has_flip_sheet, .. } = *self;
        let other_collider = self.other_collider.clone();
        Self {
            plays_story,
            keeps_old_boxes,
            has_flip_sheet,
            other_collider,
            ..Self::new(self.level.clone(), physics, self.collider.clone())
        }
    }

    /// A copy on which no premise has been noted. It shares all else, so each can play the other's states.
    pub fn without_premises(&self) -> Self {
        Self { premises: Arc::default(), ..self.clone() }
    }

    /// Whether another load of the same level has the same physics, pixel rule and sheet.
    pub fn plays_as(&self, other: &Self) -> bool {
        self.physics == other.physics && self.collider.is_same_as(&other.collider)
    }

    pub fn is_flip_mode(&self, world: &World) -> bool {
        world.progress.menus.session.as_ref().map_or(self.has_flip_sheet, |session| session.flip_mode)
    }

    /// The collider for the mode that is being played.
    pub fn collider_in(&self, world: &World) -> &Arc<Collider> {
        let other = self.other_collider.as_ref().filter(|_| self.is_flip_mode(world) != self.has_flip_sheet);
        other.unwrap_or(&self.collider)
    }

    pub fn program(&self) -> &Program {
        self.program.get_or_init(|| Program::new(&self.level, self.physics))
    }

    pub(super) fn note_premise(&self, premise: Premise) {
        let is_used = &self.premises[premise as usize];
        // Many threads get here, and only a write makes them wait for each other.
        if !is_used.load(Relaxed) {
            is_used.store(true, Relaxed);
        }
    }

    /// The premises that some frame has depended on so far, in words. Whatever was found out holds without the others.
    pub fn premises(&self, start: &Start) -> Vec<String> {
        let record = "the player's own record of trinkets, which `iftrinketsless` reads, holds none from earlier games";
        let seed = format!("the Gravitron's squares come from seed {}, and a real game has its own seed", start.seed);
        let clock = "the Gravitron's seed comes from libTAS's clock, which starts at one second";
        // From power-on the saves hold the record, and the seed follows from the frame on which the game starts.
        let words = match start.opening {
            Some(Opening::PowerOn) => [None, (!self.physics.has(Switch::SeedCountsFrames)).then(|| clock.to_owned())],
            _ => [Some(record.to_owned()), Some(seed)],
        };
        self.premises.iter().zip(words).filter(|(is_used, _)| is_used.load(Relaxed)).filter_map(|(_, it)| it).collect()
    }

    fn effects(&self) -> &ScriptEffects {
        self.effects.get_or_init(|| {
            let Summary { effects, effects_of, effects_anywhere, .. } = Summary::new(&self.level, self.program());
            ScriptEffects { effects, effects_of, effects_anywhere }
        })
    }

    /// All that starting a script can lead to.
    pub fn effects_of(&self, script: ScriptId) -> Effects {
        self.effects().effects_of[script.0 as usize]
    }

    /// The same, and all that its box can lead to if the player changes room before it fires.
    pub(super) fn effects_anywhere(&self, script: ScriptId) -> Effects {
        self.effects().effects_anywhere[script.0 as usize]
    }

    /// Whether the script boxes of earlier rooms can matter. Forgetting them lets many more states meet. A script
    /// reaches one by cueing its number, or by leaving a text box open, so that a press moves another box's cue on.
    pub(super) fn reaches_old_boxes(&self) -> bool {
        self.keeps_old_boxes || self.effects().effects.intersects(Effects::CUES | Effects::LEAVES_TEXT_OPEN)
    }

    #[cold]
    fn beyond_the_level(&self, stage: StageId) -> (&Room, &Stage) {
        if let Some((room, stage)) = self.extended.get(usize::from(stage) - self.stages.len()) {
            return (room, stage);
        }
        let (room, stage) = self.nowhere.get_or_init(|| {
            let room = Room::empty(RoomPos::default());
            let stage = Box::new(Stage::new(&room, self.physics));
            (room, stage)
        });
        (room, stage)
    }

    #[inline]
    pub fn room(&self, stage: StageId) -> &Room {
        self.level.room_data().get(usize::from(stage)).unwrap_or_else(|| self.beyond_the_level(stage).0)
    }

    /// The thing that an entity of a room was made from.
    #[inline]
    pub fn thing_of(&self, stage: StageId, entity: &Entity) -> Option<&Thing> {
        self.room(stage).things.get(usize::from(self.stage(stage).role(entity).thing?))
    }

    #[inline]
    pub fn stage(&self, stage: StageId) -> &Stage {
        match self.stages.get(usize::from(stage)) {
            Some(slot) => slot.get_or_init(|| Box::new(Stage::new(self.room(stage), self.physics))),
            None => self.beyond_the_level(stage).1,
        }
    }

    /// A room's stage in the story that the level was read with.
    pub fn stage_at(&self, room: RoomPos) -> StageId {
        self.level.index_of(room).map_or(NO_STAGE, |index| index as StageId)
    }

    /// The stage that a player with this progress finds on entering a room.
    pub fn stage_for(&self, room: RoomPos, progress: &Progress) -> StageId {
        let answer = |fact| progress.fact(fact, &self.level, self.physics);
        let has_strayed = progress.in_final_level && !self.level.is_off_the_map(room);
        let index =
            if has_strayed { self.level.void } else { self.level.index_given(room, answer).or(self.level.void) };
        index.map_or(NO_STAGE, |index| index as StageId)
    }

    /// A stage like `stage` that has `thing` too, and the thing's place in it. `None` past our limits.
    pub(super) fn stage_with(&self, stage: StageId, thing: Thing) -> Option<(StageId, u16)> {
        let (room, old) = (self.room(stage), self.stage(stage));
        if let Some(index) = room.things.iter().skip(old.own_things).position(|made| *made == thing) {
            return Some((stage, (old.own_things + index) as u16));
        }
        let index = room.things.len() as u16;
        let mut extensions = lock(&self.extensions);
        let known = extensions.of.get(&stage).into_iter().flatten();
        if let Some(&known) = known.into_iter().find(|&&known| self.room(known).things.last() == Some(&thing)) {
            return Some((known, index));
        }
        let id = StageId::try_from(self.stages.len() + self.extended.count()).ok().filter(|id| *id != NO_STAGE)?;
        if room.things.len() >= 2 * limits::ROOM_ENTITIES || extensions.things >= MOST_EXTENDED_THINGS {
            return None;
        }
        let (mut room, mut new) = (room.clone(), old.clone());
        new.learn(&thing);
        room.things.push(thing);
        extensions.things += room.things.len();
        extensions.of.entry(stage).or_default().push(id);
        self.extended.push((room, new));
        Some((id, index))
    }

    /// Whether touching this thing leaves the model.
    pub fn is_event(&self, thing: &Thing) -> bool {
        !self.ignores_events && self.event_name(thing).is_some()
    }

    /// Whether a trigger that is no event does anything.
    pub fn acts_on(&self, trigger: &Thing) -> bool {
        match trigger {
            Thing::Trigger { effect: Effect::Mood { .. }, .. } => true,
            Thing::Trigger { effect: Effect::Script(_) | Effect::Cutscene { .. }, .. } => self.plays_story,
            _ => false,
        }
    }

    /// What to call a thing, if touching it leaves the model.
    pub fn event_name(&self, thing: &Thing) -> Option<String> {
        let is_a_trials_trinket = matches!(thing, Thing::Trinket { .. }) && self.level.modes.time_trial;
        let is_passed = !self.plays_story && !is_a_trials_trinket;
        thing.unmodelled_name().map(String::from).or_else(|| is_passed.then(|| thing.story_name())?)
    }

    /// How many crewmates must be found to finish the level.
    pub fn crewmates_to_find(&self) -> u32 {
        let off_map = if self.physics.has(Switch::OnlyCrewOnTheMapCount) { 0 } else { self.level.crewmates_off_map };
        self.level.crewmates + off_map
    }

    /// Why no frame can be played in this world, if its room is missing or not modelled.
    pub fn dead_end(&self, world: &World) -> Option<Event> {
        self.dead_end_on(world.scene.room, world.scene.stage)
    }

    pub fn dead_end_at(&self, room: RoomPos) -> Option<Event> {
        self.dead_end_on(room, self.stage_at(room))
    }

    fn dead_end_on(&self, room: RoomPos, stage: StageId) -> Option<Event> {
        match stage {
            NO_STAGE => Some(Event::MissingRoom(room)),
            stage => {
                let room = self.room(stage);
                let is_left_out = room.unmodelled.is_some() || (self.stops_at_towers && room.is_tower());
                is_left_out.then_some(Event::Entered(stage))
            }
        }
    }

    /// The live enemies, harmless ones too: each with its position and cell.
    pub fn enemies<'a>(&'a self, world: &'a World) -> impl Iterator<Item = (&'a Enemy, Point, u16)> {
        let stage = self.stage(world.scene.stage);
        world.entities.iter().filter_map(|entity| match entity.state {
            EntityState::Enemy(mover) => Some((stage.role(entity).enemy.as_ref()?, entity.at, mover.cell)),
            _ => None,
        })
    }

    /// The first intermission's companion: their place among the entities, and among the crew.
    pub fn escort(&self, world: &World) -> Option<(usize, usize)> {
        world.progress.escorted?;
        world.entities.iter().enumerate().find_map(|(index, entity)| {
            let EntityState::Crewmate(number) = entity.state else { return None };
            matches!(self.thing_of(world.scene.stage, entity)?, Thing::Companion(_)).then_some((index, number.into()))
        })
    }

    /// The script of a thing that is a script box.
    pub(super) fn script_of_box(&self, stage: StageId, thing: u16) -> Option<ScriptId> {
        match &self.room(stage).things[usize::from(thing)] {
            Thing::Trigger { effect: Effect::Script(name), .. } => Some(self.program().own(name)),
            _ => None,
        }
    }

    pub fn describe_script(&self, script: ScriptId) -> String {
        format!("script {}", quoted(&self.program().routine(script).name))
    }

    pub fn describe(&self, event: Event) -> String {
        match event {
            Event::Touched(ThingId { stage, thing }) => {
                let (room, thing) = (self.room(stage), &self.room(stage).things[usize::from(thing)]);
                let name = self.event_name(thing).unwrap_or_else(|| thing.noun().into());
                format!("{name} at {} in room {}", thing.area().corner(), room.position)
            }
            Event::Entered(stage) => {
                let room = self.room(stage);
                format!("{} in room {}", room.unmodelled.as_deref().unwrap_or("a tower"), room.position)
            }
            Event::MissingRoom(room) => format!("room {room}, which this level does not hold"),
            Event::MissingCell(cell) => format!("cell {cell}, which 2.2 and earlier read from outside their sheet"),
            Event::WarpWhileLeaving => "a warp token that acts on the frame of leaving the room".into(),
            Event::TooManyEnemies => "entities that pile up without end".into(),
            Event::Menu(what) | Event::Other(what) => what.into(),
            Event::Script { script, line, because } => {
                format!("line {line} of {}, which {because}", self.describe_script(script))
            }
            Event::Hang(script) => {
                format!("{}, which never yields and so hangs the game", self.describe_script(script))
            }
            Event::Cue(cue) => {
                format!("game state {cue}, which needs a menu or a part of the game that this level lacks")
            }
        }
    }

    /// Whether the room has more entities or blocks than this engine has memory for.
    pub fn overflows(&self, stage: StageId) -> bool {
        self.stage(stage).overflows_2_2 && !self.physics.has(Switch::BlocksKeepTheirSlots)
    }
}
