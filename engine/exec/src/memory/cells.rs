//! Whole scalars at concrete offsets, sorted, in copy-on-write pages.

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

/// With their numbers, in order.
type Pages = Vec<(u64, Rc<Page>)>;

/// Where the page is or would be. In a buffer that is filled from its start, none is missing.
#[inline]
fn locate(pages: &[(u64, Rc<Page>)], number: u64) -> Result<usize, usize> {
    let guess = (number as usize).wrapping_sub(1);
    match pages.get(guess) {
        Some(page) if page.0 == number => Ok(guess),
        _ => pages.binary_search_by_key(&number, |page| page.0),
    }
}

/// The first cell at or after the offset. In an array, it is where cells of this size would put it.
#[inline(always)]
fn index_in(page: &[Cell], offset: u64, size: u32) -> usize {
    let guess = ((offset % PAGE_BYTES) >> size.trailing_zeros().min(8)) as usize;
    match page.get(guess) {
        Some(cell) if cell.offset == offset => guess,
        _ => page.partition_point(|cell| cell.offset < offset),
    }
}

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
        let pages = self.later_pages();
        locate(pages, number).map_or(&[], |index| &pages[index].1[..])
    }

    #[inline]
    fn page_mut(&mut self, number: u64) -> &mut Page {
        if number == 0 {
            return &mut self.first;
        }
        let pages = Rc::make_mut(self.later.get_or_insert_default());
        let index = locate(pages, number).unwrap_or_else(|index| {
            pages.insert(index, (number, Rc::default()));
            index
        });
        Rc::make_mut(&mut pages[index].1)
    }

    #[inline]
    fn later_pages(&self) -> &[(u64, Rc<Page>)] {
        self.later.as_ref().map_or(&[], |pages| &pages[..])
    }

    #[inline]
    fn pages_among(&self, numbers: Range<u64>) -> &[(u64, Rc<Page>)] {
        // Most accesses are to small objects, and need no search.
        let pages = if numbers.end > 1 { self.later_pages() } else { return &[] };
        let [start, end] =
            [numbers.start, numbers.end].map(|it| locate(pages, it).unwrap_or_else(|at| at));
        &pages[start..end]
    }

    #[inline]
    pub fn exact(&self, offset: u64, size: u32) -> Option<Value> {
        let page = self.page(offset / PAGE_BYTES);
        let cell = page.get(index_in(page, offset, size))?;
        (cell.offset == offset && cell.size == size).then_some(cell.value)
    }

    /// Replaces a cell of the same shape or fills a gap. Returns false if others are in the way.
    #[inline]
    pub fn try_put(&mut self, cell: Cell) -> bool {
        let number = cell.offset / PAGE_BYTES;
        let page = self.page_mut(number);
        let index = index_in(page, cell.offset, cell.size);
        match page.get_mut(index) {
            Some(next) if next.offset == cell.offset && next.size == cell.size => {
                next.value = cell.value;
                return true;
            }
            Some(next) if next.offset < cell.end() => return false,
            _ => {}
        }
        let before = match index.checked_sub(1) {
            Some(before) => Some(page[before].end()),
            None => number.checked_sub(1).and_then(|it| self.page(it).last().map(Cell::end)),
        };
        let fits =
            before.is_none_or(|end| end <= cell.offset) && cell.end() <= (number + 1) * PAGE_BYTES;
        if fits {
            self.page_mut(number).insert(index, cell);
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
        let later = self.pages_among(page_numbers(&range)).iter().map(|(_, page)| &page[..]);
        std::iter::once(&self.first[..])
            .chain(later)
            .flat_map(move |page| page[overlap(page, &range)].iter().copied())
    }

    /// Removes every cell that overlaps the range, and returns those that stick out of it.
    pub fn remove(&mut self, range: Range<u64>) -> SmallVec<[Cell; 2]> {
        let touched: SmallVec<[u64; 2]> = (self.pages_among(page_numbers(&range)).iter())
            .filter(|(_, page)| !overlap(page, &range).is_empty())
            .map(|&(number, _)| number)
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
        let missing = |ours: &Cells, theirs| ours.missing_from(theirs).flatten().copied().collect();
        (missing(self, other), missing(other, self))
    }

    /// The pages that the other does not have.
    pub fn missing_from<'a>(&'a self, other: &'a Cells) -> impl Iterator<Item = &'a [Cell]> {
        let (ours, theirs) = (self.later_pages(), other.later_pages());
        let ours = if std::ptr::eq(ours, theirs) { &[] } else { ours };
        let is_missing = move |(number, page): &&(u64, Rc<Page>)| {
            !locate(theirs, *number).is_ok_and(|twin| Rc::ptr_eq(page, &theirs[twin].1))
        };
        let first = (self.first != other.first).then_some(&self.first[..]);
        first.into_iter().chain(ours.iter().filter(is_missing).map(|(_, page)| &page[..]))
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
