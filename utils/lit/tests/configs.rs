//! Seeded properties of the config interpreter.

#![cfg(unix)]

use std::ffi::OsString;

use gfxobj_tool::{Context, Environment, Terminals};

/// What a config prints, and the diagnostics.
fn evaluate(config: &str) -> (String, String) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("lit.cfg"), config).expect("a config");
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let mut context = Context {
        stdin: &mut std::io::empty(),
        stdout: &mut stdout,
        stderr: &mut stderr,
        cwd: folder.path(),
        env: &Environment::Given(Default::default()),
        terminals: Terminals::default(),
    };
    gfxobj_lit::run(&["lit", "--show-tests", "."].map(OsString::from), &mut context, &[]);
    (String::from_utf8_lossy(&stdout).into(), String::from_utf8_lossy(&stderr).into())
}

/// A Python expression, and the string that it gives.
fn string(random: &mut fastrand::Rng, depth: u8) -> (String, String) {
    if depth == 0 {
        let text: String =
            (0..random.usize(..4)).map(|_| ['a', 'B', '/', 'é', '%', '{'][random.usize(..6)]).collect();
        return (format!("'{text}'"), text);
    }
    let ((a, x), (b, y)) = (string(random, depth - 1), string(random, depth - 1));
    match random.u8(..8) {
        0 => (format!("({a} + {b})"), x + &y),
        1 => (format!("('%s%%%s' % ({a}, {b}))"), format!("{x}%{y}")),
        2 => (format!("'{{1}}{{{{{{0}}'.format({a}, {b})"), format!("{y}{{{x}")),
        3 => (
            format!("{a}.join([c.upper() for c in {b}])"),
            Vec::from_iter(y.chars().map(|c| c.to_uppercase().to_string())).join(&x),
        ),
        4 => (format!("({a} or {b})"), if x.is_empty() { y } else { x }),
        5 => (format!("{a}[1:-1]"), x.chars().take(x.chars().count().saturating_sub(1)).skip(1).collect()),
        6 => (format!("{{{a}: 'same'}}.get({b}, {a})"), if x == y { "same".into() } else { x }),
        _ => (format!("({a} if {a} < {b} else {b})"), x.min(y)),
    }
}

#[test]
fn generated_expressions_have_their_value() {
    let mut random = fastrand::Rng::with_seed(5);
    let cases: Vec<_> = (0..300).map(|_| string(&mut random, 3)).collect();
    let (printed, errors) =
        evaluate(&String::from_iter(cases.iter().map(|(code, _)| format!("print({code})\n"))));
    assert_eq!(printed.lines().count(), cases.len(), "{errors}");
    for ((code, expected), actual) in cases.iter().zip(printed.lines()) {
        assert_eq!(actual, expected, "{code}");
    }
}

#[test]
fn a_damaged_config_runs_or_names_its_line() {
    let sound = "import os , re \n a = [ 1 , 'é' , { 'k' : ( 2 , ) } ] \n a . append ( a [ - 1 ] ) \n def f ( x , y = 2 ) : return x * y \n \
        for k in sorted ( a [ 2 ] ) : a . insert ( 9 , f ( k ) % ( ) ) \n config . name = f'{a}' . split ( ',' , 1 ) [ 0 ] [ : 3 ] \n \
        print ( os . path . splitext ( str ( a ) ) , re . sub ( 'k' , '{}' . format ( a . pop ( ) ) , 'k' ) , a == a ) \n";
    let tokens: Vec<_> = sound.split(' ').filter(|token| !token.is_empty()).collect();
    let text = |tokens: &[&str]| tokens.join(" ").replace("\n ", "\n");
    assert!(!evaluate(&text(&tokens)).1.contains("fatal"));
    let is_operand = |token: &str| token.ends_with(|c: char| c.is_alphanumeric() || c == '\'');
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..400 {
        let mut damaged = tokens.clone();
        let position = random.usize(..tokens.len());
        let alike: Vec<_> =
            tokens.iter().filter(|token| is_operand(token) == is_operand(tokens[position])).collect();
        damaged[position] = alike[random.usize(..alike.len())];
        let errors = evaluate(&text(&damaged)).1;
        assert!(!errors.contains("fatal") || errors.contains("lit.cfg:"), "{errors}");
    }
}
