//! One frame of a group, in the form that moves a whole row at once: a shift, a sideways slide, and a landing.
//!
//! What comes before the player's own move depends only on where they start, and what comes after it only on where it
//! ends. So a plan lists the first by start and the second by end, and the slides between are the simulator's own.

use std::sync::{LazyLock, OnceLock};

use super::layer::Group;
use super::sideways::{Band, Loss};
use crate::game::Event;
use crate::game::body::{advanced, slide};
use crate::game::level::start::Facing;
use crate::game::story::interference::Steering;
use crate::search::core::tables::Look;
use crate::search::core::xset::{XS, XSet};

/// From these positions, a speed moves the player by `dx`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slide {
    pub from: XSet,
    pub dx: i32,
    pub loss: Loss,
}

pub(super) type SlidesId = u32;

/// The sideways moves that one row of obstacles allows.
#[derive(Debug)]
pub(super) struct Slides {
    /// The positions that stop a move to the left, and one to the right.
    pub blocked: [XSet; 2],
    by_band: [OnceLock<Vec<Slide>>; Band::COUNT],
}

/// The speeds that show all that a band can do, from each position.
pub(super) fn speeds(band: Band, x: i32) -> &'static [f32] {
    static SPEEDS: LazyLock<[OnceLock<Vec<Vec<f32>>>; Band::COUNT]> = LazyLock::new(|| [const { OnceLock::new() }; _]);
    &SPEEDS[band.index()].get_or_init(|| XS.map(|x| band.speeds(x)).collect())[(x - XS.start) as usize]
}

impl Slides {
    pub fn new(blocked: [XSet; 2]) -> Self {
        Self { blocked, by_band: [const { OnceLock::new() }; _] }
    }

    /// Where moves of up to `reach` pixels end. A wall never stops a move whose end is free.
    #[inline]
    pub fn ends(&self, starts: XSet, reach: i32) -> XSet {
        starts | starts.smeared(-reach) & !self.blocked[0] | starts.smeared(reach) & !self.blocked[1]
    }

    /// Where moves of up to `reach` pixels start.
    #[inline]
    pub fn starts(&self, ends: XSet, reach: i32) -> XSet {
        ends | (ends & !self.blocked[0]).smeared(reach) | (ends & !self.blocked[1]).smeared(-reach)
    }

    /// Found by running the simulator's own slide from every position.
    #[inline]
    pub fn of(&self, band: Band) -> &[Slide] {
        self.by_band[band.index()].get_or_init(|| {
            let mut slides: Vec<Slide> = Vec::new();
            let is_blocked = |x: i32, speed: f32| self.blocked[usize::from(speed > 0.0)].contains(x);
            for x in XS {
                for &speed in speeds(band, x) {
                    let mut left = speed;
                    let dx = slide(x, advanced(x, speed), &mut left, is_blocked).map_or(0, |end| end - x);
                    let loss = Loss::between(speed, left);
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Successor {
    Group(Group),
    Avoids(Event),
    /// Somewhere that rows cannot follow. If that is a tower, this is the group in it.
    OffTheTables(Option<Group>),
}

/// How a frame ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Ending {
    pub target: Successor,
    /// The height at which touches were tested.
    pub y: i32,
    /// How far a wrap, an exit or a warp then moves the player.
    pub shift: i32,
    pub has_left_the_room: bool,
    /// The story may have done anything to their speed, so only the coarsest detail follows it, and real states cannot
    /// be looked up in what comes of it.
    pub is_disturbed: bool,
}

impl Ending {
    pub fn new(target: Successor, y: i32) -> Self {
        Self { target, y, shift: 0, has_left_the_room: false, is_disturbed: false }
    }
}

/// How the frame ends for those whom the sideways move has brought to certain positions.
#[derive(Debug, Clone)]
pub(super) struct Landing {
    pub ending: Ending,
    /// The positions for a player who faces left, and for one who faces right.
    pub alive: [XSet; 2],
}

impl Landing {
    #[inline]
    pub fn alive(&self, facing: Option<Facing>) -> XSet {
        facing.map_or_else(|| self.alive[0] | self.alive[1], |facing| self.alive[facing as usize])
    }
}

/// One way that the frame can begin: flipping or not, from positions with the same footing.
#[derive(Debug, Clone)]
pub(super) struct Branch {
    pub from: XSet,
    /// How far they are carried before their own move.
    pub shift: i32,
    pub steering: Steering,
    /// A blocked carry has changed the player's speed, so any class can make any move.
    pub forgets_class: bool,
    /// For each facing, unless the frame was not drawn.
    pub looks: Option<[Look; 2]>,
    pub slides: SlidesId,
    pub landings: std::ops::Range<usize>,
}

/// Where deaths are allowed, a group of dead players that the frame can lead to, and the starts that may.
#[derive(Debug, Clone, Copy)]
pub(super) struct Dying {
    pub group: Group,
    pub from: XSet,
    /// As in [`Ending`].
    pub is_disturbed: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct FramePlan {
    /// The positions that it covers.
    pub positions: XSet,
    pub branches: Vec<Branch>,
    pub landings: Vec<Landing>,
    pub deaths: Vec<Dying>,
}

impl FramePlan {
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + 80
            + size_of_val(&self.branches[..])
            + size_of_val(&self.landings[..])
            + size_of_val(&self.deaths[..])
    }
}
