//! Whole symbols, names, and template arguments.

use std::mem::{replace, take};

use crate::expressions::operator_named;
use crate::parser::Piece::{Built, Literal};
use crate::parser::{Parser, Term, Text};

/// What the name of a function says of its signature.
#[derive(Default)]
pub struct Signature {
    is_template: bool,
    /// Constructors, destructors and conversions have no return type.
    lacks_return_type: bool,
    qualifiers: String,
}

#[rustfmt::skip]
const SPECIAL_NAMES: [(&str, &str); 4] =
    [("TV", "vtable for "), ("TT", "VTT for "), ("TI", "typeinfo for "), ("TS", "typeinfo name for ")];
const SPECIAL_VARIABLES: [(&str, &str); 4] = [
    ("GV", "guard variable for "),
    ("GR", "reference temporary for "),
    ("TH", "thread-local initialization routine for "),
    ("TW", "thread-local wrapper routine for "),
];

impl Parser<'_> {
    /// A function or variable, and its name alone.
    pub fn encoding(&mut self) -> Option<(Term, Term)> {
        let outer = (take(&mut self.template_arguments), take(&mut self.in_lambda_signature));
        let result = self.nested(|parser| match parser.peek() {
            [b'T' | b'G', ..] => parser.special_name().map(|name| (name, name)),
            _ => parser.function_or_variable(),
        });
        (self.template_arguments, self.in_lambda_signature) = outer;
        result
    }

    fn function_or_variable(&mut self) -> Option<(Term, Term)> {
        let is_over = |parser: &Self| matches!(parser.peek(), [] | [b'E' | b'.' | b'Q', ..]);
        let mut signature = Signature::default();
        let name = self.name(Some(&mut signature))?;
        if is_over(self) {
            return Some((name, name));
        }
        if self.eat("Ua9enable_ifI") {
            let conditions = self.until("E", Self::template_argument)?;
            let attribute = self.list(" [enable_if:", &conditions, "]")?;
            signature.qualifiers += self.read(self.element(attribute, 0).all());
        }
        let has_result = signature.is_template && !signature.lacks_return_type;
        let result = if has_result { self.any_type()? } else { Term::One(Text::default()) };
        let mut parameters = Vec::with_capacity(16);
        if !self.eat("v") {
            while parameters.is_empty() || !is_over(self) {
                parameters.push(self.any_type()?);
            }
        }
        let parameters = self.list("(", &parameters, ")")?;
        let mut whole = self.combine([result, name, parameters], |parser, [result, name, parameters]| {
            let space = if has_result && result.hole == result.end { " " } else { "" };
            let start = [Built(result.left()), Literal(space), Built(name.all()), Built(parameters.all())];
            parser.build(start.into_iter().chain([Built(result.right()), Literal(&signature.qualifiers)]))
        })?;
        if self.eat("Q") {
            let constraint = self.expression()?;
            whole = self.join(whole, " requires ", constraint)?;
        }
        Some((whole, name))
    }

    fn special_name(&mut self) -> Option<Term> {
        let (title, subject) = if let Some((_, title)) = SPECIAL_NAMES.iter().find(|(code, _)| self.eat(code))
        {
            (*title, self.any_type()?)
        } else if let Some((_, title)) = SPECIAL_VARIABLES.iter().find(|(code, _)| self.eat(code)) {
            let name = self.name(None)?;
            self.index(36);
            (*title, name)
        } else if self.eat("TC") {
            let derived = self.any_type()?;
            self.index(10)?;
            let base = self.any_type()?;
            ("construction vtable for ", self.join(base, "-in-", derived)?)
        } else {
            let title = match self.take(2)? {
                "Th" => "non-virtual thunk to ",
                "Tv" => "virtual thunk to ",
                "Tc" => "covariant return thunk to ",
                _ => return None,
            };
            // The offsets are not shown.
            while let [b'h' | b'v' | b'n' | b'0'..=b'9', after @ ..] = self.peek()
                && let [b'_', ..] =
                    &after[after.iter().take_while(|&&b| b == b'n' || b.is_ascii_digit()).count()..]
            {
                self.take_while(|byte| *byte != b'_');
                self.eat("_");
            }
            (title, self.encoding()?.0)
        };
        self.wrap(title, subject, "")
    }

    /// With a `signature`, this names the symbol itself, and its template arguments are the ones in force.
    pub fn name(&mut self, mut signature: Option<&mut Signature>) -> Option<Term> {
        let name = if self.eat("N") {
            return self.nested_name(signature);
        } else if self.eat("Z") {
            return self.nested(|parser| parser.local_name(signature));
        } else if self.rest.starts_with('S') && !self.rest.starts_with("St") {
            self.substitution()?
        } else {
            let scope = if self.eat("St") { Some(self.words(&["std"])?) } else { None };
            let name = self.unqualified_name(scope, signature.as_deref_mut())?;
            if self.rest.starts_with('I') {
                self.substitutions.push(name);
            }
            name
        };
        self.with_any_arguments(name, signature)
    }

    fn nested_name(&mut self, mut signature: Option<&mut Signature>) -> Option<Term> {
        let qualifiers = [self.qualifiers(), self.reference_qualifier()];
        if let Some(signature) = &mut signature {
            signature.qualifiers = qualifiers.concat();
        }
        let mut name = None;
        loop {
            name = Some(match (self.peek(), name) {
                ([b'S', b't', ..], None) => self.take(2).and_then(|_| self.words(&["std"]))?,
                ([b'S', ..], None) => self.substitution()?,
                (next, _) => {
                    let longer = match (next, name) {
                        ([b'T', ..], None) => self.template_parameter()?,
                        ([b'D', b't' | b'T', ..], None) => self.decltype()?,
                        ([b'I', ..], Some(name)) => {
                            self.with_any_arguments(name, signature.as_deref_mut())?
                        }
                        _ => self.unqualified_name(name, signature.as_deref_mut())?,
                    };
                    if self.eat("E") {
                        return Some(longer);
                    }
                    self.substitutions.push(longer);
                    self.eat("M");
                    longer
                }
            });
        }
    }

    fn local_name(&mut self, signature: Option<&mut Signature>) -> Option<Term> {
        let (function, _) = self.encoding()?;
        self.expect("E")?;
        let name = if self.eat("s") {
            self.words(&["string literal"])?
        } else {
            if let [b'd', b'_' | b'0'..=b'9', ..] = self.peek() {
                self.take(1).and_then(|_| self.index(10))?;
            }
            self.name(signature)?
        };
        // Which of several local things with this name it is does not show.
        match self.peek() {
            [b'_', b'0'..=b'9', ..] => drop(self.take(2)),
            [b'_', b'_', b'0'..=b'9', ..] => drop(self.take(2).and_then(|_| self.index(10))?),
            _ => {}
        }
        self.join(function, "::", name)
    }

    fn unqualified_name(&mut self, scope: Option<Term>, signature: Option<&mut Signature>) -> Option<Term> {
        self.eat("L");
        let lacks_return_type = matches!(self.peek(), [b'C' | b'D', ..] | [b'c', b'v', ..]);
        let mut name = match self.peek() {
            [b'0'..=b'9', ..] => self.source_name()?,
            [b'U', b'l', ..] => self.lambda()?,
            [b'U', b't', ..] => {
                let number = self.take(2).map(|_| self.digits())?;
                self.expect("_").and_then(|()| self.words(&["'unnamed", number, "'"]))?
            }
            [kind @ (b'C' | b'D'), ..] => {
                let is_inherited = self.take(1).map(|_| self.eat("I"))?;
                self.take(1).filter(|variant| ("0"..="5").contains(variant))?;
                if is_inherited {
                    self.name(None)?;
                }
                let class = self.element(scope?, 0).base;
                Term::One(self.build([Literal(if *kind == b'D' { "~" } else { "" }), Built(class)])?)
            }
            _ => self.operator_name()?,
        };
        while self.eat("B") {
            let tag = ["[abi:", self.identifier()?, "]"].concat();
            name = self.wrap("", name, &tag)?;
        }
        if let Some(signature) = signature {
            (signature.is_template, signature.lacks_return_type) = (false, lacks_return_type);
        }
        scope.map_or(Some(name), |scope| self.join(scope, "::", name))
    }

    pub fn source_name(&mut self) -> Option<Term> {
        let name = self.identifier()?;
        self.words(&[if name.starts_with("_GLOBAL__N") { "(anonymous namespace)" } else { name }])
    }

    pub fn operator_name(&mut self) -> Option<Term> {
        match self.take(2)? {
            "cv" => self.any_type().and_then(|target| self.wrap("operator ", target, "")),
            "li" => self.source_name().and_then(|suffix| self.wrap("operator\"\" ", suffix, "")),
            code => {
                let symbol = operator_named(code)?.symbol;
                self.words(&[
                    "operator",
                    if symbol.starts_with(char::is_alphabetic) { " " } else { "" },
                    symbol,
                ])
            }
        }
    }

    fn lambda(&mut self) -> Option<Term> {
        self.take(2)?;
        let outer = (take(&mut self.template_arguments), replace(&mut self.in_lambda_signature, true));
        let mut declarations = Vec::new();
        while self.eat("Ty") {
            let number =
                declarations.len().checked_sub(1).map(|number| number.to_string()).unwrap_or_default();
            let parameter = self.words(&["$T", &number])?;
            self.template_arguments.push(parameter);
            declarations.push(self.wrap("typename ", parameter, "")?);
        }
        let parameters = if self.eat("vE") { Vec::new() } else { self.until("E", Self::any_type)? };
        (self.template_arguments, self.in_lambda_signature) = outer;
        let number = self.digits();
        self.expect("_")?;
        let mut name = self.words(&["'lambda", number, "'"])?;
        if !declarations.is_empty() {
            name = self.list("<", &declarations, ">").and_then(|list| self.join(name, "", list))?;
        }
        let parameters = self.list("(", &parameters, ")")?;
        Some(self.join(name, "", parameters)?.edit(|text| Text { base: text.all(), ..text }))
    }

    pub fn substitution(&mut self) -> Option<Term> {
        self.expect("S")?;
        let (short, full) = match self.peek() {
            [b'a', ..] => ("allocator", ""),
            [b'b', ..] => ("basic_string", ""),
            [b's', ..] => ("string", "<char, std::char_traits<char>, std::allocator<char>>"),
            [b'i', ..] => ("istream", "<char, std::char_traits<char>>"),
            [b'o', ..] => ("ostream", "<char, std::char_traits<char>>"),
            [b'd', ..] => ("iostream", "<char, std::char_traits<char>>"),
            _ => return self.index(36).and_then(|index| self.substitutions.get(index).copied()),
        };
        self.take(1)?;
        // A constructor is named for the template, not for its typedef.
        let in_full = !full.is_empty() && matches!(self.peek(), [b'C' | b'D', b'0'..=b'5', ..]);
        let base = self.words(&[if in_full { "basic_" } else { "" }, short])?;
        self.wrap("std::", base, if in_full { full } else { "" })
    }

    pub fn template_parameter(&mut self) -> Option<Term> {
        let index = self.expect("T").and_then(|()| self.index(10))?;
        let known = self.template_arguments.get(index).copied();
        known.or_else(|| self.words(&["auto"]).filter(|_| self.in_lambda_signature))
    }

    /// `name`, with the template arguments that follow, if any do.
    pub fn with_any_arguments(&mut self, name: Term, signature: Option<&mut Signature>) -> Option<Term> {
        if !self.eat("I") {
            return Some(name);
        }
        if signature.is_some() {
            self.template_arguments.clear();
        }
        let outer = replace(&mut self.in_angle_brackets, true);
        let mut shown = Vec::with_capacity(12);
        shown.push(name);
        while !self.eat("E") {
            if self.eat("Q") {
                self.expression()?;
                continue;
            }
            self.skip_declarations()?;
            let is_pack = self.rest.starts_with('J');
            let argument = self.template_argument()?;
            if signature.is_some() {
                self.template_arguments.push(argument);
            }
            shown.push(if is_pack { self.spread(argument)? } else { argument });
        }
        self.in_angle_brackets = outer;
        if let Some(signature) = signature {
            signature.is_template = true;
        }
        self.instance(&shown)
    }

    /// Newer compilers declare a parameter before its argument. It only adds substitutions.
    fn skip_declarations(&mut self) -> Option<()> {
        while let [b'T', kind @ (b'y' | b'n' | b'k' | b't' | b'p'), ..] = self.peek() {
            self.take(2)?;
            match kind {
                b'n' => drop(self.any_type()?),
                b'k' => drop(self.nested(|parser| parser.name(None))?),
                b't' => self.nested(Self::skip_declarations).and_then(|()| self.expect("E"))?,
                _ => {}
            }
        }
        Some(())
    }

    pub fn template_argument(&mut self) -> Option<Term> {
        if self.eat("X") {
            self.expression().filter(|_| self.eat("E"))
        } else if self.eat("J") {
            let mut elements = Vec::new();
            for argument in self.nested(|parser| parser.until("E", Self::template_argument))? {
                elements.push(self.element(argument, 0));
            }
            self.pack(&elements)
        } else if self.rest.starts_with('L') {
            self.expression()
        } else {
            self.any_type()
        }
    }
}

impl<'a> Parser<'a> {
    pub fn identifier(&mut self) -> Option<&'a str> {
        let append = |length: usize, digit: u8| length.checked_mul(10)?.checked_add((digit - b'0').into());
        let length = self.digits().bytes().try_fold(0, append).filter(|length| *length != 0)?;
        self.take(length)
    }
}
