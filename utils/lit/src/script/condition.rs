//! Boolean expressions over features.

use std::collections::BTreeSet;

use fancy_regex::Regex;
use gfxobj_limits::lit::DEPTH;

use crate::pattern;

const END: &str = "<end of expression>";

#[derive(Debug)]
pub(crate) struct Condition {
    pub text: String,
    root: Node,
}

#[derive(Debug)]
enum Node {
    Feature(String),
    Matching(Box<Regex>),
    Not(Box<Node>),
    All(Vec<Node>),
    Any(Vec<Node>),
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parser = Parser { rest: text };
        let root = parser.any(0).and_then(|root| {
            if parser.rest.trim().is_empty() { Ok(root) } else { Err(parser.expected(END)) }
        });
        Ok(Self {
            text: text.to_owned(),
            root: root.map_err(|message| format!("{message}\nin expression: '{text}'"))?,
        })
    }

    pub fn holds(&self, features: &BTreeSet<String>) -> bool {
        self.root.holds(features)
    }

    /// The features named outright.
    pub fn features(&self) -> Vec<String> {
        self.root.features()
    }
}

impl Node {
    fn holds(&self, features: &BTreeSet<String>) -> bool {
        match self {
            Self::Feature(name) => name == "true" || features.contains(name),
            Self::Matching(regex) => features.iter().any(|feature| pattern::matches(regex, feature)),
            Self::Not(node) => !node.holds(features),
            Self::All(nodes) => nodes.iter().all(|node| node.holds(features)),
            Self::Any(nodes) => nodes.iter().any(|node| node.holds(features)),
        }
    }

    fn features(&self) -> Vec<String> {
        match self {
            Self::Feature(name) if name != "true" => vec![name.clone()],
            Self::Feature(_) | Self::Matching(_) => Vec::new(),
            Self::Not(node) => node.features(),
            Self::All(nodes) | Self::Any(nodes) => nodes.iter().flat_map(Self::features).collect(),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        let found = self.rest.split_whitespace().next().map_or(END.into(), |word| format!("'{word}'"));
        format!("expected: {what}\nhave: {found}")
    }

    fn any(&mut self, depth: usize) -> Result<Node, String> {
        self.list("||", |parser| parser.list("&&", |parser| parser.term(depth)).map(Node::All)).map(Node::Any)
    }

    fn list(
        &mut self,
        separator: &str,
        item: impl Fn(&mut Self) -> Result<Node, String>,
    ) -> Result<Vec<Node>, String> {
        let mut nodes = vec![item(self)?];
        while self.take(separator) {
            nodes.push(item(self)?);
        }
        Ok(nodes)
    }

    fn term(&mut self, depth: usize) -> Result<Node, String> {
        if depth > DEPTH {
            Err(format!("nested more than {DEPTH} deep"))
        } else if self.take("!") {
            Ok(Node::Not(self.term(depth + 1)?.into()))
        } else if self.take("(") {
            let inner = self.any(depth + 1)?;
            if self.take(")") { Ok(inner) } else { Err(self.expected("')'")) }
        } else {
            self.name()
        }
    }

    /// A name, with any `{{regex}}` parts.
    fn name(&mut self) -> Result<Node, String> {
        self.rest = self.rest.trim_start();
        let mut expression = String::new();
        loop {
            let length = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && !"-+=._".contains(c));
            let plain;
            (plain, self.rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
            match self.rest.strip_prefix("{{").and_then(|rest| rest.split_once("}}")) {
                Some((regex, rest)) => {
                    expression += &format!("{}(?:{regex})", fancy_regex::escape(plain));
                    self.rest = rest;
                }
                None if !expression.is_empty() => {
                    let whole = format!("^{expression}{}$", fancy_regex::escape(plain));
                    return Ok(Node::Matching(pattern::compile(&whole)?.into()));
                }
                None if plain.is_empty() => return Err(self.expected("'!', '(', '{{', or identifier")),
                None => return Ok(Node::Feature(plain.to_owned())),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An expression and its value, where only `a` and `target=x.y` are present. It binds at least as
    /// tightly as `level`: 0 for `||`, 1 for `&&`, 2 for a term.
    fn generate(random: &mut fastrand::Rng, level: u8, depth: u8) -> (String, bool) {
        let leaves =
            [("a", true), ("b", false), ("true", true), ("target={{.*}}.y", true), ("t{{a|b}}", false)];
        let (own, text, value) = match if depth == 0 { 0 } else { random.u8(..4) } {
            0 => random.choice(leaves).map(|(text, value)| (2, text.to_owned(), value)).unwrap(),
            1 => {
                let (text, value) = generate(random, 2, depth - 1);
                (2, format!("!{text}"), !value)
            }
            choice => {
                let own = choice - 2;
                let ((left, a), (right, b)) =
                    (generate(random, own, depth - 1), generate(random, own, depth - 1));
                if own == 0 {
                    (0, format!("{left} ||{right}"), a || b)
                } else {
                    (1, format!("{left}&& {right}"), a && b)
                }
            }
        };
        (if own < level { format!("( {text})") } else { text }, value)
    }

    #[test]
    fn generated_expressions_have_their_value() {
        let features = ["a".to_owned(), "target=x.y".to_owned()].into();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (text, value) = generate(&mut random, 0, 4);
            assert_eq!(Condition::parse(&text).unwrap().holds(&features), value, "{text}");
            for damaged in
                [format!("{text} a"), format!("({text}"), format!("{text} &&"), format!("| {text}")]
            {
                assert!(Condition::parse(&damaged).is_err(), "{damaged}");
            }
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(Condition::parse(&"(!".repeat(100_000)).unwrap_err().starts_with("nested more than"));
    }
}
