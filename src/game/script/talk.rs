//! What each of the crew has to say aboard the ship. The first topic whose tests all pass is the one.

use super::command::Test::{self, CrewAboard, Flag, InColumn, InRoom, InSecretLab, Missing, Not, TrinketsAtLeast};
use crate::base::geometry::RoomPos;

pub(super) struct Topic {
    pub when: &'static [Test],
    /// The flags that it sets or clears.
    pub flags: &'static [(i32, bool)],
    pub script: &'static str,
}

const fn always(when: &'static [Test], script: &'static str) -> Topic {
    Topic { when, flags: &[], script }
}

/// A topic that comes up once, which its flag remembers.
macro_rules! once {
    ($flag:literal, $script:literal $(, $test:expr)*) => {
        Topic { when: &[Not(&Flag($flag)), $($test),*], flags: &[($flag, true)], script: $script }
    };
}

const GAME_BEATEN: Test = Flag(67);
const NO_VITELLARY: Test = Missing(2);
const NO_VERMILION: Test = Missing(3);
const NO_VERDIGRIS: Test = Missing(4);
const NO_VICTORIA: Test = Missing(5);
const VITELLARY: Test = Not(&NO_VITELLARY);
const VERMILION: Test = Not(&NO_VERMILION);
const VERDIGRIS: Test = Not(&NO_VERDIGRIS);
const VICTORIA: Test = Not(&NO_VICTORIA);

const VIOLET_TOPICS: &[Topic] = &[
    always(&[InSecretLab], "talkpurple_9"),
    always(&[GAME_BEATEN], "talkpurple_8"),
    once!(17, "talkpurple_6", VERDIGRIS),
    once!(15, "talkpurple_4", VICTORIA),
    once!(16, "talkpurple_5", VERMILION),
    once!(18, "talkpurple_7", VITELLARY),
    once!(21, "talkpurple_intermission1", Flag(19), Not(&Flag(20))),
    once!(22, "talkpurple_intermission2", Flag(20), Flag(21)),
    once!(22, "talkpurple_intermission3", Flag(20)),
    once!(12, "talkpurple_intro"),
    once!(14, "talkpurple_3"),
    always(&[VERDIGRIS], "talkpurple_2"),
    always(&[], "talkpurple_1"),
];

const VITELLARY_TOPICS: &[Topic] = &[
    always(&[InSecretLab], "talkyellow_12"),
    always(&[GAME_BEATEN], "talkyellow_11"),
    once!(31, "talkyellow_6", Flag(32)),
    once!(27, "talkyellow_10", VITELLARY),
    Topic {
        flags: &[(41, true), (42, true), (43, true)],
        ..once!(43, "talkyellow_trinket1", CrewAboard(5, 5), NO_VICTORIA)
    },
    once!(24, "talkyellow_8", VICTORIA),
    once!(26, "talkyellow_7", VERDIGRIS),
    once!(25, "talkyellow_9", VERMILION),
    once!(28, "talkyellow_3"),
    once!(29, "talkyellow_4"),
    once!(30, "talkyellow_5"),
    once!(23, "talkyellow_2"),
    Topic { flags: &[(23, false)], ..always(&[], "talkyellow_1") },
];

const VERMILION_TOPICS: &[Topic] = &[
    always(&[InSecretLab], "talkred_14"),
    always(&[InColumn(0)], "talkred_10"),
    always(&[InColumn(7)], "talkred_11"),
    always(&[InColumn(14)], "talkred_12"),
    always(&[Not(&InColumn(4))], ""),
    always(&[GAME_BEATEN], "talkred_13"),
    once!(52, "talkred_9", Flag(35)),
    once!(51, "talkred_5"),
    once!(48, "talkred_6", VICTORIA),
    once!(49, "talkred_7", VERDIGRIS),
    once!(50, "talkred_8", VITELLARY),
    once!(45, "talkred_2", NO_VICTORIA),
    once!(46, "talkred_3", NO_VERDIGRIS),
    once!(47, "talkred_4", NO_VITELLARY),
    Topic { flags: &[(45, false), (46, false), (47, false)], ..always(&[], "talkred_1") },
];

const VERDIGRIS_TOPICS: &[Topic] = &[
    always(&[InSecretLab], "talkgreen_11"),
    always(&[InRoom(RoomPos::new(3, 9))], "talkgreen_8"),
    always(&[InRoom(RoomPos::new(1, 9))], "talkgreen_9"),
    always(&[GAME_BEATEN], "talkgreen_10"),
    once!(57, "talkgreen_7", Flag(34)),
    once!(53, "talkgreen_6"),
    once!(54, "talkgreen_5", VITELLARY),
    once!(55, "talkgreen_4", VERMILION),
    once!(56, "talkgreen_3", VICTORIA),
    once!(58, "talkgreen_2"),
    always(&[], "talkgreen_1"),
];

const VICTORIA_TOPICS: &[Topic] = &[
    always(&[InSecretLab], "talkblue_9"),
    once!(42, "talkblue_trinket2", GAME_BEATEN, Flag(41)),
    once!(42, "talkblue_trinket3", GAME_BEATEN),
    always(&[GAME_BEATEN, TrinketsAtLeast(20)], "startepilogue"),
    always(&[GAME_BEATEN], "talkblue_8"),
    once!(40, "talkblue_7", Flag(33)),
    once!(36, "talkblue_3", VICTORIA),
    once!(41, "talkblue_trinket1", CrewAboard(0, 4)),
    once!(42, "talkblue_trinket2", Flag(41), CrewAboard(5, 5)),
    once!(42, "talkblue_trinket3", CrewAboard(5, 5)),
    once!(37, "talkblue_4", VITELLARY),
    once!(38, "talkblue_5", VERMILION),
    once!(39, "talkblue_6", VERDIGRIS),
    always(&[VITELLARY], "talkblue_2"),
    always(&[], "talkblue_1"),
];

const VICTORIA_ON_TRINKETS: &[Topic] = &[
    always(&[TrinketsAtLeast(20), Not(&TrinketsAtLeast(21)), GAME_BEATEN], "talkblue_trinket6"),
    always(&[TrinketsAtLeast(19), Not(&GAME_BEATEN)], "talkblue_trinket5"),
    always(&[], "talkblue_trinket4"),
];

const VITELLARY_ON_TRINKETS: &[Topic] =
    &[always(&[TrinketsAtLeast(19)], "talkyellow_trinket3"), always(&[], "talkyellow_trinket2")];

pub(super) fn topics(command: &str) -> &'static [Topic] {
    match command {
        "purplecontrol" => VIOLET_TOPICS,
        "yellowcontrol" => VITELLARY_TOPICS,
        "redcontrol" => VERMILION_TOPICS,
        "greencontrol" => VERDIGRIS_TOPICS,
        "bluecontrol" => VICTORIA_TOPICS,
        "trinketbluecontrol" => VICTORIA_ON_TRINKETS,
        _ => VITELLARY_ON_TRINKETS,
    }
}
