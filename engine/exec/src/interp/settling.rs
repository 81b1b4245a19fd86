//! Splitting a state until its cursors are known, and sealing the guards of the parts.
//!
//! A sealed guard means what it did, but all that it has tested is one opaque subject, apart from
//! lengths, addresses and the bytes that values still depend on. Later tests then cost what they
//! would at the start of the input.

use std::hash::BuildHasher;

use membound_ir::{BlockId, Reg};
use membound_ops::Comparison;
use membound_term::{Cond, Node, Part, Term};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::context::{Context, State};
use crate::memory::{Background, Cell};
use crate::thread::Code;
use crate::value::{ObjectId, Parts, Value};

/// A cursor with more values than this stays symbolic.
const MOST_VALUES: usize = 300;

/// No more states than this are made of one.
const MOST_STATES: usize = 1024;

const LEAST_INDEX_BITS: u32 = 32;

/// A slot with more cells than this is a buffer.
const MOST_CELLS: usize = 32;

#[derive(Clone, Copy)]
enum Home {
    Register(Reg),
    Cell(ObjectId, u64),
}

#[derive(Clone, Copy)]
struct Variable {
    home: Home,
    width: u32,
    /// As it is stored.
    stored: Value,
    /// In the current runs.
    value: Value,
    /// Its bits, if they depend on what was read. The input's length does not.
    varying: Option<Term>,
}

/// The runs of a state in which some cursors have these values.
#[derive(Clone)]
struct Choice {
    when: Cond,
    values: SmallVec<[(Term, u64); 2]>,
}

/// What a forgotten object's defined prefix is at least.
struct Prefix {
    object: ObjectId,
    least: u64,
    cursors: Vec<Term>,
}

pub(super) struct Settling {
    variables: Vec<Variable>,
    /// With the current guard they partition it.
    choices: Vec<Choice>,
    prefixes: Vec<Prefix>,
    /// The current guard as one subject.
    whole: Cond,
}

impl Settling {
    /// For the current state, which is at the start of the block.
    pub(super) fn new(cx: &mut Context, code: &Code, block: BlockId) -> Settling {
        let (variables, guard) = (variables(cx, code, block), cx.guard());
        let cursors = cursors(cx, &variables);
        let (choices, prefixes) = (choices(cx, &cursors), prefixes(cx, &cursors));
        Settling { variables, choices, prefixes, whole: cx.terms().opaque(guard) }
    }

    /// A part of the current state, and a digest of its known values. Its registers are the current ones.
    pub(super) fn next(&mut self, cx: &mut Context) -> Option<(State, u64)> {
        let choice = self.choices.pop()?;
        let (mut state, mut known, mut open) = (cx.copy_state(), Vec::new(), Vec::new());
        for variable in &self.variables {
            let value = choice.value_of(cx, variable);
            assign(cx, &mut state, variable, value);
            match value {
                Value::Known { bits, .. } => known.push(bits),
                _ => open.extend(variable.varying),
            }
        }
        for prefix in &self.prefixes {
            // How far beyond the cursors bytes are defined differs between the ways to them.
            let cursors = prefix.cursors.iter().filter_map(|&cursor| choice.fixed(cursor));
            let others = known.iter().copied().filter(|&at| at <= prefix.least);
            let defined = cx.word(cursors.chain(others).max().unwrap_or(prefix.least));
            cx.writer_in(&mut state, prefix.object).replace(Background::Unknown(defined).into());
        }
        let (kept, guard, terms) = (inputs_of(cx, open), cx.guard(), cx.terms());
        let [shown, chosen] = [guard, choice.when].map(|cond| terms.without_bytes(cond, &kept));
        let (runs, shown) = (terms.and(self.whole, choice.when), terms.and(shown, chosen));
        let runs = terms.opaque(runs);
        Some((state.limited_to(terms.and(runs, shown)), FxBuildHasher.hash_one(known)))
    }
}

impl Choice {
    fn fixed(&self, cursor: Term) -> Option<u64> {
        self.values.iter().find(|it| it.0 == cursor).map(|it| it.1)
    }

    fn value_of(&self, cx: &mut Context, variable: &Variable) -> Value {
        let Some(bits) = variable.varying else { return variable.value };
        let bits = match self.fixed(bits) {
            Some(value) => cx.terms().constant(variable.width, value.into()),
            None => cx.terms().narrow(bits, self.when),
        };
        if !cx.terms().is_constant(bits) {
            return variable.value;
        }
        let parts = cx.expand(variable.value, variable.width);
        cx.pack(Parts { bits, ..parts })
    }
}

/// The current state is at the start of the block.
pub(super) fn seal_current(cx: &mut Context, code: &Code, block: BlockId) {
    let open = variables(cx, code, block).iter().filter_map(|it| it.varying).collect();
    let (kept, guard, terms) = (inputs_of(cx, open), cx.guard(), cx.terms());
    let (whole, shown) = (terms.opaque(guard), terms.without_bytes(guard, &kept));
    let (sealed, state) = (terms.and(whole, shown), cx.take_state());
    cx.resume(state.limited_to(sealed));
}

