//! A set of x positions as bits, so that one operation moves a whole row of players. It is exact: nothing is rounded.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not, Range};

use wide::i16x8;

use crate::base::geometry::Rect;

const WORDS: usize = 6;

/// The positions that fit: a room's width and 32 pixels either side.
pub(crate) const XS: Range<i32> = -32..352;
/// The heights that tables of rows cover: a room's and 32 pixels either side.
pub(crate) const YS: Range<i32> = -32..272;

/// A set of positions in a room: one row for each height.
pub(crate) type Rows = [XSet; (YS.end - YS.start) as usize];
pub(crate) static NO_ROWS: Rows = [XSet::EMPTY; _];

#[inline]
pub(crate) fn row_at(y: i32) -> usize {
    (y - YS.start) as usize
}

/// The rows that hold any position, each with its index.
#[inline]
pub(crate) fn filled(rows: &Rows) -> impl Iterator<Item = (usize, XSet)> + '_ {
    rows.iter().enumerate().filter(|(_, row)| !row.is_empty()).map(|(index, row)| (index, *row))
}

/// The indices of the rows that an area lies in.
#[inline]
pub(crate) fn rows_in(area: Rect) -> impl Iterator<Item = usize> {
    (area.y.max(YS.start)..area.bottom().min(YS.end)).map(row_at)
}

pub(crate) fn rows_of(areas: impl IntoIterator<Item = Rect>) -> Rows {
    let mut rows = NO_ROWS;
    for area in areas {
        let span = XSet::span(area.x..area.right());
        rows_in(area).for_each(|row| rows[row] |= span);
    }
    rows
}

/// Adds the part of `rows` that `mask` gives for each row.
pub(crate) fn add(all: &mut Option<Box<Rows>>, rows: &Rows, mask: impl Fn(usize) -> XSet) {
    for (row, positions) in filled(rows).map(|(row, positions)| (row, positions & mask(row))) {
        if !positions.is_empty() {
            all.get_or_insert_with(|| Box::new(NO_ROWS))[row] |= positions;
        }
    }
}

/// The positions of some areas at one height.
#[inline]
pub(crate) fn row_of(areas: &[Rect], y: i32) -> XSet {
    let there = areas.iter().filter(|area| (area.y..area.bottom()).contains(&y));
    there.fold(XSet::EMPTY, |all, area| all | XSet::span(area.x..area.right()))
}

