//! What every search is made of: the problem, the budget, sets of states, and the paths that lead to them.

pub(crate) mod budget;
pub(crate) mod context;
pub(crate) mod frontier;
pub(crate) mod hands;
pub(crate) mod heuristic;
pub(crate) mod oracle;
pub(crate) mod path;
pub(crate) mod problem;
pub(crate) mod random_play;
pub(crate) mod shared_worlds;
pub(crate) mod tables;
pub(crate) mod timeline;
pub(crate) mod xset;

/// These keep the order of insertion, which does not depend on how worlds are numbered.
pub(crate) type IndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
pub(crate) type IndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
