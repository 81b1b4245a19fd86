//! How a pass wants memory read, and how much its reads have built.

/// A read through layers can build exponentially many terms, and cannot be paused. So it is cut
/// short at a limit, after which nothing that the pass does means anything.
pub struct Reading {
    /// Whether the lanes of a vector stay one subject in guards, and one read at a computed offset.
    hides_lanes: bool,
    most_terms: usize,
    /// By reads through layers, since the last checkpoint.
    terms_made: usize,
    has_overrun: bool,
}

impl Default for Reading {
    fn default() -> Reading {
        Reading { hides_lanes: false, most_terms: usize::MAX, terms_made: 0, has_overrun: false }
    }
}

impl Reading {
    pub fn hides_lanes(&self) -> bool {
        self.hides_lanes
    }

    pub fn hide_lanes(&mut self) {
        self.hides_lanes = true;
    }

    pub fn set_limit(&mut self, most_terms: usize) {
        self.most_terms = most_terms;
    }

    pub fn count(&mut self, new_terms: usize) {
        self.terms_made += new_terms;
        self.has_overrun |= self.terms_made > self.most_terms;
    }

    pub fn renew(&mut self) {
        self.terms_made = 0;
    }

    pub fn has_overrun(&self) -> bool {
        self.has_overrun
    }
}
