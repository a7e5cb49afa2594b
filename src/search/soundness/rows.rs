//! Holds a room's rows of walls and spikes to the simulator's own tests.

use proptest::prelude::*;

use super::worlds::{HAZARD, any_world_with, play};
use crate::base::geometry::{PLAYER_BOX, Point};
use crate::game::testing::cases;
use crate::search::core::xset::{XSet, YS, row_at};

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn a_rooms_rows_hold_just_the_positions_that_touch_a_wall_or_a_spike(world in any_world_with(&[HAZARD; 2])) {
        let (tables, start) = play(&world);
        let (stage, terrain) = (tables.loaded.stage(start.world.scene.stage), tables.terrain(start.world.scene.stage, false, 0));
        for y in YS {
            let player = |x| PLAYER_BOX.moved(Point::new(x, y));
            prop_assert_eq!(terrain.walls[row_at(y)], XSet::from_fn(|x| stage.walls(false).touch(player(x))), "at {}", y);
            prop_assert_eq!(terrain.spikes[row_at(y)], XSet::from_fn(|x| stage.spikes.touch(player(x))), "at {}", y);
        }
    }
}
