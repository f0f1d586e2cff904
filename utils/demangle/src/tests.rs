use super::*;

/// Symbols, and what llvm-cxxfilt 22 prints for them.
#[rustfmt::skip]
const CASES: &[(&str, &str)] = &[
    ("_Z1aIiTnN2enIXaasr2isIT_EE5valuegtstS1_Li1EEiE4typeELi0EEvS1_DF16bPDF16_Dv4_fPU3AS1Ki", "void a<int, 0>(int, std::bfloat16_t, _Float16*, float vector[4], int const AS1*)"),
    ("_Z1bITnDaL1E0ELf3fc00000EXtl1PLi1ELf40000000EEEEvv", "void b<(E)0, 0x1.8p+0f, P{1, 0x1p+1f}>()"),
    ("_Z1cITk2SmiEvT_", "void c<int>(int)"),
    ("_Z1dIiEvT_Q2SmIS0_E", "void d<int>(int) requires Sm<int>"),
    ("_Z1fIJLi1ELi2EEJEEv3SeqIJXspT_EEES0_IJXspplT_Li1EEEE3TupIJDpRKT0_EE1CImXsZT0_EE", "void f<1, 2>(Seq<1, 2>, Seq<1 + 1, 2 + 1>, Tup<>, C<unsigned long, sizeof...()>)"),
    ("_Z1hI3TupEvT_IJiEE", "void h<Tup>(Tup<int>)"),
    ("_Z1uv", "u()"),
    ("_Z4axpyPKfPf.kd", "axpy(float const*, float*) (.kd)"),
    ("_ZN12_GLOBAL__N_11kB5cxx11Ev", "(anonymous namespace)::k[abi:cxx11]()"),
    ("_ZZ4mainENKUliE0_clEi", "main::'lambda0'(int)::operator()(int) const"),
    ("_ZNSsC1Ev", "std::basic_string<char, std::char_traits<char>, std::allocator<char>>::basic_string()"),
    ("_ZThn8_N1AD1Ev", "non-virtual thunk to A::~A()"),
    ("_ZGVZ1fvE1x_0", "guard variable for f()::x"),
    ("_Z1kIlZ1fIiEvT_EUlvE_EvS1_T0_", "void k<long, void f<int>(int)::'lambda'()>(int, void f<int>(int)::'lambda'())"),
    ("_Z1fIJRiOcEEvDpOT_", "void f<int&, char&&>(int&, char&&)"),
];

#[test]
fn names_are_spelt_as_llvm_does() {
    for (symbol, expected) in CASES {
        assert_eq!(parse(symbol.as_bytes()).as_ref().map(Demangled::text), Some(*expected));
    }
}

#[test]
fn other_symbols_stay_as_they_are() {
    for symbol in [&b"main"[..], b"_Z", b"_Z3fo", b"_Z1fS_", b"_Z1fv!", b"_Z1\xffv"] {
        assert_eq!(demangle(symbol), symbol);
    }
}

#[test]
fn endless_nesting_and_doubling_are_refused() {
    for step in ["P", "1aI", "1aIJ", "Z", "DTng", "U1a", "1aIXL_Z", "1aITt", "1aITk", "F"] {
        assert_eq!(parse(format!("_Z1f{}", step.repeat(100_000)).as_bytes()), None);
    }
    let doubling: String =
        "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ".chars().map(|n| format!("S_IS{n}_S{n}_E")).collect();
    assert_eq!(parse(format!("_Z1f1aIiE{doubling}").as_bytes()), None);
}

#[test]
fn the_parts_of_a_damaged_name_lie_within_it() {
    let mut random = fastrand::Rng::with_seed(5);
    let pick = |random: &mut fastrand::Rng| CASES[random.usize(..CASES.len())].0.as_bytes();
    let mut survivors = 0;
    for _ in 0..30_000 {
        let (mut symbol, donor) = (pick(&mut random).to_vec(), pick(&mut random));
        let (at, from) = (random.usize(2..symbol.len()), random.usize(..donor.len() - 3));
        symbol.splice(at..at + random.usize(..2), donor[from..from + random.usize(..4)].iter().copied());
        if let Some(parsed) = parse(&symbol) {
            survivors += 1;
            assert!(parsed.text().contains(parsed.name()) && parsed.text().contains(parsed.short_name()));
        }
    }
    assert!(survivors > 1000);
}

#[test]
fn a_name_does_not_colour_the_next() {
    let symbols = ["_Z1fv", "_Z1fv.kd", "_Z1fvx", "_Z1fv", "_Z1f", "_Z1fi", "_Z1fi$", ".kd", "", "_Z1fi.a.b"];
    for symbol in symbols.map(str::as_bytes) {
        let alone = crate::parse(symbol).map_or(symbol.to_vec(), |name| name.text().into());
        assert_eq!(*crate::demangle(symbol), alone);
    }
}
