//! Turns the editor's simplified commands into internal ones.
//!
//! Lines that only make a sound are written out too, because level makers count on the number of lines: a `text`
//! command smuggled in by `say(-1)` swallows the next few, and what follows them then runs as internal commands.

use super::words::{self, WORDS, Word};
use crate::game::level::crew::CREW_COLOURS;
use crate::game::physics::{Physics, Switch};

/// Before 2.4, a longer speech takes one line from the script, as a negative length does.
const LONGEST_SPEECH: i32 = 50;
/// What each of the crew may be called. The first name is the colour that internal commands know.
const CREW_NAMES: [&[&str]; 6] = [
    &["cyan", "viridian", "1"],
    &["purple", "violet", "pink", "2"],
    &["yellow", "vitellary", "3"],
    &["red", "vermilion", "4"],
    &["green", "verdigris", "5"],
    &["blue", "victoria", "6"],
];
const TERMINAL_NAMES: [&str; 4] = ["gray", "grey", "terminal", "0"];

#[derive(Debug, Default)]
pub(super) struct Translation {
    /// Each internal line, with the line of the script that it came from, counted from 1.
    pub lines: Vec<(u32, String)>,
    /// The lines that are no command on this engine, which the game passes over.
    pub ignored: Vec<u32>,
    /// The words that translating leaves behind, for the first command with a missing argument to find.
    pub leftover: Vec<Word>,
}

struct Translator {
    physics: Physics,
    done: Translation,
    line: u32,
    has_open_box: bool,
    is_silent: bool,
    /// One of the crew, or `None` for a terminal.
    speaker: Option<usize>,
}

/// `beyond` is the text that follows the script, into which 2.2 reads when a speech is longer than what is left.
pub(super) fn translate(source: &[String], beyond: impl Iterator<Item = String>, physics: Physics) -> Translation {
    let done = Translation::default();
    let mut translator = Translator { physics, done, line: 1, has_open_box: false, is_silent: false, speaker: None };
    let mut has_speech = false;
    for line in source {
        translator.read_words(words::split(line));
        has_speech |= matches!(translator.word(0), "say" | "reply");
    }
    if has_speech {
        translator.add_all(["cutscene()", "untilbars()"]);
    }
    let mut beyond = beyond.chain(std::iter::repeat(String::new()));
    let mut lines = (1..).zip(source);
    while let Some((number, line)) = lines.next() {
        translator.line = number;
        translator.read_words(words::split("nothing(1)"));
        translator.read_words(words::split(line));
        translator.done.leftover[0].text.make_ascii_lowercase();
        let Some((length, position)) = translator.command(line) else { continue };
        for _ in 0..length {
            match lines.next() {
                Some((number, line)) => translator.done.lines.push((number, line.clone())),
                None if physics.has(Switch::SpeechesStayInScript) => break,
                None => translator.add(beyond.next().unwrap_or_default()),
            }
        }
        translator.add_all([&position, "speak_active"]);
        translator.has_open_box = true;
    }
    translator.close_box();
    if has_speech {
        translator.add_all(["endcutscene()", "untilbars()"]);
    }
    translator.done
}

fn crewmate(name: &str) -> Option<usize> {
    CREW_NAMES.iter().position(|names| names.contains(&name))
}

impl Translator {
    fn read_words(&mut self, mut words: Vec<Word>) {
        words.extend(self.done.leftover.drain(..).skip(words.len()).take(WORDS));
        self.done.leftover = words;
    }

    fn word(&self, index: usize) -> &str {
        self.done.leftover.get(index).map_or("", |word| &word.text)
    }

    fn add(&mut self, line: impl Into<String>) {
        self.done.lines.push((self.line, line.into()));
    }

