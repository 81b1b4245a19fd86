//! The primitives for the proof of a contract that has no harness, and for telling which calls it covers.

use membound_ir::Align;
use membound_ir::protocol::Allocator;
use membound_ops::Comparison;
use membound_term::{Cond, Part, Term};

use super::{ContractPrimitive, Contracts, Phase};
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::Gap;
use crate::memory::{Background, Object, Storage};
use crate::semantics::{allocations_of, has_undefined_bytes, text};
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
                    self.scopes.last_mut().into_iter().for_each(|it| it.pointed.push(place));
                    let is_odd = is_not_plain(cx, place);
                    self.rule_out(
                        cx,
                        place,
                        is_odd,
                        "a pointer leads to memory that is not all initialized numbers",
                    )?;
                }
                Ok(None)
            }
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

    /// A read takes from other pointers their right to write, and the body may read all that its
    /// raw pointers lead to. If that is too much, the real body is run after all.
    pub(super) fn read_as_the_body_may(&mut self, gate: &mut Gate) -> Step {
        for place in self.scope().pointed.clone() {
            read_whole(gate, place)?;
        }
        gate.unfenced(|gate| self.read_statics(gate))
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

    fn borrow(
        &mut self,
        cx: &mut Context,
        place: Pointee,
        len: Term,
        [is_exclusive, is_numbers]: [bool; 2],
    ) -> Step {
        let is_within = |cx: &mut Context, offset, (start, len)| {
            let distance = cx.terms().sub(offset, start);
            cx.terms().compare(Comparison::ULt, distance, len)
        };
        let width = cx.pointer_width();
        let probe = cx.terms().variable(width);
        let when = is_within(cx, probe, (place.offset, len));
        if is_numbers && place.object.is_object() {
            let has_gap = has_undefined_bytes(cx, Pointee { when, offset: probe, ..place }, 1);
            let has_gap = cx.terms().and(when, has_gap);
            self.rule_out(
                cx,
                place,
                has_gap,
                "a reference leads to bytes that are not initialized",
            )?;
        }
        let mut overlaps = Vec::new();
        for &(other, other_len, is_other_exclusive) in &self.scope().borrowed {
            if other.object == place.object && (is_exclusive || is_other_exclusive) {
                let in_both = [is_within(cx, probe, (other.offset, other_len)), other.when];
                overlaps.push(in_both.into_iter().fold(when, |all, it| cx.terms().and(all, it)));
            }
        }
        self.scope().borrowed.push((place, len, is_exclusive));
        let overlaps = cx.any_of(&overlaps);
        self.rule_out(cx, place, overlaps, "a `&mut` may overlap another argument")
    }

    /// The call is not covered if `is_odd` may hold of the place, or if that is unlike any that is tried.
    fn rule_out(&mut self, cx: &mut Context, place: Pointee, is_odd: Cond, why: &str) -> Step {
        let storage = cx.entry(place.object).map(|entry| entry.object().storage());
        let (is_odd, why) = match storage {
            Some(Storage::Constant | Storage::Static) => {
                (Cond::TRUE, "an argument points to a static or a constant")
            }
            Some(_) if cx.has_threads() => (Cond::TRUE, "its accesses may race with other threads"),
            _ => (is_odd, why),
        };
        let runs =
            [place.when, is_odd].into_iter().fold(cx.guard(), |all, it| cx.terms().and(all, it));
        if cx.is_possible_now(runs)? { self.note_beyond_proof(cx, why.to_owned()) } else { Ok(()) }
    }
}

/// As far as aliasing goes.
pub(super) fn read_whole(gate: &mut Gate, place: Pointee) -> Step {
    let Some((_, size)) = gate.cx().extent(place.object) else { return Ok(()) };
    let offset = gate.cx().word(0);
    gate.count_as_read(Pointee { offset, ..place }, size)
}

/// When some byte of the object, which must have an extent, is not initialized.
pub(super) fn has_gap(cx: &mut Context, Pointee { object, .. }: Pointee) -> Cond {
    let (_, size) = cx.extent(object).expect("it has an extent");
    let contents = cx.entry(object).expect("it has an extent").object().contents().clone();
    let defined = contents.defined_prefix(cx.values(), size);
    cx.terms().compare(Comparison::ULt, defined, size)
}

fn is_not_plain(cx: &mut Context, place @ Pointee { object, offset, window, .. }: Pointee) -> Cond {
    if !object.is_object() {
        return Cond::FALSE;
    }
    let (Some((live, size)), None) = (cx.extent(object), window) else { return Cond::TRUE };
    let contents = cx.entry(object).expect("it has an extent").object().contents().clone();
    let (has_gap, has_pointer) = (has_gap(cx, place), contents.may_hold_pointer(cx.values()));
    let is_outside = cx.terms().compare(Comparison::ULt, size, offset);
    cx.any_of(&[!live, has_pointer.into(), has_gap, is_outside])
}
