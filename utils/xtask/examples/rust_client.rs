//! The benchmark's jobs for the Rust API, which `comgr_client.c` does through the C one.
//!
//! Usage: `rust_client instructions|metadata|assemble ROUNDS FILE...`

use std::error::Error;
use std::fmt::Write;

use gfxobj::Program;
use gfxobj::analysis::metadata_notes;
use gfxobj::code_object::CodeObject;
use gfxobj::metadata::Value;

type Count = Result<usize, Box<dyn Error>>;

fn main() -> Result<(), Box<dyn Error>> {
    let args = Vec::from_iter(std::env::args().skip(1));
    let [job, rounds, files @ ..] = &args[..] else { return Err("too few arguments".into()) };
    let job = match job.as_str() {
        "instructions" => instructions,
        "metadata" => metadata,
        "assemble" => assemble,
        _ => return Err("unknown job".into()),
    };
    let mut total = 0;
    for file in files {
        let bytes = std::fs::read(file)?;
        for _ in 0..rounds.parse()? {
            total += job(&bytes)?;
        }
    }
    println!("{total}");
    Ok(())
}

fn instructions(bytes: &[u8]) -> Count {
    let program = Program::parse(bytes)?;
    let (mut text, mut total) = (String::new(), 0);
    for kernel in program.kernels() {
        for instruction in program.instructions(&kernel).into_iter().flatten() {
            text.clear();
            write!(text, "{}", instruction?)?;
            total += text.len();
        }
    }
    Ok(total)
}

fn metadata(bytes: &[u8]) -> Count {
    let mut total = 0;
    for note in metadata_notes(&CodeObject::parse(bytes)?) {
        total += note?.document().transpose()?.map_or(0, |document| weight(document.root()));
    }
    Ok(total)
}

fn weight(value: Value<'_>) -> usize {
    match value {
        Value::Array(items) => items.map(weight).sum(),
        Value::Map(entries) => entries.map(|(key, value)| weight(key) + weight(value)).sum(),
        scalar => scalar.as_bytes().map_or(1, <[u8]>::len),
    }
}

fn assemble(source: &[u8]) -> Count {
    Ok(gfxobj::assemble("gfx1030".parse()?, str::from_utf8(source)?)?.len())
}
