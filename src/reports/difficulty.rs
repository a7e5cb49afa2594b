//! How hard a playtest found a level, in words.

use super::odds::percent;
use super::terminal::{BAD, FAINT, PLAIN, Terminal, plain, styled};
use super::window::width;
use crate::base::geometry::RoomPos;
use crate::base::words::{count, list};
use crate::game::level::Level;
use crate::tools::difficulty::skips::Skip;
use crate::tools::difficulty::{Difficulty, Harder, Stretch};

/// The stretches and the skips that are listed, unless all are asked for.
const FEW: usize = 5;
/// A stretch with better odds than these is not called hard.
const EASY: f64 = 0.9;

/// `2.5`, or `over 100` if no attempt got through.
pub(crate) fn deaths(difficulty: &Difficulty, stretch: &Stretch) -> String {
    stretch.deaths.map_or(format!("over {}", difficulty.attempts), |deaths| format!("{deaths:.1}"))
}

/// The stretches that are not easy, with the hardest first.
pub(crate) fn hardest(difficulty: &Difficulty) -> Vec<&Stretch> {
    let mut hard: Vec<&Stretch> = difficulty.stretches.iter().filter(|stretch| stretch.odds < EASY).collect();
    hard.sort_by(|a, b| a.odds.total_cmp(&b.odds));
    hard
}

pub(crate) fn headline(difficulty: &Difficulty) -> String {
    let (rated, all, hard) = (difficulty.stretches.len(), difficulty.stretches_in_all, hardest(difficulty).len());
    let part = if rated < all { format!("{rated} of {all}") } else { format!("all {all}") };
    let expected: f64 = difficulty.stretches.iter().map(|it| it.deaths.unwrap_or(difficulty.attempts.into())).sum();
    let about = if difficulty.stretches.iter().all(|it| it.deaths.is_some()) { "about" } else { "over" };
    format!(
        "Difficulty on {}: rated {part} stretches between checkpoints, {hard} hard, with {about} {} to expect",
        list(&difficulty.targets),
        count(expected.round() as u64, "death"),
    )
}

pub(crate) fn way(stretch: &Stretch) -> String {
    format!("from {} to {} in {}", stretch.from, stretch.to, stretch.to_room)
}

pub(crate) fn tightest(stretch: &Stretch) -> String {
    stretch.tightest.as_ref().map_or("nothing to time".into(), |change| format!("{}: {}", change.action, width(change)))
}

/// What a maker should know of a stretch, each with its room.
pub(crate) fn warnings(stretch: &Stretch) -> Vec<(RoomPos, String)> {
    let only = |need: String| format!("The only way found {} needs {need}.", way(stretch));
    let glitch = stretch.glitches.first().map(|used| (used.when.room, only(format!("the glitch {}", used.trick))));
    let perfect = stretch.tightest.iter().filter(|change| change.window.perfect);
    let perfect = perfect.map(|change| (change.when.room, only("a frame-perfect press".into())));
    let harder = stretch.harder_on.iter().map(|Harder { targets, odds }| {
        let there = odds.map_or("the search found no way".into(), |odds| format!("the odds are {}", percent(odds)));
        let (way, own) = (way(stretch), percent(stretch.odds));
        (stretch.room, format!("The way {way} is harder on {}: {there}, against {own}.", list(targets)))
    });
    glitch.into_iter().chain(perfect).chain(harder).collect()
}

pub(crate) fn skip(skip: &Skip) -> String {
    let how = skip.trick.map_or(String::new(), |trick| format!(", with the glitch {trick}"));
    let place = skip.at.map_or(String::new(), |at| format!(" at {at}"));
    format!("A win can skip {}{place}{how}.", skip.what)
}

pub(crate) const CAVEAT: &str = "Each rating is for the easiest way found, and an easier one may exist. The player is the \
                                 model of `v6hit odds`, which is an assumption: one who knows the way and has practised.";

pub(super) fn text(out: &mut Terminal, difficulty: &Difficulty, level: &Level, lists_all: bool) {
    let most = if lists_all { usize::MAX } else { FEW };
    out.heading(headline(difficulty));
    let listed = if lists_all { difficulty.stretches.iter().collect() } else { hardest(difficulty) };
    let row = |stretch: &&Stretch| {
        let deaths = styled(if stretch.odds < 0.5 { BAD } else { PLAIN }, deaths(difficulty, stretch));
        vec![plain(level.describe_room(stretch.room)), deaths, plain(tightest(stretch)), styled(FAINT, way(stretch))]
    };
    if !listed.is_empty() {
        out.table(&["room", "deaths", "tightest press", "stretch"], listed.iter().take(most).map(row));
    }
    let skips = difficulty.skips.iter().map(|it| (it.room, skip(it))).collect();
    for notes in [difficulty.stretches.iter().flat_map(warnings).collect::<Vec<_>>(), skips] {
        for (room, note) in notes.iter().take(most) {
            out.say(2, format!("Room {}: {note}", level.describe_room(*room)));
        }
        if notes.len() > most {
            out.say(2, format!("--all lists {} more.", notes.len() - most));
        }
    }
    out.say(2, CAVEAT);
}
