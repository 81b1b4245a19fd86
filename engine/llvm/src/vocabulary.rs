//! Attributes and flags that are newer than this crate.
//!
//! An unknown opcode, type or intrinsic stops the lowering by itself. An unknown attribute or flag
//! would go unseen, and with it the undefined behaviour that it adds.

use llvm_sys::LLVMAttributeFunctionIndex;

use crate::ffi::{Opcode, Session, Value};

/// The major version of the newest LLVM whose whole language the lists below have.
pub const NEWEST_LLVM: u32 = 23;

/// Each list is words apart by white space.
pub(crate) struct Vocabulary {
    attributes: &'static str,
    /// What may stand between an opcode and its first type or operand.
    flags: &'static str,
}

pub(crate) const KNOWN: Vocabulary = Vocabulary {
    attributes:
        "align alignstack allocalign allockind allocptr allocsize alwaysinline builtin byref
        byval captures cold convergent coro_elide_safe coro_only_destroy_when_complete
        dead_on_return dead_on_unwind denormal_fpenv dereferenceable dereferenceable_or_null
        disable_sanitizer_instrumentation elementtype flatten fn_ret_thunk_extern hot
        hybrid_patchable immarg inalloca initializes inlinehint inreg jumptable memory minsize
        mustprogress naked nest noalias nobuiltin nocallback nocf_check nocreateundeforpoison
        nodivergencesource noduplicate noext nofpclass nofree noimplicitfloat noinline noipa nomerge
        nonlazybind nonnull nooutline noprofile norecurse noredzone noreturn nosanitize_bounds
        nosanitize_coverage nosync noundef nounwind null_pointer_is_valid optdebug optforfuzzing
        optnone optsize preallocated presplitcoroutine range readnone readonly returned
        returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress
        sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime
        sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack signext skipprofile
        speculatable speculative_load_hardening sret ssp sspreq sspstrong strictfp swiftasync
        swifterror swiftself uwtable vscale_range willreturn writable writeonly zeroext",
    flags: "afn arcp atomic contract disjoint exact fast inbounds ninf nnan nneg nsw nsz nusw nuw
        reassoc samesign volatile weak
        eq ne sge sgt sle slt uge ugt ule ult false oeq oge ogt ole olt one ord true ueq une uno",
};

/// The types whose names are plain words.
const TYPES: [&str; 6] = ["bfloat", "double", "float", "half", "ptr", "void"];

/// The instructions whose first words are no flags: attributes, labels and the like.
const WITHOUT_FLAGS: [&str; 14] = [
    "atomicrmw",
    "br",
    "call",
    "catch",
    "cleanup",
    "fence",
    "filter",
    "invoke",
    "landingpad",
    "musttail",
    "notail",
    "tail",
    "to",
    "unreachable",
];

impl Vocabulary {
    /// Names the first attribute or flag of a function that is not in the lists. It is slow, as
    /// only LLVM's text shows the flags.
    pub fn first_unknown(&self, session: &Session, function: Value) -> Option<String> {
        self.unknown_attribute(session, function).or_else(|| self.unknown_flag(&function.text()))
    }

    fn unknown_attribute(&self, session: &Session, function: Value) -> Option<String> {
        let names = self.attributes.split_whitespace();
        let known: Vec<u32> = names.map(|name| session.attribute_kind(name)).collect();
        let blocks = std::iter::successors(function.first_block(), |block| block.next());
        let code = blocks.flat_map(|block| std::iter::successors(block.first(), |it| it.next()));
        let calls = code.filter(|inst| matches!(inst.opcode(), Opcode::Call | Opcode::Invoke));
        let own = (function, function.value_type().param_count());
        let unknown = calls
            .map(|call| (call, call.arg_count()))
            .chain([own])
            .flat_map(|(holder, count)| {
                let indices = (0..=count).chain([LLVMAttributeFunctionIndex]);
                indices.flat_map(move |index| holder.attributes(index))
            })
            .find(|attribute| !attribute.is_string() && !known.contains(&attribute.kind()))?;
        let declaration = session.attribute_text(unknown);
        let name = declaration.split_once("declare ").and_then(|it| it.1.split(" i1 @f").next());
        Some(format!("the attribute `{}`", name.unwrap_or_default()))
    }

    fn unknown_flag(&self, listing: &str) -> Option<String> {
        let is_word = |word: &&str| word.bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
        let mut instructions = listing.lines().filter_map(|line| line.strip_prefix("  "));
        instructions.find_map(|line| {
            let assigned = line.strip_prefix('%').and_then(|line| line.split_once(" = "));
            let mut words = assigned.map_or(line, |(_, operation)| operation).split_whitespace();
            let opcode = words.next().filter(|it| is_word(it) && !WITHOUT_FLAGS.contains(it))?;
            let flag = words
                .take_while(|word| is_word(word) && !TYPES.contains(word))
                .find(|&word| !self.flags.split_whitespace().any(|known| known == word))?;
            Some(format!("the flag `{flag}` of `{opcode}`"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = "
        declare void @g(ptr)
        define i1 @f(i32 noundef %a, ptr %p) {
          %sum = add nuw i32 %a, 1
          call void @g(ptr nonnull %p)
          %r = icmp samesign ult i32 %sum, 9
          ret i1 %r
        }";

    #[test]
    fn names_what_a_vocabulary_lacks() {
        let mut session = Session::new().unwrap();
        let function = session.read_text(MODULE.as_bytes()).unwrap().global("f").unwrap();
        let unknown = |vocabulary: Vocabulary| vocabulary.first_unknown(&session, function);
        assert_eq!(unknown(KNOWN), None);
        let older = Vocabulary { flags: "nuw ult", ..KNOWN };
        assert_eq!(unknown(older).unwrap(), "the flag `samesign` of `icmp`");
        let older = Vocabulary { attributes: "noundef", ..KNOWN };
        assert_eq!(unknown(older).unwrap(), "the attribute `nonnull`");
        let older = Vocabulary { attributes: "nonnull", ..KNOWN };
        assert_eq!(unknown(older).unwrap(), "the attribute `noundef`");
    }

    #[test]
    fn knows_what_core_uses() {
        let libraries = std::process::Command::new("rustc").arg("--print=target-libdir").output();
        let libraries = String::from_utf8(libraries.unwrap().stdout).unwrap();
        let sources = crate::std_sources(libraries.trim().as_ref()).unwrap();
        let modules = crate::link::Modules::open(&sources[..1]).unwrap();
        let functions = modules.read[0].globals().filter(|it| it.is_function());
        let functions: Vec<_> = functions.filter(|it| !it.is_declaration()).step_by(20).collect();
        assert!(functions.len() > 10);
        for function in functions {
            modules.session.materialize(function).unwrap();
            assert_eq!(KNOWN.first_unknown(&modules.session, function), None);
        }
    }
}
