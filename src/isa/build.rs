//! Turns the instruction description into tables.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use gfxobj_isa_gen::Source;

/// In the order in which they are read.
const DESCRIPTION: [&str; 14] = [
    "vocabulary.isa",
    "formats.isa",
    "forms/scalar.isa",
    "forms/vector.isa",
    "forms/packed.isa",
    "forms/graphics.isa",
    "forms/memory.isa",
    "instructions/scalar.isa",
    "instructions/vector.isa",
    "instructions/compare.isa",
    "instructions/packed.isa",
    "instructions/graphics.isa",
    "instructions/memory.isa",
    "instructions/aliases.isa",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=description");
    let read = |name: &str| {
        fs::read_to_string(Path::new("description").join(name)).map(|text| Source { name: name.into(), text })
    };
    let sources = DESCRIPTION.into_iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let tables = gfxobj_isa_gen::generate(&sources)?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("tables.rs"), tables)?)
}
