//! The storage of a C++ container holds nothing beyond its elements. libstdc++ tells where those end
//! only for a `vector` with the standard allocator. For the others, its functions are known by name.

use super::{Annotator, Body, calls, is, without_casts};
use crate::ffi::{Opcode, Value};

/// The starts of mangled names. That of a `const` member has a `K` after the `N`.
const CHANGES_STRING: &str = "_ZNSt7__cxx1112basic_stringI";
const READS_STRING: &str = "_ZNKSt7__cxx1112basic_stringI";
const CHANGES_DEQUE: &str = "_ZNSt5dequeI";
const ALLOCATOR_TRAITS: &str = "_ZNSt16allocator_traitsI";
const STANDARD_ALLOCATOR_TRAITS: &str = "_ZNSt16allocator_traitsISaI";
const OF_LIBRARY: [&str; 3] = ["_ZNSt", "_ZSt", "_ZN9__gnu_cxx"];

fn calls_member(inst: Value, class: &str, member: &str) -> bool {
    calls(inst, class) && inst.callee().name().contains(&format!("E{}{member}", member.len()))
}

impl Annotator<'_> {
    /// A string writes its new characters first, and then sets its length. So its whole capacity is
    /// open from when such a function fetches the buffer until it returns.
    pub(super) fn mark_string_length(&self, function: Value, body: &Body) {
        let Some(character_size) = self.character_size_of(function) else { return };
        let Some(source) = self.session.source_function(function) else { return };
        let name = source.name();
        let sets_length = body.code().any(|it| calls_member(it, CHANGES_STRING, "_M_set_length"));
        if sets_length || name.contains("resize_and_overwrite") {
            let fetches = body.code().filter(|&it| calls_member(it, READS_STRING, "_M_data"));
            for fetch in fetches.filter(|it| without_casts(it.operand(0)).name() == "this1") {
                self.editor.mark(fetch, "membound.string.opens", &[function.param(0)]);
            }
        }
        if sets_length || name == "_M_length" || name == "reserve" {
            let args = [function.param(0), self.editor.int(64, character_size)];
            for exit in body.code().filter(|&inst| is(inst, Opcode::Ret)) {
                self.editor.mark(exit, "membound.string.settles", &args);
            }
        }
    }

    /// Of the string that the function may change. Another allocator may add to the string's layout.
    fn character_size_of(&self, function: Value) -> Option<u64> {
        function.name().starts_with(CHANGES_STRING).then_some(())?;
        let class = self.pointee_of_parameter(function, 0)?.plain();
        let [character, _, allocator] = class.type_arguments()[..] else { return None };
        let is_standard = allocator.scope() == "std" && allocator.name().starts_with("allocator<");
        let is_string = class.name().starts_with("basic_string<");
        (is_string && is_standard).then(|| character.plain().size())
    }

    /// An element has no value once its allocator has destroyed it, even if it has no destructor.
    pub(super) fn mark_destroyed_elements(&self, function: Value, body: &Body) {
        let is_of_deque = function.name().starts_with(CHANGES_DEQUE);
        let destroys = |&call: &Value| {
            calls_member(call, ALLOCATOR_TRAITS, "destroy")
                && is(call, Opcode::Call)
                && (is_of_deque || !calls(call, STANDARD_ALLOCATOR_TRAITS))
        };
        for call in body.code().filter(destroys) {
            // A function's debug info comes with its body.
            let callee = self.session.materialize(call.callee()).ok().map(|()| call.callee());
            let Some(element) = callee.and_then(|it| self.pointee_of_parameter(it, 1)) else {
                continue;
            };
            if self.leaves_it_to_allocator(call.callee()) {
                continue;
            }
            let width = self.data.target().pointer_width;
            let [start, len] = [0, element.plain().size()].map(|it| self.editor.int(width, it));
            let next = call.next().expect("a block ends with a terminator");
            self.editor.mark(next, "membound.destroyed", &[call.operand(1), start, len]);
        }
    }

    /// Whether the traits' `destroy` calls the program's own, directly or through `_S_destroy`. That
    /// may keep the element, and a trivial destructor's call leaves no code to tell by.
    fn leaves_it_to_allocator(&self, destroy: Value) -> bool {
        self.session.materialize(destroy).is_ok()
            && Body::of(destroy).code().any(|call| {
                let is_of_library = OF_LIBRARY.iter().any(|start| calls(call, start));
                calls_member(call, ALLOCATOR_TRAITS, "_S_destroy")
                    && self.leaves_it_to_allocator(call.callee())
                    || !is_of_library
                        && calls(call, "_Z")
                        && call.callee().name().contains("7destroy")
            })
    }
}
