//! Calls that search constant tables for one number, as `char::is_alphabetic` does.
//!
//! Merged, such a search is a long loop over choices between all entries. Path by path it is short. So
//! it is run once by itself, on a new input, and each call gets its results from what that has shown.

use std::rc::Rc;

use membound_ir::{Call, SymbolId};
use membound_ops::word_mask;
use membound_solver::Work;
use membound_term::{Cond, Model, Term, Terms};

use super::callees::Callee;
use super::primitives::Primitive;
use super::{Shims, Source};
use crate::access::Gate;
use crate::context::{Context, Lookup, Purpose, Refinements, Row, Step, survive};
use crate::diagnosis::Gap;
use crate::interp::{Event, Exit, Interpreter, Policy, is_plain, may_be_lookup};
use crate::thread::Code;
use crate::value::Value;

/// The sizes of argument for which tables are made. A `char` has 21 bits.
const ARGUMENT_BITS: [u32; 3] = [21, 32, 64];

/// A function must have read a constant by the first, and its table be made by the second.
const FIRST_LOOK: Work = Work::millis(1);
const MOST_WORK: Work = Work::millis(150);

/// A choice between more results is no simpler than the search.
const MOST_VALUES: usize = 256;

impl Shims {
    /// Gives the results of the call at hand, if a table has them. Says whether it has.
    pub(super) fn look_up(
        &mut self,
        interp: &mut Interpreter,
        code: &Code,
        call: &Call,
    ) -> Step<bool> {
        let has_devices = interp.gate().monitors().devices().are_declared();
        let (cx, signature) = (interp.cx(), &code.function().signature);
        let &[Value::Plain(argument)] = cx.thread().arguments() else { return Ok(false) };
        let is_watched = has_devices || cx.is_replay() || cx.options().unwind.is_some();
        if is_watched || !may_be_lookup(signature) || !is_plain(cx.code(), call, code) {
            return Ok(false);
        }
        let Some(lookup) = lookup_for(cx, code, argument) else { return Ok(false) };
        let is_missing = !lookup.has(cx.terms(), argument);
        if !cx.rule_out_of_call(is_missing)? {
            return Ok(false);
        }
        for (index, ty) in signature.results.iter().enumerate() {
            let result = lookup.result(interp.cx().terms(), argument, index, ty.width);
            let result = interp.cx().plain(result);
            interp.give(result);
        }
        self.callees.note_use(lookup);
        Ok(true)
    }
}

fn lookup_for(cx: &mut Context, code: &Code, argument: Term) -> Option<Rc<Lookup>> {
    let (guard, width) = (cx.guard(), cx.terms().width(argument));
    let (function, promises) = (code.symbol(), &code.function().signature.params[0].promises);
    let greatest = match promises.ranges[..] {
        [(low, end)] if low < end => end - 1,
        _ => cx.terms().range(argument, guard).1,
    };
    let bits = ARGUMENT_BITS.into_iter().find(|&bits| greatest >> bits == 0)?.min(width);
    let setup = cx.setup().clone();
    setup.lookups().get((function, bits), || {
        let apart = Context::new(setup.with_new_ration(), Purpose::Search, Refinements::default());
        let mut interp = Interpreter::new(Gate::new(apart), Policy::Never);
        interp.split_on_tables();
        let input = interp.cx().terms().bounded_variable(width, 0, word_mask(bits), 0);
        let lookup = tabulate(&mut interp, function, input);
        cx.spend(interp.cx().work());
        tracing::debug!(
            function = cx.name(function),
            bits,
            is_made = lookup.is_some(),
            work = interp.cx().work().units(),
            "lookup"
        );
        lookup.filter(|it| it.most_values() <= MOST_VALUES)
    })
}

fn tabulate(interp: &mut Interpreter, function: SymbolId, input: Term) -> Option<Lookup> {
    let mut shims = Shims::new(Source::Symbolic);
    shims.read_directives(interp.cx()).ok()?;
    let assumptions = interp.cx().ledger().assumptions().len();
    let argument = interp.cx().plain(input);
    shims.start(interp, function, &[argument]).ok()?;
    let has_repeated = run_search(&mut shims, interp, input)?;

    let (exits, cx) = (interp.take_exits(), interp.cx());
    let is_pure = !cx.has_loaded_variables()
        && (cx.polls(), cx.side_effects()) == (0, 0)
        && shims.covers.all().is_empty()
        && cx.ledger().assumptions().len() == assumptions;
    is_pure.then_some(())?;
    let (ledger, values) = cx.ledger_and_values();
    let obligations = ledger.obligations().open();
    let mut left_out = vec![ledger.obligations().failing(&obligations, values)];
    left_out.extend(ledger.unexplored().iter().map(|it| it.runs()));
    let left_out = cx.any_of(&left_out);
    let mut rows = Vec::new();
    for exit in exits {
        (cx.work() <= MOST_WORK).then_some(())?;
        for (runs, results) in cases_of(cx, exit, left_out)? {
            rows.extend(rows_of(cx.terms(), input, runs, &results)?);
        }
    }
    // Without a loop only a test of a wide number gains, which becomes a test of each of its bytes.
    let is_wide = cx.terms().width(input) > u8::BITS;
    Lookup::new(rows, shims.reached()).filter(|it| has_repeated || is_wide && it.most_values() <= 2)
}

