//! Hands a lead to the solver, where play at random has stalled before it.

use std::sync::Arc;

use super::chart::{SQUARE, corner_of};
use super::leads::{Kind, members};
use super::ledger::Ledger;
use super::outing::Outing;
use super::site::Save;
use crate::base::geometry::Rect;
use crate::search::core::problem::{Goal, Problem, Waypoint};
use crate::search::core::tables::Tables;
use crate::search::{Options, Search};

/// The solver works this many frames at a time.
const SLICE: u64 = 20_000;

pub(super) struct Call {
    search: Search,
    site: usize,
    save: Save,
    work_left: u64,
}

impl std::fmt::Debug for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Call").field("site", &self.site).finish_non_exhaustive()
    }
}

impl Call {
    /// A search for one of the site's best leads, from the way in or from some place where the player can stand.
    pub fn new(ledger: &mut Ledger, site: usize, work: u64, most_bytes: usize) -> Option<Self> {
        let leads: Vec<usize> = members(ledger.archive.best_leads(site).0).collect();
        let (lead, cells) = (ledger.rng.choice(leads)?, &ledger.archive.sites[site].cells);
        let standing: Vec<&Save> =
            cells.iter().map(|cell| &cell.saves[0]).filter(|save| save.state.player.can_flip()).collect();
        let save =
            ledger.rng.choice(standing).filter(|_| ledger.rng.bool()).unwrap_or(&cells.first()?.saves[0]).clone();
        let log = &ledger.archive.rooms[ledger.archive.sites[site].room];
        let squares = match log.leads[lead] {
            lead if matches!(lead.kind, Kind::Exit { .. }) => lead.squares,
            lead => lead.squares.grown(-1, -1),
        };
        let area = Rect::sized(corner_of(squares.corner()), squares.w * SQUARE, squares.h * SQUARE);
        let goal = Goal::At(Waypoint { area: Some(area), ..Waypoint::room(log.position) });
        let problem = Problem { within: vec![log.position], ..Problem::new(goal) };
        let options = Options { most_bytes, ..Options::default() };
        let search = Search::new(&Tables::new(Arc::clone(&ledger.rules)), save.state.clone(), problem, options);
        Some(Self { search, site, save, work_left: work })
    }

    /// Does a slice of work. Returns itself unless it has found a route, and played it, or has given up.
    pub fn advance(mut self, ledger: &mut Ledger) -> Option<Self> {
        let is_over = self.search.advance(SLICE);
        ledger.frames += SLICE;
        self.work_left = self.work_left.saturating_sub(SLICE);
        match self.search.best() {
            Some(route) => Outing::new(ledger, self.site, self.save).follow(&route).and(None),
            None => (!is_over && self.work_left > 0).then_some(self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::geometry::Point;
    use crate::game::level::start::Start;
    use crate::game::testing::{SHEET, level, room_text, rules_on};
    use crate::search::explore::found::Goal;
    use crate::search::explore::{Explorer, haul::Stakes};

    #[test]
    fn the_solver_takes_the_explorer_to_a_lead() {
        let walls = [(Rect::new(0, 0, 40, 30), '#'), (Rect::new(1, 5, 38, 20), '.'), (Rect::new(12, 24, 18, 1), '^')];
        let text = room_text(&walls, "trinket at 290,180");
        let rules = Arc::new(rules_on(&SHEET, level(&text), "2.4"));
        let start = rules.begin(&Start { at: Some(Point::new(10, 177)), ..Start::default() }).unwrap();
        let Explorer { mut ledger, .. } = Explorer::new(rules, start, Stakes::default(), 1 << 26, 1);
        assert!(!ledger.found.goals.contains_key(&Goal::Trinket(0)));
        let mut call = Call::new(&mut ledger, 0, 5_000_000, 1 << 26);
        while let Some(going) = call {
            call = going.advance(&mut ledger);
        }
        assert!(ledger.found.goals.contains_key(&Goal::Trinket(0)));
    }
}
