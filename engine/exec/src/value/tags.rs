//! Tags, which tell apart pointers into one object that have different rights to it.
//!
//! A tag is a number beside the provenance, never a part of a term. Where pointers with different
//! tags merge, a new tag stands for the choice. So tags change nothing that the solver sees, unless
//! two accesses may be in conflict.

use std::rc::Rc;

use membound_term::Cond;
use rustc_hash::FxHashSet;

use super::arena::Arena;

/// So many tags are made before the unused ones are dropped, and four more for each that was used.
const BETWEEN_COLLECTIONS: usize = 1 << 19;

/// Later ones are larger, so a tag also names the moment of its birth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(u32);

impl Tag {
    /// Of the pointer that an allocation returns, and of integers.
    pub const ROOT: Tag = Tag(0);
    /// It may be any tag of its object, and gets the benefit of the doubt.
    pub const UNKNOWN: Tag = Tag(1);
    /// Of a pointer that was an integer: at each use, any tag that has been exposed by then.
    pub const EXPOSED: Tag = Tag(2);

    /// The first moment at which it exists.
    pub fn next(self) -> Tag {
        Tag(self.0 + 1)
    }
}

/// What a derived pointer may do, and what it forbids others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rights {
    pub is_read_only: bool,
    /// A write through a pointer that is not derived from it invalidates it.
    pub is_exclusive: bool,
    /// It is the parameter of a call in progress.
    pub is_protected: bool,
    /// It still counts once it is no longer protected.
    pub is_lasting: bool,
    /// Some bytes are in an `UnsafeCell`.
    pub has_cells: bool,
}

pub type Arms = Rc<[(Cond, Tag)]>;

pub enum Origin {
    Root,
    Unknown,
    Derived(Tag, Rights),
    /// The first whose condition holds, or else the last.
    Choice(Arms),
    /// Whichever suits the program, among those whose conditions hold.
    AnyOf(Arms),
}

/// What may be among a tag and its ancestors.
#[derive(Clone, Copy, Default)]
pub struct Lineage {
    pub may_be_read_only: bool,
    /// In every run, and for as long as the tag exists.
    pub is_frozen: bool,
    /// A mutable reference to an `UnsafeCell`.
    pub may_have_cells: bool,
    pub may_be_uncertain: bool,
    /// An [`Origin::AnyOf`].
    pub may_have_alternatives: bool,
}

#[derive(Clone, Copy)]
enum Kind {
    Fixed,
    Derived(Rights),
    Choice(u32),
    AnyOf(u32),
}

#[derive(Clone, Copy)]
struct Node {
    /// Of a choice, the nearest tag that all of its arms descend from.
    parent: Tag,
    /// An ancestor up to the nearest choice, spaced so that climbing takes logarithmic time.
    jump: Tag,
    /// Below that choice.
    depth: u32,
    kind: Kind,
    lineage: Lineage,
}

pub struct Tags {
    nodes: Arena<Node>,
    /// Each with the oldest tag that lies between one of the arms and their common ancestor.
    arms: Vec<(Arms, Tag)>,
    /// Only the current state and its thread can have the tags from this on.
    unshared: Tag,
    /// How many tags there are when those are next collected.
    due: usize,
}

impl Default for Tags {
    fn default() -> Tags {
        let fixed = |jump: Tag| {
            let lineage = Lineage { may_be_uncertain: jump != Tag::ROOT, ..Lineage::default() };
            Node { parent: Tag::ROOT, jump, depth: 0, kind: Kind::Fixed, lineage }
        };
        let mut nodes = Arena::default();
        [Tag::ROOT, Tag::UNKNOWN, Tag::EXPOSED].into_iter().for_each(|tag| nodes.push(fixed(tag)));
        Tags { nodes, arms: Vec::new(), unshared: Tag::EXPOSED.next(), due: BETWEEN_COLLECTIONS }
    }
}

impl Tags {
    #[inline]
    fn node(&self, tag: Tag) -> &Node {
        self.nodes.get(tag.0 as usize)
    }

