//! `membound.toml`: defaults for the flags, for a workspace, a package or some harnesses.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::CommandFactory;
use encoding_rs::UTF_8;
use membound_exec::{Borrows, FindingKind};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::cli::{self, Cli, EngineArgs};

const FILE_NAME: &str = "membound.toml";
const VERSION: u64 = 1;
const KEYS: [&str; 9] = [
    "unwind",
    "timeout",
    "memory-limit",
    "allow",
    "borrows",
    "malloc-may-fail",
    "termination",
    "require-covers",
    "preemptions",
];

/// What one source of settings says about a harness.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub unwind: Option<u64>,
    pub preemptions: Option<u64>,
    pub timeout: Option<Duration>,
    pub memory_limit: Option<u64>,
    pub allow: Vec<FindingKind>,
    pub borrows: Option<Borrows>,
    pub malloc_may_fail: Option<bool>,
    pub termination: Option<bool>,
    pub require_covers: Option<bool>,
}

impl Settings {
    pub fn of_flags(flags: &EngineArgs) -> Settings {
        Settings {
            unwind: flags.unwind,
            preemptions: flags.preemptions,
            timeout: flags.timeout,
            memory_limit: flags.memory_limit,
            allow: flags.allow.clone(),
            borrows: flags.borrows,
            malloc_may_fail: flags.malloc_may_fail.then_some(true),
            termination: flags.termination.then_some(true),
            require_covers: flags.require_covers.then_some(true),
        }
    }

    /// Takes from `weaker` what this leaves open. Allowed kinds add up.
    pub fn over(self, weaker: &Settings) -> Settings {
        Settings {
            unwind: self.unwind.or(weaker.unwind),
            preemptions: self.preemptions.or(weaker.preemptions),
            timeout: self.timeout.or(weaker.timeout),
            memory_limit: self.memory_limit.or(weaker.memory_limit),
            allow: [&self.allow[..], &weaker.allow].concat(),
            borrows: self.borrows.or(weaker.borrows),
            malloc_may_fail: self.malloc_may_fail.or(weaker.malloc_may_fail),
            termination: self.termination.or(weaker.termination),
            require_covers: self.require_covers.or(weaker.require_covers),
        }
    }
}

#[derive(Default)]
pub struct File {
    kani: Option<bool>,
    general: Settings,
    /// In the file's order.
    overrides: Vec<Override>,
    packages: Vec<Allowance>,
}

/// The kinds that are allowed in one package's code.
pub struct Allowance {
    pub package: String,
    pub kinds: Vec<FindingKind>,
    /// The file and the line.
    pub place: String,
}

struct Override {
    pattern: glob::Pattern,
    /// The file and the line.
    place: String,
    settings: Settings,
}

impl File {
    pub fn general(&self) -> &Settings {
        &self.general
    }

    /// The tables for a harness of this name, the last one first.
    pub fn overrides_for(&self, name: &str) -> impl Iterator<Item = &Settings> {
        self.overrides
            .iter()
            .rev()
            .filter(move |it| it.pattern.matches(name))
            .map(|it| &it.settings)
    }

    pub fn allowances(&self) -> &[Allowance] {
        &self.packages
    }

    /// Each with its file and line.
    pub fn patterns(&self) -> impl Iterator<Item = (&glob::Pattern, &str)> {
        self.overrides.iter().map(|it| (&it.pattern, &*it.place))
    }
}

/// A line of help that names the closest candidate, if one is close.
pub fn suggestion<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    let word = word.to_lowercase();
    let scored = candidates.map(|candidate| match candidate.ends_with(&format!("::{word}")) {
        true => (1.0, candidate),
        false => (strsim::normalized_damerau_levenshtein(&word, candidate), candidate),
    });
    let (score, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= 0.5).then(|| format!("\nhelp: did you mean `{best}`?"))
}

/// Whether any of these packages is to be built for Kani. All of one build must agree on that.
pub fn wants_kani<'a>(root: &Path, packages: impl IntoIterator<Item = &'a Path>) -> Result<bool> {
    let general = read(root, root)?.kani;
    let own = packages.into_iter().map(|directory| Ok(read(directory, root)?.kani.or(general)));
    Ok(own.collect::<Result<Vec<_>>>()?.contains(&Some(true)))
}

