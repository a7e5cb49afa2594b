//! What a change of sheet does to a level: the enemies whose verdict changes, and the recorded routes that now die.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::files::{Files, Place};
use crate::base::geometry::{Point, RoomPos};
use crate::base::words::{grouped, list};
use crate::formats::graphics::SPRITES;
use crate::formats::graphics::choice::Sheets;
use crate::formats::record::PlaytestRecord;
use crate::game::keys::Inputs;
use crate::game::level::Level;
use crate::game::level::story::Story;
use crate::game::target::Target;
use crate::pixel::image::Image;
use crate::pixel::sheet::source::Graphics;
use crate::tools::audit::Audit;
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;

#[derive(Debug, Serialize)]
pub(crate) struct Consequence {
    /// `now-lethal`, `now-harmless` or `route-dies`.
    pub kind: &'static str,
    pub room: RoomPos,
    pub at: Point,
    pub targets: Vec<Target>,
    pub text: String,
}

/// The run under the new sheet, just after the first death that the old sheet does not have.
fn new_death(scenarios: &[Scenario; 2], target: &Target, route: &Inputs) -> Result<Option<(Run, String)>> {
    let [before, after] = [scenarios[0].loaded(target)?, scenarios[1].loaded(target)?];
    let (mut old, mut new) = (Run::new(&scenarios[0], &before)?, Run::new(&scenarios[1], &after)?);
    for &keys in route.frames() {
        old.advance(&before, keys, &mut ());
        new.advance(&after, keys, &mut ());
        if let (None, Some(death)) = (old.step.death, new.step.death) {
            let cause = Run { death: Some((new.frame, death)), ..new.clone() }.cause(&after);
            return Ok(Some((new, cause.unwrap_or_default())));
        } else if old.state.player != new.state.player {
            break;
        }
    }
    Ok(None)
}

/// `sheets` are the old and the new. The routes are those of the level's playtest record, which is not for Flip Mode.
pub(crate) fn of(
    level: &Place,
    sheets: [&Image; 2],
    is_flip_sheet: bool,
    targets: &[Target],
) -> Result<Vec<Consequence>> {
    let mut scenario = Scenario::new(Level::read(level, &Story::default())?);
    scenario.keep_going = true;
    let with = |image: &Image| -> Result<Scenario> {
        let sheet = Graphics::at(&Files::in_memory([(SPRITES, image.encode()?)]).at(SPRITES))?;
        Ok(Scenario { sheets: Sheets::with(sheet).into(), ..scenario.clone() })
    };
    let scenarios = [with(sheets[0])?, with(sheets[1])?];
    let mut found = Vec::new();
    for target in targets {
        let audit = |scenario| Audit::new(scenario, std::slice::from_ref(target), None);
        let (old, new) = (audit(&scenarios[0])?, audit(&scenarios[1])?);
        // With one target no enemy differs by version, so both lists are in the level's order.
        for (old, new) in
            old.enemies.iter().zip(&new.enemies).filter(|(old, new)| old.harmless_on() != new.harmless_on())
        {
            let (kind, change) = match old.harmless_on() {
                [] => ("now-harmless", "could kill, and is now harmless"),
                _ => ("now-lethal", "was harmless, and now kills"),
            };
            let mode = if is_flip_sheet { " in Flip Mode" } else { "" };
            let text = format!("the enemy at {} in {} {change}{mode}", new.at, new.room_label);
            found.push(((kind, new.room.unwrap_or_default(), new.at, text), target.clone()));
        }
    }
    let record = level.files.at(level.path.with_extension("playtest"));
    let record = (record.exists() && !is_flip_sheet).then(|| PlaytestRecord::open(&record)).transpose()?;
    for (number, (recorded_on, route)) in (1..).zip(record.iter().flat_map(|record| &record.routes)) {
        for target in targets.iter().filter(|target| recorded_on.contains(target)) {
            found.extend(new_death(&scenarios, target, route)?.map(|(run, cause)| {
                let (room, at) = (run.state.world.scene.room, run.state.player.at);
                let place = scenario.level.describe_room(room);
                let text =
                    format!("recorded route {number} now dies to the {cause} in room {place}, on frame {}", run.frame);
                (("route-dies", room, at, text), target.clone())
            }));
        }
    }
    let consequence = |((kind, room, at, text), targets): (_, Vec<Target>)| Consequence {
        kind,
        room,
        at,
        text: format!("on {}, {text}", list(&targets)),
        targets,
    };
    Ok(grouped(found).into_iter().map(consequence).collect())
}
