//! Records of accesses to one object, filed by their bytes.
//!
//! Each has the runs in which it happened, so those of merged states are the union of theirs.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use membound_term::Term;

/// A mark is filed on the smallest page that has all of its bytes. States share pages. The smallest
/// have 32 bytes, and those of each further level 8 times as many.
const FIRST_SHIFT: u32 = 5;
const LEVEL_SHIFT: u32 = 3;

/// A level, and which of its pages.
type Page = (u32, u64);

/// Some bytes of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// It lies between these in every run.
    pub low: u64,
    pub high: u64,
    /// Its start and end, unless those are `low` and `high`.
    pub edges: Option<(Term, Term)>,
}

impl Span {
    pub const ALL: Span = Span::known(0, u64::MAX);

    #[inline]
    pub const fn known(low: u64, high: u64) -> Span {
        Span { low, high, edges: None }
    }

    #[inline]
    pub fn may_meet(&self, other: &Span) -> bool {
        self.low.max(other.low) < self.high.min(other.high)
    }

    /// False leaves it open.
    #[inline]
    pub fn covers(&self, other: &Span) -> bool {
        match self.edges {
            None => self.low <= other.low && other.high <= self.high,
            edges => edges == other.edges,
        }
    }

    #[inline]
    fn widen(&mut self, other: Span) {
        (self.low, self.high) = (self.low.min(other.low), self.high.max(other.high));
    }

    #[inline]
    fn last(&self) -> u64 {
        self.high.saturating_sub(1).max(self.low)
    }

    #[inline]
    fn pages(&self, level: u32) -> RangeInclusive<Page> {
        let page = |byte: u64| (level, byte.unbounded_shr(FIRST_SHIFT + level * LEVEL_SHIFT));
        page(self.low)..=page(self.last())
    }

    #[inline]
    fn page(&self) -> Page {
        let differing = u64::BITS - (self.low ^ self.last()).leading_zeros();
        *self.pages(differing.saturating_sub(FIRST_SHIFT).div_ceil(LEVEL_SHIFT)).start()
    }
}

/// What a new mark means for an earlier one.
pub enum Fate {
    Stays,
    /// The new one says all that matters of the bytes that they share.
    Yields,
    /// They differ only in their bytes, and can be one.
    Joins,
}

pub trait Filed: Copy {
    fn span(&self) -> Span;
    fn span_mut(&mut self) -> &mut Span;
    /// Its place among all of its kind in a pass.
    fn order(&self) -> u64;
}

#[derive(Clone)]
pub struct Marks<M> {
    /// The first pages of all levels, as one. Each page is in order.
    first: Vec<M>,
    others: BTreeMap<Page, Rc<Vec<M>>>,
    /// How many levels those have.
    levels: u32,
}

impl<M> Default for Marks<M> {
    fn default() -> Marks<M> {
        Marks { first: Vec::new(), others: BTreeMap::new(), levels: 0 }
    }
}

impl<M: Filed> Marks<M> {
    /// Those that may have a byte of the span.
    #[inline]
    pub fn at(&self, span: Span) -> impl Iterator<Item = &M> {
        let pages = (0..self.levels).flat_map(move |level| self.others.range(span.pages(level)));
        let near = self.first.iter().chain(pages.flat_map(|(_, marks)| marks.iter()));
        near.filter(move |mark| mark.span().may_meet(&span))
    }

    /// Those that are filed where one of the span would be.
    #[inline]
    pub fn beside(&self, span: Span) -> &[M] {
        match span.page() {
            (_, 0) => &self.first,
            page => self.others.get(&page).map_or(&[], |marks| marks),
        }
    }

    /// `fate` is asked about each earlier mark on the same page that it may meet or adjoin.
    #[inline]
    pub fn add(&mut self, mut mark: M, fate: impl Fn(&M) -> Fate) {
        let span = mark.span();
        let marks = match span.page() {
            (_, 0) => &mut self.first,
            page => {
                self.levels = self.levels.max(page.0 + 1);
                Rc::make_mut(self.others.entry(page).or_default())
            }
        };
        marks.retain_mut(|earlier| {
            let old = earlier.span();
            if old.low > span.high || span.low > old.high {
                return true;
            }
            let are_known = span.edges.or(old.edges).is_none();
            match fate(earlier) {
                Fate::Joins if are_known => {
                    mark.span_mut().widen(old);
                    return false;
                }
                Fate::Yields if span.covers(&old) => return false,
                Fate::Yields if are_known && span.low <= old.low => {
                    earlier.span_mut().low = span.high
                }
                Fate::Yields if are_known && span.high >= old.high => {
                    earlier.span_mut().high = span.low
                }
                _ => {}
            }
            true
        });
        marks.push(mark);
    }

    pub fn merge(&mut self, other: &Marks<M>) {
        self.levels = self.levels.max(other.levels);
        unite(&mut self.first, &other.first);
        for (&page, marks) in &other.others {
            let own = self.others.entry(page).or_insert_with(|| marks.clone());
            if !Rc::ptr_eq(own, marks) {
                unite(Rc::make_mut(own), marks);
            }
        }
    }
}

/// A mark that both have may have yielded other bytes on each side.
fn unite<M: Filed>(ours: &mut Vec<M>, theirs: &[M]) {
    let is_same = |(a, b): &(&M, &M)| (a.order(), a.span()) == (b.order(), b.span());
    let shared = ours.iter().zip(theirs).take_while(is_same).count();
    ours.extend_from_slice(&theirs[shared..]);
    ours[shared..].sort_by_key(M::order);
    ours.dedup_by(|twin, kept| {
        let is_twin = twin.order() == kept.order();
        if is_twin {
            kept.span_mut().widen(twin.span());
        }
        is_twin
    });
}
