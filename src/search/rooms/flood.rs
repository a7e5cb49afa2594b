//! The forward flood within one room, for a player who meets no enemy and takes any sideways speed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::edges::after_exits;
use super::layout::{COVERED, Layout, landing};
use super::moves::{ByPhase, Phases, Wavefront, after_any_move, rows_by_phase};
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::body::TOP_SPEED;
use crate::game::edges::{CLEAR_OF_WRAPS, IN_ROOM, Wrap};
use crate::game::level::Level;
use crate::game::motion::UNSTICK;
use crate::game::player::Player;
use crate::search::core::xset::{NO_ROWS, Rows, XSet, YS, add, filled, meets, row_at, row_of, rows_in};

/// The furthest that a player's own move and the lift after it take them up or down.
const MOVE_Y: i32 = TOP_SPEED.y + UNSTICK;

/// The height at which a player's last vertical move aimed. A carry repeats that move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aim {
    Here,
    /// The move ended at this height, and may have been blocked or lifted.
    Near(i32),
    Anywhere,
}

impl Aim {
    pub fn of(player: &Player) -> Self {
        if (player.aim_y - player.at.y).abs() > MOVE_Y { Self::Near(player.aim_y) } else { Self::Here }
    }
}

/// Positions at one height that come into a room, or back into it.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub room: RoomPos,
    pub phase: usize,
    pub y: i32,
    pub positions: XSet,
    pub aim: Aim,
}

impl Arrival {
    /// Players who are like this one but for their positions.
    pub fn of(room: RoomPos, player: &Player, phase: usize, positions: XSet) -> Self {
        Self { room, phase, y: player.at.y, positions, aim: Aim::of(player) }
    }

    /// Those that put the player anywhere in an area, whatever is there.
    pub fn all_over(room: RoomPos, area: Rect, phase: usize, aim: Aim) -> impl Iterator<Item = Self> {
        let positions = XSet::span(area.x..area.right());
        rows_in(area).map(move |row| Self { room, phase, y: YS.start + row as i32, positions, aim })
    }
}

/// The flood within one room.
pub(crate) struct RoomFlood {
    pub layout: Arc<Layout>,
    phases: Phases,
    /// Only walls hold the player, who may also have been put back at any position.
    is_free: bool,
    /// The positions at which a player is sure to have touched a warp token, if the flood stops at those.
    pub in_tokens: Vec<Rect>,
    front: Wavefront,
    /// Every position at which a move has ended, even on spikes or past an edge.
    pub visited: Box<Rows>,
    /// By height, the ends of moves off the tables, where nothing is solid, and the new ones among them.
    far_out: BTreeMap<i32, XSet>,
    fresh_far_out: BTreeMap<i32, XSet>,
}

impl RoomFlood {
    pub fn new(layout: Arc<Layout>, phases: Phases, is_free: bool) -> Self {
        let ((in_tokens, far_out, fresh_far_out), visited) = (Default::default(), Box::new(NO_ROWS));
        Self { layout, phases, is_free, in_tokens, front: Wavefront::new(phases), visited, far_out, fresh_far_out }
    }

    /// About what one takes, with its layout.
    pub fn bytes(phases: Phases) -> usize {
        (2 * phases.0 + 10) * size_of::<Rows>()
    }

    /// All of one room that a player who could fly would come to from a position. It is a cheap guide.
    pub fn flying_from(level: &Level, room: RoomPos, layout: Arc<Layout>, at: Point) -> Self {
        let mut flood = Self::new(layout, Phases::ONE, false);
        flood.arrive(Arrival { room, phase: 0, y: at.y, positions: XSet::only(at.x), aim: Aim::Here });
        while flood.step(level, room, drop) {}
        flood
    }

