//! Follows a real route with the relaxed search, a flood or the open space, one frame at a time.

use proptest::prelude::*;

use super::arrivals::{Route, routes};
use super::to_nowhere;
use super::worlds::play;
use crate::base::geometry::Point;
use crate::game::edges::IN_ROOM;
use crate::game::influence::Pending;
use crate::game::keys::Keys;
use crate::game::level::room::{COLUMNS, ROWS};
use crate::game::player::{DEATH_FRAMES, Player};
use crate::game::story::state::Trial;
use crate::game::testing::Arena;
use crate::game::{LoadedLevel, State, Step};
use crate::search::core::hands::combinations;
use crate::search::core::tables::Tables;
use crate::search::core::timeline::OpenSpace;
use crate::search::core::xset::{XSet, row_at};
use crate::search::prove::relaxation::layer::{DEAD_X, Group};
use crate::search::prove::relaxation::sideways::{Automaton, Detail};
use crate::search::prove::relaxation::step::{Reached, Stepper};
use crate::search::prove::relaxation::worlds::Worlds;
use crate::search::rooms::layout::{Layout, Scripts};
use crate::search::rooms::moves::{DISTURBED, FREE, Phases, Wavefront, poses, rows_by_phase};
use crate::search::tests::context;

fn position(state: &State) -> XSet {
    XSet::only(if state.player.is_dead() { DEAD_X } else { state.player.at.x })
}

/// The group in which the exact search looks a state up.
fn real_group(worlds: &Worlds, State { world, player }: &State) -> Option<Group> {
    Some(worlds.group(worlds.find(world, 0)[usize::from(player.is_dead())]?, player))
}

/// What comes of `from` at the place of `to`, and in its class. `None` if the step leaves the tables, which voids a pass.
fn step(worlds: &Worlds, detail: Detail, from: Reached, to: &State) -> Result<Option<Vec<Reached>>, TestCaseError> {
    let (mut stepper, mut all) = (Stepper::new(worlds, detail), Vec::new());
    let (rows, positions) = ([(from.class, from.positions)], position(to));
    let wanted = |group: &_| if worlds.is_level_with(group, to) { positions } else { XSet::EMPTY };
    stepper.forwards(from.group, &rows, wanted, |reached| all.push(reached));
    let class = Automaton::at(detail).of(&to.player, to.world.progress.cutscene.is_frozen);
    all.retain(|reached| detail == Detail::Position || class.is_none_or(|class| class == reached.class));
    for reached in &mut all {
        let marked = [(reached.class, positions)];
        let kept = stepper.backwards(from.group, &rows, |group| (*group == reached.group).then_some(&marked[..]));
        prop_assert_eq!(&kept, &rows, "{:?} backwards", detail);
        reached.is_disturbed |= from.is_disturbed;
    }
    Ok(stepper.escapes.is_empty().then_some(all))
}

/// The coarsest detail must keep up with the whole route, through cutscenes too. Until the story disturbs it, every
/// detail must come to the very state that the player is in. Says for how many frames the coarsest could follow.
pub(super) fn check_the_relaxation(
    loaded: &LoadedLevel,
    worlds: &Worlds,
    route: &Route,
) -> Result<usize, TestCaseError> {
    let (frames, calm_frames) = follow(loaded, worlds, route, Detail::Position, route.keys.len())?;
    for detail in [Detail::Speed, Detail::Taps] {
        follow(loaded, worlds, route, detail, calm_frames)?;
    }
    Ok(frames)
}

