//! Shows the importer where this toolchain says that the sources of std are.

/// The debug information of any generic function of `core` would do.
#[cfg_attr(membound, unsafe(export_name = "membound.std_anchor"))]
#[used]
static ANCHOR: fn(u8) -> u8 = core::convert::identity;
