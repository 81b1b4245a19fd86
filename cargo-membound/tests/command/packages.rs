//! `[package."NAME"] allow`.

use crate::support::*;

const FAULTS: &str = "
use std::hint::black_box;
pub fn step() { black_box(unsafe { [0u8; 4].as_ptr().offset(black_box(9)) }); }
pub fn lose() { std::mem::forget(Box::new(1)) }
pub fn skew() { black_box(unsafe { [0u32; 2].as_ptr().byte_add(1).read() }); }
pub fn garbage() { black_box(unsafe { std::mem::MaybeUninit::<u8>::uninit().assume_init() } / 2); }
";

#[test]
fn a_kind_is_allowed_in_one_package_alone() {
    let names = ["garbage", "lose", "skew", "step"];
    // Both packages call the same instances of std's functions, and the dependency does so first.
    let harnesses = names.map(|name| {
        format!(
            "#[membound::proof] fn theirs_{name}() {{ inner::{name}() }}
             #[membound::proof] fn mine_{name}() {{ inner::{name}(); {name}() }}"
        )
    });
    let project = Project::new(&format!("{FAULTS}{}", harnesses.concat()));
    project.package(".", "demo", "[dependencies]\ninner.path = 'inner'");
    project.package("inner", "inner", "").write("inner/src/lib.rs", FAULTS);
    let allow = "allow = ['pointer-arithmetic', 'leak', 'misaligned', 'uninitialized']";
    let proved = |finished: &Finished| {
        let verdicts = finished.verdicts();
        assert!(verdicts.iter().all(|it| !it.contains("inconclusive")), "{verdicts:?}");
        verdicts
            .into_iter()
            .filter_map(|it| Some(it.strip_suffix(" proved")?.to_owned()))
            .collect::<Vec<_>>()
    };

    let finished = project.write("membound.toml", &format!("[package.inner]\n{allow}")).json("");
    assert_eq!(proved(&finished), names.map(|name| format!("theirs_{name}")));
    assert!(finished.stdout.contains("`leak` is allowed in the code of `inner`"));

    // Its directory lies within the other's.
    let finished = project
        .write("membound.toml", &format!("[package.demo]\n{allow}\n[package.iner]"))
        .json("");
    assert_eq!(proved(&finished), [""; 0]);
    assert!(finished.stderr.contains("did you mean `inner`?"), "{}", finished.stderr);
}

#[test]
fn an_allowed_read_initializes_nothing_for_other_packages() {
    let project = Project::new(
        "use std::{hint::black_box, mem::MaybeUninit};
         fn read_after_them(byte: MaybeUninit<u8>) {
             inner::peek(byte.as_ptr());
             black_box(unsafe { byte.assume_init() } / 2);
         }
         #[membound::proof] fn blank() { read_after_them(MaybeUninit::uninit()) }
         #[membound::proof] fn filled() { read_after_them(MaybeUninit::new(1)) }",
    );
    project.package(".", "demo", "[dependencies]\ninner.path = 'inner'");
    let peek = "pub fn peek(p: *const u8) { std::hint::black_box(unsafe { *p } / 2); }";
    project.package("inner", "inner", "").write("inner/src/lib.rs", peek);
    project.write("membound.toml", "[package.inner]\nallow = ['uninitialized']");
    assert_eq!(project.verdicts(""), ["blank failed uninitialized", "filled proved"]);
}

#[test]
fn what_is_allowed_does_not_cover_the_argument_of_a_macro() {
    let project = Project::new(
        "use std::hint::black_box;
         inner::define!(step, { black_box(unsafe { [0u8; 4].as_ptr().add(black_box(9)) }); });
         inner::define!(stay, { black_box(unsafe { [0u8; 4].as_ptr().add(black_box(4)) }); });
         #[membound::proof] fn far() { step() }
         #[membound::proof] fn near() { stay() }",
    );
    project.package(".", "demo", "[dependencies]\ninner.path = 'inner'");
    let define = "#[macro_export] macro_rules! define { ($f:ident, $b:block) => { fn $f() $b } }";
    project.package("inner", "inner", "").write("inner/src/lib.rs", define);
    project.write("membound.toml", "[package.inner]\nallow = ['pointer-arithmetic']");
    assert_eq!(project.verdicts(""), ["far failed pointer-arithmetic", "near proved"]);
}
