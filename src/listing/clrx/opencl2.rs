//! The listing of an AMD OpenCL 2.0 binary.

use std::collections::BTreeSet;

use gfxobj_gpu::Architecture;

use super::arguments::{known_type, put_argument, qualifiers, vector};
use super::kernel_code::{Region, RegionKind, Registers, field, put_kernel_code};
use super::page::{name, quoted};
use super::{Code, Listing, Relocation, Result, nearest_architecture};
use crate::container::driver::opencl2::{self, Argument, Binary, Kernel, NEW_LAYOUT_VERSION};
use crate::container::driver::words;

/// By [`Area`](opencl2::Area).
const AREA_LABELS: [&str; 3] = [".gdata", ".ddata", ".bdata"];

impl Listing<'_> {
    pub(super) fn opencl2(&mut self, bytes: &[u8]) -> Result {
        let options = self.options;
        let binary = Binary::parse(bytes, options.driver_version)?;
        let shares_text = options.hsa_layout && binary.driver_version >= NEW_LAYOUT_VERSION;
        self.heading("amdcl2", binary.device);
        self.bitness(binary.is_64_bit);
        let page = &mut self.page;
        say!(page, 0, ".arch_minor {}", binary.revision[0]);
        say!(page, 0, ".arch_stepping {}", binary.revision[1]);
        say!(page, 0, ".driver_version {}", binary.driver_version);
        page.flag(0, shares_text, ".hsalayout");
        if options.metadata {
            say!(page, 0, ".compile_options {}", quoted(binary.compile_options));
            say!(page, 0, ".acl_version {}", quoted(binary.acl_version));
        }
        if options.config {
            for [_, value] in words(&binary.samplers).as_chunks().0 {
                say!(page, 0, ".sampler {value:#010x}");
            }
        } else if options.setup {
            page.block(0, ".samplerinit", &binary.samplers);
        }
        if options.data {
            self.opencl2_data(&binary);
        }

        let mut block = 0;
        for kernel in &binary.kernels {
            let start = binary.offset_of(kernel.code) as u64;
            let first_from =
                |offset| binary.relocations.partition_point(|relocation| relocation.offset < offset);
            let end = if shares_text { start } else { start + kernel.code.len() as u64 };
            let relocations = &binary.relocations[first_from(start)..first_from(end)];
            say!(self.page, 0, ".kernel {}", name(kernel.name));
            if options.config {
                self.opencl2_config(&binary, kernel, relocations)?;
            } else {
                let blocks = [
                    (options.metadata, ".metadata", kernel.metadata.span),
                    (options.metadata, ".isametadata", kernel.isa_metadata),
                    (options.setup, ".stub", kernel.stub),
                    (options.setup && !shares_text, ".setup", kernel.setup),
                ];
                for (_, directive, bytes) in blocks.into_iter().filter(|block| block.0) {
                    self.page.block(4, directive, &bytes);
                }
            }
            if !shares_text && !kernel.code.is_empty() {
                say!(self.page, 4, ".text");
                let code = self.code(binary.device, &kernel.code);
                Code { block, relocations: literals(relocations, start), ..code }.write(&mut self.page)?;
                block += 1;
            }
        }
        if !shares_text || binary.shared_code.is_empty() {
            return Ok(());
        }
        let code = Code {
            relocations: literals(&binary.relocations, 0),
            ..self.code(binary.device, &binary.shared_code)
        };
        let regions =
            (binary.kernels.iter().filter(|kernel| !kernel.setup.is_empty())).map(|kernel| Region {
                name: kernel.name,
                offset: binary.offset_of(kernel.setup).min(binary.shared_code.len()),
                kind: RegionKind::Kernel,
            });
        self.shared_text(code, binary.shared_code.offset, regions.collect())
    }

    fn opencl2_data(&mut self, binary: &Binary<'_>) {
        let (page, [constants, variables, zeroes]) = (&mut self.page, AREA_LABELS);
        page.block(0, &format!(".globaldata\n{constants}:"), &binary.constants);
        if !binary.constants.is_empty() && !binary.kernels.is_empty() {
            for (offset, sampler) in &binary.sampler_places {
                say!(page, 4, ".samplerreloc {offset}, {sampler}");
            }
        }
        page.block(0, &format!(".data\n{variables}:"), &binary.variables);
        if binary.zeroes_size != 0 {
            say!(page, 0, ".section .bss align={}\n{zeroes}:", binary.zeroes_alignment);
            say!(page, 4, ".skip {}", binary.zeroes_size);
        }
    }

    fn opencl2_config(
        &mut self,
        binary: &Binary<'_>,
        kernel: &Kernel<'_>,
        relocations: &[opencl2::Relocation],
    ) -> Result {
        let (page, metadata, as_hsa) = (&mut self.page, kernel.metadata, self.options.hsa_config);
        let (registers, at) = (Registers::of(&kernel.setup), |at, size| field(&kernel.setup, at, size));
        let switches = at(56, 2);
        let is_generic = switches == 0x2f;
        let is_vega = nearest_architecture(binary.device) >= Architecture::Gcn1_4;
        let enqueues = !is_generic && if is_vega { at(92, 4) + 6 == at(84, 2) } else { switches & 0x20 != 0 };

        say!(page, 4, "{}", if as_hsa { ".hsaconfig" } else { ".config" });
        page.flag(8, !as_hsa, format_args!(".dims {}", registers.dimensions(enqueues)));
        page.triple(".cws", metadata.required_group_size()?);
        page.triple(".work_group_size_hint", metadata.group_size_hint()?);
        let hint = metadata.type_hint()?.unwrap_or_default();
        page.flag(8, !hint.is_empty(), format_args!(".vectypehint {}", name(hint)));
        if as_hsa {
            put_kernel_code(page, &kernel.setup, ".", binary.device);
            say!(page, 4, ".hsaconfig");
        } else {
            say!(page, 8, ".sgprsnum {}", at(92, 4));
            say!(page, 8, ".vgprsnum {}", at(88, 4));
            page.nonzero(".localsize", at(64, 4));
            page.nonzero(".gdssize", at(68, 4));
            say!(page, 8, ".floatmode {:#04x}", registers.float_mode());
            page.nonzero(".scratchbuffer", at(60, 4));
            registers.put_whole(page, ".");
            registers.put_modes(page, ".");
            registers.put_exceptions(page, ".");
            page.flag(8, switches & 8 != 0, ".useargs");
            page.flag(8, switches & 2 != 0, ".usesetup");
            page.flag(8, enqueues, ".useenqueue");
            page.flag(8, is_generic, ".usegeneric");
            say!(page, 8, ".priority {}", registers.priority());
        }
        for argument in metadata.arguments()? {
            let rest = if argument.pointer_use == 0 { value(&argument) } else { pointer(&argument) };
            let unknown = || format!("the argument '{}' has an unknown type", name(argument.name));
            put_argument(
                page,
                argument.name,
                argument.type_name,
                &rest.ok_or_else(|| metadata.span.damage(0, unknown()))?,
            );
        }
        let addends: BTreeSet<u64> = relocations.iter().map(|relocation| relocation.addend as u64).collect();
        let used = binary.sampler_places.iter().filter(|(offset, _)| addends.contains(offset));
        for sampler in used.map(|(_, sampler)| sampler).collect::<BTreeSet<_>>() {
            say!(page, 8, ".sampler {sampler}");
        }
        Ok(())
    }
}

