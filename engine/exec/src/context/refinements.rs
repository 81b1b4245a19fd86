//! What one pass over a harness has learnt, for the next to do differently.

use membound_ir::SymbolId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Halt, Scan, Step};
use crate::thread::Site;
use crate::value::ObjectId;

/// Each object that is forgotten costs a search a new start.
const MOST_FORGOTTEN: usize = 3;

#[derive(Clone, Default)]
pub struct Refinements {
    shared_words: Vec<SharedWord>,
    /// Branches that were taken to be impossible, and are not.
    possible_branches: FxHashSet<Site>,
    /// For places that draw a wide input and then assume it small, how many bits are left.
    small_inputs: FxHashMap<Site, u32>,
    /// For places whose samples are followed by an assumption, what that has made of them.
    receptions: FxHashMap<Site, Reception>,
    /// Loops that are summarised after their first iteration.
    long_loops: FxHashSet<Site>,
    /// Loops, by their function and back edge, within which another loop reads the same input.
    outer_scans: FxHashSet<(SymbolId, u32)>,
    /// Functions from which a state that has found a lane goes on to a loop.
    merging_finds: FxHashSet<SymbolId>,
    /// Functions that were in progress at an `exit`, where what their locals point to is no leak.
    keeping_locals: FxHashSet<SymbolId>,
    /// Statics that a function has used in the proof of its contract, which start with any value.
    arbitrary_statics: Vec<SymbolId>,
    /// Objects whose bytes are replaced by unknown ones, and those for which that has failed.
    forgotten: Vec<ObjectId>,
    recalled: Vec<ObjectId>,
    /// Whether a pointer into a forgotten object has been seen to move from one iteration to the next.
    has_pointer_cursors: bool,
    /// Whether the search starts again when forgetting fails.
    allows_forgetting: bool,
    /// Whether to record when objects begin and end, which tells which ones cannot overlap.
    tracks_lifetimes: bool,
    /// Whether printing takes the stream's lock, which has every order of the lines tried. That only
    /// matters if a thread may wait while it holds the lock.
    locks_streams: bool,
    /// Whether channels park as they were compiled to. That only matters if the program parks too, as
    /// they may use up the token that it counts on.
    channels_park: bool,
    /// In a replay, the object whose beginning and end the finding will show.
    watched: Option<ObjectId>,
    /// In a replay, whether the user's functions say what they assign to their variables.
    narrates: bool,
}

/// A word of heap blocks whose pointers are not followed exactly, as they lead to blocks that others do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SharedWord {
    pub block_size: u64,
    pub at: u64,
    /// In the block that it points to.
    pub offset: u64,
}

#[derive(Clone, Copy, Default)]
struct Reception {
    largest_accepted: Option<u128>,
    has_refused: bool,
}

/// Sets it for the next pass.
fn restart_unless_set(flag: &mut bool) -> Step {
    if std::mem::replace(flag, true) { Ok(()) } else { Err(Halt::Restart.into()) }
}

impl Refinements {
    /// The bound that an assumption seems to put on the samples of a place.
    pub fn likely_bound(&self, place: Site) -> Option<u128> {
        self.receptions.get(&place).filter(|it| it.has_refused)?.largest_accepted
    }

    pub fn note_sample(&mut self, place: Site, value: u128, is_accepted: bool) {
        let reception = self.receptions.entry(place).or_default();
        reception.largest_accepted = reception.largest_accepted.max(is_accepted.then_some(value));
        reception.has_refused |= !is_accepted;
    }

    pub fn shared_words(&self) -> &[SharedWord] {
        &self.shared_words
    }

    /// Tells whether that is new.
    pub fn share(&mut self, word: SharedWord) -> bool {
        let is_new = !self.shared_words.contains(&word);
        self.shared_words.extend(is_new.then_some(word));
        is_new
    }

