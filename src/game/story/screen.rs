//! The cutscene bars and the fade. They are for show, but scripts wait for them.

const BAR_SPEED: u16 = 25;
const BARS_FULL: u16 = 361;
/// The frames that a fade takes once it has started.
const FADE_FRAMES: u8 = 18;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Bars {
    pub are_shown: bool,
    /// How far they have slid in.
    pub reach: u16,
}

impl Bars {
    /// Where the game puts bars that are to be there from the start.
    pub const NEARLY_IN: u16 = 320;

    pub fn slide(&mut self) {
        self.reach =
            if self.are_shown { (self.reach + BAR_SPEED).min(BARS_FULL) } else { self.reach.saturating_sub(BAR_SPEED) };
    }

    pub fn are_moving(self) -> bool {
        self.reach != if self.are_shown { BARS_FULL } else { 0 }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Fade {
    #[default]
    Clear,
    StartingOut,
    /// The frames left.
    Out(u8),
    Black,
    StartingIn,
    In(u8),
}

impl Fade {
    pub fn advance(&mut self) {
        *self = match *self {
            Self::StartingOut => Self::Out(FADE_FRAMES),
            Self::StartingIn => Self::In(FADE_FRAMES),
            Self::Out(left @ 2..) => Self::Out(left - 1),
            Self::In(left @ 2..) => Self::In(left - 1),
            Self::Out(_) | Self::Black => Self::Black,
            Self::In(_) | Self::Clear => Self::Clear,
        }
    }

    pub fn is_moving(self) -> bool {
        !matches!(self, Self::Clear | Self::Black)
    }
}
