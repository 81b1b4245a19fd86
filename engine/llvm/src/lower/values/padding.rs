//! Writing a value leaves its padding uninitialized, though the instructions copy or keep it.

use std::ops::Range;

use membound_ir::{AccessMode, Align, Inst};

use super::Subject;
use super::validity::MOST_UNROLLED;
use crate::lower::Lowerer;
use crate::value_types::{Field, Kind, ValueType};

/// What is left of `size` bytes besides the `used` ones.
fn gaps(size: u64, mut used: Vec<Range<u64>>) -> Vec<Range<u64>> {
    used.sort_by_key(|range| range.start);
    let (mut gaps, mut end) = (Vec::new(), 0);
    for range in used.into_iter().filter(|range| !range.is_empty()).chain(Some(size..size)) {
        gaps.extend((end < range.start).then_some(end..range.start));
        end = end.max(range.end);
    }
    gaps
}

fn extents(fields: &[Field]) -> impl Iterator<Item = Range<u64>> {
    fields.iter().map(|field| field.offset..field.offset + field.ty.size)
}

/// Adds the bytes that are not padding in some value of a type that starts at `start`.
fn add_used(ty: &ValueType, start: u64, used: &mut Vec<Range<u64>>) {
    let fields: Vec<&Field> = match &ty.kind {
        Kind::Enum(described) => {
            let (offset, size) = described.tag;
            used.push(start + offset..start + offset + size);
            described.variants.iter().flat_map(|(_, fields)| fields).collect()
        }
        Kind::Struct(fields) | Kind::Union(fields) | Kind::MayDangle(fields) => {
            fields.iter().collect()
        }
        _ => return used.push(start..start + ty.size),
    };
    fields.into_iter().for_each(|field| add_used(&field.ty, start + field.offset, used));
}

/// The bytes that are padding in every member of a union.
fn common_gaps(union: &ValueType) -> Vec<Range<u64>> {
    let mut used = Vec::new();
    add_used(union, 0, &mut used);
    gaps(union.size, used)
}

/// Whether a struct or variant has any, given the offset and size of the tag.
fn is_padded(size: u64, fields: &[Field], tag: Option<(u64, u64)>) -> bool {
    !gaps_between(size, fields, tag).is_empty() || fields.iter().any(|it| has_padding(&it.ty))
}

fn gaps_between(size: u64, fields: &[Field], tag: Option<(u64, u64)>) -> Vec<Range<u64>> {
    gaps(size, extents(fields).chain(tag.map(|(offset, size)| offset..offset + size)).collect())
}

pub(super) fn has_padding(ty: &ValueType) -> bool {
    match &ty.kind {
        Kind::Array(element, count) => *count > 0 && has_padding(element),
        Kind::Enum(it) => it.variants.iter().any(|(_, all)| is_padded(ty.size, all, Some(it.tag))),
        Kind::Struct(fields) | Kind::MayDangle(fields) => is_padded(ty.size, fields, None),
        Kind::Union(_) => !common_gaps(ty).is_empty(),
        _ => false,
    }
}

impl Lowerer<'_> {
    pub(super) fn reset_padding(&mut self, subject: &Subject, ty: &ValueType) -> Option<()> {
        match &ty.kind {
            // Each gap costs an instruction, so the later elements of a long array keep theirs.
            Kind::Array(element, count) if has_padding(element) => {
                let most = (16 * MOST_UNROLLED / element.weight().max(1)).max(1);
                for index in 0..most.min(*count) {
                    self.reset_padding(&subject.at(index * element.size), element);
                }
            }
            Kind::Enum(described) => {
                let (offset, size) = described.tag;
                let (value, tag) = (self.read(&subject.at(offset), size)?, Some(described.tag));
                let wanted = |fields: &[Field]| is_padded(ty.size, fields, tag);
                self.for_variants(value, described, wanted, |this, fields| {
                    this.reset_around(subject, gaps_between(ty.size, fields, tag), fields)
                });
            }
            Kind::Struct(fields) | Kind::MayDangle(fields) => {
                self.reset_around(subject, gaps_between(ty.size, fields, None), fields);
            }
            Kind::Union(_) => self.reset_around(subject, common_gaps(ty), &[]),
            _ => {}
        }
        Some(())
    }

    pub(super) fn undefine(&mut self, mode: AccessMode, subject: &Subject, size: u64) {
        let Some(to) = self.address(subject) else { return };
        let (len, byte) = (self.int(to.width, size.into()).operand, self.undefined(8).operand);
        self.push(Inst::Fill { mode, align: Align(0), to: to.operand, byte, len });
    }

    fn reset_around(&mut self, subject: &Subject, gaps: Vec<Range<u64>>, fields: &[Field]) {
        for gap in gaps {
            self.undefine(AccessMode::Inspection, &subject.at(gap.start), gap.end - gap.start);
        }
        for field in fields {
            self.reset_padding(&subject.at(field.offset), &field.ty);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::gaps;

    #[test]
    fn gaps_lie_between_and_after_overlapping_parts() {
        assert_eq!(gaps(12, vec![6..8, 0..4, 1..2, 5..5]), [4..6, 8..12]);
        assert_eq!(gaps(4, vec![0..2, 2..4]), []);
    }
}
