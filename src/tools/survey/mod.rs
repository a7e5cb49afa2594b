//! Solves every way through each room on each target, and ranks where the answer depends on the target.

pub(crate) mod doors;
pub(crate) mod entries;
pub(crate) mod journal;

use std::sync::Arc;

use serde::Serialize;

use self::doors::{Door, Side, doors};
use self::entries::{RunUp, entries};
use crate::base::error::Result;
use crate::base::geometry::{Point, RoomPos};
use crate::base::parallel;
use crate::game::LoadedLevel;
use crate::game::influence::Influence;
use crate::game::keys::Inputs;
use crate::game::level::room::{Room, Tile};
use crate::game::level::start::Start;
use crate::game::level::thing::Thing;
use crate::game::physics::Switch;
use crate::game::target::Target;
use crate::pixel::sheet::PLAYER_CELLS;
use crate::search::Options;
use crate::search::core::budget::Stop;
use crate::search::core::hands::Hands;
use crate::search::core::problem::{Goal, Problem};
use crate::search::core::tables::Tables;
use crate::tools::rooms::MaskComparer;
use crate::tools::scenario::{Provenance, Scenario};
use crate::tools::solve::cache::digest;
use crate::tools::solve::request::Request;
use crate::tools::solve::solution::{Solution, Verdict};
use crate::tools::solve::{Solver, tables};

/// One way in and one way out, solved on every target.
#[derive(Debug, Serialize)]
pub(crate) struct Crossing {
    pub room: RoomPos,
    pub name: String,
    pub from: Side,
    pub at: Point,
    pub flipped: bool,
    pub velocity: [f32; 2],
    /// The keys of the frames just before the entry.
    pub held: Inputs,
    pub facing: &'static str,
    pub run_up: Option<RunUp>,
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

    /// Whether a route could have met something that is not modelled.
    pub fn has_assumptions(&self) -> bool {
        self.results.iter().any(|result| !result.assumes.is_empty())
    }
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Survey {
    pub targets: Vec<Target>,
    /// Feasibility first, and then by frames lost.
    pub findings: Vec<Crossing>,
    /// No difference is proved, and none is ruled out.
    pub undecided: Vec<Crossing>,
    /// Crossings that are proved the same on every target.
    pub alike: usize,
    /// Crossings that are the same only as far as the routes that avoid something unmodelled go.
    pub alike_if_avoided: Vec<Crossing>,
    /// Crossings that an interruption left unsolved.
    pub not_tried: usize,
    pub rooms_searched: usize,
    /// Rooms with nothing in them that these targets treat differently.
    pub rooms_skipped: usize,
    /// Rooms that may differ, but have no opening that a player was seen to come in by and another to leave by.
    pub rooms_without_crossing: Vec<RoomPos>,
    /// The rooms that were skipped, and those whose crossings are all proved alike.
    #[serde(skip)]
    pub visited: [Vec<RoomPos>; 2],
    pub max_frames: u32,
    #[serde(flatten)]
    pub hands: Hands,
    #[serde(flatten)]
    pub provenance: Provenance,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct SurveyOptions {
    /// One room, or all.
    pub room: Option<RoomPos>,
    pub step: usize,
    pub max_frames: u32,
    pub hands: Hands,
    /// For each search.
    pub work: u64,
    pub most_bytes: usize,
}

struct Task {
    room: RoomPos,
    entry: Side,
    start: Start,
    run_up: Option<RunUp>,
    exit: Door,
    /// For each target, the first that plays this room as it does.
    twins: Vec<usize>,
}

/// The crossings of a survey, ready to be solved.
pub(crate) struct Surveyor<'a> {
    scenario: &'a Scenario,
    options: SurveyOptions,
    tables: Vec<Arc<Tables>>,
    tasks: Vec<Task>,
    survey: Survey,
}

/// Whether the engines can differ here while the player lives. Their other switches need a death.
fn minds_the_engine(loaded: &LoadedLevel, room: &Room) -> bool {
    let differs = |influence| matches!(influence, Influence::Platform(_) | Influence::Wrap | Influence::Anything);
    room.is_tower()
        // A teleporter that is only passed does the same on each.
        || room.things.iter().any(|thing| differs(loaded.influence(thing)) && !matches!(thing, Thing::Teleporter { .. }))
        || room.enemies().any(|enemy| enemy.emits.is_some())
        || room.tiles.iter().any(|tile| matches!(tile, Tile::OneWay(_)))
}

fn plays_alike(room: &Room, a: &LoadedLevel, b: &LoadedLevel) -> bool {
    let mut cells = MaskComparer::tested_enemies(room).flat_map(|enemy| enemy.cells()).peekable();
    let by_masks = |loaded: &LoadedLevel| matches!(loaded.collider.rule, crate::pixel::collide::Rule::Pixels(_));
    let same_hits = cells.peek().is_none()
        || ((a.collider.rule == b.collider.rule || (by_masks(a) && by_masks(b)))
            && cells.chain(PLAYER_CELLS).all(|cell| a.collider.solid(cell) == b.collider.solid(cell)));
    let has = |wanted| room.things.iter().any(|thing| a.influence(thing) == wanted);
    let minds = |switch| match switch {
        Switch::LegacyWarpLines => has(Influence::Wrap),
        Switch::EveryPressAdvances | Switch::TextSurvivesQuitting => has(Influence::Anything) || has(Influence::Note),
        _ => true,
    };
    same_hits && !(minds_the_engine(a, room) && a.physics.differences(b.physics).into_iter().any(minds))
}

impl<'a> Surveyor<'a> {
    pub fn new(scenario: &'a Scenario, targets: &[Target], options: SurveyOptions) -> Result<Self> {
        let tables: Vec<_> = targets.iter().map(|target| tables(scenario, target)).collect::<Result<_>>()?;
        let (SurveyOptions { max_frames, hands, step, .. }, provenance) = (options, scenario.provenance(targets)?);
        let mut survey = Survey { targets: targets.to_vec(), max_frames, hands, provenance, ..Survey::default() };
        let rooms: Vec<&Room> =
            scenario.level.rooms().filter(|room| options.room.is_none_or(|only| only == room.position)).collect();
        let tasks_of = |room: &&Room| {
            let twin_of = |index: usize| {
                (0..index).find(|&other| plays_alike(room, &tables[other].loaded, &tables[index].loaded))
            };
            let twins: Vec<usize> = (0..tables.len()).map(|index| twin_of(index).unwrap_or(index)).collect();
            twins.iter().any(|&twin| twin > 0).then_some(())?;
            let (loaded, room, mut tasks) = (&*tables.first()?.loaded, room.position, Vec::new());
            let doors = if loaded.dead_end_at(room).is_some() { Vec::new() } else { doors(loaded, room) };
            for door in doors.iter().filter(|_| doors.len() > 1) {
                for entry in entries(loaded, room, door, step) {
                    let start = Start { flip_mode: scenario.start.flip_mode, ..entry.start };
                    tasks.extend(doors.iter().filter(|exit| *exit != door).map(|&exit| Task {
                        room,
                        entry: door.side,
                        start: start.clone(),
                        run_up: entry.run_up.clone(),
                        exit,
                        twins: twins.clone(),
                    }));
                }
            }
            Some(tasks)
        };
        let mut all = Vec::new();
        for (room, tasks) in rooms.iter().zip(parallel::map(&rooms, tasks_of)) {
            match tasks {
                None => survey.visited[0].push(room.position),
                Some(tasks) if tasks.is_empty() => survey.rooms_without_crossing.push(room.position),
                Some(mut tasks) => {
                    survey.visited[1].push(room.position);
                    all.append(&mut tasks);
                }
            }
        }
        [survey.rooms_skipped, survey.rooms_searched] = survey.visited.each_ref().map(Vec::len);
        Ok(Self { scenario, options, tables, tasks: all, survey })
    }

