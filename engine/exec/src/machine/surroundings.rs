//! What the system gives a process: its arguments, its variables, and the texts of errors.

use membound_ir::{Align, SymbolId};
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::{Machine, Step};
use crate::fault::Use;
use crate::memory::{Allocator, Background, Contents, Object, Storage};
use crate::value::{ObjectId, Pointee, Value};
use crate::{Reason, ReasonKind};

/// Linux allows a string 32 pages with its terminator, and all of them with their pointers 6 MiB.
const MOST_STRINGS: u64 = (1 << 20) - 1;
const LONGEST_STRING: u64 =
    if cfg!(target_arch = "x86_64") { (1 << 17) - 1 } else { (1 << 21) - 1 };

/// Without a bound, only so many arguments are spelled out, the program's name included.
const LISTED_ARGUMENTS: u64 = 8;

/// The largest number that has a text on Linux.
const LAST_ERROR: u64 = 133;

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
            _ => return None,
        })
    }
}

#[derive(Default)]
pub struct Surroundings {
    has_strings: bool,
    unexplored: Vec<Unexplored>,
}

/// Bytes whose contents are not modelled. Their object's size is symbolic, so that every access to
/// it is checked in full.
#[derive(Clone)]
struct Unexplored {
    object: ObjectId,
    start: Term,
    end: Term,
    why: String,
}

impl Machine<'_> {
    /// Leaves the result, if there is one, in `self.results`.
    pub(super) fn provide(&mut self, what: Provision, symbol: SymbolId, args: &[Value]) -> Step {
        let most_arguments = self.options.most_arguments.map(|most| u64::from(most) + 1);
        let result = match (what, args) {
            (Provision::ArgumentCount, []) => {
                if let Some(most) = self.options.most_arguments {
                    self.ledger.assume(&format!("the program is given at most {most} arguments"));
                }
                let count = self.draw_small(most_arguments.unwrap_or(MOST_STRINGS))?;
                let has_name = self.terms().non_zero(count);
                self.restrict(has_name)?;
                self.values.plain(count)
            }
            (Provision::ListedArguments, []) => {
                Value::int(most_arguments.unwrap_or(LISTED_ARGUMENTS))
            }
            (Provision::String, []) => self.given_string()?,
            (Provision::KnownLength, &[text]) => self.known_length(text)?,
            (Provision::LeaveUnexplored, &[start, len, why, why_len]) => {
                let why = self.text(why, why_len);
                return self.leave_unexplored(start, len, why);
            }
            (Provision::ErrorText, &[code]) => self.error_text(code)?,
            (Provision::HashSeed, []) => {
                self.ledger.assume(crate::seeds::ASSUMPTION);
                Value::int(self.task.seed.into())
            }
            _ => return Err(self.unexpected_signature(symbol)),
        };
        self.results.push(result);
        Ok(())
    }

    fn given_string(&mut self) -> Step<Value> {
        let longest = self.options.longest_argument;
        if let Some(longest) = longest {
            self.ledger.assume(&format!("arguments and variables have at most {longest} bytes"));
        }
        let len = self.draw_small(longest.map_or(LONGEST_STRING, u64::from))?;
        let contents = self.draw_string(len);
        let one = self.values.word(1);
        let size = self.terms().add(len, one);
        self.surroundings.has_strings = true;
        self.allocate(size, one, Allocator::System, contents)
    }

    /// All ones where it is not known. Scanning a string of any length would need induction, which
    /// forgets that the bytes before the end are not zero.
    fn known_length(&mut self, text: Value) -> Step<Value> {
        let width = self.pointer_width();
        if !self.surroundings.has_strings || !text.is_defined() {
            return Ok(Value::int(membound_ops::word_mask(width)));
        }
        let mut length = self.terms().ones(width);
        for place in self.resolve(text, Use::Address)? {
            let Some(entry) = self.state.memory.get(place.object) else { continue };
            let is_given = entry.object.storage == Storage::Heap(Allocator::System);
            let Some(len) = entry.object.contents.string_length().filter(|_| is_given) else {
                continue;
            };
            let (guard, terms) = (self.within(place.when), self.terms());
            let is_inside = terms.compare_under(Comparison::ULe, place.offset, len, guard);
            let (applies, rest) = (terms.and(place.when, is_inside), terms.sub(len, place.offset));
            length = terms.ite(applies, rest, length);
        }
        let guard = self.guard();
        let length = self.terms().narrow(length, guard);
        Ok(self.values.plain(length))
    }

    fn leave_unexplored(&mut self, start: Value, len: Value, why: String) -> Step {
        let len = self.defined_integer(len, self.pointer_width(), Use::Length)?;
        for Pointee { object, offset: start, .. } in self.resolve(start, Use::Address)? {
            let end = self.terms().add(start, len);
            self.surroundings.unexplored.push(Unexplored { object, start, end, why: why.clone() });
        }
        Ok(())
    }

    /// For an access of `len` bytes that is within its object.
    #[inline]
    pub(super) fn avoid_unexplored(&mut self, target: Pointee, len: Term) -> Step {
        let mut ranges = self.surroundings.unexplored.iter();
        let Some(range) = ranges.find(|range| range.object == target.object).cloned() else {
            return Ok(());
        };
        let (guard, terms) = (self.within(target.when), self.terms());
        let past = terms.add(target.offset, len);
        let conds = [(range.start, past), (target.offset, range.end), (range.start, range.end)]
            .map(|(low, high)| terms.compare_under(Comparison::ULt, low, high, guard));
        let touches = conds.into_iter().fold(target.when, |all, cond| terms.and(all, cond));
        if !self.may(touches) {
            return Ok(());
        }
        let reason: Reason = self.reason(ReasonKind::Unsupported, range.why);
        let runs = self.within(touches);
        self.ledger.leave_unexplored(runs, reason);
        self.restrict(!touches)
    }

    /// The texts are those of this machine's libc. Null for a number beyond the last.
    fn error_text(&mut self, code: Value) -> Step<Value> {
        let (code, guard) = (self.defined_integer(code, 32, Use::Operand)?, self.guard());
        let (mut arms, mut is_other) = (Vec::new(), Cond::TRUE);
        for number in 0..=LAST_ERROR {
            let constant = self.terms().constant(32, number.into());
            let when = self.terms().compare_under(Comparison::Eq, code, constant, guard);
            if !self.may(when) {
                continue;
            }
            let described = std::io::Error::from_raw_os_error(number as i32).to_string();
            let text = described.rsplit_once(" (os error").map_or(&*described, |(text, _)| text);
            let contents = Contents::from(Background::Bytes(text.as_bytes().into()));
            let size = Value::int(text.len() as u64 + 1);
            let object = Object::new(size, Storage::Constant, contents);
            arms.push((when, self.create(when, Align(0), object)?));
            is_other = self.terms().and(is_other, !when);
        }
        if self.may(is_other) {
            arms.push((is_other, Value::int(0)));
        }
        Ok(self.values.choose_among(&arms, self.values.target.pointer_width))
    }
}
