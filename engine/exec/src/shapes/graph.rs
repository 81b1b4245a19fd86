//! A state as a graph, in which objects have no identity and numbers can be replaced.

use std::rc::Rc;

use membound_ir::Align;
use membound_ir::protocol::Allocator;
use membound_term::{Term, Terms};

use crate::access::{self, Block, Form, LoanId, Loans, Pool};
use crate::value::ObjectId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Graph {
    /// The statics that have been written are roots too.
    pub(super) roots: Vec<Item>,
    pub(super) nodes: Vec<Node>,
    pub(super) is_own_panic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub(super) place: Place,
    pub(super) body: Body,
    pub(super) loans: Loans,
    /// Where the spare capacity of a C++ vector starts.
    pub(super) spare_from: Option<Term>,
    /// It is a variable whose value was given up.
    pub(super) is_vacated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// Frames count from 1. Those of a recursive function's callers are all 0.
    Slot {
        frame: usize,
        align: Align,
        is_sealed: bool,
    },
    Static(ObjectId),
    Heap(Allocator, Align),
    Pool(Pool),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Body {
    /// What no field covers is undefined.
    Record {
        size: u64,
        fields: Vec<Field>,
    },
    /// Bytes with no pointer among them, of which the first are initialized.
    Buffer {
        size: Term,
        defined: Term,
    },
    Row(Owners),
    Segment(Segment),
}

/// The fields are those of [`crate::access::Segment`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Segment {
    pub(super) form: Rc<Form>,
    pub(super) count: Term,
    pub(super) hole: Option<Item>,
    pub(super) back: Option<Item>,
    pub(super) outers: Vec<Item>,
}

impl Segment {
    pub(super) fn has_last(&self) -> bool {
        self.hole.is_some() && self.back.is_some()
    }

    pub(super) fn for_gate(&self) -> access::Segment<Item> {
        access::Segment::new(
            self.form.clone(),
            self.count,
            [self.hole, self.back],
            self.outers.clone(),
        )
    }
}

