//! Disassembles each kernel, and says which registers each instruction reads and writes.
//!
//!     cargo run --example registers -- kernels.co

use gfxobj::Program;
use gfxobj::isa::Storage;

fn names(registers: impl Iterator<Item = Storage>) -> String {
    Vec::from_iter(registers.map(|registers| registers.to_string())).join(" ")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::fs::read(std::env::args_os().nth(1).ok_or("usage: registers FILE")?)?;
    let program = Program::parse(&bytes)?;
    for kernel in program.kernels() {
        println!("{}:", kernel.demangled_name());
        for instruction in program.instructions(&kernel).ok_or("the kernel has no code here")? {
            let instruction = instruction?;
            let (reads, writes) = (names(instruction.reads()), names(instruction.writes()));
            println!("{:6x} {instruction:48} reads [{reads}] writes [{writes}]", instruction.address);
        }
    }
    Ok(())
}
