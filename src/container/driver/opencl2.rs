//! AMD's OpenCL 2.0 binaries. The old layout keeps kernels in the outer file, the new one in an inner file.

use gfxobj_code_object::{Result, Symbol};
use gfxobj_gpu::{Architecture, Device};

use super::{Half, Nested, Span, isa_version};

const OLD_LAYOUT_VERSION: u32 = 180005;
pub const NEW_LAYOUT_VERSION: u32 = 191205;

/// Device codes from 1 on, which every driver shares. A dash is no device.
const FIRST_DEVICES: &str = "Spectre Spooky Kalindi Mullins - Bonaire Hawaii Iceland Tonga - -";
/// Device codes from 12 on, from each driver version.
const LATER_DEVICES: [(u32, &str); 11] = [
    (0, "- - - Carrizo Fiji"),
    (191205, "- - - Dummy Carrizo Fiji"),
    (200406, "Horse Goose - Carrizo Fiji Stoney"),
    (203603, "- Carrizo Fiji Stoney Baffin Ellesmere"),
    (223600, "Carrizo Fiji Stoney Baffin Ellesmere GFX900 GFX804"),
    (226400, "- Carrizo Fiji Stoney Baffin Ellesmere GFX804 GFX900"),
    (234800, "- - Carrizo Fiji Stoney Baffin Ellesmere GFX804 GFX900 GFX901"),
    (244200, "Carrizo Fiji Stoney Baffin Ellesmere GFX900 GFX804 GFX901"),
    (248200, "Carrizo Fiji Stoney - Baffin - Ellesmere GFX900 GFX804 GFX901"),
    (252700, "Carrizo Fiji Stoney - Baffin - Ellesmere - GFX900 GFX804 - GFX901 GFX902 GFX903 GFX904 GFX905"),
    (
        258000,
        "Carrizo Fiji Stoney - Baffin - Ellesmere - GFX900 GFX804 - GFX901 GFX902 GFX903 GFX904 GFX905 GFX906 GFX907",
    ),
];
/// The first driver that had these devices.
const FIRST_DRIVERS: [(u32, &str); 6] = [
    (191205, "Dummy"),
    (200406, "Goose Horse Stoney Ellesmere Baffin"),
    (223600, "GFX804 GFX900"),
    (226400, "GFX901"),
    (252700, "GFX902 GFX903 GFX904 GFX905"),
    (258000, "GFX906 GFX907"),
];

pub const CODE_SECTION: &str = ".hsatext";

/// The data that code can hold the address of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Constants,
    Variables,
    Zeroes,
}

impl Area {
    pub const ALL: [Self; 3] = [Self::Constants, Self::Variables, Self::Zeroes];

    pub fn section(self) -> &'static str {
        [".hsadata_readonly_agent", ".hsadata_global_agent", ".hsabss_global_agent"][self as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Relocation {
    /// Of the literal, in the shared code.
    pub offset: u64,
    pub half: Half,
    pub area: Area,
    /// From the area's start.
    pub addend: i64,
}

#[derive(Default)]
pub struct Binary<'a> {
    pub is_64_bit: bool,
    pub device: Device,
    /// The processor's minor version and stepping.
    pub revision: [u32; 2],
    pub driver_version: u32,
    pub compile_options: &'a [u8],
    pub acl_version: &'a [u8],
    pub kernels: Vec<Kernel<'a>>,
    /// The new layout's inner file, from which all below comes.
    pub inner: Option<Nested<'a>>,
    pub shared_code: Span<'a>,
    pub constants: Span<'a>,
    pub variables: Span<'a>,
    pub zeroes_size: u64,
    pub zeroes_alignment: u64,
    /// Eight bytes each, with the value in the second word.
    pub samplers: Span<'a>,
    /// An offset in the constants, and the number of the sampler that is stored there.
    pub sampler_places: Vec<(u64, u64)>,
    pub relocations: Vec<Relocation>,
}

#[derive(Default)]
pub struct Kernel<'a> {
    pub name: &'a [u8],
    pub metadata: Metadata<'a>,
    pub isa_metadata: Span<'a>,
    pub stub: Span<'a>,
    /// An `amd_kernel_code_t`.
    pub setup: Span<'a>,
    pub code: Span<'a>,
}

