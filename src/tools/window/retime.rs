//! Looks for a timing of the rest of a strat that succeeds: the same keys in the same order, held for other lengths.
//!
//! It is a beam search with one layer for each hold, which keeps the moments that look most like the strat. It stops at
//! any moment that is known to succeed, and most soon come to one, so a whole strat takes time in step with its length.
//! Only a search that dropped no moment proves a failure.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::game::keys::Keys;
use crate::search::core::problem::{Goal, Waypoint};
use crate::tools::plan::{End, Moment, MomentKey, OFF_COURSE, Plan, Success, difference, share_a_key};

/// The most frames by which a later hold may be longer than the strat has it.
pub(crate) const LONGER_BY: u32 = 30;
/// The beams that are tried in turn.
const WIDTHS: [usize; 3] = [1, 10, 100];
/// The beam that tries for a proof. It also lets changes of different keys fall on one frame.
const PROOF_WIDTH: usize = 4000;
/// Once it has dropped a moment, a wide beam narrows to the second of [`WIDTHS`] after this many holds.
const WIDE_LAYERS: usize = 8;

/// Why a window ends where it does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Edge {
    /// No step further was tried.
    Untried,
    /// One step further, no timing of the rest was found to work, and not all were tried.
    NotFound,
    /// One step further, every timing of the rest fails or meets something that is not modelled.
    Unmodelled,
    /// One step further, every timing of the rest fails.
    Fails,
    /// There is no step further: the start, a wall or the key's own last change is in the way.
    NoRoom,
}

/// How long to keep a hold, and the moment that this leads to unless the attempt has then succeeded.
type Link = (u32, Option<MomentKey>);

/// A moment at the start of a hold.
struct Node {
    moment: Moment,
    key: MomentKey,
    /// The keys of the frame before.
    held: Keys,
    /// Its place in the last layer's trail, and for how long that hold was kept.
    from: (usize, u32),
}

pub(crate) struct Retimer<'a> {
    plan: &'a Plan<'a>,
    /// For the start of each hold, the moments that are known to succeed.
    known: Vec<FxHashMap<MomentKey, Link>>,
    /// The frames simulated so far.
    pub work: u64,
}

