//! Finds a function's stack slots, the pointers into them, and whether they are live at each use.

use membound_ops::sign_extend;

use crate::{Align, Constant, Draft, Flags, Inst, Operand, Reg};

pub(super) struct Slots {
    pub slots: Vec<Slot>,
    /// By register.
    places: Vec<Option<Place>>,
}

pub(super) struct Slot {
    pub address: Reg,
    pub size: u64,
    pub align: Align,
    /// How many instructions make the slot.
    pub starts: u32,
}

/// A constant position in a slot, at most one past its end.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub slot: usize,
    pub offset: u64,
}

/// The set of stages that a slot may be in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stages(u8);

impl Stages {
    const NONE: Stages = Stages(0);
    const UNSTARTED: Stages = Stages(1);
    const LIVE: Stages = Stages(2);
    const ENDED: Stages = Stages(4);

    pub fn surely_live(self) -> bool {
        self == Stages::LIVE
    }

    pub fn may_be_live(self) -> bool {
        self.0 & Stages::LIVE.0 != 0
    }

    /// Before the start, as opposed to after the end or under a drop flag.
    pub fn is_early(self) -> bool {
        self.0 & Stages::UNSTARTED.0 != 0 && !self.may_be_live()
    }
}

impl Slots {
    /// Needs the blocks in reverse postorder.
    pub fn find(draft: &Draft) -> Slots {
        let mut found = Slots { slots: Vec::new(), places: vec![None; draft.registers.len()] };
        let code = || draft.blocks.iter().flat_map(|block| &block.code).map(|(inst, _)| inst);
        for inst in code() {
            match *inst {
                Inst::BeginSlot { align, dst, size } => found.add(dst, size, align),
                Inst::Slot { is_dynamic: false, align, dst, size, count }
                    if draft.constants.as_int(count) == Some(1) =>
                {
                    found.add(dst, size, align);
                }
                _ => {}
            }
        }
        // A second round, as an offset may come before the start of its slot's lifetime.
        let mut writes = None;
        for inst in code() {
            if let Inst::Offset { flags, dst, base, index, scale } = *inst
                && let Some(base) = found.place(base)
                && let Some(index) = draft.constants.as_int(index)
            {
                let step = sign_extend(index, draft.target.pointer_width);
                let offset = step.saturating_mul(scale.into()).saturating_add(base.offset.into());
                let wraps = step < 0 && flags.has(Flags::NO_UNSIGNED_WRAP);
                if (0..=found.slots[base.slot].size.into()).contains(&offset)
                    && !wraps
                    && writes.get_or_insert_with(|| draft.write_counts())[dst.index()] == 1
                {
                    found.places[dst.index()] = Some(Place { offset: offset as u64, ..base });
                }
            }
        }
        found
    }

    fn add(&mut self, reg: Reg, size: u64, align: Align) {
        let place = self.places[reg.index()].get_or_insert_with(|| {
            self.slots.push(Slot { address: reg, size, align, starts: 0 });
            Place { slot: self.slots.len() - 1, offset: 0 }
        });
        self.slots[place.slot].starts += 1;
    }

    pub fn place(&self, pointer: impl Into<Operand>) -> Option<Place> {
        *self.places.get(pointer.into().reg()?.index())?
    }

    /// Whether `length` bytes at `place` are inside the slot and so aligned.
    pub fn fits(&self, place: Place, length: u64, align: Align) -> bool {
        let slot = &self.slots[place.slot];
        place.offset.checked_add(length).is_some_and(|end| end <= slot.size)
            && align <= slot.align
            && place.offset.is_multiple_of(align.bytes())
    }

    /// Visits every instruction in order, with the stages of all slots right before it.
    pub fn walk(&self, draft: &Draft, mut visit: impl FnMut(&Inst, &[Stages])) {
        let count = self.slots.len();
        let row = |block: usize| block * count..(block + 1) * count;
        let mut on_entry = vec![Stages::NONE; draft.blocks.len() * count];
        on_entry[row(0)].fill(Stages::UNSTARTED);
        let mut stages = vec![Stages::NONE; count];
        let mut again = true;
        while std::mem::take(&mut again) {
            for (index, block) in draft.blocks.iter().enumerate() {
                stages.copy_from_slice(&on_entry[row(index)]);
                for (inst, _) in &block.code {
                    inst.targets(|target| {
                        let mut added = 0;
                        for (old, new) in on_entry[row(target.index())].iter_mut().zip(&stages) {
                            added |= new.0 & !old.0;
                            old.0 |= new.0;
                        }
                        again |= added != 0 && target.index() <= index;
                    });
                    self.step(draft, inst, &mut stages);
                }
            }
        }
        for (index, block) in draft.blocks.iter().enumerate() {
            stages.copy_from_slice(&on_entry[row(index)]);
            for (inst, _) in &block.code {
                visit(inst, &stages);
                self.step(draft, inst, &mut stages);
            }
        }
    }

    fn step(&self, draft: &Draft, inst: &Inst, stages: &mut [Stages]) {
        let (reg, stage) = match *inst {
            Inst::Slot { dst, .. } | Inst::BeginSlot { dst, .. } => (dst, Stages::LIVE),
            Inst::EndSlot { slot } => (slot, Stages::ENDED),
            Inst::Move { dst, src } if draft.constants.get(src) == Some(&Constant::Undefined) => {
                (dst, Stages::UNSTARTED)
            }
            _ => return,
        };
        if let Some(place) = self.place(reg) {
            stages[place.slot] = stage;
        }
    }
}
