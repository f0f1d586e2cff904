//! Python's regular expressions.

use std::fmt::Display;

use fancy_regex::{Expr, Regex};
use gfxobj_limits::lit::EMPTY_REPEATS;

pub(crate) fn compile(expression: &str) -> Result<Regex, String> {
    let bad = |cause: &dyn Display| format!("bad regular expression '{expression}': {cause}");
    // Python's counts have 32 bits, and larger ones overflow in the library.
    let bounds = expression.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
    let counts =
        bounds.flat_map(|(bounds, _)| bounds.split(',')).flat_map(|count| count.trim().parse::<u64>());
    let spins = || Expr::parse_tree(expression).is_ok_and(|tree| empty_repeats(&tree.expr) > EMPTY_REPEATS);
    if counts.max().is_some_and(|count| count >= u32::MAX.into() || spins()) {
        return Err(bad(&"the repetition count is too large"));
    }
    Regex::new(expression).map_err(|error| bad(&error))
}

/// How often a part must match though it may take no text. The library's limit on backtracking misses that.
fn empty_repeats(expression: &Expr) -> usize {
    let inner = expression.children_iter().map(empty_repeats).max().unwrap_or(1);
    match expression {
        Expr::Repeat { child, lo: times @ 2.., .. } if !takes_text(child) => inner.saturating_mul(*times),
        _ => inner,
    }
}

fn takes_text(expression: &Expr) -> bool {
    match expression {
        Expr::Any { .. } | Expr::Delegate { .. } | Expr::Literal { .. } => true,
        Expr::Alt(options) => options.iter().all(takes_text),
        Expr::Concat(_) | Expr::Group(_) | Expr::AtomicGroup(_) | Expr::Repeat { lo: 1.., .. } => {
            expression.children_iter().any(takes_text)
        }
        _ => false,
    }
}

pub(crate) fn matches(regex: &Regex, text: &str) -> bool {
    regex.is_match(text).unwrap_or(false)
}

/// Whether the expression matches only its own text. Braces around a name are no repetition.
pub(crate) fn is_literal(expression: &str) -> bool {
    let repeats = |after: &str| after.starts_with(|c: char| c.is_ascii_digit() || c == ',');
    !expression.contains(['\\', '.', '^', '$', '*', '+', '?', '(', ')', '[', '|'])
        && !expression.split('{').skip(1).any(repeats)
}

#[cfg(test)]
#[test]
fn only_long_repeats_of_nothing_are_refused() {
    for spinning in [r"(?<!-)\b{2147483647}a", r"(?<!-)((\b){999}){999}", r"(?=a)(a?|b){5000}"] {
        assert!(compile(spinning).unwrap_err().ends_with("the repetition count is too large"), "{spinning}");
    }
    assert!(matches(&compile(r"(?<!-)(\s*[ab]){2000}(c?){20}").unwrap(), &"a ".repeat(2000)));
}