fn inputs_of(cx: &mut Context, values: Vec<Term>) -> Vec<Term> {
    let terms = cx.terms();
    let is_opaque =
        |part| matches!(part, Part::Term(it) if matches!(terms.node(it), Node::Holds(_)));
    let input = |part| match part {
        Part::Term(term) if terms.is_input(term) => Some(term),
        _ => None,
    };
    terms
        .new_parts(values.into_iter().map(Part::Term), is_opaque)
        .into_iter()
        .filter_map(input)
        .collect()
}

/// The live registers, and the cells of small slots other than the input.
fn variables(cx: &mut Context, code: &Code, block: BlockId) -> Vec<Variable> {
    let input = cx.state().head().map(|head| head.object);
    let (function, base) = (code.function(), cx.thread().frame().base());
    let in_register = |&reg: &Reg| {
        (Home::Register(reg), function.registers[reg.index()], *cx.thread().register(base, reg))
    };
    let mut all: Vec<_> = function.blocks[block.index()].live.iter().map(in_register).collect();
    for slot in cx.memory().slots() {
        let cells = || slot.object().contents().cells();
        if cells().nth(MOST_CELLS).is_none() && Some(slot.id()) != input {
            all.extend(cells().map(|it| (Home::Cell(slot.id(), it.offset), it.size * 8, it.value)));
        }
    }
    let variable = |(home, width, stored)| {
        let bits = |value| match value {
            Value::Plain(bits) | Value::Pointer { offset: bits, .. } => Some(bits),
            _ => None,
        };
        let varies = bits(stored).is_some_and(|bits| cx.depends_on_bytes(bits));
        let value = if varies { cx.narrow(stored) } else { stored };
        Variable { home, width, stored, value, varying: bits(value).filter(|_| varies) }
    };
    all.into_iter().map(variable).collect()
}

fn assign(cx: &mut Context, state: &mut State, variable: &Variable, value: Value) {
    let base = cx.thread().frame().base();
    match variable.home {
        Home::Register(reg) => cx.thread_mut().set_register(base, reg, value),
        Home::Cell(..) if value == variable.stored => {}
        Home::Cell(id, offset) => {
            cx.writer_in(state, id).put(Cell { offset, size: variable.width / 8, value })
        }
    }
}

/// Where the output is written through a pointer that moves, numbers are lengths. Otherwise they
/// may be indices.
fn cursors(cx: &mut Context, variables: &[Variable]) -> Vec<Term> {
    let is_pointer = |it: &&Variable| matches!(it.value, Value::Pointer { .. });
    for pointer in variables.iter().filter(is_pointer).filter(|it| it.varying.is_some()) {
        let (parts, guard) = (cx.expand(pointer.value, pointer.width), cx.guard());
        if cx.values().pointees(parts, guard).iter().any(|it| cx.forgets(it.object)) {
            cx.refinements().note_pointer_cursors();
        }
    }
    let has_indices = !cx.refinements().has_pointer_cursors();
    let is_index = |it: &Variable| has_indices && (LEAST_INDEX_BITS..=64).contains(&it.width);
    variables
        .iter()
        .filter(|it| is_pointer(it) || is_index(it))
        .filter_map(|it| it.varying)
        .collect()
}

fn choices(cx: &mut Context, cursors: &[Term]) -> Vec<Choice> {
    let mut choices = vec![Choice { when: Cond::TRUE, values: SmallVec::new() }];
    for &cursor in cursors {
        for earlier in std::mem::take(&mut choices) {
            let runs = cx.within(earlier.when);
            let is_open = earlier.fixed(cursor).is_none();
            let cases = is_open.then(|| cx.terms().enumerate(cursor, runs, MOST_VALUES)).flatten();
            let Some(cases) = cases.filter(|it| choices.len() + it.len() <= MOST_STATES) else {
                choices.push(earlier);
                continue;
            };
            for (when, value) in cases {
                let (when, mut values) = (cx.exactly(when), earlier.values.clone());
                values.push((cursor, value));
                if cx.terms().intersects(runs, when) {
                    choices.push(Choice { when: cx.terms().and(earlier.when, when), values });
                }
            }
        }
    }
    choices
}

/// Of the forgotten objects that may not be defined throughout.
fn prefixes(cx: &mut Context, cursors: &[Term]) -> Vec<Prefix> {
    let (guard, objects) = (cx.guard(), cx.refinements().forgotten().to_vec());
    let prefix = |object| {
        let known = cx.loaded_entry(object)?.object().clone();
        let defined = known.contents().as_unknown().filter(|&it| cx.plain(it) != known.size())?;
        let (defined, mut cursors) = (cx.terms().narrow(defined, guard), cursors.to_vec());
        cursors.retain(|&cursor| is_within(cx, cursor, defined));
        Some(Prefix { object, least: cx.terms().range(defined, guard).0 as u64, cursors })
    };
    objects.into_iter().filter_map(prefix).collect()
}

/// True only if the cursor is at most `end` in all of the current runs.
fn is_within(cx: &mut Context, cursor: Term, end: Term) -> bool {
    let (guard, terms) = (cx.guard(), cx.terms());
    terms.width(cursor) <= terms.width(end) && {
        let cursor = terms.zero_extend(cursor, terms.width(end));
        let is_beyond = terms.compare_under(Comparison::ULt, end, cursor, guard);
        !cx.may(is_beyond) || {
            let is_beyond = cx.exactly(is_beyond);
            !cx.may(is_beyond)
        }
    }
}
