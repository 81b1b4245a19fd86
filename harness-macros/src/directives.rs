//! The attributes of a harness that name other functions. Besides its record, each puts a call at
//! the start of the body, where the checker finds the functions' addresses.

use proc_macro::{Delimiter, Literal, Span, TokenStream, TokenTree};

use crate::function::Function;
use crate::harness::{self, Attribute};
use crate::tokens::*;

pub fn stub(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let tokens = flatten(arguments);
    let statement = match split_list(&tokens)[..] {
        [real @ [_, ..], fake @ [_, ..]] => {
            Ok(call("__stub", [stream(real), code(","), stream(fake)]))
        }
        _ => Err(Error::new(
            Span::call_site(),
            "`stub` needs a function and its replacement, as in `stub(read_clock, any_time)`",
        )),
    };
    annotate("stub", statement, item)
}

/// `name` is `proof_for_contract` or `stub_verified`.
pub fn contract(name: &str, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let tokens = flatten(arguments);
    let with = |function: &str, argument: TokenStream| {
        Ok(call("__directive", [code(function), group(Delimiter::Parenthesis, [argument])]))
    };
    let by_path = format!("{name}_at_path");
    let statement = match split_list(&tokens)[..] {
        [text @ [TokenTree::Literal(_)]] => with(&by_path, stream(text)),
        // No address stands for every instance.
        [path] if path.iter().any(|token| is_word(token, "_")) => {
            with(&by_path, TokenTree::from(Literal::string(&stream(path).to_string())).into())
        }
        [path @ [_, ..]] => with(name, [stream(path), code("as *const ()")].into_iter().collect()),
        _ => Err(Error::new(
            Span::call_site(),
            format!("`{name}` needs one function, as in `{name}(Stack::push)`"),
        )),
    };
    annotate(name, statement, item)
}

fn call(name: &str, arguments: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let parts = [code(&format!("::membound::{name}!")), group(Delimiter::Brace, arguments)];
    parts.into_iter().chain([code(";")]).collect()
}

fn annotate(name: &str, statement: Result<TokenStream>, item: TokenStream) -> TokenStream {
    let (statement, attribute) = match statement {
        Ok(statement) => (statement, Attribute::bare(name, TokenStream::new())),
        Err(error) => (TokenStream::new(), Err(error)),
    };
    let item = Function::parse(item.clone()).map_or(item, |function| {
        function.with_statements(TokenStream::from_iter([statement, function.body()]))
    });
    harness::annotate(attribute, item)
}
