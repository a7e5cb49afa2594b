//! All that a level's scripts can do, found by running them.
//!
//! The game's own runner plays each script against a stand-in for the game. Wherever a line depends on the state
//! of the game, the stand-in gives every possible answer in turn: a test passes or fails, a loop goes round or ends,
//! and a missing argument is any word that another line could have left behind. Lines that depend on nothing form
//! basic blocks, and the blocks form a control flow graph.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::command::{Command, Test};
use super::effects::Effects;
use super::line::{COMMANDS_A_FRAME, Host, run_line};
use super::program::Program;
use super::state::{RunningScript, ScriptId, WordId};
use super::words::WORDS;
use crate::base::geometry::RoomPos;
use crate::game::level::Level;
use crate::game::level::thing::{Effect, Thing};
use crate::game::physics::Switch;

/// Stands for a word that an earlier script left behind.
const UNKNOWN_WORD: WordId = WordId::MAX;
/// Stands for the line after a `do` that an earlier script left behind.
const UNKNOWN_LINE: u32 = u32::MAX;
/// Lines that may be run beyond four for each line of the level. Past that, a script is taken to do anything.
const SPARE_RUNS: usize = 500_000;

/// A command that can run.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Visit<'a> {
    pub script: ScriptId,
    /// Its line in the level's script, counted from 1.
    pub line: u32,
    pub command: Command<'a>,
    /// One of the rooms that it runs in.
    pub room: RoomPos,
    /// It is the last line of its script, which a jump runs first.
    pub is_last_line: bool,
    /// It runs this way only after some other script has left a word or a loop behind.
    pub is_conditional_on_leftovers: bool,
    /// The lines of the last `text` before it in the same script.
    pub text_lines: u8,
    block: usize,
    /// Its own block went to `room`, so it runs nowhere else.
    is_tied_to_room: bool,
}

#[derive(Debug)]
struct Block {
    start: RunningScript,
    room: RoomPos,
    follows_unknown_loop: bool,
    /// Its own, and in the end those of all that can follow it.
    effects: Effects,
    /// Each block that can follow, and the room that the script has gone to on the way.
    next: Vec<(usize, Option<RoomPos>)>,
}

#[derive(Debug)]
pub(crate) struct Summary<'a> {
    /// Every command that a script box or a terminal can lead to.
    pub visits: Vec<Visit<'a>>,
    /// The scripts that those start or jump to, each with a room that it runs in.
    pub scripts: BTreeMap<ScriptId, RoomPos>,
    /// All that those can do.
    pub effects: Effects,
    /// False if some script that can run was not followed to its end, so that `visits` may lack commands.
    pub is_complete: bool,
    /// By script, all that starting it can lead to.
    pub effects_of: Vec<Effects>,
    /// The same, with the boxes of other rooms that a touch of its own box can fire.
    pub effects_anywhere: Vec<Effects>,
    blocks: Vec<Block>,
    /// The block that each script box and terminal starts, and its room.
    starts: BTreeSet<(usize, RoomPos)>,
}

/// One way for a line to go. It counts through all of them, as the digits of a number do.
#[derive(Default)]
struct Choices {
    /// For each choice in order, the option taken and how many there are.
    made: Vec<(usize, usize)>,
    asked: usize,
}

impl Choices {
    fn choose(&mut self, options: usize) -> usize {
        if self.asked == self.made.len() {
            self.made.push((0, options));
        }
        self.asked += 1;
        self.made[self.asked - 1].0
    }

    /// Moves on to the next way, if there is one.
    fn advance(&mut self) -> bool {
        self.asked = 0;
        while let Some((taken, options)) = self.made.pop() {
            if taken + 1 < options {
                self.made.push((taken + 1, options));
                return true;
            }
        }
        false
    }
}

