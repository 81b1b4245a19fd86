//! From the native libraries that a crate links to the bitcode captured for their objects.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use membound_ir::Origin;
use object::read::archive::ArchiveFile;
use serde::{Deserialize, Serialize};

use super::capture::{BITCODE, FAILURE, STORE};
use super::clang::has_extension;
use super::{Module, unreadable};

/// The models stand for these, as far as anything does.
const SYSTEM_LIBRARIES: [&str; 9] =
    ["c", "m", "dl", "rt", "pthread", "util", "gcc_s", "stdc++", "c++"];

/// What a crate's build script told rustc to link.
#[derive(Default, Serialize, Deserialize)]
pub struct Directives {
    /// The values of `-l`, each `[KIND[:MODIFIERS]=]NAME[:RENAME]`.
    pub libraries: Vec<String>,
    /// The values of `-L`, each `[KIND=]PATH`.
    pub search: Vec<String>,
    pub link_arguments: Vec<String>,
    /// The build script's `OUT_DIR`.
    pub out: Option<PathBuf>,
}

/// The native code of a unit.
#[derive(Default)]
pub struct NativeCode {
    modules: Vec<Module>,
    /// What was built here and has no bitcode, each with the reason if one is known.
    pub uncaptured: Vec<String>,
    /// The libraries that no build script compiled.
    pub prebuilt: Vec<String>,
}

impl NativeCode {
    pub fn add(&mut self, directives: &Directives) -> Result<()> {
        let Some(out) = &directives.out else { return Ok(()) };
        let search = directives.search.iter().filter_map(|entry| match entry.split_once('=') {
            Some(("native" | "all", path)) => Some(Path::new(path)),
            Some(("dependency" | "crate" | "framework", _)) => None,
            _ => Some(Path::new(entry)),
        });
        let search: Vec<_> = search.collect();
        for library in &directives.libraries {
            let (name, file) = names(library);
            let found = search.iter().map(|place| place.join(&file)).find(|path| path.is_file());
            match found {
                // `cargo membound fuzz` stands for libFuzzer.
                _ if name == "fuzzer" => {}
                Some(archive) => {
                    let known = self.modules.len();
                    self.add_archive(&archive, out)?;
                    let is_optional = !library.contains("+whole-archive");
                    self.modules[known..].iter_mut().for_each(|it| it.is_optional = is_optional);
                }
                None if SYSTEM_LIBRARIES.contains(&name) => {}
                None => self.prebuilt.push(format!("`{name}`")),
            }
        }
        if directives.libraries.is_empty() {
            // Then a `#[link]` attribute names the library.
            let own = search.iter().filter(|directory| directory.starts_with(out));
            let entries = own.filter_map(|directory| directory.read_dir().ok()).flatten().flatten();
            let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
            files.sort();
            for file in files.iter().filter(|file| has_extension(file, &["a"])) {
                self.add_archive(file, out)?;
            }
        }
        for path in directives.link_arguments.iter().map(Path::new).filter(|path| path.is_file()) {
            if has_extension(path, &["a"]) {
                self.add_archive(path, out)?;
            } else if has_extension(path, &["o"]) {
                let object = fs::read(path).with_context(|| unreadable(path))?;
                self.add_object(&object, &file_name(path), &out.join(STORE))?;
            }
        }
        Ok(())
    }

    /// Code without bitcode may refer to any object.
    pub fn into_modules(self) -> impl Iterator<Item = Module> {
        let is_all_known = self.uncaptured.is_empty() && self.prebuilt.is_empty();
        let settle = move |it: Module| Module { is_optional: it.is_optional && is_all_known, ..it };
        self.modules.into_iter().map(settle)
    }

    fn add_archive(&mut self, path: &Path, out: &Path) -> Result<()> {
        // It may be the work of another package's build script.
        let mut stores = path.ancestors().map(|directory| directory.join(STORE));
        let Some(store) = stores.find(|store| store.is_dir()) else {
            let list =
                if path.starts_with(out) { &mut self.uncaptured } else { &mut self.prebuilt };
            list.push(file_name(path));
            return Ok(());
        };
        let bytes = fs::read(path).with_context(|| unreadable(path))?;
        for member in ArchiveFile::parse(&*bytes).with_context(|| unreadable(path))?.members() {
            let member = member.with_context(|| unreadable(path))?;
            let name = String::from_utf8_lossy(member.name());
            let label = format!("{name} in {}", file_name(path));
            if member.is_thin() {
                let object = path.with_file_name(&*name);
                let object = fs::read(&object).with_context(|| unreadable(&object))?;
                self.add_object(&object, &label, &store)?;
            } else {
                let object = member.data(&*bytes).with_context(|| unreadable(path))?;
                self.add_object(object, &label, &store)?;
            }
        }
        Ok(())
    }

    fn add_object(&mut self, object: &[u8], label: &str, store: &Path) -> Result<()> {
        let name = store.join(super::sha256([object]));
        let bitcode = name.with_extension(BITCODE);
        if !bitcode.is_file() {
            self.uncaptured.push(match fs::read_to_string(name.with_extension(FAILURE)) {
                Ok(why) => format!("{label} ({why})"),
                Err(_) => label.to_owned(),
            });
        } else if self.modules.iter().all(|module| module.path != bitcode) {
            self.modules.push(Module::new(bitcode, Origin::User)?);
        }
        Ok(())
    }

    /// For a harness that calls what has no body. `remedy` is how to get clang, if it is missing.
    pub fn advice(&self, remedy: Option<&str>) -> Option<String> {
        let mut advice = Vec::new();
        if !self.uncaptured.is_empty() {
            let what = listed(&self.uncaptured);
            advice.push(match remedy {
                Some(remedy) => format!("following calls into {what} needs clang: {remedy}"),
                None => format!(
                    "there is no bitcode for {what}, as only C and C++ that go through $CC and \
                     $CXX are captured"
                ),
            });
        }
        if !self.prebuilt.is_empty() {
            advice.push(format!(
                "no build script compiled {} into a static library, which a `-sys` crate's \
                 `static`, `vendored` or `bundled` feature would do",
                listed(&self.prebuilt)
            ));
        }
        (!advice.is_empty()).then(|| advice.join("; "))
    }
}

/// The library that a value of `-l` names, and the file of its archive.
fn names(value: &str) -> (&str, String) {
    let (kind, names) = value.split_once('=').unwrap_or(("", value));
    let name = names.rsplit(':').next().unwrap_or(names);
    (name, if kind.contains("+verbatim") { name.to_owned() } else { format!("lib{name}.a") })
}

fn listed(items: &[String]) -> String {
    const SHOWN: usize = 3;
    match items.split_at_checked(SHOWN) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => items.join(", "),
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_of_libraries() {
        for (value, name, file) in [
            ("z", "z", "libz.a"),
            ("static=z", "z", "libz.a"),
            ("static:+whole-archive,-bundle=old:z", "z", "libz.a"),
            ("static:+verbatim=z.lib", "z.lib", "z.lib"),
        ] {
            assert_eq!(super::names(value), (name, file.to_owned()));
        }
    }
}
