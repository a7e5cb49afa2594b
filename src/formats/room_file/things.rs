//! The lines of a room file that place things, read and written side by side so that they stay in step.

use std::fmt::{self, Write};

use crate::base::error::{Error, Result, bail};
use crate::base::geometry::{Point, Rect};
use crate::base::limits;
use crate::base::words::{name_of, unknown};
use crate::formats::lines::{Line, in_quotes};
use crate::game::level::thing::{
    self, Animation, Axis, Destination, Direction, Effect, Emission, Enemy, ITEM_SIDE, Motion, Mount, PLATFORM_WIDTH,
    Path, Thing, WHOLE_ROOM, terminal_reach,
};

#[rustfmt::skip]
pub(super) const KEYWORDS: [&str; 19] = [
    "enemy", "emits", "platform", "conveyor", "disappearing", "checkpoint", "gravity-line", "warp-line", "warp-token",
    "trinket", "crewmate", "teleporter", "event", "trigger", "barrier", "hazard", "script-box", "terminal", "ornament",
];
/// The cell of a terminal that stands on the floor.
const TERMINAL_CELL: u16 = 17;
const DEFAULT_SPEED: i32 = 4;
const AXES: [(&str, Axis); 2] = [("horizontal", Axis::Horizontal), ("vertical", Axis::Vertical)];
const SIDES: [(&str, Direction); 2] = [("left", Direction::Left), ("right", Direction::Right)];
const MOUNTS: [(&str, Option<Mount>); 3] =
    [("floor", Some(Mount::Floor)), ("ceiling", Some(Mount::Ceiling)), ("neither", None)];
const MOODS: [(&str, Option<bool>); 3] = [("inert", None), ("sad", Some(true)), ("happy", Some(false))];
/// Platforms take the first eight.
const MOTIONS: [(&str, Motion); 17] = [
    ("still", Motion::Still),
    ("down", Motion::Bounce(Direction::Down)),
    ("up", Motion::Bounce(Direction::Up)),
    ("left", Motion::Bounce(Direction::Left)),
    ("right", Motion::Bounce(Direction::Right)),
    ("push", Motion::Push),
    ("released-left", Motion::Released(Direction::Left)),
    ("released-right", Motion::Released(Direction::Right)),
    ("ram-right", Motion::Ram(Axis::Horizontal)),
    ("ram-down", Motion::Ram(Axis::Vertical)),
    ("hop-left", Motion::Hop(Direction::Left)),
    ("hop-right", Motion::Hop(Direction::Right)),
    ("ambush", Motion::Ambush),
    ("belt-left", Motion::Conveyor(Direction::Left)),
    ("belt-right", Motion::Conveyor(Direction::Right)),
    ("fly-x", Motion::Projectile { axis: Axis::Horizontal, until: 335 }),
    ("fly-y", Motion::Projectile { axis: Axis::Vertical, until: -60 }),
];
const PATH_WORDS: [&str; 4] = ["move", "speed", "bounds", "until"];
#[rustfmt::skip]
const ENEMY_WORDS: [&str; 12] =
    ["cell", "frames", "hold", "stride", "swings", "rightward", "box", "offset", "size", "harmless", "wraps-wide", "at"];

/// The numbers for things whose lines give none.
#[derive(Default)]
pub(super) struct Numbering {
    pub checkpoint: i32,
    trinkets: i32,
    pub crewmates: i32,
}

/// `at X,Y`, or the point alone.
fn position(line: &mut Line) -> Result<Point> {
    let word = line.word("`at X,Y`")?;
    if word.eq_ignore_ascii_case("at") { line.value("X,Y") } else { word.parse() }
}

fn area(line: &mut Line) -> Result<Rect> {
    let (at, [w, h]) = (position(line)?, line.numbers("WxH")?);
    Ok(Rect::sized(at, w, h))
}

fn expect(line: &mut Line, word: &str) -> Result<()> {
    line.choice(&format!("`{word}`"), &[(word, ())])
}

