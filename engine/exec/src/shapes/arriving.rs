//! What becomes of a state at a back edge, at a recursive call, and at the end of one.

use std::rc::Rc;

use membound_ir::{LoopId, Reg};
use membound_solver::Work;
use membound_term::{Cond, Term};

use super::ending::Transition;
use super::facts::Facts;
use super::graph::{Graph, Node};
use super::heads::{Head, Point, Setting};
use super::reading::{Hitch, read};
use super::{Caller, Shapes, abandon, calls, folding, loses_block, sharing};
use crate::context::{Context, Ending, Halt, State, Step, Stop};
use crate::diagnosis::Obstacle;
use crate::ledger::Witness;
use crate::machine::{Loops, Machine};
use crate::thread::{Frame, Trace};
use crate::value::Value;

/// A loop is unrolled for so many iterations that depend on the inputs, or so many in all.
const DECIDING: u32 = 2;
const ITERATIONS: u64 = 64;

/// A function is entered so often before its calls go by what it does in general.
const CALLS: usize = 3;
const CALLS_IN_A_DAG: usize = 2;

const MOST_HEADS: usize = 3000;

const PER_NODE: Work = Work::nanos(15_000);

impl Shapes {
    /// Answers a [`crate::machine::Pause::BackEdge`].
    pub async fn at_back_edge(&mut self, machine: &mut Machine<'_>, of: LoopId) -> Step {
        let (is_under_contract, cx) = (machine.shims().is_under_contract(), machine.cx());
        let (site, progress) = (cx.thread().site(0), *cx.thread_mut().frame_mut().repeat(of));
        let is_long = progress.deciding() >= DECIDING || progress.iterations() >= ITERATIONS;
        if cx.thread().is_drawing() || is_under_contract || !is_long && !self.loops.contains(&site)
        {
            return machine.repeat(of).await;
        }
        self.loops.insert(site);
        let (trace, code, floor) =
            (cx.thread().loop_trace(of), cx.code().clone(), self.departure.floor);
        let must_progress = cx
            .thread()
            .positions()
            .take(cx.thread().depth() - floor)
            .any(|(frame, pc)| frame.code().must_progress_at(pc));
        machine.interp().repeat(of);
        let (setting, roots) = self.setting(machine, code.live_at_head(of));
        let thread = machine.cx().thread();
        let positions = thread
            .positions()
            .take(thread.depth() - floor)
            .map(|(frame, pc)| (frame.code().symbol(), pc))
            .collect();
        let point = Point::Loop {
            entry: self.departure.call.map(|it| it.0),
            stage: setting.bookmark.stage().clone(),
            positions,
        };
        for (state, graph) in self.graphs(machine, &roots, &trace).await? {
            let head = Head {
                of_loop: Some((code.clone(), of)),
                must_progress,
                ..new_head(&point, &setting, &trace, graph)
            };
            self.arrive(machine.cx(), state, head).await?;
        }
        Err(machine.cx().end(Ending::Summarised))
    }

