//! Whether one kind of enemy can kill under one rule, and with which of its pixels.

use serde::Serialize;

use super::ScriptLine;
use super::scripted::PlayerChanges;
use crate::base::geometry::{CELL, Point, Rect};
use crate::pixel::collide::footprint::{Body, Footprint};
use crate::pixel::collide::{Collider, Rule};
use crate::pixel::sheet::{Mask, PLAYER_CELLS};

/// At this alpha or less, a pixel cannot be made out in play.
pub(crate) const UNSEEN_ALPHA: u8 = 8;

/// All that decides whether an enemy can kill.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Breed {
    pub cells: Vec<u16>,
    pub hitbox: [i32; 4],
    pub box_only: bool,
    /// The game never tests it.
    pub harmless: bool,
    pub is_emitted: bool,
}

impl Breed {
    fn body(&self, cell: u16) -> Body {
        let [x, y, w, h] = self.hitbox;
        Body { cell, hitbox: Rect::new(x, y, w, h), box_only: self.box_only }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Danger {
    Harmless,
    Lethal,
    PartlyLethal,
    LethalWhereNothingIsDrawn,
    /// It cannot kill the usual player, but a giant collides by box.
    LethalToAGiant,
    /// It cannot kill the usual player, but may kill one whom a script has given other cells.
    LethalToOtherCells,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Lethality {
    pub verdict: Danger,
    pub lethal_cells: Vec<u16>,
    pub harmless_cells: Vec<u16>,
    /// The smallest rectangle of the cell that holds every lethal pixel.
    pub lethal_part: Option<Rect>,
    /// Over all cells: pixels that kill, those of them that cannot be seen, and visible pixels that do not kill.
    pub lethal_pixels: u32,
    pub unseen_pixels: u32,
    pub harmless_pixels: u32,
    /// The line that changes the player so that it can kill.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<ScriptLine>,
    /// The lethal pixels of each cell.
    #[serde(skip)]
    pub masks: Vec<Mask>,
}

/// The pixels that are solid in any of the living player's cells.
pub(crate) fn player_pixels(collider: &Collider) -> Mask {
    PLAYER_CELLS.fold(Mask::EMPTY, |all, cell| all.or(&collider.solid_of_player(cell)))
}

/// The pixels of an enemy's cell that the player's can cover while their boxes overlap.
fn within_reach(player: &Mask, body: Body) -> Mask {
    let offsets = body.reach().intersection(Rect::new(1 - CELL, 1 - CELL, 2 * CELL - 1, 2 * CELL - 1));
    let column = (offsets.y..offsets.bottom()).fold(Mask::EMPTY, |all, dy| all.or(&player.moved(Point::new(0, dy))));
    (offsets.x..offsets.right()).fold(Mask::EMPTY, |all, dx| all.or(&column.moved(Point::new(dx, 0))))
}

impl Lethality {
    /// `spawns_blank` is for an engine whose emitted enemies collide as cell 0 on their first frame.
    pub fn of(breed: &Breed, collider: &Collider, spawns_blank: bool) -> Self {
        let first_frame = (breed.is_emitted && spawns_blank && !breed.cells.contains(&0)).then_some(0);
        let reach = within_reach(&player_pixels(collider), breed.body(0));
        let mut all = Self {
            verdict: Danger::Harmless,
            lethal_cells: Vec::new(),
            harmless_cells: Vec::new(),
            lethal_part: None,
            lethal_pixels: 0,
            unseen_pixels: 0,
            harmless_pixels: 0,
            after: None,
            masks: Vec::new(),
        };
        for cell in breed.cells.iter().copied().chain(first_frame) {
            let body = breed.body(cell);
            let by_box = body.box_only || collider.rule == Rule::Box;
            let mut lethal =
                if by_box { Mask::from_fn(|at| body.hitbox.contains(at)) } else { collider.solid(cell).and(&reach) };
            let can_kill = match collider.rule {
                _ if breed.harmless || by_box => !breed.harmless,
                Rule::Pixels(_) => !lethal.is_empty(),
                _ => PLAYER_CELLS.clone().any(|player| !Footprint::new(collider, &[player], body).spans.is_empty()),
            };
            if !can_kill {
                lethal = Mask::EMPTY;
            }
            if can_kill { &mut all.lethal_cells } else { &mut all.harmless_cells }.push(cell);
            let part = if by_box { can_kill.then_some(body.hitbox) } else { lethal.bounds() };
            all.lethal_part = all.lethal_part.into_iter().chain(part).reduce(Rect::union);
            if !body.box_only {
                let seen = collider.sheet.select(collider.cut, cell, |colour| colour.a > UNSEEN_ALPHA);
                // The soft edge of a visible shape is part of it.
                let outline = Rect::new(-1, -1, 3, 3)
                    .points()
                    .fold(Mask::EMPTY, |all, step| all.or(&seen.moved(step)))
                    .and(&collider.sheet.drawn(collider.cut, cell));
                all.lethal_pixels += lethal.count();
                all.unseen_pixels += lethal.without(&outline).count();
                all.harmless_pixels += seen.without(&lethal).count();
            }
            all.masks.push(lethal);
        }
        if !all.lethal_cells.is_empty() {
            let is_partial = all.harmless_pixels > 0 || !all.harmless_cells.is_empty();
            all.verdict = match (all.unseen_pixels, is_partial) {
                (1.., _) => Danger::LethalWhereNothingIsDrawn,
                (0, true) => Danger::PartlyLethal,
                (0, false) => Danger::Lethal,
            };
        }
        all
    }

    /// The same in a level whose scripts change the player.
    pub fn after_scripts(self, breed: &Breed, collider: &Collider, changes: &PlayerChanges) -> Self {
        let is_blank = |&cell: &u16| matches!(collider.rule, Rule::Pixels(_)) && collider.solid(cell).is_empty();
        let (verdict, after) = match changes {
            _ if self.verdict != Danger::Harmless || breed.harmless => return self,
            PlayerChanges { giant: line @ Some(_), .. } => (Danger::LethalToAGiant, line),
            PlayerChanges { other_cells: line @ Some(_), .. } if !self.harmless_cells.iter().all(is_blank) => {
                (Danger::LethalToOtherCells, line)
            }
            _ => return self,
        };
        Self { verdict, after: after.clone(), ..self }
    }
}
