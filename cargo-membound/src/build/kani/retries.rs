//! Kani has a compiler of its own, which accepts more than rustc. What rustc refuses would take all of a
//! crate's harnesses with it, so rustc is run again, and the `kani` crate's macros are told to ask less.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use super::instances;

/// Read by `refusals.rs` of those macros, which has the format.
const VARIABLE: &str = "MEMBOUND_KANI_REFUSED";

/// The attributes that name functions. Kani lets those be private or generic, and rustc does not.
const NAMING: [&str; 3] = ["stub", "stub_verified", "proof_for_contract"];

/// The codes of the errors for a path that is private.
const PRIVACY: [&str; 2] = ["E0603", "E0624"];

const COMPARING: [&str; 4] = ["assert_eq", "assert_ne", "debug_assert_eq", "debug_assert_ne"];

/// Runs a rustc that writes its diagnostics as JSON, and passes those on. `lenient_std` is the flag for
/// a `std` with Kani's macros.
pub fn run_for_cargo(rustc: &mut Command, lenient_std: &str) -> Result<ExitCode> {
    let (success, diagnostics) = compile(rustc, lenient_std)?;
    std::io::stderr().write_all(diagnostics.as_bytes())?;
    Ok(if success { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The same for a person. Says whether it succeeded.
pub fn run_for_user(rustc: &mut Command, lenient_std: &str) -> Result<bool> {
    let (success, diagnostics) = compile(rustc.arg("--error-format=json"), lenient_std)?;
    for line in diagnostics.lines() {
        let rendered = serde_json::from_str::<Diagnostic>(line).ok().and_then(|it| it.rendered);
        writeln!(std::io::stderr(), "{}", rendered.as_deref().unwrap_or(line).trim_end())?;
    }
    Ok(success)
}

/// What the runs so far have taught.
#[derive(Clone, Default, PartialEq)]
struct Refusals {
    /// By an attribute's text, the code and the message of its error in each run that it had one.
    attributes: BTreeMap<String, Vec<(String, String)>>,
    /// By `FILE:LINE`, the errors that no attribute is to blame for.
    lines: BTreeMap<String, String>,
    has_lenient_std: bool,
    /// What rustc generates, once the stub of a generic or private function needs to know.
    instances: Option<Vec<String>>,
    /// The same with what nothing calls. A private function that is left out would be taken for its namesake.
    with_dead_code: Option<Vec<String>>,
}

fn is_private(errors: &[(String, String)]) -> bool {
    errors.iter().any(|(code, _)| PRIVACY.contains(&code.as_str()))
}

impl Refusals {
    /// An attribute is tried as written, then in another way, and then gives up its harness.
    const MOST_ERRORS: usize = 2;

    fn learn(&mut self, errors: &[Diagnostic]) {
        let before = self.clone();
        for error in errors {
            let code = error.code.as_ref().map(|it| it.code.clone()).unwrap_or_default();
            if let Some(attribute) = caller_among(error, &NAMING).map(text_of) {
                let known = before.attributes.get(&attribute).map_or(0, Vec::len);
                let all = self.attributes.entry(attribute).or_default();
                all.extend(
                    (all.len() == known && known < Self::MOST_ERRORS)
                        .then(|| (code, headline(error))),
                );
            }
            self.has_lenient_std |= caller_among(error, &COMPARING).is_some();
        }
        if *self == before {
            let places = errors.iter().filter_map(|error| Some((spans(error).last()?, error)));
            self.lines.extend(places.map(|(span, error)| {
                (format!("{}:{}", span.file_name, span.line_start), headline(error))
            }));
        }
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for (attribute, errors) in &self.attributes {
            text.extend(
                errors.iter().map(|(code, error)| format!("{attribute}\t{code}\t{error}\n")),
            );
            let known = if is_private(errors) { &self.with_dead_code } else { &self.instances };
            let instances = known.iter().flat_map(|all| instances::named_by(attribute, all));
            text.extend(instances.map(|instance| format!("{attribute}\tinstance\t{instance}\n")));
        }
        text + &self
            .lines
            .iter()
            .map(|(place, error)| format!("{place}\tline\t{error}\n"))
            .collect::<String>()
    }
}

fn compile(rustc: &mut Command, lenient_std: &str) -> Result<(bool, String)> {
    let (mut refusals, mut is_listing) = (Refusals::default(), false);
    loop {
        rustc.env(VARIABLE, refusals.text()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let output =
            rustc.output().with_context(|| format!("could not run {:?}", rustc.get_program()))?;
        let mut diagnostics = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.status.code().is_none() {
            diagnostics += &format!("rustc ended with {}\n", output.status);
        }
        let before = refusals.clone();
        if output.status.success() && is_listing && refusals.instances.is_none() {
            refusals.instances =
                Some(instances::parse(&String::from_utf8_lossy(&output.stdout), rustc));
            let mut stubs = refusals.attributes.iter().filter(|it| it.0.contains("stub("));
            if stubs.any(|it| is_private(it.1)) {
                refusals.with_dead_code = instances::with_dead_code(rustc);
                // That run has replaced the outputs.
                continue;
            }
        }
        let all =
            diagnostics.lines().filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
        refusals.learn(&all.filter(|it| it.level == DiagnosticLevel::Error).collect::<Vec<_>>());
        if refusals.has_lenient_std && !before.has_lenient_std {
            rustc.arg(lenient_std);
        } else if refusals.text() == before.text() {
            return Ok((output.status.success(), diagnostics));
        }
        if !is_listing && refusals.attributes.keys().any(|it| it.contains("stub(")) {
            rustc.arg(instances::FLAG);
            is_listing = true;
        }
    }
}

fn headline(error: &Diagnostic) -> String {
    error.message.lines().next().unwrap_or_default().to_owned()
}

/// The primary one, and then the calls of the macros that it comes from.
fn spans(error: &Diagnostic) -> impl Iterator<Item = &DiagnosticSpan> {
    let primary = error.spans.iter().find(|span| span.is_primary);
    std::iter::successors(primary, |span| Some(&span.expansion.as_ref()?.span))
}

/// The call of one of these macros that the error comes from.
fn caller_among<'d>(error: &'d Diagnostic, macros: &[&str]) -> Option<&'d DiagnosticSpan> {
    let mut expansions = spans(error).filter_map(|span| span.expansion.as_deref());
    let found = expansions.find(|expansion| {
        let name = expansion.macro_decl_name.trim_matches(['#', '[', ']', '!']);
        !name.contains("membound::") && macros.contains(&name.rsplit("::").next().unwrap_or(name))
    });
    found.map(|expansion| &expansion.span)
}

/// Without spaces.
fn text_of(span: &DiagnosticSpan) -> String {
    let marked = span.text.iter().flat_map(|line| {
        let before_end = line.text.chars().take(line.highlight_end.saturating_sub(1));
        before_end.skip(line.highlight_start.saturating_sub(1))
    });
    marked.filter(|character| !character.is_whitespace()).collect()
}
