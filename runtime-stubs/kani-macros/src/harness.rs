//! The attributes of a harness. Each brings the function into the form that membound's take.

use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};

use crate::tokens::*;
use crate::{refusals, stubs};

pub struct Harness {
    /// Its attributes and visibility.
    modifiers: TokenStream,
    qualifiers: Vec<TokenTree>,
    keyword: TokenTree,
    name: TokenTree,
    parameters: TokenTree,
    /// With its arrow.
    result: Vec<TokenTree>,
    body: Group,
    records: TokenStream,
}

impl Harness {
    pub fn edit(item: TokenStream, change: impl FnOnce(&mut Harness)) -> TokenStream {
        match Harness::parse(&flatten(item.clone())) {
            Ok(mut harness) => {
                change(&mut harness);
                harness.into_tokens()
            }
            Err(error) => TokenStream::from_iter([item, error.into_tokens()]),
        }
    }

    fn parse(item: &[TokenTree]) -> Result<Harness> {
        let rest = after_modifiers(item);
        let keyword = rest.iter().position(|token| is_word(token, "fn")).unwrap_or(rest.len());
        let (qualifiers, signature) = rest.split_at(keyword);
        let [keyword, name, parameters, result @ .., TokenTree::Group(body)] = signature else {
            return Err(Error::new(Span::call_site(), "a harness must be a function"));
        };
        if as_group(parameters, Delimiter::Parenthesis).is_none() {
            return Err(Error::new(parameters.span(), "a harness cannot be generic"));
        }
        Ok(Harness {
            modifiers: without_track_caller(&item[..item.len() - rest.len()]),
            qualifiers: qualifiers.to_vec(),
            keyword: keyword.clone(),
            name: name.clone(),
            parameters: parameters.clone(),
            result: result.to_vec(),
            body: body.clone(),
            records: TokenStream::new(),
        })
    }

    pub fn proof(&mut self, arguments: TokenStream) {
        self.record("proof", code("0"));
        self.record("kani", code("0"));
        match &flatten(arguments)[..] {
            [] => self.make_plain(None),
            [key, _equals, strategy @ ..] if is_word(key, "schedule") => {
                self.make_plain(Some(stream(strategy)));
            }
            other => {
                self.make_plain(None);
                self.refuse(&format!("`kani::proof({})`", stream(other)));
            }
        }
    }

    pub fn proof_for_contract(&mut self, arguments: TokenStream) {
        self.make_plain(None);
        self.record("kani", code("0"));
        self.name_contract("proof_for_contract", arguments);
    }

    /// Leaves a `fn()` of the same name, which calls what was there on any arguments, unless that does not compile.
    fn make_plain(&mut self, strategy: Option<TokenStream>) {
        let mut none = Group::new(Delimiter::Parenthesis, TokenStream::new());
        none.set_span(self.parameters.span());
        let parameters = std::mem::replace(&mut self.parameters, none.into());
        let list = as_group(&parameters, Delimiter::Parenthesis)
            .map(|it| flatten(it.stream()))
            .unwrap_or_default();
        let count = split_list(&list).iter().filter(|it| !it.is_empty()).count();
        if let Some(error) = refusals::error_within(self.body.span()) {
            (self.qualifiers, self.result) = Default::default();
            return self.set_body([crate::unsupported(&format!(
                "a harness that rustc does not compile: {error}"
            ))]);
        }
        let has = |word| self.qualifiers.iter().any(|token| is_word(token, word));
        let (is_async, is_unsafe) = (has("async"), has("unsafe"));
        if count == 0
            && self.result.is_empty()
            && self.qualifiers.iter().all(|token| is_word(token, "const"))
        {
            return;
        }
        // Under its own name it hides no other function from its body.
        let mut call = code(&format!("{}({})", self.name, "::kani::any(),".repeat(count)));
        if is_unsafe {
            call = TokenStream::from_iter([code("unsafe"), group(Delimiter::Brace, [call])]);
        }
        if is_async {
            let (executor, arguments) = match strategy {
                Some(strategy) => ("::kani::block_on_with_spawn", vec![call, code(","), strategy]),
                None => ("::kani::block_on", vec![call]),
            };
            call =
                TokenStream::from_iter([code(executor), group(Delimiter::Parenthesis, arguments)]);
        }
        let statements = [
            stream(&std::mem::take(&mut self.qualifiers)),
            code(&format!("fn {}", self.name)),
            parameters.into(),
            stream(&std::mem::take(&mut self.result)),
            TokenTree::from(self.body.clone()).into(),
            code("let _ ="),
            call,
            code(";"),
        ];
        self.set_body(statements);
    }

