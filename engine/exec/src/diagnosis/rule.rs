//! The faults that one fixed sentence describes.

use crate::outcome::FindingKind;

macro_rules! rules {
    ($($rule:ident: $kind:ident $text:literal,)*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Rule {
            $($rule,)*
        }

        impl Rule {
            pub fn kind(self) -> FindingKind {
                match self {
                    $(Rule::$rule => FindingKind::$kind,)*
                }
            }

            pub fn text(self) -> &'static str {
                match self {
                    $(Rule::$rule => $text,)*
                }
            }
        }
    };
}

rules! {
    Division: Arithmetic "division by zero, or one that overflows",
    FloatCast: Arithmetic "a float does not fit the integer type",
    ShiftCount: Arithmetic "shift by too many bits",
    SignedShift: Arithmetic "left shift of a signed integer that is negative or overflows",
    OperandRange: Arithmetic "the operand is outside the range that the operation is defined for",
    ArrayLength: Arithmetic "the length of a variable-length array is not positive",
    StackArraySize: Arithmetic "the length of a stack array is negative or too large",
    NonNullArgument: NullDereference "a null pointer is passed where it is declared `nonnull`",
    ConstantIndex: OutOfBounds "a constant index is outside its array",
    Unterminated: OutOfBounds "a function that takes a string is given an array without a terminating zero",
    VectorLane: OutOfBounds "the vector has no such lane",
    ReadBeforeAssignment: Uninitialized "a variable is read before it is assigned",
    AddressWraps: PointerArithmetic "pointer arithmetic wraps around the address space",
    UnsignedOffset: PointerArithmetic "an unsigned offset is so large that the pointer wraps around",
    AllocationAlignment: Precondition "the alignment of an allocation is not a power of two",
    ForgedVtable: InvalidValue "a trait object's vtable was not made by the compiler",
    MisalignedCast: Misaligned "an address in a static is not aligned for the type that it is cast to",
    ConstMember: ReadOnlyWrite "a `const` member is assigned to through a cast",
    Extension: InvalidCall "a narrow integer with its top bit set is passed to a parameter that is signed on only one side",
    Downcast: InvalidValue "a `static_cast` to a derived class is applied to an object of another class",
    InvalidForType: InvalidValue "a value is not valid for its type",
    ImpossibleVariant: InvalidValue "a match meets a value that its type cannot have",
    FalseHint: Unreachable "`assert_unchecked` is given a false condition",
    ReachesUnreachable: Unreachable "code that was promised to be unreachable is reached",
    NotAFunction: InvalidCall "call through a pointer that is not a function",
    ForbiddenUnwinding: InvalidCall "a panic unwinds out of a function that must not unwind",
    VariadicNotFloat: InvalidCall "a variadic argument is read as a float, but was not passed as one",
    VariadicNotInteger: InvalidCall "a variadic argument is read as an integer or pointer, but was passed as neither",
    VariadicNotPointer: InvalidCall "a variadic argument is read as a pointer, but was passed as an integer",
    VariadicIsPointer: InvalidCall "a variadic argument is read as an integer, but was passed as a pointer",
    VariadicWidth: InvalidCall "a variadic argument is read with another size than it was passed with",
    ReachError: Assertion "`reach_error` is called",
    ClausePanics: Panic "a clause of a contract panics",
    Deadlock: Deadlock "this thread waits, and no other can run",
    NoPanic: MissingPanic "the harness should panic, but no run does",
    RepeatedState: NonTermination "this loop comes back to a state that it was in before, so it never ends",
}
