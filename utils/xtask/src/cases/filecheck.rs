//! FileCheck on generated assembly: a few lines, many plain lines, and lines with patterns.

use std::fs;

use fastrand::Rng;

use crate::Result;
use crate::bench::Bench;
use crate::measure::Cores;

/// Makes the Nth line of the input and its check line.
type Line = fn(&mut Rng, usize) -> (String, String);

pub fn run(bench: &Bench) -> Result {
    let cases: [(&str, usize, Line); _] = [
        ("plain", 10, plain),
        ("plain", 400_000, plain),
        ("listed", 400_000, listed),
        ("capturing", 50_000, capturing),
        ("diagnostic", 50_000, diagnostic),
    ];
    for (kind, count, line) in cases {
        let mut random = Rng::with_seed(1);
        let (input, checks): (String, String) = (0..count).map(|index| line(&mut random, index)).unzip();
        let paths = ["in", "check"].map(|extension| bench.scratch(&format!("{kind}-{count}.{extension}")));
        fs::write(&paths[0], input)?;
        fs::write(&paths[1], checks)?;
        let name = format!("filecheck, {count} {kind} lines");
        bench.compare_alike(
            &name,
            Cores::One,
            ("filecheck", "FileCheck"),
            &[&"--input-file", &paths[0], &paths[1]],
        )?;
    }
    Ok(())
}

fn plain(random: &mut Rng, index: usize) -> (String, String) {
    let [a, b, c] = [(); 3].map(|()| random.u8(..));
    let text = format!("v_add_f32_e32 v{a}, v{b}, v{c} ; encoding: [{a:#04x},{b:#04x},{c:#04x},0x02]");
    (format!("\t{text}\n"), format!("// CHECK{}: {text}\n", if index == 0 { "" } else { "-NEXT" }))
}

/// A disassembly, whose padding has to be collapsed and whose comments are passed over.
fn listed(random: &mut Rng, index: usize) -> (String, String) {
    let [a, b, c] = [(); 3].map(|()| random.u8(..));
    let text = format!("v_add_f32_e32 v{a}, v{b}, v{c}");
    (
        format!("\t{text:58} // {:012X}: 06{a:02X}{b:02X}{c:02X}\n", 4 * index),
        format!("; CHECK:      {text}\n"),
    )
}

fn capturing(random: &mut Rng, index: usize) -> (String, String) {
    let (register, offset) = (index / 2 % 256, random.u16(..));
    let (input, check) = if index.is_multiple_of(2) {
        (
            format!("global_load_dword v{register}, s[0:1] offset:{offset}"),
            "global_load_{{dword|b32}} [[R:v[0-9]+]], s[{{[0-9]+:[0-9]+}}] offset:[[#]]",
        )
    } else {
        (
            format!("v_mul_f32_e32 v1, {offset:#x}, v{register}"),
            "v_mul_f32{{(_e32)?}} v{{[0-9]+}}, {{.*}}, [[R]]{{$}}",
        )
    };
    (format!("\t{input}\n"), format!("// CHECK: {check}\n"))
}

fn diagnostic(random: &mut Rng, index: usize) -> (String, String) {
    let message = "error: operands are not valid for this GPU or mode";
    let input = format!("test.s:{index}:{}: {message}\nv_nop v1\n^\n", random.u8(1..80));
    (input, format!("// CHECK: :[[@LINE-1]]:{{{{[0-9]+}}}}: {message}\n"))
}
