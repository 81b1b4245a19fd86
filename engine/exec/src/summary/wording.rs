//! An invariant in the user's variable names. A pointer appears as its offset in its block.

use membound_ops::{Comparison, sign_extend};
use membound_term::{Node, Term, Terms};

use super::guesses::{Guess, Statement, all_of, constants_of};
use super::ranking::Measure;
use super::shape::*;
use super::{Subject, may_happen};
use crate::context::{Context, Step};
use crate::outcome::Induction;
use crate::value::{ObjectId, Value};

const UNNAMED: &str = "a distance that has no name in the source";

/// Terms with their names, the best first.
pub(super) struct Names(Vec<(Term, String)>);

impl Names {
    pub(super) fn measure(&self, terms: &mut Terms, (low, high): Measure) -> Option<String> {
        let (low, high) = (self.word(terms, low)?, self.word(terms, high)?);
        Some(match low.as_str() {
            "0" => high,
            _ if low.contains(' ') => format!("{high} - ({low})"),
            _ => format!("{high} - {low}"),
        })
    }

    fn word(&self, terms: &mut Terms, term: Term) -> Option<String> {
        let width = terms.width(term);
        if let Some(value) = terms.as_u128(term) {
            return Some(number(value, width));
        }
        let peers: Vec<&(Term, String)> =
            self.0.iter().filter(|(named, _)| terms.width(*named) == width).collect();
        let mut rests: Vec<(Term, String)> =
            peers.iter().map(|(named, name)| (terms.sub(term, *named), name.clone())).collect();
        // Two names are tried only after one, and an exact name before one with a constant.
        rests.sort_by_key(|(rest, _)| !terms.is_zero(*rest));
        for (rest, name) in rests.clone() {
            for (other, other_name) in &peers {
                rests.push((terms.add(rest, *other), format!("{name} - {other_name}")));
                rests.push((terms.sub(rest, *other), format!("{name} + {other_name}")));
            }
        }
        let known = rests.into_iter().find_map(|(rest, text)| Some((terms.as_u128(rest)?, text)));
        match known {
            Some((0, text)) => Some(text),
            Some((rest, text)) => Some(plus(&text, sign_extend(rest, width), "")),
            None => match terms.node(term).clone() {
                Node::SignExtend(inner) => self.word(terms, inner),
                Node::Concat(pieces) if pieces.len() == 2 && terms.is_zero(pieces[1]) => {
                    self.word(terms, pieces[0])
                }
                _ => None,
            },
        }
    }
}

/// Values near the top of a type read better as negative.
fn number(value: u128, width: u32) -> String {
    let signed = sign_extend(value, width);
    if width > 16 && (-4096..0).contains(&signed) { signed.to_string() } else { value.to_string() }
}

fn plus(text: &str, amount: i128, factor: &str) -> String {
    let sign = if amount < 0 { '-' } else { '+' };
    match (amount.unsigned_abs(), factor) {
        (amount, "") => format!("{text} {sign} {amount}"),
        (1, _) => format!("{text} {sign} {factor}"),
        (amount, _) => format!("{text} {sign} {amount} * {factor}"),
    }
}

/// Leaves out what cannot be named, and what the rest implies.
pub(super) async fn describe(
    cx: &mut Context<'_>,
    subject: &Subject,
    summary: &Summary,
    guesses: &[Guess],
    measures: &[Measure],
) -> Step<Induction> {
    let names = names(cx, subject, summary);
    let mut invariant = steps_in_words(cx, subject, summary, &names);
    let mut worded: Vec<(Guess, String)> = (guesses.iter())
        .filter_map(|&guess| Some((guess, statement_in_words(cx, guess.statement, &names)?)))
        .collect();
    worded.sort_by_key(|(_, text)| (text.contains("round"), text.len()));
    for index in (0..worded.len()).rev() {
        let (guess, text) = worded.remove(index);
        let others: Vec<Guess> = worded.iter().map(|(other, _)| *other).collect();
        let others = all_of(cx, &others);
        let others = cx.terms().and(subject.origin.state().guard(), others);
        let says_more = cx.terms().and(others, !guess.holds);
        if may_happen(cx, says_more).await? {
            worded.insert(index, (guess, text));
        }
    }
    invariant.extend(worded.into_iter().map(|(_, text)| text));
    for &(id, spread) in &summary.buffers {
        let Spread::Range { start, end } = spread else { continue };
        let [start, end] = [start, end].map(|edge| names.word(cx.terms(), edge));
        if let (Some(block), Some(start), Some(end)) = (block_name(cx, subject, id), start, end) {
            invariant.push(format!("written({block}, {start}..{end})"));
        }
    }
    let components: Vec<String> = measures
        .iter()
        .map(|&measure| names.measure(cx.terms(), measure).unwrap_or_else(|| UNNAMED.to_owned()))
        .collect();
    let ranking = (!components.is_empty()).then(|| components.join(", then "));
    Ok(Induction {
        stack: cx.program().source_stack(&cx.thread().loop_trace(subject.of)),
        invariant,
        shapes: Vec::new(),
        ranking,
    })
}

