//! One function of `--emit=mir -Zmir-include-spans`, as `rustc_middle::mir::pretty` prints it.

use super::text::{outermost, split};
use super::{
    Action, Block, Body, Call, Cast, Declaration, Literal, Local, Operand, Place, Source,
    Statement, Step,
};

/// A file, and the line and column of a start.
type Span<'a> = (&'a str, (u32, u32));

pub(super) fn body(text: &str) -> Body {
    let mut parser = Parser::default();
    let mut lines = text.lines();
    let header = lines.next().and_then(|line| callee_and_arguments(line.strip_prefix("fn ")?));
    for parameter in split(header.map_or("", |(_, parameters)| parameters), b',') {
        parser.body.parameters += usize::from(parser.declare(parameter).is_some());
    }
    for line in lines {
        parser.line(line.trim_start());
    }
    parser.finish()
}

/// Of `a::b::<T>(arguments)` and what may follow it: `b`, and `arguments`.
pub(super) fn callee_and_arguments(text: &str) -> Option<(&str, &str)> {
    let mut characters = outermost(text);
    let (open, _) = characters.find(|&(at, byte)| byte == b'(' && !text[..at].ends_with(' '))?;
    let close = characters.next().map_or(text.len(), |(after, _)| after) - 1;
    let segments = split(&text[..open], b':');
    let name = segments.filter(|segment| !segment.is_empty() && !segment.starts_with('<')).last();
    Some((name?, text.get(open + 1..close)?))
}

#[derive(Default)]
struct Parser {
    body: Body,
    /// The one in which the function starts.
    file: String,
    block: usize,
    /// The target of every edge.
    targets: Vec<usize>,
    /// The assignments of calls' results, by the block that the call ends.
    results: Vec<(usize, Statement)>,
    /// The notes on a call's constants follow it, and the first is on the callee.
    awaits_callee: bool,
}

impl Parser {
    fn line(&mut self, line: &str) -> Option<()> {
        if let Some(note) = line.strip_prefix("// ") {
            return self.note(note);
        }
        if let Some(number) = line.strip_prefix("bb") {
            self.block = number.split([':', ' ']).next()?.parse().ok()?;
            // Blocks are printed in order.
            (self.block == self.body.blocks.len()).then(|| self.body.blocks.push(Block::default()));
            return Some(());
        }
        let (code, comment) = line.rsplit_once(" // ")?;
        let (code, span) = (code.trim_end().strip_suffix(';')?, span(comment));
        if let Some(declaration) = code.strip_prefix("let ") {
            if self.declare(declaration.strip_prefix("mut ").unwrap_or(declaration))? == 0 {
                self.file = span?.0.to_owned();
            }
        } else if let Some(variable) = code.strip_prefix("debug ") {
            let (name, place) = variable.split_once(" => ")?;
            self.declaration(local(place)?).name.get_or_insert_with(|| name.to_owned());
        } else {
            self.statement(code, span)?;
        }
        Some(())
    }

    fn note(&mut self, note: &str) -> Option<()> {
        let ty = note.strip_prefix("+ const_: Const { ty: ")?;
        let last = self.body.blocks.last_mut()?.statements.last_mut()?;
        if let (Action::Call(call), true) = (&mut last.action, self.awaits_callee) {
            call.is_unsafe = is_unsafe(ty);
        }
        self.awaits_callee = false;
        Some(())
    }

    fn declaration(&mut self, local: Local) -> &mut Declaration {
        let locals = &mut self.body.locals;
        locals.resize(locals.len().max(local + 1), Declaration::default());
        &mut locals[local]
    }

    fn declare(&mut self, text: &str) -> Option<Local> {
        let (name, ty) = text.split_once(": ")?;
        let local = local(name)?;
        self.declaration(local).ty = ty.to_owned();
        Some(local)
    }

