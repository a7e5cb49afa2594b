//! Proves what cannot be reached: what the [flood](super::level_flood) never touches, nobody can.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::level_flood::{LevelFlood, LevelMap, ThingAt};
use crate::base::geometry::RoomPos;
use crate::game::State;
use crate::game::level::thing::Thing;
use crate::search::core::problem::{Goal, Problem};

/// All that a flood came to.
#[derive(Debug, Default)]
pub(crate) struct Reach {
    pub touched: BTreeSet<ThingAt>,
    pub rooms: BTreeSet<RoomPos>,
    /// A script that may end the level is among them.
    pub may_finish: bool,
}

impl LevelMap {
    /// All that can be touched from the start of a run or from a respawn. `None` if the flood comes to what it has no
    /// rule for or what is not modelled, or if `goes_on` returns false for a thing that it touches. It may be asked of one
    /// more than once.
    pub fn reach(self: &Arc<Self>, from: &State, mut goes_on: impl FnMut(RoomPos, &Thing) -> bool) -> Option<Reach> {
        let problem = Problem { allows_deaths: true, ..Problem::new(Goal::Finish) };
        let (mut flood, mut is_wanted) = (LevelFlood::with_scripts(self, &problem, from), true);
        while flood.step(|room, thing| is_wanted &= goes_on(room, thing)) {
            (is_wanted && !flood.is_lost && !flood.leaves_the_model).then_some(())?;
        }
        let (may_finish, touched) = (flood.may_finish(), flood.touched.into_keys().collect());
        (!flood.is_lost).then(|| Reach { touched, rooms: flood.rooms.into_keys().collect(), may_finish })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::geometry::Rect;
    use crate::game::testing::{Arena, room_text};
    use crate::search::soundness::worlds::play_with;

    /// Whether the flood comes to a trinket at the far end of a corridor, where a script box is near the start.
    fn reach_with(script: &str, fills: &[(Rect, char)], things: &str) -> Option<bool> {
        let walls = [&[(Rect::new(0, 0, 40, 30), '#'), (Rect::new(1, 15, 38, 10), '.')], fills].concat();
        let text = room_text(&walls, &format!("trinket at 290,180\nevent \"box 0\" at 40,120 8x80\n{things}"));
        let (tables, start) = play_with(&Arena::new(text, 10, 177), &[script]);
        Some(LevelMap::new(tables).reach(&start, |_, _| true)?.touched.contains(&(RoomPos::default(), 0)))
    }

    fn reaches_the_trinket(fills: &[(Rect, char)], things: &str) -> bool {
        reach_with("delay(1)", fills, things).unwrap()
    }

    #[test]
    fn a_script_takes_the_flood_only_where_it_can_take_the_player() {
        for (script, reaches) in [
            ("createentity(100,150,56,0,2) destroy(platforms) warpdir(2,1,3)", Some(false)),
            ("createentity(100,150,11,40) setcheckpoint()", Some(false)),
            ("gotoposition(100,150,0)", Some(false)),
            ("gotoposition(260,150,0)", Some(true)),
            ("gotoroom(0,0) gotoposition(100,150,1)", Some(false)),
            ("gotoroom(0,0) delay(1) gotoposition(100,150,1)", Some(true)),
            ("createentity(100,150,13,10,20)", Some(false)),
            ("createentity(100,150,13,34,20)", Some(true)),
            ("moveplayer(100,0)", None),
        ] {
            assert_eq!(reach_with(script, &[(Rect::new(30, 0, 1, 30), '#')], "wrap both"), reaches, "{script}");
        }
    }

    #[test]
    fn a_wall_of_tokens_stops_the_flood_until_a_script_may_remove_it() {
        let tokens =
            |ys: &[i32]| String::from_iter(ys.iter().map(|y| format!("warp-token at 200,{y} to 0,0 at 10,177\n")));
        assert_eq!(reach_with("destroy(gravitylines)", &[], &tokens(&[120, 150, 180])), Some(false));
        assert_eq!(reach_with("destroy(warptokens)", &[], &tokens(&[120, 150, 180])), Some(true));
        assert!(reaches_the_trinket(&[], &tokens(&[150, 180])));
    }

    #[test]
    fn a_warp_line_shuts_as_much_of_a_door_as_it_covers() {
        for (door, line, leaves) in [
            (Rect::new(0, 15, 40, 10), "4,120 vertical 80\nwarp-line at 316,120 vertical 80", false),
            (Rect::new(0, 15, 40, 10), "4,120 vertical 80\nwarp-line at 316,120 vertical 40", true),
            (Rect::new(10, 0, 10, 30), "80,7 horizontal 80\nwarp-line at 80,232 horizontal 80", false),
            (Rect::new(10, 0, 10, 30), "80,7 horizontal 80\nwarp-line at 80,232 horizontal 40", true),
        ] {
            let walls = [(Rect::new(0, 0, 40, 30), '#'), (Rect::new(1, 15, 38, 10), '.'), (door, '.')];
            let text = room_text(&walls, &format!("warp-line at {line}"));
            let (tables, start) = play_with(&Arena::new(text, 30, 177), &[]);
            // There is no room next door, so a flood that leaves this one gives no answer.
            assert_eq!(LevelMap::new(tables).reach(&start, |_, _| true).is_none(), leaves, "{line}");
        }
    }

    #[test]
    fn a_box_at_a_door_fires_the_next_rooms_box_with_its_number() {
        let hall = |open| room_text(&[(Rect::new(0, 0, 40, 30), '#'), (Rect::new(30, 3, 8, 6), '.'), (open, '.')], "");
        let next = hall(Rect::new(0, 20, 9, 5)).replace("v6hit room 1", "room 1,0");
        let reaches = |things: &str| {
            let text = format!(
                "{}{things}\n{next}trinket at 280,48\nevent \"box 1\" at 200,8 8x8\n",
                hall(Rect::new(1, 20, 39, 5))
            );
            let (tables, start) = play_with(&Arena::new(text, 10, 177), &["delay(1)", "gotoposition(260,40,0)"]);
            LevelMap::new(tables).reach(&start, |_, _| true).unwrap().touched.contains(&(RoomPos::new(1, 0), 0))
        };
        assert!(reaches("event \"box 0\" at 324,160 16x40") && !reaches(""));
    }

    #[test]
    fn spikes_that_are_too_long_to_cross_stop_the_flood() {
        let spikes = |tiles| [(Rect::new(10, 24, tiles, 1), '^'), (Rect::new(10, 15, tiles, 1), 'v')];
        assert!(reaches_the_trinket(&spikes(1), ""));
        assert!(!reaches_the_trinket(&spikes(16), ""));
    }

    #[test]
    fn platforms_and_conveyors_take_the_flood_through_no_wall_that_is_far_from_them() {
        let things = "conveyor at 64,192 right\nplatform at 120,150 move left speed 2\ndisappearing at 20,150";
        assert!(!reaches_the_trinket(&[(Rect::new(30, 0, 1, 30), '#')], things));
    }
}
