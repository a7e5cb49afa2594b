//! A page that teaches a strat room by room, with its cues, windows and odds. It needs no script.

use base64::prelude::{BASE64_STANDARD, Engine};
use quick_xml::escape::escape;

use super::picture::cells::short_name;
use super::picture::press;
use super::picture::room::{Backdrops, legend};
use super::{odds, window};
use crate::base::error::Result;
use crate::base::words::list;
use crate::game::keys::Inputs;
use crate::game::target::Target;
use crate::pixel::collide::Collider;
use crate::tools::odds::{Odds, TargetOdds};
use crate::tools::scenario::Scenario;
use crate::tools::window::{Change, TargetWindows, Windows};

/// A page holds the pictures of this many changes, the tightest.
const MOST_PICTURES: usize = 400;
const TIGHT_FRAMES: u32 = 3;

/// An element that holds only text. All text reaches the page through here.
fn text(tag: &str, class: &str, words: impl AsRef<str>) -> String {
    format!("<{tag} class=\"{class}\">{}</{tag}>", escape(words.as_ref()))
}

fn badge(words: String, is_hard: bool) -> String {
    text("span", if is_hard { "badge died" } else { "badge survived" }, words)
}

fn step(change: &Change, pictures: Option<(&Collider, &mut Backdrops)>) -> Result<String> {
    let place = format!("Frame {}, window {}", window::frame(&change.when), window::range(&change.window));
    let words = [
        text("b", "", &change.action),
        text("p", "cue", window::cue(change)),
        badge(window::width(change), change.window.width() <= TIGHT_FRAMES),
        text("p", "hint", place),
    ];
    let class = if pictures.is_some() { "press" } else { "press plain" };
    let mut html = format!("<div class=\"{class}\"><div class=\"stack\">{}</div>", words.concat());
    let edges = pictures.map(|(collider, backdrops)| press::edges(change, collider, backdrops, 1)).transpose()?;
    for (caption, image) in edges.into_iter().flatten() {
        let (png, caption) = (BASE64_STANDARD.encode(image.encode()?), text("figcaption", "", caption));
        html += &format!("<figure><img alt=\"The screen\" src=\"data:image/png;base64,{png}\">{caption}</figure>");
    }
    Ok(html + "</div>\n")
}

fn rooms(scenario: &Scenario, windows: &TargetWindows, odds: &TargetOdds, pictures: usize) -> Result<String> {
    let (chance, mut html) = (&odds.chance, String::new());
    let mut backdrops = Backdrops::new(scenario, std::slice::from_ref(&windows.target));
    let mut tightest: Vec<u32> =
        window::tightest_first(&windows.changes).iter().take(pictures).map(|change| change.when.frame).collect();
    tightest.sort_unstable();
    for (index, stay) in chance.rooms.iter().enumerate() {
        let frames = stay.frame..chance.rooms.get(index + 1).map_or(u32::MAX, |next| next.frame);
        let share = odds::share_of(stay.successes, chance.attempts);
        html += &format!(
            "<h3>{}{}{}</h3>\n",
            text("span", "", window::room(stay.room, &stay.room_name)),
            badge(format!("{share} make it"), stay.successes * 10 < chance.attempts * 9),
            text("span", "hint", format!("from frame {}", stay.frame)),
        );
        let uses: Vec<_> = windows.tricks.iter().filter(|used| frames.contains(&used.when.frame)).cloned().collect();
        html.extend(window::tricks(&uses).iter().map(|line| text("p", "warning", format!("Trick: {line}."))));
        let mut failures = chance.failures.iter().filter(|_| stay.successes < chance.attempts);
        html.extend(failures.find(|failure| failure.room == stay.room).map(|failure| {
            let share = odds::share_of(failure.attempts, chance.attempts);
            text("p", "hint", format!("The usual failure, in {share} of attempts: {}.", odds::failure(failure)))
        }));
        let here = &windows.changes[windows.changes.partition_point(|change| change.when.frame < frames.start)..];
        let here = here.iter().take_while(|change| frames.contains(&change.when.frame));
        let mut steps =
            here.filter(|change| change.timed || change.when.frame == 1 || change.window.perfect).peekable();
        html.extend(steps.peek().is_none().then(|| text("p", "hint", "Nothing to time: keep the same direction.")));
        for change in steps {
            let has_pictures = tightest.binary_search(&change.when.frame).is_ok();
            html += &match change.when.frame {
                1 => text("p", "press plain", format!("From the start, {}.", change.action)),
                _ => step(change, has_pictures.then_some((&*windows.collider, &mut backdrops)))?,
            };
        }
    }
    Ok(html)
}

