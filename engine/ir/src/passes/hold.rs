//! Keeps each value that may own a block in a slot until the function returns.
//!
//! Nothing tells that a value in a register is still in scope after its last use. clang gives every
//! variable a slot, and so does rustc for full debug info, which leaves only Rust's temporaries.

use crate::{Align, Draft, Inst, Reg, Style};

pub(super) fn pointers(draft: &mut Draft) {
    let width = draft.target.pointer_width;
    let (size, count) = (u64::from(width / 8), draft.constants.int(width, 1));
    let (align, mut entry) = (Align::from_bytes(size), Vec::new());
    let mut hold = |draft: &mut Draft, reg: Reg| {
        let dst = draft.new_register(width);
        entry.push((Inst::Slot { is_dynamic: false, align, dst, size, count }, draft.location));
        Inst::Store {
            mode: crate::AccessMode::Plain,
            width,
            align,
            src: reg.into(),
            ptr: dst.into(),
            offset: 0,
        }
    };
    let owners = draft.owners.take().filter(|_| draft.style == Style::AsWritten);
    let may_own = |draft: &Draft, reg: Reg| {
        draft.registers[reg.index()] == width && owners.as_ref().is_none_or(|it| it.contains(&reg))
    };
    for index in 0..draft.blocks.len() {
        let mut code = Vec::new();
        let params = if index == 0 { draft.signature.params.len() as u32 } else { 0 };
        for param in (0..params).map(Reg) {
            if may_own(draft, param) {
                code.push((hold(draft, param), draft.location));
            }
        }
        for (inst, location) in std::mem::take(&mut draft.blocks[index].code) {
            let results = match inst {
                Inst::Call(ref call) => call.results.to_vec(),
                Inst::Load { dst, .. } => vec![dst],
                Inst::Move { dst, src } if src.reg().is_some() => vec![dst],
                _ => Vec::new(),
            };
            code.push((inst, location));
            for reg in results {
                if may_own(draft, reg) {
                    code.push((hold(draft, reg), location));
                }
            }
        }
        draft.blocks[index].code = code;
    }
    draft.blocks[0].code.splice(0..0, entry);
}
