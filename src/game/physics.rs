//! Every difference between the engines, as one named switch each. `docs/engines.md` lists them for players.

/// A revision of the game's physics.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Engine {
    V2_2,
    V2_3,
    V2_4,
}

/// The setting of 2.3 and later that brings an older version's glitches back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Glitchrunner {
    V2_0,
    V2_2,
}

/// When a switch is on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Scope {
    From(Engine),
    /// From 2.3, unless a glitchrunner mode is on.
    OutsideGlitchrunner,
    Glitchrunner2_0,
}

macro_rules! switches {
    ($($switch:ident $name:literal, $scope:expr, $commit:literal, $effect:literal;)*) => {
        /// One thing that some engines do and others do not.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Switch {
            $(#[doc = $effect] $switch,)*
        }

        impl Switch {
            pub const ALL: &[Self] = &[$(Self::$switch),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$switch => $name,)* }
            }

            /// What a player notices when it is on.
            pub fn effect(self) -> &'static str {
                match self { $(Self::$switch => $effect,)* }
            }

            /// The commit in the game's repository that made the change.
            pub fn commit(self) -> &'static str {
                match self { $(Self::$switch => $commit,)* }
            }

            const fn scope(self) -> Scope {
                match self { $(Self::$switch => $scope,)* }
            }
        }
    };
}

const FROM_2_3: Scope = Scope::From(Engine::V2_3);

switches! {
    FlushSpawns "flush-spawns", FROM_2_3, "7b7c7b2d",
        "checkpoints and a level's start point put the player flush with the surface, not a pixel or two off it";
    RespawnResetsAim "respawn-resets-aim", FROM_2_3, "3bc3b593",
        "spawning onto a conveyor or platform no longer snaps the player to the height of their last move";
    PlatformFlipGrace "platform-flip-grace", FROM_2_3, "b4a0acc0",
        "a push from a vertical platform allows a flip for two frames, not one";
    BlocksKeepTheirSlots "blocks-keep-their-slots", FROM_2_3, "99297659",
        "a platform's solid part is moved, not made anew, which changes who carries the player where two overlap";
    WrapMovesBlocks "wrap-moves-blocks", FROM_2_3, "99297659",
        "a platform that wraps round the screen takes its solid part along, and leaves no invisible ledge";
    ConveyorsStaySolid "conveyors-stay-solid", FROM_2_3, "f95dbd84",
        "a conveyor keeps its solid part while the player is inside it";
    FootingIgnoresSpeed "footing-ignores-speed", FROM_2_3, "571ad1f7",
        "a platform counts as footing on the very first frame, and a sideways one-way tile counts whichever way the player last moved";
    SuicideWhileRespawning "suicide-while-respawning", FROM_2_3, "fd19b4e5",
        "the suicide key works in the first frames after a respawn";
    ProjectilesSpawnDrawn "projectiles-spawn-drawn", FROM_2_3, "f06ca917",
        "an emitted enemy collides by its own cell on its first frame, not by cell 0";
    PrizeFixConfined "prize-fix-confined", FROM_2_3, "8260bb26",
        "the tile that a death adds in Prize for the Reckless stays out of other rooms in column 11 or row 7";
    PrizeMovesBlock "prize-moves-block", FROM_2_3, "f93ce4ea",
        "the platform that a death moves in Prize for the Reckless leaves no invisible ledge";
    FinalStretchKeepsTouch "final-stretch-keeps-touch", FROM_2_3, "f9e76d9d",
        "in the final stretch, a disappearing platform touched on the frame of a death still vanishes afterwards";
    ExitsReadNewRoom "exits-read-new-room", FROM_2_3, "79a54f23",
        "leaving by a corner, the room above or below decides whether the player also leaves sideways";
    CrewmatesWrap "crewmates-wrap", FROM_2_3, "78c319c3",
        "a falling crewmate wraps round the screen";
    EmptyBoxesNeverTouch "empty-boxes-never-touch", FROM_2_3, "882da7de",
        "a script box with no width or no height cannot be touched";
    ScriptsStartOnEntry "scripts-start-on-entry", Scope::OutsideGlitchrunner, "ebd381c2",
        "a script box at a room's edge fires on the frame of entry, not the next";
    CarryWaitsAfterRespawn "carry-waits-after-respawn", Scope::From(Engine::V2_4), "345eca5e",
        "conveyors and platforms wait two frames after a respawn before they carry the player";
    LegacyWarpLines "legacy-warp-lines", Scope::Glitchrunner2_0, "1d40bbdb",
        "a warp line works only once crossed and on a short cycle, so the player can slip past it";
}

/// A set of switches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Physics(u32);

impl Physics {
    pub fn of(engine: Engine, glitchrunner: Option<Glitchrunner>) -> Self {
        let is_on = |switch: &&Switch| match switch.scope() {
            Scope::From(first) => engine >= first,
            Scope::OutsideGlitchrunner => engine >= Engine::V2_3 && glitchrunner.is_none(),
            Scope::Glitchrunner2_0 => glitchrunner == Some(Glitchrunner::V2_0),
        };
        Switch::ALL.iter().filter(is_on).fold(Self(0), |physics, &switch| physics.toggled(switch))
    }

    #[inline]
    pub fn has(self, switch: Switch) -> bool {
        self.0 >> switch as u32 & 1 != 0
    }

    pub fn toggled(self, switch: Switch) -> Self {
        Self(self.0 ^ 1 << switch as u32)
    }

    pub fn differences(self, other: Self) -> Vec<Switch> {
        Switch::ALL.iter().copied().filter(|&switch| self.has(switch) != other.has(switch)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_docs_list_every_switch() {
        let page = include_str!("../../docs/engines.md").to_lowercase();
        for switch in Switch::ALL {
            let row = page.lines().find(|row| row.contains(&format!("`{}`", switch.name())));
            let row = row.unwrap_or_else(|| panic!("{} has no row", switch.name()));
            assert!(row.contains(switch.commit()) && row.contains(&switch.effect().to_lowercase()), "{row}");
        }
    }
}
