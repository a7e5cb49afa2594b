//! Holds each collision model against the exact alpha rule, over every offset of a sheet's cells.

use std::sync::Arc;

use serde::Serialize;

use crate::base::error::{Result, bail};
use crate::base::files::Files;
use crate::base::geometry::{CELL, PLAYER_BOX, Point, Rect};
use crate::base::parallel;
use crate::pixel::collide::boxes::BoxSet;
use crate::pixel::collide::{Collider, Rule};
use crate::pixel::sheet::{PLAYER_CELLS, Sheet};
use crate::pixel::{PixelRule, Rounding};

/// A rule by itself: the game's box test comes first only where the rule is that test.
#[derive(Debug)]
pub(crate) struct Model {
    pub name: String,
    pub collider: Collider,
    pub enemy_box: Rect,
}

impl Model {
    pub fn new(rule: Rule, files: &Files, sheet: &Arc<Sheet>, rounding: Rounding, enemy_box: Rect) -> Result<Self> {
        let boxes = BoxSet::of_rule(&rule, files)?;
        Ok(Self {
            name: rule.to_string(),
            collider: Collider::with_boxes(rule, sheet.clone(), sheet.natural_cut(), rounding, boxes)?,
            enemy_box,
        })
    }

    /// Named boxes, `count` to a cell, fitted to the visible pixels.
    pub fn fitted(sheet: &Arc<Sheet>, count: usize) -> Result<Self> {
        let cut = sheet.natural_cut();
        let boxes = BoxSet::fitted(sheet.cells(cut).map(|cell| (cell, sheet.drawn(cut, cell))), count);
        let collider =
            Collider::with_boxes(Rule::Boxes("fitted".into()), sheet.clone(), cut, Rounding::default(), boxes)?;
        Ok(Self { name: format!("{count} fitted boxes"), collider, enemy_box: Rect::default() })
    }

    /// The game's three rules, and one or two settings of each other model.
    pub fn standard(sheet: &Arc<Sheet>, rounding: Rounding, enemy_box: Rect) -> Result<Vec<Self>> {
        let named = |name: &str| Self::new(name.parse()?, &Files::default(), sheet, rounding, enemy_box);
        let models = ["amask", "red", "any-rgb", "box"].map(named).into_iter().chain([Self::fitted(sheet, 3)]);
        models.chain(["grid4", "grid8", "probe", "probe=12x12/2"].map(named)).collect()
    }

    #[inline]
    pub fn hits(&self, player: u16, enemy: u16, offset: Point) -> bool {
        match self.collider.rule {
            Rule::Box => self.enemy_box.overlaps(PLAYER_BOX.moved(offset)),
            _ => self.collider.hits(player, enemy, offset),
        }
    }

    /// Every offset at which it can hit.
    pub fn offsets(&self) -> Rect {
        let cells = Rect::new(1 - CELL, 1 - CELL, 2 * CELL - 1, 2 * CELL - 1);
        match self.collider.rule {
            Rule::Box => cells.union(self.enemy_box.offsets_touching(PLAYER_BOX)),
            // A square may stick out of its cell, and a named box may lie a whole cell outside.
            Rule::Grid(side) => cells.grown(side, side),
            Rule::Boxes(_) if self.collider.reaches_outside_cells() => cells.grown(2 * CELL, 2 * CELL),
            _ => cells,
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Score {
    pub rule: String,
    pub false_hits: u64,
    pub misses: u64,
    /// For all the cells compared.
    pub bytes: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct Comparison {
    pub sheet: String,
    pub player_cells: Vec<u16>,
    pub enemy_cells: Vec<u16>,
    /// The offsets, over all pairs of cells, at which visible pixels coincide.
    pub true_hits: u64,
    pub models: Vec<Score>,
}

impl Comparison {
    /// Pairs each of the player's cells with each of `cells`. Blank ones are left out.
    pub fn new(sheet: &Arc<Sheet>, models: &[Model], cells: &[u16]) -> Result<Self> {
        let exact =
            Model::new(Rule::Pixels(PixelRule::Amask), &Files::default(), sheet, Rounding::default(), Rect::default())?;
        let is_drawn = |cell: &u16| !exact.collider.solid(*cell).is_empty();
        let (player_cells, enemy_cells): (Vec<u16>, Vec<u16>) =
            (PLAYER_CELLS.filter(is_drawn).collect(), cells.iter().copied().filter(is_drawn).collect());
        if player_cells.is_empty() || enemy_cells.is_empty() {
            bail!(
                "{} needs something drawn in the player's cells, 0 to 11, and in at least one cell to compare them with",
                sheet.name
            );
        }
        // Counts by whether the model hits, and whether the exact rule does.
        let tally = |model: &Model| {
            let for_enemy = |&enemy: &u16| {
                let mut counts = [0u64; 4];
                for &player in &player_cells {
                    for offset in model.offsets().points() {
                        counts[2 * usize::from(model.hits(player, enemy, offset))
                            + usize::from(exact.hits(player, enemy, offset))] += 1;
                    }
                }
                counts
            };
            let counts = parallel::map(&enemy_cells, for_enemy).into_iter();
            counts.fold([0; 4], |a, b| std::array::from_fn(|index| a[index] + b[index]))
        };
        let score = |model: &Model| {
            let [_, misses, false_hits, _] = tally(model);
            Score {
                rule: model.name.clone(),
                false_hits,
                misses,
                bytes: player_cells.iter().chain(&enemy_cells).map(|&cell| model.collider.bytes(cell)).sum(),
            }
        };
        Ok(Self {
            sheet: sheet.name.clone(),
            true_hits: tally(&exact)[3],
            models: models.iter().map(score).collect(),
            player_cells,
            enemy_cells,
        })
    }
}
