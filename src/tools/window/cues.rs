//! Says when to press by what is on the screen.

use super::Window;
use super::retime::Edge;
use crate::base::geometry::{Point, Rect, TILE};
use crate::base::words::count;
use crate::game::level::room::{COLUMNS, Room, Tile};
use crate::game::level::thing::Thing;
use crate::game::world::{Entity, EntityState};
use crate::game::{LoadedLevel, State};
use crate::tools::plan::Plan;

/// A cue, and how poor it is: about the pixels between it and the moment to press.
type Candidate = (i32, String);

/// The pixels that a frame counts for.
const FRAME_COST: i32 = 4;
/// The frames on either side of a cue that still work, if the window has that many.
const MARGIN: usize = 3;
const ORDINALS: [&str; 8] = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];

/// Something fixed that a player can line up with. A wall's corner has no size.
struct Landmark {
    area: Rect,
    name: String,
}

/// The spikes and the corners of walls within a screen's height of the player, and the room's fixed things.
/// Spikes are counted in the direction `heading`.
fn landmarks(room: &Room, player: Rect, heading: i32) -> Vec<Landmark> {
    let (last_column, last_row) = (COLUMNS as i32 - 1, room.rows() as i32 - 1);
    let tile = |x: i32, y: i32| room.tiles[(y.clamp(0, last_row) * COLUMNS as i32 + x.clamp(0, last_column)) as usize];
    let side = |y: i32| if y < player.y + player.h / 2 { "above" } else { "below" };
    let mut found = Vec::new();
    let near = Rect::new(0, player.y / TILE - 15, COLUMNS as i32, 30);
    for Point { x, y } in near.intersection(Rect::new(0, 0, COLUMNS as i32, last_row + 1)).points() {
        let corner = Point::new(x * TILE, y * TILE);
        if tile(x, y).spike().is_some() {
            let row = |way: i32| {
                let further = (1..).map(|steps| x + way * steps).take_while(|x| (0..=last_column).contains(x));
                further.take_while(|&other| tile(other, y) == tile(x, y)).count()
            };
            let place = match (row(-heading), row(heading)) {
                (0, 0) => Some(String::new()),
                (_, 0) => Some("last ".into()),
                (behind, _) if behind < 4 => Some(format!("{} ", ORDINALS[behind])),
                (_, ahead) if ahead < 4 => Some(format!("{}-last ", ORDINALS[ahead])),
                (behind, _) => ORDINALS.get(behind).map(|ordinal| format!("{ordinal} ")),
            };
            let name = place.map(|place| format!("the {place}spike {}", side(corner.y)));
            found.extend(name.map(|name| Landmark { area: Rect::sized(corner, TILE, TILE), name }));
        }
        let is_wall = [(-1, -1), (0, -1), (-1, 0), (0, 0)].map(|(dx, dy)| tile(x + dx, y + dy) == Tile::Wall);
        let name = match is_wall.iter().filter(|&&is_wall| is_wall).count() {
            1 => "the ledge",
            3 => "the corner",
            _ => continue,
        };
        found.push(Landmark { area: Rect::sized(corner, 0, 0), name: format!("{name} {}", side(corner.y)) });
    }
    let name = |thing: &Thing| match thing {
        Thing::Checkpoint { .. } => Some("the checkpoint"),
        Thing::GravityLine(_) => Some("the gravity line"),
        Thing::WarpToken { .. } => Some("the warp token"),
        _ => None,
    };
    found.extend(
        room.things.iter().filter_map(|thing| Some(Landmark { area: thing.area(), name: name(thing)?.into() })),
    );
    found
}

/// Lines the player's leading edge up with a landmark, across the screen or up and down it.
fn by_position(loaded: &LoadedLevel, screens: &[State], is_across: bool) -> Option<Candidate> {
    let middle = &screens[screens.len() / 2];
    let (player, room) = (&middle.player, loaded.room(middle.world.scene.stage));
    let speed = if is_across { player.vx } else { player.vy };
    let heading = (speed.abs() >= 1.0 && (is_across || player.is_airborne())).then(|| speed.signum() as i32)?;
    // Both are measured in the direction of travel, as (back, front).
    let along = |area: Rect| {
        let (low, high) = if is_across { (area.x, area.right()) } else { (area.y, area.bottom()) };
        if heading > 0 { (low, high) } else { (-high, -low) }
    };
    let aside = |area: Rect| {
        let (own, gap) = (player.area(), |a: (i32, i32), b: (i32, i32)| (a.0 - b.1).max(b.0 - a.1).max(0));
        match is_across {
            true => gap((area.y, area.bottom()), (own.y, own.bottom())),
            false => gap((area.x, area.right()), (own.x, own.right())),
        }
    };
    let here = screens.iter().filter(|screen| screen.world.scene.room == middle.world.scene.room);
    let fronts = here.map(|screen| along(screen.player.area()).1);
    let (front, first, last) = (along(player.area()).1, fronts.clone().min()?, fronts.max()?);
    let (part, is) = match is_across {
        true => ("front foot", "is"),
        false if (heading < 0) == player.flipped => ("feet", "are"),
        false => ("head", "is"),
    };
    let describe = |Landmark { area, name }: Landmark| {
        let (ahead, cost) = (along(area).0 - front, 6 + aside(area) / 3);
        if (first - 2..=last + 2).contains(&along(area).0) {
            let verb = if is_across { "reaches".into() } else { format!("{is} level with") };
            return (cost + ahead.abs(), format!("as Viridian's {part} {verb} {name}"));
        }
        let distance = match ahead.abs() {
            pixels if pixels < TILE * 3 / 4 => "half a tile".into(),
            pixels => count((pixels + TILE / 2) / TILE, "tile"),
        };
        let way = if ahead > 0 { "short of" } else { "past" };
        (cost + 12 + ahead.abs(), format!("when Viridian's {part} {is} {distance} {way} {name}"))
    };
    landmarks(room, player.area(), if player.vx < 0.0 { -1 } else { 1 }).into_iter().map(describe).min()
}

