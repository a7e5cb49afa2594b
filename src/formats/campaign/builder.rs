//! Answers a room's code about the story, and turns its `createentity` and `createblock` calls into things.

use super::machine::{Host, Machine};
use super::{Function, script_facts};
use crate::base::error::{InFile, Result, bail};
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::base::limits;
use crate::formats::custom::mount;
use crate::game::level::story::Story;
use crate::game::level::thing::{
    Animation, Axis, Effect, Emission, Enemy, ITEM_SIDE, Line, Motion, PLATFORM_WIDTH, Path, Thing, WHOLE_ROOM,
};

/// The two functions that give an enemy its look.
pub(super) struct EnemyCode {
    pub by_room: Function,
    pub emitters: Function,
}

/// Answers for code that needs nothing of the game but colours, which do not matter here.
struct Colours;

impl Host for Colours {
    fn read(&self, name: &str, _: Option<i32>) -> Option<i32> {
        (name.starts_with("EntityColour_") || name == "PURPLE").then_some(0)
    }

    fn write(&mut self, _: &str, _: i32) -> bool {
        false
    }

    fn call(&mut self, _: &str, _: &[i32]) -> Result<Option<i32>> {
        Ok(None)
    }
}

pub(super) struct Builder<'a> {
    position: RoomPos,
    /// The position as the game numbers it.
    numbered: RoomPos,
    story: &'a Story,
    enemies: &'a EnemyCode,
    pub things: Vec<Thing>,
    pub near_elephant: Option<bool>,
}

impl Host for Builder<'_> {
    fn read(&self, name: &str, index: Option<i32>) -> Option<i32> {
        let story = self.story;
        Some(match (name, index) {
            ("obj.flags", Some(flag)) => story.flags.contains(&flag).into(),
            ("game.crewstats", Some(crew)) => story.rescued.contains(&crew).into(),
            ("game.intimetrial" | "game.nocutscenes", None) => story.time_trial.is_some().into(),
            ("game.timetriallevel", None) => story.time_trial.unwrap_or(0),
            ("game.nodeathmode", None) => story.no_death_mode.into(),
            ("obj.altstates", None) => story.alt_state,
            // Who was saved last picks which of four crewmates waits in the second intermission, and nothing else.
            ("game.companion" | "game.lastsaved" | "game.insecretlab" | "game.translator_exploring", None) => 0,
            // This only unlocks songs on the ship's jukebox.
            ("game.stat_trinkets", None) => 0,
            ("TimeTrial_SPACESTATION1", None) => 0,
            _ => return Colours.read(name, index),
        })
    }

    fn write(&mut self, name: &str, value: i32) -> bool {
        if name == "obj.nearelephant" {
            self.near_elephant = Some(value != 0);
        }
        matches!(name, "obj.nearelephant" | "obj.platformtile" | "obj.flags" | "game.teleportscript" | "game.swnmode")
    }

    fn call(&mut self, name: &str, arguments: &[i32]) -> Result<Option<i32>> {
        // Later arguments are ids and bounds, which may be huge.
        if arguments.iter().take(4).any(|number| number.unsigned_abs() > limits::COORDINATE as u32) {
            bail!("an argument is past the limit of {}", limits::COORDINATE);
        }
        let hazard = |x, y, w, h| Some(Thing::Hazard { area: Rect::new(x, y, w, h) });
        let thing = match (name, arguments) {
            ("obj.createentity", [_, _, _, rest @ ..]) if rest.len() <= 6 => {
                let mut all = [0, 0, 0, 0, 0, 0, 0, WHOLE_ROOM.w, WHOLE_ROOM.h];
                all[..arguments.len()].copy_from_slice(arguments);
                self.entity(all)?
            }
            ("obj.createblock", &[kind, x, y, w, h, ref rest @ ..])
                if rest.len() <= 1 && h.unsigned_abs() <= limits::COORDINATE as u32 =>
            {
                Some(self.block(kind, Rect::new(x, y, w, h), rest.first().copied().unwrap_or(0))?)
            }
            ("obj.fatal_top", []) => hazard(-8, -8, 384, 16),
            ("obj.fatal_bottom", []) => hazard(-8, 224, 384, 16),
            ("obj.fatal_left", []) => hazard(-8, -8, 16, 260),
            ("obj.fatal_right", []) => hazard(312, -8, 16, 260),
            ("obj.getcrewman", [_]) => None,
            _ => return Ok(None),
        };
        self.things.extend(thing);
        if self.things.len() > limits::ROOM_ENTITIES {
            bail!("the room has more than the limit of {} entities", limits::ROOM_ENTITIES);
        }
        Ok(Some(0))
    }
}

fn checked_speed(speed: i32) -> Result<i32> {
    if speed.unsigned_abs() > limits::SPEED as u32 {
        bail!("a speed of {speed} is past the limit of {}", limits::SPEED);
    }
    Ok(speed)
}

impl<'a> Builder<'a> {
    pub fn new(position: RoomPos, numbered: RoomPos, story: &'a Story, enemies: &'a EnemyCode) -> Self {
        Self { position, numbered, story, enemies, things: Vec::new(), near_elephant: None }
    }

