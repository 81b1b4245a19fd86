//! The kinds of function that can have a contract.

use super::*;

#[membound::ensures(|result| *result >= a && *result >= b)]
fn larger<T: Ord + Copy>(a: T, b: T) -> T {
    if size_of::<T>() == 2 {
        a
    } else {
        a.max(b)
    }
}

/// expect: proved
#[membound::proof_for_contract(larger::<u8>)]
fn only_the_named_instance_is_checked() {
    larger::<u8>(any(), any());
    larger::<u16>(any(), any());
}

/// expect: failed contract
#[membound::proof_for_contract(larger::<_>)]
fn every_instance_is_checked() {
    larger::<u8>(any(), any());
    larger::<u16>(any(), any()); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(larger::<Option<u8>>)]
fn generic_result_by_contract() {
    assert!(larger(Some(3u8), any()).unwrap() >= 3);
}

struct Slot<T>(Option<T>);

impl<T> Slot<T> {
    #[membound::ensures(|result| result.0.is_some())]
    const fn new(value: T) -> Self {
        Slot(Some(value))
    }

    #[membound::requires(self.0.is_some())]
    #[membound::modifies(&self.0)]
    #[membound::ensures(|_| self.0.is_none())]
    fn take_with<U, F>(&mut self, convert: F) -> U
    where
        F: FnOnce(T) -> U,
    {
        convert(self.0.take().unwrap())
    }

    #[membound::requires(self.0.is_some())]
    #[membound::ensures(|result| ptr::eq(*result, self.0.as_ref().unwrap()))]
    fn get_mut(&mut self) -> &mut T {
        self.0.as_mut().unwrap()
    }
}

const FULL: Slot<u8> = Slot::new(1);

/// expect: proved
#[membound::proof_for_contract(Slot::<String>::new)]
fn const_fn_that_owns_its_parameter() {
    assert!(Slot::new("a".to_owned()).0.unwrap().len() == FULL.0.unwrap().into());
}

/// expect: proved
#[membound::proof_for_contract(Slot::<_>::take_with)]
fn generic_method_with_a_closure() {
    Slot(any::<Option<u8>>()).take_with(|byte| [byte; 40]);
}

/// expect: failed contract
#[membound::proof]
#[membound::stub_verified(Slot::<_>::take_with)]
fn second_take_by_contract() {
    let mut slot = Slot::new(1u8);
    slot.take_with(drop);
    slot.take_with(drop); // fails here
}

/// expect: proved
#[membound::proof_for_contract(Slot::<u8>::get_mut)]
fn result_borrows_from_self() {
    *Slot(any::<Option<u8>>()).get_mut() = 0;
}

/// expect: inconclusive unsupported
#[membound::proof]
#[membound::stub_verified(Slot::<u8>::get_mut)]
fn result_that_cannot_be_made_up() {
    Slot::new(1u8).get_mut();
}

#[derive(Clone, Copy, membound::Arbitrary)]
#[repr(C)]
struct Size {
    width: u32,
    height: u32,
}

#[membound::ensures(|result| result.width == size.height)]
extern "C" fn turn(size: Size) -> Size {
    Size { width: size.height, height: size.width }
}

/// expect: proved
#[membound::proof_for_contract(turn)]
fn c_abi() {
    let size: Size = any();
    assert!(turn(size).height == size.width);
}

#[membound::ensures(|result| result[5] == seed)]
#[track_caller]
fn table(seed: u64, (step, _): (u64, u8)) -> [u64; 6] {
    #![allow(unused)]
    [step, step, step, step, step, seed]
}

/// expect: proved
#[membound::proof_for_contract(table)]
fn result_in_memory() {
    assert!(table(any(), (3, 0))[0] == 3);
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(table)]
fn result_in_memory_by_contract() {
    assert!(table(4, any())[5] == 4);
}

trait Scale {
    #[membound::requires(by < 8)]
    fn scale(&self, by: u8) -> u8 {
        1 << by
    }
}

impl Scale for Size {}

/// expect: failed contract
#[membound::proof]
#[membound::stub_verified(<Size as Scale>::scale)]
fn contract_behind_a_trait_object() {
    black_box(&any::<Size>() as &dyn Scale).scale(any()); // fails here
}

#[membound::requires(count > 0)]
fn evens(count: u8) -> impl Iterator<Item = u8> {
    (0..=count - 1).step_by(2)
}

/// expect: proved
#[membound::proof_for_contract(evens)]
fn opaque_result() {
    assert!(evens(any()).next() == Some(0));
}

/// expect: proved
#[membound::proof_for_contract(edition_2018::clamp)]
fn contract_in_a_dependency() {
    edition_2018::clamp(any());
}