/// A buffer whose words from `first` up to `past` each point to a block of their own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Owners {
    pub(super) size: Term,
    pub(super) first: Term,
    pub(super) past: Term,
    /// Its one word is a [`crate::access::Word::Owned`], which is what those hold.
    pub(super) form: Option<Rc<Form>>,
    /// Those of them that have yet to be folded into the form.
    pub(super) loose: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Field {
    pub(super) offset: u64,
    pub(super) size: u32,
    pub(super) item: Item,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Item {
    /// It stands for anything, as whatever depends on it fails.
    Undefined,
    /// The same, for a register of this width.
    Poison(u32),
    Number(Term),
    Pointer(Target, Offset, LoanId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Target {
    /// For a segment, its first node.
    Node(usize),
    Last(usize),
    Global(ObjectId),
    Dead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Offset {
    Known(u64),
    Open(Term),
}

/// What a number is for, which decides what is guessed about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// In a register or in the node of this index.
    Held(Option<usize>),
    /// A size, or an offset in a buffer.
    Bytes,
    /// Of the segment of this index.
    Count(usize),
}

impl Item {
    /// With the owner's loan.
    pub(super) fn pointer(target: Target, offset: u64) -> Item {
        Item::Pointer(target, Offset::Known(offset), LoanId::OWNER)
    }

    pub(super) fn loan(self) -> LoanId {
        if let Item::Pointer(.., loan) = self { loan } else { LoanId::OWNER }
    }

    pub(super) fn change_loan(&mut self, new: impl Fn(LoanId) -> LoanId) {
        if let Item::Pointer(.., loan) = self {
            *loan = new(*loan);
        }
    }

    pub(super) fn node(self) -> Option<usize> {
        match self {
            Item::Pointer(Target::Node(node) | Target::Last(node), ..) => Some(node),
            _ => None,
        }
    }

    pub(super) fn renumber(&mut self, new: impl Fn(usize) -> usize) {
        if let Item::Pointer(Target::Node(node) | Target::Last(node), ..) = self {
            *node = new(*node);
        }
    }

    fn number(&mut self, holder: Option<usize>) -> Option<(Role, &mut Term)> {
        match self {
            Item::Number(term) => Some((Role::Held(holder), term)),
            Item::Pointer(_, Offset::Open(term), _) => Some((Role::Bytes, term)),
            _ => None,
        }
    }
}

impl Node {
    pub(super) fn new(place: Place, body: Body) -> Node {
        Node { place, body, loans: Loans::default(), spare_from: None, is_vacated: false }
    }

    pub(super) fn items(&self) -> Vec<Item> {
        self.clone().items_mut().into_iter().map(|item| *item).collect()
    }

    pub(super) fn items_mut(&mut self) -> Vec<&mut Item> {
        match &mut self.body {
            Body::Record { fields, .. } => fields.iter_mut().map(|field| &mut field.item).collect(),
            Body::Buffer { .. } => Vec::new(),
            Body::Row(row) => row.loose.iter_mut().collect(),
            Body::Segment(Segment { hole, back, outers, .. }) => {
                hole.iter_mut().chain(back).chain(outers).collect()
            }
        }
    }

    /// Present if it is, or could be, in a segment.
    pub(super) fn block(&self) -> Option<Block> {
        match (self.place, &self.body) {
            _ if self.spare_from.is_some() => None,
            (Place::Heap(allocator, align), &Body::Record { size, .. }) => {
                Some(Block { size, align, allocator })
            }
            (_, Body::Segment(segment)) => Some(segment.form.block()),
            _ => None,
        }
    }
}

impl Graph {
    pub(super) fn items_mut(&mut self) -> impl Iterator<Item = &mut Item> {
        self.roots.iter_mut().chain(self.nodes.iter_mut().flat_map(Node::items_mut))
    }

    pub(super) fn is_pooled(&self, block: Block) -> bool {
        self.nodes.iter().any(|node| matches!(node.place, Place::Pool(pool) if pool.block == block))
    }

    pub(super) fn has_pool(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.place, Place::Pool(_)))
    }

    pub(super) fn statics(&self) -> Vec<usize> {
        let id = |node: &usize| {
            if let Place::Static(id) = self.nodes[*node].place { Some(id) } else { None }
        };
        let mut statics: Vec<usize> = (0..self.nodes.len()).filter(|it| id(it).is_some()).collect();
        statics.sort_by_key(id);
        statics
    }

    /// In the order of a depth-first search, which equal graphs agree on.
    pub(super) fn reached_from(&self, starts: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let (mut order, mut pending) = (Vec::new(), Vec::from_iter(starts));
        pending.reverse();
        while let Some(node) = pending.pop() {
            if !order.contains(&node) {
                order.push(node);
                pending.extend(self.nodes[node].items().into_iter().rev().filter_map(Item::node));
            }
        }
        order
    }

    /// Numbers the nodes in that order, and returns those that no root leads to.
    pub(super) fn sort(&mut self) -> Vec<Node> {
        let order =
            self.reached_from(self.roots.iter().filter_map(|it| it.node()).chain(self.statics()));
        let mut nodes: Vec<Option<Node>> = self.nodes.drain(..).map(Some).collect();
        self.nodes = order.iter().filter_map(|&old| nodes[old].take()).collect();
        let new = |old| order.iter().position(|&it| it == old).expect("it is reached");
        self.items_mut().for_each(|item| item.renumber(new));
        self.reduce_loans(|_| false);
        nodes.into_iter().flatten().collect()
    }

    /// Sizes and counts come last, so that equations give them in terms of the program's own numbers.
    pub(super) fn numbers_mut(&mut self) -> Vec<(Role, &mut Term)> {
        let mut numbers: Vec<_> = self.roots.iter_mut().filter_map(|it| it.number(None)).collect();
        let mut last = Vec::new();
        for (index, node) in self.nodes.iter_mut().enumerate() {
            last.extend(node.spare_from.as_mut().map(|it| (Role::Bytes, it)));
            match &mut node.body {
                Body::Record { fields, .. } => {
                    numbers.extend(fields.iter_mut().filter_map(|it| it.item.number(Some(index))))
                }
                Body::Buffer { size, defined } => {
                    last.extend([size, defined].map(|it| (Role::Bytes, it)))
                }
                Body::Row(Owners { size, first, past, form: _, loose: _ }) => {
                    last.extend([size, first, past].map(|it| (Role::Bytes, it)))
                }
                Body::Segment(Segment { count, hole, back, outers, form: _ }) => {
                    let items = hole.iter_mut().chain(back).chain(outers);
                    numbers.extend(items.filter_map(|it| it.number(Some(index))));
                    last.push((Role::Count(index), count));
                }
            }
        }
        numbers.extend(last);
        numbers
    }

    pub(super) fn numbers(&self) -> Vec<(Role, Term)> {
        self.clone().numbers_mut().into_iter().map(|(role, term)| (role, *term)).collect()
    }

    pub(super) fn with_numbers(&self, values: &[Term]) -> Graph {
        let mut graph = self.clone();
        graph.numbers_mut().into_iter().zip(values).for_each(|((_, term), &value)| *term = value);
        graph
    }

    fn forms_mut(&mut self) -> impl Iterator<Item = &mut Rc<Form>> {
        self.nodes.iter_mut().filter_map(|node| match &mut node.body {
            Body::Segment(segment) => Some(&mut segment.form),
            Body::Row(row) => row.form.as_mut(),
            _ => None,
        })
    }

    /// All but the numbers, the forms and the limits of loans.
    pub(super) fn outline(&self, terms: &mut Terms) -> Graph {
        let mut outline = self.clone();
        for (_, number) in outline.numbers_mut() {
            *number = terms.constant(terms.width(*number), 0);
        }
        for form in outline.forms_mut() {
            *form = Rc::new(Form::new(form.block(), Vec::new()));
        }
        outline.nodes.iter_mut().for_each(|node| node.loans.keep_outline());
        outline
    }

    /// With forms and loans that cover those of the `other` too, which has the same outline.
    pub(super) fn join(&self, other: &Graph, word_size: u32) -> Option<Graph> {
        let (mut joined, mut other) = (self.clone(), other.clone());
        for (ours, theirs) in joined.forms_mut().zip(other.forms_mut()) {
            *ours = Rc::new(ours.join(theirs, word_size)?);
        }
        for (ours, theirs) in joined.nodes.iter_mut().zip(&mut other.nodes) {
            ours.loans.join(&mut theirs.loans);
        }
        Some(joined)
    }
}
