//! A level's rooms side by side, with what was reached, and the picture of one finding.

use super::canvas::{Figure, SMALL, text_width};
use super::room::{Backdrops, Layers, draw_shapes, legend};
use super::run::{draw_path, footnotes, has_spikes, heading};
use super::{BACKGROUND, GREY, PANEL, PINK, RULE, SKY, WHITE, YELLOW};
use crate::base::error::Result;
use crate::base::geometry::{Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos, TILE};
use crate::game::target::Target;
use crate::pixel::Rgba;
use crate::pixel::image::Image;
use crate::reports::{difficulty, playtest};
use crate::tools::film::{Film, Shot};
use crate::tools::playtest::result::{Finding, Playtest};
use crate::tools::scenario::Scenario;

/// The map is drawn as large as fits in this many pixels across.
const WIDEST: i32 = 3300;
const REACHED: Rgba = SKY.with_alpha(90);
/// The frames of a finding's route that are drawn.
const PATH_FRAMES: usize = 240;

/// Each pixel is the mean of a square of the image.
fn shrunk(image: &Image, by: i32) -> Image {
    Image::from_fn(image.width / by, image.height / by, |at| {
        let square = Rect::new(at.x * by, at.y * by, by, by).points().map(|at| image.get(at));
        let [r, g, b] = square
            .fold([0; 3], |[r, g, b], pixel| [r + i32::from(pixel.r), g + i32::from(pixel.g), b + i32::from(pixel.b)]);
        Rgba::new((r / by / by) as u8, (g / by / by) as u8, (b / by / by) as u8, 255)
    })
}

fn ring(image: &mut Image, at: Point, scale: i32) {
    let area = Rect::sized(at, 16, 16).grown(10, 10).scaled(scale);
    (0..2 * scale).for_each(|step| image.outline(area.grown(step, step), YELLOW));
}

/// The columns or rows that hold a room, with one blank for each gap between them.
fn lanes(all: impl Iterator<Item = i32>) -> Vec<i32> {
    let mut lanes: Vec<i32> = all.collect();
    lanes.sort_unstable();
    lanes.dedup();
    let after_gaps: Vec<i32> = lanes.windows(2).filter(|pair| pair[1] > pair[0] + 1).map(|pair| pair[0] + 1).collect();
    lanes.extend(after_gaps);
    lanes.sort_unstable();
    lanes
}

