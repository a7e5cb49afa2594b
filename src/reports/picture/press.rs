//! The screen as the earliest and the latest press that work are made.

use super::canvas::Figure;
use super::room::{Backdrops, Layers, draw_shot, legend};
use super::run::{footnotes, has_spikes};
use crate::base::error::Result;
use crate::base::words::list;
use crate::pixel::collide::Collider;
use crate::pixel::image::Image;
use crate::reports::window::{alike, cue, width};
use crate::tools::scenario::Scenario;
use crate::tools::window::{Change, Windows};

/// Both pictures of a change that kept its shots, each with its caption.
pub(crate) fn edges(
    change: &Change,
    collider: &Collider,
    backdrops: &mut Backdrops,
    scale: i32,
) -> Result<Vec<(String, Image)>> {
    let (frame, window) = (change.when.frame, change.window);
    let captions = [("First", frame - window.before), ("Last", frame + window.after)];
    let draw = |(shot, (edge, frame)): (&crate::tools::film::Shot, (&str, u32))| {
        let mut image = backdrops.screen(shot.room, shot.camera)?.scaled(scale);
        draw_shot(&mut image, shot, collider, scale, Layers { masks: true, boxes: false });
        Ok((format!("{edge}: frame {frame}"), image))
    };
    change.shots.iter().flatten().zip(captions).map(draw).collect()
}

/// The first change's edges on each target. `None` if the strat works on none.
pub(crate) fn figure(scenario: &Scenario, windows: &Windows) -> Result<Option<Image>> {
    let (mut figure, mut shots) = (Figure { columns: 2, ..Figure::default() }, Vec::new());
    for (result, targets) in alike(windows) {
        let Some(change) = result.changes.first() else { continue };
        let mut backdrops = Backdrops::new(scenario, std::slice::from_ref(&result.target));
        let (panels, targets) = (edges(change, &result.collider, &mut backdrops, 2)?, list(targets));
        figure.panels.extend(panels.into_iter().map(|(caption, image)| (format!("{caption}, on {targets}"), image)));
        figure.title = format!("When to {}", change.action);
        figure.notes.push(format!("On {targets}: {}. Window: {}.", cue(change), width(change)));
        shots.extend(change.shots.iter().flatten());
    }
    let rooms: Vec<_> = shots.iter().map(|shot| shot.room).collect();
    figure.legend = legend(shots.iter().flat_map(|shot| &shot.shapes), has_spikes(scenario, &rooms));
    figure.notes.extend(footnotes(&windows.provenance));
    Ok((!shots.is_empty()).then(|| figure.draw()))
}
