//! Known bugs, each of which some flag or some name of std's makes visible. This is no module of
//! the command: the self-check compiles it with the user's rustc.
//!
//! A harness fails with the kind that its module is named for, unless its name ends in
//! `_corrected`, or in `_retagged` and the compiler has no retags. None may need cvc5, which a machine may not have yet.

use std::alloc::GlobalAlloc;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use membound::{any, may_panic, proof};

mod use_after_free {
    use super::*;

    /// Any pass of LLVM's or of MIR's would remove the read.
    fn read_unused(frees_first: bool) {
        let block = Box::into_raw(Box::new(1u8));
        if frees_first {
            drop(unsafe { Box::from_raw(block) });
        }
        let _unused = unsafe { *block };
        if !frees_first {
            drop(unsafe { Box::from_raw(block) });
        }
    }

    #[proof]
    fn unused_read() {
        read_unused(true);
    }

    #[proof]
    fn unused_read_corrected() {
        read_unused(false);
    }

    /// Both arms lead to the same place, which rustc likes to make a jump.
    fn match_on(pointer: *const u8) {
        unsafe {
            let (0 | _) = *pointer;
        }
    }

    #[proof]
    fn idle_match() {
        let block = Box::new(1);
        let pointer = &raw const *block;
        drop(block);
        match_on(pointer);
    }

    #[proof]
    fn idle_match_corrected() {
        match_on(&1);
    }

    /// It needs lifetime markers.
    #[proof]
    fn local() {
        let pointer = {
            let local = any::<u8>();
            &raw const local
        };
        black_box(unsafe { *pointer });
    }

    #[proof]
    fn local_corrected() {
        let local = any::<u8>();
        let pointer = { &raw const local };
        black_box(unsafe { *pointer });
    }
}

mod out_of_bounds {
    use super::*;

    /// Only the type of the variable shows it.
    fn slice_of(len: usize) {
        let bytes = [0u8; 2];
        let slice = unsafe { std::slice::from_raw_parts(bytes.as_ptr(), len) };
        black_box(slice.len());
    }

    #[proof]
    fn unread_slice() {
        slice_of(3);
    }

    #[proof]
    fn unread_slice_corrected() {
        slice_of(2);
    }

    #[repr(C)]
    struct Packet(u8, [u8]);

    fn packet_of(len: usize) {
        let bytes = [0u8; 2];
        let _packet = unsafe { &*(std::ptr::slice_from_raw_parts(&bytes, len) as *const Packet) };
    }

    #[proof]
    fn unread_tail() {
        packet_of(2);
    }

    #[proof]
    fn unread_tail_corrected() {
        packet_of(1);
    }
}

mod uninitialized {
    use super::*;

    #[proof]
    fn array() {
        black_box(unsafe { MaybeUninit::<[u8; 32]>::uninit().assume_init() });
    }

    #[proof]
    fn array_corrected() {
        black_box(unsafe { MaybeUninit::<[u8; 32]>::zeroed().assume_init() });
    }
}

mod invalid_value {
    use super::*;

    #[proof]
    fn boolean() {
        black_box(unsafe { std::mem::transmute::<u8, bool>(any()) });
    }

    #[proof]
    fn boolean_corrected() {
        black_box(unsafe { std::mem::transmute::<u8, bool>(any::<u8>() & 1) });
    }

    /// It needs the text of the MIR, the names of values, and the names of std's types with niches.
    fn field_from(last: u8) {
        black_box(unsafe { std::mem::transmute::<_, [std::num::NonZeroU8; 3]>([1, 1, last]) });
    }

    #[proof]
    fn field() {
        field_from(0);
    }

    #[proof]
    fn field_corrected() {
        field_from(1);
    }

    /// It needs the fields of a `String`.
    fn string_from(byte: u8) {
        let mut text = String::from("a");
        unsafe { text.as_mut_vec()[0] = byte };
        black_box(text);
    }

    #[proof]
    fn string() {
        string_from(0x80);
    }

    #[proof]
    fn string_corrected() {
        string_from(b'b');
    }
}

/// std's checks of its unsafe functions are raised as panics, which nothing may accept.
mod precondition {
    use super::*;

    #[proof]
    #[may_panic]
    fn index() {
        black_box(unsafe { [1u8, 2].get_unchecked(any::<usize>()) });
    }

    #[proof]
    #[may_panic]
    fn index_corrected() {
        black_box([1u8, 2][any::<usize>()]);
    }
}

mod assertion {
    use super::*;

    #[proof]
    #[may_panic]
    fn in_the_harness() {
        assert_eq!(any::<u8>(), 0);
    }

    #[proof]
    #[may_panic]
    fn in_the_harness_corrected() {
        assert_eq!(any::<u8>() & 0, 0);
    }

    #[proof]
    fn weak_exchange() {
        assert!(AtomicBool::new(false).compare_exchange_weak(false, true, SeqCst, SeqCst).is_ok());
    }

    #[proof]
    fn weak_exchange_corrected() {
        assert!(AtomicBool::new(false).compare_exchange(false, true, SeqCst, SeqCst).is_ok());
    }
}

mod panic {
    use super::*;

    #[proof]
    fn overflow() {
        black_box(any::<u8>() + 1);
    }

