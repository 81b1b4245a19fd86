//! A graph in the user's variable names.

use super::graph::*;
use crate::access::{Form, Word};

/// Such as `head -> node -> list -> null`. `names` has those of the roots.
pub(super) fn describe(graph: &Graph, names: &[Option<String>]) -> String {
    let named = || {
        names
            .iter()
            .zip(&graph.roots)
            .filter_map(|(name, root)| Some((name.as_deref()?, root.node()?)))
    };
    let name_of = |node: usize| named().find(|it| it.1 == node).map(|it| it.0);
    let mut seen = Vec::new();
    let parts = named().map(|(name, node)| match name_of(node) {
        Some(first) if first != name => format!("{name} == {first}"),
        _ => format!("{name} -> {}", chain(graph, node, &name_of, &mut seen)),
    });
    parts.collect::<Vec<_>>().join(" && ")
}

fn chain<'n>(
    graph: &Graph,
    node: usize,
    name_of: &impl Fn(usize) -> Option<&'n str>,
    seen: &mut Vec<usize>,
) -> String {
    seen.push(node);
    let (word, items) = match (&graph.nodes[node].body, graph.nodes[node].place) {
        (Body::Segment(segment), _) => (kind(&segment.form), Vec::from_iter(segment.hole)),
        (Body::Buffer { .. }, _) => ("buffer".to_owned(), Vec::new()),
        (Body::Row(Owners { form, .. }), _) => (
            form.as_deref().map_or_else(String::new, kind).replacen("node", "buffer", 1),
            Vec::new(),
        ),
        (_, Place::Heap(..)) => ("node".to_owned(), graph.nodes[node].items()),
        (_, Place::Pool(_)) => ("any_node".to_owned(), Vec::new()),
        _ => ("variable".to_owned(), graph.nodes[node].items()),
    };
    let mut next = Vec::new();
    for item in items {
        next.extend(match (item, item.node()) {
            (Item::Pointer(Target::Dead, ..), _) => Some("freed".to_owned()),
            (Item::Pointer(Target::Last(_), ..), _) | (_, None) => None,
            (_, Some(to)) if name_of(to).is_some() || seen.contains(&to) => {
                name_of(to).map(str::to_owned)
            }
            (_, Some(to)) => Some(chain(graph, to, name_of, seen)),
        });
    }
    match &next[..] {
        [] => word,
        [only] => format!("{word} -> {only}"),
        several => format!("{word} -> ({})", several.join(", ")),
    }
}

fn kind(form: &Form) -> String {
    let name = match (form.links().count(), form.back()) {
        (0, _) => "node",
        (1, None) => "list",
        (1, Some(_)) => "double_list",
        _ => "tree",
    };
    let owned = form.words().iter().filter_map(|word| {
        if let Word::Owned { form, .. } = word { Some(kind(form)) } else { None }
    });
    let owned: Vec<String> = owned.collect();
    if owned.is_empty() { name.to_owned() } else { format!("{name}[{}]", owned.join(", ")) }
}
