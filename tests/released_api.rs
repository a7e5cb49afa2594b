//! A program written against the first release. `fixtures/released-api/output.txt` is what it printed there.

use std::fmt::Write;

use v6hit::pixel::{ByteOrder, PixelFormat, PixelRule, Rgba, Rounding};
use v6hit::{
    Diff, Error, Facing, Frame, Inputs, Keys, Level, Mask, Outcome, Point, Replay, RoomPos, Scenario, Start, Target,
    Velocity,
};

fn describe(frame: &Frame) -> String {
    let Frame { frame, room, at, velocity, flipped, sprite, dead, enemies, .. } = frame;
    format!("{frame} {room} {at} {},{} {flipped} {sprite} {dead} {enemies:?}", velocity.x, velocity.y)
}

fn runs(out: &mut String) -> Result<(), Box<dyn std::error::Error>> {
    let level = Level::open("example:hidden-halo.room")?;
    writeln!(out, "{:?}", level.warnings())?;
    let scenario = Scenario::new(level).with_sprites("example:spritesheets")?.with_rounding(Rounding::Sdl3);
    let inputs: Inputs = "6R 1RF 11R 1RF 33R".parse()?;
    let diff: Diff = v6hit::diff(&scenario, &inputs, &Target::all())?;
    writeln!(out, "{} {:?}", diff.is_same(), diff.first_parting())?;
    for (target, outcome, frame) in diff.outcomes() {
        writeln!(out, "{target} {outcome} {frame}")?;
    }
    let json = serde_json::to_value(&diff)?;
    for field in ["target", "outcome", "frame", "room", "at", "cause", "hit", "closest_call"] {
        writeln!(out, "{field} {} {}", json["results"][0][field], json["results"][4][field])?;
    }

    let mut start = Start::default();
    (start.room, start.at, start.facing) = (Some("0,0".into()), Some(Point::new(60, 120)), Some(Facing::Left));
    (start.velocity, start.held, start.room_age) = (Some(Velocity { x: 3.0, y: -1.5 }), "2R".parse()?, 7);
    (start.flipped, start.flip_mode, start.sad) = (true, true, true);
    for name in ["2.0", "2.3", "2.4-gr2.0", "2.4:amask", "2.2:grid4"] {
        let mut replay = Replay::new(&scenario.clone().with_start(start.clone()), &name.parse()?)?.keep_going();
        let went_on = [Keys::LEFT | Keys::FLIP, Keys::RIGHT, Keys::NONE, Keys::RIGHT].map(|keys| replay.step(keys));
        writeln!(out, "{name} {went_on:?} {}", describe(&replay.frame()))?;
        let outcome: Outcome = replay.play(&inputs);
        writeln!(out, "{outcome} {} {}", replay.outcome(), describe(&replay.frame()))?;
    }
    writeln!(out, "{} {}", inputs.frames()[6].has(Keys::KILL), inputs.frames().iter().copied().collect::<Inputs>())?;
    let errors: [Error; 3] = [
        Level::open("no such level.vvvvvv").unwrap_err(),
        "2.5".parse::<Target>().unwrap_err(),
        "R".parse::<Inputs>().unwrap_err(),
    ];
    Ok(writeln!(out, "{}\n{:?}", errors.map(|error| error.to_string()).join("\n"), RoomPos::new(1, 2))?)
}

fn pixels(out: &mut String) -> std::fmt::Result {
    let colour = Rgba::new(255, 20, 0, 1);
    for rule in [PixelRule::AnyRgb, PixelRule::Red, PixelRule::Amask] {
        let solid = [Rounding::Sdl2, Rounding::Sdl3].map(|rounding| rule.is_solid(colour, rounding));
        let (loaded, format) = (rule.loaded(colour, Rounding::Sdl3), PixelFormat::ABGR8888);
        writeln!(out, "{} {solid:?} {loaded} {}", rule.name(), rule.accepts(format.pack(colour), format))?;
    }
    for format in PixelFormat::all().chain([PixelFormat::RGB888.with_order(ByteOrder::Big)]) {
        let bytes = format.encode(&[colour]);
        writeln!(
            out,
            "{} {:x?} {bytes:?} {}",
            format.bytes_per_pixel(),
            format.masks(),
            format.unpack(format.read(&bytes))
        )?;
    }
    let (dot, column) = (Mask::from_fn(|at| at == Point::new(3, 3)), Mask::from_rows([1; 32]));
    writeln!(out, "{:?}", [-3, 0, 3].map(|x| dot.overlaps(&column, Point::new(x, 0))))
}

/// Compiles only while the types can still be shared between threads, and the command can still be embedded.
fn _promises() -> fn() -> std::process::ExitCode {
    fn shared<T: Send + Sync + std::fmt::Debug + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    let _ = (shared::<Level>, shared::<Scenario>, shared::<Replay>, shared::<Diff>, shared::<Error>);
    v6hit::cli::main
}

#[test]
fn a_program_for_the_first_release_prints_the_same() {
    let mut out = String::new();
    runs(&mut out).unwrap();
    pixels(&mut out).unwrap();
    assert_eq!(out, include_str!("fixtures/released-api/output.txt").replace('\r', ""));
}
