//! Lists a level's rooms, and says which have an enemy whose pixels differ by version.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::error::{Result, bail, quoted, suggestion};
use crate::base::geometry::RoomPos;
use crate::game::level::room::Room;
use crate::game::level::thing::Enemy;
use crate::game::target::Target;
use crate::pixel::collide::Collider;
use crate::tools::scenario::{Provenance, Scenario};

#[derive(Debug, Serialize)]
pub(crate) struct RoomList {
    pub rooms: Vec<RoomEntry>,
    #[serde(flatten)]
    pub provenance: Provenance,
}

#[derive(Debug, Serialize)]
pub(crate) struct RoomEntry {
    pub room: RoomPos,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_editor: Option<RoomPos>,
    pub name: String,
    pub aliases: Vec<String>,
    pub enemies: usize,
    /// `None` without a sheet to judge by.
    pub pixels_differ: Option<bool>,
    pub unmodelled: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct RoomFilter {
    /// `X,Y`, or part of a name.
    pub text: Option<String>,
    pub with_enemies: bool,
    pub differing: bool,
    pub with_blank: bool,
}

/// Compares enemies' masks across targets, remembering each cell.
pub(crate) struct MaskComparer {
    colliders: Vec<Collider>,
    differs: FxHashMap<u16, bool>,
}

impl MaskComparer {
    pub fn new(scenario: &Scenario, targets: &[Target]) -> Result<Self> {
        let colliders =
            targets.iter().map(|target| scenario.collider(target, scenario.start.flip_mode)).collect::<Result<_>>()?;
        Ok(Self { colliders, differs: FxHashMap::default() })
    }

    pub fn cell_differs(&mut self, cell: u16) -> bool {
        *self
            .differs
            .entry(cell)
            .or_insert_with(|| self.colliders.windows(2).any(|pair| pair[0].solid(cell) != pair[1].solid(cell)))
    }

    /// The room's enemies that are tested pixel by pixel.
    pub fn tested_enemies(room: &Room) -> impl Iterator<Item = Enemy> + '_ {
        room.enemies()
            .flat_map(Enemy::with_emitted)
            .map(|(enemy, _)| enemy)
            .filter(|enemy| !enemy.harmless && !enemy.is_box_only())
    }

    pub fn room_differs(&mut self, room: &Room) -> bool {
        Self::tested_enemies(room).any(|enemy| enemy.cells().into_iter().any(|cell| self.cell_differs(cell)))
    }
}

impl RoomList {
    pub fn new(scenario: &Scenario, filter: &RoomFilter) -> Result<Self> {
        let (level, targets) = (&*scenario.level, Target::released());
        let (mut comparer, provenance) = match MaskComparer::new(scenario, &targets) {
            Ok(comparer) => (Some(comparer), scenario.provenance(&targets)?),
            Err(error) if filter.differing || scenario.has_chosen_graphics() => return Err(error),
            Err(error) => {
                let mut provenance = scenario.provenance(&[])?;
                provenance.warn(format!("pixels are not compared: {error}"));
                (None, provenance)
            }
        };

        let wanted = filter.text.as_ref().map(|text| text.trim().to_lowercase());
        let position = filter
            .text
            .as_deref()
            .filter(|text| text.parse::<RoomPos>().is_ok())
            .map(|text| level.locate(text))
            .transpose()?;
        let is_exact = wanted.as_ref().is_some_and(|wanted| level.rooms().any(|room| room.is_named(wanted)));
        let is_wanted = |room: &&Room| match (position, &wanted) {
            (Some(position), _) => room.position == position,
            (None, Some(wanted)) if is_exact => room.is_named(wanted),
            (None, Some(wanted)) => room.names().any(|name| name.to_lowercase().contains(wanted)),
            (None, None) => filter.with_blank || !room.is_blank(),
        };
        let chosen: Vec<&Room> = level.rooms().filter(is_wanted).collect();
        if let (Some(wanted), true) = (&wanted, chosen.is_empty()) {
            bail!("no room's name holds {}{}", quoted(wanted), suggestion(wanted, level.rooms().flat_map(Room::names)));
        }

        let entry = |room: &Room| {
            let events = room.things.iter().filter_map(|thing| thing.unmodelled_name());
            let mut unmodelled: Vec<String> =
                room.unmodelled.as_deref().into_iter().chain(events).map(str::to_owned).collect();
            unmodelled.sort();
            unmodelled.dedup();
            let pixels_differ = comparer.as_mut().map(|comparer| comparer.room_differs(room));
            RoomEntry {
                room: room.position,
                in_editor: level.in_editor(room.position),
                name: room.name.clone(),
                aliases: room.aliases.clone(),
                enemies: room.enemies().count(),
                pixels_differ,
                unmodelled,
            }
        };
        let passes = |entry: &RoomEntry| {
            (!filter.with_enemies || entry.enemies > 0) && (!filter.differing || entry.pixels_differ == Some(true))
        };
        Ok(Self { rooms: chosen.into_iter().map(entry).filter(passes).collect(), provenance })
    }
}
