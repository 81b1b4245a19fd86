//! `std::env::vars` and `vars_os`. A harness may have any number of variables, so each is drawn only
//! when the iterator gets to it.

use core::mem::{ManuallyDrop, transmute_copy};
use std::env::{Vars, VarsOs};
use std::ffi::{CStr, OsString};
use std::string::String;
use std::vec::{IntoIter, Vec};

use crate::engine::*;
use crate::libc::environment::{VARIABLES, any_variable};

type Pair = (OsString, OsString);

unsafe fn owned(text: *const u8) -> OsString {
    OsString::from_encoded_bytes_unchecked(CStr::from_ptr(text.cast()).to_bytes().to_vec())
}

/// Those of the machine, as the test has changed them.
unsafe fn of_test() -> Vec<Pair> {
    let (all, mut pairs) = (membound_host(Host::Environment, c"".as_ptr().cast(), 0), Vec::new());
    let (mut next, end) = (all.add(1) as *const u8, at!(all.add(1), *all));
    let (mut known, mut names) = (VARIABLES, Vec::new());
    while let Some(variable) = known.as_ref() {
        let name = owned(variable.name);
        if !variable.value.is_null() && !names.contains(&name) {
            pairs.push((name.clone(), owned(variable.value)));
        }
        names.push(name);
        known = variable.next;
    }
    while next < end {
        let name = owned(next);
        let value = owned(next.add(name.len() + 1));
        next = next.add(name.len() + value.len() + 2);
        if !names.contains(&name) {
            pairs.push((name, value));
        }
    }
    pairs
}

/// Both iterators only wrap one over a vector, but std has no public way to make them.
unsafe fn variables_as<T>() -> T {
    if size_of::<T>() != size_of::<IntoIter<Pair>>() {
        unsupported(concat!("`", std_name!(VARS), "` with this version of std"));
    }
    let pairs = if membound_is_test() { of_test() } else { Vec::new() };
    transmute_copy(&ManuallyDrop::new(pairs.into_iter()))
}

unsafe fn next_pair(pairs: *mut IntoIter<Pair>) -> Option<Pair> {
    if membound_is_test() {
        return (*pairs).next();
    }
    let name = any_variable();
    if name.is_null() {
        return None;
    }
    membound_assume(*name != 0);
    Some((owned(name), owned(any_value())))
}

unsafe fn bounds(pairs: *const IntoIter<Pair>) -> (usize, Option<usize>) {
    if membound_is_test() { (*pairs).size_hint() } else { (0, None) }
}

models! {
    "membound.any_value" =>
    pub fn any_value() -> *mut u8 {
        membound_given_string()
    }

    VARS =>
    pub unsafe fn vars() -> Vars {
        variables_as()
    }

    VARS_OS =>
    pub unsafe fn vars_os() -> VarsOs {
        variables_as()
    }

    NEXT_VAR =>
    pub unsafe fn next_var(pairs: *mut IntoIter<Pair>) -> Option<(String, String)> {
        let text = |it: OsString| it.into_string().expect("a variable of the environment is not UTF-8");
        next_pair(pairs).map(|(name, value)| (text(name), text(value)))
    }

    NEXT_VAR_OS =>
    pub unsafe fn next_var_os(pairs: *mut IntoIter<Pair>) -> Option<Pair> {
        next_pair(pairs)
    }

    VARS_HINT =>
    pub unsafe fn vars_hint(pairs: *const IntoIter<Pair>) -> (usize, Option<usize>) {
        bounds(pairs)
    }

    VARS_OS_HINT =>
    pub unsafe fn vars_os_hint(pairs: *const IntoIter<Pair>) -> (usize, Option<usize>) {
        bounds(pairs)
    }
}
