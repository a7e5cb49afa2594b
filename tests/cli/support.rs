use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

pub use crate::common::repository;

/// The variable in which `.ci/wine` names the Windows program.
const UNDER_WINE: &str = "V6HIT_UNDER_WINE";

pub fn is_windows() -> bool {
    cfg!(windows) || std::env::var_os(UNDER_WINE).is_some()
}

pub fn text_of(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        self
    }

    /// Looks in standard output, whatever way its lines were folded.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.out.split_whitespace().collect::<Vec<_>>().join(" ").contains(text),
            "no {text:?} in:\n{}{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no {text:?} in:\n{}", self.err);
        self
    }

    #[track_caller]
    pub fn refuses(self, text: &str) {
        self.exits(2).warns(text);
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }

    /// One field of every entry of `results`.
    #[track_caller]
    pub fn column(&self, field: &str) -> Value {
        self.json()["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
    }
}

/// An empty folder to work in, on a machine with no game installed.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("v6hit desk \u{e9}").tempdir().unwrap())
    }

    /// A desk with `rooms/` and `spritesheets/` on it.
    pub fn with_examples() -> Self {
        let desk = Self::new();
        desk.run("examples --copy-to .").exits(0);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.text(name).contains(from), "no {from:?} in {name}");
        self.write(name, self.text(name).replacen(from, to, 1));
    }

    /// Copies a file or a folder of the repository.
    pub fn copy(&self, from: &str, to: &str) {
        match std::fs::read_dir(repository(from)) {
            Ok(entries) => entries
                .map(|entry| entry.unwrap().file_name())
                .for_each(|name| self.copy(&format!("{from}/{}", name.display()), &format!("{to}/{}", name.display()))),
            Err(_) => self.write(to, std::fs::read(repository(from)).unwrap()),
        }
    }

    pub fn zip(&self, name: &str, entries: &[(&str, &[u8])]) {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (entry, bytes) in entries {
            zip.start_file(*entry, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(bytes).unwrap();
        }
        self.write(name, zip.finish().unwrap().into_inner());
    }

    pub fn png(&self, name: &str, (width, height): (usize, usize), pixel: impl Fn(usize, usize) -> [u8; 4]) {
        let mut encoder = lodepng::Encoder::new();
        encoder.set_auto_convert(false);
        let bytes: Vec<u8> = (0..width * height).flat_map(|index| pixel(index % width, index / width)).collect();
        self.write(name, encoder.encode(&bytes, width, height).unwrap());
    }

    /// Words are split at spaces, except inside single quotes.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(std::env::var_os(UNDER_WINE).unwrap_or(env!("CARGO_BIN_EXE_v6hit").into()));
        for (index, part) in words.split('\'').enumerate() {
            if index % 2 == 1 {
                command.arg(part)
            } else {
                command.args(part.split_whitespace())
            };
        }
        for home in ["HOME", "USERPROFILE", "ProgramFiles", "ProgramFiles(x86)", "APPDATA"] {
            command.env(home, self.0.path());
        }
        command
            .current_dir(self.0.path())
            .env_remove("V6HIT_DATA")
            .env("V6HIT_CACHE", self.0.path().join("cache"))
            .env_remove("XDG_DATA_HOME")
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR");
        command
    }

    pub fn run(&self, words: &str) -> Output {
        finish(&mut self.command(words))
    }
}

pub fn finish(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(!err.contains("panicked") && !err.contains("a bug in v6hit"), "{err}");
    Output { status: output.status.code().unwrap(), out, err }
}

/// A level of two rooms with a floor, a start at the left, and these entities and scripts.
/// Its enemies are type 2, which is cells 36 to 39.
pub fn level(entities: &str, script: &str) -> String {
    let tiles: String = (0..80 * 30).map(|index| if index >= 80 * 25 { "80," } else { "0," }).collect();
    format!(
        "<?xml version=\"1.0\" ?>\n<MapData version=\"2\">\n<Data>\n<MetaData><Title>Test</Title></MetaData>\n\
         <mapwidth>2</mapwidth>\n<mapheight>1</mapheight>\n<contents>{tiles}</contents>\n<edEntities>\n\
         <edentity x=\"2\" y=\"22\" t=\"16\" p1=\"0\"></edentity>\n{entities}\n</edEntities>\n<levelMetaData>\n\
         <edLevelClass tileset=\"0\" enemytype=\"2\" platv=\"4\">Caf\u{e9}</edLevelClass>\n</levelMetaData>\n\
         <script>{script}</script>\n</Data>\n</MapData>\n"
    )
}

/// An enemy that walks left along the floor.
pub const ENEMY: &str = "<edentity x=\"30\" y=\"23\" t=\"1\" p1=\"2\"></edentity>";
pub const OUR_SHEETS: &str = "--sprites example:spritesheets";

/// Sets one tile of a [`level`], by its column and row.
pub fn with_tile(level: &str, (column, row): (usize, usize), tile: u16) -> String {
    let (head, rest) = level.split_once("<contents>").unwrap();
    let (tiles, tail) = rest.split_once("</contents>").unwrap();
    let mut tiles: Vec<String> = tiles.split(',').map(str::to_owned).collect();
    tiles[row * 80 + column] = tile.to_string();
    format!("{head}<contents>{}</contents>{tail}", tiles.join(","))
}

/// A checkpoint on a conveyor that runs left into a spike. Only on 2.3 is there no time to walk away after a respawn.
pub fn conveyor_trap() -> String {
    let things = "<edentity x=\"12\" y=\"22\" t=\"10\" p1=\"1\"></edentity>\
                  <edentity x=\"11\" y=\"24\" t=\"2\" p1=\"6\"></edentity>";
    with_tile(&level(things, "").replace("x=\"2\" y=\"22\" t=\"16\"", "x=\"14\" y=\"21\" t=\"16\""), (9, 23), 8)
}
