//! Assembles some code, moves its vector registers up by ten, and prints the result in both syntaxes.
//!
//!     cargo run --example renumber

use gfxobj::isa::{File, Registers, Value};
use gfxobj::{Decoder, Subtarget};

const SOURCE: &str = "
again:
    v_mad_f32 v0, v1, s2, 0.5
    global_store_dword v[2:3], v0, off
    s_cbranch_execnz again";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu: Subtarget = "gfx900".parse()?;
    let mut code = Vec::new();
    for instruction in Decoder::new(gpu, &gfxobj::encode(gpu, SOURCE)?) {
        let moved = instruction?.with_values(|_, value| match value {
            Value::Registers(old @ Registers { file: File::Vgpr, .. }) => {
                Value::Registers(Registers { first: old.first + 10, ..old })
            }
            other => other,
        })?;
        code.extend(moved.words().iter().flat_map(|word| word.to_le_bytes()));
    }
    for instruction in Decoder::new(gpu, &code) {
        let instruction = instruction?;
        println!("{instruction:40} | {}", instruction.to_clrx().unwrap_or_default());
    }
    Ok(())
}