    pub fn crossings(&self) -> usize {
        self.tasks.len()
    }

    /// A digest of all that the answers depend on.
    pub fn question(&self) -> u64 {
        let Scenario { level, ignore_events, .. } = self.scenario;
        let options = SurveyOptions { most_bytes: 0, ..self.options };
        let crossings: Vec<_> = self.tasks.iter().map(|task| (&task.start, task.exit)).collect();
        let rooms = self.tasks.chunk_by(|a, b| a.room == b.room).filter_map(|tasks| level.room(tasks[0].room));
        let masks = |cell| self.tables.iter().map(move |tables| digest(tables.loaded.collider.solid(cell)));
        let of_room = |room: &Room| {
            let cells = room.enemies().flat_map(|enemy| enemy.cells()).chain(PLAYER_CELLS);
            digest((&room.tiles, &room.things, room.wraps_x, room.wraps_y, cells.flat_map(masks).collect::<Vec<_>>()))
        };
        let settings = (env!("CARGO_PKG_VERSION"), options, &self.survey.targets, level.modes, ignore_events);
        digest((settings, crossings, rooms.map(of_room).collect::<Vec<_>>()))
    }

    /// Solves the crossings that `journal` lacks, for as long as `goes_on` holds. `note` is told of each that is done,
    /// with the line to add to the journal, if it is new.
    pub fn survey(
        mut self,
        journal: &str,
        goes_on: &(dyn Fn() -> bool + Sync),
        note: &(dyn Fn(&str) + Sync),
    ) -> Result<Survey> {
        let known = journal::read(journal, self.question(), &self.survey.targets, self.options.max_frames);
        let solve = |&index: &usize| -> Result<Option<Vec<Solution>>> {
            if let Some(results) = known.get(&index) {
                note("");
                return Ok(Some(results.clone()));
            }
            Ok(self.solve(&self.tasks[index], goes_on)?.inspect(|results| note(&journal::line(index, results))))
        };
        let all_results = parallel::map(&(0..self.tasks.len()).collect::<Vec<_>>(), solve);
        for (task, results) in std::mem::take(&mut self.tasks).into_iter().zip(all_results) {
            let room = task.room;
            let is_alike = match results? {
                Some(results) => self.file(task, results),
                None => {
                    self.survey.not_tried += 1;
                    false
                }
            };
            self.survey.visited[1].retain(|&other| is_alike || other != room);
        }
        self.survey.findings.sort_by_key(|finding| std::cmp::Reverse(finding.frames_lost.unwrap_or(u32::MAX)));
        Ok(self.survey)
    }

