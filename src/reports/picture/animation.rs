//! A GIF of a `diff`. The figure is drawn once, and each frame stores only the pixels that changed.

use super::canvas::{BODY, Figure, MARGIN, TITLE, text_width};
use super::room::{Backdrops, Layers, draw_shot, legend};
use super::run::{footnotes, has_spikes, heading, rooms_of};
use super::{BACKGROUND, PANEL, WHITE, YELLOW};
use crate::base::error::{Error, Result};
use crate::base::geometry::{Point, ROOM_HEIGHT, ROOM_WIDTH, Rect};
use crate::base::parallel;
use crate::base::words::list;
use crate::formats::libtas::FRAME_MILLISECONDS;
use crate::pixel::Rgba;
use crate::pixel::image::Image;
use crate::tools::diff::Diff;
use crate::tools::film::Film;
use crate::tools::scenario::Scenario;

/// In hundredths of a second, as GIF counts.
const LAST_FRAME_HOLD: u16 = 150;
/// Frames are compressed this many at a time, on all threads.
const BATCH: usize = 16;
/// From 1 to 30. It matters only for tile art with more colours than a GIF holds.
const QUANTISING_SPEED: i32 = 10;

type Changes = Vec<(Point, Rgba)>;

fn counter(frame: usize) -> String {
    format!("Frame {frame:<5}")
}

/// The films side by side, at the game's speed. `report` gets the number of frames that are done, and of all.
pub(crate) fn gif(
    scenario: &Scenario,
    diff: &Diff,
    films: &[Film],
    backdrops: &mut Backdrops,
    report: impl Fn(usize, usize),
) -> Result<Vec<u8>> {
    let scale = if films.len() <= 2 { 2 } else { 1 };
    let shapes = films.iter().flat_map(|film| &film.shots).flat_map(|shot| &shot.shapes);
    let blank = Image::filled(ROOM_WIDTH * scale, ROOM_HEIGHT * scale, PANEL);
    let figure = Figure {
        title: format!("{} {}", counter(88_888), heading(&diff.provenance).chars().take(45).collect::<String>()),
        panels: films.iter().map(|film| (list(&film.targets), blank.clone())).collect(),
        columns: 3,
        legend: legend(shapes, has_spikes(scenario, &rooms_of(films))),
        notes: footnotes(&diff.provenance),
    };
    let (mut screen, corners) = figure.draw_with_corners();
    let mut encoder =
        gif::Encoder::new(Vec::new(), screen.width as u16, screen.height as u16, &[]).map_err(Error::new)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(Error::new)?;

    let mut scenery = vec![(None, blank.clone()); films.len()];
    let mut panel = blank;
    let last = films.iter().map(|film| film.shots.len() - 1).max().unwrap_or(0);
    let mut batch: Vec<(Changes, u16)> = Vec::new();
    for frame in 0..=last {
        let mut changes = Changes::new();
        let mut label = Image::filled(text_width(TITLE, &counter(0)), TITLE.character_size.height as i32, BACKGROUND);
        label.text(Point::default(), TITLE, WHITE, &counter(frame));
        update(&mut screen, &label, Point::new(MARGIN, MARGIN), &mut changes);
        for ((film, &corner), (view, backdrop)) in films.iter().zip(&corners).zip(&mut scenery) {
            if frame >= film.shots.len() {
                continue;
            }
            // A room that the level does not hold would be a blank last frame.
            let is_missing = scenario.level.room(film.shot(frame).room).is_none();
            let shot = film.shot(frame.saturating_sub(is_missing.into()));
            if view.replace((shot.room, shot.camera)) != Some((shot.room, shot.camera)) {
                *backdrop = backdrops.screen(shot.room, shot.camera)?.scaled(scale);
            }
            panel.paste(backdrop, Point::default());
            draw_shot(&mut panel, shot, &film.collider, scale, Layers::ALL);
            if frame + 1 == film.shots.len() {
                panel.fill(Rect::new(0, 0, panel.width, 20), PANEL);
                panel.text(Point::new(6, 4), BODY, YELLOW, &film.ending);
            }
            update(&mut screen, &panel, corner, &mut changes);
        }
        if frame == 0 {
            changes = screen.area().points().zip(screen.pixels.iter().copied()).collect();
        }
        // The delays take turns to keep time.
        let hundredths = |frame: usize| frame as u64 * FRAME_MILLISECONDS / 10;
        batch.push((
            changes,
            if frame == last { LAST_FRAME_HOLD } else { (hundredths(frame + 1) - hundredths(frame)) as u16 },
        ));
        if batch.len() == BATCH || frame == last {
            for compressed in parallel::map(&std::mem::take(&mut batch), |(changes, delay)| compress(changes, *delay)) {
                encoder.write_lzw_pre_encoded_frame(&compressed).map_err(Error::new)?;
            }
            report(frame + 1, last + 1);
        }
    }
    encoder.into_inner().map_err(Error::new)
}

/// Copies a piece onto the screen, and lists the pixels that this changes.
fn update(screen: &mut Image, piece: &Image, corner: Point, changes: &mut Changes) {
    const STRETCH: usize = 32;
    for y in 0..piece.height {
        let old = screen.row_mut(piece.area().moved(corner), corner.y + y).chunks_mut(STRETCH);
        for (left, (old, new)) in (0..).step_by(STRETCH).zip(old.zip(piece.row(piece.area(), y).chunks(STRETCH))) {
            // With no early exit, this compiles to a few vector instructions.
            let word = |pixel: &Rgba| u32::from_ne_bytes((*pixel).into());
            if old.iter().zip(new).fold(0, |all, (old, new)| all | word(old) ^ word(new)) != 0 {
                let changed = (left..).zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new);
                changes.extend(changed.map(|(x, (_, &new))| (corner + Point::new(x, y), new)));
                old.copy_from_slice(new);
            }
        }
    }
}

fn compress(changes: &Changes, delay: u16) -> gif::Frame<'static> {
    let area =
        changes.iter().map(|&(at, _)| Rect::sized(at, 1, 1)).reduce(Rect::union).unwrap_or(Rect::new(0, 0, 1, 1));
    let mut pixels = vec![[0; 4]; (area.w * area.h) as usize];
    for &(at, Rgba { r, g, b, .. }) in changes {
        pixels[((at.y - area.y) * area.w + at.x - area.x) as usize] = [r, g, b, u8::MAX];
    }
    let mut frame =
        gif::Frame::from_rgba_speed(area.w as u16, area.h as u16, pixels.as_flattened_mut(), QUANTISING_SPEED);
    (frame.left, frame.top, frame.delay, frame.dispose) =
        (area.x as u16, area.y as u16, delay, gif::DisposalMethod::Keep);
    frame.make_lzw_pre_encoded();
    frame
}
