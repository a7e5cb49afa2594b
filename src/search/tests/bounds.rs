//! What each lower bound comes to by itself, in rooms where that can be worked out by hand.

use super::*;
use crate::search::core::xset::{XSet, meets};
use crate::search::prove::distance::{Distance, DistanceKind};
use crate::search::rooms::fading::FadingFlood;
use crate::search::rooms::flood::Arrival;
use crate::search::rooms::layout::{Layout, Scripts};
use crate::search::rooms::moves::Phases;

#[test]
fn the_relaxed_search_counts_the_frames_that_a_cutscene_takes() {
    let [(tables, start), (free_tables, free_start)] = ["event \"box 7\" at 100,160 8x40", ""].map(scripted);
    let context = context(&tables, &start, beyond(200));
    to_the_end(Prover::new(&context).find_soonest());
    let (free, best) = (solve(&free_tables, &free_start, &beyond(200)), solve(&tables, &start, &beyond(200)));
    assert!((free.lower_bound + 1..=best.lower_bound).contains(&context.lower_bound()), "{}", context.lower_bound());
}

#[test]
fn the_distance_holds_while_a_terminal_talks() {
    let (tables, start) = scripted("event \"terminal 10\" at 10,170 40x30");
    let context = context(&tables, &start, beyond(200));
    let mut distance = Distance::new(&context, DistanceKind::Flying, 60);
    to_the_end(distance.extend(60));
    let talking = walk(&tables.loaded, &start, &[Keys::NONE, Keys::ENTER, Keys::NONE, Keys::NONE], false).remove(3);
    assert!(talking.world.progress.script.is_paused);
    assert_eq!(distance.view(&talking.world, 0).at_least(&talking.player), (200 - 20) / 6);
}

#[test]
fn conveyors_are_walls_to_the_distance() {
    let stack: String = (160..200).step_by(8).map(|y| format!("conveyor at 100,{y} left\n")).collect();
    let (tables, start) = corridor(&stack);
    let context = context(&tables, &start, Problem { within: vec![RoomPos::default()], ..beyond(200) });
    to_the_end(Prover::new(&context).bound_by_distance());
    assert!(context.is_proved());
}

#[test]
fn the_prover_alone_finds_and_proves_a_death_warp() {
    let (tables, start) = corridor("checkpoint at 200,160 ceiling");
    let (via, back) = (vec![area(Rect::new(290, 0, 9, 240))], Goal::At(area(Rect::new(0, 0, 30, 240))));
    let context = context(&tables, &start, Problem { via, allows_deaths: true, ..Problem::new(back) });
    to_the_end(Prover::new(&context).run());
    // The way out takes 47 frames. The start is the respawn, for one who keeps clear of the checkpoint.
    assert_eq!((context.best().map(|route| route.len()), context.lower_bound()), (Some(47 + 30), 47 + 30));
}

#[test]
fn the_distance_counts_a_death_and_the_way_back_from_its_checkpoint() {
    let bound = |things: &str, respawn_x| {
        let (tables, mut start) = corridor(&format!("trinket at 280,184\n{things}"));
        start.world.scene.respawn.at.x = respawn_x;
        to_the_end(Prover::new(&context(&tables, &start, fetching_the_trinket())).bound_by_distance())
    };
    // It is 42 frames to the trinket, a death takes 30, and a walk back 40.
    assert_eq!([bound("", 20), bound("", 63), bound("", 200)], [42 + 30, 42 + 30 + 7, 42 + 40]);
    // The five frames in which a checkpoint can be touched count as one.
    assert_eq!(bound("checkpoint at 67,184 floor", 200), 42 + 30 + 7 - 5);
}

#[test]
fn a_tour_adds_up_the_ways_between_the_crew_and_counts_a_death_warp() {
    let bound = |respawn_x, allows_deaths| {
        let (tables, mut start) = corridor("crewmate at 10,177\ncrewmate at 290,177");
        (start.player.at.x, start.world.scene.respawn.at.x) = (150, respawn_x);
        let context = context(&tables, &start, Problem { allows_deaths, ..Problem::new(Goal::Finish) });
        to_the_end(bound_by_a_tour(&context, needed_things(&context)));
        context.lower_bound()
    };
    // Each is 22 frames from the start, and they are 42 apart. A death takes 30.
    assert_eq!([bound(280, false), bound(150, true), bound(280, true)], [22 + 42, 22 + 42, 22 + 30]);
}

#[test]
fn a_tour_is_as_long_as_the_way_to_its_furthest_thing_before_any_stop_is_flooded() {
    let (tables, start) = corridor("crewmate at 60,177\ncrewmate at 290,177");
    let context = context(&tables, &start, Problem { allows_deaths: true, ..Problem::new(Goal::Finish) });
    let mut tour = std::pin::pin!(bound_by_a_tour(&context, needed_things(&context)));
    while context.lower_bound() == 1 {
        assert!(context.budget.run(&mut tour, 1).is_pending());
    }
    assert_eq!(context.lower_bound(), (290 - 20 - 12) / 6 + 1);
}

#[test]
fn a_flood_waits_for_each_platform_of_a_stack_to_vanish() {
    let walls = [(Rect::new(0, 0, 40, 30), '#'), (Rect::new(10, 2, 4, 26), '.')];
    let text = room_text(&walls, "disappearing at 80,80\ndisappearing at 80,88\ndisappearing at 80,96");
    let (tables, start) = play(&Arena::new(text, 84, 20));
    let below = Rect::new(0, 150, 320, 90);
    let (room, phases) = (RoomPos::default(), Phases::with_gravity(false));
    let mut flood = FadingFlood::new(Layout::new(&tables, room, &start.world.progress, Scripts::Nothing), phases);
    flood.inner.arrive(Arrival::of(room, &start.player, phases.freest(), XSet::only(84)));
    let frames = (1..99).find(|_| flood.step(&tables.loaded.level, room, drop) && meets(&flood.inner.visited, below));
    assert_eq!((frames, solve(&tables, &start, &Problem::new(Goal::At(area(below)))).lower_bound), (Some(50), 55));
}

