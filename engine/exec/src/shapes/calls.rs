//! A recursive call sees only the part of the heap that it can reach, so one result serves many callers.
//!
//! What the caller still points to in that part is listed in a *ledge*: a slot that the callee cannot
//! reach, and that shows afterwards what has become of each. It also keeps the numbers at entry.

use membound_ir::Align;
use membound_term::{Term, Terms};

use super::facts::WIDTH;
use super::graph::*;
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
            || held.iter().any(|it| it.node() == Some(node))
    };
    let shared: Vec<usize> = reached.iter().copied().filter(is_shared).collect();
    let is_callees_slot =
        |node: &Node| matches!(node.place, Place::Slot { frame: it, .. } if it == frame);
    let is_last =
        |it: &Item| matches!(*it, Item::Pointer(Target::Last(node), _) if is_callees[node]);
    if shared.len() > MOST_SHARED
        || held.iter().any(is_last)
        || graph.nodes.iter().any(is_callees_slot)
    {
        return Err(Obstacle::NoShape);
    }
    let field = |(offset, &node)| Field {
        offset,
        size: word,
        item: Item::Pointer(Target::Node(node), Offset::Known(0)),
    };
    let fields = (0..).step_by(STRIDE as usize).zip(&shared).map(field).collect();
    let place = Place::Slot { frame: 0, align: Align(0), is_sealed: false };
    let mut local = graph.clone();
    local.roots =
        [&[Item::Pointer(Target::Node(graph.nodes.len()), Offset::Known(0))], &arguments[..]]
            .concat();
    local
        .nodes
        .push(Node { place, body: Body::Record { size: shared.len() as u64 * STRIDE, fields } });
    for node in &mut local.nodes {
        if let Place::Slot { frame, .. } = &mut node.place {
            *frame = 0;
        }
    }
    if local.sort().len() > graph.nodes.len() - reached.len() {
        return Err(Obstacle::LosesBlock);
    }
    Ok((local, Rest { graph, is_callees, shared }))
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
        for (&old, new) in self.shared.iter().zip(&now) {
            new.node().into_iter().for_each(|new| exit.nodes[new].place = graph.nodes[old].place);
        }
        for (node, _) in graph.nodes.iter_mut().zip(&self.is_callees).filter(|it| *it.1) {
            node.body = Body::Record { size: 0, fields: Vec::new() };
            node.place = Place::Slot { frame: 0, align: Align(0), is_sealed: false };
        }
        for item in graph.items_mut() {
            let index = self.shared.iter().position(|&it| Some(it) == item.node());
            if let (Some(index), Item::Pointer(target, offset)) = (index, *item) {
                *item = match (now[index].node(), target, offset) {
                    (Some(node), ..) => Item::Pointer(Target::Node(start + node), offset),
                    (None, _, Offset::Known(..MARGIN)) if now[index] != Item::Undefined => {
                        Item::Pointer(Target::Dead, offset)
                    }
                    (None, ..) => Item::Undefined,
                };
            }
        }
        exit.items_mut().for_each(|item| item.renumber(|node| start + node));
        graph.roots.extend(&exit.roots[1..]);
        graph.nodes.extend(exit.nodes);
        (graph.tag, graph.is_own_panic) = (exit.tag, exit.is_own_panic);
        let pair = |(ours, theirs): (Term, Item)| {
            if let Item::Number(theirs) = theirs { Some([ours, theirs]) } else { None }
        };
        (graph, kept(terms, numbers).into_iter().zip(then).filter_map(pair).collect())
    }
}
