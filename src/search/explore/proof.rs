//! Proves what cannot be reached, by flooding the level with a player who can do more than the real one.
//!
//! That player meets no enemy, falls at any speed, steers freely, and can flip anywhere near a surface or a gravity
//! line. They also keep the game's one way through walls: whoever arrives inside one is moved up or down through it.
//! Each real frame is one of their moves, so what they cannot touch, nobody can. A property test holds this to the
//! game. The flood gives no answer once it comes to something that it does not cover.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::chart::{SQUARE, corner_of, square_of, squares_of};
use super::ground::{AREA, Ground, Positions, index};
use crate::base::geometry::{Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos};
use crate::game::edges::{IN_ROOM, Wrap};
use crate::game::level::thing::{Destination, Mount, Thing};
use crate::game::{Rules, State};

/// The most squares that one frame moves the player across, and up or down.
const STRIDE: Point = Point::new(2, 3);
/// How far speed that is left over from a warp carries the player against gravity. No wall is this thin.
const COAST: i32 = 6;
/// The corners of the squares that no edge acts on.
const CLEAR_OF_EDGES: Rect = Rect::spanning(0, 0, 300, 220);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mode {
    Falling,
    Rising,
    /// Just arrived, so that gravity and speed may be anything.
    Loose,
    InWall,
}

/// All that the flood came to.
#[derive(Debug, Default)]
pub(crate) struct Reach {
    /// Things, by their room and their place among its things.
    pub touched: BTreeSet<(RoomPos, usize)>,
    seen: FxHashMap<RoomPos, FixedBitSet>,
}

impl Reach {
    pub fn enters(&self, room: RoomPos) -> bool {
        self.seen.contains_key(&room)
    }
}

#[derive(Debug)]
pub(crate) struct Prover {
    rules: Arc<Rules>,
    grounds: FxHashMap<RoomPos, Option<Arc<Ground>>>,
}

struct Flood<'a> {
    prover: &'a mut Prover,
    /// Says of each thing that is touched whether the flood may go on.
    goes_on: &'a mut dyn FnMut(RoomPos, &Thing) -> bool,
    reach: Reach,
    pending: VecDeque<(RoomPos, Point, Mode)>,
}

impl Prover {
    pub fn new(rules: Arc<Rules>) -> Self {
        Self { rules, grounds: FxHashMap::default() }
    }

    /// All that can be touched from the start of a run or from a respawn. `None` if the flood comes to what it does
    /// not cover, or if `goes_on` returns false, as it must for a script that may move the player or change a room.
    pub fn reach(&mut self, from: &State, mut goes_on: impl FnMut(RoomPos, &Thing) -> bool) -> Option<Reach> {
        (!self.rules.level.modes.main_game).then_some(())?;
        let (player, scene) = (&from.player, &from.world.scene);
        let mut flood =
            Flood { prover: self, goes_on: &mut goes_on, reach: Reach::default(), pending: VecDeque::new() };
        let is_at_rest = (player.vx, player.vy) == (0.0, 0.0);
        flood.place(scene.room, player.at, if is_at_rest { Mode::of(player.flipped) } else { Mode::Loose })?;
        flood.place(scene.respawn.room, scene.respawn.at, Mode::of(scene.respawn.flipped))?;
        while let Some((room, square, mode)) = flood.pending.pop_front() {
            flood.spread(room, square, mode)?;
        }
        Some(flood.reach)
    }

    fn ground(&mut self, room: RoomPos) -> Option<Arc<Ground>> {
        self.grounds.entry(room).or_insert_with(|| Ground::new(&self.rules, room).map(Arc::new)).clone()
    }
}

impl Mode {
    fn of(flipped: bool) -> Self {
        if flipped { Self::Rising } else { Self::Falling }
    }
}

