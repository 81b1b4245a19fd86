//! A generated program with holes. As a harness it draws them, and as a reproducer it has their values.

use std::fmt::Write;

/// It stands on both sides of the number of a hole in a line's text.
const MARK: char = '\u{1}';

pub enum Hole {
    /// Each is the source of a constant.
    OneOf(Vec<String>),
    /// Any value of this type.
    Integer(String),
}

#[derive(Default)]
pub struct Holes(Vec<Hole>);

impl Holes {
    /// Gives the text that stands for it.
    pub fn add(&mut self, hole: Hole) -> String {
        self.0.push(hole);
        format!("{MARK}{}{MARK}", self.0.len() - 1)
    }

    /// Any number below `count`.
    pub fn below(&mut self, count: usize) -> String {
        self.add(Hole::OneOf((0..count).map(|number| number.to_string()).collect()))
    }
}

pub enum Statement {
    /// With the function to blame if it does not compile.
    Line(String, Option<usize>),
    /// It is left out of a reproducer where the hole is zero.
    Unless(String, Vec<Statement>),
    Block {
        open: String,
        body: Vec<Statement>,
        close: &'static str,
    },
    /// The hole picks an arm. With a variable, each arm ends by binding one of that name.
    Choice {
        hole: String,
        variable: Option<String>,
        arms: Vec<Vec<Statement>>,
    },
}

impl Statement {
    pub fn line(text: impl Into<String>) -> Statement {
        Statement::Line(text.into(), None)
    }

    pub fn block(open: impl Into<String>, body: Vec<Statement>) -> Statement {
        Statement::Block { open: open.into(), body, close: "}" }
    }
}

pub struct Script {
    pub holes: Holes,
    pub body: Vec<Statement>,
}

/// One line of source, and the function to blame for it.
pub type Line = (String, Option<usize>);

impl Script {
    /// The body of a harness, indented once. All holes are drawn first, in order.
    pub fn harness(&self) -> Vec<Line> {
        let draw = |(index, hole): (usize, &Hole)| {
            let value = match hole {
                Hole::OneOf(all) if is_counting(all) => format!("pick({})", all.len()),
                Hole::OneOf(all) => format!("[{}][pick({})]", all.join(", "), all.len()),
                Hole::Integer(ty) => format!("membound::any::<{ty}>()"),
            };
            (format!("    let c{index} = {value};"), None)
        };
        let mut printer =
            Printer { values: None, lines: self.holes.0.iter().enumerate().map(draw).collect() };
        printer.statements(&self.body, 1);
        printer.lines
    }

    /// The same on the numbers that a harness has drawn.
    pub fn reproducer(&self, drawn: &[u128]) -> String {
        let value = |(index, hole): (usize, &Hole)| {
            let bits = drawn.get(index).copied().unwrap_or(0);
            match hole {
                Hole::OneOf(all) => all[bits as usize % all.len()].clone(),
                Hole::Integer(ty) if ty.starts_with('u') => format!("{bits}{ty}"),
                Hole::Integer(ty) => format!("({bits}u128 as {ty})"),
            }
        };
        let values: Vec<String> = self.holes.0.iter().enumerate().map(value).collect();
        let mut printer = Printer { values: Some(&values), lines: Vec::new() };
        printer.statements(&self.body, 1);
        printer.lines.into_iter().map(|(line, _)| line + "\n").collect()
    }
}

fn is_counting(choices: &[String]) -> bool {
    choices.iter().enumerate().all(|(index, choice)| *choice == index.to_string())
}

struct Printer<'a> {
    /// Of the holes, in a reproducer.
    values: Option<&'a [String]>,
    lines: Vec<Line>,
}

impl Printer<'_> {
    fn filled(&self, text: &str) -> String {
        let mut filled = String::new();
        for (index, piece) in text.split(MARK).enumerate() {
            match (index % 2, self.values, piece.parse::<usize>()) {
                (1, Some(values), Ok(hole)) => filled += &values[hole],
                (1, ..) => _ = write!(filled, "c{piece}"),
                _ => filled += piece,
            }
        }
        filled
    }

    fn line(&mut self, text: &str, blame: Option<usize>, depth: usize) {
        self.lines.push(("    ".repeat(depth) + &self.filled(text), blame));
    }

    fn statements(&mut self, statements: &[Statement], depth: usize) {
        for statement in statements {
            match statement {
                Statement::Line(text, blame) => self.line(text, *blame, depth),
                Statement::Unless(hole, _) if self.filled(hole) == "0" => {}
                Statement::Unless(_, body) => self.statements(body, depth),
                Statement::Block { open, body, close } => {
                    self.line(&format!("{open} {{"), None, depth);
                    self.statements(body, depth + 1);
                    self.line(close, None, depth);
                }
                Statement::Choice { hole, variable, arms } => {
                    match self.filled(hole).parse::<usize>() {
                        Ok(chosen) => self.statements(&arms[chosen], depth),
                        Err(_) => self.choice(hole, variable.as_deref(), arms, depth),
                    }
                }
            }
        }
    }

    fn choice(
        &mut self,
        hole: &str,
        variable: Option<&str>,
        arms: &[Vec<Statement>],
        depth: usize,
    ) {
        let binding = variable.map(|name| format!("let mut {name} = ")).unwrap_or_default();
        self.line(&format!("{binding}match {hole} {{"), None, depth);
        for (index, arm) in arms.iter().enumerate() {
            let pattern = if index + 1 == arms.len() { "_".to_owned() } else { index.to_string() };
            self.line(&format!("{pattern} => {{"), None, depth + 1);
            self.statements(arm, depth + 2);
            variable.into_iter().for_each(|name| self.line(name, None, depth + 2));
            self.line("}", None, depth + 1);
        }
        self.line(if variable.is_some() { "};" } else { "}" }, None, depth);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reproducer_has_only_the_arms_that_were_taken() {
        let mut holes = Holes::default();
        let (arm, count, number) =
            (holes.below(2), holes.below(3), holes.add(Hole::Integer("u8".into())));
        let arms =
            vec![vec![Statement::line("a();")], vec![Statement::line(format!("b({number});"))]];
        let choice = Statement::Choice { hole: arm, variable: None, arms };
        let script = Script {
            holes,
            body: vec![choice, Statement::Unless(count, vec![Statement::line("c();")])],
        };
        assert_eq!(script.reproducer(&[3, 0, 9]), "    b(9u8);\n");
        assert_eq!(script.reproducer(&[0, 4, 9]), "    a();\n    c();\n");
        assert!(script.harness().iter().any(|(line, _)| line.trim() == "b(c2);"));
    }
}
