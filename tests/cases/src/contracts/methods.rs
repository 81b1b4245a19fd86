//! Contracts on methods that change `self`.

use super::*;

#[derive(membound::Arbitrary)]
struct Stack {
    items: [u8; 4],
    len: u8,
    peak: u8,
}

impl Stack {
    #[membound::requires(self.len < 4)]
    #[membound::modifies(&self.items[self.len as usize], &self.len)]
    #[membound::ensures(|_| self.len == old(self.len) + 1 && self.items[old(self.len) as usize] == item)]
    fn push(&mut self, item: u8) {
        unsafe { *self.items.get_unchecked_mut(self.len as usize) = item };
        self.len += 1;
    }

    #[membound::requires(self.len < 4)]
    #[membound::modifies(&self.items, &self.len)]
    fn push_counted(&mut self, item: u8) {
        self.items[self.len as usize] = item;
        self.len += 1;
        if self.len > self.peak {
            self.peak = self.len;
        }
    }
}

/// expect: proved
#[membound::proof_for_contract(Stack::push)]
fn push_keeps_its_contract() {
    any::<Stack>().push(any());
}

/// expect: failed contract
#[membound::proof_for_contract(Stack::push_counted)]
fn field_missing_from_modifies() {
    any::<Stack>().push_counted(any()); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(Stack::push)]
fn two_pushes_by_contract() {
    let mut stack = Stack { items: [0; 4], len: 0, peak: 9 };
    let (first, second) = any();
    stack.push(first);
    stack.push(second);
    assert!(stack.items == [first, second, 0, 0]);
    assert!(stack.len == 2 && stack.peak == 9);
}
