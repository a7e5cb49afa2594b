//! Where versions part: what one exploration reached and another did not, and what stops the first one's route there.

use super::exploration::Exploration;
use super::result::{Answer, Finding};
use crate::base::error::Result;
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::base::words::list;
use crate::formats::record::FindingKind;
use crate::game::frame::Hooks;
use crate::game::keys::{Inputs, Keys};
use crate::game::level::start::{Start, Velocity};
use crate::game::level::thing::Enemy;
use crate::game::player::{LONG_HOLD, Player};
use crate::game::world::World;
use crate::game::{LoadedLevel, State};
use crate::pixel::collide::Collider;
use crate::search::explore::discoveries::Objective;
use crate::tools::diff::Diff;
use crate::tools::diff::divergence::Cause;
use crate::tools::scenario::Scenario;

/// An exploration has given a place a fair try after this many frames in its room, and this many times the work that another
/// exploration took to get there. Less than that would blame a version for bad luck in a hard room.
const FAIR_TRY: u64 = 2_000_000;
const FAIR_MULTIPLE: u64 = 10;
/// What stops an exploration lies within this many frames of the last place on the route that it came to.
const NEAR: usize = 45;

/// An enemy that would kill with another sheet or rule.
#[derive(Debug, Clone)]
struct Graze {
    room: RoomPos,
    at: Point,
    enemy: Enemy,
    cell: u16,
}

struct Spotter<'a> {
    loaded: &'a LoadedLevel,
    other: &'a Collider,
    graze: Option<Graze>,
}

impl Hooks for Spotter<'_> {
    fn before_contact(&mut self, world: &World, player: &Player, player_cell: u16) {
        let kills = |(enemy, at, cell): &(&Enemy, Point, u16)| {
            !enemy.harmless && enemy.body(*cell).kills(self.other, player_cell, player.at - *at)
        };
        let hit = self.loaded.enemies(world).find(kills);
        self.graze = hit.map(|(enemy, at, cell)| Graze { room: world.scene.room, at, enemy: enemy.clone(), cell });
    }
}

/// Where a route leaves behind all that an exploration has come to.
struct Departure {
    /// The frames played by then.
    frame: usize,
    room: RoomPos,
    at: Point,
    /// The frame and the state at which the route entered that room.
    entry: (usize, State),
    graze: Option<Graze>,
}

fn divergence(ahead: &Exploration, behind: &Exploration, route: &[Keys]) -> Departure {
    let (loaded, mut state) = (&**ahead.loaded(), ahead.explorer.start().clone());
    let mut spotter = Spotter { loaded, other: &behind.loaded().collider, graze: None };
    let (mut entry, mut grazes) = ((0, state.clone()), Vec::new());
    let mut last =
        Departure { frame: 0, room: state.world.scene.room, at: state.player.at, entry: entry.clone(), graze: None };
    for (frame, &keys) in (1..).zip(route) {
        let step = loaded.step_with(&mut state.world, &mut state.player, keys, &mut spotter);
        grazes.extend(spotter.graze.take().filter(|_| !state.player.is_dead()).map(|graze| (frame, graze)));
        if step.entered_room {
            entry = (frame, state.clone());
        }
        if behind.explorer.has_been(state.world.scene.room, Rect::sized(state.player.at, 1, 1)) {
            if last.entry.0 != entry.0 {
                last.entry = entry.clone();
            }
            (last.frame, last.room, last.at) = (frame, state.world.scene.room, state.player.area().corner());
        }
    }
    let near = grazes.into_iter().filter(|(frame, _)| frame.abs_diff(last.frame) <= NEAR);
    last.graze = near.min_by_key(|(frame, _)| frame.abs_diff(last.frame)).map(|(_, graze)| graze);
    last
}

fn why_it_kills(graze: &Graze, ahead: &Exploration, behind: &Exploration) -> String {
    let ([lives, dies], enemy) =
        ([ahead, behind].map(|exploration| &exploration.loaded().collider), graze.enemy.label());
    if lives.sheet.name != dies.sheet.name {
        format!("they do not load the sheet {}, and without it the {enemy} kills", lives.sheet.name)
    } else if lives.solid(graze.cell).is_empty() {
        format!("the {enemy} is harmless only where no pixel of cell {} counts, and there its pixels kill", graze.cell)
    } else {
        let extra = dies.solid(graze.cell).without(lives.solid(graze.cell)).points().next();
        let pixel = extra
            .zip(dies.sheet.corner(dies.cut, graze.cell))
            .map(|(at, corner)| format!(", such as {} of the sheet", corner + at));
        format!("more pixels kill there{}, and the {enemy} is in the way", pixel.unwrap_or_default())
    }
}

