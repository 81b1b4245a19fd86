//! A function with a body, taken apart far enough to put statements at its start.

use proc_macro::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};

use crate::tokens::*;

pub struct Function {
    /// All that comes before the body.
    head: Vec<TokenTree>,
    inner_attributes: Vec<TokenTree>,
    /// With the inner attributes.
    body: TokenStream,
    braces: Span,
}

/// What the code of a contract needs to know of a signature.
pub struct Signature<'a> {
    pub qualifiers: &'a [TokenTree],
    /// The attributes and the name of each parameter that is no more than a name, `self` included.
    pub parameters: Vec<(TokenStream, TokenTree)>,
    /// That of each parameter. Absent if one has an attribute, or is a pattern.
    pub names: Option<Vec<TokenTree>>,
    /// Empty if there is none.
    pub result: &'a [TokenTree],
}

impl Function {
    pub fn parse(item: TokenStream) -> Option<Function> {
        let mut head = flatten(item);
        let body = as_group(&head.pop()?, Delimiter::Brace)?.clone();
        let (braces, body) = (body.span(), body.stream());
        let mut inner_attributes: Vec<TokenTree> = body.clone().into_iter().collect();
        let is_inner = |it: &&[TokenTree]| matches!(it, [hash, bang, _] if is_punct(hash, '#') && is_punct(bang, '!'));
        let count = inner_attributes.chunks(3).take_while(is_inner).count();
        inner_attributes.truncate(count * 3);
        let function = Function { head, inner_attributes, body, braces };
        function.signature().is_some().then_some(function)
    }

    /// Its signature, without attributes and visibility.
    pub fn declaration(&self) -> &[TokenTree] {
        after_modifiers(&self.head)
    }

    fn signature(&self) -> Option<Signature<'_>> {
        Signature::parse(self.declaration())
    }

    pub fn statements(&self) -> Vec<TokenTree> {
        self.body.clone().into_iter().skip(self.inner_attributes.len()).collect()
    }

    /// A macro that gives the statements back. Token by token they would [lose their groups](with_visible_groups).
    pub fn body(&self) -> TokenStream {
        let arguments = group(Delimiter::Brace, [self.body.clone()]);
        TokenStream::from_iter([code("::membound::__statements!"), arguments])
    }

    pub fn with_statements(&self, statements: TokenStream) -> TokenStream {
        let inside = TokenStream::from_iter([stream(&self.inner_attributes), statements]);
        let mut body = Group::new(Delimiter::Brace, inside);
        body.set_span(self.braces);
        self.head.iter().cloned().chain([body.into()]).collect()
    }
}

impl Signature<'_> {
    pub fn parse(declaration: &[TokenTree]) -> Option<Signature<'_>> {
        let keyword = declaration.iter().take(6).position(|token| is_word(token, "fn"))?;
        let (qualifiers, [_, TokenTree::Ident(_), rest @ ..]) = declaration.split_at(keyword)
        else {
            return None;
        };
        let rest = match rest {
            [open, rest @ ..] if is_punct(open, '<') => {
                &rest[find_outside_angles(rest, '>')? + 1..]
            }
            _ => rest,
        };
        let (parameters, rest) = rest.split_first()?;
        let parameters = flatten(as_group(parameters, Delimiter::Parenthesis)?.stream());
        let end = rest.iter().position(|token| is_word(token, "where")).unwrap_or(rest.len());
        Some(Signature {
            qualifiers,
            parameters: split_list(&parameters).into_iter().filter_map(named).collect(),
            names: split_list(&parameters).into_iter().map(bare_name).collect(),
            result: rest.get(2..end).unwrap_or_default(),
        })
    }
}

fn named(parameter: &[TokenTree]) -> Option<(TokenStream, TokenTree)> {
    let rest = after_modifiers(parameter);
    let (pattern, ty) = rest.split_at(find_outside_angles(rest, ':').unwrap_or(rest.len()));
    let is_path = matches!(ty.first(), Some(TokenTree::Punct(colon)) if colon.spacing() == Spacing::Joint)
        && ty.get(1).is_some_and(|it| is_punct(it, ':'));
    let name = match pattern {
        [name] => name,
        [word, name] if is_word(word, "mut") => name,
        _ => return None,
    };
    let is_bound = matches!(name, TokenTree::Ident(_)) && !is_word(name, "_") && !is_path;
    is_bound.then(|| (stream(&parameter[..parameter.len() - rest.len()]), name.clone()))
}

/// `self` too, however it is taken.
fn bare_name(parameter: &[TokenTree]) -> Option<TokenTree> {
    let receiver =
        parameter.last().filter(|last| is_word(last, "self") && !is_punct(&parameter[0], '#'));
    receiver.cloned().or_else(|| named(parameter).filter(|it| it.0.is_empty()).map(|it| it.1))
}