    fn set_body(&mut self, statements: impl IntoIterator<Item = TokenStream>) {
        let span = self.body.span();
        self.body = Group::new(Delimiter::Brace, statements.into_iter().collect());
        self.body.set_span(span);
    }

    pub fn record(&mut self, word: &str, number: TokenStream) {
        let word = code(&format!(", {},", Literal::string(word)));
        let arguments = group(Delimiter::Brace, [self.name.clone().into(), word, number]);
        self.records.extend([code("::membound::__record!"), arguments]);
    }

    pub fn stub(&mut self, arguments: TokenStream) {
        let errors = refusals::errors();
        if let Some((first, error)) = errors.first() {
            let Some(directives) =
                stubs::directives(arguments.clone(), first).filter(|_| errors.len() == 1)
            else {
                return self.refuse(&format!("`kani::stub({arguments})`: {error}"));
            };
            let old = TokenTree::from(self.body.clone()).into();
            return self.set_body([at_call_site(directives), old]);
        }
        // Kani finds `alloc::fmt::format` in a crate that has not declared `alloc`.
        let tokens = flatten(arguments.clone());
        let is_in_alloc = tokens.first().is_some_and(|first| is_word(first, "alloc"))
            && tokens.get(4).is_some_and(|token| is_punct(token, ':'));
        let prefix = code(if is_in_alloc { "::kani::__private::" } else { "" });
        self.add_attribute("stub", at_call_site(TokenStream::from_iter([prefix, arguments])));
    }

    /// A function that rustc cannot find by this path, being generic or private, goes by its name.
    pub fn name_contract(&mut self, attribute: &str, path: TokenStream) {
        let argument = match refusals::errors()[..] {
            [] => at_call_site(path),
            _ => TokenTree::from(Literal::string(&path.to_string())).into(),
        };
        self.add_attribute(attribute, argument);
    }

    /// It goes last among the attributes, by when `proof` has made the function plain.
    fn add_attribute(&mut self, name: &str, arguments: TokenStream) {
        let tokens = flatten(std::mem::take(&mut self.modifiers));
        let end = tokens.iter().position(|token| is_word(token, "pub")).unwrap_or(tokens.len());
        let attribute = crate::attribute(name, arguments);
        self.modifiers.extend([stream(&tokens[..end]), attribute, stream(&tokens[end..])]);
    }

    pub fn refuse(&mut self, what: &str) {
        self.qualifiers.retain(|token| !is_word(token, "const"));
        let old = TokenTree::from(self.body.clone()).into();
        self.set_body([crate::unsupported(what), old]);
    }

    fn into_tokens(self) -> TokenStream {
        let signature = [self.keyword, self.name, self.parameters];
        TokenStream::from_iter([
            self.modifiers,
            stream(&self.qualifiers),
            stream(&signature),
            stream(&self.result),
            TokenTree::from(self.body).into(),
            self.records,
        ])
    }
}

/// So that each error in them names the attribute's expansion.
fn at_call_site(tokens: TokenStream) -> TokenStream {
    let moved = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), at_call_site(group.stream())).into();
        }
        if !is_word(&token, "$crate") {
            token.set_span(Span::call_site());
        }
        token
    };
    tokens.into_iter().map(moved).collect()
}