    #[proof]
    fn overflow_corrected() {
        drop(std::panic::catch_unwind(|| black_box(any::<u8>() + 1)));
    }
}

mod leak {
    use super::*;

    #[proof]
    fn vector() {
        std::mem::forget(vec![any::<u8>()]);
    }

    #[proof]
    fn vector_corrected() {
        vec![any::<u8>()].push(1);
    }
}

/// Never run. It brings in the generic and inline functions that the table of std's names has.
#[unsafe(no_mangle)]
pub unsafe fn uses_of_std(start: *const u32, count: usize, room: &MaybeUninit<u8>) {
    unsafe {
        black_box(start.offset(1).add(count).sub(count).offset_from_unsigned(start));
        black_box(std::ptr::NonNull::new_unchecked(start.cast_mut()).add(count));
        black_box((count.unchecked_add(1), room.assume_init_read(), vec![0u8; count]));
        #[allow(deprecated)]
        black_box(std::mem::uninitialized::<[u8; 4]>());
        black_box(std::slice::from_raw_parts(start, count));
        #[cfg(target_arch = "x86_64")]
        black_box(is_x86_feature_detected!("avx2"));
        std::ptr::copy_nonoverlapping(start, start.cast_mut(), count);
        let (system, layout) = (std::alloc::System, std::alloc::Layout::new::<u8>());
        system.dealloc(system.realloc(system.alloc(layout), layout, 1), layout);
        black_box(system.alloc_zeroed(layout));
        let mut table = std::collections::HashMap::from([(count, count)]);
        table.retain(|key, _| *key > 0);
        black_box(table.keys().next());
        std::hint::assert_unchecked(count > 1);
        if count > 2 {
            std::panic::resume_unwind(Box::new(count));
        }
        std::hint::unreachable_unchecked()
    }
}

mod aliasing {
    use super::*;

    fn set_both(first: &mut u8, second: &mut u8) {
        (*first, *second) = (1, 2);
    }

    fn set_first_and(index: usize) {
        let mut bytes = [0; 2];
        let start = bytes.as_mut_ptr();
        unsafe { set_both(&mut *start, &mut *start.add(index)) };
    }

    #[proof]
    fn parameters() {
        set_first_and(0);
    }

    #[proof]
    fn parameters_corrected() {
        set_first_and(1);
    }

    /// It needs the length of a slice, which no retag has.
    fn write_around_borrow_from(start: usize) {
        let mut bytes = [0u8; 2];
        let whole = &raw mut bytes as *mut u8;
        let first = unsafe { &mut *whole };
        *first = 1;
        black_box(unsafe { std::slice::from_raw_parts(whole.add(start), 1) }.as_ptr());
        *first = 2;
    }

    #[proof]
    fn slice_retagged() {
        write_around_borrow_from(0);
    }

    #[proof]
    fn slice_corrected() {
        write_around_borrow_from(1);
    }

    #[proof]
    fn exposed_corrected() {
        let mut byte = 0u8;
        let address = (&byte as *const u8).expose_provenance();
        (&raw mut byte).expose_provenance();
        unsafe { *std::ptr::with_exposed_provenance_mut::<u8>(address) = 1 };
    }
}

mod data_race {
    use super::*;
    use std::sync::atomic::{AtomicBool, Ordering};

    fn publish(ordering: Ordering) {
        static mut DATA: u8 = 0;
        let is_ready = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                unsafe { DATA = 1 };
                is_ready.store(true, ordering);
            });
            if is_ready.load(Ordering::Acquire) {
                assert_eq!(unsafe { DATA }, 1);
            }
        });
    }

    #[proof]
    fn flag() {
        publish(Ordering::Relaxed);
    }

    #[proof]
    fn flag_corrected() {
        publish(Ordering::Release);
    }
}

mod deadlock {
    use super::*;
    use std::sync::{Condvar, Mutex, RwLock, mpsc};

    fn wait_for_notice(notify: fn(&Condvar)) {
        let (is_ready, changed) = (Mutex::new(false), Condvar::new());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                *is_ready.lock().unwrap() = true;
                notify(&changed);
            });
            drop(changed.wait_while(is_ready.lock().unwrap(), |is_ready| !*is_ready));
        });
    }

    #[proof]
    fn notice() {
        wait_for_notice(|_| ());
    }

    #[proof]
    fn notice_corrected() {
        wait_for_notice(Condvar::notify_one);
    }

    fn read_beside_a_writer(read: fn(&RwLock<u8>)) {
        let lock = RwLock::new(0);
        std::thread::scope(|scope| {
            scope.spawn(|| *lock.write().unwrap() = 1);
            read(&lock);
        });
        std::thread::park_timeout(std::time::Duration::ZERO);
    }

    #[proof]
    fn second_read() {
        read_beside_a_writer(|lock| drop((lock.read(), lock.read())));
    }

    #[proof]
    fn second_read_corrected() {
        read_beside_a_writer(|lock| assert!(*lock.read().unwrap() < 2));
    }

    #[proof]
    fn channel_corrected() {
        let (sender, receiver) = mpsc::channel();
        let other = std::thread::spawn(move || sender.send(1).unwrap());
        assert_eq!(receiver.recv().unwrap(), 1);
        other.join().unwrap();
    }
}
