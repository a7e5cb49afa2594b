//! Tokens of the small part of C++ in which the game's rooms are written.

use crate::base::error::{Error, Result, bail};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Number(i32),
    Text(String),
    Symbol(&'static str),
    /// `= { 1, 2, 3 }`, read in one go because tile tables are nearly all of the source.
    Table(Vec<u16>),
    /// Something that no room uses. It is an error only inside a function that is read.
    Other(char),
}

/// Longest first.
const SYMBOLS: [&str; 32] = [
    "::", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", "(", ")", "{", "}", "[", "]", ";", ",", ".", ":",
    "?", "=", "<", ">", "+", "-", "*", "/", "%", "!", "&",
];

struct Lexer<'a> {
    rest: &'a str,
    line: usize,
    /// For each open `#if`, whether its lines are compiled in the full game.
    conditions: Vec<bool>,
}

/// Each token with its line.
pub(super) fn tokens(source: &str) -> Result<Vec<(Token<'_>, usize)>> {
    const MOST: usize = 1 << 20;
    let mut lexer = Lexer { rest: source, line: 1, conditions: Vec::new() };
    let mut tokens: Vec<(Token, usize)> = Vec::new();
    loop {
        let after_equals = matches!(tokens.last(), Some((Token::Symbol("="), _)));
        match lexer.next(after_equals).map_err(|error| error.on_line(lexer.line))? {
            None => return Ok(tokens),
            Some(_) if tokens.len() == MOST => {
                return Err(Error::new(format_args!("the file has more than the limit of {MOST} tokens")));
            }
            Some(token) if lexer.conditions.iter().all(|&compiled| compiled) => tokens.push(token),
            Some(_) => {}
        }
    }
}

impl<'a> Lexer<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().take_while(test).count())
    }

    fn next(&mut self, after_equals: bool) -> Result<Option<(Token<'a>, usize)>> {
        self.skip_blank()?;
        let line = self.line;
        let Some(first) = self.rest.chars().next() else { return Ok(None) };
        let token = match first {
            '{' if after_equals && let Some(table) = self.table() => Token::Table(table),
            '"' | '\'' => Token::Text(self.text(first)?),
            '0'..='9' => {
                let number = self.take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'.');
                number.trim_end_matches(".0f").parse().map_or(Token::Other(first), Token::Number)
            }
            'a'..='z' | 'A'..='Z' | '_' => {
                Token::Word(self.take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_'))
            }
            _ => {
                let symbol = SYMBOLS
                    .into_iter()
                    .find(|symbol| char::from(symbol.as_bytes()[0]) == first && self.rest.starts_with(symbol));
                self.take(symbol.map_or(first.len_utf8(), str::len));
                symbol.map_or(Token::Other(first), Token::Symbol)
            }
        };
        Ok(Some((token, line)))
    }

    fn skip_blank(&mut self) -> Result<()> {
        loop {
            self.take_while(u8::is_ascii_whitespace);
            if self.rest.starts_with("/*") {
                let Some(end) = self.rest[2..].find("*/") else { bail!("this comment is never closed") };
                self.take(end + 4);
            } else if self.rest.starts_with("//") || self.rest.starts_with('#') {
                let line = self.take_while(|&byte| byte != b'\n');
                self.directive(line)?;
            } else {
                return Ok(());
            }
        }
    }

    /// Follows conditional compilation with nothing defined, which is how the full game is built.
    fn directive(&mut self, line: &str) -> Result<()> {
        let Some(directive) = line.strip_prefix('#').map(str::trim) else { return Ok(()) };
        if directive.starts_with("if") {
            if self.conditions.len() == crate::base::limits::NESTING {
                bail!("`#if` nests deeper than the limit of {}", crate::base::limits::NESTING);
            }
            self.conditions
                .push(directive.starts_with("ifndef") || directive.contains("!defined") || directive == "if 1");
        } else if let (true, Some(compiled)) = (directive.starts_with("else"), self.conditions.last_mut()) {
            *compiled = !*compiled;
        } else if directive.starts_with("endif") {
            self.conditions.pop();
        }
        Ok(())
    }

    fn text(&mut self, quote: char) -> Result<String> {
        let mut text = String::new();
        let mut characters = self.rest.char_indices().skip(1);
        while let Some((at, character)) = characters.next().filter(|(_, character)| *character != '\n') {
            match character {
                '\\' => text.extend(characters.next().map(|(_, escaped)| escaped)),
                _ if character == quote => {
                    self.take(at + 1);
                    return Ok(text);
                }
                _ => text.push(character),
            }
        }
        bail!("this string is never closed")
    }

    /// Reads braces that hold only plain numbers. For anything else it consumes nothing.
    fn table(&mut self) -> Option<Vec<u16>> {
        let (mut numbers, mut rest) = (Vec::new(), &self.rest.as_bytes()[1..]);
        let mut pending = None;
        loop {
            // Nearly all of a table is numbers with a comma right after each.
            rest = match (rest, pending) {
                ([digit @ b'0'..=b'9', b',', rest @ ..], None) => {
                    numbers.push(u16::from(digit - b'0'));
                    rest
                }
                ([a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', b',', rest @ ..], None) => {
                    numbers.push(u16::from(a - b'0') * 100 + u16::from(b - b'0') * 10 + u16::from(c - b'0'));
                    rest
                }
                ([b'0'..=b'9', ..], None) => {
                    let (digits, rest) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
                    let append = |number: u16, digit: &u8| number.checked_mul(10)?.checked_add((digit - b'0').into());
                    pending = Some(digits.iter().try_fold(0, append)?);
                    rest
                }
                ([b',', rest @ ..], Some(_)) => {
                    numbers.extend(pending.take());
                    rest
                }
                ([b' ' | b'\t' | b'\r' | b'\n', rest @ ..], _) => rest,
                ([b'/', b'/', rest @ ..], _) => &rest[rest.iter().position(|&byte| byte == b'\n')?..],
                ([b'}', rest @ ..], _) => {
                    numbers.extend(pending);
                    self.take(self.rest.len() - rest.len());
                    return Some(numbers);
                }
                _ => return None,
            };
        }
    }
}
