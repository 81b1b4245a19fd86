//! Atomic accesses between threads, and what a change of thread or of execution does to memory.

use membound_ir::{AccessMode, Align, Language, Ordering};
use membound_term::Cond;

use super::Gate;
use super::monitors::BorrowsMark;
use crate::concurrency::{Address, ThreadId};
use crate::context::{Context, Ending, Step};
use crate::diagnosis::{Access, Use};
use crate::memory::Cell;
use crate::semantics::resolve;
use crate::value::Value;

/// What the monitors know at one point of an execution.
pub struct GateMark {
    borrows: BorrowsMark,
    deaths: usize,
}

impl Gate<'_> {
    /// Checks an atomic access, which counts as made, and gives the value of the last store. The
    /// pointer leads to the address in all of the current runs.
    pub fn reach_atomic(
        &mut self,
        access: Access,
        pointer: Value,
        address: Address,
        align: Align,
    ) -> Step<Value> {
        let size = address.width / 8;
        self.monitors.races().set_atomic(true);
        let is_there = match self.plain_access(access, pointer, 0, size.into(), align) {
            Some(_) => Ok(true),
            None => self.scalar_targets(pointer, 0, size, align, access).map(|it| !it.is_empty()),
        };
        self.monitors.races().set_atomic(false);
        if !is_there? {
            return Err(self.cx.end(Ending::Failed));
        }
        let (mut reader, contents) = self.cx.reader(address.object, self.cx.guard());
        let value = reader.read_known(contents, address.offset, size);
        Ok(self.cx.narrow(value))
    }

    /// An exchange that fails writes nothing, but a processor needs the right to.
    pub(super) fn require_writable(&mut self, pointer: Value, width: u32) -> Step {
        let len = self.cx.word((width / 8).into());
        for target in resolve(&mut self.cx, pointer, Use::Address)? {
            self.reject_constant(target, len)?;
        }
        Ok(())
    }

    /// Rust lets only a relaxed load read from read-only memory, as a target may make others by an exchange.
    #[inline]
    pub fn check_ordering(&mut self, mode: AccessMode, pointer: Value, width: u32) -> Step {
        let is_ordered =
            matches!(mode, AccessMode::Atomic(ordering) if ordering != Ordering::Relaxed);
        let is_writable = |cx: &mut Context| matches!(pointer, Value::Known { object, .. } if cx.is_writable(object));
        if is_ordered
            && self.cx.code().function().language == Language::Rust
            && !is_writable(&mut self.cx)
        {
            self.require_writable(pointer, width)?;
        }
        Ok(())
    }

    pub fn fail_to_exchange(&mut self, pointer: Value, address: Address) -> Step {
        if self.cx.is_writable(address.object) {
            Ok(())
        } else {
            self.require_writable(pointer, address.width)
        }
    }

    /// Of the last store to an address that has been [reached](Gate::reach_atomic).
    pub fn set_atomic(&mut self, Address { object, offset, width }: Address, value: Value) {
        let value = self.cx.values().storable(value, width);
        self.cx.writer(object).put(Cell { offset, size: width / 8, value });
    }

    pub fn switch_thread(&mut self, from: ThreadId, to: ThreadId) {
        self.cx.memory_mut().switch_stack(from, to);
        self.monitors.borrows().switch_thread(from, to);
    }

    /// Ends the calls and the thread-locals of the current thread.
    pub fn end_thread(&mut self) {
        while self.cx.thread().depth() > 0 {
            self.end_frame_slots();
            self.pop_frame();
        }
        for id in self.cx.thread_locals() {
            let entry = self.cx.entry(id).expect("a global begins live").clone();
            self.monitors.races().note_end(&mut self.cx, &entry, Cond::TRUE);
            self.cx.entry_mut(id).0.set_live(Cond::FALSE);
        }
    }

    pub fn mark(&mut self) -> GateMark {
        let deaths = self.cx.ledger().lifetimes().deaths();
        GateMark { borrows: self.monitors.borrows().mark(&self.cx), deaths }
    }

    pub fn rewind(&mut self, mark: &GateMark) {
        self.monitors.borrows().rewind(&mut self.cx, &mark.borrows);
        self.cx.ledger().lifetimes().undo_deaths(mark.deaths, |id| self.serials.next(id.region));
    }
}
