//! Views of results: text, CSV, XML, pictures and pages. JSON is each result type's own `Serialize`.

pub(crate) mod audit;
pub(crate) mod command;
pub(crate) mod diff;
pub(crate) mod difficulty;
pub(crate) mod lesson;
pub(crate) mod odds;
pub(crate) mod page;
pub(crate) mod picture;
pub(crate) mod playtest;
pub(crate) mod sheet;
pub(crate) mod survey;
pub(crate) mod ways;
pub(crate) mod window;

pub(crate) mod port;
pub(crate) mod rooms;
pub(crate) mod solve;
pub(crate) mod terminal;
pub(crate) mod trace;

use crate::base::text::printable;

/// Users' text for a CSV field. A leading apostrophe stops a spreadsheet from running it as a formula.
fn csv_text(text: &str) -> String {
    let text = printable(text);
    format!("{}{text}", if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" })
}

fn csv(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written =
        writer.write_record(headings).and_then(|()| rows.into_iter().try_for_each(|row| writer.write_record(row)));
    written.expect("every row has a field for each heading");
    String::from_utf8_lossy(&writer.into_inner().expect("writing to memory cannot fail")).into_owned()
}
