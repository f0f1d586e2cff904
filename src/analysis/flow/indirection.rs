//! Where a call or jump through registers gets its address.

use gfxobj_isa::{Action, File, Instruction, Registers, Role, Special, Storage, Traits, Value, VgprBanks};

use super::{Block, Flow, Leap, RegisterSet};
use crate::analysis::{Code, Step};

/// In bytes. An address that was made longer ago counts as fetched.
const LONGEST_SEARCH: u64 = 8 << 10;

/// What a leap may reach besides the target that it is known to have.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Indirection {
    /// Nothing, or only the caller.
    #[default]
    None,
    /// Code whose address this function makes, as when it keeps that for a second call.
    Local,
    /// Code whose address any function of the kernel takes, or that a table lists whose address one takes.
    Fetched,
}

impl Flow<'_> {
    /// The widest of some blocks.
    pub(crate) fn indirection<'b>(&self, blocks: impl IntoIterator<Item = &'b Block<'b>>) -> Indirection {
        let mut widest = Indirection::None;
        for block in blocks.into_iter().filter(|block| block.leap == Some(Leap::Unknown)) {
            let jump = self.last_step(block);
            if jump.instruction.as_ref().is_some_and(is_return) {
                continue;
            }
            let is_near = |step: &Step<'_>, _: &Step<'_>| jump.offset - step.offset < LONGEST_SEARCH;
            let made_at = address_maker(&self.code, block.steps.end - 1, is_near);
            if made_at.is_none_or(|offset| {
                self.code.references.binary_search_by_key(&offset, |it| it.completed_at).is_err()
            }) {
                return Indirection::Fetched;
            }
            widest = Indirection::Local;
        }
        widest
    }
}

/// The ABI has the return address in `s[30:31]`.
pub(crate) fn is_return(jump: &Instruction) -> bool {
    let address = jump.operand(Role::Src0).map(|operand| jump.value(operand));
    !jump.traits().has(Traits::CALL)
        && matches!(address, Some(Value::Registers(Registers { file: File::Sgpr, first: 30, .. })))
}

/// The offset of the last instruction before a jump that writes the registers that it jumps through.
/// The search goes back while `goes_on` holds for a step and the one after it.
pub(super) fn address_maker(
    code: &Code<'_>,
    jump: usize,
    goes_on: impl Fn(&Step<'_>, &Step<'_>) -> bool,
) -> Option<u64> {
    let registers = |step: &Step<'_>, wanted: &dyn Fn(Action, Option<Role>) -> bool| {
        let mut set = RegisterSet::default();
        step.instruction.inspect(|instruction| {
            instruction.for_each_access(VgprBanks::default(), |access| {
                let is_flag = access.storage == Storage::Special(Special::Scc, 1);
                if wanted(access.action, access.role) && !is_flag {
                    set.insert(access.storage);
                }
            })
        });
        set
    };
    let address = registers(&code.steps[jump], &|_, role| role == Some(Role::Src0));
    let mut earlier = code.steps[..=jump].windows(2).rev().take_while(|pair| goes_on(&pair[0], &pair[1]));
    let writes = |step| !(registers(step, &|action, _| action != Action::Read) & address).is_empty();
    earlier.find(|pair| writes(&pair[0])).map(|pair| pair[0].offset)
}
