//! What an entry was built for, and which GPUs load it.

use std::fmt;

use gfxobj_code_object::{CodeObject, Error};
use gfxobj_gpu::{Setting, TargetId};

use crate::container::{Content, Damage, Entry};

/// What an entry was built for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// An AMD GPU or generic target.
    Known(TargetId),
    /// Another vendor's, or a processor that is newer than gfxobj: what the container calls it.
    Other(String),
}

/// How code suits a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It never loads.
    No,
    /// Only in a mode, of xnack or sramecc, that the question left open.
    InSomeModes,
    /// It loads in every mode that the question left open.
    Yes,
}

impl Target {
    /// A code object's own header decides; for other entries, the container's word does.
    pub fn of(entry: &Entry) -> Result<Self, Damage> {
        let claimed = entry.slot.claimed_target();
        if entry.slot.content != Content::CodeObject {
            return Ok(Self::named(claimed.unwrap_or("unknown")));
        }
        match CodeObject::parse(entry.bytes()).and_then(|object| object.target()) {
            Ok(target) => Ok(Self::Known(target)),
            Err(Error::UnknownProcessor(mach)) if claimed.is_none() => {
                Ok(Self::Other(format!("unknown-{mach:#04x}")))
            }
            Err(Error::UnknownProcessor(_) | Error::NoProcessor) => {
                Ok(Self::named(claimed.unwrap_or("unknown")))
            }
            Err(error) => Err(entry.damage(error)),
        }
    }

    /// Takes a target ID, with or without its triple; any other name is kept as it is.
    pub fn named(name: &str) -> Self {
        TargetId::after_triple(name).map_or_else(|_| Self::Other(name.to_owned()), Self::Known)
    }

    /// The target ID, if the processor is known.
    pub fn id(&self) -> Option<TargetId> {
        if let Self::Known(id) = self { Some(*id) } else { None }
    }

    /// Whether `other` is this processor, with the settings that this names.
    pub fn includes(&self, other: &Self) -> bool {
        let agrees = |wanted: Setting, found| wanted.switch().is_none() || wanted == found;
        match (self, other) {
            (Self::Known(wanted), Self::Known(found)) => {
                wanted.processor == found.processor
                    && agrees(wanted.xnack, found.xnack)
                    && agrees(wanted.sramecc, found.sramecc)
            }
            (Self::Other(wanted), Self::Other(found)) => {
                wanted == found || found.split(':').next() == Some(wanted)
            }
            _ => false,
        }
    }

    /// Orders by age, then by name.
    pub fn sort_key(&self) -> impl Ord + use<> {
        let position = |id: TargetId| gfxobj_gpu::PROCESSORS.iter().position(|known| known == id.processor);
        (self.id().and_then(position).unwrap_or(usize::MAX), self.to_string())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(id) => id.fmt(formatter),
            Self::Other(name) => name.fmt(formatter),
        }
    }
}

impl Fit {
    /// Whether the runtime finds something for `gpu` among code for the `offered` targets.
    pub fn of(offered: &[TargetId], gpu: TargetId) -> Self {
        let modes =
            |setting| if setting == Setting::Any { [Setting::Off, Setting::On] } else { [setting; 2] };
        let loads = |sramecc, xnack| {
            let allows = |code: Setting, mode| code.switch().is_none() || code == mode;
            offered.iter().any(|code| {
                (code.processor == gpu.processor || gpu.processor.generic_target == Some(code.processor.name))
                    && allows(code.sramecc, sramecc)
                    && allows(code.xnack, xnack)
            })
        };
        match modes(gpu.sramecc).map(|sramecc| modes(gpu.xnack).map(|xnack| loads(sramecc, xnack))) {
            [[true, true], [true, true]] => Self::Yes,
            [[false, false], [false, false]] => Self::No,
            _ => Self::InSomeModes,
        }
    }
}
