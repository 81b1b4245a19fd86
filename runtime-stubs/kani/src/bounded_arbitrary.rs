//! Types that can be an input once the size of their collections is bounded.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
#[cfg(membound_std)]
use core::hash::{BuildHasher, Hash};
#[cfg(membound_std)]
use std::collections::{HashMap, HashSet};

use membound::__private::variant;

use crate::vec::any_vec;
use crate::{Arbitrary, bounded_any};

pub trait BoundedArbitrary {
    /// Every valid value whose collections have at most `N` elements.
    fn bounded_any<const N: usize>() -> Self;
}

macro_rules! bounded {
    ($($(#[$cfg:meta])? [$($parameters:tt)*] $type:ty => |$bound:ident| $value:expr,)*) => {$(
        $(#[$cfg])?
        impl<$($parameters)*> BoundedArbitrary for $type {
            fn bounded_any<const $bound: usize>() -> Self {
                $value
            }
        }
    )*};
}

bounded! {
    [] String => |N| membound::any_full_string::<N>(),
    [T: Arbitrary] Vec<T> => |N| any_vec::<T, N>(),
    [T: Arbitrary] Box<[T]> => |N| any_vec::<T, N>().into_boxed_slice(),
    [T: Arbitrary + Ord] BTreeSet<T> => |N| collection::<T, _, N>(),
    [K: Arbitrary + Ord, V: Arbitrary] BTreeMap<K, V> => |N| collection::<(K, V), _, N>(),
    #[cfg(membound_std)]
    [T: Arbitrary + Hash + Eq, S: BuildHasher + Default] HashSet<T, S> =>
        |N| collection::<T, _, N>(),
    #[cfg(membound_std)]
    [K: Arbitrary + Hash + Eq, V: Arbitrary, S: BuildHasher + Default] HashMap<K, V, S> =>
        |N| collection::<(K, V), _, N>(),
    [T: BoundedArbitrary] Option<T> =>
        |N| if variant(1) == 0 { None } else { Some(bounded_any::<T, N>()) },
    [T: BoundedArbitrary, E: BoundedArbitrary] Result<T, E> =>
        |N| if variant(1) == 0 { Ok(bounded_any::<T, N>()) } else { Err(bounded_any::<E, N>()) },
}

/// `collect` would sort the elements of a tree first.
fn collection<T: Arbitrary, C: Default + Extend<T>, const N: usize>() -> C {
    let mut collection = C::default();
    collection.extend(any_vec::<T, N>());
    collection
}
