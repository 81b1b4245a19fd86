//! Terms as integers. Every solution of the query is one of the problem, but not the reverse: of an
//! operation that is not linear, only its range is kept.

use membound_ops::{BinaryOp, Overflow, Signedness, mask, sign_extend};
use membound_term::{Cond, Edge, Node, Part, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::problem::{Form, Problem};
use crate::query::Query;
use crate::sat::Wire;

/// Wider terms have a form only if they stay below `LARGEST`, which leaves room in `i128` for factors.
const WIDEST: u32 = 64;
const LARGEST: u128 = 1 << 100;
/// A factor or divisor with this few values is taken value by value.
const FEW_VALUES: i128 = 17;
/// A sum that may wrap this few times is taken turn by turn.
const FEW_TURNS: i128 = 4;
/// The largest modulus that may be a factor in a form.
const SMALL_MODULUS: i128 = 1 << 32;

pub struct Encoding {
    pub problem: Problem,
    /// Unsigned values. The bounds of each follow from what the problem requires.
    pub forms: FxHashMap<Term, Form>,
    /// The pairs of reads that are required to agree at equal indices.
    pub related: FxHashSet<(Term, Term)>,
    signed_forms: FxHashMap<Term, Form>,
    quotients: FxHashMap<(Term, i128), Form>,
    conds: FxHashMap<Cond, Wire>,
}

impl Encoding {
    pub fn new(terms: &mut Terms, query: &Query) -> Option<Encoding> {
        let ranges = terms.ranges_given(&query.parts, &query.conds);
        let mut this = Encoding {
            problem: Problem::default(),
            forms: FxHashMap::default(),
            related: FxHashSet::default(),
            signed_forms: FxHashMap::default(),
            quotients: FxHashMap::default(),
            conds: FxHashMap::default(),
        };
        for &part in &query.parts {
            match part {
                Part::Cond(cond) if this.conds.contains_key(&cond) => {}
                Part::Cond(cond) => {
                    let wire = this.cond(terms, cond)?;
                    this.conds.extend([(cond, wire), (!cond, !wire)]);
                }
                Part::Term(term) => {
                    let Some(&(low, high)) = ranges.get(&term).filter(|it| it.1 < LARGEST) else {
                        continue;
                    };
                    let form = this.term(terms, term, (low as i128, high as i128))?;
                    this.forms.insert(term, form);
                }
            }
        }
        this.relate_products_to_quotients(terms, query)?;
        query.conds.iter().for_each(|cond| this.problem.require_any(vec![this.conds[cond]]));
        Some(this)
    }

    fn cond(&mut self, terms: &Terms, cond: Cond) -> Option<Wire> {
        let Some(subject) = terms.subject(cond) else { return Some((cond == Cond::TRUE).into()) };
        let mut edges: Vec<Edge> = terms.edges(cond).collect();
        let mut wire = self.conds[&edges.pop()?.target];
        for edge in edges.iter().rev() {
            let is_taken = self.subject_at_most(terms, subject, edge.high.into())?;
            wire = self.problem.circuit.mux(is_taken, self.conds[&edge.target], wire);
        }
        Some(wire)
    }

    fn subject_at_most(&mut self, terms: &Terms, subject: Term, limit: i128) -> Option<Wire> {
        match *terms.node(subject) {
            Node::Order(signedness, a, b) if self.can_compare(terms, subject) && limit < 2 => {
                let (a, b) = (self.form(terms, a, signedness)?, self.form(terms, b, signedness)?);
                self.problem.at_most(&a.plus(-1, &b)?, limit - 1)
            }
            Node::Holds(cond) if limit == 0 => Some(!self.conds[&cond]),
            _ => self.problem.at_most(self.forms.get(&subject)?, limit),
        }
    }

    fn can_compare(&self, terms: &Terms, order: Term) -> bool {
        terms.node(order).operands().iter().all(|operand| self.forms.contains_key(operand))
    }

    fn form(&mut self, terms: &Terms, term: Term, signedness: Signedness) -> Option<Form> {
        // A wide term that has a form is far from its sign bit.
        if signedness == Signedness::Unsigned || terms.width(term) > LARGEST.ilog2() {
            return self.forms.get(&term).cloned();
        }
        if !self.signed_forms.contains_key(&term) {
            let half = 1 << (terms.width(term) - 1);
            let biased = self.wrapped(&self.forms[&term].shifted(half)?, 2 * half)?;
            self.signed_forms.insert(term, biased.shifted(-half)?);
        }
        self.signed_forms.get(&term).cloned()
    }

    fn term(&mut self, terms: &Terms, term: Term, range: (i128, i128)) -> Option<Form> {
        let (node, (low, high)) = (terms.node(term), range);
        let operands = node.operands();
        let defined = if !operands.iter().all(|operand| self.forms.contains_key(operand)) {
            None
        } else if operands.iter().chain([&term]).any(|&part| terms.width(part) > WIDEST) {
            self.wide_definition(terms, term, range)
        } else {
            self.definition(terms, term, range)
        };
        let Some(mut form) = defined else { return Some(self.problem.integer(low, high)) };
        if form.low < low || high < form.high {
            self.problem.require_between(Wire::TRUE, &form, range)?;
            (form.low, form.high) = (form.low.max(low), form.high.min(high));
        }
        Some(form)
    }

    /// Only for what cannot wrap, as the modulus may not fit.
    fn wide_definition(&mut self, terms: &Terms, term: Term, range: (i128, i128)) -> Option<Form> {
        let width = terms.width(term);
        let fits = |form: &Form| form.low >= 0 && form.high as u128 <= mask(width);
        match *terms.node(term) {
            Node::Sum(constant, ref addends) => self.sum(width, constant, addends).filter(fits),
            Node::Concat(ref pieces) if pieces.len() == 2 && terms.is_zero(pieces[1]) => {
                self.forms.get(&pieces[0]).cloned()
            }
            Node::Extract(whole, 0) => self.forms.get(&whole).cloned().filter(fits),
            Node::Cases(ref cases) => self.choice(cases, range),
            Node::Binary(op @ (BinaryOp::UDiv | BinaryOp::URem), a, b) => {
                self.division(op, a, b, range)
            }
            _ => None,
        }
    }

    /// Before it wraps.
    fn sum(&self, width: u32, constant: u128, addends: &[(Term, u128)]) -> Option<Form> {
        addends
            .iter()
            .try_fold(Form::from(sign_extend(constant, width)), |sum, (addend, factor)| {
                sum.plus(sign_extend(*factor, width), &self.forms[addend])
            })
    }

    fn choice(&mut self, cases: &[(Cond, Term)], range: (i128, i128)) -> Option<Form> {
        let result = self.problem.integer(range.0, range.1);
        for (cond, leaf) in cases {
            self.problem.require_equal(self.conds[cond], &result, &self.forms[leaf])?;
        }
        self.problem.require_any(cases.iter().map(|case| self.conds[&case.0]).collect());
        Some(result)
    }

    /// `None` if nothing but the range is known.
    fn definition(&mut self, terms: &Terms, term: Term, range: (i128, i128)) -> Option<Form> {
        let width = terms.width(term);
        let modulus = 1 << width;
        match *terms.node(term) {
            Node::Sum(constant, ref addends) => {
                let sum = self.sum(width, constant, addends)?;
                self.wrapped(&sum, modulus)
            }
            Node::Xor(ones, ref operands) if ones == mask(width) && operands.len() == 1 => {
                Form::from(modulus - 1).plus(-1, &self.forms[&operands[0]])
            }
            Node::Extract(whole, low) => {
                let upper = self.quotient(whole, 1 << low)?;
                if modulus > SMALL_MODULUS || upper.high < modulus {
                    return self.wrapped(&upper, modulus);
                }
                upper.plus(-modulus, &self.quotient(whole, modulus << low)?)
            }
            Node::Concat(ref pieces) => {
                let (mut sum, mut weight) = (Form::from(0), 1);
                for piece in pieces.iter() {
                    if weight > SMALL_MODULUS && !terms.is_constant(*piece) {
                        return None;
                    }
                    sum = sum.plus(weight, &self.forms[piece])?;
                    weight <<= terms.width(*piece);
                }
                Some(sum)
            }
            Node::SignExtend(narrow) => {
                let signed = self.form(terms, narrow, Signedness::Signed)?;
                self.wrapped(&signed, modulus)
            }
            Node::Cases(ref cases) => self.choice(cases, range),
            Node::Binary(op, a, b) => self.binary(op, a, b, modulus, range),
            Node::Overflows(overflow, a, b) => {
                let overflows = self.overflows(terms, overflow, a, b)?;
                let bit = self.problem.integer(0, 1);
                self.problem.require_equal(overflows, &bit, &1.into())?;
                self.problem.require_equal(!overflows, &bit, &0.into())?;
                Some(bit)
            }
            _ => None,
        }
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        a: Term,
        b: Term,
        modulus: i128,
        (low, high): (i128, i128),
    ) -> Option<Form> {
        let (left, right) = (self.forms[&a].clone(), self.forms[&b].clone());
        match op {
            BinaryOp::Mul => {
                let product = self.product(&left, &right)?;
                self.wrapped(&product, modulus)
            }
            BinaryOp::UDiv | BinaryOp::URem => self.division(op, a, b, (low, high)),
            BinaryOp::And => {
                let result = self.problem.integer(low, high);
                self.problem.require_at_most(Wire::TRUE, &result.plus(-1, &left)?, 0)?;
                self.problem.require_at_most(Wire::TRUE, &result.plus(-1, &right)?, 0)?;
                Some(result)
            }
            _ => None,
        }
    }

    fn division(
        &mut self,
        op: BinaryOp,
        a: Term,
        b: Term,
        (low, high): (i128, i128),
    ) -> Option<Form> {
        let (left, right) = (self.forms[&a].clone(), self.forms[&b].clone());
        let result = self.problem.integer(low, high);
        let divides = !self.problem.at_most(&right, 0)?;
        self.problem.require_at_most(divides, &result.plus(-1, &left)?, 0)?;
        if op == BinaryOp::URem {
            self.problem.require_at_most(divides, &result.plus(-1, &right)?, -1)?;
        }
        for (when, divisor) in self.each_value(&right).into_iter().flatten() {
            if divisor > 0 {
                let quotient = self.quotient(a, divisor)?;
                let remainder = left.plus(-divisor, &quotient)?;
                let value = if op == BinaryOp::UDiv { quotient } else { remainder };
                self.problem.require_equal(when, &result, &value)?;
            }
        }
        Some(result)
    }

    fn overflows(&mut self, terms: &Terms, overflow: Overflow, a: Term, b: Term) -> Option<Wire> {
        let modulus = 1 << terms.width(a);
        let (signedness, least) = match overflow {
            Overflow::UAdd | Overflow::USub | Overflow::UMul => (Signedness::Unsigned, 0),
            _ => (Signedness::Signed, -modulus / 2),
        };
        let (a, b) = (self.form(terms, a, signedness)?, self.form(terms, b, signedness)?);
        let exact = match overflow {
            Overflow::UAdd | Overflow::SAdd => a.plus(1, &b)?,
            Overflow::USub | Overflow::SSub => a.plus(-1, &b)?,
            Overflow::UMul | Overflow::SMul => self.product(&a, &b)?,
        };
        Some(!self.problem.between(&exact, least, least + modulus - 1)?)
    }

    /// When the form has each of its values, if they are few.
    fn each_value(&mut self, form: &Form) -> Option<Vec<(Wire, i128)>> {
        (form.high - form.low < FEW_VALUES).then_some(())?;
        (form.low..=form.high)
            .map(|value| Some((self.problem.between(form, value, value)?, value)))
            .collect()
    }

    fn product(&mut self, a: &Form, b: &Form) -> Option<Form> {
        let (few, other) = if a.high - a.low < b.high - b.low { (a, b) } else { (b, a) };
        let values = self.each_value(few)?;
        let ends = [other.times(few.low)?, other.times(few.high)?];
        let product =
            self.problem.integer(ends[0].low.min(ends[1].low), ends[0].high.max(ends[1].high));
        for (when, value) in values {
            self.problem.require_equal(when, &product, &other.times(value)?)?;
        }
        Some(product)
    }

    /// Rounded down. The divisor is positive.
    fn quotient(&mut self, term: Term, divisor: i128) -> Option<Form> {
        if divisor == 1 {
            return self.forms.get(&term).cloned();
        }
        if !self.quotients.contains_key(&(term, divisor)) {
            let quotient = self.divided(&self.forms[&term].clone(), divisor)?;
            self.quotients.insert((term, divisor), quotient);
        }
        self.quotients.get(&(term, divisor)).cloned()
    }

    fn divided(&mut self, form: &Form, divisor: i128) -> Option<Form> {
        let (first, last) = (form.low.div_euclid(divisor), form.high.div_euclid(divisor));
        if divisor > SMALL_MODULUS && last.checked_sub(first)? >= FEW_TURNS {
            return None;
        }
        let quotient = self.problem.integer(first, last);
        if divisor <= SMALL_MODULUS {
            let remainder = form.plus(-divisor, &quotient)?;
            self.problem.require_between(Wire::TRUE, &remainder, (0, divisor - 1))?;
            return Some(quotient);
        }
        for turn in first..=last {
            let when = self.problem.between(&form.shifted(-turn * divisor)?, 0, divisor - 1)?;
            self.problem.require_equal(when, &quotient, &turn.into())?;
        }
        Some(quotient)
    }

    /// The remainder that is not negative. Of many turns of a large modulus, only those near zero
    /// are defined.
    fn wrapped(&mut self, form: &Form, modulus: i128) -> Option<Form> {
        let (first, last) = (form.low.div_euclid(modulus), form.high.div_euclid(modulus));
        if first == last {
            return form.plus(-first, &modulus.into());
        }
        let turns = if last.checked_sub(first)? < FEW_TURNS {
            first..=last
        } else if modulus <= SMALL_MODULUS {
            let mut remainder = form.plus(-modulus, &self.divided(form, modulus)?)?;
            (remainder.low, remainder.high) = (0, modulus - 1);
            return Some(remainder);
        } else {
            first.max(-1)..=last.min(1)
        };
        let result = self.problem.integer(0, modulus - 1);
        for turn in turns {
            let unwrapped = form.plus(-turn, &modulus.into())?;
            let when = self.problem.between(&unwrapped, 0, modulus - 1)?;
            self.problem.require_equal(when, &result, &unwrapped)?;
        }
        Some(result)
    }
}
