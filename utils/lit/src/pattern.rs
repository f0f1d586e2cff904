//! Python's regular expressions.

use fancy_regex::Regex;

pub(crate) fn compile(expression: &str) -> Result<Regex, String> {
    Regex::new(expression).map_err(|error| format!("bad regular expression '{expression}': {error}"))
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
