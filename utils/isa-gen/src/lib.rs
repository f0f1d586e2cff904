//! Turns the instruction description into the flat tables that `gfxobj-isa` includes.
//!
//! The steps are: `parse` the text, `expand` each form for each profile, `collect` the forms of
//! every row on every family, index them for the decoder in `dispatch`, and `emit` Rust.

mod collect;
mod description;
mod dispatch;
mod emit;
mod expand;
mod parse;

/// One file of the description.
pub struct Source {
    /// The file's name, for messages.
    pub name: String,
    /// Its contents.
    pub text: String,
}

/// The tables as Rust source, or what is wrong with the description and where.
/// A word must be declared before it is used, so the order of `sources` matters.
pub fn generate(sources: &[Source]) -> Result<String, String> {
    let description = parse::parse(sources)?;
    let tables = collect::collect(&description)?;
    let dispatch = dispatch::index(&description, &tables)?;
    emit::emit(&description, &tables, &dispatch).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: &str = "family 6 Gfx6 -\ntype b32 1\nrole dst\ngroup short\nformat short 6: dst:8 op:8 _:7 =101111101\n\
                        form short for short: short\n  dst vgpr dst\nprofile dst:b32\n  first short 6=1\n";

    fn generate_with(more: &str) -> Result<String, String> {
        generate(&[Source { name: "test.isa".into(), text: format!("{BASE}{more}") }])
    }

    #[test]
    fn a_row_becomes_a_mnemonic() {
        assert!(generate_with("  second short 6=2\n").unwrap().contains("firstsecond"));
    }

    #[test]
    fn mistakes_are_named() {
        for (more, complaint) in [
            ("  second short 6=1\n", "first and second overlap on gfx6"),
            ("  second short 6=256\n", "test.isa:10: opcode 256 does not fit"),
            ("  second short 7=2\n", "test.isa:10: unknown family `7`"),
            ("format odd 6: op:8 =1\n", "test.isa:10: the fields make 9 bits, not whole words"),
            ("form other for short: short\n  need typo\n", "test.isa:11: unknown word `typo`"),
            ("form other for short: short\n  dst vgpr op\n", "an operand shares bits with the opcode"),
        ] {
            let error = generate_with(more).unwrap_err();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
