//! What the game has held down after each line of a movie.
//!
//! The game learns of keys only by events. libTAS makes those from the difference between one line and the next,
//! unless a line lists events of its own: then it sends those and no others.

use std::collections::BTreeSet;

use super::Rate;
use crate::base::error::{Error, Result, bail, quoted};
use crate::game::keys::Keys;

/// The X11 keysyms that the game binds. The first for each key is the one that we write.
pub(super) const KEYSYMS: [(Keys, &[u32]); 11] = [
    (Keys::LEFT, &[0xff51, b'a' as u32]),
    (Keys::RIGHT, &[0xff53, b'd' as u32]),
    (Keys::FLIP, &[b'v' as u32, b'z' as u32]),
    (SPACE, &[b' ' as u32]),
    (Keys::FLIP.with(Keys::UP, true), &[b'w' as u32]),
    (Keys::FLIP.with(Keys::DOWN, true), &[b's' as u32]),
    (SPACE.with(Keys::UP, true), &[0xff52]),
    (SPACE.with(Keys::DOWN, true), &[0xff54]),
    (Keys::KILL, &[b'r' as u32]),
    (Keys::ENTER, &[0xff0d, 0xff8d]),
    (Keys::ESCAPE, &[0xff1b]),
];
const SPACE: Keys = Keys::FLIP.with(Keys::SPACE, true);
const INTERACT_KEYSYM: u32 = b'e' as u32;
const ALT_KEYSYMS: [u32; 2] = [0xffe9, 0xffea];
/// With Alt, Return and F toggle full screen.
const FULL_SCREEN_WITH_ALT: [u32; 2] = [0xff0d, b'f' as u32];
const F11_KEYSYM: u32 = 0xffc8;
/// The game's default controller bindings, by libTAS's letters.
const BUTTONS: [(char, Keys); 5] =
    [('l', Keys::LEFT), ('r', Keys::RIGHT), ('A', Keys::FLIP), ('Y', Keys::ENTER), (']', Keys::RESTART_BUTTON)];
/// A stick inside the first is at rest at every sensitivity setting, and one past the second is pushed.
const STICK_THRESHOLDS: (u32, u32) = (2_000, 28_000);
/// libTAS holds 16 keys at most, and a controller has fewer buttons.
const MOST_HELD: usize = 48;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Control {
    Key(u32),
    Button(char),
    /// The left stick's distance to the right.
    Stick(i32),
}

/// What one line says.
#[derive(Default)]
struct Line {
    /// In the order in which libTAS presses them.
    held: Vec<Control>,
    /// Each key event, and whether it is a press. A line with only mouse events has an empty list.
    events: Option<Vec<(Control, bool)>>,
    /// Why the frame cannot be played.
    fault: Option<Error>,
}

#[derive(Default)]
pub(super) struct LineReader {
    rate: Option<Rate>,
    /// What libTAS takes to be down.
    listed: BTreeSet<Control>,
    /// What the game takes to be down.
    down: BTreeSet<Control>,
    pub warnings: Vec<String>,
}

impl LineReader {
    pub fn new(rate: Option<Rate>) -> Self {
        Self { rate, ..Self::default() }
    }

    pub fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.to_owned());
        }
    }

    /// Takes in a line before the range, of which only the keys that it leaves down matter.
    pub fn pass(&mut self, text: &str) {
        self.apply(&Line::parse(text, self.rate));
    }

    pub fn keys(&mut self, text: &str) -> Result<Keys> {
        let line = Line::parse(text, self.rate);
        self.apply(&line);
        line.fault.map_or(Ok(()), Err)?;
        let (mut keys, mut has_action) = (Keys::NONE, false);
        for control in self.down.clone() {
            let meaning = self.meaning(control)?;
            if meaning != Keys::NONE && line.events.is_none() && !self.listed.contains(&control) {
                self.warn("a key is held into a line of events and never released, so the game keeps it down");
            }
            keys = keys | meaning;
            has_action |= meaning.without(Keys::SPACE) == Keys::FLIP;
        }
        Ok(keys.with(Keys::ACTION_TOO, has_action && keys.has_any(Keys::UP | Keys::DOWN)))
    }

    fn apply(&mut self, line: &Line) {
        let mut listed: BTreeSet<Control> = line.held.iter().copied().collect();
        let mut toggles_full_screen = false;
        if let Some(events) = &line.events {
            for &(key, is_press) in events {
                if is_press {
                    listed.extend((listed.len() < MOST_HELD).then_some(key));
                    toggles_full_screen |= self.press(key);
                } else {
                    listed.remove(&key);
                    self.down.remove(&key);
                }
            }
        } else {
            let is_stick = |control: &Control| matches!(control, Control::Stick(_));
            let stick_moves = listed.difference(&self.listed).any(is_stick);
            let is_released = |control: &Control| self.listed.contains(control) && !listed.contains(control);
            self.down.retain(|control| !(is_released(control) || (stick_moves && is_stick(control))));
            for control in &line.held {
                toggles_full_screen |= !self.listed.contains(control) && self.press(*control);
            }
        }
        if toggles_full_screen {
            self.down.retain(|control| !matches!(control, Control::Key(_)));
            self.warn(
                "the movie toggles full screen, so the game drops the keys that are down. That is played as on 2.3 and \
                 2.4: 2.2 ignores F11, and like the glitchrunner modes it presses flip for a script that is running",
            );
        }
        self.listed = listed;
    }

    /// Returns whether the press toggles full screen.
    fn press(&mut self, control: Control) -> bool {
        self.down.extend((self.down.len() < MOST_HELD).then_some(control));
        let has_alt = ALT_KEYSYMS.iter().any(|alt| self.down.contains(&Control::Key(*alt)));
        matches!(control, Control::Key(key) if key == F11_KEYSYM || (has_alt && FULL_SCREEN_WITH_ALT.contains(&key)))
    }

    fn meaning(&mut self, control: Control) -> Result<Keys> {
        let keys = match control {
            Control::Button('B') => {
                bail!("the controller's pause button is pressed, which is not modelled (--range can leave it out)")
            }
            Control::Key(INTERACT_KEYSYM) | Control::Button('X') => {
                self.warn("the movie presses the interact key, which does nothing with the game's default settings");
                Keys::NONE
            }
            Control::Key(keysym) => {
                KEYSYMS.iter().find(|(_, bound)| bound.contains(&keysym)).map_or(Keys::NONE, |it| it.0)
            }
            Control::Button(letter) => BUTTONS.iter().find(|(bound, _)| *bound == letter).map_or(Keys::NONE, |it| it.1),
            Control::Stick(x) if x.unsigned_abs() <= STICK_THRESHOLDS.0 => Keys::NONE,
            Control::Stick(x) if x.unsigned_abs() <= STICK_THRESHOLDS.1 => {
                bail!("the stick is at {x}, so whether it steers depends on the game's sensitivity setting")
            }
            Control::Stick(..0) => Keys::LEFT,
            Control::Stick(_) => Keys::RIGHT,
        };
        if keys != Keys::NONE && !matches!(control, Control::Key(_)) {
            self.warn("the movie uses a controller; the game's default button bindings are assumed");
        }
        Ok(keys)
    }
}

