//! The lifetimes of the objects that clang gives no markers: compound literals, and locals that
//! follow a label or that a jump can pass.
//!
//! Such an object lives while control is in its block, and debug info tells the block of each
//! instruction.

use rustc_hash::FxHashSet;

use super::body::Part;
use super::{Annotator, Body, calls, is, is_lifetime_marker, marker, users_past_casts};
use crate::ffi::{Declaration, Opcode, Scope, Value};

fn is_unmarked(slot: Value) -> bool {
    is(slot, Opcode::Alloca)
        && slot.operand(0).is_constant()
        && !users_past_casts(slot).into_iter().any(|user| calls(user, "llvm.lifetime.start"))
}

/// Whether it may be a variable whose declaration no path reaches, which debug info leaves out.
/// Its scope matters only if its address is taken.
fn is_skipped(slot: Value, locals: &[Declaration]) -> bool {
    let is_access =
        |user: Value| is(user, Opcode::Load) || is(user, Opcode::Store) && user.operand(0) != slot;
    is_unmarked(slot)
        && !slot.name().contains('.')
        && locals.iter().all(|local| local.slot != slot)
        && !slot.users().all(is_access)
}

impl Annotator<'_> {
    pub(super) fn mark_scopes(&self, body: &Body, locals: &[Declaration]) {
        let mut objects = Vec::new();
        // Parameters are declared in the entry block, which nothing jumps to.
        let is_late =
            |local: &&Declaration| body.position(local.before).is_some_and(|at| at.block > 0);
        let unmarked: Vec<_> = locals.iter().filter(|local| is_unmarked(local.slot)).collect();
        objects.extend(unmarked.iter().filter_map(|local| Some((local.slot, local.scope()?))));
        let slots = body.blocks.iter().take(1).flat_map(|entry| &entry.code).copied();
        for literal in
            slots.filter(|&it| it.name().starts_with(".compoundliteral") && is_unmarked(it))
        {
            let uses = literal.users().filter_map(|user| Some((body.position(user)?, user)));
            let first = uses.min_by_key(|&(position, _)| position);
            objects.extend(first.and_then(|(_, it)| Some((literal, self.session.scope_of(it)?))));
        }
        if !body.code().any(|inst| self.session.follows_label(inst)) {
            let slots = body.blocks.iter().take(1).flat_map(|entry| &entry.code).copied();
            let slots = slots.filter(|&it| is_skipped(it, locals));
            objects.extend(slots.filter_map(|slot| Some((slot, self.switch_around(slot, body)?))));
        }
        objects.retain(|(_, scope)| scope.parent().is_some());
        if !objects.is_empty() {
            let outlived = self.scopes_with_cleanups(locals);
            for (slot, scope) in objects {
                let mut around = std::iter::successors(Some(scope), |scope| scope.parent());
                let scope = around.find(|&it| !outlived.contains(&it) && self.holds_uses(it, slot));
                if let Some(scope) = scope.filter(|scope| scope.parent().is_some()) {
                    self.mark_scope(body, slot, scope);
                }
            }
        }
        // A local loses its value each time that its declaration is reached (C17 6.2.4p6).
        for local in unmarked.into_iter().filter(is_late) {
            if !is(local.before, Opcode::Phi) && !is(local.before, Opcode::LandingPad) {
                self.mark(local.before, marker::FORGET, &[local.slot]);
            }
        }
    }

    /// Without labels, only a `switch` can skip a declaration. Which of those around the variable's
    /// uses is not known, so this is the outermost block that may be the body of one.
    fn switch_around(&self, slot: Value, body: &Body) -> Option<Scope> {
        let branches = body.blocks.iter().map(Part::terminator);
        let switches = branches.filter(|&branch| is(branch, Opcode::Switch));
        let holders: FxHashSet<_> = switches.filter_map(|it| self.session.scope_of(it)).collect();
        let inner = slot.users().find_map(|user| self.session.scope_of(user));
        let around = std::iter::successors(inner, |scope| scope.parent());
        let bodies = around.filter(|scope| scope.parent().is_some_and(|it| holders.contains(&it)));
        bodies.last().filter(|&scope| self.holds_uses(scope, slot))
    }

    /// The call of a destructor or `cleanup` function counts as outside the block that it ends.
    fn scopes_with_cleanups(&self, locals: &[Declaration]) -> FxHashSet<Scope> {
        let slots = locals.iter().filter(|local| is(local.slot, Opcode::Alloca));
        let scopes = slots.filter_map(|local| Some((local.slot, local.scope()?)));
        scopes.filter(|&(slot, scope)| !self.holds_uses(scope, slot)).map(|it| it.1).collect()
    }

    fn holds_uses(&self, scope: Scope, slot: Value) -> bool {
        let uses = users_past_casts(slot).into_iter().filter(|&user| !is_lifetime_marker(user));
        uses.filter_map(|user| self.session.scope_of(user)).all(|inner| scope.contains(inner))
    }

    /// The instructions of a block whose scope can be trusted, each with whether it is in `scope`.
    ///
    /// A plain jump has the position of whatever came before it, and a block of cleanups may be
    /// shared between jumps that leave a scope and jumps that stay in it.
    fn placed_code(&self, part: &Part, scope: Scope) -> Vec<(Value, bool)> {
        if part.block.as_value().name().starts_with("cleanup") && !is_continuation(part) {
            return Vec::new();
        }
        let of_loop = self.session.metadata_kind("llvm.loop");
        let place = |&inst: &Value| {
            let own = match inst.opcode() {
                Opcode::Phi | Opcode::LandingPad | Opcode::Alloca => return None,
                Opcode::Br if inst.successor_count() == 1 => {
                    self.session.scope_of_loop(inst.metadata(of_loop)?)
                }
                _ => self.session.scope_of(inst),
            };
            Some((inst, scope.contains(own?)))
        };
        part.code.iter().filter_map(place).collect()
    }

    fn mark_scope(&self, body: &Body, slot: Value, scope: Scope) {
        let placed: Vec<_> = body.blocks.iter().map(|part| self.placed_code(part, scope)).collect();
        // A block that does not tell counts as inside if it leads inside.
        let mut starts_inside: Vec<bool> =
            placed.iter().map(|code| code.first().is_some_and(|first| first.1)).collect();
        let leads_inside = |starts_inside: &[bool], block: usize| {
            body.blocks[block].successors.iter().any(|&next| starts_inside[next])
        };
        while let Some(block) = (1..placed.len()).rfind(|&block| {
            placed[block].is_empty() && !starts_inside[block] && leads_inside(&starts_inside, block)
        }) {
            starts_inside[block] = true;
        }

        let mut is_live_on_entry = vec![false; placed.len()];
        for (block, part) in body.blocks.iter().enumerate() {
            let mut is_live = starts_inside[block] && block > 0;
            for &(inst, is_inside) in &placed[block] {
                if std::mem::replace(&mut is_live, is_inside) != is_inside {
                    self.mark(inst, if is_inside { marker::BEGIN } else { marker::END }, &[slot]);
                }
            }
            if !is_live && leads_inside(&starts_inside, block) {
                self.mark(part.terminator(), marker::BEGIN, &[slot]);
                is_live = true;
            }
            part.successors.iter().for_each(|&next| is_live_on_entry[next] |= is_live);
        }
        for (block, part) in body.blocks.iter().enumerate() {
            let mut code = std::iter::successors(part.block.first(), |inst| inst.next());
            let first = code.find(|it| !matches!(it.opcode(), Opcode::Phi | Opcode::LandingPad));
            if let Some(first) = first.filter(|_| is_live_on_entry[block] && !starts_inside[block])
            {
                self.mark(first, marker::END, &[slot]);
            }
        }
    }
}

/// Whether this is the ordinary code that follows a block of cleanups.
fn is_continuation(part: &Part) -> bool {
    part.block.as_value().name().starts_with("cleanup.cont")
}
