//! Folding the blocks that no variable points to into segments. Each is checked against the form that it
//! gets, so the graph keeps all of its heaps.

use std::rc::Rc;

use membound_ops::word_mask;
use membound_term::Terms;

use super::graph::*;
use super::links::Links;
use crate::access::{Block, COUNT_WIDTH, Form, LoanId, Word};
use crate::diagnosis::Obstacle;

const DEEPEST_NESTING: usize = 4;
const MOST_CHILDREN: usize = 4;
const LARGEST_NODE: u64 = 4096;

/// The segment that a node can be the first of.
#[derive(Clone)]
struct Piece {
    segment: Segment,
    members: Vec<usize>,
    /// The member that has the hole.
    last: usize,
}

struct Folder<'f> {
    graph: &'f Graph,
    links: &'f Links,
    terms: &'f mut Terms,
    /// The size of a pointer.
    word: u32,
    /// For each node, how many pointers lead to it, not counting those back from its children.
    references: Vec<usize>,
    /// Whether one of them is in a root, or is not to a known offset of the first node.
    is_pinned: Vec<bool>,
    pieces: Vec<Option<Option<Piece>>>,
}

pub(super) fn fold(
    graph: &mut Graph,
    links: &Links,
    terms: &mut Terms,
    word: u32,
) -> Result<(), Obstacle> {
    let count = graph.nodes.len();
    let (references, is_pinned, pieces) = (vec![0; count], vec![false; count], vec![None; count]);
    let mut folder = Folder { graph, links, terms, word, references, is_pinned, pieces };
    folder.count_references();
    let mut pieces: Vec<Piece> =
        (0..count).filter_map(|node| folder.outermost_piece(node)).collect();
    let rows: Vec<(usize, Owners, Vec<usize>)> =
        (0..count).filter_map(|node| folder.row(node).transpose()).collect::<Result<_, _>>()?;
    let in_rows: Vec<usize> = rows.iter().flat_map(|row| row.2.clone()).collect();
    pieces.retain(|piece| piece.members.iter().all(|member| !in_rows.contains(member)));
    for (node, row, members) in rows {
        graph.nodes[node].body = Body::Row(row);
        members
            .iter()
            .for_each(|&it| graph.nodes[it].body = Body::Record { size: 0, fields: Vec::new() });
    }
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.members.len()));
    let mut owners: Vec<Option<&Piece>> = vec![None; count];
    let was_segment =
        Vec::from_iter(graph.nodes.iter().map(|it| matches!(it.body, Body::Segment(_))));
    for piece in &pieces {
        if piece.members.iter().all(|&member| owners[member].is_none()) {
            for &member in &piece.members {
                owners[member] = Some(piece);
                graph.nodes[member].body = Body::Record { size: 0, fields: Vec::new() };
            }
            graph.nodes[piece.members[0]].body = Body::Segment(piece.segment.clone());
        }
    }
    let holders =
        graph.nodes.iter_mut().enumerate().flat_map(|(index, node)| {
            node.items_mut().into_iter().map(move |it| (Some(index), it))
        });
    for (holder, item) in holders.chain(graph.roots.iter_mut().map(|it| (None, it))) {
        let (Some(node), Item::Pointer(target, ..)) = (item.node(), item) else { continue };
        if in_rows.contains(&node) {
            return Err(Obstacle::NoShape);
        }
        let Some(piece) = owners[node] else { continue };
        let first = piece.members[0];
        let is_last = piece.segment.has_last()
            && node == piece.last
            && was_segment[node] == matches!(target, Target::Last(_));
        let is_from_hole = holder.is_some() && holder == piece.segment.hole.and_then(Item::node);
        *target = match *target == Target::Node(first) {
            is_first if is_last && (is_from_hole || !is_first) => Target::Last(first),
            true => Target::Node(first),
            false => return Err(Obstacle::NoShape),
        };
    }
    graph.sort();
    Ok(())
}

