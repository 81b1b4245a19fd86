//! The primitives that the library's code for contracts calls.

use membound_ir::SymbolId;
use membound_term::Cond;

use super::{Mode, Phase};
use crate::fault::{Fault, Use};
use crate::machine::stack::Frame;
use crate::machine::{Machine, Step};
use crate::value::{ObjectId, Pointee, Region, Value};
use crate::{FindingKind, Panics};

/// The numbers are those of `Clause` in the library.
const REQUIRES: u64 = 0;
const ENSURES: u64 = 1;

const ENSURES_FUNCTION: &str = "membound::contract::ensures::";

#[derive(Clone, Copy)]
pub enum ContractPrimitive {
    IsChecked,
    Clause,
    MayPanic,
    Free,
    LacksResult,
}

impl ContractPrimitive {
    pub fn named(name: &str) -> Option<ContractPrimitive> {
        Some(match name.strip_prefix("membound_contract_")? {
            "is_checked" => ContractPrimitive::IsChecked,
            "clause" => ContractPrimitive::Clause,
            "may_panic" => ContractPrimitive::MayPanic,
            "free" => ContractPrimitive::Free,
            "lacks_result" => ContractPrimitive::LacksResult,
            _ => return None,
        })
    }
}

impl Machine<'_> {
    /// Leaves the result, if there is one, in `self.results`.
    pub(in crate::machine) fn call_contract_primitive(
        &mut self,
        primitive: ContractPrimitive,
        symbol: SymbolId,
        args: &[Value],
    ) -> Step {
        use ContractPrimitive::*;
        if self.contracts.scopes.is_empty() {
            return Err(self.outside_contract());
        }
        let answer = match (primitive, args) {
            (IsChecked, []) => self.scope().mode == Mode::Prove,
            (MayPanic, []) => self.allows_for_panic(),
            (Clause, &[kind, holds, text, len]) => return self.clause(kind, holds, (text, len)),
            (Free, &[pointer]) => return self.free_by_contract(pointer),
            (LacksResult, &[name, len]) => {
                let (result, function) = (self.text(name, len), self.scope().name.clone());
                return Err(self.unsupported(format!(
                    "a call of `{function}` by its contract: its result, `{result}`, does not \
                     implement `Arbitrary`"
                )));
            }
            _ => return Err(self.unexpected_signature(symbol)),
        };
        self.results.push(Value::int(answer.into()));
        Ok(())
    }

    /// Whether a call by contract may unwind. A proof that survives panics has not ruled them out.
    pub(super) fn allows_for_panic(&self) -> bool {
        let Some((scope, outer)) = self.contracts.scopes.split_last() else { return false };
        let is_caught = scope.mode == Mode::Recurse && self.catchers > 0;
        (self.options.panics == Panics::Accepted || is_caught)
            && outer.iter().all(|scope| scope.phase != Phase::Clauses)
    }

    fn clause(&mut self, kind: Value, holds: Value, (text, len): (Value, Value)) -> Step {
        let holds = self.truth(holds)?;
        let (kind, is_proof) = (kind.as_int(), self.scope().mode == Mode::Prove);
        if kind == Some(REQUIRES) && is_proof {
            self.restrict(holds)?;
            return self.learn_small_input();
        }
        if kind == Some(ENSURES) && !is_proof {
            self.scope().has_assumed = true;
            return self.restrict(holds);
        }
        if !self.may(!holds) {
            return Ok(());
        }
        let (text, name) = (self.text(text, len), self.scope().name.clone());
        let message = match kind {
            Some(REQUIRES) => format!("a call of `{name}` breaks its precondition `{text}`"),
            Some(ENSURES) => format!("`{name}` breaks its postcondition `{text}`"),
            _ => {
                format!("in this call, `modifies` of `{name}` names memory that cannot be written")
            }
        };
        self.check(!holds, || Fault::Stated(FindingKind::Contract, message))
    }

    fn is_assuming_postcondition(&self) -> bool {
        let is_test = |frame: &Frame| self.name(frame.code.symbol).starts_with(ENSURES_FUNCTION);
        let scope = self.contracts.scopes.last().filter(|scope| scope.mode != Mode::Prove);
        scope.is_some_and(|scope| self.frames[scope.depth..].iter().any(is_test))
    }

    /// To be called when a panic begins. A postcondition that holds does not panic, so an outcome on
    /// which it does is one that the contract rules out.
    pub(in crate::machine) fn drop_outcome_on_panic(&mut self) -> Step {
        if !self.is_assuming_postcondition() {
            return Ok(());
        }
        self.scope().has_assumed = true;
        self.restrict(Cond::FALSE)
    }

    /// A pointer that a call by contract has overwritten has no allocation, so every answer about it
    /// is no. Assuming a yes would drop the very runs that the postcondition describes.
    pub(in crate::machine) fn reject_made_up_pointer(&mut self, pointee: Pointee) -> Step {
        if pointee.object != ObjectId::NONE
            || self.values.terms.is_constant(pointee.offset)
            || !self.is_assuming_postcondition()
        {
            return Ok(());
        }
        let name = self.scope().name.clone();
        let what = format!(
            "the postcondition of `{name}` asks about a pointer that the call has made or overwritten"
        );
        self.unsupported_when(pointee.when, what)
    }

    fn free_by_contract(&mut self, pointer: Value) -> Step {
        for block in self.resolve(pointer, Use::Address)? {
            if block.object.region == Region::Heap {
                self.check_may_free(block)?;
                self.destroy(block.object, block.when);
            }
        }
        Ok(())
    }
}
