//! Python's regular expressions.

use std::fmt::Display;

use fancy_regex::Regex;

pub(crate) fn compile(expression: &str) -> Result<Regex, String> {
    let bad = |cause: &dyn Display| format!("bad regular expression '{expression}': {cause}");
    // Python's counts have 32 bits, and larger ones overflow in the library.
    let bounds = expression.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
    let mut counts =
        bounds.flat_map(|(bounds, _)| bounds.split(',')).flat_map(|count| count.trim().parse::<u64>());
    if counts.any(|count| count >= u32::MAX.into()) {
        return Err(bad(&"the repetition count is too large"));
    }
    Regex::new(expression).map_err(|error| bad(&error))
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
