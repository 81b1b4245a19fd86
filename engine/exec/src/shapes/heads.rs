//! The general states that have been found, each of which covers all that have come to it.

use std::rc::Rc;

use membound_ir::{LoopId, Reg, SymbolId};
use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use super::facts::{Facts, Sort};
use super::graph::{Graph, Role};
use super::links::Links;
use crate::access::most_nodes;
use crate::context::{Context, Step};
use crate::machine::{Bookmark, Stage};
use crate::thread::{Code, Trace};

/// Where in the program a head is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Point {
    /// With the entry of the recursive call that it is in, and the frames from there on.
    Loop {
        entry: Option<usize>,
        stage: Stage,
        positions: Vec<(SymbolId, u32)>,
    },
    /// With what its checks ask about its callers.
    Entry {
        function: SymbolId,
        stage: Stage,
        package: Option<usize>,
        would_catch: bool,
    },
    Exit {
        entry: usize,
    },
}

/// The frames that a graph's roots belong in.
#[derive(Clone)]
pub(super) struct Setting {
    pub(super) bookmark: Rc<Bookmark>,
    /// How many frames belong to the callers of a recursive function, and are left out.
    pub(super) floor: usize,
    /// Those of the roots after the ledge, each with the base of its frame.
    pub(super) registers: Vec<(usize, Reg)>,
}

pub(super) struct Head {
    pub(super) point: Point,
    pub(super) setting: Setting,
    pub(super) trace: Trace,
    pub(super) of_loop: Option<(Rc<Code>, LoopId)>,
    /// Whether coming back to it for ever, with no side effect, is undefined.
    pub(super) must_progress: bool,
    pub(super) graph: Graph,
    pub(super) facts: Facts,
    /// Counts how often it has been widened. What follows from an earlier version follows from this one.
    pub(super) version: u32,
    pub(super) is_due: bool,
}

#[derive(Default)]
pub(super) struct Heads {
    pub(super) all: Vec<Head>,
    by_outline: FxHashMap<(Point, Graph), Vec<usize>>,
}

impl Heads {
    /// Has some head cover the runs of a new one's graph. Gives that, and the runs that can be real.
    pub(super) async fn cover(
        &mut self,
        cx: &mut Context<'_>,
        links: &Links,
        mut new: Head,
        mut runs: Cond,
    ) -> Step<Option<(usize, Cond)>> {
        let (numbers, most, word) = (new.graph.numbers(), most_nodes(cx), cx.pointer_width() / 8);
        for &(_, count) in numbers.iter().filter(|it| matches!(it.0, Role::Count(_))) {
            let fits = cx.terms().within(count, 1, most.into());
            runs = cx.terms().and(runs, fits);
        }
        let values: Vec<Term> = numbers.iter().map(|it| it.1).collect();
        let alike =
            self.by_outline.entry((new.point.clone(), new.graph.outline(cx.terms()))).or_default();
        let joined =
            alike.iter().find_map(|&it| Some((it, self.all[it].graph.join(&new.graph, word)?)));
        let Some((index, graph)) = joined else {
            let sort = |&(role, number): &(Role, Term)| {
                (sort_of(&new, links, role), cx.terms().width(number))
            };
            new.facts = Facts::new(numbers.iter().map(sort).collect());
            if !new.facts.cover(cx, runs, &values).await? {
                return Ok(None);
            }
            alike.push(self.all.len());
            self.all.push(new);
            return Ok(Some((self.all.len() - 1, runs)));
        };
        let head = &mut self.all[index];
        let old = head.facts.clone();
        let is_weaker = head.facts.cover(cx, runs, &values).await?;
        if !is_weaker && !cx.is_possible(runs).await? {
            return Ok(None);
        }
        // A guess that the new examples allow need not hold of all that was covered before.
        let (earlier, was_covered) =
            if is_weaker { old.general(cx.terms()) } else { (Vec::new(), Cond::FALSE) };
        while is_weaker
            && head.facts.cover(cx, was_covered, &earlier).await?
            && head.facts.cover(cx, runs, &values).await?
        {}
        if is_weaker || graph != head.graph {
            (head.graph, head.is_due) = (graph, true);
            head.version += 1;
        }
        Ok(Some((index, runs)))
    }
}

fn sort_of(head: &Head, links: &Links, role: Role) -> Sort {
    let is_in_call = !matches!(head.point, Point::Loop { entry: None, .. });
    match role {
        Role::Count(_) => Sort::Count,
        Role::Bytes => Sort::Bytes,
        Role::Held(Some(node)) if is_in_call && head.graph.roots[0].node() == Some(node) => {
            Sort::Data
        }
        Role::Held(Some(node))
            if head.graph.nodes[node].block().is_some_and(|it| links.is_recursive(it)) =>
        {
            Sort::Data
        }
        Role::Held(_) => Sort::Index,
    }
}