/// `windows` has kept its shots, and both results are for the same targets.
pub(crate) fn page(
    title: &str,
    scenario: &Scenario,
    inputs: &Inputs,
    windows: &Windows,
    odds: &Odds,
) -> Result<String> {
    let (provenance, names) = (&odds.provenance, |targets: &[&Target]| list(targets.iter().map(|it| it.short_name())));
    let title = [title, &provenance.title, short_name(&provenance.level)].into_iter().find(|title| !title.is_empty());
    let title = format!("How to play it: {}", title.unwrap_or_default());
    let mut body = String::from("<div class=\"verdict\">");
    for (result, targets) in odds::alike(odds) {
        let (targets, chance) = (names(&targets), &result.chance);
        let clock = result.time.as_ref().map_or(String::new(), |time| format!(", or {time} on the clock"));
        let (verdict, detail) = match &result.failure {
            Some(failure) => ("it fails as it stands".into(), format!("It {failure}.")),
            None => (
                format!("{} of attempts make it", odds::percent(chance.share())),
                format!(
                    "The 95% interval is {}. It takes {}{clock}. On average, with its deaths: {}.",
                    odds::interval(chance),
                    odds::duration(chance.frames.into()),
                    odds::with_retries(chance)
                ),
            ),
        };
        body += &(text("h2", "", format!("On {targets}, {verdict}")) + &text("p", "", detail));
    }
    body += &text("p", "hint", format!("Success is {}.", odds.success));
    body += &format!("<div class=\"code\">{}</div></div>\n", text("code", "", inputs.to_string()));
    let groups = window::alike(windows);
    for (result, targets) in &groups {
        let Some(odds) = odds.results.iter().find(|odds| odds.target == result.target) else { continue };
        let shapes = result.changes.iter().flat_map(|change| change.shots.iter().flatten()).flat_map(|it| &it.shapes);
        let swatch = |(colour, name): (crate::pixel::Rgba, String)| {
            let (r, g, b) = (colour.r, colour.g, colour.b);
            format!("<span><i style=\"background:rgb({r},{g},{b})\"></i>{}</span>", text("span", "", name))
        };
        body += &format!(
            "<section>{}{}<p class=\"legend\">{}</p>\n{}</section>\n",
            text("h2", "", format!("Room by room on {}", names(targets))),
            text("p", "", window::summary(result)),
            legend(shapes, true).into_iter().map(swatch).collect::<String>(),
            rooms(scenario, result, odds, MOST_PICTURES / groups.len())?,
        );
    }
    let pictures = "The pictures show the screen as the first and the last press that work are made.".to_owned();
    let cut_short = (windows.cut_short || odds.cut_short).then(|| "The measuring was cut short.".to_owned());
    let notes = cut_short.into_iter().chain([pictures, window::key(windows), odds::model(odds.hand)]);
    let notes: String = notes.chain(provenance.notes.iter().cloned()).map(|note| text("p", "", note)).collect();
    Ok(format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n\
         {}\n<link rel=\"icon\" href=\"data:,\">\n<style>{}{}</style>\n\
         <header><span class=\"brand\"><span class=\"logo\"></span><b>v6hit</b></span>{}</header>\n\
         <main>{body}<footer>{notes}</footer></main>\n</html>\n",
        text("title", "", &title),
        include_str!("../web/common/look.css"),
        include_str!("lesson.css"),
        text("h1", "", &title),
    ))
}