    fn statement(&mut self, code: &str, span: Option<Span>) -> Option<()> {
        self.awaits_callee = false;
        let edges = code.rsplit_once(" -> ").filter(|(_, edges)| {
            let starts = ["bb", "unwind ", "[return: ", "[success: ", "[otherwise: "];
            starts.iter().any(|start| edges.starts_with(start)) || code.starts_with("switchInt(")
        });
        let action = match edges {
            Some((code, edges)) => self.terminator(code, edges, span)?,
            None => action(code)?,
        };
        if let Some(to) = code.split_once(" = move ").and_then(|(to, _)| local(to)) {
            self.declaration(to).is_moved_to = true;
        }
        let statement = self.placed(action, span);
        self.body.blocks.get_mut(self.block)?.statements.push(statement);
        Some(())
    }

    fn placed(&self, action: Action, span: Option<Span>) -> Statement {
        let position = span.filter(|(file, _)| *file == self.file).map(|span| span.1);
        Statement { action, position, origin: span.map(|span| span.1) }
    }

    fn terminator(&mut self, code: &str, edges: &str, span: Option<Span>) -> Option<Action> {
        let target = |text: &str| text.strip_prefix("bb")?.parse::<usize>().ok();
        let first = self.targets.len();
        self.targets.extend(edges.split([' ', ',', ']']).filter_map(target));
        let goes_on = code == "goto" || edges.starts_with("[return") || edges.starts_with("[succ");
        let next = self.targets.get(first).copied().filter(|_| goes_on);
        self.body.blocks.get_mut(self.block)?.next = next;

        if let Some(dropped) = inside(code, "drop") {
            return Some(Action::Drop(whole_place(dropped)?));
        }
        let (destination, call) = match place(code) {
            Some((destination, rest)) => (Some(destination), rest.strip_prefix(" = ")?),
            None => (None, code.strip_prefix("asm!").map(|_| "asm()")?),
        };
        let (function, arguments) = callee_and_arguments(call).unwrap_or_default();
        let pointer = moved_place(function).map(|(place, _)| place);
        self.awaits_callee = pointer.is_none();
        let call = Call {
            function: if pointer.is_some() { String::new() } else { function.to_owned() },
            is_unsafe: pointer.is_some_and(|it| is_unsafe(self.body.type_of_place(&it))),
            arguments: split(arguments, b',')
                .filter_map(|text| Some(moved_place(text)?.0))
                .collect(),
            destination: destination.as_ref().and_then(Place::as_local),
        };
        if let Some(destination) = destination.filter(|_| next.is_some()) {
            let action = Action::Assign(destination, Source::ResultOf(self.block));
            self.results.push((self.block, self.placed(action, span)));
        }
        Some(Action::Call(call))
    }

    /// A call that may unwind is the only way into its next block, and stores its result there.
    fn finish(mut self) -> Body {
        let blocks = &mut self.body.blocks;
        let mut entries = vec![0; blocks.len()];
        for &target in &self.targets {
            if let Some(count) = entries.get_mut(target) {
                *count += 1;
            }
        }
        for (block, result) in self.results {
            match blocks[block].next.filter(|&next| entries.get(next) == Some(&1)) {
                Some(next) => blocks[next].statements.insert(0, result),
                None => blocks[block].statements.push(result),
            }
        }
        self.body
    }
}

/// Of `scope 1 at FILE:LINE:COLUMN: LINE:COLUMN`.
fn span(comment: &str) -> Option<Span<'_>> {
    let (start, _end) = comment.split_once(" at ")?.1.rsplit_once(": ")?;
    let mut parts = start.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some((parts.next()?, (line, column)))
}

fn is_unsafe(function_type: &str) -> bool {
    function_type.split_once("fn(").is_some_and(|(qualifiers, _)| qualifiers.contains("unsafe "))
}

fn inside<'a>(code: &'a str, function: &str) -> Option<&'a str> {
    code.strip_prefix(function)?.strip_prefix('(')?.strip_suffix(')')
}

fn action(code: &str) -> Option<Action> {
    if let Some((to, rest)) = place(code) {
        return Some(Action::Assign(
            to,
            source(rest.strip_prefix(" = ")?).unwrap_or(Source::Other),
        ));
    }
    if let Some(tagged) = code.strip_prefix("discriminant(") {
        return Some(Action::Assign(place(tagged)?.0, Source::Other));
    }
    let live = || inside(code, "StorageLive").and_then(local).map(Action::StorageLive);
    let dead = || inside(code, "StorageDead").and_then(local).map(Action::StorageDead);
    let mention = || inside(code, "PlaceMention").and_then(whole_place).map(Action::Mention);
    live().or_else(dead).or_else(mention)
}

