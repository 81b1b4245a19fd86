//! The names that a real link may find although no module defines them.

use libloading::Library;

use super::Modules;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    /// A weak reference to it is null.
    Absent,
    Present,
    /// Whether it is there depends on the link.
    Unknown,
}

const LIBC: [&str; 4] = ["libc.so.6", "libpthread.so.0", "libdl.so.2", "librt.so.1"];

/// A program has these only if it asks for them.
const OPTIONAL: [&str; 3] = ["libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"];

/// What the linker's script, the start files and the static part of glibc define.
const ALWAYS_LINKED: &str = "_start _init _fini etext _etext __etext edata _edata end _end \
    __bss_start __data_start data_start __executable_start __ehdr_start __dso_handle _DYNAMIC \
    _GLOBAL_OFFSET_TABLE_ __GNU_EH_FRAME_HDR __preinit_array_start __preinit_array_end \
    __init_array_start __init_array_end __fini_array_start __fini_array_end at_quick_exit \
    pthread_atfork";

/// The linker marks both ends of each section whose name is an identifier.
pub(super) fn bounds_a_section(modules: &Modules, name: &str) -> bool {
    let section = name.strip_prefix("__start_").or_else(|| name.strip_prefix("__stop_"));
    section.is_some_and(|section| {
        let mut globals = modules.read.iter().flat_map(|module| module.globals());
        globals.any(|it| !it.is_alias() && !it.is_declaration() && it.section() == section)
    })
}

/// This machine's libraries stand for those of the link.
pub(super) fn presence(name: &str) -> Presence {
    let is_in = |library: &str| {
        // SAFETY: these libraries may be loaded into any process, and the symbol is not used.
        unsafe { Library::new(library).is_ok_and(|it| it.get::<*const ()>(name).is_ok()) }
    };
    if ALWAYS_LINKED.split_whitespace().any(|known| known == name) || LIBC.into_iter().any(is_in) {
        Presence::Present
    } else if OPTIONAL.into_iter().any(is_in) {
        Presence::Unknown
    } else {
        Presence::Absent
    }
}
