//! The cvc5 back end.

mod api;
mod encode;
mod float;
mod integer;
mod locate;
mod session;

use std::path::PathBuf;

use membound_term::{Node, Terms};

use api::Api;
pub use api::{LINKED, probe};
use encode::Encoder;
pub use locate::{RELEASE, cache_directory, installed_library};
use session::Session;

use crate::backend::{Backend, Stop, Timer};
use crate::query::{Query, Solution};

pub struct Cvc5 {
    library: Option<PathBuf>,
    api: Option<Api>,
}

impl Cvc5 {
    pub fn new(library: Option<PathBuf>) -> Self {
        Self { library, api: None }
    }
}

impl Backend for Cvc5 {
    fn check(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        timer: Timer,
    ) -> Result<Option<Solution>, Stop> {
        let api = match &mut self.api {
            Some(api) => api,
            empty => empty.insert(Api::load(self.library.as_deref()).map_err(Stop::Failed)?),
        };
        // To cvc5 a limit of zero means none.
        let milliseconds = timer.left().as_millis();
        if milliseconds == 0 {
            return Err(Stop::OutOfTime);
        }
        let session = Session::new(api);
        session.set_option("produce-models", "true")?;
        session.set_option("tlimit-per", &milliseconds.min(u32::MAX.into()).to_string())?;
        if query.terms().any(|term| matches!(terms.node(term), Node::Float(..))) {
            // For the 16-bit and 128-bit formats.
            session.set_option("fp-exp", "true")?;
            session.set_logic(c"QF_BVFP")?;
        } else {
            session.set_logic(c"QF_BV")?;
        }

        let ranges = terms.ranges_given(&query.parts, &query.conds);
        let encoder = Encoder::assert(&session, terms, query, ranges)?;
        if session.is_satisfiable()? { encoder.solution(query).map(Some) } else { Ok(None) }
    }
}
