//! The attributes of a harness. Each leaves its function alone and adds one record beside it.

use proc_macro::{Delimiter, Literal, Span, TokenStream, TokenTree};

use crate::tokens::*;

const ALLOWABLE: [&str; 6] =
    ["leak", "misaligned", "pointer-arithmetic", "arithmetic", "uninitialized", "aliasing"];

pub struct Attribute {
    /// The attribute's name and its arguments, apart by spaces.
    words: String,
    /// A constant expression of type `usize`.
    number: TokenStream,
}

impl Attribute {
    pub fn bare(name: &str, arguments: TokenStream) -> Result<Attribute> {
        match arguments.into_iter().next() {
            Some(token) => Err(Error::new(token.span(), format!("`{name}` takes no arguments"))),
            None => Ok(Attribute { words: name.to_owned(), number: code("0") }),
        }
    }

    pub fn bound(name: &str, example: u32, arguments: TokenStream) -> Result<Attribute> {
        if arguments.is_empty() {
            let message = format!("`{name}` needs a bound, as in `{name}({example})`");
            return Err(Error::new(Span::call_site(), message));
        }
        Ok(Attribute { words: name.to_owned(), number: arguments })
    }

    pub fn allow(arguments: TokenStream) -> Result<Attribute> {
        let choices = format!("the kinds that can be allowed are {}", ALLOWABLE.join(", "));
        let tokens = flatten(arguments);
        if tokens.is_empty() {
            return Err(Error::new(Span::call_site(), format!("`allow` needs a kind; {choices}")));
        }
        let mut words = "allow".to_owned();
        for spelling in split_list(&tokens) {
            let kind: String = spelling.iter().map(TokenTree::to_string).collect();
            let kind = kind.trim_matches('"').replace('_', "-");
            if !ALLOWABLE.contains(&kind.as_str()) {
                let span = spelling.first().map_or_else(Span::call_site, TokenTree::span);
                return Err(Error::new(span, format!("`{kind}` cannot be allowed; {choices}")));
            }
            words = format!("{words} {kind}");
        }
        Ok(Attribute { words, number: code("0") })
    }
}

pub fn annotate(attribute: Result<Attribute>, item: TokenStream) -> TokenStream {
    let item = flatten(item);
    let record = attribute.and_then(|Attribute { words, number }| {
        let function = harness_name(&item)?;
        let words = code(&format!(", {},", Literal::string(&words)));
        let arguments = group(Delimiter::Brace, [function.into(), words, number]);
        Ok(TokenStream::from_iter([code("::membound::__record!"), arguments]))
    });
    // The item stays after an error too, or each use of it would be one more.
    TokenStream::from_iter([without_track_caller(&item), record.unwrap_or_else(Error::into_tokens)])
}

/// The function's name, if it has the signature of a harness.
fn harness_name(item: &[TokenTree]) -> Result<TokenTree> {
    let item = after_modifiers(item);
    let not_a_function = || Error::new(Span::call_site(), "a harness must be a function");
    let keyword = item.iter().take(5).position(|token| is_word(token, "fn"));
    let (qualifiers, signature) = item.split_at(keyword.ok_or_else(not_a_function)?);
    let [_, name @ TokenTree::Ident(_), parameters, rest @ ..] = signature else {
        return Err(not_a_function());
    };
    if let Some(word) = qualifiers.iter().find(|word| !is_word(word, "const")) {
        return Err(Error::new(word.span(), format!("a harness cannot be `{word}`")));
    }
    let Some(parameters) = as_group(parameters, Delimiter::Parenthesis) else {
        let message = "a harness cannot be generic: call the generic function from one harness \
                       for each type";
        return Err(Error::new(parameters.span(), message));
    };
    if !parameters.stream().is_empty() {
        let message = "a harness takes no parameters: make its inputs with `membound::any()`";
        return Err(Error::new(parameters.span(), message));
    }
    if let [minus, _, result, ..] = rest {
        let unit = as_group(result, Delimiter::Parenthesis).is_some_and(|g| g.stream().is_empty());
        if is_punct(minus, '-') && !unit {
            let message = "a harness has no result: state what must hold with `assert!`";
            return Err(Error::new(result.span(), message));
        }
    }
    Ok(name.clone())
}
