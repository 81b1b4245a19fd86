//! rustc's command line, as a wrapper receives it.

use std::ffi::OsString;

use anyhow::{Context, Result};

/// Cargo writes each value apart from its flag, and so does this for the user's rustflags.
pub struct Arguments(pub Vec<OsString>);

impl Arguments {
    pub fn read(words: impl Iterator<Item = OsString>) -> Result<Arguments> {
        let mut arguments = Vec::new();
        for word in words {
            // Cargo moves the arguments into a file, one on each line, when there are too many.
            match word.to_str().and_then(|word| word.strip_prefix('@')) {
                Some(file) => {
                    let text = std::fs::read_to_string(file).with_context(|| file.to_owned())?;
                    arguments.extend(text.lines().flat_map(|line| taken_apart(line.into())));
                }
                None => arguments.extend(taken_apart(word)),
            }
        }
        Ok(Arguments(arguments))
    }

    pub fn values(&self, flag: &'static str) -> impl Iterator<Item = &str> {
        self.0.windows(2).filter(move |pair| pair[0] == flag).filter_map(|pair| pair[1].to_str())
    }

    pub fn value(&self, flag: &'static str) -> Option<&str> {
        self.values(flag).next()
    }

    /// The last value of `-C NAME`, which is the one that counts. It is empty for a bare name.
    pub fn codegen(&self, name: &str) -> Option<&str> {
        let options = self.values("-C").map(name_and_value);
        options.filter(|(found, _)| found == name).map(|(_, value)| value).last()
    }
}

/// Of an option of `-C` or `-Z`, in whose name rustc takes `_` for `-`.
pub fn name_and_value(option: &str) -> (String, &str) {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    (name.replace('_', "-"), value)
}

fn taken_apart(word: OsString) -> Vec<OsString> {
    let joined = [
        ("-C", "-C"),
        ("-Z", "-Z"),
        ("--codegen=", "-C"),
        ("--cap-lints=", "--cap-lints"),
        ("--remap-path-scope=", "--remap-path-scope"),
    ];
    let text = word.to_str().unwrap_or_default();
    let split = joined.iter().find_map(|&(start, flag)| Some((flag, text.strip_prefix(start)?)));
    match split {
        Some((flag, value)) if !value.is_empty() => vec![flag.into(), value.into()],
        _ if text == "--codegen" => vec!["-C".into()],
        _ => vec![word],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_option_is_found() {
        for line in
            ["-Cpanic=abort", "--codegen panic=abort", "-C panic=unwind --codegen=panic=abort"]
        {
            let arguments = Arguments::read(line.split(' ').map(OsString::from)).unwrap();
            assert_eq!(arguments.codegen("panic"), Some("abort"), "{line}");
        }
    }
}