/// Takes the game's place for one line, and notes what the line asks of it.
struct StandIn<'a, 'b> {
    program: &'a Program,
    leftovers: &'b OnceCell<[Vec<WordId>; WORDS]>,
    choices: &'b mut Choices,
    script: RunningScript,
    /// Each command, with its script, its line and whether a jump came before it.
    commands: Vec<(Command<'a>, ScriptId, u32, bool)>,
    has_jumped: bool,
    reads_unknown_word: bool,
    follows_unknown_loop: bool,
    calls_missing_story: bool,
}

/// A script that is just starting, whatever ran before it.
fn beginning(program: &Program, id: ScriptId, first_word: WordId) -> RunningScript {
    let mut script = RunningScript { words: [UNKNOWN_WORD; WORDS], repeat: (UNKNOWN_LINE, 0), ..Default::default() };
    script.words[0] = first_word;
    script.start(id, program);
    script
}

impl<'a> Host<'a> for StandIn<'a, '_> {
    fn program(&self) -> &'a Program {
        self.program
    }

    fn script(&mut self) -> &mut RunningScript {
        &mut self.script
    }

    fn read(&mut self, line: u32, given: usize) -> Command<'a> {
        let (program, leftovers, id) = (self.program, self.leftovers, self.script.id);
        let state = RefCell::new((self.script.words, &mut *self.choices, &mut self.reads_unknown_word));
        let word = |index: usize| {
            let (words, choices, reads_unknown_word) = &mut *state.borrow_mut();
            if words[index] == UNKNOWN_WORD {
                let options = &leftovers.get_or_init(|| program.words_by_position())[index];
                (words[index], **reads_unknown_word) = (options[choices.choose(options.len())], true);
            }
            words[index]
        };
        let command = program.parse(&word, given);
        if command == Command::Loop {
            let (start, rounds) = &mut self.script.repeat;
            *rounds = 1 + self.choices.choose(2) as i32;
            if *rounds > 1 && *start == UNKNOWN_LINE {
                *start = self.choices.choose(program.routine(id).lines.len()) as u32;
                self.follows_unknown_loop = true;
            }
        }
        self.commands.push((command, id, line, self.has_jumped));
        command
    }

    fn passes(&mut self, test: Test) -> bool {
        test.constant().unwrap_or_else(|| self.choices.choose(2) == 1)
    }

    fn call(&mut self, script: Option<ScriptId>) {
        let RunningScript { words, is_paused, .. } = self.script;
        self.script = beginning(self.program, script.unwrap_or(ScriptId::ABSENT), words[0]);
        (self.script.is_paused, self.has_jumped, self.calls_missing_story) = (is_paused, true, script.is_none());
    }

    fn act(&mut self, command: Command<'a>) {
        match command {
            Command::Speak | Command::FindTrinket(_) => self.script.is_paused = true,
            Command::EndText => self.script.is_paused = false,
            // A talk sets flags that no line names.
            _ if let Some(&(Command::Talk(_), id, line, _)) = self.commands.first() => {
                self.commands.push((command, id, line, false))
            }
            _ => {}
        }
    }
}

struct Builder<'a, 'l> {
    level: &'l Level,
    program: &'a Program,
    leftovers: OnceCell<[Vec<WordId>; WORDS]>,
    known: FxHashMap<RunningScript, usize>,
    runs_left: usize,
    /// The blocks before this one have been run.
    done: usize,
    summary: Summary<'a>,
}

