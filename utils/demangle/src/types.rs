//! Types.

use crate::parser::Piece::{Built, Hole, Literal};
use crate::parser::{Parser, Shape, Span, Term, Text};

/// A type that is one word, and the length of its code.
fn builtin(code: &[u8]) -> Option<(&'static str, usize)> {
    #[rustfmt::skip]
    const BY_LETTER: [&str; 26] = [
        "signed char", "bool", "char", "double", "long double", "float", "__float128", "unsigned char", "int",
        "unsigned int", "", "long", "unsigned long", "__int128", "unsigned __int128", "", "", "", "short",
        "unsigned short", "", "void", "wchar_t", "long long", "unsigned long long", "...",
    ];
    #[rustfmt::skip]
    const AFTER_D: [(&str, &str); 11] = [
        ("h", "half"), ("F16b", "std::bfloat16_t"), ("n", "std::nullptr_t"), ("a", "auto"), ("c", "decltype(auto)"),
        ("i", "char32_t"), ("s", "char16_t"), ("u", "char8_t"), ("f", "decimal32"), ("d", "decimal64"), ("e", "decimal128"),
    ];
    match code {
        [letter @ b'a'..=b'z', ..] => {
            Some((BY_LETTER[usize::from(letter - b'a')], 1)).filter(|(name, _)| !name.is_empty())
        }
        [b'D', rest @ ..] => AFTER_D
            .iter()
            .find(|(code, _)| rest.starts_with(code.as_bytes()))
            .map(|(code, name)| (*name, 1 + code.len())),
        _ => None,
    }
}

