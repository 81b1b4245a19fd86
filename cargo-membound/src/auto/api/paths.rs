//! The paths by which another crate names items.

use std::collections::{BTreeMap, VecDeque};

use serde_json::Value;

/// Those whose modules are not the second segments of the paths that define them.
const DEEP_IN_STD: [&str; 3] = ["sync::atomic", "collections::hash_map", "os::fd"];

const PRELUDE: &str = "Vec String Box Option Result Clone Default From Into Iterator IntoIterator \
    Extend FromIterator PartialEq PartialOrd Ord AsRef AsMut DoubleEndedIterator ExactSizeIterator";

/// rustdoc's output, with the shortest public path of each of the crate's items.
pub struct Document<'a> {
    json: &'a Value,
    public: BTreeMap<u64, String>,
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The name and the contents of an enum's variant.
pub fn variant(value: &Value) -> (&str, &Value) {
    let only = value.as_object().and_then(|object| object.iter().next());
    only.map_or((text(value), &Value::Null), |(name, contents)| (name, contents))
}

/// As source.
pub fn identifier(name: &str) -> String {
    const KEYWORDS: &str = "as async await box break const continue do dyn else enum extern final fn \
        for if impl in let loop macro match mod move mut override priv pub ref return static struct \
        trait try type typeof unsafe use virtual where while yield";
    if KEYWORDS.split(' ').any(|it| it == name) { format!("r#{name}") } else { name.to_owned() }
}

impl<'a> Document<'a> {
    pub fn new(json: &'a Value) -> Document<'a> {
        let mut document = Document { json, public: BTreeMap::new() };
        let root = &json["root"];
        let mut modules = VecDeque::from([(root, text(&document.item(root)["name"]).to_owned())]);
        let mut seen = Vec::new();
        while let Some((module, path)) = modules.pop_front() {
            if seen.contains(&module) {
                continue;
            }
            seen.push(module);
            for id in list(&document.item(module)["inner"]["module"]["items"]) {
                let (item, import) = (document.item(id), &document.item(id)["inner"]["use"]);
                let (id, name) = if import.is_null() {
                    (id, &item["name"])
                } else {
                    (&import["id"], &import["name"])
                };
                let inner = format!("{path}::{}", identifier(text(name)));
                match (variant(&document.item(id)["inner"]).0, id.as_u64()) {
                    ("module", _) if import["is_glob"] == true => {
                        modules.push_front((id, path.clone()))
                    }
                    ("module", _) => modules.push_back((id, inner)),
                    (_, Some(id)) if import["is_glob"] != true && name != "_" => {
                        document.public.entry(id).or_insert(inner);
                    }
                    _ => {}
                }
            }
        }
        document
    }

    /// Null unless it is the crate's own.
    pub fn item(&self, id: &Value) -> &'a Value {
        &self.json["index"][id.to_string()]
    }

    /// In the order of their numbers, which follows the source.
    pub fn items(&self) -> Vec<&'a Value> {
        let all = self.json["index"].as_object().into_iter().flat_map(|index| index.values());
        let mut own: Vec<&Value> = all.filter(|item| item["crate_id"] == 0).collect();
        own.sort_by_key(|item| item["id"].as_u64());
        own
    }

    /// Absent for what is private, or belongs to a crate that the harnesses do not depend on.
    pub fn path(&self, id: &Value) -> Option<String> {
        let segments: Vec<&str> =
            list(&self.json["paths"][id.to_string()]["path"]).iter().map(text).collect();
        match segments[..] {
            ["core" | "alloc" | "std", .., name]
                if PRELUDE.split_whitespace().any(|it| it == name)
                    && segments[1] != "io"
                    && segments[1] != "fmt" =>
            {
                Some(name.to_owned())
            }
            ["core" | "alloc" | "std", module, .., name] => {
                let inner = segments[1..].join("::");
                let deep = DEEP_IN_STD.into_iter().find(|it| inner.starts_with(it));
                Some(format!("std::{}::{name}", deep.unwrap_or(module)))
            }
            _ => self.public.get(&id.as_u64()?).cloned(),
        }
    }
}
