//! Solves every way through each room on each target, and ranks where the answer depends on the target.

pub(crate) mod doors;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::geometry::{Point, RoomPos};
use crate::game::Rules;
use crate::game::keys::Inputs;
use crate::game::level::room::{Room, Tile};
use crate::game::level::start::Start;
use crate::game::level::thing::Thing;
use crate::game::target::Target;
use crate::pixel::sheet::PLAYER_CELLS;
use crate::search::budget::{Budget, Progress};
use crate::search::problem::{Hands, Problem};
use crate::tools::rooms::MaskComparer;
use crate::tools::scenario::{Provenance, Scenario};
use crate::tools::solve::{Solution, Solver, Verdict};
use crate::tools::survey::doors::{Door, Side, doors};

/// One way in and one way out, solved on every target.
#[derive(Debug, Serialize)]
pub(crate) struct Crossing {
    pub room: RoomPos,
    pub name: String,
    pub from: Side,
    pub at: Point,
    pub flipped: bool,
    pub velocity: [f32; 2],
    pub to: Door,
    /// The frames that the slowest target is proved to lose. `None` where one is proved to have no route.
    pub frames_lost: Option<u32>,
    pub results: Vec<Solution>,
    /// The file that it was saved as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strat: Option<String>,
    #[serde(skip)]
    pub start: Start,
}

impl Crossing {
    pub fn fastest(&self) -> Option<&Inputs> {
        self.results.iter().filter_map(|result| result.inputs.as_ref()).min_by_key(|inputs| inputs.len())
    }

    fn is_proved(&self) -> bool {
        self.results.iter().all(|result| matches!(result.verdict, Verdict::Optimal | Verdict::Impossible))
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Survey {
    pub targets: Vec<Target>,
    /// Feasibility first, and then by frames lost.
    pub findings: Vec<Crossing>,
    /// No difference is proved, and none is ruled out.
    pub undecided: Vec<Crossing>,
    /// Crossings that are proved the same on every target.
    pub alike: usize,
    pub rooms_searched: usize,
    /// Rooms with nothing in them that these targets treat differently.
    pub rooms_skipped: usize,
    /// Rooms that may differ, but have no two openings to cross between.
    pub rooms_without_crossing: Vec<RoomPos>,
    /// The rooms that were skipped, and those that were searched.
    #[serde(skip)]
    pub visited: [Vec<RoomPos>; 2],
    pub max_frames: u32,
    #[serde(flatten)]
    pub hands: Hands,
    #[serde(flatten)]
    pub provenance: Provenance,
}

pub(crate) struct Surveyor<'a> {
    pub scenario: &'a Scenario,
    pub targets: &'a [Target],
    /// One room, or all.
    pub room: Option<RoomPos>,
    pub step: usize,
    pub max_frames: u32,
    pub hands: Hands,
    /// For each search.
    pub budget: Budget,
    pub progress: &'a Progress,
    /// The crossings that are finished, and all that there are.
    pub tally: &'a [AtomicUsize; 2],
}

struct Task<'a> {
    room: &'a Room,
    entry: Side,
    start: Start,
    exit: Door,
    /// For each target, the first that plays this room as it does.
    twins: Vec<usize>,
}

/// Whether the engines can differ here while the player lives. Their other switches need a death or a script.
fn minds_the_engine(room: &Room) -> bool {
    room.things.iter().any(|thing| matches!(thing, Thing::Platform { .. } | Thing::WarpLine(_)))
        || room.enemies().any(|enemy| enemy.emits.is_some())
        || room.tiles.iter().any(|tile| matches!(tile, Tile::OneWay(_)))
}

fn plays_alike(room: &Room, a: &Rules, b: &Rules) -> bool {
    let mut cells = MaskComparer::tested_enemies(room).flat_map(|enemy| enemy.cells()).peekable();
    let by_masks = |rules: &Rules| matches!(rules.collider.rule, crate::pixel::collide::Rule::Pixels(_));
    let same_hits = cells.peek().is_none()
        || ((a.collider.rule == b.collider.rule || (by_masks(a) && by_masks(b)))
            && cells.chain(PLAYER_CELLS).all(|cell| a.collider.solid(cell) == b.collider.solid(cell)));
    same_hits && (a.physics == b.physics || !minds_the_engine(room))
}

