//! The crew on the move: those who follow the player from room to room, and the one in the first intermission who can die.

use crate::base::geometry::{PLAYER_BOX, Point, RoomPos};
use crate::game::body::{STRIDE, WALK_PUSH, slide};
use crate::game::crew::Crewmate;
use crate::game::frame::FrameUpdate;
use crate::game::level::crew::{CREW_COLOURS, Duty, Friend};
use crate::game::level::start::Facing;
use crate::game::level::thing::Thing;
use crate::game::motion::UNSTICK;
use crate::game::obstacles::{Obstacles, is_blocked};
use crate::game::physics::Switch;
use crate::game::step::Death;
use crate::game::terrain::Heading;
use crate::game::world::{Entity, EntityState};

/// The column of the first intermission's first room.
const FIRST_COLUMN: i32 = 41;
/// The height at which its companion comes into each room.
const ESCORT_HEIGHTS: [i32; 14] = [161, 169, 177, 177, 185, 185, 185, 41, 169, 169, 129, 129, 65, 177];
/// The player cannot walk past this while the companion is still in the room.
const WAITING_LINE: i32 = 280;
/// The companion keeps right of the first of these, runs for the door from the second, and is through at the third.
const ESCORT_LINES: (i32, i32, i32) = (60, 240, 310);
/// The room in which a companion stops short of the teleporter, and where.
const TELEPORTER_STOP: (RoomPos, i32) = (RoomPos::new(10, 5), 155);
/// The flag that says that the second intermission's companion has fallen after the player.
const HAS_DROPPED: i32 = 59;
/// Someone who has left the room stops this far out, so that the world comes to rest.
const FARTHEST: i32 = 1000;

