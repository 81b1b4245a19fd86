//! Stubs and contracts: their errors, and what reports, the cache and replays make of them.

use std::process::Command;

use crate::support::*;

const HALVING: &str = "
#[membound::ensures(|result| *result <= 127)]
pub fn half(value: u8) -> u8 { value / 2 }

#[membound::proof_for_contract(half)]
fn check() { half(membound::any()); }

#[membound::proof]
#[membound::stub_verified(half)]
fn rely() { assert!(half(membound::any()) < 128); }
";

/// What the last harness of a report assumes.
#[track_caller]
fn assumptions(finished: &Finished) -> String {
    finished.harnesses().last().unwrap()["assumptions"].to_string()
}

#[test]
fn a_call_goes_by_a_contract_that_holds_for_all_arguments_and_else_by_the_body() {
    let project = Project::new(HALVING);
    let rely = project.json("--harness rely");
    assert_eq!(rely.verdicts(), ["rely proved"]);
    let used = &rely.harnesses()[0]["contracts"][0];
    assert!(used["role"] == "used" && used["proved"] == true, "{used}");

    let narrow =
        HALVING.replace("value / 2", "value").replace("half(membound::any()) <", "half(7) <");
    project.write("src/lib.rs", &narrow);
    let rely = project.json("--harness rely");
    assert_eq!(rely.verdicts(), ["rely proved"]);
    let why = "`demo::half`, whose body was run instead: on some arguments";
    assert!(assumptions(&rely).contains(why), "{}", assumptions(&rely));
}

/// Each contract holds on what its own proof tries, and each caller passes if `odd` is false.
#[test]
fn a_call_that_the_proof_of_its_contract_does_not_cover_runs_the_body() {
    let functions = "use membound::mem;
        static mut IS_DONE: bool = false;
        unsafe extern \"C\" { safe fn atexit(handler: extern \"C\" fn()) -> i32; }
        extern \"C\" fn require_done() { assert!(unsafe { IS_DONE }) }

        #[membound::ensures(|_| true)]
        fn exits(now: bool) { if now { std::process::exit(0) } }
        fn call_exits(odd: bool) { atexit(require_done); exits(odd); unsafe { IS_DONE = true } }

        #[membound::requires(mem::can_read(&raw const *first, count))]
        fn spans(first: &mut u8, count: usize) { assert!(count <= 1) }
        fn call_spans(odd: bool) { spans(&mut [0; 2][0], 1 + usize::from(odd)) }

        #[membound::requires(!together || mem::same_allocation(a.as_ptr(), b.as_ptr()))]
        fn shares(a: &mut [u8], b: &mut [u8], together: bool) { assert!(!together) }
        fn call_shares(odd: bool) { let [a, b] = &mut [[0], [1]]; shares(a, b, odd) }

        #[membound::requires(mem::can_read(cell, 1))]
        fn polls(cell: *const u32) { unsafe { assert!(cell.read_volatile() == cell.read_volatile()) } }
        fn call_polls(odd: bool) {
            let cell: *mut u32 = &mut 0;
            if odd { mem::device(cell, 1) }
            polls(cell)
        }

        #[membound::ensures(|_| true)]
        fn tests() -> u8 { if unsafe { IS_DONE } { 1 } else { 2 } }
        fn call_tests(odd: bool) { unsafe { *(&raw mut IS_DONE).cast() = 1 + u8::from(odd) }; tests(); }";
    let cases = [
        ("exits", "assertion"),
        ("polls", "assertion"),
        ("shares", "assertion"),
        ("spans", "assertion"),
        ("tests", "invalid-value"),
    ];
    let harnesses = cases.map(|(name, _)| {
        let attributes = format!("#[membound::proof] #[membound::stub_verified({name})]");
        format!(
            "{attributes} fn {name}_odd() {{ call_{name}(true) }}
             {attributes} fn {name}_plain() {{ call_{name}(false) }}"
        )
    });
    let project = Project::new(&format!("{functions}\n{}", harnesses.concat()));
    let expected = cases
        .map(|(name, kind)| [format!("{name}_odd failed {kind}"), format!("{name}_plain proved")]);
    assert_eq!(project.verdicts("--skip contract:"), expected.concat());
}

