//! JUnit XML: a suite for each target, and a case for each harness.
//!
//! An inconclusive harness is an error, not a skipped test, because it fails the run too.

use super::Style;
use super::model::*;
use super::problem::{UNREACHED, escape};

pub fn document(report: &Report, style: &Style) -> String {
    let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    let unreached: String = report.with_new_unreached().map(|it| unreached(it, style)).collect();
    let files = report.with_new_unreached().count();
    text += &format!("<testsuites name=\"membound\" {}>\n", counts(&report.harnesses, files));
    for suite in
        report.harnesses.chunk_by(|a, b| (&a.package, &a.target) == (&b.package, &b.target))
    {
        let name = attribute(&format!("{} ({})", suite[0].package, suite[0].target));
        text += &format!("  <testsuite name=\"{name}\" {}>\n", counts(suite, 0));
        text.extend(suite.iter().map(|harness| case(harness, &name, style)));
        text += "  </testsuite>\n";
    }
    if files > 0 {
        let counts = counts(&[], files);
        text += &format!("  <testsuite name=\"coverage\" {counts}>\n{unreached}  </testsuite>\n");
    }
    text + "</testsuites>\n"
}

fn counts(harnesses: &[HarnessReport], unreached_files: usize) -> String {
    let count = |verdict| harnesses.iter().filter(|it| it.outcome.verdict == verdict).count();
    let (failures, errors) =
        (count(Verdict::Failed), count(Verdict::Inconclusive) + unreached_files);
    let seconds = harnesses.iter().fold(0.0, |sum, harness| sum + harness.seconds);
    let tests = harnesses.len() + unreached_files;
    format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{seconds:.3}\"")
}

fn case(harness: &HarnessReport, suite: &str, style: &Style) -> String {
    let file = style.sources.in_repository(&harness.file).unwrap_or_else(|| harness.file.clone());
    let start = format!(
        "    <testcase name=\"{}\" classname=\"{suite}\" file=\"{}\" line=\"{}\" time=\"{:.3}\"",
        attribute(&harness.name),
        attribute(&file),
        harness.line,
        harness.seconds
    );
    let problems = style.all_problems(harness);
    let Some(first) = problems.first() else { return start + "/>\n" };
    // Most readers show one such element for each case.
    let element = if harness.outcome.verdict == Verdict::Failed { "failure" } else { "error" };
    let details: Vec<_> = problems.iter().map(|problem| style.diagnostic(problem)).collect();
    let details = escape(&anstream::adapter::strip_str(&details.join("\n\n")).to_string());
    let (kind, message) = (&first.kind, attribute(&first.message));
    format!(
        "{start}>\n      <{element} type=\"{kind}\" message=\"{message}\">{details}</{element}>\n    \
         </testcase>\n"
    )
}

fn unreached(FileCoverage { file, new, .. }: &FileCoverage, style: &Style) -> String {
    let file = attribute(&style.sources.in_repository(file).unwrap_or_else(|| file.clone()));
    let lines: Vec<_> = new.iter().map(|line| format!("{file}:{line}")).collect();
    let ([kind, message], lines) = (UNREACHED, lines.join("\n"));
    format!(
        "    <testcase name=\"{file}\" classname=\"coverage\" file=\"{file}\" time=\"0.000\">\n      \
         <error type=\"{kind}\" message=\"{message}\">{lines}</error>\n    </testcase>\n"
    )
}

/// A parser turns a bare line break in an attribute into a space.
fn attribute(text: &str) -> String {
    escape(text).replace('\n', "&#10;")
}
