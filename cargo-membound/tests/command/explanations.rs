//! What a report says of a failure besides its place, and how it treats the user's text.

use crate::support::*;

#[test]
fn what_a_failure_depends_on_comes_first() {
    let project = Project::new(
        "use membound::{any, proof};
        #[proof] fn address() { assert!(&0u8 as *const u8 as usize > 1 << 17) }
        #[proof] fn always() { assert!(std::is_x86_feature_detected!(\"avx2\") & false || any::<u8>() != 7) }
        #[proof] fn processor() { assert!(std::is_x86_feature_detected!(\"avx2\")) }
        #[proof] fn profile() { std::hint::black_box(any::<u8>() + 1); }",
    );
    let causes = project
        .json("")
        .harnesses()
        .into_iter()
        .map(|it| it["findings"][0]["depends_on"].to_string());
    assert_eq!(
        causes.collect::<Vec<_>>(),
        ["[\"address\"]", "null", "[\"processor\"]", "[\"profile\"]"]
    );
    let report = project.run("").stdout;
    assert!(
        report.contains("error[assertion]: at some addresses only: assertion failed"),
        "{report}"
    );
}

#[test]
fn steps_have_values_even_from_before_a_long_loop() {
    let project = Project::new(
        "#[membound::proof] fn h() {
            let step = membound::any_where(|it: &i8| *it == -3);
            let index = (step * -2) as usize;
            let mut sum = 0u32;
            while sum < 500 { sum += 1 }
            std::hint::black_box([0u8; 6][index]);
        }",
    );
    let report = project.run("-v").stdout;
    for line in ["== -3);  // step = -3", "as usize;  // index = 6", "// sum = 500"] {
        assert!(report.contains(line), "{report}");
    }
}

#[test]
fn c_in_any_encoding_gets_the_same_report() {
    let code = "unsigned __VERIFIER_nondet_uint(void); int main(void) { int t[4] = {0}; \
                unsigned index = __VERIFIER_nondet_uint(); return index > 4 ? 0 : t[index]; }\n";
    let project = Project::empty();
    let report = |start: &[u8]| {
        std::fs::write(project.path("a.c"), [start, code.as_bytes()].concat()).unwrap();
        crate::reports::scrub(&project.run("file a.c").stdout)
    };
    assert!(report(b"").contains("index: unsigned"));
    assert_eq!(report(b"\xef\xbb\xbf"), report(b""));
    assert_eq!(report(b"/* \xa9 */\n"), report("/* © */\n".as_bytes()));
    assert!(report(b"/* \xa9\xf6 */ ").contains("index: unsigned"));
}

#[test]
fn no_text_of_the_users_is_a_command_to_a_runner() {
    let project = Project::new(
        r#"#[membound::proof] fn h() { membound::cover!(false, "a\n::error::cover"); panic!("a\n ::error::panic ##[error]") }"#,
    );
    for format in ["human", "json", "sarif", "junit", "github", "html"] {
        let report = project.run(&format!("--format {format}")).stdout;
        assert!(report.contains("error::panic"), "{report}");
        assert!(!report.lines().any(|line| line.trim_start().starts_with("::error::")), "{report}");
    }
}

#[test]
fn a_raw_identifier_is_replayed_beside_a_stub_of_what_nothing_defines() {
    let project = Project::new(
        "extern \"C\" { fn receive() -> u8; }
        #[membound::proof] #[membound::stub(receive, membound::any::<u8>)] fn stubbed() { unsafe { receive() }; }
        #[membound::proof] fn r#match() { assert!(membound::any::<u8>() != 7) }",
    );
    assert!(project.run("replay match --print-test").stdout.contains("membound::replay(r#match, "));
    let native = project.run("replay match").stderr;
    assert!(native.contains("panicked at"), "{native}");
}
