//! Plants a mistake in each of many generated levels, and playtests the level with it and without it.
//!
//! `PROPTEST_CASES=1000 cargo test --release --lib planted -- --nocapture` makes a long run.

use fastrand::Rng;

use super::Playtester;
use super::result::{Answer, Playtest};
use crate::base::files::Files;
use crate::base::geometry::RoomPos;
use crate::base::parallel;
use crate::formats::custom;
use crate::game::level::Level;
use crate::game::testing::cases;
use crate::search::explore::discoveries::Objective;
use crate::tools::scenario::Scenario;

const WALL: u16 = 80;
const FLOOR_SPIKE: u16 = 8;
const CEILING_SPIKE: u16 = 9;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Mistake {
    GateOpensOnce,
    CellWithNoWayOut,
    SealedTrinket,
    TooManySpikes,
    KeyIsTakenAway,
    CrewmateLeftBehind,
    WrapIsNotSaved,
}

const MISTAKES: [Mistake; 7] = {
    use Mistake::*;
    [GateOpensOnce, CellWithNoWayOut, SealedTrinket, TooManySpikes, KeyIsTakenAway, CrewmateLeftBehind, WrapIsNotSaved]
};

/// A hall through a row of rooms, above a row of solid ones. Places are tiles of the whole map.
struct Map {
    rooms: usize,
    tiles: Vec<u16>,
    entities: String,
    script: String,
    wrapping_room: Option<usize>,
}

impl Map {
    fn fill(&mut self, [left, top, right, bottom]: [usize; 4], tile: u16) {
        (top..=bottom).for_each(|row| self.tiles[row * self.rooms * 40..][left..=right].fill(tile));
    }