fn source(text: &str) -> Option<Source> {
    if let Some(raw) = text.strip_prefix("&raw const ").or_else(|| text.strip_prefix("&raw mut ")) {
        return whole_place(raw).map(Source::RawPointer);
    }
    if let Some(borrowed) = text.strip_prefix("&mut ").or_else(|| text.strip_prefix('&')) {
        return whole_place(borrowed).map(Source::Reference);
    }
    if let Some(place) = text.strip_prefix("discriminant(").and_then(|it| it.strip_suffix(')')) {
        return whole_place(place).map(Source::Discriminant);
    }
    let text = text.strip_prefix("no_retag ").unwrap_or(text);
    if let Some((place, "")) = moved_place(text) {
        return Some(Source::Read(place));
    }
    if let Some((literal, "")) = literal(text) {
        return Some(Source::Literal(literal));
    }
    if moved_place(text).is_none() && !text.starts_with("const ") {
        return fields(text).map(Source::Aggregate);
    }
    if text.starts_with("const ") && !text.ends_with(')') {
        return Some(Source::Constant);
    }
    let from = operand(text);
    let cast = match text.rsplit_once(" (")?.1 {
        "BoxDerefTransmute)" => Cast::BoxToPointer,
        // Rust 1.95 has no cast of its own for that, but no other operand is a field.
        "Transmute)" if matches!(&from, Operand::Place(it) if !it.steps.is_empty()) => {
            Cast::BoxToPointer
        }
        "Transmute)" => Cast::Transmute,
        "PtrToPtr)" => Cast::Pointer,
        "IntToInt)" => Cast::Integer,
        kind => kind.starts_with("PointerCoercion(Unsize").then_some(Cast::Unsize)?,
    };
    Some(Source::Cast(cast, from))
}

/// Of `(a, b)`, `[a, b]`, `Name(a, b)` or `Name { x: a, y: b }`.
fn fields(text: &str) -> Option<Vec<Operand>> {
    let (open, _) = outermost(text).last().filter(|(_, byte)| b"([{".contains(byte))?;
    let fields = split(text.get(open + 1..text.len() - 1)?, b',').filter(|it| !it.is_empty());
    let is_named = text.ends_with('}');
    let value =
        |field| if is_named { str::split_once(field, ": ").map(|it| it.1) } else { Some(field) };
    fields.map(|field| value(field).map(operand)).collect()
}

/// The operand that starts `text`.
fn operand(text: &str) -> Operand {
    let place = moved_place(text).map(|(place, _)| Operand::Place(place));
    let literal = || literal(text).map(|(literal, _)| Operand::Literal(literal));
    place.or_else(literal).unwrap_or(Operand::OtherConstant)
}

/// `const -1_i8`, and what follows it.
fn literal(text: &str) -> Option<(Literal, &str)> {
    let (number, rest) = text.strip_prefix("const ")?.split_once('_')?;
    let bits = number.parse().ok().or_else(|| number.parse().ok().map(i128::cast_unsigned))?;
    let (ty, rest) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
    Some((Literal { bits, ty: ty.to_owned() }, rest))
}

fn moved_place(text: &str) -> Option<(Place, &str)> {
    place(["copy ", "move ", "deref_copy "].iter().find_map(|how| text.strip_prefix(how))?)
}

/// Locals index a table, so a number that no function comes near is refused.
fn local(text: &str) -> Option<Local> {
    text.strip_prefix('_')?.parse().ok().filter(|&local| local < 1 << 24)
}

fn whole_place(text: &str) -> Option<Place> {
    place(text).filter(|(_, rest)| rest.is_empty()).map(|(place, _)| place)
}