    /// Answers a [`crate::machine::Pause::Recursion`].
    pub async fn at_recursion(&mut self, machine: &mut Machine<'_>) -> Step {
        let (is_under_contract, cx) = (machine.shims().is_under_contract(), machine.cx());
        let calls = if cx.refinements().shared_words().is_empty() { CALLS } else { CALLS_IN_A_DAG };
        let (code, frames) = (cx.code().clone(), &cx.thread().frames()[self.departure.floor..]);
        let symbols = frames.iter().map(|frame| frame.code().symbol());
        let unbroken = symbols.rev().take_while(|it| !self.functions.contains(it));
        if unbroken.filter(|&it| it == code.symbol()).count() >= calls {
            self.functions.insert(code.symbol());
        }
        if !self.functions.contains(&code.symbol()) || cx.thread().is_drawing() || is_under_contract
        {
            return machine.recurse().await;
        }
        let (trace, depth, word) =
            (cx.thread().trace_from(1), cx.thread().depth(), cx.pointer_width() / 8);
        if cx.thread().frame().on_return().reshapes {
            return Err(abandon(cx, Obstacle::UnknownChange, trace));
        }
        let (package, would_catch) = (cx.package(), cx.thread().would_catch());
        let parameters =
            Vec::from_iter((0..code.function().signature.params.len() as u32).map(Reg));
        machine.interp().await_return();
        let (mut outer, roots) = self.setting(machine, &parameters);
        let stage = outer.bookmark.stage().clone();
        let point = Point::Entry { function: code.symbol(), stage, package, would_catch };
        let registers = outer.registers.split_off(outer.registers.len() - parameters.len());
        let inner = Setting { bookmark: outer.bookmark.clone(), floor: depth - 1, registers };
        let (base, end) =
            (machine.cx().thread().frames()[depth - 2].base(), roots.len() - parameters.len());
        let of_caller = end - outer.registers.iter().filter(|it| it.0 == base).count()..end;
        for (state, mut graph) in self.graphs(machine, &roots, &trace).await? {
            let holds_in_vain =
                |node: &Node| node.is_vacated && node.items().iter().any(|it| it.node().is_some());
            let may_hide_leak = graph.nodes.iter().any(holds_in_vain)
                && machine.interp().gate().monitors().folds().note_vacated_caller();
            let cx = machine.cx();
            sharing::forget_roots(&mut graph, of_caller.clone());
            if may_hide_leak || loses_block(cx, &mut graph) {
                return Err(abandon(cx, Obstacle::LosesBlock, trace));
            }
            self.fold(cx, &mut graph, &trace)?;
            let (local, rest) = calls::divide(graph, parameters.len(), depth - outer.floor, word)
                .map_err(|it| abandon(cx, it, trace.clone()))?;
            let arrival = self.arrive(cx, state, new_head(&point, &inner, &trace, local)).await?;
            let Some((entry, runs, numbers)) = arrival else { continue };
            let exits =
                self.heads.all.iter().enumerate().filter(|it| it.1.point == Point::Exit { entry });
            self.returns.extend(exits.map(|(exit, head)| (self.callers.len(), exit, head.version)));
            self.callers.push(Caller {
                departure: self.departure.clone(),
                setting: outer.clone(),
                runs,
                rest,
                entry,
                numbers,
            });
        }
        Err(machine.cx().end(Ending::Summarised))
    }

    /// Answers a [`crate::machine::Pause::Returned`].
    pub async fn at_return(&mut self, machine: &mut Machine<'_>) -> Step {
        let is_of_call = |_: &_| machine.interp().cx().thread().depth() == self.departure.floor;
        let Some((entry, ledge)) = { self.departure.call }.filter(is_of_call) else {
            return Ok(());
        };
        let Head { setting, trace, point: Point::Entry { function, .. }, .. } =
            &self.heads.all[entry]
        else {
            unreachable!("a call begins at an entry")
        };
        let (setting, trace, cx) = (setting.clone(), trace.clone(), machine.cx());
        let (function, width) =
            (cx.program().function(*function).expect("it has run"), cx.pointer_width());
        for (state, results) in machine.interp().take_exits().into_iter().map(|it| it.into_parts())
        {
            let Some(results) = results else {
                return Err(abandon(machine.cx(), Obstacle::UnknownChange, trace));
            };
            let results =
                results.into_iter().zip(function.signature.results.iter().map(|ty| ty.width));
            let roots = Vec::from_iter([(ledge, width)].into_iter().chain(results));
            machine.cx().resume(state);
            for (state, graph) in self.graphs(machine, &roots, &trace).await? {
                self.arrive(
                    machine.cx(),
                    state,
                    new_head(&Point::Exit { entry }, &setting, &trace, graph),
                )
                .await?;
            }
        }
        Ok(())
    }

    /// With the value and width of each root. `innermost` are the live registers of the innermost frame.
    fn setting(&self, machine: &mut Machine, innermost: &[Reg]) -> (Setting, Vec<(Value, u32)>) {
        let (bookmark, floor, cx) =
            (Rc::new(machine.bookmark()), self.departure.floor, machine.cx());
        let mut roots =
            Vec::from_iter(self.departure.call.map(|(_, ledge)| (ledge, cx.pointer_width())));
        let (thread, mut registers) = (cx.thread(), Vec::new());
        let positions: Vec<(&Frame, u32)> =
            thread.positions().take(thread.depth() - floor).collect();
        for (depth, (frame, pc)) in positions.into_iter().enumerate().rev() {
            let (function, mut live) = (frame.code().function(), innermost.to_vec());
            if depth > 0 {
                live = function.live_across(pc as usize);
                live.sort_by_key(|reg| reg.index());
                live.dedup();
            }
            for reg in live {
                registers.push((frame.base(), reg));
                roots.push((*thread.register(frame.base(), reg), function.registers[reg.index()]));
            }
        }
        (Setting { bookmark, floor, registers }, roots)
    }

