//! The rectangles that are not tiles: the solid parts of platforms, and triggers.
//!
//! The game keeps them in one list and finds them again by their corner, not by their owner. Levels rely on
//! what follows from that: a platform that passes another's corner takes its solidity away, and one that passes
//! 0,0 wipes out all spikes, one-way tiles and triggers, whose corners the game never records.

use super::physics::{Physics, Switch};
use crate::base::geometry::{Point, Rect};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Solid,
    /// The index of a trigger among the room's things.
    Trigger(u16),
    /// The same for the reach of a terminal.
    Terminal(u16),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Slot {
    rect: Rect,
    purpose: Purpose,
    /// Whether the game knows the corner. If not, it files the block under 0,0.
    is_anchored: bool,
    is_live: bool,
}

impl Slot {
    fn anchor(&self) -> Point {
        if self.is_anchored { self.rect.corner() } else { Point::default() }
    }
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct BlockList {
    slots: Vec<Slot>,
    pub is_wiped: bool,
}

impl Clone for BlockList {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), is_wiped: self.is_wiped }
    }

    fn clone_from(&mut self, source: &Self) {
        self.slots.clone_from(&source.slots);
        self.is_wiped = source.is_wiped;
    }
}

impl BlockList {
    /// Fills the first free slot.
    pub fn create(&mut self, rect: Rect, purpose: Purpose, physics: Physics) {
        let is_live = (rect.w, rect.h) != (0, 0) || !physics.has(Switch::EmptyBoxesNeverTouch);
        let slot = Slot { rect, purpose, is_anchored: purpose == Purpose::Solid, is_live };
        match self.slots.iter_mut().find(|slot| !slot.is_live) {
            Some(free) => *free = slot,
            None => self.slots.push(slot),
        }
    }

    pub fn remove_at(&mut self, corner: Point) {
        self.is_wiped |= corner == Point::default();
        self.slots.iter_mut().filter(|slot| slot.anchor() == corner).for_each(|slot| slot.is_live = false);
    }

    pub fn remove_all(&mut self) {
        self.slots.clear();
        self.is_wiped = true;
    }

    pub fn remove_trigger(&mut self, thing: u16) {
        self.slots
            .iter_mut()
            .filter(|slot| slot.purpose == Purpose::Trigger(thing) || slot.purpose == Purpose::Terminal(thing))
            .for_each(|slot| slot.is_live = false);
    }

    /// Revives the first block filed under `from`, whatever it was, at a new place.
    pub fn relocate(&mut self, from: Point, rect: Rect) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.anchor() == from) {
            *slot = Slot { rect, is_anchored: true, is_live: true, ..*slot };
        }
    }

    /// Whether each of these corners has a solid block of its own to revive.
    pub fn has_one_at_each(&self, corners: impl Iterator<Item = Point> + Clone) -> bool {
        let filed =
            |corner| self.slots.iter().filter(|slot| slot.purpose == Purpose::Solid && slot.anchor() == corner).count();
        corners.clone().all(|corner| filed(corner) >= corners.clone().filter(|other| *other == corner).count())
    }

    pub fn solids(&self) -> impl Iterator<Item = Rect> + Clone + '_ {
        self.slots.iter().filter(|slot| slot.is_live && slot.purpose == Purpose::Solid).map(|slot| slot.rect)
    }

    /// The live triggers, with the index of each one's thing.
    pub fn triggers(&self) -> impl Iterator<Item = (Rect, u16)> + '_ {
        self.slots.iter().filter_map(|slot| match slot.purpose {
            Purpose::Trigger(thing) if slot.is_live => Some((slot.rect, thing)),
            _ => None,
        })
    }

    pub fn terminals(&self) -> impl Iterator<Item = (Rect, u16)> + '_ {
        self.slots.iter().filter_map(|slot| match slot.purpose {
            Purpose::Terminal(thing) if slot.is_live => Some((slot.rect, thing)),
            _ => None,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn first_solid_touching(&self, rect: Rect) -> Option<Rect> {
        self.solids().find(|solid| solid.overlaps(rect))
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }
}
