//! What a level's scripts can do, and the mistakes in them that reading finds.

use super::result::Finding;
use crate::game::Rules;
use crate::game::level::thing::{Effect, Thing};
use crate::search::explore::haul::Haul;

#[derive(Debug)]
pub(super) struct Scripts {
    pub may_end_level: bool,
    /// The part of a haul that scripts ask about.
    pub significant: Haul,
    pub findings: Vec<Finding>,
}

impl Scripts {
    pub fn read(rules: &Rules) -> Self {
        let mut things = rules.level.rooms().flat_map(|room| &room.things);
        let may_end_level = things.any(|thing| matches!(thing, Thing::Trigger { .. }));
        Self { may_end_level, significant: Haul { crew: u128::MAX, ..Haul::default() }, findings: Vec::new() }
    }

    /// Whether touching a thing starts no script that may move the player or add to a room.
    pub fn is_tame(&self, thing: &Thing) -> bool {
        !matches!(thing, Thing::Trigger { effect: Effect::Event(_) | Effect::Inert, .. })
    }
}
