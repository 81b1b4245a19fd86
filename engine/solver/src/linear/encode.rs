//! Terms as integers. Every solution of the query is one of the problem, but not the reverse: of an
//! operation that is not linear, only its range is kept.

use membound_ops::{BinaryOp, Overflow, Signedness, mask, sign_extend};
use membound_term::{Cond, Edge, Node, Part, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::{Arithmetic, SMALL_MODULUS};
use super::form::{Form, UNBOUNDED};
use super::problem::Problem;
use crate::query::Query;
use crate::sat::Wire;

/// Wider terms have a form only if they stay below `LARGEST`, which leaves room in `i128` for factors,
/// or are products and quotients that cannot wrap.
const WIDEST: u32 = 64;
const LARGEST: u128 = 1 << 100;

pub struct Encoding {
    pub problem: Problem,
    pub arithmetic: Arithmetic,
    /// Unsigned values. The bounds of each follow from what the problem requires.
    pub forms: FxHashMap<Term, Form>,
    /// The pairs of reads that are required to agree at equal indices.
    pub related: FxHashSet<(Term, Term)>,
    signed_forms: FxHashMap<Term, Form>,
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
            arithmetic: Arithmetic::default(),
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
                    let form = match ranges.get(&term) {
                        Some(&(low, high @ ..LARGEST)) => {
                            Some(this.term(terms, term, (low as i128, high as i128))?)
                        }
                        Some(_) => this.large_term(terms, term),
                        None => None,
                    };
                    this.forms.extend(form.map(|form| (term, form)));
                }
            }
        }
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
        let is_unsigned = matches!(terms.node(order), Node::Order(Signedness::Unsigned, ..));
        let suits = |form: &Form| is_unsigned || form.high < LARGEST as i128;
        terms.node(order).operands().iter().all(|it| self.forms.get(it).is_some_and(suits))
    }

    fn form(&mut self, terms: &Terms, term: Term, signedness: Signedness) -> Option<Form> {
        if signedness == Signedness::Unsigned {
            return self.forms.get(&term).cloned();
        } else if terms.width(term) > LARGEST.ilog2() {
            return self.forms.get(&term).filter(|it| it.high < LARGEST as i128).cloned();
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
        let Some(form) = defined else { return Some(self.problem.integer(low, high)) };
        self.problem.narrowed(form, range)
    }

    fn large_term(&mut self, terms: &Terms, term: Term) -> Option<Form> {
        let Node::Binary(_, a, b) = *terms.node(term) else { return None };
        [a, b].iter().all(|operand| self.forms.contains_key(operand)).then_some(())?;
        self.wide_definition(terms, term, (0, UNBOUNDED))
    }

    /// Only for what cannot wrap, as the modulus may not fit.
    fn wide_definition(&mut self, terms: &Terms, term: Term, range: (i128, i128)) -> Option<Form> {
        let width = terms.width(term);
        let fits = |it: &Form| it.low >= 0 && it.is_bounded() && it.high as u128 <= mask(width);
        match *terms.node(term) {
            Node::Sum(constant, ref addends) => self.sum(width, constant, addends).filter(fits),
            Node::Concat(ref pieces) if pieces.len() == 2 && terms.is_zero(pieces[1]) => {
                self.forms.get(&pieces[0]).cloned()
            }
            Node::Extract(whole, low) => {
                let upper = self.shifted_down(whole, low)?;
                if let Node::Binary(BinaryOp::Mul, a, b) = *terms.node(whole) {
                    self.bound_top_of_product([a, b], low, &upper)?;
                }
                let is_top = low + width == terms.width(whole);
                if is_top || fits(&upper) {
                    return Some(upper);
                }
                self.wrapped(&upper, (width <= WIDEST).then(|| 1 << width)?)
            }
            Node::Cases(ref cases) => self.choice(cases, range),
            Node::Binary(op @ (BinaryOp::UDiv | BinaryOp::URem), a, b) => {
                self.division(terms, op, a, b)
            }
            Node::Binary(op @ (BinaryOp::SDiv | BinaryOp::SRem), a, b) => {
                self.division(terms, op, a, b).filter(fits)
            }
            Node::SignExtend(narrow) => self.form(terms, narrow, Signedness::Signed).filter(fits),
            Node::Binary(BinaryOp::Mul, a, b) => {
                let [a, b] = [a, b].map(|factor| self.forms[&factor].clone());
                let most = (a.high as u128).checked_mul(b.high as u128)?;
                (a.is_bounded() && b.is_bounded() && most <= mask(width)).then_some(())?;
                self.product(&a, &b)
            }
            _ => None,
        }
    }

    /// Without as many low bits as one factor has, a product is below the other. That would follow
    /// from the facts about products, but not within `i128`.
    fn bound_top_of_product(&mut self, [a, b]: [Term; 2], bits: u32, top: &Form) -> Option<()> {
        let (a, b) = (self.forms.get(&a)?, self.forms.get(&b)?);
        for (narrow, other) in [(a, b), (b, a)] {
            if narrow.is_bounded() && narrow.high >> bits == 0 {
                let is_zero = self.problem.at_most(other, 0)?;
                self.problem.require_at_most(!is_zero, &top.plus(-1, other)?, -1)?;
                self.problem.require_at_most(is_zero, top, 0)?;
            }
        }
        Some(())
    }

    /// Before it wraps.
    fn sum(&self, width: u32, constant: u128, addends: &[(Term, u128)]) -> Option<Form> {
        addends.iter().try_fold(
            Form::from(sign_extend(constant, width)),
            |sum, &(addend, factor)| {
                sum.plus(sign_extend(factor, width), self.narrowest_form(addend))
            },
        )
    }

    /// Where the result wraps anyway, the signed value does as well as the unsigned one.
    fn narrowest_form(&self, term: Term) -> &Form {
        let unsigned = &self.forms[&term];
        self.signed_forms.get(&term).filter(|it| it.span() < unsigned.span()).unwrap_or(unsigned)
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
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        let width = terms.width(term);
        let modulus = 1 << width;
        match *terms.node(term) {
            Node::Sum(constant, ref addends) => {
                let sum = self.sum(width, constant, addends)?;
                self.result(terms, term, sum)
            }
            Node::Xor(ones, ref operands) if ones == mask(width) && operands.len() == 1 => {
                Form::from(modulus - 1).plus(-1, &self.forms[&operands[0]])
            }
            Node::Extract(whole, low) => {
                let upper = self.shifted_down(whole, low)?;
                if modulus > SMALL_MODULUS || upper.high < modulus {
                    return self.wrapped(&upper, modulus);
                }
                upper.plus(-modulus, &self.shifted_down(whole, width + low)?)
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
                self.result(terms, term, signed)
            }
            Node::Cases(ref cases) => self.choice(cases, range),
            Node::Binary(BinaryOp::Mul, a, b) => {
                let [a, b] = [a, b].map(|factor| self.narrowest_form(factor).clone());
                let product = self.product(&a, &b)?;
                self.result(terms, term, product)
            }
            Node::Binary(op @ (UDiv | URem | SDiv | SRem), a, b) => {
                let exact = self.division(terms, op, a, b)?;
                self.result(terms, term, exact)
            }
            Node::Binary(BinaryOp::And, a, b) => self.conjunction([a, b], range),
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

    fn conjunction(&mut self, operands: [Term; 2], (low, high): (i128, i128)) -> Option<Form> {
        let result = self.problem.integer(low, high);
        for operand in operands {
            self.problem.require_at_most(
                Wire::TRUE,
                &result.plus(-1, &self.forms[&operand])?,
                0,
            )?;
        }
        Some(result)
    }

    /// Before it wraps.
    fn division(&mut self, terms: &Terms, op: BinaryOp, a: Term, b: Term) -> Option<Form> {
        let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let signedness = if is_signed { Signedness::Signed } else { Signedness::Unsigned };
        let (left, right) = (self.form(terms, a, signedness)?, self.form(terms, b, signedness)?);
        let [quotient, remainder] = self.arithmetic.division(&mut self.problem, &left, &right)?;
        let by_zero = self.problem.between(&right, 0, 0)?;
        if matches!(op, BinaryOp::URem | BinaryOp::SRem) {
            return Some(remainder);
        } else if by_zero == Wire::FALSE {
            return Some(quotient);
        }
        // A division by zero gives one of these.
        let ones = if is_signed { -1 } else { mask(terms.width(a)).min(UNBOUNDED as u128) as i128 };
        let result = self.problem.integer(quotient.low.min(ones), quotient.high.max(ones).max(1));
        self.problem.require_equal(!by_zero, &result, &quotient)?;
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

    fn product(&mut self, a: &Form, b: &Form) -> Option<Form> {
        self.arithmetic.products().of(&mut self.problem, a, b)
    }

    fn shifted_down(&mut self, term: Term, bits: u32) -> Option<Form> {
        let by = 1i128.checked_shl(bits).filter(|&by| by > 0)?;
        self.arithmetic.shifted_down(&mut self.problem, &self.forms[&term], by)
    }

    fn wrapped(&mut self, form: &Form, modulus: i128) -> Option<Form> {
        self.arithmetic.wrapped(&mut self.problem, form, modulus)
    }

    /// The value of a term that is `exact` but for wrapping.
    fn result(&mut self, terms: &Terms, term: Term, exact: Form) -> Option<Form> {
        let half = 1 << (terms.width(term) - 1);
        let unsigned = self.wrapped(&exact, 2 * half);
        if -half <= exact.low && exact.high < half {
            self.signed_forms.insert(term, exact);
        }
        unsigned
    }
}
