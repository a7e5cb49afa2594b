//! Draws a session into an image.

use super::Session;
use crate::base::error::Result;
use crate::base::geometry::{Point, ROOM_HEIGHT, ROOM_WIDTH, Rect};
use crate::game::note::Note;
use crate::pixel::image::Image;
use crate::reports::picture::canvas::{BODY, text_width};
use crate::reports::picture::room::{Layers, draw_shape, draw_shot};
use crate::reports::picture::{BACKGROUND, BLUE, GREEN, GREY, PANEL, PINK, RULE, SKY, VERMILION, WHITE, YELLOW};
use crate::tools::film::{Part, Shot};

const SCALE: i32 = 3;
const LINE: i32 = 18;
const ROOM: Rect = Rect::new(0, 0, ROOM_WIDTH * SCALE, ROOM_HEIGHT * SCALE);
pub(super) const SIZE: (i32, i32) = (ROOM.w, ROOM.h + 4 * LINE + 14);
pub(super) const MOST_ZOOM: i32 = 8;

const HELP: [(&str, &str); 16] = [
    ("Left, Right, A, D", "walk"),
    ("Z, V, Space, Up, Down, W, S", "flip"),
    ("Enter, E", "use a terminal or a teleporter"),
    ("R", "die. While playing, any of these keys records from here on"),
    ("P", "play or pause"),
    (". and ,", "step on or back. With game keys held, . records a frame"),
    ("Backspace", "rewind while held"),
    ("Home and End", "go to the first or the last frame"),
    ("J", "jump to where the versions differ"),
    ("[ and ]", "slower or faster"),
    ("- and =", "zoom out or in"),
    ("Tab", "follow the next version"),
    ("M, B, G", "masks, boxes, ghosts of the other versions"),
    ("F2", "save as a strat"),
    ("H", "this help"),
    ("Escape", "quit"),
];

/// How the session is shown.
#[derive(Debug, Clone)]
pub(super) struct Screen {
    /// The index of the target that the view follows.
    pub focus: usize,
    pub zoom: i32,
    pub layers: Layers,
    pub shows_ghosts: bool,
    pub shows_help: bool,
    pub message: String,
}

impl Screen {
    pub fn draw(&self, session: &mut Session, status: &str) -> Result<Image> {
        let mut image = Image::filled(SIZE.0, SIZE.1, BACKGROUND);
        image.paste(&self.draw_room(session)?, Point::default());
        let row = |row: i32| Point::new(8, ROOM.h + 12 + row * LINE);
        let timeline = Rect::new(0, ROOM.h, ROOM.w, 5);
        image.fill(timeline, RULE);
        image.fill(Rect { w: (ROOM.w as usize * session.frame / session.keys.len().max(1)) as i32, ..timeline }, SKY);
        image.text(row(0), BODY, WHITE, status);

        let mut at = row(1);
        for (index, (target, run)) in session.loaded.targets.iter().zip(session.runs()).enumerate() {
            let state = match (run.stop, run.death) {
                _ if run.is_finished => format!("finished {}", run.frame),
                (Some(_), _) => "unmodelled".to_owned(),
                (None, Some((frame, _))) => format!("died {frame}"),
                (None, None) => "alive".to_owned(),
            };
            let label = format!("{} {state}", target.short_name());
            image.fill(Rect::sized(at, 12, 12), if index == self.focus { SKY } else { ghost_colour(index) });
            image.text(at + Point::new(16, 0), BODY, if index == self.focus { WHITE } else { GREY }, &label);
            at.x += 32 + text_width(BODY, &label);
        }
        let (run, loaded) = (session.runs()[self.focus], &session.loaded.loaded_levels[self.focus]);
        let stop = run.stop.map(|event| format!("Not modelled: {}", loaded.describe(event)));
        // What a script did stays up for a second or two.
        let is_recent = |(frame, _): &&(u32, Note)| run.frame - frame < 60;
        let stop =
            stop.or(run.notes.last().filter(is_recent).map(|(frame, note)| format!("Frame {frame}: {}", note.text)));
        image.text(row(2), BODY, YELLOW, stop.as_ref().filter(|_| self.message.is_empty()).unwrap_or(&self.message));
        let sheet = crate::reports::picture::cells::short_name(&loaded.collider.sheet.name);
        image.text(
            row(3),
            BODY,
            GREY,
            &format!("H: help    Room {}    Sheet: {sheet}", loaded.level.describe_room(run.state.world.scene.room)),
        );

        if self.shows_help {
            image.fill(Rect::new(100, 160, ROOM.w - 200, (HELP.len() as i32 + 2) * (LINE + 4)), PANEL.with_alpha(235));
            for (row, (keys, effect)) in (1..).zip(HELP) {
                image.text(Point::new(120, 160 + row * (LINE + 4)), BODY, SKY, keys);
                image.text(Point::new(360, 160 + row * (LINE + 4)), BODY, WHITE, effect);
            }
        }
        Ok(image)
    }

    fn draw_room(&self, session: &mut Session) -> Result<Image> {
        let loaded_levels = &session.loaded.loaded_levels;
        let runs: Vec<_> = session.loaded.runs.iter().map(|seekable| &seekable.run).collect();
        let shot = Shot::of(&loaded_levels[self.focus], runs[self.focus]);
        let mut room = session.loaded.backdrops.screen(shot.room, shot.camera)?.scaled(SCALE);
        for (index, (loaded, run)) in loaded_levels.iter().zip(&runs).enumerate().filter(|_| self.shows_ghosts) {
            let ghost = Shot::of(loaded, run);
            if let Some(player) =
                ghost.player().filter(|player| ghost.room == shot.room && Some(*player) != shot.player())
            {
                let alpha = if player.part == Part::Dead { 220 } else { 130 };
                draw_shape(
                    &mut room,
                    &player.seen_from(shot.camera),
                    ghost_colour(index).with_alpha(alpha),
                    &loaded.collider,
                    SCALE,
                    self.layers,
                );
            }
        }
        draw_shot(&mut room, &shot, &loaded_levels[self.focus].collider, SCALE, self.layers);
        if self.zoom == 1 {
            return Ok(room);
        }
        let (player, (w, h)) = (
            runs[self.focus].state.player.area().moved(Point::new(0, -shot.camera)).scaled(SCALE),
            (ROOM.w / self.zoom, ROOM.h / self.zoom),
        );
        let corner = Point::new(
            (player.x + (player.w - w) / 2).clamp(0, ROOM.w - w),
            (player.y + (player.h - h) / 2).clamp(0, ROOM.h - h),
        );
        Ok(Image::from_fn(ROOM.w, ROOM.h, |at| room.get(corner + Point::new(at.x / self.zoom, at.y / self.zoom))))
    }
}

/// Never the followed player's colour, and a different one for each of the six default targets.
fn ghost_colour(index: usize) -> crate::pixel::Rgba {
    [YELLOW, PINK, WHITE, GREEN, BLUE, VERMILION][index % 6]
}
