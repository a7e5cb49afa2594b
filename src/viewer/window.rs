//! The SDL window: keys in, frames out, at the game's speed.

use std::time::{Duration, Instant};

use sdl2::event::Event;
use sdl2::keyboard::Keycode;
use sdl2::pixels::PixelFormatEnum;

use super::Session;
use super::screen::{MOST_ZOOM, SIZE, Screen};
use crate::base::error::{Error, Result};
use crate::formats::libtas::FRAME_MILLISECONDS;
use crate::game::keys::Keys;
use crate::reports::picture::room::Layers;

const GAME_KEYS: [(Keys, &[Keycode]); 6] = [
    (Keys::LEFT, &[Keycode::LEFT, Keycode::A]),
    (Keys::RIGHT, &[Keycode::RIGHT, Keycode::D]),
    (Keys::FLIP, &[Keycode::Z, Keycode::V, Keycode::SPACE, Keycode::UP, Keycode::DOWN, Keycode::W, Keycode::S]),
    (Keys::SPACE, &[Keycode::SPACE, Keycode::UP, Keycode::DOWN]),
    (Keys::ENTER, &[Keycode::RETURN, Keycode::KP_ENTER, Keycode::E]),
    (Keys::KILL, &[Keycode::R]),
];
const SLOWEST: u32 = 16;
const RELOAD_EVERY: Duration = Duration::from_millis(250);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mode {
    Paused,
    Playing,
    Recording,
}

struct Viewer<'a> {
    session: Session<'a>,
    screen: Screen,
    mode: Mode,
    /// How many times slower than the game.
    slowness: u32,
    down: Vec<Keycode>,
    /// Keys pressed since the last frame, so that a tap between two frames is not lost.
    tapped: Vec<Keycode>,
    was_warned_of_loss: bool,
    tell: fn(String),
}

impl Viewer<'_> {
    fn game_keys(&mut self) -> Keys {
        let pressed = [std::mem::take(&mut self.tapped), self.down.clone()].concat();
        GAME_KEYS
            .iter()
            .filter(|(_, bound)| bound.iter().any(|key| pressed.contains(key)))
            .fold(Keys::NONE, |all, (key, _)| all | *key)
    }

    fn report(&mut self, result: Result<String>) {
        self.screen.message = result.unwrap_or_else(|error| error.to_string());
        (self.tell)(self.screen.message.clone());
    }

    fn tick(&mut self) {
        let (keys, session) = (self.game_keys(), &mut self.session);
        if self.down.contains(&Keycode::BACKSPACE) {
            return session.seek(session.frame.saturating_sub(1));
        }
        match self.mode {
            Mode::Playing if keys != Keys::NONE => self.mode = Mode::Recording,
            Mode::Playing if session.frame == session.keys.len() => self.mode = Mode::Paused,
            Mode::Playing => session.seek(session.frame + 1),
            // An empty room waits for the first key, so that the run starts with it.
            Mode::Paused if session.keys.is_empty() && keys != Keys::NONE => self.mode = Mode::Recording,
            Mode::Paused | Mode::Recording => {}
        }
        if self.mode == Mode::Recording {
            session.record(keys);
            if session.runs().iter().all(|run| run.stop.is_some() || run.is_finished) {
                self.mode = Mode::Paused;
            }
        }
    }

    /// Returns false to quit.
    fn press(&mut self, key: Keycode) -> bool {
        let was_warned = std::mem::take(&mut self.was_warned_of_loss);
        let (session, screen) = (&mut self.session, &mut self.screen);
        let was_paused = self.mode == Mode::Paused;
        screen.message.clear();
        if [
            Keycode::PERIOD,
            Keycode::COMMA,
            Keycode::BACKSPACE,
            Keycode::HOME,
            Keycode::END,
            Keycode::J,
            Keycode::P,
            Keycode::F2,
            Keycode::ESCAPE,
        ]
        .contains(&key)
        {
            self.mode = Mode::Paused;
        }
        match key {
            Keycode::P if was_paused => {
                self.mode = if session.frame == session.keys.len() { Mode::Recording } else { Mode::Playing }
            }
            Keycode::PERIOD => match self.game_keys() {
                Keys::NONE if self.session.frame < self.session.keys.len() => self.session.seek(self.session.frame + 1),
                keys => self.session.record(keys),
            },
            Keycode::COMMA => session.seek(session.frame.saturating_sub(1)),
            Keycode::HOME => session.seek(0),
            Keycode::END => session.seek(usize::MAX),
            Keycode::J | Keycode::F2 => {
                let result = if key == Keycode::J { session.jump_to_parting() } else { session.save() };
                self.report(result);
            }
            Keycode::LEFTBRACKET => self.slowness = (self.slowness * 2).min(SLOWEST),
            Keycode::RIGHTBRACKET => self.slowness = (self.slowness / 2).max(1),
            Keycode::EQUALS | Keycode::PLUS | Keycode::KP_PLUS => screen.zoom = (screen.zoom * 2).min(MOST_ZOOM),
            Keycode::MINUS | Keycode::KP_MINUS => screen.zoom = (screen.zoom / 2).max(1),
            Keycode::TAB => screen.focus = (screen.focus + 1) % session.runs().len(),
            Keycode::M => screen.layers.masks ^= true,
            Keycode::B => screen.layers.boxes ^= true,
            Keycode::G => screen.shows_ghosts ^= true,
            Keycode::H | Keycode::F1 => screen.shows_help ^= true,
            Keycode::ESCAPE if screen.shows_help => screen.shows_help = false,
            Keycode::ESCAPE if session.is_unsaved && !was_warned => {
                screen.message = "What you played is not saved. F2 saves it; Escape again quits.".into();
                self.was_warned_of_loss = true;
            }
            Keycode::ESCAPE => return false,
            _ => {}
        }
        true
    }

    /// Returns false to quit.
    fn handle(&mut self, event: Event) -> bool {
        match event {
            Event::Quit { .. } => {
                self.screen.shows_help = false;
                return self.press(Keycode::ESCAPE);
            }
            Event::KeyDown { keycode: Some(key), repeat: false, .. } => {
                self.down.push(key);
                self.tapped.push(key);
                return self.press(key);
            }
            Event::KeyDown { keycode: Some(key @ (Keycode::PERIOD | Keycode::COMMA)), .. } => return self.press(key),
            Event::KeyUp { keycode: Some(key), .. } => self.down.retain(|&down| down != key),
            _ => {}
        }
        true
    }

    fn status(&self) -> String {
        let (session, focus) = (&self.session, self.screen.focus);
        let player = session.runs()[focus].state.player;
        let keys = session.frame.checked_sub(1).map_or(Keys::NONE, |last| session.keys[last]);
        let speed = if self.slowness > 1 { format!(" at 1/{} speed", self.slowness) } else { String::new() };
        let place = format!(
            "{}: at {}, speed {:.1},{:.2}",
            session.loaded.targets[focus].short_name(),
            player.at,
            player.vx,
            player.vy
        );
        format!("{:?}{speed} | frame {} of {} {keys:<4}| {place}", self.mode, session.frame, session.keys.len())
    }
}

