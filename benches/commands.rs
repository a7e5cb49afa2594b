//! Whole jobs, from the file on disk to the result, at a usual size and at ten times that.
//!
//! A real level is read from `../shared`, and the main game from `V6HIT_SOURCE`, where those exist.

use std::path::{Path, PathBuf};

use criterion::{Criterion, criterion_group, criterion_main};
use v6hit::{Inputs, Level, Scenario, Target};

#[global_allocator]
static MEMORY: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn measure<T>(criterion: &mut Criterion, name: &str, job: impl Fn() -> T) {
    let before = MEMORY.current_usage();
    MEMORY.reset_peak_usage();
    job();
    println!("{name}: {:.1} MB of heap at most", (MEMORY.peak_usage() - before) as f64 / 1e6);
    criterion.bench_function(name, |bencher| bencher.iter(&job));
}

fn open(level: &Path, sprites: &Path) -> Scenario {
    Scenario::new(Level::open(level).unwrap()).with_sprites(sprites).unwrap()
}

fn diff(level: &Path, sprites: &Path, frames: usize) -> v6hit::Diff {
    let inputs: Inputs = "5R 5L ".repeat(frames / 10).parse().unwrap();
    v6hit::diff(&open(level, sprites), &inputs, &Target::all()).unwrap()
}

/// A level 20 rooms wide, with a floor and five enemies in every room.
fn generated(folder: &Path, rows: usize) -> PathBuf {
    let tiles: String =
        (0..800 * 30 * rows).map(|index| if index / 800 % 30 >= 25 { "241," } else { "680," }).collect();
    let enemy = |index: usize| {
        format!(
            "<edentity x=\"{}\" y=\"{}\" t=\"1\" p1=\"2\"/>\n",
            index / 5 % 20 * 40 + 20,
            index / 100 * 30 + 2 + index % 5 * 3
        )
    };
    let enemies: String = (0..100 * rows).map(enemy).collect();
    let file = folder.join(format!("{rows}.vvvvvv"));
    let size = format!("<mapwidth>20</mapwidth><mapheight>{rows}</mapheight>");
    let start = "<edentity x=\"5\" y=\"22\" t=\"16\"/>";
    std::fs::write(&file, format!("<MapData><Data>{size}<contents>{tiles}</contents><edEntities>{start}{enemies}</edEntities></Data></MapData>")).unwrap();
    file
}

fn growth(criterion: &mut Criterion) {
    let (folder, sprites) = (tempfile::tempdir().unwrap(), Path::new("example:spritesheets"));
    for rows in [2, 20] {
        let level = generated(folder.path(), rows);
        measure(criterion, &format!("diff, {} rooms", 20 * rows), || diff(&level, sprites, 100));
        measure(criterion, &format!("audit, {} rooms", 20 * rows), || {
            v6hit::unstable::audit(&open(&level, sprites)).unwrap()
        });
    }
    let level = generated(folder.path(), 1);
    for frames in [10_000, 100_000] {
        measure(criterion, &format!("diff, {frames} frames"), || diff(&level, sprites, frames));
    }
}

fn real_files(criterion: &mut Criterion) {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/samples");
    let (level, stock) = (samples.join("levels/a_new_dimension.vvvvvv"), samples.join("stock"));
    if level.exists() {
        measure(criterion, "diff, A New Dimension", || diff(&level, &stock, 300));
        measure(criterion, "audit, A New Dimension", || v6hit::unstable::audit(&open(&level, &stock)).unwrap());
    } else {
        println!("SKIPPED: A New Dimension is not in ../shared");
    }
    match std::env::var_os("V6HIT_SOURCE") {
        Some(source) => measure(criterion, "read the main game", || Level::open(&source).unwrap()),
        None => println!("SKIPPED: reading the main game needs V6HIT_SOURCE, a checkout of it"),
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20);
    targets = growth, real_files
}
criterion_main!(benches);
