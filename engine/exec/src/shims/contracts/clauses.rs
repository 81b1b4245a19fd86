//! The primitives that the library's code for contracts calls.

use membound_ir::protocol::Clause;
use membound_ops::{BinaryOp, Comparison};
use membound_term::{Cond, Term};

use super::{Contracts, Mode, Phase, Scope};
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::{Fault, Gap, Use};
use crate::ledger::Witness;
use crate::options::Panics;
use crate::semantics::allocations_of;
use crate::semantics::{defined_integer, has_undefined_bytes, resolve, text, truth};
use crate::shims::Inputs;
use crate::shims::arguments::Arguments;
use crate::value::{ObjectId, Pointee, Region, Value};

#[derive(Clone, Copy)]
pub enum ContractPrimitive {
    IsChecked,
    Clause,
    MayPanic,
    IsGap,
    RequireBlock,
    Free,
    LacksResult,
    LacksArgument,
    BeyondProof,
    RequirePlain,
    RequirePlainStatics,
    Borrows,
    IsAlone,
    IsMakingCall,
    BareArgument,
    Block,
    Itself,
}

impl ContractPrimitive {
    pub fn named(name: &str) -> Option<ContractPrimitive> {
        Some(match name.strip_prefix("membound_contract_")? {
            "is_checked" => ContractPrimitive::IsChecked,
            "clause" => ContractPrimitive::Clause,
            "may_panic" => ContractPrimitive::MayPanic,
            "is_gap" => ContractPrimitive::IsGap,
            "require_block" => ContractPrimitive::RequireBlock,
            "free" => ContractPrimitive::Free,
            "lacks_result" => ContractPrimitive::LacksResult,
            "lacks_argument" => ContractPrimitive::LacksArgument,
            "beyond_proof" => ContractPrimitive::BeyondProof,
            "require_plain" => ContractPrimitive::RequirePlain,
            "require_plain_statics" => ContractPrimitive::RequirePlainStatics,
            "borrows" => ContractPrimitive::Borrows,
            "is_alone" => ContractPrimitive::IsAlone,
            "is_making_call" => ContractPrimitive::IsMakingCall,
            "bare_argument" => ContractPrimitive::BareArgument,
            "block" => ContractPrimitive::Block,
            "itself" => ContractPrimitive::Itself,
            _ => return None,
        })
    }
}

impl Contracts {
    pub(in crate::shims) fn serve(
        &mut self,
        gate: &mut Gate,
        inputs: &Inputs,
        primitive: ContractPrimitive,
        arguments: &Arguments,
    ) -> Step<Option<Value>> {
        use ContractPrimitive as P;
        if let P::LacksArgument
        | P::BeyondProof
        | P::RequirePlain
        | P::RequirePlainStatics
        | P::Borrows
        | P::IsAlone
        | P::IsMakingCall
        | P::BareArgument
        | P::Block
        | P::Itself = primitive
        {
            return self.serve_proof_alone(gate, primitive, arguments);
        }
        let cx = gate.cx();
        let Some(scope) = self.scopes.last() else { return Err(cx.give_up(Gap::OutsideContract)) };
        let answer = |yes: bool| Ok(Some(Value::int(yes.into())));
        match (primitive, arguments.values()) {
            (P::IsChecked, []) => answer(scope.mode.runs_body()),
            (P::MayPanic, []) => {
                let may_panic = self.allows_for_panic(cx);
                if may_panic && scope.mode == Mode::Use && cx.thread().would_catch() {
                    self.note_beyond_proof(cx, "the payload of its panic may be looked at".into())?;
                }
                answer(may_panic)
            }
            (P::Clause, &[kind, holds, start, len])
                if let Some(kind) = kind.as_int().and_then(Clause::numbered) =>
            {
                scope.clause(cx, inputs, kind, holds, (start, len)).map(|()| None)
            }
            (P::IsGap, &[start, index, count, size]) => {
                self.find_gap(cx, start, [index, count], size).map(Some)
            }
            (P::RequireBlock, &[pointer]) => scope.require_block(cx, pointer).map(|()| None),
            (P::Free, &[pointer]) => {
                let mut blocks = allocations_of(cx, pointer)?;
                blocks.retain(|block| block.object.region == Region::Heap);
                blocks.into_iter().try_for_each(|block| gate.free_unchecked(block)).map(|()| None)
            }
            (P::LacksResult, &[start, len]) => {
                let result = text(cx, start, len);
                Err(cx.give_up(Gap::ResultNotArbitrary(scope.name.clone(), result)))
            }
            _ => Err(arguments.unexpected(cx)),
        }
    }

