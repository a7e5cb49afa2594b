//! Judges one breed of enemy on every target, and says why two versions disagree.

use std::sync::Arc;

use serde::Serialize;

use super::lethality::{Breed, Danger, Lethality, player_pixels};
use super::scripted::PlayerChanges;
use crate::base::words::{list, ranges};
use crate::formats::graphics::{FLIP_SPRITES, SPRITES};
use crate::game::physics::Switch;
use crate::game::target::Target;
use crate::pixel::PixelRule;
use crate::pixel::collide::{Collider, Rule};
use crate::pixel::sheet::{Cut, PLAYER_CELLS};
use crate::tools::sheet::classes::{Class, depends_on_sdl};

#[derive(Debug, Serialize)]
pub(crate) struct OnTarget {
    pub target: Target,
    #[serde(flatten)]
    pub lethality: Lethality,
}

/// What holds for every enemy of one breed.
#[derive(Debug, Serialize)]
pub(crate) struct Judgement {
    pub cells: Vec<u16>,
    #[serde(rename = "box")]
    pub hitbox: [i32; 4],
    pub box_only: bool,
    pub harmless_on: Vec<Target>,
    pub verdicts: Vec<OnTarget>,
    /// Empty without a `flipsprites.png`.
    pub flip_mode: Vec<OnTarget>,
    /// Whether released versions disagree on which of its pixels kill.
    pub differs: bool,
    pub differs_in_flip_mode: bool,
    pub cause: Option<String>,
    pub fix: Option<String>,
    /// Harmless on some versions and not on others: what a level maker most needs to see.
    #[serde(skip)]
    pub is_split: bool,
}

impl Judgement {
    /// Whether it kills on every target and in both modes, on the last of them with just what is drawn.
    pub fn is_ordinary(&self) -> bool {
        self.verdicts.iter().chain(&self.flip_mode).all(|on| !on.lethality.lethal_cells.is_empty())
            && self
                .verdicts
                .iter()
                .rfind(|on| !on.target.is_reference())
                .is_none_or(|on| on.lethality.verdict == Danger::Lethal)
    }
}

/// The colliders of all targets for one of the two sheets.
pub(super) struct Colliders<'a>(pub Vec<(&'a Target, Collider, PlayerChanges)>);

