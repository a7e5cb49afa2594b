//! Alone in its binary, because it counts every allocation of the process.

use v6hit::{Keys, Level, Replay, Scenario};

#[global_allocator]
static MEMORY: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

#[test]
fn a_steady_frame_allocates_nothing() {
    let level = Level::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/version-1/everything.room")).unwrap();
    let mut replay = Replay::new(&Scenario::new(level), &"2.2".parse().unwrap()).unwrap().keep_going();
    let mut play = |frames: usize| (0..frames).all(|frame| replay.step([Keys::LEFT, Keys::RIGHT][frame / 8 % 2]));
    // The emitter needs a while to reach its full number of slots.
    assert!(play(200));
    MEMORY.reset_peak_usage();
    let before = MEMORY.current_usage();
    assert!(play(2000));
    assert_eq!(MEMORY.peak_usage(), before);
}
