//! The shapes that a proof found for the heap, drawn as boxes and arrows.

use super::Style;
use super::model::{Induction, Report};
use super::problem::escape;

/// These stand for any number of nodes.
const SEGMENTS: [&str; 3] = ["list", "double_list", "tree"];
const BLOCKS: [&str; 5] = ["node", "buffer", "variable", "any_node", "freed"];

pub fn section(report: &Report, style: &Style) -> String {
    let mut html = String::new();
    for harness in &report.harnesses {
        for Induction { stack, shapes, .. } in &harness.outcome.inductions {
            let Some(frame) = style.sources.users_frame(stack).filter(|_| !shapes.is_empty())
            else {
                continue;
            };
            let heading = escape(&format!(
                "{}: the loop at {}:{}",
                style.labels.of(harness),
                frame.file,
                frame.line
            ));
            let drawings: String = shapes.iter().map(|shape| drawing(shape)).collect();
            html += &format!("<details><summary>{heading}</summary>{drawings}</details>\n");
        }
    }
    if html.is_empty() { html } else { format!("<h2>Shapes of the heap</h2>\n{html}") }
}

fn drawing(shape: &str) -> String {
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
    let piece = |piece: &str| {
        let (word, rest) = piece.split_at(piece.trim_end_matches(|it| !is_in_word(it)).len());
        let class = [(&SEGMENTS[..], "segment"), (&BLOCKS, "block")]
            .into_iter()
            .find(|it| it.0.contains(&word));
        class.map_or_else(
            || escape(piece),
            |(_, class)| format!("<span class=\"{class}\">{word}</span>{}", escape(rest)),
        )
    };
    let chain = |chain: &str| {
        let (name, nodes) = chain.split_at(chain.find(' ').unwrap_or(0));
        let nodes: String =
            nodes.replace("->", "→").split_inclusive(|it| !is_in_word(it)).map(piece).collect();
        format!("<div>{}{nodes}</div>", escape(name))
    };
    format!("<div class=\"shape\">{}</div>", shape.split(" && ").map(chain).collect::<String>())
}
