//! What lasts from room to room: flags, pickups, the crew, the running script and the trial's clock.

use super::level::room::Fact;
use super::level::story::Story;
use super::level::thing::Thing;
use super::level::{Level, map_index};
use super::menu::state::{Menus, Screen};
use super::physics::{Engine, Physics, Switch};
use super::script::state::RunningScript;
use super::story::state::{Cutscene, Gravitron, Teleport, Trial};
use crate::base::geometry::RoomPos;

/// The game has a hundred flags, and room for as many trinkets and crewmates.
const SLOTS: i32 = 100;
/// The main game's room that always wraps. 2.2 wraps the room there in any level.
const SUPER_GRAVITRON: RoomPos = RoomPos::new(19, 8);

/// A set of numbers below 100. Others are never in it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Numbers(pub [u64; 2]);

impl Numbers {
    pub fn has(self, number: i32) -> bool {
        (0..SLOTS).contains(&number) && self.0[number as usize / 64] >> (number % 64) & 1 != 0
    }

    pub fn set(&mut self, number: i32, is_in: bool) {
        if (0..SLOTS).contains(&number) && self.has(number) != is_in {
            self.0[number as usize / 64] ^= 1 << (number % 64);
        }
    }
}

impl FromIterator<i32> for Numbers {
    fn from_iter<I: IntoIterator<Item = i32>>(numbers: I) -> Self {
        let mut set = Self::default();
        numbers.into_iter().for_each(|number| set.set(number, true));
        set
    }
}

/// Trinkets, or a level's crewmates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pickups {
    pub taken: Numbers,
    pub count: u8,
}

impl Pickups {
    fn of(taken: Numbers) -> Self {
        Self { taken, count: taken.0.iter().map(|word| word.count_ones() as u8).sum() }
    }

    /// Whether the one with this number is still to be had.
    pub fn is_left(self, number: i32) -> bool {
        (0..SLOTS).contains(&number) && !self.taken.has(number)
    }