impl<'a> Retimer<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        let keys: Vec<MomentKey> = plan.starts.iter().map(|start| plan.key(&mut start.clone())).collect();
        let link = |index: usize| match keys.get(index + 1) {
            Some(&next) => (plan.holds[index].frames, Some(next)),
            None => (plan.frames - plan.holds[index].start, None),
        };
        let known = keys.iter().enumerate().map(|(index, &key)| [(key, link(index))].into_iter().collect()).collect();
        Self { plan, known, work: 0 }
    }

    /// The lengths of the holds from `hold` on, for a moment that is known to succeed.
    pub fn lengths(&self, hold: usize, key: MomentKey) -> impl Iterator<Item = u32> {
        let links = self.known[hold..].iter().scan(Some(key), |key, known| {
            let link = known[&(*key)?];
            *key = link.1;
            Some(link)
        });
        links.map(|(frames, _)| frames)
    }

    /// Finds a way on from a moment at which `hold` begins, just after a frame of `held`. Returns its key.
    pub fn search(&mut self, from: &Moment, hold: usize, held: Keys, wants_proof: bool) -> Result<MomentKey, Edge> {
        let key = self.plan.key(&mut from.clone());
        let mut edge = Edge::NotFound;
        for &width in if wants_proof { &[PROOF_WIDTH][..] } else { &WIDTHS } {
            match self.beam(Node { moment: from.clone(), key, held, from: (0, 0) }, hold, width) {
                Ok(()) if !self.plan.nears_par || self.replays(from, hold, key) => return Ok(key),
                Ok(()) => return Err(Edge::NotFound),
                Err(Edge::NotFound) => {}
                Err(proved) => {
                    edge = proved;
                    break;
                }
            }
        }
        // Only the proof's beam has tried changes that fall on one frame.
        Err(if wants_proof { edge } else { Edge::NotFound })
    }

    /// Whether a known way on also works with this moment's clock.
    fn replays(&self, from: &Moment, hold: usize, key: MomentKey) -> bool {
        let mut now = from.clone();
        let end =
            (hold..).zip(self.lengths(hold, key)).find_map(|(hold, frames)| self.plan.play(&mut now, hold, frames));
        let Success { goal, plays_to_the_end, .. } = self.plan.success;
        let is_there = |goal: Goal| plays_to_the_end && goal == Goal::At(Waypoint::room(now.room()));
        end.map_or(goal.is_none_or(is_there), |end| end == End::Succeeds)
    }

    fn beam(&mut self, root: Node, first: usize, width: usize) -> Result<(), Edge> {
        if self.known[first].contains_key(&root.key) {
            return Ok(());
        }
        let (plan, mut now) = (self.plan, root.moment.clone());
        let (mut layer, mut trail, mut edge) = (vec![root], Vec::new(), Edge::Fails);
        for hold in first..plan.holds.len() {
            trail.push(layer.iter().map(|node| (node.key, node.from)).collect::<Vec<_>>());
            let is_narrow = edge == Edge::NotFound && hold >= first + WIDE_LAYERS;
            let mut next = Layer::new(if is_narrow { width.min(WIDTHS[1]) } else { width });
            for (index, node) in layer.iter().enumerate() {
                now.reset_to(&node.moment);
                let result = match plan.is_last(hold) {
                    true => Err(plan.finish(&mut now)),
                    false => self.expand(&mut now, (index, node), hold, width == PROOF_WIDTH, &mut next),
                };
                let frames = now.frame - node.moment.frame;
                self.work += u64::from(frames);
                match result {
                    Ok(_) | Err(End::Succeeds) => {
                        self.remember(&trail, first, index, (frames, result.ok()));
                        return Ok(());
                    }
                    Err(End::Unmodelled(_)) if edge == Edge::Fails => edge = Edge::Unmodelled,
                    Err(_) => {}
                }
            }
            edge = if next.has_dropped { Edge::NotFound } else { edge };
            let nearest = next.nodes.first_key_value().map(|((distance, _), _)| *distance);
            let is_hopeless =
                |distance| edge == Edge::NotFound && distance > 3 * OFF_COURSE && plan.success.goal.is_some();
            if nearest.is_none_or(is_hopeless) {
                break;
            }
            layer = next.nodes.into_values().collect();
        }
        Err(edge)
    }

    /// Keeps a hold for every length in turn, and offers each moment to the next layer. Stops at a known one.
    fn expand(
        &self,
        now: &mut Moment,
        (index, node): (usize, &Node),
        hold: usize,
        may_skip: bool,
        next: &mut Layer,
    ) -> Result<MomentKey, End> {
        let (plan, own) = (self.plan, self.plan.holds[hold]);
        let loses_a_press = share_a_key(difference(node.held, own.keys), plan.changed_keys(hold + 1));
        let shortest = u32::from(own.frames > 0 && (loses_a_press || !may_skip));
        for frames in 0..=own.frames + LONGER_BY {
            if let Some(end) = plan.play(now, hold, frames.min(1)) {
                return Err(end);
            } else if frames < shortest {
                continue;
            }
            let key = plan.key(now);
            if self.known[hold + 1].contains_key(&key) {
                return Ok(key);
            }
            // A moment that was met after no more frames of this hold could do all that this one can.
            let before = (frames > 0).then(|| next.seen.entry((key, plan.nears_par.then_some(now.frame))));
            let before = before.map(|entry| entry.or_insert(u32::MAX));
            match before.map(|before| std::mem::replace(before, frames.min(*before))) {
                Some(before) if before <= frames => break,
                Some(before) if before < u32::MAX => continue,
                _ => {}
            }
            let lateness = if plan.success.goal.is_none() { now.frame.abs_diff(own.start + own.frames) } else { 0 };
            let distance = plan.distance(now, hold + 1) + frames.abs_diff(own.frames) + 2 * lateness;
            let held = if frames == 0 { node.held } else { own.keys };
            next.offer(distance, || Node { moment: now.clone(), key, held, from: (index, frames) });
        }
        Err(End::Misses)
    }

    fn remember(&mut self, trail: &[Vec<(MomentKey, (usize, u32))>], first: usize, mut index: usize, mut link: Link) {
        for (depth, layer) in trail.iter().enumerate().rev() {
            let (key, (parent, frames)) = layer[index];
            self.known[first + depth].insert(key, link);
            (index, link) = (parent, (frames, Some(key)));
        }
    }
}

/// The moments that are nearest to the strat at the start of one hold.
struct Layer {
    /// By distance, and then in the order offered.
    nodes: BTreeMap<(u32, usize), Node>,
    /// The fewest frames of the last hold after which each moment was met.
    seen: FxHashMap<(MomentKey, Option<u32>), u32>,
    width: usize,
    offers: usize,
    has_dropped: bool,
}

impl Layer {
    fn new(width: usize) -> Self {
        Self { nodes: BTreeMap::new(), seen: FxHashMap::default(), width, offers: 0, has_dropped: false }
    }

    fn offer(&mut self, distance: u32, node: impl FnOnce() -> Node) {
        self.offers += 1;
        if self.nodes.len() == self.width {
            self.has_dropped = true;
            match self.nodes.last_entry().filter(|furthest| furthest.key().0 > distance) {
                Some(furthest) => drop(furthest.remove()),
                None => return,
            }
        }
        self.nodes.insert((distance, self.offers), node());
    }
}
