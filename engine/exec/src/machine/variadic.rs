//! Variadic arguments. They lie in memory in order, as x86-64 has those that find no register.
//!
//! A real call sorts them into integer and floating-point registers, so their classes are kept, and
//! each read has to name the right one.

use membound_ir::{Align, Class, Overlap, Param, Passing, Type};
use membound_ops::Comparison;
use membound_term::Cond;
use rustc_hash::FxHashMap;

use super::{Machine, Step};
use crate::FindingKind;
use crate::fault::{Fault, Use};
use crate::value::{ObjectId, Pointee, Value};

/// The most bytes of a struct that can travel in registers.
const IN_REGISTERS: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Float,
    /// A struct that found no registers, and may be read as of either class.
    Spilled,
    /// A struct that never travels in registers.
    Large,
}

/// For each list of arguments, the offsets of those that are not integers or pointers.
#[derive(Default)]
pub struct Sorts(FxHashMap<ObjectId, Vec<(u64, Sort)>>);

fn sort_of(param: &Param) -> Option<Sort> {
    match (param.passing, param.ty.class) {
        (Passing::ByValue(size), _) if size > IN_REGISTERS => Some(Sort::Large),
        (Passing::ByValue(_), _) => Some(Sort::Spilled),
        (_, Class::Float | Class::Lane) => Some(Sort::Float),
        _ => None,
    }
}

impl Machine<'_> {
    /// Only what really lies in memory is aligned to more than a word.
    pub(super) fn lay_out_variadic(
        &mut self,
        arguments: &[Value],
        params: &[Param],
    ) -> Step<Value> {
        let word = u64::from(self.pointer_width() / 8);
        let (mut end, mut after_lane, mut strictest) = (0u64, false, IN_REGISTERS);
        let offsets: Vec<u64> = (params.iter())
            .map(|param| {
                let (size, align) = match (param.passing, param.ty) {
                    (Passing::ByValue(size), _) => (size, param.promises.align.bytes().max(word)),
                    (_, Type { class: Class::Float, width: 80 }) => (10, 16),
                    // The lanes of a vector, such as a struct of two floats, lie side by side.
                    (_, Type { class: Class::Lane, width }) if after_lane => {
                        (width.div_ceil(8).into(), 1)
                    }
                    (_, Type { width, .. }) => (width.div_ceil(8).into(), word),
                };
                let offset = end.next_multiple_of(align);
                (end, after_lane) = (offset + size, param.ty.class == Class::Lane);
                strictest = strictest.max(align);
                offset
            })
            .collect();
        let size = Value::int(end.next_multiple_of(word));
        let area = self.new_slot(size, Align::from_bytes(strictest))?;
        let Value::Known { object, .. } = area else { unreachable!("a new slot is one object") };
        for ((&value, param), bits) in arguments.iter().zip(params).zip(offsets) {
            let place = Value::Known { object, bits };
            match param.passing {
                Passing::ByValue(size) => self.copy_bytes(place, value, size)?,
                _ => self.store(place, 0, param.ty.width, Align(0), value)?,
            }
            if let Some(sort) = sort_of(param) {
                self.variadic_sorts.0.entry(object).or_default().push((bits, sort));
            }
        }
        Ok(area)
    }

    fn copy_bytes(&mut self, to: Value, from: Value, len: u64) -> Step {
        self.copy((to, Align(0)), (from, Align(0)), Value::int(len), Overlap::Allowed)
    }

    /// When an argument of this sort starts `skip` bytes after the place.
    fn has_sort(&mut self, place: Pointee, skip: u64, wanted: Sort) -> Cond {
        let sorts = self.variadic_sorts.0.get(&place.object).into_iter().flatten();
        let starts = sorts.filter(|&&(_, sort)| sort == wanted).map(|&(start, _)| start);
        let mut cases = Vec::new();
        for offset in starts.filter_map(|start| start.checked_sub(skip)).collect::<Vec<_>>() {
            let offset = self.values.word(offset);
            cases.push(self.terms().compare(Comparison::Eq, place.offset, offset));
        }
        self.values.any_of(&cases)
    }

    /// A read past the last argument is left to the check of the access.
    pub(super) fn require_variadic(&mut self, next: Value, as_float: bool) -> Step {
        for place in self.resolve(next, Use::Address)? {
            let Some((_, size)) = self.extent(place.object) else { continue };
            let [is_float, is_spilled, is_large] =
                [Sort::Float, Sort::Spilled, Sort::Large].map(|it| self.has_sort(place, 0, it));
            let terms = self.terms();
            let is_wrong = terms.or(is_large, if as_float { !is_float } else { is_float });
            let is_there = terms.compare(Comparison::ULt, place.offset, size);
            let conds = [is_there, is_wrong, !is_spilled];
            let fails = conds.into_iter().fold(place.when, |all, cond| terms.and(all, cond));
            let text = match as_float {
                true => "a variadic argument is read as a float, but was not passed as one",
                false => {
                    "a variadic argument is read as an integer or pointer, but was passed as neither"
                }
            };
            self.check(fails, || Fault::stated(FindingKind::InvalidCall, text))?;
        }
        Ok(())
    }

    /// Where the next argument starts, if it is aligned to 16 bytes and could be in registers.
    pub(super) fn skip_variadic_padding(&mut self, next: Value) -> Step<Value> {
        let mut is_padding = Vec::new();
        for place in self.resolve(next, Use::Address)? {
            let is_before_spilled = self.has_sort(place, 8, Sort::Spilled);
            is_padding.push(self.terms().and(place.when, is_before_spilled));
        }
        let is_padding = self.values.any_of(&is_padding);
        let later = self.offset(membound_ir::Flags::NONE, next, Value::int(8), 1)?;
        Ok(self.values.choose(is_padding, later, next, self.values.target.pointer_width))
    }

    /// A copy of such an argument that has its alignment.
    pub(super) fn realign_variadic(&mut self, start: Value) -> Step<Value> {
        let copy = self.new_slot(Value::int(IN_REGISTERS), Align::from_bytes(IN_REGISTERS))?;
        self.copy_bytes(copy, start, IN_REGISTERS)?;
        Ok(copy)
    }
}
