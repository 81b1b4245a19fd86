//! One page that needs no other file and has no script. All text passes through `escape`.

use std::collections::BTreeMap;

use super::model::*;
use super::problem::{Problem, Subject, escape};
use super::{Style, advice, heaps, human, picture, schedule};

/// Shown on each side of a marked line.
const CONTEXT_LINES: u32 = 3;

pub fn page(report: &Report, style: &Style) -> String {
    let mut harnesses: Vec<_> = report.harnesses.iter().collect();
    harnesses.sort_by_key(|harness| std::cmp::Reverse(harness.outcome.verdict));
    let (mut rows, mut problems) = (String::new(), Vec::new());
    for harness in harnesses {
        let own = style.problems(harness);
        rows += &row(harness, &own, problems.len(), style);
        problems.extend(own);
    }
    let sections: String =
        problems.iter().enumerate().map(|(index, it)| section(it, index, style)).collect();
    let (verdict, counts) = (name_of(report.verdict()), human::counts(report));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>membound: {verdict}</title>\n<style>\n{}</style></head><body>\n\
         <h1>membound: <span class=\"{verdict}\">{verdict}</span></h1>\n<p>{counts}</p>\n\
         <table><tr><th>Verdict</th><th>Harness</th><th>Details</th><th>Time</th></tr>\n\
         {rows}</table>\n{sections}{}{}{}</body></html>\n",
        include_str!("page.css"),
        heaps::section(report, style),
        assumptions(report, style),
        files(report, &problems, style),
    )
}

/// `first` is the index of the harness's first problem on the page.
fn row(harness: &HarnessReport, problems: &[Problem], first: usize, style: &Style) -> String {
    let link = |(problem, index): (&Problem, usize)| {
        format!("<a href=\"#problem-{index}\">{}</a>", problem.kind)
    };
    let cover = |cover: &Cover| {
        let (text, status) = (escape(&cover.text), name_of(cover.status));
        format!("cover <code>{text}</code>: <span class=\"{status}\">{status}</span>")
    };
    let links = problems.iter().zip(first..).map(link);
    let details = links.chain(human::method(&harness.outcome));
    let details: Vec<_> = details.chain(harness.outcome.covers.iter().map(cover)).collect();
    let (verdict, label) = (name_of(harness.outcome.verdict), escape(&style.labels.of(harness)));
    format!(
        "<tr><td class=\"{verdict}\"><b>{verdict}</b></td><td><code>{label}</code></td>\
         <td>{}</td><td class=\"faint\">{}</td></tr>\n",
        details.join("<br>"),
        human::time(harness)
    )
}

fn section(problem: &Problem, index: usize, style: &Style) -> String {
    let (verdict, kind) = (name_of(problem.harness.outcome.verdict), &problem.kind);
    let (message, label) = (escape(&problem.message), escape(&problem.label));
    let mut html = format!(
        "<section id=\"problem-{index}\"><h3><span class=\"{verdict}\">{kind}</span>: {message}</h3>\n"
    );
    let note = match problem.subject {
        Subject::Finding(finding) => advice::meaning(finding.kind).to_owned(),
        Subject::Reason(reason) => format!("Help: {}.", escape(&reason.help)),
    };
    html += &format!("<p>In harness <code>{label}</code>. {note}</p>\n");
    html += &excerpt("Here", problem.stack, "fault", style);
    if let Subject::Finding(finding) = problem.subject {
        html += &evidence(finding, style);
    }
    let frame = |Frame { function, file, line, .. }: &Frame| match line {
        0 => function.clone(),
        _ => format!("{function} at {file}:{line}"),
    };
    html += &folded("The call stack, innermost first", problem.stack.iter().map(frame));
    if let Some(command) = &problem.harness.replay {
        html += &format!("<h4>To run it natively</h4><pre>{}</pre>\n", escape(command));
    }
    html + "</section>\n"
}

