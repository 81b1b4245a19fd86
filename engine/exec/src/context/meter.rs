//! Counting work, taking turns by it, and asking the solver within it.

use membound_ops::BinaryOp;
use membound_solver::{Answer, Limit, Work};
use membound_term::Part;
use membound_term::{Cond, Model, Node};

use super::{Context, Extent, Halt, Step};
use crate::diagnosis::Doubt;
use crate::outcome::Bottleneck;
use crate::outcome::Stats;
use crate::thread::Trace;

const INSTRUCTION: Work = Work::nanos(20);
const SYMBOLIC_INSTRUCTION: Work = Work::nanos(100);
const BETWEEN_CHECKPOINTS: Work = Work::nanos(100_000);

/// What may go by between two checkpoints while the aliasing of merged pointers is checked.
const LONGEST_STEP: Work = Work::millis(300);

/// What the question whether some run exists may take. Going on as if one did is always sound.
const FEASIBILITY: Work = Work::millis(2000);

/// Looking for exact forms in vain may take this much, and this part of all work.
const FIRST_EXACT_FORMS: Work = Work::millis(1);
const EXACT_FORMS_PART: u64 = 16;

/// Products and quotients of more bits than this are hard for every back end.
const WIDE_ARITHMETIC: u32 = 8;

pub(super) struct Meter {
    instructions: u64,
    symbolic_instructions: u64,
    pub(super) merges: u64,
    executions: u64,
    /// What neither instructions, terms nor the solver account for.
    other: Work,
    /// How much the ration has been told of.
    reported: Work,
    next_checkpoint: Work,
    allowance: Work,
    /// Where the work goes, if not to the instruction at hand.
    blamed: Option<Trace>,
}

impl Default for Meter {
    fn default() -> Meter {
        Meter {
            instructions: 0,
            symbolic_instructions: 0,
            merges: 0,
            executions: 0,
            other: Work::NONE,
            reported: Work::NONE,
            next_checkpoint: Work::NONE,
            allowance: Work::UNLIMITED,
            blamed: None,
        }
    }
}

pub enum Reply {
    Run(Model),
    Never,
    /// The work that was allowed for the question is used up.
    Unknown,
    /// The ledger has the doubt.
    Failed,
}

