//! Which back end gets a query, and for how long.

use std::collections::VecDeque;
use std::path::PathBuf;

use membound_term::{Cond, Terms};

use crate::backend::{Backend, Decision, Procedure, Stop};
use crate::bdd::Diagrams;
use crate::cvc5::Cvc5;
use crate::linear::{self, Linear};
use crate::query::Query;
use crate::sat::{Sat, Turn};
use crate::work::{Budget, Work};

/// The built-in back ends go first for this long. cvc5 takes longer to start, and does better on
/// hard arithmetic.
const BUILT_IN_FIRST: Work = Work::millis(6000);

/// cvc5 cannot be paused, so each try starts afresh, with this many times all the earlier work.
const CVC5_GROWTH: u64 = 3;

/// The built-in back ends take turns of at least this length. Diagrams are slow to start, and sit
/// out the first.
const FIRST_TURN: Work = Work::millis(10);

/// The one that gave the latest answer gets this many times the others' share, and twice that
/// again each time it answers after the others have had turns in vain.
const FAVOUR: u64 = 3;
const MOST_FAVOUR: u64 = 24;

const ATTEMPTS_KEPT: usize = 16;

pub struct Portfolio {
    sat: Sat,
    diagrams: Diagrams,
    cvc5: Cvc5,
    /// Queries of one harness are alike, so the latest to answer goes first.
    favourite: Procedure,
    favour: u64,
    /// The latest queries that were left without an answer.
    attempts: VecDeque<Attempt>,
    calls: u64,
}

/// How far the back ends have got with one query.
struct Attempt {
    conds: Vec<Cond>,
    /// The built-in back ends that may yet answer, and what each has had.
    players: Vec<(Procedure, Work)>,
    linear: Linear,
    spent: Work,
    /// cvc5 is tried when `spent` reaches this, or when no other is left.
    cvc5_due: Work,
    /// The longest try of cvc5's so far.
    cvc5_tried: Work,
}

impl Portfolio {
    pub fn new(library: Option<PathBuf>) -> Self {
        Self {
            sat: Sat::default(),
            diagrams: Diagrams::default(),
            cvc5: Cvc5::new(library),
            favourite: Procedure::BitBlasting,
            favour: FAVOUR,
            attempts: VecDeque::new(),
            calls: 0,
        }
    }

    pub fn calls(&self) -> u64 {
        self.calls
    }

    pub fn cvc5(&mut self) -> &mut Cvc5 {
        &mut self.cvc5
    }

    pub fn sat(&mut self) -> &mut Sat {
        &mut self.sat
    }

    /// Their conditions mean nothing to another manager.
    pub fn forget_attempts(&mut self) {
        self.attempts.clear();
    }

    /// What the query has had in earlier calls.
    pub fn spent_on(&self, query: &Query) -> Work {
        self.attempts.iter().find(|it| it.conds == query.conds).map_or(Work::NONE, |it| it.spent)
    }

    pub fn ask(
        &mut self,
        procedure: Procedure,
        terms: &mut Terms,
        query: &Query,
        budget: Budget,
    ) -> Decision {
        self.calls += 1;
        match procedure {
            Procedure::BitBlasting => self.sat.check(terms, query, budget),
            Procedure::Linear => Linear::default().check(terms, query, budget),
            Procedure::Diagrams => self.diagrams.check(terms, query, budget),
            Procedure::Cvc5 => self.cvc5.check(terms, query, budget),
        }
    }

    /// A quick try, for a query much like those that bit-blasting has just refuted.
    pub fn refutes_likewise(&mut self, terms: &mut Terms, cond: Cond, budget: Budget) -> bool {
        self.favourite == Procedure::BitBlasting && {
            self.calls += 1;
            let conjuncts = terms.conjuncts(cond);
            self.sat.refutes(terms, conjuncts, budget)
        }
    }

