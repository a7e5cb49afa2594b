//! What is too much for the fixed tables of 2.2 and earlier. Past one, the game writes outside its memory.

use super::result::Finding;
use crate::base::geometry::RoomPos;
use crate::formats::record::FindingKind;
use crate::game::LoadedLevel;
use crate::game::level::thing::Thing;
use crate::game::physics::Engine;
use crate::game::script::command::Command;
use crate::game::script::runner::LINES_OF_2_2;
use crate::game::script::summary::Summary;

const TEXT_BOX_LINES: usize = 10;
/// The lines of a `text` are copied out even if it is never shown.
const TEXT_LINES: usize = 40;
const WORDS_IN_A_LINE: usize = 40;
const ROOM_TEXTS: usize = 100;
const SCRIPT_BOXES: usize = 50;
const SCRIPTS: usize = 500;
const ENTITIES: usize = 3000;
const PICKUPS: usize = 100;

fn words_in(line: &str) -> usize {
    let pieces: Vec<&str> = line.split(['(', ')', ',']).collect();
    pieces.len() - usize::from(pieces.last().is_some_and(|last| last.trim_matches(' ').is_empty()))
}

pub(super) fn of(loaded: &LoadedLevel, engine: Engine, summary: &Summary) -> Vec<Finding> {
    let (level, mut findings) = (&loaded.level, Vec::new());
    if engine != Engine::V2_2 || level.has_story {
        return findings;
    }
    let mut check = |room: Option<RoomPos>, owner: &dyn Fn() -> String, number: usize, what: &str, most: usize| {
        if number > most {
            let owner = owner();
            let cause = format!("{owner} has {number} {what}. 2.2 and earlier have memory for {most}, and may crash.");
            findings.push(Finding::new(FindingKind::Overflow, room, format!("{owner}: {what}").to_lowercase(), cause));
        }
    };
    let the_level = || "The level".to_owned();
    check(None, &the_level, level.scripts.len(), "scripts", SCRIPTS);
    check(None, &the_level, level.editor_entities, "entities", ENTITIES);
    let things = || level.rooms().flat_map(|room| &room.things);
    let trinkets =
        things().filter_map(|thing| if let Thing::Trinket { number, .. } = thing { Some(*number) } else { None });
    let crew =
        things().filter_map(|thing| if let Thing::Crewmate { number, .. } = thing { Some(*number) } else { None });
    for (last, what) in [(trinkets.max(), "trinkets"), (crew.max(), "crewmates")] {
        check(None, &the_level, last.map_or(0, |last| last.max(0) as usize + 1), what, PICKUPS);
    }
    for room in level.rooms() {
        let (place, the_room) = (Some(room.position), || "The room".to_owned());
        let boxes = loaded.stage(loaded.stage_at(room.position)).script_boxes.len();
        check(place, &the_room, boxes, "script boxes", SCRIPT_BOXES);
        check(place, &the_room, level.room_texts.get(&room.position).copied().unwrap_or(0), "room texts", ROOM_TEXTS);
    }
    let the_line = |script, line: u32| move || format!("Line {line} of {}", loaded.describe_script(script));
    for (&script, &room) in summary.scripts.iter().filter(|(script, _)| script.0 > 0) {
        let (name, lines) =
            (|| format!("The {}", loaded.describe_script(script)), &loaded.program().routine(script).lines);
        check(Some(room), &name, lines.len(), "lines, once the game has translated it", LINES_OF_2_2);
        for (line, text) in (1..).zip(&level.scripts[script.0 as usize - 1].lines) {
            check(
                Some(room),
                &the_line(script, line),
                words_in(text),
                "words between commas and brackets",
                WORDS_IN_A_LINE,
            );
        }
    }
    for visit in summary.visits.iter().filter(|visit| !visit.is_conditional_on_leftovers) {
        let (lines, most) = match visit.command {
            Command::Speak if usize::from(visit.text_lines) <= TEXT_LINES => (visit.text_lines.into(), TEXT_BOX_LINES),
            Command::Text { .. } if visit.command.lines_taken() > TEXT_LINES => {
                (visit.command.lines_taken(), TEXT_BOX_LINES)
            }
            _ => continue,
        };
        check(Some(visit.room), &the_line(visit.script, visit.line), lines, "lines in one text box", most);
    }
    findings
}
