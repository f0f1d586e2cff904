//! What an opcode is called and which operands it has, taken from the instruction description.

use gfxobj_gpu::{Subtarget, WaveSize};
use gfxobj_isa::{Instruction, InstructionSet, Kind, ModifierName, Role, Tags, Traits, Type};

use super::encoding::Encoding;
use super::spellings::{self, Reading};
use gfxobj_gpu::Architecture::{self, *};

/// More than any encoding has.
const OPCODES_PER_ENCODING: usize = 1024;

/// How a literal's comment reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Float {
    #[default]
    None,
    Half,
    Single,
}

/// An opcode's operands. Sizes count registers, and are zero for what it lacks.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shape {
    pub destination: u8,
    /// For a memory instruction: its address or base, its data, and its second data or sampler.
    pub sources: [u8; 3],
    /// A vector instruction's destination is a scalar register.
    pub has_scalar_destination: bool,
    /// It writes a lane mask: a comparison's result or a carry.
    pub writes_mask: bool,
    /// Its third source is a lane mask.
    pub reads_mask: bool,
    /// Its second source is scalar, even in the short encoding.
    pub has_scalar_lane: bool,
    /// The source that is always the literal.
    pub constant: Option<usize>,
    /// The syntax of its immediate, if it has one.
    pub immediate: Option<Kind>,
    pub interpolates: bool,
    pub has_resource: bool,
    pub has_two_offsets: bool,
    pub is_packed: bool,
    pub float: Float,
    pub traits: Traits,
}

pub(super) struct Opcode {
    pub name: [u8; 48],
    pub name_length: u8,
    pub shape: Shape,
    /// For the long form of a short instruction, the short encoding.
    pub short: Option<Encoding>,
    pub is_legal: bool,
    /// False where CLRX leaves out an illegal opcode's `abs`: when no related architecture has the opcode.
    pub shows_abs: bool,
}

/// The opcodes of one architecture, looked up as they are met.
pub(super) struct Opcodes {
    architecture: Architecture,
    /// For each encoding and opcode, one more than its index in `known`.
    indices: Vec<u16>,
    known: Vec<Opcode>,
}

impl Opcodes {
    pub fn new(architecture: Architecture) -> Self {
        Self { architecture, indices: vec![0; Encoding::COUNT * OPCODES_PER_ENCODING], known: Vec::new() }
    }

    #[inline]
    pub fn get(&mut self, encoding: Encoding, number: u32) -> &Opcode {
        let index = &mut self.indices[encoding as usize * OPCODES_PER_ENCODING + number as usize];
        if *index == 0 {
            self.known.push(Opcode::new(self.architecture, encoding, number));
            *index = self.known.len() as u16;
        }
        &self.known[usize::from(*index) - 1]
    }
}

impl Opcode {
    #[cold]
    fn new(architecture: Architecture, encoding: Encoding, number: u32) -> Self {
        let look_up_in = |architecture| {
            let (encoding, number) = short_form(architecture, encoding, number).unwrap_or((encoding, number));
            look_up(architecture, encoding, number)
        };
        let short = short_form(architecture, encoding, number).map(|(short, _)| short);
        let found = look_up_in(architecture);
        let mut relatives = architecture.relatives().iter().filter_map(|&relative| look_up_in(relative));
        let shows_abs = found.is_some() || relatives.any(|(_, shape)| !shape.has_carry());
        let is_legal = found.is_some();
        let short = short.filter(|&short| found.is_some() || short == Encoding::Vopc);
        let (text, shape) = found.unwrap_or_else(|| {
            (format!("{}_ill_{number}", encoding.name()), Shape::of_illegal(short.unwrap_or(encoding)))
        });
        let mut name = [0; 48];
        let length = name.iter_mut().zip(text.bytes()).map(|(place, byte)| *place = byte).count();
        Self { name, name_length: length as u8, shape, short, is_legal, shows_abs }
    }
}

/// The short instruction that an opcode of the long encoding repeats.
fn short_form(architecture: Architecture, encoding: Encoding, number: u32) -> Option<(Encoding, u32)> {
    let is_middle = matches!(architecture, Gcn1_2 | Gcn1_4 | Gcn1_4_1);
    Some(match number {
        _ if encoding != Encoding::Vop3 => return None,
        0..0x100 => (Encoding::Vopc, number),
        0x100..0x140 => (Encoding::Vop2, number - 0x100),
        0x140..0x1c0 if is_middle => (Encoding::Vop1, number - 0x140),
        0x180..0x200 if !is_middle => (Encoding::Vop1, number - 0x180),
        0x200..0x203 if architecture >= Gcn1_5 => (Encoding::Vintrp, number - 0x200),
        0x270..0x273 if is_middle => (Encoding::Vintrp, number - 0x270),
        _ => return None,
    })
}

