//! The solver on one core and on all, and against plain breadth-first search where that can finish.
//!
//! A search takes too long to sample hundreds of times, so this prints the best of three. The main game's rooms are
//! read from `V6HIT_SOURCE`, where that is set.

use std::time::Instant;

use v6hit::unstable::{Searched, search};
use v6hit::{Level, RoomPos, Scenario, Start};

#[global_allocator]
static MEMORY: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

struct Case {
    name: &'static str,
    scenario: Scenario,
    target: &'static str,
    room: RoomPos,
    x_at_least: Option<i32>,
    plain_can_finish: bool,
}

impl Case {
    /// The result, the seconds and the most bytes of heap. Zero threads means one for each core.
    fn run(&self, threads: usize, is_plain: bool) -> (Searched, f64, usize) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let once = |_| {
            let (before, started) = (MEMORY.current_usage(), Instant::now());
            MEMORY.reset_peak_usage();
            let searched = pool
                .install(|| search(&self.scenario, &self.target.parse().unwrap(), self.room, self.x_at_least, is_plain))
                .unwrap();
            (searched, started.elapsed().as_secs_f64(), MEMORY.peak_usage() - before)
        };
        (0..if is_plain { 1 } else { 3 }).map(once).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
    }

    fn report(&self) {
        let ((searched, seconds, bytes), (_, alone, _)) = (self.run(0, false), self.run(1, false));
        let states = searched.states as f64;
        print!(
            "{} on {}: {} frames, {seconds:.3} s, {:.0} MB, ",
            self.name,
            self.target,
            searched.frames.expect("a proved route"),
            bytes as f64 / 1e6
        );
        print!(
            "{:.1} M states/s, {:.1} bytes a state, {:.2}x from all cores",
            states / seconds / 1e6,
            bytes as f64 / states,
            alone / seconds
        );
        if self.plain_can_finish {
            let (plain, plain_seconds, _) = self.run(1, true);
            assert_eq!(plain.frames, searched.frames);
            print!(
                ", {:.0}x plain search on one core ({plain_seconds:.1} s, {} states)",
                plain_seconds / alone,
                plain.states
            );
        }
        println!();
    }
}

fn main() {
    // `cargo test --all-targets` runs benchmarks without this flag, to see that they start.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let scenario = Scenario::new(Level::open("example:hidden-halo.room").unwrap());
    Case {
        name: "Hidden Halo, to x 90",
        scenario: scenario.clone(),
        target: "2.2",
        room: RoomPos::new(0, 0),
        x_at_least: Some(90),
        plain_can_finish: true,
    }
    .report();
    Case {
        name: "Hidden Halo",
        scenario,
        target: "2.0",
        room: RoomPos::new(1, 0),
        x_at_least: None,
        plain_can_finish: false,
    }
    .report();

    let Some(source) = std::env::var_os("V6HIT_SOURCE") else {
        return println!("SKIPPED: the main game's rooms need V6HIT_SOURCE, a checkout of it");
    };
    let game = Scenario::new(Level::open(source).unwrap());
    let routes = [
        ("Vertigo", "2.0", "44,51", "300,40", false, (43, 51)),
        ("Vertigo", "2.2", "44,51", "300,40", false, (43, 51)),
        ("Linear Collider", "2.4", "14,3", "-14,46", true, (12, 3)),
        ("Security Sweep", "2.4", "13,3", "-14,161", false, (12, 4)),
        ("The Yes Men", "2.4", "12,4", "113,185", false, (12, 6)),
    ];
    for (name, target, room, at, flipped, (x, y)) in routes {
        let mut start = Start::default();
        (start.room, start.at, start.flipped) = (Some(room.into()), Some(at.parse().unwrap()), flipped);
        let plain_can_finish =
            std::env::var_os("V6HIT_PLAIN_VERTIGO").is_some() && (name, target) == ("Vertigo", "2.2");
        Case {
            name,
            scenario: game.clone().with_start(start),
            target,
            room: RoomPos::new(x, y),
            x_at_least: None,
            plain_can_finish,
        }
        .report();
    }
}