    /// The tag that is born next.
    #[inline]
    pub fn now(&self) -> Tag {
        Tag(self.nodes.len().try_into().expect("a pass is given up before the tags run out"))
    }

    /// The tags so far may be in places that [`Tags::collect`] is not told of.
    #[inline]
    pub fn share(&mut self) {
        self.unshared = self.now();
    }

    #[inline(always)]
    pub fn is_collection_due(&self) -> bool {
        self.nodes.len() >= self.due
    }

    pub fn are_running_out(&self) -> bool {
        self.nodes.len() > u32::MAX as usize / 8 * 7
    }

    /// Drops unshared tags that are neither `used` nor ancestors of those. Using one after that is a
    /// panic.
    pub fn collect(&mut self, mut used: Vec<Tag>) {
        let (count, mut kept) = (used.len(), FxHashSet::default());
        while let Some(tag) = used.pop() {
            if tag >= self.unshared && kept.insert(tag) {
                match self.origin(tag) {
                    Origin::Derived(parent, _) => used.push(parent),
                    Origin::Choice(arms) | Origin::AnyOf(arms) => {
                        used.extend(arms.iter().map(|arm| arm.1))
                    }
                    Origin::Root | Origin::Unknown => {}
                }
            }
        }
        self.nodes.keep_only(self.unshared.0 as usize, kept.iter().map(|tag| tag.0 as usize));
        self.due = self.nodes.len() + BETWEEN_COLLECTIONS + 4 * (count + kept.len());
    }

    /// Using one of them after that is a panic.
    pub(super) fn forget_from(&mut self, first: Tag) {
        self.nodes.keep_only(first.0 as usize, std::iter::empty());
        self.share();
        self.due = self.nodes.len() + BETWEEN_COLLECTIONS;
    }

    pub fn exists(&self, tag: Tag) -> bool {
        self.nodes.has(tag.0 as usize)
    }

    #[inline]
    pub fn lineage(&self, tag: Tag) -> Lineage {
        self.node(tag).lineage
    }

    pub fn origin(&self, tag: Tag) -> Origin {
        match self.node(tag).kind {
            Kind::Fixed if tag == Tag::ROOT => Origin::Root,
            Kind::Fixed => Origin::Unknown,
            Kind::Derived(rights) => Origin::Derived(self.node(tag).parent, rights),
            Kind::Choice(index) => Origin::Choice(self.arms[index as usize].0.clone()),
            Kind::AnyOf(index) => Origin::AnyOf(self.arms[index as usize].0.clone()),
        }
    }

    #[inline]
    pub fn derive(&mut self, parent: Tag, rights: Rights) -> Tag {
        let (tag, parent) = (self.now(), self.effective(parent));
        let Node { jump: near, depth, mut lineage, .. } = *self.node(parent);
        let (middle, far) = (self.node(near).depth, self.node(near).jump);
        let jump = if depth - middle == middle - self.node(far).depth { far } else { parent };
        lineage.may_be_read_only |= rights.is_read_only;
        lineage.is_frozen |= rights.is_read_only && rights.is_lasting && !rights.has_cells;
        lineage.may_have_cells |= rights.has_cells && !rights.is_read_only;
        self.nodes.push(Node {
            parent,
            jump,
            depth: depth + 1,
            kind: Kind::Derived(rights),
            lineage,
        });
        tag
    }

    #[inline]
    pub fn set_protected(&mut self, tag: Tag, is_protected: bool) {
        if let Kind::Derived(rights) = &mut self.nodes.get_mut(tag.0 as usize).kind {
            rights.is_protected = is_protected;
        }
    }

    /// The nearest among the tag and its ancestors that still counts.
    #[inline]
    pub fn effective(&self, mut tag: Tag) -> Tag {
        while let &Node { kind: Kind::Derived(rights), parent, .. } = self.node(tag)
            && !rights.is_protected
            && !rights.is_lasting
        {
            tag = parent;
        }
        tag
    }

