//! Heaps of any size. Paths are kept apart, and each that comes to the head of a long loop, or to a deep
//! recursive call, is folded into a graph of segments and ends there. A general state for each such graph is
//! run in its place, and widened and run again until it covers all that come to it.
//!
//! A proof rests on `reading`, `folding` and `building` losing no run, and on the solver's word that the
//! facts hold. Which words are links, and which facts to try, are guesses.

mod arriving;
mod building;
mod calls;
mod ending;
mod facts;
mod folding;
mod graph;
mod heads;
mod hull;
mod links;
mod loans;
mod reading;
mod sharing;
mod wording;

use std::collections::VecDeque;
use std::rc::Rc;

use calls::Rest;
use ending::Transition;
use graph::{Body, Graph, Node, Place};
use heads::{Heads, Point, Setting};
use links::Links;
use membound_ir::protocol::Allocator;
use membound_ir::{Origin, SymbolId};
use membound_ops::Comparison;
use membound_term::{Cond, Term};
use rustc_hash::FxHashSet;

use crate::context::{Context, Halt, Step, Stop};
use crate::diagnosis::{Assumption, Doubt, Obstacle};
use crate::ledger::Witness;
use crate::machine::Machine;
use crate::options::Termination;
use crate::outcome::{FindingKind, Induction};
use crate::thread::{Site, Trace};
use crate::value::Value;

#[derive(Default)]
pub struct Shapes {
    /// The loops and the functions that are no longer unrolled.
    loops: FxHashSet<Site>,
    functions: FxHashSet<SymbolId>,
    links: Links,
    heads: Heads,
    callers: Vec<Caller>,
    /// Callers that have yet to go on from an exit, each with that head and its version.
    returns: VecDeque<(usize, usize, u32)>,
    /// Each with the version of the head that it is from, and whether C lets it be repeated for ever.
    transitions: Vec<(Transition, u32, bool)>,
    /// Where the states that are being run have come from.
    departure: Departure,
    /// It holds in no real run, and in all that a head stands for.
    is_general: Option<Cond>,
}

/// A head, its version, and its numbers.
type Source = (usize, u32, Rc<[Term]>);

#[derive(Clone, Default)]
struct Departure {
    /// Absent at the start of the program.
    from: Option<Source>,
    /// The entry of the recursive call in progress, and its ledge.
    call: Option<(usize, Value)>,
    floor: usize,
}

/// Runs that wait for what a recursive call does.
struct Caller {
    departure: Departure,
    setting: Setting,
    runs: Cond,
    rest: Rest,
    entry: usize,
    numbers: Rc<[Term]>,
}

impl Shapes {
    /// Makes a general state the current one, once no other is left. False if all have been run.
    pub async fn go_on(&mut self, machine: &mut Machine<'_>) -> Step<bool> {
        loop {
            let due = self.heads.all.iter().position(|head| head.is_due);
            let started = match (self.returns.pop_front(), due) {
                (Some((caller, exit, version)), _) => {
                    self.return_to(machine, caller, exit, version)?
                }
                (None, Some(head)) => self.depart(machine, head)?,
                (None, None) => return self.require_ends(machine.cx()).await.map(|()| false),
            };
            if started {
                return Ok(true);
            }
        }
    }

    fn is_current(&self, departure: &Departure) -> bool {
        departure
            .from
            .as_ref()
            .is_none_or(|(head, version, _)| self.heads.all[*head].version == *version)
    }

    fn depart(&mut self, machine: &mut Machine, index: usize) -> Step<bool> {
        let (head, terms) = (&mut self.heads.all[index], machine.cx().terms());
        head.is_due = false;
        let entry = match head.point {
            Point::Exit { entry } => {
                let callers = self.callers.iter().enumerate().filter(|it| it.1.entry == entry);
                self.returns.extend(callers.map(|(caller, _)| (caller, index, head.version)));
                return Ok(false);
            }
            Point::Entry { .. } => Some(index),
            Point::Loop { entry, .. } => entry,
        };
        let (numbers, holds) = head.facts.general(terms);
        let (mut graph, setting) = (head.graph.with_numbers(&numbers), head.setting.clone());
        if entry == Some(index) {
            calls::keep_numbers(&mut graph, terms, &numbers);
        }
        let from = Some((index, head.version, numbers.into()));
        machine.go_back_to(&setting.bookmark);
        self.enter(machine, &graph, holds, &setting, (from, entry)).map(|it| it.is_some())
    }

    fn return_to(
        &mut self,
        machine: &mut Machine,
        caller: usize,
        exit: usize,
        version: u32,
    ) -> Step<bool> {
        let (caller, exit, cx) = (&self.callers[caller], &self.heads.all[exit], machine.cx());
        if exit.version != version || !self.is_current(&caller.departure) {
            return Ok(false);
        }
        let (numbers, holds) = exit.facts.general(cx.terms());
        let (mut graph, pairs) =
            caller.rest.rejoin(exit.graph.with_numbers(&numbers), cx.terms(), &caller.numbers);
        let mut runs = cx.terms().and(caller.runs, holds);
        for [ours, theirs] in pairs {
            let are_equal = cx.terms().compare(Comparison::Eq, ours, theirs);
            runs = cx.terms().and(runs, are_equal);
        }
        if !cx.is_possible_now(runs)? {
            return Ok(false);
        }
        if loses_block(cx, &mut graph) {
            return Err(abandon(cx, Obstacle::LosesBlock, exit.trace.clone()));
        }
        let (setting, Departure { from, call, .. }) =
            (caller.setting.clone(), caller.departure.clone());
        machine.go_back_to(&setting.bookmark);
        machine.cx().thread_mut().pop();
        let results = self.enter(machine, &graph, runs, &setting, (from, call.map(|it| it.0)))?;
        let Some(results) = results else { return Ok(false) };
        machine.cx().thread_mut().finish_call(&results);
        machine.interp().unfold_registers().map(|()| true)
    }

