//! Dropping the tags that nothing holds, of which a long concrete run makes millions.

use super::Borrows;
use crate::context::{Context, Step};
use crate::diagnosis::Gap;
use crate::memory::{Manner, Span};
use crate::value::{Tag, Value};

impl Borrows {
    /// Between instructions, a value that the current state has made is in a register or in memory.
    #[cold]
    pub(super) fn collect(&mut self, cx: &mut Context) -> Step {
        if cx.values_ref().tags().are_running_out() {
            return Err(cx.give_up(Gap::TooManyObjects));
        }
        let exception = cx.state().unwinding().0;
        let (values, memory) = (cx.values_ref(), cx.memory());
        let mut used: Vec<Tag> = values.kept_tags().collect();
        used.extend(self.protectors.tags());
        used.extend(self.exposed.tags());
        used.extend(self.bans.values().flatten().map(|ban| ban.tag));
        used.extend(
            cx.thread()
                .all_registers()
                .iter()
                .chain([&exception])
                .filter_map(|&it| values.tag_of(it)),
        );
        for entry in memory
            .slots_of_all_threads()
            .chain(memory.written_statics())
            .chain(memory.heap_blocks())
        {
            used.extend(entry.history().tags());
            used.extend(entry.touches().at(Span::ALL).filter_map(|touch| match touch.manner {
                Manner::Hold(tag) => tag,
                _ => None,
            }));
            let mut note = |value: Value| {
                used.push(values.tag_of(value).unwrap_or_default());
                false
            };
            let contents = entry.object().contents();
            let _ = contents.values().any(&mut note) || contents.any_layered_value(&mut note);
        }
        cx.values().tags_mut().collect(used);
        self.cells.retain(|&tag, _| cx.values_ref().tags().exists(tag));
        Ok(())
    }
}
