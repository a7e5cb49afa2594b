//! A room's tiles, and what moves over them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::canvas::{BODY, text_width};
use super::{BLUE, GREEN, GREY, ORANGE, PANEL, PINK, SKY, VERMILION, WALL, WHITE, YELLOW};
use crate::base::error::Result;
use crate::base::geometry::{Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos, TILE};
use crate::game::level::room::{Art, Blocks, Room, Tile};
use crate::game::target::Target;
use crate::pixel::Rgba;
use crate::pixel::collide::Collider;
use crate::pixel::image::Image;
use crate::pixel::sheet::Sheet;
use crate::tools::film::{Part, Shape, Shot};
use crate::tools::scenario::Scenario;

pub(crate) const PARTS: [(Part, Rgba, &str); 14] = [
    (Part::Player, SKY, "player"),
    (Part::Dead, WHITE, "player, dead"),
    (Part::Enemy, ORANGE, "enemy (dim where solid but not drawn)"),
    (Part::Scenery, GREY, "harmless enemy"),
    (Part::Block, Rgba::hex(0x7c88a4), "platform"),
    (Part::Line, WHITE, "gravity line"),
    (Part::Item, GREEN, "checkpoint or warp"),
    (Part::Event, Rgba::hex(0x8a4a70), "not modelled"),
    (Part::Prize, YELLOW, "trinket or crewmate"),
    (Part::Script, PINK, "script or terminal"),
    (Part::Friend, Rgba::hex(0xb8d8c8), "crew"),
    (Part::Companion, Rgba::hex(0x8fe0b0), "companion"),
    (Part::Teleporter, BLUE, "teleporter"),
    (Part::Hazard, VERMILION, "lethal area"),
];
/// For pixels that are drawn but not solid.
pub(crate) const GHOST: Rgba = Rgba::hex(0x6a7080);

pub(crate) fn colour_of(part: Part) -> Rgba {
    PARTS.iter().find(|known| known.0 == part).map_or(WHITE, |known| known.1)
}

/// Draws each room's tiles once.
pub(crate) struct Backdrops {
    scenario: Scenario,
    /// Whose tile art to use.
    target: Target,
    drawn: FxHashMap<RoomPos, Arc<Image>>,
}

impl Backdrops {
    pub fn new(scenario: &Scenario, targets: &[Target]) -> Self {
        let target = targets.iter().find(|target| target.loads_level_graphics()).or(targets.first()).cloned();
        Self {
            scenario: scenario.clone(),
            target: target.unwrap_or_else(|| Target::released().remove(0)),
            drawn: FxHashMap::default(),
        }
    }

    /// The screen whose top is at this height.
    pub fn screen(&mut self, position: RoomPos, camera: i32) -> Result<Image> {
        let mut screen = Image::filled(ROOM_WIDTH, ROOM_HEIGHT, PANEL);
        screen.paste(&*self.whole(position)?, Point::new(0, -camera));
        Ok(screen)
    }

    /// A tower is many screens high.
    fn whole(&mut self, position: RoomPos) -> Result<Arc<Image>> {
        if let Some(image) = self.drawn.get(&position) {
            return Ok(image.clone());
        }
        let height = self.scenario.level.room(position).map_or(0, |room| room.rows() as i32 * TILE);
        let mut image = Image::filled(ROOM_WIDTH, height.max(ROOM_HEIGHT), PANEL);
        if let Some(room) = self.scenario.level.room(position) {
            let wants_art = matches!(room.art, Art::Numbers(_));
            let art =
                wants_art.then(|| self.scenario.find_image(&self.target, room.tileset.file())).transpose()?.flatten();
            draw_tiles(&mut image, room, art.as_deref());
        }
        Ok(self.drawn.entry(position).or_insert(Arc::new(image)).clone())
    }
}

fn draw_tiles(image: &mut Image, room: &Room, tile_art: Option<&Sheet>) {
    // Art is dimmed, so that what is drawn over it stands out.
    let dimmed = |colour: Rgba| colour.with_alpha((u32::from(colour.a) * 3 / 5) as u8);
    for (index, (corner, tile)) in room.placed_tiles().enumerate() {
        let square = Rect::sized(corner, TILE, TILE);
        let source = match (&room.art, tile_art.map(|sheet| &sheet.image)) {
            (Art::Picture(picture), _) => Some((&**picture, corner)),
            (Art::Numbers(numbers), Some(sheet)) if sheet.width >= TILE => {
                let (number, columns) = (i32::from(numbers[index]), sheet.width / TILE);
                Some((sheet, Point::new(number % columns * TILE, number / columns * TILE)))
                    .filter(|(_, at)| number > 0 && sheet.area().contains(*at))
            }
            _ => None,
        };
        if tile == Tile::Wall {
            image.fill(square, WALL.with_alpha(if source.is_some() { 128 } else { 255 }));
        }
        if let Some((art, from)) = source.filter(|_| tile != Tile::Crumbling) {
            square.points().for_each(|at| image.fill(Rect::sized(at, 1, 1), dimmed(art.get(at - corner + from))));
        }
        if let Some(spike) = tile.spike() {
            image.fill(spike.moved(corner), VERMILION);
        }
        if let Tile::OneWay(blocks) = tile {
            let face = match blocks {
                Blocks::Down => Rect::new(0, 0, TILE, 2),
                Blocks::Up => Rect::new(0, TILE - 2, TILE, 2),
                Blocks::Right => Rect::new(0, 0, 2, TILE),
                Blocks::Left => Rect::new(TILE - 2, 0, 2, TILE),
            };
            image.fill(square, WALL.with_alpha(128));
            image.fill(face.moved(corner), GREY);
        }
    }
}

