//! What an exploration has to report: its result, what is out of reach, and where it stalled.

use std::sync::Arc;

use super::exploration::{Exploration, PlacedPrize, rooms_between};
use super::result::{Answer, Attempt, Finding, Prize, Stall, tried};
use super::softlocks::Softlocks;
use crate::base::geometry::RoomPos;
use crate::base::words::{count, grouped};
use crate::formats::record::FindingKind;
use crate::game::target::Target;
use crate::search::core::problem::Problem;
use crate::search::explore::discoveries::Objective;
use crate::search::explore::region::Region;
use crate::search::rooms::doors::{Door, Landmark, LandmarkKind, Side};

/// The stalls that a sentence names.
const NAMED_STALLS: usize = 3;

impl Exploration {
    /// Puts a finding on this exploration's targets, with a route that shows it, or else one to its room.
    pub fn own(&self, finding: Finding) -> Finding {
        let inputs = finding.inputs.or_else(|| self.route(Objective::Room(finding.room?)));
        let shown_on = finding.shown_on.or(inputs.as_ref().and(self.targets.last()).cloned());
        Finding { targets: self.targets.clone(), inputs, shown_on, ..finding }
    }

    /// What is proved to be out of reach.
    pub fn cuts(&self) -> Vec<Finding> {
        let about = |kind, cause: String, prize: Option<&PlacedPrize>| Finding {
            at: prize.map(|prize| prize.at),
            ..Finding::new(
                kind,
                Some(prize.map_or(self.explorer.start().world.scene.room, |prize| prize.room)),
                prize.map_or("the end".into(), PlacedPrize::name),
                cause + ".",
            )
        };
        let no_win = self.proof_of_no_win();
        let blamed = no_win.as_ref().and_then(|(_, prize)| Some(prize.as_ref()?.goal));
        let others = self.prizes.iter().filter(|prize| self.answer(prize) == Answer::No && Some(prize.goal) != blamed);
        let others = others.map(|prize| about(FindingKind::Unreachable, self.cut(prize), Some(prize)));
        // The place to mend is where the way is cut.
        let no_win = no_win.map(|(cause, prize)| match prize.map(|prize| self.nearest_room_in_reach(prize)) {
            Some(room) if prize.is_some_and(|prize| prize.room != room) => {
                Finding { room: Some(room), at: None, ..about(FindingKind::Unwinnable, cause, prize) }
            }
            _ => about(FindingKind::Unwinnable, cause, prize),
        });
        no_win.into_iter().chain(others).collect()
    }

    /// The problem of a level that was explored to the end with no win, and with no proof that there is none.
    pub fn probable_cut(&self) -> Option<Finding> {
        let stalls = self.stalls();
        let lacking = self.prizes.iter().find(|prize| prize.is_crewmate() && !self.has(prize.goal));
        let room = stalls.first().map(|stall| stall.room).or(lacking.map(|prize| prize.room));
        let cause = "A long search found no way to win.".into();
        let finding = Finding::new(FindingKind::ProbablyUnwinnable, room, "the end", cause);
        let ruled_out = stalls.first().filter(|stall| stall.ruled_out_from > 0).map(|stall| {
            format!(
                "From {} into room {}, the solver proves that no route of up to {} frames gets to {} without a death.",
                count(stall.ruled_out_from, "way"),
                self.loaded().level.describe_room(stall.room),
                Problem::DEFAULT_MAX_FRAMES,
                stall.before
            )
        });
        let details = [self.why_undecided(&stalls), tried(self.explorer.frames)].into_iter().chain(ruled_out).collect();
        let is_open = !self.has(Objective::Finish) && self.proof_of_no_win().is_none();
        (is_open && self.expected.is_none_or(|(win, _)| win)).then_some(Finding {
            details,
            is_proved: false,
            ..finding
        })
    }

    /// The trinkets of a level that was won and explored to the end, to which nothing even seems to lead.
    pub fn walled_in(&self) -> impl Iterator<Item = Finding> {
        let may_lead_to = |prize: &PlacedPrize, (region, landmark): (&Region, Landmark)| match landmark.kind {
            LandmarkKind::Door(door) => door.leads_to == prize.room || !self.has(Objective::Room(door.leads_to)),
            LandmarkKind::Trinket(number) => {
                region.id.room == prize.room && prize.goal == Objective::Trinket(number as u8)
            }
            LandmarkKind::Checkpoint | LandmarkKind::Crewmate(_) => false,
            _ => true,
        };
        let is_walled_in = move |prize: &&PlacedPrize| {
            self.answer(prize) == Answer::Undecided && !self.explorer.stalls().any(|stall| may_lead_to(prize, stall))
        };
        let is_searched = self.has(Objective::Finish) && self.expected.is_none();
        self.prizes.iter().filter(move |prize| is_searched && !prize.is_crewmate()).filter(is_walled_in).map(|prize| {
            let cause =
                format!("The {} seems to be walled in: not even a player who could fly gets to it.", prize.name());
            let finding = Finding::new(FindingKind::Unreachable, Some(prize.room), prize.name(), cause);
            Finding { at: Some(prize.at), details: vec![tried(self.explorer.frames)], is_proved: false, ..finding }
        })
    }

