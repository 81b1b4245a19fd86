//! The names that a real link finds although no module defines them. A weak reference to one of
//! these is not null.

use libloading::Library;

use super::Modules;

const LIBRARIES: [&str; 7] = [
    "libc.so.6",
    "libm.so.6",
    "libpthread.so.0",
    "libdl.so.2",
    "librt.so.1",
    "libgcc_s.so.1",
    "libstdc++.so.6",
];

/// What the linker's script, the start files and the static part of glibc define.
const ALWAYS_LINKED: &str = "_start _init _fini etext _etext __etext edata _edata end _end \
    __bss_start __data_start data_start __executable_start __ehdr_start __dso_handle _DYNAMIC \
    _GLOBAL_OFFSET_TABLE_ __GNU_EH_FRAME_HDR __preinit_array_start __preinit_array_end \
    __init_array_start __init_array_end __fini_array_start __fini_array_end at_quick_exit \
    pthread_atfork";

pub(super) fn defines(modules: &Modules, name: &str) -> bool {
    // The linker marks both ends of each section whose name is an identifier.
    if let Some(section) = name.strip_prefix("__start_").or_else(|| name.strip_prefix("__stop_")) {
        let mut globals = modules.read.iter().flat_map(|module| module.globals());
        return globals.any(|it| !it.is_alias() && !it.is_declaration() && it.section() == section);
    }
    let is_in = |library: &str| {
        // SAFETY: these libraries may be loaded into any process, and the symbol is not used.
        unsafe { Library::new(library).is_ok_and(|it| it.get::<*const ()>(name).is_ok()) }
    };
    ALWAYS_LINKED.split_whitespace().any(|known| known == name) || LIBRARIES.into_iter().any(is_in)
}
