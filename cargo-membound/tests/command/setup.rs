//! Finding and fetching the solver. A real fetch needs a network, so `.ci/run` tries that.

use crate::support::*;

#[test]
fn says_what_was_found() {
    let finished = Project::empty().run("setup --offline");
    assert_eq!(finished.status, Some(0), "{}", finished.stderr);
    assert!(finished.stdout.contains("libLLVM") && finished.stdout.contains("cvc5:  1.4"));
}

#[test]
fn projects_share_the_models_and_outlive_them() {
    let project = Project::empty();
    project.package(".", "demo", "[dependencies]\nhelper = { path = 'helper' }");
    project.package("helper", "helper", "");
    project.write("helper/src/lib.rs", "pub fn byte() -> u8 { membound::any() }");
    let compilations = |harness: &str| {
        project.write(
            "src/lib.rs",
            &format!("#[membound::proof] fn {harness}() {{ helper::byte(); }}"),
        );
        let mut command = project.command("list -v");
        let finished = finish(command.env("XDG_CACHE_HOME", project.path("cache")));
        assert_eq!(finished.stdout.trim(), harness, "{}", finished.stderr);
        finished.stderr.matches(r#""--crate-name" "membound_models""#).count()
    };
    assert_eq!(compilations("first"), 1);
    std::fs::remove_dir_all(project.path("cache")).unwrap();
    assert_eq!(compilations("against_the_old_helper"), 1);
    std::fs::remove_dir_all(project.path("target")).unwrap();
    assert_eq!(compilations("after_cleaning"), 0);
}

#[cfg(not(feature = "cvc5-sys"))]
mod loaded_at_run_time {
    use super::*;

    /// Runs with an empty cache, and with `script` as the only pip.
    fn without_solver(arguments: &str, script: &str) -> (Project, Finished) {
        let project = Project::new(&pair("4"));
        for name in ["python3", "pip3", "pip"] {
            project.write_script(&format!("bin/{name}"), script);
        }
        let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
        let mut command = project.command(arguments);
        command.env("PIP_REQUIRE_VIRTUALENV", "true");
        command.env("PATH", path).env("XDG_CACHE_HOME", project.path("cache"));
        let finished = finish(command.env_remove("MEMBOUND_CVC5").env_remove("CARGO_NET_OFFLINE"));
        (project, finished)
    }

    #[test]
    fn offline_fetches_nothing() {
        let (project, finished) = without_solver("--offline", "touch pip-ran");
        finished.assert_refused("run `cargo membound setup`");
        assert!(!project.path("pip-ran").exists());
    }

    #[test]
    fn without_pip() {
        without_solver("", "exit 127").1.assert_refused("pip was not found");
    }

    #[test]
    fn a_wheel_with_another_hash_is_not_unpacked() {
        let script =
            r#"for last; do :; done; [ "$last" = --version ] || echo x > "$last/cvc5.whl""#;
        let (project, finished) = without_solver("", script);
        finished.assert_refused("SHA-256 is unknown");
        let cached = files_below(&project.path("cache"));
        assert!(!cached.iter().any(|file| file.to_string_lossy().contains("cvc5")), "{cached:?}");
        // `setup` stops before it compiles the models, so nothing at all is left.
        let (project, finished) = without_solver("setup", script);
        assert!(finished.status == Some(2) && finished.stderr.contains("SHA-256 is unknown"));
        assert!(files_below(&project.path("cache")).is_empty());
    }

    #[test]
    fn damaged_models_and_macros_are_built_again() {
        let (project, solver) = (Project::new(&pair("4")), solver());
        let check = || {
            let mut command = project.command("--no-cache --format json");
            command.env("XDG_CACHE_HOME", project.path("cache")).env("MEMBOUND_CVC5", &solver);
            assert_eq!(finish(&mut command).verdicts(), USUAL);
        };
        check();
        for name in ["membound_models.bc", "libmembound_macros.so", "libmembound.rmeta"] {
            let mut cached = files_below(&project.path("cache")).into_iter();
            let file = cached.find(|file| file.ends_with(name)).unwrap();
            std::fs::write(&file, &std::fs::read(&file).unwrap()[..1000]).unwrap();
            check();
        }
    }

    #[test]
    fn a_damaged_solver_is_named() {
        let project = Project::new(&pair("4"));
        project.write("cache/membound/cvc5-1.4.2/cvc5.libs/libcvc5-0.so.1.4.2", "\x7fELF");
        for arguments in ["setup --offline", "--offline"] {
            let mut command = project.command(arguments);
            command.env("XDG_CACHE_HOME", project.path("cache")).env_remove("MEMBOUND_CVC5");
            let Finished { status, stderr, .. } = finish(&mut command);
            assert!(status == Some(2) && stderr.contains("cvc5.libs is damaged"), "{stderr}");
        }
    }

    #[test]
    fn pip_needs_no_virtual_environment() {
        let script =
            r#"case "$*" in *download*) echo "rule: $PIP_REQUIRE_VIRTUALENV" >&2; exit 1; esac"#;
        without_solver("", script).1.assert_refused("rule: false");
    }

    #[test]
    fn an_override_that_is_no_library() {
        let project = Project::new(&pair("4"));
        let mut command = project.command("");
        finish(command.env("MEMBOUND_CVC5", project.path("Cargo.toml")))
            .assert_refused("Cargo.toml");
    }
}
