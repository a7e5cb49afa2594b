//! Text as editors save it: UTF-8, or UTF-16 with its byte order mark, and any line ending.

use std::borrow::Cow;

/// Decodes a file's bytes. Line endings stay as they are, and a byte that is not UTF-8 becomes U+FFFD.
pub(crate) fn decode_bytes(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Lines with their numbers, ended by LF, CRLF or a lone CR.
pub(crate) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    // Old DOS editors end a file with Ctrl-Z, and joined files keep their marks.
    let lines = text.trim_end_matches('\x1a').lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(|line| line.trim_start_matches('\u{feff}')))
}

/// The number of the line that holds byte `offset`.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.as_bytes().iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// Users' text made safe to show: nothing in it can move a terminal's cursor or reorder a line.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|c| {
            if c.is_whitespace() {
                ' '
            } else if is_unsafe(c) {
                '\u{fffd}'
            } else {
                c
            }
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "name Caf\u{e9}";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let marked = [[b"\xff\xfe", &little[..]].concat(), [b"\xfe\xff", &big[..]].concat()];
        let plain = [text.into(), format!("\u{feff}{text}").into_bytes()];
        for bytes in plain.iter().chain(&marked) {
            assert_eq!(decode_bytes(bytes), text);
        }
        assert_eq!(decode_bytes(b"Caf\xe9|next"), "Caf\u{fffd}|next");
    }

    #[test]
    fn every_line_ending_counts_once() {
        let lines: Vec<_> = numbered_lines("a\r\nb\rc\nd").collect();
        assert_eq!(lines, [(1, "a"), (2, "b"), (3, "c"), (4, "d")]);
    }

    #[test]
    fn escapes_cannot_reach_a_terminal() {
        assert_eq!(printable("a\x1b[2J\nb\u{202e}"), "a\u{fffd}[2J b\u{fffd}");
    }
}
