//! One cvc5 solver with its terms, behind a safe interface.

use std::cell::RefCell;
use std::ffi::{CStr, CString};
use std::marker::PhantomData;

use membound_ops::Bits;

use super::api::{self, Api, Kind, RoundingMode, text};
use crate::backend::Stop;

/// A term of cvc5's, which lasts as long as its session.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Expr<'s>(api::Term, PhantomData<&'s ()>);

pub type Built<'s> = Result<Expr<'s>, Stop>;

/// Both pointers are valid until it is dropped, and the API checks the sorts of what it is given.
pub struct Session<'a> {
    api: &'a Api,
    manager: *mut api::TermManager,
    solver: *mut api::Solver,
    /// The width of each variable.
    variables: RefCell<Vec<u32>>,
    assertions: RefCell<Vec<api::Term>>,
}

impl<'a> Session<'a> {
    pub fn new(api: &'a Api) -> Self {
        // SAFETY: neither call has a precondition beyond a live manager.
        unsafe {
            let manager = (api.term_manager_new)();
            let (variables, assertions) = Default::default();
            Self { api, manager, solver: (api.new)(manager), variables, assertions }
        }
    }

    /// `value`, unless the call that returned it failed.
    fn checked<T>(&self, value: T) -> Result<T, Stop> {
        // SAFETY: both only read this thread's error state, and the message is copied at once.
        let error = unsafe { (self.api.has_error)().then(|| text((self.api.get_error_message)())) };
        error.map_or(Ok(value), |message| Err(Stop::Failed(format!("cvc5 failed: {message}"))))
    }

