//! Kernels as users know them: metadata, descriptor and code, put together.

use std::collections::{HashMap, HashSet};

use gfxobj_code_object::constants::{STB_LOCAL, STT_FUNC};
use gfxobj_code_object::{
    CodeObject, ELFOSABI_AMDGPU_MESA3D, ELFOSABI_AMDGPU_PAL, Kernel as Header, Place, Result, Symbol,
};
use gfxobj_descriptor::Descriptor;
use gfxobj_gpu::TargetId;
use gfxobj_metadata::{self as metadata, Document, pal};

use super::extent::Boundaries;
use super::{Extent, MetadataNote, metadata_notes};
use crate::container::{Damage, Entry};

const COMPUTE_STAGE: &str = ".cs";
const MESA_COMPUTE_PGM_RSRC1: u64 = 0xb848;

/// A code object with its symbols and metadata read.
pub struct Program<'data> {
    /// The file.
    pub object: CodeObject<'data>,
    /// `None` for a processor that gfxobj does not know, whose metadata can still be read.
    pub target: Option<TargetId>,
    /// Those of `.symtab`, or of `.dynsym` in a stripped file.
    pub symbols: Vec<Symbol<'data>>,
    /// One document for each note.
    pub metadata: Vec<Document<'data>>,
    /// Notes and descriptors that are damaged. The kernels are described without them.
    pub problems: Vec<String>,
    headers: Vec<Header<'data>>,
    boundaries: Boundaries,
}

/// A kernel or shader. Its [`Program`] gives its descriptor, resources and instructions.
#[derive(Clone, Copy, Debug)]
pub struct Kernel<'a> {
    /// As stored, so perhaps mangled: the metadata's, or else the symbol's.
    pub name: &'a [u8],
    /// What the metadata says of it.
    pub metadata: Option<metadata::Kernel<'a>>,
    /// The descriptor or `amd_kernel_code_t`, with its symbol. PAL's shaders have neither.
    pub header: Option<Header<'a>>,
    /// The first instruction.
    pub entry: Option<Place>,
}

impl Kernel<'_> {
    /// The name as its source has it.
    pub fn demangled_name(&self) -> String {
        String::from_utf8_lossy(&gfxobj_demangle::demangle(self.name)).into_owned()
    }
}

impl<'data> Program<'data> {
    /// Reads a bare code object.
    pub fn parse(bytes: &'data [u8]) -> Result<Self> {
        Self::new(CodeObject::parse(bytes)?)
    }

    /// Reads an entry of a container. The error names the file, and the entry's place in it.
    pub fn of(entry: &'data Entry) -> std::result::Result<Self, Damage> {
        Self::parse(entry.bytes()).map_err(|error| entry.damage(error))
    }

    /// Reads the symbols, the metadata and the kernels' headers.
    pub fn new(object: CodeObject<'data>) -> Result<Self> {
        let symbols = object.symbols()?;
        let (mut documents, mut headers, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        for note in metadata_notes(&object) {
            match note.map(MetadataNote::document) {
                Ok(Some(Ok(document))) => documents.push(document),
                Ok(Some(Err(error))) => problems.push(error.to_string()),
                Err(error) => problems.push(error.to_string()),
                Ok(None) => {}
            }
        }

        let described = documents.iter().flat_map(|document| metadata::kernel_symbols(document.root()));
        let mut oddly_named: HashSet<&[u8]> = described.filter(|name| !name.ends_with(b".kd")).collect();
        // Some assembly names its code as the `.symbol`, and still has a descriptor beside it.
        if !oddly_named.is_empty() {
            symbols
                .iter()
                .filter_map(|symbol| symbol.name.strip_suffix(b".kd"))
                .for_each(|name| _ = oddly_named.remove(name));
        }
        let is_header = |symbol: &Symbol<'_>| {
            symbol.is_kernel_header() || symbol.kind != STT_FUNC && oddly_named.contains(symbol.name)
        };
        for header in object.kernels_where(&symbols, is_header) {
            match header {
                Ok(header) => headers.push(header),
                Err(error) => problems.push(error.to_string()),
            }
        }
        let shaders = shader_symbols(&object, &symbols).filter_map(|symbol| object.place_of(symbol));
        let boundaries = Boundaries::new(
            &object,
            &symbols,
            headers.iter().filter_map(|header| header.entry).chain(shaders),
        );
        Ok(Self {
            target: object.target().ok(),
            object,
            symbols,
            metadata: documents,
            problems,
            headers,
            boundaries,
        })
    }

    /// How many kernels there are, without reading more than the start of the metadata where that tells.
    pub fn count_kernels(object: CodeObject<'data>) -> std::result::Result<usize, String> {
        let mut count = 0;
        for note in metadata_notes(&object) {
            if let MetadataNote::MessagePack(bytes) = note.map_err(|error| error.to_string())? {
                count += metadata::kernel_count(bytes).map_err(|error| error.to_string())?;
            }
        }
        if count != 0 {
            return Ok(count);
        }
        let program = Self::new(object).map_err(|error| error.to_string())?;
        program.problems.first().cloned().map_or_else(|| Ok(program.kernels().len()), Err)
    }

