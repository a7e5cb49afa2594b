//! The starts that a level offers, each as the line of a strat file that chooses it.

use serde::Serialize;

use crate::base::geometry::RoomPos;
use crate::base::words::name_of;
use crate::game::level::Level;
use crate::game::level::start::{Opening, Start};
use crate::game::level::story::TIME_TRIALS;
use crate::game::level::thing::Thing;

/// As the game's menu has them, in the order of [`TIME_TRIALS`].
const TRIAL_NAMES: [&str; 6] =
    ["Space Station 1", "The Laboratory", "The Tower", "Space Station 2", "The Warp Zone", "The Final Level"];

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Starts {
    /// Each one's name, and its line. The level's own start has an empty one.
    offered: Vec<(String, String)>,
    /// `None` if the player was placed by hand.
    chosen: Option<String>,
}

/// The numbers of the room's checkpoints that a run can start from.
pub(crate) fn checkpoints(level: &Level, room: RoomPos) -> impl Iterator<Item = u32> {
    let things = level.room(room).into_iter().flat_map(|room| &room.things);
    let all = (1..).zip(things.filter(|thing| matches!(thing, Thing::Checkpoint { .. })));
    all.filter(|(_, thing)| matches!(thing, Thing::Checkpoint { mount: Some(_), .. })).map(|(number, _)| number)
}

impl Starts {
    pub fn of(level: &Level, start: &Start, room: Option<RoomPos>) -> Self {
        let mut offered = Vec::new();
        let mut offer = |name: &str, line: &str| offered.push((name.to_owned(), line.to_owned()));
        if level.start.is_some() {
            offer("The level's own start", "");
        }
        for number in room.into_iter().flat_map(|room| checkpoints(level, room)) {
            offer(&format!("Checkpoint {number} of this room"), &format!("checkpoint {number}"));
        }
        if level.has_story {
            offer("A new game", "new-game");
            for (name, (trial, _)) in TRIAL_NAMES.iter().zip(TIME_TRIALS) {
                offer(&format!("Time trial: {name}"), &format!("time-trial {trial}"));
            }
            for number in [1, 2] {
                for (who, _) in Opening::COMPANIONS {
                    let name = format!("Intermission {number}, with {}{}", who[..1].to_uppercase(), &who[1..]);
                    offer(&name, &format!("intermission {number}:{who}"));
                }
            }
            offer("The Secret Lab", "secret-lab");
        }
        let chosen = match (start.opening, start.at_checkpoint, level.story.time_trial) {
            _ if start.at.is_some() => None,
            (Some(Opening::NewGame), ..) => Some("new-game".into()),
            (Some(Opening::SecretLab), ..) => Some("secret-lab".into()),
            (Some(opening), ..) => opening.as_intermission().map(|which| format!("intermission {which}")),
            (None, Some(number), _) => Some(format!("checkpoint {number}")),
            (None, None, Some(trial)) => Some(format!("time-trial {}", name_of(&trial, &TIME_TRIALS))),
            (None, None, None) => Some(String::new()),
        };
        Self { offered, chosen }
    }
}
