//! From the tags of the pointers that have been read to their loans.

use super::{Read, Reader};
use crate::access::{Grain, LoanId};
use crate::shapes::graph::{Body, Graph};
use crate::value::{Arms, ObjectId, Origin, Region, Tag};

impl Reader<'_, '_> {
    /// A call holds its parameter even if it has no more use for it.
    pub(super) fn add_parameters(&mut self) -> Read<()> {
        for (object, tag, runs) in self.gate.parameters() {
            if self.holds(runs)? {
                self.loan(object, tag)?;
            }
        }
        Ok(())
    }

    pub(super) fn loan(&mut self, object: ObjectId, tag: Tag) -> Read<LoanId> {
        if tag == Tag::ROOT || !self.gate.cx().is_writable(object) {
            return Ok(LoanId::OWNER);
        }
        let (mut tag, mut lineage) = (self.gate.standing_for(object, tag), Vec::new());
        loop {
            let tags = self.gate.cx().values_ref().tags();
            tag = tags.effective(tag);
            tag = match tags.origin(tag) {
                Origin::Derived(parent, _) => {
                    lineage.push(tag);
                    parent
                }
                // If one of the tags that an address may stand for will do, the program is right.
                Origin::Choice(arms) | Origin::AnyOf(arms) => self.first_that_holds(&arms)?,
                Origin::Root | Origin::Unknown => break,
            };
        }
        if object.region == Region::Global && !lineage.is_empty() && !self.objects.contains(&object)
        {
            self.gate.adopt_static(object);
            self.objects.push(object);
        }
        Ok(self.lineages.entry(object).or_default().add(&lineage))
    }

    fn first_that_holds(&mut self, arms: &Arms) -> Read<Tag> {
        let [ref earlier @ .., (_, last)] = **arms else { return Ok(Tag::ROOT) };
        for &(when, arm) in earlier {
            if self.holds(when)? {
                return Ok(arm);
            }
        }
        Ok(last)
    }

    /// Once all pointers have been read.
    pub(super) fn add_loans(&mut self, graph: &mut Graph) {
        for (node, &id) in graph.nodes.iter_mut().zip(&self.objects) {
            let grain = match node.body {
                Body::Record { size, .. } => Grain::for_size(size),
                Body::Buffer { .. } | Body::Row(_) => Grain::WHOLE,
                Body::Segment(_) => continue,
            };
            let lineages = self.lineages.remove(&id).unwrap_or_default();
            node.loans = self.gate.review(id, &lineages, grain, self.floor);
        }
        let (objects, folds) = (&self.objects, &*self.gate.monitors().folds());
        graph.reduce_loans(|node| {
            objects[node].region == Region::Heap && !folds.is_made_up(objects[node])
        });
    }
}
