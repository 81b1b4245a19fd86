//! Which source files are std's. A folder of the user's may have any name, so the answer comes
//! from where this toolchain puts a function of `core` that the models point to.

use std::path::{Component, Path, PathBuf};

use crate::ffi::{Metadata, Session, Value};
use crate::sources::STD_CRATES;

/// The static of the models that points to a function of `core`.
pub(crate) const ANCHOR: &str = "membound.std_anchor";

/// Where rustc's own build puts the published crates that std depends on.
const DEPENDENCIES: &str = "/rust/deps/";

#[derive(Default)]
pub(crate) struct StdFiles {
    /// The directory that holds `library`. Absent for a program without models.
    root: Option<PathBuf>,
}

/// A file that debug information names.
#[derive(Default)]
pub(crate) struct SourceFile {
    pub path: String,
    pub is_std: bool,
}

impl StdFiles {
    pub fn around(anchor: Value, session: &Session) -> Option<StdFiles> {
        let function = anchor.initializer().filter(|function| function.is_function())?;
        session.materialize(function).ok()?;
        let path = path_of(function.subprogram()?)?;
        let library = path.ancestors().find(|directory| directory.ends_with("library"))?;
        Some(StdFiles { root: Some(library.parent()?.to_owned()) })
    }

    /// The file that holds a scope. One of std's is named as rustup's toolchains name it.
    pub fn file_of(&self, scope: Metadata) -> SourceFile {
        let path = path_of(scope).unwrap_or_default();
        let below_root = self.root.as_ref().and_then(|root| {
            let rest = path.strip_prefix(root).ok().filter(|rest| rest.starts_with("library"))?;
            Some(Path::new("/rustc").join(root.file_name()?).join(rest))
        });
        SourceFile {
            is_std: below_root.is_some() || is_dependency_of_std(&path),
            path: below_root.unwrap_or(path).to_string_lossy().into_owned(),
        }
    }
}

fn path_of(scope: Metadata) -> Option<PathBuf> {
    let file = scope.file()?;
    Some(Path::new(&*file.directory()).join(&*file.file_name()))
}

/// Those are in folders such as `hashbrown-0.16.1`.
fn is_dependency_of_std(path: &Path) -> bool {
    let folder = path.strip_prefix(DEPENDENCIES).ok().and_then(|rest| rest.components().next());
    let Some(Component::Normal(folder)) = folder else { return false };
    folder.to_string_lossy().rsplit_once('-').is_some_and(|(name, version)| {
        STD_CRATES.contains(&&*name.replace('-', "_")) && version.starts_with(char::is_numeric)
    })
}
