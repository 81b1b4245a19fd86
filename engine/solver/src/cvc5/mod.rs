//! The cvc5 back end.

mod api;
mod encode;
mod float;
mod integer;
mod locate;
mod session;

use std::ffi::CStr;
use std::path::PathBuf;
use std::time::Instant;

use membound_term::{Node, Terms};

use api::Api;
pub use api::{LINKED, probe};
use encode::Encoder;
pub use locate::{RELEASE, cache_directory, installed_library};
use session::Session;

use crate::backend::{Backend, Decision, Stop};
use crate::query::Query;
use crate::work::{Budget, Work};

/// What one of cvc5's resource units takes in a search. It counts its preparations in the same
/// units, of which those take far more, so it is run in stretches: each goes on from the one before,
/// and the few that end early cost little.
const RESOURCE: Work = Work::nanos(600_000);
const FIRST_STRETCH: u64 = 20;

/// cvc5 does not say what its last stretch took, so that is estimated from the query's size.
const START: Work = Work::millis(5);
const PART: Work = Work::nanos(100_000);

pub struct Cvc5 {
    library: Option<PathBuf>,
    api: Option<Api>,
}

impl Cvc5 {
    pub fn new(library: Option<PathBuf>) -> Self {
        Self { library, api: None }
    }

    fn session(&mut self) -> Result<Session<'_>, Stop> {
        Ok(Session::new(match &mut self.api {
            Some(api) => api,
            empty => empty.insert(Api::load(self.library.as_deref()).map_err(Stop::Failed)?),
        }))
    }

    /// The query in SMT-LIB.
    pub fn script(&mut self, terms: &mut Terms, query: &Query) -> Result<String, String> {
        let script = self.session().and_then(|session| {
            let logic = logic(terms, query);
            encode(&session, terms, query)?;
            session.script(logic)
        });
        script.map_err(|stop| match stop {
            Stop::Failed(why) => why,
            Stop::Paused | Stop::Exhausted => unreachable!("nothing was solved"),
        })
    }
}

fn logic(terms: &Terms, query: &Query) -> &'static CStr {
    let has_floats = query.terms().any(|term| matches!(terms.node(term), Node::Float(..)));
    if has_floats { c"QF_BVFP" } else { c"QF_BV" }
}

fn encode<'s>(
    session: &'s Session<'s>,
    terms: &'s mut Terms,
    query: &Query,
) -> Result<Encoder<'s>, Stop> {
    // For the 16-bit and 128-bit formats.
    session.set_option("fp-exp", "true")?;
    session.set_logic(logic(terms, query))?;
    let ranges = terms.ranges_given(&query.parts, &query.conds);
    Encoder::assert(session, terms, query, ranges)
}

impl Backend for Cvc5 {
    fn check(&mut self, terms: &mut Terms, query: &Query, budget: Budget) -> Decision {
        let session = self.session()?;
        session.set_option("produce-models", "true")?;
        let encoder = encode(&session, terms, query)?;
        budget.spend(START + PART * query.parts.len() as u64);
        let mut stretch = FIRST_STRETCH;
        loop {
            // To cvc5 a limit of zero means none. Rounding up also makes it stop after the deadline.
            let left = budget.deadline().saturating_duration_since(Instant::now()).as_millis() + 1;
            session.set_option("tlimit-per", &left.min(u32::MAX.into()).to_string())?;
            session.set_option("reproducible-resource-limit", &stretch.to_string())?;
            match session.is_satisfiable() {
                Ok(true) => return encoder.solution(query).map(Some),
                Ok(false) => return Ok(None),
                Err(Stop::Exhausted) => budget.spend(RESOURCE * stretch),
                Err(stop) => return Err(stop),
            }
            if budget.is_up() {
                return Err(Stop::Exhausted);
            }
            stretch += stretch / 2;
        }
    }
}
