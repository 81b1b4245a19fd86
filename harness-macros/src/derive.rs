//! `#[derive(Arbitrary)]`.

use proc_macro::{Delimiter, Literal, Span, TokenStream, TokenTree};

use crate::tokens::*;

pub fn arbitrary(item: TokenStream) -> Result<TokenStream> {
    let tokens = flatten(item);
    let [keyword, name, rest @ ..] = after_modifiers(&tokens) else {
        return Err(Error::new(Span::call_site(), "expected a struct or an enum"));
    };
    let (parameters, rest) = split_generics(rest);
    let (fields, predicates) = split_body(rest);
    let value = if is_word(keyword, "struct") {
        construct(code("Self"), name, fields)
    } else if is_word(keyword, "enum") {
        choose_variant(name, fields)?
    } else {
        let message = "`Arbitrary` cannot be derived for a union: implement it by hand";
        return Err(Error::new(keyword.span(), message));
    };
    let generics = Generics::new(parameters);
    let method = [code("fn any() -> Self"), group(Delimiter::Brace, [value])];
    Ok(TokenStream::from_iter([
        code("#[automatically_derived] impl<"),
        generics.declarations,
        code("> ::membound::Arbitrary for"),
        name.clone().into(),
        code("<"),
        generics.arguments,
        code("> where"),
        generics.bounds,
        stream(predicates),
        group(Delimiter::Brace, method),
    ]))
}

/// The tokens between the angle brackets, and those after them.
fn split_generics(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    match tokens {
        [open, rest @ ..] if is_punct(open, '<') => match find_outside_angles(rest, '>') {
            Some(close) => (&rest[..close], &rest[close + 1..]),
            None => (rest, &[]),
        },
        _ => (&[], tokens),
    }
}

/// The group of fields or variants, and the predicates of the `where` clause.
fn split_body(tokens: &[TokenTree]) -> (Option<&TokenTree>, &[TokenTree]) {
    let (body, clause) = match tokens {
        [fields @ TokenTree::Group(_), clause @ .., _semicolon] => (Some(fields), clause),
        [clause @ .., body @ TokenTree::Group(_)] => (Some(body), clause),
        [clause @ .., _semicolon] => (None, clause),
        [] => (None, tokens),
    };
    (body, clause.get(1..).unwrap_or_default())
}

/// Three lists, each with a comma after every item.
#[derive(Default)]
struct Generics {
    declarations: TokenStream,
    arguments: TokenStream,
    bounds: TokenStream,
}

impl Generics {
    fn new(parameters: &[TokenTree]) -> Generics {
        let mut generics = Generics::default();
        for parameter in split_list(parameters) {
            let parameter = after_modifiers(parameter);
            let default = find_outside_angles(parameter, '=').unwrap_or(parameter.len());
            generics.declarations.extend([stream(&parameter[..default]), code(",")]);
            let name = match parameter {
                [quote, _, ..] if is_punct(quote, '\'') => &parameter[..2],
                [word, _, ..] if is_word(word, "const") => &parameter[1..2],
                _ => {
                    let name = parameter.get(..1).unwrap_or_default();
                    generics.bounds.extend([stream(name), code(": ::membound::Arbitrary,")]);
                    name
                }
            };
            generics.arguments.extend([stream(name), code(",")]);
        }
        generics
    }
}

fn choose_variant(name: &TokenTree, body: Option<&TokenTree>) -> Result<TokenStream> {
    let body = body.and_then(|body| as_group(body, Delimiter::Brace));
    let tokens = body.map(|body| flatten(body.stream())).unwrap_or_default();
    let variants = split_variants(&tokens);
    let Some(last) = variants.len().checked_sub(1) else {
        return Err(Error::new(name.span(), "an enum without variants has no value to choose"));
    };
    let mut arms = Vec::new();
    for (index, variant) in variants.into_iter().enumerate() {
        let pattern = if index == last { "_".to_owned() } else { index.to_string() };
        let path = TokenStream::from_iter([code("Self::"), stream(&variant[..1])]);
        let value = construct(path, &variant[0], variant.get(1));
        arms.extend([code(&format!("{pattern} =>")), value, code(",")]);
    }
    let choice = code(&format!("match ::membound::__private::variant({last})"));
    Ok(TokenStream::from_iter([choice, group(Delimiter::Brace, arms)]))
}

/// Each variant from its name on. In a discriminant `<` is an operator unless it follows `::`.
fn split_variants(mut tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut variants = Vec::new();
    while let variant @ [_, ..] = after_modifiers(tokens) {
        let mut end = 1;
        while end < variant.len() && !is_punct(&variant[end], ',') {
            if is_punct(&variant[end], '<') && is_punct(&variant[end - 1], ':') {
                end += find_outside_angles(&variant[end + 1..], '>').unwrap_or(0);
            }
            end += 1;
        }
        variants.push(&variant[..end]);
        tokens = variant.get(end + 1..).unwrap_or_default();
    }
    variants
}

/// The struct or variant at `path`, with arbitrary fields in the order of their declaration.
///
/// It first states its shape, by which a report prints it: `Quit`, `Move()` or `Resize{width,to}`.
fn construct(path: TokenStream, name: &TokenTree, fields: Option<&TokenTree>) -> TokenStream {
    let mut shape = name.to_string();
    let mut value = path;
    if let Some(TokenTree::Group(fields)) = fields {
        let tokens = flatten(fields.stream());
        let mut names = Vec::new();
        let mut values = Vec::new();
        for field in split_list(&tokens) {
            if fields.delimiter() == Delimiter::Brace {
                let name_and_colon = after_modifiers(field).get(..2).unwrap_or_default();
                names.extend(name_and_colon.first().map(TokenTree::to_string));
                values.push(stream(name_and_colon));
            }
            values.push(code("::membound::any(),"));
        }
        shape += &match fields.delimiter() {
            Delimiter::Brace => format!("{{{}}}", names.join(",")),
            _ => "()".to_owned(),
        };
        value.extend([group(fields.delimiter(), values)]);
    }
    let (text, len) = (Literal::string(&shape), shape.len());
    let note =
        format!("::membound::__private::membound_shape(const {{ {text}.as_ptr() }}, {len});");
    group(Delimiter::Brace, [code(&note), value])
}
