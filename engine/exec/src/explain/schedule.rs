//! From what the threads of a replay did to a short table.
//!
//! The program's own atomic accesses get a line each. What a call into std or the C library did is one
//! line, and what std does by itself is left out.

use membound_ir::SourceFrame;
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::diagnosis::{Happening, Wording};
use crate::machine::Note;
use crate::outcome::{Source, Turn};
use crate::shims::is_atomic_wrapper;
use crate::thread::OWN_SOURCES;

pub(super) fn turns(cx: &Context, wording: &mut Wording, notes: &[Note]) -> Vec<Turn> {
    let (mut turns, mut numbers) = (Vec::<Turn>::new(), FxHashMap::default());
    let mut is_after_call = false;
    for note in notes {
        let (stack, happening) = (cx.program().source_stack(note.trace()), note.happening());
        let users = stack.iter().position(|it| !it.is_std && !it.file.starts_with(OWN_SOURCES));
        let inside = &stack[..users.unwrap_or(stack.len())];
        let called = inside.last().map(|it| &*it.function).filter(|it| !is_atomic_wrapper(it));
        let is_atomic = happening.source().is_some()
            || happening.store().is_some()
            || matches!(happening, Happening::Fence(_));
        let called = called.or(note.model()).filter(|_| is_atomic);
        if is_atomic && users.is_none() {
            continue;
        }
        let source = |store: Option<u32>| match store {
            Some(store) => numbers.get(&store).copied().map(Source::Turn),
            None => Some(Source::Initial),
        };
        let turn = Turn {
            thread: note.thread().0,
            frame: users.map_or_else(SourceFrame::default, |index| stack[index].clone()),
            operation: called.map_or_else(|| wording.happening(happening), short_name),
            source: happening.source().filter(|_| called.is_none()).and_then(source),
        };
        let is_here = |last: &Turn| (last.thread, &last.frame) == (turn.thread, &turn.frame);
        match turns.last_mut() {
            Some(last) if is_here(last) && called.is_some() => {}
            Some(last) if is_here(last) && is_after_call && !is_atomic => *last = turn,
            _ => turns.push(turn),
        }
        is_after_call = called.is_some();
        numbers.extend(happening.store().map(|store| (store, turns.len())));
    }
    turns
}

/// `<std::sync::Mutex<u8>>::lock` as `Mutex::lock`.
fn short_name(function: &str) -> String {
    let (mut plain, mut depth) = (String::new(), 0);
    let (is_method, function) =
        function.strip_prefix('<').map_or((false, function), |it| (true, it));
    for (index, character) in function.char_indices() {
        match character {
            '<' => depth += 1,
            '>' if !function[..index].ends_with('-') => depth = (depth - 1).max(0),
            _ if depth == 0 => plain.push(character),
            _ => {}
        }
    }
    let last =
        |path: &str| path.trim_end_matches("::").rsplit("::").next().unwrap_or_default().to_owned();
    match plain.trim_end_matches("::").rsplit_once("::").filter(|_| is_method) {
        Some((owner, method)) => {
            format!("{}::{method}", last(owner.split(" as ").next().unwrap_or(owner)))
        }
        None if last(&plain).starts_with("drop_") => "drop".to_owned(),
        None => last(&plain),
    }
}

#[cfg(test)]
mod tests {
    use super::short_name;

    #[test]
    fn names_lose_their_paths_and_arguments() {
        let names = [
            ("<std::sync::poison::mutex::Mutex<alloc::vec::Vec<u8>>>::lock", "Mutex::lock"),
            ("<alloc::sync::Arc<fn() -> u8> as core::clone::Clone>::clone", "Arc::clone"),
            ("std::thread::scoped::scope::<a::{closure#0}, ()>", "scope"),
            ("core::ptr::drop_in_place::<a::B>", "drop"),
            ("pthread_join", "pthread_join"),
        ];
        names.iter().for_each(|(long, short)| assert_eq!(&short_name(long), short));
    }
}
