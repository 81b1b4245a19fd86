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

/// cvc5's resource limit counts both kinds of step alike, and its C API cannot weigh them.
const SEARCH_STEP: Work = Work::nanos(200_000);
const PREPARING_STEP: Work = Work::nanos(1500);

const START: Work = Work::millis(3);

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
    /// A session that was interrupted may then call anything satisfiable, so each try has its own.
    /// One that ends early has shown how many steps the next needs before it searches.
    fn check(&mut self, terms: &mut Terms, query: &Query, budget: Budget) -> Decision {
        let mut preparing = 0;
        loop {
            let session = self.session()?;
            session.set_option("produce-models", "true")?;
            let encoder = encode(&session, terms, query)?;
            // To cvc5 a limit of zero means none. Rounding up also makes it stop after the deadline.
            let left = budget.deadline().saturating_duration_since(Instant::now()).as_millis() + 1;
            session.set_option("tlimit-per", &left.min(u32::MAX.into()).to_string())?;
            let limit = preparing + budget.left().units() / SEARCH_STEP.units() + 1;
            session.set_option("reproducible-resource-limit", &limit.to_string())?;
            let answer = session.is_satisfiable();
            let (mut searching, earlier) = (0, std::mem::take(&mut preparing));
            for (kind, count) in session.steps()? {
                *if kind == "BvSatStep" { &mut searching } else { &mut preparing } += count;
            }
            budget.spend(START + SEARCH_STEP * searching + PREPARING_STEP * preparing);
            match answer {
                Ok(true) => return encoder.solution(query).map(Some),
                Ok(false) => return Ok(None),
                Err(Stop::Exhausted) if preparing > earlier && !budget.is_up() => {}
                Err(stop) => return Err(stop),
            }
        }
    }
}
