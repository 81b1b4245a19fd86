//! The clauses of a contract, and the code that they become.
//!
//! Each attribute adds its clause to one call of `membound::__contract!` at the start of the body,
//! so none has to recognise another. That macro is [`expand`] under `cargo membound`, and makes
//! nothing elsewhere. The library's `contract` module says how the code is run.

use proc_macro::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};

use crate::function::{Function, Signature};
use crate::tokens::*;

const MACRO: &str = "::membound::__contract!";
const RUNTIME: &str = "::membound::contract";

pub fn add_clause(kind: &str, arguments: TokenStream, item: TokenStream) -> TokenStream {
    // The item stays after an error too, or each use of it would be one more.
    with_clause(kind, arguments, item.clone())
        .unwrap_or_else(|error| TokenStream::from_iter([item, error.into_tokens()]))
}

fn with_clause(kind: &str, arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let here = |message: String| Error::new(Span::call_site(), message);
    let function = Function::parse(item)
        .ok_or_else(|| here(format!("`{kind}` belongs on a function that has a body")))?;
    if function.declaration().iter().take(3).any(|word| is_word(word, "async")) {
        return Err(here("an `async` function cannot have a contract".to_owned()));
    }
    if arguments.is_empty() {
        let example = match kind {
            "requires" => "len > 0",
            "ensures" => "|result| *result > 0",
            _ => "pointer",
        };
        return Err(here(format!("`{kind}` needs an argument, as in `{kind}({example})`")));
    }
    let earlier = split_clauses(&function.statements());
    let attribute = earlier.is_none().then(|| code("#[::membound::__always_generated]"));
    let (earlier, body) = earlier.unwrap_or_else(|| {
        (group(Delimiter::Bracket, [stream(function.declaration())]), function.body())
    });
    let clauses = [earlier, code(kind), group(Delimiter::Parenthesis, [arguments])];
    let statements = [code(MACRO), group(Delimiter::Brace, clauses), code(";"), body];
    let function = function.with_statements(statements.into_iter().collect());
    Ok(attribute.into_iter().chain([function]).collect())
}

