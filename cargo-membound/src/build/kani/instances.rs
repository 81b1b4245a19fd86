//! The instances of functions that a crate has, so that a generic stub can be given their type arguments.

use std::process::Command;

/// It makes rustc list them on standard output.
pub const FLAG: &str = "-Zprint-mono-items=yes";

/// The words in a type that are no path into the crate.
const BUILT_IN: &str = "std core alloc kani membound as const dyn extern false fn for impl mut true unsafe bool char str \
    f16 f32 f64 f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

/// Their paths, as they are written anywhere in the crate that `rustc` compiles.
pub fn parse(listing: &str, rustc: &Command) -> Vec<String> {
    let dependencies = rustc.get_args().filter_map(|it| Some(it.to_str()?.split_once('=')?.0));
    let outside: Vec<&str> = dependencies.chain(BUILT_IN.split(' ')).collect();
    let paths =
        listing.lines().filter_map(|line| line.strip_prefix("MONO_ITEM fn ")?.split(" @@").next());
    paths.map(|path| from_the_root(path, &outside)).collect()
}

/// The same for a run that also generates what nothing calls. Absent if that fails.
pub fn with_dead_code(rustc: &Command) -> Option<Vec<String>> {
    let mut eager = Command::new(rustc.get_program());
    eager.args(rustc.get_args()).arg("-Clink-dead-code");
    for (name, value) in rustc.get_envs() {
        match value {
            Some(value) => eager.env(name, value),
            None => eager.env_remove(name),
        };
    }
    if let Some(directory) = rustc.get_current_dir() {
        eager.current_dir(directory);
    }
    let output = eager.output().ok().filter(|it| it.status.success())?;
    Some(parse(&String::from_utf8_lossy(&output.stdout), rustc))
}

/// rustc leaves out the name of the crate itself.
fn from_the_root(path: &str, outside: &[&str]) -> String {
    let mut result = String::new();
    for piece in path.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_') {
        let word = piece.trim_end_matches(|it: char| !it.is_alphanumeric() && it != '_');
        let starts_path =
            word.starts_with(|it: char| it.is_alphabetic()) && !result.ends_with([':', '\'', '"']);
        result.extend((starts_path && !outside.contains(&word)).then_some("crate::"));
        result += piece;
    }
    result
}

/// Without generic arguments and qualifiers.
fn last_segment(path: &str) -> String {
    let mut depth = 0;
    let outside = |&character: &char| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        depth == 0 && character != '>'
    };
    let bare: String = path.replace("->", "").chars().filter(outside).collect();
    bare.split("::").filter(|it| !it.is_empty()).last().unwrap_or_default().to_owned()
}

/// Those that have the name of the function that a `stub` attribute replaces, each once.
pub fn named_by<'a>(attribute: &str, all: &'a [String]) -> Vec<&'a String> {
    let real = attribute.split_once("stub(").and_then(|(_, paths)| paths.rsplit_once(','));
    let name = real.map(|(real, _)| last_segment(real));
    let mut found: Vec<&String> = all.iter().filter(|it| Some(last_segment(it)) == name).collect();
    found.sort();
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instances_can_be_written_anywhere_in_the_crate() {
        let listing = "MONO_ITEM fn io::read::<&'static Path, dep::Id, [u8; 4]> @@ a[Internal]\n\
                       MONO_ITEM fn read::{closure#0} @@ a[Internal]\nMONO_ITEM static read @@ a[External]";
        let all = parse(listing, Command::new("rustc").args(["--extern", "dep=libdep.rmeta"]));
        let expected = "crate::io::read::<&'static crate::Path, dep::Id, [u8; 4]>";
        assert_eq!(named_by("#[kani::stub(super::read,fake)]", &all), [expected]);
    }
}
