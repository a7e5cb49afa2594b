//! Starts as a player who comes into a room from one side.

use crate::base::error::{Result, bail};
use crate::base::geometry::RoomPos;
use crate::base::words::{count, list};
use crate::game::LoadedLevel;
use crate::game::keys::Keys;
use crate::game::level::start::Start;
use crate::tools::scenario::Scenario;
use crate::tools::survey::doors::{Side, doors};
use crate::tools::survey::entries::{Entry, entries};

pub(crate) const SIDES: [(&str, Side); 4] =
    [("left", Side::Left), ("right", Side::Right), ("top", Side::Top), ("bottom", Side::Bottom)];
/// The pixels between the arrivals that are looked for along a door.
const SPACING: usize = 24;
const MOST_LISTED: usize = 4;
/// An arrival from which every way of steering dies within this many frames is offered last.
const DOOMED_WITHIN: usize = 12;

fn describe(Entry { start, run_up }: &Entry) -> String {
    let falls = start.velocity.is_some_and(|velocity| velocity.y.abs() >= 1.0);
    let manner = match (falls, start.flipped) {
        (true, false) => "falling",
        (true, true) => "rising",
        (false, false) => "on the floor",
        (false, true) => "on the ceiling",
    };
    let source = if run_up.is_some() { "" } else { " at top speed" };
    format!("{manner} at {}{source}", start.at.unwrap_or_default())
}

/// The level as the newest version loads it, and the start's room. Every target gets the same start, so one version has to find it.
fn room_of(scenario: &Scenario) -> Result<(LoadedLevel, RoomPos)> {
    let named = scenario.start.room.as_deref().map(|room| scenario.level.locate(room)).transpose()?;
    let Some(room) = named.or(scenario.level.start.map(|start| start.room)) else { bail!("--from needs --room") };
    Ok((scenario.loaded(&"2.4".parse()?)?, room))
}

/// The scenario's start with the place, the speed and the held keys of the arrival with this number, from 1. The first
/// is on foot, if any is.
pub(crate) fn arrive(scenario: &Scenario, side: Side, number: u32) -> Result<Start> {
    let (start, &(ref loaded, room)) = (&scenario.start, &room_of(scenario)?);
    let (all_doors, name) = (doors(loaded, room), loaded.level.describe_room(room));
    let own = all_doors.iter().filter(|door| door.side == side);
    let mut arrivals: Vec<Entry> = own.clone().flat_map(|door| entries(loaded, room, door, SPACING)).collect();
    if own.count() == 0 {
        let mut sides: Vec<&str> = all_doors.iter().map(|door| door.side.name()).collect();
        sides.dedup();
        let others =
            if sides.is_empty() { "place the player (--at X,Y)".into() } else { format!("it has: {}", list(sides)) };
        bail!("room {name} has no way in from the {}; {others}", side.name());
    } else if arrivals.is_empty() {
        bail!(
            "no way was found to come into room {name} from the {} by playing the room there; place the player (--at X,Y)",
            side.name()
        );
    }
    let is_doomed = |start: &Start| {
        let dies = |keys: Keys| {
            let mut state = loaded.begin(start).ok();
            state.as_mut().is_none_or(|state| (0..DOOMED_WITHIN).any(|_| loaded.step(state, keys).death.is_some()))
        };
        [Keys::NONE, Keys::LEFT, Keys::RIGHT].into_iter().all(dies)
    };
    arrivals.sort_by_cached_key(|Entry { start, .. }| {
        (is_doomed(start), start.velocity.is_some_and(|velocity| velocity.y.abs() >= 1.0), start.flipped)
    });
    let Some(chosen) = arrivals.get(number as usize - 1) else {
        bail!(
            "there is no arrival {number}: room {name} has {} from the {}",
            count(arrivals.len(), "arrival"),
            side.name()
        )
    };
    let others = (1..).zip(&arrivals).filter(|(other, _)| *other != number);
    let others: Vec<String> =
        others.take(MOST_LISTED).map(|(other, entry)| format!("{other}, {}", describe(entry))).collect();
    let source = chosen.run_up.as_ref().map_or("The level does not hold the room next door.".into(), |run_up| {
        format!("It was played from room {}.", run_up.room)
    });
    let others = (!others.is_empty()).then(|| format!("  Others (--arrival N) include {}.", others.join("; ")));
    let note = format!(
        "The start is arrival {number} of {} from the {}: {}. {source}{}",
        arrivals.len(),
        side.name(),
        describe(chosen),
        others.unwrap_or_default()
    );
    let Start { room, at, flipped, facing, velocity, held, .. } = chosen.start.clone();
    Ok(Start { room, at, flipped, facing, velocity, held, at_checkpoint: None, arrival: Some(note), ..start.clone() })
}

/// The room on the far side for a player who comes in at `side`, if there is only one.
pub(crate) fn way_out(scenario: &Scenario, side: Side) -> Option<RoomPos> {
    let (loaded, room) = room_of(scenario).ok()?;
    let mut rooms = doors(&loaded, room).into_iter().filter(|door| door.side != side).map(|door| door.leads_to);
    rooms.next().filter(|&first| rooms.all(|other| other == first))
}
