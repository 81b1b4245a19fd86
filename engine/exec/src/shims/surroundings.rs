//! What the system gives a process, and what C leaves to its library.

use membound_ir::protocol::{self, Allocator};
use membound_ir::{Align, Origin};
use membound_ops::{Comparison, word_mask};
use membound_term::Cond;

use super::arguments::{Arguments, size};
use super::{Inputs, host};
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::{Assumption, Use};
use crate::memory::{Background, Contents, Entry, Object, Storage};
use crate::options::Driver;
use crate::semantics::{defined_integer, resolve, text, unspecified};
use crate::value::{Pointee, Value};

/// Linux allows a string 32 pages with its terminator, and all of them with their pointers 6 MiB.
const MOST_STRINGS: u64 = (1 << 20) - 1;

const LONGEST_STRING: u64 =
    if cfg!(target_arch = "x86_64") { (1 << 17) - 1 } else { (1 << 21) - 1 };

/// Without a bound, only so many arguments are spelled out, the program's name included.
const LISTED_ARGUMENTS: u64 = 8;

/// The largest number that has a text on Linux.
const LAST_ERROR: u64 = 133;

/// Any difference of two bytes, and one size that is lost in a `char`.
const LARGEST_ORDER: u64 = 256;

#[derive(Clone, Copy)]
pub enum Provision {
    /// Any number of arguments, the name included.
    ArgumentCount,
    /// How many of them are to be made.
    ListedArguments,
    /// Any string that a process may be given.
    String,
    /// The length of such a string, unless it was written to.
    KnownLength,
    /// Gives up the runs that access a range.
    LeaveUnexplored,
    ErrorText,
    HashSeed,
    LeastProcessor,
    /// Any number up to a constant.
    Unspecified,
    AnyWithSign,
    IsTest,
    /// Of a fuzz target, and one more. Zero for any other harness.
    InputLengths,
    Host,
}

impl Provision {
    pub fn named(name: &str) -> Option<Provision> {
        Some(match name {
            "membound_argument_count" => Provision::ArgumentCount,
            "membound_listed_arguments" => Provision::ListedArguments,
            "membound_given_string" => Provision::String,
            "membound_known_length" => Provision::KnownLength,
            "membound_leave_unexplored" => Provision::LeaveUnexplored,
            "membound_error_text" => Provision::ErrorText,
            "membound_hash_seed" => Provision::HashSeed,
            "membound_least_processor" => Provision::LeastProcessor,
            "membound_unspecified" => Provision::Unspecified,
            "membound_any_with_sign" => Provision::AnyWithSign,
            "membound_is_test" => Provision::IsTest,
            "membound_input_lengths" => Provision::InputLengths,
            "membound_host" => Provision::Host,
            _ => return None,
        })
    }

    pub fn provide(
        self,
        gate: &mut Gate,
        inputs: &mut Inputs,
        arguments: &Arguments,
    ) -> Step<Option<Value>> {
        use Provision::*;
        let (cx, width) = (gate.cx(), arguments.result_width());
        let most_arguments = cx.options().most_arguments;
        let with_name = most_arguments.map(|most| u64::from(most) + 1);
        Ok(Some(match (self, arguments.values()) {
            (ArgumentCount, []) => {
                most_arguments
                    .into_iter()
                    .for_each(|most| cx.ledger().assume(Assumption::MostArguments(most)));
                let count = inputs.count(cx, with_name.unwrap_or(MOST_STRINGS))?;
                let has_name = cx.terms().non_zero(count);
                cx.assume(has_name)?;
                cx.plain(count)
            }
            (ListedArguments, []) => Value::int(with_name.unwrap_or(LISTED_ARGUMENTS)),
            (String, []) => given_string(gate, inputs)?,
            (KnownLength, &[text]) => known_length(cx, text)?,
            (LeaveUnexplored, &[start, len, why, why_len]) => {
                let why = text(cx, why, why_len);
                return leave_unexplored(gate, start, len, why).map(|()| None);
            }
            (ErrorText, &[code]) => error_text(gate, code)?,
            (HashSeed, []) => {
                cx.ledger().assume(Assumption::HashSeeds);
                Value::int(cx.setup().hash_seed().into())
            }
            (LeastProcessor, []) => Value::int(cx.options().least_processor),
            (Unspecified, &[Value::Known { bits: most, .. }]) if width > 0 => {
                let number = unspecified(cx, width, 0, most);
                cx.plain(number)
            }
            (IsTest, []) => Value::int(cx.is_test().into()),
            (InputLengths, []) => match cx.options().driver {
                Driver::Fuzz(longest) => {
                    cx.ledger().assume(Assumption::LongestInput(longest));
                    Value::int(u64::from(longest) + 1)
                }
                _ => Value::int(0),
            },
            (Host, &[what, name, len])
                if let Some(what) = what.as_int().and_then(protocol::Host::numbered) =>
            {
                host::read(gate, what, name, len)?
            }
            (AnyWithSign, &[order]) => any_with_sign(cx, order)?,
            _ => return Err(arguments.unexpected(cx)),
        }))
    }
}