    /// Those of the metadata in its order, then any that have only a descriptor.
    pub fn kernels(&self) -> Vec<Kernel<'_>> {
        let by_name: HashMap<&[u8], usize> = self.headers.iter().map(|header| header.name).zip(0..).collect();
        let mut is_described = vec![false; self.headers.len()];
        let mut kernels = Vec::with_capacity(self.headers.len());
        for described in self.metadata.iter().flat_map(|document| metadata::kernels(document.root())) {
            let symbol = described
                .symbol
                .map(|name| name.strip_suffix(b".kd").or(name.strip_suffix(b"@kd")).unwrap_or(name));
            let index = [symbol, described.name].into_iter().find_map(|name| by_name.get(name?).copied());
            let header = index.inspect(|&index| is_described[index] = true).map(|index| self.headers[index]);
            let name = described.name.or(symbol).unwrap_or_default();
            kernels.push(Kernel {
                name,
                metadata: Some(described),
                header,
                entry: header.and_then(|header| header.entry),
            });
        }
        let undescribed = self.headers.iter().zip(is_described).filter(|(_, is_described)| !is_described);
        kernels.extend(undescribed.map(|(header, _)| Kernel {
            name: header.name,
            metadata: None,
            header: Some(*header),
            entry: header.entry,
        }));
        if kernels.is_empty() { self.shaders() } else { kernels }
    }

    /// Graphics drivers start plain functions, which PAL's metadata may describe.
    fn shaders(&self) -> Vec<Kernel<'_>> {
        let described = self.stages().filter_map(|mut shader| {
            let lds = &mut shader.kernel.group_segment_fixed_size;
            *lds = lds.or_else(|| (shader.stage == COMPUTE_STAGE).then(|| self.lds_in_registers())?);
            Some((shader.kernel.name?, shader.kernel))
        });
        let described: HashMap<_, _> = described.collect();
        let functions = self.symbols.iter().filter(|symbol| described.contains_key(symbol.name));
        let mut functions: Vec<_> = functions.collect();
        if functions.is_empty() {
            functions.extend(shader_symbols(&self.object, &self.symbols));
        }
        let shader = |symbol: &Symbol<'data>| Kernel {
            name: symbol.name,
            metadata: described.get(symbol.name).copied(),
            header: None,
            entry: self.object.place_of(symbol),
        };
        functions.into_iter().map(shader).collect()
    }

    fn stages(&self) -> impl Iterator<Item = pal::Shader<'_>> {
        self.metadata.iter().flat_map(|document| pal::shaders(document.root()))
    }

    /// PAL's older metadata has a compute shader's LDS only in blocks, in a register.
    fn lds_in_registers(&self) -> Option<u32> {
        let blocks = self.metadata.iter().find_map(|document| pal::compute_lds_blocks(document.root()))?;
        Some(blocks * self.target?.processor.lds_block_bytes())
    }

    /// Whether it is a shader that a driver may add an epilogue to.
    pub(super) fn is_graphics_stage(&self, kernel: &Kernel<'_>) -> bool {
        if kernel.header.is_some() {
            return false;
        }
        let is_own = |shader: pal::Shader<'_>| {
            shader.stage == COMPUTE_STAGE && shader.kernel.name == Some(kernel.name)
        };
        let mesa =
            self.object.section_by_name(b".AMDGPU.config").and_then(|it| self.object.contents(it).ok());
        let mut mesa_registers = pal::register_pairs(mesa.unwrap_or_default());
        !self.stages().any(is_own) && !mesa_registers.any(|(at, _)| at == MESA_COMPUTE_PGM_RSRC1)
    }

    /// The descriptors and `amd_kernel_code_t` headers, in the order of their symbols.
    pub fn headers(&self) -> &[Header<'data>] {
        &self.headers
    }

    /// A kernel's descriptor, or the same fields of its `amd_kernel_code_t`.
    pub fn descriptor(&self, kernel: &Kernel<'_>) -> Option<Descriptor> {
        Some(kernel.header?.descriptor(self.target?.processor))
    }

    /// All the code of the kernel or function that starts at a place.
    pub fn extent(&self, start: Place) -> Option<Extent<'data>> {
        self.boundaries.extent(&self.object, start)
    }
}

fn shader_symbols<'a, 'data>(
    object: &CodeObject<'_>,
    symbols: &'a [Symbol<'data>],
) -> impl Iterator<Item = &'a Symbol<'data>> + use<'a, 'data> {
    let is_graphics = [ELFOSABI_AMDGPU_PAL, ELFOSABI_AMDGPU_MESA3D].contains(&object.header.os_abi);
    let symbols = if is_graphics { symbols } else { &[] };
    symbols
        .iter()
        .filter(|symbol| symbol.kind == STT_FUNC && symbol.binding != STB_LOCAL && symbol.section.is_some())
}
