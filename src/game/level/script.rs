//! A script as its level holds it.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    /// The editor's commands, which the game translates each time that it loads the script.
    Simplified,
    /// The commands that the game runs.
    Internal,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Script {
    pub name: String,
    pub language: Language,
    pub lines: Vec<String>,
}
