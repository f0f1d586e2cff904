//! The cursor, and the buffer that all text is built in.

use std::cell::Cell;

use gfxobj_limits::object::{NAME_DEPTH, NAME_PACK_ELEMENTS, NAME_TEXT_SIZE};

/// A range of the buffer, or of the pack elements.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// What a type's outermost part is, which decides how a pointer or reference attaches to it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Shape {
    #[default]
    Simple,
    Function,
    Array,
    Reference,
    RvalueReference,
}

/// A finished name, type or expression.
#[derive(Clone, Copy, Default)]
pub struct Text {
    pub start: u32,
    /// Where a declarator's name would go: between `void (*` and `)(int)`.
    pub hole: u32,
    pub end: u32,
    pub shape: Shape,
    /// Of an expression's outermost operator; 0 binds tightest.
    pub precedence: u8,
    /// A name's last identifier, which its constructors repeat.
    pub base: Span,
}

impl Text {
    pub fn all(self) -> Span {
        Span { start: self.start, end: self.end }
    }

    pub fn left(self) -> Span {
        Span { start: self.start, end: self.hole }
    }

    pub fn right(self) -> Span {
        Span { start: self.hole, end: self.end }
    }
}

/// Whatever mentions an unexpanded parameter pack has one text for each element of the pack.
#[derive(Clone, Copy)]
pub enum Term {
    One(Text),
    Pack(Span),
}

impl Term {
    pub fn edit(self, change: impl FnOnce(Text) -> Text) -> Self {
        if let Self::One(text) = self { Self::One(change(text)) } else { self }
    }
}

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Literal(&'a str),
    Built(Span),
    Hole,
}

pub struct Parser<'a> {
    pub rest: &'a str,
    buffer: String,
    pack_elements: Vec<Text>,
    depth: u32,
    pub substitutions: Vec<Term>,
    /// What `T_`, `T0_` and so on stand for.
    pub template_arguments: Vec<Term>,
    /// In a lambda's signature, a template parameter that is not declared is `auto`.
    pub in_lambda_signature: bool,
    /// Whether a bare `>` would close a list of template arguments.
    pub in_angle_brackets: bool,
}

thread_local! {
    static SPARE_BUFFER: Cell<String> = const { Cell::new(String::new()) };
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        self.buffer.clear();
        SPARE_BUFFER.set(std::mem::take(&mut self.buffer));
    }
}

impl<'a> Parser<'a> {
    pub fn new(rest: &'a str) -> Self {
        Self {
            rest,
            buffer: SPARE_BUFFER.take(),
            pack_elements: Vec::new(),
            depth: 0,
            substitutions: Vec::with_capacity(32),
            template_arguments: Vec::new(),
            in_lambda_signature: false,
            in_angle_brackets: false,
        }
    }

