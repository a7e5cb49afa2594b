//! The parts of a room file that follow the story: scripts, and the `when` lines of rooms that scripts can change.

use std::fmt::{self, Write};

use crate::base::error::{Result, bail};
use crate::base::geometry::RoomPos;
use crate::base::limits;
use crate::base::words::name_of;
use crate::formats::lines::{Document, Line, in_quotes};
use crate::game::level::room::Fact;
use crate::game::level::script::{Language, Script};
use crate::game::physics::Switch;

const LANGUAGES: [(&str, Language); 2] = [("script", Language::Simplified), ("internal-script", Language::Internal)];
const WRAPS: [(&str, i32); 4] = [("none", 0), ("horizontal", 1), ("vertical", 2), ("both", 3)];
const STATES: [(&str, i32); 2] = [("off", 0), ("on", 1)];

/// All that a custom level's room can depend on.
fn facts(room: RoomPos) -> [(&'static str, Fact); 3] {
    let switch = |switch: Switch| (switch.name(), Fact::Has(switch));
    [("wrap", Fact::Wrap(room)), switch(Switch::TerminalsCanHang), switch(Switch::TerminalsNeedScripts)]
}

fn answers(fact: Fact) -> &'static [(&'static str, i32)] {
    if matches!(fact, Fact::Wrap(_)) { &WRAPS } else { &STATES }
}

pub(super) fn read_conditions(line: &mut Line, room: RoomPos) -> Result<Vec<(Fact, i32)>> {
    let mut conditions = Vec::new();
    while conditions.is_empty() || !line.is_done() {
        let fact = line.choice("something that a room can depend on", &facts(room))?;
        conditions.push((fact, line.choice("a value of it", answers(fact))?));
    }
    Ok(conditions)
}

pub(super) fn write_conditions(out: &mut String, conditions: &[(Fact, i32)], room: RoomPos) -> fmt::Result {
    *out += "when";
    for (fact, answer) in conditions {
        write!(out, " {} {}", name_of(fact, &facts(room)), name_of(answer, answers(*fact)))?;
    }
    writeln!(out)
}

/// Reads the lines up to `end`. One in quotes is taken exactly, so it can be empty or keep spaces at its ends.
pub(super) fn read(keyword: &str, heading: &mut Line, document: &mut Document) -> Result<Script> {
    let language = if keyword == LANGUAGES[0].0 { Language::Simplified } else { Language::Internal };
    let mut script = Script { name: heading.text("the script's name")?, language, lines: Vec::new() };
    while script.lines.len() <= limits::SCRIPT_LINES {
        let Some((number, text)) = document.next_raw() else { bail!("the script has no `end` line") };
        let mut line = Line::new(number, text);
        script.lines.push(match line.is_at_quote() {
            true => line.parse(|line| line.text("a line"))?,
            false if text.eq_ignore_ascii_case("end") => break,
            false => text.to_owned(),
        });
    }
    Ok(script)
}

pub(super) fn write(out: &mut String, script: &Script) -> fmt::Result {
    writeln!(out, "\n{} {}", name_of(&script.language, &LANGUAGES), in_quotes(&script.name))?;
    for line in &script.lines {
        let is_plain = line.starts_with(|c: char| c.is_ascii_alphanumeric())
            && line.trim_end() == line
            && line.chars().all(|c| c == ' ' || c.is_ascii_graphic())
            && !line.eq_ignore_ascii_case("end");
        writeln!(out, "  {}", if is_plain { line.clone() } else { in_quotes(line) })?;
    }
    writeln!(out, "end")
}
