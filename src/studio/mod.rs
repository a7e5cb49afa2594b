//! The engine of the studio. It answers the page's requests, which are JSON, with the same tools and reports as the
//! command line. It runs in the browser as WebAssembly, or behind `v6hit studio`. `src/web` holds the page.

mod check;
mod draft;
mod export;
pub(crate) mod open_files;
mod playback;
mod played;
mod practice;
mod request;
mod setup;
mod sheets;
mod solve;
mod teach;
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
use self::open_files::OpenFiles;
use self::playback::Playback;
use self::request::{Answer, Request};
use self::setup::LevelCache;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Point, RoomPos};
use crate::base::words::without_flags;
use crate::game::keys::Inputs;
use crate::game::target::Target;
use crate::reports::command;
use crate::reports::page::atlas::Atlas;
use crate::tools::placement;
use crate::tools::practice::Practice;

/// What a long call needs from whatever runs the engine.
pub(crate) trait Host: Sync {
    /// The time since some fixed moment.
    fn now(&self) -> Duration;
    fn tell(&self, progress: &Progress);
    /// False once the page has cancelled the call.
    fn is_wanted(&self) -> bool;
}

/// What a long call says while it runs.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Progress {
    status: String,
    cards: Vec<solve::Card>,
}

impl Progress {
    fn of(status: String) -> Self {
        Self { status, cards: Vec::new() }
    }
}

/// The user's files, and the level and the runs that were last asked about.
#[derive(Default)]
pub(crate) struct Studio {
    files: OpenFiles,
    cache: LevelCache,
    playback: Playback,
    playtest: Option<Playtest>,
    practice: Option<Practice>,
}

impl Studio {
    pub fn with(files: OpenFiles) -> Self {
        Self { files, ..Self::default() }
    }

    /// Answers a line of JSON, after which come the bytes of a file to add, with an [`Answer`] or `{"error": ".."}`.
    pub fn answer(&mut self, message: &[u8], host: &dyn Host) -> String {
        let mut parts = message.splitn(2, |&byte| byte == b'\n');
        let request = serde_json::from_slice(parts.next().unwrap_or_default()).map_err(Error::new);
        let answer = request.and_then(|request| self.serve(request, parts.next().unwrap_or_default(), host));
        let text = answer.and_then(|answer| serde_json::to_string(&answer).map_err(Error::new));
        text.unwrap_or_else(|error| json!({"error": without_flags(&error.to_string())}).to_string())
    }

    fn serve(&mut self, request: Request, file: &[u8], host: &dyn Host) -> Result<Answer> {
        let Self { files, cache, playback, playtest, practice } = self;
        if let Request::Add { name, role } = request {
            *cache = LevelCache::default();
            return Ok(Answer::Add(files.add(&name, vec![(name.clone().into(), file.into())], role)?));
        }
        let mut set = |draft: &Draft| cache.set(files, draft.strat(files)?);
        let room_at = |[x, y]: [i32; 2]| RoomPos::new(x, y);
        let not_begun = || Error::new("the engine was restarted, so begin again");
        Ok(match request {
            Request::Add { .. } => unreachable!("a file was added above"),
            Request::Examples => Answer::Examples(draft::examples()?),
            Request::Use { draft, name } => Answer::Use(draft.using(files, &name)?),
            Request::Parse { text } => Answer::Parse(draft::parse(files, &text)?),
            Request::Count { inputs } => Answer::Count(inputs.parse::<Inputs>()?.len()),
            Request::Play { draft } => {
                Answer::Play(played::play(set(&draft.without_inputs()), &draft.inputs, playback))
            }
            Request::Judge { draft } => Answer::Judge(played::judge(&set(&draft)?)?),
            Request::Basis { draft } => Answer::Basis(set(&draft)?.basis),
            Request::Atlas { draft } => {
                Answer::Atlas(Atlas::new(&set(&draft.without_inputs())?.scenario, &Target::released())?)
            }
            Request::Shots { frame } => Answer::Shots(playback.shots(frame)),
            Request::Place { draft, room, near } => {
                let near = near.map(|[x, y]| Point::new(x, y));
                Answer::Place(placement::find(&set(&draft.without_inputs())?.scenario, room_at(room), near)?)
            }
            Request::Windows { draft } => Answer::Windows(windows::measure(&set(&draft)?.playable()?, host)?),
            Request::Solve { draft, question } => Answer::Solve(question.solve(&set(&draft)?.playable()?, host)?),
            Request::Doors { draft, room } => {
                Answer::Doors(teach::doors_of(&set(&draft.without_inputs())?.playable()?, room_at(room))?)
            }
            Request::Teach { draft, crossing } => {
                Answer::Teach(crossing.teach(&set(&draft.without_inputs())?.playable()?, host)?)
            }
            Request::Practise { draft, target } => {
                let setup = set(&draft)?.playable()?;
                let begun = Practice::new(&setup.scenario, &target.parse()?, &setup.inputs(), &|| host.is_wanted())?;
                Answer::Practise(practice::course(practice.insert(begun)))
            }
            Request::Attempt { from, inputs } => {
                Answer::Attempt(practice::attempt(practice.as_mut().ok_or_else(not_begun)?, from, &inputs.parse()?))
            }
            Request::Audit { draft } => Answer::Audit(check::audit(set(&draft.of_level_alone(files)?)?)?),
            Request::Playtest { draft } => {
                *playtest = Some(Playtest::begin(set(&draft.of_level_alone(files)?)?, host)?);
                Answer::Playtest(())
            }
            Request::Explore => Answer::Explore(playtest.as_mut().ok_or_else(not_begun)?.explore(host)),
            Request::Findings => Answer::Findings(playtest.as_ref().ok_or_else(not_begun)?.findings()?),
            Request::Sheets { draft } => {
                Answer::Sheets(sheets::names(set(&draft.without_inputs()).ok().as_ref(), files))
            }
            Request::Sheet { draft, name, marks } => {
                Answer::Sheet(marks.view(&*sheets::open(set(&draft.without_inputs()).ok().as_ref(), files, &name)?)?)
            }
            Request::Bake { draft, name, marks } => {
                let sheet = sheets::open(set(&draft.without_inputs()).ok().as_ref(), files, &name)?;
                Answer::Bake(export::base64(&marks.bake(&sheet)?))
            }
            Request::Text { draft } => Answer::Text(draft.text_of(draft.strat(files)?)),
            Request::Export { draft, kind } => {
                Answer::Export(export::base64(&export::file(&draft, &set(&draft)?.playable()?, kind, host)?))
            }
            Request::Command { draft, question: Some(question) } => Answer::Command(question.command(&set(&draft)?)?),
            Request::Command { draft, question: None } => {
                Answer::Command(command::line("diff", &set(&draft)?.strat, &[]))
            }
        })
    }
}