    fn built(&self, term: api::Term) -> Built<'_> {
        self.checked(Expr(term, PhantomData))
    }

    pub fn set_option(&self, name: &str, value: &str) -> Result<(), Stop> {
        let [name, value] = [name, value].map(|text| CString::new(text).expect("it has no NUL"));
        // SAFETY: the solver is live and both strings end in NUL.
        unsafe { (self.api.set_option)(self.solver, name.as_ptr(), value.as_ptr()) };
        self.checked(())
    }

    pub fn set_logic(&self, logic: &CStr) -> Result<(), Stop> {
        // SAFETY: the solver is live and the string ends in NUL.
        unsafe { (self.api.set_logic)(self.solver, logic.as_ptr()) };
        self.checked(())
    }

    pub fn truth(&self) -> Built<'_> {
        // SAFETY: the manager is live.
        self.built(unsafe { (self.api.mk_true)(self.manager) })
    }

    pub fn variable(&self, width: u32) -> Built<'_> {
        // SAFETY: the manager is live.
        let sort = self.checked(unsafe { (self.api.mk_bv_sort)(self.manager, width) })?;
        let mut variables = self.variables.borrow_mut();
        let name = CString::new(format!("x{}", variables.len())).expect("it has no NUL");
        variables.push(width);
        // SAFETY: the sort is this manager's, and the name ends in NUL.
        self.built(unsafe { (self.api.mk_const)(self.manager, sort, name.as_ptr()) })
    }

    /// The low `width` bits of `value`.
    pub fn number(&self, width: u32, value: u128) -> Built<'_> {
        self.constant(&Bits::new(width, value))
    }

    pub fn constant(&self, bits: &Bits) -> Built<'_> {
        let width = bits.width();
        if width > 64 {
            let (high, low) = (bits.extract(64, width - 64), bits.extract(0, 64));
            return self
                .apply(Kind::BitvectorConcat, &[self.constant(&high)?, self.constant(&low)?]);
        }
        // SAFETY: the manager is live.
        self.built(unsafe { (self.api.mk_bv_uint64)(self.manager, width, bits.low_u128() as u64) })
    }

    pub fn rounding(&self, mode: RoundingMode) -> Built<'_> {
        // SAFETY: the manager is live.
        self.built(unsafe { (self.api.mk_rm)(self.manager, mode) })
    }

    pub fn apply(&self, kind: Kind, operands: &[Expr<'_>]) -> Built<'_> {
        let (count, operands) = (operands.len(), operands.as_ptr().cast());
        // SAFETY: `Expr` is a transparent live term, and the pointer is to `count` of them.
        self.built(unsafe { (self.api.mk_term)(self.manager, kind, count, operands) })
    }

    pub fn apply_indexed(&self, kind: Kind, indices: &[u32], operands: &[Expr<'_>]) -> Built<'_> {
        // SAFETY: the manager is live, and the pointer and length are one slice's.
        let op = unsafe { (self.api.mk_op)(self.manager, kind, indices.len(), indices.as_ptr()) };
        let (op, count, operands) = (self.checked(op)?, operands.len(), operands.as_ptr().cast());
        // SAFETY: as in `apply`, with an operator of this manager's.
        self.built(unsafe { (self.api.mk_term_from_op)(self.manager, op, count, operands) })
    }

    pub fn ite(&self, cond: Expr<'_>, a: Expr<'_>, b: Expr<'_>) -> Built<'_> {
        self.apply(Kind::Ite, &[cond, a, b])
    }

    pub fn equal(&self, a: Expr<'_>, b: Expr<'_>) -> Built<'_> {
        self.apply(Kind::Equal, &[a, b])
    }

    pub fn not(&self, cond: Expr<'_>) -> Built<'_> {
        self.apply(Kind::Not, &[cond])
    }

    pub fn extract(&self, whole: Expr<'_>, low: u32, width: u32) -> Built<'_> {
        self.apply_indexed(Kind::BitvectorExtract, &[low + width - 1, low], &[whole])
    }

    /// Extends with zeros, or truncates.
    pub fn resize<'s>(&'s self, value: Expr<'s>, from: u32, to: u32) -> Built<'s> {
        match to.checked_sub(from) {
            Some(0) => Ok(value),
            Some(more) => self.apply_indexed(Kind::BitvectorZeroExtend, &[more], &[value]),
            None => self.extract(value, 0, to),
        }
    }

    pub fn assert(&self, formula: Expr<'_>) -> Result<(), Stop> {
        // SAFETY: the solver and the term are live.
        unsafe { (self.api.assert_formula)(self.solver, formula.0) };
        self.assertions.borrow_mut().push(formula.0);
        self.checked(())
    }

    /// All that has been asserted, in SMT-LIB.
    pub fn script(&self, logic: &CStr) -> Result<String, Stop> {
        let mut script = format!("(set-logic {})\n", logic.to_string_lossy());
        for (index, width) in self.variables.borrow().iter().enumerate() {
            script += &format!("(declare-const x{index} (_ BitVec {width}))\n");
        }
        for &formula in self.assertions.borrow().iter() {
            // SAFETY: the term is live, and its text is copied at once.
            let formula = self.checked(unsafe { text((self.api.term_to_string)(formula)) })?;
            script += &format!("(assert {formula})\n");
        }
        Ok(script + "(check-sat)\n")
    }

    pub fn is_satisfiable(&self) -> Result<bool, Stop> {
        // SAFETY: the solver is live.
        let outcome = self.checked(unsafe { (self.api.check_sat)(self.solver) })?;
        // SAFETY: the outcome lasts as long as the solver.
        let unknown = unsafe {
            if (self.api.result_is_sat)(outcome) {
                return Ok(true);
            } else if (self.api.result_is_unsat)(outcome) {
                return Ok(false);
            }
            text((self.api.result_to_string)(outcome))
        };
        Err(if unknown.contains("TIMEOUT") || unknown.contains("RESOURCEOUT") {
            Stop::Exhausted
        } else {
            Stop::Failed(format!("cvc5 answered {unknown}"))
        })
    }

    /// Each kind of step that counts towards the resource limit, with how many have been taken.
    pub fn steps(&self) -> Result<Vec<(String, u64)>, Stop> {
        // SAFETY: the solver is live.
        let all = self.checked(unsafe { (self.api.get_statistics)(self.solver) })?;
        let name = c"resource::steps::resource";
        // SAFETY: the statistics last as long as the manager, and the name ends in NUL.
        let steps = self.checked(unsafe { (self.api.stats_get)(all, name.as_ptr()) })?;
        let (mut kinds, mut counts, mut len) = (std::ptr::null_mut(), std::ptr::null_mut(), 0);
        // SAFETY: the statistic is live, and the three places can be written.
        unsafe { (self.api.stat_get_histogram)(steps, &mut kinds, &mut counts, &mut len) };
        // SAFETY: both arrays have `len` entries, which last until the next such call.
        let entry = |index| unsafe { (text(*kinds.add(index)), *counts.add(index)) };
        Ok((0..self.checked(len)?).map(entry).collect())
    }

    /// The value of a bit-vector in the model, as `width` bits.
    pub fn value(&self, term: Expr<'_>, width: u32) -> Result<Bits, Stop> {
        // SAFETY: the solver and the term are live.
        let value = self.checked(unsafe { (self.api.get_value)(self.solver, term.0) })?;
        // SAFETY: the value is a live term, and its digits are copied at once.
        let digits = self.checked(unsafe { text((self.api.term_get_bv_value)(value, 2)) })?;
        let word = |digits: &[u8]| {
            digits.iter().fold(0, |word, &digit| word << 1 | u64::from(digit == b'1'))
        };
        Ok(Bits::from_words(width, &digits.as_bytes().rchunks(64).map(word).collect::<Vec<_>>()))
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // SAFETY: every `Expr` borrowed from the session, so none is left.
        unsafe {
            (self.api.delete)(self.solver);
            (self.api.term_manager_release)(self.manager);
            (self.api.term_manager_delete)(self.manager);
        }
    }
}
