//! Answers a room's code about the story, and turns its `createentity` and `createblock` calls into things.

use super::facts;
use super::machine::{Host, Machine, Value};
use super::syntax::Function;
use crate::base::error::{Error, InFile, Result, bail};
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::base::limits;
use crate::game::level::crew::CREW_COLOURS;
use crate::game::level::room::{Fact, OnEntry};
use crate::game::level::thing::{Animation, Effect, Emission, Enemy, ITEM_SIDE, Motion, Path, Thing, WHOLE_ROOM};
use crate::game::physics::Switch;
use crate::game::script::creation;
use crate::game::story::cutscenes::{self, HAPPY, SAD};

/// The two functions that give an enemy its look.
pub(super) struct EnemyCode {
    pub by_room: Function,
    pub emitters: Function,
}

/// Answers for code that needs nothing of the game but colours. Only the crew's matter, since scripts go by them.
struct Colours;

impl Host for Colours {
    fn read(&mut self, name: &str, _: Option<i32>) -> Option<i32> {
        let plain = name.trim_start_matches("EntityColour_CREW_");
        let crewmate = ["CYAN", "PURPLE", "YELLOW", "RED", "GREEN", "BLUE"].iter().position(|colour| *colour == plain);
        crewmate.map(|crewmate| CREW_COLOURS[crewmate]).or(name.starts_with("EntityColour_").then_some(0))
    }

    fn write(&mut self, _: &str, _: Option<i32>, _: &Value) -> bool {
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
    ask: &'a mut dyn FnMut(Fact) -> i32,
    enemies: &'a EnemyCode,
    /// Without the game's scripts, a cutscene's trigger can only end the run.
    has_scripts: bool,
    pub things: Vec<Thing>,
    pub near_elephant: Option<bool>,
    pub on_entry: Vec<OnEntry>,
}

impl Host for Builder<'_> {
    fn read(&mut self, name: &str, index: Option<i32>) -> Option<i32> {
        Some((self.ask)(match (name, index) {
            ("obj.flags", Some(flag)) => Fact::Flag(flag),
            ("game.crewstats", Some(crewmate @ 0..6)) => Fact::Aboard(crewmate as u8),
            ("game.intimetrial", None) => Fact::InTrial,
            ("game.nocutscenes", None) => Fact::SkipsCutscenes,
            ("game.timetriallevel", None) => Fact::Trial,
            ("game.nodeathmode", None) => Fact::NoDeathMode,
            ("obj.altstates", None) => Fact::AltState,
            // Rooms ask only whether there is one.
            ("game.companion", None) => Fact::HasCompanion,
            ("game.lastsaved", None) => Fact::LastSaved,
            ("game.insecretlab", None) => Fact::InSecretLab,
            ("game.stat_trinkets", None) => Fact::MostTrinkets,
            ("game.translator_exploring" | "TimeTrial_SPACESTATION1" | "obj.entities.tile", _) => return Some(0),
            _ => return Colours.read(name, index),
        }))
    }

