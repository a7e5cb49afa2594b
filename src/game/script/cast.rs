//! The commands that name one of the crew, or the player.

use super::command::{Command, Who};
use crate::base::geometry::{Point, Rect};
use crate::game::crew::Crewmate;
use crate::game::frame::FrameUpdate;
use crate::game::level::crew::{CREW_COLOURS, Duty, Friend, GRAY, talk_script};
use crate::game::level::start::Facing;
use crate::game::level::thing::{Effect, MAIN_GAME_SCRIPT, Thing};
use crate::game::physics::Switch;
use crate::game::world::{Entity, EntityState};
use crate::pixel::sheet::SAD_OFFSET;

const VERDIGRIS: usize = 4;
/// The kind of activity zone that runs the script of the last terminal that was loaded. Those before it run the main
/// game's scripts, and those after it nothing.
const OWN_ZONE: usize = 35;
/// The first of the cells that hang from the ceiling.
const UPSIDE_DOWN: i32 = 6;

/// What a name turned out to mean.
#[derive(Clone, Copy)]
enum Actor {
    Player,
    /// A place in the world's crew.
    Crewmate(usize),
    /// An entity that is neither, and whose cell decides how it plays.
    Thing,
    Nobody,
}

impl FrameUpdate<'_> {
    pub(super) fn direct_cast(&mut self, command: Command) {
        match command {
            Command::Name(who) => drop(self.cast(who)),
            Command::Cell(who, cell) => self.dress(who, |_| cell),
            Command::LaterCells(who, by) => self.dress(who, |cell| cell + by),
            Command::EverybodySad => {
                self.wear(SAD_OFFSET.into());
                self.world.crew.iter_mut().filter(|one| !one.flipped).for_each(|one| one.cell = SAD_OFFSET.into());
                self.world.progress.script.subject = None;
            }
            Command::FlipGravity(who) => self.flip_gravity(who),
            Command::Face(who, facing) => self.turn(who, facing),
            Command::FaceTowards(who, other) => {
                let other_x = self.look_up(other).and_then(|other| self.x_of(other));
                self.cast(who);
                let own_x = self.world.progress.script.subject.and_then(|subject| self.x_of(subject));
                if let Some(facing) = own_x.zip(other_x).and_then(|(own, other)| Facing::towards(own, other)) {
                    self.turn(Who::Same, facing);
                }
            }
            Command::Order(who, duty, facing) => {
                if let Actor::Crewmate(index) = self.cast(who) {
                    self.world.crew[index].duty = duty;
                }
                facing.into_iter().for_each(|facing| self.turn(who, facing));
            }
            Command::Recolour(who, colour) => {
                if let Actor::Crewmate(index) = self.cast(who) {
                    self.world.crew[index].colour = colour;
                }
            }
            Command::CreateFriend(friend) => self.create_friend(friend),
            Command::CreateRescuedCrew => {
                let progress = &self.world.progress;
                let aboard = (2..6).filter(|&one| progress.is_aboard(one) && progress.last_saved != one as i32);
                for (x, crewmate) in (215..).step_by(25).zip(aboard.collect::<Vec<_>>()) {
                    self.create_friend(Friend::new(Point::new(x, 153), CREW_COLOURS[crewmate]));
                }
                self.world.progress.script.subject = None;
            }
            Command::CreateLastRescued => {
                let saved = self.world.progress.last_saved;
                let colour = if (2..6).contains(&saved) { CREW_COLOURS[saved as usize] } else { GRAY };
                let friend = Friend::new(Point::new(200, 153), colour);
                self.create_friend(Friend { duty: Duty::LeaveAfter(30), ..friend });
                // 2.4 takes their number for a colour, finds nobody, and turns the player.
                let colour = CREW_COLOURS.get(saved as usize).copied().unwrap_or(saved);
                self.turn(
                    Who::Friend(if self.physics.has(Switch::ColoursByNumber) { saved } else { colour }),
                    Facing::Right,
                );
            }
            Command::CreateTalkZone(crewmate) => self.create_zone(crewmate),
            _ => {}
        }
    }

    /// With no name that it knows, the game takes the number of the last subject for both the zone's kind and a colour.
    fn create_zone(&mut self, crewmate: Option<usize>) {
        let Some(kind) = crewmate.or(self.world.progress.script.subject.map(usize::from)) else {
            return self.give_up("makes an activity zone out of whatever the game last counted");
        };
        let is_colour = crewmate.is_none() && self.physics.has(Switch::ColoursByNumber);
        let colour = CREW_COLOURS.get(kind).copied().filter(|_| !is_colour).unwrap_or(kind as i32);
        let Point { x, y } = self.look_up(Who::Friend(colour)).and_then(|one| self.place_of(one)).unwrap_or_default();
        let is_low = if self.physics.has(Switch::ColoursByNumber) {
            colour == CREW_COLOURS[VERDIGRIS]
        } else {
            kind == VERDIGRIS
        };
        let area = if is_low { Rect::new(x - 32, y - 20, 96, 60) } else { Rect::new(x - 32, 0, 96, 240) };
        self.world.progress.script.subject = Some(kind as u16);
        let own_things = &self.loaded.room(self.world.scene.stage).things[..self.stage.own_things];
        let last_terminal = own_things.iter().rposition(|thing| matches!(thing, Thing::Ornament { .. }));
        let script = match last_terminal.and_then(|cabinet| own_things.get(cabinet + 1)) {
            _ if self.loaded.level.has_story && crewmate.is_some() => talk_script(kind),
            _ if kind < OWN_ZONE => MAIN_GAME_SCRIPT,
            _ if kind > OWN_ZONE => "",
            Some(Thing::Trigger { effect: Effect::Terminal(script), .. }) => script,
            _ => return self.give_up("makes an activity zone for the script of a terminal in an earlier room"),
        };
        self.create(Thing::Trigger { area, effect: Effect::Terminal(script.into()) });
    }

    /// The number of the entity that a name means, with the player as 0.
    fn look_up(&self, who: Who) -> Option<u16> {
        let entities = &self.world.entities;
        // 2.2 looks for crew by a number that other things have too, and among entities that have gone.
        let is_sloppy = !self.physics.has(Switch::NamesFindOnlyCrew);
        let in_use = entities.iter().rposition(|entity| !entity.is_free()).map_or(0, |last| last + 1);
        let matches = |entity: &Entity| match (who, entity.state, self.thing(entity)) {
            (Who::Rescuable(wanted), state, Some(Thing::Crewmate { colour, .. })) => {
                wanted == *colour && (is_sloppy || state != EntityState::Gone)
            }
            (Who::Friend(wanted), EntityState::Crewmate(index), Some(Thing::Friend(_) | Thing::Companion(_))) => {
                self.world.crew[usize::from(index)].colour == wanted
            }
            (Who::Friend(0), EntityState::CrumblingTile(_), _) => is_sloppy,
            (Who::Friend(0), EntityState::WarpLine { .. }, _) => is_sloppy && self.stage.role(entity).hitbox.w != 1,
            _ => false,
        };
        match who {
            Who::Same => self.world.progress.script.subject,
            Who::Number(number) => Some(number),
            _ => Some(entities[..in_use].iter().position(matches).map_or(0, |index| index as u16 + 1)),
        }
    }

    fn place_of(&self, number: u16) -> Option<Point> {
        match number.checked_sub(1) {
            None => Some(self.player.at),
            Some(index) => self.world.entities.get(usize::from(index)).map(|entity| entity.at),
        }
    }

    fn x_of(&self, number: u16) -> Option<i32> {
        self.place_of(number).map(|at| at.x)
    }

    /// Looks a name up, and makes it the subject of later commands.
    fn cast(&mut self, who: Who) -> Actor {
        self.world.progress.script.subject = self.look_up(who);
        let Some(number) = self.world.progress.script.subject else { return Actor::Nobody };
        let Some(index) = number.checked_sub(1) else { return Actor::Player };
        match self.world.entities.get(usize::from(index)).map(|entity| entity.state) {
            Some(EntityState::Crewmate(index)) => Actor::Crewmate(index.into()),
            Some(EntityState::Enemy(_) | EntityState::Item { .. } | EntityState::Teleporter(_)) => Actor::Thing,
            _ => Actor::Nobody,
        }
    }

    fn dress(&mut self, who: Who, change: impl Fn(i32) -> i32) {
        match self.cast(who) {
            Actor::Player => {
                let (old, was_sad) = (self.first_cell(), self.player.is_sad);
                self.wear(change(old));
                if self.player.is_sad != was_sad {
                    self.tell(|| format!("makes the player {}", if was_sad { "happy" } else { "sad" }));
                }
            }
            Actor::Crewmate(index) => self.world.crew[index].cell = change(self.world.crew[index].cell),
            Actor::Thing => self.give_up("names none of the crew, and so changes the sprite of an enemy or an item"),
            Actor::Nobody => {}
        }
    }

    fn turn(&mut self, who: Who, facing: Facing) {
        match self.cast(who) {
            Actor::Player => self.player.facing = facing,
            Actor::Crewmate(index) => self.world.crew[index].facing = facing,
            Actor::Thing | Actor::Nobody => {}
        }
    }

    fn flip_gravity(&mut self, who: Who) {
        let can_flip_back = self.physics.has(Switch::FlipGravityTurnsOver);
        if who == Who::Player && can_flip_back {
            self.player.flipped = !self.player.flipped;
            return self.tell(|| "flips gravity".into());
        }
        match self.cast(who) {
            Actor::Player if !can_flip_back => {
                self.world.progress.is_adrift = true;
                self.wear(UPSIDE_DOWN);
                self.tell(|| "turns the player into a crewmate who floats away".into());
            }
            Actor::Crewmate(index) => {
                let crewmate: &mut Crewmate = &mut self.world.crew[index];
                crewmate.flipped = !(crewmate.flipped && can_flip_back);
                crewmate.cell = if crewmate.flipped { UPSIDE_DOWN } else { 0 };
            }
            Actor::Thing => self.give_up("names none of the crew, and so turns an enemy or an item into one"),
            Actor::Player | Actor::Nobody => {}
        }
    }
}