/// Draws `rooms` as the playtest's last target has them, with the findings ringed and numbered.
pub(crate) fn map(
    scenario: &Scenario,
    rooms: &[RoomPos],
    playtest: Option<&Playtest>,
    target: &Target,
) -> Result<Image> {
    let coverage = playtest.and_then(|playtest| playtest.results.last()).map(|result| &result.coverage);
    let rated = playtest.and_then(|playtest| playtest.difficulty.as_ref());
    let (columns, rows) = (lanes(rooms.iter().map(|room| room.x)), lanes(rooms.iter().map(|room| room.y)));
    let longest = columns.len().max(rows.len()) as i32;
    let scale = if longest == 1 { 3 } else { 1 };
    let shrink = [1, 2, 4, 8].into_iter().find(|shrink| longest * ROOM_WIDTH / shrink <= WIDEST).unwrap_or(40);
    let (w, h) = (ROOM_WIDTH * scale / shrink, ROOM_HEIGHT * scale / shrink);
    let mut whole = Image::filled(columns.len() as i32 * w, rows.len() as i32 * h, BACKGROUND);
    let (loaded, mut shown) = (scenario.loaded(target)?, Vec::new());
    let findings: Vec<(usize, &Finding)> = (1..).zip(playtest.iter().flat_map(|playtest| &playtest.findings)).collect();
    for &room in rooms {
        let mut image = Backdrops::new(scenario, std::slice::from_ref(target)).screen(room, 0)?.scaled(scale);
        match coverage.map(|coverage| coverage.get(&room)) {
            Some(Some(tiles)) => {
                tiles.iter().for_each(|tile| image.fill(Rect::new(tile.x, tile.y, 1, 1).scaled(TILE * scale), REACHED));
            }
            Some(None) => image.fill(image.area(), PANEL.with_alpha(130)),
            None => {}
        }
        let shapes = Shot::of_room(&loaded, room)?.shapes;
        draw_shapes(&mut image, &shapes, &loaded.collider, scale, Layers::ALL);
        shown.extend(shapes);
        let here = || findings.iter().filter(|(_, finding)| finding.room == Some(room));
        here().filter_map(|(_, finding)| finding.at).for_each(|at| ring(&mut image, at, scale));
        let mut image = if shrink > 1 { shrunk(&image, shrink) } else { image };
        image.outline(image.area(), RULE);
        let numbers: String = here().map(|(number, _)| format!(" #{number}")).collect();
        let name = scenario.level.room(room).map_or("", |room| &room.name);
        let label = format!("{room}{numbers} {name}");
        let bar = Rect::new(1, 1, text_width(SMALL, label.trim_end()) + 4, 11);
        image.fill(bar, PANEL.with_alpha(190));
        image.text(Point::new(3, 2), SMALL, if numbers.is_empty() { WHITE } else { YELLOW }, &label);
        if let Some(deaths) = rated.and_then(|rated| difficulty::deaths_in(rated, room)) {
            let bar = Rect::new(1, image.height - 12, text_width(SMALL, &deaths) + 4, 11);
            image.fill(bar, PINK);
            image.text(bar.corner() + Point::new(2, 1), SMALL, PANEL, &deaths);
        }
        let place = |lanes: &[i32], at: i32| lanes.partition_point(|&lane| lane < at) as i32;
        whole.paste(&image, Point::new(place(&columns, room.x) * w, place(&rows, room.y) * h));
    }
    let provenance = scenario.provenance(std::slice::from_ref(target))?;
    let mut legend = legend(shown.iter(), has_spikes(scenario, rooms));
    if coverage.is_some() {
        legend.splice(
            0..0,
            [
                (Rgba::hex(0x1e4052), format!("reached on {target}")),
                (GREY.with_alpha(60), "dimmed: never entered".into()),
            ],
        );
    }
    legend.extend(findings.iter().any(|(_, finding)| finding.room.is_some()).then(|| (YELLOW, "finding".into())));
    legend.extend(rated.filter(|it| !difficulty::hardest(it).is_empty()).map(|_| (PINK, "deaths to expect".into())));
    let caption =
        if let [room] = rooms { format!("Room {}", scenario.level.describe_room(*room)) } else { String::new() };
    Ok(Figure {
        title: heading(&provenance),
        panels: vec![(caption, whole)],
        columns: 1,
        legend,
        notes: footnotes(&provenance),
    }
    .draw())
}

/// The finding's room at the end of its route, with the last of the path. `None` if it has no room.
pub(crate) fn finding(scenario: &Scenario, playtest: &Playtest, finding: &Finding) -> Result<Option<Image>> {
    const SCALE: i32 = 3;
    let (Some(room), Some(target)) = (finding.room, finding.shown_on.as_ref().or(finding.targets.last())) else {
        return Ok(None);
    };
    if scenario.level.room(room).is_none() {
        return Ok(None);
    }
    let played =
        finding.inputs.as_ref().map(|inputs| Film::of_ending(scenario, target, inputs, PATH_FRAMES)).transpose()?;
    let loaded = scenario.loaded(target)?;
    let last = played.as_ref().and_then(|film| film.shots.iter().rfind(|shot| shot.room == room).cloned());
    let shot = last.map_or_else(|| Shot::of_room(&loaded, room), Ok)?;
    let mut image = Backdrops::new(scenario, std::slice::from_ref(target)).screen(room, shot.camera)?.scaled(SCALE);
    played.iter().for_each(|film| draw_path(&mut image, film, (room, shot.camera), SCALE, 2, SKY));
    draw_shapes(&mut image, &shot.on_screen(), &loaded.collider, SCALE, Layers::ALL);
    finding.at.into_iter().for_each(|at| ring(&mut image, at - Point::new(0, shot.camera), SCALE));
    let mut legend = legend(shot.shapes.iter(), has_spikes(scenario, &[room]));
    legend.extend(finding.at.map(|_| (YELLOW, "the place".into())));
    let (title, notes) = (playtest::heading(finding, &scenario.level), footnotes(&playtest.provenance));
    Ok(Some(Figure { title, panels: vec![(finding.cause.clone(), image)], columns: 1, legend, notes }.draw()))
}
