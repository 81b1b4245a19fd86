//! What a pure function of one number returns, as a table that all searches of a harness share.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use membound_ir::{Location, SymbolId};
use membound_term::{Cond, Term, Terms};
use rustc_hash::FxHashMap;

/// Ascending, with both ends.
type Intervals = Vec<(u64, u64)>;

pub struct Lookup {
    /// The arguments on which the function returns, and no check fails.
    domain: Intervals,
    /// For each result, the arguments that give each of its values.
    results: Vec<BTreeMap<u64, Intervals>>,
    /// The places in the user's functions that some argument gets to.
    reached: Vec<(SymbolId, Vec<Location>)>,
}

/// An interval of arguments, and the results that all of them give.
pub type Row = ((u64, u64), Vec<u64>);

/// A function, and the bits of its argument.
type Key = (SymbolId, u32);

/// Absent where there is no such table.
#[derive(Default)]
pub struct Lookups(RefCell<FxHashMap<Key, Option<Rc<Lookup>>>>);

impl Lookups {
    pub fn get(&self, key: Key, make: impl FnOnce() -> Option<Lookup>) -> Option<Rc<Lookup>> {
        self.0.borrow_mut().entry(key).or_insert_with(|| make().map(Rc::new)).clone()
    }
}

fn append(intervals: &mut Intervals, (low, high): (u64, u64)) {
    match intervals.last_mut() {
        Some(last) if last.1 + 1 == low => last.1 = high,
        _ => intervals.push((low, high)),
    }
}

impl Lookup {
    /// No two rows may share an argument.
    pub fn new(mut rows: Vec<Row>, reached: Vec<(SymbolId, Vec<Location>)>) -> Option<Lookup> {
        rows.sort_unstable();
        let mut results = vec![BTreeMap::new(); rows.first()?.1.len()];
        let mut domain = Intervals::new();
        for (arguments, row) in rows {
            append(&mut domain, arguments);
            for (values, value) in results.iter_mut().zip(row) {
                append(values.entry(value).or_default(), arguments);
            }
        }
        Some(Lookup { domain, results, reached })
    }

    pub fn reached(&self) -> &[(SymbolId, Vec<Location>)] {
        &self.reached
    }

    pub fn most_values(&self) -> usize {
        self.results.iter().map(BTreeMap::len).max().unwrap_or(0)
    }

    pub fn has(&self, terms: &mut Terms, argument: Term) -> Cond {
        terms.among(argument, &self.domain)
    }

    /// Right wherever it [has](Self::has) the argument.
    pub fn result(&self, terms: &mut Terms, argument: Term, index: usize, width: u32) -> Term {
        let mut values: Vec<(&u64, &Intervals)> = self.results[index].iter().collect();
        // The last case gets what the others leave, which spares the longest test.
        values.sort_by_key(|(_, arguments)| arguments.len());
        let last = values.len() - 1;
        let case = |(at, (&value, arguments)): (usize, (&u64, &Intervals))| {
            let when = if at == last { Cond::TRUE } else { terms.among(argument, arguments) };
            (when, terms.constant(width, value.into()))
        };
        let cases: Vec<(Cond, Term)> = values.into_iter().enumerate().map(case).collect();
        terms.cases(&cases)
    }
}
