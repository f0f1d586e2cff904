//! Mesa's GalliumCompute binaries: a packed list of kernels, then sections, one of which is an ELF file.

use gfxobj_code_object::Result;

use super::{Half, Nested, Span, words};

/// The type of the section that holds the ELF file, before Mesa 17 and since.
const OLD_TEXT: u32 = 0;
const NEW_TEXT: u32 = 2;
pub const SCRATCH_SYMBOLS: [(&[u8], Half); 2] =
    [(b"SCRATCH_RSRC_DWORD0", Half::Low), (b"SCRATCH_RSRC_DWORD1", Half::High)];

pub struct Binary<'a> {
    pub is_from_mesa_17: bool,
    pub file: Nested<'a>,
    pub code: Span<'a>,
    pub constants: Span<'a>,
    pub kernels: Vec<Kernel<'a>>,
    /// The literals that take the scratch buffer's address.
    pub scratch_relocations: Vec<(u64, Half)>,
}

pub struct Kernel<'a> {
    pub name: &'a [u8],
    /// In the code.
    pub offset: u32,
    /// Where the file keeps `offset`.
    pub offset_field: usize,
    /// Type, size, size and alignment on the GPU, whether it is sign-extended, and meaning.
    pub arguments: Vec<[u32; 6]>,
    /// Addresses and values: RSRC1, RSRC2, scratch, and from LLVM 3.9 on the spilled SGPRs and VGPRs.
    pub settings: Vec<[u32; 2]>,
}

/// The format has no magic number. This asks for a plausible first kernel, and an ELF file further on.
pub(super) fn resembles(bytes: &[u8]) -> bool {
    let &[count, length] = words(bytes.get(..8).unwrap_or_default()).as_slice() else { return false };
    let name = bytes.get(8..).and_then(|rest| rest.get(..length as usize)).unwrap_or_default();
    let has_kernel =
        (1..1 << 16).contains(&count) && !name.is_empty() && name.iter().all(u8::is_ascii_graphic);
    match count {
        0 => bytes.get(28..32) == Some(b"\x7fELF"),
        _ => has_kernel && memchr::memmem::find(bytes, b"\x7fELF").is_some(),
    }
}

struct Stream<'a>(Span<'a>);

impl<'a> Stream<'a> {
    fn take(&mut self, size: u64, what: &str) -> Result<Span<'a>> {
        let part = self.0.part(0, size, what)?;
        self.0 = self.0.from(size, what)?;
        Ok(part)
    }

    fn word(&mut self, what: &str) -> Result<u32> {
        self.take(4, what)?.word(0, what)
    }

    fn kernel(&mut self) -> Result<Kernel<'a>> {
        let length = self.word("the list of kernels")?;
        let name = self.take(length.into(), "a kernel's name")?.bytes;
        self.word("a kernel")?;
        let (offset_field, offset) = (self.0.offset, self.word("a kernel")?);
        let count = self.word("a kernel")?;
        let arguments = words(&self.take(24 * u64::from(count), "a kernel's list of arguments")?);
        Ok(Kernel {
            name,
            offset,
            offset_field,
            arguments: arguments.as_chunks().0.to_vec(),
            settings: Vec::new(),
        })
    }

    /// The type and contents of the section with the ELF file.
    fn text_section(&mut self) -> Result<(u32, Span<'a>)> {
        let start = self.0;
        for _ in 0..self.word("the list of sections")? {
            let header = self.take(20, "a section's header")?;
            let (kind, size) = (header.word(4, "a section")?, header.word(8, "a section")?);
            let contents = self.take(size.into(), "a section")?;
            if [OLD_TEXT, NEW_TEXT].contains(&kind) {
                return Ok((kind, contents));
            }
        }
        Err(start.damage(0, "no section holds code"))
    }
}

impl<'a> Binary<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut stream = Stream(Span::of_file(bytes));
        let count = stream.word("the list of kernels")?;
        let mut kernels = (0..count).map(|_| stream.kernel()).collect::<Result<Vec<_>>>()?;
        let (kind, contents) = stream.text_section()?;
        let file = Nested::parse(contents)?;
        let (code, configuration) = (file.section(".text")?, file.section(".AMDGPU.config")?);
        let size = if configuration.len() == 40 * kernels.len() { 40 } else { 24 };
        for (index, kernel) in (0..).zip(&mut kernels) {
            let name = kernel.name.escape_ascii();
            let place = if configuration.is_empty() { contents.part(0, 0, "")? } else { configuration };
            let settings = place.part(index * size, size, format_args!("the configuration of '{name}'"))?;
            kernel.settings = words(&settings).as_chunks().0.to_vec();
            if kernel.offset as usize > code.len() {
                let cause = format!("the kernel '{name}' starts at {:#x}, past the code", kernel.offset);
                return Err(Span::of_file(bytes).damage(kernel.offset_field as u64, cause));
            }
        }
        let scratch_relocations = (file.relocations(".rel.text")?.into_iter())
            .filter_map(|(relocation, symbol)| {
                Some((relocation.offset, SCRATCH_SYMBOLS.iter().find(|known| known.0 == symbol.name)?.1))
            })
            .collect();
        let constants = file.section(".rodata")?;
        Ok(Self { is_from_mesa_17: kind == NEW_TEXT, file, code, constants, kernels, scratch_relocations })
    }

    /// Whether the kernels start with an `amd_kernel_code_t`, as from LLVM 4 on.
    pub fn has_kernel_headers(&self) -> bool {
        let has_header = |kernel: &Kernel<'_>| {
            let header = self.code.part(kernel.offset.into(), 256, "");
            header.is_ok_and(|header| header.word(0, "") == Ok(1) && header.number(16, 8, "") == Ok(256))
        };
        !self.kernels.is_empty() && self.kernels.iter().all(has_header)
    }
}

impl Kernel<'_> {
    pub fn setting(&self, index: usize) -> u32 {
        self.settings.get(index).map_or(0, |pair| pair[1])
    }

    /// In bytes, for each work-item.
    pub fn scratch_size(&self) -> u32 {
        16 * (self.setting(2) >> 12)
    }
}
