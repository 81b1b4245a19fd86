//! A value of two scalars is loaded and stored without its padding, and one of none not at all. Its
//! whole place is accessed all the same.

use super::Planner;
use crate::lower::values::Check;
use crate::lower::values::padding::has_padding;
use crate::mir::{Place, Step};
use crate::std_items;
use crate::value_types::Kind;

/// Two `u128`.
const LARGEST_PAIR: u64 = 32;

impl Planner<'_> {
    pub(super) fn whole_read(&mut self, place: &Place) -> Option<()> {
        let size = self.size_of_padded_pair(place)?;
        let address = self.address_of(place)?;
        self.checks.push(Check::Present(address, size));
        Some(())
    }

    /// Comes after the call that ends the block.
    pub(super) fn typed_access(&mut self, block: usize) -> Option<()> {
        let (call, inst) = (self.body.call_ending(block)?, *self.alignment.calls.get(&block)?);
        let access = std_items::typed_access(&call.function).filter(|_| call.is_unsafe)?;
        let local = call.arguments.first()?.as_local()?;
        let place = Place { local, steps: vec![Step::Deref] };
        (self.is_behind_raw_pointer(&place) && self.is_of_std(inst.callee())).then_some(())?;
        let pointer = self.type_of(&local.into())?;
        let Kind::Pointer(pointer) = &pointer.kind else { return None };
        match (pointer.target.size, pointer.target.align) {
            (0, align @ 2..) if access.is_aligned => {
                let address = self.address_of(&place)?;
                self.checks.push(Check::Aligned(address, align));
                Some(())
            }
            _ if access.writes => self.size_of_padded_pair(&place).and_then(|_| self.write(&place)),
            _ => self.whole_read(&place),
        }
    }

    fn size_of_padded_pair(&mut self, place: &Place) -> Option<u64> {
        let ty = self.type_of(place)?;
        (ty.size <= LARGEST_PAIR && has_padding(&ty)).then_some(ty.size)
    }
}
