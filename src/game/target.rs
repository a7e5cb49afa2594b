//! A version of the game to test against: an engine and a rule.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::base::error::{Error, Result, bail, quoted};
use crate::base::words::{choose, name_of};
use crate::game::physics::{Engine, Glitchrunner, Physics};
use crate::pixel::PixelRule;
use crate::pixel::collide::Rule;
use crate::pixel::sheet::Cut;

const VERSIONS: [(&str, Engine, PixelRule); 6] = [
    ("2.0", Engine::V2_2, PixelRule::AnyRgb),
    ("2.1", Engine::V2_2, PixelRule::AnyRgb),
    ("2.2", Engine::V2_2, PixelRule::Red),
    ("2.3", Engine::V2_3, PixelRule::Red),
    ("2.4", Engine::V2_4, PixelRule::Red),
    ("amask", Engine::V2_2, PixelRule::Amask),
];
const GLITCHRUNNER: [(&str, Glitchrunner); 2] = [("gr2.0", Glitchrunner::V2_0), ("gr2.2", Glitchrunner::V2_2)];

/// An engine and a collision rule, parsed from a name such as `2.0`, `amask`, `2.4:amask` or `2.4-gr2.0`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string"))]
pub struct Target {
    version: &'static str,
    engine: Engine,
    glitchrunner: Option<Glitchrunner>,
    pub(crate) rule: Rule,
    /// Whether the name spells the rule out.
    names_rule: bool,
}

impl Target {
    /// 2.0 to 2.4, and `amask`.
    pub fn all() -> Vec<Self> {
        VERSIONS.into_iter().map(Self::plain).collect()
    }

    /// 2.0 to 2.4.
    pub(crate) fn released() -> Vec<Self> {
        VERSIONS[..5].iter().copied().map(Self::plain).collect()
    }

    pub(crate) fn latest() -> Self {
        Self::plain(VERSIONS[4])
    }

    fn plain((version, engine, rule): (&'static str, Engine, PixelRule)) -> Self {
        Self { version, engine, glitchrunner: None, rule: Rule::Pixels(rule), names_rule: false }
    }

    /// This target with the path of its box file, if it has one, rewritten.
    pub(crate) fn with_file(mut self, rewrite: impl FnOnce(&Path) -> PathBuf) -> Self {
        if let Rule::Boxes(file) = &mut self.rule {
            *file = rewrite(file);
        }
        self
    }

    /// The name without the folders of a box file.
    pub(crate) fn short_name(&self) -> String {
        self.clone().with_file(|path| path.file_name().unwrap_or_default().into()).to_string()
    }

    /// This target in the glitchrunner mode that the game's settings hold, unless it names one itself.
    pub(crate) fn or_in_mode(&self, mode: Option<Glitchrunner>) -> Self {
        Self { glitchrunner: self.glitchrunner.or(mode), ..self.clone() }
    }

    pub(crate) fn physics(&self) -> Physics {
        // All that is known of 2.0's own engine is what the game's glitchrunner mode restores of it.
        Physics::of(self.engine, if self.version == "2.0" { Some(Glitchrunner::V2_0) } else { self.glitchrunner })
    }

    /// The release that the engine follows.
    pub(crate) fn release(&self) -> &'static str {
        match self.engine {
            Engine::V2_2 => {
                if self.has_assumed_physics() {
                    self.version
                } else {
                    "2.2"
                }
            }
            Engine::V2_3 => "2.3.6",
            Engine::V2_4 => "2.4.3",
        }
    }

    /// The glitchrunner mode, as the game's options name it.
    pub(crate) fn glitchrunner_name(&self) -> Option<&'static str> {
        self.glitchrunner.map(|mode| name_of(&mode, &GLITCHRUNNER).trim_start_matches("gr"))
    }

    pub(crate) fn engine(&self) -> Engine {
        self.engine
    }

    pub(crate) fn cut(&self) -> Cut {
        if self.engine == Engine::V2_2 { Cut::Fixed } else { Cut::Whole }
    }

    pub(crate) fn loads_level_graphics(&self) -> bool {
        self.engine >= Engine::V2_3
    }

    /// The correct rule is a yardstick, and no version of the game.
    pub(crate) fn is_reference(&self) -> bool {
        self.version == "amask" && !self.names_rule
    }

    /// No source or binary of 2.0 or 2.1 is at hand, so most of their physics is taken from 2.2.
    pub(crate) fn has_assumed_physics(&self) -> bool {
        matches!(self.version, "2.0" | "2.1")
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (engine, rule) =
            text.trim().split_once(':').map_or((text.trim(), None), |(engine, rule)| (engine, Some(rule)));
        let engine = engine.to_ascii_lowercase();
        let (version, mode) = engine.split_once('-').map_or((&*engine, None), |(version, mode)| (version, Some(mode)));
        let Some(known) = VERSIONS.into_iter().find(|known| known.0 == version.trim_start_matches('v')) else {
            bail!(
                "{} is not a target; use 2.0, 2.1, 2.2, 2.3, 2.4, amask, or ENGINE:RULE such as 2.4:amask",
                quoted(text)
            );
        };
        let mut target = Self::plain(known);
        if let Some(mode) = mode {
            target.glitchrunner = Some(choose(mode, "a glitchrunner mode", &GLITCHRUNNER)?);
            if target.engine == Engine::V2_2 {
                bail!("glitchrunner modes exist from 2.3 on, as in `2.4-{mode}`");
            }
        }
        if let Some(rule) = rule {
            (target.rule, target.names_rule) = (rule.parse()?, true);
        }
        Ok(target)
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = self.glitchrunner.map(|mode| format!("-{}", name_of(&mode, &GLITCHRUNNER)));
        let rule = self.names_rule.then(|| format!(":{}", self.rule));
        f.pad(&format!("{}{}{}", self.version, mode.unwrap_or_default(), rule.unwrap_or_default()))
    }
}

impl serde::Serialize for Target {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_round_trip() {
        for name in
            ["2.0", "amask", "2.4:amask", "2.4-gr2.0", "2.3-gr2.2:grid4", "2.2:boxes=C:/A b.boxes", "2.2:probe=8x8/2/3"]
        {
            assert_eq!(name.parse::<Target>().unwrap().to_string(), name);
        }
    }

    #[test]
    fn only_2_0_has_what_its_glitchrunner_mode_restores() {
        let physics = |name: &str| name.parse::<Target>().unwrap().physics();
        assert_eq!(physics("2.0").differences(physics("2.2")), physics("2.4-gr2.0").differences(physics("2.4-gr2.2")));
        assert_ne!(physics("2.0"), physics("2.2"));
        assert_eq!([physics("2.1"), physics("2.2:any-rgb")], [physics("2.2"); 2]);
    }

    #[test]
    fn mistakes_are_explained() {
        for (name, hint) in [
            ("2.5", "not a target"),
            ("2.2:rde", "did you mean `red`"),
            ("2.2-gr2.0", "from 2.3"),
            ("2.2:grid0", "1 to 32"),
        ] {
            let error = name.parse::<Target>().unwrap_err().to_string();
            assert!(error.contains(hint), "{error}");
        }
    }
}
