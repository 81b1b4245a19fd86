//! A plain interpreter of one function, for values of at most 128 bits.
//!
//! It forgets every register that a block does not list as live, so wrong liveness shows too.

use membound_ir::{
    BlockId, Call, Cast, Constant, Function, Inst, Operand, OperandKind, Reg, Unwind,
};
use membound_ops::{BinaryOp, mask, sign_extend};

/// A pointer is a slot's number above a 32-bit offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    pub bits: u128,
    pub undefined: u128,
}

impl Word {
    const UNDEFINED: Word = Word { bits: 0, undefined: u128::MAX };

    pub fn new(bits: u128) -> Word {
        Word { bits, undefined: 0 }
    }

    pub fn from_bytes(bytes: &[Option<u8>]) -> Word {
        bytes.iter().rev().fold(Word::new(0), |high, byte| Word {
            bits: high.bits << 8 | u128::from(byte.unwrap_or(0)),
            undefined: high.undefined << 8 | if byte.is_none() { 0xFF } else { 0 },
        })
    }

    pub fn to_bytes(self, count: usize) -> Vec<Option<u8>> {
        let byte = |at| ((self.undefined >> at) as u8 == 0).then_some((self.bits >> at) as u8);
        (0..count).map(|index| byte(8 * index)).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    BadAccess,
    Poison,
    /// The host has seen enough.
    Halted,
}

pub enum Reply {
    Return(Vec<Word>),
    Unwind,
    Halt,
}

struct Machine<'a> {
    function: &'a Function,
    registers: Vec<Option<Word>>,
    /// None for a slot that has ended.
    slots: Vec<Option<Vec<Option<u8>>>>,
}

/// `host` answers the calls.
pub fn run(
    function: &Function,
    args: &[Word],
    mut host: impl FnMut(&Call, &[Word]) -> Reply,
) -> Result<Vec<Word>, Stop> {
    let mut machine = Machine { function, registers: Vec::new(), slots: vec![None] };
    machine.registers.extend(args.iter().copied().map(Some));
    machine.registers.resize(function.registers.len(), None);
    let mut next = machine.enter(BlockId(0));
    loop {
        let inst = &function.code[next];
        next += 1;
        match inst {
            Inst::Jump { target } => next = machine.enter(*target),
            Inst::Repeat { of } => next = machine.enter(function.loops[of.index()].head),
            Inst::Branch { cond, then, otherwise } => {
                next = machine.enter(if machine.bits(*cond) == 1 { *then } else { *otherwise });
            }
            Inst::Switch { value, cases, default, .. } => {
                let case = cases.iter().find(|case| case.0 == machine.bits(*value));
                next = machine.enter(case.map_or(*default, |case| case.1));
            }
            Inst::Return { values } => return Ok(machine.all(values)),
            Inst::Call(call) => match (host(call, &machine.all(&call.args)), call.unwind) {
                (Reply::Return(words), _) => {
                    call.results.iter().zip(words).for_each(|(&reg, word)| machine.set(reg, word));
                }
                (Reply::Unwind, Unwind::ToPad(pad)) => next = machine.enter(pad),
                _ => return Err(Stop::Halted),
            },
            _ => machine.step(inst)?,
        }
    }
}

