//! Assembling: ten lines, long kernels, macros, and data.

use std::ffi::OsStr;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use fastrand::Rng;

use super::objdump::join;
use crate::Result;
use crate::bench::Bench;
use crate::measure::Cores;

/// Makes source that comes to this many instructions or values.
type Source = fn(&mut Rng, usize) -> String;

pub fn run(bench: &Bench) -> Result {
    let cases: [(&str, usize, Source); 8] = [
        ("bytes in one string", 4_000_000, binary),
        ("forward distances in LEB128", 60_000, distances),
        ("data values", 400_000, data),
        ("instructions", 10, instructions),
        ("instructions", 400_000, instructions),
        ("instructions", 4_000_000, instructions),
        ("instructions with named registers", 400_000, named_registers),
        ("instructions from macros", 400_000, macros),
    ];
    for (kind, count, source) in cases {
        let path = bench.scratch(&format!("{count} {kind}.s"));
        fs::write(&path, source(&mut Rng::with_seed(1), count))?;
        compare(bench, &format!("{count} {kind}"), &path, "obj")?;
        if !kind.contains("instructions") {
            compare(bench, &format!("{count} {kind}"), &path, "asm")?;
        }
    }
    let files = bench.corpus_files();
    if files.is_empty() {
        return Ok(());
    }
    let object = bench.input("gfx1030.o", |path| join(bench, &files, "gfx1030", path))?;
    let listing = String::from_utf8(bench.gfxobj("objdump").arg("-d").arg(object).output()?.stdout)?;
    let lines = Vec::from_iter(listing.lines().filter_map(|line| Some(line.split_once("//")?.0.trim_end())));
    let path = bench.scratch("shipped.s");
    fs::write(&path, lines.join("\n"))?;
    compare(bench, &format!("{} shipped instructions", lines.len()), &path, "obj")
}

fn compare(bench: &Bench, name: &str, path: &Path, kind: &str) -> Result {
    let kind = format!("-filetype={kind}");
    let flags: [&dyn AsRef<OsStr>; 4] = [&"-triple=amdgcn-amd-amdhsa", &"-mcpu=gfx1030", &kind, &path];
    bench.compare_alike(&format!("mc {kind}, {name}"), Cores::One, ("mc", "llvm-mc"), &flags)
}

/// A mix like a compiler's, with a loop every 50 lines.
fn instructions(random: &mut Rng, count: usize) -> String {
    let mut source = String::new();
    for index in 0..count {
        let ([a, b, c], s) = ([(); 3].map(|()| random.u8(..250)), 4 * random.u8(..24));
        let (number, block) = (4 * random.u16(..500), index / 50);
        let _ = match (index % 50, random.u8(..12)) {
            (0, _) => writeln!(source, ".LBB0_{block}:\n\ts_waitcnt vmcnt(0) lgkmcnt({})", a % 16),
            (49, _) => writeln!(source, "\ts_cbranch_execnz .LBB0_{block}"),
            (_, 0 | 1) => writeln!(source, "\tv_fmac_f32_e32 v{a}, v{b}, v{c}"),
            (_, 2) => writeln!(source, "\tv_fma_f32 v{a}, -v{b}, s{s}, |v{c}|"),
            (_, 3) => writeln!(source, "\tv_mov_b32_e32 v{a}, {number:#x}"),
            (_, 4) => writeln!(source, "\tv_add_co_u32 v{a}, vcc_lo, s{s}, v{b}"),
            (_, 5) => writeln!(source, "\tv_cndmask_b32_e64 v{a}, 0, v{b}, s{s}"),
            (_, 6) => writeln!(source, "\tv_cmp_gt_i32_e32 vcc_lo, {}, v{b}", a % 64),
            (_, 7) => writeln!(source, "\tglobal_load_dword v{a}, v[{b}:{}], off offset:{number}", b + 1),
            (_, 8) => writeln!(source, "\tds_write_b32 v{a}, v{b} offset:{number}"),
            (_, 9) => writeln!(source, "\ts_load_dwordx4 s[{s}:{}], s[4:5], {number:#x}", s + 3),
            (_, 10) => writeln!(source, "\ts_and_b32 s{s}, exec_lo, s{}", a % 100),
            _ => writeln!(source, "\tv_mul_f64 v[{a}:{}], v[{b}:{}], 0.5", a + 1, b + 1),
        };
    }
    source
}