/// Adds what the line describes to `things`.
pub(super) fn read(keyword: &str, line: &mut Line, things: &mut Vec<Thing>, numbering: &mut Numbering) -> Result<()> {
    if keyword == "emits" {
        let Some(Thing::Enemy(emitter)) = things.last_mut() else { bail!("`emits` must follow the enemy that emits") };
        expect(line, "every")?;
        let period = line.number("a number of frames", 2..=u8::MAX)?;
        let enemy = read_enemy(line, String::new())?;
        if emitter.path.motion != Motion::Still || !matches!(enemy.path.motion, Motion::Projectile { .. }) {
            bail!("an emitter stands still, and what it emits needs `move fly-x` or `move fly-y`");
        }
        emitter.emits = Some(Box::new(Emission { period, enemy }));
        return Ok(());
    }
    let is_named = line.is_at_quote();
    let name = if is_named { line.text("a name")? } else { String::new() };
    if matches!(keyword, "script-box" | "terminal") && !is_named {
        bail!("give the script's name in quotes first, as in `{keyword} \"gate\" at 40,80`");
    }
    let thing = match keyword {
        "enemy" => Thing::Enemy(read_enemy(line, name)?),
        "platform" => {
            let (at, mut path) = (position(line)?, Path { speed: DEFAULT_SPEED, ..Path::STILL });
            while !line.is_done() {
                read_path(&line.keyword()?, line, &mut path, &MOTIONS[..8], &[])?;
            }
            Thing::Platform { at, width: PLATFORM_WIDTH, path }
        }
        "conveyor" => {
            let (at, motion) = (position(line)?, Motion::Conveyor(line.choice("left or right", &SIDES)?));
            let (mut width, mut speed) = (PLATFORM_WIDTH, DEFAULT_SPEED);
            while !line.is_done() {
                match line.choice("a part of a conveyor", &[("long", true), ("speed", false)])? {
                    true => width = 2 * PLATFORM_WIDTH,
                    false => speed = read_speed(line)?,
                }
            }
            Thing::Platform { at, width, path: Path { motion, speed, bounds: WHOLE_ROOM } }
        }
        "disappearing" => Thing::DisappearingPlatform { at: position(line)? },
        "checkpoint" => {
            let at = position(line)?;
            let mount =
                if line.is_done() { Some(Mount::Floor) } else { line.choice("where a checkpoint stands", &MOUNTS)? };
            let id = if line.is_done() {
                numbering.checkpoint
            } else {
                expect(line, "id").and_then(|()| line.number("an id", i32::MIN..=i32::MAX))?
            };
            Thing::Checkpoint { at, mount, id }
        }
        "gravity-line" => Thing::GravityLine(read_line(line)?),
        "warp-line" => Thing::WarpLine(read_line(line)?),
        "warp-token" => Thing::WarpToken { at: position(line)?, to: read_destination(line)? },
        "trinket" => {
            let (at, [number]) = (position(line)?, optional_numbers(line, [("number", numbering.trinkets)])?);
            numbering.trinkets += 1;
            Thing::Trinket { at, number }
        }
        "crewmate" => {
            let at = position(line)?;
            let [number, colour] = optional_numbers(line, [("number", numbering.crewmates), ("colour", 0)])?;
            numbering.crewmates += 1;
            Thing::Crewmate { at, number, colour }
        }
        "script-box" => Thing::Trigger { area: area(line)?, effect: Effect::Script(name) },
        "ornament" => read_ornament(line)?,
        "terminal" => {
            let cabinet = read_ornament(line)?;
            let area = terminal_reach(cabinet.placement().0);
            things.push(cabinet);
            Thing::Trigger { area, effect: Effect::Terminal(name) }
        }
        "teleporter" => Thing::Teleporter { at: position(line)? },
        "event" => Thing::Trigger {
            area: area(line)?,
            effect: Effect::Event(if name.is_empty() { "a script box".into() } else { name }),
        },
        "trigger" => {
            let (area, mood) = (area(line)?, line.choice("what a trigger does", &MOODS)?);
            Thing::Trigger { area, effect: mood.map_or(Effect::Inert, |sad| Effect::Mood { sad }) }
        }
        "barrier" => Thing::Barrier { area: area(line)? },
        _ => Thing::Hazard { area: area(line)? },
    };
    things.push(thing);
    Ok(())
}

/// Any of these words, each followed by a number that takes the place of its default.
fn optional_numbers<const N: usize>(line: &mut Line, parts: [(&str, i32); N]) -> Result<[i32; N]> {
    let mut values = parts.map(|(_, default)| default);
    while !line.is_done() {
        let index =
            line.choice("a part of this line", &parts.iter().map(|part| part.0).zip(0..).collect::<Vec<_>>())?;
        values[index] = line.number("a number", 0..=limits::LEVEL_ENTITIES as i32)?;
    }
    Ok(values)
}

fn read_ornament(line: &mut Line) -> Result<Thing> {
    let (at, [cell]) = (position(line)?, optional_numbers(line, [("cell", TERMINAL_CELL.into())])?);
    Ok(Thing::Ornament { at, cell: u16::try_from(cell).map_err(|_| Error::new("no sheet has such a cell"))? })
}

fn read_speed(line: &mut Line) -> Result<i32> {
    line.number("a speed in whole pixels a frame", -limits::SPEED..=limits::SPEED)
}

fn read_line(line: &mut Line) -> Result<thing::Line> {
    let (at, axis) = (position(line)?, line.choice("horizontal or vertical", &AXES)?);
    Ok(thing::Line { at, axis, length: line.number("a length", -limits::COORDINATE..=limits::COORDINATE)? })
}

