//! Looking at memory for the checker's own ends, which is no access of the program's.

use membound_term::{Cond, Term};

use crate::context::Context;
use crate::memory::Reader;
use crate::value::{Pointee, Value};

/// The most bytes of a message that are kept.
const LONGEST_TEXT: u64 = 1 << 14;

/// Text for the user, as far as it is concrete. This is no access of the program's.
pub fn text(cx: &mut Context, pointer: Value, len: Value) -> String {
    let (Value::Known { object, bits: start, .. }, Some(len)) = (pointer, len.as_int()) else {
        return "?".to_owned();
    };
    let Some(object) = cx.entry(object).map(|entry| entry.object().clone()) else {
        return String::new();
    };
    let guard = cx.guard();
    let mut reader = Reader::new(cx.values(), guard);
    let bytes: Vec<u8> = (start..start.saturating_add(len.min(LONGEST_TEXT)))
        .map(|offset| {
            reader.read_known(object.contents(), offset, 1).as_int().map_or(b'?', |byte| byte as u8)
        })
        .collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The same bytes, if all are concrete.
pub fn known_bytes(cx: &mut Context, pointer: Value, len: Value) -> Option<Vec<u8>> {
    let (Value::Known { object, bits: start, .. }, Some(len)) = (pointer, len.as_int()) else {
        return None;
    };
    let (object, guard) = (cx.entry(object)?.object().clone(), cx.guard());
    let mut reader = Reader::new(cx.values(), guard);
    let byte = |offset| Some(reader.read_known(object.contents(), offset, 1).as_int()? as u8);
    (start..start.checked_add(len)?).map(byte).collect()
}

/// Only where the pointee applies. It means nothing of bytes that are outside the object.
pub fn has_undefined_bytes(cx: &mut Context, place: Pointee, len: u64) -> Cond {
    let guard = cx.within(place.when);
    let object = cx.entry(place.object).map(|entry| entry.object().clone());
    let Some(object) = object.filter(|_| guard != Cond::FALSE) else { return Cond::FALSE };
    let mut gaps = Vec::new();
    for done in (0..len).step_by(8) {
        let (size, done) = ((len - done).min(8) as u32, cx.word(done));
        let offset = cx.terms().add(place.offset, done);
        let offset = cx.terms().narrow(offset, guard);
        let value = Reader::new(cx.values(), guard).read(object.contents(), offset, size);
        if !value.is_defined() {
            let parts = cx.expand(value, size * 8);
            gaps.push(cx.values().has_undefined_bits(parts));
        }
    }
    let any = cx.any_of(&gaps);
    cx.terms().and(place.when, any)
}

/// Any number from `low` to `high`. It is no input: like an address, it stays open in a replay.
pub fn unspecified(cx: &mut Context, width: u32, low: u64, high: u64) -> Term {
    let size = (u64::BITS - high.leading_zeros()).max(1);
    let small = cx.terms().bounded_variable(size, low, high, low);
    cx.terms().zero_extend(small, width)
}