/// What to show of each sprite.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layers {
    /// Solid pixels in colour and other drawn pixels in grey, or else just what the game draws.
    pub masks: bool,
    pub boxes: bool,
}

impl Layers {
    pub const ALL: Self = Self { masks: true, boxes: true };
}

/// Draws a shape on a room that has been scaled up.
pub(crate) fn draw_shape(
    image: &mut Image,
    shape: &Shape,
    colour: Rgba,
    collider: &Collider,
    scale: i32,
    layers: Layers,
) {
    let area = shape.area.scaled(scale);
    let Some((at, cell)) = shape.sprite else {
        let is_filled = matches!(shape.part, Part::Block | Part::Line);
        // A script box can cover the whole room, which must still show through it.
        let wash = if shape.part == Part::Script || shape.art.is_some() { 25 } else { 70 };
        image.fill(area, if is_filled { colour } else { colour.with_alpha(wash) });
        shape
            .art
            .into_iter()
            .for_each(|(at, cell)| image.stamp(&collider.sheet.drawn(collider.cut, cell), at, scale, colour));
        return image.outline(area, colour);
    };
    let drawn = collider.sheet.drawn(collider.cut, cell);
    if layers.masks {
        let solid = if matches!(shape.part, Part::Player | Part::Dead | Part::Companion) {
            collider.solid_of_player(cell)
        } else {
            collider.solid(cell).clone()
        };
        let solid = if collider.rule == crate::pixel::collide::Rule::Box {
            crate::pixel::sheet::Mask::from_fn(|pixel| shape.area.contains(at + pixel))
        } else {
            solid
        };
        image.stamp(&drawn.without(&solid), at, scale, GHOST.with_alpha(colour.a));
        // Solid pixels that nobody can see are fainter, so that the sprite can still be made out.
        image.stamp(&solid.without(&drawn), at, scale, colour.with_alpha(colour.a / 2));
        image.stamp(&solid.and(&drawn), at, scale, colour);
    } else {
        for pixel in drawn.points() {
            let alpha = u32::from(collider.sheet.pixel(collider.cut, cell, pixel).a) * u32::from(colour.a) / 255;
            image.fill(Rect::sized(at + pixel, 1, 1).scaled(scale), colour.with_alpha(alpha as u8));
        }
    }
    if layers.boxes {
        image.outline(area, colour.with_alpha(colour.a / 3 * 2));
    }
}

pub(crate) fn draw_shapes(image: &mut Image, shapes: &[Shape], collider: &Collider, scale: i32, layers: Layers) {
    shapes.iter().for_each(|shape| draw_shape(image, shape, colour_of(shape.part), collider, scale, layers));
}

/// Draws a shot on its backdrop, with a sign while a text box waits.
pub(crate) fn draw_shot(image: &mut Image, shot: &Shot, collider: &Collider, scale: i32, layers: Layers) {
    const SIGN: &str = "A text box waits for the flip key";
    draw_shapes(image, &shot.on_screen(), collider, scale, layers);
    if shot.awaits_press {
        let words = Rect::new((image.width - text_width(BODY, SIGN)) / 2, 32, text_width(BODY, SIGN), 13);
        image.fill(words.grown(8, 6), PANEL);
        image.outline(words.grown(8, 6), PINK);
        image.text(words.corner(), BODY, WHITE, SIGN);
    }
}

/// The legend for the parts among `shapes`, and for the tiles.
pub(crate) fn legend<'a>(shapes: impl Iterator<Item = &'a Shape> + Clone, has_spikes: bool) -> Vec<(Rgba, String)> {
    let parts = PARTS
        .iter()
        .filter(|(part, ..)| shapes.clone().any(|shape| shape.part == *part))
        .map(|&(_, colour, name)| (colour, name));
    parts.chain(has_spikes.then_some((VERMILION, "spike"))).map(|(colour, name)| (colour, name.to_owned())).collect()
}