/// Runs all paths of the call to their ends, and tells whether any has repeated a loop. None if it is no
/// short search in a table.
fn run_search(shims: &mut Shims, interp: &mut Interpreter, input: Term) -> Option<bool> {
    let mut has_repeated = false;
    loop {
        let (event, cx) = (interp.run().ok()?, interp.cx());
        cx.terms().renew_budgets();
        let has_table = cx.has_loaded_globals();
        (cx.work() <= if has_table { MOST_WORK } else { FIRST_LOOK }).then_some(())?;
        match event {
            Event::Done => return has_table.then_some(has_repeated),
            Event::Call(symbol) => _ = survive(enter_plain_code(shims, interp, symbol)).ok()?,
            Event::BackEdge(of) => {
                let guard = cx.guard();
                let terms = cx.terms();
                (terms.is_exact(guard) || few_inputs(terms, input, guard).is_some())
                    .then_some(())?;
                has_repeated = true;
                interp.repeat(of);
            }
            Event::Checkpoint => {}
            Event::Recursion | Event::Returned | Event::Atomic | Event::Volatile => return None,
        }
    }
}

/// Anything else may have an effect, so its runs are left out of the table.
fn enter_plain_code(shims: &mut Shims, interp: &mut Interpreter, symbol: SymbolId) -> Step {
    let (caller, pc) = (interp.cx().code().clone(), interp.cx().thread().pc());
    match shims.callee(interp, symbol) {
        Callee::Code(code) => interp.enter_as_called(code, caller.call_at(pc)),
        // C's rules, which are about the function's own variables.
        Callee::Primitive(Primitive::Marker(_)) => shims.call(interp, symbol).map(drop),
        _ => {
            let name = interp.cx().name(symbol).to_owned();
            Err(interp.cx().give_up(Gap::Undefined(name)))
        }
    }
}

/// The inputs that the runs may have, if those are few.
fn few_inputs(terms: &mut Terms, input: Term, runs: Cond) -> Option<Vec<u64>> {
    let allowed = terms.allowed(input, runs)?;
    let inputs: Vec<u64> =
        allowed.iter().flat_map(|it| it.0..=it.1).take(MOST_VALUES + 1).collect();
    (inputs.len() <= MOST_VALUES).then_some(inputs)
}

/// The runs that return, by the alternatives of their results. None unless those are plain numbers.
fn cases_of(cx: &mut Context, exit: Exit, left_out: Cond) -> Option<Vec<(Cond, Vec<Term>)>> {
    let runs = cx.terms().and(exit.runs(), !left_out);
    let Some(results) = exit.into_parts().1 else { return Some(Vec::new()) };
    let mut cases = vec![(runs, Vec::new())];
    for result in results {
        let terms = cx.terms();
        let bits = match result {
            Value::Plain(bits) => bits,
            _ => terms.constant(u64::BITS, result.as_int()?.into()),
        };
        for (runs, earlier) in std::mem::take(&mut cases) {
            for (when, value) in terms.alternatives(bits, runs) {
                cases.push((terms.and(runs, when), [&earlier[..], &[value]].concat()));
            }
        }
    }
    cases.retain(|case| case.0 != Cond::FALSE);
    Some(cases)
}

/// None unless the results are constants on intervals of the input, or there are few inputs to try.
fn rows_of(terms: &mut Terms, input: Term, runs: Cond, results: &[Term]) -> Option<Vec<Row>> {
    let mut variables = terms.variables_of(runs);
    variables.extend(results.iter().flat_map(|&it| terms.variables(it)));
    (variables.iter().all(|&it| it == input) && !terms.has_arrays()).then_some(())?;

    let are_constant = results.iter().all(|&it| terms.is_constant(it));
    let arguments = match terms.as_intervals(runs, input).filter(|_| are_constant) {
        Some(intervals) => intervals,
        None => few_inputs(terms, input, runs)?.into_iter().map(|it| (it, it)).collect(),
    };
    let row = |arguments: (u64, u64)| {
        let mut model = Model::default();
        model.set(terms, input, arguments.0.into());
        model.holds(terms, runs).then_some(())?;
        let results = results.iter().map(|&it| model.value(terms, it) as u64).collect();
        Some((arguments, results))
    };
    Some(arguments.into_iter().filter_map(row).collect())
}
