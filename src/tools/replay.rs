//! Plays inputs frame by frame, and knows when a run is over.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::geometry::{Point, RoomPos};
use crate::game::frame::Hooks;
use crate::game::keys::{Inputs, Keys};
use crate::game::level::start::Velocity;
use crate::game::note::{Note, NoteKind};
use crate::game::outcome::Outcome;
use crate::game::physics::Engine;
use crate::game::story::trial::shown_time;
use crate::game::target::Target;
use crate::game::{Death, Event, LoadedLevel, State, Step};
use crate::tools::scenario::Scenario;

/// One run on one target, played a frame at a time.
#[derive(Debug)]
pub struct Replay {
    pub(crate) loaded: LoadedLevel,
    pub(crate) run: Run,
}

/// A run in progress. It is apart from its [`LoadedLevel`], so that many can share one.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub state: State,
    pub frame: u32,
    /// The last frame played.
    pub step: Step,
    pub keep_going: bool,
    pub ignore_events: bool,
    /// The first death, and its frame.
    pub death: Option<(u32, Death)>,
    /// That death was the first intermission's companion's.
    pub companion_died: bool,
    pub stop: Option<Event>,
    pub passed: Vec<(u32, Event)>,
    pub is_finished: bool,
    pub deaths: u32,
    /// What scripts and the story have done, each with its frame. A long run keeps only the first of them.
    pub notes: Vec<(u32, Note)>,
    /// Those of the last frame.
    pub fresh_notes: Vec<Note>,
    /// The frame before the first that a time trial's clock counts.
    pub clock_start: Option<u32>,
    /// In a time trial, each room that has been left, and the clock at the time.
    pub splits: Vec<(RoomPos, u32)>,
}

const MOST_NOTES: usize = 1000;

impl Run {
    pub fn new(scenario: &Scenario, loaded: &LoadedLevel) -> Result<Self> {
        Ok(Self {
            keep_going: scenario.keep_going,
            ..Self::from_state(scenario.begin(loaded)?, scenario.ignore_events)
        })
    }

    pub fn from_state(state: State, ignore_events: bool) -> Self {
        Self {
            state,
            frame: 0,
            step: Step::default(),
            keep_going: false,
            ignore_events,
            death: None,
            companion_died: false,
            stop: None,
            passed: Vec::new(),
            is_finished: false,
            deaths: 0,
            notes: Vec::new(),
            clock_start: None,
            splits: Vec::new(),
            fresh_notes: Vec::new(),
        }
    }

    /// Plays a frame, unless the run is over.
    #[inline]
    pub fn advance(&mut self, loaded: &LoadedLevel, keys: Keys, hooks: &mut impl Hooks) -> bool {
        if self.stop.is_some() || self.is_finished || (self.death.is_some() && !self.keep_going) {
            return false;
        }
        if self.frame == 0 || self.step.entered_room {
            self.stop = loaded.dead_end(&self.state.world);
            if self.stop.is_some() {
                return false;
            }
        }
        self.frame += 1;
        let (last_cell, room) = (self.step.cell, self.state.world.scene.room);
        let last_note = self.fresh_notes.pop();
        self.fresh_notes.clear();
        self.step = loaded.step_noting(&mut self.state, keys, hooks, &mut self.fresh_notes);
        loaded.seed_after(&self.step, self.frame, &mut self.state.world);
        if self.step.holds_cell {
            self.step.cell = last_cell;
        }
        if !self.fresh_notes.is_empty() || self.step.entered_room || self.step.finished {
            self.keep_history(room, last_note);
        }
        self.is_finished = self.step.finished;
        self.deaths += u32::from(self.step.death.is_some());
        self.companion_died |= self.death.is_none() && self.step.companion_died;
        self.death = self.death.or(self.step.death.map(|death| (self.frame, death)));
        match self.step.event {
            // A room is built afresh on each visit, so the same thing can be met again.
            Some(event @ Event::Touched(_)) if self.ignore_events => {
                self.passed
                    .extend(Some((self.frame, event)).filter(|_| self.passed.iter().all(|(_, known)| *known != event)));
            }
            Some(Event::WarpWhileLeaving | Event::MAP_SCREEN) => {}
            event => self.stop = event.filter(|_| !self.is_finished),
        }
        true
    }

