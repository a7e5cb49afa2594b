//! One self-contained page, with a map to click through and a frame scrubber. `page.js` documents the data.

mod views;

pub(crate) use views::{audit, diff, survey};

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value, json};

use super::picture::VERMILION;
use super::picture::room::{Backdrops, GHOST, PARTS};
use crate::base::error::Result;
use crate::base::geometry::RoomPos;
use crate::base::parallel;
use crate::base::words::list;
use crate::game::keys::Keys;
use crate::game::target::Target;
use crate::pixel::Rgba;
use crate::pixel::collide::Collider;
use crate::pixel::image::Image;
use crate::tools::film::{Film, Part, Shape};
use crate::tools::scenario::{Provenance, Scenario};

/// One entry of the list beside the map.
#[derive(Debug, Default, Serialize)]
struct Item {
    title: String,
    room: Option<RoomPos>,
    urgent: bool,
    rows: Vec<Vec<String>>,
    reel: Option<usize>,
    /// Where the scrubber starts.
    frame: u32,
    still: Option<String>,
}

/// The solid and the drawn rows of each cell in use.
type CellRows = BTreeMap<u16, [Vec<u32>; 2]>;

#[derive(Default)]
struct Page {
    items: Vec<Item>,
    reels: Vec<Value>,
    masks: Vec<(Arc<Collider>, CellRows)>,
}

fn data_url(image: &Image) -> Result<String> {
    Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(image.encode()?)))
}

fn css(Rgba { r, g, b, .. }: Rgba) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}

impl Page {
    /// Returns the reel's number.
    fn add_reel(&mut self, films: &[Film], keys: &[Keys]) -> usize {
        let films: Vec<Value> = films.iter().map(|film| self.film(film)).collect();
        self.reels.push(json!({"films": films, "keys": keys.iter().map(Keys::to_string).collect::<Vec<_>>()}));
        self.reels.len() - 1
    }

    fn film(&mut self, film: &Film) -> Value {
        let collider = &film.collider;
        let index = self.masks.iter().position(|(known, _)| known.is_same_as(collider)).unwrap_or_else(|| {
            self.masks.push((collider.clone(), BTreeMap::new()));
            self.masks.len() - 1
        });
        let mut shape = |shape: &Shape| {
            let part = PARTS.iter().position(|known| known.0 == shape.part).unwrap_or(0);
            let mut numbers = vec![part as i32, shape.area.x, shape.area.y, shape.area.w, shape.area.h];
            if let Some((at, cell)) = shape.sprite.filter(|_| collider.rule != crate::pixel::collide::Rule::Box) {
                let solid = || {
                    if matches!(shape.part, Part::Player | Part::Dead) {
                        collider.solid_of_player(cell)
                    } else {
                        collider.solid(cell).clone()
                    }
                };
                self.masks[index].1.entry(cell).or_insert_with(|| {
                    [solid(), collider.sheet.drawn(collider.cut, cell)].map(|mask| mask.rows().to_vec())
                });
                numbers.extend([at.x, at.y, cell.into()]);
            }
            numbers
        };
        let shots: Vec<Value> = film
            .shots
            .iter()
            .map(|shot| json!([shot.room, shot.shapes.iter().map(&mut shape).collect::<Vec<_>>()]))
            .collect();
        json!({"label": list(&film.targets), "ending": film.ending, "masks": index, "shots": shots})
    }

    fn finish(
        self,
        command: &str,
        summary: Vec<String>,
        scenario: &Scenario,
        targets: &[Target],
        provenance: &Provenance,
    ) -> Result<String> {
        let level = &scenario.level;
        let mut backdrops = Backdrops::new(scenario, targets);
        let drawn: Vec<_> =
            level.rooms().map(|room| Ok((room.position, backdrops.get(room.position)?))).collect::<Result<_>>()?;
        let room = |(at, image): &(RoomPos, Arc<Image>)| {
            Ok(json!({"at": at, "label": level.describe_room(*at), "image": data_url(image)?}))
        };
        let rooms: Vec<Value> = parallel::map(&drawn, room).into_iter().collect::<Result<_>>()?;

        let sheets = provenance.sheets.iter().map(|used| {
            format!("Sheet on {}: {}", list(&used.targets), super::picture::cells::short_name(&used.sheet))
        });
        let notes: Vec<String> =
            provenance.source.iter().cloned().chain(sheets).chain(provenance.notes.iter().cloned()).collect();
        let parts = PARTS
            .iter()
            .map(|&(_, colour, label)| (colour, label))
            .chain([(VERMILION, "spike"), (GHOST, "drawn, but not solid")]);
        let name = if provenance.title.is_empty() { &provenance.level } else { &provenance.title };
        let data = json!({
            "title": format!("v6hit {command}: {name}"),
            "summary": summary,
            "warnings": provenance.warnings,
            "notes": notes,
            "parts": parts.map(|(colour, label)| (css(colour), label)).collect::<Vec<_>>(),
            "ghost": css(GHOST),
            "rooms": rooms,
            "masks": self.masks.iter().map(|(_, cells)| cells).collect::<Vec<_>>(),
            "reels": self.reels,
            "items": self.items,
        });
        // With every `<` escaped, no text can end the script element.
        let data = data.to_string().replace('<', "\\u003c");
        Ok(include_str!("page.html").replacen("@SCRIPT@", include_str!("page.js"), 1).replacen("@DATA@", &data, 1))
    }
}