impl<'a> Binary<'a> {
    /// Device codes change between drivers, so a known `driver_version` reads them better than a guessed one.
    pub fn parse(bytes: &'a [u8], driver_version: Option<u32>) -> Result<Self> {
        let outer = Nested::parse(Span::of_file(bytes))?;
        let is_64_bit = outer.elf.header.is_64_bit;
        let mut binary = Self {
            is_64_bit,
            compile_options: outer.symbol(&[b"__OpenCL_compiler_options"])?.bytes,
            acl_version: outer.symbol(&[b"acl_version_string"])?.bytes,
            ..Self::default()
        };
        let text = outer.section(".text")?;
        let is_old =
            text.is_empty() || outer.symbols_between("__ISA_&__OpenCL_", "_kernel_binary").count() != 0;
        let inner = (!is_old).then(|| Nested::parse(text)).transpose()?;
        for (name, symbol) in outer.symbols_between("__OpenCL_&__OpenCL_", "_kernel_metadata") {
            let metadata = Metadata { span: outer.covered_by(symbol)?, is_64_bit };
            let mut kernel = Kernel { name, metadata, ..Kernel::default() };
            let whole = match &inner {
                Some(inner) => inner.symbol(&[b"&__OpenCL_", name, b"_kernel"])?,
                None => {
                    kernel.isa_metadata = outer.symbol(&[b"__ISA_&__OpenCL_", name, b"_kernel_metadata"])?;
                    outer.symbol(&[b"__ISA_&__OpenCL_", name, b"_kernel_binary"])?
                }
            };
            if !whole.is_empty() {
                let stub_size = if is_old { whole.word(0, "a kernel's stub")?.into() } else { 0 };
                kernel.stub = whole.part(0, stub_size, "a kernel's stub")?;
                let setup_size = whole.word(stub_size + 16, "a kernel's setup")?.into();
                kernel.setup = whole.part(stub_size, setup_size, "a kernel's setup")?;
                kernel.code = whole.from(stub_size + setup_size, "a kernel's code")?;
            }
            binary.kernels.push(kernel);
        }
        let detected = inner.as_ref().map_or(Ok(OLD_LAYOUT_VERSION), |inner| binary.read_inner(inner))?;
        let isa = inner.as_ref().and_then(|inner| isa_version(&inner.elf));
        let code = outer.elf.header.flags;
        binary.device = device(code, driver_version.unwrap_or(detected), isa).ok_or_else(|| {
            outer.span.damage(if is_64_bit { 48 } else { 36 }, format!("the device code {code} is unknown"))
        })?;
        binary.revision = isa.map_or([0, 0], |[_, minor, stepping]| [minor, stepping]);
        let first_driver =
            FIRST_DRIVERS.iter().find(|row| row.1.split(' ').any(|name| name == binary.device.name));
        binary.driver_version = match driver_version {
            _ if is_old => OLD_LAYOUT_VERSION,
            Some(version) => version,
            None => detected.max(first_driver.map_or(0, |row| row.0)),
        };
        binary.inner = inner;
        Ok(binary)
    }

    /// Tells which driver version the file's habits point to.
    fn read_inner(&mut self, inner: &Nested<'a>) -> Result<u32> {
        self.shared_code = inner.section(CODE_SECTION)?;
        self.constants = inner.section(Area::Constants.section())?;
        self.variables = inner.section(Area::Variables.section())?;
        if let Some(zeroes) = inner.elf.section_by_name(Area::Zeroes.section().as_bytes()) {
            (self.zeroes_size, self.zeroes_alignment) = (zeroes.size, zeroes.alignment);
        }
        self.samplers = inner.section(".hsaimage_samplerinit")?;
        let places = inner.relocations(".rela.hsadata_readonly_agent")?.into_iter();
        self.sampler_places =
            places.map(|(relocation, symbol)| (relocation.offset, symbol.value / 8)).collect();
        let area_of = |symbol: &Symbol<'_>| {
            let section = inner.elf.sections.get(symbol.section?)?;
            Area::ALL.into_iter().find(|area| area.section().as_bytes() == section.name)
        };
        let table = inner.section(".rela.hsatext")?;
        for (index, (relocation, symbol)) in (0..).zip(inner.relocations(".rela.hsatext")?) {
            let half = match relocation.kind {
                1 => Half::Low,
                2 => Half::High,
                other => {
                    return Err(table.damage(24 * index, format!("the relocation type {other} is unknown")));
                }
            };
            let area =
                area_of(symbol).ok_or_else(|| table.damage(24 * index, "a relocation leads to no data"))?;
            let addend = relocation.addend.wrapping_add_unsigned(symbol.value);
            self.relocations.push(Relocation { offset: relocation.offset, half, area, addend });
        }
        self.relocations.sort_by_key(|relocation| relocation.offset);

        let note = inner.section(".note")?;
        let has_hint = |kernel: &Kernel<'_>| kernel.metadata.type_hint().is_ok_and(|hint| hint.is_some());
        Ok(if note.len() == 200 && note[197] != 0 {
            203603
        } else if inner.symbols.first().is_some_and(|first| first.name.is_empty())
            || self.kernels.iter().any(has_hint)
        {
            200406
        } else {
            NEW_LAYOUT_VERSION
        })
    }

    /// Where a kernel's part lies in the shared code.
    pub fn offset_of(&self, part: Span<'_>) -> usize {
        part.offset.saturating_sub(self.shared_code.offset)
    }
}

