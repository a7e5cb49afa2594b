//! From the words of a line to its command.

use super::command::{Callee, Command, Doomed, Test, Who};
use super::words::{self, WORDS, Word};
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::keys::Keys;
use crate::game::level::crew::{CREW_COLOURS, Duty, Friend, GRAY};
use crate::game::level::map_index;
use crate::game::level::start::Facing;
use crate::game::level::thing::WHOLE_ROOM;
use crate::game::physics::{Physics, Switch};
use crate::game::story::screen::Fade;
use crate::pixel::sheet::SAD_OFFSET;

/// The colours that name the crew, by their numbers.
const CREW: [&str; 6] = ["cyan", "purple", "yellow", "red", "green", "blue"];
const SHIP: &[Rect] = &[Rect::new(2, 10, 3, 2)];
const SECRET_LAB: &[Rect] = &[Rect::new(16, 5, 3, 1), Rect::new(17, 6, 3, 1), Rect::new(19, 7, 1, 2)];

/// The commands that only draw or sound.
#[rustfmt::skip]
const FOR_SHOW: [&str; 34] = [
    "alarmoff", "alarmon", "audiopause", "changerespawncolour", "custommap", "flash", "flipme", "hideplayer",
    "hidetargets", "hideteleporters", "hidetrinkets", "loadtext", "musicfadein", "musicfadeout", "play", "playef",
    "resumemusic", "setactivitycolour", "setactivityposition", "setfont", "setrtl", "shake", "showplayer",
    "showtargets", "showteleporters", "showtrinkets", "specialline", "squeak", "stopmusic",
    "textboxactive", "textboxtimer", "textbuttons", "textcase", "trinketscriptmusic",
];

struct Arguments<'a, 'b> {
    /// A word is fetched only where it matters, so that the summary can tell which ones a line depends on.
    word: &'b dyn Fn(usize) -> &'a Word,
    /// How many of the words this line gave.
    given: usize,
    physics: Physics,
}

impl<'a> Command<'a> {
    pub(super) fn parse(word: &dyn Fn(usize) -> &'a Word, given: usize, physics: Physics) -> Self {
        let line = Arguments { word, given, physics };
        let known = line.flow().or_else(|| line.screen()).or_else(|| line.cast()).or_else(|| line.world());
        let numbers = match known {
            Some(Self::Delay(_) | Self::Do(_) | Self::Cue(_) | Self::Flag(..)) => 1..2,
            Some(Self::Walk(..)) => 2..3,
            Some(Self::MovePlayer(_) | Self::GoToRoom(_)) => 1..3,
            Some(Self::PlacePlayer { .. } | Self::Create(_)) => 1..4,
            _ => 0..0,
        };
        if !physics.has(Switch::StrictNumbers) && numbers.into_iter().any(|index| line.text(index).is_empty()) {
            return Self::Undefined;
        }
        known.unwrap_or(if FOR_SHOW.contains(&line.text(0)) { Self::ForShow } else { Self::Unknown })
    }
}

fn crew_number(name: &str) -> Option<usize> {
    CREW.iter().position(|known| *known == name)
}

