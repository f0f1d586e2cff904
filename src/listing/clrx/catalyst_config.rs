//! A Catalyst kernel's configuration, from its metadata and its notes.

use std::collections::{BTreeMap, HashMap, HashSet};

use gfxobj_code_object::Result;

use super::arguments::{known_type, put_argument, qualifiers, vector};
use super::kernel_code::{Registers, field};
use super::page::Page;
use crate::container::driver::catalyst::{self, Binary, Kernel};

const USER_DATA_CLASSES: &str = "imm_resource imm_sampler imm_const_buffer imm_vertex_buffer imm_uav \
    imm_alu_float_const imm_alu_bool32_const imm_gds_counter_range imm_gds_memory_range imm_gws_base \
    imm_work_item_range imm_work_group_range imm_dispatch_id imm_scratch_buffer imm_heap_buffer imm_kernel_arg \
    sub_ptr_fetch_shader ptr_resource_table ptr_internal_resource_table ptr_sampler_table ptr_const_buffer_table \
    ptr_vertex_buffer_table ptr_so_buffer_table ptr_uav_table ptr_internal_global_table ptr_extended_user_data \
    ptr_indirect_resource ptr_indirect_internal_resource ptr_indirect_uav imm_context_base imm_lds_esgs_size \
    imm_global_offset imm_generic_user_data";

/// Addresses in the program information.
const USER_DATA_COUNT: u32 = 0x8000_1000;
const USED_RESOURCES: u32 = 0x8000_001f;
const USED_UAVS: u32 = 0x8000_1843;
const MOST_USER_DATA: u32 = 16;
const MOST_SAMPLERS: u32 = 1024;

const CONDITIONAL_OUTPUT_NOTE: u32 = 4;
const EARLY_EXIT_NOTE: u32 = 8;
const CONSTANT_BUFFERS_NOTE: u32 = 10;

/// The drivers from which constant buffers have no size, and from which they are UAVs.
const DRIVER_WITHOUT_BUFFER_SIZES: u32 = 112402;
const DRIVER_WITH_CONSTANT_UAVS: u32 = 134805;

struct Configuration<'a> {
    kernel: &'a Kernel<'a>,
    settings: HashMap<u32, u32>,
    driver: u32,
}

/// The parts of a metadata line.
struct Fields<'a>(Vec<&'a [u8]>);

impl<'a> Fields<'a> {
    fn of(line: &'a [u8]) -> Self {
        Self(line.split(|&byte| byte == b':').collect())
    }

    fn text(&self, index: usize) -> &'a [u8] {
        self.0.get(index).copied().unwrap_or_default()
    }

    fn number(&self, index: usize) -> u32 {
        str::from_utf8(self.text(index)).ok().and_then(|text| text.parse().ok()).unwrap_or(0)
    }
}

/// From `AMD-APP (1348.5)`.
fn driver_version(info: &[u8]) -> Option<u32> {
    let text = String::from_utf8_lossy(info);
    let mut numbers =
        text.split_once("AMD-APP (")?.1.split(['.', ')']).map(|number| number.parse::<u32>().ok());
    numbers.next()??.checked_mul(100)?.checked_add(numbers.next()??)
}

pub fn put(page: &mut Page<'_>, binary: &Binary<'_>, kernel: &Kernel<'_>) -> Result<()> {
    let driver = driver_version(binary.driver_info).unwrap_or(u32::MAX);
    let configuration = Configuration { kernel, settings: kernel.settings(), driver };
    say!(page, 4, ".config");
    configuration.put_settings(page);
    configuration.put_arguments(page)?;
    configuration.put_samplers(page)
}

