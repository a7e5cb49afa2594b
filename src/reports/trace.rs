//! `run`: one row a frame, written as the frames are played so that a long run needs no memory.

use std::io::{self, Write};

use serde_json::json;

use super::diff::outcome;
use super::terminal::{Terminal, plain};
use crate::base::words::count;
use crate::game::keys::Keys;
use crate::game::outcome::Outcome;
use crate::game::target::Target;
use crate::tools::replay::{Frame, Replay, Split, TrialResult};
use crate::tools::scenario::Provenance;

pub(crate) trait TraceFormat {
    fn begin(&self, out: &mut dyn Write, provenance: &Provenance) -> io::Result<()>;
    fn frame(&self, out: &mut dyn Write, frame: &Frame, keys: Keys) -> io::Result<()>;
    fn end(&self, out: &mut dyn Write, replay: &Replay, target: &Target, provenance: &Provenance) -> io::Result<()>;
}

/// How the run ended, in words.
pub(crate) fn ending(Replay { loaded, run }: &Replay, target: &Target) -> Terminal {
    let mut out = Terminal::default();
    for (frame, note) in &run.notes {
        out.say(0, format!("frame {frame}: {}", note.text));
    }
    for passed in run.passed_events(loaded) {
        out.say(0, format!("Frame {}: passed {}.", passed.frame, passed.event));
    }
    let trial = run.trial(loaded);
    let mut entered = 0;
    for Split { room, frames, time, .. } in trial.iter().flat_map(|trial| &trial.splits) {
        let spent = count(frames - std::mem::replace(&mut entered, *frames), "frame");
        out.say(0, format!("{time:>8} out of {}, after {spent}", loaded.level.describe_room(*room)));
    }
    let frame = run.death.filter(|_| run.outcome() == Outcome::Died).map_or(run.frame, |(frame, _)| frame);
    let mut cause = run.cause(loaded).map_or(String::new(), |cause| format!(": {cause}"));
    if let Some(TrialResult { time, deaths, trinkets, .. }) = trial {
        cause +=
            &format!(". The clock shows {time}, with {} and {}", count(deaths, "death"), count(trinkets, "trinket"));
    }
    out.line([
        plain(format!("{target} ")),
        outcome(run.outcome(), run.outcome()),
        plain(format!(", frame {frame}{cause}")),
    ]);
    out
}

pub(crate) struct Csv;

impl TraceFormat for Csv {
    fn begin(&self, out: &mut dyn Write, _: &Provenance) -> io::Result<()> {
        writeln!(out, "frame,room_x,room_y,x,y,vx,vy,flipped,sprite,dead,enemies,keys,trinkets,crew,camera,companion")
    }

    fn frame(&self, out: &mut dyn Write, frame: &Frame, keys: Keys) -> io::Result<()> {
        let Frame {
            frame, room, at, velocity, flipped, sprite, dead, enemies, trinkets, crew, camera, companion, ..
        } = frame;
        write!(
            out,
            "{frame},{room},{at},{},{},{},{sprite},{},",
            velocity.x,
            velocity.y,
            u8::from(*flipped),
            u8::from(*dead)
        )?;
        for (index, (at, cell)) in enemies.iter().enumerate() {
            write!(out, "{}{}:{}:{cell}", if index == 0 { "" } else { " " }, at.x, at.y)?;
        }
        let camera = camera.map_or(String::new(), |camera| camera.to_string());
        let companion = companion.map_or(String::new(), |at| format!("{}:{}", at.x, at.y));
        writeln!(out, ",{keys},{trinkets},{crew},{camera},{companion}")
    }

    fn end(&self, _: &mut dyn Write, _: &Replay, _: &Target, _: &Provenance) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) struct Json;

impl TraceFormat for Json {
    fn begin(&self, out: &mut dyn Write, _: &Provenance) -> io::Result<()> {
        write!(out, "{{\"frames\":[")
    }

    fn frame(&self, out: &mut dyn Write, frame: &Frame, keys: Keys) -> io::Result<()> {
        let Frame {
            frame, room, at, velocity, flipped, sprite, dead, enemies, trinkets, crew, camera, companion, ..
        } = frame;
        let enemies: Vec<_> = enemies.iter().map(|(at, cell)| json!({"x": at.x, "y": at.y, "cell": cell})).collect();
        let row = json!({
            "frame": frame, "keys": keys.to_string(), "room_x": room.x, "room_y": room.y, "x": at.x, "y": at.y, "vx": velocity.x,
            "vy": velocity.y, "flipped": flipped, "sprite": sprite, "dead": dead, "enemies": enemies,
            "trinkets": trinkets, "crew": crew, "camera": camera, "companion": companion,
        });
        write!(out, "{}\n{row}", if *frame == 1 { "" } else { "," })
    }

    fn end(
        &self,
        out: &mut dyn Write,
        Replay { loaded, run }: &Replay,
        target: &Target,
        provenance: &Provenance,
    ) -> io::Result<()> {
        let ending = json!({
            "target": target, "outcome": run.outcome(), "frame": run.frame, "first_death": run.death.map(|(frame, _)| frame),
            "cause": run.cause(loaded), "passed": run.passed_events(loaded), "trial": run.trial(loaded),
            "events": run.notes.iter().map(|(frame, note)| json!({"frame": frame, "event": note.text})).collect::<Vec<_>>(),
        });
        write!(out, "\n]")?;
        for part in [ending, json!(provenance)] {
            for (name, value) in part.as_object().into_iter().flatten() {
                write!(out, ",\n\"{name}\":{value}")?;
            }
        }
        writeln!(out, "}}")
    }
}

pub(crate) struct Text;

impl TraceFormat for Text {
    fn begin(&self, out: &mut dyn Write, provenance: &Provenance) -> io::Result<()> {
        let mut head = Terminal::default();
        head.provenance(provenance);
        writeln!(out, "{}\n frame  keys  room       x     y     vx      vy  cell", head.into_string())
    }

    fn frame(&self, out: &mut dyn Write, frame: &Frame, keys: Keys) -> io::Result<()> {
        let Frame { frame, room, at, velocity, flipped, sprite, dead, .. } = frame;
        let (flipped, dead) = (if *flipped { "  flipped" } else { "" }, if *dead { "  dead" } else { "" });
        writeln!(
            out,
            "{frame:>6}  {keys:<4}  {room:<6}{:>6}{:>6}{:>7.1}{:>8.2}{sprite:>6}{flipped}{dead}",
            at.x, at.y, velocity.x, velocity.y
        )
    }

    fn end(&self, out: &mut dyn Write, replay: &Replay, target: &Target, provenance: &Provenance) -> io::Result<()> {
        let mut tail = ending(replay, target);
        tail.notes(provenance);
        write!(out, "\n{}", tail.into_string())
    }
}
