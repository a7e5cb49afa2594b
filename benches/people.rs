//! Windows, odds and routes for people, as whole commands on every core.
//!
//! Each time is the best of three runs. The main game's rooms need `V6HIT_SOURCE`.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// The seconds that a command takes. Its words are split at spaces, and `SOURCE` is the game's.
fn run(folder: &Path, words: &str) -> f64 {
    let source = std::env::var("V6HIT_SOURCE").ok().and_then(|source| std::path::absolute(source).ok());
    let words = words.split(' ').map(|word| source.clone().filter(|_| word == "SOURCE").unwrap_or(word.into()));
    let started = Instant::now();
    let output = Command::new(env!("CARGO_BIN_EXE_v6hit")).current_dir(folder).args(words).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    started.elapsed().as_secs_f64()
}

fn time(folder: &Path, name: &str, words: &str) -> f64 {
    let best = (0..3).map(|_| run(folder, words)).fold(f64::MAX, f64::min);
    println!("{name}: {best:.2} s");
    best
}

/// A hall that wraps, in which each lap crosses some spikes along the ceiling.
fn growth(folder: &Path) {
    let row = |y| match y {
        24 => format!("{:.<40}", "..................^^^^"),
        18..24 => ".".repeat(40),
        _ => "#".repeat(40),
    };
    let (tiles, things) = ((0..30).map(row).collect::<Vec<_>>().join("\n"), "wrap horizontal\nstart 8,177");
    let room = format!("v6hit room 1\nsprites example:spritesheets\ntiles\n{tiles}\nend\n{things}\n");
    std::fs::write(folder.join("laps.room"), room).unwrap();
    for command in ["window", "odds"] {
        let [short, long] = [5, 50].map(|laps| {
            let inputs = "12R 2RF 18R 2RF 20R 12R 2RF 18R 2RF 19R 12R 2RF 18R 2RF 19R\n".repeat(laps);
            std::fs::write(folder.join("laps.txt"), inputs).unwrap();
            let name = format!("{command}, {} frames", 160 * laps);
            time(folder, &name, &format!("{command} laps.room --inputs laps.txt --on 2.4"))
        });
        println!("{command}: ten times the strat takes {:.1} times as long", long / short);
    }
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    time(folder, "odds, 10,000 attempts at Hidden Halo", "odds example:hidden-halo --on 2.2 --attempts 10000");
    growth(folder);
    if std::env::var_os("V6HIT_SOURCE").is_none() {
        return println!("SKIPPED: Vertigo and the time trials need V6HIT_SOURCE, a checkout of the game's source");
    }
    let ways = "solve SOURCE --room Vertigo --from right --on 2.0,2.2 --odds --save vertigo.strat";
    time(folder, "the ways through Vertigo on 2.0 and 2.2", ways);
    time(folder, "odds, 10,000 attempts at Vertigo", "odds vertigo.strat --on 2.2 --attempts 10000");
    for trial in ["station1", "lab", "tower", "station2", "warp", "final"] {
        let hands = "--min-hold 3 --no-left-right --time-limit 20";
        run(folder, &format!("solve SOURCE --time-trial={trial} --to-finish --on 2.4 {hands} --save trial.strat"));
        time(folder, &format!("window, all of {trial}"), "window trial.strat");
    }
}