    pub fn peek(&self) -> &'a [u8] {
        self.rest.as_bytes()
    }

    pub fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    #[inline]
    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, prefix: &str) -> Option<()> {
        self.eat(prefix).then_some(())
    }

    pub fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a str {
        self.take(self.peek().iter().take_while(|byte| wanted(byte)).count()).unwrap_or_default()
    }

    pub fn digits(&mut self) -> &'a str {
        self.take_while(u8::is_ascii_digit)
    }

    /// `_` is 0, `0_` is 1, and so on.
    pub fn index(&mut self, radix: u32) -> Option<usize> {
        let digits = self.take_while(|byte| char::from(*byte).is_digit(radix));
        self.expect("_")?;
        if digits.is_empty() { Some(0) } else { usize::from_str_radix(digits, radix).ok()?.checked_add(1) }
    }

    /// Every cycle of the grammar passes through here.
    pub fn nested<T>(&mut self, production: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth < NAME_DEPTH)?;
        let result = production(self);
        self.depth -= 1;
        result
    }

    /// Parses items up to and including `end`.
    pub fn until(&mut self, end: &str, item: impl Fn(&mut Self) -> Option<Term>) -> Option<Vec<Term>> {
        let mut items = Vec::with_capacity(8);
        while !self.eat(end) {
            items.push(item(self)?);
        }
        Some(items)
    }

    pub fn read(&self, span: Span) -> &str {
        &self.buffer[span.start as usize..span.end as usize]
    }

    #[inline(always)]
    pub fn build<'p>(&mut self, pieces: impl IntoIterator<Item = Piece<'p>>) -> Option<Text> {
        let (mut start, mut hole) = (self.buffer.len() as u32, None);
        for piece in pieces {
            match piece {
                Piece::Literal("") => {}
                // The latest text can go on where it stands.
                Piece::Built(span)
                    if span.end == start && start as usize == self.buffer.len() && hole.is_none() =>
                {
                    start = span.start;
                }
                Piece::Literal(text) => self.buffer.push_str(text),
                Piece::Built(span) => self.buffer.extend_from_within(span.start as usize..span.end as usize),
                Piece::Hole => hole = Some(self.buffer.len() as u32),
            }
            if self.buffer.len() > NAME_TEXT_SIZE {
                return None;
            }
        }
        let end = self.buffer.len() as u32;
        Some(Text { start, hole: hole.unwrap_or(end), end, base: Span { start, end }, ..Text::default() })
    }

    #[inline(always)]
    pub fn words(&mut self, words: &[&str]) -> Option<Term> {
        self.build(words.iter().map(|word| Piece::Literal(word))).map(Term::One)
    }

    pub fn elements(&self, term: Term) -> &[Text] {
        match term {
            Term::Pack(span) => &self.pack_elements[span.start as usize..span.end as usize],
            Term::One(_) => &[],
        }
    }

    #[inline(always)]
    pub fn element(&self, term: Term, index: usize) -> Text {
        match term {
            Term::One(text) => text,
            Term::Pack(_) => self.elements(term).get(index).copied().unwrap_or_default(),
        }
    }

    pub fn pack(&mut self, elements: &[Text]) -> Option<Term> {
        let start = self.pack_elements.len() as u32;
        self.pack_elements.extend(elements);
        let end = self.pack_elements.len();
        (end < NAME_PACK_ELEMENTS).then_some(Term::Pack(Span { start, end: end as u32 }))
    }

    /// Calls `make` once, or with each index into the first pack among `terms`.
    #[inline(always)]
    fn for_each_element(
        &mut self,
        terms: &[Term],
        make: impl Fn(&mut Self, usize) -> Option<Text>,
    ) -> Option<Term> {
        let Some(&pack) = terms.iter().find(|term| matches!(term, Term::Pack(_))) else {
            return make(self, 0).map(Term::One);
        };
        self.for_each_of(pack, &make)
    }

    #[cold]
    fn for_each_of(&mut self, pack: Term, make: &dyn Fn(&mut Self, usize) -> Option<Text>) -> Option<Term> {
        let made: Option<Vec<_>> = (0..self.elements(pack).len()).map(|index| make(self, index)).collect();
        self.pack(&made?)
    }

    #[inline(always)]
    pub fn combine<const N: usize>(
        &mut self,
        terms: [Term; N],
        make: impl Fn(&mut Self, [Text; N]) -> Option<Text>,
    ) -> Option<Term> {
        self.for_each_element(&terms, |parser, index| {
            let mut texts = [Text::default(); N];
            for (text, &term) in texts.iter_mut().zip(&terms) {
                *text = parser.element(term, index);
            }
            make(parser, texts)
        })
    }

    pub fn wrap(&mut self, before: &str, term: Term, after: &str) -> Option<Term> {
        self.combine([term], |parser, [text]| {
            let wrapped =
                parser.build([Piece::Literal(before), Piece::Built(text.all()), Piece::Literal(after)])?;
            Some(Text { base: text.base, ..wrapped })
        })
    }

    /// The result has the base of `second`.
    pub fn join(&mut self, first: Term, between: &str, second: Term) -> Option<Term> {
        self.combine([first, second], |parser, [first, second]| {
            let joined = parser.build([
                Piece::Built(first.all()),
                Piece::Literal(between),
                Piece::Built(second.all()),
            ])?;
            Some(Text { base: second.base, ..joined })
        })
    }

    /// The items with commas between. An empty expansion leaves no comma.
    pub fn list(&mut self, open: &str, items: &[Term], close: &str) -> Option<Term> {
        self.for_each_element(items, |parser, index| {
            parser.list_after(Span::default(), open, items, close, index)
        })
    }

    /// A template's name, which is the first of `terms`, with the others as its arguments.
    pub fn instance(&mut self, terms: &[Term]) -> Option<Term> {
        let (&name, arguments) = terms.split_first()?;
        self.for_each_element(terms, |parser, index| {
            let name = parser.element(name, index);
            Some(Text { base: name.base, ..parser.list_after(name.all(), "<", arguments, ">", index)? })
        })
    }

    fn list_after(
        &mut self,
        head: Span,
        open: &str,
        items: &[Term],
        close: &str,
        index: usize,
    ) -> Option<Text> {
        let start = self.build([Piece::Built(head), Piece::Literal(open)])?.start;
        let mut is_first = true;
        for item in items {
            let item = self.element(*item, index);
            if item.start != item.end {
                if !std::mem::take(&mut is_first) {
                    self.buffer.push_str(", ");
                }
                self.buffer.extend_from_within(item.start as usize..item.end as usize);
                (self.buffer.len() <= NAME_TEXT_SIZE).then_some(())?;
            }
        }
        Some(Text { start, ..self.build([Piece::Literal(close)])? })
    }

    /// A pack's elements as one list.
    pub fn spread(&mut self, term: Term) -> Option<Term> {
        let elements: Vec<_> = self.elements(term).iter().copied().map(Term::One).collect();
        self.list("", &elements, "")
    }

    /// A pattern followed by `...`.
    pub fn expand(&mut self, pattern: Term) -> Option<Term> {
        if let Term::Pack(_) = pattern { self.spread(pattern) } else { self.wrap("", pattern, "...") }
    }
}
