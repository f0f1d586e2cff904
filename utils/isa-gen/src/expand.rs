//! Follows a form's lines for one profile on one family, which gives the layouts of its instructions.

use crate::description::{
    Action, Description, FamilyId, Field, FieldName, Form, Format, Line, Options, Profile, SIDE_FIELDS, Tags,
    Term, Test, Traits,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Operand<'a> {
    pub role: usize,
    pub kind: &'a str,
    pub ty: usize,
    pub registers: u8,
    pub scale: u8,
    pub tags: Tags,
    pub field: Field,
    pub side_fields: [Field; SIDE_FIELDS.len()],
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Modifier<'a> {
    pub name: &'a str,
    pub style: &'a str,
    pub fields: Vec<Field>,
    pub always: bool,
    pub default: u8,
    pub most: Option<u8>,
}

/// All about a form that does not depend on the opcode.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Layout<'a> {
    pub encoding: &'a str,
    pub suffix: &'a str,
    pub width: u32,
    pub traits: Traits,
    pub operands: Vec<Operand<'a>>,
    pub modifiers: Vec<Modifier<'a>>,
    /// The fixed bits, and the usual value of the others.
    pub template: u128,
    /// Bits that a `set` or `each` has fixed.
    pub fixed: u128,
    /// Bits that are ignored unless something uses them.
    pub ignorable: u128,
    pub opcode_fields: Vec<Field>,
    pub opcode_offset: u32,
    pub is_first_of_pair: bool,
    pub is_escaped: bool,
}

impl Layout<'_> {
    fn used(&self) -> u128 {
        let of_operands =
            self.operands.iter().flat_map(|operand| operand.side_fields.iter().chain([&operand.field]));
        let of_modifiers = self.modifiers.iter().flat_map(|modifier| &modifier.fields);
        of_operands.chain(of_modifiers).fold(0, |used, field| used | field.mask())
    }

    /// The bits that must equal the template's.
    pub fn mask(&self) -> u128 {
        let all = Field { at: 0, width: self.width }.mask();
        self.fixed | all & !self.used() & !self.ignorable
    }

    /// The template with the opcode in place.
    pub fn template_for(&self, opcode: u32) -> Result<u128, String> {
        let mut rest = u128::from(opcode + self.opcode_offset);
        let mut template = self.template;
        for field in &self.opcode_fields {
            if field.mask() & !self.mask() != 0 {
                return Err(format!("in {}, an operand shares bits with the opcode", self.encoding));
            }
            template |= field.holding(rest & field.largest());
            rest >>= field.width;
        }
        if rest == 0 { Ok(template) } else { Err(format!("opcode {opcode} does not fit {}", self.encoding)) }
    }

    /// Two instructions in the same words.
    pub fn joined(&self, second: &Self) -> Self {
        Self {
            traits: self.traits | second.traits,
            operands: [&self.operands[..], &second.operands].concat(),
            modifiers: [&self.modifiers[..], &second.modifiers].concat(),
            ..self.clone()
        }
    }

    fn put(&mut self, field: Field, value: u128) {
        self.template = self.template & !field.mask() | field.holding(value & field.largest());
    }
}

/// What a form's conditions may ask about.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub description: &'a Description,
    pub family: FamilyId,
    /// One bit for each of the description's modes.
    pub modes: u8,
    pub group: &'a str,
    pub profile: &'a Profile,
    pub traits: Traits,
}

/// The layouts that `form` has in `setting`: none if it does not apply, several if it has `each` lines.
pub fn expand<'a>(setting: Setting<'a>, form: &'a Form) -> Result<Vec<Layout<'a>>, String> {
    let description = setting.description;
    let mut format = Format::default();
    for name in &form.formats {
        let name = if name == "*" { setting.group } else { name };
        let history = description.formats.get(name).ok_or_else(|| format!("unknown format `{name}`"))?;
        let Some(Some(next)) = description.at(history, setting.family) else { return Ok(Vec::new()) };
        format = format.then(next);
    }
    let start = Layout {
        encoding: &form.encoding,
        width: format.width,
        traits: setting.traits,
        template: format.ones,
        ignorable: format.ignored,
        opcode_fields: ["op", "op_high"]
            .iter()
            .filter_map(|&name| format.fields.get(name).copied())
            .collect(),
        ..Layout::default()
    };
    Expansion { setting, format }.follow(&form.lines, vec![start])
}

struct Expansion<'a> {
    setting: Setting<'a>,
    format: Format,
}

