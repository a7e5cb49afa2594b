//! Rooms painted as a PNG, whose colours mean wall, spike and start.

use std::sync::Arc;

use crate::base::error::{Error, InFile, Result, bail};
use crate::base::files::Place;
use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos, TILE};
use crate::game::level::Level;
use crate::game::level::room::{Art, COLUMNS, ROWS, Room, Tile};
use crate::game::level::start::Spawn;
use crate::pixel::Rgba;
use crate::pixel::collide::probe::{ColourClass, Probe};
use crate::pixel::image::Image;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Paint {
    Empty,
    Wall,
    Spike,
    Start,
}

pub(super) const PAINTS: [(&str, Paint); 4] =
    [("empty", Paint::Empty), ("wall", Paint::Wall), ("spike", Paint::Spike), ("start", Paint::Start)];

/// What each colour means. Earlier entries win.
#[derive(Debug, Clone)]
pub(super) struct Palette(Vec<(Paint, ColourClass)>);

impl Default for Palette {
    fn default() -> Self {
        let class = |low: u32, high: u32| ColourClass {
            name: String::new(),
            low: Rgba::hex(low).with_alpha(128),
            high: Rgba::hex(high),
        };
        let clear = ColourClass { name: String::new(), low: Rgba::default(), high: Rgba::new(255, 255, 255, 127) };
        Self(vec![
            (Paint::Empty, clear),
            (Paint::Empty, class(0xc0c0c0, 0xffffff)),
            (Paint::Wall, class(0x000000, 0x404040)),
            (Paint::Spike, class(0xc00000, 0xff6060)),
            (Paint::Start, class(0x008000, 0x70ff70)),
        ])
    }
}

impl Palette {
    pub fn add(&mut self, paint: Paint, class: ColourClass) {
        self.0.insert(0, (paint, class));
    }

    /// The paint that covers most of a tile.
    fn read_tile(&self, image: &Image, corner: Point, scale: i32) -> Result<Paint> {
        let mut counts = [0; PAINTS.len()];
        for at in (Probe { width: scale, height: scale, ..Probe::default() }).points(corner) {
            let colour = image.get(at);
            let Some((paint, _)) = self.0.iter().find(|(_, class)| class.contains(colour)) else {
                let cause = format!(
                    "{colour} means nothing: paint walls black, spikes red and the start green, on white or transparent"
                );
                return Err(Error::new(cause).at(format_args!("pixel {at}")));
            };
            counts[*paint as usize] += 1;
        }
        // A spike or a start is often a small mark, so a quarter of a tile is enough for anything but a wall.
        let marked =
            [Paint::Start, Paint::Spike].into_iter().find(|&paint| counts[paint as usize] * 4 >= scale * scale);
        Ok(marked.unwrap_or(if counts[Paint::Wall as usize] * 2 >= scale * scale { Paint::Wall } else { Paint::Empty }))
    }

    /// The tiles, and the player's position if a start is painted.
    pub fn read(&self, image: &Image) -> Result<(Vec<Tile>, Option<Point>)> {
        let scale = image.width / COLUMNS as i32;
        if (image.width, image.height) != (scale * COLUMNS as i32, scale * ROWS as i32) || scale == 0 {
            bail!(
                "a painted room is 40x30, 320x240 or another multiple of 40x30, and this image is {}x{}; \
                 a spritesheet is given apart from the level (--sprites, or `v6hit sheet`)",
                image.width,
                image.height
            );
        }
        let grid = Rect::new(0, 0, COLUMNS as i32, ROWS as i32);
        let in_image = |tile: Point| Point::new(tile.x * scale, tile.y * scale);
        let paints: Vec<Paint> =
            grid.points().map(|tile| self.read_tile(image, in_image(tile), scale)).collect::<Result<_>>()?;
        let is_wall = |tile: Point| grid.contains(tile) && paints[(tile.y * grid.w + tile.x) as usize] == Paint::Wall;

        let tile = |(at, paint): (Point, &Paint)| match paint {
            Paint::Wall => Tile::Wall,
            Paint::Spike if is_wall(at + Point::new(0, 1)) => Tile::FloorSpike,
            Paint::Spike if is_wall(at - Point::new(0, 1)) => Tile::CeilingSpike,
            Paint::Spike if is_wall(at - Point::new(1, 0)) || is_wall(at + Point::new(1, 0)) => Tile::SideSpike,
            Paint::Spike => Tile::FloorSpike,
            Paint::Empty | Paint::Start => Tile::Empty,
        };
        let mut mark: Option<Rect> = None;
        for (at, _) in grid.points().zip(&paints).filter(|(_, paint)| **paint == Paint::Start) {
            let grown = mark.map_or(Rect::sized(at, 1, 1), |mark| mark.union(Rect::sized(at, 1, 1)));
            if grown.w > 3 || grown.h > 4 {
                return Err(Error::new("this is a second start; paint one, of at most 3x4 tiles")
                    .at(format_args!("pixel {}", in_image(at))));
            }
            mark = Some(grown);
        }
        // The player's box stands on the mark's bottom edge, flush with its left.
        let start =
            mark.map(|mark| Point::new(mark.x * TILE - PLAYER_BOX.x, mark.bottom() * TILE - PLAYER_BOX.bottom()));
        Ok((grid.points().zip(&paints).map(tile).collect(), start))
    }
}

pub(super) fn open_art(file: &Place) -> Result<Art> {
    let image = Image::open(file)?;
    if (image.width, image.height) != (ROOM_WIDTH, ROOM_HEIGHT) {
        return Err(Error::new(format_args!("a room's art is 320x240, and this is {}x{}", image.width, image.height)))
            .in_file(file);
    }
    Ok(Art::Picture(Arc::new(image)))
}

/// A level of one painted room. `NAME.art.png` beside it is drawn over it.
pub(crate) fn read_level(image: &Image, file: &Place) -> Result<Level> {
    let (tiles, start) = Palette::default().read(image)?;
    let title = file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let art = file.parent().find(&[&format!("{title}.art.png")]);
    let art = art.map_or(Ok(Art::None), |art| open_art(&art))?;
    let mut level = Level { title, start: start.map(|at| Spawn::new(RoomPos::default(), at)), ..Level::default() };
    level.insert(Room { tiles, art, ..Room::default() });
    Ok(level)
}
