//! Guesses at which words of a block link it to others of its kind. A wrong one only folds less.

use membound_term::Terms;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::*;
use crate::access::Block;

/// A word is known by its kind of block and its offset in that.
#[derive(Default)]
pub(super) struct Links {
    /// Each with the offset that it points to.
    forward: FxHashMap<(Block, u64), u64>,
    backward: FxHashSet<(Block, u64)>,
}

/// A pointer from one block to another of its kind.
#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    word: (Block, u64),
    size: u32,
    to: usize,
    offset: u64,
}

impl Links {
    pub(super) fn offset_of(&self, block: Block, at: u64) -> Option<u64> {
        self.forward.get(&(block, at)).copied()
    }

    pub(super) fn is_backward(&self, block: Block, at: u64) -> bool {
        self.backward.contains(&(block, at))
    }

    pub(super) fn is_recursive(&self, block: Block) -> bool {
        self.forward.keys().any(|word| word.0 == block)
    }

    /// The graph's nodes are in the order of their allocation, as a tree's parent is older than its child.
    pub(super) fn learn(&mut self, graph: &Graph, terms: &Terms) {
        let edges = edges(graph);
        for edge in edges.iter().filter(|edge| edge.from < edge.to) {
            let is_reverse =
                |it: &&Edge| (it.from, it.to) == (edge.to, edge.from) && it.word != edge.word;
            for reverse in edges.iter().filter(is_reverse) {
                if self.forward.contains_key(&reverse.word) {
                    self.backward
                        .extend((!self.forward.contains_key(&edge.word)).then_some(edge.word));
                } else if !self.backward.contains(&edge.word) {
                    self.backward.insert(reverse.word);
                }
            }
        }
        let forward: Vec<&Edge> =
            edges.iter().filter(|it| !self.backward.contains(&it.word)).collect();
        for edge in &forward {
            let is_shared = forward.iter().filter(|it| it.to == edge.to).count() > 1;
            let is_data = |field: &Field| {
                let is_null = |bits| terms.is_zero(bits) && field.size == edge.size;
                field.offset == edge.word.1
                    && matches!(field.item, Item::Number(bits) if !is_null(bits))
            };
            let has_data = matches!(&graph.nodes[edge.to].body, Body::Record { fields, .. } if fields.iter().any(is_data));
            if !is_shared && !has_data {
                self.forward.entry(edge.word).or_insert(edge.offset);
            }
        }
    }
}

/// Those between single blocks.
fn edges(graph: &Graph) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (from, node) in graph.nodes.iter().enumerate() {
        let (Some(block), Body::Record { fields, .. }) = (node.block(), &node.body) else {
            continue;
        };
        for field in fields {
            if let Item::Pointer(Target::Node(to), Offset::Known(offset), _) = field.item
                && to != from
                && graph.nodes[to].block() == Some(block)
                && matches!(graph.nodes[to].body, Body::Record { .. })
            {
                edges.push(Edge {
                    from,
                    word: (block, field.offset),
                    size: field.size,
                    to,
                    offset,
                });
            }
        }
    }
    edges
}
