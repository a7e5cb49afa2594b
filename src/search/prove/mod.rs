//! Lower bounds, and the exact search that meets them.
//!
//! These are all the pruning rules, in the order in which a state meets them. The tests are in `search/soundness`,
//! `search/tests` and `rooms`, and `docs/proofs.md` says why each rule loses no shortest route.
//!
//! | Rule | Where | Test |
//! |---|---|---|
//! | Leave out keys that cannot act | `core::hands` | `solving_agrees_with_plain_search` |
//! | Step a world once for all who touch only tiles and blocks | `core::timeline` | `a_frame_in_open_space_is_the_real_one` |
//! | The same in a tower | `core::timeline` | `a_frame_in_a_towers_open_space_is_the_real_one` |
//! | Drop a state too far from the goal | [`distance`] | `the_distance_covers_every_real_step` |
//! | Go back only to a checkpoint that was lit | `respawns` | `the_bounds_cover_deaths_and_the_text_of_trinkets` |
//! | Follow the player past dialogue and a trinket's text | `room_set` | `the_bounds_cover_deaths_and_the_text_of_trinkets` |
//! | Stop at warp tokens and warp lines, and follow a carry across an edge | `rooms::flood` | `the_flood_covers_every_place_that_play_comes_to` |
//! | Bound a tour of the crew or the trinkets | [`tour`] | `no_route_collects_things_sooner_than_their_tour` |
//! | Wait for a tower's camera | `rooms::tower` | `the_distance_covers_every_step_in_a_tower` |
//! | Bound a time trial without its enemies | `relaxation::whole_way` | `the_bounds_of_a_trial_exceed_no_earliest_arrival` |
//! | Wait at a door for the bound on the way on | `trial` | `the_bounds_of_a_trial_exceed_no_earliest_arrival` |
//! | Wait for a platform to vanish | `rooms::fading` | `the_bounds_of_a_trial_exceed_no_earliest_arrival` |
//! | Go on from a flood in every pose | `rooms::moves` | `a_step_of_the_flood_leads_to_a_phase_that_holds_the_real_pose` |
//! | Drop a state outside the corridor | [`relaxation`] | `each_relaxed_step_covers_the_real_one` |
//! | Forget where the player died, and a room that they leave by it | `relaxation::worlds` | `each_relaxed_step_covers_the_real_one` |
//! | Merge states that no later frame can tell apart | `core::heuristic` | `solving_agrees_with_plain_search` |
//! | Drop a state seen on an earlier frame | `core::frontier` | `limited_hands_agree_with_plain_search` |
//! | Prove without the story, and bound the way to it | [`story`] | `no_lower_bound_exceeds_an_earliest_arrival` |

mod backward_flood;
pub(crate) mod distance;
pub(crate) mod entries;
mod exact;
mod lookup;
pub(crate) mod prover;
pub(crate) mod relaxation;
mod respawns;
mod room_set;
pub(crate) mod story;
pub(crate) mod tour;
mod trial;

use self::relaxation::sideways::{Automaton, Detail};
use crate::game::LoadedLevel;
use crate::game::script::state::ScriptId;

/// Makes the tables that a proof would otherwise make on first use.
pub(crate) fn prepare(loaded: &LoadedLevel) {
    Automaton::at(Detail::Taps);
    loaded.effects_of(ScriptId::ABSENT);
}