/// Says for how many of the frames it could follow, and for how many nothing disturbed it.
fn follow(
    loaded: &LoadedLevel,
    worlds: &Worlds,
    route: &Route,
    detail: Detail,
    frames: usize,
) -> Result<(usize, usize), TestCaseError> {
    let (first, automaton) = (&route.states[0], Automaton::at(detail));
    worlds.dying(worlds.intern(&first.world, 0), &first.player);
    let class = automaton.of(&first.player, first.world.progress.cutscene.is_frozen);
    let Some((group, class)) = real_group(worlds, first).zip(class) else { return Ok((1, 1)) };
    let (mut all, mut calm_frames) = (vec![Reached::given(group, class, position(first))], 1);
    for (frame, [from, to]) in (2..).zip(route.states[..frames].array_windows()) {
        let (keys, place) = (route.keys[frame - 1], format!("frame {frame} of {} at {detail:?}", route.inputs()));
        // No search uses a terminal that only shows text.
        if keys.has(Keys::ENTER) && !loaded.keys_for_the_story(&from.world, &from.player).has(Keys::ENTER) {
            return Ok((frame - 1, calm_frames));
        }
        // A suicide is a death on the frame before.
        if keys.has(Keys::KILL) && to.player.dying == DEATH_FRAMES - 1 && !from.player.is_dead() {
            let dead = |it: &Reached| {
                Some(Reached { is_disturbed: it.is_disturbed, ..Reached::dead(worlds.suicide(it.group)?, automaton) })
            };
            all = all.iter().filter_map(dead).collect();
        }
        for before in std::mem::take(&mut all) {
            let Some(mut reached) = step(worlds, detail, before, to)? else { return Ok((frame - 1, calm_frames)) };
            all.append(&mut reached);
        }
        all.sort_by_key(|it| (it.group, it.class, !it.is_disturbed));
        all.dedup_by_key(|it| (it.group, it.class));
        prop_assert!(!all.is_empty(), "lost on {place}");
        if calm_frames + 1 == frame && all.iter().all(|it| !it.is_disturbed) {
            // Only the real state goes on, so that no other can make up for a step that is missing.
            let group = real_group(worlds, to);
            let others: Vec<_> = all.extract_if(.., |it| Some(it.group) != group).map(|it| it.group).collect();
            prop_assert!(!all.is_empty(), "{others:?} and not {group:?} on {place}");
            calm_frames = frame;
        }
    }
    Ok((frames, calm_frames))
}

/// From each phase that holds a real player, one step of the forward flood must come to the next position, in a phase
/// that holds the next pose. Says for how many frames it checked that.
pub(super) fn check_the_phases(tables: &Tables, start: &State) -> Result<usize, TestCaseError> {
    let (loaded, phases, mut checked) = (&tables.loaded, Phases::with_gravity(false), 0);
    let layout = Layout::new(tables, start.world.scene.room, &start.world.progress, Scripts::Nothing);
    let holds = |phase: usize, player: &Player| {
        let fall = |it: &Player| (it.vy, it.pull, it.flipped, it.footing);
        poses(phase).iter().any(|pose| fall(pose) == fall(player))
    };
    let is_plain = |State { world, player }: &State| {
        let mut unfollowed = layout.tokens.iter().map(|(area, _)| area).chain(&layout.unbounded);
        let is_inland = IN_ROOM.grown(-24, -24).contains(player.at) && unfollowed.all(|area| !area.contains(player.at));
        is_inland && world.scene.stage == layout.stage && layout.fits(world) && loaded.pending(world) <= Pending::Glance
    };
    for route in routes(loaded, start, 36, false, 24) {
        for [from, to] in route.states.array_windows().filter(|pair| pair.iter().all(is_plain)) {
            let (player, is_disturbed) = (&from.player, loaded.pending(&from.world) == Pending::Glance);
            let is_in_a_block = layout.maybe_stuck[row_at(player.at.y)].contains(player.at.x);
            if is_in_a_block || (player.aim_y - player.at.y).abs() > 13 {
                continue;
            }
            for phase in
                (if is_disturbed { DISTURBED } else { 0 }..=DISTURBED).filter(|&it| it != FREE && holds(it, player))
            {
                let mut front = Wavefront::new(phases);
                front.add(phase, row_at(player.at.y), XSet::only(player.at.x));
                let ends = phases.after(&layout, &front.fresh);
                let mut there = rows_by_phase(&ends)
                    .filter(|(_, row, xs)| *row == row_at(to.player.at.y) && xs.contains(to.player.at.x));
                prop_assert!(
                    there.any(|(next, ..)| holds(next, &to.player)),
                    "phase {phase}: {player:?} to {:?}",
                    to.player
                );
                checked += 1;
            }
        }
    }
    Ok(checked)
}

