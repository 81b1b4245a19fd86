//! The names of the rewrite rules.

macro_rules! rules {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A rewrite rule. The solver's tests prove examples of each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rule {
            $($(#[$doc])* $name,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }
        }
    };
}

rules! {
    /// An operator on constants.
    FoldConstants,
    /// A term whose range or known bits leave one value.
    FoldByFacts,
    /// `x + 0`, `x & x`, a mask that clears nothing, a remainder by something larger.
    Identity,
    /// Sums and constant multiples become one sorted list, in which addends cancel.
    LinearSum,
    /// Exclusive ors become one sorted set, in which operands cancel.
    XorSet,
    /// Bits taken from an extract, a concatenation or an extension come from its operands.
    ExtractThrough,
    /// Neighbouring bits of one term, side by side, are one extract.
    FuseExtracts,
    /// An extract grows over a constant beside it that the whole term is known to have there.
    RestoreKnownBits,
    /// A sign extension of one, or of a term that is not negative.
    SimplifyExtension,
    /// A shift by a constant is an extract beside zeros or signs.
    ShiftToSlices,
    /// `&` and `|` with a constant of few runs are extracts between constants.
    MaskToSlices,
    /// `|` and `^` of terms that have no possible bit in common are a concatenation.
    DisjointToSlices,
    /// A byte swap is a concatenation of bytes.
    SwapToSlices,
    /// Reversing bits twice.
    DoubleReverse,
    /// `(aligned + x) & 7` is `x & 7`.
    AlignedLowBits,
    /// `(aligned + x) & !7` is `aligned + (x & !7)`.
    AlignedHighBits,
    /// Division and remainder by a power of two are a shift and a mask.
    PowerOfTwo,
    /// `(12 * n + small) / 12` is `n` where nothing wraps, and the remainder is `small`.
    ExactDivision,
    /// A signed operation on terms that are not negative is the unsigned one.
    SignedAsUnsigned,
    /// An operation on cases is the cases of the operation.
    MapOverCases,
    /// Cases within cases become one list.
    FlattenCases,
    /// `if x == 3 { 3 } else { x }` is `x`.
    AbsorbConstantCase,
    /// Logic on single bits is logic on conditions.
    BitsAsConditions,
    /// A comparison that ranges or known bits settle.
    CompareByFacts,
    /// A comparison of cases is a disjunction over them.
    CompareCases,
    /// A comparison with a constant moves on to the operand of an invertible operation.
    PeelComparison,
    /// A comparison of a concatenation with a constant is made piece by piece.
    SplitComparison,
    /// A comparison that depends on one small input is tried on all its values.
    Tabulate,
    /// What both sides of a comparison share is dropped.
    CancelCommon,
    /// An overflow test that ranges settle.
    OverflowByFacts,
    /// An overflow test that is a comparison.
    OverflowAsComparison,
}
