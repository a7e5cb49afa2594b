//! Runs recorded for a page. Each frame is packed as it is played, so memory follows the size of the page.

use crate::game::State;
use crate::game::keys::Keys;
use serde::Serialize;

use super::packed::Packer;
use super::report::Row;
use super::runs::{RunSummary, Runs, Sprites, blames, numbers};
use crate::base::error::{Result, bail};
use crate::base::geometry::{Point, RoomPos};
use crate::base::words::grouped;
use crate::formats::strat::Strat;
use crate::game::LoadedLevel;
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
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Recording {
    pub name: String,
    pub rows: Vec<Row>,
    /// The name and the text of a strat file that plays it.
    strat: Option<[String; 2]>,
    pub opens_at: u32,
    #[serde(flatten)]
    runs: Runs,
    packed: Vec<PackedRun>,
    clip_frames: usize,
    /// The first frame of each stay in a room, on any target.
    #[serde(skip)]
    pub entries: Vec<(u32, RoomPos)>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct PackedRun {
    sprites: Sprites,
    clips: Vec<String>,
}

impl PackedRun {
    /// Plays the keys, and records them from the frame `first` on. Adds the first frame of each stay in a room.
    fn play(
        loaded: &LoadedLevel,
        run: &mut Run,
        (keys, first): (&[Keys], u32),
        entries: &mut Vec<(u32, RoomPos)>,
        packer: &mut Packer,
    ) -> Self {
        let (skipped, keys) = keys.split_at(keys.len().min(first as usize));
        run.finish(loaded, skipped);
        let (opening, mut room) = (Shot::of(loaded, run), None);
        let rest = keys.iter().map_while(|&keys| run.advance(loaded, keys, &mut ()).then(|| Shot::of(loaded, run)));
        let shots = (first..).zip([opening].into_iter().chain(rest)).map(|(frame, shot)| {
            entries.extend((room.replace(shot.room) != Some(shot.room)).then_some((frame, shot.room)));
            shot
        });
        Self::record(shots, &loaded.collider, packer)
    }

    /// Things move a little and steadily, so a frame's changes from the last pack far smaller than the frame.
    fn record(shots: impl Iterator<Item = Shot>, collider: &Collider, packer: &mut Packer) -> Self {
        let (mut run_data, mut last) = (Self::default(), Vec::new());
        for (frame, shot) in shots.enumerate() {
            if frame > 0 && frame % CLIP_FRAMES == 0 {
                run_data.clips.push(packer.take());
                last.clear();
            }
            let now = numbers(&shot, collider, &mut run_data.sprites);
            last.resize(now.len(), 0);
            let changes = now.iter().zip(&last).map(|(now, last)| now.wrapping_sub(*last));
            packer.add([shot.shapes.len() as i16].into_iter().chain(changes));
            last = now;
        }
        run_data.clips.push(packer.take());
        run_data
    }
}

impl Recording {
    fn new(runs: Runs, packed: Vec<PackedRun>) -> Self {
        let (name, rows, strat, entries) = Default::default();
        Self { name, rows, strat, opens_at: 0, runs, packed, clip_frames: CLIP_FRAMES, entries }
    }

    /// One summary for each way that the targets of a diff look.
    pub fn of_diff(scenario: &Scenario, diff: &Diff) -> Result<Self> {
        if diff.results.iter().any(|result| result.frame as usize > LONGEST) {
            bail!("pictures and pages show at most {LONGEST} frames, so choose fewer (--range)");
        }
        Self::of_ending(scenario, diff, u32::MAX)
    }

    /// The last frames of a diff, however long it is.
    pub fn of_ending(scenario: &Scenario, diff: &Diff, frames: u32) -> Result<Self> {
        let first = diff.results.iter().map(|result| result.frame).max().unwrap_or(0).saturating_sub(frames);
        let (mut entries, mut packer) = (Vec::new(), Packer::new());
        let mut distinct: Vec<(PackedRun, RunSummary)> = Vec::new();
        for result in &diff.results {
            let loaded = scenario.loaded(&result.target)?;
            let keys = &diff.inputs.frames()[..result.frame as usize];
            let mut run = Run::new(scenario, &loaded)?;
            let run_data = PackedRun::play(&loaded, &mut run, (keys, first), &mut entries, &mut packer);
            let summary = RunSummary::of_run(&result.target, &loaded, &run, first);
            match distinct.iter_mut().find(|known| known.0 == run_data && known.1.ends_like(&summary)) {
                Some((_, twin)) => twin.add(&result.target),
                None => distinct.push((run_data, summary)),
            }
        }
        entries.sort_unstable();
        entries.dedup();
        let (packed, summaries) = distinct.into_iter().unzip();
        let mut runs = Runs::new(summaries, diff.inputs.frames(), first);
        runs.blames = blames(diff);
        let opens_at = diff.explained().next().map_or(0, |divergence| divergence.frame).max(first);
        Ok(Self { opens_at, entries, ..Self::new(runs, packed) })
    }

    /// A run on one target from some state of a level.
    pub fn of_stretch(target: &Target, loaded: &LoadedLevel, start: &State, keys: &[Keys]) -> Self {
        let mut run = Run::from_state(start.clone(), false);
        let packed = PackedRun::play(loaded, &mut run, (keys, 0), &mut Vec::new(), &mut Packer::new());
        Self::new(Runs::new(vec![RunSummary::of_run(target, loaded, &run, 0)], keys, 0), vec![packed])
    }

    /// A room running by itself, on each target whose masks or motion differ.
    pub fn of_room(loaded_levels: &[(Target, LoadedLevel)], room: RoomPos) -> Result<Self> {
        let start = Start { room: Some(room.to_string()), at: Some(Point::default()), ..Start::default() };
        let mut packer = Packer::new();
        let record = |(target, loaded): &(Target, LoadedLevel)| {
            let mut world = loaded.begin(&start)?.world;
            let shots = (0..=ROOM_FRAMES).map(|_| {
                let shot = Shot::of_world(loaded, &world);
                loaded.idle(&mut world, Point::default(), &mut ());
                shot
            });
            Ok((PackedRun::record(shots, &loaded.collider, &mut packer), target.clone()))
        };
        let distinct = grouped(loaded_levels.iter().map(record).collect::<Result<Vec<_>>>()?);
        let (packed, summaries) = distinct
            .into_iter()
            .map(|(run_data, targets)| (run_data, RunSummary::of_room(targets, ROOM_FRAMES)))
            .unzip();
        Ok(Self::new(Runs::new(summaries, &[], 0), packed))
    }

    pub fn offer(&mut self, strat: &Strat) {
        self.strat = Some([command::file_name(strat), command::file(strat)]);
    }

    /// The room that the first target to move is in on a frame.
    pub fn room_on(&self, frame: u32) -> Option<RoomPos> {
        self.entries.iter().rfind(|(entered, _)| *entered <= frame).map(|(_, room)| *room)
    }
}
