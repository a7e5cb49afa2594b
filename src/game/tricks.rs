//! The tricks that runners have names for, and how to tell that a frame used one.
//!
//! Each is told from one frame alone, so a search can forbid it and still merge equal states.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::Serialize;

use super::keys::Keys;
use super::loaded::LoadedLevel;
use super::menu::state::{Menus, Screen};
use super::player::Player;
use super::step::{Death, Step};
use super::world::{Entity, EntityState, Tripwire, World};
use crate::base::error::{Error, Result};
use crate::base::words::{choose, name_of};

/// The furthest that the player moves in the two frames after touching a line, in pixels.
const LINE_REACH: i32 = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Trick {
    /// Flip, let a gravity line flip you back, and flip again while the surface still counts as underfoot.
    LineClip,
    /// Pass through a moving platform, so that all its thickness is inside the player.
    PlatformClip,
    /// Die, to go on from the checkpoint.
    DeathWarp,
    /// Press the suicide key while a script or a cutscene runs.
    CutsceneSuicide,
    /// Choose where to go on a teleporter's map.
    Teleporter,
    /// Open the map or the pause screen.
    Pause,
    /// Leave a game for the title screen, and continue from a save.
    SaveAndQuit,
    /// Visibly touch an enemy, and live.
    HarmlessPixel,
    /// Hold left and right together.
    LeftRight,
}

impl Trick {
    const NAMES: [(&str, Self); 9] = [
        ("line-clip", Self::LineClip),
        ("platform-clip", Self::PlatformClip),
        ("death-warp", Self::DeathWarp),
        ("cutscene-suicide", Self::CutsceneSuicide),
        ("teleporter", Self::Teleporter),
        ("pause", Self::Pause),
        ("save-and-quit", Self::SaveAndQuit),
        ("harmless-pixel", Self::HarmlessPixel),
        ("left-right", Self::LeftRight),
    ];
    /// What a glitchless route does without.
    pub const GLITCHES: [Self; 4] = [Self::LineClip, Self::PlatformClip, Self::DeathWarp, Self::HarmlessPixel];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMES.into_iter().map(|(_, trick)| trick)
    }

    pub fn is_used(self, frame: &PlayedFrame) -> bool {
        let PlayedFrame { loaded, before, keys, world, player, step } = *frame;
        let stage = loaded.stage(world.scene.stage);
        let near = |reach: i32| {
            let area = player.area().grown(reach, reach);
            world.entities.iter().filter(move |entity| stage.area(entity).overlaps(area))
        };
        match self {
            Self::LineClip => flips_in_the_air(before, keys) && near(LINE_REACH).any(has_just_flipped_player),
            // A platform that bumps into the player overlaps them a little before it turns back.
            Self::PlatformClip if stage.has_vertical_platforms || stage.has_carriers => near(0).any(|entity| {
                let is_inside = stage.area(entity).intersection(player.area()).h == stage.area(entity).h;
                matches!(entity.state, EntityState::Platform(_)) && !entity.is_ghost() && is_inside
            }),
            Self::PlatformClip => false,
            Self::DeathWarp => step.death.is_some(),
            Self::CutsceneSuicide => {
                step.death == Some(Death::Suicide)
                    && (world.progress.script.is_running || world.progress.cutscene.takes_control)
            }
            Self::Teleporter => world.progress.teleport.map.is_some_and(|map| map.choice.is_some()),
            Self::Pause => matches!(world.progress.menus.screen, Screen::Map(_)),
            Self::SaveAndQuit => {
                let Menus { screen, session, .. } = &world.progress.menus;
                *screen == Screen::Title && session.as_ref().is_some_and(|session| session.has_played)
            }
            // On the frame of entering a room, its enemies have not been tested yet.
            Self::HarmlessPixel if player.is_dead() || before.is_dead() || step.entered_room || step.holds_cell => {
                false
            }
            Self::HarmlessPixel => near(0).any(|entity| match (entity.state, &stage.role(entity).enemy) {
                (EntityState::Enemy(mover), Some(enemy)) if !enemy.harmless && !enemy.is_box_only() => {
                    let (collider, offset) = (&*loaded.collider, player.at - entity.at);
                    !collider.hits(step.cell, mover.cell, offset)
                        && collider.drawn(mover.cell).overlaps(collider.drawn(step.cell), offset)
                }
                _ => false,
            }),
            Self::LeftRight => keys.has(Keys::LEFT | Keys::RIGHT),
        }
    }
}

