//! Literals, and the expressions in template arguments and `decltype`.

use crate::parser::Piece::{Built, Literal};
use crate::parser::{Parser, Term, Text};

// Precedences: a lower one binds tighter.
const POSTFIX: u8 = 1;
const UNARY: u8 = 2;
const CAST: u8 = 3;
const CONDITIONAL: u8 = 16;
const ASSIGNMENT: u8 = 17;

pub struct Operator {
    pub symbol: &'static str,
    precedence: u8,
}

pub fn operator_named(code: &str) -> Option<Operator> {
    #[rustfmt::skip]
    const BY_PRECEDENCE: [&[(&str, &str)]; 18] = [
        &[("cl", "()"), ("ix", "[]"), ("pt", "->"), ("dt", "."), ("pp", "++"), ("mm", "--")],
        &[("ps", "+"), ("ng", "-"), ("ad", "&"), ("de", "*"), ("co", "~"), ("nt", "!"), ("aw", "co_await")],
        &[("nw", "new"), ("na", "new[]"), ("dl", "delete"), ("da", "delete[]")],
        &[("pm", "->*"), ("ds", ".*")],
        &[("ml", "*"), ("dv", "/"), ("rm", "%")],
        &[("pl", "+"), ("mi", "-")],
        &[("ls", "<<"), ("rs", ">>")],
        &[("ss", "<=>")],
        &[("lt", "<"), ("gt", ">"), ("le", "<="), ("ge", ">=")],
        &[("eq", "=="), ("ne", "!=")],
        &[("an", "&")], &[("eo", "^")], &[("or", "|")], &[("aa", "&&")], &[("oo", "||")],
        &[("qu", "?")],
        &[("aS", "="), ("pL", "+="), ("mI", "-="), ("mL", "*="), ("dV", "/="), ("rM", "%="), ("aN", "&="), ("oR", "|="),
          ("eO", "^="), ("lS", "<<="), ("rS", ">>=")],
        &[("cm", ",")],
    ];
    BY_PRECEDENCE.iter().zip(POSTFIX..).find_map(|(operators, precedence)| {
        operators.iter().find(|(known, _)| *known == code).map(|(_, symbol)| Operator { symbol, precedence })
    })
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Option<Term> {
        self.nested(|parser| match parser.peek() {
            [b'L', ..] => parser.literal(),
            [b'T', ..] => parser.template_parameter(),
            [b'f', b'p', ..] | [b'f', b'L', b'0'..=b'9', ..] => parser.function_parameter(),
            [b'0'..=b'9', ..] | [b'g', b's', ..] | [b's', b'r', ..] | [b'o' | b'd', b'n', ..] => {
                parser.unresolved_name()
            }
            _ => parser.operation(),
        })
    }

    /// Parses something that is printed within its own parentheses.
    pub fn bracketed<T>(&mut self, production: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = std::mem::take(&mut self.in_angle_brackets);
        let result = production(self);
        self.in_angle_brackets = outer;
        result
    }

    /// An expression, in parentheses if it binds more loosely than `loosest`.
    fn operand(&mut self, loosest: u8) -> Option<Term> {
        let operand = self.expression()?;
        self.combine([operand], |parser, [text]| {
            if text.precedence <= loosest {
                Some(text)
            } else {
                parser.build([Literal("("), Built(text.all()), Literal(")")])
            }
        })
    }

    fn arguments(&mut self, open: &str, close: &str) -> Option<Term> {
        let arguments = self.bracketed(|parser| parser.until("E", |parser| parser.operand(ASSIGNMENT)))?;
        self.list(open, &arguments, close)
    }

    fn parenthesised(&mut self, before: &str, production: fn(&mut Self) -> Option<Term>) -> Option<Term> {
        let inner = self.bracketed(production)?;
        self.wrap(before, inner, ")")
    }

    fn operation(&mut self) -> Option<Term> {
        let code = self.take(2)?;
        let ranked = |term: Option<Term>, precedence| Some(term?.edit(|text| Text { precedence, ..text }));
        let (first, between, second, precedence) = match code {
            "st" => return ranked(self.parenthesised("sizeof (", Self::any_type), UNARY),
            "sz" => return ranked(self.parenthesised("sizeof (", Self::expression), UNARY),
            "at" => return ranked(self.parenthesised("alignof (", Self::any_type), UNARY),
            "az" => return ranked(self.parenthesised("alignof (", Self::expression), UNARY),
            "nx" => return ranked(self.parenthesised("noexcept (", Self::expression), UNARY),
            "sp" => return self.expression().and_then(|pattern| self.expand(pattern)),
            "sZ" => {
                let pack = self.expression().and_then(|pack| self.expand(pack))?;
                return self.wrap("sizeof...(", pack, ")");
            }
            "sP" => {
                return self
                    .until("E", Self::template_argument)
                    .and_then(|all| self.list("sizeof... (", &all, ")"));
            }
            "il" => return self.arguments("{", "}"),
            "tl" => (self.any_type()?, "", self.arguments("{", "}")?, 0),
            "cl" => (self.operand(POSTFIX)?, "", self.arguments("(", ")")?, POSTFIX),
            "ix" => (
                self.operand(POSTFIX)?,
                "[",
                self.expression().and_then(|index| self.wrap("", index, "]"))?,
                POSTFIX,
            ),
            "cv" => {
                let target = self.parenthesised("(", Self::any_type)?;
                let value = if self.eat("_") {
                    self.arguments("(", ")")
                } else {
                    self.parenthesised("(", Self::expression)
                };
                (target, "", value?, CAST)
            }
            "sc" | "dc" | "cc" | "rc" => {
                let casts = ["static_cast<", "dynamic_cast<", "const_cast<", "reinterpret_cast<"];
                let cast = casts.into_iter().find(|cast| cast[..1] == code[..1])?;
                let target = self.any_type().and_then(|target| self.wrap(cast, target, ">"))?;
                (target, "", self.parenthesised("(", Self::expression)?, POSTFIX)
            }
            "qu" => {
                let (condition, then) = (self.operand(CONDITIONAL - 1)?, self.expression()?);
                (self.join(condition, " ? ", then)?, " : ", self.operand(ASSIGNMENT)?, CONDITIONAL)
            }
            "pp" | "mm" => {
                let symbol = operator_named(code)?.symbol;
                let (before, after, precedence) =
                    if self.eat("_") { (symbol, "", UNARY) } else { ("", symbol, POSTFIX) };
                return ranked(
                    self.operand(POSTFIX).and_then(|operand| self.wrap(before, operand, after)),
                    precedence,
                );
            }
            _ => match operator_named(code)? {
                Operator { symbol, precedence: UNARY } => {
                    return ranked(
                        self.operand(POSTFIX).and_then(|operand| self.wrap(symbol, operand, "")),
                        UNARY,
                    );
                }
                Operator { precedence: CAST, .. } => return None,
                Operator { symbol, precedence: precedence @ (POSTFIX | 4) } => {
                    (self.operand(precedence)?, symbol, self.operand(precedence - 1)?, precedence)
                }
                Operator { symbol, precedence } => {
                    return ranked(self.binary(symbol, precedence), precedence);
                }
            },
        };
        ranked(self.join(first, between, second), precedence)
    }

    fn binary(&mut self, symbol: &str, precedence: u8) -> Option<Term> {
        let spaced = [if symbol == "," { "" } else { " " }, symbol, " "].concat();
        let both = |parser: &mut Self| {
            let groups_right = u8::from(precedence == ASSIGNMENT);
            let (left, right) =
                (parser.operand(precedence - groups_right)?, parser.operand(precedence + groups_right - 1)?);
            parser.join(left, &spaced, right)
        };
        if self.in_angle_brackets && matches!(symbol, ">" | ">>") {
            return self.bracketed(both).and_then(|inner| self.wrap("(", inner, ")"));
        }
        both(self)
    }

    fn function_parameter(&mut self) -> Option<Term> {
        if self.eat("fpT") {
            return self.words(&["this"]);
        }
        self.take_while(|byte| *byte != b'p');
        self.expect("p")?;
        self.qualifiers();
        let number = self.digits();
        self.expect("_").and_then(|()| self.words(&["fp", number]))
    }

    fn literal(&mut self) -> Option<Term> {
        self.take(1)?;
        let value = if self.eat("_Z") || self.eat("Z") {
            self.encoding()?.0
        } else if self.eat("Dn") {
            self.eat("0");
            self.words(&["nullptr"])?
        } else if let Some((_, truth)) =
            [("b0", "false"), ("b1", "true")].iter().find(|(code, _)| self.eat(code))
        {
            self.words(&[truth])?
        } else if let [kind @ (b'f' | b'd'), ..] = self.peek() {
            let bits = self.take(1).map(|_| self.take_while(|byte| *byte != b'E'))?;
            let bits = u64::from_str_radix(bits, 16).ok()?;
            let number =
                if *kind == b'f' { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
            self.words(&[&hex_float(number), if *kind == b'f' { "f" } else { "" }])?
        } else {
            const SUFFIXES: [(&str, &str); 6] =
                [("i", ""), ("j", "u"), ("l", "l"), ("m", "ul"), ("x", "ll"), ("y", "ull")];
            let suffix = SUFFIXES.into_iter().find(|(code, _)| self.eat(code));
            let cast = if suffix.is_none() { Some(self.parenthesised("(", Self::any_type)?) } else { None };
            let number = [if self.eat("n") { "-" } else { "" }, self.digits(), suffix.unwrap_or_default().1];
            let number = self.words(&number)?;
            cast.map_or(Some(number), |cast| self.join(cast, "", number))?
        };
        self.expect("E").map(|()| value)
    }

    fn unresolved_name(&mut self) -> Option<Term> {
        let is_global = self.eat("gs");
        let mut scope = None;
        if self.eat("sr") {
            let has_levels = self.eat("N") || self.rest.starts_with(|next: char| next.is_ascii_digit());
            if let [b'T' | b'S' | b'D', ..] = self.peek() {
                // Here a parameter is a substitution by itself, and its arguments make none.
                let head = match self.peek() {
                    [b'S', b't', ..] => self.any_type()?,
                    [b'S', ..] => self.substitution()?,
                    [b'T', ..] => self.template_parameter().inspect(|head| self.substitutions.push(*head))?,
                    _ => self.any_type()?,
                };
                scope = Some(self.with_any_arguments(head, None)?);
            }
            while has_levels && !self.eat("E") {
                scope = Some(self.unresolved_level(scope)?);
            }
        }
        let name = self.unresolved_level(scope)?;
        if is_global { self.wrap("::", name, "") } else { Some(name) }
    }

    fn unresolved_level(&mut self, scope: Option<Term>) -> Option<Term> {
        let name = if self.eat("dn") {
            self.any_type().and_then(|class| self.wrap("~", class, ""))?
        } else if self.eat("on") {
            self.operator_name()?
        } else {
            self.source_name()?
        };
        let name = self.with_any_arguments(name, None)?;
        scope.map_or(Some(name), |scope| self.join(scope, "::", name))
    }
}

/// As C's `%a`.
fn hex_float(number: f64) -> String {
    if !number.is_finite() {
        return number.to_string().to_lowercase();
    }
    let (exponent, fraction) = ((number.to_bits() >> 52 & 0x7ff) as i32, number.to_bits() & ((1 << 52) - 1));
    let digits = format!("{}.{fraction:013x}", exponent.min(1));
    let power = if number == 0.0 { 0 } else { exponent.max(1) - 1023 };
    let sign = if number.is_sign_negative() { "-" } else { "" };
    format!("{sign}0x{}p{power:+}", digits.trim_end_matches('0').trim_end_matches('.'))
}
