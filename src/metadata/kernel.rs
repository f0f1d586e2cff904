//! Kernels and their arguments as types, the same for code object v2 to v6.

use crate::document::leading_array;
use crate::{Document, Error, Items, Value};

/// What the metadata says of a kernel. A field that is absent or of the wrong type is `None`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kernel<'a> {
    /// As stored, so perhaps mangled.
    pub name: Option<&'a [u8]>,
    /// The symbol of the descriptor: `NAME.kd`, or `NAME@kd` in v2, where no such symbol exists.
    pub symbol: Option<&'a [u8]>,
    /// As in `OpenCL C`.
    pub language: Option<&'a str>,
    /// 32 or 64.
    pub wavefront_size: Option<u32>,
    /// The scalar registers that a wave uses.
    pub sgpr_count: Option<u32>,
    /// Includes the AGPRs where both share one register file.
    pub vgpr_count: Option<u32>,
    /// The accumulation registers that a work-item uses.
    pub agpr_count: Option<u32>,
    /// How many stores of scalar registers were made to free them.
    pub sgpr_spill_count: Option<u32>,
    /// How many stores of vector registers were made to free them.
    pub vgpr_spill_count: Option<u32>,
    /// LDS bytes for each workgroup.
    pub group_segment_fixed_size: Option<u32>,
    /// Scratch bytes for each work-item.
    pub private_segment_fixed_size: Option<u32>,
    /// The arguments, in bytes.
    pub kernarg_segment_size: Option<u32>,
    /// In bytes.
    pub kernarg_segment_align: Option<u32>,
    /// The most work-items that a workgroup may have.
    pub max_flat_workgroup_size: Option<u32>,
    /// The one size that a workgroup must have.
    pub reqd_workgroup_size: Option<[u32; 3]>,
    /// Whether the stack may outgrow the private segment's size.
    pub uses_dynamic_stack: bool,
    /// Whether a workgroup may span two compute units.
    pub workgroup_processor_mode: Option<bool>,
    pub(crate) arguments: Items<'a>,
}

/// One argument of a kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Argument<'a> {
    /// As in the source.
    pub name: Option<&'a str>,
    /// As in the source.
    pub type_name: Option<&'a str>,
    /// In the kernarg segment. v2 gives alignments, from which it is worked out.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
    /// As in `global_buffer`, or `GlobalBuffer` in v2.
    pub value_kind: Option<&'a str>,
    /// What a pointer points into, such as `global`.
    pub address_space: Option<&'a str>,
    /// As declared, such as `read_only`.
    pub access: Option<&'a str>,
    /// As the compiler found it to be.
    pub actual_access: Option<&'a str>,
    /// Whether it is declared `const`.
    pub is_const: bool,
    /// Whether it is declared `restrict`.
    pub is_restrict: bool,
    /// Whether it is declared `volatile`.
    pub is_volatile: bool,
}

const KERNELS_KEY: &str = "amdhsa.kernels";

