//! Finding cvc5, and fetching the cvc5 team's wheel when the machine has none.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use crate::build::{Network, cache};
use crate::digest::sha256;
use crate::shell::Shell;
use crate::subprocess;

const REQUIREMENT: &str = "cvc5==1.4.2";

/// The wheels for CPython 3.11. The library inside needs no Python, so any pip can fetch them.
const WHEEL_HASHES: [&str; 2] = [
    "fad09688fd0ee6ef6e8ce81fbf7e2ebaab466bd1b4bd6fefe0dd24ca772d089f", // Linux, x86-64
    "900375f5cd4771a7276f1e9f2fcd06899fae5a959e5abfba5d7c5b804f9da597", // Linux, AArch64
];

/// The same wheels' folders of libraries, as [`cache::digest`] gives them.
const LIBRARY_DIGESTS: [&str; 2] = [
    "fff769774a004c7dedb8f9a37cfcf64dc20b8b47609a2169705301f804e9370d",
    "37d03fa5b26ee0589c1b6e22be6f797e99f260b0cc6c7b648235444f1e49efc4",
];

/// The wheel's folder of shared libraries.
const LIBRARIES: &str = "cvc5.libs";

const BY_HAND: &str = "or set MEMBOUND_CVC5 to the path of a cvc5 1.4 shared library";

pub struct Solver {
    pub version: String,
    /// Absent when cvc5 is linked in.
    pub library: Option<PathBuf>,
}

/// Does not load the copy that membound fetched: most runs never need it, and that takes 10 ms.
pub fn for_checking(network: Network, shell: &Shell) -> Result<Solver> {
    match membound_solver::installed_library().filter(|_| !membound_solver::LINKED) {
        Some(library) if own_folder(&library).is_some_and(is_undamaged) => {
            Ok(Solver { version: membound_solver::RELEASE.to_owned(), library: Some(library) })
        }
        _ => find_or_fetch(network, shell),
    }
}

/// The folder that holds the library, if that is in the user's cache.
fn own_folder(library: &Path) -> Option<&Path> {
    library
        .parent()
        .filter(|folder| folder.parent() == membound_solver::cache_directory().as_deref())
}

/// Loading a truncated library would end the process with a signal.
fn is_undamaged(folder: &Path) -> bool {
    cache::is_intact(folder) || cache::adopt(folder, &LIBRARY_DIGESTS)
}

/// A solver that is known to load.
pub fn find_or_fetch(network: Network, shell: &Shell) -> Result<Solver> {
    let library = if membound_solver::LINKED { None } else { Some(library(network, shell)?) };
    let version = membound_solver::probe(library.as_deref()).map_err(|problem| {
        anyhow!(
            "the solver cannot be used: {problem}\n\
             help: remove that library or unset MEMBOUND_CVC5, then run `cargo membound setup`"
        )
    })?;
    Ok(Solver { version, library })
}

fn library(network: Network, shell: &Shell) -> Result<PathBuf> {
    let state = match membound_solver::installed_library() {
        Some(library) => match own_folder(&library).filter(|folder| !is_undamaged(folder)) {
            Some(folder) => format!("the solver cvc5 in {} is damaged", folder.display()),
            None => return Ok(library),
        },
        None => "the solver cvc5 is not installed".to_owned(),
    };
    ensure!(
        network == Network::Allowed,
        "{state}, and offline mode forbids fetching it\n\
         help: run `cargo membound setup` with a network, {BY_HAND}"
    );
    fetch(shell).map_err(|problem| {
        anyhow!(
            "{state}, and could not be fetched: {problem:#}\n\
             help: with Python's pip working (on Debian, `apt install python3-pip`), run \
             `cargo membound setup`, {BY_HAND}"
        )
    })
}

fn fetch(shell: &Shell) -> Result<PathBuf> {
    ensure!(cfg!(target_os = "linux"), "membound can fetch it on Linux only");
    let cache = membound_solver::cache_directory()
        .context("there is no cache directory, as neither XDG_CACHE_HOME nor HOME is set")?;
    let folder = cache::directory(&cache, LIBRARIES, |folder| {
        shell.status("Fetching", format_args!("the solver {REQUIREMENT} with pip (14 MB, once)"));
        let scratch = tempfile::tempdir_in(&cache)?;
        let wheel = download(scratch.path(), shell)?;
        let hash = sha256([fs::read(&wheel)?]);
        ensure!(WHEEL_HASHES.contains(&hash.as_str()), "the wheel's SHA-256 is unknown: {hash}");
        unpack_libraries(&wheel, folder)
    })?;
    let library = membound_solver::installed_library();
    library.with_context(|| format!("{} holds no cvc5 library", folder.display()))
}

fn download(directory: &Path, shell: &Shell) -> Result<PathBuf> {
    let pip = |words: &[&str]| {
        let mut command = subprocess::command(words[0]);
        command.args(&words[1..]);
        command
    };
    let spellings: [&[&str]; 3] = [&["python3", "-m", "pip"], &["pip3"], &["pip"]];
    let works = |words: &&[&str]| subprocess::output(pip(words).arg("--version")).is_ok();
    let mut command = pip(spellings.into_iter().find(works).context("pip was not found")?);
    command.args(["download", "--quiet", "--disable-pip-version-check", "--no-input", "--no-deps"]);
    command.args(["--only-binary", ":all:", "--python-version", "3.11", REQUIREMENT]);
    // Nothing is installed, so the user's rule against installing outside one does not apply.
    command.env("PIP_REQUIRE_VIRTUALENV", "false").env("PIP_REQUIRE_VENV", "false");
    command.arg("--dest").arg(directory);
    shell.running(&command);
    subprocess::output(&mut command)?;
    let files = fs::read_dir(directory)?.flatten();
    let mut paths = files.map(|file| file.path());
    paths.find(|path| path.extension().is_some_and(|e| e == "whl")).context("pip left no wheel")
}

fn unpack_libraries(wheel: &Path, directory: &Path) -> Result<()> {
    let mut archive = zip::ZipArchive::new(File::open(wheel)?)?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let Some(path) = entry.enclosed_name().filter(|_| entry.is_file()) else { continue };
        if let Some(name) = path.file_name().filter(|_| path.starts_with(LIBRARIES)) {
            let mut file = File::create(directory.join(name))?;
            io::copy(&mut entry, &mut file)?;
            file.sync_all()?;
        }
    }
    Ok(())
}