impl Folder<'_> {
    fn fields(&self, node: usize) -> &[Field] {
        if let Body::Record { fields, .. } = &self.graph.nodes[node].body { fields } else { &[] }
    }

    /// The pointers of a node, each with whether its word is meant to point back.
    fn pointers(&self, node: usize) -> Vec<(Item, bool)> {
        let block = self.graph.nodes[node].block();
        match &self.graph.nodes[node].body {
            Body::Segment(Segment { hole, back, outers, .. }) => hole
                .iter()
                .chain(outers)
                .map(|&it| (it, false))
                .chain(back.map(|it| (it, true)))
                .collect(),
            Body::Row(row) => row.loose.iter().map(|&it| (it, false)).collect(),
            _ => {
                let is_back = |at| block.is_some_and(|block| self.links.is_backward(block, at));
                self.fields(node).iter().map(|it| (it.item, is_back(it.offset))).collect()
            }
        }
    }

    /// Whether the pointer of `child` leads back to a node that links to it.
    fn is_to_parent(&self, child: usize, (pointer, is_back): (Item, bool)) -> bool {
        let Some(parent) = pointer.node().filter(|&it| is_back && it != child) else {
            return false;
        };
        let nodes = &self.graph.nodes;
        let is_at_hole = matches!(pointer, Item::Pointer(Target::Last(_), ..))
            == matches!(nodes[parent].body, Body::Segment(_));
        let links_down = |(it, is_back)| matches!((it, is_back), (Item::Pointer(Target::Node(to), ..), false) if to == child);
        is_at_hole
            && nodes[parent].block() == nodes[child].block()
            && self.pointers(parent).into_iter().any(links_down)
    }

    fn count_references(&mut self) {
        let mut all: Vec<(Item, bool)> =
            self.graph.roots.iter().map(|&root| (root, true)).collect();
        for (holder, node) in self.graph.nodes.iter().enumerate() {
            let others =
                self.pointers(holder).into_iter().filter(|&it| !self.is_to_parent(holder, it));
            all.extend(others.map(|(item, _)| {
                (
                    item,
                    !matches!((node.place, &node.body), (Place::Heap(..), _) | (_, Body::Row(_))),
                )
            }));
        }
        for (item, is_root) in all {
            let Some(node) = item.node() else { continue };
            self.references[node] += 1;
            self.is_pinned[node] |=
                is_root || !matches!(item, Item::Pointer(Target::Node(_), Offset::Known(_), _));
        }
    }

    /// With its loose pointers folded into its form, and the nodes that are gone thereby.
    fn row(&mut self, node: usize) -> Result<Option<(usize, Owners, Vec<usize>)>, Obstacle> {
        let Body::Row(row) = &self.graph.nodes[node].body else { return Ok(None) };
        let (mut row, mut members) = (row.clone(), Vec::new());
        for pointer in std::mem::take(&mut row.loose) {
            let owned = self.owned(pointer).filter(|it| self.may_nest(&it.0.segment));
            let (Piece { segment: Segment { form, .. }, members: own, .. }, offset) =
                owned.ok_or(Obstacle::HidesPointer)?;
            let form = Form::pointer(form, offset);
            let joined =
                row.form.as_ref().map_or(Some(form.clone()), |it| it.join(&form, self.word));
            row.form = Some(Rc::new(joined.ok_or(Obstacle::NoShape)?));
            members.extend(own);
        }
        Ok(Some((node, row, members)))
    }

    fn outermost_piece(&mut self, node: usize) -> Option<Piece> {
        let is_loose = !self.is_pinned[node] && self.references[node] <= 1;
        let is_folded = matches!(self.graph.nodes[node].body, Body::Segment(_));
        let is_recursive = self.links.is_recursive(self.graph.nodes[node].block()?);
        (is_folded || is_loose && is_recursive).then(|| self.piece(node))?
    }

    /// That of the node which only this pointer leads to, and the offset in it.
    fn owned(&mut self, pointer: Item) -> Option<(Piece, u64)> {
        let Item::Pointer(Target::Node(node), Offset::Known(offset), _) = pointer else {
            return None;
        };
        let is_owned = !self.is_pinned[node] && self.references[node] == 1;
        Some((is_owned.then(|| self.piece(node))??, offset))
    }

    fn piece(&mut self, node: usize) -> Option<Piece> {
        if self.pieces[node].is_none() {
            self.pieces[node] = Some(None);
            self.pieces[node] = Some(match &self.graph.nodes[node].body {
                Body::Segment(segment) => Some(self.extended(node, segment)),
                _ if !self.graph.nodes[node].loans.is_plain() => None,
                _ => self.graph.nodes[node]
                    .block()
                    .and_then(|block| self.piece_of_record(node, block)),
            });
        }
        self.pieces[node].clone().flatten()
    }

    /// With what is in its hole, if that fits.
    fn extended(&mut self, node: usize, segment: &Segment) -> Piece {
        let alone = Piece { segment: segment.clone(), members: vec![node], last: node };
        let to_last =
            |it: &&Item| matches!(it, Item::Pointer(Target::Last(last), ..) if *last == node);
        let all: Vec<Item> =
            self.graph.nodes.iter().flat_map(Node::items).chain(self.graph.roots.clone()).collect();
        let child = segment.hole.and_then(|hole| self.owned(hole)).filter(|&(_, offset)| {
            all.iter().filter(to_last).count() <= 1
                && segment.form.links().all(|link| link.1 == offset)
        });
        let open = Piece { segment: Segment { hole: None, ..segment.clone() }, ..alone.clone() };
        child.and_then(|(child, _)| self.adopt(open, child, Target::Last(node))).unwrap_or(alone)
    }

    /// One of the links of `parent`, at the node `from`, leads to the child.
    fn adopt(&mut self, mut parent: Piece, child: Piece, from: Target) -> Option<Piece> {
        let (ours, theirs) = (&mut parent.segment, child.segment);
        let back = ours.form.back().map(|offset| Item::pointer(from, offset));
        // Two pointers that dangle look alike, though they may have had different blocks.
        let dangles = |it: &Item| matches!(it, Item::Pointer(Target::Dead, ..));
        if theirs.back != back
            || theirs.outers != ours.outers
            || ours.outers.iter().any(dangles)
            || ours.hole.and(theirs.hole).is_some()
        {
            return None;
        }
        ours.form = Rc::new(ours.form.join(&theirs.form, self.word)?);
        ours.count = self.terms.add(ours.count, theirs.count);
        if theirs.hole.is_some() {
            (ours.hole, parent.last) = (theirs.hole, child.last);
        }
        parent.members.extend(child.members);
        Some(parent)
    }

    /// Tries as many children of its own kind as can be for further nodes, and the rest as owned.
    fn piece_of_record(&mut self, node: usize, block: Block) -> Option<Piece> {
        let is_child = |field: &&Field| {
            let is_alike =
                field.item.node().is_some_and(|it| self.graph.nodes[it].block() == Some(block));
            is_alike && self.links.offset_of(block, field.offset).is_some()
        };
        let children: Vec<u64> =
            self.fields(node).iter().filter(is_child).map(|it| it.offset).collect();
        if children.len() > MOST_CHILDREN || block.size > LARGEST_NODE {
            return None;
        }
        let mut subsets: Vec<u32> = (0..1 << children.len()).collect();
        subsets.sort_by_key(|it| it.count_zeros());
        subsets.into_iter().find_map(|subset| {
            let chosen = children.iter().enumerate().filter(|it| subset >> it.0 & 1 == 1);
            self.assemble(node, block, &Vec::from_iter(chosen.map(|it| *it.1)))
        })
    }

    /// The offset of the word that points back, and the offset in a node that such a word points to.
    fn back_word(&self, node: usize, block: Block) -> Option<(u64, u64)> {
        let known = |item: Item| {
            if let Item::Pointer(_, Offset::Known(at), _) = item { Some(at) } else { None }
        };
        let own = self.fields(node).iter().filter(|it| self.links.is_backward(block, it.offset));
        own.filter(|field| field.size == self.word).find_map(|field| {
            let of_child = |child: usize| {
                let back = match &self.graph.nodes[child].body {
                    Body::Segment(segment) => segment.back,
                    _ => self
                        .fields(child)
                        .iter()
                        .find(|it| it.offset == field.offset)
                        .map(|it| it.item),
                };
                back.filter(|&it| it.node() == Some(node) && self.is_to_parent(child, (it, true)))
            };
            let up = Some(field.item).filter(|&it| self.is_to_parent(node, (it, true)));
            let down =
                || self.fields(node).iter().filter_map(|it| it.item.node()).find_map(of_child);
            Some((field.offset, known(up.or_else(down)?)?))
        })
    }

    fn assemble(&mut self, node: usize, block: Block, further: &[u64]) -> Option<Piece> {
        let (word, back_word) = (u64::from(self.word), self.back_word(node, block));
        let mut words = vec![Word::UNDEFINED; block.size.div_ceil(word) as usize];
        let (mut hole, mut back, mut outers) = (None, None, Vec::new());
        let (mut members, mut children) = (vec![node], Vec::new());
        for field @ Field { offset, item, .. } in self.fields(node).to_vec() {
            let (link, is_back) =
                (self.links.offset_of(block, offset), back_word.filter(|it| it.0 == offset));
            if is_back.is_none() && !matches!(item, Item::Pointer(..)) {
                self.add_data(&mut words, field);
                continue;
            }
            let place = words.get_mut((offset / word) as usize).filter(|_| offset % word == 0)?;
            *place = match (is_back, self.owned(item), link, item) {
                (Some((_, offset)), ..) => {
                    back = Some(item);
                    Word::Back(offset)
                }
                (_, Some((child, at)), ..) if further.contains(&offset) => {
                    children.push(child);
                    Word::Link(at)
                }
                (_, Some((owned, offset)), ..) if self.may_nest(&owned.segment) => {
                    members.extend(owned.members);
                    Word::Owned { offset, may_be_null: false, form: owned.segment.form }
                }
                _ if item
                    .node()
                    .is_some_and(|it| matches!(self.graph.nodes[it].place, Place::Pool(_))) =>
                {
                    outers.push(item);
                    Word::Outer
                }
                (_, _, Some(offset), _) => {
                    hole.replace(item).is_none().then_some(Word::Link(offset))?
                }
                (.., Item::Pointer(Target::Global(id), Offset::Known(offset), LoanId::OWNER)) => {
                    Word::Global(id, offset)
                }
                // Each node may have had another block.
                (.., Item::Pointer(Target::Dead, ..)) => Word::UNDEFINED,
                // What only this node points to may yet become its own.
                _ if item.node().is_some_and(|it| self.is_only_held_by(it, node)) => return None,
                _ => {
                    outers.push(item);
                    Word::Outer
                }
            };
        }
        let (form, count) = (Rc::new(Form::new(block, words)), self.terms.constant(COUNT_WIDTH, 1));
        let alone =
            Piece { segment: Segment { form, count, hole, back, outers }, members, last: node };
        children
            .into_iter()
            .try_fold(alone, |piece, child| self.adopt(piece, child, Target::Node(node)))
    }

    fn is_only_held_by(&self, target: usize, holder: usize) -> bool {
        let is_block = |node: &Node| matches!(node.place, Place::Heap(..));
        let mut others =
            self.graph.nodes.iter().enumerate().filter(|it| it.0 != holder && is_block(it.1));
        is_block(&self.graph.nodes[target])
            && others.all(|(_, other)| other.items().iter().all(|it| it.node() != Some(target)))
    }

    fn may_nest(&self, segment: &Segment) -> bool {
        let is_null = |item| matches!(item, Item::Number(bits) if self.terms.is_zero(bits));
        segment.hole.is_none()
            && segment.outers.is_empty()
            && segment.back.is_none_or(is_null)
            && segment.form.depth() < DEEPEST_NESTING
    }

    fn add_data(&self, words: &mut [Word], Field { offset, size, item }: Field) {
        let Item::Number(bits) = item else { return };
        let known = self.terms.known_bits(bits);
        for byte in 0..u64::from(size) {
            let (at, word) = (offset + byte, u64::from(self.word));
            let of = |mask: u128| {
                (mask.checked_shr(byte as u32 * 8).unwrap_or(0) as u64 & word_mask(8))
                    << (at % word * 8)
            };
            if let Some(Word::Data { defined, zeros, ones }) = words.get_mut((at / word) as usize) {
                *defined |= word_mask(8) << (at % word * 8);
                (*zeros, *ones) = (*zeros | of(known.0), *ones | of(known.1));
            }
        }
    }
}
