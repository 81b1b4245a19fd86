//! A recursive call sees only the part of the heap that it can reach, so one result serves many callers.
//!
//! What the caller still points to in that part is listed in a *ledge*: a slot that the callee cannot
//! reach, and that shows afterwards what has become of each. It also keeps the numbers at entry.

use membound_ir::Align;
use membound_term::{Term, Terms};

use super::facts::WIDTH;
use super::graph::*;
use crate::access::LoanId;
use crate::diagnosis::Obstacle;
use crate::value::MARGIN;

/// More of them mean that each level of the recursion adds one.
const MOST_SHARED: usize = 8;

/// Of the numbers at entry. With more, the ledge would be taken for a buffer.
const MOST_KEPT: usize = 48;

const STRIDE: u64 = 8;

/// The caller's side of a call.
#[derive(Clone)]
pub(super) struct Rest {
    /// With the callee's nodes still in it.
    graph: Graph,
    is_callees: Vec<bool>,
    /// Those of them that the ledge lists.
    shared: Vec<usize>,
    /// For each of those, the loan that the callee has it by.
    anchors: Vec<LoanId>,
}

/// The last roots are the arguments. The callee's are the ledge and those.
pub(super) fn divide(
    mut graph: Graph,
    arguments: usize,
    frame: usize,
    word: u32,
) -> Result<(Graph, Rest), Obstacle> {
    let arguments = graph.roots.split_off(graph.roots.len() - arguments);
    // Through a pool the callee may get to any block, and by freeing one it ends the caller's pools.
    let is_shared = |&it: &usize| matches!(graph.nodes[it].place, Place::Heap(..) | Place::Pool(_));
    let in_order = graph.reached_from(graph.roots.iter().filter_map(|it| it.node()));
    let pooled = in_order.into_iter().filter(is_shared).filter(|_| graph.has_pool());
    let reached = graph.reached_from(
        arguments.iter().filter_map(|it| it.node()).chain(graph.statics()).chain(pooled),
    );
    let is_callees: Vec<bool> =
        (0..graph.nodes.len()).map(|node| reached.contains(&node)).collect();
    let own = graph.nodes.iter().zip(&is_callees).filter(|it| !it.1).flat_map(|it| it.0.items());
    let held: Vec<Item> = own.chain(graph.roots.iter().copied()).collect();
    let is_shared = |&node: &usize| {
        matches!(graph.nodes[node].place, Place::Slot { .. })
            || graph.nodes[node].loans.is_held()
            || held.iter().any(|it| it.node() == Some(node))
    };
    let shared: Vec<usize> = reached.iter().copied().filter(is_shared).collect();
    let is_callees_slot =
        |node: &Node| matches!(node.place, Place::Slot { frame: it, .. } if it == frame);
    let is_last =
        |it: &Item| matches!(*it, Item::Pointer(Target::Last(node), ..) if is_callees[node]);
    if shared.len() > MOST_SHARED
        || held.iter().any(is_last)
        || graph.nodes.iter().any(is_callees_slot)
    {
        return Err(Obstacle::NoShape);
    }
    // A static is not in the ledge, which is what brings loans back.
    let is_static = |node: usize| matches!(graph.nodes[node].place, Place::Static(_));
    let borrows_static =
        |&it: &Item| it.loan() != LoanId::OWNER && graph.lender(it).is_some_and(is_static);
    if held.iter().any(borrows_static) || shared.iter().any(|&node| is_static(node)) {
        return Err(Obstacle::UnclearLoan);
    }
    let given = reached.iter().flat_map(|&node| graph.nodes[node].items());
    let (given, mut local) = (Vec::from_iter(given.chain(arguments.clone())), graph.clone());
    let lend = |&node: &usize| local.nodes[node].loans.lend(&graph.loans_among(&given, node));
    let anchors: Vec<LoanId> =
        shared.iter().map(lend).collect::<Option<_>>().ok_or(Obstacle::UnclearLoan)?;
    let field = |(offset, (&node, &anchor))| Field {
        offset,
        size: word,
        item: Item::Pointer(Target::Node(node), Offset::Known(0), anchor),
    };
    let fields =
        (0..).step_by(STRIDE as usize).zip(shared.iter().zip(&anchors)).map(field).collect();
    let place = Place::Slot { frame: 0, align: Align(0), is_sealed: false };
    local.roots = [&[Item::pointer(Target::Node(graph.nodes.len()), 0)], &arguments[..]].concat();
    local.nodes.push(Node::new(place, Body::Record { size: shared.len() as u64 * STRIDE, fields }));
    for node in &mut local.nodes {
        if let Place::Slot { frame, .. } = &mut node.place {
            *frame = 0;
        }
    }
    if local.sort().len() > graph.nodes.len() - reached.len() {
        return Err(Obstacle::LosesBlock);
    }
    Ok((local, Rest { graph, is_callees, shared, anchors }))
}

