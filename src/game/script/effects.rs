//! The most that each command can do. A property test holds this table to what the commands really do.

use super::command::{Command, Doomed};

bitflags::bitflags! {
    /// What a command or a script can do, besides showing things, waiting and taking the player's keys away.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Effects: u32 {
        const OPENS_TEXT = 1;
        /// A text box outlives its script. Only a whole script can have this effect.
        const LEAVES_TEXT_OPEN = 1 << 1;
        const SETS_FLAGS = 1 << 2;
        /// Changes someone's sprite or colour.
        const CHANGES_LOOKS = 1 << 3;
        /// Changes the way that someone faces.
        const TURNS = 1 << 4;
        const PRESSES_KEYS = 1 << 5;
        const MARKS_THE_MAP = 1 << 6;
        /// Adds one of the crew whom the player passes through.
        const ADDS_FRIENDS = 1 << 7;
        const REMOVES_LINES_OR_TOKENS = 1 << 8;
        /// Tells one of the crew where to walk.
        const ORDERS_CREW = 1 << 9;
        /// Changes progress other than the flags, by which later rooms and cutscenes differ.
        const CHANGES_STORY = 1 << 10;
        const SETS_RESPAWN = 1 << 11;
        /// Starts one of the game's numbered cutscenes, which may then do anything.
        const CUES = 1 << 12;
        /// Adds to the room, takes from it, or changes how it wraps or plays.
        const CHANGES_ROOM = 1 << 13;
        /// What it does to the room depends on where one of the crew stands.
        const READS_CREW = 1 << 14;
        /// Changes the player's room, position, gravity or size.
        const MOVES_PLAYER = 1 << 15;
        const FINISHES = 1 << 16;
        /// Adds the terminal of one of the jukebox's songs to the room.
        const ADDS_A_SONG = 1 << 17;
    }
}

impl Effects {
    /// The effects of a script that only tells a story.
    pub const OF_DIALOGUE: Self = Self::OPENS_TEXT
        .union(Self::LEAVES_TEXT_OPEN)
        .union(Self::SETS_FLAGS)
        .union(Self::CHANGES_LOOKS)
        .union(Self::TURNS);

    /// These leave the player where keys could take them, and add nothing that the player can touch.
    pub const OPENING_NO_WAY: Self =
        Self::OF_DIALOGUE.union(Self::PRESSES_KEYS).union(Self::MARKS_THE_MAP).union(Self::ADDS_FRIENDS);
}