    /// Takes the current state, and splits it until each part has one graph.
    async fn graphs(
        &mut self,
        machine: &mut Machine<'_>,
        roots: &[(Value, u32)],
        trace: &Trace,
    ) -> Step<Vec<(State, Graph)>> {
        let shares = machine.plan().loops == Loops::Folded { shares: true };
        let (gate, floor) = (machine.interp().gate(), self.departure.floor);
        if gate.cx().thread().frames()[floor..].iter().any(|frame| frame.variadic().is_some()) {
            return Err(abandon(gate.cx(), Obstacle::UnknownChange, trace.clone()));
        }
        let (mut pending, mut graphs) = (vec![(gate.cx().take_state(), Vec::new())], Vec::new());
        while let Some((state, decided)) = pending.pop() {
            if !gate.cx().is_possible(state.guard()).await? {
                continue;
            }
            gate.cx().resume(state);
            let (graph, cx) = (read(gate, roots, floor, &decided), gate.cx());
            match graph {
                Ok(mut graph) => {
                    if shares {
                        forget_shared_words(cx, &mut graph, trace)?;
                    }
                    self.links.learn(&graph, cx.terms());
                    graphs.push((cx.take_state(), graph));
                }
                Err(Hitch::DependsOn(cond)) => {
                    for cond in [cond, !cond] {
                        pending.extend(
                            cx.copy_where(cond).map(|it| (it, [&decided[..], &[cond]].concat())),
                        );
                    }
                    cx.end(Ending::Moved);
                }
                Err(Hitch::Stop(stop)) => return Err(stop),
                Err(Hitch::Obstacle(obstacle)) => return Err(abandon(cx, obstacle, trace.clone())),
            }
        }
        Ok(graphs)
    }

    fn fold(&self, cx: &mut Context, graph: &mut Graph, trace: &Trace) -> Step {
        cx.spend(PER_NODE * (graph.nodes.len() as u64 + 1));
        let word = cx.pointer_width() / 8;
        let folded = match self.heads.all.len() {
            ..MOST_HEADS => folding::fold(graph, &self.links, cx.terms(), word),
            _ => Err(Obstacle::NoShape),
        };
        folded.map_err(|it| abandon(cx, it, trace.clone()))
    }

    /// Gives the head that covers the state, with the runs and their numbers there.
    async fn arrive(
        &mut self,
        cx: &mut Context<'_>,
        state: State,
        mut head: Head,
    ) -> Step<Option<(usize, Cond, Rc<[Term]>)>> {
        let trace = head.trace.clone();
        self.fold(cx, &mut head.graph, &trace)?;
        if self.departure.from.is_none() {
            cx.ledger().witness(Witness::Generalised, state.guard());
        }
        let is_excused = state.has_side_effect() || !matches!(head.point, Point::Loop { .. });
        let (numbers, is_exit): (Rc<[Term]>, _) = (
            head.graph.numbers().into_iter().map(|it| it.1).collect(),
            matches!(head.point, Point::Exit { .. }),
        );
        let covered = match self.heads.cover(cx, &self.links, head, state.guard()).await {
            Err(Stop::Halted(Halt::NotInductive)) => {
                return Err(abandon(cx, Obstacle::UnconfirmedInvariant, trace));
            }
            covered => covered?,
        };
        let Some((index, runs)) = covered else { return Ok(None) };
        tracing::trace!(from = ?self.departure.from.as_ref().map(|it| it.0), index, version = self.heads.all[index].version, "arrival");
        if let Some((from, version, before)) = self.departure.from.clone().filter(|_| !is_exit) {
            let transition =
                Transition { heads: [from, index], numbers: [before, numbers.clone()], runs };
            self.transitions.push((transition, version, is_excused));
        }
        Ok(Some((index, runs, numbers)))
    }
}

fn forget_shared_words(cx: &mut Context, graph: &mut Graph, trace: &Trace) -> Step {
    if sharing::shared_words(graph).into_iter().any(|word| cx.refinements().share(word)) {
        return Err(Halt::Restart.into());
    }
    let (words, word_size) = (cx.refinements().shared_words().to_vec(), cx.pointer_width() / 8);
    sharing::forget_words(graph, &words, cx.terms(), word_size);
    if loses_block(cx, &mut graph.clone()) {
        Err(abandon(cx, Obstacle::LosesBlock, trace.clone()))
    } else {
        Ok(())
    }
}

fn new_head(point: &Point, setting: &Setting, trace: &Trace, graph: Graph) -> Head {
    let (point, setting, trace, facts) =
        (point.clone(), setting.clone(), trace.clone(), Facts::default());
    Head {
        point,
        setting,
        trace,
        of_loop: None,
        must_progress: false,
        graph,
        facts,
        version: 0,
        is_due: true,
    }
}
