//! All that is shown above the code.

use anstyle::Style;
use gfxobj_code_object::KernelHeader;
use gfxobj_descriptor::{Bits, Field, KernelCode, Key, kernel_code};
use gfxobj_metadata::{Argument, Value, pal};

use super::Page;
use crate::analysis::{Limit, MetadataNote, metadata_notes};

impl Page<'_> {
    pub(super) fn resources(&mut self) {
        let resources = self.program.resources(self.kernel);
        let allocated = self
            .program
            .descriptor(self.kernel)
            .map(|descriptor| format!(" ({} allocated)", descriptor.vgprs()));
        let with = |number: Option<u32>, unit: &str| number.map(|number| format!("{number}{unit}"));
        let stack = if resources.dynamic_stack { ", and a dynamic stack" } else { "" };
        let spills = resources.vgpr_spills.zip(resources.sgpr_spills);
        let workgroup = match self.kernel.metadata.and_then(|metadata| metadata.reqd_workgroup_size) {
            Some([x, y, z]) => Some(format!("{x} x {y} x {z}")),
            None => resources.max_workgroup_size.map(|size| format!("up to {size}")),
        };
        let occupancy = resources.occupancy.map(|occupancy| {
            let limit = match occupancy.limit {
                Limit::Hardware => "",
                Limit::Vgprs => ", limited by VGPRs",
                Limit::Sgprs => ", limited by SGPRs",
                Limit::Lds => ", limited by LDS",
                Limit::WorkgroupSize => ", limited by the workgroup size",
            };
            format!("{} of {} waves per SIMD{limit}", occupancy.waves, occupancy.most_waves)
        });
        self.heading("Resources");
        for (name, value) in [
            ("wave size", with(resources.wave_size, "")),
            ("VGPRs", with(resources.vgprs, &allocated.unwrap_or_default())),
            ("AGPRs", with(resources.agprs.filter(|count| *count != 0), "")),
            ("SGPRs", with(resources.sgprs, "")),
            ("spills", spills.map(|(vgprs, sgprs)| format!("{vgprs} VGPRs, {sgprs} SGPRs"))),
            ("scratch", with(resources.scratch_bytes, &format!(" bytes for each work-item{stack}"))),
            ("LDS", with(resources.lds_bytes, " bytes for each workgroup")),
            ("kernarg size", with(resources.kernarg_bytes, " bytes")),
            ("workgroup", workgroup),
            ("code size", resources.code_bytes.map(|size| format!("{size} bytes"))),
            ("occupancy", occupancy),
        ] {
            value.into_iter().for_each(|value| self.fact(name, value));
        }
    }

    pub(super) fn arguments(&mut self) {
        let Some(arguments) =
            self.kernel.metadata.map(|metadata| metadata.arguments()).filter(|all| all.len() != 0)
        else {
            return;
        };
        self.heading("Arguments");
        self.line(self.palette.aside, "  offset  size  kind");
        for argument in arguments {
            let Argument { offset, size, .. } = argument;
            let flags = [
                (argument.is_const, "const"),
                (argument.is_restrict, "restrict"),
                (argument.is_volatile, "volatile"),
            ];
            let access = argument.actual_access.or(argument.access).filter(|access| *access != "Default");
            let qualifiers = [access, argument.address_space]
                .into_iter()
                .chain(flags.map(|(is_set, word)| is_set.then_some(word)));
            let words: Vec<_> = qualifiers.chain([argument.type_name, argument.name]).flatten().collect();
            let style = if argument.is_hidden() { self.palette.aside } else { Style::new() };
            self.line(
                style,
                &format!(
                    "  {offset:6}  {size:4}  {:<24} {}",
                    argument.value_kind.unwrap_or("-"),
                    words.join(" ")
                ),
            );
        }
    }

    pub(super) fn descriptor(&mut self) {
        if let Some(KernelHeader::KernelCode(&bytes)) = self.kernel.header.map(|header| header.header) {
            self.heading("Kernel code header");
            for field in kernel_code::FIELDS {
                let value = KernelCode { bytes }.get(field);
                self.setting(
                    "",
                    field.name,
                    if field.signed { value.cast_signed().to_string() } else { value.to_string() },
                );
            }
            return;
        }
        let Some(descriptor) = self.program.descriptor(self.kernel) else { return };
        self.heading("Descriptor");
        let mut fields: Vec<_> = descriptor.fields().collect();
        fields.sort_by_key(|(field, _)| field.bits.low);
        let mut register = None;
        for (field, value) in fields {
            if std::mem::replace(&mut register, field.register) != field.register
                && let Some(register) = register
            {
                self.setting(
                    "",
                    register.name(),
                    format!("{:#010x}", register.bits().get(&descriptor.bytes)),
                );
            }
            let indent = if register.is_some() { "  " } else { "" };
            if !descriptor.reserves(field) {
                let is_signed = field.key == Some(Key::EntryOffset);
                self.setting(
                    indent,
                    field.name,
                    if is_signed { value.cast_signed().to_string() } else { value.to_string() },
                );
            } else if field.bits.any_set(&descriptor.bytes) {
                let value = if field.bits.width() > 64 { "-".to_owned() } else { value.to_string() };
                let line = format!(
                    "  {:<40} {value}  {}",
                    [indent, field.name].concat(),
                    broken_rule(field, &descriptor.bytes)
                );
                self.line(self.palette.warning, &line);
            }
        }
    }

    pub(super) fn pal_settings(&mut self) {
        let roots = || self.program.metadata.iter().map(|document| document.root());
        let shader =
            roots().flat_map(pal::shaders).find(|shader| shader.kernel.name == Some(self.kernel.name));
        let mut registers: Vec<_> = roots().flat_map(pal::registers).collect();
        for note in metadata_notes(&self.program.object) {
            if let Ok(MetadataNote::RegisterPairs(bytes)) = note {
                registers.extend(pal::register_pairs(bytes));
            }
        }
        if let Some(shader) = shader {
            self.heading(&format!("PAL stage {}", shader.stage));
            for (key, value) in shader.settings.entries() {
                self.setting("", key.as_str().unwrap_or("-"), brief(value));
            }
        }
        if !registers.is_empty() {
            self.heading("PAL registers");
        }
        for (number, value) in registers {
            let name = format!("{number:#06x} {}", pal::register_name(number).unwrap_or_default());
            self.setting("", &name, format!("{value:#010x}"));
        }
    }

    fn setting(&mut self, indent: &str, name: &str, value: String) {
        let style = if value == "0" { self.palette.aside } else { Style::new() };
        self.line(style, &format!("  {:<40} {value}", [indent, name].concat()));
    }
}

fn broken_rule(field: &Field, bytes: &[u8]) -> String {
    let origin = field.bits.low - field.bits_in_register().low;
    let set = (field.bits.low..=field.bits.high).filter(|&bit| Bits { high: bit, low: bit }.any_set(bytes));
    let set: Vec<_> = set.map(|bit| (bit - origin).to_string()).collect();
    format!("reserved, must be zero; bits set: {}", set.join(", "))
}

fn brief(value: Value<'_>) -> String {
    match value {
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => number.to_string(),
        Value::UInt(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::String(text) => String::from_utf8_lossy(text).into_owned(),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.map(brief)).join(", ")),
        Value::Map(entries) => {
            format!(
                "{{{}}}",
                Vec::from_iter(entries.map(|(key, value)| [brief(key), brief(value)].join(": "))).join(", ")
            )
        }
        Value::Nil | Value::Binary(_) => "-".to_owned(),
    }
}