/// The kernels that a document describes.
pub fn kernels(root: Value<'_>) -> impl ExactSizeIterator<Item = Kernel<'_>> {
    let list = root.get(KERNELS_KEY).or_else(|| root.get("Kernels"));
    list.map(Value::items).unwrap_or_default().map(|map| {
        let mut kernel = Kernel::default();
        kernel.read(map);
        kernel
    })
}

/// The kernels' `.symbol`s alone, which is quicker than [`kernels`].
pub fn kernel_symbols(root: Value<'_>) -> impl Iterator<Item = &[u8]> {
    root.get(KERNELS_KEY)
        .into_iter()
        .flat_map(Value::items)
        .filter_map(|kernel| kernel.get(".symbol")?.as_bytes())
}

/// The number of kernels in a MessagePack note. In LLVM's order of keys this reads only its first bytes.
pub fn kernel_count(note: &[u8]) -> Result<usize, Error> {
    match leading_array(note) {
        Some((key, count)) if key == KERNELS_KEY.as_bytes() => Ok(count),
        _ => Ok(kernels(Document::parse(note)?.root()).len()),
    }
}

fn small(value: Value<'_>) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

impl<'a> Kernel<'a> {
    /// In their order, the hidden ones included.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = Argument<'a>> + use<'a> {
        let mut end = 0;
        self.arguments.map(move |map| {
            let argument = Argument::read(map, end);
            end = argument.offset.saturating_add(argument.size);
            argument
        })
    }

    fn read(&mut self, map: Value<'a>) {
        for (key, value) in map.entries() {
            match key.as_bytes().unwrap_or_default() {
                b".name" | b"Name" => self.name = value.as_bytes(),
                b".symbol" | b"SymbolName" => self.symbol = value.as_bytes(),
                b".language" | b"Language" => self.language = value.as_str(),
                b".args" | b"Args" => self.arguments = value.items(),
                b".wavefront_size" | b"WavefrontSize" => self.wavefront_size = small(value),
                b".sgpr_count" | b"NumSGPRs" => self.sgpr_count = small(value),
                b".vgpr_count" | b"NumVGPRs" => self.vgpr_count = small(value),
                b".agpr_count" => self.agpr_count = small(value),
                b".sgpr_spill_count" | b"NumSpilledSGPRs" => self.sgpr_spill_count = small(value),
                b".vgpr_spill_count" | b"NumSpilledVGPRs" => self.vgpr_spill_count = small(value),
                b".group_segment_fixed_size" | b"GroupSegmentFixedSize" => {
                    self.group_segment_fixed_size = small(value)
                }
                b".private_segment_fixed_size" | b"PrivateSegmentFixedSize" => {
                    self.private_segment_fixed_size = small(value);
                }
                b".kernarg_segment_size" | b"KernargSegmentSize" => self.kernarg_segment_size = small(value),
                b".kernarg_segment_align" | b"KernargSegmentAlign" => {
                    self.kernarg_segment_align = small(value)
                }
                b".max_flat_workgroup_size" | b"MaxFlatWorkGroupSize" => {
                    self.max_flat_workgroup_size = small(value)
                }
                b".reqd_workgroup_size" | b"ReqdWorkGroupSize" => {
                    self.reqd_workgroup_size = dimensions(value)
                }
                b".uses_dynamic_stack" | b"IsDynamicCallStack" => {
                    self.uses_dynamic_stack = value.as_bool() == Some(true)
                }
                b".workgroup_processor_mode" => self.workgroup_processor_mode = value.as_bool(),
                b"Attrs" | b"CodeProps" => self.read(value),
                _ => {}
            }
        }
    }
}

/// Zeros stand for no requirement.
pub(crate) fn dimensions(list: Value<'_>) -> Option<[u32; 3]> {
    let mut sizes = list.items().map(|size| small(size).filter(|size| *size != 0));
    Some([sizes.next()??, sizes.next()??, sizes.next()??])
}

impl<'a> Argument<'a> {
    fn read(map: Value<'a>, previous_end: u64) -> Self {
        let mut argument = Self { offset: previous_end, ..Self::default() };
        for (key, value) in map.entries() {
            let (number, is_set) = (value.as_u64().unwrap_or_default(), value.as_bool() == Some(true));
            match key.as_bytes().unwrap_or_default() {
                b".name" | b"Name" => argument.name = value.as_str(),
                b".type_name" | b"TypeName" => argument.type_name = value.as_str(),
                b".offset" => argument.offset = number,
                b"Align" => {
                    argument.offset = previous_end.checked_next_multiple_of(number).unwrap_or(previous_end)
                }
                b".size" | b"Size" => argument.size = number,
                b".value_kind" | b"ValueKind" => argument.value_kind = value.as_str(),
                b".address_space" | b"AddrSpaceQual" => argument.address_space = value.as_str(),
                b".access" | b"AccQual" => argument.access = value.as_str(),
                b".actual_access" | b"ActualAccQual" => argument.actual_access = value.as_str(),
                b".is_const" | b"IsConst" => argument.is_const = is_set,
                b".is_restrict" | b"IsRestrict" => argument.is_restrict = is_set,
                b".is_volatile" | b"IsVolatile" => argument.is_volatile = is_set,
                _ => {}
            }
        }
        argument
    }

    /// Whether the runtime fills it in, not the caller.
    pub fn is_hidden(&self) -> bool {
        self.value_kind.is_some_and(|kind| kind.starts_with("hidden_") || kind.starts_with("Hidden"))
    }
}