impl Context<'_> {
    /// All that this pass has done.
    #[inline]
    pub fn work(&self) -> Work {
        INSTRUCTION * self.meter.instructions
            + SYMBOLIC_INSTRUCTION * self.meter.symbolic_instructions
            + Work::on_terms(self.values.terms_ref())
            + self.solver.work()
            + self.meter.other
    }

    pub fn spend(&mut self, work: Work) {
        self.meter.other += work;
    }

    #[inline(always)]
    pub fn count_instruction(&mut self) {
        self.meter.instructions += 1;
    }

    pub fn count_symbolic_instruction(&mut self) {
        self.meter.symbolic_instructions += 1;
    }

    pub fn count_execution(&mut self) {
        self.meter.executions += u64::from(!self.is_replay());
    }

    /// Names the present, to tell later what came before it.
    pub fn moment(&self) -> u64 {
        self.meter.instructions
    }

    /// The pass is halted with [`Halt::Enough`] once it has done this much more.
    pub fn allow(&mut self, work: Work) {
        self.meter.allowance = self.work() + work;
    }

    pub fn blame(&mut self, place: Option<Trace>) {
        self.meter.blamed = place;
    }

    pub fn place_of_work(&self) -> Trace {
        self.meter.blamed.clone().unwrap_or_else(|| self.thread.trace())
    }

    #[inline]
    pub fn is_checkpoint_due(&self) -> bool {
        self.work() >= self.meter.next_checkpoint
    }

    pub(super) fn call_for_checkpoint(&mut self) {
        self.meter.next_checkpoint = Work::NONE;
    }

    pub(super) fn report_work(&mut self) {
        let work = self.work();
        let new = work - std::mem::replace(&mut self.meter.reported, work);
        let terms = (!self.is_replay()).then(|| self.values.terms_ref().size());
        self.ration().report(|standing| {
            standing.spent += new;
            standing.size =
                terms.map_or(standing.size, |terms| terms + standing.waiting_states * 8);
        });
    }

    async fn share_turns(&mut self) {
        self.terms().renew_budgets();
        self.report_work();
        if self.ration().left_in_turn() == Work::NONE {
            self.ration().end_turn(self.place_of_work()).await;
        }
    }

    /// Lets other searches run if the turn is over, and halts the pass if it is to end.
    pub async fn checkpoint(&mut self) -> Step {
        self.require_whole_reads()?;
        self.values.reading().renew();
        self.share_turns().await;
        self.meter.next_checkpoint = self.work() + BETWEEN_CHECKPOINTS;
        let is_enough = self.work() > self.meter.allowance;
        self.ration()
            .stopped()
            .or(is_enough.then_some(Halt::Enough))
            .map_or(Ok(()), |why| Err(why.into()))
    }

    /// Within an instruction, where no other search can have a turn. One that keeps more states apart
    /// has far less to do there.
    pub fn require_short_step(&self) -> Step {
        let is_long = self.work() - self.meter.reported > LONGEST_STEP && !self.is_replay();
        if is_long { Err(Halt::Overrun.into()) } else { Ok(()) }
    }

    pub fn require_whole_reads(&mut self) -> Step {
        if self.values.reading().has_overrun() { Err(Halt::Overrun.into()) } else { Ok(()) }
    }

    /// Looks for values under which `cond` holds. They may put two objects in one place.
    pub async fn ask(&mut self, cond: Cond, most: Work) -> Step<Reply> {
        self.inquire(cond, most, false).await
    }

    /// The same, but `cond` may not quite hold in the run. Only [`Reply::Never`] is certain.
    pub async fn ask_roughly(&mut self, cond: Cond, most: Work) -> Step<Reply> {
        self.inquire(cond, most, true).await
    }

    async fn inquire(&mut self, cond: Cond, most: Work, only_refutes: bool) -> Step<Reply> {
        let end = self.meter.allowance.min(self.work() + most);
        let mut is_first = true;
        loop {
            self.report_work();
            let limit = Limit {
                turn: self.ration().left_in_turn(),
                whole: if self.ration().stopped().is_some() {
                    Work::NONE
                } else {
                    end - self.work()
                },
                deadline: self.ration().deadline(),
                only_refutes,
            };
            if let Some(reply) = self.solve(cond, limit)? {
                self.share_turns().await;
                return match (reply, self.ration().stopped()) {
                    (Reply::Unknown, Some(why)) => Err(why.into()),
                    (reply, _) => Ok(reply),
                };
            }
            if std::mem::take(&mut is_first) {
                let bottleneck = Some(self.bottleneck_of(cond));
                self.ration().report(|standing| standing.hard_query = bottleneck);
            }
            self.share_turns().await;
        }
    }

    /// None if it has paused.
    fn solve(&mut self, cond: Cond, limit: Limit) -> Step<Option<Reply>> {
        let (before, by_back_ends) = (self.work(), self.solver.work());
        let answer = self.solver.solve(self.values.terms(), cond, limit);
        self.terms().renew_budgets();
        if self.solver.work() > by_back_ends {
            let spent = self.work() - before;
            self.ration().report(|standing| standing.solving += spent);
        }
        Ok(Some(match answer {
            Answer::Satisfiable(model) | Answer::Likely(model) => Reply::Run(model),
            Answer::Unsatisfiable => Reply::Never,
            Answer::OutOfWork => Reply::Unknown,
            Answer::Paused => return Ok(None),
            Answer::OutOfTime => return Err(Halt::OutOfTime.into()),
            Answer::Failed(why) => {
                self.doubt(Doubt::SolverFailed(why));
                Reply::Failed
            }
        }))
    }

    fn bottleneck_of(&self, cond: Cond) -> Bottleneck {
        use BinaryOp::{Mul, SDiv, SRem, UDiv, URem};
        let terms = self.values.terms_ref();
        let is_wide =
            |term| !terms.is_constant(term) && terms.signed_size(term) > WIDE_ARITHMETIC + 1;
        let of_part = |part| match part {
            Part::Term(term) => match *terms.node(term) {
                Node::Float(..) => Some(Bottleneck::Floats),
                Node::Binary(Mul, a, b) if is_wide(a) && is_wide(b) => Some(Bottleneck::Arithmetic),
                Node::Binary(UDiv | SDiv | URem | SRem, a, _) if is_wide(a) => {
                    Some(Bottleneck::Arithmetic)
                }
                _ => None,
            },
            Part::Cond(_) => None,
        };
        terms
            .parts([Part::Cond(cond)])
            .into_iter()
            .find_map(of_part)
            .unwrap_or(Bottleneck::Conditions)
    }

    /// The same condition, on the inputs alone if that is small. It then keeps guards exact.
    pub fn exactly(&mut self, cond: Cond) -> Cond {
        let terms = self.values.terms_ref();
        let pays =
            self.keeps_states_apart || !self.keeps_to_circuit && terms.is_exact(self.guard());
        if terms.is_exact(cond) || !pays {
            return cond;
        }
        let has_much_to_lose = self.keeps_states_apart && terms.is_exact(self.guard());
        let part = if has_much_to_lose { EXACT_FORMS_PART / 4 } else { EXACT_FORMS_PART };
        let patience = FIRST_EXACT_FORMS + self.work() / part;
        let patience = Limit::of(patience, self.ration().deadline());
        self.solver.exact_form(self.values.terms(), cond, patience).unwrap_or(cond)
    }

    /// False only if `cond` holds in no run.
    pub async fn is_possible(&mut self, cond: Cond) -> Step<bool> {
        if self.terms().is_exact(cond) {
            return Ok(cond != Cond::FALSE);
        }
        Ok(!matches!(self.ask_roughly(cond, FEASIBILITY).await?, Reply::Never))
    }

    /// The same within an instruction, where no other search can have a turn.
    pub fn is_possible_now(&mut self, cond: Cond) -> Step<bool> {
        if self.terms().is_exact(cond) {
            return Ok(cond != Cond::FALSE);
        }
        let limit = Limit::of(FEASIBILITY, self.ration().deadline());
        Ok(!matches!(self.solve(cond, limit)?, Some(Reply::Never)))
    }

    /// True only if `cond` holds in some run, and that is cheap to show.
    pub fn is_plainly_possible(&mut self, cond: Cond) -> bool {
        self.terms().is_exact(cond) && cond != Cond::FALSE
            || self.solver.guess(self.values.terms(), cond).is_some()
    }

    pub fn cost_of_all_inputs(&mut self, cond: Cond) -> Option<Work> {
        let deadline = self.ration().deadline();
        self.solver.cost_of_all_inputs(self.values.terms(), cond, deadline)
    }

    pub fn extent_of_pass(&mut self) -> Extent {
        let (instructions, merges) = (self.meter.instructions, self.meter.merges);
        Extent { instructions, merges, obligations: self.ledger().obligations().count() }
    }

    pub fn solver_calls(&self) -> u64 {
        self.solver.calls()
    }
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        self.report_work();
        self.ration().add_stats(Stats {
            instructions: self.meter.instructions,
            symbolic_instructions: self.meter.symbolic_instructions,
            terms: self.values.terms_ref().len() as u64,
            merges: self.meter.merges,
            executions: self.meter.executions,
            solver_calls: self.solver.calls(),
            solver_time: self.solver.time(),
        });
    }
}
