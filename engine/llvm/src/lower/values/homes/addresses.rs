//! Where in memory a place of the MIR is.

use super::{Home, Homes, LONGEST_CHAIN, Register};
use crate::ffi::Value;
use crate::lower::values::types::Types;
use crate::mir::{Local, Place};
use crate::value_types::ValueTypes;

/// The address from which the fields of a place are counted.
#[derive(Clone, Copy)]
pub(in crate::lower::values) enum Base {
    Is(Value),
    StoredAt(Value),
}

/// Where a place is.
#[derive(Clone)]
pub(in crate::lower::values) struct Address {
    pub base: Base,
    /// Each with the size of an element.
    pub indices: Vec<(Register, u64)>,
    pub offset: u64,
}

impl Home {
    pub fn address(&self) -> Option<Address> {
        match self {
            Home::Memory(slot) => Some((*slot).into()),
            Home::Part(address) => Some(address.clone()),
            Home::Registers(_) => None,
        }
    }
}

impl From<Value> for Address {
    fn from(pointer: Value) -> Address {
        Address { base: Base::Is(pointer), indices: Vec::new(), offset: 0 }
    }
}

impl Homes<'_> {
    pub fn address_of(
        &self,
        place: &Place,
        types: &Types,
        all: &mut ValueTypes,
    ) -> Option<Address> {
        let at = types.locate(place)?;
        let scaled = |(index, element): &(Option<Local>, String)| {
            let Home::Registers(registers) = self.find((*index)?, types, LONGEST_CHAIN)? else {
                return None;
            };
            Some((registers.first()?.1, types.of_text(element, all)?.size))
        };
        let indices = at.indices.iter().map(scaled).collect::<Option<_>>()?;
        Some(Address { base: self.base_of(place, types)?, indices, offset: at.offset })
    }

    fn base_of(&self, place: &Place, types: &Types) -> Option<Base> {
        match (self.find(place.local, types, LONGEST_CHAIN)?, place.is_indirect()) {
            (Home::Memory(slot), false) => Some(Base::Is(slot)),
            (Home::Memory(slot), true) => Some(Base::StoredAt(slot)),
            (Home::Registers(registers), true) => match *registers.first()? {
                (0, Register::Value(pointer)) => Some(Base::Is(pointer)),
                _ => None,
            },
            (Home::Registers(_), false) | (Home::Part(_), _) => None,
        }
    }
}
