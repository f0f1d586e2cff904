//! Lists of feature switches, as `--mattr` takes them.

use crate::{TargetId, WaveSize};

const WAVE32: &str = "wavefrontsize32";
const WAVE64: &str = "wavefrontsize64";
const TRUE16: &str = "real-true16";
const XNACK: &str = "xnack";
const SRAMECC: &str = "sramecc";
const CU_MODE: &str = "cumode";
const TG_SPLIT: &str = "tgsplit";

/// Switches such as `+wavefrontsize64,-xnack`. The last mention of a feature counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Features {
    switches: Vec<(String, bool)>,
}

impl Features {
    /// Those that change what is assembled: a subtarget's, and two defaults of a descriptor.
    pub const OF_ASSEMBLY: &[&str] = &[WAVE32, WAVE64, TRUE16, XNACK, SRAMECC, CU_MODE, TG_SPLIT];

    /// Reads comma-separated lists. A name without a sign is switched on.
    pub fn parse(lists: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut switches = Vec::new();
        for list in lists {
            for switch in list.as_ref().split(',').map(str::trim).filter(|switch| !switch.is_empty()) {
                let name = switch.strip_prefix(['+', '-']).unwrap_or(switch);
                switches.push((name.to_ascii_lowercase(), !switch.starts_with('-')));
            }
        }
        Self { switches }
    }

    /// How the feature is switched, if it is named.
    pub fn get(&self, feature: &str) -> Option<bool> {
        self.switches.iter().rev().find(|(name, _)| name == feature).map(|&(_, on)| on)
    }

    /// The wave size that is switched on; wave32 if both are.
    pub fn wave_size(&self) -> Option<WaveSize> {
        [(WAVE32, WaveSize::Wave32), (WAVE64, WaveSize::Wave64)]
            .into_iter()
            .find_map(|(feature, size)| (self.get(feature) == Some(true)).then_some(size))
    }

    pub(crate) fn switches(&self, size: WaveSize) -> Option<bool> {
        self.get(if size == WaveSize::Wave32 { WAVE32 } else { WAVE64 })
    }

    /// How `real-true16` is switched.
    pub fn true16(&self) -> Option<bool> {
        self.get(TRUE16)
    }

    /// How `xnack` is switched.
    pub fn xnack(&self) -> Option<bool> {
        self.get(XNACK)
    }

    /// How `sramecc` is switched.
    pub fn sramecc(&self) -> Option<bool> {
        self.get(SRAMECC)
    }

    /// Whether `cumode` is switched on.
    pub fn cu_mode(&self) -> bool {
        self.get(CU_MODE) == Some(true)
    }

    /// Whether `tgsplit` is switched on.
    pub fn tg_split(&self) -> bool {
        self.get(TG_SPLIT) == Some(true)
    }

    /// The named features that a [`Subtarget`](crate::Subtarget) takes no notice of.
    pub fn others(&self) -> impl Iterator<Item = &str> {
        self.except(&[WAVE32, WAVE64, TRUE16, XNACK, SRAMECC])
    }

    /// The named features that are not among `known`.
    pub fn except(&self, known: &[&str]) -> impl Iterator<Item = &str> {
        self.switches.iter().map(|(name, _)| name.as_str()).filter(|name| !known.contains(name))
    }

    /// Adds the settings of a target ID, where these switches do not name them.
    #[must_use]
    pub fn or_settings_of(mut self, target: TargetId) -> Self {
        let settings = [(XNACK, target.xnack), (SRAMECC, target.sramecc)].into_iter();
        self.switches.splice(..0, settings.filter_map(|(name, it)| Some((name.to_owned(), it.switch()?))));
        self
    }
}