/// What the room's edges can do to a player in a square: by how many rooms and squares they can be moved.
fn crossings(ground: &Ground, at: Point) -> Vec<(Point, Point)> {
    // At a corner, the room above or below may decide whether the player also leaves sideways.
    let is_corner = !squares_of(IN_ROOM).grown(AREA.w, 0).holds(at) && ground.may_leave[1];
    let along = |first: i32, inside: Range<i32>, size: i32, wrap: Wrap, may_wrap: bool, may_leave: bool| {
        let ways = [first, first + SQUARE - 1].into_iter().flat_map(|position| {
            let rooms = i32::from(position >= inside.end) - i32::from(position < inside.start);
            [may_wrap.then_some((0, wrap.apply(position) - position)), may_leave.then_some((rooms, -rooms * size))]
        });
        ways.flatten().map(|(rooms, pixels)| (rooms, pixels / SQUARE)).collect::<BTreeSet<_>>()
    };
    let Point { x, y } = corner_of(at);
    let mut across = along(x, IN_ROOM.x..IN_ROOM.right(), ROOM_WIDTH, Wrap::X, ground.may_wrap[0], ground.may_leave[0]);
    across.extend(is_corner.then_some((0, 0)));
    let down = along(y, IN_ROOM.y..IN_ROOM.bottom(), ROOM_HEIGHT, Wrap::Y, ground.may_wrap[1], ground.may_leave[1]);
    across.iter().flat_map(|x| down.iter().map(|y| (Point::new(x.0, y.0), Point::new(x.1, y.1)))).collect()
}

