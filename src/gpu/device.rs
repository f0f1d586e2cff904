//! The names that the Catalyst driver and CLRX have for architectures and devices.

use crate::{PROCESSORS, Processor};

/// An instruction set as CLRX numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Architecture {
    /// gfx6.
    Gcn1_0,
    /// gfx7.
    Gcn1_1,
    /// gfx8.
    Gcn1_2,
    /// gfx900.
    Gcn1_4,
    /// gfx906.
    Gcn1_4_1,
    /// gfx1010.
    Gcn1_5,
    /// gfx1011.
    Gcn1_5_1,
}

use Architecture::*;

/// With its names, and the processor whose instructions it has.
const ARCHITECTURES: [(Architecture, [&str; 3], &str); 7] = [
    (Gcn1_0, ["GCN1.0", "GFX6", "SI"], "gfx600"),
    (Gcn1_1, ["GCN1.1", "GFX7", "CI"], "gfx700"),
    (Gcn1_2, ["GCN1.2", "GFX8", "VI"], "gfx803"),
    (Gcn1_4, ["GCN1.4", "GFX9", "Vega"], "gfx900"),
    (Gcn1_4_1, ["GCN1.4.1", "GFX906", "Vega20"], "gfx906"),
    (Gcn1_5, ["GCN1.5", "GFX10", "Navi"], "gfx1010"),
    (Gcn1_5_1, ["GCN1.5.1", "GFX1011", "NaviDL"], "gfx1011"),
];

impl Architecture {
    /// In any letter case.
    pub fn by_name(name: &str) -> Option<Self> {
        let is_named = |names: &[&str; 3]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        ARCHITECTURES.iter().find(|(_, names, _)| is_named(names)).map(|row| row.0)
    }

    /// The device that stands for the architecture.
    pub fn first_device(self) -> Device {
        *DEVICES.iter().find(|device| device.architecture == Some(self)).unwrap_or(&DEVICES[0])
    }

    /// The processor whose instructions it has.
    pub fn processor(self) -> &'static Processor {
        Processor::by_name(ARCHITECTURES[self as usize].2).unwrap_or(&PROCESSORS[0])
    }

    /// The architectures that number their opcodes as this one does.
    pub fn relatives(self) -> &'static [Self] {
        match self {
            Gcn1_0 | Gcn1_1 => &[Gcn1_0, Gcn1_1],
            Gcn1_2 | Gcn1_4 | Gcn1_4_1 => &[Gcn1_2, Gcn1_4, Gcn1_4_1],
            Gcn1_5 | Gcn1_5_1 => &[Gcn1_5, Gcn1_5_1],
        }
    }
}

/// A GPU as CLRX's `.gpu` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device {
    /// As CLRX prints it.
    pub name: &'static str,
    /// `None` for a processor that CLRX never knew.
    pub architecture: Option<Architecture>,
    processor: &'static str,
    aliases: &'static [&'static str],
}

const fn device(
    name: &'static str,
    architecture: Architecture,
    processor: &'static str,
    aliases: &'static [&'static str],
) -> Device {
    Device { name, architecture: Some(architecture), processor, aliases }
}

static DEVICES: [Device; 33] = [
    device("CapeVerde", Gcn1_0, "gfx601", &[]),
    device("Pitcairn", Gcn1_0, "gfx601", &["gfx601"]),
    device("Tahiti", Gcn1_0, "gfx600", &["gfx600"]),
    device("Oland", Gcn1_0, "gfx602", &["gfx602"]),
    device("Hainan", Gcn1_0, "gfx602", &[]),
    device("Bonaire", Gcn1_1, "gfx704", &["gfx704"]),
    device("Spectre", Gcn1_1, "gfx700", &["gfx700"]),
    device("Spooky", Gcn1_1, "gfx700", &[]),
    device("Kalindi", Gcn1_1, "gfx703", &["gfx703", "gfx705"]),
    device("Hawaii", Gcn1_1, "gfx701", &["gfx701", "gfx702"]),
    device("Mullins", Gcn1_1, "gfx703", &[]),
    device("Iceland", Gcn1_2, "gfx802", &["Topaz"]),
    device("Tonga", Gcn1_2, "gfx802", &["gfx802", "gfx805"]),
    device("Fiji", Gcn1_2, "gfx803", &["gfx803"]),
    device("Carrizo", Gcn1_2, "gfx801", &["gfx801"]),
    device("Dummy", Gcn1_2, "gfx803", &[]),
    device("Goose", Gcn1_2, "gfx803", &[]),
    device("Horse", Gcn1_2, "gfx803", &[]),
    device("Stoney", Gcn1_2, "gfx810", &["gfx810"]),
    device("Ellesmere", Gcn1_2, "gfx803", &["Polaris10", "Polaris20"]),
    device("Baffin", Gcn1_2, "gfx803", &["Polaris11", "Polaris21"]),
    device("GFX804", Gcn1_2, "gfx803", &["Polaris12", "Polaris22"]),
    device("GFX900", Gcn1_4, "gfx900", &["Vega10"]),
    device("GFX901", Gcn1_4, "gfx900", &[]),
    device("GFX902", Gcn1_4, "gfx902", &["Vega11"]),
    device("GFX903", Gcn1_4, "gfx902", &["Raven"]),
    device("GFX904", Gcn1_4, "gfx904", &["Vega12"]),
    device("GFX905", Gcn1_4, "gfx904", &[]),
    device("GFX906", Gcn1_4_1, "gfx906", &["Vega20"]),
    device("GFX907", Gcn1_4_1, "gfx906", &[]),
    device("GFX1000", Gcn1_5, "gfx1010", &[]),
    device("GFX1010", Gcn1_5, "gfx1010", &["Navi10"]),
    device("GFX1011", Gcn1_5_1, "gfx1011", &[]),
];

impl Device {
    /// By one of CLRX's names or LLVM's, in any letter case.
    pub fn by_name(name: &str) -> Option<Self> {
        Self::known(name).or_else(|| Processor::by_name(&name.to_ascii_lowercase()).map(Self::of))
    }

    fn known(name: &str) -> Option<Self> {
        let is_it = |known: &&str| known.eq_ignore_ascii_case(name);
        DEVICES.iter().find(|device| is_it(&device.name) || device.aliases.iter().any(is_it)).copied()
    }

    /// CLRX's device for a processor, or else one with LLVM's name.
    pub fn of(processor: &'static Processor) -> Self {
        let name = processor.name;
        Self::known(name).unwrap_or(Self { name, architecture: None, processor: name, aliases: &[] })
    }

    /// The processor that runs this device's code.
    pub fn processor(self) -> &'static Processor {
        Processor::by_name(self.processor).unwrap_or(&PROCESSORS[0])
    }
}

impl Default for Device {
    fn default() -> Self {
        DEVICES[0]
    }
}

#[cfg(test)]
#[test]
fn each_device_has_a_processor() {
    for device in &DEVICES {
        assert_eq!(device.processor().name, device.processor);
    }
}