/// The file in that directory, which is empty if there is none. Messages name it from `root`.
pub fn read(directory: &Path, root: &Path) -> Result<File> {
    let path = directory.join(FILE_NAME);
    let name = &path.strip_prefix(root).unwrap_or(&path).display().to_string();
    match std::fs::read(&path) {
        Ok(bytes) => Reader { name, text: &UTF_8.decode(&bytes).0 }.file(),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(File::default()),
        Err(error) => Err(error).with_context(|| format!("could not read {name}")),
    }
}

type Value<'a> = Spanned<DeValue<'a>>;

struct Reader<'a> {
    name: &'a str,
    text: &'a str,
}

impl Reader<'_> {
    fn place(&self, span: Range<usize>) -> String {
        let before = self.text.bytes().take(span.start);
        format!("{}:{}", self.name, before.filter(|&byte| byte == b'\n').count() + 1)
    }

    fn file(&self) -> Result<File> {
        let table = DeTable::parse(self.text).map_err(|error| {
            let place = self.place(error.span().unwrap_or_default());
            anyhow!("{place}: {}", error.to_string().trim_end())
        })?;
        // Whatever else a later version has, this is the error to give.
        if let Some(version) = table.get_ref().get("version") {
            let place = self.place(version.span());
            match whole_number(version) {
                Some(VERSION) => {}
                Some(_) => bail!("{place}: this membound reads `version = {VERSION}` only"),
                None => bail!("{place}: bad value for `version`: expected a whole number"),
            }
        }
        let mut file = File::default();
        for (key, value) in table.get_ref() {
            match &**key.get_ref() {
                "version" => {}
                "kani" => {
                    let place = self.place(key.span());
                    let bad = || format!("{place}: bad value for `kani`: expected true or false");
                    file.kani = Some(value.get_ref().as_bool().with_context(bad)?);
                }
                "package" => file.packages = self.allowances(value)?,
                "harness" => file.overrides = self.overrides(value)?,
                _ => self.set(&mut file.general, key, value)?,
            }
        }
        Ok(file)
    }

    fn allowances(&self, value: &Value) -> Result<Vec<Allowance>> {
        let misshapen = |span| {
            anyhow!(
                "{}: a package's table has the form `[package.\"NAME\"]`, and only the key `allow`",
                self.place(span)
            )
        };
        let mut allowances = Vec::new();
        for (name, table) in value.get_ref().as_table().ok_or_else(|| misshapen(value.span()))? {
            let mut settings = Settings::default();
            for (key, value) in table.get_ref().as_table().ok_or_else(|| misshapen(table.span()))? {
                ensure!(key.get_ref() == "allow", misshapen(key.span()));
                self.set(&mut settings, key, value)?;
            }
            allowances.push(Allowance {
                package: name.get_ref().to_string(),
                kinds: settings.allow,
                place: self.place(name.span()),
            });
        }
        Ok(allowances)
    }

    fn overrides(&self, value: &Value) -> Result<Vec<Override>> {
        let misshapen = |value: &Value| {
            let place = self.place(value.span());
            anyhow!("{place}: settings for some harnesses go under `[harness.\"NAME\"]`")
        };
        let tables = value.get_ref().as_table().ok_or_else(|| misshapen(value))?;
        let mut tables: Vec<_> = tables.iter().collect();
        tables.sort_by_key(|(pattern, _)| pattern.span().start);
        let mut overrides = Vec::new();
        for (pattern, table) in tables {
            let place = self.place(pattern.span());
            let mut settings = Settings::default();
            for (key, value) in table.get_ref().as_table().ok_or_else(|| misshapen(table))? {
                self.set(&mut settings, key, value)?;
            }
            let pattern = glob::Pattern::new(pattern.get_ref())
                .map_err(|error| anyhow!("{place}: bad pattern: {}", error.msg))?;
            overrides.push(Override { pattern, place, settings });
        }
        Ok(overrides)
    }

    fn set(
        &self,
        settings: &mut Settings,
        key: &Spanned<impl AsRef<str>>,
        value: &Value,
    ) -> Result<()> {
        let (name, place) = (key.get_ref().as_ref(), self.place(key.span()));
        let bad = |expected: &str| anyhow!("{place}: bad value for `{name}`: {expected}");
        let switch = || value.get_ref().as_bool().ok_or_else(|| bad("expected true or false"));
        let bound = || whole_number(value).ok_or_else(|| bad("expected a whole number"));
        match name {
            "unwind" => settings.unwind = Some(bound()?),
            "preemptions" => settings.preemptions = Some(bound()?),
            "timeout" => settings.timeout = Some(cli::seconds(&scalar(value)).map_err(bad)?),
            "memory-limit" => settings.memory_limit = Some(cli::size(&scalar(value)).map_err(bad)?),
            "allow" => {
                let list = value.get_ref().as_array();
                for kind in list.map_or(std::slice::from_ref(value), |list| &list[..]) {
                    settings.allow.push(cli::allowable_kind(&scalar(kind)).map_err(|e| bad(&e))?);
                }
            }
            "borrows" => settings.borrows = Some(cli::borrows(&scalar(value)).map_err(bad)?),
            "malloc-may-fail" => settings.malloc_may_fail = Some(switch()?),
            "termination" => settings.termination = Some(switch()?),
            "require-covers" => settings.require_covers = Some(switch()?),
            _ => bail!("{place}: unknown key `{name}`{}", help_for_key(name)),
        }
        Ok(())
    }
}