/// In the manner of generated matrix kernels: each register is a named constant and a distance.
fn named_registers(random: &mut Rng, count: usize) -> String {
    let mut source = String::new();
    for (name, value) in
        [("vgprSum", 0), ("vgprLeft", 128), ("vgprRight", 160), ("vgprAddress", 200), ("sgprBuffer", 8)]
    {
        let _ = writeln!(source, ".set {name}, {value}");
    }
    for _ in 0..count {
        let (sum, [a, b]) = (random.u8(..128), [(); 2].map(|()| random.u8(..28)));
        let _ = match random.u8(..8) {
            0..3 => writeln!(
                source,
                "v_fma_f32 v[vgprSum+{sum}], v[vgprLeft+{a}], v[vgprRight+{b}], v[vgprSum+{sum}]"
            ),
            3 => writeln!(source, "v_mul_f32 v[vgprSum+{sum}], s[sgprBuffer+4], v[vgprSum+{sum}] // scale"),
            4 => writeln!(source, "ds_read_b64 v[vgprLeft+{a}:vgprLeft+{a}+1], v[vgprAddress] offset:{b}*64"),
            5 => writeln!(
                source,
                "buffer_load_dword v[vgprRight+{b}], v[vgprAddress+1], s[sgprBuffer:sgprBuffer+3], 0 offen"
            ),
            6 => writeln!(source, "s_waitcnt lgkmcnt({}) // for the loads", a % 8),
            _ => writeln!(source, "s_add_u32 s[sgprBuffer], s[sgprBuffer], {sum}"),
        };
    }
    source
}

/// In the manner of hand-written matrix kernels: named registers, nested macros and counted loops.
fn macros(_: &mut Rng, count: usize) -> String {
    let definitions = r"
.set v_sum, 64
.set v_left, 8
.set v_right, 24
.macro multiply_add sum, left, right
  .if (\sum) % 2
    v_fmac_f32 v[v_sum + \sum], v[v_left + \left], v[v_right + \right]
  .else
    v_fma_f32 v[v_sum + \sum], v[v_left + \left], v[v_right + \right], v[v_sum + \sum]
  .endif
.endm
.macro tile rows
  row = 0
  .rept \rows
    .irp column, 0, 1, 2, 3
      multiply_add (row * 4 + \column), row, \column
    .endr
    row = row + 1
  .endr
.endm
";
    definitions.to_owned() + &"tile 8\n".repeat(count / 32)
}

fn data(random: &mut Rng, count: usize) -> String {
    let mut source = String::new();
    for index in 0..count {
        let _ = match index % 8 {
            0 => writeln!(source, ".Ltmp{index}:\n\t.long {} ; a comment", random.u32(..)),
            1..5 => writeln!(source, "\t.byte {}", random.u8(..)),
            5 | 6 => writeln!(source, "\t.short {:#x}", random.u16(..)),
            _ => writeln!(source, "\t.long .Ltmp{}-.Ltmp0", index - 7),
        };
    }
    source
}

/// As a compiler embeds a file.
fn binary(random: &mut Rng, count: usize) -> String {
    let spell = |_| match random.u8(..) {
        letter if letter.is_ascii_alphanumeric() => char::from(letter).to_string(),
        byte => format!("\\{byte:03o}"),
    };
    format!(".asciz \"{}\"\n", String::from_iter((0..count).map(spell)))
}

/// As in debug information: each one's size waits for the layout.
fn distances(_: &mut Rng, count: usize) -> String {
    let entry =
        |n| format!(".long .Lend{n}-.Lstart{n}\n.Lstart{n}:\n.uleb128 .Lend{n}-.Lstart{n}\n.Lend{n}:\n");
    (0..count).map(entry).collect()
}