    /// Pauses once `turn` is up, between two turns of the back ends.
    pub fn decide(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        turn: Budget,
        budget: Budget,
    ) -> Decision {
        let known = self.attempts.iter().position(|attempt| attempt.conds == query.conds);
        let known = known.and_then(|index| self.attempts.remove(index));
        let mut attempt = known.unwrap_or_else(|| self.begin(query));
        let stop = loop {
            let before = budget.spent();
            let decision = if attempt.players.is_empty() || attempt.spent >= attempt.cvc5_due {
                self.try_cvc5(terms, query, &mut attempt, budget)
            } else {
                self.play(terms, query, &mut attempt, budget)
            };
            attempt.spent += budget.spent() - before;
            match decision {
                Err(Stop::Paused) if budget.is_up() => break Stop::Exhausted,
                Err(Stop::Paused) if !turn.is_up() => {}
                Err(stop @ (Stop::Paused | Stop::Exhausted)) => break stop,
                decision => return decision,
            }
        };
        self.attempts.truncate(ATTEMPTS_KEPT - 1);
        self.attempts.push_front(attempt);
        Err(stop)
    }

    fn begin(&mut self, query: &Query) -> Attempt {
        self.calls += 1;
        let mut players = vec![
            (Procedure::BitBlasting, Work::NONE),
            (Procedure::Linear, Work::NONE),
            (Procedure::Diagrams, Work::NONE),
        ];
        players.sort_by_key(|&(procedure, _)| procedure != self.favourite);
        Attempt {
            conds: query.conds.clone(),
            players,
            linear: Linear::default(),
            spent: Work::NONE,
            cvc5_due: BUILT_IN_FIRST,
            cvc5_tried: Work::NONE,
        }
    }

    /// How far the back end has got, on a scale that all of them share.
    fn progress(&self, procedure: Procedure, spent: Work) -> Work {
        match procedure {
            // A first turn that the caller cut short does not count.
            _ if procedure == self.favourite => (spent - FIRST_TURN * 2) / self.favour,
            Procedure::Diagrams => spent + FIRST_TURN,
            _ => spent,
        }
    }

    /// Gives a turn to the built-in back end that is furthest behind.
    fn play(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        attempt: &mut Attempt,
        budget: Budget,
    ) -> Decision {
        let players = attempt.players.iter().copied().enumerate();
        let (index, (procedure, earlier)) = players
            .min_by_key(|&(_, (procedure, spent))| self.progress(procedure, spent))
            .expect("there is a player");
        let is_favourite = procedure == self.favourite;
        let least = if is_favourite { FIRST_TURN * FAVOUR } else { FIRST_TURN };
        let (length, before) = (least.max(earlier / 2), budget.spent());
        let (slice, is_first) = (budget.at_most(length), earlier == Work::NONE);
        let decision = match procedure {
            Procedure::Linear if is_first && !linear::suits(terms, query) => None,
            Procedure::Diagrams if !self.diagrams.suits(terms, query) => None,
            Procedure::Linear => Some(attempt.linear.check(terms, query, slice)),
            Procedure::Diagrams => Some(self.diagrams.check(terms, query, slice)),
            _ => Some(self.sat.take_turn(terms, query, Turn { length, earlier }, budget)),
        };
        attempt.players[index].1 += budget.spent() - before;
        match decision {
            Some(Ok(solution)) => {
                tracing::trace!(?procedure, work = attempt.spent.units(), "decided");
                if !is_favourite {
                    self.favour = FAVOUR;
                } else if attempt.spent > earlier {
                    self.favour = MOST_FAVOUR.min(self.favour * 2);
                }
                self.favourite = procedure;
                return Ok(solution);
            }
            Some(Err(Stop::Paused | Stop::Exhausted)) => {}
            // What bit-blasting cannot express, no other built-in back end can.
            Some(Err(Stop::Failed(_))) if procedure == Procedure::BitBlasting => {
                attempt.players.clear()
            }
            Some(Err(Stop::Failed(_))) | None => {
                attempt.players.remove(index);
                if is_favourite {
                    self.favourite = Procedure::BitBlasting;
                }
            }
        }
        Err(Stop::Paused)
    }

    fn try_cvc5(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        attempt: &mut Attempt,
        budget: Budget,
    ) -> Decision {
        let length = (attempt.spent * CVC5_GROWTH).max(BUILT_IN_FIRST).min(budget.left());
        if length <= attempt.cvc5_tried {
            if attempt.players.is_empty() {
                return Err(Stop::Exhausted);
            }
            return self.play(terms, query, attempt, budget);
        }
        attempt.cvc5_tried = length;
        attempt.cvc5_due = attempt.spent * 2 + length;
        match self.ask(Procedure::Cvc5, terms, query, budget.at_most(length)) {
            Err(Stop::Exhausted) => Err(Stop::Paused),
            decision => decision,
        }
    }
}