impl<'a> Arguments<'a, '_> {
    fn text(&self, index: usize) -> &'a str {
        &(self.word)(index).text
    }

    fn number(&self, index: usize) -> i32 {
        words::leading_number(self.text(index), self.physics)
    }

    fn point(&self) -> Point {
        Point::new(self.number(1), self.number(2))
    }

    /// The room of the first two arguments, which count from `first`.
    fn map_index(&self, first: i32) -> i32 {
        map_index(RoomPos::new(self.number(1).wrapping_sub(first), self.number(2).wrapping_sub(first)))
    }

    fn colour(&self, index: usize) -> Option<i32> {
        match self.text(index) {
            name if let Some(crewmate) = crew_number(name) => Some(CREW_COLOURS[crewmate]),
            _ if !self.physics.has(Switch::ColoursByNumber) => None,
            "player" | "customcyan" => Some(CREW_COLOURS[0]),
            "gray" => Some(GRAY),
            "teleporter" => Some(102),
            number => words::whole_number(number).filter(|colour| *colour >= 0),
        }
    }

    fn who(&self, index: usize) -> Who {
        if self.text(index) == "player" { Who::Player } else { self.colour(index).map_or(Who::Same, Who::Friend) }
    }

    fn rescuable(&self, aliases: &[(&str, usize)]) -> Who {
        let name = self.text(1);
        let crewmate = crew_number(name).or(aliases.iter().find(|alias| alias.0 == name).map(|alias| alias.1));
        crewmate.map_or(Who::Same, |crewmate| Who::Rescuable(CREW_COLOURS[crewmate]))
    }

    /// The duty at `index`, which may have a number after it, and the way that it turns someone.
    fn duty(&self, index: usize) -> (Duty, Option<Facing>) {
        let (number, detail) = match self.text(index) {
            "followplayer" => (10, 0),
            "followposition" => (16, self.number(index + 1)),
            "faceleft" => (17, 0),
            "faceright" => (17, 1),
            "panic" if self.text(0) == "createcrewman" => (20, 0),
            name if let Some(crewmate @ 1..) = name.strip_prefix("follow").and_then(crew_number) => {
                (10 + crewmate as i32, 0)
            }
            _ => (self.number(index), self.number(index + 1)),
        };
        Duty::from_number(number, detail)
    }

    fn flow(&self) -> Option<Command<'a>> {
        let jump = |test, index: usize, is_own| Command::Jump(test, Callee { name: (self.word)(index), is_own });
        let first = || self.number(1);
        Some(match self.text(0) {
            "delay" => Command::Delay(first()),
            "flag" if matches!(self.text(2), "on" | "off") => Command::Flag(first(), self.text(2) == "on"),
            "flag" => Command::ForShow,
            "do" => Command::Do(first()),
            "loop" => Command::Loop,
            "gamestate" => Command::Cue(first()),
            "loadscript" => jump(Test::Always, 1, false),
            "ifskip" => jump(Test::SkipsCutscenes, 1, false),
            "ifflag" => jump(Test::Flag(first()), 2, false),
            "iflast" => jump(Test::LastSaved(first()), 2, false),
            "ifcrewlost" => jump(Test::Missing(first()), 2, false),
            "iftrinkets" => jump(Test::TrinketsAtLeast(first()), 2, false),
            "iftrinketsless" => jump(Test::RecordBelow(first()), 2, false),
            "ifexplored" => jump(Test::Explored(self.map_index(0)), 3, false),
            "customifflag" => jump(Test::Flag(first()), 2, true),
            "customiftrinkets" => jump(Test::TrinketsAtLeast(first()), 2, true),
            "customiftrinketsless" => jump(Test::TrinketsBelow(first()), 2, true),
            "ifwarp" => jump(Test::Wraps(self.map_index(1), self.number(3)), 4, true),
            "iflang" if self.physics.has(Switch::TextCommands) => {
                jump(if (self.word)(1).typed == "en" { Test::Always } else { Test::Not(&Test::Always) }, 2, true)
            }
            name @ ("purplecontrol"
            | "yellowcontrol"
            | "redcontrol"
            | "greencontrol"
            | "bluecontrol"
            | "trinketbluecontrol"
            | "trinketyellowcontrol") => Command::Talk(name),
            "resetgame" => Command::ResetGame,
            "rollcredits" => Command::RollCredits,
            _ => return None,
        })
    }

    fn screen(&self) -> Option<Command<'a>> {
        let name = self.text(0);
        Some(match name {
            "cutscene" | "endcutscene" => Command::Bars(name == "cutscene"),
            "untilbars" => Command::UntilBars,
            "fadein" => Command::Fade(Fade::StartingIn),
            "fadeout" => Command::Fade(Fade::StartingOut),
            "befadein" => Command::Fade(Fade::Clear),
            "untilfade" => Command::UntilFade,
            "blackout" | "blackon" => Command::Blackout(name == "blackout"),
            "text" => Command::Text { lines: self.number(4) },
            "position" | "customposition" if matches!(self.text(1), "center" | "centerx" | "centery") => {
                Command::CentreText
            }
            "position" => Command::Name(self.who(1)),
            "customposition" => Command::Name(self.rescuable(&[("player", 0)])),
            "backgroundtext" => Command::InBackground,
            "speak" | "speak_active" | "foundlab" | "foundlab2" => Command::Speak,
            "foundtrinket" => Command::FindTrinket(self.number(1)),
            "endtext" | "endtextfast" => Command::EndText,
            "setroomname" | "setactivitytext" if self.physics.has(Switch::TextCommands) => Command::Caption,
            "textsprite" | "textimage" => Command::ForShow,
            "gamemode" if matches!(self.text(1), "teleporter" | "game") => {
                Command::TeleporterMap(self.text(1) != "game")
            }
            _ => return None,
        })
    }

    fn cast(&self) -> Option<Command<'a>> {
        let name = self.text(0);
        let mood = || if self.number(2) == 0 { 0 } else { SAD_OFFSET.into() };
        let has_old_names = !self.physics.has(Switch::ColoursByNumber);
        Some(match name {
            "hascontrol" | "nocontrol" => Command::Control(name == "hascontrol"),
            "walk" => {
                let way = [("left", Keys::LEFT), ("right", Keys::RIGHT)].into_iter().find(|way| way.0 == self.text(1));
                Command::Walk(way.map_or(Keys::NONE, |way| way.1), self.number(2))
            }
            "flip" => Command::Flip,
            "tofloor" => Command::ToFloor,
            "moveplayer" => Command::MovePlayer(self.point()),
            "gotoposition" => Command::PlacePlayer { at: self.point(), gravity: self.number(3) },
            "telesave" => Command::Save,
            "setcheckpoint" => Command::SetCheckpoint,
            "vvvvvvman" | "undovvvvvvman" => Command::Giant(name == "vvvvvvman"),
            "restoreplayercolour" | "changeplayercolour" => Command::Name(Who::Player),
            "changemood" if has_old_names && self.text(1) == "customcyan" => Command::Cell(Who::Rescuable(0), mood()),
            "changemood" if has_old_names && self.text(1) == "pink" => {
                Command::Cell(Who::Friend(CREW_COLOURS[1]), mood())
            }
            "changemood" => Command::Cell(self.who(1), mood()),
            "changecustommood" => {
                Command::Cell(self.rescuable(&[("player", 0), ("customcyan", 0), ("pink", 1)]), mood())
            }
            "changetile" => Command::Cell(self.who(1), self.number(2)),
            "changegravity" => Command::LaterCells(self.who(1), 12),
            "everybodysad" => Command::EverybodySad,
            "flipgravity" => Command::FlipGravity(self.who(1)),
            "changedir" => Command::Face(self.who(1), if self.number(2) == 0 { Facing::Left } else { Facing::Right }),
            "face" if self.who(2) == Who::Same => Command::FaceTowards(self.who(1), Who::Number(self.given as u16)),
            "face" => Command::FaceTowards(self.who(1), self.who(2)),
            "changeai" => {
                let (duty, facing) = self.duty(2);
                Command::Order(self.who(1), duty, facing)
            }
            "changecolour" if self.text(2) == "teleporter" => Command::Recolour(self.who(1), 102),
            "changecolour" => match self.colour(2) {
                None if has_old_names => Command::Name(self.who(1)),
                colour => Command::Recolour(self.who(1), colour.unwrap_or(-1)),
            },
            "createcrewman" => {
                let (duty, facing) = self.duty(5);
                let friend = Friend::new(self.point(), self.colour(3).unwrap_or(GRAY));
                let (facing, is_sad) = (facing.unwrap_or(friend.facing), self.number(4) != 0);
                Command::CreateFriend(Friend { duty, facing, is_sad, ..friend })
            }
            "createrescuedcrew" => Command::CreateRescuedCrew,
            "createlastrescued" => Command::CreateLastRescued,
            "createactivityzone" => Command::CreateTalkZone(crew_number(self.text(1)).filter(|crewmate| *crewmate > 0)),
            "companion" => Command::Companion(self.number(1)),
            "rescued" | "missing" => match crew_number(self.text(1)).or((self.text(1) == "player").then_some(0)) {
                Some(crewmate) => Command::Rescue(crewmate, name == "rescued"),
                None => Command::ForShow,
            },
            _ => return None,
        })
    }

    fn world(&self) -> Option<Command<'a>> {
        let (name, room) = (self.text(0), || RoomPos::new(self.number(1), self.number(2)));
        let knows_more = self.physics.has(Switch::DestroyKnowsMore);
        Some(match name {
            "gotoroom" => Command::GoToRoom(room()),
            "finalmode" => Command::GoToFinalRoom(room()),
            "startintermission2" => Command::StartIntermission2,
            "warpdir" => Command::SetWrap(self.map_index(1), self.number(3)),
            "destroy" => Command::Destroy(match self.text(1) {
                "gravitylines" => Doomed::GravityLines,
                "warptokens" => Doomed::WarpTokens,
                "platforms" => Doomed::Platforms,
                "moving" if knows_more => Doomed::MovingPlatforms,
                "disappear" if knows_more => Doomed::DisappearingPlatforms,
                _ => return None,
            }),
            "createentity" => {
                let mut all = [0, 0, 0, 0, 0, 0, 0, WHOLE_ROOM.w, WHOLE_ROOM.h];
                let is_given = |index: usize| {
                    self.physics.has(Switch::CreateTakesBounds) && index < self.given && !self.text(index).is_empty()
                };
                for index in (1..WORDS).filter(|&index| index <= 5 || is_given(index)) {
                    all[index - 1] = self.number(index);
                }
                Command::Create(all)
            }
            "jukebox" => Command::Jukebox(self.number(1)),
            "activateteleporter" => Command::LightTeleporter,
            "activeteleporter" => Command::ForShow,
            "showcoordinates" | "hidecoordinates" => {
                Command::Explore(Rect::sized(self.point(), 1, 1), name == "showcoordinates")
            }
            "showship" | "hideship" => Command::ExploreAll(SHIP, name == "showship"),
            "showsecretlab" | "hidesecretlab" => Command::ExploreAll(SECRET_LAB, name == "showsecretlab"),
            "teleportscript" => Command::TeleportScript(self.text(1)),
            "clearteleportscript" => Command::TeleportScript(""),
            "entersecretlab" | "leavesecretlab" => Command::SecretLab(name == "entersecretlab"),
            "altstates" => Command::AltState(self.number(1)),
            _ => return None,
        })
    }
}
