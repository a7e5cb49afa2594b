//! Streams the elements of the game's XML files, which are not always well formed by the standard.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::base::error::{Error, Result, bail};
use crate::base::limits;
use crate::base::text::line_at;

/// An element that has just been closed.
pub(crate) struct Element<'a> {
    start: BytesStart<'a>,
    pub text: Cow<'a, str>,
    /// The byte at which its start tag ends.
    pub offset: usize,
}

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.start.name().into_inner()
    }

    /// Calls `visit` with each attribute's name and raw value.
    pub fn attributes(&self, mut visit: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
        for attribute in self.start.html_attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| Error::new(format_args!("bad attribute: {error}")))?;
            visit(attribute.key.into_inner(), &attribute.value)?;
        }
        Ok(())
    }
}

/// Calls `visit` with each element as it closes, and the elements around it from the root inwards.
pub(crate) fn walk<'a>(text: &'a str, mut visit: impl FnMut(&[Element<'a>], Element<'a>) -> Result<()>) -> Result<()> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut open: Vec<Element> = Vec::new();
    loop {
        let event = reader.read_event().map_err(|error| {
            Error::new(format_args!("bad XML: {error}")).on_line(line_at(text, reader.error_position() as usize))
        })?;
        let offset = reader.buffer_position() as usize;
        let piece = match event {
            Event::Start(_) if open.len() == limits::NESTING => {
                let error = Error::new(format_args!("elements nest deeper than the limit of {}", limits::NESTING));
                return Err(error.on_line(line_at(text, offset)));
            }
            Event::Start(start) => {
                open.push(Element { start, text: Cow::Borrowed(""), offset });
                continue;
            }
            Event::End(_) => {
                let Some(element) = open.pop() else { continue };
                let offset = element.offset;
                visit(&open, element).map_err(|error| error.on_line(line_at(text, offset)))?;
                continue;
            }
            Event::Eof => match open.last() {
                Some(element) => bail!(
                    "the file ends inside <{}>, which opens on line {}; it was cut short",
                    element.name(),
                    line_at(text, element.offset)
                ),
                None => return Ok(()),
            },
            Event::Text(piece) => piece.into_inner(),
            Event::CData(piece) => piece.into_inner(),
            Event::GeneralRef(reference) => match reference.resolve_char_ref() {
                Ok(Some(character)) => Cow::Owned(character.to_string()),
                _ => {
                    let name = reference.into_inner();
                    quick_xml::escape::resolve_xml_entity(&name)
                        .map_or_else(|| format!("&{name};").into(), Cow::Borrowed)
                }
            },
            _ => continue,
        };
        match open.last_mut() {
            Some(element) if element.text.is_empty() => element.text = piece,
            Some(element) => element.text.to_mut().push_str(&piece),
            None => {}
        }
    }
}