fn kept(terms: &mut Terms, numbers: &[Term]) -> Vec<Term> {
    let narrow: Vec<Term> =
        numbers.iter().copied().filter(|&it| terms.width(it) <= WIDTH).collect();
    narrow.into_iter().take(MOST_KEPT).map(|it| terms.zero_extend(it, WIDTH)).collect()
}

fn ledge(graph: &mut Graph) -> (&mut u64, &mut Vec<Field>) {
    match graph.roots[0].node().map(|node| &mut graph.nodes[node].body) {
        Some(Body::Record { size, fields }) => (size, fields),
        _ => unreachable!("the first root is the ledge"),
    }
}

pub(super) fn keep_numbers(entry: &mut Graph, terms: &mut Terms, numbers: &[Term]) {
    let (size, fields) = ledge(entry);
    for number in kept(terms, numbers) {
        fields.push(Field { offset: *size, size: STRIDE as u32, item: Item::Number(number) });
        *size += STRIDE;
    }
}

impl Rest {
    /// The graph after the call, whose last roots are the results, and the pairs of numbers that are equal
    /// if `exit` comes of an entry with `numbers`.
    pub(super) fn rejoin(
        &self,
        mut exit: Graph,
        terms: &mut Terms,
        numbers: &[Term],
    ) -> (Graph, Vec<[Term; 2]>) {
        let (mut graph, start) = (self.graph.clone(), self.graph.nodes.len());
        let fields = std::mem::take(ledge(&mut exit).1);
        let at = |index: usize| {
            fields
                .iter()
                .find(|it| it.offset == index as u64 * STRIDE)
                .map_or(Item::Undefined, |it| it.item)
        };
        let now: Vec<Item> = (0..self.shared.len()).map(at).collect();
        let then = (self.shared.len()..).map(at);
        for ((&old, &anchor), new) in self.shared.iter().zip(&self.anchors).zip(&now) {
            let (Some(new), Node { place, loans, .. }) = (new.node(), &mut graph.nodes[old]) else {
                continue;
            };
            let moved = loans.take_back(anchor, std::mem::take(&mut exit.nodes[new].loans));
            exit.items_mut()
                .filter(|it| it.node() == Some(new))
                .for_each(|it| it.change_loan(&moved));
            (exit.nodes[new].place, exit.nodes[new].loans) = (*place, std::mem::take(loans));
        }
        for (node, _) in graph.nodes.iter_mut().zip(&self.is_callees).filter(|it| *it.1) {
            let place = Place::Slot { frame: 0, align: Align(0), is_sealed: false };
            *node = Node::new(place, Body::Record { size: 0, fields: Vec::new() });
        }
        for item in graph.items_mut() {
            let index = self.shared.iter().position(|&it| Some(it) == item.node());
            if let (Some(index), Item::Pointer(target, offset, loan)) = (index, *item) {
                *item = match (now[index].node(), target, offset) {
                    (Some(node), ..) => Item::Pointer(Target::Node(start + node), offset, loan),
                    (None, _, Offset::Known(..MARGIN)) if now[index] != Item::Undefined => {
                        Item::Pointer(Target::Dead, offset, LoanId::OWNER)
                    }
                    (None, ..) => Item::Undefined,
                };
            }
        }
        exit.items_mut().for_each(|item| item.renumber(|node| start + node));
        graph.roots.extend(&exit.roots[1..]);
        graph.nodes.extend(exit.nodes);
        graph.is_own_panic = exit.is_own_panic;
        let pair = |(ours, theirs): (Term, Item)| {
            if let Item::Number(theirs) = theirs { Some([ours, theirs]) } else { None }
        };
        (graph, kept(terms, numbers).into_iter().zip(then).filter_map(pair).collect())
    }
}
