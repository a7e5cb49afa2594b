//! The viewer in a real window under Xvfb, with real key events. Its title says where it stands.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::Desk;

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Window {
    viewer: Process,
    display: String,
    _server: Process,
}

/// The allowance only keeps a broken viewer from hanging the tests.
fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    (0..1200).any(|_| holds() || (std::thread::sleep(Duration::from_millis(25)), false).1)
}

impl Window {
    fn open(desk: &Desk, words: &str) -> Self {
        let flags = ["-displayfd", "1", "-screen", "0", "1024x900x24", "-nolisten", "tcp", "-noreset"];
        let mut server =
            Process(Command::new("Xvfb").args(flags).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let viewer = desk
            .command(words)
            .env("DISPLAY", &display)
            .env("SDL_VIDEODRIVER", "x11")
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let window = Self { viewer: Process(viewer), display, _server: server };
        window.shows("Paused | frame 0");
        window.xdotool("search --name v6hit windowfocus --sync");
        window
    }

    fn xdotool(&self, words: &str) -> String {
        String::from_utf8(
            Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output().unwrap().stdout,
        )
        .unwrap()
    }

    fn title(&self) -> String {
        self.xdotool("search --name v6hit getwindowname")
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        assert!(eventually(|| self.title().contains(text)), "no {text:?} in {:?}", self.title());
    }

    #[track_caller]
    fn after(&self, keys: &str, text: &str) {
        self.xdotool(keys);
        self.shows(text);
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_strat_can_be_played_stepped_recorded_over_reloaded_and_saved() {
    let desk = Desk::with_examples();
    let mut window = Window::open(&desk, "view rooms/hidden-halo.strat --save played.strat");
    window.after("key p", "Paused | frame 52 of 52");
    window.after("key j", "frame 39 of 52");
    window.after("key comma comma", "frame 37 of 52");
    window.after("key period Tab", "frame 38 of 52 R   | amask: at 227,177");
    window.after("key bracketleft", "at 1/2 speed");
    window.after("keydown BackSpace", "frame 0 of 52");
    window.after("keyup BackSpace key period period", "frame 2 of 52");
    window.after("keydown Left key period period keyup Left", "frame 4 of 4 L");

    desk.edit("rooms/hidden-halo.room", "start 8,177", "start 18,177");
    window.shows("at 16,177");
    window.xdotool("key F2");
    assert!(eventually(|| desk.path("played.strat").exists()));
    assert!(desk.text("played.strat").contains("inputs 2R 2L\n"));
    desk.run("sheet check played.strat").exits(0);
    window.xdotool("key Escape");
    assert!(eventually(|| window.viewer.0.try_wait().unwrap().is_some_and(|status| status.success())));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_room_records_from_the_first_key_and_is_not_lost_on_escape() {
    let desk = Desk::new();
    let window = Window::open(&desk, "view example:empty-hall.room");
    window.after("keydown d", "Recording");
    window.after("keyup d key Escape", "Paused");
    window.xdotool("key F2");
    assert!(eventually(|| desk.path("played-1.strat").exists()));
    let inputs = desk.run("convert played-1.strat").out;
    assert!(inputs.split_whitespace().next().unwrap().ends_with('R'), "{inputs}");
}
