//! Records when objects begin and end, once addresses or a report have turned out to need that.

use membound_term::Cond;

use super::Monitor;
use crate::access::Serials;
use crate::context::Context;
use crate::value::{ObjectId, Value};

#[derive(Default)]
pub struct Lifetimes;

#[inline(always)]
fn is_needed(cx: &mut Context) -> bool {
    cx.refinements().tracks_lifetimes() || cx.is_replay()
}

impl Monitor for Lifetimes {
    #[inline(always)]
    fn begin(&mut self, cx: &mut Context, id: ObjectId, when: Cond, size: Value) {
        if is_needed(cx) {
            note_birth(cx, id, when, size);
        }
    }

    #[inline(always)]
    fn end(&mut self, cx: &mut Context, id: ObjectId, when: Cond, next: Serials) {
        if is_needed(cx) {
            note_death(cx, id, when, next);
        }
    }
}

#[inline(never)]
fn note_birth(cx: &mut Context, id: ObjectId, when: Cond, size: Value) {
    if cx.refinements().tracks_lifetimes() {
        let born = cx.within(when);
        cx.ledger().lifetimes().note_birth(id, born, size);
    }
    if cx.refinements().watched() == Some(id) {
        let trace = cx.thread().trace();
        cx.ledger().lifetimes().note_watched_birth(trace);
    }
}

#[inline(never)]
fn note_death(cx: &mut Context, id: ObjectId, when: Cond, next: Serials) {
    let runs = cx.within(when);
    cx.ledger().lifetimes().note_death(id, runs, next.next(id.region));
    if cx.refinements().watched() == Some(id) {
        let trace = cx.thread().trace();
        cx.ledger().lifetimes().note_watched_death(runs, trace);
    }
}
