//! Terminators, phis and landing pads.

use membound_ir::{BlockId, Inst, Reg};
use rustc_hash::FxHashMap;

use super::{Lanes, Lowerer, Result, Scalar};
use crate::ffi::{Block, Opcode, TypeKind, Value};

impl Lowerer<'_> {
    pub(super) fn terminator(&mut self, inst: Value, opcode: Opcode) -> Result<()> {
        let terminator = match opcode {
            Opcode::Ret => {
                let has_value = inst.operand_count() > 0;
                let lanes = if has_value { self.lanes(inst.operand(0))? } else { Lanes::new() };
                self.require(&lanes, &self.result_promises.clone());
                Inst::Return { values: lanes.iter().map(|lane| lane.operand).collect() }
            }
            Opcode::Br if inst.successor_count() == 1 => {
                return self.jump(inst.block(), inst.successor(0));
            }
            Opcode::Br => Inst::Branch {
                cond: self.scalar(inst.condition())?.operand,
                then: self.edge(inst.block(), inst.successor(0)),
                otherwise: self.edge(inst.block(), inst.successor(1)),
            },
            Opcode::Switch if let Some(end) = self.idle_switch_end(inst) => {
                return self.jump(inst.block(), end);
            }
            Opcode::Switch => self.switch(inst)?,
            Opcode::Resume => {
                let exception = self.lanes(inst.operand(0))?.first().map(|lane| lane.operand);
                Inst::Resume { exception: exception.ok_or("a `resume` without an exception")? }
            }
            _ => Inst::Unreachable,
        };
        self.push(terminator);
        Ok(())
    }

    fn switch(&mut self, inst: Value) -> Result<Inst> {
        let Scalar { operand: value, width } = self.scalar(inst.operand(0))?;
        let successors = inst.successor_count();
        let mut edges = FxHashMap::default();
        let mut edge = |this: &mut Self, successor| {
            let to = inst.successor(successor);
            *edges.entry(to).or_insert_with(|| this.edge(inst.block(), to))
        };
        let mut cases = Vec::new();
        for case in 1..successors {
            let label = self.scalar(inst.case_value(case))?;
            let label = self.as_int(label).ok_or("a `switch` on more than 128 bits")?;
            cases.push((label, edge(self, case)));
        }
        Ok(Inst::Switch { width, value, cases: cases.into(), default: edge(self, 0) })
    }

    pub(super) fn invoke(&mut self, inst: Value) -> Result<()> {
        let lanes = self.call(inst, Some(inst.successor(1)))?;
        self.values.insert(inst, lanes);
        self.jump(inst.block(), inst.successor(0))
    }

    /// The pad that a call in `from` unwinds to: it takes the exception, and goes on to `to`.
    pub(super) fn landing_pad(&mut self, from: Block, to: Block) -> Result<BlockId> {
        let mut code = std::iter::successors(to.first(), |inst| inst.next());
        let landing = code.find(|inst| inst.opcode() != Opcode::Phi);
        let landing = landing.filter(|inst| inst.opcode() == Opcode::LandingPad);
        let landing = landing.ok_or("unwinding other than through a `landingpad`")?;
        if let Some(&shared) = self.pads.get(&to) {
            return Ok(shared);
        }
        // A `filter` clause is an array. The code under it only terminates the program.
        let mut clauses = (0..landing.clause_count()).map(|index| landing.clause(index));
        let catches = clauses.any(|clause| clause.ty().kind() != TypeKind::Array);

        let parts = self.importer.layouts.parts(landing.ty())?;
        let [_, selector] = parts[..] else {
            return Err(format!("a `landingpad` of type `{}`", landing.ty().text()));
        };
        if !self.values.contains_key(&landing) {
            let width = self.pointer_width();
            let exception = Scalar { operand: self.draft.new_register(width).into(), width };
            let selector = self.int(selector.ty.width, catches.into());
            self.values.insert(landing, Lanes::from_slice(&[exception, selector]));
        }
        let dst = register(self.values[&landing][0]);
        let pad = self.draft.new_block();
        if catches {
            self.draft.set_catches(pad);
        }
        if phis(to).next().is_none() {
            self.pads.insert(to, pad);
        }
        self.fill(pad, |this| {
            let exception = this.define(this.pointer_width(), |dst| Inst::Caught { dst });
            // The phis may still need the exception that was caught here before.
            this.set_phis(from, to)?;
            this.push(Inst::Move { dst, src: exception.operand });
            let target = this.block_id(to);
            this.push(Inst::Jump { target });
            Ok(())
        });
        Ok(pad)
    }

    fn block_id(&mut self, block: Block) -> BlockId {
        *self.blocks.entry(block).or_insert_with(|| {
            let id = self.draft.new_block();
            self.pending.push((block, id));
            id
        })
    }

    /// Where to go for the edge from `from` to `to`: a block of its own if phis are to be set.
    fn edge(&mut self, from: Block, to: Block) -> BlockId {
        if phis(to).next().is_none() {
            return self.block_id(to);
        }
        let edge = self.draft.new_block();
        self.fill(edge, |this| this.jump(from, to));
        edge
    }

    fn jump(&mut self, from: Block, to: Block) -> Result<()> {
        self.set_phis(from, to)?;
        let target = self.block_id(to);
        self.push(Inst::Jump { target });
        Ok(())
    }

    fn set_phis(&mut self, from: Block, to: Block) -> Result<()> {
        let mut moves: Vec<(Reg, Scalar)> = Vec::new();
        for phi in phis(to) {
            let incoming =
                (0..phi.incoming_count()).find(|&index| phi.incoming_block(index) == from);
            let incoming = incoming.ok_or("invalid IR, with a phi that lacks an edge")?;
            let sources = self.lanes(phi.incoming_value(incoming))?;
            let targets = self.values.entry(phi).or_insert_with(|| {
                let fresh = |source: &Scalar| Scalar {
                    operand: self.draft.new_register(source.width).into(),
                    ..*source
                };
                sources.iter().map(fresh).collect()
            });
            moves.extend(targets.iter().map(|&target| register(target)).zip(sources));
        }
        // Phis take their values all at once, so save what an earlier move would overwrite.
        for index in 0..moves.len() {
            let Scalar { operand: src, width } = moves[index].1;
            if moves[..index].iter().any(|&(dst, _)| src == dst.into()) {
                moves[index].1 = self.define(width, |dst| Inst::Move { dst, src });
            }
        }
        for (dst, source) in moves {
            self.push(Inst::Move { dst, src: source.operand });
        }
        Ok(())
    }
}

fn phis(block: Block) -> impl Iterator<Item = Value> {
    let code = std::iter::successors(block.first(), |inst| inst.next());
    code.take_while(|inst| inst.opcode() == Opcode::Phi)
}

fn register(value: Scalar) -> Reg {
    value.operand.reg().expect("phis and exceptions are given registers")
}