    /// Those that hold for a concrete run too.
    pub fn for_replay(&self, narrates: bool) -> Refinements {
        let (tracks_lifetimes, keeping_locals) =
            (self.tracks_lifetimes, self.keeping_locals.clone());
        let arbitrary_statics = self.arbitrary_statics.clone();
        Refinements {
            tracks_lifetimes,
            keeping_locals,
            arbitrary_statics,
            narrates,
            locks_streams: self.locks_streams,
            channels_park: self.channels_park,
            ..Refinements::default()
        }
    }

    pub fn is_outer(&self, scan: Scan) -> bool {
        self.outer_scans.contains(&(scan.function, scan.span.1))
    }

    /// Tells whether that is new.
    pub fn note_outer(&mut self, scan: Scan) -> bool {
        self.outer_scans.insert((scan.function, scan.span.1))
    }

    pub fn merges_finds_in(&self, function: SymbolId) -> bool {
        self.merging_finds.contains(&function)
    }

    /// Tells whether that is new.
    pub fn merge_finds_in(&mut self, function: SymbolId) -> bool {
        self.merging_finds.insert(function)
    }

    pub fn allow_forgetting(&mut self) {
        self.allows_forgetting = true;
    }

    pub fn has_pointer_cursors(&self) -> bool {
        self.has_pointer_cursors
    }

    pub fn note_pointer_cursors(&mut self) {
        self.has_pointer_cursors = true;
    }

    pub fn may_forget(&self, id: ObjectId) -> bool {
        self.allows_forgetting
            && self.forgotten.len() + self.recalled.len() < MOST_FORGOTTEN
            && !self.forgotten.contains(&id)
            && !self.recalled.contains(&id)
    }

    #[inline(always)]
    pub fn forgotten(&self) -> &[ObjectId] {
        &self.forgotten
    }

    pub(super) fn forget(&mut self, id: ObjectId) {
        self.forgotten.push(id);
    }

    pub(super) fn recall(&mut self) {
        self.recalled.append(&mut self.forgotten);
    }

    pub fn narrates(&self) -> bool {
        self.narrates
    }

    pub fn arbitrary_statics(&self) -> &[SymbolId] {
        &self.arbitrary_statics
    }

    /// Tells whether that is a change.
    pub fn make_arbitrary(&mut self, symbol: SymbolId) -> bool {
        let is_new = !self.arbitrary_statics.contains(&symbol);
        self.arbitrary_statics.extend(is_new.then_some(symbol));
        is_new
    }

    pub fn follows_branch(&self, site: Site) -> bool {
        self.possible_branches.contains(&site)
    }

    pub fn follow_branch(&mut self, site: Site) {
        self.possible_branches.insert(site);
    }

    pub fn input_bits(&self, place: Site) -> Option<u32> {
        self.small_inputs.get(&place).copied()
    }

    pub fn set_input_bits(&mut self, place: Site, bits: u32) {
        self.small_inputs.insert(place, bits);
    }

    pub fn summarises(&self, site: Site) -> bool {
        self.long_loops.contains(&site)
    }

    pub fn summarise(&mut self, site: Site) {
        self.long_loops.insert(site);
    }

    pub fn keeps_locals(&self, function: SymbolId) -> bool {
        self.keeping_locals.contains(&function)
    }

    /// Tells whether that is a change.
    pub fn keep_locals(&mut self, function: SymbolId) -> bool {
        self.keeping_locals.insert(function)
    }

    #[inline]
    pub fn tracks_lifetimes(&self) -> bool {
        self.tracks_lifetimes
    }

    pub fn track_lifetimes(&mut self) -> Step {
        restart_unless_set(&mut self.tracks_lifetimes)
    }

    pub fn locks_streams(&self) -> bool {
        self.locks_streams
    }

    pub fn lock_streams(&mut self) -> Step {
        restart_unless_set(&mut self.locks_streams)
    }

    pub fn channels_park(&self) -> bool {
        self.channels_park
    }

    pub fn let_channels_park(&mut self) -> Step {
        restart_unless_set(&mut self.channels_park)
    }

    #[inline]
    pub fn watched(&self) -> Option<ObjectId> {
        self.watched
    }

    pub fn watch(&mut self, object: ObjectId) {
        self.watched = Some(object);
    }
}
