//! The engine of the studio, the page that runs v6hit in a browser. It answers the page's requests, which are JSON,
//! with the same tools and reports as the command line. `web` holds the page, and `docs/studio.md` its build.

mod check;
mod draft;
mod export;
mod projector;
mod request;
mod sheets;
mod shelf;
mod solve;
mod stage;
mod take;
#[cfg(test)]
mod tests;
#[cfg(target_family = "wasm")]
mod wasm;
mod windows;

use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use self::check::Playtest;
use self::draft::Draft;
use self::projector::Projector;
use self::request::Request;
use self::shelf::Shelf;
use self::stage::Stage;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Point, RoomPos};
use crate::game::keys::Inputs;
use crate::game::target::Target;
use crate::reports::page::atlas::Atlas;

/// What a long call needs from the page.
#[derive(Debug, Clone, Copy)]
pub struct Host {
    /// The time since some fixed moment.
    pub clock: fn() -> Duration,
    /// Takes JSON that says how the call is going.
    pub progress: fn(&str),
}

impl Host {
    fn tell(&self, status: String, solutions: impl Serialize) {
        (self.progress)(&json!({"status": status, "solutions": solutions}).to_string());
    }
}

/// The user's files, and the level and the run that were last asked about.
#[derive(Debug)]
pub struct Studio {
    host: Host,
    shelf: Shelf,
    stage: Stage,
    projector: Projector,
    playtest: Option<Playtest>,
}

fn to_json(answer: impl Serialize) -> Result<String> {
    serde_json::to_string(&answer).map_err(Error::new)
}

impl Studio {
    /// A studio with no files but the examples.
    pub fn new(host: Host) -> Self {
        Self { host, shelf: Shelf::default(), stage: Stage::default(), projector: Projector::default(), playtest: None }
    }

    /// Answers with `{"ok": ..}` or `{"error": ".."}`. `file` is the bytes that go with a request to add one.
    pub fn answer(&mut self, request: &[u8], file: &[u8]) -> String {
        match serde_json::from_slice(request).map_err(Error::new).and_then(|request| self.serve(request, file)) {
            Ok(answer) => format!("{{\"ok\":{answer}}}"),
            Err(error) => json!({"error": error.to_string()}).to_string(),
        }
    }

    fn serve(&mut self, request: Request, file: &[u8]) -> Result<String> {
        let Self { host, shelf, stage, projector, playtest } = self;
        if matches!(request, Request::Add { .. } | Request::Remove { .. }) {
            stage.forget();
        }
        let mut set = |draft: &Draft| stage.set(shelf, draft.strat(shelf)?);
        match request {
            Request::Examples => to_json(draft::examples()?),
            Request::Use { draft, name } => to_json(draft.using(shelf, &name)?),
            Request::Parse { text } => to_json(Draft::parse(shelf, &text)?),
            Request::Count { inputs } => to_json(inputs.parse::<Inputs>()?.len()),
            Request::Atlas { draft } => {
                to_json(Atlas::new(&set(&draft.without_inputs())?.scenario, &Target::released())?)
            }
            Request::Shots { frame } => to_json(projector.shots(frame)),
            Request::Footing { draft, room, near } => to_json(crate::tools::placement::find(
                &set(&draft.without_inputs())?.scenario,
                RoomPos::new(room[0], room[1]),
                near.map(|[x, y]| Point::new(x, y)),
            )?),
            Request::Judge { draft } => to_json(take::judge(&set(&draft)?)?),
            Request::Windows { draft } => to_json(windows::measure(&set(&draft)?.playable()?)?),
            Request::Solve { draft, question } => to_json(question.solve(&set(&draft)?.playable()?, host)?),
            Request::Audit { draft } => to_json(check::audit(set(&draft.without_inputs())?)?),
            Request::Playtest { draft } => {
                *playtest = Some(Playtest::begin(set(&draft.of_level_alone(shelf)?)?)?);
                to_json(())
            }
            Request::Explore => to_json(playtest.as_mut().and_then(Playtest::explore)),
            Request::Findings => to_json(playtest.as_ref().map(Playtest::findings).transpose()?),
            Request::Sheets { draft } => to_json(sheets::names(set(&draft.without_inputs()).ok().as_ref(), shelf)),
            Request::Sheet { draft, name, harmless } => {
                let sheet = sheets::open(set(&draft.without_inputs()).ok().as_ref(), shelf, &name)?;
                to_json(sheets::view(&sheet, &harmless)?)
            }
            Request::Bake { draft, name, harmless } => {
                let sheet = sheets::open(set(&draft.without_inputs()).ok().as_ref(), shelf, &name)?;
                to_json(export::base64(&sheets::bake(&sheet, &harmless)?))
            }
            Request::Text { draft } => to_json(draft::text(&draft.strat(shelf)?)),
            Request::Export { draft, kind } => {
                to_json(export::base64(&export::file(&set(&draft)?.playable()?, kind, host)?))
            }
            Request::Command { draft, question: Some(question) } => to_json(question.command(&set(&draft)?)?),
            Request::Command { draft, question: None } => {
                to_json(crate::reports::command::line("diff", &set(&draft)?.strat, &[]))
            }
            Request::Play { draft } => to_json(take::play(set(&draft.without_inputs()), &draft.inputs, projector)),
            Request::Add { name, role } => to_json(shelf.add(&name, file, role)?),
            Request::Remove { name } => to_json(shelf.remove(&name)),
        }
    }
}