/// A `#[used]` pointer would do for a free function, but a macro cannot tell how to name a method.
pub fn with_external_linkage(item: TokenStream) -> TokenStream {
    let item = flatten(item);
    // `inline` would keep even an exported function from being generated, or else draw a warning.
    let (attributes, rest) = without_attributes(&item, &["inline", "linkage"]);
    // From Rust 1.99 on it is an error on a `const fn`. That is then generated if it is exported or called.
    let is_const = after_modifiers(rest).first().is_some_and(|word| is_word(word, "const"));
    let linkage = (!is_const).then(|| code(r#"#[linkage = "external"]"#));
    [attributes].into_iter().chain(linkage).chain([stream(rest)]).collect()
}

/// The clauses that earlier attributes have left, and what follows them.
fn split_clauses(statements: &[TokenTree]) -> Option<(TokenStream, TokenStream)> {
    let length = code(MACRO).into_iter().count();
    let (call, body) = statements.split_at_checked(length + 2)?;
    let [path @ .., clauses, _semicolon] = call else { return None };
    let spelling: String = path.iter().map(TokenTree::to_string).collect();
    let clauses = as_group(clauses, Delimiter::Brace).filter(|_| spelling == MACRO)?.stream();
    Some((clauses, stream(body)))
}

#[derive(Default)]
struct Clauses {
    requires: TokenStream,
    /// A `let` for each `old(..)`.
    olds: Vec<TokenStream>,
    ensures: TokenStream,
    modifies: TokenStream,
    frees: TokenStream,
    values: Option<TokenStream>,
}

/// Takes the signature in brackets, and then each clause's name and arguments.
pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let malformed = || Error::new(Span::call_site(), "only the contract attributes call this");
    let input: Vec<TokenTree> = input.into_iter().collect();
    let [TokenTree::Group(declaration), given @ ..] = &input[..] else { return Err(malformed()) };
    let declaration = flatten(declaration.stream());
    let signature = Signature::parse(&declaration).ok_or_else(malformed)?;
    let mut clauses = Clauses::default();
    for clause in given.chunks(2) {
        let [kind, TokenTree::Group(arguments)] = clause else { return Err(malformed()) };
        clauses.add(&kind.to_string(), arguments.stream());
    }

    let calls = format!("{RUNTIME}::{}", convention(signature.qualifiers));
    // Kani checks a contract only where a harness asks for that.
    let record = clauses.values.is_none().then(|| code("::membound::__record_contract!();"));
    let values = clauses.values.unwrap_or_else(|| code(&format!("{RUNTIME}::Native")));
    let for_each_parameter = |before: &str, after: &str| -> TokenStream {
        let each = |(attributes, name): &(TokenStream, TokenTree)| {
            let argument = group(Delimiter::Parenthesis, [code(after), name.clone().into()]);
            [attributes.clone(), code(&format!("{RUNTIME}::{before}")), argument]
        };
        let end = if after.is_empty() { ";" } else { "," };
        signature.parameters.iter().flat_map(|it| each(it).into_iter().chain([code(end)])).collect()
    };
    let regions = [for_each_parameter("Region::parameter", "&"), clauses.modifies, clauses.frees];
    let regions = regions.map(|list| group(Delimiter::Bracket, [list]));
    let regions = [values.clone(), code(",")].into_iter().chain(regions);
    let closure = [
        clauses.requires,
        signature.names.iter().flatten().flat_map(covered).collect(),
        clauses.olds.into_iter().collect(),
        bind("regions", [code("::membound::__regions!"), group(Delimiter::Brace, regions)]),
        bind(
            "result",
            [
                code(&format!("{calls}::outcome::<")),
                result_type(signature.result),
                code(","),
                values,
                code(">"),
                group(Delimiter::Parenthesis, [code("&"), local("regions")]),
            ],
        ),
        clauses.ensures,
        local("result"),
    ];
    let arguments =
        [code("&mut ||"), group(Delimiter::Brace, closure), code(&format!(", {calls}::evaluate"))];
    let shell = [
        // It comes first, as rustc leaves out all that follows a result of type `!`.
        record.unwrap_or_default(),
        bind(
            "result",
            [code(&format!("{calls}::enter")), group(Delimiter::Parenthesis, arguments)],
        ),
        proof_alone(&signature).unwrap_or_default(),
        // Never run, but a `const fn` may not even seem to drop them.
        for_each_parameter("forget", ""),
        code("return"),
        local("result"),
    ];
    Ok([code(&format!("if {RUNTIME}::applies()")), group(Delimiter::Brace, shell)]
        .into_iter()
        .collect())
}

fn covered(name: &TokenTree) -> [TokenStream; 3] {
    [
        code(&format!("{RUNTIME}::covered")),
        group(Delimiter::Parenthesis, [code("&"), name.clone().into()]),
        code(";"),
    ]
}

/// Statements with the call that proves the contract for all arguments. They name no type, as the body may
/// give a name another meaning.
fn proof_alone(signature: &Signature) -> Option<TokenStream> {
    let call = |function: &str, arguments: Vec<TokenStream>| -> TokenStream {
        [code(&format!("{RUNTIME}::{function}")), group(Delimiter::Parenthesis, arguments)]
            .into_iter()
            .collect()
    };
    let names = signature.names.as_ref()?;
    let (result, memory, ty) = (local("result"), local("membound_memory"), |index| {
        local(&format!("membound_type_{index}"))
    });
    let typed = names.iter().map(|it| it.clone().into()).chain([result]).enumerate();
    let types = typed.map(|(index, it)| {
        bind(&format!("membound_type_{index}"), [call("type_of", vec![code("&"), it])])
    });
    let arguments = (0..names.len())
        .flat_map(|it| [call("argument", vec![ty(it), code(","), memory.clone()]), code(",")]);
    let abi =
        signature.qualifiers.iter().skip_while(|word| !is_word(word, "extern")).cloned().collect();
    let pointer = [
        abi,
        code("fn"),
        group(Delimiter::Parenthesis, names.iter().map(|_| code("_,"))),
        code("->_>()"),
    ];
    let itself = [code(&format!("{RUNTIME}::itself::<"))].into_iter().chain(pointer).collect();
    let body = call(
        "keep",
        vec![ty(names.len()), code(","), itself, group(Delimiter::Parenthesis, arguments)],
    );
    let closure = vec![
        code("& move |"),
        memory.clone(),
        code(&format!(": &mut {RUNTIME}::Memory|")),
        body,
        code(&format!(", {RUNTIME}::run")),
    ];
    Some(types.chain([call("alone", closure), code(";")]).collect())
}

impl Clauses {
    fn add(&mut self, kind: &str, arguments: TokenStream) {
        let text = arguments.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        let mut tokens: Vec<TokenTree> = arguments.into_iter().collect();
        tokens.pop_if(|last| is_punct(last, ','));
        let (place, comma) =
            (tokens.first().map_or_else(Span::call_site, TokenTree::span), code(","));
        let arguments = stream(&with_visible_groups(&tokens));
        let text = TokenTree::from(Literal::string(&text)).into();
        match kind {
            "requires" => self.requires.extend([call_at(place, kind, [arguments, comma, text])]),
            "ensures" => {
                let test = self.replace_olds(arguments);
                let arguments = [code("&"), local("result"), comma.clone(), test, comma, text];
                self.ensures.extend([call_at(place, kind, arguments)]);
            }
            "modifies" => self.modifies.extend([arguments, comma]),
            "frees" => self.frees.extend([arguments, comma]),
            _ => self.values = Some(arguments),
        }
    }

    /// Puts a variable in the place of each `old(..)` that is neither a method nor the end of a path.
    fn replace_olds(&mut self, expression: TokenStream) -> TokenStream {
        let mut done: Vec<TokenTree> = Vec::new();
        for token in with_visible_groups(&Vec::from_iter(expression)) {
            let TokenTree::Group(outer) = token else {
                done.push(token);
                continue;
            };
            let inside = self.replace_olds(outer.stream());
            if outer.delimiter() == Delimiter::Parenthesis && ends_with_old(&done) {
                let name = format!("old_{}", self.olds.len());
                self.olds.push(bind(&name, [inside]));
                done.pop();
                done.extend(local(&name));
            } else {
                let mut group = Group::new(outer.delimiter(), inside);
                group.set_span(outer.span());
                done.push(group.into());
            }
        }
        done.into_iter().collect()
    }
}

fn ends_with_old(tokens: &[TokenTree]) -> bool {
    let Some((_, before)) = tokens.split_last().filter(|(last, _)| is_word(last, "old")) else {
        return false;
    };
    let run_of = |wanted| before.iter().rev().take_while(|token| is_punct(token, wanted)).count();
    run_of('.') != 1 && run_of(':') < 2
}

/// The library's module whose functions give a result in the same way as this one.
fn convention(qualifiers: &[TokenTree]) -> &'static str {
    let Some(keyword) = qualifiers.iter().position(|word| is_word(word, "extern")) else {
        return "rust";
    };
    match qualifiers.get(keyword + 1).map(TokenTree::to_string).as_deref() {
        Some("\"Rust\"") => "rust",
        Some(name) if name.ends_with("-unwind\"") => "c_unwind",
        _ => "c",
    }
}