impl Flood<'_> {
    /// Whether this is the first time.
    fn visit(&mut self, room: RoomPos, square: Point, layer: usize) -> bool {
        let seen =
            self.reach.seen.entry(room).or_insert_with(|| FixedBitSet::with_capacity(8 * (AREA.w * AREA.h) as usize));
        !seen.put(8 * index(square) + layer)
    }

    fn push(&mut self, room: RoomPos, square: Point, mode: Mode) {
        if self.visit(room, square, mode as usize) {
            self.pending.push_back((room, square, mode));
        }
    }

    fn place(&mut self, room: RoomPos, at: Point, mode: Mode) -> Option<()> {
        let (square, within) = (square_of(at), at - corner_of(square_of(at)));
        self.arrive(room, square, 1 << (within.y * SQUARE + within.x), mode)
    }

    /// The player is put at some positions of a square, whatever is there.
    fn arrive(&mut self, room: RoomPos, square: Point, positions: Positions, mode: Mode) -> Option<()> {
        let there = self.prover.ground(room).filter(|_| AREA.holds(square))?.at(square);
        self.push(room, square, if there.solid & positions != 0 { Mode::InWall } else { mode });
        Some(())
    }

    /// Every way that one frame can go from a square.
    fn spread(&mut self, room: RoomPos, from: Point, mode: Mode) -> Option<()> {
        let ground = self.prover.ground(room)?;
        let heights = match mode {
            Mode::Falling => 0..=STRIDE.y,
            Mode::Rising => -STRIDE.y..=0,
            Mode::Loose | Mode::InWall => -COAST..=COAST,
        };
        for across in (-STRIDE.x..=STRIDE.x).map(|dx| from + Point::new(dx, 0)) {
            // The game moves across first, so only the columns that are free there go on.
            let free = ground.at(across).free | if across == from && mode == Mode::InWall { Positions::MAX } else { 0 };
            let columns = ((free | free >> 4 | free >> 8 | free >> 12) & 0xf) * 0x1111;
            for to in heights.clone().map(|dy| across + Point::new(0, dy)) {
                let positions = ground.at(to).free & columns;
                let modes = match mode {
                    Mode::Falling | Mode::Rising => &[mode][..],
                    Mode::Loose | Mode::InWall => &[Mode::Falling, Mode::Rising],
                };
                for &mode in modes.iter().filter(|_| positions != 0) {
                    self.land(&ground, room, to, positions, mode)?;
                }
                // The lift out of a wall comes after the move, and can end in another wall.
                let may_be_stuck = mode == Mode::InWall && across == from && (to.y - from.y).abs() <= 1;
                if may_be_stuck && ground.at(to).solid != 0 {
                    self.land(&ground, room, to, ground.at(to).solid, Mode::InWall)?;
                }
            }
        }
        Some(())
    }

    /// A frame's move ends here: things are touched, and then the room's edges act.
    fn land(&mut self, ground: &Ground, room: RoomPos, at: Point, positions: Positions, mode: Mode) -> Option<()> {
        const TOUCHED: usize = 4;
        if self.visit(room, at, TOUCHED) {
            for &(thing, _) in ground.things.iter().filter(|(_, squares)| squares.holds(at)) {
                self.touch(room, thing)?;
            }
        }
        let square = ground.at(at);
        let may_flip = mode != Mode::InWall && square.flips[usize::from(mode == Mode::Rising)];
        let lives = square.is_safe || mode == Mode::InWall;
        let moved = if may_flip || mode == Mode::InWall { Mode::Loose } else { mode };
        let is_clear_of_edges = CLEAR_OF_EDGES.holds(corner_of(at));
        for (rooms, by) in if is_clear_of_edges { Vec::new() } else { crossings(ground, at) } {
            if by != Point::default() {
                let next = self.prover.rules.level.arrival(room, room.step(rooms.x, rooms.y));
                self.arrive(next, at + by, positions, moved)?;
            }
        }
        // A square at an edge can hold positions that stay as well as those that go.
        if lives && (is_clear_of_edges || crossings(ground, at).contains(&Default::default())) {
            self.push(room, at, mode);
            if may_flip {
                self.push(room, at, Mode::of(mode == Mode::Falling));
            }
        }
        Some(())
    }

    fn touch(&mut self, room: RoomPos, index: usize) -> Option<()> {
        let rules = self.prover.rules.clone();
        let thing = &rules.level.room(room)?.things[index];
        if !self.reach.touched.insert((room, index)) {
            return Some(());
        }
        (self.goes_on)(room, thing).then_some(())?;
        match *thing {
            Thing::WarpToken { to: Destination::Point(next, at), .. } => {
                self.place(rules.level.arrival(room, next), at, Mode::Loose)
            }
            // Engines stand the player at one of two heights.
            Thing::Checkpoint { at, mount: Some(mount), .. } => {
                let (heights, mode) =
                    if mount == Mount::Floor { ([7, 8], Mode::Falling) } else { ([1, 2], Mode::Rising) };
                heights.into_iter().try_for_each(|height| self.place(room, at - Point::new(4, height), mode))
            }
            _ => Some(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::testing::{any_arena, any_keys, cases};

    proptest! {
        #![proptest_config(cases(32))]

        #[test]
        fn the_flood_covers_every_place_that_play_comes_to(mut arena in any_arena(), keys in prop::collection::vec(any_keys(300, 9), 12)) {
            arena.text = arena.text.lines().filter(|line| !line.starts_with("platform") && !line.starts_with("conveyor")).map(|line| format!("{line}\n")).collect();
            let (rules, start) = arena.play();
            let rules = Arc::new(rules);
            let reach = Prover::new(rules.clone()).reach(&start, |_, _| true);
            prop_assume!(reach.is_some());
            let reach = reach.unwrap();
            for keys in keys {
                let mut state = start.clone();
                for (frame, &pressed) in keys.iter().enumerate() {
                    let step = rules.step(&mut state, pressed);
                    let place = 8 * index(square_of(state.player.at));
                    let modes = [Mode::of(state.player.flipped), Mode::Loose, Mode::InWall];
                    let is_covered = modes.iter().any(|&mode| reach.seen[&state.world.scene.room][place + mode as usize]);
                    prop_assert!(is_covered || state.player.is_dead() || step.event.is_some(), "frame {frame}: {:?}", state.player);
                }
            }
        }
    }
}
