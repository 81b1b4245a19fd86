//! From files named on the command line to bitcode, without cargo.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use membound_exec::Borrows;
use membound_ir::Origin;

use super::Network;
use super::clang::{self, Clang};
use super::flags::{self, Semantics};
use super::injected::{self, Injected};
use super::mir::Dump;
use super::toolchain::Toolchain;
use super::wrapper::user_bootstraps;
use super::{Build, Module, Unit, cache, kani};
use crate::cli::SourceArgs;
use crate::settings;
use crate::shell::Shell;

/// Reads bitcode that may be damaged, which only another process can do safely.
pub trait Inspector: Sized {
    fn launch(toolchain: &Toolchain, shell: &Shell) -> Result<Self>;

    /// Reads all of the modules, and returns their target.
    fn inspect(&mut self, modules: &[Module]) -> Result<membound_ir::Target>;

    /// A name that two of the modules define, with their indices.
    fn clash(&mut self, modules: &[Module]) -> Result<Option<(String, [usize; 2])>>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    /// Or C++.
    C,
    Llvm,
    Rust,
}

fn language_of(path: &Path) -> Result<Language> {
    let metadata = File::open(path).and_then(|file| file.metadata());
    let metadata = metadata.with_context(|| format!("could not read {}", path.display()))?;
    ensure!(metadata.is_file(), "{} is not a file", path.display());
    ensure!(metadata.len() > 0, "{} is empty", path.display());
    Ok(match path.extension().and_then(|extension| extension.to_str()) {
        _ if clang::is_source(path) => Language::C,
        Some("ll" | "bc") => Language::Llvm,
        Some("rs") => Language::Rust,
        _ => bail!("{} is not a .c, .cpp, .ll, .bc or .rs file", path.display()),
    })
}

/// Whether the files have harnesses to discover, not just functions to enter.
pub fn have_harnesses(args: &SourceArgs) -> bool {
    args.paths.iter().any(|path| path.extension().is_some_and(|extension| extension == "rs"))
}

/// One unit for each Rust file, or else one in all. The bitcode goes into `scratch`.
pub fn build<I: Inspector>(
    args: &SourceArgs,
    borrows: Option<Borrows>,
    scratch: &Path,
    shell: &Shell,
) -> Result<Build> {
    let languages = args.paths.iter().map(|path| language_of(path)).collect::<Result<Vec<_>>>()?;
    let of = |wanted| {
        let files = args.paths.iter().zip(&languages);
        files.filter(move |&(_, &language)| language == wanted).map(|(path, _)| &**path)
    };
    let cache = cache::for_user().unwrap_or_else(|| scratch.to_owned());
    let host = Toolchain::remembered(None, &cache)?;
    let (toolchain, mut lacks_core) = match args.target.as_deref() {
        Some(target) if have_harnesses(args) || host.has_target(target) => {
            (Toolchain::remembered(Some(target), &cache)?, None)
        }
        Some(target) => (host, Some(format!("run `rustup target add {target}`"))),
        None => (host, None),
    };
    let compiler = Compiler { args, borrows, toolchain: &toolchain, cache: &cache, scratch, shell };

    let mut shared = compiler.c(of(Language::C).collect())?;
    let given = of(Language::Llvm).map(|path| Module::new(path.to_owned(), Origin::User));
    let given = given.collect::<Result<Vec<_>>>()?;
    if !given.is_empty() || shared.len() > 1 {
        let mut inspector = I::launch(&toolchain, shell)?;
        if !given.is_empty()
            && inspector.inspect(&given)? != Toolchain::HOST
            && args.target.is_none()
        {
            lacks_core = Some("name the module's Rust target with --target".to_owned());
        }
        shared.extend(given);
        if let Some((name, modules)) = inspector.clash(&shared)? {
            let paths: Vec<&Path> = of(Language::C).chain(of(Language::Llvm)).collect();
            let [first, second] = modules.map(|index| paths[index].display());
            bail!(
                "`{name}` is defined in both {first} and {second}\n\
                 help: leave out one of the files, or make one definition `static` or weak"
            );
        }
    }

    let root = std::env::current_dir().context("could not find the current directory")?;
    let kani = args.kani || settings::wants_kani(&root, [&*root])?;
    let mut units = Vec::new();
    if have_harnesses(args) {
        let mut injected = Injected::prepare(&toolchain, &cache, shell)?;
        if kani {
            injected.add_kani(&toolchain, &cache, shell)?;
        }
        shared.extend(super::support(&toolchain, &injected)?);
        for (index, path) in of(Language::Rust).enumerate() {
            let own = compiler.rust(path, index, &injected)?;
            units.push(Unit::of_files(path, [&[own], &shared[..]].concat(), &toolchain));
        }
    } else {
        if lacks_core.is_none() {
            shared.extend(compiler.models(&languages)?);
        }
        let advice = lacks_core.map(|remedy| {
            format!("the models of libc need the `core` library of the target: {remedy}")
        });
        units.push(Unit { advice, ..Unit::of_files(&args.paths[0], shared, &toolchain) });
    }
    units
        .iter_mut()
        .for_each(|unit| unit.c_files = of(Language::C).map(|path| root.join(path)).collect());
    Ok(Build {
        toolchain,
        root,
        directory: None,
        units,
        assumptions: Vec::new(),
        network: Network::unless(args.offline),
        kani,
    })
}

