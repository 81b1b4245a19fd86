//! Which back end gets a query, and for how long.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use membound_term::{Cond, Terms};

use crate::backend::{Backend, Procedure, Stop, Timer};
use crate::bdd::Diagrams;
use crate::cvc5::Cvc5;
use crate::linear::{self, Linear};
use crate::query::{Query, Solution};
use crate::sat::Sat;

/// The built-in back ends go first for this long, or for a quarter of the time if that is more. cvc5
/// takes longer to start, and does better on hard arithmetic.
const BUILT_IN_FIRST: Duration = Duration::from_secs(6);

/// The built-in back ends take turns, each round twice as long as the one before. Diagrams
/// are slow to start, and join in the second.
const FIRST_TURN: Duration = Duration::from_millis(10);
/// The turns of the one that gave the latest answer are this many times as long, and twice that
/// again each time it answers after the others have had turns in vain.
const FAVOUR: u32 = 3;
const MOST_FAVOUR: u32 = 24;

type Decision = Result<Option<Solution>, Stop>;

pub struct Portfolio {
    sat: Sat,
    diagrams: Diagrams,
    cvc5: Cvc5,
    /// Queries of one harness are alike, so the latest to answer goes first.
    favourite: Procedure,
    favour: u32,
    pub calls: u64,
    pub time: Duration,
}

impl Portfolio {
    pub fn new(library: Option<PathBuf>) -> Self {
        let (sat, cvc5) = (Sat::default(), Cvc5::new(library));
        Self {
            sat,
            diagrams: Diagrams::default(),
            cvc5,
            favourite: Procedure::BitBlasting,
            favour: FAVOUR,
            calls: 0,
            time: Duration::ZERO,
        }
    }

    pub fn ask(
        &mut self,
        procedure: Procedure,
        terms: &mut Terms,
        query: &Query,
        timer: Timer,
    ) -> Decision {
        self.counted(|this| match procedure {
            Procedure::BitBlasting => this.sat.check(terms, query, timer),
            Procedure::Linear => Linear::default().check(terms, query, timer),
            Procedure::Diagrams => this.diagrams.check(terms, query, timer),
            Procedure::Cvc5 => this.cvc5.check(terms, query, timer),
        })
    }

    pub fn decide(&mut self, terms: &mut Terms, query: &Query, timer: Timer) -> Decision {
        let share = timer.at_most((timer.left() / 4).max(BUILT_IN_FIRST));
        match self.counted(|this| this.take_turns(terms, query, share)) {
            Err(Stop::OutOfTime) if timer.is_up() => Err(Stop::OutOfTime),
            Err(_) => self.ask(Procedure::Cvc5, terms, query, timer),
            answer => answer,
        }
    }

    /// A quick try, for a query much like those that bit-blasting has just refuted.
    pub fn refutes_likewise(&mut self, terms: &mut Terms, cond: Cond, timer: Timer) -> bool {
        self.favourite == Procedure::BitBlasting
            && self.counted(|this| {
                let conjuncts = terms.conjuncts(cond);
                this.sat.refutes(terms, conjuncts, timer)
            })
    }

    fn take_turns(&mut self, terms: &mut Terms, query: &Query, timer: Timer) -> Decision {
        let (mut linear, mut turn) = (Linear::default(), FIRST_TURN);
        let mut players = vec![Procedure::BitBlasting, Procedure::Linear, Procedure::Diagrams];
        players.sort_by_key(|&procedure| procedure != self.favourite);
        while players.len() > 1 && !timer.is_up() {
            for procedure in players.clone() {
                let is_favourite = procedure == self.favourite;
                let slice = timer.turn(if is_favourite { turn * self.favour } else { turn });
                let decision = match procedure {
                    _ if timer.is_up() => break,
                    Procedure::Linear => {
                        linear::suits(terms, query).then(|| linear.check(terms, query, slice))
                    }
                    Procedure::Diagrams if !self.diagrams.suits(terms, query) => None,
                    Procedure::Diagrams if turn == FIRST_TURN && !is_favourite => continue,
                    Procedure::Diagrams => Some(self.diagrams.check(terms, query, slice)),
                    _ => Some(self.sat.check(terms, query, slice)),
                };
                match decision {
                    Some(Err(Stop::OutOfTime)) => {}
                    Some(decision) if decision.is_ok() || procedure == Procedure::BitBlasting => {
                        if !is_favourite {
                            self.favour = FAVOUR;
                        } else if turn > FIRST_TURN {
                            self.favour = MOST_FAVOUR.min(self.favour * 2);
                        }
                        self.favourite = procedure;
                        return decision;
                    }
                    Some(_) if is_favourite => {
                        self.favourite = Procedure::BitBlasting;
                        players.retain(|&other| other != procedure);
                    }
                    _ => players.retain(|&other| other != procedure),
                }
            }
            turn *= 2;
        }
        if timer.is_up() { Err(Stop::OutOfTime) } else { self.sat.check(terms, query, timer) }
    }

    fn counted<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let decision = work(self);
        self.calls += 1;
        self.time += start.elapsed();
        decision
    }
}