    pub fn choice(&mut self, arms: impl Iterator<Item = (Cond, Tag)> + Clone) -> Tag {
        self.combine(arms, Kind::Choice)
    }

    /// One of the conditions must hold.
    pub fn any_of(&mut self, arms: impl Iterator<Item = (Cond, Tag)> + Clone) -> Tag {
        self.combine(arms, Kind::AnyOf)
    }

    fn combine(
        &mut self,
        arms: impl Iterator<Item = (Cond, Tag)> + Clone,
        kind: fn(u32) -> Kind,
    ) -> Tag {
        let arms = arms.map(|(when, tag)| (when, self.effective(tag)));
        let first = arms.clone().next().map_or(Tag::ROOT, |(_, tag)| tag);
        if arms.clone().all(|(_, tag)| tag == first) {
            return first;
        }
        let (arms, kind): (Arms, Kind) = (arms.collect(), kind(self.arms.len() as u32));
        let parent = arms.iter().fold(first, |common, arm| self.common_ancestor(common, arm.1));
        let oldest =
            arms.iter().map(|arm| self.oldest_below(arm.1, parent)).min().unwrap_or(parent);
        let any = |test: fn(Lineage) -> bool| arms.iter().any(|arm| test(self.lineage(arm.1)));
        let lineage = Lineage {
            may_be_read_only: any(|it| it.may_be_read_only),
            is_frozen: !any(|it| !it.is_frozen),
            may_have_cells: any(|it| it.may_have_cells),
            may_be_uncertain: any(|it| it.may_be_uncertain) || matches!(kind, Kind::AnyOf(_)),
            may_have_alternatives: any(|it| it.may_have_alternatives)
                || matches!(kind, Kind::AnyOf(_)),
        };
        let tag = self.now();
        self.arms.push((arms, oldest));
        self.nodes.push(Node { parent, jump: tag, depth: 0, kind, lineage });
        tag
    }

    fn oldest_arm(&self, tag: Tag) -> Tag {
        match self.node(tag).kind {
            Kind::Choice(index) | Kind::AnyOf(index) => self.arms[index as usize].1,
            Kind::Fixed | Kind::Derived(_) => tag,
        }
    }

    fn oldest_below(&self, mut tag: Tag, ancestor: Tag) -> Tag {
        let mut oldest = self.now();
        while tag != ancestor {
            oldest = oldest.min(self.oldest_arm(tag));
            tag = self.step(tag, ancestor.next());
        }
        oldest
    }

    /// A step up that passes no choice, and no tag from before the moment.
    #[inline]
    fn step(&self, tag: Tag, moment: Tag) -> Tag {
        let Node { parent, jump, .. } = *self.node(tag);
        if jump >= moment && jump != tag { jump } else { parent }
    }

    /// Whether the tag is that ancestor or descends from it, in every run. False leaves it open.
    #[inline]
    pub fn is_within(&self, mut tag: Tag, ancestor: Tag) -> bool {
        while tag > ancestor {
            tag = self.step(tag, ancestor);
        }
        tag == ancestor
    }

    pub fn common_ancestor(&self, mut a: Tag, mut b: Tag) -> Tag {
        while a != b {
            (a, b) = (self.step(a.max(b), a.min(b)), a.min(b));
        }
        a
    }

    /// The nearest among the tag and its ancestors that existed at the moment and still counts. None
    /// if that differs between runs.
    #[inline]
    pub fn as_of(&self, mut tag: Tag, moment: Tag) -> Option<Tag> {
        while tag >= moment && tag != Tag::ROOT {
            (self.oldest_arm(tag) >= moment).then_some(())?;
            tag = self.step(tag, moment);
        }
        Some(self.effective(tag))
    }

    /// Whether an access through `other` at that moment was foreign to nothing that the tag descends
    /// from. False leaves it open.
    #[inline]
    pub fn is_unaffected(&self, tag: Tag, other: Tag, moment: Tag) -> bool {
        self.as_of(tag, moment).is_some_and(|oldest| self.is_within(other, oldest))
    }
}
