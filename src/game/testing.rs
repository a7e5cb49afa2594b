//! Random rooms and shared settings for the property tests.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::base::files::Files;
use crate::base::geometry::{Point, Rect};
use crate::formats::room_file;
use crate::game::keys::Keys;
use crate::game::level::Level;
use crate::game::level::start::Start;
use crate::game::target::Target;
use crate::game::{LoadedLevel, State};
use crate::pixel::collide::Collider;
use crate::pixel::sheet::Sheet;
use crate::pixel::{Rgba, Rounding};

/// Seeded, so that every run tests the same cases. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` try others, and
/// `V6HIT_MORE_CASES` multiplies their number.
pub(crate) fn cases(cases: u32) -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, max_shrink_iters: 200, ..ProptestConfig::default() };
    let multiple: u32 = std::env::var("V6HIT_MORE_CASES").map_or(1, |multiple| multiple.parse().unwrap());
    let is_set = |name| std::env::var_os(name).is_some();
    ProptestConfig {
        cases: if is_set("PROPTEST_CASES") { config.cases } else { cases * multiple },
        rng_seed: if is_set("PROPTEST_RNG_SEED") { config.rng_seed } else { RngSeed::Fixed(6) },
        ..config
    }
}

pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The recordings' sheet, on which the three rules differ.
pub(crate) static SHEET: LazyLock<Arc<Sheet>> =
    LazyLock::new(|| Arc::new(Sheet::open(&Files::on_disk().at(repository("tests/conformance/sprites.png"))).unwrap()));

pub(crate) fn level(text: &str) -> Level {
    room_file::read(text, &Files::default().at("test.room")).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub(crate) fn load_on(sheet: &Arc<Sheet>, level: Level, target: &str) -> LoadedLevel {
    let target: Target = target.parse().unwrap();
    let collider = Collider::new(target.rule.clone(), sheet.clone(), target.cut(), Rounding::default()).unwrap();
    LoadedLevel::new(Arc::new(level), target.physics(), Arc::new(collider))
}

/// A room file of one room, whose tiles are `.` but for the given rectangles.
pub(crate) fn room_text(fills: &[(Rect, char)], things: &str) -> String {
    let tile = |at: Point| fills.iter().rev().find(|(area, _)| area.contains(at)).map_or('.', |(_, tile)| *tile);
    let rows: Vec<String> = (0..30).map(|y| (0..40).map(|x| tile(Point::new(x, y))).collect()).collect();
    format!("v6hit room 1\ntiles\n{}\nend\n{things}\n", rows.join("\n"))
}

/// Colours that crowd the thresholds of the three rules.
pub(crate) fn any_colour() -> impl Strategy<Value = Rgba> {
    let channel = || prop_oneof![3 => Just(0), 3 => select(&[1, 2, 3, 5, 15, 17, 51, 85, 127, 128, 254][..]), 2 => Just(255), 1 => any::<u8>()];
    (channel(), channel(), channel(), channel()).prop_map(|(r, g, b, a)| Rgba::new(r, g, b, a))
}

pub(crate) fn any_engine() -> impl Strategy<Value = &'static str> {
    select(&["2.0", "2.2", "2.3", "2.4", "2.4-gr2.0"][..])
}

/// Up to `most` frames, in runs as a person would press them.
pub(crate) fn any_keys(most: usize, combinations: u8) -> impl Strategy<Value = Vec<Keys>> {
    prop::collection::vec((0..combinations, 1..7usize), most / 3..most).prop_map(move |runs| {
        runs.into_iter().flat_map(|(keys, count)| vec![Keys::from_bits(keys); count]).take(most).collect()
    })
}

/// A map of one room that joins itself at every edge, crowded around the player's start.
#[derive(Clone)]
pub(crate) struct Arena {
    pub text: String,
    pub start: Start,
    pub engine: &'static str,
}

impl std::fmt::Debug for Arena {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "\n{}on {} from {:?}", self.text, self.engine, self.start)
    }
}

impl Arena {
    /// On 2.4, from a place in the first room.
    pub fn new(text: String, x: i32, y: i32) -> Self {
        let start = Start { room: Some("0,0".into()), at: Some(Point::new(x, y)), ..Start::default() };
        Self { text, start, engine: "2.4" }
    }

    pub fn play(&self) -> (LoadedLevel, State) {
        let loaded = load_on(&SHEET, level(&self.text), self.engine);
        let state = loaded.begin(&self.start).unwrap();
        (loaded, state)
    }
}

fn thing_line(kind: u8, at: Point, way: &str, speed: i32) -> String {
    let (on_tile, side) = (Point::new(at.x & !7, at.y & !7), if speed % 2 == 0 { "left" } else { "right" });
    match kind {
        0 | 1 => format!("enemy at {on_tile} cell 78 frames 4 hold 8 move {way} speed {speed}"),
        2 => format!("enemy at {at} cell 36 frames 2 hold 3 box 22x12 move {way} speed {speed}"),
        3 | 4 => format!("platform at {on_tile} move {way} speed {speed}"),
        5 | 6 => format!("disappearing at {on_tile}"),
        7 => format!("conveyor at {on_tile} {side}"),
        8 => format!("gravity-line at {at} horizontal {}", speed * 12),
        9 => format!("gravity-line at {at} vertical {}", speed * 12),
        10 => format!("checkpoint at {on_tile} {}", if speed % 2 == 0 { "floor" } else { "ceiling" }),
        11 => format!("warp-token at {on_tile} to 0,0 at {},{}", 40 * speed, 30 * speed),
        12 => format!(
            "warp-line at {},0 vertical 240\nwarp-line at 0,{} horizontal 200",
            (speed % 2) * 312 + 4,
            (speed / 4) * 225 + 7
        ),
        _ => format!("enemy at {at} cell 36\nemits every 9 at 0,0 cell 88 move fly-x speed {speed}"),
    }
}

pub(crate) fn any_arena() -> impl Strategy<Value = Arena> {
    let centre = (prop_oneof![0..300, Just(0), Just(296)], prop_oneof![0..220, Just(4), Just(216)]);
    let near = || (-44..44, -44..52).prop_map(|(x, y)| Point::new(x, y));
    let fills = prop::collection::vec(
        (near(), 1..7, 1..3, any::<bool>(), select(&['#', '#', '#', '#', '#', '%', '^', '_', '~', '[', ']'][..])),
        1..7,
    );
    let things = prop::collection::vec((0..14u8, near(), select(&["up", "down", "left", "right"][..]), 1..8), 1..7);
    let wrap = select(&["none", "none", "horizontal", "vertical", "both"][..]);
    (centre, fills, things, wrap, any::<bool>(), any_engine()).prop_map(
        |((x, y), fills, things, wrap, flipped, engine)| {
            let at = Point::new(x, y);
            let fill = |&(offset, long, short, is_upright, tile): &(Point, i32, i32, bool, char)| {
                let (w, h) = if is_upright { (short, long) } else { (long, short) };
                (Rect::new((at.x + offset.x) / 8, (at.y + offset.y) / 8, w, h), tile)
            };
            let things: Vec<String> = things
                .into_iter()
                .map(|(kind, offset, way, speed)| thing_line(kind, at + offset, way, speed))
                .collect();
            let text = room_text(
                &fills.iter().map(fill).collect::<Vec<_>>(),
                &format!("map 1x1\nwrap {wrap}\n{}", things.join("\n")),
            );
            Arena { text, start: Start { at: Some(at), flipped, ..Start::default() }, engine }
        },
    )
}