fn device(code: u32, driver_version: u32, isa: Option<[u32; 3]>) -> Option<Device> {
    let later = LATER_DEVICES.iter().rfind(|row| row.0 <= driver_version)?.1;
    let name = FIRST_DEVICES.split(' ').chain(later.split(' ')).nth(code.checked_sub(1)? as usize);
    let listed = name.and_then(Device::by_name);
    let is_third_generation = listed.is_some_and(|device| device.architecture == Some(Architecture::Gcn1_2));
    match isa {
        Some([9, minor, stepping]) if listed.is_none() || is_third_generation => {
            Device::by_name(&format!("GFX90{}", if minor == 0 && stepping < 8 { stepping } else { 0 }))
        }
        Some([7, ..]) if listed.is_none() => Device::by_name("Bonaire"),
        Some([8, ..]) if listed.is_none() => Device::by_name("Iceland"),
        _ => listed,
    }
}

/// A kernel's binary description of its attributes and arguments.
#[derive(Clone, Copy, Default)]
pub struct Metadata<'a> {
    pub span: Span<'a>,
    is_64_bit: bool,
}

pub struct Argument<'a> {
    pub name: &'a [u8],
    pub type_name: &'a [u8],
    /// A vector's length, a resource's number or a structure's size.
    pub count: u32,
    pub type_code: u32,
    pub alignment: u32,
    pub pointee_code: u32,
    pub space: u32,
    /// Zero for what is no pointer.
    pub pointer_use: u32,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub is_pipe: bool,
    pub kind: u32,
    pub is_const: bool,
}

impl<'a> Metadata<'a> {
    const WHAT: &'static str = "a kernel's metadata";

    /// Chooses by the file's class.
    fn either(self, narrow: u64, wide: u64) -> u64 {
        if self.is_64_bit { wide } else { narrow }
    }

    /// The field of `span` that is as wide as an address, and `index` such fields after these offsets.
    fn size_in(self, span: Span<'_>, narrow: u64, wide: u64, index: u64) -> Result<u64> {
        let width = self.either(4, 8);
        // Nothing this large fits a file, and sums of such cannot overflow.
        Ok(span.number(self.either(narrow, wide) + index * width, width, Self::WHAT)?.min(1 << 48))
    }

    fn size(self, narrow: u64, wide: u64) -> Result<u64> {
        self.size_in(self.span, narrow, wide, 0)
    }

    fn triple(self, narrow: u64, wide: u64) -> Result<[u64; 3]> {
        let size = |index| self.size_in(self.span, narrow, wide, index);
        Ok([size(0)?, size(1)?, size(2)?])
    }

    fn has_long_header(self) -> Result<bool> {
        Ok(self.size(0, 0)? >= self.either(164, 272))
    }

    pub fn required_group_size(self) -> Result<[u64; 3]> {
        self.triple(48, 56)
    }

    pub fn group_size_hint(self) -> Result<[u64; 3]> {
        if self.has_long_header()? { self.triple(144, 232) } else { Ok([0; 3]) }
    }

    fn after_strings(self) -> Result<u64> {
        Ok(self.size(0, 0)? + self.size(72, 96)? + self.size(76, 104)? + 2)
    }

    /// The text of `vec_type_hint`, if the file has a place for it.
    pub fn type_hint(self) -> Result<Option<&'a [u8]>> {
        let length = if self.has_long_header()? { self.size(156, 256)? } else { 0 };
        let start = self.after_strings()?;
        // An empty hint is a zero byte before the first entry's size.
        let is_present =
            length != 0 || u64::from(self.span.word(start, Self::WHAT)?) == self.either(64, 88) << 8;
        is_present.then(|| Ok(self.span.part(start, length, Self::WHAT)?.bytes)).transpose()
    }

    pub fn arguments(self) -> Result<Vec<Argument<'a>>> {
        let (count, entry_size) = (self.size(104, 160)?, self.either(64, 88));
        let start = self.after_strings()? + self.type_hint()?.map_or(0, |hint| hint.len() as u64 + 1);
        let entries = self.span.part(start, count * entry_size, "the table of arguments")?;
        let mut next_name = start + (count + 1) * entry_size;
        let mut name = |length: u64| {
            next_name += length + 1;
            self.span.part(next_name - length - 1, length, "an argument's name").map(|name| name.bytes)
        };
        let argument = |index: u64| {
            let entry = entries.part(index * entry_size, entry_size, Self::WHAT)?;
            let word = |narrow: u64| entry.word(narrow + self.either(0, 20), Self::WHAT);
            let [is_volatile, is_restrict, is_pipe, _] = word(52)?.to_le_bytes().map(|byte| byte != 0);
            Ok(Argument {
                name: name(self.size_in(entry, 0, 0, 1)?)?,
                type_name: name(self.size_in(entry, 0, 0, 2)?)?,
                count: word(20)?,
                type_code: word(32)?,
                alignment: word(36)?,
                pointee_code: word(40)?,
                space: word(44)?,
                pointer_use: word(48)?,
                is_volatile,
                is_restrict,
                is_pipe,
                kind: word(56)?,
                is_const: word(60)? != 0,
            })
        };
        (0..count).map(argument).collect()
    }
}