/// Runs until the window is closed. `tell` gets what is worth keeping on the terminal too.
pub(crate) fn show(session: Session, tell: fn(String)) -> Result<()> {
    fn failed(error: impl std::fmt::Display) -> Error {
        Error::new(format_args!("cannot show a window: {error}"))
    }
    let sdl = sdl2::init().map_err(failed)?;
    let video = sdl.video().map_err(failed)?;
    if ["offscreen", "dummy"].contains(&video.current_video_driver()) {
        return Err(failed("there is no display"));
    }
    let (width, height) = (SIZE.0 as u32, SIZE.1 as u32);
    // A small screen gets a smaller window.
    let fit =
        video.display_usable_bounds(0).map_or(height, |screen| height.min(screen.height().saturating_sub(40).max(240)));
    let window =
        video.window("v6hit", width * fit / height, fit).position_centered().resizable().build().map_err(failed)?;
    let mut canvas = window.into_canvas().build().map_err(failed)?;
    canvas.set_logical_size(width, height).map_err(failed)?;
    let textures = canvas.texture_creator();
    let mut texture = textures.create_texture_streaming(PixelFormatEnum::RGBA32, width, height).map_err(failed)?;
    let mut events = sdl.event_pump().map_err(failed)?;

    let message = if session.keys.is_empty() {
        "Press a game key to start recording."
    } else {
        "P plays, and J jumps to where the versions differ."
    };
    let focus = session.loaded.targets.iter().rposition(|target| !target.is_reference()).unwrap_or(0);
    let screen =
        Screen { focus, zoom: 1, layers: Layers::ALL, shows_ghosts: true, shows_help: false, message: message.into() };
    let mut viewer = Viewer {
        session,
        screen,
        mode: Mode::Paused,
        slowness: 1,
        down: Vec::new(),
        tapped: Vec::new(),
        was_warned_of_loss: false,
        tell,
    };
    let (mut next_frame, mut next_reload, mut is_stale) = (Instant::now(), Instant::now(), true);
    loop {
        if std::mem::take(&mut is_stale) {
            let status = viewer.status();
            // Tile art that no longer reads must not cost the user a recording.
            match viewer.screen.draw(&mut viewer.session, &status) {
                Ok(image) => texture.update(None, &image.bytes(), width as usize * 4).map_err(failed)?,
                Err(error) => tell(error.to_string()),
            }
            canvas.clear();
            canvas.copy(&texture, None, None).map_err(failed)?;
            canvas.present();
            canvas.window_mut().set_title(&format!("v6hit | {status}")).map_err(failed)?;
        }
        let wait = next_frame.saturating_duration_since(Instant::now()).as_millis() as u32;
        for event in events.wait_event_timeout(wait.max(1)).into_iter().chain(events.poll_iter()) {
            is_stale |= !event.is_mouse();
            if !viewer.handle(event) {
                return Ok(());
            }
        }
        let (now, period) = (Instant::now(), Duration::from_millis(FRAME_MILLISECONDS) * viewer.slowness);
        // Slow drawing skips pictures and not frames, but a long stall is not made up for.
        next_frame = next_frame.max(now.checked_sub(4 * period).unwrap_or(now));
        while next_frame <= now {
            let before = (viewer.session.frame, viewer.mode);
            viewer.tick();
            is_stale |= before != (viewer.session.frame, viewer.mode);
            next_frame += period;
        }
        if next_reload <= now {
            if let Some(result) = viewer.session.reload_if_changed() {
                viewer.screen.focus = viewer.screen.focus.min(viewer.session.runs().len() - 1);
                viewer.report(result);
                is_stale = true;
            }
            next_reload = now + RELOAD_EVERY;
        }
    }
}