fn given_string(gate: &mut Gate, inputs: &mut Inputs) -> Step<Value> {
    let cx = gate.cx();
    let longest = cx.options().longest_argument;
    if let Some(longest) = longest {
        cx.ledger().assume(Assumption::LongestArgument(longest));
    }
    let len = inputs.count(cx, longest.map_or(LONGEST_STRING, u64::from))?;
    let (contents, one) = (inputs.string(cx, len), cx.word(1));
    let size = cx.terms().add(len, one);
    gate.allocate(size, one, Allocator::System, contents)
}

/// All ones where it is not known. Scanning a string of any length would need induction, which
/// forgets that the bytes before the end are not zero.
fn known_length(cx: &mut Context, text: Value) -> Step<Value> {
    let width = cx.pointer_width();
    let is_given = |entry: &Entry| entry.object().storage() == Storage::Heap(Allocator::System);
    let may_be_given = match text {
        Value::Known { object, .. } => cx.memory().get(object).is_some_and(is_given),
        _ => text.is_defined(),
    };
    if !may_be_given {
        return Ok(Value::int(word_mask(width)));
    }
    let mut length = cx.terms().ones(width);
    for place in resolve(cx, text, Use::Address)? {
        let entry = cx.memory().get(place.object).filter(|entry| is_given(entry));
        let Some(len) = entry.and_then(|it| it.object().contents().string_length()) else {
            continue;
        };
        let (guard, terms) = (cx.within(place.when), cx.terms());
        let is_inside = terms.compare_under(Comparison::ULe, place.offset, len, guard);
        let (applies, rest) = (terms.and(place.when, is_inside), terms.sub(len, place.offset));
        length = terms.ite(applies, rest, length);
    }
    let guard = cx.guard();
    let length = cx.terms().narrow(length, guard);
    Ok(cx.plain(length))
}

fn leave_unexplored(gate: &mut Gate, start: Value, len: Value, why: String) -> Step {
    let len = size(gate.cx(), len)?;
    for Pointee { object, offset: start, .. } in resolve(gate.cx(), start, Use::Address)? {
        let (end, runs) = (gate.cx().terms().add(start, len), gate.cx().guard());
        gate.monitors().unmodelled().add(runs, object, start, end, why.clone());
    }
    Ok(())
}

/// The texts are those of this machine's libc. Null for a number beyond the last.
fn error_text(gate: &mut Gate, code: Value) -> Step<Value> {
    let cx = gate.cx();
    let (code, guard) = (defined_integer(cx, code, 32, Use::Operand)?, cx.guard());
    let (mut arms, mut is_other) = (Vec::new(), Cond::TRUE);
    for number in 0..=LAST_ERROR {
        let cx = gate.cx();
        let constant = cx.terms().constant(32, number.into());
        let when = cx.terms().compare_under(Comparison::Eq, code, constant, guard);
        if !cx.may(when) {
            continue;
        }
        let described = std::io::Error::from_raw_os_error(number as i32).to_string();
        let text = described.rsplit_once(" (os error").map_or(&*described, |(text, _)| text);
        let contents = Contents::from(Background::Bytes(text.as_bytes().into()));
        let size = Value::int(text.len() as u64 + 1);
        let object = Object::new(size, Storage::Constant, contents);
        arms.push((when, gate.create(when, Align(0), object)?));
        is_other = gate.cx().terms().and(is_other, !when);
    }
    let (width, cx) = (gate.cx().pointer_width(), gate.cx());
    if cx.may(is_other) {
        arms.push((is_other, Value::int(0)));
    }
    Ok(cx.values().choose_among(&arms, width))
}

/// Any `int` with the sign of `order`, as the result of `strcmp` and its kin.
pub fn any_with_sign(cx: &mut Context, order: Value) -> Step<Value> {
    if order == Value::int(0) || is_called_by_std(cx) {
        return Ok(order);
    }
    let (order, guard) = (defined_integer(cx, order, 32, Use::Operand)?, cx.guard());
    let size = unspecified(cx, 32, 1, LARGEST_ORDER);
    let terms = cx.terms();
    let zero = terms.constant(32, 0);
    let [is_less, is_equal] =
        [Comparison::SLt, Comparison::Eq].map(|op| terms.compare_under(op, order, zero, guard));
    let negative = terms.sub(zero, size);
    let unequal = terms.ite(is_less, negative, size);
    let result = terms.ite(is_equal, zero, unequal);
    Ok(cx.plain(result))
}

/// std compares slices so, and looks at the sign alone.
fn is_called_by_std(cx: &Context) -> bool {
    cx.thread()
        .callers()
        .find(|code| code.origin() != Origin::Model)
        .is_some_and(|code| cx.is_of_std(code))
}
