//! The order in which a diagram tests its subjects. A higher rank is nearer the root.

/// Ranks count up or down from here, by the first use of their subject.
const MIDDLE: u32 = 1 << 24;

/// Added to the ranks of the subjects that lie above all others.
const TOP: u32 = 1 << 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Adding a fresh test to a guard takes constant time.
    NewestFirst,
    /// The same below the selectors. They choose which data matters, and a diagram that meets the
    /// data first must remember it for each choice.
    SelectorsFirst,
    /// Selectors, computed terms, and then data in the order in which it is read. A parser's guard is
    /// then as wide as the parser has states. Read backwards, it may need every set of them.
    AsRead,
}

#[derive(Clone, Copy)]
pub(crate) enum SubjectKind {
    /// An input with few values, such as a length.
    Selector,
    /// Any other input.
    Data,
    Computed,
}

impl Order {
    /// `index` counts the subjects, from one.
    pub(super) fn rank(self, kind: SubjectKind, index: usize) -> u32 {
        assert!(index < MIDDLE as usize, "memory runs out before ranks");
        match (self, kind) {
            (Order::SelectorsFirst | Order::AsRead, SubjectKind::Selector) => {
                TOP + MIDDLE + index as u32
            }
            (Order::AsRead, SubjectKind::Data) => MIDDLE - index as u32,
            _ => MIDDLE + index as u32,
        }
    }
}

/// The index that a rank was made from, and zero for that of the constants.
#[inline]
pub(super) fn test_index(rank: u32) -> usize {
    (rank % TOP).abs_diff(MIDDLE) as usize % MIDDLE as usize
}
