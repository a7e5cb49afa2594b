//! How the game splits a line of script into words, and reads numbers from them.

use crate::game::physics::{Physics, Switch};

/// A command and nine arguments. No command reads more.
pub(crate) const WORDS: usize = 10;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Word {
    /// Without spaces, and in lower case unless it ends the line.
    pub text: String,
    /// As it was typed, which 2.4 tries when no script has the plain name.
    pub typed: String,
}

/// The words that a line gives. The game keeps the previous line's words wherever this one gives none, so an empty
/// line repeats a command and a missing argument repeats an argument.
pub(crate) fn split(line: &str) -> Vec<Word> {
    let mut pieces = line.split(['(', ')', ',']);
    let last = pieces.next_back().unwrap_or_default().replace(' ', "");
    let closed = pieces.map(|typed| Word { text: typed.replace(' ', "").to_ascii_lowercase(), typed: typed.into() });
    closed.chain((!last.is_empty()).then(|| Word { typed: last.clone(), text: last })).take(WORDS).collect()
}

/// The number that a word starts with, or 0.
pub(crate) fn leading_number(word: &str, physics: Physics) -> i32 {
    let is_strict = physics.has(Switch::StrictNumbers);
    let word = if is_strict { word } else { word.trim_start() };
    let (sign, digits) = match word.split_at_checked(1) {
        Some(("-", digits)) => (-1, digits),
        Some(("+", digits)) if !is_strict => (1, digits),
        _ => (1, word),
    };
    let digits = digits.bytes().take_while(u8::is_ascii_digit).map(|digit| i32::from(digit - b'0'));
    match is_strict {
        true => digits.fold(0i32, |sum, digit| sum.wrapping_mul(10).wrapping_add(digit)).wrapping_mul(sign),
        false => digits.fold(0i32, |sum, digit| sum.saturating_mul(10).saturating_add(sign * digit)),
    }
}

/// The value of a word that is a number and nothing else. A leading zero makes it octal.
pub(crate) fn whole_number(word: &str) -> Option<i32> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let radix = if digits.starts_with('0') { 8 } else { 10 };
    let digits = digits.chars().map_while(|digit| digit.to_digit(radix));
    Some(digits.fold(0i64, |sum, digit| sum.saturating_mul(radix.into()).saturating_add(sign * i64::from(digit))) as i32)
}