fn help_for_key(name: &str) -> String {
    if name == "kani" {
        return "\nhelp: `kani` holds for the whole build, so it goes at the top".to_owned();
    }
    if name != "version" && Cli::command().get_arguments().any(|flag| flag.get_long() == Some(name))
    {
        return format!("\nhelp: --{name} can be given on the command line only");
    }
    let others = ["harness", "package", "kani", "version"].into_iter().filter(|&key| key != name);
    suggestion(name, KEYS.into_iter().chain(others))
        .unwrap_or_else(|| format!("\nhelp: the keys are {}", KEYS.join(", ")))
}

fn whole_number(value: &Value) -> Option<u64> {
    let integer = value.get_ref().as_integer()?;
    u64::from_str_radix(integer.as_str(), integer.radix()).ok()
}

/// A value as its flag would take it; empty if it is none such.
fn scalar(value: &Value) -> String {
    match value.get_ref() {
        DeValue::String(text) => text.to_string(),
        DeValue::Float(number) => number.as_str().to_owned(),
        _ => whole_number(value).map(|number| number.to_string()).unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(bytes: impl Into<Vec<u8>>) -> Result<File> {
        Reader { name: "f", text: &UTF_8.decode(&bytes.into()).0 }.file()
    }

    #[test]
    fn every_key_in_every_encoding() {
        let text = "\u{feff}version = 1\r\nunwind = 1_000\r\ntimeout = 0.5 # größe\r\n\
                    memory-limit = '1G'\r\nallow = ['leak']\r\nmalloc-may-fail = true\r\n\
                    termination = true\r\nrequire-covers = false\r\nborrows = 'tree'";
        let expected = Settings {
            unwind: Some(1000),
            preemptions: None,
            timeout: Some(Duration::from_millis(500)),
            memory_limit: Some(1 << 30),
            allow: vec![FindingKind::Leak],
            borrows: Some(Borrows::Tree),
            malloc_may_fail: Some(true),
            termination: Some(true),
            require_covers: Some(false),
        };
        let wide = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
        for bytes in [text.as_bytes().to_vec(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            assert_eq!(parse(bytes).unwrap().general, expected);
        }
    }

    #[test]
    fn mistakes_are_named_with_their_lines() {
        for (text, expected) in [
            ("\ntimeuot = 5", "f:2: unknown key `timeuot`\nhelp: did you mean `timeout`?"),
            ("memory_limit = '1G'", "did you mean `memory-limit`?"),
            ("zzz = 1", "the keys are unwind, timeout"),
            ("features = ['a']", "--features can be given on the command line only"),
            ("[harness.a]\n\nunwind = -1", "f:3: bad value for `unwind`: expected a whole number"),
            ("timeout = '5s'", "f:1: bad value for `timeout`"),
            ("memory-limit = 500", "such as 1G"),
            ("allow = ['panic']", "the kinds that can be allowed are leak"),
            ("borrows = 'stacked'", "expected tree or parameters"),
            ("require-covers = 'yes'", "expected true or false"),
            ("[harness]\nunwind = 1", "f:2: settings for some harnesses go under"),
            ("[package.a]\nunwind = 1", "f:2: a package's table has the form"),
            ("[harness.'[']", "f:1: bad pattern"),
            ("a = 1\nversion = 2", "f:2: this membound reads `version = 1` only"),
            ("version = '1'", "bad value for `version`"),
            ("kani = 1", "f:1: bad value for `kani`"),
            ("[harness.a]\nkani = true", "it goes at the top"),
            ("\nunwind = ", "f:2: "),
        ] {
            let error = parse(text).err().unwrap().to_string();
            assert!(error.contains(expected), "{text}: {error}");
        }
    }
}
