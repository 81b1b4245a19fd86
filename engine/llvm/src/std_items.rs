//! The types and functions of std that ask more of a value than their definitions show.

pub(crate) const CRATES: [&str; 3] = ["core", "alloc", "std"];

pub(crate) const AUTO_TRAITS: [&str; 5] = ["Send", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe"];

pub(crate) const VEC_LENGTH: &str = "len";

pub(crate) const DROP_GLUE: [&str; 2] = ["drop_in_place", "drop_glue"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TypeRule {
    /// Unlike another union, it keeps the bytes that are padding in its member.
    Anything,
    MayDangle,
    NonNull,
    NonZero,
    NonZeroChar,
    NotAllOnes,
    NoHighBit,
    Below(u128),
    String,
}

/// `name` is without its path and arguments. The path is asked for only if the name is known.
pub(crate) fn type_rule(name: &str, path: impl FnOnce() -> String) -> Option<TypeRule> {
    let rule = match name {
        "MaybeUninit" => TypeRule::Anything,
        "ManuallyDrop" | "MaybeDangling" => TypeRule::MayDangle,
        "NonNull" => TypeRule::NonNull,
        "String" => TypeRule::String,
        "NonZeroCharInner" => TypeRule::NonZeroChar,
        "Nanoseconds" => TypeRule::Below(1_000_000_000),
        "UsizeNoHighBit" => TypeRule::NoHighBit,
        _ if name.starts_with("NonZero") && name.ends_with("Inner") => TypeRule::NonZero,
        _ if name.ends_with("NotAllOnes") => TypeRule::NotAllOnes,
        _ => return None,
    };
    is_std(&path()).then_some(rule)
}

pub(crate) fn is_std(path: &str) -> bool {
    path.split("::").next().is_some_and(|first| CRATES.contains(&first))
}

pub(crate) fn is_auto_trait(path: &str) -> bool {
    is_std(path) && path.rsplit("::").next().is_some_and(|name| AUTO_TRAITS.contains(&name))
}

/// `format_args!` calls unsafe functions of its own.
pub(crate) fn is_formatting(function: &str) -> bool {
    function.starts_with("<core::fmt::")
}

/// Whether a `String` that the unsafe function returns is new, as opposed to moved.
pub(crate) fn makes_owned_strings(function: &str) -> bool {
    matches!(
        function,
        "from_utf8_unchecked" | "from_boxed_utf8_unchecked" | "from_raw_parts" | "transmute_copy"
    )
}

/// Whether the unsafe function's caller vouches that what its result points to is initialized.
pub(crate) fn vouches_for_target(path: &str, function: &str) -> bool {
    match function {
        "assume_init_ref" | "assume_init_mut" => true,
        // Those of `Box`, `Rc` and `Arc`.
        "assume_init" => path.starts_with("<alloc::"),
        _ => false,
    }
}

/// The same of what its argument points to.
pub(crate) fn vouches_for_argument(function: &str) -> bool {
    function == "assume_init_drop"
}

/// Whether the function moves an element out of a `Vec`.
pub(crate) fn takes_element(function: &str, link_name: &str) -> bool {
    // `alloc::vec`, as it is mangled.
    matches!(function, "pop" | "remove" | "swap_remove" | "next" | "next_back")
        && link_name.contains("5alloc3vec")
}

/// What a function does to the whole target of the raw pointer that it is given first.
#[derive(Clone, Copy)]
pub(crate) struct TypedAccess {
    pub writes: bool,
    pub is_aligned: bool,
}

pub(crate) fn typed_access(function: &str) -> Option<TypedAccess> {
    let plain = function.strip_suffix("_unaligned").unwrap_or(function);
    let access = TypedAccess { writes: plain != "read", is_aligned: plain == function };
    matches!(plain, "read" | "write" | "replace").then_some(access)
}

/// Whether a type, as the MIR or debug info has it, holds a shared reference and names a coroutine.
pub(crate) fn may_share_coroutine(ty: &str) -> bool {
    const NAMES: &str = "{async fn body|{async block|{async closure body|{coroutine|\
                         {async_fn_env|{async_block_env|{async_closure_env";
    let shared = ty.split('&').skip(1).find(|rest| !rest.starts_with("mut "));
    shared.is_some() && NAMES.split('|').any(|name| ty.contains(name))
}

/// Whether the function prints the `str` that it is given. All that holds a string ends up there.
pub(crate) fn prints_string(path: &str) -> bool {
    matches!(path, "<str as core::fmt::Display>::fmt" | "<str as core::fmt::Debug>::fmt")
}

/// Whether a box that the function is given is neither dropped nor followed.
pub(crate) fn gives_up_ownership(function: &str) -> bool {
    matches!(function, "forget" | "into_raw" | "leak")
}

/// What a function does with a string that it is given.
pub(crate) enum StringUse {
    /// It may rely on the string being UTF-8.
    Reads,
    /// It lets the caller write the string's bytes.
    Exposes,
    /// It does not look at the bytes, so it may be called while they are being rewritten.
    Neither,
}

pub(crate) fn string_use(function: &str) -> StringUse {
    match function {
        "as_mut_vec" | "as_bytes_mut" | "as_mut_ptr" => StringUse::Exposes,
        "len" | "is_empty" | "capacity" | "reserve" | "reserve_exact" | "try_reserve" | "clear"
        | "as_ptr" | "as_bytes" | "as_str" | "as_mut_str" | "into_bytes" | "deref"
        | "deref_mut" | "drop" | "drop_in_place" | "forget" | "take" | "replace" | "swap"
        | "read" | "write" | "new" | "cast" | "cast_mut" | "cast_const" | "is_null" | "add"
        | "offset" => StringUse::Neither,
        _ => StringUse::Reads,
    }
}
