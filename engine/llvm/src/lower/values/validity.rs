//! The instructions that check a value against its type.

use membound_ir::{Align, Class, Flags, Inst, Promises};
use membound_ops::{BinaryOp, Comparison, Signedness};

use super::Subject;
use crate::lower::{Lowerer, Scalar};
use crate::value_types::{Enum, Field, Kind, Pointer, Role, Tail, ValueType};

/// Up to this many scalars of an array are checked one by one.
pub(super) const MOST_UNROLLED: u64 = 64;

/// Which strings in a value must be UTF-8.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strings {
    None,
    /// The buffer of a `String` or box that is only moved may be in any state, or gone.
    Borrowed,
    All,
}

/// Which pointers in a value need not have their targets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MayDangle {
    None,
    /// A box that is dropped or followed is found out then, and a second drop explains more.
    Boxes,
    All,
}

#[derive(Clone, Copy)]
pub(super) struct Demands {
    pub strings: Strings,
    pub may_dangle: MayDangle,
}

impl Demands {
    /// Of a value that may only have been moved.
    pub const LEAST: Demands = Demands { strings: Strings::None, may_dangle: MayDangle::Boxes };
}

fn defined() -> Promises {
    Promises { defined: true, ..Promises::default() }
}

impl Lowerer<'_> {
    pub(in crate::lower) fn require_valid_variable(&mut self, slot: Scalar, ty: &ValueType) {
        self.check_value(&Subject::behind(slot), ty, Demands::LEAST);
    }

    /// Checks what the first pointer in a value points to.
    pub(super) fn require_valid_target(&mut self, subject: &Subject, ty: &ValueType) -> Option<()> {
        let (offset, Pointer { target, .. }) = ty.first_pointer()?;
        let contents = self.importer.layouts.value_types.contents_of(target)?;
        let start = self.read_word(subject, offset)?;
        let demands = Demands::LEAST;
        if target.tail.is_none() {
            return self.check_value(&Subject::behind(start), &contents, demands);
        }
        let count = self.read_word(subject, offset + self.word_size())?;
        let has_elements = self.compare_with(Comparison::Ne, count, 0);
        self.when(has_elements, |this| this.check_any_element(start, count, &contents, demands));
        Some(())
    }

    /// Gives none where a part cannot be read, which then goes unchecked.
    pub(super) fn check_value(
        &mut self,
        subject: &Subject,
        ty: &ValueType,
        demands: Demands,
    ) -> Option<()> {
        match &ty.kind {
            Kind::Anything | Kind::Union(_) => {}
            Kind::Never => drop(self.call_named("membound.uninhabited", &[], &[])),
            Kind::Number(ranges) => {
                let number = self.read(subject, ty.size)?;
                self.require(&[number], &Promises { ranges: ranges.clone(), ..defined() });
            }
            Kind::Pointer(pointer) => self.check_pointer(subject, pointer, demands)?,
            Kind::Array(element, count) => self.check_array(subject, element, *count, demands)?,
            Kind::Struct(fields) => self.check_fields(subject, fields, demands),
            Kind::MayDangle(fields) => {
                let demands = Demands { strings: Strings::None, may_dangle: MayDangle::All };
                self.check_fields(subject, fields, demands);
            }
            Kind::Enum(described) => {
                let tag = self.read(&subject.at(described.tag.0), described.tag.1)?;
                self.require(&[tag], &Promises { ranges: described.tag_ranges(), ..defined() });
                let asks_more = |fields: &[Field]| fields.iter().any(|it| it.ty.weight() > 0);
                self.for_variants(tag, described, asks_more, |this, fields| {
                    this.check_fields(subject, fields, demands)
                });
            }
            Kind::Text { fields, start, length } => {
                self.check_fields(subject, fields, demands);
                if demands.strings == Strings::All {
                    self.call_on_bytes("membound.require_utf8", subject, *start, *length);
                }
            }
        }
        Some(())
    }

    fn check_fields(&mut self, subject: &Subject, fields: &[Field], demands: Demands) {
        for field in fields {
            self.check_value(&subject.at(field.offset), &field.ty, demands);
        }
    }

    /// Runs what `body` emits for the variant that the tag selects, if that is `wanted`.
    pub(super) fn for_variants(
        &mut self,
        tag: Scalar,
        described: &Enum,
        wanted: impl Fn(&[Field]) -> bool,
        mut body: impl FnMut(&mut Self, &[Field]),
    ) {
        for (value, fields) in described.variants.iter().filter(|(_, fields)| wanted(fields)) {
            let mut tests = vec![self.int(1, 1)];
            match *value {
                Some(value) => tests[0] = self.compare_with(Comparison::Eq, tag, value),
                None => {
                    let others = described.variants.iter().filter_map(|(value, _)| *value);
                    tests.extend(others.map(|other| self.compare_with(Comparison::Ne, tag, other)));
                }
            }
            let is_selected = self.reduce(BinaryOp::And, &tests);
            self.when(is_selected, |this| body(this, fields));
        }
    }

    fn check_array(
        &mut self,
        subject: &Subject,
        element: &ValueType,
        count: u64,
        demands: Demands,
    ) -> Option<()> {
        let (size, word) = (element.size * count, self.word_size());
        if element.is_plain() && element.size < word && size <= MOST_UNROLLED * word {
            // Small numbers are taken a word at a time, as long as that many are left.
            let words = (0..size / word).map(|index| (index * word, word));
            let rest = (size - size % word..size).map(|offset| (offset, 1));
            for (offset, size) in words.chain(rest) {
                let bytes = self.read(&subject.at(offset), size)?;
                self.require(&[bytes], &defined());
            }
        } else if element.size == 0 || element.weight() == 0 {
            (count > 0).then(|| self.check_value(subject, element, demands));
        } else if element.weight().saturating_mul(count) <= MOST_UNROLLED {
            for index in 0..count {
                self.check_value(&subject.at(index * element.size), element, demands);
            }
        } else {
            let start = self.address(subject)?;
            let count = self.int(start.width, count.into());
            self.check_any_element(start, count, element, demands);
        }
        Some(())
    }

    /// There is at least one element. A loop here would count against the user's bound on loops, so
    /// one element is checked, at an index that is left open.
    fn check_any_element(
        &mut self,
        start: Scalar,
        count: Scalar,
        element: &ValueType,
        demands: Demands,
    ) {
        if element.is_plain() {
            let len = self.binary_with(BinaryOp::Mul, count, element.size.into());
            let args = [(Class::Pointer, start), (Class::Int, len)];
            self.inspect("membound.require_initialized", &args);
        } else if element.weight() > 0 {
            let bits = self.as_int(count).map_or(count.width, |count| count.ilog2() + 1);
            let (width, src) = (bits, self.undefined(bits).operand);
            let open = self.define(width, |dst| Inst::Freeze { width, dst, src });
            let open = self.resize(Signedness::Unsigned, open, count.width);
            let (fits, first) =
                (self.compare(Comparison::ULt, open, count), self.int(open.width, 0));
            let index = self.select(fits, open, first);
            let at = self.offset(Flags::NONE, start, index, element.size);
            self.check_value(&Subject::behind(at), element, demands);
        }
    }

    fn check_pointer(&mut self, subject: &Subject, it: &Pointer, demands: Demands) -> Option<()> {
        let (start, target) = (self.read_word(subject, 0)?, &it.target);
        let is_reference = matches!(it.role, Role::Reference | Role::Box);
        let is_live = match demands.may_dangle {
            MayDangle::None => is_reference,
            MayDangle::Boxes => it.role == Role::Reference,
            MayDangle::All => false,
        };
        self.require(
            &[start],
            &Promises {
                non_null: it.role != Role::Raw,
                align: Align::from_bytes(if is_reference { target.align } else { 1 }),
                dereferenceable: if is_live { target.size } else { 0 },
                ..defined()
            },
        );
        let Some(tail) = &target.tail else {
            // Bindings use an empty enum for an opaque type of C's, so only one with bytes counts.
            let has_bytes = is_live && target.size > 0;
            if has_bytes && !self.importer.layouts.value_types.contents_of(target)?.is_inhabited() {
                self.call_named("membound.uninhabited", &[], &[]);
            }
            return Some(());
        };
        let extra = self.read_word(subject, self.word_size())?;
        self.require(&[extra], &defined());
        let mut align = self.int(start.width, target.align.max(1).into());
        let (count, each) = match *tail {
            Tail::Slice(each) => (extra, each),
            Tail::Str => (extra, 1),
            Tail::Object { vtable_size, may_be_packed, .. } => {
                let table = Promises { non_null: true, dereferenceable: vtable_size, ..defined() };
                self.require(&[extra], &table);
                self.call_named("membound.require_vtable", &[(Class::Pointer, extra)], &[]);
                is_live.then_some(())?;
                // A vtable has the destructor, the size and the alignment first.
                let (table, word) = (Subject::behind(extra), self.word_size());
                if !may_be_packed {
                    let own = self.read_word(&table, 2 * word)?;
                    let args = [(Class::Int, start), (Class::Int, own)];
                    self.call_named("membound.require_aligned", &args, &[]);
                    let is_greater = self.compare(Comparison::ULt, align, own);
                    align = self.select(is_greater, own, align);
                }
                (self.read_word(&table, word)?, 1)
            }
        };
        let is_text = matches!(tail, Tail::Str)
            && match it.role {
                Role::Reference => demands.strings >= Strings::Borrowed,
                role => role == Role::Box && demands.strings == Strings::All,
            };
        if (is_live || is_text) && each > 0 {
            // A slice by itself has no padding.
            if target.size == 0 && each.is_multiple_of(target.align.max(1)) {
                align = self.int(start.width, 1);
            }
            let [head, each] = [target.size, each].map(|bytes| self.int(start.width, bytes.into()));
            let sizes = [head, count, each, align].map(|size| (Class::Int, size));
            let args = [&[(Class::Pointer, start)], &sizes[..]].concat();
            self.inspect("membound.require_referent", &args);
            if is_text {
                self.call_on_bytes("membound.require_utf8", subject, 0, self.word_size());
            }
        }
        Some(())
    }

    /// Follows references to a `str` or `String`.
    pub(super) fn use_string(&mut self, subject: &Subject, ty: &ValueType) -> Option<()> {
        let (start, length) = match &ty.kind {
            Kind::Text { start, length, .. } => (*start, *length),
            Kind::Pointer(Pointer { role: Role::Reference | Role::Box, target }) => {
                match target.tail {
                    Some(Tail::Str) => (0, self.word_size()),
                    Some(_) => return None,
                    None => {
                        let contents = self.importer.layouts.value_types.contents_of(target)?;
                        let start = self.read_word(subject, 0)?;
                        return self.use_string(&Subject::behind(start), &contents);
                    }
                }
            }
            _ => return None,
        };
        self.call_on_bytes("membound.use_string", subject, start, length)
    }

    /// Passes the pointer and the length that are at these offsets.
    fn call_on_bytes(&mut self, model: &str, of: &Subject, start: u64, length: u64) -> Option<()> {
        let (start, length) = (self.read_word(of, start)?, self.read_word(of, length)?);
        self.inspect(model, &[(Class::Pointer, start), (Class::Int, length)]);
        Some(())
    }
}