impl<'a> Builder<'a, '_> {
    fn block(&mut self, mut start: RunningScript, room: RoomPos, follows_unknown_loop: bool) -> usize {
        (start.delay, start.repeat.1) = (0, 0);
        let blocks = &mut self.summary.blocks;
        *self.known.entry(start).or_insert_with_key(|start| {
            let (effects, next) = Default::default();
            blocks.push(Block { start: start.clone(), room, follows_unknown_loop, effects, next });
            blocks.len() - 1
        })
    }

    fn start(&mut self, script: ScriptId, room: RoomPos) -> usize {
        self.summary.scripts.entry(script).or_insert(room);
        self.block(beginning(self.program, script, UNKNOWN_WORD), room, false)
    }

    fn run_all(&mut self) {
        while let Some(block) = self.summary.blocks.get(self.done) {
            let (mut script, mut gone_to) = (Some(block.start.clone()), None);
            while let Some(before) = script {
                script = self.run_line(before, &mut gone_to);
            }
            self.done += 1;
        }
    }

    /// Runs a line of the current block in every way. Returns the script after it, unless it ends the block.
    fn run_line(&mut self, before: RunningScript, gone_to: &mut Option<RoomPos>) -> Option<RunningScript> {
        let (block, mut choices, first_visit) = (self.done, Choices::default(), self.summary.visits.len());
        let Block { room, follows_unknown_loop, .. } = self.summary.blocks[block];
        loop {
            let Some(runs_left) = self.runs_left.checked_sub(1) else {
                (self.summary.blocks[block].effects, self.summary.is_complete) = (Effects::all(), false);
                return None;
            };
            self.runs_left = runs_left;
            let mut host = StandIn {
                program: self.program,
                leftovers: &self.leftovers,
                choices: &mut choices,
                script: before.clone(),
                commands: Vec::new(),
                has_jumped: false,
                reads_unknown_word: false,
                follows_unknown_loop,
                calls_missing_story: false,
            };
            run_line(&mut host);
            let StandIn { script, commands, has_jumped, reads_unknown_word, follows_unknown_loop, .. } = host;
            let (mut effects, mut goes_to) = (Effects::empty(), *gone_to);
            effects.set(Effects::all(), host.calls_missing_story);
            effects |= when(script.is_paused && (has_jumped || !script.is_running), Effects::LEAVES_TEXT_OPEN);
            for (command, script, line, is_last_line) in commands {
                effects |= command.effects();
                self.summary.scripts.entry(script).or_insert(goes_to.unwrap_or(room));
                if let Command::GoToRoom(to) = command {
                    goes_to = Some(self.level.on_the_map(to));
                }
                let visits = &mut self.summary.visits;
                let is_same = |known: &Visit| (known.command, known.script) == (command, script);
                if !visits[first_visit..].iter().take(8).any(is_same) {
                    visits.push(Visit {
                        script,
                        line,
                        command,
                        room: goes_to.unwrap_or(room),
                        is_last_line,
                        is_conditional_on_leftovers: reads_unknown_word || follows_unknown_loop,
                        text_lines: before.text_lines,
                        block,
                        is_tied_to_room: goes_to.is_some(),
                    });
                }
                if let Command::TeleportScript(callee) = command
                    && let Some(script) = self.program.named(callee)
                {
                    // A custom level's teleporters all lead to its first room.
                    self.start(script, if self.level.has_story { goes_to.unwrap_or(room) } else { RoomPos::default() });
                }
            }
            self.summary.blocks[block].effects |= effects;
            if script.is_running && choices.made.is_empty() && !has_jumped {
                *gone_to = goes_to;
                return Some(script);
            }
            if script.is_running {
                self.summary.scripts.entry(script.id).or_insert(goes_to.unwrap_or(room));
                let next = self.block(script, goes_to.unwrap_or(room), follows_unknown_loop && !has_jumped);
                self.summary.blocks[block].next.push((next, goes_to));
            }
            if !choices.advance() {
                return None;
            }
        }
    }
}

fn when(holds: bool, effects: Effects) -> Effects {
    if holds { effects } else { Effects::empty() }
}

/// For each node of a graph, whether it leads to a loop. Those are left once all that lead nowhere are taken away.
fn ends_in_a_loop(mut ways_on: Vec<usize>, sources: &[Vec<usize>]) -> Vec<bool> {
    let mut pending: Vec<usize> = (0..ways_on.len()).filter(|&node| ways_on[node] == 0).collect();
    while let Some(node) = pending.pop() {
        for &source in &sources[node] {
            ways_on[source] -= 1;
            pending.extend((ways_on[source] == 0).then_some(source));
        }
    }
    ways_on.into_iter().map(|left| left > 0).collect()
}

