//! The engine by itself. The tests in `tests` drive the whole page in a browser.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Host, Studio};

fn studio() -> Studio {
    Studio::new(Host { clock: || Duration::ZERO, progress: |_| {} })
}

fn ask(studio: &mut Studio, request: &Value, file: &[u8]) -> Value {
    serde_json::from_str(&studio.answer(request.to_string().as_bytes(), file)).unwrap()
}

fn play(studio: &mut Studio, settings: &str, inputs: &str) -> Value {
    let draft = json!({"setup": format!("v6hit strat 1\n{settings}"), "inputs": inputs});
    ask(studio, &json!({"call": "play", "draft": draft}), &[])["ok"].take()
}

#[test]
fn a_frame_is_the_same_however_it_is_reached() {
    let (mut walked, mut jumped) = (studio(), studio());
    for studio in [&mut walked, &mut jumped] {
        play(studio, "level example:hidden-halo.room\nkeep-going", &"9R 4L 1F ".repeat(60));
    }
    let shots = |studio: &mut Studio, frame: u32| ask(studio, &json!({"call": "shots", "frame": frame}), &[]);
    let in_order: Vec<Value> = (0..=840).map(|frame| shots(&mut walked, frame)).collect();
    assert!(in_order.windows(2).filter(|pair| pair[0] != pair[1]).count() > 400);
    for frame in [840, 0, 700, 1].into_iter().chain((200..600).rev()) {
        assert_eq!(shots(&mut jumped, frame), in_order[frame as usize], "frame {frame}");
    }
}

#[test]
fn a_strat_waits_for_its_level_and_a_bad_copy_replaces_nothing() {
    let (mut studio, settings) = (studio(), "level /home/me/levels/a.room\nsprites example:spritesheets");
    assert_eq!(play(&mut studio, settings, "3R")["problem"]["message"], "This strat is for a.room. Drop that file in.");
    let room = format!("v6hit room 1\nstart 40,177\ntiles\n{}end\n", format!("{}\n", ".".repeat(40)).repeat(30));
    let add = json!({"call": "add", "name": "a.room"});
    assert_eq!(ask(&mut studio, &add, room.as_bytes())["ok"]["role"], "level");
    let refusal = ask(&mut studio, &add, b"v6hit room 1\nnonsense");
    assert!(refusal["error"].as_str().unwrap().starts_with("a.room"), "{refusal}");
    assert_eq!(play(&mut studio, settings, "3R")["footage"]["films"][0]["frames"], 3);
}

#[test]
fn a_click_near_a_floor_stands_on_it_and_one_in_the_air_stays() {
    let draft = json!({"setup": "v6hit strat 1\nlevel example:hidden-halo.room", "inputs": ""});
    for (click, corner) in [([180, 184], "at 168,177"), ([240, 120], "at 228,108")] {
        let request = json!({"call": "footing", "draft": draft, "room": [0, 0], "near": click});
        assert_eq!(ask(&mut studio(), &request, &[])["ok"], corner);
    }
}
