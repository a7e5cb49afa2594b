//! What a level's scripts can do to the way through it, in terms that a flood can follow.
//!
//! A player can walk away from a script, or respawn while it runs. So it may act in any room that they can be in, unless
//! it has just taken them to one.

use super::layout::{COVERED, holds_a_warp, touching};
use crate::base::geometry::{Rect, RoomPos};
use crate::game::LoadedLevel;
use crate::game::influence::Influence;
use crate::game::level::thing::{Destination, Thing};
use crate::game::script::command::{Command, Doomed, Who};
use crate::game::script::creation::made_by_script;
use crate::game::script::effects::Effects;
use crate::game::script::summary::Summary;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Change {
    /// Puts the player somewhere in an area: of this room, or else of any.
    Moves(Option<RoomPos>, Rect),
    /// Changes how the room with this place on the map wraps.
    Rewraps(i32),
    /// Lets the player pass a room's warp tokens.
    RemovesTokens,
    /// May flip the player anywhere, or respawn them in mid-air or on spikes. Then only walls hold them.
    Frees,
    /// The flood has no rule for it.
    Unknown,
}

/// `None` if a command opens no way that the flood lacks.
fn change_of(loaded: &LoadedLevel, command: Command) -> Option<Change> {
    let level = &loaded.level;
    Some(match command {
        _ if Effects::OPENING_NO_WAY.contains(command.effects()) => return None,
        // A destroyed platform stays where it might have been anyway, and nobody touches a friend.
        Command::Destroy(Doomed::GravityLines | Doomed::Platforms | Doomed::MovingPlatforms)
        | Command::Order(Who::Player | Who::Friend(_), ..)
        | Command::RollCredits => return None,
        Command::Destroy(Doomed::WarpTokens) => Change::RemovesTokens,
        Command::PlacePlayer { at, gravity: 0 | 1 } => Change::Moves(None, Rect::sized(at, 1, 1)),
        Command::GoToRoom(room) => Change::Moves(Some(level.on_the_map(room)), COVERED),
        Command::SetWrap(room, _) => Change::Rewraps(room),
        Command::SetCheckpoint => Change::Frees,
        Command::Create(arguments) => match made_by_script(arguments, level, RoomPos::default(), 0, loaded.physics) {
            Ok(None) => return None,
            Ok(Some(token @ Thing::WarpToken { to: Destination::Point(room, at), .. }))
                if holds_a_warp(touching(token.area())) =>
            {
                Change::Moves(Some(level.on_the_map(room)), Rect::sized(at, 1, 1))
            }
            Ok(Some(thing)) => match loaded.influence(&thing) {
                Influence::Nothing | Influence::Harm => return None,
                Influence::Flip => Change::Frees,
                _ => Change::Unknown,
            },
            Err(_) => Change::Unknown,
        },
        _ => Change::Unknown,
    })
}

/// Each change that the level's scripts can make, with the effects that a script must have to make it.
pub(super) fn changes(loaded: &LoadedLevel) -> Vec<(Effects, Change)> {
    let summary = Summary::new(&loaded.level, loaded.program());
    let of_visits = summary.visits.iter().map(|visit| visit.command);
    let mut lines = of_visits.zip(summary.runs_straight_on()).peekable();
    // A script that the summary could not follow has every effect.
    let mut all = vec![(Effects::all(), Change::Unknown)];
    let mut known = rustc_hash::FxHashSet::default();
    while let Some((command, runs_on)) = lines.next() {
        let Some(mut change) = change_of(loaded, command) else { continue };
        // A change of room and one of position, on one frame, are one move.
        if let Some(&(next, _)) = lines.peek().filter(|_| runs_on)
            && let (Command::GoToRoom(room), Command::PlacePlayer { at, gravity: 0 | 1 })
            | (Command::PlacePlayer { at, gravity: 0 | 1 }, Command::GoToRoom(room)) = (command, next)
        {
            change = Change::Moves(Some(loaded.level.on_the_map(room)), Rect::sized(at, 1, 1));
            lines.next();
        }
        all.extend(known.insert((command.effects().bits(), change)).then_some((command.effects(), change)));
    }
    all
}