impl Configuration<'_> {
    fn setting(&self, address: u32) -> u32 {
        self.settings.get(&address).copied().unwrap_or(0)
    }

    fn uses_resource(&self, bit: u32) -> bool {
        self.setting(USED_RESOURCES).checked_shr(bit).is_some_and(|bits| bits & 1 != 0)
    }

    fn put_settings(&self, page: &mut Page<'_>) {
        let (kernel, registers) = (self.kernel, Registers(0, self.setting(catalyst::RSRC2)));
        page.flag(
            8,
            self.settings.contains_key(&catalyst::RSRC2),
            format_args!(".dims {}", registers.dimensions(false)),
        );
        if let Some(sizes) = kernel.lines("cws").next_back().map(Fields::of) {
            page.triple(".cws", [0, 1, 2].map(|index| sizes.number(index).into()));
        }
        say!(page, 8, ".sgprsnum {}", self.setting(catalyst::SGPR_COUNT));
        say!(page, 8, ".vgprsnum {}", self.setting(catalyst::VGPR_COUNT));
        page.nonzero(".hwregion", kernel.number("memory:hwregion").unwrap_or(0));
        page.nonzero(".hwlocal", kernel.number(catalyst::LDS_KEY).unwrap_or(0));
        say!(page, 8, ".floatmode {:#04x}", self.setting(catalyst::FLOAT_MODE));
        page.nonzero(".scratchbuffer", kernel.scratch_size());
        let has_constant_uavs = self.driver >= DRIVER_WITH_CONSTANT_UAVS;
        let uav = kernel.number("uavid").map_or(0, |id| if has_constant_uavs { id } else { 9 });
        say!(page, 8, ".uavid {}", if self.uses_resource(uav) { 0 } else { uav });
        for key in ["memory:uavprivate", "printfid", "privateid", "cbid"] {
            if let Some(value) = kernel.number(key) {
                say!(page, 8, ".{} {value}", key.trim_start_matches("memory:"));
            }
        }
        for (directive, note) in [(".earlyexit", EARLY_EXIT_NOTE), (".condout", CONDITIONAL_OUTPUT_NOTE)] {
            say!(page, 8, "{directive} {}", kernel.note(note).first().unwrap_or(&0));
        }
        say!(page, 8, ".pgmrsrc2 {:#010x}", registers.1);
        page.flag(8, self.setting(catalyst::IEEE_MODE) != 0, ".ieeemode");
        page.flag(8, registers.has_group_size(), ".tgsize");
        page.flag(8, field(&kernel.header, 16, 4) & 2 != 0, ".useprintf");
        page.flag(8, has_constant_uavs && self.uses_resource(10), ".useconstdata");
        registers.put_exceptions(page, ".");
        for index in 0..self.setting(USER_DATA_COUNT).min(MOST_USER_DATA) {
            let [class, slot, first, count] =
                [1, 2, 3, 4].map(|part| self.setting(USER_DATA_COUNT + 4 * index + part));
            let class = USER_DATA_CLASSES.split(' ').nth(class as usize).unwrap_or("unknown");
            say!(page, 8, ".userdata {class}, {slot}, {first}, {count}");
        }
    }

    fn put_arguments(&self, page: &mut Page<'_>) -> Result<()> {
        let kernel = self.kernel;
        let mut type_names = HashMap::new();
        for line in kernel.lines("reflection") {
            type_names.insert(Fields::of(line).number(0), line.splitn(2, |&byte| byte == b':').nth(1));
        }
        let constants: HashSet<u32> =
            kernel.lines("constarg").map(|line| Fields::of(line).number(0)).collect();
        let samplers: HashSet<&[u8]> = kernel.lines("sampler").map(|line| Fields::of(line).text(0)).collect();
        let (mut index, mut written_images, mut offset) = (0, 0, 0);
        for line in kernel.metadata.split(|&byte| byte == b'\n') {
            let (fields, start) = (Fields::of(line), offset);
            offset += line.len() as u64 + 1;
            let type_name = type_names.get(&index).copied().flatten().unwrap_or_default();
            let rest = match fields.text(0) {
                b";value" if samplers.contains(fields.text(1)) => Some("sampler".to_owned()),
                b";value" => value(&fields),
                b";image" => self.image(&fields, &mut written_images),
                b";counter" => Some(format!("counter{}, {}", fields.number(2), fields.number(3))),
                b";pointer" => self.pointer(&fields, type_name, constants.contains(&index)),
                _ => continue,
            };
            let unreadable = || format!("the argument '{}' cannot be read", line.escape_ascii());
            put_argument(
                page,
                fields.text(1),
                type_name,
                &rest.ok_or_else(|| kernel.metadata.damage(start, unreadable()))?,
            );
            index += 1;
        }
        Ok(())
    }

    fn image(&self, fields: &Fields<'_>, written_images: &mut u32) -> Option<String> {
        let shape = match fields.text(2) {
            b"1D" => "1d",
            b"1DA" => "1d_array",
            b"1DB" => "1d_buffer",
            b"2D" => "2d",
            b"2DA" => "2d_array",
            b"3D" => "3d",
            _ => return None,
        };
        let (access, is_used) = match fields.text(3) {
            b"RO" => ("read_only", true),
            b"RW" => ("read_write", true),
            b"WO" => {
                *written_images += 1;
                ("write_only", self.uses_resource(*written_images - 1))
            }
            _ => return None,
        };
        Some(format!("image{shape}, {access}, {}{}", fields.number(4), if is_used { "" } else { ", unused" }))
    }

    fn pointer(&self, fields: &Fields<'_>, type_name: &[u8], is_const: bool) -> Option<String> {
        let base = match (fields.text(2), type_name.split_last().and_then(|(_, pointee)| known_type(pointee)))
        {
            (b"struct", _) => format!("structure*, {}", fields.number(8)),
            (b"opaque", _) | (_, Some("structure")) => "structure*, 0".to_owned(),
            (_, Some(known)) => format!("{known}*"),
            _ if type_name.starts_with(b"enum ") => "uint*".to_owned(),
            _ => "void*".to_owned(),
        };
        let (space, id) = (fields.text(6), fields.number(7));
        let is_const = is_const || space == b"uav" && fields.text(9) == b"RO";
        let qualifiers = qualifiers(is_const, fields.number(11) != 0, fields.number(10) != 0);
        let is_used = id < 1024 && self.setting(USED_UAVS + id / 32) >> (id % 32) & 1 != 0;
        let unused = if is_used { "" } else { ", unused" };
        Some(match space {
            b"uav" => format!("{base}, global, {qualifiers}, {id}{unused}"),
            b"hl" => format!("{base}, local, {qualifiers}"),
            b"c" | b"hc" => {
                let buffers = self.kernel.note(CONSTANT_BUFFERS_NOTE);
                let buffer = buffers.as_chunks::<2>().0.iter().find(|buffer| buffer[0] == id);
                let buffer = buffer.filter(|_| self.driver < DRIVER_WITHOUT_BUFFER_SIZES);
                let size = buffer.map_or(0, |buffer| 16 * u64::from(buffer[1]));
                let unused = if self.driver >= DRIVER_WITH_CONSTANT_UAVS { unused } else { "" };
                format!("{base}, constant, {qualifiers}, {size}, {id}{unused}")
            }
            _ => return None,
        })
    }

    fn put_samplers(&self, page: &mut Page<'_>) -> Result<()> {
        let (mut constants, mut argument_count) = (BTreeMap::new(), 0);
        for fields in self.kernel.lines("sampler").map(Fields::of) {
            if fields.text(0).starts_with(b"unknown_") {
                constants.insert(fields.number(1), fields.number(3));
            } else {
                argument_count += 1;
            }
        }
        let Some((&last, _)) = constants.last_key_value() else { return Ok(()) };
        if last >= MOST_SAMPLERS {
            return Err(self.kernel.metadata.damage(0, format!("the sampler number {last} is too large")));
        }
        for slot in argument_count..=last {
            say!(page, 8, ".sampler {:#x}", constants.get(&slot).unwrap_or(&0));
        }
        Ok(())
    }
}

fn value(fields: &Fields<'_>) -> Option<String> {
    let scalar = match fields.text(2) {
        b"struct" => return Some(format!("structure, {}", fields.number(3))),
        b"i8" => "char",
        b"i16" => "short",
        b"i32" => "int",
        b"i64" => "long",
        b"u8" => "uchar",
        b"u16" => "ushort",
        b"u32" => "uint",
        b"u64" => "ulong",
        b"float" => "float",
        b"double" => "double",
        _ => return None,
    };
    Some(vector(scalar, fields.number(3)))
}
