//! What LLVM's tools demand of `amdhsa` metadata. Keys that are not listed may hold anything.

use Presence::{Optional, Required};
use Shape::{Boolean, Integer, Integers, List, OneOf, Record, Text};

use crate::Value;

/// The first thing wrong with a document, as in `amdhsa.kernels[0].symbol is missing`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path} {problem}")]
pub struct Violation {
    /// The keys and indices that lead to the value.
    pub path: String,
    /// What is wrong with it.
    pub problem: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Required,
    Optional,
}

enum Shape {
    Text,
    Integer,
    Boolean,
    OneOf(&'static [&'static str]),
    Integers(usize),
    List(&'static Shape),
    Record(&'static [(&'static str, Presence, Shape)]),
}

const ROOT: Shape = Record(&[
    ("amdhsa.kernels", Required, List(&KERNEL)),
    ("amdhsa.printf", Optional, List(&Text)),
    ("amdhsa.version", Required, Integers(2)),
]);

const KERNEL: Shape = Record(&[
    (".args", Optional, List(&ARGUMENT)),
    (".cluster_dims", Optional, Integers(3)),
    (".device_enqueue_symbol", Optional, Text),
    (".group_segment_fixed_size", Required, Integer),
    (".kernarg_segment_align", Required, Integer),
    (".kernarg_segment_size", Required, Integer),
    (".language", Optional, OneOf(&["OpenCL C", "OpenCL C++", "HCC", "HIP", "OpenMP", "Assembler"])),
    (".language_version", Optional, Integers(2)),
    (".max_flat_workgroup_size", Required, Integer),
    (".name", Required, Text),
    (".private_segment_fixed_size", Required, Integer),
    (".reqd_workgroup_size", Optional, Integers(3)),
    (".sgpr_count", Required, Integer),
    (".sgpr_spill_count", Optional, Integer),
    (".symbol", Required, Text),
    (".uniform_work_group_size", Optional, Integer),
    (".uses_dynamic_stack", Optional, Boolean),
    (".vec_type_hint", Optional, Text),
    (".vgpr_count", Required, Integer),
    (".vgpr_spill_count", Optional, Integer),
    (".wavefront_size", Required, Integer),
    (".workgroup_processor_mode", Optional, Integer),
    (".workgroup_size_hint", Optional, Integers(3)),
]);

const ACCESS: Shape = OneOf(&["read_only", "write_only", "read_write"]);

const ARGUMENT: Shape = Record(&[
    (".offset", Required, Integer),
    (".size", Required, Integer),
    (".value_kind", Required, VALUE_KIND),
    (".address_space", Optional, OneOf(&["global", "private", "constant", "local", "generic", "region"])),
    (".access", Optional, ACCESS),
    (".actual_access", Optional, ACCESS),
    (".is_const", Optional, Boolean),
    (".is_pipe", Optional, Boolean),
    (".is_restrict", Optional, Boolean),
    (".is_volatile", Optional, Boolean),
    (".name", Optional, Text),
    (".pointee_align", Optional, Integer),
    (".type_name", Optional, Text),
]);

#[rustfmt::skip]
const VALUE_KIND: Shape = OneOf(&[
    "by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue",
    "hidden_block_count_x", "hidden_block_count_y", "hidden_block_count_z",
    "hidden_group_size_x", "hidden_group_size_y", "hidden_group_size_z",
    "hidden_remainder_x", "hidden_remainder_y", "hidden_remainder_z",
    "hidden_global_offset_x", "hidden_global_offset_y", "hidden_global_offset_z",
    "hidden_grid_dims", "hidden_none", "hidden_printf_buffer", "hidden_hostcall_buffer", "hidden_heap_v1",
    "hidden_default_queue", "hidden_completion_action", "hidden_multigrid_sync_arg",
    "hidden_dynamic_lds_size", "hidden_private_base", "hidden_shared_base", "hidden_queue_ptr",
]);

/// Whether the document has `amdhsa.` keys. llvm-readelf verifies only those.
pub fn is_hsa(root: Value<'_>) -> bool {
    root.entries().any(|(key, _)| key.as_bytes().is_some_and(|key| key.starts_with(b"amdhsa.")))
}

/// Checks HSA metadata for missing keys and values of the wrong type.
pub fn verify(root: Value<'_>) -> Result<(), Violation> {
    check(root, &ROOT).map_err(|mut violation| {
        if violation.path.is_empty() {
            violation.path.push_str("the metadata");
        }
        *violation
    })
}

fn check(value: Value<'_>, shape: &Shape) -> Result<(), Box<Violation>> {
    let under = |step: &str, mut violation: Box<Violation>| {
        violation.path.insert_str(0, step);
        violation
    };
    let wrong = |problem: String| Box::new(Violation { path: String::new(), problem });
    let is_integer = |value| matches!(value, Value::Int(_) | Value::UInt(_));
    match (shape, value) {
        (Text, Value::String(_)) | (Boolean, Value::Bool(_)) | (Integer, Value::Int(_) | Value::UInt(_)) => {
            Ok(())
        }
        (OneOf(words), Value::String(text)) if words.iter().any(|word| word.as_bytes() == text) => Ok(()),
        (Integers(count), Value::Array(items)) if items.len() == *count && { items }.all(is_integer) => {
            Ok(())
        }
        (List(shape), Value::Array(items)) => items.enumerate().try_for_each(|(index, item)| {
            check(item, shape).map_err(|violation| under(&format!("[{index}]"), violation))
        }),
        (Record(fields), Value::Map(entries)) => {
            let mut seen = 0u32;
            for (key, value) in entries {
                let key = key.as_bytes().unwrap_or_default();
                let mut fields = fields.iter().enumerate();
                if let Some((index, (name, _, shape))) = fields.find(|(_, (name, ..))| name.as_bytes() == key)
                {
                    seen |= 1 << index;
                    check(value, shape).map_err(|violation| under(name, violation))?;
                }
            }
            match fields
                .iter()
                .enumerate()
                .find(|(index, field)| field.1 == Required && seen >> index & 1 == 0)
            {
                Some((_, (name, ..))) => Err(under(name, wrong("is missing".to_owned()))),
                None => Ok(()),
            }
        }
        _ => Err(wrong(match shape {
            Text => "must be a string".to_owned(),
            Integer => "must be an integer".to_owned(),
            Boolean => "must be true or false".to_owned(),
            OneOf(words) => format!("must be one of {}", words.join(", ")),
            Integers(count) => format!("must be a list of {count} integers"),
            List(_) => "must be a list".to_owned(),
            Record(_) => "must be a map".to_owned(),
        })),
    }
}