impl<'a> Summary<'a> {
    pub fn new(level: &Level, program: &'a Program) -> Self {
        let all_scripts = || (0..=level.scripts.len() as u32).map(ScriptId);
        let lines: usize = all_scripts().map(|script| 1 + program.routine(script).lines.len()).sum();
        let (visits, scripts, effects, effects_of, effects_anywhere, blocks, starts) = Default::default();
        let summary =
            Self { visits, scripts, effects, is_complete: true, effects_of, effects_anywhere, blocks, starts };
        let (leftovers, known) = Default::default();
        let mut builder =
            Builder { level, program, leftovers, known, runs_left: 4 * lines + SPARE_RUNS, done: 0, summary };
        for room in level.room_data() {
            for name in room.things.iter().filter_map(Thing::script_name) {
                let block = builder.start(program.own(name), room.position);
                builder.summary.starts.insert((block, room.position));
            }
        }
        builder.run_all();
        let Summary { visits, scripts, blocks, is_complete, .. } = &builder.summary;
        let (visits, scripts, is_complete) = (visits.len(), scripts.clone(), *is_complete);
        let effects = blocks.iter().fold(Effects::empty(), |all, block| all | block.effects);
        // The main game's cutscenes start scripts too.
        let can_start = |script: &ScriptId| level.has_story || scripts.contains_key(script);
        let firsts: Vec<Option<usize>> =
            all_scripts().map(|script| can_start(&script).then(|| builder.start(script, RoomPos::default()))).collect();
        builder.run_all();

        let mut summary = Self { scripts, effects, is_complete, ..builder.summary };
        summary.visits.truncate(visits);
        summary.pass_effects_back();
        let of_block = |first: Option<usize>| first.map_or(Effects::all(), |block| summary.blocks[block].effects);
        summary.effects_of = firsts.into_iter().map(of_block).collect();
        summary.add_other_boxes(level, program);
        summary
    }

    /// For each block, those that it can follow.
    fn sources(&self) -> Vec<Vec<usize>> {
        let mut sources = vec![Vec::new(); self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            block.next.iter().for_each(|(next, _)| sources[*next].push(index));
        }
        sources
    }

    /// The tests that decide whether a loop, or something with one of these effects, runs: directly or through a flag.
    pub fn tests_that_decide(&self, effects: Effects) -> Vec<Test> {
        let (mut tests, mut setters) = (vec![Vec::new(); self.blocks.len()], BTreeMap::<i32, Vec<usize>>::new());
        for visit in &self.visits {
            match visit.command {
                Command::Jump(test, _) => tests[visit.block].push(test),
                Command::Flag(flag, _) => setters.entry(flag).or_default().push(visit.block),
                _ => {}
            }
        }
        let (sources, mut seen, mut found) = (self.sources(), FixedBitSet::with_capacity(tests.len()), Vec::new());
        let leads_to_a_loop = ends_in_a_loop(self.blocks.iter().map(|block| block.next.len()).collect(), &sources);
        let matters = |&block: &usize| leads_to_a_loop[block] || self.blocks[block].effects.intersects(effects);
        let mut pending: Vec<usize> = (0..tests.len()).filter(matters).collect();
        while let Some(block) = pending.pop() {
            if !seen.put(block) {
                let flags =
                    tests[block].iter().filter_map(|test| if let Test::Flag(flag) = test { Some(flag) } else { None });
                pending.extend(
                    flags.filter_map(|flag| setters.remove(flag)).flatten().chain(sources[block].iter().copied()),
                );
                found.append(&mut tests[block]);
            }
        }
        found
    }

    /// For each visit, whether the next one is the next line, and runs on the same frame unless this one waits. After a
    /// loop that is not certain, since the game may stop a script between any two lines.
    pub fn runs_straight_on(&self) -> Vec<bool> {
        let next: Vec<Vec<usize>> = self.blocks.iter().map(|it| it.next.iter().map(|next| next.0).collect()).collect();
        let follows_a_loop = ends_in_a_loop(self.sources().iter().map(Vec::len).collect(), &next);
        let is_next = |pair: &[Visit]| {
            (pair[0].block, pair[0].script) == (pair[1].block, pair[1].script)
                && pair[0].line < pair[1].line
                && !pair[1].is_last_line
                && !follows_a_loop[pair[0].block]
                && self.visits.len() < COMMANDS_A_FRAME as usize
        };
        self.visits.windows(2).map(is_next).chain([false]).collect()
    }