    /// Each thread takes whole crossings, which keeps every core busy with small searches.
    fn solve(&self, task: &Task, goes_on: &dyn Fn() -> bool) -> Result<Option<Vec<Solution>>> {
        let scenario = self.scenario.clone().with_start(task.start.clone());
        let SurveyOptions { max_frames, hands, work, most_bytes, .. } = self.options;
        let problem = Problem {
            within: vec![task.room],
            max_frames,
            hands,
            ends_at_the_door: true,
            ..Problem::new(Goal::At(task.exit.goal()))
        };
        let (mut results, mut settled): (Vec<Solution>, Vec<Solution>) = Default::default();
        for ((target, shared), &twin) in self.survey.targets.iter().zip(&self.tables).zip(&task.twins) {
            if twin < results.len() {
                for list in [&mut results, &mut settled] {
                    list.push(Solution { target: target.clone(), ..list[twin].clone() });
                }
                continue;
            }
            // A route for one target most often works on the next, and leaves only the proof to do.
            let route_to_beat = results.iter().rev().find_map(|result| Some(result.inputs.as_ref()?.frames().to_vec()));
            let options = Options { most_bytes, route_to_beat, ..Options::default() };
            let request = Request { has_own_bound: true, options, ..Request::new(problem.clone()) };
            // A level remembers each premise that its story has depended on, and that is this crossing's alone.
            let tables = shared.without_premises();
            let Some(mut solver) =
                goes_on().then(|| Solver::with_tables(&scenario, target, request, tables)).transpose()?
            else {
                return Ok(None);
            };
            // Once one target is undecided, the next can seldom prove a difference.
            let is_open = |result: &Solution| matches!(result.verdict, Verdict::Found | Verdict::Undecided);
            let work = if results.iter().any(is_open) { work / 4 } else { work };
            let is_spent = |solver: &Solver| (solver.statistics().work >= work).then_some(Stop::Work);
            if solver.search_until(|solver| is_spent(solver).or((!goes_on()).then_some(Stop::Interrupt)))
                == Stop::Interrupt
            {
                return Ok(None);
            }
            solver.give_up_on_the_story();
            let result = Solution { splits: Vec::new(), ..solver.solution(Stop::Work)? };
            let is_undecided = result.verdict == Verdict::Undecided;
            settled.push(if is_undecided { solver.solution_without_the_story()? } else { result.clone() });
            results.push(result);
        }
        // A route through the story on one target is no proof that another lacks it.
        Ok(Some(if results.iter().any(|result| result.frames.is_some()) { results } else { settled }))
    }

    /// Puts a crossing where it belongs, and says whether it is proved alike.
    fn file(&mut self, task: Task, results: Vec<Solution>) -> bool {
        let (survey, Task { room, start, .. }) = (&mut self.survey, &task);
        results.iter().flat_map(|result| &result.doubts).for_each(|doubt| survey.provenance.warn(doubt.clone()));
        let frames_lost = match results.iter().filter_map(|result| result.frames).min() {
            Some(_) if results.iter().any(|result| result.verdict == Verdict::Impossible) => None,
            Some(fastest) => results.iter().map(|result| result.lower_bound.saturating_sub(fastest)).max(),
            None => Some(0),
        };
        let velocity = start.velocity.unwrap_or_default();
        let crossing = Crossing {
            room: *room,
            name: self.scenario.level.room(*room).map(|room| room.name.clone()).unwrap_or_default(),
            from: task.entry,
            at: start.at.unwrap_or_default(),
            flipped: start.flipped,
            velocity: [velocity.x, velocity.y],
            held: start.held.clone(),
            facing: crate::base::words::name_of(
                &start.facing.unwrap_or_default(),
                &crate::game::level::start::Facing::NAMES,
            ),
            run_up: task.run_up,
            to: task.exit,
            frames_lost,
            results,
            strat: None,
            start: task.start,
        };
        let list = match (frames_lost, crossing.is_proved(), crossing.has_assumptions()) {
            (None | Some(1..), ..) => &mut survey.findings,
            (Some(0), false, _) => &mut survey.undecided,
            (Some(0), true, true) => &mut survey.alike_if_avoided,
            (Some(0), true, false) => {
                survey.alike += 1;
                return true;
            }
        };
        list.push(crossing);
        false
    }
}
