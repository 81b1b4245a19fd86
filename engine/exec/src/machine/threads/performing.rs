//! Carrying out an operation in the way that was picked.

use membound_ir::protocol::Allocator;
use membound_ir::{Ordering, Reg};

use super::Next;
use super::operation::{Atomic, Operation, Purpose, Read};
use super::roster::{Status, WayOut};
use crate::concurrency::{Address, MOST_THREADS, Outcome, Pick, StoreId};
use crate::context::Step;
use crate::diagnosis::{Access, Assumption, Gap, Happening};
use crate::machine::Machine;
use crate::memory::Contents;
use crate::semantics::are_equal;
use crate::shims::Request;
use crate::value::Value;

impl Machine<'_> {
    pub(super) fn take(&mut self, pick: Pick) -> Step<Next> {
        self.cx().note_pick(pick);
        let operation = match pick {
            Pick::Switch(thread) => return Ok(self.switch(thread)),
            Pick::Spin => return Ok(Next::Switch),
            Pick::Postpone => return Ok(self.postpone()),
            _ => self.operation(),
        };
        match (pick, &*operation) {
            (Pick::Read(store, outcome), &Operation::Read(read)) => self.read(read, store, outcome),
            (Pick::Write(after), &Operation::Write { atomic, ordering, value, .. }) => {
                self.write(atomic.address, after, ordering, value)
            }
            (Pick::Alternative(index), &Operation::Call { request, .. }) => {
                if request == Request::WakesSpuriously {
                    self.note_chance(index != 0);
                }
                Ok(self.finish_call(&[Value::int(index.into())]))
            }
            // A replay has forked on an address, and this is not the run that was meant.
            _ => Err(self.end_as_redundant()),
        }
    }

    fn postpone(&mut self) -> Next {
        let (since, member) = (self.threads.graph.len(), self.threads.roster.current_mut());
        let futile =
            if let Status::Postponed { futile, .. } = member.status { futile } else { None };
        member.status = Status::Postponed { since, futile };
        Next::Switch
    }

    fn note_chance(&mut self, is_spurious: bool) {
        self.threads.roster.current_mut().was_spurious = is_spurious;
        self.threads.roster.spurious_events += u64::from(is_spurious);
    }

    pub(super) fn finish_instruction(&mut self, result: Option<(Reg, Value)>) -> Next {
        let thread = self.cx().thread_mut();
        result
            .into_iter()
            .for_each(|(reg, value)| thread.set_register(thread.frame().base(), reg, value));
        thread.set_pc(thread.pc() + 1);
        Next::Run
    }

    pub(super) fn finish_call(&mut self, results: &[Value]) -> Next {
        self.cx().thread_mut().finish_call(results);
        Next::Run
    }

    fn read(&mut self, read: Read, from: StoreId, outcome: Outcome) -> Step<Next> {
        let (Read { atomic, dst, purpose, .. }, width) = (read, read.atomic.address.width);
        let Some(value) = self.threads.graph.value(atomic.address, from) else {
            return Err(self.end_as_redundant());
        };
        let (value, mut ordering) = (self.cx().narrow(value), read.ordering);
        if let Purpose::Exchange { expected, on_failure, weakness, .. } = purpose {
            let is_equal = are_equal(self.cx(), width, value, expected)?;
            self.cx().restrict(if outcome == Outcome::Differs { !is_equal } else { is_equal })?;
            weakness.into_iter().for_each(|reg| self.settle_weakness(reg, outcome));
            if outcome != Outcome::Exchanges {
                ordering = on_failure;
                self.interp.gate().fail_to_exchange(atomic.pointer, atomic.address)?;
            }
        }
        let roster = &mut self.threads.roster;
        self.threads.graph.read(roster.current_id(), atomic.address, from, ordering);
        roster.current_mut().status = Status::Ready;
        roster.reads_in_a_row += 1;
        roster.current_mut().passed_over.take_if(|&mut since| from >= Some(since));
        self.wake_for_read(atomic.address, from);
        match purpose {
            Purpose::Update => {}
            Purpose::Exchange { new, .. } if outcome == Outcome::Exchanges => {
                self.update_standpoint();
                self.finish_update(atomic, ordering, new)?
            }
            Purpose::Exchange { .. } => {
                self.note(Happening::FailedExchange { ordering, width, value, from })
            }
            Purpose::Load => self.note(Happening::Load { ordering, width, value, from }),
        }
        Ok(self.finish_instruction(Some((dst, value))))
    }

    fn settle_weakness(&mut self, may_succeed: Reg, outcome: Outcome) {
        let is_spurious = outcome == Outcome::FailsSpuriously;
        self.note_chance(is_spurious);
        self.cx().ledger().assume(Assumption::SpuriousFailures);
        let thread = self.cx().thread_mut();
        thread.set_register(thread.frame().base(), may_succeed, Value::int((!is_spurious).into()));
    }

    pub(super) fn finish_update(
        &mut self,
        atomic: Atomic,
        ordering: Ordering,
        value: Value,
    ) -> Step {
        self.reach(Access::Write, atomic)?;
        let (graph, thread) = (&mut self.threads.graph, self.threads.roster.current_id());
        let (id, (address, from)) = (graph.len(), graph.latest_read(thread).expect("it has read"));
        let values = [graph.value(address, from).expect("it was read"), value];
        graph.finish_update(thread, ordering, value);
        self.note(Happening::Update { ordering, width: address.width, values, from, id });
        self.commit(address, value)
    }

    fn write(
        &mut self,
        address: Address,
        after: StoreId,
        ordering: Ordering,
        value: Value,
    ) -> Step<Next> {
        let (graph, thread) = (&mut self.threads.graph, self.threads.roster.current_id());
        let (id, Some(_)) = (graph.len(), graph.value(address, after)) else {
            return Err(self.end_as_redundant());
        };
        graph.write(thread, address, after, ordering, value);
        self.note(Happening::Store { ordering, width: address.width, value, id });
        self.commit(address, value)?;
        Ok(self.finish_instruction(None))
    }

    /// The newest event has stored the value.
    fn commit(&mut self, address: Address, value: Value) -> Step {
        let graph = &self.threads.graph;
        if !graph.is_consistent() {
            return Err(self.end_as_redundant());
        }
        if graph.last_store(address) == Some(graph.len() - 1) {
            self.interp.gate().set_atomic(address, value);
        }
        self.threads.roster.reads_in_a_row = 0;
        self.wake_for_write(address)
    }

    pub(super) fn fence(&mut self, ordering: Ordering) -> Next {
        self.threads.graph.fence(self.threads.roster.current_id(), ordering);
        self.note(Happening::Fence(ordering));
        self.finish_instruction(None)
    }

    /// The requests that leave no choice.
    pub(super) fn serve(
        &mut self,
        request: Request,
        arguments: &[Value],
        address: Option<Address>,
    ) -> Step<Next> {
        match (request, address) {
            (Request::Spawn, _) => self.spawn(arguments[0], &arguments[1..]),
            (Request::EndThread, _) => {
                self.note(Happening::End);
                self.interp.gate().end_thread();
                self.threads.roster.current_mut().status = Status::Finished;
                Ok(Next::Switch)
            }
            (Request::OutliveOthers, _) => Ok(self.outlive()),
            (Request::TriedInVain | Request::CouldTimeOut, _) => {
                self.retract_attempt(if request == Request::CouldTimeOut {
                    WayOut::Open
                } else {
                    WayOut::Closed
                })
            }
            (Request::LeaveToOtherExecution, _) => {
                self.threads.roster.current_mut().status = Status::Halted;
                Ok(Next::Switch)
            }
            (Request::FutexQueue, Some(address)) => {
                let queue = self.futex_queue(address)?;
                Ok(self.finish_call(&[queue]))
            }
            _ => Ok(self.finish_call(&[])),
        }
    }

    fn spawn(&mut self, function: Value, arguments: &[Value]) -> Step<Next> {
        let (cx, roster) = (self.interp.cx(), &mut self.threads.roster);
        if roster.members().count() == MOST_THREADS {
            return Err(cx.give_up(Gap::TooManyThreads(MOST_THREADS)));
        }
        let Value::Known { object, .. } = function else { unreachable!("a model names it") };
        let start =
            Operation::Start(cx.symbol_of(object).expect("it is a function"), arguments.to_vec());
        cx.options()
            .preemptions
            .into_iter()
            .for_each(|most| cx.ledger().assume(Assumption::MostPreemptions(most)));
        let child = roster.add(start);
        self.threads.graph.spawn(roster.current_id(), child);
        self.note(Happening::Spawn(child));
        Ok(self.finish_call(&[]))
    }

    fn futex_queue(&mut self, Address { object, offset, .. }: Address) -> Step<Value> {
        if let Some(&(_, queue)) =
            self.threads.roster.queues.iter().find(|it| it.0 == (object, offset))
        {
            return Ok(queue);
        }
        let (size, zeros) =
            (self.cx().word(size_of::<u64>() as u64), Contents::filled(Value::int(0)));
        let queue = self.interp.gate().allocate(size, size, Allocator::System, zeros)?;
        self.threads.roster.queues.push(((object, offset), queue));
        Ok(queue)
    }
}