impl<'a> Expansion<'a> {
    fn follow(&self, lines: &'a [Line], mut layouts: Vec<Layout<'a>>) -> Result<Vec<Layout<'a>>, String> {
        for line in lines {
            let mut next = Vec::with_capacity(layouts.len());
            for mut layout in layouts {
                let holds = line.condition.iter().all(|any| any.iter().any(|term| self.holds(term, &layout)));
                match &line.action {
                    Action::Need => next.extend(holds.then_some(layout)),
                    _ if !holds => next.push(layout),
                    Action::Use(name) => {
                        let part = self.setting.description.parts.get(name);
                        let part = part.ok_or_else(|| format!("{}: unknown part `{name}`", line.place))?;
                        next.extend(self.follow(part, vec![layout])?);
                    }
                    Action::Each(name, values) if self.format.find(name).is_some() => {
                        next.extend(values.iter().map(|value| {
                            let mut choice = layout.clone();
                            value.inspect(|&value| self.fix(&mut choice, name, value));
                            choice
                        }));
                    }
                    action => {
                        self.apply(action, &mut layout)
                            .map_err(|error| format!("{}: {error}", line.place))?;
                        next.push(layout);
                    }
                }
            }
            layouts = next;
            if layouts.is_empty() {
                break;
            }
        }
        Ok(layouts)
    }

    fn holds(&self, term: &Term, layout: &Layout<'_>) -> bool {
        let Setting { description, family, modes, group, profile, .. } = self.setting;
        let found = match &term.test {
            Test::Family(ancestor) => description.descends(family, *ancestor),
            Test::Mode(mode) => modes >> mode & 1 != 0,
            Test::Trait(index) => layout.traits >> index & 1 != 0,
            Test::Group(name) => name == group,
            Test::Role(wanted, tags) => profile.operands.iter().any(|(role, shape)| {
                wanted.is_none_or(|wanted| wanted == *role) && shape.tags & tags == *tags
            }),
            Test::Field(name) => {
                self.format.find(name).is_some_and(|field| layout.template & layout.fixed & field.mask() != 0)
            }
        };
        found == term.wanted
    }

    /// A line about a field that this family's format lacks does nothing.
    fn apply(&self, action: &'a Action, layout: &mut Layout<'a>) -> Result<(), String> {
        match action {
            Action::Need | Action::Use(_) | Action::Each(..) => {}
            Action::Is(index) => layout.traits |= 1 << index,
            Action::Suffix(suffix) => layout.suffix = suffix,
            Action::OpcodeField(name) => layout.opcode_fields = Vec::from_iter(self.format.find(name)),
            Action::OpcodeOffset(offset) => layout.opcode_offset = *offset,
            Action::Escaped => layout.is_escaped = true,
            Action::Pair => layout.is_first_of_pair = true,
            Action::Set(name, value) => self.fix(layout, name, *value),
            Action::Default(name, value) => {
                self.format.find(name).into_iter().for_each(|field| layout.put(field, *value))
            }
            Action::Ignore(names) => {
                names
                    .iter()
                    .filter_map(|name| self.format.find(name))
                    .for_each(|field| layout.ignorable |= field.mask());
            }
            Action::With(role, options) => {
                let chosen =
                    layout.operands.iter_mut().filter(|operand| role.is_none_or(|role| role == operand.role));
                chosen.for_each(|operand| self.amend(operand, options));
            }
            Action::Operand { role, shape, kind, field, options } => {
                let declared = self.setting.profile.operands.iter().find(|(declared, _)| declared == role);
                let Some(shape) = shape.or(declared.map(|(_, shape)| *shape)) else { return Ok(()) };
                let field =
                    field.as_ref().map(|name| self.format.find(name).ok_or("the format lacks this field"));
                let wave32 = self.setting.description.modes.get_index_of("wave32");
                let mut operand = Operand {
                    role: *role,
                    kind,
                    ty: shape.ty,
                    registers: shape.registers
                        [usize::from(wave32.is_some_and(|mode| self.setting.modes >> mode & 1 != 0))],
                    scale: 1,
                    tags: self.setting.description.roles[*role]
                        | shape.tags
                        | declared.map_or(0, |(_, shape)| shape.tags),
                    field: field.transpose()?.unwrap_or_default(),
                    side_fields: Default::default(),
                };
                self.amend(&mut operand, options);
                layout.operands.push(operand);
            }
            Action::Modifier(modifier) => {
                let Some(fields) =
                    modifier.fields.iter().map(|name| self.format.find(name)).collect::<Option<Vec<_>>>()
                else {
                    return Ok(());
                };
                if layout.modifiers.iter().any(|earlier| earlier.name == modifier.name) {
                    return Err(format!("`{}` is there already", modifier.name));
                }
                let mut default = u128::from(modifier.default);
                for &field in &fields {
                    if field.mask() & layout.fixed == 0 {
                        layout.put(field, default);
                    }
                    default >>= field.width.max(1);
                }
                let &crate::description::Modifier { ref name, ref style, always, default, most, .. } =
                    modifier;
                layout.modifiers.push(Modifier { name, style, fields, always, default, most });
            }
        }
        Ok(())
    }

    fn fix(&self, layout: &mut Layout<'_>, name: &FieldName, value: u128) {
        if let Some(field) = self.format.find(name) {
            layout.put(field, value);
            layout.fixed |= field.mask();
        }
    }

    fn amend(&self, operand: &mut Operand<'_>, options: &Options) {
        operand.tags |= options.tags;
        operand.registers += u8::from(options.wider);
        operand.scale = options.scale.unwrap_or(operand.scale);
        for (side, name) in operand.side_fields.iter_mut().zip(&options.side_fields) {
            *side = name.as_ref().and_then(|name| self.format.find(name)).unwrap_or(*side);
        }
    }
}