    fn put(&mut self, kind: u8, [x, y]: [usize; 2], [p1, p2]: [usize; 2], script: &str) {
        self.entities += &format!(r#"<edentity t="{kind}" x="{x}" y="{y}" p1="{p1}" p2="{p2}">{script}</edentity>"#);
    }

    /// A low passage with a warp token in it.
    fn gate(&mut self, x: usize, to: usize) {
        self.fill([x - 2, 10, x + 3, 21], WALL);
        self.put(13, [x, 23], [to, 22], "");
    }

    fn decorate(&mut self, x: usize, rng: &mut Rng) {
        match rng.u8(..8) {
            0 => self.put(2, [x, 24], [rng.usize(5..7), 0], ""),
            1 => self.put(2, [x, rng.usize(14..19)], [rng.usize(..2), 0], ""),
            2 => self.put(1, [x, 14], [0, 0], ""),
            3 => self.fill([x, 24, x + 1, 24], FLOOR_SPIKE),
            4 => self.put(3, [x, 20], [0, 0], ""),
            5 => self.put(19, [x, 10], [1, 1], "enemy"),
            6 if x < 40 => self.put(19, [x, 10], [1, 1], "home"),
            _ => self.put(19, [x, 10], [1, 15], "hello"),
        }
    }

    /// Returns the rooms that a finding about it may name.
    fn plant(&mut self, mistake: Mistake, is_made: bool, room: usize, x: usize) -> Vec<RoomPos> {
        let (left, once) = (room * 40, if is_made { "ifflag(2,stop)|flag(2,on)|" } else { "" });
        let mut rooms = vec![RoomPos::new(room as i32, 0)];
        match mistake {
            Mistake::GateOpensOnce => {
                self.gate(x + 6, left + 6);
                self.put(19, [x, 10], [1, 15], "open");
                self.script += &format!("open:|{once}destroy(warptokens)|say(1)|Open!|");
            }
            Mistake::CellWithNoWayOut => {
                self.put(13, [x, 10], [left + 14, 48], "");
                self.fill([left + 10, 42, left + 30, 52], 0);
                self.put(10, [left + 12, 51], [1, 0], "");
                self.put(2, [left + 18, 52], [5, 0], "");
                (!is_made).then(|| self.put(13, [left + 27, 51], [left + 6, 22], ""));
                rooms.push(RoomPos::new(room as i32, 1));
            }
            Mistake::SealedTrinket => {
                self.fill([x, 4, x + 5, if is_made { 7 } else { 9 }], 0);
                self.put(9, [x + 2, 4], [0, 0], "");
            }
            Mistake::TooManySpikes => {
                self.fill([x - 2, 24, x + if is_made { 14 } else { 0 }, 24], FLOOR_SPIKE);
                self.fill([x - 2, 10, x + if is_made { 14 } else { 0 }, 10], CEILING_SPIKE);
            }
            Mistake::KeyIsTakenAway => {
                self.gate(x + 10, left + 6);
                self.put(19, [x - 2, 10], [1, 15], "key");
                self.put(19, [x + 2, 10], [1, 1], "thief");
                self.put(19, [x + 6, 10], [1, 15], "door");
                self.script += &format!(
                    "key:|{once}flag(1,on)|thief:|flag(1,off)|door:|ifflag(1,open)|open:|destroy(warptokens)|"
                );
            }
            Mistake::CrewmateLeftBehind => {
                self.put(15, [2, 22], [1, 0], "");
                self.gate(x, x + 12);
                self.fill([x + 4, 10, x + 6, 24], WALL);
                (!is_made).then(|| self.put(13, [x + 8, 10], [left + 6, 22], ""));
                rooms.push(RoomPos::new(room as i32 + 1, 0));
            }
            Mistake::WrapIsNotSaved => {
                self.wrapping_room = Some(room);
                self.put(19, [x, 10], [1, 15], "unwrap");
                self.script += &format!("unwrap:|{once}warpdir({},1,0)|flash|", room + 1);
            }
        }
        rooms
    }

    fn text(&self) -> String {
        let Self { rooms, entities, script, .. } = self;
        let tiles: String = self.tiles.iter().map(|tile| format!("{tile},")).collect();
        let wraps = |room| u8::from(self.wrapping_room == Some(room));
        let settings: String =
            (0..*rooms).map(|room| format!(r#"<edLevelClass warpdir="{}"></edLevelClass>"#, wraps(room))).collect();
        format!(
            "<MapData><Data><mapwidth>{rooms}</mapwidth><mapheight>2</mapheight><contents>{tiles}</contents><edEntities>\
             {entities}</edEntities><levelMetaData>{settings}</levelMetaData><script>{script}</script></Data></MapData>"
        )
    }
}

/// A level, and the rooms that a finding about its mistake may name.
fn generate(rng: &mut Rng, mistake: Mistake, is_made: bool) -> (Scenario, Vec<RoomPos>) {
    let internal = |name, lines: &str| {
        let length = lines.split('|').count() + 1;
        format!("{name}:|say(-1)|text(1,0,0,3)|say({length})|{lines}|loadscript(stop)|")
    };
    let script = String::from("hello:|ifflag(9,stop)|flag(9,on)|say(1)|Hello.|")
        + &internal("enemy", "createentity(8,96,56,0,0)")
        + &internal("home", "gotoroom(0,0)|gotoposition(72,177,0)");
    let rooms = rng.usize(3..6);
    let mut map = Map { rooms, tiles: vec![WALL; rooms * 2400], entities: String::new(), script, wrapping_room: None };
    let planted = rng.usize(1..rooms - 1);
    map.fill([1, 10, rooms * 40 - 2, 24], 0);
    map.put(16, [9, 22], [0, 0], "");
    map.put(15, [rooms * 40 - 5, 22], [2, 0], "");
    map.put(19, [12, 10], [1, 15], "hello");
    for room in 0..rooms {
        map.put(10, [room * 40 + 5, 23], [1, 0], "");
        map.decorate(room * 40 + 13, rng);
        (room != planted).then(|| map.decorate(room * 40 + 26, rng));
    }
    let expected = map.plant(mistake, is_made, planted, planted * 40 + rng.usize(22..25));
    let level = Level { files: Files::on_disk(), ..custom::read(&map.text()).unwrap() };
    (Scenario::new(level).with_sprites("example:spritesheets").unwrap(), expected)
}

fn playtest(seed: u32, mistake: Mistake, is_made: bool) -> (Playtest, Vec<RoomPos>) {
    let rng = &mut Rng::with_seed(seed.into());
    let (scenario, expected) = generate(rng, mistake, is_made);
    let target = ["2.2", "2.3", "2.4"][rng.usize(..3)].parse().unwrap();
    let mut tester = Playtester::new(&scenario, &[target], None, 1 << 28).unwrap();
    while tester.work() {}
    (tester.result().unwrap(), expected)
}

#[test]
fn planted_mistakes_are_found_and_sound_levels_pass() {
    let levels = cases(MISTAKES.len() as u32).cases;
    let misses = parallel::map(0..levels, |seed| {
        let mistake = MISTAKES[seed as usize % MISTAKES.len()];
        let ((sound, _), (faulty, rooms)) = (playtest(seed, mistake, false), playtest(seed, mistake, true));
        let is_found = faulty.findings.iter().any(|it| it.fails() && it.room.is_some_and(|room| rooms.contains(&room)));
        let is_passed = !sound.has_problems() && sound.results[0].winnable == Answer::Yes;
        let problems = |playtest: &Playtest| {
            Vec::from_iter(playtest.findings.iter().filter(|it| it.fails()).map(|it| (it.room, it.cause.clone())))
        };
        assert_eq!((&sound.contradictions, &faulty.contradictions), (&vec![], &vec![]), "seed {seed}");
        [(is_found, &faulty), (is_passed, &sound)].map(|(is_right, playtest)| {
            (!is_right).then(|| format!("seed {seed}, {mistake:?}: {:?}", problems(playtest)))
        })
    });
    let [missed, accused] = [0, 1].map(|side| Vec::from_iter(misses.iter().filter_map(|miss| miss[side].as_ref())));
    println!("{} of {levels} mistakes were missed: {missed:#?}", missed.len());
    assert!(accused.is_empty(), "sound levels did not pass: {accused:#?}");
    assert!(missed.len() as u32 * 20 <= levels);
}

#[test]
fn a_version_that_takes_up_a_win_counts_its_rooms_as_no_easier() {
    let (scenario, _) = generate(&mut Rng::with_seed(0), Mistake::SealedTrinket, false);
    let tester = Playtester::new(&scenario, &["2.2", "2.4"].map(|it| it.parse().unwrap()), None, 1 << 28).unwrap();
    let [mut winner, mut other] = [0, 1].map(|index| parallel::lock(&tester.explorations[index]));
    while !winner.has(Objective::Finish) {
        winner.work(10_000, false, 1 << 26);
    }
    other.take_up(winner.route(Objective::Finish).unwrap().frames(), &winner, 1 << 26);
    let [spent, counted] = [winner, other].map(|it| it.work_by_room().into_values().sum::<u64>());
    assert!(spent > 0 && counted == spent, "{counted} of {spent}");
}