fn key(keysym: u32) -> Control {
    Control::Key(u8::try_from(keysym).map_or(keysym, |letter| letter.to_ascii_lowercase().into()))
}

impl Line {
    fn parse(text: &str, rate: Option<Rate>) -> Self {
        let mut line = Self::default();
        for (index, section) in text[1..].split('|').enumerate().filter(|(_, section)| !section.is_empty()) {
            let colons = section.matches(':').count();
            let (tag, body) = section.split_at_checked(1).unwrap_or(("", section));
            // Up to 1.3.5 sections have no tag: keyboard first, and the others known by their shape.
            let read = match tag {
                "K" => line.keyboard(body),
                "E" => line.event(body),
                "M" | "D" => Ok(()),
                "C" => line.controller(body.get(1..).unwrap_or_default()),
                "F" => flags(body),
                "T" => rate_change(body, rate),
                _ if colons == 6 && section.len() - section.rfind(':').unwrap_or(0) == 16 => line.controller(section),
                _ if colons >= 2 && (section.contains('.') || index > 0) => Ok(()),
                _ if index == 0 => line.keyboard(section),
                _ if colons == 1 => rate_change(section, rate),
                _ => flags(section),
            };
            line.fault = line.fault.take().or(read.err());
        }
        line
    }

    fn keyboard(&mut self, keysyms: &str) -> Result<()> {
        for keysym in keysyms.split(':').filter(|keysym| !keysym.is_empty()) {
            let Ok(keysym) = u32::from_str_radix(keysym, 16) else { bail!("{} is not a key code", quoted(keysym)) };
            self.held.push(key(keysym));
        }
        Ok(())
    }

    fn controller(&mut self, section: &str) -> Result<()> {
        let stick = section.split(':').next().and_then(|axis| axis.parse::<i32>().ok());
        let Some((stick, (_, buttons))) = stick.zip(section.rsplit_once(':')) else {
            bail!("{} is not a controller's state", quoted(section));
        };
        self.held.extend(buttons.chars().filter(|letter| *letter != '.').map(Control::Button));
        self.held.extend((stick != 0).then_some(Control::Stick(stick)));
        Ok(())
    }

    /// `TYPE:WHICH:VALUE`. Type 0 is the keyboard, and 1 to 5 are the mouse.
    fn event(&mut self, section: &str) -> Result<()> {
        let numbers: Vec<Option<i64>> = section.split(':').take(4).map(|number| number.parse().ok()).collect();
        let events = self.events.get_or_insert_default();
        match numbers[..] {
            [Some(0), Some(keysym), Some(value)] => events.push((key(keysym as u32), value != 0)),
            [Some(1..=5), Some(_), Some(_)] => {}
            _ => bail!("{} is not a keyboard or mouse event", quoted(section)),
        }
        Ok(())
    }
}

fn rate_change(section: &str, steady: Option<Rate>) -> Result<()> {
    let rate = section.split_once(':').and_then(|(a, b)| Some(Rate(a.parse().ok()?, b.parse().ok()?)));
    if rate.is_none() || rate != steady {
        bail!("the frame rate changes to {} here, and only a steady rate maps onto game frames", quoted(section));
    }
    Ok(())
}

fn flags(section: &str) -> Result<()> {
    match section.chars().find(|flag| !"1234ILUO".contains(*flag)) {
        None => Ok(()),
        Some('R' | 'F') => {
            bail!("the game restarts or loses focus here, which is not modelled (--range can leave it out)")
        }
        Some(_) => bail!("{} is not part of a libTAS line", quoted(section)),
    }
}