impl Colliders<'_> {
    fn judge(&self, breed: &Breed) -> Vec<OnTarget> {
        let on_target = |(target, collider, changes): &(&Target, Collider, PlayerChanges)| {
            let spawns_blank = !target.physics().has(Switch::ProjectilesSpawnDrawn);
            let lethality = Lethality::of(breed, collider, spawns_blank).after_scripts(breed, collider, changes);
            OnTarget { target: (*target).clone(), lethality }
        };
        self.0.iter().map(on_target).collect()
    }

    /// Two released versions that disagree, the more lethal first. The correct rule is no version.
    fn disagreement(&self, verdicts: &[OnTarget]) -> Option<[usize; 2]> {
        let versions = || (0..verdicts.len()).filter(|&index| !verdicts[index].target.is_reference());
        let lethal = |index: usize| &verdicts[index].lethality;
        let has_more = |[a, b]: &[usize; 2]| {
            let blank = crate::pixel::sheet::Mask::EMPTY;
            let theirs = lethal(*b).masks.iter().chain(std::iter::repeat(&blank));
            lethal(*a).masks.iter().zip(theirs).any(|(ours, theirs)| !ours.without(theirs).is_empty())
        };
        let pairs = versions().flat_map(|a| versions().map(move |b| [a, b]));
        pairs.filter(has_more).min_by_key(|[_, b]| lethal(*b).verdict != Danger::Harmless)
    }

    /// Why the first target kills with pixels that the second does not, and what to do about it.
    fn explain(&self, breed: &Breed, verdicts: &[OnTarget], [a, b]: [usize; 2]) -> (String, String) {
        let ((lethal, ours, _), (mild, theirs, _)) = (&self.0[a], &self.0[b]);
        let sheet = &ours.sheet.name;
        // One command serves the whole sheet, so that the advice for one enemy cannot undo that for another.
        let bake = match sheet.to_lowercase().contains(FLIP_SPRITES) {
            true => format!("v6hit sheet bake {FLIP_SPRITES} --as-latest --output baked-flip.png"),
            false => format!("v6hit sheet bake {SPRITES} --as-latest --output baked.png"),
        };
        if !Arc::ptr_eq(&ours.sheet, &theirs.sheet) {
            let cause = format!(
                "{lethal} loads {sheet}, and {mild} loads {}: only 2.3 and later load a level's own graphics",
                theirs.sheet.name
            );
            return (
                cause,
                "say that the level needs 2.3 or later, or have players of older versions put your sheet in their game"
                    .into(),
            );
        }
        if breed.cells.iter().any(|&cell| ours.sheet.corner(ours.cut, cell) != theirs.sheet.corner(theirs.cut, cell)) {
            return (format!("{lethal} and {mild} cut the sheet differently"), "make the sheet 384x512".into());
        }
        let extra = breed
            .cells
            .iter()
            .zip(&verdicts[a].lethality.masks)
            .map(|(&cell, mask)| (cell, mask.without(theirs.solid(cell))));
        let Some((cell, at)) = extra.clone().find_map(|(cell, mask)| Some((cell, mask.points().next()?))) else {
            if verdicts[a].lethality.masks.len() > verdicts[b].lethality.masks.len() {
                return (
                    format!("on {lethal} an emitted enemy collides as cell 0 on its first frame"),
                    "none is needed unless the player can touch the emitter".into(),
                );
            }
            let cause = format!("the player's own cells have solid pixels on {lethal} that they lack on {mild}");
            return (cause, bake);
        };
        let colour = ours.sheet.pixel(ours.cut, cell, at);
        let kind = match (&ours.rule, &theirs.rule, Class::of(colour, ours.rounding)) {
            (Rule::Pixels(_), Rule::Pixels(_), Class::Hidden) => "transparent but coloured",
            (Rule::Pixels(_), Rule::Pixels(_), Class::RedZero) => "coloured but with no red",
            (Rule::Pixels(_), Rule::Pixels(_), Class::Faint) => "so faint that loading removes their red",
            _ => "counted by one rule only",
        };
        let (count, place) = (
            extra.map(|(_, mask)| mask.count()).sum::<u32>(),
            ours.sheet.corner(ours.cut, cell).unwrap_or_default() + at,
        );
        let cause = format!(
            "{count} pixels kill on {lethal} and not on {mild}, being {kind}; pixel {place} of the sheet, in cell {cell}, is {colour}"
        );
        (cause, bake)
    }

    pub fn warnings(&self, breeds: &[&Breed], mode: &str) -> Vec<String> {
        let mut warnings = Vec::new();
        let on = |test: &dyn Fn(&Collider) -> bool| {
            list(self.0.iter().filter(|(_, collider, _)| test(collider)).map(|(target, ..)| target))
        };
        let gaps = |collider: &Collider| -> Vec<u16> {
            PLAYER_CELLS.filter(|&cell| collider.solid_of_player(cell).is_empty()).collect()
        };
        if let Some((_, collider, _)) = self.0.iter().find(|(_, collider, _)| !gaps(collider).is_empty()) {
            let effect = if player_pixels(collider).is_empty() {
                "so no ordinary enemy can kill"
            } else {
                "so no ordinary enemy kills in those poses"
            };
            let targets = on(&|collider| !gaps(collider).is_empty());
            warnings.push(format!(
                "{mode}the player is intangible on {targets}: cells {} have no solid pixel, {effect}",
                ranges(&gaps(collider))
            ));
        }
        let mut cells: Vec<u16> = breeds
            .iter()
            .filter(|breed| !breed.box_only)
            .flat_map(|breed| breed.cells.iter().copied())
            .chain(PLAYER_CELLS)
            .collect();
        cells.sort_unstable();
        cells.dedup();
        for (_, Collider { sheet, cut, .. }, _) in
            self.0.iter().filter(|(_, collider, _)| collider.rule == Rule::Pixels(PixelRule::Red))
        {
            let unsure: Vec<u16> =
                cells.iter().copied().filter(|&cell| !sheet.select(*cut, cell, depends_on_sdl).is_empty()).collect();
            if !unsure.is_empty() {
                warnings.push(format!("cells {} of {} have pixels that are solid or not by the player's build of SDL; this audit takes one (--sdl-rounding)", ranges(&unsure), sheet.name));
            }
        }
        for (_, collider, _) in &self.0 {
            warnings.extend(collider.sheet.cut_warning());
            let missing: Vec<u16> =
                cells.iter().copied().filter(|&cell| collider.cut == Cut::Fixed && !collider.has_cell(cell)).collect();
            warnings.extend((!missing.is_empty()).then(|| {
                format!(
                    "2.2 and earlier have no cells {}, and may crash on them; they are judged as blank",
                    ranges(&missing)
                )
            }));
        }
        warnings
    }
}