    /// `room` is the one that the frame began in, and `last_note` is from the frame before.
    #[cold]
    fn keep_history(&mut self, room: RoomPos, last_note: Option<Note>) {
        for note in &self.fresh_notes {
            match note.kind {
                NoteKind::ClockStarts => self.clock_start = Some(self.frame - 1),
                NoteKind::TrialRestarts | NoteKind::GameStarts => {
                    (self.clock_start, self.splits, self.deaths) = Default::default()
                }
                _ => {}
            }
            // A trigger that is never used up starts its cutscene again on each frame that the player touches it.
            let is_repeat = note.kind == NoteKind::Story && last_note.as_ref() == Some(note);
            self.notes.extend((!is_repeat && self.notes.len() < MOST_NOTES).then(|| (self.frame, note.clone())));
        }
        let world = &self.state.world;
        let is_timed = world.progress.trial.is_some_and(|trial| trial.countdown > 0 || self.clock_start.is_some());
        if is_timed && (room != world.scene.room || self.step.finished) && self.splits.len() < MOST_NOTES {
            self.splits.push((room, self.trial_time().unwrap_or(0)));
        }
    }

    /// A time trial's result as the game's last screen gives it, or as it stands so far.
    pub fn trial(&self, loaded: &LoadedLevel) -> Option<TrialResult> {
        let split = |&(room, frames): &(RoomPos, u32)| Split {
            room,
            name: loaded.level.room(room).map_or(String::new(), |room| room.name.clone()),
            frames,
            time: shown_time(frames),
        };
        self.trial_time().map(|frames| TrialResult {
            frames,
            time: shown_time(frames),
            deaths: self.deaths,
            trinkets: self.state.world.progress.trinkets.count.into(),
            splits: self.splits.iter().map(split).collect(),
        })
    }

    pub fn finish(&mut self, loaded: &LoadedLevel, keys: &[Keys]) {
        keys.iter().all(|&keys| self.advance(loaded, keys, &mut ()));
    }

    pub fn outcome(&self) -> Outcome {
        match (self.stop, self.death) {
            _ if self.is_finished => Outcome::Finished,
            (Some(_), None) => Outcome::Unmodelled,
            (Some(_), Some(_)) if self.keep_going => Outcome::Unmodelled,
            (_, Some(_)) => Outcome::Died,
            (None, None) => Outcome::Survived,
        }
    }

    pub fn snapshot(&self, loaded: &LoadedLevel) -> Frame {
        let State { world, player } = &self.state;
        Frame {
            frame: self.frame,
            room: world.scene.room,
            at: player.at,
            velocity: Velocity { x: player.vx, y: player.vy },
            flipped: player.flipped,
            sprite: self.step.cell,
            dead: player.is_dead(),
            enemies: loaded.enemies(world).map(|(_, at, cell)| (at, cell)).collect(),
            trinkets: world.progress.trinkets.count.into(),
            crew: world.progress.crew_count(&loaded.level),
            camera: world.scene.camera.is_in_tower.then_some(world.scene.camera.y.into()),
            companion: loaded.escort(world).map(|(index, _)| world.entities[index].at),
            awaits_press: world.progress.cutscene.waits_for_flip(),
        }
    }

    /// The frames on a time trial's clock, once it has started.
    pub fn trial_time(&self) -> Option<u32> {
        self.clock_start.map(|start| self.frame - start)
    }

    /// Why the run ended, unless it survived.
    pub fn cause(&self, loaded: &LoadedLevel) -> Option<String> {
        let killer = match (self.outcome(), self.stop, self.death) {
            (Outcome::Finished, ..) => return None,
            (Outcome::Unmodelled, Some(event), _) => return Some(loaded.describe(event)),
            (_, _, Some((_, Death::Enemy { stage, role, .. }))) => {
                loaded.stage(stage).roles[usize::from(role)].enemy.as_ref().map(|enemy| enemy.label())
            }
            (_, _, Some((_, Death::Spikes))) => Some("spikes".into()),
            (_, _, Some((_, Death::Suicide))) => Some("the suicide key".into()),
            _ => None,
        };
        killer.map(|killer| if self.companion_died { format!("{killer}, which killed the companion") } else { killer })
    }