fn read_destination(line: &mut Line) -> Result<Destination> {
    if line.is_done() {
        return Ok(Destination::Unknown);
    }
    expect(line, "to")?;
    let room = line.value("the room's X,Y")?;
    let coordinate = |line: &mut Line| line.number("a coordinate", -limits::COORDINATE..=limits::COORDINATE);
    match line.keyword()?.as_str() {
        "at" => Ok(Destination::Point(room, line.value("X,Y")?)),
        "x" => Ok(Destination::Column(room, coordinate(line)?)),
        "y" => Ok(Destination::Row(room, coordinate(line)?)),
        other => Err(unknown("a destination", other, &["at", "x", "y"])),
    }
}

fn read_path(word: &str, line: &mut Line, path: &mut Path, motions: &[(&str, Motion)], others: &[&str]) -> Result<()> {
    match (word, &mut path.motion) {
        ("move", motion) => *motion = line.choice("a way to move", motions)?,
        ("speed", _) => path.speed = read_speed(line)?,
        ("bounds", _) => {
            path.bounds = line.numbers("X0,Y0,X1,Y1").map(|[x0, y0, x1, y1]| Rect::spanning(x0, y0, x1, y1))?
        }
        ("until", Motion::Projectile { until, .. }) => {
            *until = line.number("a coordinate", -limits::COORDINATE..=limits::COORDINATE)?
        }
        ("until", _) => bail!("`until` must follow `move fly-x` or `move fly-y`"),
        _ => return Err(unknown("a part of this line", word, &[others, &PATH_WORDS].concat())),
    }
    Ok(())
}

fn read_enemy(line: &mut Line, name: String) -> Result<Enemy> {
    let mut enemy = Enemy {
        name,
        path: Path { speed: DEFAULT_SPEED, ..Path::STILL },
        ..Enemy::new(Point::default(), 0, Animation::looping(1, 8))
    };
    let (mut has_position, mut has_cell) = (false, false);
    while !line.is_done() {
        match line.keyword()?.as_str() {
            "at" => (enemy.at, has_position) = (line.value("X,Y")?, true),
            "cell" => (enemy.cell, has_cell) = (line.number("a cell", 0..=30_000)?, true),
            "frames" => enemy.animation.frames = line.number("a number of cells", 1..=64)?,
            "hold" => enemy.animation.hold = line.number("a number of frames", 1..=u8::MAX)?,
            "stride" => enemy.animation.stride = line.number("a number of cells", 1..=64)?,
            "swings" => enemy.animation.swings = true,
            "rightward" => enemy.animation.rightward = line.number("a number of cells", 0..=64)?,
            "box" => match line.numbers("WxH")? {
                [w @ 1..=1000, h @ 1..=1000] => (enemy.hitbox.w, enemy.hitbox.h) = (w, h),
                _ => bail!("a box is 1 to 1000 pixels a side"),
            },
            "offset" => [enemy.hitbox.x, enemy.hitbox.y] = line.numbers("X,Y")?,
            "size" => match line.numbers("WxH")? {
                [across @ 0..=16, down @ 0..=16] => enemy.size = (across as u8, down as u8),
                _ => bail!("a size counts cells, up to 16 a side; `box` gives pixels"),
            },
            "harmless" => enemy.harmless = true,
            "wraps-wide" => enemy.wraps_wide = true,
            other => read_path(other, line, &mut enemy.path, &MOTIONS, &ENEMY_WORDS)?,
        }
    }
    if !(has_position && has_cell) {
        bail!("an enemy needs `at X,Y` and `cell N`");
    }
    if enemy.animation.frames == 1 {
        enemy.animation = Animation { rightward: enemy.animation.rightward, ..Animation::NONE };
    }
    Ok(enemy)
}

/// `has_scripts` says that the file holds the scripts that things name. The main game's are not exported.
pub(super) fn write_all(out: &mut String, mut things: &[Thing], has_scripts: bool) -> fmt::Result {
    loop {
        things = match things {
            [Thing::Ornament { at, cell }, Thing::Trigger { effect: Effect::Terminal(name), .. }, rest @ ..]
                if has_scripts =>
            {
                writeln!(out, "terminal {} at {at} cell {cell}", in_quotes(name)).map(|()| rest)?
            }
            [thing, rest @ ..] => write(out, thing, has_scripts).map(|()| rest)?,
            [] => return Ok(()),
        };
    }
}

