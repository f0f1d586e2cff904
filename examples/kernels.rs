//! Lists the kernels in a library, bundle, code object or folder, with what they take and need.
//!
//!     cargo run --example kernels -- librocblas.so

use gfxobj::Program;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: kernels FILE")?;
    for entry in gfxobj::open(path).code_objects() {
        let entry = entry?;
        let program = Program::of(&entry)?;
        println!("{}", program.object.target()?);
        for kernel in program.kernels() {
            println!("  {}", kernel.demangled_name());
            if let Some(descriptor) = program.descriptor(&kernel) {
                println!(
                    "    {} VGPRs allocated, {} lanes",
                    descriptor.vgprs(),
                    descriptor.wave_size().lanes()
                );
            }
            let arguments = kernel.metadata.iter().flat_map(|metadata| metadata.arguments());
            for argument in arguments.filter(|argument| !argument.is_hidden()) {
                println!(
                    "    {} bytes at {}: {}",
                    argument.size,
                    argument.offset,
                    argument.value_kind.unwrap_or("?")
                );
            }
        }
    }
    Ok(())
}
