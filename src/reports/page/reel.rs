//! Runs recorded for a page. Each frame is packed as it is played, so memory follows the size of the page.

use serde::Serialize;

use super::footage::{Film, Footage, Sprites, blames, numbers};
use super::packed::Packer;
use super::report::Row;
use crate::base::error::{Result, bail};
use crate::base::geometry::{Point, RoomPos};
use crate::base::words::grouped;
use crate::formats::strat::Strat;
use crate::game::Rules;
use crate::game::level::start::Start;
use crate::game::target::Target;
use crate::pixel::collide::Collider;
use crate::reports::command;
use crate::tools::diff::Diff;
use crate::tools::film::{LONGEST, Shot};
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;

/// The browser unpacks this many frames to show one.
const CLIP_FRAMES: usize = 128;
/// The frames for which a room runs by itself.
const ROOM_FRAMES: u32 = 64;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Reel {
    pub name: String,
    pub rows: Vec<Row>,
    /// The name and the text of a strat file that plays it.
    strat: Option<[String; 2]>,
    pub opens_at: u32,
    #[serde(flatten)]
    footage: Footage,
    tapes: Vec<Tape>,
    clip_frames: usize,
    /// The first frame of each stay in a room, on any target.
    #[serde(skip)]
    pub entries: Vec<(u32, RoomPos)>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
struct Tape {
    sprites: Sprites,
    clips: Vec<String>,
}

impl Tape {
    /// Things move a little and steadily, so a frame's changes from the last pack far smaller than the frame.
    fn record(shots: impl Iterator<Item = Shot>, collider: &Collider, packer: &mut Packer) -> Self {
        let (mut tape, mut last) = (Self::default(), Vec::new());
        for (frame, shot) in shots.enumerate() {
            if frame > 0 && frame % CLIP_FRAMES == 0 {
                tape.clips.push(packer.take());
                last.clear();
            }
            let now = numbers(&shot, collider, &mut tape.sprites);
            last.resize(now.len(), 0);
            let changes = now.iter().zip(&last).map(|(now, last)| now.wrapping_sub(*last));
            packer.add([shot.shapes.len() as i16].into_iter().chain(changes));
            last = now;
        }
        tape.clips.push(packer.take());
        tape
    }
}

impl Reel {
    fn new(footage: Footage, tapes: Vec<Tape>) -> Self {
        let (name, rows, strat, entries) = Default::default();
        Self { name, rows, strat, opens_at: 0, footage, tapes, clip_frames: CLIP_FRAMES, entries }
    }

    /// One film for each way that the targets of a diff look.
    pub fn of_diff(scenario: &Scenario, diff: &Diff) -> Result<Self> {
        if diff.results.iter().any(|result| result.frame as usize > LONGEST) {
            bail!("pictures and pages show at most {LONGEST} frames; choose fewer with --range");
        }
        Self::of_ending(scenario, diff, u32::MAX)
    }

    /// The last frames of a diff, however long it is.
    pub fn of_ending(scenario: &Scenario, diff: &Diff, frames: u32) -> Result<Self> {
        let first = diff.results.iter().map(|result| result.frame).max().unwrap_or(0).saturating_sub(frames);
        let (mut entries, mut packer) = (Vec::new(), Packer::new());
        let mut takes: Vec<(Tape, Film)> = Vec::new();
        for result in &diff.results {
            let rules = scenario.rules(&result.target)?;
            let mut run = Run::new(scenario, &rules)?;
            let (skipped, keys) =
                diff.inputs.frames()[..result.frame as usize].split_at(first.min(result.frame) as usize);
            run.finish(&rules, skipped);
            let opening = Shot::of(&rules, &run);
            let rest =
                keys.iter().map_while(|&keys| run.advance(&rules, keys, &mut ()).then(|| Shot::of(&rules, &run)));
            let mut room = None;
            let shots = (first..).zip([opening].into_iter().chain(rest)).map(|(frame, shot)| {
                entries.extend((room.replace(shot.room) != Some(shot.room)).then_some((frame, shot.room)));
                shot
            });
            let tape = Tape::record(shots, &rules.collider, &mut packer);
            let film = Film::of_run(&result.target, &rules, &run, first);
            match takes.iter_mut().find(|known| known.0 == tape && known.1.ends_like(&film)) {
                Some((_, twin)) => twin.add(&result.target),
                None => takes.push((tape, film)),
            }
        }
        entries.sort_unstable();
        entries.dedup();
        let (tapes, films) = takes.into_iter().unzip();
        let mut footage = Footage::new(films, diff.inputs.frames(), first);
        footage.blames = blames(diff);
        let opens_at = diff.explained().next().map_or(0, |parting| parting.frame).max(first);
        Ok(Self { opens_at, entries, ..Self::new(footage, tapes) })
    }

    /// A room running by itself, on each target whose masks or motion differ.
    pub fn of_room(rulesets: &[(Target, Rules)], room: RoomPos) -> Result<Self> {
        let start = Start { room: Some(room.to_string()), at: Some(Point::default()), ..Start::default() };
        let mut packer = Packer::new();
        let record = |(target, rules): &(Target, Rules)| {
            let mut world = rules.begin(&start)?.world;
            let shots = (0..=ROOM_FRAMES).map(|_| {
                let shot = Shot::of_world(rules, &world);
                rules.idle(&mut world, Point::default(), &mut ());
                shot
            });
            Ok((Tape::record(shots, &rules.collider, &mut packer), target.clone()))
        };
        let takes = grouped(rulesets.iter().map(record).collect::<Result<Vec<_>>>()?);
        let (tapes, films) = takes.into_iter().map(|(tape, cast)| (tape, Film::of_room(cast, ROOM_FRAMES))).unzip();
        Ok(Self::new(Footage::new(films, &[], 0), tapes))
    }

    pub fn offer(&mut self, strat: &Strat) {
        self.strat = Some([command::file_name(strat), command::file(strat)]);
    }

    /// The room that the first target to move is in on a frame.
    pub fn room_on(&self, frame: u32) -> Option<RoomPos> {
        self.entries.iter().rfind(|(entered, _)| *entered <= frame).map(|(_, room)| *room)
    }
}
