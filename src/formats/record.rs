//! Playtest files: what a level's maker intends, and the routes that showed it. `docs/level-makers.md` has the format.

use std::fmt::{self, Display};

use crate::base::error::{InFile, Result, bail};
use crate::base::files::Place;
use crate::base::geometry::{Point, RoomPos};
use crate::base::text;
use crate::base::words::{name_of, unknown};
use crate::formats::lines::{Document, Line, in_quotes};
use crate::game::keys::Inputs;
use crate::game::target::Target;

/// Version 2 has more kinds of finding.
const VERSION: u32 = 2;
const KEYWORDS: [&str; 7] = ["winnable", "not-won", "trinkets", "harmless", "accept", "route", "inputs"];
/// Frames in all the routes of a file.
const MOST_FRAMES: usize = 50_000_000;

/// A kind of finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FindingKind {
    Changed,
    Unwinnable,
    ProbablyUnwinnable,
    VersionSplit,
    DeathLoop,
    BadStart,
    DeadEnd,
    ScriptHang,
    Overflow,
    Unreachable,
    MissingScript,
    UnknownCommand,
    FlagNeverSet,
    RareLock,
    HarmlessEnemy,
    UnusedScript,
    Unmodelled,
}

impl FindingKind {
    const NAMES: [(&str, Self); 17] = [
        ("changed", Self::Changed),
        ("unwinnable", Self::Unwinnable),
        ("probably-unwinnable", Self::ProbablyUnwinnable),
        ("version-split", Self::VersionSplit),
        ("death-loop", Self::DeathLoop),
        ("bad-start", Self::BadStart),
        ("dead-end", Self::DeadEnd),
        ("script-hang", Self::ScriptHang),
        ("overflow", Self::Overflow),
        ("unreachable", Self::Unreachable),
        ("missing-script", Self::MissingScript),
        ("unknown-command", Self::UnknownCommand),
        ("flag-never-set", Self::FlagNeverSet),
        ("rare-lock", Self::RareLock),
        ("harmless-enemy", Self::HarmlessEnemy),
        ("unused-script", Self::UnusedScript),
        ("unmodelled", Self::Unmodelled),
    ];
}

impl Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(name_of(self, &Self::NAMES))
    }
}

impl serde::Serialize for FindingKind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Harmless {
    pub targets: Vec<Target>,
    pub room: RoomPos,
    pub at: Point,
}

/// A finding that is on purpose.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Accepted {
    pub targets: Vec<Target>,
    pub kind: FindingKind,
    pub room: Option<RoomPos>,
    pub subject: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct PlaytestRecord {
    pub winnable: Vec<Target>,
    pub not_won: Vec<Target>,
    /// How many can be reached.
    pub trinkets: Vec<(Vec<Target>, usize)>,
    pub harmless: Vec<Harmless>,
    pub accepted: Vec<Accepted>,
    pub routes: Vec<(Vec<Target>, Inputs)>,
}

fn targets(line: &mut Line) -> Result<Vec<Target>> {
    let list = if line.is_at_quote() { line.text("targets")? } else { line.word("targets, such as 2.3,2.4")?.into() };
    list.split(',').map(str::parse).collect()
}

fn spelled(targets: &[Target]) -> String {
    let list = targets.iter().map(Target::to_string).collect::<Vec<_>>().join(",");
    if list.contains(char::is_whitespace) { in_quotes(&list) } else { list }
}

impl PlaytestRecord {
    pub fn open(file: &Place) -> Result<Self> {
        Self::parse(&text::decode_bytes(&file.read()?)).in_file(file)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let (mut document, mut record) = (Document::open(text, "playtest", VERSION)?, Self::default());
        let mut frames = 0;
        while let Some(mut line) = document.next_line() {
            line.parse(|line| record.read_line(line, &mut frames))?;
        }
        Ok(record)
    }

    fn read_line(&mut self, line: &mut Line, frames: &mut usize) -> Result<()> {
        match line.keyword()?.as_str() {
            "winnable" => self.winnable.extend(targets(line)?),
            "not-won" => self.not_won.extend(targets(line)?),
            "trinkets" => self.trinkets.push((targets(line)?, line.number("a number of trinkets", 0..=100_000)?)),
            "harmless" => {
                let (targets, room) = (targets(line)?, line.value("the room's X,Y")?);
                self.harmless.push(Harmless { targets, room, at: line.value("the enemy's X,Y")? });
            }
            "accept" => {
                let (targets, kind) = (targets(line)?, line.choice("a kind of finding", &FindingKind::NAMES)?);
                let room = (!line.is_at_quote()).then(|| line.value("the room's X,Y")).transpose()?;
                self.accepted.push(Accepted { targets, kind, room, subject: line.text("what it is about")? });
            }
            "route" => self.routes.push((targets(line)?, Inputs::default())),
            "inputs" => {
                let Some((_, route)) = self.routes.last_mut() else { bail!("`inputs` needs a `route` line before it") };
                *frames -= route.frames().len();
                route.append_line(&line.text("inputs")?)?;
                *frames += route.frames().len();
                if *frames > MOST_FRAMES {
                    bail!("the routes run past the limit of {MOST_FRAMES} frames in all");
                }
            }
            other => return Err(unknown("a keyword of a playtest file", other, &KEYWORDS)),
        }
        Ok(())
    }
}

impl Display for PlaytestRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "v6hit playtest {VERSION}")?;
        for (keyword, targets) in [("winnable", &self.winnable), ("not-won", &self.not_won)] {
            if !targets.is_empty() {
                writeln!(f, "{keyword} {}", spelled(targets))?;
            }
        }
        for (targets, number) in &self.trinkets {
            writeln!(f, "trinkets {} {number}", spelled(targets))?;
        }
        for Harmless { targets, room, at } in &self.harmless {
            writeln!(f, "harmless {} {room} {at}", spelled(targets))?;
        }
        for Accepted { targets, kind, room, subject } in &self.accepted {
            let room = room.map_or(String::new(), |room| format!("{room} "));
            writeln!(f, "accept {} {kind} {room}{}", spelled(targets), in_quotes(subject))?;
        }
        for (targets, route) in &self.routes {
            writeln!(f, "\nroute {}", spelled(targets))?;
            let runs: Vec<String> = route.runs().map(|(keys, count)| format!("{count}{keys}")).collect();
            runs.chunks(32).try_for_each(|runs| writeln!(f, "inputs {}", runs.join(" ")))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_keyword_of_version_1_reads_and_writes_back() {
        let text = "v6hit playtest 1\nwinnable 2.3,2.4\nnot-won 2.0\ntrinkets 2.4 3\nharmless 2.2,2.4 1,0 240,180\n\
                    accept 2.3 death-loop 0,0 \"checkpoint at 96,176\"\naccept 2.4 unused-script \"a \"\"b\"\"\"\n\
                    \nroute 2.4\ninputs 12R 1RF 5\n";
        assert_eq!(PlaytestRecord::parse(text).unwrap().to_string(), text.replace("playtest 1", "playtest 2"));
        let error = PlaytestRecord::parse("v6hit playtest 1\ninputs 5R").unwrap_err().to_string();
        assert_eq!(error, "line 2: `inputs` needs a `route` line before it");
    }
}
