//! The safe way and the fast way through a room, from a way in to a way out.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::setup::Setup;
use super::solve::MOST_BYTES;
use super::{Host, Progress, practice};
use crate::base::error::Result;
use crate::base::geometry::RoomPos;
use crate::base::words::{choose, grouped, list, without_flags};
use crate::formats::strat::Strat;
use crate::game::level::start::Start;
use crate::game::target::Target;
use crate::reports::page::report::Row;
use crate::reports::{self, odds, window};
use crate::search::core::budget::Stop;
use crate::search::rooms::doors::doors;
use crate::tools::arrival::{SIDES, arrive};
use crate::tools::odds::hand::Hand;
use crate::tools::plan::{End, Success, on_each_target};
use crate::tools::scenario::Scenario;
use crate::tools::solve::request::Request;
use crate::tools::solve::solution::{Way, Wish};
use crate::tools::solve::{Solver, solve_all, ways};
use crate::tools::starts::checkpoints;

/// The most time for each version.
const TIME: Duration = Duration::from_secs(60);
/// The fast way is the fastest with these odds.
const FAST_ODDS: f64 = 0.5;
const OWN_START: &str = "start";

/// Each choice's value, and its words.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Doors {
    ways_in: Vec<(String, String)>,
    ways_out: Vec<(String, String)>,
}

/// A room, with one of its ways in and one of its ways out.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Crossing {
    room: [i32; 2],
    from: String,
    to: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Lesson {
    ways: Vec<TaughtWay>,
    /// The versions that have no way, and why.
    failures: Vec<String>,
    notes: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct TaughtWay {
    title: String,
    odds: String,
    is_likely: bool,
    summary: String,
    rows: Vec<Row>,
    draft: Draft,
    /// A version that it was found for.
    target: Target,
}

pub(super) fn doors_of(Setup { scenario, .. }: &Setup, room: RoomPos) -> Result<Doors> {
    let (level, doors) = (&scenario.level, doors(&scenario.loaded(&Target::latest())?, room));
    let own =
        level.start.filter(|start| start.room == room).map(|_| (OWN_START.into(), "From the level's start".into()));
    let sides = doors.iter().map(|door| (door.side.name().into(), format!("From the {}", door.side.name())));
    let checkpoints = checkpoints(level, room).map(|number| (number.to_string(), format!("From checkpoint {number}")));
    let mut ways_in: Vec<_> = own.into_iter().chain(sides).chain(checkpoints).collect();
    let way_out =
        |side: &str, next: RoomPos| (next.to_string(), format!("By the {side}, to room {}", level.describe_room(next)));
    let mut ways_out: Vec<_> = doors.iter().map(|door| way_out(door.side.name(), door.leads_to)).collect();
    ways_in.dedup();
    ways_out.dedup_by(|a, b| a.0 == b.0);
    Ok(Doors { ways_in, ways_out })
}

impl Crossing {
    fn start(&self, scenario: &Scenario) -> Result<Start> {
        let anywhere = Start { flip_mode: scenario.start.flip_mode, ..Start::default() };
        let in_room = Start { room: Some(RoomPos::new(self.room[0], self.room[1]).to_string()), ..anywhere.clone() };
        match self.from.parse() {
            Ok(number) => Ok(Start { at_checkpoint: Some(number), ..in_room }),
            Err(_) if self.from == OWN_START => Ok(anywhere),
            Err(_) => arrive(&scenario.clone().with_start(in_room), choose(&self.from, "a side", &SIDES)?, 1),
        }
    }

    pub fn teach(&self, Setup { strat, scenario, targets, sheet, .. }: &Setup, host: &dyn Host) -> Result<Lesson> {
        let start = self.start(scenario)?;
        let scenario = Scenario { keep_going: false, ..scenario.clone().with_start(start.clone()) };
        let mut request = Request::to_room(self.to.parse()?).memory(MOST_BYTES);
        request.problem.within = vec![RoomPos::new(self.room[0], self.room[1])];
        let wish = Wish { hand: Hand::default(), odds: Some(FAST_ODDS), slack: None };
        let drive = |mut solver: Solver, _| {
            let (began, target) = (host.now(), solver.target().short_name());
            let within = |time: Duration| host.is_wanted() && host.now() < began + time;
            host.tell(&Progress::of(format!("Finding the fastest way on {target}…")));
            let mut solution = solver.run(|_| (!within(TIME / 4)).then_some(Stop::Time))?;
            host.tell(&Progress::of(format!("Finding ways that a hand can play on {target}…")));
            ways::find(&solver, &mut solution, wish, &|| within(TIME)).map(|()| solution)
        };
        let solutions = solve_all(&scenario, targets, &request, drive)?;
        let (found, failed): (Vec<_>, Vec<_>) = solutions.results.iter().partition(|result| !result.ways.is_empty());
        let failures =
            grouped(failed.iter().map(|result| (reports::solve::detail(result, [0; 2]), result.target.short_name())));

        let all = found
            .iter()
            .flat_map(|result| result.ways.iter().map(|way| ((&way.inputs, &way.chance), (way, &result.target))));
        let success = Success { goal: Some(request.problem.goal), ..Success::default() };
        let taught = |(_, alike): (_, Vec<(&Way, &Target)>)| {
            let (way, target) = alike[alike.len() - 1];
            let names = grouped(alike.iter().map(|(way, _)| (way.name, ()))).into_iter().map(|(name, _)| name);
            let found_on =
                grouped(alike.iter().map(|(_, target)| (target.short_name(), ()))).into_iter().map(|(name, _)| name);
            let (_, works) =
                on_each_target(&scenario, &way.inputs, targets, success, |plan| plan.end == End::Succeeds)?;
            let on = |wanted: bool| {
                list(works.iter().filter(|(_, works)| *works == wanted).map(|(target, _)| target.short_name()))
            };
            let fails = Some(on(false)).filter(|on| !on.is_empty()).map(|on| format!(", and fails on {on}"));
            let tricks = window::tricks(&way.tricks).into_iter().map(|trick| Row::new("Trick", trick));
            let rows = way
                .set_ups
                .iter()
                .map(|set_up| Row::new("Set-up", set_up))
                .chain(tricks)
                .chain(practice::cues(&way.changes));
            let (title, inputs, sprites) = (String::new(), Some(way.inputs.clone()), sheet.clone());
            Ok(TaughtWay {
                title: reports::ways::title(names.collect(), &list(found_on)),
                odds: format!("{} make it", odds::percent(way.chance.share())),
                is_likely: way.chance.share() >= FAST_ODDS,
                summary: format!(
                    "It takes {}. It works on {}{}.",
                    odds::duration(way.chance.frames.into()),
                    on(true),
                    fails.unwrap_or_default()
                ),
                rows: rows.collect(),
                draft: Draft::of(&Strat {
                    title,
                    start: start.clone(),
                    inputs,
                    sprites,
                    keep_going: false,
                    ..strat.clone()
                }),
                target: target.clone(),
            })
        };
        let fastest =
            "The fastest way is the solver's own, however frame-perfect it is. The others are the best found.".into();
        Ok(Lesson {
            ways: grouped(all).into_iter().map(taught).collect::<Result<_>>()?,
            failures: failures.into_iter().map(|(why, on)| format!("On {}: {why}.", list(on))).collect(),
            notes: [fastest, odds::model(wish.hand)]
                .iter()
                .chain(&solutions.provenance.notes)
                .map(|note| without_flags(note))
                .collect(),
        })
    }
}
