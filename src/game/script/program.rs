//! A level's scripts as one engine runs them: internal commands, split into words.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::command::{Callee, Command};
use super::simplified::{self, Translation};
use super::state::{ScriptId, WordId};
use super::words::{self, WORDS, Word};
use crate::game::level::Level;
use crate::game::level::script::{Language, Script};
use crate::game::physics::{Physics, Switch};

/// How the names of the main game's scripts begin. A custom level can call them, and does not hold them.
const STORY_NAMES: [&str; 34] = [
    "alreadyvisited",
    "bigopenworld",
    "communicationstation",
    "disableaccessibility",
    "finallevel_teleporter",
    "finalterminal_finish",
    "firststeps",
    "gamecomplete",
    "int1",
    "int2",
    "intermission_",
    "intro",
    "levelonecomplete",
    "new2trinketcollector",
    "newtrenchwarfare",
    "newtrinketcollector",
    "quickstart",
    "regularreturn",
    "rescue",
    "resetgame",
    "returnto",
    "skipblue",
    "skipfinal",
    "skipgreen",
    "skipint",
    "skipred",
    "skipyellow",
    "startepilogue",
    "startexpolevel_",
    "startlevel_final",
    "talk",
    "teleporterback",
    "terminal_",
    "trenchwarfare",
];

#[derive(Debug)]
pub(crate) struct Line {
    /// The line of the level's script that this came from, counted from 1.
    pub number: u32,
    pub words: Box<[WordId]>,
}

#[derive(Debug, Default)]
pub(crate) struct Routine {
    pub name: String,
    pub lines: Vec<Line>,
    /// The lines of a simplified script that this engine passes over, since it knows no such command.
    pub ignored: Vec<u32>,
    /// The words that translating leaves behind, which are those of the last line, and that line's number.
    pub leftover: Box<[WordId]>,
    pub last_line: u32,
}

#[derive(Debug)]
pub(crate) struct Program {
    /// In the order of the level's scripts, after an empty one that stands for every absent name.
    routines: Vec<Routine>,
    by_name: FxHashMap<String, ScriptId>,
    words: Vec<Word>,
    is_story: bool,
    pub physics: Physics,
}

impl Program {
    pub fn new(level: &Level, physics: Physics) -> Self {
        let mut ids = FxHashMap::from_iter([(Word::default(), 0)]);
        let mut intern = |words: Vec<Word>| -> Box<[WordId]> {
            let mut id = |word| {
                let next = ids.len() as WordId;
                *ids.entry(word).or_insert(next)
            };
            words.into_iter().map(&mut id).collect()
        };
        let mut routines = vec![Routine::default()];
        let mut by_name = FxHashMap::default();
        for (index, script) in level.scripts.iter().enumerate() {
            let Translation { lines, ignored, leftover } = match script.language {
                Language::Simplified => {
                    simplified::translate(&script.lines, text_of(&level.scripts[index + 1..]), physics)
                }
                Language::Internal => {
                    let lines = (1..).zip(&script.lines).filter_map(|(number, line)| {
                        Some((number, if level.has_story { as_of(&script.name, line, physics)? } else { line.clone() }))
                    });
                    Translation { lines: lines.collect(), ..Translation::default() }
                }
            };
            let lines = lines.iter().map(|(number, line)| Line { number: *number, words: intern(words::split(line)) });
            by_name.entry(as_read(&script.name, physics).into_owned()).or_insert(ScriptId(routines.len() as u32));
            routines.push(Routine {
                name: script.name.clone(),
                lines: lines.collect(),
                ignored,
                leftover: intern(leftover),
                last_line: script.lines.len() as u32,
            });
        }
        let mut words = vec![Word::default(); ids.len()];
        ids.into_iter().for_each(|(word, id)| words[id as usize] = word);
        Self { routines, by_name, words, is_story: level.has_story, physics }
    }

    pub fn routine(&self, script: ScriptId) -> &Routine {
        &self.routines[script.0 as usize]
    }

    /// The script that a script box or a terminal names.
    pub fn own(&self, name: &str) -> ScriptId {
        let name = if self.physics.has(Switch::NamesKeepTheirSpaces) { name } else { name.trim_ascii() };
        self.by_name.get(&*as_read(name, self.physics)).copied().unwrap_or(ScriptId::ABSENT)
    }

