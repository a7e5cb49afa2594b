//! Pictures of a `diff`: the paths, and the fatal frame.

use super::canvas::Figure;
use super::room::{Backdrops, GHOST, Layers, draw_shape, draw_shapes, legend};
use super::{DIM_ORANGE, ORANGE, PANEL, RULE, SKY, WHITE, series};
use crate::base::error::Result;
use crate::base::geometry::{CELL, PLAYER_BOX, Point, Rect, RoomPos};
use crate::base::words::{count, list};
use crate::pixel::Rgba;
use crate::pixel::image::Image;
use crate::tools::diff::Diff;
use crate::tools::diff::divergence::Cause;
use crate::tools::diff::hit::{Hit, Ink};
use crate::tools::film::{Film, Part, Shape};
use crate::tools::scenario::{Provenance, Scenario};

const MOST_ROOMS: usize = 24;
/// A longer step between two frames is a wrap or a warp, and gets no line.
const LONGEST_STEP: i64 = 60;

pub(super) fn heading(provenance: &Provenance) -> String {
    if provenance.title.is_empty() { provenance.level.clone() } else { provenance.title.clone() }
}

/// The sheet is named by its last parts only, because pictures get shared and folders are private.
pub(super) fn footnotes(provenance: &Provenance) -> Vec<String> {
    let sheets = provenance.sheets.iter().map(|used| super::cells::short_name(&used.sheet));
    [format!("Sheet: {}", list(sheets))]
        .into_iter()
        .chain(provenance.source.iter().chain(&provenance.notes).cloned())
        .collect()
}

pub(super) fn has_spikes(scenario: &Scenario, rooms: &[RoomPos]) -> bool {
    rooms
        .iter()
        .filter_map(|&room| scenario.level.room(room))
        .any(|room| room.tiles.iter().any(|tile| tile.spike().is_some()))
}

/// The rooms in which the player spends more than the last frame.
pub(super) fn rooms_of(films: &[Film]) -> Vec<RoomPos> {
    let mut rooms = Vec::new();
    for shot in films.iter().flat_map(|film| &film.shots[..(film.shots.len() - 1).max(1)]) {
        rooms.extend(Some(shot.room).filter(|room| !rooms.contains(room)));
    }
    rooms
}

/// Each room with its hitboxes and every target's path. Things stand as on the frame of a death, or of the closest call.
pub(crate) fn paths(scenario: &Scenario, diff: &Diff, films: &[Film], backdrops: &mut Backdrops) -> Result<Image> {
    let all_rooms = rooms_of(films);
    let rooms = &all_rooms[..all_rooms.len().min(MOST_ROOMS)];
    let scale = if rooms.len() == 1 { 3 } else { 2 };
    let deaths = diff.results.iter().filter_map(|result| Some((&result.target, *result.deaths.first()?)));
    let calls = diff.results.iter().filter_map(|result| Some((&result.target, result.closest_call.as_ref()?.frame)));
    let film_of = |target| films.iter().find(|film| film.targets.contains(target));
    let moments: Vec<(&Film, usize)> =
        deaths.chain(calls).filter_map(|(target, frame)| Some((film_of(target)?, frame as usize))).collect();

    let mut figure = Figure {
        title: heading(&diff.provenance),
        columns: if rooms.len() > 4 { 3 } else { 2 },
        notes: footnotes(&diff.provenance),
        ..Figure::default()
    };
    let mut shown: Vec<Shape> = Vec::new();
    for &room in rooms {
        let entries =
            films.iter().filter_map(|film| Some((film, film.shots.iter().position(|shot| shot.room == room)?)));
        let Some((film, frame)) =
            moments.iter().copied().filter(|(film, frame)| film.shot(*frame).room == room).chain(entries).next()
        else {
            continue;
        };
        let (camera, shapes) = (film.shot(frame).camera, film.shot(frame).on_screen());
        let (mut image, things) = (backdrops.screen(room, camera)?.scaled(scale), &shapes[..shapes.len() - 1]);
        draw_shapes(&mut image, things, &film.collider, scale, Layers::ALL);
        shown.extend(things);
        // Earlier paths are wider, so that all can be seen where they run together.
        for (index, film) in films.iter().enumerate() {
            draw_path(
                &mut image,
                film,
                (room, camera),
                scale,
                2 + 3 * (films.len() - 1 - index).min(3) as i32,
                series(index),
            );
        }
        for (index, film) in films.iter().enumerate() {
            let end = film.shot(usize::MAX);
            end.player().filter(|_| end.room == room).into_iter().for_each(|player| {
                draw_shape(&mut image, &player.seen_from(camera), series(index), &film.collider, scale, Layers::ALL)
            });
        }
        figure
            .panels
            .push((format!("Room {}, with enemies as on frame {frame}", scenario.level.describe_room(room)), image));
    }
    figure.legend = films
        .iter()
        .enumerate()
        .map(|(index, film)| (series(index), format!("{}: {}", list(&film.targets), film.ending)))
        .collect();
    figure.legend.extend(legend(shown.iter(), has_spikes(scenario, rooms)));
    figure.notes.extend(
        (all_rooms.len() > MOST_ROOMS)
            .then(|| format!("Only the first {MOST_ROOMS} of {} rooms are shown.", all_rooms.len())),
    );
    Ok(figure.draw())
}

