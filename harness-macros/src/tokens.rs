//! Reading and writing tokens. `syn` would make every first run wait for it, and need a registry.

use proc_macro::{Delimiter, Group, Literal, Spacing, Span, TokenStream, TokenTree};

pub struct Error {
    span: Span,
    message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Error {
        Error { span, message: message.into() }
    }

    pub fn into_tokens(self) -> TokenStream {
        let call = code(&format!("compile_error! {{ {} }}", Literal::string(&self.message)));
        let respan = |mut token: TokenTree| {
            token.set_span(self.span);
            token
        };
        call.into_iter().map(respan).collect()
    }
}

/// Tokens for text that this crate wrote.
pub fn code(text: &str) -> TokenStream {
    text.parse().expect("the generated text is made of Rust tokens")
}

pub fn group(delimiter: Delimiter, parts: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    TokenTree::from(Group::new(delimiter, parts.into_iter().collect())).into()
}

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// Opens the invisible groups that `macro_rules!` puts around its fragments.
pub fn flatten(stream: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => flatten(group.stream()),
        token => vec![token],
    };
    stream.into_iter().flat_map(open).collect()
}

/// Puts parentheses in the place of the invisible groups that an expression needs. rustc ignores such a
/// group once a macro has taken it out of its stream, so `$n * 2` would become `1 + 1 * 2`.
pub fn with_visible_groups(tokens: &[TokenTree]) -> Vec<TokenTree> {
    let is_operator = |token: TokenTree| match &token {
        TokenTree::Punct(punct) => !matches!(punct.as_char(), ':' | '\''),
        word => is_word(word, "as"),
    };
    let spelled = |tokens: &[TokenTree]| -> String {
        tokens
            .iter()
            .map(|it| if let TokenTree::Punct(it) = it { it.as_char() } else { ' ' })
            .collect()
    };
    let shown = |(index, token): (usize, &TokenTree)| {
        let compound = as_group(token, Delimiter::None)
            .filter(|group| flatten(group.stream()).into_iter().any(is_operator));
        let Some(inside) = compound.map(Group::stream) else { return token.clone().into() };
        let (before, after) = (spelled(&tokens[..index]), spelled(&tokens[index + 1..]));
        if after.starts_with("::") {
            TokenStream::from_iter([code("<"), inside, code(">")])
        } else if after.starts_with("..") || before.trim_end_matches('=').ends_with("..") {
            // A pattern allows none there, and few operators bind less than a range.
            inside
        } else {
            group(Delimiter::Parenthesis, [inside])
        }
    };
    tokens.iter().enumerate().flat_map(shown).collect()
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident.to_string() == word)
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub fn as_group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// What follows the attributes and the visibility.
pub fn after_modifiers(mut tokens: &[TokenTree]) -> &[TokenTree] {
    while let [hash, _attribute, rest @ ..] = tokens {
        if !is_punct(hash, '#') {
            break;
        }
        tokens = rest;
    }
    match tokens {
        [word, scope, rest @ ..] if is_word(word, "pub") && is_scope(scope) => rest,
        [word, rest @ ..] if is_word(word, "pub") => rest,
        _ => tokens,
    }
}

/// The attributes but those of these names, and the rest of the item.
pub fn without_attributes<'a>(
    item: &'a [TokenTree],
    names: &[&str],
) -> (TokenStream, &'a [TokenTree]) {
    let count = item.chunks(2).take_while(|pair| is_punct(&pair[0], '#')).count();
    let (attributes, rest) = item.split_at(2 * count);
    let is_kept = |attribute: &&[TokenTree]| {
        let inside = as_group(&attribute[1], Delimiter::Bracket).map(|it| flatten(it.stream()));
        !inside.iter().flatten().take(1).any(|word| names.iter().any(|name| is_word(word, name)))
    };
    (attributes.chunks(2).filter(is_kept).map(stream).collect(), rest)
}

/// A record would point to the shim of such a harness, and it has no caller to track.
pub fn without_track_caller(item: &[TokenTree]) -> TokenStream {
    let (attributes, rest) = without_attributes(item, &["track_caller"]);
    TokenStream::from_iter([attributes, stream(rest)])
}

/// As in `pub(crate)`, and not a tuple type after `pub`.
fn is_scope(token: &TokenTree) -> bool {
    let inside =
        as_group(token, Delimiter::Parenthesis).map(|group| Vec::from_iter(group.stream()));
    match inside.as_deref() {
        Some([only]) => ["crate", "self", "super"].iter().any(|word| is_word(only, word)),
        Some([first, ..]) => is_word(first, "in"),
        _ => false,
    }
}

/// The position of the first `wanted` outside angle brackets, in tokens that spell types.
pub fn find_outside_angles(tokens: &[TokenTree], wanted: char) -> Option<usize> {
    let mut depth = 0usize;
    let mut after_minus = false;
    for (index, token) in tokens.iter().enumerate() {
        let TokenTree::Punct(punct) = token else {
            after_minus = false;
            continue;
        };
        match punct.as_char() {
            '>' if after_minus => {}
            character if character == wanted && depth == 0 => return Some(index),
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        after_minus = punct.as_char() == '-' && punct.spacing() == Spacing::Joint;
    }
    None
}

/// Splits fields or generic parameters at their commas.
pub fn split_list(mut tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut items = Vec::new();
    while !tokens.is_empty() {
        let end = find_outside_angles(tokens, ',').unwrap_or(tokens.len());
        items.push(&tokens[..end]);
        tokens = tokens.get(end + 1..).unwrap_or_default();
    }
    items
}
