//! How hard a playtest found a level, in words.

use super::odds::percent;
use super::terminal::{BAD, FAINT, PLAIN, Terminal, plain, styled};
use super::window::width;
use crate::base::geometry::RoomPos;
use crate::base::words::{count, list};
use crate::game::level::Level;
use crate::tools::difficulty::skips::Skip;
use crate::tools::difficulty::{Difficulty, Harder, Rating, Stretch};

/// The stretches and the skips that are listed, unless all are asked for.
const FEW: usize = 5;
/// A stretch with better odds than these is not called hard.
const EASY: f64 = 0.9;

/// `2.5`, or `over 100` if there are too many to count.
pub(crate) fn deaths(difficulty: &Difficulty, rating: &Rating) -> String {
    rating.deaths.map_or(format!("over {}", difficulty.attempts), |deaths| format!("{deaths:.1}"))
}

fn rated(difficulty: &Difficulty) -> impl Iterator<Item = (&Stretch, &Rating)> {
    difficulty.stretches.iter().filter_map(|stretch| Some((stretch, stretch.easiest.as_ref()?)))
}

/// The stretches that are not easy, with the hardest first.
pub(crate) fn hardest(difficulty: &Difficulty) -> Vec<(&Stretch, &Rating)> {
    let mut hard: Vec<_> = rated(difficulty).filter(|(_, rating)| rating.odds < EASY).collect();
    hard.sort_by(|a, b| a.1.odds.total_cmp(&b.1.odds));
    hard
}

/// The deaths to expect in the hardest stretch whose failures are mostly in this room, if that is hard.
pub(crate) fn deaths_in(difficulty: &Difficulty, room: RoomPos) -> Option<String> {
    let (_, rating) = hardest(difficulty).into_iter().find(|(stretch, _)| stretch.room == room)?;
    Some(format!("{} deaths", deaths(difficulty, rating)))
}

pub(crate) fn headline(difficulty: &Difficulty) -> String {
    let (targets, all) = (list(&difficulty.targets), difficulty.stretches_in_all);
    if hardest(difficulty).is_empty() && rated(difficulty).count() == all {
        return format!("Difficulty on {targets}: every stretch between checkpoints has an easy way.");
    }
    let more = if difficulty.stretches.len() < all { " More time (--time-limit) rates the rest." } else { "" };
    if rated(difficulty).count() == 0 {
        return format!("Difficulty on {targets}: no stretch between checkpoints could be rated.{more}");
    }
    let deaths = || rated(difficulty).map(|(_, rating)| rating.deaths);
    let expected: f64 = deaths().map(|deaths| deaths.unwrap_or(difficulty.attempts.into())).sum();
    let expected = match deaths().all(|deaths| deaths.is_some()) {
        true if expected < 1.0 => "less than one death".into(),
        true => format!("about {}", count(expected.round() as u64, "death")),
        false => format!("over {}", count(expected.round() as u64, "death")),
    };
    format!(
        "Difficulty on {targets}: rated {} of {all} stretches between checkpoints, of which {} hard. Expect {expected} in \
         them.{more}",
        deaths().count(),
        match hardest(difficulty).len() {
            1 => "1 is".into(),
            hard => format!("{hard} are"),
        },
    )
}

pub(crate) fn way(stretch: &Stretch) -> String {
    format!("from {} to {} in {}", stretch.from, stretch.to, stretch.to_room)
}

pub(crate) fn tightest(rating: &Rating) -> String {
    rating.tightest.as_ref().map_or("nothing to time".into(), |change| format!("{}: {}", change.action, width(change)))
}

/// What a maker should know of a stretch, each with its room.
fn warnings(stretch: &Stretch) -> Vec<(RoomPos, String)> {
    let way = way(stretch);
    let Some(rating) = &stretch.easiest else {
        let none = format!("Not rated: a short search found no way {way} that a hand can play without a glitch.");
        return vec![match &stretch.glitch_of_the_win {
            Some(used) => (used.when.room, format!("{none} The only win found uses a {} here.", used.trick)),
            None => (stretch.room, none),
        }];
    };
    let perfect = rating.tightest.iter().filter(|change| change.window.perfect);
    let perfect = perfect.map(|it| (it.when.room, format!("The easiest way found {way} needs a frame-perfect press.")));
    let harder = rating.harder_on.iter().map(|Harder { targets, odds }| {
        let there = odds.map_or("a short search found none".into(), |odds| format!("its odds are {}", percent(odds)));
        let own = percent(rating.odds);
        (stretch.room, format!("The way {way}, with odds of {own}, may be harder on {}: {there}.", list(targets)))
    });
    perfect.chain(harder).collect()
}

/// The warnings, and then the skips, each with its room.
pub(crate) fn notes(difficulty: &Difficulty) -> [Vec<(RoomPos, String)>; 2] {
    let skips = difficulty.skips.iter().map(|it| (it.room, skip(it)));
    [difficulty.stretches.iter().flat_map(warnings).collect(), skips.collect()]
}

fn skip(skip: &Skip) -> String {
    let how = skip.trick.map_or(String::new(), |trick| format!(", with the glitch {trick}"));
    let place = skip.at.map_or(String::new(), |at| format!(" at {at}"));
    format!("A win can skip {}{place}{how}.", skip.what)
}

pub(crate) const CAVEAT: &str = "Each rating is for the easiest way found, and an easier one may exist. The player is an \
    assumption: one who knows the way and has practised.";

pub(super) fn text(out: &mut Terminal, difficulty: &Difficulty, level: &Level, lists_all: bool) {
    let most = if lists_all { usize::MAX } else { FEW };
    out.gap();
    out.say(0, headline(difficulty));
    let listed = if lists_all { rated(difficulty).collect() } else { hardest(difficulty) };
    let row = |&(stretch, rating): &(&Stretch, &Rating)| {
        let deaths = styled(if rating.odds < 0.5 { BAD } else { PLAIN }, deaths(difficulty, rating));
        vec![plain(level.describe_room(stretch.room)), deaths, plain(tightest(rating)), styled(FAINT, way(stretch))]
    };
    if !listed.is_empty() {
        out.table(&["room", "deaths", "tightest press", "stretch"], listed.iter().take(most).map(row));
    }
    for notes in notes(difficulty) {
        for (room, note) in notes.iter().take(most) {
            out.say(2, format!("Room {}: {note}", level.describe_room(*room)));
        }
        if notes.len() > most {
            out.say(2, format!("--all lists {} more.", notes.len() - most));
        }
    }
    if !listed.is_empty() {
        out.say(2, CAVEAT);
    }
}
