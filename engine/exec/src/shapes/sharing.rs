//! Where nodes share their targets, a pointer is forgotten but for the kind of block that it leads to.

use membound_term::Terms;

use super::graph::*;
use crate::access::{Block, LoanId, Pool};
use crate::context::SharedWord;

/// Words through which two blocks point to the same one of their kind.
pub(super) fn shared_words(graph: &Graph) -> Vec<SharedWord> {
    let (mut seen, mut shared) = (Vec::new(), Vec::new());
    for node in &graph.nodes {
        let (Some(block), Body::Record { fields, .. }) = (node.block(), &node.body) else {
            continue;
        };
        for field in fields {
            if let Item::Pointer(Target::Node(to), Offset::Known(offset), _) = field.item
                && graph.nodes[to].block() == Some(block)
            {
                let word = SharedWord { block_size: block.size, at: field.offset, offset };
                shared.extend(seen.contains(&(word, to)).then_some(word));
                seen.push((word, to));
            }
        }
    }
    shared
}

fn into_pool(graph: &mut Graph, pool: Pool, offset: u64) -> Item {
    let index =
        graph.nodes.iter().position(|node| node.place == Place::Pool(pool)).unwrap_or_else(|| {
            graph
                .nodes
                .push(Node::new(Place::Pool(pool), Body::Record { size: 0, fields: Vec::new() }));
            graph.nodes.len() - 1
        });
    Item::pointer(Target::Node(index), offset)
}

/// The kind of block that it points to, and where. A pool has only the owners' pointers.
fn member(graph: &Graph, item: Item) -> Option<(Block, u64)> {
    let Item::Pointer(_, Offset::Known(offset), LoanId::OWNER) = item else { return None };
    let node = Some(&graph.nodes[item.node()?]).filter(|node| !node.loans.is_lent())?;
    Some((node.block()?, offset))
}

pub(super) fn forget_words(graph: &mut Graph, words: &[SharedWord], terms: &Terms, word_size: u32) {
    for index in 0..graph.nodes.len() {
        let Node { body: Body::Record { size, mut fields }, .. } = graph.nodes[index].clone()
        else {
            continue;
        };
        let Some(block) = graph.nodes[index].block() else { continue };
        for field in fields.iter_mut().filter(|field| field.size == word_size) {
            let Some(word) = words.iter().find(|it| (it.block_size, it.at) == (size, field.offset))
            else {
                continue;
            };
            let is_null = matches!(field.item, Item::Number(bits) if terms.is_zero(bits));
            if is_null || member(graph, field.item) == Some((block, word.offset)) {
                field.item = into_pool(graph, Pool { block, may_be_null: true }, word.offset);
            }
        }
        graph.nodes[index].body = Body::Record { size, fields };
    }
}

/// Otherwise each level of a recursion would hold on to one more node.
pub(super) fn forget_roots(graph: &mut Graph, roots: std::ops::Range<usize>) {
    for root in roots {
        if let Some((block, offset)) =
            member(graph, graph.roots[root]).filter(|it| graph.is_pooled(it.0))
        {
            graph.roots[root] = into_pool(graph, Pool { block, may_be_null: false }, offset);
        }
    }
}