    /// The rooms in which carries may take a player off the tables, wherever among all these rooms they start. Each carry at
    /// an edge repeats the move that crossed it, so each crosses further than the last.
    pub fn rooms_with_far_carries(level: &Level, layouts: &BTreeMap<RoomPos, Layout>) -> Vec<RoomPos> {
        let has_carriers = |room: RoomPos| layouts.get(&room).is_some_and(|layout| !layout.carries.is_empty());
        let steps = || Rect::new(-1, -1, 3, 3).points();
        let matters = |room: RoomPos| steps().any(|step| has_carriers(level.arrival(room, room.step(step.x, step.y))));
        let everywhere = |(&room, layout): (&RoomPos, &Layout)| {
            let mut flood = Self::new(Arc::new(layout.clone()), Phases::ONE, false);
            let top = if layout.wraps.1.may { Wrap::Y.first } else { IN_ROOM.y };
            let bottom = if layout.wraps.1.may_not { IN_ROOM.bottom() } else { Wrap::Y.last + 1 };
            (top..bottom).for_each(|y| _ = flood.front.add(0, row_at(y), XSet::span(COVERED.x..COVERED.right())));
            (room, flood)
        };
        let mut floods: BTreeMap<_, _> = layouts.iter().filter(|(room, _)| matters(**room)).map(everywhere).collect();
        let mut arrivals = Vec::new();
        while floods.iter_mut().fold(false, |any, (&room, it)| it.step(level, room, |it| arrivals.push(it)) | any) {
            arrivals.drain(..).for_each(|it| _ = floods.get_mut(&it.room).map(|flood| flood.arrive(it)));
        }
        floods.into_iter().filter(|(_, flood)| !flood.far_out.is_empty()).map(|(room, _)| room).collect()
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
        if !YS.contains(&arrival.y) {
            return self.go_far_out(arrival.y, arrival.positions);
        }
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
    pub fn arrive_unstuck(&mut self, Arrival { phase, y, positions, aim, .. }: Arrival) {
        let (row, freest) = (row_at(y), self.phases.freest());
        self.visited[row] |= positions;
        self.front.add(phase.min(freest), row, positions);
        let aims = match aim {
            Aim::Here => return,
            // A move that is blocked aims a pixel away at most.
            Aim::Near(y) => y - UNSTICK - 1..=y + UNSTICK + 1,
            Aim::Anywhere => YS.start..=YS.end - 1,
        };
        let Some(&(_, reach)) = self.layout.carries.first() else { return };
        let carried = (positions & self.layout.may_carry(y)).widened(reach.x);
        for y in aims.filter(|_| !carried.is_empty()) {
            let carried = carried & if YS.contains(&y) { self.layout.free[row_at(y)] } else { XSet::ALL };
            YS.contains(&y).then(|| self.front.add(freest, row_at(y), carried));
            self.go_far_out(y, carried);
        }
    }

    /// Adds the ends of a move that starts off the tables or leaves them.
    fn go_far_out(&mut self, from: i32, starts: XSet) {
        let ends = starts.widened(TOP_SPEED.x);
        for y in (from - MOVE_Y..=from + MOVE_Y).filter(|y| !(ends.is_empty() || YS.contains(y) && YS.contains(&from)))
        {
            let new = self.far_out.entry(y).or_default().add_all(ends);
            if !new.is_empty() {
                *self.fresh_far_out.entry(y).or_default() |= new;
            }
        }
    }

    /// The [`landing`] of each token that it has touched.
    pub fn landings(&self) -> impl Iterator<Item = (RoomPos, Rect)> + '_ {
        self.layout.tokens.iter().filter(|(area, _)| meets(&self.visited, *area)).filter_map(|(_, to)| landing(*to))
    }

    /// Floods for one frame, and hands `leave` all that goes to other rooms. Returns false if nothing was new.
    pub fn step(&mut self, level: &Level, room: RoomPos, mut leave: impl FnMut(Arrival)) -> bool {
        let (starts, far_out) = (self.front.take_fresh(), std::mem::take(&mut self.fresh_far_out));
        for (&y, &ends) in &far_out {
            self.cross_edges(level, room, (self.phases.freest(), y, ends), &mut leave);
        }
        let ends = starts.map(|starts| self.phases.after(&self.layout, &starts));
        ends.inspect(|ends| self.end_moves(level, room, ends, leave)).is_some() || !far_out.is_empty()
    }

    /// Takes the positions at which a move has ended through the spikes and the edges.
    pub fn end_moves(&mut self, level: &Level, room: RoomPos, ends: &ByPhase, mut leave: impl FnMut(Arrival)) {
        let (layout, mut warping) = (self.layout.clone(), None);
        for (phase, row, positions) in rows_by_phase(ends) {
            self.visited[row] |= positions;
            let (from, is_free) = (YS.start + row as i32, self.is_free);
            let alive = if is_free { positions } else { positions & !layout.spikes[row] };
            // Most positions are far from any edge.
            let inland = if is_free { XSet::EMPTY } else { alive & row_of(&[CLEAR_OF_WRAPS], from) };
            let in_tokens = inland & row_of(&self.in_tokens, from);
            self.front.add(phase, row, inland & !in_tokens);
            if !in_tokens.is_empty() {
                warping.get_or_insert_with(|| Box::new(NO_ROWS))[row] |= in_tokens;
            }
            if alive != inland {
                self.cross_edges(level, room, (phase, from, alive & !inland), &mut leave);
            }
        }
        // A token acts after one more move, on which the player may still touch something.
        if let Some(warping) = warping {
            filled(&after_any_move(&layout, &warping)).for_each(|(row, ends)| self.visited[row] |= ends);
        }
    }

    fn cross_edges(&mut self, level: &Level, room: RoomPos, ends: (usize, i32, XSet), leave: &mut impl FnMut(Arrival)) {
        let (phase, from, ends) = ends;
        let wrapping = self.layout.wrapping_at(from, self.phases.heading(phase));
        after_exits(level, (room, wrapping), (from, ends), |next, y, positions| {
            let aim = if y == from { Aim::Here } else { Aim::Near(from) };
            let arrival =
                Arrival { room: next, phase, y, positions, aim: if self.is_free { Aim::Anywhere } else { aim } };
            if next == room && arrival.aim == Aim::Here && (positions & !ends).is_empty() {
                self.front.add(phase, row_at(y), positions);
            } else if !positions.is_empty() {
                if next == room { self.arrive(arrival) } else { leave(arrival) }
            }
        });
    }
}
