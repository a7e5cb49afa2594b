//! Every enemy of a level, and whether it kills on each target.

pub(crate) mod fix;
pub(crate) mod judgement;
pub(crate) mod lethality;
mod scripted;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use self::judgement::{Colliders, Judgement, judge};
use self::lethality::Breed;
use self::scripted::Scripted;
use crate::base::error::Result;
use crate::base::geometry::{Point, RoomPos};
use crate::formats::graphics::FLIP_SPRITES;
use crate::game::level::Level;
use crate::game::level::thing::Enemy;
use crate::game::script::state::ScriptId;
use crate::game::target::Target;
use crate::tools::scenario::{Provenance, Scenario, SheetUse};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct ScriptLine {
    pub script: String,
    pub line: usize,
}

impl ScriptLine {
    pub fn new(level: &Level, script: ScriptId, line: u32) -> Self {
        Self { script: level.scripts[script.0 as usize - 1].name.clone(), line: line as usize }
    }
}

/// One enemy of a level, and how it fares on each target.
#[derive(Debug, Serialize)]
pub struct AuditedEnemy {
    /// `None` for a script that nothing in the level is seen to start.
    pub(crate) room: Option<RoomPos>,
    pub(crate) room_name: String,
    /// The room as a report names it.
    #[serde(skip)]
    pub(crate) room_label: String,
    pub(crate) name: String,
    pub(crate) at: Point,
    pub(crate) emitted: bool,
    pub(crate) created_by: Option<ScriptLine>,
    #[serde(flatten, serialize_with = "shared")]
    pub(crate) judgement: Arc<Judgement>,
}

impl AuditedEnemy {
    /// Its room, unless a script makes it and nothing says where.
    pub fn room(&self) -> Option<RoomPos> {
        self.room
    }

    /// The top left corner of its cell when it appears.
    pub fn at(&self) -> Point {
        self.at
    }

    /// The targets on which it cannot kill, outside Flip Mode.
    pub fn harmless_on(&self) -> &[Target] {
        &self.judgement.harmless_on
    }

    /// Whether released versions disagree on which of its pixels kill, outside Flip Mode.
    pub fn differs(&self) -> bool {
        self.judgement.differs
    }

    /// Why versions disagree, in either mode, in a sentence.
    pub fn cause(&self) -> Option<&str> {
        self.judgement.cause.as_deref()
    }
}

fn shared<S: serde::Serializer>(judgement: &Arc<Judgement>, serializer: S) -> Result<S::Ok, S::Error> {
    judgement.as_ref().serialize(serializer)
}

#[derive(Debug, Serialize)]
pub(crate) struct NotJudged {
    #[serde(flatten)]
    pub place: ScriptLine,
    pub reason: String,
}

/// Every enemy of a level, judged on each target.
#[derive(Debug, Serialize)]
pub struct Audit {
    /// Those that differ by version come first. Otherwise the order is the level's own.
    pub(crate) enemies: Vec<AuditedEnemy>,
    /// The one command that makes the versions agree. A front end that has commands fills it in.
    pub(crate) fix: Option<String>,
    pub(crate) not_judged: Vec<NotJudged>,
    pub(crate) flip_mode_sheets: Vec<SheetUse>,
    #[serde(flatten)]
    pub(crate) provenance: Provenance,
}

/// Judges every enemy of a level on every target. Fails if a sheet is missing or bad.
///
/// ```
/// use v6hit::{Level, Scenario, Target};
///
/// # fn main() -> v6hit::Result<()> {
/// let scenario = Scenario::new(Level::open("example:friendly-ghost.room")?);
/// let targets: [Target; 2] = ["2.0".parse()?, "2.4".parse()?];
///
/// let audit = v6hit::audit(&scenario, &targets)?;
/// let ghost = &audit.enemies()[0];
/// assert!(ghost.differs());
/// assert_eq!(ghost.harmless_on(), &targets[1..]);
/// # Ok(())
/// # }
/// ```
pub fn audit(scenario: &Scenario, targets: &[Target]) -> Result<Audit> {
    Audit::new(scenario, targets, None)
}

