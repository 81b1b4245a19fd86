//! Which kinds of fault are allowed at the instruction at hand.

use std::path::Path;

use membound_ir::{Function, Location, Origin};

use super::{Context, Purpose};
use crate::options::Package;
use crate::outcome::FindingKind;
use crate::thread::{OWN_SOURCES, Owner};

impl Context<'_> {
    #[inline]
    pub fn allows(&self, kind: FindingKind) -> bool {
        self.allows_everywhere(kind)
            || !self.options().packages.is_empty() && self.package_allows(kind)
    }

    #[inline]
    pub fn allows_everywhere(&self, kind: FindingKind) -> bool {
        self.options().allowed.contains(&kind)
            || matches!(&self.purpose, Purpose::Replay(kinds) if kinds.contains(&kind))
    }

    pub fn allows_anywhere(&self, kind: FindingKind) -> bool {
        self.allows_everywhere(kind)
            || self.options().packages.iter().any(|it| it.allowed.contains(&kind))
    }

    #[cold]
    pub fn package_allows(&self, kind: FindingKind) -> bool {
        self.package().is_some_and(|index| self.options().packages[index].allowed.contains(&kind))
    }

    /// The one whose code is running, or has called the library code that is. None if it has nothing allowed.
    pub fn package(&self) -> Option<usize> {
        if self.options().packages.is_empty() {
            return None;
        }
        let mut owners = self
            .thread
            .callers()
            .map(|code| code.owner(|| self.owner_of(code.origin(), code.function())));
        match owners.find(|&owner| owner != Owner::Caller)? {
            Owner::Package(index) => Some(index),
            Owner::Caller | Owner::Other => None,
        }
    }

    pub fn owner_of(&self, origin: Origin, function: &Function) -> Owner {
        if origin != Origin::User {
            return Owner::Caller;
        }
        let Some(owner) = self.owner_at(function.location) else { return Owner::Other };
        // A package's macro can define a function whose body another package has written.
        let is_foreign = |&location: &Location| {
            self.owner_at(location).is_some_and(|it| it != owner && it != Owner::Caller)
        };
        match owner {
            Owner::Package(_) if function.locations.iter().any(is_foreign) => Owner::Other,
            _ => owner,
        }
    }

    fn owner_at(&self, location: Location) -> Option<Owner> {
        let place = self.program().frames(location).pop()?;
        if place.is_std || place.file.starts_with(OWN_SOURCES) {
            return Some(Owner::Caller);
        }
        let mut file = std::path::PathBuf::new();
        for part in Path::new(&place.file) {
            if part == ".." {
                file.pop();
            } else {
                file.push(part);
            }
        }
        let packages = &self.options().packages;
        let holder = |directory: &Path| {
            packages
                .iter()
                .position(|it: &Package| it.directories.iter().any(|own| own == directory))
        };
        let nearest = file.ancestors().find_map(holder);
        let allowed = nearest.filter(|&index| !packages[index].allowed.is_empty());
        Some(allowed.map_or(Owner::Other, Owner::Package))
    }
}
