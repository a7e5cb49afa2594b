//! The Gravitron and the Super Gravitron: their lines, their clock and their squares.

use super::state::{GravitronPhase as Phase, Waves};
use super::waves::{MOST_DEATHS, Side};
use crate::base::geometry::{PLAYER_BOX, Point, ROOM_WIDTH};
use crate::game::frame::FrameUpdate;
use crate::game::level::start::Facing;
use crate::game::level::thing::{Axis, Direction, Line, Motion, Thing};
use crate::game::loaded::Premise;
use crate::game::note::NoteKind;
use crate::game::physics::Switch;
use crate::game::player::DEATH_FRAMES;
use crate::game::script::creation::gravitron_square;
use crate::game::step::Event;
use crate::game::world::{Entity, EntityState, Respawn};

const COUNTDOWN: u8 = 150;
const MINUTE: u16 = 60 * 30;
const RESPAWN: Point = Point::new(148, 100);
/// Where the upper line starts, and the lower line's height.
const UPPER_LINE: Point = Point::new(-8, 52);
const LOWER_LINE: i32 = 180;
const LINE_SPEED: i32 = 24;
/// The upper line's first and last length.
const LINE_LENGTHS: (i32, i32) = (8, 332);
/// Each frame of a death winds the clock back by this much, as far as the last multiple of five seconds.
const PENALTY: (u16, u16) = (8, 150);
/// In the second half of a death, squares clear the screen this many times as fast.
const RUSH: i32 = 5;

impl FrameUpdate<'_> {
    pub(super) fn start_gravitron(&mut self, is_super: bool) {
        let gravitron = &mut self.world.progress.gravitron;
        gravitron.phase = if is_super { Phase::SuperEntered } else { Phase::Entered };
        (gravitron.delay, gravitron.timer) = (COUNTDOWN, MINUTE);
        let room = self.world.scene.room;
        self.set_respawn(Respawn { room, at: RESPAWN, flipped: false, facing: Facing::Left, checkpoint: 0 });
    }

    pub(super) fn run_gravitron(&mut self) {
        let mut gravitron = self.world.progress.gravitron;
        match gravitron.phase {
            Phase::Off => return,
            Phase::Entered => {
                self.create(upper_line(LINE_LENGTHS.0));
                (gravitron.phase, gravitron.deaths) = (Phase::Closing, 0);
            }
            Phase::Closing if self.grow_upper_line() => gravitron.phase = Phase::Countdown,
            Phase::SuperEntered => gravitron.phase = Phase::SuperCountdown,
            Phase::Countdown | Phase::SuperCountdown => {
                gravitron.delay = gravitron.delay.saturating_sub(1);
                if gravitron.delay == 0 {
                    gravitron.phase =
                        if gravitron.phase == Phase::Countdown { Phase::Playing } else { Phase::SuperPlaying };
                    gravitron.timer = MINUTE - 1;
                    self.loaded.note_premise(Premise::GravitronSeed);
                    self.note(NoteKind::Story, || "the squares begin".into());
                }
            }
            Phase::Playing if gravitron.timer <= 1 => {
                gravitron.phase = Phase::Opening;
                self.note(NoteKind::Story, || "the Gravitron's minute is over".into());
            }
            Phase::Playing => {
                gravitron.timer -= 1;
                gravitron.play_minute(&mut |side, at| self.send_square(side, at));
            }
            Phase::SuperPlaying => {
                let counts_afresh = self.physics.has(Switch::WavesCountAfresh);
                gravitron.play_super(counts_afresh, &mut |side, at| self.send_square(side, at));
            }
            Phase::Opening if self.slide_lower_line() => {
                gravitron.phase =
                    if self.physics.has(Switch::GravitronOutlastsSquares) { Phase::Clearing } else { Phase::Off };
            }
            Phase::Clearing if !self.world.entities.iter().any(|entity| self.is_square(entity)) => gravitron.stop(),
            Phase::Closing | Phase::Opening | Phase::Clearing => {}
        }
        self.world.progress.gravitron = gravitron;
    }

    /// One frame of a death.
    pub(in crate::game) fn penalise_in_gravitron(&mut self) {
        let gravitron = &mut self.world.progress.gravitron;
        match gravitron.phase {
            Phase::Off => return,
            Phase::Playing => {
                gravitron.timer = (gravitron.timer + PENALTY.0).min(gravitron.timer.next_multiple_of(PENALTY.1))
            }
            Phase::SuperPlaying => (gravitron.waves, gravitron.delay) = (Waves::default(), 0),
            _ => {}
        }
        if self.player.dying == DEATH_FRAMES && gravitron.phase != Phase::SuperPlaying {
            gravitron.deaths = (gravitron.deaths + 1).min(MOST_DEATHS);
        }
        for index in (0..self.world.entities.len()).filter(|_| self.player.dying < DEATH_FRAMES / 2) {
            let entity = self.world.entities[index];
            if let (EntityState::Enemy(mover), true) = (entity.state, self.is_square(&entity)) {
                self.world.entities[index].at.x += RUSH * i32::from(mover.vx);
            }
        }
    }

    fn is_square(&self, entity: &Entity) -> bool {
        matches!(entity.state, EntityState::Enemy(_))
            && matches!(self.stage.role(entity).path.motion, Motion::Square(_))
    }

    fn send_square(&mut self, side: Side, at: Point) {
        let way = if side == Side::Left { Direction::Right } else { Direction::Left };
        self.create_at(Thing::Enemy(gravitron_square(Point::default(), Some(way))), at);
    }

    /// The horizontal gravity line at a height. Without one, the game takes the player for it.
    fn line_at(&self, y: i32) -> Option<usize> {
        let is_it = |entity: &Entity| matches!(entity.state, EntityState::HorizontalLine { .. }) && entity.at.y == y;
        self.world.entities.iter().position(is_it)
    }

    /// Returns whether the line has reached its full length.
    fn grow_upper_line(&mut self) -> bool {
        let Some(index) = self.line_at(UPPER_LINE.y) else {
            let width = self.player_area().w + LINE_SPEED;
            self.world.progress.stretch = (width.min(LINE_LENGTHS.1) - PLAYER_BOX.w) as u16;
            return width > LINE_LENGTHS.1;
        };
        let old = self.world.entities[index];
        let length = self.stage.role(&old).hitbox.w + LINE_SPEED;
        // A line's length is fixed data, so a longer line takes its place.
        self.world.entities[index].state = EntityState::Gone;
        if let Some(new) = self.create_at(upper_line(length.min(LINE_LENGTHS.1)), old.at) {
            self.world.entities[new].state = old.state;
            self.world.entities.swap(index, new);
        }
        length > LINE_LENGTHS.1
    }

    /// Returns whether the line has left the room.
    fn slide_lower_line(&mut self) -> bool {
        let Some(index) = self.line_at(LOWER_LINE) else {
            self.player.at.x += LINE_SPEED;
            let has_left = self.player.at.x > ROOM_WIDTH;
            if has_left && !self.physics.has(Switch::PlayerCannotBeRemoved) {
                self.step.event.get_or_insert(Event::Other("the Gravitron removing the player in place of its line"));
            }
            return has_left;
        };
        let line = &mut self.world.entities[index];
        line.at.x += LINE_SPEED;
        if line.at.x > ROOM_WIDTH {
            line.state = EntityState::Gone;
        }
        line.at.x > ROOM_WIDTH
    }
}

fn upper_line(length: i32) -> Thing {
    Thing::GravityLine(Line { axis: Axis::Horizontal, at: UPPER_LINE, length })
}