    fn add_all<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) {
        lines.into_iter().for_each(|line| self.add(line));
    }

    fn close_box(&mut self) {
        if std::mem::take(&mut self.has_open_box) {
            self.add("endtext");
        }
    }

    fn squeak(&mut self, voice: &str) {
        if !self.is_silent {
            self.add(format!("squeak({voice})"));
        }
    }

    /// Translates one command. For a speech, returns how many lines it takes and the command that places its box.
    fn command(&mut self, line: &str) -> Option<(i32, String)> {
        let (command, argument) = (self.word(0).to_owned(), self.word(1).to_owned());
        match command.as_str() {
            "say" | "reply" => return Some(self.speech(command == "reply", &argument)),
            "speaker" => self.speaker = if argument == "player" { Some(0) } else { crewmate(&argument) },
            "playremix" => self.add("play(15)"),
            "nothing" => {}
            _ => {
                let (had_open_box, length) = (self.has_open_box, self.done.lines.len());
                self.close_box();
                if !self.action(&command, &argument, line) {
                    self.has_open_box = had_open_box;
                    self.done.lines.truncate(length);
                    self.done.ignored.push(self.line);
                }
            }
        }
        None
    }

    /// Translates a command that closes the text box, and says whether this was one.
    fn action(&mut self, command: &str, argument: &str, line: &str) -> bool {
        match command {
            "music" if argument == "0" => self.add("stopmusic()"),
            "music" => self.add(format!("play({argument})")),
            "flash" => self.add_all(["flash(5)", "shake(20)", "playef(9)"]),
            "sad" | "cry" | "happy" => self.mood(argument, command != "happy"),
            "squeak" if matches!(argument, "on" | "off") => self.is_silent = argument == "off",
            "squeak" if crewmate(argument).is_some() || matches!(argument, "player" | "cry" | "sad") => {
                self.add(format!("squeak({argument})"))
            }
            "squeak" => {}
            "delay" | "flag" | "warpdir" | "ifwarp" => self.add(line),
            "map" | "iftrinkets" | "iftrinketsless" | "ifflag" => self.add(format!("custom{line}")),
            "destroy" if self.physics.has(Switch::DestroyKnowsMore) => self.add(line),
            "destroy" if matches!(argument, "gravitylines" | "warptokens" | "platforms") => {
                self.add(format!("destroy({argument})"))
            }
            "destroy" => {}
            "textcase" | "iflang" | "loadtext" | "setfont" | "setrtl" if self.physics.has(Switch::TextCommands) => {
                self.add(line)
            }
            _ => return false,
        }
        true
    }

    fn mood(&mut self, who: &str, is_sad: bool) {
        let (mood, is_all) = (u8::from(is_sad), matches!(who, "all" | "everybody" | "everyone"));
        let named = crewmate(who);
        if named.is_none() {
            self.add(format!("changemood(player,{mood})"));
        }
        for crewmate in (0..CREW_COLOURS.len()).filter(|&crewmate| is_all || named == Some(crewmate)) {
            let name = if crewmate == 0 { "customcyan" } else { CREW_NAMES[crewmate][0] };
            self.add(format!("changecustommood({name},{mood})"));
        }
        if is_sad || !is_all {
            self.squeak(if is_sad { "cry" } else { "player" });
        }
    }

    fn speech(&mut self, is_reply: bool, length: &str) -> (i32, String) {
        if !is_reply {
            let named = self.word(2);
            if TERMINAL_NAMES.contains(&named) {
                self.speaker = None;
            } else {
                self.speaker = if named == "player" { Some(0) } else { crewmate(named).or(self.speaker) };
            }
        }
        let (voice, height, position) = match self.speaker.map(|crewmate| CREW_NAMES[crewmate][0]) {
            _ if is_reply => ("player", 0, "position(player,above)".into()),
            Some(colour) => (colour, 0, format!("customposition({colour},above)")),
            None => ("gray", 114, "customposition(center)".into()),
        };
        self.squeak(voice);
        self.add(format!("text({voice},0,{height},{length})"));

        let is_unlimited = self.physics.has(Switch::LongSpeeches);
        let lines = match self.physics.has(Switch::StrictNumbers) && (is_reply || !is_unlimited) {
            true => words::whole_number(length).unwrap_or(0),
            false => words::leading_number(length, self.physics),
        };
        (if lines < 0 || (lines > LONGEST_SPEECH && !is_unlimited) { 1 } else { lines }, position)
    }
}
