//! The overlap test against the game's own loop, each model's test, and whole frames.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use v6hit::pixel::{PixelFormat, PixelRule, Rgba, Rounding};
use v6hit::{Keys, Level, Mask, Point, Replay, Scenario};

const FORMAT: PixelFormat = PixelFormat::ABGR8888;
const SHEET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/spritesheets/sprites.png");
/// The player's first step, and the lantern.
const CELLS: [u16; 2] = [1, 24];

/// A cell as the game holds it after loading.
fn surface(cell: u16) -> Vec<u8> {
    let (sheet, cell) = (lodepng::decode32_file(SHEET).unwrap(), usize::from(cell));
    let pixel = |index: usize| sheet.buffer[(cell / 12 * 32 + index / 32) * sheet.width + cell % 12 * 32 + index % 32];
    let loaded: Vec<Rgba> = (0..1024).map(pixel).map(|p| Rounding::Sdl2.load(Rgba::new(p.r, p.g, p.b, p.a))).collect();
    FORMAT.encode(&loaded)
}

fn is_solid(surface: &[u8], format: PixelFormat, at: Point) -> bool {
    PixelRule::Red.accepts(format.read(&surface[(at.y * 32 + at.x) as usize * format.bytes_per_pixel()..]), format)
}

/// Reads both surfaces at each pixel that the cells share, and stops at the first hit.
fn per_pixel(enemy: &[u8], player: &[u8], format: PixelFormat, offset: Point) -> bool {
    let shared = |offset: i32| offset.max(0)..(offset + 32).min(32);
    shared(offset.x).any(|x| {
        shared(offset.y)
            .any(|y| is_solid(enemy, format, Point::new(x, y)) & is_solid(player, format, Point::new(x, y) - offset))
    })
}

/// Every offset at which the player's box overlaps a 16x16 enemy's, which is when the game tests pixels.
fn offsets_in_reach() -> impl Iterator<Item = Point> {
    (-22..14).flat_map(|y| (-17..10).map(move |x| Point::new(x, y)))
}

fn overlap(criterion: &mut Criterion) {
    let [player, enemy] = CELLS.map(surface);
    let [player_mask, enemy_mask] = [&player, &enemy].map(|surface| Mask::from_fn(|at| is_solid(surface, FORMAT, at)));
    let near_misses: Vec<Point> =
        offsets_in_reach().filter(|&offset| !per_pixel(&enemy, &player, FORMAT, offset)).collect();
    assert!(near_misses.iter().all(|&offset| !enemy_mask.overlaps(&player_mask, offset)));

    let mut group = criterion.benchmark_group("near miss");
    group.throughput(Throughput::Elements(near_misses.len() as u64));
    group.bench_function("per pixel", |bencher| {
        bencher.iter(|| {
            near_misses
                .iter()
                .filter(|&&offset| per_pixel(black_box(&enemy), black_box(&player), black_box(FORMAT), offset))
                .count()
        });
    });
    group.bench_function("packed rows", |bencher| {
        bencher.iter(|| {
            near_misses
                .iter()
                .filter(|&&offset| black_box(&enemy_mask).overlaps(black_box(&player_mask), offset))
                .count()
        });
    });
}

fn models(criterion: &mut Criterion) {
    let offsets: Vec<Point> = offsets_in_reach().collect();
    let mut group = criterion.benchmark_group("model");
    group.throughput(Throughput::Elements(offsets.len() as u64));
    for (name, hits) in v6hit::unstable::models(SHEET).unwrap() {
        group.bench_function(name, |bencher| {
            bencher.iter(|| offsets.iter().filter(|&&offset| hits(CELLS[0], CELLS[1], offset)).count())
        });
    }
}

/// The player runs and flips among enemies that are tested pixel by pixel and never kill, so every frame is a live one.
fn frames(criterion: &mut Criterion) {
    const FRAMES: usize = 1000;
    let mut group = criterion.benchmark_group("frames");
    group.throughput(Throughput::Elements(FRAMES as u64));
    for enemies in [0, 13] {
        let (wall, open) = ("#".repeat(40) + "\n", format!("#{}#\n", ".".repeat(38)));
        let enemy = |index: usize| {
            format!(
                "enemy at {},{} cell 28 frames 4 hold 8 move {}\n",
                16 + index * 22,
                16 + index * 15,
                ["down", "left"][index % 2]
            )
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        let things: String = (0..enemies).map(enemy).collect();
        std::fs::write(
            &file,
            format!(
                "v6hit room 1\nsprites example:spritesheets\nstart 100,100\ntiles\n{wall}{}{wall}end\n{things}",
                open.repeat(28)
            ),
        )
        .unwrap();
        let mut replay = Replay::new(&Scenario::new(Level::open(&file).unwrap()), &"2.2".parse().unwrap()).unwrap();
        let keys = |frame: usize| {
            [Keys::LEFT, Keys::RIGHT][frame / 50 % 2] | if frame.is_multiple_of(31) { Keys::FLIP } else { Keys::NONE }
        };
        group.bench_function(format!("{enemies} enemies"), |bencher| {
            bencher.iter(|| assert!((0..FRAMES).all(|frame| replay.step(keys(frame)))))
        });
    }
}

criterion_group!(benches, overlap, models, frames);
criterion_main!(benches);
