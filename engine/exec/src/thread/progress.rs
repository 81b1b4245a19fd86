//! How far a loop or a recursion has gone.

use membound_term::Cond;

#[derive(Clone, Copy)]
pub struct Progress {
    iterations: u64,
    /// The iterations that lost some runs, and so depend on the inputs.
    deciding: u32,
    /// After how many of those to ask whether any run is left.
    next_question: u32,
    guard: Cond,
}

impl Progress {
    pub(super) const LOOP: Progress =
        Progress { iterations: 0, deciding: 0, next_question: 3, guard: Cond::TRUE };

    /// Recursion can branch, so iterations that no run takes cost far more than in a loop.
    pub(super) fn first_call(guard: Cond) -> Progress {
        Progress { next_question: 1, guard, ..Progress::LOOP }
    }

    pub fn iterations(self) -> u64 {
        self.iterations
    }

    pub fn deciding(self) -> u32 {
        self.deciding
    }

    /// Counts an iteration of these runs. Tells whether it is time to ask if any of them exists.
    #[inline]
    pub fn advance(&mut self, guard: Cond) -> bool {
        self.iterations += 1;
        let has_decided = std::mem::replace(&mut self.guard, guard) != guard;
        self.deciding += u32::from(has_decided);
        has_decided && self.deciding >= self.next_question
            || self.iterations >= 256 && self.iterations.is_power_of_two()
    }

    /// Asks again once the deciding iterations have grown by one part in `parts`.
    pub fn postpone_question(&mut self, parts: u32) {
        self.next_question = self.deciding + 1 + self.deciding / parts;
    }
}
