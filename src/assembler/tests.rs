//! Seeded properties of the lexer, expressions and directives.

use fastrand::Rng;
use gfxobj_gpu::{Processor, Subtarget};
use gfxobj_syntax::{Lexer, Position, SyntaxError};

use crate::{Assembler, Extension, Options, Output, TextStyle, assemble, assemble_with};

fn options(output: Output) -> Options<'static> {
    Options { output, ..Options::new(Subtarget::new(Processor::by_name("gfx90a").unwrap())) }
}

fn object(source: &[u8]) -> Option<Vec<u8>> {
    assemble("test.s", source, &options(Output::Object)).object.map(|object| object.to_relocatable())
}

fn text(source: &[u8]) -> Vec<u8> {
    assemble("test.s", source, &options(Output::Text(TextStyle::default()))).text
}

/// An expression in `x`, and its value if `x` is 5.
fn expression(random: &mut Rng, depth: u32) -> (String, i64) {
    if depth == 0 {
        let number = random.i64(0..1000);
        let spellings =
            [format!("{number}"), format!("{number:#x}"), format!("0{number:o}"), format!("{number:#b}")];
        return if random.bool() { ("x".to_owned(), 5) } else { (random.choice(spellings).unwrap(), number) };
    }
    let [(a, left), (b, right)] = [(); 2].map(|()| {
        let depth = random.u32(..depth);
        expression(random, depth)
    });
    match random.u8(..8) {
        0 => (format!("({a} + {b})"), left.wrapping_add(right)),
        1 => (format!("({a}-{b})"), left.wrapping_sub(right)),
        2 => (format!("({a} - {b} * {a})"), left.wrapping_sub(right.wrapping_mul(left))),
        3 => (format!("({a} + {b} & {a})"), left.wrapping_add(right & left)),
        4 => (format!("({a} < {b})"), -i64::from(left < right)),
        5 => (format!("max({a}, {b})"), left.max(right)),
        6 => (format!("~{a}"), !left),
        _ => (format!("-{a}"), left.wrapping_neg()),
    }
}

#[test]
fn an_expression_has_one_value_whether_early_late_or_printed() {
    let mut random = Rng::with_seed(1);
    for _ in 0..500 {
        let (expression, value) = expression(&mut random, 5);
        let late = format!(".quad {expression}\nx = 5");
        for source in
            [format!("x = 5\n.quad {expression}").into_bytes(), text(late.as_bytes()), late.into_bytes()]
        {
            let object = assemble("test.s", &source, &options(Output::Object)).object.unwrap();
            assert_eq!(object.sections[0].data, value.to_le_bytes(), "{expression}");
        }
    }
}

const SAMPLE: &str = r#".file 0 "/a" "b.c" md5 0x1234567890abcdef1234567890abcdef
.macro pair a, b=2 ; comment
  .short \a, \b /* comment */
.endm
.globl code
code: .cfi_startproc
.loc 0 3 1 is_stmt 0
.irp n, 1, 2
  pair \n
.endr
.cfi_offset 33, 8
.if code - . < 0
  .uleb128 1f - code
.else
  .err
.endif
.p2align 3
1: .cfi_endproc
.section .rodata.x, "aMG", @progbits, 4, group, comdat
.long code@rel32@lo + 4
.float 1.5e3
.asciz "a\tb"
.fill count, 4, 'x'
.org 64
.comm buffer, 8, 4
.amdhsa_kernel code
  .amdhsa_next_free_vgpr alignto(count, 8) // comment
  .amdhsa_next_free_sgpr 2
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels: []
.end_amdgpu_metadata
.set count, 3
"#;

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let saved_on_windows = format!("\u{feff}{}", SAMPLE.trim_end().replace('\n', "\r\n"));
    assert_eq!(object(saved_on_windows.as_bytes()).unwrap(), object(SAMPLE.as_bytes()).unwrap());
}

#[test]
fn damaged_source_gives_an_object_or_an_error() {
    let mut random = Rng::with_seed(2);
    let words: Vec<_> = SAMPLE.split_inclusive([' ', '\n', ',']).collect();
    let mut assembled = 0;
    for _ in 0..1000 {
        let mut source: Vec<_> = words.iter().map(|word| word.as_bytes().to_vec()).collect();
        for _ in 0..random.usize(1..4) {
            source[random.usize(..words.len())] = match random.u8(..4) {
                0 => vec![random.u8(..)],
                1 => random.choice(["-1 ", "0,", "0x8000000000000000\n", "", "\n", ". "]).unwrap().into(),
                _ => random.choice(&words).unwrap().as_bytes().to_vec(),
            };
        }
        let (source, options) = (source.concat(), options(Output::Object));
        let assembly = assemble("test.s", &source, &options);
        assert_ne!(assembly.failed(), assembly.object.is_some(), "{}", source.escape_ascii());
        assembled += usize::from(
            assembly.object.is_some_and(|object| object.to_relocatable().starts_with(b"\x7fELF")),
        );
        text(&source);
    }
    assert!(assembled > 10);
}