/// Whether any position of `area` is among `rows`.
pub(crate) fn meets(rows: &Rows, area: Rect) -> bool {
    let span = XSet::span(area.x..area.right());
    rows_in(area).any(|row| !(rows[row] & span).is_empty())
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct XSet([u64; WORDS]);

/// The first 0, 1, 2.. positions.
static BELOW: [XSet; 64 * WORDS + 1] = {
    let (mut sets, mut bit) = ([XSet::EMPTY; _], 0);
    while bit < 64 * WORDS {
        sets[bit + 1] = sets[bit];
        sets[bit + 1].0[bit / 64] |= 1 << (bit % 64);
        bit += 1;
    }
    sets
};

impl XSet {
    pub const EMPTY: Self = Self([0; WORDS]);
    pub const ALL: Self = Self([u64::MAX; WORDS]);

    #[inline]
    pub fn from_fn(mut test: impl FnMut(i32) -> bool) -> Self {
        Self(std::array::from_fn(|word| {
            (0..64).fold(0, |bits, bit| bits | u64::from(test(XS.start + word as i32 * 64 + bit)) << bit)
        }))
    }

    /// The part of `range` that fits.
    #[inline]
    pub fn span(range: Range<i32>) -> Self {
        let below = |x: i32| BELOW[(x.clamp(XS.start, XS.end) - XS.start) as usize];
        below(range.end) & !below(range.start)
    }

    #[inline]
    pub fn meets(self, range: Range<i32>) -> bool {
        !(self & Self::span(range)).is_empty()
    }

    #[inline]
    pub fn remove(&mut self, range: Range<i32>) {
        *self &= !Self::span(range);
    }

    #[inline]
    pub fn only(x: i32) -> Self {
        let mut set = Self::EMPTY;
        set.insert(x);
        set
    }

    /// `x` must fit.
    #[inline]
    pub fn insert(&mut self, x: i32) {
        let bit = (x - XS.start) as usize;
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    /// Returns those that it lacked.
    #[inline]
    pub fn add_all(&mut self, positions: Self) -> Self {
        positions & !std::mem::replace(self, *self | positions)
    }

    #[inline]
    pub fn contains(&self, x: i32) -> bool {
        let bit = x.wrapping_sub(XS.start) as u32 as usize;
        self.0.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 != 0)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        let [a, b, c, d, e, f] = self.0;
        a | b | c | d | e | f == 0
    }

    /// The positions whose entry in `row`, which has one for each that fits, is no more than `most`.
    #[inline]
    pub fn where_at_most(&self, row: &[u16], most: u16) -> Self {
        // The comparison is of signed numbers, so both sides are shifted.
        let signed = |value: u16| (value ^ 0x8000) as i16;
        let eight = |values: &[u16]| {
            let values = i16x8::from_array(std::array::from_fn(|index| signed(values[index])));
            u64::from(values.simd_gt(i16x8::splat(signed(most))).to_bitmask())
        };
        Self(std::array::from_fn(|word| match self.0[word] {
            0 => 0,
            bits => {
                bits & !row[word * 64..][..64].chunks_exact(8).rev().fold(0, |far, values| far << 8 | eight(values))
            }
        }))
    }

    /// Calls `visit` with each unbroken stretch of the set within a word, counted from the first position that fits.
    #[inline]
    pub fn for_each_run(&self, mut visit: impl FnMut(Range<usize>)) {
        for (word, mut bits) in self.0.into_iter().enumerate() {
            while bits != 0 {
                let first = bits.trailing_zeros();
                let end = first + (bits >> first).trailing_ones();
                visit(word * 64 + first as usize..word * 64 + end as usize);
                bits &= u64::MAX.unbounded_shl(end);
            }
        }
    }

    /// The positions that are in the set while the one before is not, and the other way round.
    #[inline]
    pub fn edges(self) -> Self {
        let before = self.moved(1);
        (self | before) & !(self & before)
    }

    #[inline]
    pub fn first(&self) -> Option<i32> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(XS.start + 64 * word as i32 + self.0[word].trailing_zeros() as i32)
    }

    /// The positions from `x` up to the next one in the set.
    #[inline]
    pub fn stretch_from(self, x: i32) -> Self {
        Self::span(x..(self & Self::span(x + 1..XS.end)).first().unwrap_or(XS.end))
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Every position moved by `dx`. What no longer fits is lost.
    #[inline(always)]
    pub fn moved(&self, dx: i32) -> Self {
        let (words, mut moved) = (&self.0, [0; WORDS]);
        for i in 0..WORDS {
            moved[i] = match dx {
                0 => words[i],
                1..64 => words[i] << dx | if i > 0 { words[i - 1] >> (64 - dx) } else { 0 },
                -63..0 => words[i] >> -dx | if i + 1 < WORDS { words[i + 1] << (64 + dx) } else { 0 },
                _ => return self.moved_far(dx),
            };
        }
        Self(moved)
    }

    #[cold]
    fn moved_far(&self, dx: i32) -> Self {
        Self(std::array::from_fn(|i| self.0.get((i as i32 - dx / 64) as usize).copied().unwrap_or(0))).moved(dx % 64)
    }

    /// Every position that is up to `dx` from one in the set, in the direction of its sign.
    #[inline]
    pub fn smeared(mut self, dx: i32) -> Self {
        for step in doublings(dx.abs()) {
            self |= self.moved(step * dx.signum());
        }
        self
    }

    /// Every position within `reach` of one in the set.
    #[inline(always)]
    pub fn widened(mut self, reach: i32) -> Self {
        for step in doublings(reach) {
            self |= self.moved(step) | self.moved(-step);
        }
        self
    }
}

/// Steps that add up to `reach`, each small enough that spreading by them in turn leaves no gaps.
#[inline]
pub(crate) fn doublings(reach: i32) -> impl Iterator<Item = i32> {
    let mut covered = 0;
    std::iter::from_fn(move || {
        let step = (covered + 1).min(reach - covered);
        covered += step;
        (step > 0).then_some(step)
    })
}

macro_rules! bitwise {
    ($operator:ident $method:ident, $assign:ident $assign_method:ident) => {
        impl $operator for XSet {
            type Output = Self;
            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for word in 0..WORDS {
                    self.0[word].$assign_method(other.0[word]);
                }
                self
            }
        }

        impl $assign for XSet {
            #[inline]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}
bitwise!(BitAnd bitand, BitAndAssign bitand_assign);
bitwise!(BitOr bitor, BitOrAssign bitor_assign);

impl Not for XSet {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        let [a, b, c, d, e, f] = self.0;
        Self([!a, !b, !c, !d, !e, !f])
    }
}

/// Sets under small numbers, cleared in time that depends only on how many are in use.
#[derive(Debug, Default)]
pub(crate) struct SparseSets {
    /// One more than each number's place in `entries`; 0 if it has none.
    places: Vec<u32>,
    entries: Vec<(u16, XSet)>,
}

impl SparseSets {
    #[inline(always)]
    pub fn add(&mut self, number: u16, set: XSet) {
        let place = self.places.get(usize::from(number)).copied().filter(|&place| place > 0);
        let place = place.unwrap_or_else(|| self.open(number));
        self.entries[place as usize - 1].1 |= set;
    }

    fn open(&mut self, number: u16) -> u32 {
        self.places.resize(self.places.len().max(usize::from(number) + 1), 0);
        self.entries.push((number, XSet::EMPTY));
        self.places[usize::from(number)] = self.entries.len() as u32;
        self.entries.len() as u32
    }

    #[inline]
    pub fn get(&self, number: u16) -> Option<&XSet> {
        self.entries.get((*self.places.get(usize::from(number))? as usize).wrapping_sub(1)).map(|(_, set)| set)
    }

    #[inline]
    pub fn entries(&self) -> &[(u16, XSet)] {
        &self.entries
    }

    pub fn clear(&mut self) {
        self.entries.drain(..).for_each(|(number, _)| self.places[usize::from(number)] = 0);
    }
}
