//! The definition of a struct or an enum, as a derive macro is given it.

use proc_macro::{Delimiter, Literal, Span, TokenStream, TokenTree};

use crate::tokens::*;

pub struct Definition<'a> {
    pub name: &'a TokenTree,
    pub is_enum: bool,
    parameters: &'a [TokenTree],
    predicates: &'a [TokenTree],
    /// The group of fields or variants.
    body: Option<&'a TokenTree>,
}

/// A struct, or one variant of an enum.
pub struct Variant {
    name: TokenTree,
    /// As an expression or a pattern names it.
    pub path: TokenStream,
    /// Those of a variant. A struct's are with its definition.
    #[allow(dead_code, reason = "only Kani's derives have attributes")]
    pub attributes: Vec<TokenTree>,
    pub delimiter: Option<Delimiter>,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: Option<TokenTree>,
    /// With its attributes.
    pub tokens: Vec<TokenTree>,
}

impl<'a> Definition<'a> {
    /// `derived` names the trait, for errors.
    pub fn parse(tokens: &'a [TokenTree], derived: &str) -> Result<Definition<'a>> {
        let [keyword, name, rest @ ..] = after_modifiers(tokens) else {
            return Err(Error::new(Span::call_site(), "expected a struct or an enum"));
        };
        if is_word(keyword, "union") {
            let message =
                format!("`{derived}` cannot be derived for a union: implement it by hand");
            return Err(Error::new(keyword.span(), message));
        }
        let (parameters, rest) = split_generics(rest);
        let (body, predicates) = split_body(rest);
        Ok(Definition { name, is_enum: is_word(keyword, "enum"), parameters, predicates, body })
    }

    pub fn variants(&self) -> Vec<Variant> {
        if !self.is_enum {
            return vec![Variant::new(code("Self"), self.name, self.body)];
        }
        let body = self.body.and_then(|body| as_group(body, Delimiter::Brace));
        let tokens = body.map(|body| flatten(body.stream())).unwrap_or_default();
        let variant = |(attributes, tokens): (&[TokenTree], &[TokenTree])| {
            let path = TokenStream::from_iter([code("Self::"), stream(&tokens[..1])]);
            Variant {
                attributes: attributes.to_vec(),
                ..Variant::new(path, &tokens[0], tokens.get(1))
            }
        };
        split_variants(&tokens).into_iter().map(variant).collect()
    }

    /// An expression for each variant in turn, or none if there is no variant.
    pub fn any_value(&self, field: impl Fn(&Field) -> TokenStream) -> Option<TokenStream> {
        let variants = self.variants();
        let last = variants.len().checked_sub(1)?;
        if !self.is_enum {
            return Some(variants[0].construct(&field));
        }
        let mut arms = Vec::new();
        for (index, variant) in variants.iter().enumerate() {
            let pattern = if index == last { "_".to_owned() } else { index.to_string() };
            arms.extend([code(&format!("{pattern} =>")), variant.construct(&field), code(",")]);
        }
        let choice = code(&format!("match ::membound::__private::variant({last})"));
        Some(TokenStream::from_iter([choice, group(Delimiter::Brace, arms)]))
    }

    /// Implements a trait of one method, where each type parameter meets `bound`. `head` ends with its signature.
    pub fn implement(
        &self,
        implemented: &str,
        bound: &str,
        head: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let generics = Generics::new(self.parameters, bound);
        TokenStream::from_iter([
            code("#[automatically_derived] impl<"),
            generics.declarations,
            code(&format!("> {implemented} for")),
            self.name.clone().into(),
            code("<"),
            generics.arguments,
            code("> where"),
            generics.bounds,
            stream(self.predicates),
            group(Delimiter::Brace, [head, group(Delimiter::Brace, [body])]),
        ])
    }
}

impl Variant {
    fn new(path: TokenStream, name: &TokenTree, fields: Option<&TokenTree>) -> Variant {
        let (name, attributes) = (name.clone(), Vec::new());
        let mut variant = Variant { name, path, attributes, delimiter: None, fields: Vec::new() };
        if let Some(TokenTree::Group(fields)) = fields {
            let is_named = fields.delimiter() == Delimiter::Brace;
            let field = |tokens: &[TokenTree]| Field {
                name: after_modifiers(tokens).first().filter(|_| is_named).cloned(),
                tokens: tokens.to_vec(),
            };
            variant.delimiter = Some(fields.delimiter());
            variant.fields = split_list(&flatten(fields.stream())).into_iter().map(field).collect();
        }
        variant
    }

    /// Makes the fields in the order of their declaration.
    ///
    /// It first states its shape, by which a report prints it: `Quit`, `Move()` or `Resize{width,to}`.
    fn construct(&self, make: &impl Fn(&Field) -> TokenStream) -> TokenStream {
        let mut shape = self.name.to_string();
        let mut value = self.path.clone();
        if let Some(delimiter) = self.delimiter {
            let mut names = Vec::new();
            let mut values = Vec::new();
            for field in &self.fields {
                if let Some(name) = &field.name {
                    names.push(name.to_string());
                    values.extend([name.clone().into(), code(":")]);
                }
                values.extend([make(field), code(",")]);
            }
            shape += &match delimiter {
                Delimiter::Brace => format!("{{{}}}", names.join(",")),
                _ => "()".to_owned(),
            };
            value.extend([group(delimiter, values)]);
        }
        let (text, len) = (Literal::string(&shape), shape.len());
        let note =
            format!("::membound::__private::membound_shape(const {{ {text}.as_ptr() }}, {len});");
        group(Delimiter::Brace, [code(&note), value])
    }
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
    fn new(parameters: &[TokenTree], bound: &str) -> Generics {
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
                    generics.bounds.extend([stream(name), code(&format!(": {bound},"))]);
                    name
                }
            };
            generics.arguments.extend([stream(name), code(",")]);
        }
        generics
    }
}

/// The attributes and the rest of each variant. In a discriminant `<` is an operator unless it follows `::`.
fn split_variants(mut tokens: &[TokenTree]) -> Vec<(&[TokenTree], &[TokenTree])> {
    let mut variants = Vec::new();
    while let variant @ [_, ..] = after_modifiers(tokens) {
        let mut end = 1;
        while end < variant.len() && !is_punct(&variant[end], ',') {
            if is_punct(&variant[end], '<') && is_punct(&variant[end - 1], ':') {
                end += find_outside_angles(&variant[end + 1..], '>').unwrap_or(0);
            }
            end += 1;
        }
        variants.push((&tokens[..tokens.len() - variant.len()], &variant[..end]));
        tokens = variant.get(end + 1..).unwrap_or_default();
    }
    variants
}