#[test]
fn tokens_run_through_any_bytes_in_order() {
    let mut random = Rng::with_seed(3);
    for _ in 0..5000 {
        let source: Vec<u8> = (0..random.usize(..24))
            .map(|_| random.choice(*b"0189xbep.+'\"\\/*;\r\n\0 a$@<=\xff").unwrap())
            .collect();
        let (mut tokens, mut end) = (Lexer::new(&source, Position(0)), Position(0));
        while !tokens.is_exhausted() {
            assert!(end <= tokens.position() && !tokens.text().is_empty(), "{}", source.escape_ascii());
            let (mut by_tokens, mut at_once) = (tokens, tokens);
            by_tokens.skip_to_end();
            at_once.skip_statement();
            assert_eq!(at_once.position(), by_tokens.peek().position(), "{}", source.escape_ascii());
            end = tokens.end_position();
            tokens.advance();
        }
    }
}

#[test]
fn a_caller_adds_directives() {
    struct Doubled;

    impl Extension for Doubled {
        fn directive(
            &mut self,
            name: &[u8],
            _: Position,
            tokens: &mut Lexer<'_>,
            assembler: &mut Assembler<'_>,
        ) -> Option<Result<(), SyntaxError>> {
            (name == b".doubled")
                .then(|| assembler.absolute(tokens).map(|byte| assembler.emit(&[byte as u8; 2])))
        }
    }

    let extension = std::cell::RefCell::new(Doubled);
    let object = assemble_with("test.s", b".doubled 3 + 4", &options(Output::Object), &extension).object;
    assert_eq!(object.unwrap().sections[0].data, [7, 7]);
}

#[test]
fn named_registers_give_what_their_numbers_give() {
    let mut random = Rng::with_seed(4);
    let mut named = "a = 0\nb = 0\n".to_owned();
    let (mut plain, mut a, mut b) = (named.clone(), 0, 0);
    for _ in 0..4000 {
        let (x, y) = (random.u8(..6), 2 * random.u8(..3));
        let lines = match random.u8(..9) {
            0 => {
                (a, b) = (2 * random.u8(..40), 4 * random.u8(..4));
                [(); 2].map(|()| format!("a = {a}\nb = {b}"))
            }
            1 => [format!("v_mov_b32 v[a+{x}], s[b]"), format!("v_mov_b32 v{}, s{b}", a + x)],
            2 => [format!("v_mov_b32 v[a+{x}], b // v[a]"), format!("v_mov_b32 v{}, {b}", a + x)],
            3 => [format!("v_mov_b32 v[ a | 1 ], v[{x}]"), format!("v_mov_b32 v{}, v{x}", a | 1)],
            4 => [
                format!("v_add_f64 v[a + {y} : a + {y} + 1], -s[b:b+1], v[2 * (a - a + {x}):{x}*2+1]"),
                format!(
                    "v_add_f64 v[{}:{}], -s[{b}:{}], v[{}:{}]",
                    a + y,
                    a + y + 1,
                    b + 1,
                    2 * x,
                    2 * x + 1
                ),
            ],
            5 => [
                format!("ds_read_b32 v[a], v[b] offset:b*{x}"),
                format!("ds_read_b32 v{a}, v{b} offset:{}", b * x),
            ],
            6 => [
                format!("v_accvgpr_read_b32 v[b], acc[a+{x}]"),
                format!("v_accvgpr_read_b32 v{b}, a{}", a + x),
            ],
            7 => [
                format!("v_pk_add_f16 v[a], v[b], v{x} op_sel:[b*0,1]"),
                format!("v_pk_add_f16 v{a}, v{b}, v{x} op_sel:[0,1]"),
            ],
            _ => [format!("s_add_u32 s[b+{x}], s[b], 010"), format!("s_add_u32 s{}, s{b}, 8", b + x)],
        };
        for (source, line) in [&mut named, &mut plain].into_iter().zip(lines) {
            source.extend([&line, "\n.long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr\n"]);
        }
    }
    assert!(object(named.as_bytes()).unwrap() == object(plain.as_bytes()).unwrap());
}
