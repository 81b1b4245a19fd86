//! What the structures are built from: std's own types, or loom's in their place.

#[cfg(feature = "loom")]
pub use loom::{cell::UnsafeCell, hint::spin_loop, sync::atomic, thread};
#[cfg(not(feature = "loom"))]
pub use std::{hint::spin_loop, sync::atomic, thread};

/// With the methods of loom's.
#[cfg(not(feature = "loom"))]
pub struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

#[cfg(not(feature = "loom"))]
impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> UnsafeCell<T> {
        UnsafeCell(value.into())
    }

    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}

/// Memory that only the code around it keeps free of races. Both checkers test that it does.
pub struct Plain(UnsafeCell<usize>);

// SAFETY: see above, as for the two methods.
unsafe impl Sync for Plain {}

impl Plain {
    pub fn new() -> Plain {
        Plain(UnsafeCell::new(0))
    }

    pub fn get(&self) -> usize {
        self.0.with(|place| unsafe { *place })
    }

    pub fn set(&self, value: usize) {
        self.0.with_mut(|place| unsafe { *place = value });
    }
}

/// Runs `work` with each number below the count, the last in this thread, and waits for all.
pub fn in_threads<T: Sync + 'static>(count: usize, shared: &T, work: fn(&T, usize)) {
    // SAFETY: the threads are joined before this returns. loom has no scopes.
    let shared: &'static T = unsafe { &*std::ptr::from_ref(shared) };
    let others: Vec<_> = (0..count - 1).map(|it| thread::spawn(move || work(shared, it))).collect();
    work(shared, count - 1);
    others.into_iter().for_each(|other| other.join().unwrap());
}
