//! Constants that the MIR only names, and that no instruction makes. They are found where they are used.

use super::Homes;
use crate::ffi::{Opcode, Value};
use crate::lower::values::types::Types;
use crate::mir::{Action, Cast, Local, Operand, Source};

impl Homes<'_> {
    /// A character that is folded shows only where it is returned or given to a call. For any other
    /// scalar, that instruction has the range.
    pub(super) fn constant_passed_on(&self, local: Local, types: &Types) -> Option<Value> {
        (types.instantiate(self.body.type_of(local)) == "char").then_some(())?;
        let takes = |block: usize| {
            self.body.call_ending(block).is_some_and(|it| it.arguments.contains(&local.into()))
        };
        let user = match local {
            0 => self.alignment.exit?,
            _ => *self.alignment.calls.iter().find(|it| takes(*it.0))?.1,
        };
        let operands = (0..user.operand_count()).map(|at| user.operand(at));
        let mut constants = operands.filter(|it| it.is_int() && it.ty().int_width() == Some(32));
        constants.next().filter(|_| constants.next().is_none())
    }

    /// The address of a static has no instruction of its own. But before a raw pointer is followed,
    /// rustc casts it to a number, and compares that with zero.
    pub(super) fn tested_for_null(&self, pointer: Local) -> Option<Value> {
        self.body.type_of(pointer).starts_with('*').then_some(())?;
        let uncast = |operand: &Operand| match self.source_of(operand.as_local()?)? {
            Source::Cast(Cast::Transmute | Cast::Pointer, from) => Some(from),
            _ => None,
        };
        self.body.statements().find_map(|statement| {
            let Action::Assign(to, Source::Aggregate(operands)) = &statement.action else {
                return None;
            };
            (uncast(uncast(operands.first()?)?)?.as_local()? == pointer).then_some(())?;
            let test = self.alignment.named.get(&(to.as_local()?, None))?;
            let number = (test.operation() == Opcode::ICmp).then(|| test.operand(0))?;
            (number.operation() == Opcode::PtrToInt).then(|| number.operand(0))
        })
    }
}