    /// Gives each block the effects of all that can follow it.
    fn pass_effects_back(&mut self) {
        let (sources, mut changed) = (self.sources(), Vec::from_iter(0..self.blocks.len()));
        while let Some(block) = changed.pop() {
            let effects = self.blocks[block].effects;
            for &source in &sources[block] {
                changed.extend((!self.blocks[source].effects.contains(effects)).then_some(source));
                self.blocks[source].effects |= effects;
            }
        }
    }

    /// While a text box is open with no script behind it, a press just after touching a script box runs the box with
    /// the next number instead. If the room has none, that is the box of an earlier room. And after an exit, a warp or a
    /// respawn on the frame of the touch, the number is looked up in the new room.
    fn add_other_boxes(&mut self, level: &Level, program: &Program) {
        let script_of = |thing: &Thing| match thing {
            Thing::Trigger { effect: Effect::Script(name), .. } => Some(program.own(name).0 as usize),
            _ => None,
        };
        let rooms: Vec<Vec<usize>> =
            level.room_data().iter().map(|room| room.things.iter().filter_map(script_of).collect()).collect();
        let (own, most) = (self.effects_of.clone(), rooms.iter().map(Vec::len).max().unwrap_or(0));
        let numbered = || rooms.iter().flat_map(|boxes| boxes.iter().copied().enumerate());
        let by_number_of = |effects: &[Effects]| {
            let mut by_number = vec![Effects::empty(); most + 1];
            numbered().for_each(|(number, script)| by_number[number] |= effects[script]);
            by_number
        };
        let by_number = by_number_of(&own);
        for boxes in rooms.iter().filter(|_| self.effects.contains(Effects::OPENS_TEXT)) {
            let mut later = Effects::empty();
            for number in (0..=most).rev() {
                boxes.get(number).into_iter().for_each(|&script| self.effects_of[script] |= later);
                let here = boxes.get(number).map_or(by_number[number], |&script| own[script]);
                later = here | when(program.physics.has(Switch::EveryPressAdvances), later);
            }
        }
        let by_number = by_number_of(&self.effects_of);
        self.effects_anywhere.clone_from(&self.effects_of);
        numbered().for_each(|(number, script)| self.effects_anywhere[script] |= by_number[number]);
    }

    /// Each visit that `is_wanted`, once for every room that its script can start in or go to.
    pub fn in_every_room(&self, is_wanted: impl Fn(&Visit) -> bool) -> Vec<Visit<'a>> {
        let wanted = self.visits.iter().copied().filter(is_wanted);
        let (mut found, loose): (Vec<_>, Vec<_>) = wanted.partition(|visit| visit.is_tied_to_room);
        let edges = self.blocks.iter().flat_map(|block| &block.next);
        let arrivals = edges.filter_map(|&(block, room)| Some((block, room?)));
        let mut by_room: BTreeMap<RoomPos, Vec<usize>> = BTreeMap::new();
        for (block, room) in self.starts.iter().copied().chain(arrivals).filter(|_| !loose.is_empty()) {
            by_room.entry(room).or_default().push(block);
        }
        let mut is_placed = FixedBitSet::with_capacity(self.blocks.len());
        for (room, mut pending) in by_room {
            let mut seen = FixedBitSet::with_capacity(self.blocks.len());
            while let Some(block) = pending.pop() {
                let next = self.blocks[block].next.iter().filter(|(_, room)| room.is_none());
                pending.extend((!seen.put(block)).then_some(next).into_iter().flatten().map(|(block, _)| block));
            }
            let here = loose.iter().filter(|visit| seen[visit.block]).map(|&visit| Visit { room, ..visit });
            found.extend(here.take(crate::base::limits::LEVEL_ENTITIES.saturating_sub(found.len())));
            is_placed.union_with(&seen);
        }
        found.extend(loose.into_iter().filter(|visit| !is_placed[visit.block]));
        found
    }
}
