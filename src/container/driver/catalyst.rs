//! AMD Catalyst's OpenCL 1.2 binaries: an ELF file that holds one more for each kernel.

use gfxobj_code_object::Result;
use gfxobj_code_object::constants::PT_NOTE;
use gfxobj_gpu::Device;

use super::{Nested, Span, words};

/// Each with its machine in the outer file, and in a kernel's table of encodings.
#[rustfmt::skip]
const DEVICES: [(&str, u16, u32); 19] = [
    ("Tahiti", 0x3fd, 0x1a), ("Pitcairn", 0x3fe, 0x1b), ("CapeVerde", 0x3ff, 0x1c), ("Oland", 0x402, 0x20),
    ("Bonaire", 0x403, 0x21), ("Spectre", 0x404, 0x22), ("Spooky", 0x405, 0x23), ("Kalindi", 0x406, 0x24),
    ("Hainan", 0x407, 0x25), ("Hawaii", 0x408, 0x27), ("Iceland", 0x409, 0x29), ("Tonga", 0x40a, 0x2a),
    ("Mullins", 0x40b, 0x2b), ("Fiji", 0x40c, 0x2d), ("Carrizo", 0x40d, 0x2e), ("Ellesmere", 0x40e, 0x2f),
    ("Baffin", 0x40f, 0x2c), ("Dummy", 0x411, 0x31), ("GFX804", 0x412, 0x32),
];
const PT_ENCODINGS: u32 = 0x7000_0002;
const NOTE_HEADER_SIZE: u64 = 20;

pub const PROGRAM_INFO_NOTE: u32 = 1;
pub const SCRATCH_NOTE: u32 = 13;
/// Addresses in the program information.
pub const RSRC2: u32 = gfxobj_metadata::pal::COMPUTE_PGM_RSRC2 as u32;
pub const VGPR_COUNT: u32 = 0x8000_1041;
pub const SGPR_COUNT: u32 = 0x8000_1042;
pub const FLOAT_MODE: u32 = 0x8000_1043;
pub const IEEE_MODE: u32 = 0x8000_1044;
pub const LDS_SIZE: u32 = 0x8000_0082;
/// The count of SGPRs leaves out VCC.
pub const UNCOUNTED_SGPRS: u32 = 2;
/// The metadata line with the size of the LDS.
pub const LDS_KEY: &str = "memory:hwlocal";

pub struct Binary<'a> {
    pub is_64_bit: bool,
    pub device: Device,
    pub compile_options: &'a [u8],
    pub driver_info: &'a [u8],
    pub global_data: Span<'a>,
    pub kernels: Vec<Kernel<'a>>,
}

#[derive(Default)]
pub struct Kernel<'a> {
    pub name: &'a [u8],
    /// Lines such as `;memory:hwlocal:64`.
    pub metadata: Span<'a>,
    pub header: Span<'a>,
    /// Its own ELF file.
    pub file: Span<'a>,
    /// Five words for each device: its code, a type, an offset and a size in `file`, and flags.
    pub encodings: Span<'a>,
    pub code: Span<'a>,
    pub data: Span<'a>,
    /// The CAL notes: each one's type and contents.
    pub notes: Vec<(u32, Span<'a>)>,
}