struct Compiler<'a> {
    args: &'a SourceArgs,
    borrows: Option<Borrows>,
    toolchain: &'a Toolchain,
    cache: &'a Path,
    scratch: &'a Path,
    shell: &'a Shell,
}

impl Compiler<'_> {
    fn c(&self, paths: Vec<&Path>) -> Result<Vec<Module>> {
        let Some(first) = paths.first() else { return Ok(Vec::new()) };
        let clang = Clang::find(self.args.clang.path.as_deref(), self.toolchain, self.cache)?;
        let clang = clang.with_context(|| {
            let help = clang::how_to_install(self.toolchain);
            format!("checking {} needs clang, and none was found\nhelp: {help}", first.display())
        })?;
        let compile = |(index, path): (usize, &Path)| {
            let output = self.scratch.join(format!("c-{index}.bc"));
            let mut command = clang.command(path);
            command.arg("-w").args(self.clang_flags()).arg(as_operand(path));
            clang.emit_bitcode(&mut command, &output);
            self.run(command, path)?;
            Module::new(output, Origin::User)
        };
        paths.into_iter().enumerate().map(compile).collect()
    }

    fn clang_flags(&self) -> Vec<OsString> {
        let mut flags: Vec<OsString> = Vec::new();
        if let Some(target) = &self.args.target {
            flags.push(clang::target_flag(target).into());
            if *target != self.toolchain.target {
                // Otherwise even <stdint.h> leads to the headers of this machine's libc.
                flags.push("-nostdlibinc".into());
            }
        }
        flags.extend(self.args.include.iter().flat_map(|path| ["-I".into(), path.into()]));
        flags.extend(self.args.define.iter().flat_map(|name| ["-D".into(), name.into()]));
        flags.extend(self.args.clang_args.iter().cloned());
        flags
    }

    fn semantics(&self) -> Semantics {
        if self.args.release { Semantics::Release } else { Semantics::Debug }
    }

    fn rust(&self, path: &Path, index: usize, injected: &Injected) -> Result<Module> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = if name.starts_with(char::is_numeric) { format!("_{name}") } else { name };
        let output = self.scratch.join(format!("{name}-rust{index}.bc"));
        let mut rustc = self.toolchain.rustc();
        rustc.arg(as_operand(path)).args(["--crate-name", &name, "--crate-type=lib"]);
        rustc.args(["--edition", &self.args.edition, "--target", &self.toolchain.target]);
        rustc.args(["--cap-lints=warn", "--allow=dead-code", "--out-dir"]).arg(self.scratch);
        // Two files may have one stem.
        rustc.arg(format!("-Cmetadata={index}"));
        let dump = Dump::request(&mut rustc, &output);
        rustc.arg(format!("-Cextra-filename=-rust{index}")).args(flags::for_user(
            self.semantics(),
            self.toolchain,
            self.borrows,
        ));
        let search = injected.search_directories();
        rustc.args(search.map(|directory| format!("-Ldependency={}", directory.display())));
        rustc.arg(format!("--extern=membound={}", injected.library_metadata().display()));
        if let Some(kani) = &injected.kani {
            rustc.env("RUSTC_BOOTSTRAP", &name).args(kani.flags());
            self.shell.running(&rustc);
            ensure!(
                kani::run_for_user(&mut rustc, &kani.lenient_std())?,
                "could not compile {}",
                path.display()
            );
        } else {
            if !self.toolchain.is_nightly() && !user_bootstraps(&name) {
                rustc.env("RUSTC_BOOTSTRAP", &name).arg("-Zallow-features=");
            }
            self.run(rustc, path)?;
        }
        dump.add_to_listing()?;
        Module::new(output, Origin::User)
    }

    /// C needs only `core`, which is quicker to open. Bitcode may have come from rustc.
    fn models(&self, languages: &[Language]) -> Result<Vec<Module>> {
        let with_std = languages.contains(&Language::Llvm) && self.toolchain.has_std();
        let scope = if with_std { injected::Scope::Std } else { injected::Scope::Core };
        let models = injected::models(self.toolchain, scope, self.cache, self.shell)?;
        let mut modules = vec![Module::new(models, Origin::Model)?];
        let std = membound_llvm::std_sources(&self.toolchain.target_libraries);
        let std = std.map_err(|problem| anyhow!(problem))?;
        // `core` comes first.
        for source in std.into_iter().take(if with_std { usize::MAX } else { 1 }) {
            modules.push(Module::new(source.path, source.origin)?);
        }
        Ok(modules)
    }

    /// The compiler speaks to the user itself.
    fn run(&self, mut compiler: Command, source: &Path) -> Result<()> {
        self.shell.running(&compiler);
        let program = compiler.get_program().to_string_lossy().into_owned();
        let status = compiler.stdout(Stdio::null()).status();
        let status = status.with_context(|| format!("could not run `{program}`"))?;
        ensure!(status.success(), "could not compile {}", source.display());
        Ok(())
    }
}

/// A name that starts with `-` or `@` would be taken for a flag or a file of flags.
fn as_operand(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}