impl Surveyor<'_> {
    pub fn survey(&self) -> Result<Survey> {
        let rulesets: Vec<Rules> =
            self.targets.iter().map(|target| self.scenario.rules(target)).collect::<Result<_>>()?;
        let mut survey = Survey {
            targets: self.targets.to_vec(),
            findings: Vec::new(),
            undecided: Vec::new(),
            alike: 0,
            rooms_searched: 0,
            rooms_skipped: 0,
            rooms_without_crossing: Vec::new(),
            visited: Default::default(),
            max_frames: self.max_frames,
            hands: self.hands,
            provenance: self.scenario.provenance(self.targets)?,
        };
        let mut tasks = Vec::new();
        for room in self.scenario.level.rooms().filter(|room| self.room.is_none_or(|only| only == room.position)) {
            let twins: Vec<usize> = (0..rulesets.len())
                .map(|index| {
                    (0..index).find(|&other| plays_alike(room, &rulesets[other], &rulesets[index])).unwrap_or(index)
                })
                .collect();
            if twins.iter().all(|&twin| twin == 0) {
                survey.rooms_skipped += 1;
                survey.visited[0].push(room.position);
                continue;
            }
            let doors = if room.unmodelled.is_some() { Vec::new() } else { doors(&rulesets[0], room.position) };
            if doors.len() < 2 {
                survey.rooms_without_crossing.push(room.position);
                continue;
            }
            survey.rooms_searched += 1;
            survey.visited[1].push(room.position);
            for (entry, exit) in doors
                .iter()
                .flat_map(|entry| doors.iter().filter(move |exit| *exit != entry).map(move |exit| (entry, exit)))
            {
                for start in entry.ways_in(room.position, self.step) {
                    let start = Start { flip_mode: self.scenario.start.flip_mode, ..start };
                    tasks.push(Task { room, entry: entry.side, start, exit: *exit, twins: twins.clone() });
                }
            }
        }

        for crossing in self.cross_all(&tasks)? {
            crossing
                .results
                .iter()
                .flat_map(|result| &result.doubts)
                .for_each(|doubt| survey.provenance.warn(doubt.clone()));
            match (crossing.frames_lost, crossing.is_proved()) {
                (None | Some(1..), _) => survey.findings.push(crossing),
                (Some(0), true) => survey.alike += 1,
                (Some(0), false) => survey.undecided.push(crossing),
            }
        }
        survey.findings.sort_by_key(|finding| std::cmp::Reverse(finding.frames_lost.unwrap_or(u32::MAX)));
        Ok(survey)
    }

    /// Each thread takes whole crossings, which keeps every core busy with small searches.
    fn cross_all(&self, tasks: &[Task]) -> Result<Vec<Crossing>> {
        let (next, threads) = (AtomicUsize::new(0), rayon::current_num_threads());
        let budget = Budget { bytes: self.budget.bytes / threads, ..self.budget };
        self.tally[1].store(tasks.len(), Relaxed);
        let work = || -> Result<Vec<(usize, Crossing)>> {
            let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(Error::new)?;
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                .map_while(|index| Some((index, tasks.get(index)?)));
            taken.map(|(index, task)| Ok((index, alone.install(|| self.cross(task, budget))?))).collect()
        };
        let shares: Vec<_> = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let mut crossings: Vec<_> = shares.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        crossings.sort_by_key(|(index, _)| *index);
        Ok(crossings.into_iter().map(|(_, crossing)| crossing).collect())
    }

    fn cross(&self, task: &Task, budget: Budget) -> Result<Crossing> {
        let scenario = self.scenario.clone().with_start(task.start.clone());
        let problem = Problem {
            within: vec![task.room.position],
            max_frames: self.max_frames,
            hands: self.hands,
            ..Problem::new(task.exit.goal())
        };
        let solver = Solver { scenario: &scenario, problem: &problem, opening: &[], budget, progress: self.progress };
        let mut results: Vec<Solution> = Vec::new();
        for (target, &twin) in self.targets.iter().zip(&task.twins) {
            let shared = results.get(twin).map(|twin| Ok(Solution { target: target.clone(), ..twin.clone() }));
            results.push(shared.unwrap_or_else(|| solver.solve(target))?);
        }
        self.tally[0].fetch_add(1, Relaxed);

        let fastest = results.iter().filter_map(|result| result.frames).min();
        let frames_lost = match fastest {
            Some(_) if results.iter().any(|result| result.verdict == Verdict::Impossible) => None,
            Some(fastest) => results.iter().map(|result| result.lower_bound.saturating_sub(fastest)).max(),
            None => Some(0),
        };
        let (start, velocity) = (task.start.clone(), task.start.velocity.unwrap_or_default());
        Ok(Crossing {
            room: task.room.position,
            name: task.room.name.clone(),
            from: task.entry,
            at: start.at.unwrap_or_default(),
            flipped: start.flipped,
            velocity: [velocity.x, velocity.y],
            to: task.exit,
            frames_lost,
            results,
            strat: None,
            start,
        })
    }
}