    fn block(&self, kind: i32, area: Rect, trigger: i32) -> Result<Thing> {
        Ok(match kind {
            0 => Thing::Barrier { area },
            1 => Thing::Trigger { area, effect: script_facts::trigger(trigger, self.story) },
            2 => Thing::Hazard { area },
            5 => Thing::Trigger { area, effect: Effect::Inert },
            _ => bail!("v6hit does not know blocks of type {kind}"),
        })
    }

    fn entity(&self, [x, y, kind, first, second, edges @ ..]: [i32; 9]) -> Result<Option<Thing>> {
        let [left, top, right, bottom] = edges.map(|edge| edge.clamp(-limits::COORDINATE, limits::COORDINATE));
        let (at, bounds) = (Point::new(x, y), Rect::spanning(left, top, right, bottom));
        Ok(Some(match kind {
            1 => Thing::Enemy(self.enemy(at, first, checked_speed(second)?, bounds, true)?),
            2 if matches!(first, i32::MIN..=4 | 8..=11 | 14 | 15) => {
                let is_long = matches!(first, 10 | 11);
                let motion = Motion::from_behaviour(if is_long { first - 2 } else { first }, self.position);
                let width = if is_long { 2 * PLATFORM_WIDTH } else { PLATFORM_WIDTH };
                Thing::Platform { at, width, path: Path { motion, speed: checked_speed(second)?, bounds } }
            }
            2 => bail!("v6hit does not know platforms with behaviour {first}"),
            3 => Thing::DisappearingPlatform { at },
            9 if !self.story.collected.contains(&first) => Thing::Trinket { at },
            10 if !self.story.no_death_mode => Thing::Checkpoint { at, mount: mount(first), id: second },
            11 => Thing::GravityLine(Line { axis: Axis::Horizontal, at, length: first }),
            12 => Thing::GravityLine(Line { axis: Axis::Vertical, at, length: first }),
            13 => Thing::WarpToken { at, to: script_facts::warp_destination(self.position, at) },
            14 => Thing::Teleporter { at },
            // Crew who only stand there, terminals, and the ship's and the secret lab's exhibits.
            9 | 10 | 15..=22 | 25 | 26 => return Ok(None),
            _ => bail!("v6hit does not know entities of type {kind}"),
        }))
    }

    fn enemy(&self, at: Point, behaviour: i32, speed: i32, bounds: Rect, may_emit: bool) -> Result<Enemy> {
        #[rustfmt::skip]
        let fields = [
            ("xp", at.x), ("yp", at.y), ("lerpoldxp", 0), ("lerpoldyp", 0), ("behave", behaviour), ("para", speed),
            ("tile", 24), ("animate", 0), ("size", 0), ("harmful", 1), ("cx", 0), ("cy", 0), ("w", ITEM_SIDE), ("h", ITEM_SIDE),
            ("x1", bounds.x), ("y1", bounds.y), ("x2", bounds.right()), ("y2", bounds.bottom()),
            ("rx", self.numbered.x), ("ry", self.numbered.y),
        ];
        let line = script_facts::production_line(self.position);
        let mut colours = Colours;
        let variables: Vec<_> = fields
            .into_iter()
            .chain(script_facts::enemy_overrides(self.position))
            .chain(line.map(|line| ("t", line)))
            .collect();
        let mut machine = Machine::new(&mut colours, &variables);
        for function in line.map(|_| &self.enemies.emitters).into_iter().chain([&self.enemies.by_room]) {
            machine.run(&function.body).in_file(&function.file)?;
        }
        if let Some((name, _)) =
            fields.iter().find(|(name, _)| machine.number(name).unsigned_abs() > limits::COORDINATE as u32)
        {
            bail!("this enemy's `{name}` is past the limit of {}", limits::COORDINATE);
        }

        let [x, y, behaviour, speed, cell, cx, cy, w, h, x1, y1, x2, y2] =
            ["xp", "yp", "behave", "para", "tile", "cx", "cy", "w", "h", "x1", "y1", "x2", "y2"]
                .map(|name| machine.number(name));
        let size = match machine.number("size") {
            0 => (1, 1),
            9 => (2, 2),
            10 => (2, 1),
            // The elephant has a picture of its own.
            11 => (0, 0),
            other => bail!("v6hit does not know enemies of size {other}"),
        };
        if cell < 0 || !(1..=1000).contains(&w) || !(1..=1000).contains(&h) {
            bail!("this enemy has cell {cell} and a box of {w}x{h}, which cannot be played");
        }
        let emits = match (behaviour, line) {
            (10 | 12, Some(_)) if may_emit => {
                let (period, offset) = if behaviour == 10 { (14, Point::new(28, 0)) } else { (18, Point::default()) };
                Some(Box::new(Emission { period, enemy: self.enemy(offset, behaviour, 1, WHOLE_ROOM, false)? }))
            }
            (10 | 12, _) => bail!("v6hit does not know what an emitter makes here"),
            _ => None,
        };
        Ok(Enemy {
            hitbox: Rect::new(cx, cy, w, h),
            size,
            harmless: machine.number("harmful") == 0,
            path: Path {
                motion: Motion::from_behaviour(behaviour, self.position),
                speed: checked_speed(speed)?,
                bounds: Rect::spanning(x1, y1, x2, y2),
            },
            wraps_wide: self.position == script_facts::SNAKE_ROOM,
            emits,
            ..Enemy::new(Point::new(x, y), cell as u16, Animation::from_style(machine.number("animate")))
        })
    }
}