pub(super) fn draw_path(
    image: &mut Image,
    film: &Film,
    (room, camera): (RoomPos, i32),
    scale: i32,
    thickness: i32,
    colour: Rgba,
) {
    let centre = |player: &Shape| {
        Point::new(
            (2 * player.area.x + player.area.w) * scale / 2,
            (2 * (player.area.y - camera) + player.area.h) * scale / 2,
        )
    };
    for pair in film.shots.windows(2).filter(|pair| pair.iter().all(|shot| shot.room == room)) {
        if let (Some(from), Some(to)) = (pair[0].player(), pair[1].player())
            && from.part != Part::Dead
            && (to.area.corner() - from.area.corner()).length_squared() <= LONGEST_STEP.pow(2)
        {
            image.line(centre(from), centre(to), thickness, colour);
        }
    }
}

fn magnified(hit: &Hit, paint: impl Fn(Point) -> Ink) -> Image {
    const SCALE: i32 = 10;
    let player = PLAYER_BOX.moved(hit.offset());
    let touching = hit.body.hitbox.intersection(player);
    let window =
        Rect::new(touching.x + touching.w / 2, touching.y + touching.h / 2, 0, 0).grown(CELL * 2 / 3, CELL * 3 / 4);
    let colour = |at: Point| match paint(window.corner() + at) {
        Ink::Overlap => WHITE,
        Ink::Player => SKY,
        Ink::Enemy => ORANGE,
        Ink::Disputed => DIM_ORANGE,
        Ink::Harmless => GHOST,
        Ink::Blank => PANEL,
    };
    let mut image = Image::from_fn(window.w, window.h, colour).scaled(SCALE);
    let place = |area: Rect| area.moved(Point::default() - window.corner()).scaled(SCALE);
    window.points().for_each(|at| image.outline(place(Rect::sized(at, 1, 1)), RULE.with_alpha(70)));
    for (area, colour) in [(hit.body.hitbox, ORANGE), (player, SKY)] {
        image.outline(place(area), colour);
        image.outline(place(area).grown(1, 1), PANEL);
    }
    image
}

/// The first death by an enemy, beside the same frame on a target that lived. `None` if no enemy kills.
pub(crate) fn still(diff: &Diff) -> Option<Image> {
    let mut figure = Figure { columns: 2, ..Figure::default() };
    let mut legend = vec![
        (WHITE, "overlap".to_owned()),
        (SKY, diff.results.iter().find_map(|result| result.hit.as_ref()).map_or("player", |hit| hit.victim).into()),
        (ORANGE, "enemy".into()),
        (GHOST, "drawn, but not solid".into()),
    ];
    let by_pixels = diff.explained().find_map(|divergence| match &divergence.cause {
        Cause::Pixels { hit, pixel, survivor, .. } => Some((divergence, hit, pixel, survivor)),
        _ => None,
    });
    let hit = if let Some((divergence, hit, pixel, survivor)) = by_pixels {
        let [died, lived] = divergence.groups.each_ref().map(list);
        let missed = Hit { collider: survivor.clone(), ..(**hit).clone() };
        figure.title = format!("Frame {}: the same place, and two answers", divergence.frame);
        figure.panels = vec![
            (format!("{died}: dies"), magnified(hit, hit.painter(Some(survivor)))),
            (format!("{lived}: lives"), magnified(&missed, missed.painter(None))),
        ];
        legend.insert(3, (DIM_ORANGE, format!("enemy, solid only on {died}")));
        figure.notes.extend(pixel.iter().map(|pixel| {
            format!("Pixel {} of the sheet is {}. On {died} {}.", pixel.in_sheet, pixel.rgba, pixel.solid_because)
        }));
        &**hit
    } else {
        let (result, hit) = diff.results.iter().find_map(|result| Some((result, result.hit.as_ref()?)))?;
        figure.title = format!("Frame {}: killed by the {}", result.deaths[0], hit.enemy);
        figure.panels.push((format!("{}: dies", result.target), magnified(hit, hit.painter(None))));
        hit
    };
    let overlap = hit.pixels.map_or(String::new(), |pixels| format!("They overlap in {}. ", count(pixels, "pixel")));
    figure.notes.push(format!("{overlap}On this frame, {}. Outlines are the boxes.", hit.way_out()));
    figure.notes.extend(footnotes(&diff.provenance));
    Some(Figure { legend, ..figure }.draw())
}
