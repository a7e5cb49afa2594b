//! Steers random play towards a lead.

use super::chart::{Chart, square_of};
use crate::base::geometry::Point;
use crate::game::keys::Keys;
use crate::game::player::Player;

/// The way to a lead: a chart, and each node's distance on it.
#[derive(Clone, Copy)]
pub(super) struct Bearing<'a> {
    pub chart: &'a Chart,
    pub distances: &'a [u16],
}

impl Bearing<'_> {
    fn distance(self, square: Point, flipped: bool) -> u16 {
        self.distances[self.chart.node(square, flipped) as usize]
    }

    /// The keys that lead along it.
    pub fn keys(self, player: &Player) -> Keys {
        let square = square_of(player.at);
        let ways = [(0, Keys::NONE), (-1, Keys::LEFT), (1, Keys::RIGHT)].into_iter();
        let best = ways.min_by_key(|(dx, _)| self.distance(square + Point::new(*dx, 0), player.flipped));
        let flips = self.distance(square, !player.flipped) < self.distance(square, player.flipped);
        best.map_or(Keys::NONE, |(_, keys)| keys).with(Keys::FLIP, flips)
    }
}