#[test]
fn a_proof_without_a_harness_shows_a_pointer_that_cannot_be_read() {
    let project = Project::new(
        "#[membound::requires(membound::mem::can_read(start, 1))]
        #[membound::ensures(|next| membound::mem::can_read(*next, 1))]
        fn past(start: *const u8) -> *const u8 { start.wrapping_add(1) }
        #[membound::requires(membound::mem::can_read(start, 2))]
        #[membound::ensures(|next| membound::mem::can_read(*next, 1))]
        fn within(start: *const u8) -> *const u8 { start.wrapping_add(1) }",
    );
    assert_eq!(project.verdicts(""), ["contract:past failed contract", "contract:within proved"]);
}

#[test]
fn the_cache_follows_clauses_and_stubs() {
    let stubbed = "
        fn real() -> u8 { 9 }
        fn one() -> u8 { 1 }
        fn two() -> u8 { 2 }
        #[membound::proof] #[membound::stub(real, one)] fn stubbed() { assert!(real() == 1); }";
    let source = format!("{HALVING}{stubbed}");
    let project = Project::new(&source);
    let finished = project.json("");
    assert_eq!(finished.verdicts(), ["check proved", "rely proved", "stubbed proved"]);
    assert!(assumptions(&finished).contains("`demo::real` is replaced by `demo::one`"));

    project.write("src/lib.rs", &format!("pub fn unrelated() {{}}\n{source}"));
    assert!(project.json("").harnesses().iter().all(|harness| harness["cached"] == true));
    let edited = source.replace("<= 127", "<= 128").replace("real, one", "real, two");
    project.write("src/lib.rs", &edited);
    let verdicts = ["check proved", "rely failed assertion", "stubbed failed assertion"];
    assert_eq!(project.verdicts(""), verdicts);
}

#[test]
fn wrong_attributes_stop_the_build() {
    let project = Project::new("");
    let items = "use membound::*;
        fn real(_: u32) {} fn signed(_: i32) {} fn same(_: u32) {} unsafe fn wide(_: u64) {}
        extern \"C\" { fn foreign(_: u32) -> u8; }
        static TABLE: u8 = 0; const ADDRESS: usize = 8;
        #[requires(true)] fn bound() {} #[requires(true)] fn other() {}";
    for (source, words) in [
        ("#[proof] #[stub(absent, same)] fn f() {}", "cannot find value `absent`"),
        ("#[proof] #[stub(real)] fn f() {}", "needs a function and its replacement"),
        ("#[proof] #[stub(real, signed)] fn f() {}", "must have the signature of the function"),
        ("#[proof] #[stub(real, wide)] fn f() {}", "is (i32) -> () and the stub is (i64) -> ()"),
        ("#[proof] #[stub(foreign, same)] fn f() {}", "not have the signature of `foreign`"),
        ("#[proof] #[stub(ADDRESS, same)] fn f() {}", "must name functions"),
        ("#[proof] #[stub(&raw const TABLE, same)] fn f() {}", "is not a function"),
        ("#[proof] #[stub(real, real)] fn f() {}", "its own stub"),
        ("#[stub(real, same)] fn f() {}", "but no `#[membound::proof]`"),
        ("#[proof_for_contract(real)] fn f() {}", "`demo::real` has no contract"),
        ("#[proof_for_contract(bound)] #[stub_verified(bound)] fn f() {}", "different things"),
        ("#[proof_for_contract(bound)] #[proof_for_contract(other)] fn f() {}", "at most"),
        ("#[requires(true)] struct S;", "belongs on a function"),
        ("#[ensures] fn f() {}", "needs an argument"),
        ("#[requires(true)] async fn f() {}", "`async`"),
        ("#[modifies(n)] fn f(n: u8) {}", "take a pointer or a reference"),
    ] {
        project.write("src/lib.rs", &format!("{items}\n{source}"));
        project.run("list").assert_refused(words);
    }
}