/// The switches that stop the route. It is played from the room's entry if it can be, where no drift has built up.
fn why_it_fails(
    scenario: &Scenario,
    explorations: [&Exploration; 2],
    route: &[Keys],
    divergence: &Departure,
) -> Result<Option<String>> {
    let (first, State { world, player }) = &divergence.entry;
    let start = Start {
        room: Some(world.scene.room.to_string()),
        at: Some(player.at),
        flipped: player.flipped,
        facing: Some(player.facing),
        velocity: Some(Velocity { x: player.vx, y: player.vy }),
        held: route[first.saturating_sub(LONG_HOLD.into())..*first].iter().copied().collect(),
        ..scenario.start.clone()
    };
    let targets: Vec<_> = explorations.iter().filter_map(|exploration| exploration.targets.last().cloned()).collect();
    let end = route.len().min(divergence.frame + NEAR);
    let from_entry = (*first > 0).then(|| (scenario.clone().with_start(start), *first));
    for (scenario, first) in from_entry.into_iter().chain([(scenario.clone(), 0)]) {
        let diff = Diff::new(&scenario, &route[first..end].iter().copied().collect(), &targets, false)?;
        let switches = diff.causes.iter().find_map(|divergence| match &divergence.cause {
            Cause::Physics { switches, .. } => switches.first(),
            Cause::Pixels { .. } | Cause::Sheet { .. } => None,
        });
        if let Some(switch) = switches {
            return Ok(Some(format!("the route depends on the switch {}, by which {}", switch.name, switch.effect)));
        }
    }
    Ok(None)
}

/// The first thing that `ahead` came to and `behind` did not, if `behind` has had a fair try at it.
fn split(scenario: &Scenario, ahead: &Exploration, behind: &Exploration) -> Result<Option<Finding>> {
    let level = &scenario.level;
    let missed =
        || ahead.explorer.found.goals.iter().filter(|(goal, _)| !behind.has(**goal) && **goal != Objective::Finish);
    let is_room = |goal: &Objective| matches!(goal, Objective::Room(_));
    let Some((&goal, path)) = missed().min_by_key(|(goal, path)| (is_room(goal), path.frames())) else {
        return Ok(None);
    };
    let route: Inputs = path.inputs();
    let divergence = divergence(ahead, behind, route.frames());
    let prize = ahead.prizes.iter().find(|prize| prize.goal == goal);
    let is_proved = prize.is_some_and(|prize| behind.answer(prize) == Answer::No);
    let is_trapped = behind.explorer.found.death_loops.iter().any(|found| found.respawn.room == divergence.room);
    let has_tried = behind.explorer.work_in(divergence.room) >= FAIR_TRY
        && behind.explorer.frames >= FAIR_MULTIPLE * ahead.explorer.found.effort[&goal];
    if !has_tried && !is_proved && !is_trapped {
        return Ok(None);
    }
    let what = match (goal, prize) {
        (Objective::Room(room), _) => format!("room {}", level.describe_room(room)),
        (_, Some(prize)) => format!("the {} in room {}", prize.name(), level.describe_room(prize.room)),
        (_, None) => return Ok(None),
    };
    let (here, there) = (list(&ahead.targets), list(&behind.targets));
    let (kind, targets, cause) = match &divergence.graze {
        Some(graze) if behind.targets.is_empty() => {
            let cause = format!(
                "The only way found to {what} goes through the {}, and is open only because what is drawn of it does not kill.",
                graze.enemy.label()
            );
            (FindingKind::HarmlessEnemy, &ahead.targets, cause)
        }
        // With no enemy to blame, a room that holds nothing was most likely reached by a rare glitch.
        None if behind.targets.is_empty() || is_room(&goal) => return Ok(None),
        graze => {
            let why = match graze {
                Some(graze) => Some(why_it_kills(graze, ahead, behind)),
                None => why_it_fails(scenario, [ahead, behind], route.frames(), &divergence)?,
            };
            let Some(why) = why else { return Ok(None) };
            let lack = if is_proved { "there is none" } else { "none was found" };
            (
                FindingKind::VersionSplit,
                &behind.targets,
                format!("There is a way to {what} on {here}, but {lack} on {there}: {why}."),
            )
        }
    };
    let (room, at) = divergence.graze.as_ref().map_or((divergence.room, divergence.at), |graze| (graze.room, graze.at));
    let subject = divergence.graze.as_ref().map_or("physics".into(), |graze| graze.enemy.label());
    let finding = Finding::new(kind, Some(room), subject, cause);
    Ok(Some(Finding {
        at: Some(at),
        targets: targets.clone(),
        inputs: Some(route.frames().iter().copied().take(divergence.frame + NEAR / 3).collect()),
        shown_on: ahead.targets.last().cloned(),
        is_problem: finding.is_problem && !is_room(&goal),
        ..finding
    }))
}

/// For each exploration, its split from the most alike of the explorations that got further.
pub(super) fn of(scenario: &Scenario, explorations: &[&Exploration]) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for behind in explorations {
        let mut others: Vec<_> = explorations.iter().filter(|ahead| !ahead.targets.is_empty()).collect();
        others.sort_by_key(|ahead| ahead.loaded().physics.differences(behind.loaded().physics).len());
        for ahead in others {
            if let Some(mut finding) = split(scenario, ahead, behind)? {
                if finding.kind == FindingKind::HarmlessEnemy {
                    let has_all = |exploration: &&&Exploration| {
                        ahead.prizes.iter().all(|prize| exploration.has(prize.goal) || !ahead.has(prize.goal))
                    };
                    finding.targets = explorations
                        .iter()
                        .filter(has_all)
                        .flat_map(|exploration| exploration.targets.clone())
                        .collect();
                }
                findings.push(finding);
                break;
            }
        }
    }
    Ok(findings)
}