    /// One of the main game's scripts, or `None` if the level does not hold those.
    pub fn of_story(&self, name: &str) -> Option<ScriptId> {
        self.is_story.then(|| self.own(name))
    }

    /// The script that an internal command names, or `None` for one of the main game's that the level does not hold.
    pub fn named(&self, name: &str) -> Option<ScriptId> {
        let is_of_story = || STORY_NAMES.iter().any(|start| name.starts_with(start)) || name == "trinketcollector";
        match name.strip_prefix("custom_") {
            Some(_) if self.is_story => Some(ScriptId::ABSENT),
            Some(name) => Some(self.own(name)),
            None if self.is_story || is_of_story() => self.of_story(name),
            None => Some(ScriptId::ABSENT),
        }
    }

    /// The same for the script that a jump leads to.
    pub fn find(&self, callee: Callee) -> Option<ScriptId> {
        let look_up = |name: &str| match callee.is_own {
            true => Some(if self.is_story { ScriptId::ABSENT } else { self.own(name) }),
            false => self.named(name),
        };
        match look_up(&callee.name.text)? {
            ScriptId::ABSENT if self.physics.has(Switch::NamesKeepTheirCase) => look_up(&callee.name.typed),
            script => Some(script),
        }
    }

    /// The command of a line that has given its first few words. `word` is asked only for those that matter.
    pub fn parse(&self, word: &dyn Fn(usize) -> WordId, given: usize) -> Command<'_> {
        Command::parse(&|index| &self.words[word(index) as usize], given, self.physics)
    }

    /// For each position in a line, every word that can be left there.
    pub fn words_by_position(&self) -> [Vec<WordId>; WORDS] {
        let lines =
            self.routines.iter().flat_map(|all| all.lines.iter().map(|line| &line.words).chain([&all.leftover]));
        std::array::from_fn(|index| {
            let words = lines.clone().filter_map(|words| words.get(index).copied());
            BTreeSet::from_iter(words.chain([0])).into_iter().collect()
        })
    }

    /// The game finds a command by trying each name in turn, and goes on trying after a jump. By then the words are
    /// those of the last line of the script that it has just translated, so that line may run first as well as last.
    pub fn falls_through(&self, jump: WordId, last: WordId) -> bool {
        let turn = |word: WordId| match &*self.words[word as usize].text {
            "moveplayer" | "setroomname" | "warpdir" | "ifwarp" => 0,
            "destroy" => 1,
            "customiftrinkets" => 2,
            "customiftrinketsless" | "customifflag" => 3,
            "iflang" => 5,
            _ => 4,
        };
        turn(last) > turn(jump)
    }
}

/// 2.2's XML reader puts one space for each run of white space.
fn as_read(name: &str, physics: Physics) -> Cow<'_, str> {
    let is_space = |c: char| c.is_ascii_whitespace();
    if physics.has(Switch::NamesKeepTheirSpaces) || !name.contains(is_space) {
        return name.into();
    }
    let mut letters: Vec<char> = name.chars().map(|c| if is_space(c) { ' ' } else { c }).collect();
    letters.dedup_by(|a, b| (*a, *b) == (' ', ' '));
    letters.into_iter().collect()
}

/// Scripts as they stand in a level's file.
fn text_of(scripts: &[Script]) -> impl Iterator<Item = String> {
    scripts.iter().flat_map(|script| [format!("{}:", script.name)].into_iter().chain(script.lines.iter().cloned()))
}

/// A line of the main game's newest scripts as an older engine has it, where the change shows in play.
fn as_of(script: &str, line: &str, physics: Physics) -> Option<String> {
    let stills_companion = line.starts_with("changeai");
    match script {
        "int1yellow_4" if stills_companion && !physics.has(Switch::VitellaryWaitsOnce) => None,
        "int1yellow_5" if stills_companion && !physics.has(Switch::VitellaryWaitsTwice) => None,
        "bigopenworld" | "bigopenworldskip" if !physics.has(Switch::TourKeepsTheCount) => {
            let hides = |(flag, colour)| match line.strip_prefix(&format!("flag({flag},"))? {
                "on)" => Some(format!("rescued({colour})")),
                _ => Some(format!("missing({colour})")),
            };
            let older = [(8, "red"), (9, "blue"), (10, "yellow"), (11, "green")].into_iter().find_map(hides);
            (line != "missing(purple)").then(|| older.unwrap_or_else(|| line.into()))
        }
        _ => Some(line.into()),
    }
}
