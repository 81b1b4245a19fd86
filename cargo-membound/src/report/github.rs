//! GitHub's workflow commands, which annotate the lines of a pull request.

use std::io::{self, Write};

use super::model::*;
use super::problem::Subject;
use super::{Style, human, printable};

pub fn harness(output: &mut impl Write, harness: &HarnessReport, style: &Style) -> io::Result<()> {
    let (verdict, label) = (name_of(harness.outcome.verdict), style.labels.of(harness));
    writeln!(output, "{verdict:>12} {}", message(&printable(&label)))?;
    for problem in style.problems(harness) {
        let level = match problem.subject {
            Subject::Finding(_) => "error",
            Subject::Reason(_) => "warning",
        };
        let place = style.place(&problem);
        let mut properties = Vec::new();
        if let Some(file) = style.sources.in_repository(&place.file).filter(|_| place.line > 0) {
            properties.extend([("file", file), ("line", place.line.to_string())]);
            let columns = style.sources.columns(&place);
            properties.extend(columns.map(|columns| ("col", columns.start.to_string())));
        }
        properties.push(("title", format!("membound: {} in {}", problem.kind, problem.label)));
        command(output, level, &properties, &style.digest(&problem))?;
    }
    Ok(())
}

/// A partition says nothing of coverage, as another may reach what it does not.
pub fn finish(output: &mut impl Write, report: &Report, style: &Style) -> io::Result<()> {
    for coverage in report.coverage.iter().flatten().filter(|_| report.partition.is_none()) {
        let Some(file) = style.sources.in_repository(&coverage.file) else { continue };
        let old = human::runs(&(&coverage.unreached - &coverage.new))
            .into_iter()
            .map(|it| (it, "notice", ""));
        for (lines, level, age) in
            human::runs(&coverage.new).into_iter().map(|it| (it, "error", "new ")).chain(old)
        {
            let properties = [
                ("file", file.clone()),
                ("line", lines.start().to_string()),
                ("endLine", lines.end().to_string()),
                ("title", "membound: unreached".to_owned()),
            ];
            command(
                output,
                level,
                &properties,
                &format!("No harness reached this {age}unsafe code."),
            )?;
        }
    }
    Ok(())
}

fn command(
    output: &mut impl Write,
    name: &str,
    properties: &[(&str, String)],
    text: &str,
) -> io::Result<()> {
    let property = |(key, value): &(&str, String)| {
        format!("{key}={}", message(value).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties: Vec<_> = properties.iter().map(property).collect();
    writeln!(output, "::{name} {}::{}", properties.join(","), message(text))
}

/// A command ends with its line, so no text may begin another.
fn message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