/// Whether the keys flip a player who has already left the surface.
fn flips_in_the_air(before: &Player, keys: Keys) -> bool {
    let (mut after, grace) = (*before, if before.flipped { before.footing.ceiling } else { before.footing.floor });
    keys.has(Keys::FLIP) && grace == 1 && {
        after.press(keys);
        after.flipped != before.flipped
    }
}

fn has_just_flipped_player(entity: &Entity) -> bool {
    matches!(
        entity.state,
        EntityState::HorizontalLine { cooldown: 4.. }
            | EntityState::VerticalLine(Tripwire::StillTouched | Tripwire::Cooling(3..))
    )
}

impl FromStr for Trick {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        choose(text, "the name of a trick", &Self::NAMES)
    }
}

impl Display for Trick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(name_of(self, &Self::NAMES))
    }
}

/// A frame that has just been played.
#[derive(Clone, Copy)]
pub(crate) struct PlayedFrame<'a> {
    pub loaded: &'a LoadedLevel,
    /// The player before the frame. The rest is as it is after.
    pub before: &'a Player,
    pub keys: Keys,
    pub world: &'a World,
    pub player: &'a Player,
    pub step: &'a Step,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::geometry::{Point, Rect};
    use crate::game::keys::Inputs;
    use crate::game::level::start::Start;
    use crate::game::testing::{SHEET, level, load_on, room_text};

    /// Each trick that the inputs use with its first frame, and where the player ends.
    fn play(things: &str, inputs: &str) -> (Vec<(Trick, usize)>, Point) {
        let walls = [(Rect::new(0, 25, 40, 1), '#'), (Rect::new(0, 5, 40, 1), '#')];
        let loaded = load_on(&SHEET, level(&room_text(&walls, things)), "2.4");
        let mut state = loaded.begin(&Start { at: Some(Point::new(100, 177)), ..Start::default() }).unwrap();
        let mut used = Vec::new();
        for (number, &keys) in (1..).zip(inputs.parse::<Inputs>().unwrap().frames()) {
            let (before, step) = (state.player, loaded.step(&mut state, keys));
            let (world, player) = (&state.world, &state.player);
            let frame = PlayedFrame { loaded: &loaded, before: &before, keys, world, player, step: &step };
            let is_new = |trick: &Trick| trick.is_used(&frame) && used.iter().all(|(known, _)| known != trick);
            used.extend(Trick::all().find(is_new).map(|trick| (trick, number)));
        }
        (used, state.player.at)
    }

    #[test]
    fn a_line_clip_is_the_second_flip_that_takes_the_player_through() {
        let line = "gravity-line at 60,168 horizontal 120";
        assert_eq!(play(line, "3 1F 1 1F 30"), (vec![(Trick::LineClip, 6)], Point::new(100, 46)));
        for bounce in ["3 1F 30", "3 1F 2 1F 30", "3 3F 30"] {
            assert_eq!(play(line, bounce), (vec![], Point::new(100, 177)), "{bounce}");
        }
        assert_eq!(play("", "3 1F 1 1F 30").0, []);
    }

    #[test]
    fn only_a_platform_that_the_player_is_inside_is_a_clip() {
        assert_eq!(play("platform at 96,184 move right speed 1", "20").0, [(Trick::PlatformClip, 1)]);
        assert_eq!(play("platform at 40,184 move right speed 4", "20"), (vec![], Point::new(148, 177)));
        assert_eq!(play("platform at 96,120 move down speed 2", "60").0, []);
    }

    #[test]
    fn keys_and_deaths_are_named() {
        assert_eq!(play("", "2L 1LR 2R 1K").0, [(Trick::LeftRight, 3), (Trick::DeathWarp, 6)]);
    }
}
