//! What the threads of a replay do, for its report.

use membound_ir::Origin;

use crate::concurrency::{Course, ThreadId};
use crate::context::Context;
use crate::diagnosis::Happening;
use crate::thread::{Thread, Trace};

/// Something that a thread did in a replay.
#[derive(Clone)]
pub struct Note {
    thread: ThreadId,
    happening: Happening,
    trace: Trace,
    /// The function of the C library that did it.
    model: Option<String>,
    moment: u64,
    course: Course,
}

impl Note {
    pub fn new(thread: ThreadId, happening: Happening, trace: Trace, moment: u64) -> Note {
        Note { thread, happening, trace, model: None, moment, course: Course::default() }
    }

    /// At the present, and where that thread is.
    pub(super) fn of(cx: &Context, id: ThreadId, thread: &Thread, happening: Happening) -> Note {
        let models = thread.callers().take_while(|code| code.origin() == Origin::Model);
        let model = models.last().map(|code| cx.name(code.symbol()).to_owned());
        Note {
            model,
            course: cx.course().clone(),
            ..Note::new(id, happening, thread.trace(), cx.moment())
        }
    }

    pub(super) fn course(&self) -> &Course {
        &self.course
    }

    pub fn thread(&self) -> ThreadId {
        self.thread
    }

    pub fn happening(&self) -> Happening {
        self.happening
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    pub fn moment(&self) -> u64 {
        self.moment
    }
}