    pub fn take(&mut self, number: i32, physics: Physics) {
        let counts = self.is_left(number) || !physics.has(Switch::PickupsCountOnce);
        self.count = self.count.saturating_add(counts.into());
        self.taken.set(number, true);
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Progress {
    /// Whether anything beyond the room's own physics is going on. While not, a frame skips all of the below.
    pub is_eventful: bool,
    pub flags: Numbers,
    pub trinkets: Pickups,
    /// The crewmates of a custom level.
    pub crewmates: Pickups,
    /// The most trinkets that were ever held, which unlocks the jukebox's songs.
    pub most_trinkets: u8,
    /// A bit for each of the main game's crew who is safe, with Viridian as bit 0.
    pub aboard: u8,
    pub last_saved: i32,
    /// The game's number for who comes along, or 0.
    pub companion: i32,
    /// In the first intermission, how many rooms the companion has passed.
    pub escorted: Option<i32>,
    /// 2.2 and 2.3 bring the companion to the player's side after a death.
    pub companion_catches_up: bool,
    pub alt_state: i32,
    /// A bit for each of the level's watched rooms.
    pub explored: u64,
    /// The rooms whose wrapping a script has changed, in the order of the map.
    wraps: Vec<(i32, i32)>,
    /// The kind of editor enemy that was loaded last, which scripts make more of.
    pub editor_enemy: u8,
    /// What is added to the player's cell by a script, apart from mood.
    pub costume: i32,
    pub is_giant: bool,
    /// What the Gravitron has added to the width of the player's box, having taken them for its upper line.
    pub stretch: u16,
    /// On 2.2, `flipgravity` has turned the player into one of the crew, whom no key moves and nothing touches.
    pub is_adrift: bool,
    /// The slot of a warp token that was left behind, which acts once a room has something in that slot.
    pub stray_warp: Option<u16>,
    pub no_death_mode: bool,
    /// No Death Mode was chosen without cutscenes.
    pub skips_cutscenes: bool,
    pub replays_intermission: bool,
    pub in_secret_lab: bool,
    /// The Final Level and the intermissions have room numbers of their own.
    pub in_final_level: bool,
    pub in_final_stretch: bool,
    pub script: RunningScript,
    pub cutscene: Cutscene,
    pub teleport: Teleport,
    pub trial: Option<Trial>,
    pub gravitron: Gravitron,
    pub menus: Menus,
}

impl Progress {
    pub fn new(level: &Level, story: &Story) -> Self {
        let modes = level.modes;
        let trinkets = Pickups::of(story.collected.iter().copied().collect());
        let mut progress = Self {
            flags: story.flags.iter().copied().collect(),
            trinkets,
            crewmates: Pickups::of(story.crewmates.iter().copied().collect()),
            most_trinkets: if level.has_story { trinkets.count } else { 0 },
            aboard: story.rescued.iter().fold(1, |aboard, crewmate| aboard | 1 << crewmate),
            last_saved: story.last_saved,
            companion: story.companion,
            escorted: story.escorted,
            alt_state: story.alt_state,
            no_death_mode: modes.no_death || story.no_death_mode,
            skips_cutscenes: story.skips_cutscenes,
            in_final_stretch: modes.final_stretch || story.final_stretch,
            trial: story.time_trial.or(modes.time_trial.then_some(0)).map(Trial::joined_midway),
            ..Self::default()
        };
        story.explored.iter().for_each(|&room| progress.explore(level, room, true));
        progress
    }

    /// Whether a menu or the teleporters' map covers the game.
    #[inline]
    pub fn is_in_menu(&self) -> bool {
        self.menus.screen != Screen::Game || self.teleport.map.is_some()
    }

    /// Whether this is one of the modes that cannot be saved.
    pub fn is_side_mode(&self) -> bool {
        self.trial.is_some() || self.no_death_mode || self.replays_intermission || self.in_secret_lab
    }

    /// Whether a save of this game could be continued, which only a run from power-on can do.
    pub fn can_be_continued(&self) -> bool {
        self.menus.session.is_some() && !self.is_side_mode()
    }

    pub fn is_aboard(&self, crewmate: usize) -> bool {
        self.aboard >> crewmate & 1 != 0
    }

    pub fn set_aboard(&mut self, crewmate: usize, is_aboard: bool) {
        self.aboard = self.aboard & !(1 << crewmate) | u8::from(is_aboard) << crewmate;
    }

    /// How many have been rescued, as the game's pause screen counts them.
    pub fn crew_count(&self, level: &Level) -> u32 {
        if level.modes.main_game { (self.aboard >> 1).count_ones() } else { self.crewmates.count.into() }
    }

    /// Only the rooms that something asks about are tracked, so that routes through others can meet in one state.
    pub fn explore(&mut self, level: &Level, room: i32, is_explored: bool) {
        if let Some(bit) = level.watched_rooms.iter().position(|&watched| watched == room) {
            self.explored = self.explored & !(1 << bit) | u64::from(is_explored) << bit;
        }
    }

    pub fn has_explored(&self, level: &Level, room: i32) -> Option<bool> {
        level.watched_rooms.iter().position(|&watched| watched == room).map(|bit| self.explored >> bit & 1 != 0)
    }

    /// The editor's number for how a room wraps: 1 across, 2 up and down, 3 both ways.
    pub fn wrap_of(&self, level: &Level, room: i32) -> i32 {
        self.changed_wrap(room).unwrap_or_else(|| level.wrap_at(room))
    }

    fn changed_wrap(&self, room: i32) -> Option<i32> {
        self.wraps.iter().find(|(changed, _)| *changed == room).map(|(_, way)| *way)
    }

    pub fn set_wrap(&mut self, level: &Level, room: i32, way: i32) {
        self.wraps.retain(|(changed, _)| *changed != room);
        if way != level.wrap_at(room) && (0..400).contains(&room) {
            self.wraps.insert(self.wraps.partition_point(|(changed, _)| *changed < room), (room, way));
        }
    }

    /// How a room wraps on being entered, if not as its level says.
    pub fn wrap_on_entry(&self, level: &Level, room: RoomPos, physics: Physics) -> Option<i32> {
        if room == SUPER_GRAVITRON && level.is_custom && !physics.has(Switch::CustomRoom19_8IsPlain) {
            return Some(3);
        }
        self.changed_wrap(map_index(room)).map(|way| if (1..=3).contains(&way) { way } else { 0 })
    }

    /// Whether a thing is there for a player with this progress.
    pub fn leaves(&self, thing: &Thing) -> bool {
        match thing {
            Thing::Trinket { number, .. } | Thing::Coin { number, .. } => self.trinkets.is_left(*number),
            Thing::Crewmate { number, .. } => self.crewmates.is_left(*number),
            Thing::Checkpoint { .. } => !self.no_death_mode,
            _ => true,
        }
    }

    /// The answer to a question that decides how a room is built.
    pub fn fact(&self, fact: Fact, level: &Level, physics: Physics) -> i32 {
        match fact {
            Fact::Flag(flag) => self.flags.has(flag).into(),
            Fact::Aboard(crewmate) => self.is_aboard(crewmate.into()).into(),
            Fact::CrewAboard => self.aboard.count_ones() as i32,
            Fact::InTrial => self.trial.is_some().into(),
            Fact::SkipsCutscenes => (self.trial.is_some() || self.skips_cutscenes).into(),
            Fact::Trial => self.trial.map_or(0, |trial| trial.number),
            Fact::NoDeathMode => self.no_death_mode.into(),
            Fact::AltState => self.alt_state.clamp(0, 3),
            Fact::HasCompanion => (self.companion != 0).into(),
            Fact::LastSaved => self.last_saved.clamp(0, 5),
            Fact::InSecretLab => self.in_secret_lab.into(),
            Fact::InFinalStretch => self.in_final_stretch.into(),
            Fact::MostTrinkets => self.most_trinkets.min(20).into(),
            Fact::Has(switch) => physics.has(switch).into(),
            Fact::Wrap(room) => self.wrap_on_entry(level, room, physics).unwrap_or(level.wrap_at(map_index(room))),
        }
    }

    /// This progress with nothing under way.
    pub fn lasting(&self) -> Self {
        let (script, cutscene, teleport, gravitron) = Default::default();
        let trial = self.trial.map(|trial| Trial::joined_midway(trial.number));
        Self {
            is_eventful: false,
            script,
            cutscene,
            teleport,
            gravitron,
            trial,
            explored: 0,
            editor_enemy: 0,
            ..self.clone()
        }
    }

    /// Whether the next frame has more to do than the room's own physics.
    pub(super) fn has_business(&self) -> bool {
        self.trial.is_some_and(Trial::is_ticking) || self.cutscene.is_playing() || self.has_other_business()
    }

    /// The same, leaving out a trial's clock and the cutscene.
    pub(super) fn has_other_business(&self) -> bool {
        self.script.is_running
            || self.script.is_queued
            || self.teleport.is_busy()
            || self.is_in_menu()
            || self.gravitron.is_on()
            || self.escorted.is_some()
            || self.costume != 0
            || self.is_giant
            || self.stretch > 0
            || self.is_adrift
            || self.stray_warp.is_some()
    }
}

impl Level {
    /// Sets the story that runs begin with, and makes each room's first build the one for that story.
    pub(crate) fn with_story(mut self, story: &Story) -> Self {
        self.modes.time_trial |= story.time_trial.is_some();
        self.modes.no_death |= story.no_death_mode;
        self.modes.final_stretch |= story.final_stretch;
        self.story = story.clone();
        let (progress, physics) = (Progress::new(&self, story), Physics::of(Engine::V2_4, None));
        let built = |room: RoomPos| self.index_given(room, |fact| progress.fact(fact, &self, physics));
        let chosen: Vec<usize> = self.rooms().filter_map(|room| built(room.position)).collect();
        chosen.into_iter().for_each(|index| self.prefer(index));
        self
    }
}
