//! The types of OpenCL arguments, as both of AMD's formats show them.

use super::page::{Page, name};

const SCALARS: [&str; 10] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"];
const OTHERS: &str =
    "void image image1d image1d_array image1d_buffer image2d image2d_array image3d structure counter32 pipe";

/// CLRX's name for a type that it knows by this one.
pub fn known_type(type_name: &[u8]) -> Option<&str> {
    let text = str::from_utf8(type_name).ok()?;
    let is_vector_of = |scalar| matches!(text.strip_prefix(scalar), Some("" | "2" | "3" | "4" | "8" | "16"));
    match text {
        "sampler_t" => Some("sampler"),
        "queue_t" => Some("queue"),
        "clk_event_t" => Some("clkevent"),
        _ => (SCALARS.into_iter().any(is_vector_of) || OTHERS.split(' ').any(|other| other == text))
            .then_some(text),
    }
}

pub fn vector(scalar: &str, length: u32) -> String {
    if length > 1 { format!("{scalar}{length}") } else { scalar.to_owned() }
}

pub fn qualifiers(is_const: bool, is_restrict: bool, is_volatile: bool) -> String {
    let all = [(is_const, "const"), (is_restrict, "restrict"), (is_volatile, "volatile")];
    all.into_iter().filter(|word| word.0).map(|word| word.1).collect::<Vec<_>>().join(" ")
}

pub fn put_argument(page: &mut Page<'_>, argument: &[u8], type_name: &[u8], rest: &str) {
    say!(page, 8, ".arg {}, \"{}\", {rest}", name(argument), name(type_name));
}
