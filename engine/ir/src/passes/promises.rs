//! Drops each `Require` that cannot fail.

use rustc_hash::FxHashMap;

use crate::{Callers, Constant, Draft, Inst, Promises, Reg, Style};

/// Needs the blocks in reverse postorder.
pub(super) fn drop_redundant(draft: &mut Draft) {
    let writes = draft.write_counts();
    let mut known = Known { local: FxHashMap::default(), lasting: vec![None; writes.len()] };
    if draft.callers == Callers::Local {
        for (index, param) in draft.signature.params.iter().enumerate() {
            if writes[index] == 1 && param.promises.defined {
                known.lasting[index] =
                    Some(Promises { dereferenceable: 0, ..param.promises.clone() });
            }
        }
    }
    let defined = Promises { defined: true, ..Promises::default() };
    for block in &mut draft.blocks {
        known.local.clear();
        // Registers whose only write is in this block, with no way out of it since.
        let mut fresh: Vec<Reg> = Vec::new();
        block.code.retain(|(inst, _)| {
            let mut leaves = false;
            inst.targets(|_| leaves = true);
            if leaves {
                for reg in fresh.drain(..) {
                    let lasting = |all: &Promises| Promises { dereferenceable: 0, ..all.clone() };
                    known.lasting[reg.index()] = known.local.get(&reg).map(lasting);
                }
            }
            if let Inst::Require { src, promises, .. } = inst {
                return match src.reg() {
                    Some(reg) => known.require(reg, promises),
                    None => !draft.constants.get(*src).is_some_and(|c| keeps(c, promises)),
                };
            }
            if matches!(inst, Inst::Call(_) | Inst::BeginSlot { .. } | Inst::EndSlot { .. }) {
                known.local.retain(|_, promises| {
                    promises.dereferenceable = 0;
                    promises.defined
                });
            }

            let mut stays_defined = draft.style == Style::AsWritten && preserves_definedness(inst);
            inst.operands(|&operand, _| {
                stays_defined &= match operand.reg() {
                    Some(reg) => known.get(reg).is_some_and(|known| known.defined),
                    None => draft.constants.get(operand) != Some(&Constant::Undefined),
                };
            });
            let result = match inst {
                Inst::Move { src, .. } | Inst::Retag { src, .. } if src.reg().is_some() => {
                    src.reg().and_then(|src| known.get(src)).cloned()
                }
                _ => stays_defined.then(|| defined.clone()),
            };
            inst.results(|&reg, _| {
                match &result {
                    Some(promises) => known.local.insert(reg, promises.clone()),
                    None => known.local.remove(&reg),
                };
                if writes[reg.index()] == 1 {
                    fresh.push(reg);
                }
            });
            true
        });
    }
}

struct Known {
    /// What holds at this point of the block.
    local: FxHashMap<Reg, Promises>,
    /// What holds wherever the register can be read outside the block that writes it.
    lasting: Vec<Option<Promises>>,
}

impl Known {
    fn get(&self, reg: Reg) -> Option<&Promises> {
        self.local.get(&reg).or(self.lasting[reg.index()].as_ref())
    }

    /// Records a check, and tells whether it is needed.
    fn require(&mut self, reg: Reg, promises: &Promises) -> bool {
        let mut all = self.get(reg).cloned().unwrap_or_default();
        if all.implies(promises) {
            return false;
        }
        all.strengthen(promises);
        self.local.insert(reg, all);
        true
    }
}

/// As written, a broken flag is a fault, so these give no poison.
fn preserves_definedness(inst: &Inst) -> bool {
    matches!(
        inst,
        Inst::Move { .. }
            | Inst::Binary { .. }
            | Inst::Unary { .. }
            | Inst::Compare { .. }
            | Inst::Overflows { .. }
            | Inst::Cast { .. }
            | Inst::Select { .. }
            | Inst::Offset { .. }
            | Inst::Recover { .. }
    )
}

fn keeps(constant: &Constant, promises: &Promises) -> bool {
    if promises.dereferenceable > 0 {
        return false;
    }
    match (constant, constant.as_int()) {
        (Constant::Address { offset: 0, .. }, _) => {
            promises.align.bytes() == 1 && promises.ranges.is_empty()
        }
        (_, Some(value)) => {
            let contains = |&(low, high): &(u128, u128)| {
                if low <= high {
                    (low..high).contains(&value)
                } else {
                    !(high..low).contains(&value)
                }
            };
            (value != 0 || !promises.non_null)
                && value.is_multiple_of(promises.align.bytes().into())
                && (promises.ranges.is_empty() || promises.ranges.iter().any(contains))
        }
        _ => false,
    }
}