impl<'a> Binary<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let outer = Nested::parse(Span::of_file(bytes))?;
        let machine = outer.elf.header.machine.0;
        let known = DEVICES.iter().find(|row| row.1 == machine);
        let (device, encoding) = known
            .and_then(|row| Some((Device::by_name(row.0)?, row.2)))
            .ok_or_else(|| outer.span.damage(18, format!("the machine {machine:#x} is no GCN device")))?;
        let options = outer.symbol(&[b"__OpenCL_compile_options"])?;
        let comment = outer.section(".comment")?;
        let after_options = options.range().end.saturating_sub(comment.offset);
        let mut global_data = outer.symbol(&[b"__OpenCL_0_global"])?;
        if global_data.is_empty() {
            global_data = outer.symbol(&[b"__OpenCL_2_global"])?;
        }
        let kernel = |(name, metadata)| {
            let mut kernel = Kernel {
                name,
                metadata: outer.covered_by(metadata)?,
                header: outer.symbol(&[b"__OpenCL_", name, b"_header"])?,
                file: outer.symbol(&[b"__OpenCL_", name, b"_kernel"])?,
                ..Kernel::default()
            };
            if !kernel.file.is_empty() {
                kernel.read_file(encoding)?;
            }
            Ok(kernel)
        };
        Ok(Self {
            is_64_bit: outer.elf.header.is_64_bit,
            device,
            compile_options: options.bytes,
            driver_info: comment.bytes.get(after_options..).unwrap_or_default(),
            global_data,
            kernels: outer.symbols_between("__OpenCL_", "_metadata").map(kernel).collect::<Result<_>>()?,
        })
    }
}

impl<'a> Kernel<'a> {
    fn read_file(&mut self, machine: u32) -> Result<()> {
        let inner = Nested::without_symbols(self.file)?;
        let segments = inner.checked(inner.elf.segments())?;
        let table = segments.iter().find(|segment| segment.kind.0 == PT_ENCODINGS);
        let table = table.ok_or_else(|| self.file.damage(0, "a kernel has no table of encodings"))?;
        let table = self.file.part(table.offset, table.file_size, "the table of encodings")?;
        self.encodings = table;
        let entries = words(&table);
        let Some(&[_, _, offset, size, _]) = entries.as_chunks().0.iter().find(|entry| entry[0] == machine)
        else {
            return Err(table.damage(0, "a kernel has no encoding for the file's device"));
        };
        let encoding = u64::from(offset)..u64::from(offset) + u64::from(size);
        let is_inside =
            |offset: u64, size: u64| offset >= encoding.start && offset.saturating_add(size) <= encoding.end;
        let section = |name: &[u8]| {
            let mut sections = inner.elf.sections.iter();
            let found =
                sections.find(|section| section.name == name && is_inside(section.offset, section.size));
            found.map_or(Ok(Span::default()), |section| inner.contents(section))
        };
        (self.code, self.data) = (section(b".text")?, section(b".data")?);
        for segment in &segments {
            if segment.kind == PT_NOTE && is_inside(segment.offset, segment.file_size) {
                let mut rest = self.file.part(segment.offset, segment.file_size, "the CAL notes")?;
                while !rest.is_empty() {
                    let size = rest.word(4, "a CAL note")?.into();
                    self.notes.push((
                        rest.word(8, "a CAL note")?,
                        rest.part(NOTE_HEADER_SIZE, size, "a CAL note")?,
                    ));
                    rest = rest.from(NOTE_HEADER_SIZE + size, "a CAL note")?;
                }
            }
        }
        Ok(())
    }

    /// The words of the last note of a type.
    pub fn note(&self, kind: u32) -> Vec<u32> {
        self.notes.iter().rfind(|note| note.0 == kind).map(|note| words(&note.1)).unwrap_or_default()
    }

    /// The program information, by address.
    pub fn settings(&self) -> std::collections::HashMap<u32, u32> {
        self.note(PROGRAM_INFO_NOTE).as_chunks().0.iter().map(|&[address, value]| (address, value)).collect()
    }

    /// What follows `;key:` on each metadata line that starts so.
    pub fn lines(&self, key: &str) -> impl DoubleEndedIterator<Item = &'a [u8]> {
        let lines = self.metadata.bytes.split(|&byte| byte == b'\n');
        lines
            .filter_map(move |line| line.strip_prefix(b";")?.strip_prefix(key.as_bytes())?.strip_prefix(b":"))
    }

    /// The number on the last line with this key.
    pub fn number(&self, key: &str) -> Option<u32> {
        str::from_utf8(self.lines(key).next_back()?).ok()?.trim().parse().ok()
    }

    /// In bytes, for each work-item.
    pub fn scratch_size(&self) -> u32 {
        self.note(SCRATCH_NOTE).first().map_or(0, |words| words.wrapping_mul(4))
    }
}
