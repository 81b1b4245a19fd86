//! SARIF 2.1.0, for code scanning and editors.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::human::runs;
use super::model::*;
use super::problem::{Problem, Subject, UNREACHED};
use super::{Style, advice, printable};

const SCHEMA_URI: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn log(report: &Report, style: &Style) -> Value {
    let problems: Vec<_> = report.harnesses.iter().flat_map(|it| style.problems(it)).collect();
    let mut rules: BTreeMap<_, _> = problems.iter().map(|it| (&*it.kind, rule(it))).collect();
    let mut results: Vec<_> = problems.iter().map(|problem| result(problem, style)).collect();
    for file in report.with_new_unreached() {
        let ([kind, summary], help) = (UNREACHED, "Call it from a harness.");
        rules.insert(kind, described_rule(kind, "error", summary, help));
        results.extend(runs(&file.new).iter().map(|it| unreached(&file.file, *it.start(), style)));
    }
    let driver = json!({
        "name": "membound",
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": rules.into_values().collect::<Vec<_>>(),
    });
    let run = json!({ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results });
    json!({ "$schema": SCHEMA_URI, "version": "2.1.0", "runs": [run] })
}

fn level(problem: &Problem) -> &'static str {
    match problem.subject {
        Subject::Finding(_) => "error",
        Subject::Reason(_) => "warning",
    }
}

fn rule(problem: &Problem) -> Value {
    let (summary, help) = match problem.subject {
        Subject::Finding(finding) => (
            advice::meaning(finding.kind),
            "A run of the harness fails on the inputs given. `cargo membound replay` repeats it.",
        ),
        Subject::Reason(reason) => {
            ("The harness was neither proved nor refuted.", advice::remedy(reason.kind))
        }
    };
    described_rule(&problem.kind, level(problem), summary, help)
}

fn described_rule(id: &str, level: &str, summary: &str, help: &str) -> Value {
    json!({
        "id": id,
        "shortDescription": { "text": summary },
        "fullDescription": { "text": summary },
        "help": { "text": help },
        "defaultConfiguration": { "level": level },
    })
}

fn result(problem: &Problem, style: &Style) -> Value {
    let place = style.place(problem);
    let mut result = json!({
        "ruleId": problem.kind,
        "level": level(problem),
        "message": message(&style.digest(problem)),
        "locations": [location(&place, &place.function, style).unwrap_or_else(|| elsewhere(&place, style))],
        "properties": { "harness": problem.harness.name, "package": problem.harness.package },
    });
    let Subject::Finding(finding) = problem.subject else { return result };
    let related = finding
        .history()
        .filter_map(|(text, stack)| location(style.sources.users_frame(stack)?, text, style));
    result["relatedLocations"] = related.collect();

    let steps = style.sources.steps(finding).into_iter().filter_map(|(step, code)| {
        Some(
            json!({ "location": location(&step.frame, &code, style)?, "nestingLevel": step.depth }),
        )
    });
    let fault = location(&place, &problem.message, style)
        .map(|fault| json!({ "location": fault, "importance": "essential" }));
    let flow: Vec<_> = steps.chain(fault).collect();
    if !flow.is_empty() {
        result["codeFlows"] = json!([{ "threadFlows": [{ "locations": flow }] }]);
    }
    result
}

fn unreached(file: &str, line: u32, style: &Style) -> Value {
    let [kind, text] = UNREACHED;
    let place = Frame { function: String::new(), file: file.to_owned(), line, column: 0 };
    let location = location(&place, text, style).unwrap_or_else(|| elsewhere(&place, style));
    json!({ "ruleId": kind, "level": "error", "message": message(text), "locations": [location] })
}

/// None for a place outside the repository, which no viewer could open.
fn location(frame: &Frame, text: &str, style: &Style) -> Option<Value> {
    let path = style.sources.in_repository(&frame.file)?;
    let mut physical =
        json!({ "artifactLocation": { "uri": uri(&path), "uriBaseId": "%SRCROOT%" } });
    physical["region"] = json!({ "startLine": frame.line.max(1) });
    if let Some(columns) = style.sources.columns(frame) {
        physical["region"]["startColumn"] = columns.start.into();
        physical["region"]["endColumn"] = columns.end.into();
    }
    Some(json!({ "physicalLocation": physical, "message": message(&printable(text)) }))
}

/// GitHub rejects the whole log if one result has no location.
fn elsewhere(frame: &Frame, style: &Style) -> Value {
    let artifact = match frame.file.as_str() {
        "" => {
            let manifest = style.sources.in_repository("Cargo.toml").unwrap_or_default();
            json!({ "uri": uri(&manifest), "uriBaseId": "%SRCROOT%" })
        }
        file => {
            json!({ "uri": format!("file://{}", uri(&style.sources.absolute(file).to_string_lossy())) })
        }
    };
    let physical =
        json!({ "artifactLocation": artifact, "region": { "startLine": frame.line.max(1) } });
    json!({ "physicalLocation": physical, "message": message(&printable(&frame.function)) })
}

/// In a message, braces mark a placeholder (section 3.11.5) and `[text](target)` a link (3.11.6).
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](") })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}