/// With offsets from `start`.
fn literals(relocations: &[opencl2::Relocation], start: u64) -> Vec<Relocation<'static>> {
    let literal = |relocation: &opencl2::Relocation| Relocation {
        offset: relocation.offset - start,
        part: relocation.half.into(),
        symbol: AREA_LABELS[relocation.area as usize].as_bytes(),
        addend: relocation.addend,
    };
    relocations.iter().map(literal).collect()
}

fn scalar(code: u32) -> Option<&'static str> {
    Some(match code {
        6 => "char",
        7 => "short",
        8 => "int",
        9 => "long",
        11 => "float",
        12 => "double",
        _ => return None,
    })
}

fn value(argument: &Argument<'_>) -> Option<String> {
    let (code, count) = (argument.type_code, argument.count);
    let is_image = matches!(code, 1..=3) && argument.kind == 2;
    let kind = match (known_type(argument.type_name), code) {
        (Some(known), _) => known.to_owned(),
        _ if is_image => "image".to_owned(),
        (_, 0) => "sampler".to_owned(),
        (_, 2..=5) => scalar(code + 4)?.to_owned(),
        (_, 15) => "structure".to_owned(),
        (_, 18) => "queue".to_owned(),
        _ => vector(scalar(code)?, count),
    };
    Some(match kind.as_str() {
        "structure" | "sampler" => format!("{kind}, {count}"),
        _ if is_image => {
            format!("{kind}, {}, {count}", ["read_only", "write_only", "read_write"][code as usize - 1])
        }
        _ => kind,
    })
}

fn pointer(argument: &Argument<'_>) -> Option<String> {
    const CLOCK_EVENT: u32 = 18;
    if argument.is_pipe {
        return Some(format!("pipe, {}", if argument.pointer_use == 3 { "rdonly" } else { "unused" }));
    }
    let usage = match argument.pointer_use {
        1 => ", rdonly",
        2 => ", wronly",
        _ => "",
    };
    let (type_name, pointee) = (argument.type_name, scalar(argument.pointee_code));
    let leading =
        type_name.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').next().unwrap_or_default();
    let base = match known_type(leading).or(pointee) {
        _ if type_name.is_empty() => format!("{}*", pointee.unwrap_or("float")),
        Some(known) if type_name.contains(&b'*') => format!("{known}*"),
        None if type_name.contains(&b'*') => format!("structure*, {}", argument.alignment),
        _ if argument.pointee_code == CLOCK_EVENT => return Some(format!("clkevent{usage}")),
        _ => "void*".to_owned(),
    };
    let space = ["local", "global", "constant"].get(argument.space.checked_sub(3)? as usize)?;
    let qualifiers = qualifiers(argument.is_const, argument.is_restrict, argument.is_volatile);
    Some(format!("{base}, {space}, {qualifiers}{usage}"))
}