    /// Builds the state in the thread's frames. Gives the roots that no register takes, unless it has no run.
    fn enter(
        &mut self,
        machine: &mut Machine,
        graph: &Graph,
        runs: Cond,
        setting: &Setting,
        (from, entry): (Option<Source>, Option<usize>),
    ) -> Step<Option<Vec<Value>>> {
        let cx = machine.cx();
        let is_general = *self.is_general.get_or_insert_with(|| {
            let flag = cx.terms().variable(1);
            let is_general = cx.terms().non_zero(flag);
            cx.ledger().witness(Witness::Generalised, is_general);
            is_general
        });
        let guard = cx.terms().and(is_general, runs);
        let roots = building::build(machine.interp().gate(), graph, guard, setting.floor);
        let Some(mut roots) = (match roots {
            Err(Stop::Ended(_)) => None,
            roots => Some(roots?.into_iter()),
        }) else {
            return Ok(None);
        };
        let (call, thread) =
            (entry.and_then(|it| Some((it, roots.next()?))), machine.cx().thread_mut());
        thread.clear_registers();
        for (&(base, reg), value) in setting.registers.iter().zip(&mut roots) {
            thread.set_register(base, reg, value);
        }
        self.departure = Departure { from, call, floor: setting.floor };
        Ok(Some(roots.collect()))
    }

    async fn require_ends(&mut self, cx: &mut Context<'_>) -> Step {
        let (heads, is_asked) =
            (&self.heads.all, cx.options().termination == Termination::Required);
        let current = self
            .transitions
            .iter()
            .filter(|(it, version, _)| heads[it.heads[0]].version == *version);
        let is_free = |&&(ref it, _, is_excused): &&(Transition, u32, bool)| {
            !is_asked && (is_excused || !heads[it.heads[1]].must_progress)
        };
        let (all, bound): (Vec<_>, Vec<_>) = (
            current.clone().map(|it| &it.0).collect(),
            current.filter(|it| !is_free(it)).map(|it| &it.0).collect(),
        );
        let measures =
            Vec::from_iter(heads.iter().map(|head| ending::measures(&head.graph, &head.facts)));
        if let Some(head) = ending::endless_head(cx, &bound, &measures).await? {
            let obstacle = if is_asked { Obstacle::NoMeasure } else { Obstacle::NoProgress };
            return Err(abandon(cx, obstacle, heads[head].trace.clone()));
        }
        let is_of_models = |head: usize| {
            heads[head].of_loop.as_ref().is_some_and(|it| it.0.origin() == Origin::Model)
        };
        let is_unproved = |it: &&Transition| {
            !is_of_models(it.heads[1]) && !bound.iter().any(|other| std::ptr::eq(*other, *it))
        };
        if ending::cyclic(&all).iter().any(is_unproved) {
            cx.ledger().assume(Assumption::LoopMayNotEnd);
        }
        Ok(())
    }

    /// One for each loop, with the shapes at its head.
    pub fn inductions(&self, cx: &Context) -> Vec<Induction> {
        let mut loops: Vec<Induction> = Vec::new();
        for head in &self.heads.all {
            let Some((code, of)) = &head.of_loop else { continue };
            let stack = cx.program().source_stack(&head.trace);
            let index = loops.iter().position(|it| it.stack == stack).unwrap_or_else(|| {
                let (invariant, shapes, ranking) = Default::default();
                loops.push(Induction { stack, invariant, shapes, ranking });
                loops.len() - 1
            });
            let (live, known) = (code.live_at_head(*of), &code.function().loops[of.index()].names);
            let mut names = vec![None; head.graph.roots.len() - live.len()];
            names.extend(
                live.iter().map(|reg| known.iter().find(|it| it.0 == *reg).map(|it| it.1.clone())),
            );
            let (shape, shapes) =
                (wording::describe(&head.graph, &names), &mut loops[index].shapes);
            if !shape.is_empty() && !shapes.contains(&shape) {
                shapes.push(shape);
            }
        }
        loops
    }
}

/// Sorts the graph. Without its pointer a block could neither be reported, nor be taken from a pool.
fn loses_block(cx: &Context, graph: &mut Graph) -> bool {
    let is_owed = |node: &Node| {
        matches!(node.place, Place::Heap(allocator, _) if allocator != Allocator::System)
            || matches!(node.body, Body::Row(_))
    };
    graph.sort().iter().any(is_owed)
        && (graph.has_pool() || !cx.allows_everywhere(FindingKind::Leak))
}

fn abandon(cx: &mut Context, obstacle: Obstacle, trace: Trace) -> Stop {
    cx.ledger().set_obstacle(Doubt::NotInductive(obstacle), trace);
    Halt::NotInductive.into()
}