impl Command<'_> {
    pub fn effects(self) -> Effects {
        use Command::*;
        match self {
            Unknown | ForShow | Save | Caption | Delay(_) | UntilBars | UntilFade | Bars(_) | Fade(_) | Text { .. } => {
                Effects::empty()
            }
            Name(_) | CentreText | InBackground | EndText | Control(_) | Jump(..) | Talk(_) | Do(_) | Loop => {
                Effects::empty()
            }
            Speak => Effects::OPENS_TEXT,
            FindTrinket(_) => Effects::OPENS_TEXT | Effects::CHANGES_STORY | Effects::CHANGES_ROOM,
            Flag(..) => Effects::SETS_FLAGS,
            Cell(..) | LaterCells(..) | EverybodySad | Recolour(..) => Effects::CHANGES_LOOKS,
            Face(..) | FaceTowards(..) => Effects::TURNS,
            Walk(..) | Flip | ToFloor => Effects::PRESSES_KEYS,
            Explore(..) | ExploreAll(..) => Effects::MARKS_THE_MAP,
            CreateFriend(_) | CreateRescuedCrew => Effects::ADDS_FRIENDS,
            CreateLastRescued => Effects::ADDS_FRIENDS | Effects::TURNS,
            Order(_, _, None) => Effects::ORDERS_CREW,
            Order(_, _, Some(_)) => Effects::ORDERS_CREW | Effects::TURNS,
            Companion(_) | Rescue(..) | AltState(_) | TeleportScript(_) => Effects::CHANGES_STORY,
            SetCheckpoint => Effects::SETS_RESPAWN,
            Cue(_) => Effects::CUES,
            Destroy(Doomed::GravityLines | Doomed::WarpTokens) => Effects::REMOVES_LINES_OR_TOKENS,
            Destroy(Doomed::DisappearingPlatforms) | CreateTalkZone(_) => Effects::CHANGES_ROOM | Effects::READS_CREW,
            Destroy(Doomed::Platforms | Doomed::MovingPlatforms) | Create(_) | SetWrap(..) => Effects::CHANGES_ROOM,
            Jukebox(_) => Effects::ADDS_A_SONG,
            Blackout(_) | LightTeleporter | TeleporterMap(_) => Effects::CHANGES_ROOM,
            SecretLab(_) => Effects::CHANGES_STORY | Effects::MARKS_THE_MAP | Effects::CHANGES_ROOM,
            MovePlayer(_) | PlacePlayer { .. } | Giant(_) => Effects::MOVES_PLAYER,
            FlipGravity(_) => Effects::MOVES_PLAYER | Effects::CHANGES_LOOKS | Effects::ORDERS_CREW,
            RollCredits => Effects::FINISHES | Effects::CHANGES_ROOM,
            // Entering a room can do as much as the room's own things can.
            GoToRoom(_) | GoToFinalRoom(_) | StartIntermission2 | ResetGame | Undefined => {
                Effects::all() - Effects::READS_CREW - Effects::FINISHES - Effects::LEAVES_TEXT_OPEN
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::frame::FrameUpdate;
    use crate::game::keys::Keys;
    use crate::game::script::words::{self, Word};
    use crate::game::testing::{any_arena, cases};

    const LINES: &str = "speak endtext nocontrol cutscene fadeout blackout foundtrinket(1) flag(3,on) flip tofloor \
        walk(left,3) moveplayer(9,1) gotoposition(40,40,1) gotoroom(0,0) setcheckpoint vvvvvvman undovvvvvvman \
        changemood(red,1) changetile(player,9) changegravity(red) everybodysad flipgravity(red) flipgravity(player) \
        changedir(red,0) face(player,red) changeai(red,faceleft) changeai(red,followplayer) changecolour(red,blue) \
        createcrewman(50,50,red,0,faceleft) createrescuedcrew createlastrescued createactivityzone(red) companion(6) \
        rescued(red) altstates(1) gamestate(8) warpdir(1,1,3) destroy(gravitylines) destroy(warptokens) \
        destroy(platforms) destroy(disappear) createentity(9,9,2,3,3) createentity(9,9,51,40) activateteleporter \
        showship entersecretlab resetgame rollcredits teleportscript(custom_a) position(red,above) \
        jukebox(1)";

    proptest! {
        #![proptest_config(cases(400))]

        #[test]
        fn a_command_does_no_more_than_its_effects(
            arena in any_arena(),
            lines in prop::collection::vec(prop::sample::select(Vec::from_iter(LINES.split_whitespace())), 4),
        ) {
            let (loaded, mut state) = arena.play();
            loaded.step(&mut state, Keys::RIGHT);
            for line in lines {
                let (words, blank, before, hooks) = (words::split(line), Word::default(), state.clone(), &mut ());
                let command = Command::parse(&|index| words.get(index).unwrap_or(&blank), words.len(), loaded.physics);
                let mut frame = FrameUpdate::new(&loaded, &mut state.world, &mut state.player, hooks);
                frame.perform(command);
                let finishes = frame.step.finished;
                let [old, new] = [&before, &state].map(|state| {
                    let (world, player, progress) = (&state.world, &state.player, &state.world.progress);
                    let place = (world.scene.room, player.at, player.flipped, progress.is_giant, progress.is_adrift);
                    let things = (&world.entities, &world.blocks, world.scene.wraps_x, world.scene.wraps_y);
                    (place, player.facing, things, world.scene.respawn, progress.flags, progress.cutscene.cue)
                });
                let adds_or_removes = Effects::CHANGES_ROOM | Effects::ADDS_A_SONG | Effects::ADDS_FRIENDS | Effects::REMOVES_LINES_OR_TOKENS;
                for (has_changed, effects) in [
                    (old.0 != new.0, Effects::MOVES_PLAYER),
                    (old.1 != new.1, Effects::TURNS),
                    (old.2 != new.2, adds_or_removes),
                    (old.3 != new.3, Effects::SETS_RESPAWN),
                    (old.4 != new.4, Effects::SETS_FLAGS),
                    (old.5 != new.5, Effects::CUES),
                    (finishes, Effects::FINISHES),
                ] {
                    prop_assert!(!has_changed || command.effects().intersects(effects), "{line}: {effects:?}");
                }
            }
        }
    }
}
