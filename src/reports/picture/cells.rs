//! Pictures of a sheet's cells: by rule, by model, with their named boxes, and offset against offset.

use super::canvas::{Figure, SMALL};
use super::room::GHOST;
use super::{BLUE, GREEN, GREY, ORANGE, PANEL, PINK, RULE, SKY, WHITE, YELLOW, series};
use crate::base::geometry::{CELL, Point, Rect};
use crate::base::words::count;
use crate::pixel::collide::Rule;
use crate::pixel::collide::boxes::BoxSet;
use crate::pixel::image::Image;
use crate::pixel::sheet::{Mask, Sheet};
use crate::pixel::{Rgba, Rounding};
use crate::tools::models::{Comparison, Model};
use crate::tools::sheet::classes::{Class, depends_on_sdl};

/// A path's last two parts, or only its last.
pub(crate) fn short_name(path: &str) -> &str {
    let after = |slashes: usize| path.rmatch_indices(['/', '\\']).nth(slashes).map_or(path, |(at, _)| &path[at + 1..]);
    // The last folder of a full path may be the user's home.
    let is_private = std::path::Path::new(path).has_root() && !after(1).to_lowercase().contains("graphics");
    after(usize::from(!is_private))
}

fn figure(title: String, sheet: &Sheet) -> Figure {
    Figure { title, notes: vec![format!("Sheet: {}", short_name(&sheet.name))], ..Figure::default() }
}

/// The chosen cells in rows, each numbered, with `draw` given an image of one cell and its scale.
fn contact_sheet(cells: &[u16], columns: i32, draw: impl Fn(&mut Image, u16, i32)) -> Image {
    let scale = match cells.len() {
        0..=12 => 6,
        13..=48 => 3,
        49..=800 => 2,
        _ => 1,
    };
    let (side, columns) = (CELL * scale, columns.min(1200 / (CELL * scale)).clamp(1, cells.len().max(1) as i32));
    let mut image = Image::filled(
        columns * (side + 1) - 1,
        cells.len().div_ceil(columns as usize).max(1) as i32 * (side + 1) - 1,
        RULE,
    );
    for (index, &cell) in (0..).zip(cells) {
        let (mut tile, label) = (Image::filled(side, side, PANEL), cell.to_string());
        draw(&mut tile, cell, scale);
        let corner = Point::new(side - 1 - super::canvas::text_width(SMALL, &label), side - 10);
        tile.fill(Rect::spanning(corner.x - 1, corner.y, side, side), PANEL.with_alpha(190));
        tile.text(corner, SMALL, GREY, &label);
        image.paste(&tile, Point::new(index % columns * (side + 1), index / columns * (side + 1)));
    }
    image
}

/// Each pixel coloured by the rules that it is solid under.
pub(crate) fn by_rule(sheet: &Sheet, cells: &[u16], rounding: Rounding) -> Image {
    let classes = [
        (Some(Class::Solid), WHITE, "solid under every rule"),
        (Some(Class::Hidden), ORANGE, "hidden: any-rgb (2.0, 2.1) only"),
        (Some(Class::RedZero), SKY, "red-0: any-rgb and amask"),
        (Some(Class::Faint), PINK, "faint: any-rgb and amask"),
        (Some(Class::Black), GREEN, "black: amask only"),
        (None, YELLOW, "red depends on the SDL build"),
    ];
    let cut = sheet.natural_cut();
    let image = contact_sheet(cells, sheet.grid(cut).0, |tile, cell, scale| {
        for (class, ink, _) in classes {
            let is_of_class =
                |colour: Rgba| class == Some(Class::of(colour, rounding)).filter(|_| !depends_on_sdl(colour));
            tile.stamp(&sheet.select(cut, cell, is_of_class), Point::default(), scale, ink);
        }
    });
    let legend = classes.iter().map(|&(_, colour, label)| (colour, label.to_owned())).collect();
    Figure { panels: vec![(String::new(), image)], legend, ..figure("Which pixels are solid, by rule".into(), sheet) }
        .draw()
}

pub(crate) fn named_boxes(sheet: &Sheet, boxes: &BoxSet, cells: &[u16]) -> Image {
    let mut numbers: Vec<u8> = cells.iter().flat_map(|&cell| boxes.of(cell)).map(|named| named.number).collect();
    numbers.sort_unstable();
    numbers.dedup();
    let colour = |number: u8| series(numbers.binary_search(&number).unwrap_or(0));
    let image = contact_sheet(cells, 12, |tile, cell, scale| {
        tile.stamp(&sheet.drawn(sheet.natural_cut(), cell), Point::default(), scale, GHOST);
        for named in boxes.of(cell) {
            tile.fill(named.rect.scaled(scale), colour(named.number).with_alpha(60));
            tile.outline(named.rect.scaled(scale), colour(named.number));
        }
    });
    let legend = [(GHOST, "the sprite".to_owned())]
        .into_iter()
        .chain(numbers.iter().map(|&number| (colour(number), format!("box {number}"))))
        .collect();
    Figure { panels: vec![(String::new(), image)], legend, ..figure("Named boxes".into(), sheet) }.draw()
}

