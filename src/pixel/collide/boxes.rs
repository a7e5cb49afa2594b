//! Named boxes, as fighting games use: numbered rectangles for each cell.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::base::error::{Error, Result, bail};
use crate::base::geometry::{CELL, Point, Rect};
use crate::base::words::choose;
use crate::pixel::sheet::Mask;

/// Four coordinates of a byte each.
pub(crate) const BYTES_PER_RECT: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct NamedBox {
    pub number: u8,
    pub rect: Rect,
}

/// How a sprite is shown: mirrored first, then turned clockwise about the centre of its cell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Pose {
    pub mirror_x: bool,
    pub mirror_y: bool,
    pub quarter_turns: u8,
}

impl Pose {
    pub fn apply(self, mut rect: Rect) -> Rect {
        if self.mirror_x {
            rect.x = CELL - rect.right();
        }
        if self.mirror_y {
            rect.y = CELL - rect.bottom();
        }
        (0..self.quarter_turns).fold(rect, |rect, _| Rect::new(CELL - rect.bottom(), rect.x, rect.h, rect.w))
    }

    /// This pose with one more of `mirror-x`, `mirror-y`, `turn-90`, `turn-180` and `turn-270`.
    pub fn and(self, word: &str) -> Result<Self> {
        let turn = |quarter_turns| Self { quarter_turns, ..self };
        let (mirror_x, mirror_y) = (Self { mirror_x: true, ..self }, Self { mirror_y: true, ..self });
        let poses = [
            ("mirror-x", mirror_x),
            ("mirror-y", mirror_y),
            ("turn-90", turn(1)),
            ("turn-180", turn(2)),
            ("turn-270", turn(3)),
        ];
        choose(word, "a pose", &poses)
    }
}

/// A cell placed in the world.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Sprite {
    pub cell: u16,
    pub at: Point,
    pub pose: Pose,
}

/// `CELL@X,Y`, then any poses, each after a `+`.
impl FromStr for Sprite {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.split('+');
        let place = parts.next().unwrap_or_default();
        let (cell, at) = place.split_once('@').unwrap_or((place, "0,0"));
        let Ok(cell) = cell.trim().parse() else {
            bail!("expected a sprite such as `36`, `36@10,-4` or `36@10,-4+mirror-x`")
        };
        Ok(Self { cell, at: at.parse()?, pose: parts.try_fold(Pose::default(), Pose::and)? })
    }
}

/// The boxes of a sheet's cells.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct BoxSet {
    pub cells: BTreeMap<u16, Vec<NamedBox>>,
    /// The pairs of an enemy's number and the player's that kill. With none, every pair does.
    pub lethal: Vec<(u8, u8)>,
}

impl BoxSet {
    /// At most `count` boxes for each mask, which together hold all its pixels. They get the number 1.
    pub fn fitted(masks: impl IntoIterator<Item = (u16, Mask)>, count: usize) -> Self {
        let named = |mask: &Mask| fit(mask, count).into_iter().map(|rect| NamedBox { number: 1, rect }).collect();
        let cells = masks.into_iter().filter(|(_, mask)| !mask.is_empty()).map(|(cell, mask)| (cell, named(&mask)));
        Self { cells: cells.collect(), lethal: Vec::new() }
    }

    pub fn cells(&self) -> impl Iterator<Item = u16> + '_ {
        self.cells.keys().copied()
    }

    pub fn of(&self, cell: u16) -> &[NamedBox] {
        self.cells.get(&cell).map_or(&[], Vec::as_slice)
    }

    /// A sprite's boxes where they lie in the world.
    pub fn placed(&self, sprite: Sprite) -> impl Iterator<Item = NamedBox> + Clone + '_ {
        let place = move |named: &NamedBox| NamedBox { rect: sprite.pose.apply(named.rect).moved(sprite.at), ..*named };
        self.of(sprite.cell).iter().map(place)
    }

    fn any_touch(&self, a: Sprite, b: Sprite, counts: impl Fn(u8, u8) -> bool) -> bool {
        let theirs = self.placed(b);
        self.placed(a).any(|a| theirs.clone().any(|b| a.rect.overlaps(b.rect) && counts(a.number, b.number)))
    }

    /// Whether box `n` of `a` touches box `m` of `b`. A missing number is no hit.
    pub fn touches(&self, (a, n): (Sprite, u8), (b, m): (Sprite, u8)) -> bool {
        self.any_touch(a, b, |ours, theirs| (ours, theirs) == (n, m))
    }

    pub fn hits(&self, player: u16, enemy: u16, offset: Point) -> bool {
        let (enemy, player) =
            (Sprite { cell: enemy, ..Sprite::default() }, Sprite { cell: player, at: offset, ..Sprite::default() });
        self.any_touch(enemy, player, |n, m| self.lethal.is_empty() || self.lethal.contains(&(n, m)))
    }

    /// The pixels of a cell that lie in a box whose number can take part in a hit.
    pub fn covered(&self, cell: u16) -> Mask {
        let counts = |number| self.lethal.is_empty() || self.lethal.iter().any(|&(n, m)| number == n || number == m);
        Mask::from_fn(|at| self.of(cell).iter().any(|named| named.rect.contains(at) && counts(named.number)))
    }
}

/// Starts from the bounding box, and keeps making the one straight cut that drops the most empty area.
fn fit(mask: &Mask, count: usize) -> Vec<Rect> {
    let area = |rect: Rect| rect.w * rect.h;
    let tighten = |part: Rect| {
        let columns = (((1u64 << part.w) - 1) << part.x) as u32;
        let keep = |y: usize| if (part.y..part.bottom()).contains(&(y as i32)) { columns } else { 0 };
        mask.and(&Mask::from_rows(std::array::from_fn(keep))).bounds()
    };
    let cuts = |rect: Rect| {
        let across = (1..rect.h).map(move |h| (Rect { h, ..rect }, Rect { y: rect.y + h, h: rect.h - h, ..rect }));
        across.chain((1..rect.w).map(move |w| (Rect { w, ..rect }, Rect { x: rect.x + w, w: rect.w - w, ..rect })))
    };
    let mut boxes: Vec<Rect> = mask.bounds().into_iter().collect();
    while boxes.len() < count {
        let halves =
            boxes.iter().enumerate().flat_map(|(index, &rect)| cuts(rect).map(move |halves| (index, rect, halves)));
        let gains = halves.filter_map(|(index, rect, (a, b))| {
            let (a, b) = (tighten(a)?, tighten(b)?);
            Some((area(rect) - area(a) - area(b), index, a, b))
        });
        let Some((1.., index, a, b)) = gains.max_by_key(|cut| cut.0) else { break };
        boxes[index] = a;
        boxes.push(b);
    }
    boxes
}
