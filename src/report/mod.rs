//! Views of results: text, CSV, XML, pictures and pages. JSON is each result type's own `Serialize`.

pub(crate) mod diff;
pub(crate) mod rooms;
pub(crate) mod solve;
pub(crate) mod terminal;
pub(crate) mod trace;

use crate::files::text::printable;

/// The values that share each key, in the order first met.
fn grouped<K: PartialEq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}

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
