//! What a win gets past that its maker may have meant every player to meet.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::base::error::quoted;
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::influence::Influence;
use crate::game::keys::Keys;
use crate::game::level::thing::{Effect, Thing};
use crate::game::tricks::Trick;
use crate::game::{LoadedLevel, State};
use crate::tools::plan::Plan;
use crate::tools::replay::Run;
use crate::tools::tricks::{TrickUse, tricks_used};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Skip {
    pub room: RoomPos,
    pub at: Option<Point>,
    /// Such as `the box of script "gate"`.
    pub what: String,
    /// The glitch that the win uses there, if any.
    pub trick: Option<Trick>,
}

/// Makers build harmless enemies on purpose, so passing through one is no glitch here.
pub(super) const CLIPS: [Trick; 2] = [Trick::LineClip, Trick::PlatformClip];

pub(super) fn is_glitch(used: &TrickUse) -> bool {
    CLIPS.contains(&used.trick)
}

/// The script boxes in the win's rooms whose scripts change play, and of which it touches none.
pub(super) fn script_boxes(loaded: &LoadedLevel, start: &State, win: &[Keys]) -> Vec<Skip> {
    let begin = || Run { keep_going: true, ..Run::from_state(start.clone(), false) };
    let (mut run, mut touched) = (begin(), BTreeSet::new());
    let mut boxes: BTreeMap<&str, (RoomPos, Rect)> = BTreeMap::new();
    for &keys in win {
        let stage = run.state.world.scene.stage;
        let (room, before) = (loaded.room(stage), run.state.player.area());
        run.advance(loaded, keys, &mut ());
        let player = if run.step.entered_room { before.grown(10, 10) } else { run.state.player.area().union(before) };
        for thing in &room.things {
            let Thing::Trigger { area, effect: Effect::Script(name) } = thing else { continue };
            if area.overlaps(player) {
                touched.insert(name.as_str());
            } else if !boxes.contains_key(name.as_str()) && loaded.influence(thing) != Influence::Nothing {
                boxes.insert(name.as_str(), (room.position, *area));
            }
        }
    }
    let tricks = tricks_used(loaded, &mut begin(), win);
    let skip = |(name, (room, area)): (&str, (RoomPos, Rect))| Skip {
        room,
        at: Some(area.corner()),
        what: format!("the box of script {}", quoted(name)),
        trick: tricks.iter().find(|used| is_glitch(used) && used.when.room == room).map(|used| used.trick),
    };
    boxes.into_iter().filter(|(name, _)| !touched.contains(name)).map(skip).collect()
}

/// A room that the way without glitches through a stretch needs, and that a way with one leaves out.
pub(super) fn room(glitched: &Plan, trick: Trick, fair: &Plan) -> Option<Skip> {
    let is_skipped = |room: &RoomPos| glitched.stays.iter().all(|stay| stay.0 != *room);
    let between = fair.stays.get(1..fair.stays.len() - 1)?;
    let room = between.iter().map(|stay| stay.0).find(is_skipped)?;
    Some(Skip { room, at: None, what: "the whole room".into(), trick: Some(trick) })
}
