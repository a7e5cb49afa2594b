//! Holds `solve`, `audit` and `playtest` to random play, in generated levels whose scripts reach internal commands in
//! every way that the game allows.
//!
//! `PROPTEST_CASES=100000 cargo test --release --lib tools::soundness -- --nocapture` makes a long run.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::audit::Audit;
use super::playtest::Playtester;
use super::playtest::result::Answer;
use super::scenario::Scenario;
use super::solve::request::Request;
use crate::base::files::Files;
use crate::base::geometry::{Point, RoomPos};
use crate::formats::custom;
use crate::formats::record::FindingKind;
use crate::game::keys::Keys;
use crate::game::level::Level;
use crate::game::note::NoteKind;
use crate::game::target::Target;
use crate::game::testing::cases;
use crate::game::{Death, LoadedLevel, State};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];
const ROUTES: usize = 6;
const FRAMES: usize = 120;
/// Enough for the solver's first bounds. Whatever bound it has by then must hold.
const WORK: u64 = 2_000;

/// Its sheets are read once, and shared by every level.
static SHEETS: LazyLock<Scenario> = LazyLock::new(|| {
    let level = Level { files: Files::on_disk(), ..Level::default() };
    Scenario::new(level).with_sprites("example:spritesheets").unwrap()
});

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

/// Mostly a later script, since a loop with no delay in it takes the game 32,768 commands a frame.
fn callee(rng: &mut Rng, caller: usize) -> &'static str {
    let first = if rng.u8(..16) == 0 { 0 } else { caller + 1 };
    rng.choice(&NAMES[first..]).unwrap_or(&"stop")
}

fn internal_command(rng: &mut Rng, script: usize) -> String {
    let (name, flag, x) = (callee(rng, script), rng.u8(1..4), 8 * rng.i32(2..36));
    match rng.u8(..27) {
        0..3 => format!("gotoposition({x},177,0)"),
        3 => format!("gotoposition({x},177)"),
        4 | 5 => format!("gotoroom({},0)", rng.u8(..2)),
        6 => format!("moveplayer({},0)", rng.i32(-20..70)),
        7 | 8 => format!("flag({flag},{})", pick(rng, &["on", "on", "off"])),
        9 => format!("customifflag({flag},{name})"),
        10 => format!("loadscript(custom_{name})"),
        11 | 12 => format!("createentity({x},180,{},{},2)", pick(rng, &[1, 56]), rng.u8(..5)),
        13 => format!("createentity({x},184,{},{},22)", pick(rng, &[2, 3, 5, 9, 10, 13, 55]), rng.u8(..9)),
        14 => format!("destroy({})", pick(rng, &["warptokens", "platforms", "gravitylines"])),
        15 => format!("gamestate({})", pick(rng, &[8, 300, 301, 1000, 1013, 1015])),
        16 => format!("warpdir({},1,{})", rng.u8(1..3), rng.u8(..4)),
        17 => format!("do({})", rng.u8(..3)),
        18 => format!("walk({},{})", pick(rng, &["left", "right"]), rng.u8(1..9)),
        19 => format!("changetile(player,{})", pick(rng, &[0, 36, 144])),
        20 => format!("iftrinketsless(1,custom_{name})"),
        21 => format!("delay({})", rng.u8(..9)),
        22 => pick(rng, &["rollcredits()", "vvvvvvman()", "setcheckpoint()", "flipgravity(player)"]).into(),
        _ => pick(rng, &["loop", "#", "", "speak", "endtext", "flip", "nocontrol", "flag", "loadscript"]).into(),
    }
}

fn simplified_command(rng: &mut Rng, script: usize) -> String {
    let (name, flag) = (callee(rng, script), rng.u8(1..4));
    match rng.u8(..8) {
        0 | 1 => "say(1)|Hello".into(),
        2 => format!("flag({flag},on)"),
        3 => format!("ifflag({flag},{name})"),
        4 => format!("iftrinkets({},{name})", rng.u8(..2)),
        5 => format!("delay({})", rng.u8(..9)),
        _ => pick(rng, &["destroy(warptokens)", "sad", "flash", "warpdir(1,1,1)"]).into(),
    }
}

fn script(rng: &mut Rng, index: usize) -> String {
    let name = NAMES[index];
    let mut lines = |line: fn(&mut Rng, usize) -> String, least| {
        (0..rng.u8(least..4)).map(|_| line(rng, index) + "|").collect::<Vec<_>>()
    };
    let (plain, inner) = (lines(simplified_command, 0).concat(), lines(internal_command, 1));
    let (length, last, inner) = (inner.len() + 1, inner[0].clone(), inner.concat());
    let body = match rng.u8(..6) {
        0 => plain,
        // The two forms that Ved saves, and then those that people found before it.
        1 | 2 => format!(
            "{plain}iftrinkets(0,{name}2)|{name}2:|squeak(off) #v|say({length}) #v|{inner}loadscript(stop) #v|text(1,0,0,3) #v|"
        ),
        3 => format!("squeak(off) #v|say(-1) #v|text(1,0,0,3) #v|say({length}) #v|{inner}loadscript(stop) #v|"),
        4 => format!("say(-1)|text(1,0,0,4)|say({length})|{inner}text(1,0,0,4)|{plain}"),
        _ => format!("iftrinkets(0,{name}2)|{name}2:|{plain}{last}"),
    };
    format!("{name}:|{body}")
}

