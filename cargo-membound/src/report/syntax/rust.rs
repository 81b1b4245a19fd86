//! Reading the tokens of Rust around a position.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::{Destination, one_line};
use crate::tokens::{is_group, is_mark, is_word};

/// A token, among those of the innermost pair of brackets around it.
pub struct Place {
    tokens: Vec<TokenTree>,
    index: usize,
    /// Whether those brackets are the braces of a function.
    is_in_body: bool,
}

/// The tokens after the last semicolon or block.
fn last_statement(tokens: &[TokenTree]) -> &[TokenTree] {
    tokens
        .rsplit(|it| is_mark(it, ';') || is_group(it, Delimiter::Brace))
        .next()
        .unwrap_or_default()
}

fn text_of(tokens: &[TokenTree], text: &str) -> Option<String> {
    let (first, last) = (tokens.first()?.span().byte_range(), tokens.last()?.span().byte_range());
    text.get(first.start..last.end).map(one_line)
}

/// Each token, with whether it is between the angle brackets of a turbofish.
fn with_generics(tokens: &[TokenTree]) -> impl Iterator<Item = (&TokenTree, bool)> {
    let mut depth = 0usize;
    tokens.iter().enumerate().map(move |(index, token)| {
        let follows = |mark| tokens[..index].last().is_some_and(|it| is_mark(it, mark));
        depth += usize::from(is_mark(token, '<') && (depth > 0 || follows(':')));
        let is_inside = depth > 0;
        depth -= usize::from(is_inside && is_mark(token, '>') && !follows('-'));
        (token, is_inside)
    })
}

impl Place {
    /// None if the offset is on a closing bracket, or in no token.
    pub fn find(file: &TokenStream, offset: usize) -> Option<Place> {
        let (mut stream, mut is_in_body) = (file.clone(), false);
        loop {
            let tokens: Vec<TokenTree> = stream.into_iter().collect();
            let index = tokens.iter().position(|it| it.span().byte_range().contains(&offset))?;
            match &tokens[index] {
                TokenTree::Group(group) if group.span().byte_range().start < offset => {
                    is_in_body = group.delimiter() == Delimiter::Brace
                        && last_statement(&tokens[..index]).iter().any(|it| is_word(it, "fn"));
                    stream = group.stream();
                }
                _ => return Some(Place { tokens, index, is_in_body }),
            }
        }
    }

    fn rest(&self) -> &[TokenTree] {
        &self.tokens[self.index..]
    }

    /// The offset after the expression that starts here.
    pub fn expression_end(&self) -> usize {
        let rest = self.rest();
        let is_arrow = |index: usize| {
            matches!(&rest[index..], [TokenTree::Punct(first), second, ..]
                if first.as_char() == '=' && first.spacing() == Spacing::Joint && is_mark(second, '>'))
        };
        let ends = |(index, (token, is_generic)): (usize, (&TokenTree, bool))| {
            let is_end = is_mark(token, ';')
                || is_mark(token, ',')
                || is_group(token, Delimiter::Brace)
                || is_arrow(index);
            index > 0 && !is_generic && is_end
        };
        let count = with_generics(rest).enumerate().position(ends).unwrap_or(rest.len());
        rest[count - 1].span().byte_range().end
    }

    /// How many tokens the path that starts here has.
    fn path_length(&self) -> usize {
        let is_part = |&(token, is_generic): &(&TokenTree, bool)| {
            is_generic
                || matches!(token, TokenTree::Ident(_))
                || is_mark(token, ':')
                || is_mark(token, '$')
        };
        with_generics(self.rest()).take_while(is_part).count()
    }

    /// Without its path, if a macro is called here.
    pub fn macro_name(&self) -> Option<String> {
        let (path, rest) = self.rest().split_at(self.path_length());
        path.last()
            .filter(|_| rest.first().is_some_and(|it| is_mark(it, '!')))
            .map(ToString::to_string)
    }

    /// None unless a function is called here. `text` is that of the file.
    pub fn destination(&self, text: &str) -> Option<Destination> {
        let (call, after) = self.rest().split_at_checked(self.path_length() + 1)?;
        call.last().filter(|it| is_group(it, Delimiter::Parenthesis))?;
        let before = &self.tokens[..self.index];
        let is_whole = after.first().is_some_and(|it| is_mark(it, ';'));
        Some(match let_pattern(before, text).filter(|_| is_whole) {
            Some(pattern) => Destination::Bound(pattern),
            None if self.is_in_body && after.is_empty() && last_statement(before).is_empty() => {
                Destination::Returned
            }
            None => Destination::Used(text_of(call, text)?),
        })
    }
}

/// The pattern, if the tokens end with `let PATTERN =` or `let PATTERN: TYPE =`.
fn let_pattern(before: &[TokenTree], text: &str) -> Option<String> {
    let statement = before.rsplit(|it| is_mark(it, ';')).next()?;
    let start = statement.iter().rposition(|it| is_word(it, "let"))? + 1;
    let (last, declaration) = statement[start..].split_last()?;
    if !is_mark(last, '=') || declaration.iter().any(|it| is_mark(it, '=')) {
        return None;
    }
    let pattern = text_of(declaration.split(|it| is_mark(it, ':')).next()?, text)?;
    let pattern = pattern.replace("(mut ", "(").replace(" mut ", " ");
    Some(pattern.strip_prefix("mut ").unwrap_or(&pattern).to_owned())
}