/// What to call an entity that moves, and its velocity.
fn mover(entity: &Entity) -> Option<(&'static str, Point)> {
    let (name, mover) = match entity.state {
        EntityState::Enemy(mover) => ("enemy", mover),
        EntityState::Platform(mover) => ("platform", mover),
        _ => return None,
    };
    Some((name, Point::new(mover.vx.into(), mover.vy.into())))
}

/// The place among the entities of the nearest one that is moving.
fn nearest_mover(state: &State) -> Option<usize> {
    let moving = state.world.entities.iter().enumerate();
    let moving = moving.filter(|(_, entity)| mover(entity).is_some_and(|(_, speed)| speed != Point::default()));
    moving.min_by_key(|(_, entity)| (entity.at - state.player.at).length_squared()).map(|(index, _)| index)
}

/// What a player sees happen from one frame to the next.
fn event(before: &State, after: &State) -> Option<Candidate> {
    let (was, is) = (&before.player, &after.player);
    let turner = nearest_mover(after).filter(|_| before.world.scene.stage == after.world.scene.stage);
    let turn = turner.and_then(|index| {
        let ((name, now), (_, then)) =
            (mover(&after.world.entities[index])?, mover(before.world.entities.get(index)?)?);
        (now.x * then.x + now.y * then.y < 0).then(|| format!("the nearest {name} turns"))
    });
    let waits = |state: &State| state.world.progress.cutscene.waits_for_flip();
    let is_locked = |state: &State| state.world.progress.cutscene.takes_control || !state.player.has_control();
    let events = [
        (waits(after) && !waits(before), "the text box opens"),
        (is_locked(before) && !is_locked(after), "Viridian can move"),
        (before.world.scene.room != after.world.scene.room, "the next room appears"),
        (was.is_airborne() && was.pull != 0 && !is.is_airborne() && !is.is_dead(), "Viridian lands"),
        (was.flipped != is.flipped && was.is_airborne(), "gravity turns"),
        (was.vx.abs() >= 3.0 && is.vx == 0.0, "Viridian stops"),
    ];
    let own = events.into_iter().find(|(happens, _)| *happens).map(|(_, what)| (0, what.into()));
    own.or(turn.map(|what| (if is.vx == 0.0 { 0 } else { 16 }, what)))
}

/// Lines a moving thing up with a player who stands still.
fn by_mover(loaded: &LoadedLevel, state: &State) -> Option<Candidate> {
    let entity = &state.world.entities[nearest_mover(state)?];
    let ((name, speed), own) = (mover(entity)?, state.player.area());
    let area = loaded.stage(state.world.scene.stage).area(entity);
    let (offset, [less, more, level], way) = match speed.x.abs() > speed.y.abs() {
        true => (area.x + area.w / 2 - own.x - own.w / 2, ["left of", "right of", "in line with"], ["left", "right"]),
        false => (area.y + area.h / 2 - own.y - own.h / 2, ["above", "below", "level with"], ["up", "down"]),
    };
    let place = match (offset.abs() + TILE / 2) / TILE {
        0 => level.into(),
        tiles => format!("{} {}", count(tiles, "tile"), if offset < 0 { less } else { more }),
    };
    let way = way[usize::from(speed.x + speed.y > 0)];
    Some((40, format!("when the nearest {name}, going {way}, is {place} Viridian")))
}

/// The cue for the start of a hold, if the screen gives one. `screens` is what shows as the keys change, for each frame of the window.
pub(super) fn cue(plan: &Plan, hold: usize, window: Window, screens: &[State]) -> Option<String> {
    // The cue is for the strat's own frame, unless that is near an edge of the window.
    let (own, last) = (window.before as usize, screens.len() - 1);
    let margin = MARGIN.min(last / 2);
    let skipped = own.clamp(margin, last - margin) - margin;
    let (loaded, screens, middle) = (plan.loaded, &screens[skipped..=skipped + 2 * margin], margin);
    // What happened in the hold before, with its frame as an index into `screens`.
    let (mut now, mut events) = (plan.starts[hold - 1].clone(), Vec::new());
    let first = plan.holds[hold].start as i32 - window.before as i32 + skipped as i32;
    for _ in now.frame as i32..first + 2 * margin as i32 {
        let before = now.state.clone();
        plan.play(&mut now, hold - 1, 1);
        events.extend(event(&before, &now.state).map(|event| (now.frame as i32 - first, event)));
    }
    let by_event = events.into_iter().filter_map(|(index, (cost, what))| {
        let early = middle as i32 - index;
        match index {
            0.. => Some((cost + FRAME_COST * early.abs(), format!("as {what}"))),
            _ if early <= 20 => {
                Some((cost + 20 + FRAME_COST * early, format!("{} after {what}", count(early, "frame"))))
            }
            _ => None,
        }
    });
    let best = by_event
        .chain([true, false].into_iter().filter_map(|is_across| by_position(loaded, screens, is_across)))
        .chain(by_mover(loaded, &screens[middle]))
        .min();
    let is_at_leisure = window.edges[1] == Edge::Untried;
    best.map(|(_, cue)| cue).or(is_at_leisure.then(|| "when you are ready".into()))
}