#[test]
fn a_replay_runs_real_functions_only() {
    let project = Project::new(
        "use membound::{any, mem};
        #[membound::requires(mem::can_read(p, 1))]
        unsafe fn get(p: *const u8) -> u8 { let other: u8 = any(); assert!(other != 7, \"at {other}\"); *p }

        #[membound::proof_for_contract(get)]
        fn checked() {
            let block: Box<u8> = any();
            assert!(mem::is_live(&*block) && !mem::can_read(&*block, 2));
            unsafe { get(&*block) };
        }
        #[membound::proof] #[membound::stub_verified(get)]
        fn used() { assert!(unsafe { get(&0) } == 0); }

        extern \"C\" { fn nowhere() -> u8; }
        #[membound::proof] #[membound::stub(nowhere, any::<u8>)]
        fn names_what_cannot_link() {}",
    );
    let finished = project.run("replay checked");
    let native = finished.stderr.split_once("panicked at").map_or("", |(_, rest)| rest);
    assert!(native.contains("at 7"), "{}", finished.stderr);
    project.run("replay used").assert_refused("would call the real function");
    let harnesses = project.json("").harnesses();
    assert!(harnesses[0]["replay"].is_string() && harnesses[2]["replay"].is_null());
}

#[test]
fn a_plain_build_has_no_trace_of_a_contract() {
    let project = Project::new(
        "#![deny(warnings)]
        #[membound::requires(only_under_the_checker())]
        pub const fn half(value: u8) -> u8 { value / 2 }
        #[membound::proof] #[membound::stub(half, std::convert::identity::<u8>)] fn stubbed() {}
        #[test] fn runs() { assert_eq!(half(4), 2); }",
    );
    let library = repository().join("runtime-stubs/library");
    project.package(".", "demo", &format!("[dependencies]\nmembound.path = {library:?}"));
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--lib", "--offline", "--target-dir", "target"]);
    let finished = finish(cargo.current_dir(project.path(".")));
    assert!(finished.stdout.contains("1 passed"), "{}", finished.stderr);
}

#[test]
fn stubs_and_footprints_reach_into_c() {
    let project = Project::empty();
    project.write(
        "port.c",
        "struct span { char *start; unsigned long len; };
        int send(struct span data) { return -1; }
        int greet(char *out) { out[0] = 'h'; out[1] = 'i'; return send((struct span){ out, 2 }); }",
    );
    project.write(
        "proofs.rs",
        "#[repr(C)] struct Span(*mut u8, usize);
        unsafe extern \"C\" { fn send(data: Span) -> i32; safe fn greet(out: &mut [u8; 2]) -> i32; }
        extern \"C\" fn sent(data: Span) -> i32 { data.1 as i32 }
        #[membound::proof] #[membound::stub(send, sent)]
        fn stubbed() { assert!(greet(&mut [0; 2]) == 2); }

        #[membound::modifies(&out[..len])]
        fn wrapper(out: &mut [u8; 2], len: usize) { greet(out); }
        #[membound::proof_for_contract(wrapper)] fn too_small() { wrapper(&mut [0; 2], 1); }
        #[membound::proof_for_contract(wrapper)] fn whole() { wrapper(&mut [0; 2], 2); }",
    );
    let verdicts = project.verdicts("file proofs.rs port.c");
    assert_eq!(verdicts, ["stubbed proved", "too_small failed contract", "whole proved"]);
}

#[test]
fn a_contract_without_a_harness_is_listed_and_proved_on_any_statics() {
    let project = Project::new(
        "static mut NEXT: usize = 0;
        #[membound::ensures(|slot| *slot < 4)] pub fn slot() -> usize { unsafe { NEXT } }
        #[membound::ensures(|slot| *slot < 4)] pub fn wrapped() -> usize { unsafe { NEXT % 4 } }",
    );
    assert_eq!(project.list(""), ["contract:slot", "contract:wrapped"]);
    assert_eq!(project.verdicts(""), ["contract:slot failed contract", "contract:wrapped proved"]);
}

#[test]
fn an_atomic_flag_starts_as_either_bool() {
    let project = Project::new(
        "use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
         static FLAG: AtomicBool = AtomicBool::new(false);
         #[membound::ensures(|r| !*r)] pub fn is_clear() -> bool { FLAG.load(SeqCst) }
         #[membound::ensures(|r| *r < 2)] pub fn is_valid() -> u8 { unsafe { *FLAG.as_ptr().cast() } }",
    );
    let expected = ["contract:is_clear failed contract", "contract:is_valid proved"];
    assert_eq!(project.verdicts(""), expected);
}

#[test]
fn a_contract_is_checked_though_nothing_calls_its_function() {
    let source = r#"#![allow(dead_code)]
        use membound::ensures;
        #[ensures(|r| *r < 4)] #[export_name = "c_name"] extern "C" fn exported(n: u8) -> u8 { n % 5 }
        #[ensures(|r| *r < 4)] #[inline] pub fn inline(n: u8) -> u8 { n % 5 }
        #[inline(always)] #[ensures(|r| *r < 4)] pub const fn inline_always(n: u8) -> u8 { n % 5 }
        #[ensures(|r| *r < 4)] #[no_mangle] pub extern "C" fn plain(n: u8) -> u8 { n % 5 }
        #[membound::requires(*n > 0)] #[ensures(|r| *r < 4)] fn private<'a>(n: &'a u8) -> u8 { n % 5 }
        #[derive(membound::Arbitrary)] struct Slot<T>(T);
        impl Slot<u8> { #[ensures(|r| r.0 < 4)] fn wrap(self) -> Self { Self(self.0 % 5) } }
        trait Index { fn index(&self) -> u8; }
        impl Index for Slot<u8> { #[ensures(|r| *r < 4)] fn index(&self) -> u8 { self.0 % 5 } }"#;
    let names = [
        "<Slot<u8> as Index>::index",
        "Slot<u8>::wrap",
        "exported",
        "inline",
        "inline_always",
        "plain",
        "private",
    ];
    let project = Project::new(source);
    assert_eq!(project.verdicts(""), names.map(|it| format!("contract:{it} failed contract")));
    let finished = project.write("src/lib.rs", &source.replace("% 5", "% 4")).json("");
    assert_eq!(finished.verdicts(), names.map(|it| format!("contract:{it} proved")));
    assert!(!finished.stderr.contains("warning"), "{}", finished.stderr);
}

#[test]
fn a_contract_without_an_instance_is_inconclusive() {
    let source = "
        #[membound::ensures(|r| *r < 4)] pub fn free<T>(n: u8) -> u8 { n % 5 }
        pub struct Ring<const N: u8>;
        impl<const N: u8> Ring<N> { #[membound::ensures(|r| *r < N)] pub fn wrap(n: u8) -> u8 { n % N } }
        pub trait Clock { #[membound::ensures(|r| *r == 0)] fn start() -> u8 { 0 } }
        impl Clock for () {}
        #[membound::ensures(|r| *r < 4)] const fn private(n: u8) -> u8 { n % 4 }";
    let project = Project::new(source);
    let finished = project.json("");
    let names = ["Clock::start", "Ring<_>::wrap", "free", "private"];
    let expected = names.map(|it| format!("contract:{it} inconclusive no-instance"));
    assert_eq!(finished.verdicts(), expected);
    assert_eq!(finished.harnesses()[2]["reasons"][0]["stack"][0]["line"], 2);

    let proof = "#[membound::proof_for_contract(Clock::start::<_>)] fn starts() { private(<()>::start()); }";
    project.write("src/lib.rs", &format!("{source}{proof}"));
    project.write(
        "tests/uses.rs",
        "#[test] fn both() { demo::free::<()>(demo::Ring::<4>::wrap(0)); }",
    );
    let expected = [
        "contract:private proved",
        "starts proved",
        "contract:Ring<4>::wrap proved",
        "contract:free::<()> failed contract",
    ];
    assert_eq!(project.verdicts("--tests"), expected);
}

#[test]
fn a_harness_stands_only_for_the_contract_that_it_names() {
    let module = "{
        pub struct S;
        impl S { #[membound::ensures(|r| *r < 4)] pub fn get(n: u8) -> u8 { n % LIMIT } }
        #[membound::ensures(|r| *r < 4)] pub fn each<T>(n: u8) -> u8 { n % LIMIT }
    }";
    let project = Project::new(&format!(
        "pub mod a {} pub mod b {}
         use a::each;
         #[membound::proof_for_contract(a::S::get)] fn method() {{ a::S::get(membound::any()); }}
         #[membound::proof_for_contract(each::<_>)] fn path() {{ each::<()>(membound::any()); }}",
        module.replace("LIMIT", "4"),
        module.replace("LIMIT", "5"),
    ));
    let expected = [
        "contract:a::each::<()> proved",
        "contract:b::S::get failed contract",
        "contract:b::each inconclusive no-instance",
        "method proved",
        "path proved",
    ];
    assert_eq!(project.verdicts(""), expected);
}

#[test]
fn two_crates_may_generate_code_for_one_function_with_a_contract() {
    let uses = "let pointer: fn(u8) -> u8 = half; assert!(pointer(same(4)) == 2);";
    let project = Project::new(&format!(
        "#[track_caller] #[inline] #[membound::ensures(|r| *r < 128)] pub fn half(n: u8) -> u8 {{ n / 2 }}
         #[membound::requires(true)] pub fn same<T>(it: T) -> T {{ it }}
         pub fn used() {{ {uses} }}"
    ));
    project.write(
        "tests/uses.rs",
        &format!("use demo::*; #[membound::proof] fn both() {{ used(); {uses} }}"),
    );
    assert_eq!(project.verdicts("--tests --harness both"), ["both proved"]);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_proof_without_a_harness_has_the_features_that_its_function_enables() {
    let project = Project::new(
        r#"#[target_feature(enable = "avx2")] fn wide() {}
        #[membound::requires(true)] #[target_feature(enable = "avx2")] fn enough() { wide() }
        #[membound::requires(true)] #[target_feature(enable = "avx")] fn too_few() { unsafe { wide() } }
        #[membound::proof] #[membound::stub_verified(enough)] fn untested() { unsafe { enough() } }"#,
    );
    let expected = [
        "contract:enough proved",
        "contract:too_few failed invalid-call",
        "untested failed invalid-call",
    ];
    assert_eq!(project.verdicts(""), expected);
}

#[test]
fn a_value_that_was_invalid_at_entry_is_no_fault_of_the_body() {
    let project = Project::new(
        "#[membound::requires(membound::mem::can_write(flag, 1))] #[membound::modifies(flag)]
         pub unsafe fn always(flag: *mut bool) { *flag = true }
         #[membound::requires(membound::mem::can_write(flag, 1))] #[membound::modifies(flag)]
         pub unsafe fn sometimes(flag: *mut bool, is_due: bool) { if is_due { *flag = true } }",
    );
    let expected = ["contract:always proved", "contract:sometimes inconclusive unsupported"];
    assert_eq!(project.verdicts(""), expected);
}

#[test]
fn what_a_result_owns_is_no_leak() {
    let project = Project::new(
        "#[membound::requires(true)] pub fn boxed(x: u8) -> Box<u8> { Box::new(x) }
         #[membound::requires(true)] pub fn raw(x: u8) -> *mut u8 { Box::into_raw(Box::new(x)) }
         #[membound::requires(true)] pub fn lost(x: u8) -> Box<u8> { Box::leak(Box::new(x)); Box::new(x) }",
    );
    let expected = ["contract:boxed proved", "contract:lost failed leak", "contract:raw proved"];
    assert_eq!(project.verdicts(""), expected);
}