/// A hall of two rooms, with walls that only a script gets past.
fn level_text(rng: &mut Rng) -> String {
    let wall = rng.usize(16..44);
    let is_wall = |x: usize, y: usize| !(19..25).contains(&y) || [0, wall, 60, 79].contains(&x);
    let tiles: String = (0..80 * 30).map(|index| if is_wall(index % 80, index / 80) { "80," } else { "0," }).collect();
    let entity =
        |kind: u8, x: usize, y: u8, rest: &str| format!(r#"<edentity t="{kind}" x="{x}" y="{y}" {rest}</edentity>"#);
    let mut entities = entity(16, 2, 22, ">") + &entity(15, rng.usize(12..76), 22, ">");
    for _ in 0..rng.u8(3..8) {
        let (name, x) = (pick(rng, &NAMES), rng.usize(2..20) + pick(rng, &[0, 0, 0, 40]));
        entities += &match rng.u8(..12) {
            0..5 => entity(19, x, 12, &format!(r#"p1="1" p2="13">{name}"#)),
            5..7 => entity(18, x.min(rng.usize(2..50)), 22, &format!(">{name}")),
            7 => entity(9, x + 8, 23, ">"),
            8 => entity(2, x, 25, r#"p1="7">"#),
            9 => entity(13, x + 4, 23, r#"p1="3" p2="22">"#),
            10 => entity(10, x, 23, r#"p1="1">"#),
            _ => entity(1, x + 8, 22, r#"p1="2">"#),
        };
    }
    // The fourth kind of editor enemy has no red in our sheets.
    let room = format!(r#"<edLevelClass enemytype="{}"></edLevelClass>"#, pick(rng, &[0, 2, 3]));
    let scripts: String = (0..NAMES.len()).map(|index| script(rng, index)).collect();
    format!(
        "<MapData><Data><mapwidth>2</mapwidth><mapheight>1</mapheight><contents>{tiles}</contents>\
         <edEntities>{entities}</edEntities><levelMetaData>{room}{room}</levelMetaData><script>{scripts}</script></Data></MapData>"
    )
}

/// The last frame of a route on which the player is alive, or the one on which they finish.
struct Arrival {
    frames: u32,
    /// `None` for the finish.
    place: Option<(RoomPos, Point)>,
    has_died: bool,
    has_met_the_story: bool,
}

/// All that random play did.
#[derive(Default)]
struct Played {
    arrivals: Vec<Arrival>,
    killers: BTreeSet<Vec<u16>>,
    flags: BTreeSet<String>,
    scripts: BTreeSet<String>,
    /// Whether it is a crewmate, and its number.
    pickups: BTreeSet<(bool, i32)>,
}

impl Played {
    fn add_route(&mut self, loaded: &LoadedLevel, mut state: State, rng: &mut Rng) {
        let (mut keys, mut notes, mut has_died, mut arrival) = (Keys::NONE, Vec::new(), false, None);
        for frames in 1..=FRAMES as u32 {
            if rng.u8(..5) == 0 {
                keys = pick(rng, &[Keys::RIGHT, Keys::RIGHT, Keys::RIGHT, Keys::NONE, Keys::LEFT]);
            }
            let is_at_terminal = loaded.keys_for_the_story(&state.world, &state.player).has(Keys::ENTER);
            let flips = rng.u8(..if state.world.progress.cutscene.awaits_press { 3 } else { 40 }) == 0;
            let pressed = keys.with(Keys::FLIP, flips).with(Keys::ENTER, is_at_terminal && rng.bool());
            let step =
                loaded.step_noting(&mut state, pressed.with(Keys::KILL, rng.u16(..600) == 0), &mut (), &mut notes);
            let runs_away = notes.last().is_some_and(|note| note.kind == NoteKind::Runaway);
            if runs_away || (step.event.is_some() && !step.finished) {
                break;
            }
            has_died |= step.death.is_some();
            if let Some(Death::Enemy { stage, role, .. }) = step.death {
                self.killers
                    .extend(loaded.stage(stage).roles[usize::from(role)].enemy.iter().map(|enemy| enemy.cells()));
            }
            let progress = &state.world.progress;
            for number in 0..16 {
                self.flags.extend(progress.flags.has(number).then(|| format!("flag {number}")));
                let taken = [(true, progress.crewmates), (false, progress.trinkets)];
                self.pickups
                    .extend(taken.iter().filter(|(_, all)| all.taken.has(number)).map(|(kind, _)| (*kind, number)));
            }
            let place = (!step.finished).then_some((state.world.scene.room, state.player.at));
            if step.finished || !state.player.is_dead() {
                arrival = Some(Arrival { frames, place, has_died, has_met_the_story: !notes.is_empty() });
            }
            if step.finished {
                break;
            }
        }
        let started = notes.iter().filter(|note| note.kind == NoteKind::ScriptStarts);
        self.scripts.extend(started.map(|note| loaded.program().routine(note.script).name.clone()));
        self.arrivals.extend(arrival);
    }
}

fn check(text: &str, target: &Target, rng: &mut Rng, count: &mut impl FnMut(&'static str, bool)) {
    let scenario = Scenario { level: custom::read(text).unwrap().into(), ..SHEETS.clone() };
    let (loaded, targets) = (scenario.loaded(target).unwrap(), std::slice::from_ref(target));
    let mut played = Played::default();
    (0..ROUTES).for_each(|_| played.add_route(&loaded, scenario.begin(&loaded).unwrap(), rng));
    count("levels", true);
    count("with a script that ran", !played.scripts.is_empty());

    // The finish or the furthest place is the most likely to have needed a script.
    let furthest = played.arrivals.iter().max_by_key(|it| it.place.map_or((2, 0), |(room, at)| (room.x, at.x)));
    if let Some(&Arrival { frames, place, has_died, has_met_the_story }) = furthest {
        let request =
            place.map_or_else(Request::to_finish, |(room, at)| Request::to_area(room, at, at)).max_frames(frames);
        let request = if has_died { request.allowing_deaths() } else { request };
        let solution = super::solve::solve(&scenario, target, &request, WORK).unwrap();
        let is_exempt = has_met_the_story && solution.lower_bound > frames && solution.avoids_the_story;
        assert!(solution.contradiction.is_none(), "{solution:?}");
        assert!(solution.lower_bound <= frames || is_exempt, "{place:?} is reached on frame {frames}: {solution:?}");
        count("with a bound of solve checked", !is_exempt && solution.lower_bound > 0);
    }

    let audit = Audit::new(&scenario, targets, None).unwrap();
    for cells in played.killers.iter().filter(|_| audit.not_judged.is_empty()) {
        let mut alike = audit.enemies.iter().filter(|enemy| enemy.judgement.cells == *cells);
        assert!(alike.any(|enemy| enemy.harmless_on().is_empty()), "an enemy with the cells {cells:?} kills");
    }
    count("with a death checked against audit", !played.killers.is_empty() && audit.not_judged.is_empty());

    let playtest = Playtester::new(&scenario, targets, None, 1 << 24).unwrap().result().unwrap();
    let result = &playtest.results[0];
    assert!(playtest.contradictions.is_empty(), "{:?}", playtest.contradictions);
    assert!(result.winnable != Answer::No || played.arrivals.iter().all(|it| it.place.is_some()), "{:?}", result.why);
    let mut has_claim = result.winnable == Answer::No;
    for (is_crew, prizes) in [(true, &result.crewmates), (false, &result.trinkets)] {
        for (number, prize) in (0..).zip(prizes).filter(|(_, prize)| prize.reachable == Answer::No) {
            assert!(!played.pickups.contains(&(is_crew, number)), "{prize:?}");
            has_claim = true;
        }
    }
    for finding in &playtest.findings {
        let disproofs = match finding.kind {
            FindingKind::FlagNeverSet => &played.flags,
            FindingKind::UnusedScript => &played.scripts,
            _ => continue,
        };
        assert!(!disproofs.contains(&finding.subject), "{}", finding.cause);
        has_claim = true;
    }
    count("with a claim of playtest checked", has_claim);
}

#[test]
fn random_play_contradicts_no_verdict() {
    let counts = RefCell::new(BTreeMap::<&str, u32>::new());
    let targets = prop::sample::select(&["2.0", "2.2", "2.3", "2.4"][..]);
    let run = TestRunner::new(ProptestConfig { max_shrink_iters: 0, ..cases(100) }).run(
        &(any::<u64>(), targets),
        |(seed, target)| {
            let mut rng = Rng::with_seed(seed);
            let text = level_text(&mut rng);
            let mut count = |what, holds| *counts.borrow_mut().entry(what).or_default() += u32::from(holds);
            let checked = std::panic::AssertUnwindSafe(|| check(&text, &target.parse().unwrap(), &mut rng, &mut count));
            prop_assert!(std::panic::catch_unwind(checked).is_ok(), "{}", text.split_once("</contents>").unwrap().1);
            Ok(())
        },
    );
    let counts = counts.into_inner();
    println!("{counts:#?}");
    run.unwrap();
    // Few levels have an enemy in the player's way, so that share is smaller.
    let least = |what: &str| counts["levels"] / if what.contains("audit") { 10 } else { 2 };
    assert!(counts.iter().all(|(what, count)| *count >= least(what)), "most cases were skipped: {counts:?}");
}
