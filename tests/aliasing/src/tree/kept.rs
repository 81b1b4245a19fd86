//! Programs that Tree Borrows accepts, some of which Stacked Borrows does not.

use membound::{any, any_where};
use std::hint::black_box;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, LinkedList, VecDeque};
use std::future::Future;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

#[repr(C)]
struct Header {
    len: u32,
    first: u32,
}

/// expect: proved
#[membound::proof]
fn nested_in_order() {
    let mut value = 0u8;
    let raw = &raw mut value;
    let child = unsafe { &mut *raw };
    *child = 1;
    unsafe { *raw = 2 };
    value += 1;
    assert_eq!(value, 3);
}

/// expect: proved
#[membound::proof]
fn reserved_survives_a_read() {
    let mut value = 0u8;
    let raw = &raw mut value;
    let child = unsafe { &mut *raw };
    black_box(unsafe { *raw });
    *child = 1;
}

/// expect: proved
#[membound::proof]
fn two_phase_borrow() {
    let mut items = vec![0];
    items.push(items.len());
}

/// expect: proved
#[membound::proof]
fn source_taken_before_destination() {
    let mut bytes: [u8; 2] = any();
    let from = bytes.as_ptr();
    let to = bytes.as_mut_ptr();
    unsafe { std::ptr::copy_nonoverlapping(from, to.add(1), 1) };
}

/// expect: proved
#[membound::proof]
fn past_the_referenced_field() {
    let header = Header { len: 1, first: 7 };
    let raw = &header.len as *const u32;
    assert_eq!(unsafe { *raw.add(1) }, 7);
}

/// expect: proved
#[membound::proof]
fn halves_apart() {
    let mut bytes = [0; 8];
    let mid = any_where(|mid: &usize| *mid <= 8);
    let (left, right) = super::broken::halves(&mut bytes, mid, mid);
    left.fill(1);
    right.fill(2);
    left.fill(3);
}

/// expect: proved
#[membound::proof]
fn vector_pointer_survives_indexing() {
    let mut items = vec![0u8; 3];
    let raw = items.as_mut_ptr();
    let at = any_where(|at: &usize| *at < 3);
    items[at] = 1;
    unsafe { *raw.add(at) += 1 };
    assert_eq!(items[at], 2);
}

/// expect: proved
#[membound::proof]
fn cells_through_shared_references() {
    let cell = Cell::new(0);
    let (a, b) = (&cell, &cell);
    a.set(1);
    unsafe { *b.as_ptr() += 1 };
    assert_eq!(a.get(), 2);
}

/// expect: proved
#[membound::proof]
fn exposed_address_comes_back() {
    let mut value = 0u8;
    let address = (&raw mut value).expose_provenance();
    unsafe { *std::ptr::with_exposed_provenance_mut::<u8>(address) = 1 };
    assert_eq!(value, 1);
}

/// expect: proved
#[membound::proof]
fn future_that_borrows_itself() {
    let mut first = true;
    let pause = std::future::poll_fn(move |_| if std::mem::take(&mut first) { Poll::Pending } else { Poll::Ready(()) });
    let mut future = std::pin::pin!(async {
        let mut count = 0u8;
        let held = &mut count;
        *held = 1;
        pause.await;
        *held += 1;
    });
    while future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {}
}

/// expect: proved
#[membound::proof]
fn shared_ownership() {
    let a = Rc::new(RefCell::new(vec![any::<u8>()]));
    let (b, weak) = (a.clone(), Rc::downgrade(&a));
    b.borrow_mut().push(1);
    drop(a);
    if any() {
        drop(b);
    }
    black_box(weak.upgrade());
}

/// expect: proved
#[membound::proof]
fn collections_of_std() {
    let keys: [u8; 3] = any();
    let mut sorted = keys.to_vec();
    sorted.sort();
    let tree: BTreeMap<_, _> = keys.into_iter().zip(0..).collect();
    let mut deque = VecDeque::from(sorted);
    deque.rotate_left(1);
    let mut list: LinkedList<_> = deque.drain(..).collect();
    list.iter_mut().for_each(|key| *key ^= 1);
    let table: HashMap<u8, _> = (0..3).zip(list).collect();
    black_box((tree, table));
}
