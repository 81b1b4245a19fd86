//! The schedule of a finding: as lines of text, and as a lane for each thread.

use membound_exec::Source;

use super::model::Turn;
use super::problem::escape;

impl Turn {
    fn place(&self) -> String {
        if self.frame.line == 0 {
            String::new()
        } else {
            format!("{}:{}", self.frame.file, self.frame.line)
        }
    }

    fn deed(&self) -> String {
        match self.reads {
            None => self.operation.clone(),
            Some(Source::Initial) => format!("{}, reading its first value", self.operation),
            Some(Source::Turn(number)) => format!("{}, reading step {number}", self.operation),
        }
    }
}

fn thread_name(thread: u16) -> String {
    if thread == 0 { "main".to_owned() } else { format!("thread {thread}") }
}

pub fn lines(turns: &[Turn]) -> Vec<String> {
    let widest = |text: fn(&Turn) -> String| {
        turns.iter().map(|it| text(it).chars().count()).max().unwrap_or(0)
    };
    let (digits, name, place) =
        (turns.len().to_string().len(), widest(|it| thread_name(it.thread)), widest(Turn::place));
    let line = |(turn, number): (&Turn, usize)| {
        format!(
            "{number:>digits$}  {:name$}  {:place$}  {}",
            thread_name(turn.thread),
            turn.place(),
            turn.deed()
        )
    };
    turns.iter().zip(1..).map(line).collect()
}

pub fn lanes(turns: &[Turn]) -> String {
    let Some(last) = turns.iter().map(|turn| turn.thread).max() else { return String::new() };
    let heads: String = (0..=last).map(|it| format!("<th>{}</th>", thread_name(it))).collect();
    let row = |(turn, number): (&Turn, usize)| {
        let own = format!(
            "<td class=\"turn\">{} <code class=\"faint\">{}</code></td>",
            escape(&turn.deed()),
            escape(&turn.place())
        );
        let cells: String =
            (0..=last).map(|it| if it == turn.thread { &own } else { "<td></td>" }).collect();
        format!("<tr><td class=\"faint\">{number}</td>{cells}</tr>\n")
    };
    let rows: String = turns.iter().zip(1..).map(row).collect();
    format!(
        "<h4>The schedule</h4><table class=\"lanes\"><tr><th></th>{heads}</tr>\n{rows}</table>\n"
    )
}