impl Parser<'_> {
    pub fn any_type(&mut self) -> Option<Term> {
        if let Some((name, length)) = builtin(self.peek()) {
            return self.take(length).and_then(|_| self.words(&[name]));
        }
        if self.eat("DF") {
            let bits = self.digits();
            return self.expect("_").and_then(|()| self.words(&["_Float", bits]));
        }
        self.nested(|parser| {
            let made = if parser.rest.starts_with('S') && !parser.rest.starts_with("St") {
                let known = parser.substitution()?;
                if !parser.rest.starts_with('I') {
                    return Some(known);
                }
                parser.with_any_arguments(known, None)?
            } else {
                parser.compound_type()?
            };
            parser.substitutions.push(made);
            Some(made)
        })
    }

    fn compound_type(&mut self) -> Option<Term> {
        let after_qualifiers = self.rest.trim_start_matches(['r', 'V', 'K']).as_bytes();
        if let [b'F', ..] | [b'D', b'o', ..] = after_qualifiers {
            return self.function_type();
        }
        match self.peek() {
            [b'r' | b'V' | b'K' | b'U', ..] => self.qualified_type(),
            [b'P' | b'R' | b'O', ..] => self.pointer_type(),
            [b'A', ..] => self.array_type(),
            [b'D', b't' | b'T', ..] => self.decltype(),
            [b'D', b'p', ..] => {
                self.take(2).and_then(|_| self.any_type()).and_then(|pattern| self.expand(pattern))
            }
            [b'D', b'v', ..] => {
                let (size, element) = self.take(2).and_then(|_| self.size_and_element())?;
                self.wrap("[", size, "]").and_then(|size| self.join(element, " vector", size))
            }
            [b'D', sign @ (b'B' | b'U'), ..] => {
                let bits = self.take(2).and_then(|_| self.size())?;
                self.wrap(if *sign == b'U' { "unsigned _BitInt(" } else { "_BitInt(" }, bits, ")")
            }
            [kind @ (b'C' | b'G'), ..] => {
                let real = self.take(1).and_then(|_| self.any_type())?;
                self.wrap("", real, if *kind == b'C' { " complex" } else { " imaginary" })
            }
            [b'M', ..] => {
                let (class, member) = (self.take(1).and_then(|_| self.any_type())?, self.any_type()?);
                self.combine([class, member], |parser, [class, member]| {
                    let (open, close) = if binds_tighter(member) { ("(", ")") } else { (" ", "") };
                    let left = [Built(member.left()), Literal(open), Built(class.all()), Literal("::*")];
                    parser.build(left.into_iter().chain([Hole, Literal(close), Built(member.right())]))
                })
            }
            [b'T', ..] => {
                let parameter = self.template_parameter()?;
                if self.rest.starts_with('I') {
                    self.substitutions.push(parameter);
                }
                self.with_any_arguments(parameter, None)
            }
            [b'u', ..] => {
                let name = self.take(1).and_then(|_| self.source_name())?;
                if !self.eat("I") {
                    return Some(name);
                }
                let arguments = self.until("E", Self::any_type)?;
                self.list("(", &arguments, ")").and_then(|arguments| self.join(name, "", arguments))
            }
            _ => self.name(None),
        }
    }

    pub fn decltype(&mut self) -> Option<Term> {
        let inner = self.take(2).and_then(|_| self.bracketed(Self::expression))?;
        self.expect("E").and_then(|()| self.wrap("decltype(", inner, ")"))
    }

    pub fn qualifiers(&mut self) -> &'static str {
        match (self.eat("r"), self.eat("V"), self.eat("K")) {
            (false, false, false) => "",
            (false, false, true) => " const",
            (false, true, false) => " volatile",
            (false, true, true) => " const volatile",
            (true, false, false) => " restrict",
            (true, false, true) => " const restrict",
            (true, true, false) => " volatile restrict",
            (true, true, true) => " const volatile restrict",
        }
    }

    pub fn reference_qualifier(&mut self) -> &'static str {
        [("R", " &"), ("O", " &&")].into_iter().find(|(code, _)| self.eat(code)).map_or("", |(_, text)| text)
    }

    /// A vendor's qualifiers, such as address spaces, and the usual ones make one substitution together.
    fn qualified_type(&mut self) -> Option<Term> {
        if self.eat("U") {
            let qualifier = self.source_name().and_then(|name| self.with_any_arguments(name, None))?;
            let inner = self.nested(Self::qualified_type)?;
            return self.join(inner, " ", qualifier);
        }
        let (qualifiers, inner) = (self.qualifiers(), self.any_type()?);
        self.combine([inner], |parser, [inner]| {
            let qualified =
                parser.build([Built(inner.left()), Literal(qualifiers), Hole, Built(inner.right())])?;
            Some(Text { shape: if binds_tighter(inner) { inner.shape } else { Shape::Simple }, ..qualified })
        })
    }

    fn pointer_type(&mut self) -> Option<Term> {
        let (mark, shape) = match self.take(1)? {
            "P" => ("*", Shape::Simple),
            "R" => ("&", Shape::Reference),
            _ => ("&&", Shape::RvalueReference),
        };
        let target = self.any_type()?;
        self.combine([target], |parser, [target]| {
            let (open, close) = match target.shape {
                Shape::Function => ("(", ")"),
                Shape::Array => (" (", ")"),
                // References to references collapse.
                Shape::RvalueReference if shape == Shape::Reference => {
                    let left = Span { end: target.hole - 1, ..target.left() };
                    return Some(Text { shape, ..parser.build([Built(left), Hole, Built(target.right())])? });
                }
                Shape::Reference | Shape::RvalueReference if shape != Shape::Simple => return Some(target),
                _ => ("", ""),
            };
            let pieces = [
                Built(target.left()),
                Literal(open),
                Literal(mark),
                Hole,
                Literal(close),
                Built(target.right()),
            ];
            Some(Text { shape, ..parser.build(pieces)? })
        })
    }

    fn size(&mut self) -> Option<Term> {
        let size = match self.peek() {
            [b'0'..=b'9' | b'_', ..] => Some(self.digits()).and_then(|digits| self.words(&[digits]))?,
            _ => self.bracketed(Self::expression)?,
        };
        self.expect("_").map(|()| size)
    }

    fn size_and_element(&mut self) -> Option<(Term, Term)> {
        Some((self.size()?, self.any_type()?))
    }

    fn array_type(&mut self) -> Option<Term> {
        let (size, element) = self.take(1).and_then(|_| self.size_and_element())?;
        self.combine([size, element], |parser, [size, element]| {
            let start = element.hole + u32::from(element.shape == Shape::Array);
            let further = Span { start, ..element.right() };
            let pieces =
                [Built(element.left()), Hole, Literal(" ["), Built(size.all()), Literal("]"), Built(further)];
            Some(Text { shape: Shape::Array, ..parser.build(pieces)? })
        })
    }

    fn function_type(&mut self) -> Option<Term> {
        let (qualifiers, noexcept) = (self.qualifiers(), if self.eat("Do") { " noexcept" } else { "" });
        self.expect("F")?;
        self.eat("Y");
        let (result, mut parameters) = (self.any_type()?, Vec::new());
        self.eat("v");
        while !matches!(self.peek(), [b'E', ..] | [b'R' | b'O', b'E', ..]) {
            parameters.push(self.any_type()?);
        }
        let ending = [qualifiers, self.reference_qualifier(), noexcept].concat();
        let parameters = self.expect("E").and_then(|()| self.list("(", &parameters, ")"))?;
        self.combine([result, parameters], |parser, [result, parameters]| {
            let right = [Built(parameters.all()), Built(result.right()), Literal(&ending)];
            let function =
                parser.build([Built(result.left()), Literal(" "), Hole].into_iter().chain(right))?;
            Some(Text { shape: Shape::Function, ..function })
        })
    }
}

/// Whether a pointer to the type needs parentheses.
fn binds_tighter(text: Text) -> bool {
    matches!(text.shape, Shape::Function | Shape::Array)
}