    fn write(&mut self, name: &str, index: Option<i32>, value: &Value) -> bool {
        match (name, index, value, self.things.last_mut()) {
            ("obj.nearelephant", None, Value::Number(is_near), _) => self.near_elephant = Some(*is_near != 0),
            ("obj.flags", Some(flag), Value::Number(1), _) => self.on_entry.push(OnEntry::SetFlag(flag)),
            ("game.teleportscript", None, Value::Text(name), _) => {
                self.on_entry.push(OnEntry::TeleportScript(name.clone()))
            }
            ("game.swnmode", None, Value::Number(0), _) => self.on_entry.push(OnEntry::EndGravitron),
            ("obj.entities.rule", _, Value::Number(7), Some(Thing::Friend(friend))) => friend.flipped = true,
            ("obj.platformtile" | "obj.entities.tile", ..) => {}
            _ => return false,
        }
        true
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
            ("game.crewrescued", []) => return Ok(Some((self.ask)(Fact::CrewAboard))),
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
    pub fn new(
        position: RoomPos,
        numbered: RoomPos,
        ask: &'a mut dyn FnMut(Fact) -> i32,
        enemies: &'a EnemyCode,
        has_scripts: bool,
    ) -> Self {
        Self {
            position,
            numbered,
            ask,
            enemies,
            has_scripts,
            things: Vec::new(),
            near_elephant: None,
            on_entry: Vec::new(),
        }
    }

    fn block(&mut self, kind: i32, area: Rect, number: i32) -> Result<Thing> {
        // A cutscene that has played before is no more than a hint.
        let has_played =
            kind == 1 && cutscenes::played_flag(number).is_some_and(|flag| (self.ask)(Fact::Flag(flag)) != 0);
        let effect = match (kind, cutscenes::name(number).filter(|_| !has_played)) {
            (0, _) => return Ok(Thing::Barrier { area }),
            (2, _) => return Ok(Thing::Hazard { area }),
            (1, _) if matches!(number, HAPPY | SAD) => Effect::Mood { sad: number == SAD },
            // A hint can only matter by getting in the way of a cutscene, and a trial has none.
            (1, None) if !self.has_scripts || (self.ask)(Fact::InTrial) != 0 => Effect::Inert,
            (1, Some(name)) if !self.has_scripts => Effect::Event(name),
            (1, name) => Effect::Cutscene { cue: number, name },
            (5, _) if !self.has_scripts => Effect::Inert,
            (5, _) if let Some(script) = facts::terminal_script(number) => Effect::Terminal(script),
            (5, _) => bail!("v6hit does not know terminal number {number}"),
            _ => bail!("v6hit does not know blocks of type {kind}"),
        };
        Ok(Thing::Trigger { area, effect })
    }

    fn entity(&mut self, arguments @ [x, y, kind, first, second, edges @ ..]: [i32; 9]) -> Result<Option<Thing>> {
        let [left, top, right, bottom] = edges.map(|edge| edge.clamp(-limits::COORDINATE, limits::COORDINATE));
        let (at, bounds) = (Point::new(x, y), Rect::spanning(left, top, right, bottom));
        match kind {
            creation::ENEMY => {
                let mut enemy = self.enemy(at, first, checked_speed(second)?, bounds, true)?;
                // On 2.2, the elephant's parts to the right and below are each a tile further out.
                if enemy.size == (0, 0) && (self.ask)(Fact::Has(Switch::ElephantLinesUp)) == 0 {
                    enemy.at = at + Point::new(if x < 0 { -8 } else { 0 }, if y > 0 { 8 } else { 0 });
                }
                Ok(Some(Thing::Enemy(enemy)))
            }
            13 => Ok(Some(Thing::WarpToken { at, to: facts::warp_destination(self.position, at) })),
            _ => creation::other_than_enemy(arguments, self.position)
                .map_err(|because| Error::new(format_args!("this line {because}, which v6hit does not model"))),
        }
    }

    fn enemy(&self, at: Point, behaviour: i32, speed: i32, bounds: Rect, may_emit: bool) -> Result<Enemy> {
        #[rustfmt::skip]
        let fields = [
            ("xp", at.x), ("yp", at.y), ("lerpoldxp", 0), ("lerpoldyp", 0), ("behave", behaviour), ("para", speed),
            ("tile", 24), ("animate", 0), ("size", 0), ("harmful", 1), ("cx", 0), ("cy", 0), ("w", ITEM_SIDE), ("h", ITEM_SIDE),
            ("x1", bounds.x), ("y1", bounds.y), ("x2", bounds.right()), ("y2", bounds.bottom()),
            ("rx", self.numbered.x), ("ry", self.numbered.y),
        ];
        let line = facts::production_line(self.position);
        let mut colours = Colours;
        let variables: Vec<_> = fields
            .into_iter()
            .chain(facts::enemy_overrides(self.position))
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
            wraps_wide: self.position == facts::SNAKE_ROOM,
            emits,
            ..Enemy::new(Point::new(x, y), cell as u16, Animation::from_style(machine.number("animate")))
        })
    }
}