fn look_up(architecture: Architecture, encoding: Encoding, number: u32) -> Option<(String, Shape)> {
    let (name, mut shape) = match spellings::reading(architecture, encoding, number) {
        Reading::Illegal => return None,
        Reading::Own(name, like) => (name.to_owned(), Shape::of(&described(architecture, encoding, like)?)),
        Reading::As(architecture) => {
            let instruction = described(architecture, encoding, number)?;
            (spellings::respell(instruction.mnemonic().name()), Shape::of(&instruction))
        }
    };
    spellings::amend(architecture, &name, &mut shape);
    Some((name, shape))
}

/// The description's instruction for an opcode.
fn described(architecture: Architecture, encoding: Encoding, number: u32) -> Option<Instruction> {
    let subtarget = Subtarget { wave_size: WaveSize::Wave64, ..Subtarget::new(architecture.processor()) };
    let set = InstructionSet::new(subtarget);
    let bits = encoding.with_opcode(architecture, number)?;
    // Some instructions exist only with a certain bit set: `gds`, `lds`, `glc`, a channel, or no scalar base.
    let no_base = if architecture >= Gcn1_5 { 0x7d << 48 } else { 0 };
    let variants: &[u64] = match encoding {
        Encoding::Ds if matches!(architecture, Gcn1_2 | Gcn1_4 | Gcn1_4_1) => &[0, 1 << 16],
        Encoding::Ds => &[0, 1 << 17],
        Encoding::Mubuf => &[0, 1 << 16],
        Encoding::Mimg => &[1 << 8, 3 << 8],
        // An atomic shows its destination whether or not it returns a value.
        Encoding::Flat => &[no_base | 1 << 16, no_base],
        Encoding::Global => &[1 << 16, 0],
        Encoding::Vopc | Encoding::Vop2 => &[1],
        _ => &[0],
    };
    variants.iter().find_map(|variant| set.decode(&u128::from(bits | variant).to_le_bytes()))
}

impl Shape {
    /// Whether it writes a lane mask beside its destination.
    pub fn has_carry(&self) -> bool {
        self.writes_mask && self.destination != 0
    }

    fn of(instruction: &Instruction) -> Self {
        let mut shape = Self { traits: instruction.traits(), ..Self::default() };
        shape.has_two_offsets = instruction.modifier(ModifierName::Offset0).is_some();
        shape.is_packed = instruction.form().encoding() == gfxobj_isa::Encoding::Vop3p;
        for (position, operand) in instruction.operands().iter().enumerate() {
            let size = instruction.register_count(operand);
            let is_mask = operand.ty == Type::Mask;
            match operand.role {
                Role::Sdst if is_mask => shape.writes_mask = true,
                Role::Sdst => (shape.destination, shape.has_scalar_destination) = (size, true),
                Role::Vdst | Role::Sdata => shape.destination = size,
                Role::Src0 | Role::Sbase | Role::Addr => shape.sources[0] = size,
                Role::Src1 | Role::Data0 => shape.sources[1] = size,
                Role::Src2 | Role::Data1 | Role::Sampler => shape.sources[2] = size,
                Role::Constant => shape.constant = Some(position.saturating_sub(1)),
                Role::Immediate => shape.immediate = Some(operand.kind),
                Role::Attribute => shape.interpolates = true,
                Role::Resource => shape.has_resource = true,
                _ => {}
            }
            shape.reads_mask |= operand.role == Role::Src2 && is_mask;
            shape.has_scalar_lane |= operand.role == Role::Src1 && operand.tags.has(Tags::NO_VGPR);
            if operand.role == Role::Src0 {
                shape.float = match operand.ty {
                    Type::F16 | Type::PkF16 => Float::Half,
                    Type::F32 => Float::Single,
                    _ => Float::None,
                };
            }
        }
        shape
    }

    /// The operands that CLRX shows for an opcode that it does not know.
    fn of_illegal(encoding: Encoding) -> Self {
        use Encoding::*;
        let (destination, sources) = match encoding {
            Sopp | Exp => (0, [0, 0, 0]),
            Sopk => (1, [0, 0, 0]),
            Ds => (0, [1, 0, 0]),
            Sopc | Vopc => (0, [1, 1, 0]),
            Sop1 | Vop1 | Vintrp | Mubuf | Mtbuf | Mimg => (1, [1, 0, 0]),
            Smrd | Smem => (1, [2, 0, 0]),
            Sop2 | Vop2 | Flat | Scratch | Global => (1, [1, 1, 0]),
            Vop3 | Vop3p => (1, [1, 1, 1]),
        };
        Self {
            destination,
            sources,
            writes_mask: encoding == Vopc,
            immediate: matches!(encoding, Sopp | Sopk).then_some(Kind::Hex),
            interpolates: encoding == Vintrp,
            has_resource: true,
            is_packed: encoding == Vop3p,
            ..Self::default()
        }
    }
}
