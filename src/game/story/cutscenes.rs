//! The cutscenes that the game keeps in numbered states, as tables of waits and effects. Only what changes play is here.
//!
//! A cutscene is a row of beats, and each beat leads to the next number unless it says otherwise. The numbers matter:
//! scripts jump to them, and a press that advances text adds one. A number that no beat has waits for such a press.

use self::Act::{AwaitPress, Do, End, Freeze, Go, If, Launch, Menu, Nudge, Spend, Start, Stay, Until, Wait};
use crate::game::level::start::Facing;
use crate::game::level::start::Facing::{Left, Right};
use crate::game::menu::state::Menu as TitleMenu;
use crate::game::physics::Switch;
use crate::game::script::command::Command::{self, Bars, Control, EndText};
use crate::game::script::command::Test::{self, CrewAboard, Flag, Has, LastSaved, Missing, Not};
use crate::game::script::command::Who;
use crate::game::story::screen::Fade;

pub(crate) const HAPPY: i32 = 15;
pub(crate) const SAD: i32 = 16;
pub(super) const RADIO_CHATTER: i32 = 50;
pub(crate) const QUIT: i32 = 80;
pub(crate) const TRIAL_ENDS: i32 = 82;
pub(crate) const LEAVE_GRAVITRON: i32 = 96;
pub(super) const GAME_ENDS: i32 = 3500;
/// A room's script boxes have this number and those after it, in their order.
pub(crate) const FIRST_SCRIPT_BOX: i32 = 300;
pub(crate) const SCRIPT_BOXES: i32 = 37;
pub(crate) const TRINKET: i32 = 1000;
pub(crate) const CREWMATE: i32 = 1010;
pub(crate) const GAME_SAVED: i32 = 2000;
pub(super) const TELEPORT_WITH_COMPANION: i32 = 3000;
pub(crate) const TELEPORT: i32 = 4000;

