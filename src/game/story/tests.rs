//! The story's tables. `tests/cli/story.rs` plays it in a miniature of the game, and the recordings in the real one.

use super::cutscenes::{self, Act, CUTSCENES};
use super::state::Gravitron;
use super::trial::shown_time;
use crate::base::geometry::Point;

#[test]
fn cutscenes_are_in_order_and_never_share_a_number() {
    for pair in CUTSCENES.windows(2) {
        assert!(pair[0].first + pair[0].beats.len() as i32 <= pair[1].first, "{}", pair[1].first);
    }
}

#[test]
fn every_jump_lands_on_a_beat() {
    fn check(acts: &[Act]) {
        for act in acts {
            match act {
                Act::Go(cue) => assert!(cutscenes::beat(*cue).is_some(), "{cue}"),
                Act::If(_, acts) => check(acts),
                _ => {}
            }
        }
    }
    CUTSCENES.iter().flat_map(|cutscene| cutscene.beats).for_each(|beat| check(beat));
}

#[test]
fn times_read_as_the_game_shows_them() {
    assert_eq!([0, 29, 1931, 108_001].map(shown_time), ["0:00.00", "0:00.96", "1:04.36", "1:00:00.03"]);
}

#[test]
fn the_gravitron_eases_off_after_many_deaths() {
    let squares = |deaths| {
        let mut gravitron = Gravitron { timer: 1799, deaths, ..Gravitron::default() };
        let mut sent: Vec<Point> = Vec::new();
        (0..140).for_each(|_| gravitron.play_minute(&mut |_, at| sent.push(at)));
        sent.len()
    };
    // A square takes a frame to choose, a frame to send, and 25, 27 or 33 frames in between.
    assert_eq!([7, 8, 26].map(squares), [5, 4, 4]);
}

#[test]
fn on_2_2_random_squares_cut_the_next_wave_short() {
    // The frames on which squares come. This seed opens with seven random squares, and then a sweep of seven.
    let volleys = |counts_afresh| {
        let mut gravitron = Gravitron::default();
        gravitron.seed(5);
        let mut frames = Vec::new();
        (0..200).for_each(|frame| gravitron.play_super(counts_afresh, &mut |_, _| frames.push(frame)));
        frames.dedup();
        frames
    };
    let (older, newer) = (volleys(false), volleys(true));
    assert_eq!(older[..8], newer[..8]);
    // A sweep's squares come 11 frames apart, and the choice of the next wave takes two more.
    assert_eq!([older[8] - older[7], newer[8] - newer[7]], [13, 11]);
}
