//! What all our text formats share: a `v6hit KIND VERSION` heading, then one keyword and its values a line.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::base::error::{Error, Result, bail, quoted};
use crate::base::geometry::numbers;
use crate::base::text::{numbered_lines, printable};
use crate::base::words::choose;

/// The lines after the heading, trimmed and without the blank ones.
pub(crate) struct Document<'a> {
    lines: Box<dyn Iterator<Item = (usize, &'a str)> + 'a>,
}

impl<'a> Document<'a> {
    /// Checks the heading. `newest` is the latest version of the format that this build reads.
    pub fn open(text: &'a str, kind: &str, newest: u32) -> Result<Self> {
        let lines =
            numbered_lines(text).map(|(number, line)| (number, line.trim())).filter(|(_, line)| !line.is_empty());
        let mut document = Self { lines: Box::new(lines) };
        let Some(mut heading) = document.next_line() else { bail!("the file is empty") };
        heading.parse(|heading| {
            if heading.keyword()? != "v6hit" || heading.keyword().ok().as_deref() != Some(kind) {
                bail!("the file must start with `v6hit {kind} {newest}`");
            }
            let version = heading.number("the format's version", 1..=u32::MAX)?;
            if version > newest {
                bail!("this {kind} file has version {version}, and this v6hit reads up to {newest}; update v6hit");
            }
            Ok(())
        })?;
        Ok(document)
    }

    /// The next line that is not a comment.
    pub fn next_line(&mut self) -> Option<Line<'a>> {
        self.lines.find(|(_, line)| !line.starts_with('#')).map(|(number, rest)| Line { number, rest })
    }

    /// The next line as it stands, for grids in which `#` is no comment.
    pub fn next_raw(&mut self) -> Option<(usize, &'a str)> {
        self.lines.next()
    }
}

/// The unread part of one line.
pub(crate) struct Line<'a> {
    pub number: usize,
    rest: &'a str,
}

const QUOTES: [char; 3] = ['"', '\u{201c}', '\u{201d}'];

impl<'a> Line<'a> {
    pub fn new(number: usize, text: &'a str) -> Self {
        Self { number, rest: text }
    }

    /// Runs `read` on this line, which must use all of it. Errors get the line's number.
    pub fn parse<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = read(self).and_then(|value| match self.is_done() {
            true => Ok(value),
            false => bail!("unexpected {} at the end of the line", quoted(self.rest)),
        });
        value.map_err(|error| error.on_line(self.number))
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with('#')
    }

    /// What is left, with any comment.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    pub fn is_at_quote(&self) -> bool {
        self.rest.starts_with(QUOTES)
    }

    /// The next word. Spaces around a comma do not end it, so `10, 20` is one word.
    pub fn word(&mut self, what: &str) -> Result<&'a str> {
        if self.is_done() {
            bail!("expected {what}, but the line ends");
        }
        let mut end = 0;
        loop {
            end += self.rest[end..].find(char::is_whitespace).unwrap_or(self.rest.len() - end);
            let after = self.rest[end..].trim_start();
            if after.is_empty() || !(self.rest[..end].ends_with(',') || after.starts_with(',')) {
                let word = &self.rest[..end];
                self.rest = after;
                return Ok(word);
            }
            end = self.rest.len() - after.len();
        }
    }

    /// The next word in lower case, with a trailing colon dropped and `_` read as `-`.
    pub fn keyword(&mut self) -> Result<String> {
        Ok(self.word("a keyword")?.trim_end_matches(':').to_lowercase().replace('_', "-"))
    }

    /// The value that `choices` gives to the next word.
    pub fn choice<T: Copy>(&mut self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        choose(self.word(what)?, what, choices)
    }

    pub fn number<T: FromStr + PartialOrd + Display>(&mut self, what: &str, range: RangeInclusive<T>) -> Result<T> {
        let word = self.word(what)?;
        match word.parse() {
            Ok(value) if range.contains(&value) => Ok(value),
            _ => bail!("expected {what}, from {} to {}, found {}", range.start(), range.end(), quoted(word)),
        }
    }

    /// Numbers laid out as `shape`, such as `X,Y` or `WxH`.
    pub fn numbers<const N: usize>(&mut self, shape: &str) -> Result<[i32; N]> {
        numbers(self.word(shape)?, shape)
    }

    pub fn value<T: FromStr<Err = Error>>(&mut self, what: &str) -> Result<T> {
        self.word(what)?.parse()
    }

    /// A text in quotes, in which `""` is one quote; or else the rest of the line up to a comment.
    pub fn text(&mut self, what: &str) -> Result<String> {
        if self.is_done() {
            bail!("expected {what}, but the line ends");
        }
        let Some(mut inside) = self.rest.strip_prefix(QUOTES) else {
            let comment = self.rest.match_indices('#').find(|(at, _)| self.rest[..*at].ends_with(char::is_whitespace));
            let (text, rest) = self.rest.split_at(comment.map_or(self.rest.len(), |(at, _)| at));
            self.rest = rest;
            return Ok(text.trim_end().to_owned());
        };
        // Word processors curl the quotes, but inside straight ones a curly quote is just text.
        let closers: &[char] = if self.rest.starts_with('"') { &['"'] } else { &QUOTES };
        let mut text = String::new();
        loop {
            let Some((part, after)) = inside.split_once(closers) else { bail!("the quote is never closed") };
            text += part;
            match after.strip_prefix('"') {
                Some(more) => (inside, text) = (more, text + "\""),
                None => break self.rest = after.trim_start(),
            }
        }
        Ok(text)
    }
}

/// Spells `text` so that [`Line::text`] reads it back.
pub(crate) fn in_quotes(text: &str) -> String {
    format!("\"{}\"", printable(text).replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(rest: &str) -> Line<'_> {
        Line { number: 7, rest }
    }

    #[test]
    fn spaces_around_commas_stay_in_the_word() {
        let mut line = line("1 ,\t2 next # note");
        assert_eq!(line.numbers("X,Y"), Ok([1, 2]));
        assert_eq!(line.keyword().unwrap(), "next");
        assert!(line.is_done());
    }

    #[test]
    fn quoted_text_round_trips() {
        for text in ["", "a \"b\" # c", "\"", "\u{201c}curly\u{201d}"] {
            assert_eq!(line(&in_quotes(text)).parse(|line| line.text("text")).unwrap(), text);
        }
    }

    #[test]
    fn leftovers_are_an_error_on_their_line() {
        let error = line("one two").parse(Line::keyword).unwrap_err();
        assert_eq!(error.to_string(), "line 7: unexpected `two` at the end of the line");
    }

    #[test]
    fn a_later_version_asks_for_an_update() {
        let error = Document::open("# note\nV6HIT Room 2", "room", 1).err().unwrap();
        assert!(error.to_string().starts_with("line 2: this room file has version 2"), "{error}");
    }
}
