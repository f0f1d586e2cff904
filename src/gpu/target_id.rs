//! Target IDs, such as `gfx90a:sramecc+:xnack-`.

use std::fmt;
use std::str::FromStr;

use crate::{Features, Processor};

/// What code assumes of xnack or sramecc, numbered as in the ELF flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Setting {
    /// The processor lacks the feature.
    Unsupported,
    /// The code runs either way.
    Any,
    /// The code needs it off.
    Off,
    /// The code needs it on.
    On,
}

impl Setting {
    /// `Any` or `Unsupported`, unless a supported feature was switched `on` or off.
    pub const fn new(supported: bool, on: Option<bool>) -> Self {
        match (supported, on) {
            (false, _) => Self::Unsupported,
            (true, None) => Self::Any,
            (true, Some(false)) => Self::Off,
            (true, Some(true)) => Self::On,
        }
    }

    /// Whether code must be ready for the feature.
    pub const fn may_be_on(self) -> bool {
        matches!(self, Self::On | Self::Any)
    }

    /// Whether the feature is on, if the setting says.
    pub const fn switch(self) -> Option<bool> {
        match self {
            Self::Unsupported | Self::Any => None,
            Self::Off => Some(false),
            Self::On => Some(true),
        }
    }
}

/// A processor with the settings that its code was built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetId {
    /// The GPU or generic target.
    pub processor: &'static Processor,
    /// Error correction of the SRAM.
    pub sramecc: Setting,
    /// Replay of memory accesses after page faults.
    pub xnack: Setting,
}

/// Why some text is no target ID.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetIdError {
    /// No processor has this name.
    #[error("'{0}' is not a known processor")]
    UnknownProcessor(String),
    /// This part is not a feature with a sign.
    #[error("'{0}' is none of 'xnack+', 'xnack-', 'sramecc+' and 'sramecc-'")]
    UnknownSetting(String),
    /// It sets a feature that the processor lacks.
    #[error("{processor} does not support {feature}")]
    Unsupported {
        /// The one that was named.
        processor: &'static Processor,
        /// `xnack` or `sramecc`.
        feature: String,
    },
    /// It sets this feature twice.
    #[error("{0} is set twice")]
    Repeated(String),
}

impl TargetId {
    /// The processor with both settings open.
    pub const fn new(processor: &'static Processor) -> Self {
        Self::switched(processor, None, None)
    }

    pub(crate) const fn switched(
        processor: &'static Processor,
        sramecc: Option<bool>,
        xnack: Option<bool>,
    ) -> Self {
        Self {
            processor,
            sramecc: Setting::new(processor.supports_sramecc, sramecc),
            xnack: Setting::new(processor.supports_xnack, xnack),
        }
    }

    /// Takes the settings that `features` names and the processor supports.
    #[must_use]
    pub fn with(self, features: &Features) -> Self {
        let sramecc = features.sramecc().or(self.sramecc.switch());
        Self::switched(self.processor, sramecc, features.xnack().or(self.xnack.switch()))
    }

    /// Parses what follows the triple in `amdgcn-amd-amdhsa--gfx90a:xnack+` or in a bundle entry's
    /// name, with or without the triple's empty fourth part.
    pub fn after_triple(text: &str) -> Result<Self, TargetIdError> {
        let start = text.find("-gfx").or_else(|| text.find("--").map(|dashes| dashes + 1));
        text[start.map_or(0, |dash| dash + 1)..].parse()
    }
}

impl FromStr for TargetId {
    type Err = TargetIdError;

    /// Takes `gfx906:sramecc-:xnack+`, and code object v3's `gfx906+xnack+sram-ecc`.
    fn from_str(text: &str) -> Result<Self, TargetIdError> {
        let (name, settings) = text.split_at(text.find([':', '+']).unwrap_or(text.len()));
        let processor =
            Processor::by_name(name).ok_or_else(|| TargetIdError::UnknownProcessor(name.to_owned()))?;
        let mut target = Self::new(processor);
        let old_style = settings.starts_with('+');
        for part in settings.split(if old_style { '+' } else { ':' }).skip(1) {
            let (feature, value) = match (part.strip_suffix('+'), part.strip_suffix('-')) {
                _ if old_style => (part, Setting::On),
                (Some(feature), _) => (feature, Setting::On),
                (_, Some(feature)) => (feature, Setting::Off),
                _ => return Err(TargetIdError::UnknownSetting(part.to_owned())),
            };
            let setting = match feature {
                "xnack" => &mut target.xnack,
                "sramecc" | "sram-ecc" => &mut target.sramecc,
                _ => return Err(TargetIdError::UnknownSetting(part.to_owned())),
            };
            match setting {
                Setting::Any => *setting = value,
                Setting::Unsupported => {
                    return Err(TargetIdError::Unsupported { processor, feature: feature.to_owned() });
                }
                Setting::Off | Setting::On => return Err(TargetIdError::Repeated(feature.to_owned())),
            }
        }
        Ok(target)
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.processor.name.to_owned();
        for (feature, setting) in [(":sramecc", self.sramecc), (":xnack", self.xnack)] {
            if let Some(on) = setting.switch() {
                text.extend([feature, if on { "+" } else { "-" }]);
            }
        }
        formatter.pad(&text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_the_canonical_form() {
        for (given, canonical) in [
            ("fiji", "gfx803"),
            ("gfx90a:xnack-:sramecc+", "gfx90a:sramecc+:xnack-"),
            ("gfx906+xnack+sram-ecc", "gfx906:sramecc+:xnack+"),
            ("hipv4-amdgcn-amd-amdhsa--gfx9-4-generic:xnack-", "gfx9-4-generic:xnack-"),
            ("hip-amdgcn-amd-amdhsa-gfx1030", "gfx1030"),
            ("amdgcn-amd-amdhsa--tonga", "gfx802"),
        ] {
            assert_eq!(TargetId::after_triple(given).unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn names_each_mistake() {
        let error = |text: &str| text.parse::<TargetId>().unwrap_err().to_string();
        assert_eq!(error("gfx9"), "'gfx9' is not a known processor");
        assert_eq!(error("gfx1030:xnack+"), "gfx1030 does not support xnack");
        assert_eq!(error("gfx900:xnack+:xnack-"), "xnack is set twice");
        assert!(error("gfx900:xnack").starts_with("'xnack' is none of"));
    }
}