    pub fn passed_events(&self, loaded: &LoadedLevel) -> Vec<Passed> {
        self.passed.iter().map(|&(frame, event)| Passed { frame, event: loaded.describe(event) }).collect()
    }

    /// What makes the present room doubtful on this target, if anything does.
    pub fn doubt(&self, loaded: &LoadedLevel, target: &Target) -> Option<String> {
        let (world, room) = (&self.state.world, self.state.world.scene.room);
        if loaded.overflows(world.scene.stage) {
            return Some(format!(
                "room {room} has more entities or blocks than 2.2 and earlier have memory for; what they do there is undefined"
            ));
        }
        match target.engine() {
            _ if !world.progress.gravitron.is_on() => None,
            Engine::V2_2 => Some(
                "2.2 and earlier take the Gravitron's squares from a generator that cannot be reproduced, so these are 2.3's".into(),
            ),
            Engine::V2_3 if world.progress.menus.session.is_some() => Some(
                "2.3 seeds the Gravitron from the clock, which is taken to be libTAS's, starting at one second".into(),
            ),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct TrialResult {
    /// The frames on the clock, which starts 150 frames into the run, and the same as the game shows it.
    pub frames: u32,
    pub time: String,
    pub deaths: u32,
    pub trinkets: u32,
    pub splits: Vec<Split>,
}

/// The clock on leaving one room.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Split {
    pub room: RoomPos,
    pub name: String,
    pub frames: u32,
    pub time: String,
}

/// An event that `--ignore-events` carried on past.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Passed {
    pub frame: u32,
    pub event: String,
}

/// The state after one frame.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The frame's number, from 1.
    pub frame: u32,
    /// The room that the player is in.
    pub room: RoomPos,
    /// The top left corner of the player's cell.
    pub at: Point,
    /// The player's velocity.
    pub velocity: Velocity,
    /// Gravity pulls up.
    pub flipped: bool,
    /// The cell that the player collided as.
    pub sprite: u16,
    /// True from the frame of a death until the respawn.
    pub dead: bool,
    /// The position and cell of each live enemy.
    pub enemies: Vec<(Point, u16)>,
    /// How many trinkets have been collected.
    pub trinkets: u32,
    /// How many of the crew have been rescued. The player is not counted.
    pub crew: u32,
    /// In a tower, the height of the top of the screen.
    pub camera: Option<i32>,
    /// In the first intermission, the top left corner of the companion's cell.
    pub companion: Option<Point>,
    /// A text box waits for the flip key.
    pub awaits_press: bool,
}

impl Replay {
    /// The state before frame 1. Fails if the start or a sheet is bad.
    pub fn new(scenario: &Scenario, target: &Target) -> Result<Self> {
        let loaded = scenario.loaded(target)?;
        Ok(Self { run: Run::new(scenario, &loaded)?, loaded })
    }

    /// Plays on through deaths and respawns.
    pub fn keep_going(mut self) -> Self {
        self.run.keep_going = true;
        self
    }

    /// Plays one frame. Returns false, and plays nothing, once the run has ended.
    pub fn step(&mut self, keys: Keys) -> bool {
        self.run.advance(&self.loaded, keys, &mut ())
    }

    /// Plays these inputs, or as many as come before the run ends.
    pub fn play(&mut self, inputs: &Inputs) -> Outcome {
        self.run.finish(&self.loaded, inputs.frames());
        self.outcome()
    }

    /// The state after the last frame played.
    pub fn frame(&self) -> Frame {
        self.run.snapshot(&self.loaded)
    }

    /// How the run stands.
    pub fn outcome(&self) -> Outcome {
        self.run.outcome()
    }
}
