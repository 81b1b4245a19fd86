//! Whether some bytes are a valid value, as an answer and not as a check. Kani's `can_dereference` asks.

use std::rc::Rc;

use membound_ir::Inst;
use membound_ops::{BinaryOp, Comparison};

use super::Subject;
use super::catalogue::describe;
use crate::ffi::Value;
use crate::lower::{Lowerer, Result, Scalar};
use crate::value_types::{Field, Kind, Role, ValueType};

/// So many elements of an array are looked at, if their type rules out any bytes.
const MOST_ELEMENTS: u64 = 1024;

/// Whether any initialized bytes will do.
fn is_unrestricted(ty: &ValueType) -> bool {
    match &ty.kind {
        Kind::Anything | Kind::Union(_) => true,
        Kind::Never | Kind::Enum(_) => false,
        Kind::Number(ranges) => ranges.is_empty(),
        Kind::Pointer(pointer) => pointer.role == Role::Raw,
        Kind::Array(element, count) => *count == 0 || is_unrestricted(element),
        _ => ty.fields().iter().all(|field| is_unrestricted(&field.ty)),
    }
}

impl Lowerer<'_> {
    /// For a call of `membound_holds_valid` in a function whose one type parameter is the type.
    pub(in crate::lower) fn holds_valid(&mut self, call: Value) -> Result<Scalar> {
        let subject = Subject::behind(self.scalar(call.operand(0))?);
        let answer = self.type_parameter().and_then(|ty| self.is_valid(&subject, &ty));
        answer.ok_or_else(|| "asking whether a value of this type is valid".to_owned())
    }

    /// Likewise for `membound_require_valid`, which checks it. The library has no MIR to plan by.
    pub(in crate::lower) fn require_valid_argument(&mut self, call: Value) -> Result<()> {
        let start = self.scalar(call.operand(0))?;
        let ty = self.type_parameter().ok_or("checking a value of a type without debug info")?;
        self.require_valid_variable(start, &ty);
        Ok(())
    }

    fn type_parameter(&mut self) -> Option<Rc<ValueType>> {
        let function = describe(&self.importer.linker.modules.session, self.function)?;
        Some(self.importer.layouts.value_types.of(function.type_parameters().pop()?.1?))
    }

    fn is_valid(&mut self, subject: &Subject, ty: &ValueType) -> Option<Scalar> {
        Some(match &ty.kind {
            _ if is_unrestricted(ty) => self.int(1, 1),
            Kind::Never => self.int(1, 0),
            Kind::Number(ranges) => {
                let number = self.read_frozen(subject, ty.size)?;
                self.is_in_ranges(number, ranges)
            }
            Kind::Pointer(pointer) => {
                let address = self.read_frozen(subject, self.word_size())?;
                let align = if matches!(pointer.role, Role::Reference | Role::Box) {
                    pointer.target.align.max(1)
                } else {
                    1
                };
                let excess = self.binary_with(BinaryOp::And, address, (align - 1).into());
                let tests = [
                    self.compare_with(Comparison::Ne, address, 0),
                    self.compare_with(Comparison::Eq, excess, 0),
                ];
                self.reduce(BinaryOp::And, &tests)
            }
            Kind::Array(element, count @ ..=MOST_ELEMENTS) => {
                let at = |index| Field { offset: index * element.size, ty: element.clone() };
                self.are_valid(subject, &(0..*count).map(at).collect::<Vec<_>>())?
            }
            Kind::Array(..) => return None,
            Kind::Enum(described) => {
                let tag = self.read_frozen(&subject.at(described.tag.0), described.tag.1)?;
                let (mut valid, mut tagged) = (self.int(1, 0), Vec::new());
                for (value, fields) in &described.variants {
                    let fields = self.are_valid(subject, fields)?;
                    match *value {
                        Some(value) => {
                            tagged.push((self.compare_with(Comparison::Eq, tag, value), fields))
                        }
                        None => valid = fields,
                    }
                }
                tagged
                    .into_iter()
                    .fold(valid, |otherwise, (is_it, fields)| self.select(is_it, fields, otherwise))
            }
            _ => self.are_valid(subject, ty.fields())?,
        })
    }

    fn are_valid(&mut self, subject: &Subject, fields: &[Field]) -> Option<Scalar> {
        let mut tests = vec![self.int(1, 1)];
        for field in fields {
            tests.push(self.is_valid(&subject.at(field.offset), &field.ty)?);
        }
        Some(self.reduce(BinaryOp::And, &tests))
    }

    fn is_in_ranges(&mut self, number: Scalar, ranges: &[(u128, u128)]) -> Scalar {
        let mut tests = Vec::new();
        for &(low, end) in ranges {
            let distance = self.binary_with(BinaryOp::Sub, number, low);
            tests.push(self.compare_with(Comparison::ULt, distance, end.wrapping_sub(low)));
        }
        self.reduce(BinaryOp::Or, &tests)
    }

    /// Bytes that are not initialized may be any.
    fn read_frozen(&mut self, subject: &Subject, size: u64) -> Option<Scalar> {
        let Scalar { operand: src, width } = self.read(subject, size)?;
        Some(self.define(width, |dst| Inst::Freeze { width, dst, src }))
    }
}
