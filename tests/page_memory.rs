//! Alone in its binary, because it counts every allocation of the process.

use v6hit::{Files, Inputs, Level, Scenario, Target};

#[global_allocator]
static MEMORY: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn with_peak<T>(job: impl FnOnce() -> T) -> (T, usize) {
    MEMORY.reset_peak_usage();
    let before = MEMORY.current_usage();
    let result = job();
    (result, MEMORY.peak_usage() - before)
}

fn room(x: usize, things: &str) -> String {
    let tiles = format!("{}{}", format!("{}\n", ".".repeat(40)).repeat(25), format!("{}\n", "#".repeat(40)).repeat(5));
    format!("room {x},0\ntiles\n{tiles}end\n{things}")
}

#[test]
fn a_page_takes_a_few_times_its_size_in_memory() {
    let enemy = |n: usize| {
        format!("enemy at {},{} cell 24 move right speed {} bounds 0,0,320,100\n", n % 280, n % 60, n % 7 + 1)
    };
    let crowd: String = (0..300).map(enemy).collect();
    let cases = [
        ("many enemies for many frames", room(0, &crowd), "3000".to_owned()),
        ("many rooms", (0..500).map(|x| room(x, "")).collect(), "5".into()),
        ("many changes of room", room(0, "") + &room(1, ""), format!("40R {}", "15R 15L ".repeat(330))),
    ];
    for (name, rooms, inputs) in cases {
        let text = format!(
            "v6hit room 1\nsprites example:spritesheets\n{}",
            rooms.replacen("tiles", "start 40,177\ntiles", 1)
        );
        let level = Level::load(&Files::in_memory([("a.room", text.as_bytes())]), "a.room").unwrap();
        let (scenario, inputs): (_, Inputs) = (Scenario::new(level), inputs.parse().unwrap());
        let targets: [Target; 2] = ["2.0", "2.4"].map(|name| name.parse().unwrap());
        let (diff, playing) = with_peak(|| v6hit::diff(&scenario, &inputs, &targets).unwrap());
        assert!(diff.outcomes().all(|(_, _, frame)| frame as usize == inputs.frames().len()), "{name}");

        let (page, writing) = with_peak(|| v6hit::unstable::diff_page(&scenario, &diff).unwrap().len());
        // Beside the page, the run is played again, and a compressor needs its tables.
        assert!(writing < 4 * page + playing + 600_000, "{name}: {writing} bytes for a page of {page}");
        assert!(page < 3_000_000, "{name}: a page of {page} bytes");
    }
}
