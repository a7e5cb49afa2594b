//! `run`: one row a frame, written as the frames are played so that a long run needs no memory.

use std::io::{self, Write};

use serde_json::json;

use super::diff::outcome;
use super::terminal::{Terminal, plain};
use crate::game::keys::Keys;
use crate::game::target::Target;
use crate::tools::replay::{Frame, Replay};
use crate::tools::scenario::Provenance;

pub(crate) trait TraceFormat {
    fn begin(&self, out: &mut dyn Write, provenance: &Provenance) -> io::Result<()>;
    fn frame(&self, out: &mut dyn Write, frame: &Frame, keys: Keys) -> io::Result<()>;
    fn end(&self, out: &mut dyn Write, replay: &Replay, target: &Target, provenance: &Provenance) -> io::Result<()>;
}

/// How the run ended, in words.
pub(crate) fn ending(Replay { rules, run }: &Replay, target: &Target) -> Terminal {
    let mut out = Terminal::default();
    for passed in run.passed_events(rules) {
        out.say(0, format!("Frame {}: passed {}.", passed.frame, passed.event));
    }
    let frame = run.death.filter(|_| run.stop.is_none()).map_or(run.frame, |(frame, _)| frame);
    let cause = run.cause(rules).map_or(String::new(), |cause| format!(": {cause}"));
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
        writeln!(out, "frame,room_x,room_y,x,y,vx,vy,flipped,sprite,dead,enemies,keys")
    }

    fn frame(&self, out: &mut dyn Write, frame: &Frame, keys: Keys) -> io::Result<()> {
        let Frame { frame, room, at, velocity, flipped, sprite, dead, enemies } = frame;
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
        writeln!(out, ",{keys}")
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
        let Frame { frame, room, at, velocity, flipped, sprite, dead, enemies } = frame;
        let enemies: Vec<_> = enemies.iter().map(|(at, cell)| json!({"x": at.x, "y": at.y, "cell": cell})).collect();
        let row = json!({
            "frame": frame, "keys": keys.to_string(), "room_x": room.x, "room_y": room.y, "x": at.x, "y": at.y, "vx": velocity.x,
            "vy": velocity.y, "flipped": flipped, "sprite": sprite, "dead": dead, "enemies": enemies,
        });
        write!(out, "{}\n{row}", if *frame == 1 { "" } else { "," })
    }

    fn end(
        &self,
        out: &mut dyn Write,
        Replay { rules, run }: &Replay,
        target: &Target,
        provenance: &Provenance,
    ) -> io::Result<()> {
        let ending = json!({
            "target": target, "outcome": run.outcome(), "frame": run.frame, "first_death": run.death.map(|(frame, _)| frame),
            "cause": run.cause(rules), "passed": run.passed_events(rules),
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