impl Audit {
    /// The enemies, with those that differ by version first.
    pub fn enemies(&self) -> &[AuditedEnemy] {
        &self.enemies
    }

    /// Whether any enemy differs by version, in either mode.
    pub(crate) fn needs_fix(&self) -> bool {
        self.enemies.iter().any(|enemy| enemy.judgement.cause.is_some())
    }

    pub(crate) fn new(scenario: &Scenario, targets: &[Target], only: Option<RoomPos>) -> Result<Self> {
        let level = &*scenario.level;
        let mut provenance = scenario.provenance(targets)?;
        let (mut normal, mut flipped) = (Colliders(Vec::new()), Colliders(Vec::new()));
        let (mut scripted, mut by_engine) = (Scripted::default(), BTreeMap::new());
        for target in targets {
            let changes = by_engine.entry(target.engine()).or_insert_with(|| scripted.add(level, target.physics()));
            normal.0.push((target, scenario.collider(target, false)?, changes.clone()));
            if scenario.find_image(target, FLIP_SPRITES)?.is_some() {
                flipped.0.push((target, scenario.collider(target, true)?, changes.clone()));
            }
        }

        let mut judgements: FxHashMap<Breed, Arc<Judgement>> = FxHashMap::default();
        let mut entry = |room: Option<RoomPos>, enemy: &Enemy, is_emitted: bool, created_by: Option<ScriptLine>| {
            let hitbox = [enemy.hitbox.x, enemy.hitbox.y, enemy.hitbox.w, enemy.hitbox.h];
            let breed = Breed {
                cells: enemy.cells(),
                hitbox,
                box_only: enemy.is_box_only(),
                harmless: enemy.harmless,
                is_emitted,
            };
            let judgement =
                judgements.entry(breed).or_insert_with_key(|breed| Arc::new(judge(breed, &normal, &flipped))).clone();
            let room_name = room.and_then(|room| level.room(room)).map_or(String::new(), |room| room.name.clone());
            AuditedEnemy {
                room,
                room_name,
                room_label: room.map_or("no known room".into(), |room| format!("room {}", level.describe_room(room))),
                name: enemy.name.clone(),
                at: enemy.at,
                emitted: is_emitted,
                created_by,
                judgement,
            }
        };
        let (mut enemies, mut not_judged) = (Vec::new(), Vec::new());
        for room in level.rooms().filter(|room| only.is_none_or(|only| only == room.position)) {
            enemies.extend(
                room.enemies()
                    .flat_map(Enemy::with_emitted)
                    .map(|(enemy, is_emitted)| entry(Some(room.position), &enemy, is_emitted, None)),
            );
            if let Some(what) = room.unmodelled.as_ref().filter(|_| !level.modes.main_game) {
                provenance.warn(format!("room {} has {what}, which is not judged", room.position));
            }
        }
        for (room, made) in scripted.enemies(level).filter(|(room, _)| only.is_none_or(|only| only == *room)) {
            match made {
                Ok((enemy, place)) => enemies.push(entry(Some(room), &enemy, false, Some(place))),
                Err(line) => not_judged.push(line),
            }
        }
        enemies.sort_by_key(|AuditedEnemy { judgement, .. }| {
            (!judgement.is_split, !judgement.differs, !judgement.differs_in_flip_mode)
        });

        let breeds: Vec<&Breed> = judgements.keys().collect();
        normal
            .warnings(&breeds, "")
            .into_iter()
            .chain(flipped.warnings(&breeds, "in Flip Mode "))
            .for_each(|warning| provenance.warn(warning));
        if flipped.0.len() < targets.len() {
            provenance.notes.push(format!("Flip Mode is judged only where there is a {FLIP_SPRITES}."));
        }
        let flip_mode_sheets =
            SheetUse::of(flipped.0.iter().map(|(target, collider, _)| (*target, collider.sheet.name.as_str())));
        Ok(Self { enemies, fix: None, not_judged, flip_mode_sheets, provenance })
    }
}