fn evidence(finding: &Finding, style: &Style) -> String {
    let mut html = String::new();
    if !finding.inputs.is_empty() {
        let inputs: Vec<_> = finding.inputs.iter().map(Input::to_string).collect();
        html += &format!("<h4>With the inputs</h4><pre>{}</pre>\n", escape(&inputs.join("\n")));
    }
    html.extend(finding.extent.map(|it| format!("<h4>In memory</h4>{}\n", picture::draw(it))));
    for (text, stack) in finding.history() {
        let heading = text[..1].to_uppercase() + &text[1..];
        html += &excerpt(&heading, stack, "marked", style);
    }
    html += &schedule::lanes(&finding.schedule);
    html.extend(finding.aliasing.iter().map(|it| format!("<p>Help: {}</p>\n", escape(&it.help))));
    html + &folded("The steps that lead there", style.sources.step_lines(finding).into_iter())
}

fn folded(heading: &str, lines: impl Iterator<Item = String>) -> String {
    match escape(&lines.collect::<Vec<_>>().join("\n")) {
        text if text.is_empty() => text,
        text => format!("<details><summary>{heading}</summary><pre>{text}</pre></details>\n"),
    }
}

/// The lines around the user's innermost frame.
fn excerpt(heading: &str, stack: &[Frame], class: &str, style: &Style) -> String {
    let Some(frame) = style.sources.users_frame(stack) else { return String::new() };
    let place = escape(&format!("{}:{}", frame.file, frame.line));
    let mut html = format!("<h4>{heading}: <code>{place}</code></h4>");
    let Some(position) = style.sources.position(frame) else { return html };
    html += "<div class=\"code\">";
    for (text, number) in position.file_text().lines().zip(1u32..) {
        if number == frame.line {
            let [lead, expression, rest] = position.line().map(escape);
            html += &line(number, class, &format!("{lead}<mark>{expression}</mark>{rest}"));
        } else if number.abs_diff(frame.line) <= CONTEXT_LINES {
            html += &line(number, "", &escape(text));
        }
    }
    html + "</div>\n"
}

fn line(number: u32, class: &str, html: &str) -> String {
    format!("<div class=\"{class}\"><i>{number}</i>{html}</div>")
}

fn assumptions(report: &Report, style: &Style) -> String {
    let item = |text: String| format!("<li>{}</li>", escape(&text));
    match human::assumptions(report, style).into_iter().map(item).collect::<String>() {
        items if items.is_empty() => items,
        items => format!("<h2>Assumptions</h2><ul>{items}</ul>\n"),
    }
}

/// Each file that has a problem or unsafe code, whole, with its lines marked.
fn files(report: &Report, problems: &[Problem], style: &Style) -> String {
    // By file and line, a class and a remark.
    let mut marks = BTreeMap::<String, BTreeMap<u32, (&str, String)>>::new();
    for coverage in report.coverage.iter().flatten() {
        let file = marks.entry(coverage.file.clone()).or_default();
        file.extend(coverage.reached.iter().map(|&line| (line, ("reached", String::new()))));
        let remark = || "<em class=\"unreachable\">no harness reached this</em>".to_owned();
        file.extend(coverage.unreached.iter().map(|&line| (line, ("unreached", remark()))));
    }
    for (index, problem) in problems.iter().enumerate() {
        let place = style.place(problem);
        let (class, remark) = marks.entry(place.file).or_default().entry(place.line).or_default();
        *class = "fault";
        *remark += &format!("<em><a href=\"#problem-{index}\">{}</a></em>", problem.kind);
    }
    let mut html = String::new();
    for (file, marks) in marks {
        let Some(source) = style.sources.read(&file) else { continue };
        let lines = source.text().lines().zip(1..).map(|(text, number)| {
            let (class, remark) = marks.get(&number).cloned().unwrap_or_default();
            line(number, class, &(escape(text) + &remark))
        });
        let missed = marks.values().filter(|(class, _)| *class == "unreached").count();
        let missed = (missed > 0).then(|| format!(" (unsafe lines not reached: {missed})"));
        html += &format!(
            "<details><summary><code>{}</code>{}</summary><div class=\"code\">{}</div></details>\n",
            escape(&file),
            missed.unwrap_or_default(),
            lines.collect::<String>()
        );
    }
    let coverage = report.coverage.as_deref().map(human::coverage_summary);
    let coverage = coverage.map(|text| format!("<p>Coverage: {text}.</p>")).unwrap_or_default();
    if html.is_empty() { coverage } else { format!("<h2>Source</h2>{coverage}\n{html}") }
}
