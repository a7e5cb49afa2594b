//! Every difference between the engines, as one named switch each. `docs/switches.md` lists them for players.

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
const FROM_2_4: Scope = Scope::From(Engine::V2_4);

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
    StrayWarpsWait "stray-warps-wait", FROM_2_3, "a0d40b5d",
        "a warp token that acts as its room is left waits for a room with a thing in its slot";
    ScriptsStartOnEntry "scripts-start-on-entry", Scope::OutsideGlitchrunner, "ebd381c2",
        "a script box at a room's edge fires on the frame of entry, not the next";
    CarryWaitsAfterRespawn "carry-waits-after-respawn", FROM_2_4, "345eca5e",
        "conveyors and platforms wait two frames after a respawn before they carry the player";
    LegacyWarpLines "legacy-warp-lines", Scope::Glitchrunner2_0, "1d40bbdb",
        "a warp line works only once crossed and on a short cycle, so the player can slip past it";
    NoDeathModeBarsSuicide "no-death-mode-bars-suicide", FROM_2_3, "af88aee7",
        "the suicide key does nothing in No Death Mode";
    ControllersRestart "controllers-restart", FROM_2_3, "1376e65b",
        "a controller has a button that acts as the suicide key";
    CustomRoom19_8IsPlain "custom-room-19-8-is-plain", FROM_2_3, "1e460721",
        "a custom level's room 19,8 wraps only if its maker says so";
    ElephantLinesUp "elephant-lines-up", FROM_2_3, "a345cf93",
        "the four parts of the harmless elephant stand 8 pixels nearer to each other";
    StartsPlacePlayer "starts-place-player", FROM_2_3, "385f9d24",
        "a start from the menu faces the way that it says, and never flickers as a respawn does";
    StartsMakeNewPlayer "starts-make-new-player", FROM_2_4, "593641ce",
        "restarting a trial forgets which step the player's walk had reached";
    RestartWaitsForBlack "restart-waits-for-black", FROM_2_3, "fb6635ab",
        "restarting a trial resets nothing until the screen is black";
    IdlingReturnsControl "idling-returns-control", FROM_2_3, "3aa407e9",
        "the player gets control back whenever no script or cutscene is playing";
    ThawingHidesBars "thawing-hides-bars", FROM_2_4, "2dc7f0b5",
        "when a pickup's cutscene is cut short, its bars slide away";
    PickupTextEndsItself "pickup-text-ends-itself", FROM_2_3, "dd4100f7",
        "a pickup's cutscene goes on if a script closes its text";
    DeathClearsPickupText "death-clears-pickup-text", FROM_2_3, "91b63e7f",
        "a respawn closes the text of a pickup's cutscene that was cut short";
    EveryPressAdvances "every-press-advances", Scope::Glitchrunner2_0, "5848330e",
        "each press that advances text moves a cutscene on, however soon after the last";
    EnterWorksInCutscenes "enter-works-in-cutscenes", FROM_2_3, "fd19b4e5",
        "Enter opens the map, or restarts a trial, even while the player has no control";
    KeysReadLate "keys-read-late", FROM_2_3, "f1f434ac",
        "a text box that opens looks at the keys of the frame before, to see whether Space is down";
    PickupsCountOnce "pickups-count-once", FROM_2_3, "9510c3c8",
        "a trinket or a crewmate that a script gives twice counts once";
    OnlyCrewOnTheMapCount "only-crew-on-the-map-count", FROM_2_3, "88d31ab3",
        "crewmates outside the map are not needed to finish a level";
    FreeSlotsBringPickupsBack "free-slots-bring-pickups-back", FROM_2_3, "3927bb97",
        "a script can make a collected trinket or crewmate again, once something else in the room has gone";
    AnyNumberOfScriptBoxes "any-number-of-script-boxes", FROM_2_3, "2506127a",
        "script boxes after a room's 37th work too";
    TerminalsCanHang "terminals-can-hang", FROM_2_3, "d22b895e",
        "a terminal that hangs from the ceiling is used from 8 pixels higher";
    TerminalsNeedScripts "terminals-need-scripts", FROM_2_4, "c3b0a60a",
        "a terminal whose script does not exist cannot be used, so Enter opens the map there";
    RunawayScriptsStop "runaway-scripts-stop", FROM_2_3, "a6a8173e",
        "a script that never yields is stopped, and does not hang the game";
    ScriptsOfAnyLength "scripts-of-any-length", FROM_2_3, "1be39831",
        "a script may come to more than 500 internal lines";
    StrictNumbers "strict-numbers", FROM_2_3, "46b0257c",
        "a script's number with a plus sign is 0, as is a speech's length with anything after it";
    SpeechesStayInScript "speeches-stay-in-script", FROM_2_3, "8edf2f0a",
        "a speech that is longer than the rest of its script takes no lines from the next one";
    LongSpeeches "long-speeches", FROM_2_4, "63b8c712",
        "a speech may have more than 50 lines";
    CreateTakesBounds "create-takes-bounds", FROM_2_3, "de2d6a1e",
        "`createentity` reads its last four arguments";
    FlipGravityTurnsOver "flip-gravity-turns-over", FROM_2_3, "10ed0058",
        "`flipgravity` flips the player, and flips a crewmate back, where 2.2 sets both adrift upwards";
    NamesFindOnlyCrew "names-find-only-crew", FROM_2_3, "b1b1474b",
        "a crewmate's name no longer finds one who was just rescued, or a crumbling tile, in place of the player";
    CrewSetOffAtOnce "crew-set-off-at-once", FROM_2_3, "ab26985f",
        "crew who are made in play decide where to walk a frame sooner";
    RespawnEndsGiant "respawn-ends-giant", Scope::OutsideGlitchrunner, "e1a114d1",
        "a respawn undoes `vvvvvvman`, and the Gravitron's stretching of the player";
    DestroyedPlatformsStop "destroyed-platforms-stop", FROM_2_3, "b1b1474b",
        "the solid part of a platform that a script destroys stays where it is, and does not drift on";
    DestroyKnowsMore "destroy-knows-more", FROM_2_4, "08971b33",
        "`destroy` knows `moving` and `disappear`";
    ColoursByNumber "colours-by-number", FROM_2_4, "64be7dbd",
        "internal commands find crew by `gray` or by a number too, and no longer by `pink`";
    NamesKeepTheirCase "names-keep-their-case", FROM_2_4, "6665f4f8",
        "a jump finds a script whose name has capitals or spaces";
    TextCommands "text-commands", FROM_2_4, "ec611ffa",
        "`iflang`, `setroomname` and the other commands for text exist; the language is taken to be English";
    TowersAreRooms "towers-are-rooms", FROM_2_3, "c040ceda",
        "scripts run in towers, and leaving one too high or too low does not kill";
    TowerWallsAreHarmless "tower-walls-are-harmless", FROM_2_3, "1062113f",
        "being inside a tower's wall does not kill";
    RespawnMovesCamera "respawn-moves-camera", FROM_2_3, "3697487f",
        "a respawn into a tower from outside brings the camera along";
    GravitronOutlastsSquares "gravitron-outlasts-squares", FROM_2_3, "634a41d8",
        "a death hurries the Gravitron's last squares off the screen after its floor has gone";
    WavesCountAfresh "waves-count-afresh", FROM_2_3, "8b3c805b",
        "the Super Gravitron's sweeps and crossings keep their full length after a run of random squares";
    PlayerCannotBeRemoved "player-cannot-be-removed", FROM_2_3, "4f50883d",
        "a Gravitron that ends while the player is in another room does not remove them in place of its lower line";
    CompanionLooksLikePlayer "companion-looks-like-player", FROM_2_3, "3ca7b090",
        "the first intermission's companion walks with the player's rhythm, and so collides by other cells";
    CompanionTouchesAll "companion-touches-all", FROM_2_3, "b5806c8b",
        "that companion sets off disappearing platforms and teleporters too";
    CompanionComesAtOnce "companion-comes-at-once", FROM_2_4, "a7ae3e0f",
        "after a death that companion comes in by the door, and not at the player's side";
    VitellaryWaitsOnce "vitellary-waits-once", FROM_2_3, "09e15db8",
        "Vitellary stands still during a cutscene in Now Stay Close To Me";
    VitellaryWaitsTwice "vitellary-waits-twice", FROM_2_4, "00279c0e",
        "Vitellary stands still during the next cutscene too";
    PromptsNeedControl "prompts-need-control", FROM_2_3, "f07a8d21",
        "a teleporter is ready only a frame after the player has control again";
    TeleportersOutlastDeath "teleporters-outlast-death", FROM_2_3, "e0b80cf0",
        "a teleporter can still be used after a death in its room";
    MapSlidesAlike "map-slides-alike", FROM_2_3, "da6c524d",
        "the teleporters' map slides as far in a room without a name as in one with";
    EmptyMapStaysPut "empty-map-stays-put", FROM_2_3, "1dfc536b",
        "left and right on the teleporters' map do not hang the game when no teleporter has been found";
    ArrivalsNeedNoTeleporter "arrivals-need-no-teleporter", FROM_2_3, "08e47e83",
        "a teleport to a room with no teleporter keeps the checkpoint's position, and writes to no stray memory";
    TourKeepsTheCount "tour-keeps-the-count", FROM_2_3, "96be0fc7",
        "the tour of the ship after Violet's rescue leaves the count of the other crew alone";
    SecretLabShowsMap "secret-lab-shows-map", FROM_2_3, "6dd01495",
        "entering the Secret Lab marks every teleporter as found";
    EndingSetsItsFlagLate "ending-sets-its-flag-late", FROM_2_3, "f585d539",
        "the flag that says that the game is beaten is set by the last script, and no sooner";
    EndingResetsFinalTerminal "ending-resets-final-terminal", FROM_2_4, "5beaf973",
        "the Final Level's terminal is there again after the ending";
    NamesKeepTheirSpaces "names-keep-their-spaces", FROM_2_3, "cfacc7a2",
        "spaces around a script's name count, and so do two in a row";
    EmittersStayHome "emitters-stay-home", FROM_2_3, "4f881b9e",
        "an enemy with an emitter's behaviour stands still outside the emitters' rooms, and does not copy itself without end";
    LoadingCanBeSkipped "loading-can-be-skipped", FROM_2_3, "96d39706",
        "the action key skips the loading screen";
    SettingsHaveAFile "settings-have-a-file", FROM_2_3, "5aa8b991",
        "the game reads `settings.vvv`, and not only `unlock.vvv`";
    AsksForLanguage "asks-for-language", FROM_2_4, "ec611ffa",
        "a fresh install asks for a language, in place of the loading screen";
    MenusGoBack "menus-go-back", FROM_2_3, "de0205e0",
        "Escape and quitting go back to the menu before, and the play menu opens without a save";
    EscapePauses "escape-pauses", FROM_2_3, "92154f4b",
        "Escape opens a pause screen at any time, where 2.2 asks a player who has control about quitting";
    QuittingIsDirect "quitting-is-direct", Scope::OutsideGlitchrunner, "17e7c698",
        "quitting goes straight to the title screen, with no frames of play on the way";
    QuittingEndsPauses "quitting-ends-pauses", FROM_2_3, "bff9b850",
        "a text box or a pickup's cutscene that is left by quitting does not hold up the next game";
    TextSurvivesQuitting "text-survives-quitting", Scope::Glitchrunner2_0, "9bab6bd0",
        "the prompt to advance text lasts into the next game, which runners call text storage";
    SecretLabNeverSaves "secret-lab-never-saves", FROM_2_3, "1f360620",
        "the Secret Lab's teleporter does not save the game";
    ShipWarpIsSure "ship-warp-is-sure", FROM_2_4, "4b669208",
        "outside the glitchrunner modes, nothing interrupts the warp to the ship from the map";
    SeedCountsFrames "seed-counts-frames", FROM_2_4, "9def8fd7",
        "the Gravitron's seed is the number of frames since power-on, and not the clock";
    ResetWaitsForFrame "reset-waits-for-frame", FROM_2_4, "dea77e98",
        "the last frame before the title screen is played to its end before the game is reset";
}

/// A set of switches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Physics(u128);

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
        let page = include_str!("../../docs/switches.md").to_lowercase();
        for switch in Switch::ALL {
            let row = page.lines().find(|row| row.contains(&format!("`{}`", switch.name())));
            let row = row.unwrap_or_else(|| panic!("{} has no row", switch.name()));
            assert!(row.contains(switch.commit()) && row.contains(&switch.effect().to_lowercase()), "{row}");
        }
    }
}
