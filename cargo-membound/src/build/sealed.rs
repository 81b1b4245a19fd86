//! Small files that are read whole and undamaged, or not at all.

use std::io::Write;
use std::path::Path;
use std::{fs, io};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::sha256;

/// None unless the file is as [`write`] left it: a line with a checksum, and then JSON.
pub fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let text = fs::read_to_string(path).ok()?;
    let (checksum, body) = text.split_once('\n')?;
    (checksum == sha256([body])).then(|| serde_json::from_str(body).ok())?
}

/// The file appears whole or not at all, so runs at the same time do not disturb each other.
pub fn write(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_string(value)?;
    let directory = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(directory)?;
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    write!(file, "{}\n{body}", sha256([&body]))?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
