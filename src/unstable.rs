//! Doors into the crate for its own benchmarks and fuzzer. Nothing here is part of the API, or kept between releases.

use std::sync::Arc;

use crate::base::geometry::Rect;
use crate::base::kind::FileKind;
use crate::formats::libtas::{self, Clip};
use crate::formats::strat::Strat;
use crate::formats::{campaign, custom, painted, room_file, save};
use crate::game::LoadedLevel;
use crate::pixel::collide::boxes::BoxSet;
use crate::pixel::collide::{Collider, Rule};
use crate::pixel::image::Image;
use crate::pixel::sheet::{Cut, Sheet};
use crate::pixel::{Rgba, Rounding};
use crate::search::core::oracle::Oracle;
use crate::search::core::problem::{Goal, Problem, Waypoint};

use crate::tools::audit::Audit;
use crate::tools::models::Model;
use crate::tools::sheet::snapshot::Snapshot;
use crate::{Files, Inputs, Keys, Level, Point, Result, RoomPos, Scenario, Start, Target};

/// Gives `bytes` to the reader for its kind, and plays any level that comes of it.
pub fn read_anything(bytes: &[u8]) -> Result<()> {
    let (text, path) = (crate::base::text::decode_bytes(bytes), &Files::default().at("example:rooms/unnamed"));
    match FileKind::of(bytes) {
        FileKind::Level | FileKind::OtherXml => play(custom::read(&text)?),
        FileKind::Room => play(room_file::read(&text, path)?),
        FileKind::Png => play(painted::read_level(&Image::decode(bytes)?, path)?),
        FileKind::Text if text.contains("::") => play(campaign::read_lone_file(&text)?),
        FileKind::Save => save::parse(&text).map(drop),
        FileKind::Strat => Strat::parse(&text, path).map(drop),
        FileKind::Boxes => BoxSet::parse(&text).map(drop),
        FileKind::Snapshot => Snapshot::parse(&text).map(drop),
        FileKind::Movie => libtas::read_movie(bytes, &Clip::default()).map(drop),
        FileKind::MovieInputs => libtas::read_inputs(&text, None, &Clip::default()).map(drop),
        _ => text.parse::<Inputs>().map(drop),
    }
}

fn play(level: Level) -> Result<()> {
    let sheet = Arc::new(Sheet { name: String::new(), image: Image::filled(32, 32, Rgba::hex(0xffffff)) });
    let (collider, level) =
        (Arc::new(Collider::new(Rule::Box, sheet, Cut::Whole, Rounding::default())?), Arc::new(level));
    for (target, room) in Target::released()[2..].iter().zip(level.rooms().cycle()) {
        let loaded = LoadedLevel::new(level.clone(), target.physics(), collider.clone());
        let mut state = loaded.begin(&Start {
            room: Some(room.position.to_string()),
            at: Some(Point::new(100, 100)),
            ..Start::default()
        })?;
        for frame in 0..60 {
            loaded.step(&mut state, Keys::from_bits(frame / 4));
        }
    }
    Ok(())
}

/// Whether the player's cell hits an enemy's at an offset.
pub type HitTest = Box<dyn Fn(u16, u16, Point) -> bool>;

/// Each standard model's name and test, on one sheet.
pub fn models(sheet: &str) -> Result<Vec<(String, HitTest)>> {
    let models = Model::standard(
        &Arc::new(Sheet::open(&Files::on_disk().at(sheet))?),
        Rounding::default(),
        Rect::new(0, 0, 16, 16),
    )?;
    Ok(models
        .into_iter()
        .map(|model| (model.name.clone(), Box::new(move |a, b, offset| model.hits(a, b, offset)) as HitTest))
        .collect())
}

/// The number of enemies that an audit on every target lists.
pub fn audit(scenario: &Scenario) -> Result<usize> {
    Ok(Audit::new(scenario, &Target::all(), None)?.enemies.len())
}

/// What a search for a room found, and what it cost.
#[derive(Debug)]
pub struct Searched {
    /// The length of the shortest route.
    pub frames: Option<u32>,
    /// The states that it visited.
    pub states: u64,
}

/// Searches to the end, with the solver or with plain breadth-first search. `x_at_least` narrows the goal.
pub fn search(
    scenario: &Scenario,
    target: &Target,
    room: RoomPos,
    x_at_least: Option<i32>,
    is_plain: bool,
) -> Result<Searched> {
    let area = x_at_least.map(|x| Rect::new(x, -100, 500, 500));
    let problem = Problem::new(Goal::At(Waypoint { area, ..Waypoint::room(room) }));
    if is_plain {
        let loaded = scenario.loaded(target)?;
        let Oracle { shortest, parents } = Oracle::new(&loaded, &scenario.begin(&loaded)?, &problem);
        return Ok(Searched { frames: shortest, states: parents.len() as u64 });
    }
    let solution = crate::solve(scenario, target, &crate::Request::new(problem), u64::MAX)?;
    Ok(Searched {
        frames: solution.frames.filter(|_| solution.stopped_by.is_none()),
        states: solution.statistics.states,
    })
}

/// The page that `diff --html` writes.
pub fn diff_page(scenario: &Scenario, diff: &crate::Diff) -> Result<String> {
    let strat = Strat { level: scenario.level.path.clone(), ..Strat::default() };
    crate::reports::page::diff(&strat, scenario, diff)
}