impl FrameUpdate<'_> {
    /// The first intermission's companion: their place among the entities, and among the crew.
    pub(in crate::game) fn escort(&self) -> Option<(usize, usize)> {
        self.loaded.escort(self.world)
    }

    pub(in crate::game) fn call_companion(&mut self) {
        self.world.progress.cutscene.companion_is_due = true;
        if self.physics.has(Switch::CompanionComesAtOnce) {
            self.bring_companion_if_due();
        }
    }

    pub(super) fn bring_companion_if_due(&mut self) {
        let progress = &mut self.world.progress;
        if !std::mem::take(&mut progress.cutscene.companion_is_due) {
            return;
        }
        let (room, x) = (self.world.scene.room, self.player.at.x);
        // The game's numbers for the main map start at 100, above all of the Final Level's.
        let row = if progress.in_final_level { room.y } else { room.y + 100 };
        let saved = CREW_COLOURS.get(progress.last_saved as usize).copied().unwrap_or(0);
        let follower = |crewmate: usize, x, y| Friend {
            duty: Duty::Accompany,
            ..Friend::new(Point::new(x, y), CREW_COLOURS[crewmate])
        };
        let fellow = |x, y, duty| Friend { duty, ..Friend::new(Point::new(x, y), saved) };
        let friend = match progress.companion {
            6 => follower(4, x, 121),
            7 if row <= 105 => Friend { flipped: true, ..follower(2, if room.x == 10 { 320 } else { x }, 86) },
            8 if row >= 104 => follower(5, if room.x == 2 { 310 } else { x }, 177),
            9 if self.stage.tower.is_none() => follower(3, if room.x == 10 && x < 20 { 100 } else { x }, 185),
            10 if row == 51 && !progress.flags.has(HAS_DROPPED) => fellow(225, 169, Duty::FollowPlayer),
            10 if row >= 52 && progress.flags.has(HAS_DROPPED) => fellow(160, 177, Duty::Stand),
            10 if row >= 52 => {
                progress.flags.set(HAS_DROPPED, true);
                fellow(x, -20, Duty::FollowPlayer)
            }
            11 => return self.bring_escort(saved),
            _ => return,
        };
        self.create_friend(friend);
        if let Some(first) = self.first_friend() {
            (self.world.crew[first.1].vx, self.world.crew[first.1].facing) = (self.player.vx, self.player.facing);
        }
    }

    fn bring_escort(&mut self, colour: i32) {
        let progress = &mut self.world.progress;
        let (passed, catches_up) = (progress.escorted.unwrap_or(0), std::mem::take(&mut progress.companion_catches_up));
        let height = ESCORT_HEIGHTS.get(passed as usize).filter(|_| self.world.scene.room.x == FIRST_COLUMN + passed);
        let Some(&height) = height else { return };
        let at = match passed {
            _ if catches_up => Point::new(self.player.at.x, if passed == 3 { 185 } else { height }),
            0 => Point::new(76, height),
            _ => Point::new(10, height),
        };
        // Victoria is in tears until the last room.
        let is_sad = colour == CREW_COLOURS[5] && passed != 13;
        let friend =
            Friend { facing: Facing::Right, is_sad, duty: Duty::Default, ..Friend::new(Point::default(), colour) };
        self.create_at(Thing::Companion(friend), at);
    }

    /// The first of the crew who is not waiting to be rescued: their place among the entities, and among the crew.
    fn first_friend(&self) -> Option<(usize, usize)> {
        self.world.entities.iter().enumerate().find_map(|(index, entity)| match (entity.state, self.thing(entity)) {
            (EntityState::Crewmate(crewmate), Some(Thing::Friend(_) | Thing::Companion(_))) => {
                Some((index, crewmate.into()))
            }
            _ => None,
        })
    }

    pub(super) fn dismiss_companion(&mut self) {
        if let Some((index, crewmate)) = self.first_friend() {
            (self.world.entities[index].state, self.world.crew[crewmate].duty) = (EntityState::Gone, Duty::Stand);
        }
    }

    /// After a death, the companion starts again from the room of the checkpoint.
    pub(in crate::game) fn recall_escort(&mut self) {
        let (progress, column) = (&mut self.world.progress, self.world.scene.room.x - FIRST_COLUMN);
        if let Some(passed) = &mut progress.escorted {
            *passed = if *passed == column { column } else { column + 1 };
            progress.companion_catches_up = *passed != 0 && !self.physics.has(Switch::CompanionComesAtOnce);
        }
    }

    pub(super) fn wait_for_companion(&mut self) {
        let is_behind =
            self.world.progress.escorted.is_some_and(|passed| self.world.scene.room.x == FIRST_COLUMN + passed);
        if is_behind && self.push > 0.0 && self.player.at.x > WAITING_LINE {
            (self.push, self.player.facing) = (0.0, Facing::Left);
        }
    }

    /// Decides which way one of the crew walks on this frame.
    pub(in crate::game) fn let_crewmate_decide(&mut self, index: usize) {
        let entity @ Entity { at, state: EntityState::Crewmate(number), .. } = self.world.entities[index] else {
            return;
        };
        let mut crewmate: Crewmate = self.world.crew[usize::from(number)];
        let is_escort = matches!(self.thing(&entity), Some(Thing::Companion(_)));
        match crewmate.duty {
            Duty::Default if is_escort => self.let_escort_decide(&mut crewmate, at),
            _ if is_escort => {}
            Duty::Accompany | Duty::FollowPlayer => {
                crewmate.head_for(at, self.player.at.x);
                if crewmate.duty == Duty::Accompany
                    && self.world.scene.room == TELEPORTER_STOP.0
                    && at.x < TELEPORTER_STOP.1
                {
                    crewmate.stride = crewmate.stride.max(0);
                }
            }
            Duty::FollowColour(colour) => {
                let leader = self.world.entities.iter().find(|other| match (other.state, self.thing(other)) {
                    (EntityState::Crewmate(other), Some(Thing::Friend(_))) => {
                        self.world.crew[usize::from(other)].colour == colour
                    }
                    _ => false,
                });
                crewmate.head_for(at, leader.map_or(self.player.at.x, |leader| leader.at.x));
            }
            _ => crewmate.mind_own_duty(at),
        }
        self.world.crew[usize::from(number)] = crewmate;
        if is_escort && crewmate.duty == Duty::Default && at.x >= ESCORT_LINES.2 {
            self.world.entities[index].state = EntityState::Gone;
            self.world.progress.escorted.iter_mut().for_each(|passed| *passed += 1);
        }
    }

    /// The companion walks only while the player is on the floor.
    fn let_escort_decide(&self, escort: &mut Crewmate, at: Point) {
        let (player, facing) = (self.player.at.x, escort.facing);
        escort.head_for(at, player);
        if self.player.footing.floor == 0 || (escort.stride < 0 && at.x < ESCORT_LINES.0) {
            escort.stride = 0;
        }
        if self.player.footing.floor > 0 && player <= 15 && escort.facing == Facing::Left {
            escort.facing = facing;
        }
        if at.x > ESCORT_LINES.1 {
            (escort.stride, escort.facing) = (1, Facing::Right);
        }
    }

    /// Only the first intermission's companion is stopped by platforms.
    pub(in crate::game) fn move_crewmate(&mut self, index: usize) {
        let entity @ Entity { at, state: EntityState::Crewmate(number), .. } = self.world.entities[index] else {
            return;
        };
        let is_escort = matches!(self.thing(&entity), Some(Thing::Companion(_)));
        let obstacles = Obstacles::new(self.stage, &self.world.scene, is_escort.then_some(&self.world.blocks));
        let is_blocked = |at, _| obstacles.stop(PLAYER_BOX.moved(at), Some(Heading::default()));
        let crewmate = &mut self.world.crew[usize::from(number)];
        let push = WALK_PUSH * f32::from(std::mem::take(&mut crewmate.stride));
        crewmate.at = at;
        crewmate.accelerate(push);
        let aim = crewmate.aim();
        crewmate.aim_y = aim.y;
        crewmate.slide_x(aim.x, is_blocked);
        crewmate.slide_y(is_blocked);
        let within = |place: i32, from: i32| place.clamp(from.min(-FARTHEST), from.max(FARTHEST));
        self.world.entities[index].at = Point::new(within(crewmate.at.x, at.x), within(crewmate.at.y, at.y));
        (crewmate.at, crewmate.aim_y) = Default::default();
    }

    pub(in crate::game) fn animate_companion(&mut self) {
        let Some((index, number)) = self.escort() else { return };
        let area = PLAYER_BOX.moved(self.world.entities[index].at);
        let touches = |dy| is_blocked(self.stage, self.world, area.moved(Point::new(0, dy)), Some(Heading::default()));
        let (floor, ceiling) = (touches(1), touches(-1));
        let (escort, is_like_player) =
            (&mut self.world.crew[number], self.physics.has(Switch::CompanionLooksLikePlayer));
        escort.stance.renew(floor, ceiling);
        let step = escort.walk(if is_like_player { STRIDE } else { STRIDE + 1 });
        let hanging = if is_like_player && escort.stance.ceiling > 0 { 6 } else { 0 };
        escort.pose = escort.cell.clamp(0, 30_000) as u16 + step + hanging;
    }

    /// Lifts the companion out of a wall. With no companion in the room, the game lifts the player a second time.
    pub(in crate::game) fn unstick_companion(&mut self) {
        let Some((index, number)) = self.escort() else { return self.unstick() };
        let (Point { x, y }, mut vx) = (self.world.entities[index].at, self.world.crew[number].vx);
        let way_out =
            slide(x, x, &mut vx, |x, _| is_blocked(self.stage, self.world, PLAYER_BOX.moved(Point::new(x, y)), None));
        self.world.crew[number].vx = vx;
        if way_out.is_none() {
            self.world.entities[index].at.y += if self.player.flipped { UNSTICK } else { -UNSTICK };
        }
        if !self.world.blocks.is_wiped && self.stage.spikes.touch(PLAYER_BOX.moved(self.world.entities[index].at)) {
            self.kill_companion(Death::Spikes);
        }
    }

    pub(in crate::game) fn kill_companion(&mut self, death: Death) {
        self.step.companion_died |= self.step.death.is_none();
        self.kill(death);
    }
}