pub(super) fn judge(breed: &Breed, normal: &Colliders, flipped: &Colliders) -> Judgement {
    let (verdicts, flip_mode) = (normal.judge(breed), flipped.judge(breed));
    let (in_normal, in_flipped) = (normal.disagreement(&verdicts), flipped.disagreement(&flip_mode));
    let in_flip_mode = |pair| {
        let (cause, fix) = flipped.explain(breed, &flip_mode, pair);
        (format!("in Flip Mode, {cause}"), fix)
    };
    let (cause, fix) =
        in_normal.map(|pair| normal.explain(breed, &verdicts, pair)).or(in_flipped.map(in_flip_mode)).unzip();
    let is_harmless = |on: &OnTarget| on.lethality.verdict == Danger::Harmless;
    Judgement {
        cells: breed.cells.clone(),
        hitbox: breed.hitbox,
        box_only: breed.box_only,
        harmless_on: verdicts.iter().filter(|on| is_harmless(on)).map(|on| on.target.clone()).collect(),
        is_split: in_normal.is_some_and(|[_, mild]| is_harmless(&verdicts[mild])),
        differs: in_normal.is_some(),
        differs_in_flip_mode: in_flipped.is_some(),
        verdicts,
        flip_mode,
        cause,
        fix,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::geometry::{PLAYER_BOX, Point, Rect};
    use crate::game::frame::Hooks;
    use crate::game::keys::Keys;
    use crate::game::level::start::{Facing, Start};
    use crate::game::testing::{any_colour, cases, level, load_on, room_text};
    use crate::pixel::Rgba;
    use crate::pixel::image::Image;
    use crate::pixel::sheet::Sheet;

    /// Makes the player collide as a chosen cell. Everything else is the simulator's own.
    struct Posed(u16);

    impl Hooks for Posed {
        fn is_hit(&mut self, _: u16, kills: impl Fn(u16) -> bool) -> bool {
            kills(self.0)
        }
    }

    proptest! {
        #![proptest_config(cases(48))]

        /// A few pixels of awkward colours, in two of the player's cells and two of an enemy's.
        #[test]
        fn an_enemy_can_kill_in_the_simulator_exactly_when_it_is_not_called_harmless(
            pixels in prop::collection::vec((prop::sample::select(&[1, 10, 24, 25][..]), 0..32, 0..32, any_colour()), 2..14),
            (w, h, x, y) in (1..20, 1..20, 0..12, 0..12),
            target in prop::sample::select(&["2.0", "2.2", "2.4", "amask", "2.2:grid4", "2.2:probe"][..]),
        ) {
            let mut image = Image::filled(384, 512, Rgba::default());
            pixels.iter().for_each(|&(cell, x, y, colour)| image.set(Point::new(cell % 12 * 32 + x, cell / 12 * 32 + y), colour));
            let sheet = Arc::new(Sheet { name: "random".into(), image });
            let things = format!("enemy at 100,100 cell 24 frames 2 hold 1 box {w}x{h} offset {x},{y}");
            let loaded = load_on(&sheet, level(&room_text(&[], &things)), target);
            let breed = Breed { cells: vec![24, 25], hitbox: [x, y, w, h], box_only: false, harmless: false, is_emitted: false };
            let verdict = Lethality::of(&breed, &loaded.collider, false);

            let mut killers = Vec::new();
            for room_age in 0..2 {
                let start = loaded.begin(&Start { at: Some(Point::default()), room_age, facing: Some(Facing::Right), ..Start::default() }).unwrap();
                let places = Rect::new(100 + x, 100 + y, w, h).offsets_touching(PLAYER_BOX).grown(2, 2).points();
                killers.extend(places.flat_map(|at| [1, 10].map(|cell| (at, cell))).find_map(|(at, cell)| {
                    let mut state = start.clone();
                    state.player.at = at;
                    match loaded.step_with(&mut state.world, &mut state.player, Keys::NONE, &mut Posed(cell)).death? {
                        crate::game::Death::Enemy { cell, .. } => Some(cell),
                        other => panic!("{other:?}"),
                    }
                }));
            }
            killers.sort_unstable();
            prop_assert_eq!(verdict.verdict == Danger::Harmless, killers.is_empty());
            prop_assert_eq!(verdict.lethal_cells, killers);
        }
    }
}
