//! The most that any reader accepts. `docs/limits.md` lists these for users.

/// Bytes in one file. The largest level that ships with the game has 1.6 MB.
pub(crate) const FILE_BYTES: u64 = 32 << 20;
/// Bytes in a zip on disk. The game's `data.zip` has about 60 MB, nearly all music that is never read.
pub(crate) const ZIP_BYTES: u64 = 1 << 30;
pub(crate) const ZIP_ENTRIES: usize = 20_000;
/// Pixels along either side of a PNG, and in all.
pub(crate) const IMAGE_SIDE: u32 = 8192;
pub(crate) const IMAGE_PIXELS: u64 = 8 << 20;
/// Depth of XML elements, C++ blocks and expressions, and folders of strats.
pub(crate) const NESTING: usize = 64;
pub(crate) const LEVEL_ENTITIES: usize = 100_000;
pub(crate) const ROOM_ENTITIES: usize = 2_000;
pub(crate) const ROOMS: usize = 2_000;
/// Frames of input: more than nine hours of play.
pub(crate) const FRAMES: u32 = 1_000_000;
/// Pixels from a room's corner, for positions and sizes.
pub(crate) const COORDINATE: i32 = 30_000;
/// Pixels a frame, for enemies and platforms.
pub(crate) const SPEED: i32 = 1_000;
pub(crate) const BOXES_PER_CELL: usize = 64;
/// Lines in all of a level's scripts. The largest level that ships with the game has about a thousand.
pub(crate) const SCRIPT_LINES: usize = 200_000;