/// One pixel for each offset of the player from the enemy, coloured by which of two models hit there.
fn offset_panel(
    models: [&Model; 2],
    [player, enemy]: [u16; 2],
    area: Rect,
    scale: i32,
    inks: [Rgba; 3],
) -> (Image, [u32; 3]) {
    let mut counts = [0; 3];
    let colour = |at: Point| {
        let [first, second] = models.map(|model| usize::from(model.hits(player, enemy, area.corner() + at)));
        // Both, the first alone, the second alone.
        [None, Some(1), Some(2), Some(0)][first + 2 * second]
            .inspect(|&kind| counts[kind] += 1)
            .map_or(PANEL, |kind| inks[kind])
    };
    let mut image = Image::from_fn(area.w, area.h, colour).scaled(scale);
    let origin = Point::new(-area.x * scale + scale / 2, -area.y * scale + scale / 2);
    image.fill(Rect::new(origin.x, 0, 1, image.height), GREY.with_alpha(110));
    image.fill(Rect::new(0, origin.y, image.width, 1), GREY.with_alpha(110));
    (image, counts)
}

/// The part of the offsets in which any of the models hits, with a border.
fn offsets_in_use(models: &[&Model], [player, enemy]: [u16; 2]) -> Rect {
    let hits = models.iter().flat_map(|model| model.offsets().points().filter(|&at| model.hits(player, enemy, at)));
    hits.fold(Rect::new(0, 0, 1, 1), |area, at| area.union(Rect::sized(at, 1, 1))).grown(4, 4)
}

/// Also returns how many offsets hit under both, the first alone, and the second alone.
pub(crate) fn offsets(models: [&Model; 2], cells: [u16; 2]) -> (Image, [u32; 3]) {
    let area = offsets_in_use(&models, cells);
    let scale = (640 / area.w.max(area.h)).max(1);
    let (mut map, counts) = offset_panel(models, cells, area, scale, [GHOST, ORANGE, SKY]);
    for tick in (area.x..area.right()).filter(|x| x % 10 == 0) {
        map.text(Point::new((tick - area.x) * scale + scale / 2 + 2, 2), SMALL, WHITE, &tick.to_string());
    }
    for tick in (area.y + 2..area.bottom()).filter(|y| y % 10 == 0) {
        map.text(Point::new(2, (tick - area.y) * scale + scale / 2 - 4), SMALL, WHITE, &tick.to_string());
    }
    let labels = ["both".to_owned(), format!("only {}", models[0].name), format!("only {}", models[1].name)];
    let legend = [GHOST, ORANGE, SKY]
        .into_iter()
        .zip(labels)
        .zip(counts)
        .map(|((ink, label), offsets)| (ink, format!("{label}: {}", count(offsets, "offset"))));
    let caption = "Each square is a place of the player's corner, relative to the enemy's".to_owned();
    let title = format!("Where the player's cell {} meets cell {}", cells[0], cells[1]);
    (
        Figure { panels: vec![(caption, map)], legend: legend.collect(), ..figure(title, &models[0].collider.sheet) }
            .draw(),
        counts,
    )
}

/// For each model, what it takes an enemy to be, over the offsets at which it is wrong.
pub(crate) fn models(exact: &Model, models: &[Model], comparison: &Comparison) -> Image {
    const SIDE: i32 = 224;
    let sheet = &exact.collider.sheet;
    // The cell with the most hidden or hollow parts tells the models apart best.
    let interest = |&cell: &u16| {
        models
            .iter()
            .filter(|model| model.collider.rule != Rule::Box)
            .map(|model| model.collider.solid(cell).without(exact.collider.solid(cell)).count().min(80))
            .sum::<u32>()
    };
    let cells = [comparison.player_cells[0], comparison.enemy_cells.iter().copied().max_by_key(interest).unwrap_or(0)];
    let area = offsets_in_use(&models.iter().chain([exact]).collect::<Vec<_>>(), cells);
    let panel = |model: &Model| {
        let (map, [_, false_hits, misses]) =
            offset_panel([model, exact], cells, area, (SIDE / area.w.max(area.h)).max(1), [GHOST, ORANGE, BLUE]);
        let mut image = Image::filled(SIDE, 4 * CELL + map.height, PANEL);

        let shapes = match model.collider.rule {
            Rule::Box => {
                [crate::base::geometry::PLAYER_BOX, model.enemy_box].map(|area| Mask::from_fn(|at| area.contains(at)))
            }
            _ => [model.collider.solid_of_player(cells[0]), model.collider.solid(cells[1]).clone()],
        };
        for ((shape, cell), x) in shapes.iter().zip(cells).zip([0, CELL - 4]) {
            let (drawn, at) = (exact.collider.solid(cell), Point::new(x, 2));
            image.stamp(&drawn.without(shape), at, 4, BLUE);
            image.stamp(&shape.without(drawn), at, 4, ORANGE);
            image.stamp(&shape.and(drawn), at, 4, WHITE);
        }
        image.paste(&map, Point::new((SIDE - map.width) / 2, 4 * CELL));
        (format!("{}: +{false_hits} -{misses}", model.name), image)
    };
    let legend = [
        (WHITE, "counted, and drawn"),
        (ORANGE, "counted but not drawn; false hits (+)"),
        (BLUE, "drawn but not counted; misses (-)"),
        (GHOST, "true hits"),
    ];
    let title =
        format!("Cells {} and {} as each model sees them, and the offsets at which they collide", cells[0], cells[1]);
    Figure {
        panels: models.iter().map(panel).collect(),
        columns: if models.len() == 9 { 3 } else { 4 },
        legend: legend.map(|(ink, label)| (ink, label.to_owned())).into(),
        ..figure(title, sheet)
    }
    .draw()
}
