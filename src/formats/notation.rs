//! Runs of frames: `12R 1RF 5`, or `12,R` and `1,R,F` one a line.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::base::error::{Error, Result, bail, quoted};
use crate::base::text::numbered_lines;
use crate::game::keys::{Inputs, Keys};

/// Each follows a `#`, and would pass for a comment.
const SPREADSHEET_ERRORS: [&str; 7] = ["N/A", "VALUE!", "REF!", "DIV/0!", "NAME?", "NUM!", "ERROR!"];

impl Inputs {
    /// Adds the runs on one line.
    pub(crate) fn append_line(&mut self, line: &str) -> Result<()> {
        let (line, comment) = line.split_once('#').unwrap_or((line, ""));
        if let Some(error) = SPREADSHEET_ERRORS.iter().find(|error| comment.starts_with(**error)) {
            bail!("`#{error}` is a spreadsheet's error, where a count or a key belongs");
        }
        // Spreadsheets put semicolons or tabs for the commas, and may quote the fields.
        let is_gap = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"');
        let mut run: Option<(u64, Keys)> = None;
        for word in line.split(is_gap).filter(|word| !word.is_empty()) {
            let (digits, letters) = word.split_at(word.find(|c: char| !c.is_ascii_digit()).unwrap_or(word.len()));
            if !digits.is_empty() {
                run.map_or(Ok(()), |(count, keys)| self.hold(keys, count))?;
                run = Some((digits.parse().unwrap_or(u64::MAX), Keys::NONE));
            }
            let Some((_, keys)) = &mut run else {
                bail!("{} needs a count of frames first, as in `12R`", quoted(word));
            };
            for letter in letters.chars() {
                match Keys::LETTERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&letter)) {
                    // `5R R` is a run that lost its count more often than a key pressed twice.
                    Some((_, key)) if keys.has(*key) || (digits.is_empty() && is_complete_run_before(line, word)) => {
                        bail!("{} needs a count of frames of its own, or repeats a key", quoted(word))
                    }
                    Some((_, key)) => *keys = *keys | *key,
                    None => bail!(
                        "{} is not a run: write a count, then any of L, R, F (flip), K (suicide), E (Enter) and X (Escape)",
                        quoted(word)
                    ),
                }
            }
        }
        run.map_or(Ok(()), |(count, keys)| self.hold(keys, count))
    }
}

/// Whether `word`, a slice of `line`, follows a run such as `5R` with only spaces between.
fn is_complete_run_before(line: &str, word: &str) -> bool {
    let before = line[..word.as_ptr().addr() - line.as_ptr().addr()].trim_end();
    before.ends_with(char::is_alphabetic)
        && before.trim_end_matches(char::is_alphabetic).ends_with(|c: char| c.is_ascii_digit())
}

impl FromStr for Inputs {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut inputs = Self::default();
        for (number, line) in numbered_lines(text) {
            inputs.append_line(line).map_err(|error| error.on_line(number))?;
        }
        Ok(inputs)
    }
}

impl Display for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (keys, count)) in self.runs().enumerate() {
            write!(f, "{}{count}{keys}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_means_the_same() {
        let spellings =
            ["12R 1RF 5", "12,R\r\n1,R,F\r\n5 # wait", "  12, r\n\n1,f,r\n5,,", "12\tR\n1\tR\tF\n5", "12R, 1RF, 2, 3"];
        for spelling in spellings {
            assert_eq!(spelling.parse::<Inputs>().unwrap().to_string(), "12R 1RF 5", "{spelling:?}");
        }
    }

    #[test]
    fn mistakes_name_their_line_and_word() {
        let mistakes = [
            ("1R\n3J", "line 2: `3J` is not a run"),
            ("1,R\n#N/A,R", "line 2: `#N/A` is a spreadsheet's error"),
            ("R", "line 1: `R` needs a count"),
            ("5R L", "line 1: `L` needs a count of frames of its own"),
            ("-3R", "line 1: `-3R` needs a count"),
            ("1.5R", "line 1: `1.5R` is not a run"),
            ("99999999999R", "line 1: the inputs run past the limit"),
            ("999999999999999999999999R", "line 1: the inputs run past the limit"),
        ];
        for (text, message) in mistakes {
            let error = text.parse::<Inputs>().unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