fn steps_in_words(
    cx: &mut Context,
    subject: &Subject,
    summary: &Summary,
    names: &Names,
) -> Vec<String> {
    let fixed =
        Names(names.0.iter().filter(|(term, _)| *term < summary.counter).cloned().collect());
    let mut steps = Vec::new();
    for scalar in &summary.scalars {
        let Motion::Steps(step) = scalar.motion else { continue };
        let step = sign_extend(cx.terms().as_u128(step).unwrap_or(0), scalar.width);
        let name = home_name(subject, scalar.home, scalar.first.provenance.is_some());
        if let (Some(name), Some(first)) = (name, fixed.word(cx.terms(), scalar.first.bits)) {
            steps.push(format!("{name} == {}", plus(&first, step, "round")));
        }
    }
    steps
}

fn statement_in_words(cx: &mut Context, statement: Statement, names: &Names) -> Option<String> {
    let terms = cx.terms();
    Some(match statement {
        Statement::Order(op, a, b) => {
            let sign = if matches!(op, Comparison::ULt | Comparison::SLt) { "<" } else { "<=" };
            format!("{} {sign} {}", names.word(terms, a)?, names.word(terms, b)?)
        }
        Statement::Stride(term, first, bits) => {
            let rest = terms.extract(first, 0, bits);
            format!("{} % {} == {}", names.word(terms, term)?, 1 << bits, terms.as_u128(rest)?)
        }
        Statement::Among(term, sources) => {
            let values: Vec<_> = constants_of(terms, sources)?.iter().map(u64::to_string).collect();
            format!("{} is one of {}", names.word(terms, term)?, values.join(", "))
        }
        Statement::Hint(location) => {
            format!("invariant!(..) at line {}", cx.program().frames(location).last()?.line)
        }
    })
}

pub(super) fn names(cx: &mut Context, subject: &Subject, summary: &Summary) -> Names {
    let mut names = Vec::new();
    for scalar in &summary.scalars {
        let name = home_name(subject, scalar.home, scalar.first.provenance.is_some());
        names.extend(summary.bits(cx.terms(), scalar).zip(name));
    }
    let mut sizes = Vec::new();
    for (home, value, width) in named_homes(cx, subject) {
        let parts = cx.expand(value, width);
        let is_fixed = !summary.scalars.iter().any(|scalar| scalar.home == home);
        if is_fixed && !cx.terms().is_constant(parts.bits) {
            let name = home_name(subject, home, parts.provenance.is_some());
            names.extend(name.map(|name| (parts.bits, name)));
        }
        for pointee in cx.values().pointees(parts, subject.origin.state().guard()) {
            let entry = cx.entry_in(subject.origin.state(), pointee.object);
            if let Some(Value::Plain(size)) = entry.map(|entry| entry.object().size()) {
                let name = home_name(subject, home, false);
                sizes.extend(name.map(|name| (size, format!("size({name})"))));
            }
        }
    }
    names.extend(sizes);
    names.push((summary.counter, "round".to_owned()));
    Names(names)
}

/// The registers that are live at the head, and the words of small objects that they point to.
fn named_homes(cx: &mut Context, subject: &Subject) -> Vec<(Home, Value, u32)> {
    const WORDS: u64 = 4;
    let (word, mut homes) = (cx.pointer_width() / 8, Vec::new());
    for (index, reg) in subject.code.live_at_head(subject.of).iter().enumerate() {
        homes.push((Home::Register(index), subject.code.function().registers[reg.index()]));
        let Value::Known { object, bits, .. } = subject.origin.registers()[index] else { continue };
        let Some(entry) = cx.entry_in(subject.origin.state(), object) else { continue };
        let offsets = (0..WORDS).map(|count| bits.wrapping_add(count * u64::from(word)));
        let cells = offsets.filter(|&at| entry.object().contents().cell(at, word).is_some());
        homes.extend(cells.map(|at| (Home::Cell(object, (at, word)), word * 8)));
    }
    let value = |(home, width)| (home, value_at(cx, &subject.origin, home), width);
    homes.into_iter().map(value).collect()
}

fn block_name(cx: &mut Context, subject: &Subject, id: ObjectId) -> Option<String> {
    let provenance = Some(cx.values().provenance(id));
    named_homes(cx, subject).into_iter().find_map(|(home, value, width)| {
        (cx.expand(value, width).provenance == provenance).then_some(())?;
        home_name(subject, home, false)
    })
}

/// A field is written `variable@offset`.
fn home_name(subject: &Subject, home: Home, is_offset: bool) -> Option<String> {
    let registers = subject.code.live_at_head(subject.of);
    let known = &subject.code.function().loops[subject.of.index()].names;
    let name_of = |index: usize| {
        known.iter().find(|(reg, _)| *reg == registers[index]).map(|(_, name)| name.as_str())
    };
    let name = match home {
        Home::Register(index) => name_of(index)?.replace('+', "@"),
        Home::Cell(id, (offset, _)) => (0..registers.len()).find_map(|index| {
            let Value::Known { object, bits, .. } = subject.origin.registers()[index] else {
                return None;
            };
            let field = offset.checked_sub(bits).filter(|_| object == id)?;
            Some(format!("{}@{field}", name_of(index)?.trim_start_matches('&')))
        })?,
        Home::BytesInUse(_) => return None,
    };
    Some(if is_offset { format!("offset({name})") } else { name })
}
