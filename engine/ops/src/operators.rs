//! The operators. All are total, with SMT-LIB's results for a zero divisor or an oversized shift;
//! ruling those cases out is the executor's job.

/// Two integers of one width to an integer of that width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
}

/// An integer to one of the same width. The zero counts of zero are the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,
}

/// "Greater" is written by swapping the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    ULt,
    ULe,
    SLt,
    SLe,
}

/// Whether the exact result does not fit the operands' width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overflow {
    UAdd,
    SAdd,
    USub,
    SSub,
    UMul,
    SMul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    Unsigned,
    Signed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Up,
    Down,
    TowardZero,
}

/// IEEE 754 operations on bit patterns. The width gives the format: 16, 32, 64 or 128.
///
/// Results round to nearest even, and a NaN result is the positive quiet NaN without payload.
/// Negation, `abs` and `copysign` are integer operations on the sign bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// C's `fmod`, not IEEE's remainder.
    Rem,
    Sqrt,
    MulAdd,
    ToIntegral(Rounding),
    /// One bit, as are the next two; all are false if an operand is NaN.
    Eq,
    Lt,
    Le,
    /// To the float format of this width.
    Convert(u32),
    /// From an integer to the float format of this width.
    FromInt(Signedness, u32),
    /// To an integer of this width, as Rust's `as`: toward zero, saturating, NaN to zero.
    ToInt(Signedness, u32),
}
