//! The examples, and the errors of the library's top layer.

use std::process::Command;

use gfxobj::{Decoder, Program, Subtarget, Undecodable};

fn example(name: &str, args: &[&str]) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    let output =
        cargo.args(["run", "--quiet", "--no-default-features", "--example", name, "--"]).args(args).output();
    let output = output.expect("cargo runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn gpu(name: &str) -> Subtarget {
    name.parse().expect("a known processor")
}

#[test]
fn kernels_example_opens_a_compressed_bundle() {
    let text = example("kernels", &["test/libraries/Inputs/fat.obj"]);
    assert!(text.contains("gfx90a:xnack+") && text.contains("gfx1250"), "{text}");
    let text = example("kernels", &["test/Inputs/saxpy.co"]);
    assert!(text.starts_with("gfx1030 saxpy 8 VGPRs allocated, 32 lanes 4 bytes at 0: by_value"), "{text}");
}

#[test]
fn registers_example_shows_implicit_operands() {
    let text = example("registers", &["test/Inputs/saxpy.co"]);
    assert!(
        text.contains("s_and_saveexec_b32 s0, vcc_lo reads [vcc_lo exec_lo] writes [s0 exec_lo scc]"),
        "{text}"
    );
}

#[test]
fn renumber_example_prints_both_syntaxes() {
    assert_eq!(
        example("renumber", &[]),
        "v_mad_f32 v10, v11, s2, 0.5 | v_mad_f32 v10, v11, s2, 0.5 \
         global_store_dword v[12:13], v10, off | global_store_dword v[12:13], v10, off \
         s_cbranch_execnz 65531 | s_cbranch_execnz .L0_0"
    );
}

#[test]
fn decoding_goes_on_after_bad_words_and_reports_a_cut_off_end() {
    let code = [0xff, 0xff, 0xff, 0xff, 0x00, 0x00, 0x81, 0xbf, 0x00, 0x00];
    let found =
        Vec::from_iter(Decoder::new(gpu("gfx900"), &code).at(16).map(|item| item.map(|item| item.address)));
    assert_eq!(
        found,
        [Err(Undecodable { address: 16, size: 4 }), Ok(20), Err(Undecodable { address: 24, size: 2 })]
    );
}

#[test]
fn accesses_follow_the_vgpr_banks() {
    let code = gfxobj::encode(gpu("gfx1250"), "s_set_vgpr_msb 0x41\nv_mov_b32 v1, v2").unwrap();
    let last = Decoder::new(gpu("gfx1250"), &code).last().unwrap().unwrap();
    assert_eq!(Vec::from_iter(last.writes().map(|storage| storage.to_string())), ["v257"]);
    assert_eq!(last.to_clrx(), None);
}

#[test]
fn bare_code_refuses_what_needs_an_object() {
    let error = |source| gfxobj::encode(gpu("gfx900"), source).unwrap_err().to_string();
    assert!(error("s_nop 0\n  v_bad").starts_with("<source>:2:3: error: invalid instruction"));
    assert!(error("s_mov_b32 s0, outside").contains("offset 0x4 needs a relocation"));
    assert!(error(".data\n.byte 1").contains("the section .data needs an object"));
    let object = gfxobj::assemble(gpu("gfx90a:xnack+"), "s_mov_b32 s0, outside").unwrap();
    assert_eq!(Program::parse(&object).unwrap().object.target().unwrap().to_string(), "gfx90a:xnack+");
}

#[test]
fn a_missing_file_is_an_error_that_names_it() {
    let first = gfxobj::open("no such file.co").code_objects().next().unwrap();
    assert!(first.err().unwrap().to_string().starts_with("'no such file.co': No such file"));
}