/// The place that starts `text`, and what follows it.
fn place(text: &str) -> Option<(Place, &str)> {
    let (mut place, mut rest) = if text.starts_with('(') {
        let end = outermost(text).nth(1).map_or(text.len(), |(after, _)| after);
        (projection(text.get(1..end - 1)?)?, &text[end..])
    } else {
        let rest = text.strip_prefix('_')?.trim_start_matches(|c: char| c.is_ascii_digit());
        (Place { local: local(&text[..text.len() - rest.len()])?, steps: Vec::new() }, rest)
    };
    while let Some(inner) = rest.strip_prefix('[') {
        let index;
        (index, rest) = inner.split_once(']')?;
        place.steps.push(Step::Index(local(index)));
    }
    Some((place, rest))
}

/// `*PLACE`, `PLACE.0: TYPE` or `PLACE as Variant`.
fn projection(text: &str) -> Option<Place> {
    let (mut place, rest) = place(text.strip_prefix('*').unwrap_or(text))?;
    place.steps.push(match rest.strip_prefix('.') {
        _ if text.starts_with('*') => Step::Deref,
        Some(field) => {
            let (index, ty) = field.split_once(": ")?;
            Step::Field { index: index.parse().ok()?, ty: ty.to_owned() }
        }
        None => Step::Variant(rest.strip_prefix(" as ")?.to_owned()),
    });
    Some(place)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#"fn m::<impl at a.rs:2:1: 2:9>::get(_1: *const (u8, S), _2: fn() -> u8) -> S {
    debug p => _1;                       // in scope 0 at a.rs:3:8: 3:9
    let mut _0: S;                       // return place in scope 0 at a.rs:3:20: 3:21
    let _3: &[u8];                       // in scope 0 at a.rs:4:5: 4:9

    bb0: {
        _3 = &(((*_1).1: S) as A)[_4];   // scope 0 at a.rs:4:5: 4:9
        _0 = read::<S>(const "(, // ", move _3) -> [return: bb1, unwind continue]; // scope 0 at b.rs:5:5: 5:9
                                         // + const_: Const { ty: unsafe fn(&[u8]) -> S {read::<S>}, val: Value(read::<S>) }
    }

    bb1: {
        _5 = move _2 as fn() -> u16 (Transmute); // scope 0 at a.rs:6:5: 6:9
        _6 = S::<(u8,)> { a: move _5, b: const -1_i8, c: const X }; // scope 0 at a.rs:7:5: 7:9
        return;                          // scope 0 at a.rs:8:2: 8:2
    }"#;

    #[test]
    fn reads_declarations_places_calls_and_casts() {
        assert_eq!(callee_and_arguments(&TEXT[3..]).unwrap().0, "get");
        let body = body(TEXT);
        assert_eq!((body.parameters, body.name_of(1)), (2, Some("p")));
        assert_eq!([body.type_of(2), body.type_of(3)], ["fn() -> u8", "&[u8]"]);
        assert_eq!([body.blocks[0].next, body.blocks[1].next], [Some(1), None]);

        let whole = |local| Place { local, steps: Vec::new() };
        let field = Step::Field { index: 1, ty: "S".to_owned() };
        let steps = vec![Step::Deref, field, Step::Variant("A".to_owned()), Step::Index(Some(4))];
        let (function, arguments) = ("read".to_owned(), vec![whole(3)]);
        let minus_one = Operand::Literal(Literal { bits: u128::MAX, ty: "i8".to_owned() });
        let fields = vec![Operand::Place(whole(5)), minus_one, Operand::OtherConstant];
        let expected = [
            Action::Assign(whole(3), Source::Reference(Place { local: 1, steps })),
            Action::Call(Call { function, is_unsafe: true, arguments, destination: Some(0) }),
            Action::Assign(whole(0), Source::ResultOf(0)),
            Action::Assign(whole(5), Source::Cast(Cast::Transmute, Operand::Place(whole(2)))),
            Action::Assign(whole(6), Source::Aggregate(fields)),
        ];
        assert!(body.statements().map(|statement| &statement.action).eq(&expected));
        let positions: Vec<_> = body.statements().map(|statement| statement.position).collect();
        assert_eq!(positions, [Some((4, 5)), None, None, Some((6, 5)), Some((7, 5))]);
    }
}
