//! What the writes to a buffer show: how much of it is initialized, and where it may hold pointers.

use membound_ops::Comparison;
use membound_term::{Cond, Term, Terms};

use super::contents::{Background, Contents, Layer};
use crate::value::{ObjectId, Value, Values};

impl Contents {
    /// All bytes before this offset are initialized. It is at most `size`.
    pub fn defined_prefix(&self, values: &mut Values, size: Term) -> Term {
        let mut prefix = match &self.background {
            Background::Fill(byte) if !byte.is_defined() => values.word(0),
            Background::Layer(layer) => match &**layer {
                Layer::Choice { .. } => values.word(0),
                Layer::Overlay { start, len, source, from, below } => {
                    let end = values.terms().add(*from, *len);
                    let copied = source.defined_prefix(values, end);
                    let (before, terms) = (below.defined_prefix(values, size), values.terms());
                    let is_whole = terms.compare(Comparison::Eq, copied, end);
                    let copied = greater(terms, copied, *from);
                    let copied = terms.sub(copied, *from);
                    after_write(terms, before, *start, copied, is_whole)
                }
            },
            Background::Owners(_) => values.word(0),
            Background::Unknown(defined) => *defined,
            _ => size,
        };
        for cell in self.cells() {
            let is_defined = match cell.value {
                Value::Undefined => Cond::FALSE,
                value => {
                    let parts = values.expand(value, cell.size * 8);
                    !values.is_flawed(&[parts])
                }
            };
            let [start, len, none] = [cell.offset, cell.size.into(), 0].map(|it| values.word(it));
            let len = values.terms().ite(is_defined, len, none);
            prefix = after_write(values.terms(), prefix, start, len, is_defined);
        }
        let is_within = values.terms().compare(Comparison::ULe, prefix, size);
        values.terms().ite(is_within, prefix, size)
    }

    /// The offsets at which pointers were written, and the objects that they may point to.
    pub fn pointer_places(&self, values: &mut Values) -> (Vec<Term>, Vec<ObjectId>) {
        let (mut offsets, mut objects, mut pending) =
            (Vec::new(), Vec::new(), vec![(self, values.word(0))]);
        while let Some((contents, shift)) = pending.pop() {
            for cell in contents.cells() {
                if values.tag_of(cell.value).is_some() {
                    let (offset, parts) =
                        (values.word(cell.offset), values.expand(cell.value, cell.size * 8));
                    offsets.push(values.terms().add(offset, shift));
                    objects.extend(values.pointees(parts, Cond::TRUE).iter().map(|it| it.object));
                }
            }
            match &contents.background {
                &Background::Owners(Value::Known { object, .. }) => objects.push(object),
                Background::Layer(layer)
                    if let Layer::Overlay { start, source, from, below, .. } = &**layer =>
                {
                    let moved = values.terms().sub(*start, *from);
                    pending.extend([(below, shift), (source, values.terms().add(shift, moved))]);
                }
                _ => {}
            }
        }
        objects.sort_unstable();
        objects.dedup();
        (offsets, objects)
    }
}

fn greater(terms: &mut Terms, a: Term, b: Term) -> Term {
    let is_less = terms.compare(Comparison::ULt, a, b);
    terms.ite(is_less, b, a)
}

/// The first `defined` bytes of what is written are initialized, and all of them if it `is_whole`.
fn after_write(
    terms: &mut Terms,
    prefix: Term,
    start: Term,
    defined: Term,
    is_whole: Cond,
) -> Term {
    let end = terms.add(start, defined);
    let longer = greater(terms, prefix, end);
    let (joins, joined) =
        (terms.compare(Comparison::ULe, start, prefix), terms.ite(is_whole, longer, end));
    terms.ite(joins, joined, prefix)
}
