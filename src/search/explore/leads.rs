//! The leads of a room: the ways out of it, and the things in it that are worth touching.

use super::chart::{Chart, squares_touching};
use super::found::Goal;
use crate::base::geometry::{Point, Rect, TILE};
use crate::game::Rules;
use crate::game::level::thing::Thing;
use crate::game::world::{EntityState, World};

/// A wide opening is several leads, because where the player leaves decides what they meet next.
const WIDEST_EXIT: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// The parts of one opening share its number.
    Exit {
        way: Point,
        opening: u8,
    },
    WarpToken,
    Checkpoint,
    /// A trinket or a crewmate.
    Prize(Goal),
    ScriptBox,
    Terminal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Lead {
    pub kind: Kind,
    pub squares: Rect,
}

impl Lead {
    /// Whether a player who was last seen in this square may have been taken away by this.
    pub fn is_way_out_at(&self, square: Point) -> bool {
        matches!(self.kind, Kind::Exit { .. } | Kind::WarpToken | Kind::ScriptBox | Kind::Terminal)
            && self.squares.grown(3, 3).holds(square)
    }
}

/// A set of a room's leads, by their places in its list. Those past its size are left to chance.
pub(super) type LeadSet = u128;

pub(super) fn members(mut set: LeadSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}

pub(super) fn of_room(rules: &Rules, world: &World, chart: &Chart) -> Vec<Lead> {
    let mut leads = exits(chart);
    let (stage, things) = (rules.stage(world.scene.stage), &rules.room(world.scene.stage).things);
    for entity in world.entities.iter().filter(|entity| entity.state != EntityState::Gone) {
        let mut area = stage.area(entity);
        let kind = match stage.role(entity).thing.map(|thing| &things[usize::from(thing)]) {
            Some(Thing::WarpToken { .. }) => Kind::WarpToken,
            Some(Thing::Checkpoint { .. }) => Kind::Checkpoint,
            Some(&Thing::Trinket { number, .. }) => Kind::Prize(Goal::Trinket(number as u8)),
            Some(&Thing::Crewmate { number, .. }) => {
                // A crewmate falls, and is met where they land.
                let fallen = (0..).map(|tiles| area.moved(Point::new(0, tiles * TILE))).take(30);
                area = fallen.take_while(|&area| !stage.walls(false).touch(area)).last().unwrap_or(area);
                Kind::Prize(Goal::Crewmate(number as u8))
            }
            _ => continue,
        };
        leads.push(Lead { kind, squares: squares_touching(area) });
    }
    let boxes = world.blocks.triggers().filter(|(_, thing)| rules.acts_on(&things[usize::from(*thing)]));
    let triggers = boxes
        .map(|(area, _)| (Kind::ScriptBox, area))
        .chain(world.blocks.terminals().map(|(area, _)| (Kind::Terminal, area)));
    leads.extend(triggers.map(|(kind, area)| Lead { kind, squares: squares_touching(area) }));
    leads
}

fn exits(chart: &Chart) -> Vec<Lead> {
    let room = chart.inside;
    let sides = [
        (Point::new(-1, 0), Rect { w: 1, ..room }),
        (Point::new(1, 0), Rect { x: room.right() - 1, w: 1, ..room }),
        (Point::new(0, -1), Rect { h: 1, ..room }),
        (Point::new(0, 1), Rect { y: room.bottom() - 1, h: 1, ..room }),
    ];
    let (mut leads, mut opening) = (Vec::new(), 0);
    for (way, side) in sides {
        let squares: Vec<Point> = side.points().collect();
        for run in squares.split(|&square| !chart.is_open(square) || chart.wraps(square, way)) {
            for part in run.chunks(WIDEST_EXIT) {
                let squares = Rect::sized(part[0], 1, 1).union(Rect::sized(part[part.len() - 1], 1, 1));
                leads.push(Lead { kind: Kind::Exit { way, opening }, squares });
            }
            opening += u8::from(!run.is_empty());
        }
    }
    leads
}