#[derive(Debug, Clone, Copy)]
pub(super) enum Act {
    Do(Command<'static>),
    /// The next beat comes this many frames later.
    Wait(u8),
    /// Tries the beat again on each frame until the test passes.
    Until(Test),
    If(&'static [Test], &'static [Act]),
    /// Each of these three ends the beat.
    Go(i32),
    End,
    Stay,
    /// Takes away the trigger that gave the cue.
    Spend,
    /// Starts one of the main game's scripts.
    Start(&'static str),
    /// As `Start`, with the colour of who was saved last in the middle of the name.
    StartForCompanion(&'static str, &'static str),
    AwaitPress,
    Freeze(bool),
    Menu(&'static str),
    /// Goes to the title screen, where 2.2 shows this menu.
    Quit(TitleMenu),
    LeaveGravitron,
    /// Ends a custom level as won.
    Win,
    Sadden,
    Gravitron {
        is_super: bool,
    },
    /// That mode has no credits, and finishes at its results.
    WinNoDeathMode,
    FinalStretch,
    /// Throws the player out of the teleporter.
    Launch(Facing),
    Nudge(i8, i8),
    DimTeleporter,
    SwitchTeleporterOn,
    Teleport,
    CompanionLeaves,
    Saved(i32),
    Escort(bool),
    LeaveFinalLevel,
    /// Teleports to the ship, for the script of the game's end.
    HeadHome,
}

type Beat = &'static [Act];

pub(super) struct Cutscene {
    pub first: i32,
    /// What a player would call it, or nothing for a hint that takes no control away.
    pub name: &'static str,
    pub beats: &'static [Beat],
}

const fn at(first: i32, name: &'static str, beats: &'static [Beat]) -> Cutscene {
    Cutscene { first, name, beats }
}

const NO_CONTROL: Act = Do(Control(false));
const FADE_OUT: Act = Do(Command::Fade(Fade::StartingOut));
const BLACK: Beat = &[Until(Test::ScreenIsBlack)];
const NEXT: Beat = &[];
const PRESS: Beat = &[Stay];
const fn set(flag: i32) -> Act {
    Do(Command::Flag(flag, true))
}

/// A trigger that acts only while its flag is clear.
macro_rules! once {
    ($flag:literal $(, $act:expr)*) => {
        &[&[Spend, If(&[Not(&Flag($flag))], &[set($flag) $(, $act)*]), End]]
    };
}

/// A hint that never lets go of the cue if it has been shown before.
macro_rules! sticky_hint {
    ($flag:literal) => {
        &[Spend, If(&[Flag($flag)], &[Stay]), set($flag), End]
    };
}

macro_rules! meets_companion {
    ($script:literal) => {
        &[Spend, If(&[Test::Companion(0)], &[Start($script)]), End]
    };
}

macro_rules! level_complete {
    ($crewmate:literal) => {
        &[
            &[Act::Saved($crewmate), Wait(75)],
            &[Wait(45)],
            &[Wait(45)],
            NEXT,
            &[Until(Test::FlipIsPressed), Wait(30)],
            &[Go(3070)],
        ]
    };
}

/// The flash, the throw and the tumble out of a teleporter.
macro_rules! arrival {
    ($facing:expr, [$(($x:literal, $y:literal)),*], $last:literal, $then:expr) => {
        &[&[Wait(15)], NEXT, &[Wait(5), Launch($facing)], $(&[Nudge($x, $y)],)* &[Nudge($last, 0), Wait(15)], $then]
    };
    ($then:expr) => {
        arrival!(Right, [(10, 0), (10, 0), (8, 0), (6, 0), (3, 0)], 1, $then)
    };
}

/// Each of the crew has something to say of the one who was saved last.
macro_rules! news_of {
    ($saved:literal: $($other:literal => $flag:literal),*) => {
        If(&[LastSaved($saved)], &[$(If(&[Not(&Missing($other))], &[set($flag)])),*])
    };
}

const HAND_BACK: Beat = &[Do(EndText), End];
const SHOW_PICKUP: Beat = &[Do(Bars(true)), NO_CONTROL, Freeze(true), Wait(15)];
const PICKUP_TEXT: Beat = &[Until(Has(Switch::PickupTextEndsItself)), Until(Not(&Test::TextAwaitsPress))];
const REMEMBER_INTERMISSION: Act = If(
    &[CrewAboard(4, 5)],
    &[
        If(&[LastSaved(2)], &[set(32)]),
        If(&[LastSaved(3)], &[set(35)]),
        If(&[LastSaved(4)], &[set(34)]),
        If(&[LastSaved(5)], &[set(33)]),
    ],
);
const INTERMISSION_ENDS: Beat = &[FADE_OUT, Do(Command::Companion(0)), If(&[Test::InIntermission], &[Go(3100)])];
const BACK_TO_THE_SHIP: Beat = &[Act::LeaveFinalLevel, Start("regularreturn"), End];
const INTERMISSION_1_CHAT: &str = "a companion's cutscene in the first intermission";
const ARRIVAL: &str = "the arrival by teleporter";

#[rustfmt::skip]
pub(super) const CUTSCENES: &[Cutscene] = &[
    at(1, "", &[&[End], &[AwaitPress, NO_CONTROL], PRESS, &[End]]),
    at(5, "the return to the hub", &[&[AwaitPress, NO_CONTROL, Start("returntohub"), Spend], PRESS, HAND_BACK]),
    at(8, "", once!(13)),
    at(9, "the Super Gravitron", &[&[Spend, Act::Gravitron { is_super: true }, End]]),
    at(10, "the Gravitron", &[&[Spend, Act::Gravitron { is_super: false }, End]]),
    at(11, "", &[&[End]]),
    at(12, "", once!(61)),
    at(13, "", &[&[Spend, End], &[End], &[Do(Command::Cell(Who::Player, 0)), End], &[Act::Sadden, End], &[Spend, End]]),
    at(20, "", &[sticky_hint!(1), sticky_hint!(2), sticky_hint!(3)]),
    at(30, "the first-steps cutscene", once!(4, Start("firststeps"))),
    at(31, "the Comms Relay cutscene", once!(6, set(5), Start("communicationstation"))),
    at(32, "the cutscene at the first teleporter", once!(7, Start("teleporterback"))),
    at(33, "the rescue of Victoria, who becomes a companion", once!(9, Start("rescueblue"))),
    at(34, "the rescue of Vitellary, who becomes a companion", once!(10, Start("rescueyellow"))),
    at(35, "the rescue of Verdigris, who becomes a companion", once!(11, Start("rescuegreen"))),
    at(36, "the rescue of Vermilion, who becomes a companion", once!(8, Start("rescuered"))),
    at(37, "the companion's cutscene in the second intermission", &[
        meets_companion!("int2_yellow"), meets_companion!("int2_red"),
        meets_companion!("int2_green"), meets_companion!("int2_blue"),
    ]),
    at(41, INTERMISSION_1_CHAT, once!(60, Act::StartForCompanion("int1", "_2"))),
    at(42, INTERMISSION_1_CHAT, once!(62, Act::StartForCompanion("int1", "_3"))),
    at(43, INTERMISSION_1_CHAT, once!(63, Act::StartForCompanion("int1", "_4"))),
    at(44, INTERMISSION_1_CHAT, once!(64, Act::StartForCompanion("int1", "_5"))),
    at(45, INTERMISSION_1_CHAT, once!(65, Act::StartForCompanion("int1", "_6"))),
    at(46, INTERMISSION_1_CHAT, once!(66, Act::StartForCompanion("int1", "_7"))),
    at(47, "the Trench Warfare cutscene", once!(69, Start("trenchwarfare"))),
    at(48, "the trinket collector's cutscene", once!(70, Start("trinketcollector"))),
    at(49, "", once!(71)),
    at(RADIO_CHATTER, "", &[
        &[Wait(100)], &[Wait(100)], &[Wait(100)], &[Wait(100)], &[Wait(100)], &[Wait(100)],
        &[Wait(100), Go(RADIO_CHATTER)],
    ]),
    at(QUIT, "", &[BLACK, &[Act::Quit(TitleMenu::Main), End]]),
    at(TRIAL_ENDS, "the end of the time trial", &[&[Spend, NO_CONTROL, FADE_OUT], BLACK, &[Menu("a trial's results")]]),
    at(85, "the start of the final stretch", &[&[Spend, set(72), Act::FinalStretch, End]]),
    at(LEAVE_GRAVITRON, "", &[BLACK, &[Act::LeaveGravitron, End]]),
    at(200, "the start of the final stretch", &[&[set(72), Act::FinalStretch, Start("finalterminal_finish"), End]]),
    at(TRINKET, "", &[SHOW_PICKUP, &[AwaitPress], PICKUP_TEXT, &[Do(EndText), Freeze(false), Do(Bars(false)), End]]),
    at(CREWMATE, "", &[
        SHOW_PICKUP, &[AwaitPress], PICKUP_TEXT,
        &[Do(EndText), Freeze(false), Do(Bars(false)), If(&[Not(&Test::EveryCrewmateFound)], &[End]), Act::Win, FADE_OUT],
        BLACK, &[If(&[Test::EveryCrewmateFound], &[Act::Win, Stay]), Menu("the list of levels, with the level not won")],
    ]),
    at(GAME_SAVED, "", &[&[End]]),
    at(2500, ARRIVAL, &[
        &[Wait(15)], NEXT, &[Wait(5), Launch(Right), Act::DimTeleporter], &[Nudge(10, 0)], NEXT, &[Nudge(8, 0)],
        &[Nudge(6, 0)], NEXT, &[Nudge(2, 0)], &[Nudge(1, 0), Wait(15)],
        &[AwaitPress, NO_CONTROL], PRESS, &[AwaitPress, NO_CONTROL], PRESS, HAND_BACK,
    ]),
    at(TELEPORT_WITH_COMPANION, "the teleport with a companion", &[
        &[Wait(30)], &[Wait(15)], &[Wait(15)], &[Wait(15)], NEXT,
        &[
            Wait(50), Act::CompanionLeaves, Act::DimTeleporter,
            If(&[Test::Companion(7)], &[Go(3020)]), If(&[Test::Companion(8)], &[Go(3040)]),
            If(&[Test::Companion(9)], &[Go(3060)]), If(&[Test::Companion(10)], &[Go(3080)]),
            If(&[Test::Companion(11)], &[Go(3085)]),
        ],
    ]),
    at(3006, "Level Complete, with Verdigris", level_complete!(4)),
    at(3020, "Level Complete, with Vitellary", level_complete!(2)),
    at(3040, "Level Complete, with Victoria", level_complete!(5)),
    at(3050, "Level Complete, with Violet", &[
        &[Act::Saved(1), Wait(75)], &[Wait(45)], &[Wait(45)], NEXT,
        &[
            Until(Test::FlipIsPressed), Wait(30), Do(Command::TeleportScript("")),
            If(&[Not(&Has(Switch::TourKeepsTheCount))], &[Do(Command::Rescue(1, false))]),
        ],
        &[FADE_OUT, Wait(10)],
        &[
            Until(Test::ScreenIsBlack),
            If(&[Has(Switch::TourKeepsTheCount), CrewAboard(6, 6)], &[Start("startlevel_final"), End]),
            If(&[Test::SkipsCutscenes], &[Start("bigopenworldskip"), End]),
            Start("bigopenworld"), End,
        ],
    ]),
    at(3060, "Level Complete, with Vermilion", level_complete!(3)),
    at(3070, "the return to the ship", &[&[FADE_OUT], BLACK, &[
        news_of!(2: 3 => 25, 4 => 26, 5 => 24), news_of!(3: 2 => 50, 4 => 49, 5 => 48),
        news_of!(4: 2 => 54, 3 => 55, 5 => 56), news_of!(5: 2 => 37, 3 => 38, 4 => 39),
        Do(Command::Companion(0)), REMEMBER_INTERMISSION,
        If(&[CrewAboard(6, 6)], &[Start("startlevel_final"), End]),
        If(&[CrewAboard(5, 5)], &[set(20), Start("intermission_2"), End]),
        If(&[CrewAboard(4, 4)], &[set(19), Do(Command::Companion(11)), Act::Escort(true), Start("intermission_1"), End]),
        Start("regularreturn"), End,
    ]]),
    at(3080, "the end of the second intermission", &[INTERMISSION_ENDS, BLACK, BACK_TO_THE_SHIP]),
    at(3085, "the end of the first intermission", &[&[Act::Escort(false), If(&[], INTERMISSION_ENDS)], BLACK, BACK_TO_THE_SHIP]),
    at(3100, "", &[BLACK, &[Act::Quit(TitleMenu::Play), End]]),
    at(GAME_ENDS, "the end of the game", &[
        &[Wait(120)], &[Do(Command::Rescue(0, true)), Wait(75)], &[Wait(60)], &[Wait(45)], &[Wait(60)], &[Wait(45)],
        &[Wait(60)], &[Wait(60)], NEXT, &[Until(Test::FlipIsPressed), Wait(30)],
        &[If(&[Test::NoDeathMode], &[Go(3520)]), Wait(120)],
        &[If(&[Not(&Has(Switch::EndingSetsItsFlagLate))], &[set(67)]), Wait(30)],
        &[Wait(15)], &[Wait(15)], &[Wait(15)], &[Wait(60)], &[FADE_OUT], &[Until(Test::ScreenIsBlack), Wait(30)],
        &[
            Do(Command::Fade(Fade::StartingIn)), Wait(30), Act::LeaveFinalLevel, Act::HeadHome,
            If(&[Has(Switch::EndingResetsFinalTerminal)], &[Do(Command::Flag(72, false))]), End,
        ],
    ]),
    at(3520, "the end of No Death Mode", &[&[NO_CONTROL, FADE_OUT], BLACK, &[Act::WinNoDeathMode, Menu("the results of No Death Mode")]]),
    at(TELEPORT, "the teleport", &[&[Wait(10)], NEXT, &[Wait(10), Act::DimTeleporter], &[Act::Teleport, End]]),
    at(4010, ARRIVAL, arrival!(&[Act::SwitchTeleporterOn, Do(EndText), End])),
    at(4020, ARRIVAL, arrival!(Right, [(12, 0), (12, 0), (10, 0), (8, 0), (5, 0)], 2, HAND_BACK)),
    at(4030, ARRIVAL, arrival!(Left, [(-12, 0), (-12, 0), (-10, 0), (-8, 0), (-5, 0)], -2, HAND_BACK)),
    at(4040, ARRIVAL, arrival!(Right, [(12, -15), (12, -10), (12, -10), (8, -8), (6, -8)], 3, HAND_BACK)),
    at(4050, ARRIVAL, arrival!(Right, [(4, -15), (4, -10), (4, -10), (4, -8), (2, -8)], 1, HAND_BACK)),
    at(4060, ARRIVAL, arrival!(Left, [(-28, -8), (-28, -8), (-25, 0), (-25, 0), (-20, 0)], -16, HAND_BACK)),
    at(4070, ARRIVAL, arrival!(&[Start("finallevel_teleporter"), End])),
    at(4080, ARRIVAL, arrival!(&[Start("gamecomplete_ending"), End])),
    at(4090, ARRIVAL, arrival!(&[
        If(&[Test::SkipsCutscenes], &[Start("levelonecompleteskip"), End]), Start("levelonecomplete_ending"), End,
    ])),
];

/// The cutscene that a cue belongs to, and the cue's beat.
pub(super) fn beat(cue: i32) -> Option<(&'static Cutscene, Beat)> {
    let cutscene = CUTSCENES.get(CUTSCENES.partition_point(|cutscene| cutscene.first <= cue).checked_sub(1)?)?;
    Some((cutscene, cutscene.beats.get((cue - cutscene.first) as usize)?))
}

fn has_act(acts: &[Act], test: &impl Fn(&Act) -> bool) -> bool {
    acts.iter().any(|act| test(act) || matches!(act, If(_, inner) if has_act(inner, test)))
}

/// A press that advances text can move the cue on by one.
pub(crate) fn may_start_gravitron(cue: i32) -> bool {
    let starts = |(_, acts)| has_act(acts, &|act| matches!(act, Act::Gravitron { .. }));
    beat(cue).into_iter().chain(beat(cue.saturating_add(1))).any(starts)
}

/// Whether any cutscene turns this flag on.
pub(crate) fn may_set(flag: i32) -> bool {
    let mut beats = CUTSCENES.iter().flat_map(|cutscene| cutscene.beats);
    beats.any(|acts| has_act(acts, &|act| matches!(act, Do(Command::Flag(set, true)) if *set == flag)))
}

/// Whether the game has a state with this number that is not here: an abandoned demo's or a translator's.
pub(super) fn is_left_out(cue: i32) -> bool {
    matches!(cue, 90..=95 | 100..=132 | 3090..=3092)
}

/// What to call a trigger with this cue, or `None` for one that takes no control away.
pub(crate) fn name(cue: i32) -> Option<String> {
    match beat(cue) {
        Some((cutscene, _)) => Some(cutscene.name.to_owned()).filter(|name| !name.is_empty()),
        None => Some(format!("story trigger {cue}")),
    }
}

/// The flag that remembers that the cutscene with this cue has played, if it plays only once.
pub(crate) fn played_flag(cue: i32) -> Option<i32> {
    match beat(cue)? {
        (cutscene, [Spend, If([Not(Flag(flag))], _), End]) if !cutscene.name.is_empty() => Some(*flag),
        _ => None,
    }
}