    /// What to call something that the exploring has stalled before, if getting to it could lead to anything new.
    fn obstacle(&self, kind: LandmarkKind) -> Option<&'static str> {
        Some(match kind {
            LandmarkKind::Door(Door { side, leads_to, .. }) if !self.has(Objective::Room(leads_to)) => match side {
                Side::Left => "the way out on the left",
                Side::Right => "the way out on the right",
                Side::Top => "the way out at the top",
                Side::Bottom => "the way out at the bottom",
            },
            LandmarkKind::WarpToken => "a warp token",
            LandmarkKind::Trinket(number) if !self.has(Objective::Trinket(number as u8)) => "a trinket",
            LandmarkKind::Crewmate(number) if !self.has(Objective::Crewmate(number as u8)) => "a crewmate",
            LandmarkKind::ScriptBox => "a script box",
            LandmarkKind::Terminal => "a terminal",
            _ => return None,
        })
    }

    /// All those things, with the nearest to a missing crewmate first.
    pub fn obstacles(&self) -> Vec<(&Region, Landmark)> {
        let mut all: Vec<_> = self.explorer.stalls().filter(|(_, it)| self.obstacle(it.kind).is_some()).collect();
        let lacking = self.prizes.iter().filter(|prize| prize.is_crewmate() && !self.has(prize.goal));
        let distance = |room| lacking.clone().map(|prize| rooms_between(room, prize.room)).min();
        all.sort_by_cached_key(|(it, _)| (distance(it.id.room), std::cmp::Reverse(self.explorer.work_in(it.id.room))));
        all
    }

    fn stalls(&self) -> Vec<Stall> {
        let named = self.obstacles().into_iter().filter_map(|(region, Landmark { kind, .. })| {
            Some(((region.id.room, self.obstacle(kind)?), self.questions.ruled_out(region.id.room, kind)))
        });
        let stall = |((room, before), ruled_out): ((RoomPos, &str), Vec<usize>)| Stall {
            room,
            before: before.into(),
            ruled_out_from: ruled_out.into_iter().min().unwrap_or(0),
        };
        grouped(named).into_iter().map(stall).collect()
    }

    fn why_undecided(&self, stalls: &[Stall]) -> String {
        let level = &self.loaded().level;
        let lacking: Vec<&PlacedPrize> =
            self.prizes.iter().filter(|prize| prize.is_crewmate() && !self.has(prize.goal)).collect();
        let lack = match lacking[..] {
            [] => "No route was found that comes to the end".into(),
            [one] => format!("No way was found to the crewmate in room {}", level.describe_room(one.room)),
            [first, ..] => format!(
                "No way was found to {}, such as the one in room {}",
                count(lacking.len(), "crewmate"),
                level.describe_room(first.room)
            ),
        };
        let named = stalls.iter().take(NAMED_STALLS);
        let named: Vec<String> =
            named.map(|stall| format!("before {} in room {}", stall.before, level.describe_room(stall.room))).collect();
        match named.is_empty() {
            true => format!("{lack}, and no room that was reached shows another way on."),
            false => format!("{lack}. The exploring stalled {}.", named.join("; ")),
        }
    }

    pub fn attempt(&self, target: &Target) -> Attempt {
        let prizes = |of_crew: bool| {
            let chosen = self.prizes.iter().filter(|prize| prize.is_crewmate() == of_crew);
            let told = |prize: &PlacedPrize| Prize {
                room: prize.room,
                at: prize.at,
                reachable: self.answer(prize),
                inputs: self.route(prize.goal),
            };
            chosen.map(told).collect()
        };
        let stalls = self.stalls();
        let (winnable, why) = match self.proof_of_no_win() {
            _ if self.has(Objective::Finish) => (Answer::Yes, None),
            Some((cause, _)) => (Answer::No, Some(cause + ".")),
            None => (Answer::Undecided, Some(self.why_undecided(&stalls))),
        };
        let coverage = self.explorer.found.tiles.iter().map(|(room, tiles)| (*room, tiles.iter().copied().collect()));
        let [situations_decided, situations] = self.softlocks.as_ref().map_or([0; 2], Softlocks::tally);
        Attempt {
            target: target.clone(),
            winnable,
            inputs: self.route(Objective::Finish),
            why,
            rooms_reached: self.rooms_reached(),
            crewmates: prizes(true),
            trinkets: prizes(false),
            stalls,
            frames_played: self.explorer.frames,
            situations,
            situations_decided,
            assumes: Vec::new(),
            is_cut_short: false,
            is_excused: self.expected.is_some_and(|(win, _)| !win),
            coverage: Arc::new(coverage.collect()),
        }
    }
}
