//! A room's walls and spikes as rows of player positions, and the sideways moves that each row allows.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::gait::{Loss, Pace};
use super::xset::{XS, XSet};
use crate::base::geometry::{PLAYER_BOX, Point};
use crate::game::player::{advanced, slide};
use crate::game::stage::Stage;

/// The heights that tables cover: a room's and 32 pixels either side.
pub(super) const YS: Range<i32> = -32..272;

/// Where the player's corner must be for `test` to hold of their box, row by row.
pub(super) fn rows_where(test: impl Fn(crate::base::geometry::Rect) -> bool) -> Vec<XSet> {
    YS.map(|y| XSet::from_fn(|x| test(PLAYER_BOX.moved(Point::new(x, y))))).collect()
}

/// From these positions, a pace moves the player by `dx`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slide {
    pub from: XSet,
    pub dx: i32,
    pub loss: Loss,
}

/// The slides of one row of walls, for each pace.
type Slides = [OnceLock<Vec<Slide>>; Pace::COUNT];

#[derive(Debug)]
pub(super) struct Terrain {
    pub walls: Vec<XSet>,
    pub spikes: Vec<XSet>,
    /// Rows with the same walls share their slides.
    slides: Vec<Arc<Slides>>,
}

impl Terrain {
    pub const BYTES: usize = 100_000;

    pub fn new(stage: &Stage, has_prize_tile: bool) -> Self {
        let walls = rows_where(|player| stage.walls(has_prize_tile).touch(player));
        let mut slides: Vec<Arc<Slides>> = Vec::new();
        for row in &walls {
            let twin = slides.iter().zip(&walls).find(|(_, other)| *other == row).map(|(slides, _)| slides.clone());
            slides.push(twin.unwrap_or_else(|| Arc::new(std::array::from_fn(|_| OnceLock::new()))));
        }
        Self { walls, spikes: rows_where(|player| stage.spikes.touch(player)), slides }
    }

    #[inline]
    pub fn row(y: i32) -> usize {
        (y - YS.start) as usize
    }

    /// Found by running the simulator's own slide from every free position.
    #[inline]
    pub fn slides(&self, y: i32, pace: Pace) -> &[Slide] {
        self.slides[Self::row(y)][pace.index()].get_or_init(|| {
            let walls = self.walls[Self::row(y)];
            let mut slides: Vec<Slide> = Vec::new();
            for x in XS.filter(|&x| !walls.contains(x)) {
                for (_, speed) in pace.speeds(x) {
                    let mut left = speed;
                    let dx = slide(x, advanced(x, speed), &mut left, |x, _| walls.contains(x)).map_or(0, |end| end - x);
                    let loss = if pace == Pace::Any { Loss::NONE } else { Loss::between(speed, left) };
                    match slides.iter_mut().find(|known| (known.dx, known.loss) == (dx, loss)) {
                        Some(known) => known.from.insert(x),
                        None => slides.push(Slide { from: XSet::only(x), dx, loss }),
                    }
                }
            }
            slides
        })
    }
}
