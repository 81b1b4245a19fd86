//! Indices into the tables of a function or program, one type for each table.

macro_rules! entity {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }
    };
}

entity!(
    /// A register of one function.
    Reg, "r"
);
entity!(
    /// An entry of one function's constant pool.
    ConstId, "c"
);
entity!(
    /// A block of one function. Ids follow the weak topological order.
    BlockId, "b"
);
entity!(
    /// A loop of one function. A loop's id comes right before those of the loops inside it.
    LoopId, "loop"
);
entity!(
    /// A function or global after linking: one id for each definition, dense from zero.
    SymbolId, "@"
);
entity!(
    /// A debug location, which [`crate::Program::frames`] spells out.
    Location, "!"
);

impl Location {
    pub const UNKNOWN: Location = Location(0);
}

/// A register or a constant, packed so that instructions stay small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    Reg(Reg),
    Const(ConstId),
}

impl Operand {
    const CONSTANT: u32 = 1 << 31;

    #[inline]
    pub fn kind(self) -> OperandKind {
        if self.0 & Self::CONSTANT == 0 {
            OperandKind::Reg(Reg(self.0))
        } else {
            OperandKind::Const(ConstId(self.0 & !Self::CONSTANT))
        }
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Operand {
        Operand(reg.0)
    }
}

impl From<ConstId> for Operand {
    fn from(constant: ConstId) -> Operand {
        Operand(constant.0 | Operand::CONSTANT)
    }
}