fn write(out: &mut String, thing: &Thing, has_scripts: bool) -> fmt::Result {
    let area = |area: &Rect| format!("at {} {}x{}", area.corner(), area.w, area.h);
    let line = |line: &thing::Line| format!("at {} {} {}", line.at, name_of(&line.axis, &AXES), line.length);
    match thing {
        Thing::Enemy(enemy) => {
            *out += "enemy";
            write_enemy(out, enemy)?;
            if let Some(emits) = &enemy.emits {
                write!(out, "\nemits every {}", emits.period)?;
                write_enemy(out, &emits.enemy)?;
            }
        }
        Thing::Platform { at, width, path: Path { motion: Motion::Conveyor(side), speed, .. } } => {
            let long = if *width > PLATFORM_WIDTH { " long" } else { "" };
            write!(out, "conveyor at {at} {}{long} speed {speed}", name_of(side, &SIDES))?;
        }
        Thing::Platform { at, path, .. } => write!(out, "platform at {at}").and_then(|()| write_path(out, path))?,
        Thing::DisappearingPlatform { at } => write!(out, "disappearing at {at}")?,
        Thing::Checkpoint { at, mount, id } => write!(out, "checkpoint at {at} {} id {id}", name_of(mount, &MOUNTS))?,
        Thing::GravityLine(gravity) => write!(out, "gravity-line {}", line(gravity))?,
        Thing::WarpLine(warp) => write!(out, "warp-line {}", line(warp))?,
        Thing::WarpToken { at, to } => match to {
            Destination::Point(room, point) => write!(out, "warp-token at {at} to {room} at {point}")?,
            Destination::Column(room, x) => write!(out, "warp-token at {at} to {room} x {x}")?,
            Destination::Row(room, y) => write!(out, "warp-token at {at} to {room} y {y}")?,
            Destination::Unknown => write!(out, "warp-token at {at}")?,
        },
        Thing::Trinket { at, number } => write!(out, "trinket at {at} number {number}")?,
        Thing::Crewmate { at, number, colour } => write!(out, "crewmate at {at} number {number} colour {colour}")?,
        Thing::Ornament { at, cell } => write!(out, "ornament at {at} cell {cell}")?,
        Thing::Teleporter { at } => write!(out, "teleporter at {at}")?,
        Thing::Trigger { area: rect, effect } => match effect {
            Effect::Event(name) => write!(out, "event {} {}", in_quotes(name), area(rect))?,
            Effect::Mood { sad } => write!(out, "trigger {} {}", area(rect), name_of(&Some(*sad), &MOODS))?,
            Effect::Script(name) if has_scripts => write!(out, "script-box {} {}", in_quotes(name), area(rect))?,
            Effect::Script(_) | Effect::Cutscene { name: Some(_), .. } => {
                write!(out, "event {} {}", in_quotes(&thing.story_name().unwrap_or_default()), area(rect))?
            }
            Effect::Inert | Effect::Terminal(_) | Effect::Cutscene { .. } => {
                write!(out, "trigger {} inert", area(rect))?
            }
        },
        // Only the main game and scripts make these.
        Thing::Friend(_) | Thing::Companion(_) => return Ok(()),
        Thing::GravityToken { .. } | Thing::Coin { .. } | Thing::CrumblingTile { .. } => return Ok(()),
        Thing::Barrier { area: rect } => write!(out, "barrier {}", area(rect))?,
        Thing::Hazard { area: rect } => write!(out, "hazard {}", area(rect))?,
    }
    writeln!(out)
}

fn write_path(out: &mut String, path: &Path) -> fmt::Result {
    match path.motion {
        Motion::Projectile { axis, until } => {
            write!(out, " move fly-{} until {until}", if axis == Axis::Horizontal { 'x' } else { 'y' })?
        }
        motion => write!(out, " move {}", name_of(&motion, &MOTIONS))?,
    }
    write!(out, " speed {}", path.speed)?;
    if path.bounds != WHOLE_ROOM {
        write!(out, " bounds {},{},{}", path.bounds.corner(), path.bounds.right(), path.bounds.bottom())?;
    }
    Ok(())
}

fn write_enemy(out: &mut String, enemy: &Enemy) -> fmt::Result {
    let Enemy { name, at, cell, animation, hitbox, size, .. } = enemy;
    let parts = [
        (!name.is_empty(), in_quotes(name)),
        (true, format!("at {at} cell {cell}")),
        (animation.frames > 1, format!("frames {} hold {}", animation.frames, animation.hold)),
        (animation.stride > 1, format!("stride {}", animation.stride)),
        (animation.swings, "swings".into()),
        (animation.rightward > 0, format!("rightward {}", animation.rightward)),
        ((hitbox.w, hitbox.h) != (ITEM_SIDE, ITEM_SIDE), format!("box {}x{}", hitbox.w, hitbox.h)),
        (hitbox.corner() != Point::default(), format!("offset {}", hitbox.corner())),
        (enemy.is_box_only(), format!("size {}x{}", size.0, size.1)),
        (enemy.harmless, "harmless".into()),
        (enemy.wraps_wide, "wraps-wide".into()),
    ];
    parts.iter().filter(|(shown, _)| *shown).try_for_each(|(_, part)| write!(out, " {part}"))?;
    write_path(out, &enemy.path)
}
