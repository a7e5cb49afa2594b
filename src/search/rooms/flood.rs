//! The forward flood within one room, for a player who meets no enemy and takes any sideways speed.

use std::sync::Arc;

use super::edges::after_exits;
use super::layout::{Layout, landing};
use super::moves::{ByPhase, Phases, Wavefront, rows_by_phase};
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::body::TOP_SPEED;
use crate::game::edges::CLEAR_OF_WRAPS;
use crate::game::level::Level;
use crate::game::motion::UNSTICK;
use crate::game::player::Player;
use crate::search::core::xset::{NO_ROWS, Rows, XSet, YS, add, meets, row_at, row_of, rows_in};

/// Positions at one height that come into a room, or back into it.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub room: RoomPos,
    pub phase: usize,
    pub y: i32,
    pub positions: XSet,
    /// Their last vertical move ended at some other height, to which a carrier would take them back.
    pub has_changed_height: bool,
}

impl Arrival {
    /// Players who are like this one but for their positions.
    pub fn of(room: RoomPos, player: &Player, phase: usize, positions: XSet) -> Self {
        let has_changed_height = (player.aim_y - player.at.y).abs() > TOP_SPEED.y + UNSTICK;
        Self { room, phase, y: player.at.y, positions, has_changed_height }
    }

    /// Those that put the player anywhere in an area, whatever is there.
    pub fn all_over(room: RoomPos, area: Rect, phase: usize, has_changed_height: bool) -> impl Iterator<Item = Self> {
        let positions = XSet::span(area.x..area.right());
        rows_in(area).map(move |row| Self { room, phase, y: YS.start + row as i32, positions, has_changed_height })
    }
}

/// The flood within one room.
pub(crate) struct RoomFlood {
    pub layout: Arc<Layout>,
    phases: Phases,
    /// Only walls hold the player, who may also have been put back at any position.
    is_free: bool,
    front: Wavefront,
    /// Every position at which a move has ended, even on spikes or past an edge.
    pub visited: Box<Rows>,
}

impl RoomFlood {
    pub fn new(layout: Arc<Layout>, phases: Phases, is_free: bool) -> Self {
        Self { layout, phases, is_free, front: Wavefront::new(phases), visited: Box::new(NO_ROWS) }
    }

    /// About what one takes, with its layout.
    pub fn bytes(phases: Phases) -> usize {
        (2 * phases.0 + 10) * size_of::<Rows>()
    }

    /// All of one room that a player who could fly would come to from a position. It is a cheap guide.
    pub fn flying_from(level: &Level, room: RoomPos, layout: Arc<Layout>, at: Point) -> Self {
        let mut flood = Self::new(layout, Phases::ONE, false);
        flood.arrive(Arrival { room, phase: 0, y: at.y, positions: XSet::only(at.x), has_changed_height: false });
        while flood.step(level, room, drop) {}
        flood
    }

    /// Goes on in a layout with fewer walls. A player may have waited for that wherever the flood has been.
    pub fn change_layout(&mut self, layout: Arc<Layout>) {
        self.layout = layout;
        let Wavefront { reached, fresh } = &mut self.front;
        reached.iter().zip(fresh).for_each(|(reached, fresh)| add(fresh, reached, |_| XSet::ALL));
    }

    /// Whoever is put inside something is lifted through it, either way, as far as any spikes. The moves follow that
    /// through walls, so it is done at once from the first block that may give way.
    pub fn arrive(&mut self, arrival: Arrival) {
        self.arrive_unstuck(arrival);
        let (Layout { maybe_stuck, spikes, may_give_way: Some(may_give_way), .. }, row) =
            (&*self.layout, row_at(arrival.y))
        else {
            return;
        };
        for step in [-1, 1] {
            let (mut stuck, mut lifted, mut last) = (arrival.positions & maybe_stuck[row], XSet::EMPTY, row);
            while !stuck.is_empty()
                && let Some(next) = last.checked_add_signed(step).filter(|&next| next < NO_ROWS.len())
            {
                lifted |= stuck & may_give_way[last];
                self.front.add(self.phases.freest(), next, stuck & lifted);
                let may_die = !self.is_free && next.abs_diff(row) > UNSTICK as usize;
                stuck &= maybe_stuck[next] & if may_die { !spikes[next] } else { XSet::ALL };
                last = next;
            }
        }
    }

    /// For players who are known to be inside nothing.
    pub fn arrive_unstuck(&mut self, Arrival { phase, y, positions, has_changed_height, .. }: Arrival) {
        let (layout, row, freest) = (&self.layout, row_at(y), self.phases.freest());
        self.visited[row] |= positions;
        self.front.add(phase.min(freest), row, positions);
        if let Some((_, reach)) = layout.carries.first().filter(|_| has_changed_height) {
            let carried = (positions & layout.may_carry(y)).widened(reach.x);
            for row in (0..NO_ROWS.len()).filter(|_| !carried.is_empty()) {
                self.front.add(freest, row, carried & layout.free[row]);
            }
        }
    }

    /// The [`landing`] of each token that it has touched.
    pub fn landings(&self) -> impl Iterator<Item = (RoomPos, Rect)> + '_ {
        self.layout.tokens.iter().filter(|(area, _)| meets(&self.visited, *area)).filter_map(|(_, to)| landing(*to))
    }

    /// Floods for one frame, and hands `leave` all that goes to other rooms. Returns false if nothing was new.
    pub fn step(&mut self, level: &Level, room: RoomPos, leave: impl FnMut(Arrival)) -> bool {
        let Some(starts) = self.front.take_fresh() else { return false };
        self.end_moves(level, room, &self.phases.after(&self.layout, &starts), leave);
        true
    }

    /// Takes the positions at which a move has ended through the spikes and the edges.
    pub fn end_moves(&mut self, level: &Level, room: RoomPos, ends: &ByPhase, mut leave: impl FnMut(Arrival)) {
        let layout = self.layout.clone();
        for (phase, row, positions) in rows_by_phase(ends) {
            self.visited[row] |= positions;
            let (from, is_free) = (YS.start + row as i32, self.is_free);
            let alive = if is_free { positions } else { positions & !layout.spikes[row] };
            // Most positions are far from any edge.
            let inland = if is_free { XSet::EMPTY } else { alive & row_of(&[CLEAR_OF_WRAPS], from) };
            self.front.add(phase, row, inland);
            if alive == inland {
                continue;
            }
            after_exits(level, (room, &layout), (from, alive & !inland), |next, y, positions| {
                let arrival = Arrival { room: next, phase, y, positions, has_changed_height: y != from || is_free };
                if next == room && !arrival.has_changed_height && (positions & !alive).is_empty() {
                    self.front.add(phase, row, positions);
                } else if !positions.is_empty() {
                    if next == room { self.arrive(arrival) } else { leave(arrival) }
                }
            });
        }
    }
}