/// A type that cannot be written in a body is left to inference.
fn result_type(tokens: &[TokenTree]) -> TokenStream {
    match tokens {
        [] => code("()"),
        [never] if is_punct(never, '!') => code("_"),
        _ if tokens.iter().cloned().any(is_opaque) => code("_"),
        _ => stream(tokens),
    }
}

/// A variable that the user's code cannot name.
fn local(name: &str) -> TokenStream {
    TokenTree::from(Ident::new(name, Span::mixed_site())).into()
}

fn bind(name: &str, value: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    [code("let"), local(name), code("=")].into_iter().chain(value).chain([code(";")]).collect()
}

/// A statement that reports show at the clause.
fn call_at(
    place: Span,
    name: &str,
    arguments: impl IntoIterator<Item = TokenStream>,
) -> TokenStream {
    let call = [code(&format!("{RUNTIME}::{name}")), group(Delimiter::Parenthesis, arguments)];
    let moved = |mut token: TokenTree| {
        token.set_span(place);
        token
    };
    call.into_iter().flatten().map(moved).chain(code(";")).collect()
}

/// Whether it is or has an `impl`, which cannot be written in a body.
fn is_opaque(token: TokenTree) -> bool {
    match token {
        TokenTree::Group(group) => group.stream().into_iter().any(is_opaque),
        token => is_word(&token, "impl"),
    }
}