    /// Whether a call by contract may unwind. A proof that survives panics has not ruled them out.
    pub(super) fn allows_for_panic(&self, cx: &Context) -> bool {
        let Some((scope, outer)) = self.scopes.split_last() else { return false };
        let is_caught = scope.mode == Mode::Recurse && cx.thread().would_catch();
        (cx.options().panics == Panics::Accepted || is_caught)
            && outer.iter().all(|scope| scope.phase != Phase::Clauses)
    }

    /// A pointer that a call by contract has overwritten has no allocation, so every answer about it
    /// is no. Assuming a yes would drop the very runs that the postcondition describes.
    pub fn reject_made_up_pointer(&self, cx: &mut Context, pointee: Pointee) -> Step {
        if self.is_pointer_from_block(cx, pointee) {
            return cx.give_up_when(pointee.when, Gap::PointerInBlock);
        }
        let is_made_up =
            pointee.object == ObjectId::NONE && !cx.terms().is_constant(pointee.offset);
        match self.scopes.last().filter(|_| is_made_up && cx.is_assuming_postcondition()) {
            Some(scope) => cx.give_up_when(pointee.when, Gap::MadeUpPointer(scope.name.clone())),
            None => Ok(()),
        }
    }

    /// The offset and size of each element that a call by contract may have left uninitialized.
    pub fn gaps_in(&self, object: ObjectId) -> Vec<(Term, u64)> {
        let gaps = self.gaps.iter().filter(|gap| gap.0 == object);
        gaps.map(|&(_, offset, size)| (offset, size)).collect()
    }

    /// Answers whether the element at an index below a count has a byte that is not initialized.
    fn find_gap(
        &mut self,
        cx: &mut Context,
        start: Value,
        [index, count]: [Value; 2],
        size: Value,
    ) -> Step<Value> {
        let (width, size) = (cx.pointer_width(), size.as_int().unwrap_or(0));
        let index = defined_integer(cx, index, width, Use::Length)?;
        let count = defined_integer(cx, count, width, Use::Length)?;
        let (exists, stride) = (cx.terms().compare(Comparison::ULt, index, count), cx.word(size));
        let distance = cx.terms().binary(BinaryOp::Mul, index, stride);
        let mut gaps = Vec::new();
        for place @ Pointee { when, object, offset, .. } in resolve(cx, start, Use::Address)? {
            let (when, offset) = (cx.terms().and(when, exists), cx.terms().add(offset, distance));
            let is_gap = has_undefined_bytes(cx, Pointee { when, offset, ..place }, size);
            if cx.may(is_gap) {
                self.gaps.push((object, offset, size));
                gaps.push(is_gap);
            }
        }
        let any = cx.any_of(&gaps);
        Ok(cx.flag(any))
    }
}

impl Scope {
    fn clause(
        &self,
        cx: &mut Context,
        inputs: &Inputs,
        kind: Clause,
        holds: Value,
        (start, len): (Value, Value),
    ) -> Step {
        let holds = truth(cx, holds)?;
        match (kind, self.mode) {
            (Clause::Requires, Mode::Prove) => inputs.assume(cx, holds),
            (Clause::Ensures, mode) if !mode.runs_body() => cx.assume_postcondition(holds),
            _ if !cx.may(!holds) => Ok(()),
            // To Kani it is a failed assertion, which ends the run.
            (_, Mode::Assert) if cx.options().panics == Panics::Expected => {
                cx.end_when(!holds, Witness::Panicked)
            }
            _ => {
                let text = text(cx, start, len);
                cx.check(!holds, || Fault::BrokenClause(kind, self.body.symbol(), text))
            }
        }
    }

    /// Null and the pointer of an empty `Vec` have no allocation, and name nothing.
    fn require_block(&self, cx: &mut Context, pointer: Value) -> Step {
        for Pointee { when, object, .. } in allocations_of(cx, pointer)? {
            let is_fine = match object.region {
                Region::None | Region::Bare => Cond::TRUE,
                Region::Heap => cx.extent(object).map_or(Cond::FALSE, |(live, _)| live),
                _ => Cond::FALSE,
            };
            let fails = cx.terms().and(when, !is_fine);
            cx.check(fails, || Fault::NothingToFree(self.body.symbol()))?;
        }
        Ok(())
    }
}