#[test]
fn the_distance_takes_in_a_wait_for_platforms_past_the_door_of_a_crowded_room() {
    let shaft = |things| room_text(&[(Rect::new(0, 0, 40, 30), '#'), (Rect::new(10, 0, 4, 30), '.')], things);
    let stack = shaft("disappearing at 80,80\ndisappearing at 80,88\ndisappearing at 80,96");
    let text = shaft("disappearing at 8,8") + &stack.replace("v6hit room 1", "room 0,1");
    let (tables, start) = play(&Arena::new(text, 84, 150));
    let below = Waypoint { room: RoomPos::new(0, 1), ..area(Rect::new(0, 150, 320, 90)) };
    let best = solve(&tables, &start, &Problem::new(Goal::At(below))).lower_bound;
    let from_the_start = |share| {
        let context = context(&tables, &start, Problem { max_frames: best, ..Problem::new(Goal::At(below)) });
        let mut prover = Prover::new(&context);
        assert!(to_the_end(prover.bound_the_whole_way(share, drop)));
        to_the_end(prover.distance.extend(best));
        prover.distance.view(&start.world, 0).at_least(&start.player)
    };
    // With a large share no room is crowded, and the distance falls straight through the platforms.
    assert_eq!([from_the_start(usize::MAX / 8), from_the_start(0), best], [23, 60, 68]);
}

#[test]
fn a_flood_is_lifted_from_a_wall_through_a_platform_and_into_the_next_wall() {
    let walls = [(Rect::new(0, 6, 40, 24), '#'), (Rect::new(10, 15, 4, 3), '.')];
    let (tables, start) = play(&Arena::new(room_text(&walls, "disappearing at 80,128"), 84, 170));
    let end = walk(&tables.loaded, &start, &[Keys::NONE; 60], false).remove(59).player.at;
    let context = context(&tables, &start, at(end));
    let flood = LevelFlood::without_scripts(&context, true).up_to(60);
    assert!(
        end.y < 48 && meets(&flood.rooms[&RoomPos::default()].as_ref().unwrap().visited, Rect::sized(end, 1, 1)),
        "{end}"
    );
}

#[test]
fn a_trinket_opens_no_way_through_a_barrier() {
    let (tables, start) = corridor("trinket at 100,184\nbarrier at 200,160 8x40");
    let context = context(&tables, &start, Problem { within: vec![RoomPos::default()], ..beyond(220) });
    to_the_end(Prover::new(&context).bound_by_distance());
    assert!(context.is_proved());
}

#[test]
fn the_distance_stops_at_a_barrier_and_at_a_wall_that_no_platform_comes_near() {
    let platforms = "platform at 100,120 move down speed 3 bounds 100,100,132,150\n".repeat(3);
    let cases = [("barrier at 0,0 8x240", Rect::new(-14, 0, 6, 240)), (&platforms, Rect::new(0, 215, 320, 20))];
    for (things, goal) in cases {
        let walls = [(Rect::new(0, 0, 40, 1), '#'), (Rect::new(0, 25, 40, 1), '#'), (Rect::new(39, 0, 1, 30), '#')];
        let side = things.starts_with("platform").then_some((Rect::new(0, 0, 1, 30), '#'));
        let (tables, start) = play(&Arena::new(room_text(&[&walls[..], side.as_slice()].concat(), things), 20, 177));
        let problem = Problem { within: vec![RoomPos::default()], ..Problem::new(Goal::At(area(goal))) };
        let context = context(&tables, &start, problem);
        to_the_end(Prover::new(&context).bound_by_distance());
        assert!(context.is_proved(), "{things}: {}", context.lower_bound());
    }
}

#[test]
fn a_script_box_fires_the_one_with_its_number_in_the_room_of_a_respawn() {
    let scripts = "internal-script a\ndelay(1)\nend\ninternal-script b\ngotoroom(0,0)\ngotoposition(280,177,0)\nend";
    let other = "room 5,5\nwrap both\nbarrier at 200,40 100x100\nscript-box \"b\" at 246,86 8x8";
    let (tables, mut start) =
        corridor(&format!("script-box \"a\" at 44,160 8x40\nbarrier at 200,160 8x40\n{scripts}\n{other}"));
    start.world.scene.respawn.room = RoomPos::new(5, 5);
    let context = context(&tables, &start, Problem { allows_deaths: true, ..beyond(270) });
    to_the_end(Prover::new(&context).bound_by_distance());
    assert!(!context.is_proved());
    assert!(context.offer("3R 1K 40".parse::<crate::Inputs>().unwrap().frames()));
}

#[test]
fn deaths_add_little_to_a_proof_that_leaves_no_time_for_one() {
    // The wrap may put the trinket anywhere, so the distance is 0 and only the corridor drops states.
    let (tables, start) = corridor("crewmate at 80,177\nwrap both\ntrinket at 400,100");
    let [alive, dying] = [false, true].map(|allows_deaths| {
        let answer = solve(&tables, &start, &Problem { allows_deaths, ..Problem::new(Goal::Finish) });
        (answer.lower_bound, answer.statistics.states)
    });
    assert!(alive.0 == dying.0 && dying.1 < 5 * alive.1, "{alive:?} and {dying:?}");
}