impl Machine<'_> {
    fn enter(&mut self, block: BlockId) -> usize {
        let block = &self.function.blocks[block.index()];
        for (reg, value) in (0..).map(Reg).zip(&mut self.registers) {
            *value = value.filter(|_| block.live.contains(&reg));
        }
        block.start as usize
    }

    fn get(&self, operand: Operand) -> Word {
        match operand.kind() {
            OperandKind::Reg(reg) => self.registers[reg.index()].expect("a live register"),
            OperandKind::Const(id) => match &self.function.constants[id.index()] {
                Constant::Undefined => Word::UNDEFINED,
                constant => Word::new(constant.as_int().expect("plain bits")),
            },
        }
    }

    fn all(&self, operands: &[Operand]) -> Vec<Word> {
        operands.iter().map(|&operand| self.get(operand)).collect()
    }

    fn bits(&self, operand: Operand) -> u128 {
        let word = self.get(operand);
        assert_eq!(word.undefined, 0, "computing with undefined bits");
        word.bits
    }

    fn set(&mut self, reg: Reg, word: Word) {
        let mask = mask(self.function.registers[reg.index()]);
        let masked = Word { bits: word.bits & mask, undefined: word.undefined & mask };
        self.registers[reg.index()] = Some(masked);
    }

    fn bytes(&mut self, ptr: Operand, skip: u32, len: usize) -> Result<&mut [Option<u8>], Stop> {
        let address = self.get(ptr).bits;
        let start = (address as u32 + skip) as usize;
        let slot = self.slots[(address >> 32) as usize].as_mut();
        slot.and_then(|slot| slot.get_mut(start..start + len)).ok_or(Stop::BadAccess)
    }

    fn end(&mut self, slot: Reg) {
        let number = self.get(slot.into()).bits >> 32;
        self.slots[number as usize] = None;
    }

    fn allocate(&mut self, dst: Reg, size: u64) {
        self.set(dst, Word::new((self.slots.len() as u128) << 32));
        self.slots.push(Some(vec![None; size as usize]));
    }

    fn step(&mut self, inst: &Inst) -> Result<(), Stop> {
        match *inst {
            Inst::Move { dst, src } | Inst::Freeze { dst, src, .. } => self.set(dst, self.get(src)),
            Inst::Slot { dst, size, .. } => self.allocate(dst, size),
            Inst::BeginSlot { dst, size, .. } => {
                self.end(dst);
                self.allocate(dst, size);
            }
            Inst::EndSlot { slot } => self.end(slot),
            Inst::Offset { dst, base, index, scale, .. } => {
                let bits = self.get(base).bits + self.bits(index) * u128::from(scale);
                self.set(dst, Word::new(bits));
            }
            Inst::Load { width, dst, ptr, offset, .. } => {
                let word = Word::from_bytes(self.bytes(ptr, offset, width as usize / 8)?);
                self.set(dst, word);
            }
            Inst::Store { width, src, ptr, offset, .. } => {
                let bytes = self.get(src).to_bytes(width as usize / 8);
                self.bytes(ptr, offset, bytes.len())?.copy_from_slice(&bytes);
            }
            Inst::Exchange { width, dst, ptr, expected, new, may_succeed, .. } => {
                let old = Word::from_bytes(self.bytes(ptr, 0, width as usize / 8)?);
                if old.bits == self.bits(expected) && self.bits(may_succeed) == 1 {
                    let bytes = self.get(new).to_bytes(width as usize / 8);
                    self.bytes(ptr, 0, bytes.len())?.copy_from_slice(&bytes);
                }
                self.set(dst, old);
            }
            Inst::Fence { .. } => {}
            Inst::Copy { to, from, len, .. } => {
                let bytes = self.bytes(from, 0, self.bits(len) as usize)?.to_vec();
                self.bytes(to, 0, bytes.len())?.copy_from_slice(&bytes);
            }
            Inst::Fill { to, byte, len, .. } => {
                let byte = Some(self.bits(byte) as u8);
                self.bytes(to, 0, self.bits(len) as usize)?.fill(byte);
            }
            _ => {
                let (dst, bits) = self.compute(inst)?;
                self.set(dst, Word::new(bits));
            }
        }
        Ok(())
    }

    fn compute(&self, inst: &Inst) -> Result<(Reg, u128), Stop> {
        let bits = |operand| self.bits(operand);
        Ok(match *inst {
            Inst::Binary {
                op: BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr,
                width,
                rhs,
                ..
            } if bits(rhs) >= width.into() => {
                return Err(Stop::Poison);
            }
            Inst::PoisonIf { cond, .. } if bits(cond) == 1 => return Err(Stop::Poison),
            Inst::Binary { op, width, dst, lhs, rhs, .. } => {
                (dst, op.on_u128(width, bits(lhs), bits(rhs)))
            }
            Inst::Unary { op, width, dst, src } => (dst, op.on_u128(width, bits(src))),
            Inst::Compare { op, width, dst, lhs, rhs } => {
                (dst, op.on_u128(width, bits(lhs), bits(rhs)).into())
            }
            Inst::Overflows { op, width, dst, lhs, rhs } => {
                (dst, op.on_u128(width, bits(lhs), bits(rhs)).into())
            }
            Inst::Cast { op: Cast::SignExtend, from, dst, src, .. } => {
                (dst, sign_extend(bits(src), from) as u128)
            }
            Inst::Cast { dst, src, .. } | Inst::PoisonIf { dst, src, .. } => (dst, bits(src)),
            Inst::Slice { low, dst, src, .. } => (dst, bits(src) >> low),
            Inst::Join { width, dst, ref parts } => {
                (dst, parts.iter().rev().fold(0, |high, &part| high << width | bits(part)))
            }
            Inst::Select { dst, cond, then, otherwise, .. } => {
                (dst, bits(if bits(cond) == 1 { then } else { otherwise }))
            }
            Inst::Float { op, width, dst, ref args } => {
                (dst, op.on_u128(width, &args.iter().copied().map(bits).collect::<Vec<_>>()))
            }
            Inst::Caught { dst } => (dst, 0),
            _ => panic!("the tests' interpreter cannot run {inst:?}"),
        })
    }
}
