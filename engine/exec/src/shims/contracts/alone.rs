//! The primitives for the proof of a contract that has no harness.

use membound_ir::Align;
use membound_ir::protocol::Allocator;
use membound_term::{Cond, Part};

use super::{ContractPrimitive, Contracts, Phase};
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::Gap;
use crate::memory::{Background, Object, Storage};
use crate::semantics::{allocations_of, text};
use crate::shims::arguments::{Arguments, size};
use crate::value::{ObjectId, Pointee, Value};

/// What an argument points into. A real one may lie in a larger block, beside the others.
pub(super) struct ArgumentBlock {
    object: ObjectId,
    /// No other argument points into it.
    is_private: bool,
    /// It has no room beside the value.
    is_tight: bool,
}

impl Contracts {
    pub fn note_exit(&mut self, cx: &mut Context) -> Step {
        if cx.setup().subject().is_some() && cx.is_possible_now(cx.guard())? {
            self.met.iter_mut().for_each(|it| it.may_exit = true);
        }
        Ok(())
    }

    /// A call by contract would leave the flag as it is.
    pub fn note_reset(&mut self, cx: &mut Context) -> Step {
        match cx.setup().subject().is_some() && self.scopes.iter().any(|it| it.phase == Phase::Body)
        {
            true => self.note_beyond_proof(cx, "it calls `mem::reset_modified`".into()),
            false => Ok(()),
        }
    }

    /// Gives up the runs in which the answer is no, if it might be yes for a real caller. The
    /// question is about the room at one pointer, or whether two share an allocation.
    pub fn distrust_denial(&self, cx: &mut Context, pointers: &[Value], holds: Cond) -> Step {
        // In a replay every size is known, so every block would seem tight.
        if self.blocks.is_empty() || cx.is_replay() {
            return Ok(());
        }
        let mut is_in = |pointer: Value, test: fn(&ArgumentBlock) -> bool| -> Step<Cond> {
            let mut places = allocations_of(cx, pointer)?;
            places
                .retain(|place| self.blocks.iter().any(|it| it.object == place.object && test(it)));
            Ok(cx.any_of(&places.iter().map(|place| place.when).collect::<Vec<_>>()))
        };
        let mut needed = vec![!holds];
        if let [first, second] = *pointers {
            let private = [is_in(first, |it| it.is_private)?, is_in(second, |it| it.is_private)?];
            needed.extend([is_in(first, |_| true)?, is_in(second, |_| true)?, cx.any_of(&private)]);
        } else {
            needed.push(is_in(pointers[0], |it| it.is_tight)?);
        }
        let runs = needed.into_iter().fold(Cond::TRUE, |all, it| cx.terms().and(all, it));
        let why = "a clause asks about the allocation around a reference";
        if cx.may(runs) { cx.give_up_when(runs, Gap::Described(why.to_owned())) } else { Ok(()) }
    }

    pub(super) fn serve_proof_alone(
        &mut self,
        gate: &mut Gate,
        primitive: ContractPrimitive,
        arguments: &Arguments,
    ) -> Step<Option<Value>> {
        use ContractPrimitive as P;
        let cx = gate.cx();
        match (primitive, arguments.values(), cx.setup().subject()) {
            (P::Itself, [], Some(subject)) => Ok(Some(cx.address_of(subject.function, 0))),
            (P::Block, &[size, is_private], Some(_)) => {
                let contents = Background::Arbitrary(cx.terms().array()).into();
                let block = Object::new(size, Storage::Heap(Allocator::System), contents);
                let start = gate.create(Cond::TRUE, Align(0), block)?;
                for Pointee { object, .. } in allocations_of(gate.cx(), start)? {
                    let (is_private, is_tight) =
                        (is_private != Value::int(0), size.as_int().is_some());
                    self.blocks.push(ArgumentBlock { object, is_private, is_tight });
                }
                Ok(Some(start))
            }
            (P::LacksArgument, &[start, len], _) => {
                let why = format!("no input stands for every `{}`", text(cx, start, len));
                Err(cx.give_up(Gap::Described(why)))
            }
            (P::BeyondProof, &[start, len], _) => {
                let why = text(cx, start, len);
                self.note_beyond_proof(cx, why).map(|()| None)
            }
            (P::BareArgument, &[address], Some(_)) => {
                self.bare_arguments.push(size(cx, address)?);
                Ok(None)
            }
            (P::IsAlone, [], subject) => Ok(Some(Value::int(subject.is_some().into()))),
            (P::IsMakingCall, [], subject) => {
                Ok(Some(Value::int((subject.is_some() && self.met.is_empty()).into())))
            }
            (P::RequirePlain, &[pointer], _) => {
                for place in allocations_of(cx, pointer)? {
                    self.require_same_rights(cx, place)?;
                    self.require_plain(cx, place)?;
                }
                Ok(None)
            }
            (P::RequirePlainStatics, [], _) => self.require_plain_statics(cx).map(|()| None),
            (P::Borrows, &[start, len, is_exclusive, is_numbers], _) => {
                let (len, set) = (size(cx, len)?, Value::int(1));
                self.note_use(cx);
                for place in allocations_of(cx, start)? {
                    self.borrow(cx, place, len, [is_exclusive == set, is_numbers == set])?;
                }
                Ok(None)
            }
            _ => Err(arguments.unexpected(cx)),
        }
    }

    /// The blocks of a proof without a harness hold numbers only, so of a pointer that is read from
    /// one every answer is no. That would drop the very states that the precondition describes.
    pub(super) fn is_pointer_from_block(&self, cx: &mut Context, pointee: Pointee) -> bool {
        let is_first_clause = matches!(&self.scopes[..], [only] if only.phase == Phase::Clauses);
        if cx.setup().subject().is_none() || !is_first_clause || pointee.object != ObjectId::NONE {
            return false;
        }
        let parts = cx.terms().parts([Part::Term(pointee.offset)]);
        !cx.terms().is_constant(pointee.offset)
            && !self.bare_arguments.iter().any(|&it| parts.contains(&Part::Term(it)))
    }
}
