//! The variables that `cargo test` sets for the tests of a package.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use cargo_metadata::semver::Version;
use cargo_metadata::{Artifact, BuildScript};
use serde_json::Value;

use super::cargo::{Cargo, cargo_command};
use crate::cli::CargoArgs;
use crate::subprocess;

pub type Variables = BTreeMap<String, String>;

/// The fields of a manifest that are each given as they are, and as empty if they are missing.
const FIELDS: [&str; 9] = [
    "name",
    "version",
    "description",
    "homepage",
    "repository",
    "license",
    "license_file",
    "readme",
    "rust_version",
];

/// `scripts` are the runs of build scripts for the target.
pub fn of_tests(cargo: &Cargo, artifact: &Artifact, scripts: &[BuildScript]) -> Result<Variables> {
    let mut variables = Variables::new();
    for (name, configured) in &cargo.config.env {
        if configured.force || std::env::var_os(name).is_none() {
            variables.insert(name.clone(), configured.value.to_string_lossy().into_owned());
        }
    }
    for script in scripts.iter().filter(|it| it.package_id == artifact.package_id) {
        variables.insert("OUT_DIR".to_owned(), script.out_dir.to_string());
        variables.extend(script.env.iter().cloned());
    }
    let manifest = &artifact.manifest_path;
    variables.insert("CARGO_MANIFEST_PATH".to_owned(), manifest.to_string());
    variables.extend(manifest.parent().map(|it| ("CARGO_MANIFEST_DIR".to_owned(), it.to_string())));
    let fields = fields(&package(cargo, artifact)?)?.into_iter();
    variables
        .extend(fields.map(|(name, text)| (format!("CARGO_PKG_{}", name.to_uppercase()), text)));
    Ok(variables)
}

/// The workspace's metadata has only its members, and spells `rust-version` in its own way.
fn package(cargo: &Cargo, artifact: &Artifact) -> Result<Value> {
    let manifest_path = Some(artifact.manifest_path.clone().into());
    let mut command = cargo_command("metadata", &CargoArgs { manifest_path, ..cargo.args.clone() });
    let listing = subprocess::output(command.args(["--no-deps", "--format-version=1"]))?;
    let metadata: Value = serde_json::from_str(&listing)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let found = packages.find(|it| it["manifest_path"] == artifact.manifest_path.as_str());
    found.cloned().with_context(|| format!("cargo does not describe {}", artifact.manifest_path))
}

fn fields(package: &Value) -> Result<Vec<(&'static str, String)>> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let version = Version::parse(&text(&package["version"]))?;
    let authors: Vec<_> = package["authors"].as_array().into_iter().flatten().map(text).collect();
    let mut fields = vec![
        ("authors", authors.join(":")),
        ("version_major", version.major.to_string()),
        ("version_minor", version.minor.to_string()),
        ("version_patch", version.patch.to_string()),
        ("version_pre", version.pre.to_string()),
    ];
    fields.extend(FIELDS.map(|name| (name, text(&package[name]))));
    Ok(fields)
}