/// Follows many routes in a world that the generated ones seldom come to.
fn check_everywhere(rooms: [&str; 2], at: Point, frames: u32) {
    let tiles = format!("tiles\n{}end\n", format!("{}\n", ".".repeat(COLUMNS)).repeat(ROWS));
    let text = format!("v6hit room 1\nmap 1x2\nroom 0,0\n{tiles}{}\nroom 0,1\n{tiles}{}\n", rooms[0], rooms[1]);
    let (tables, start) = play(&Arena::new(text, at.x, at.y));
    let context = context(&tables, &start, to_nowhere(false));
    let worlds = Worlds::new(&context);
    for route in routes(&tables.loaded, &start, frames, false, 400) {
        assert_eq!(check_the_relaxation(&tables.loaded, &worlds, &route).unwrap(), route.keys.len());
    }
}

#[test]
fn a_platform_that_jumps_into_its_bounds_is_felt_where_it_lands() {
    check_everywhere(["", "platform at 296,8 move down speed 4"], Point::new(270, 216), 12);
}

#[test]
fn a_trigger_at_a_door_acts_only_on_those_who_come_in_over_it() {
    check_everywhere(["", "event \"box 2\" at 100,0 16x24"], Point::new(105, 200), 12);
}

#[test]
fn the_relaxation_follows_a_map_that_a_script_shows() {
    check_everywhere(["event \"box 14\" at 100,60 40x24", ""], Point::new(105, 20), 25);
}

#[test]
fn conveyors_carry_a_row_of_players_into_walls_and_past_platforms() {
    let belts = "conveyor at 96,64 right long speed 4\nconveyor at 112,24 left long speed 4\nbarrier at 152,32 8x32";
    check_everywhere([&format!("{belts}\nplatform at 60,56 move right speed 3"), ""], Point::new(120, 38), 16);
}

/// Plays frames in open space and in full, from the states of some routes and from others beside them.
pub(super) fn check_open_space(
    loaded: &LoadedLevel,
    mut start: State,
    is_a_trial: bool,
) -> Result<usize, TestCaseError> {
    if is_a_trial {
        let progress = &mut start.world.progress;
        (progress.trial, progress.is_eventful) = (Some(Trial { par_in: Some(20), ..Trial::joined_midway(0) }), true);
    }
    let mut checked = 0;
    for state in routes(loaded, &start, 30, false, 24).into_iter().flat_map(|route| route.states) {
        let Some(space) = OpenSpace::of(loaded, &state.world) else { continue };
        // Players anywhere in the open must leave the world the same.
        let mut after = None;
        let offsets = [(0, 0), (-70, 0), (90, 0), (0, -60), (0, 45)].into_iter();
        for ((dx, dy), keys) in offsets.flat_map(|it| combinations(Keys::from_bits(7)).map(move |keys| (it, keys))) {
            let mut real = state.clone();
            real.player.at = real.player.at + Point::new(dx, dy);
            real.player.aim_y += dy;
            let mut player = real.player;
            let Some(cell) = space.beside(&player).and_then(|it| space.play(&mut player, it, keys)) else { continue };
            let (step, real_step) = (Step { cell, ..Step::default() }, loaded.step(&mut real, keys));
            if !(player.is_dead() && real.player.is_dead()) {
                prop_assert_eq!((player, format!("{step:?}")), (real.player, format!("{real_step:?}")));
                prop_assert_eq!(&*after.get_or_insert_with(|| real.world.clone()), &real.world);
                checked += 1;
            }
        }
    }
    Ok(checked)
}
