//! The primitives that the library's code for contracts calls.

use membound_ir::SymbolId;
use membound_term::Cond;

use super::{Mode, Phase};
use crate::fault::Fault;
use crate::machine::stack::Frame;
use crate::machine::{Machine, Step};
use crate::value::{ObjectId, Pointee, Value};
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
    IsGap,
    RequireBlock,
    Free,
    LacksResult,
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
            (IsChecked, []) => self.scope().mode.runs_body(),
            (MayPanic, []) => self.allows_for_panic(),
            (Clause, &[kind, holds, text, len]) => return self.clause(kind, holds, (text, len)),
            (IsGap, &[start, index, count, size]) => {
                return self.find_gap(start, [index, count], size);
            }
            (RequireBlock, &[pointer]) => return self.require_block(pointer),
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
        let (kind, mode) = (kind.as_int(), self.scope().mode);
        if kind == Some(REQUIRES) && mode == Mode::Prove {
            self.restrict(holds)?;
            return self.learn_small_input();
        }
        if kind == Some(ENSURES) && !mode.runs_body() {
            self.scope().has_assumed = true;
            return self.restrict(holds);
        }
        if !self.may(!holds) {
            return Ok(());
        }
        if mode == Mode::Assert && self.options.panics == Panics::Expected {
            // To Kani it is a failed assertion, which ends the run.
            let broken = self.within(!holds);
            self.ledger.panicked.push(broken);
            return self.restrict(holds);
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
        let scope = self.contracts.scopes.last().filter(|scope| !scope.mode.runs_body());
        scope.is_some_and(|scope| self.frames[scope.depth..].iter().any(is_test))
    }

    /// A postcondition that holds neither panics nor uses uninitialized bytes, so an outcome on which
    /// it does is one that the contract rules out. False if none is being assumed.
    pub(in crate::machine) fn drop_outcomes_that_break_postcondition(
        &mut self,
        when: Cond,
    ) -> Step<bool> {
        if !self.is_assuming_postcondition() {
            return Ok(false);
        }
        self.scope().has_assumed = true;
        self.restrict(!when).map(|()| true)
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
}
