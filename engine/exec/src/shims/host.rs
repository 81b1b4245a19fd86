//! What a test reads of the machine that it is checked on.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use membound_ir::Align;
use membound_ir::protocol::{Allocator, Host};
use membound_term::Cond;

use crate::access::Gate;
use crate::context::Step;
use crate::diagnosis::{Assumption, Gap};
use crate::memory::{Background, Object, Storage};
use crate::options::{Driver, TestProcess};
use crate::semantics::known_bytes;
use crate::value::Value;

const LARGEST_FILE: u64 = 1 << 28;

/// These describe the checker's own process, and std can do without them.
const OF_THE_PROCESS: [&str; 2] = ["/proc", "/sys"];

/// Gives a block that starts with a word for the length of the bytes after it, and ends with a NUL.
/// It is null if there is no such thing.
pub(super) fn read(gate: &mut Gate, what: Host, name: Value, len: Value) -> Step<Value> {
    let cx = gate.cx();
    let Driver::Test(process) = cx.options().driver.clone() else {
        return Err(
            cx.give_up(Gap::Described("files are read only under `cargo membound test`".into()))
        );
    };
    let name = known_bytes(cx, name, len).ok_or_else(|| cx.give_up(Gap::SymbolicPath))?;
    cx.ledger().assume(Assumption::Host);
    let found = look_up(what, &process, OsString::from_vec(name));
    let Some(bytes) = found.map_err(|why| cx.give_up(Gap::Described(why)))? else {
        return Ok(Value::int(0));
    };
    let (width, len) = (cx.pointer_width(), bytes.len() as u64);
    let word = u64::from(width / 8);
    let contents = Background::Bytes([vec![0; word as usize], bytes].concat().into());
    let block =
        Object::new(Value::int(word + len + 1), Storage::Heap(Allocator::System), contents.into());
    let block = gate.create(Cond::TRUE, Align::from_bytes(word), block)?;
    gate.store(block, 0, width, Align(0), Value::int(len))?;
    Ok(block)
}

fn environment(process: &TestProcess) -> BTreeMap<OsString, OsString> {
    let added = process.variables.iter().map(|(name, value)| (name.into(), value.into()));
    std::env::vars_os().chain(added).collect()
}

fn look_up(what: Host, process: &TestProcess, name: OsString) -> Result<Option<Vec<u8>>, String> {
    let path = process.directory.join(&name);
    let is_hidden = name.is_empty() || OF_THE_PROCESS.iter().any(|it| path.starts_with(it));
    Ok(match what {
        Host::Variable => environment(process).remove(&name).map(OsString::into_vec),
        Host::Environment => {
            let entry = |(name, value): (OsString, OsString)| {
                [name.into_vec(), vec![0], value.into_vec(), vec![0]].concat()
            };
            Some(environment(process).into_iter().flat_map(entry).collect())
        }
        Host::Directory if is_hidden || !path.is_dir() => None,
        Host::Directory => path.canonicalize().ok().map(|it| it.into_os_string().into_vec()),
        Host::File if is_hidden || !path.exists() || path.is_dir() => None,
        Host::File => {
            let problem =
                |why: &dyn std::fmt::Display| format!("reading {}: {why}", path.display());
            let metadata = path.metadata().map_err(|why| problem(&why))?;
            if !metadata.is_file() || metadata.len() > LARGEST_FILE {
                return Err(problem(&"only plain files of up to 256 MiB are read"));
            }
            Some(std::fs::read(&path).map_err(|why| problem(&why))?)
        }
    })
}
