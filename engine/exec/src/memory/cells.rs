//! Whole scalars at concrete offsets, sorted, in copy-on-write pages.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use crate::value::Value;

/// A cell belongs to the page that it starts in, and is no larger than a page.
pub const PAGE_BYTES: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub offset: u64,
    pub size: u32,
    pub value: Value,
}

impl Cell {
    #[inline]
    pub fn end(&self) -> u64 {
        self.offset + u64::from(self.size)
    }
}

type Page = SmallVec<[Cell; 3]>;
type Pages = BTreeMap<u64, Rc<Page>>;

/// Cells never overlap. The first page is inline, as it is all that most objects have.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    first: Page,
    later: Option<Rc<Pages>>,
}

impl Cells {
    #[inline]
    fn page(&self, number: u64) -> &[Cell] {
        if number == 0 {
            return &self.first;
        }
        self.later.as_ref().and_then(|pages| pages.get(&number)).map_or(&[], |page| &page[..])
    }

    #[inline]
    fn page_mut(&mut self, number: u64) -> &mut Page {
        if number == 0 {
            return &mut self.first;
        }
        Rc::make_mut(Rc::make_mut(self.later.get_or_insert_default()).entry(number).or_default())
    }

    fn later_pages(&self, numbers: Range<u64>) -> impl Iterator<Item = (&u64, &Rc<Page>)> {
        // Most accesses are to small objects, and need no search of the tree.
        let later = self.later.as_ref().filter(|_| numbers.end > 1);
        later.map(|pages| pages.range(numbers)).unwrap_or_default()
    }

    #[inline]
    pub fn exact(&self, offset: u64, size: u32) -> Option<Value> {
        let page = self.page(offset / PAGE_BYTES);
        let cell = page.get(page.partition_point(|cell| cell.offset < offset))?;
        (cell.offset == offset && cell.size == size).then_some(cell.value)
    }

    /// Replaces a cell of the same shape or fills a gap. Returns false if others are in the way.
    #[inline]
    pub fn try_put(&mut self, cell: Cell) -> bool {
        let number = cell.offset / PAGE_BYTES;
        let page = self.page_mut(number);
        let index = page.partition_point(|other| other.offset < cell.offset);
        match page.get_mut(index) {
            Some(next) if next.offset == cell.offset && next.size == cell.size => {
                next.value = cell.value;
                return true;
            }
            Some(next) if next.offset < cell.end() => return false,
            _ => {}
        }
        let clear_before =
            if index > 0 { page[index - 1].end() <= cell.offset } else { number == 0 };
        let fits = clear_before && cell.end() <= (number + 1) * PAGE_BYTES;
        if fits {
            page.insert(index, cell);
        }
        fits
    }

    /// The cell must overlap no other.
    pub fn insert(&mut self, cell: Cell) {
        let page = self.page_mut(cell.offset / PAGE_BYTES);
        page.insert(page.partition_point(|other| other.offset < cell.offset), cell);
    }

    /// In order. The range must not be empty.
    pub fn overlapping(&self, range: Range<u64>) -> impl Iterator<Item = Cell> {
        let later = self.later_pages(page_numbers(&range)).map(|(_, page)| &page[..]);
        std::iter::once(&self.first[..])
            .chain(later)
            .flat_map(move |page| page[overlap(page, &range)].iter().copied())
    }

    /// Removes every cell that overlaps the range, and returns those that stick out of it.
    pub fn remove(&mut self, range: Range<u64>) -> SmallVec<[Cell; 2]> {
        let touched: SmallVec<[u64; 2]> = (self.later_pages(page_numbers(&range)))
            .filter(|(_, page)| !overlap(page, &range).is_empty())
            .map(|(&number, _)| number)
            .collect();
        let mut protruding = SmallVec::new();
        for number in std::iter::once(0).chain(touched) {
            let page = self.page_mut(number);
            let removed = page.drain(overlap(page, &range));
            protruding
                .extend(removed.filter(|cell| cell.offset < range.start || cell.end() > range.end));
        }
        protruding
    }

    /// The cells of each side, less the pages that the two have in common.
    pub fn unshared(&self, other: &Cells) -> (Vec<Cell>, Vec<Cell>) {
        (self.missing_from(other), other.missing_from(self))
    }

    fn missing_from(&self, other: &Cells) -> Vec<Cell> {
        let mut cells = if self.first == other.first { Vec::new() } else { self.first.to_vec() };
        match (&self.later, &other.later) {
            (Some(ours), Some(theirs)) if Rc::ptr_eq(ours, theirs) => {}
            (ours, theirs) => {
                for (number, page) in ours.iter().flat_map(|pages| pages.iter()) {
                    let twin = theirs.as_ref().and_then(|pages| pages.get(number));
                    if !twin.is_some_and(|twin| Rc::ptr_eq(page, twin)) {
                        cells.extend_from_slice(page);
                    }
                }
            }
        }
        cells
    }
}

/// The pages whose cells may overlap the range.
fn page_numbers(range: &Range<u64>) -> Range<u64> {
    (range.start / PAGE_BYTES).saturating_sub(1)..range.end.div_ceil(PAGE_BYTES)
}

#[inline]
fn overlap(page: &[Cell], range: &Range<u64>) -> Range<usize> {
    let start = page.partition_point(|cell| cell.end() <= range.start);
    start..start + page[start..].partition_point(|cell| cell.offset < range.end)
}
