//! Small pieces of English that messages and reports share.

use std::fmt::Display;

use crate::base::error::{Error, Result, quoted, suggestion};
use crate::base::geometry::Point;

pub(crate) fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

///  `1 frame`, `2 frames`.
pub(crate) fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match (number.try_into().unwrap_or_default(), noun) {
        (1, _) => format!("1 {noun}"),
        (number, "enemy") => format!("{number} enemies"),
        (number, "box") => format!("{number} boxes"),
        (number, _) => format!("{number} {noun}s"),
    }
}

/// `2 px further left`, or `1 px further left and 1 px higher`.
pub(crate) fn shift(step: Point) -> String {
    let across =
        (step.x != 0).then(|| format!("{} px further {}", step.x.abs(), if step.x < 0 { "left" } else { "right" }));
    let down = (step.y != 0).then(|| format!("{} px {}", step.y.abs(), if step.y < 0 { "higher" } else { "lower" }));
    across.into_iter().chain(down).collect::<Vec<_>>().join(" and ")
}

/// Sorted numbers with their runs joined: `1-3, 7`.
pub(crate) fn ranges(numbers: &[u16]) -> String {
    list(numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    }))
}

/// The values that share each key, in the order first met.
pub(crate) fn grouped<K: PartialEq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    grouped_by(pairs, K::eq)
}

/// The same, for keys that `are_alike` tells apart. Each group has the first of its keys.
pub(crate) fn grouped_by<K, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
    are_alike: impl Fn(&K, &K) -> bool,
) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|(known, _)| are_alike(known, &key)) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}

/// Looks `word` up in any letter case.
pub(crate) fn choose<T: Copy>(word: &str, what: &str, choices: &[(&str, T)]) -> Result<T> {
    match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim())) {
        Some((_, value)) => Ok(*value),
        None => Err(unknown(what, word, &choices.iter().map(|(name, _)| *name).collect::<Vec<_>>())),
    }
}

/// The word for `value` in a table that [`choose`] reads.
pub(crate) fn name_of<T: PartialEq>(value: &T, choices: &[(&'static str, T)]) -> &'static str {
    choices.iter().find(|(_, choice)| choice == value).expect("the table names every value").0
}

pub(crate) fn unknown(what: &str, word: &str, known: &[&str]) -> Error {
    let hint = suggestion(word, known.iter().copied());
    let hint = if hint.is_empty() { format!("; use one of: {}", known.join(", ")) } else { hint };
    Error::new(format_args!("{} is not {what}{hint}", quoted(word)))
}

/// A message for a front end that has no command line. Messages that it may show name flags only in brackets.
pub(crate) fn without_flags(message: &str) -> String {
    let mut parts = message.split(" (--");
    let first = parts.next().unwrap_or_default();
    [first].into_iter().chain(parts.map(|part| part.split_once(')').map_or(part, |(_, rest)| rest))).collect()
}
