//! Which definition a name leads to.

use membound_ir::Origin::{Model, Std, User};
use membound_ir::{Callee, Inst, Program, SymbolId, SymbolKind};
use membound_llvm::LinkedProgram;

use crate::support::{link, listing};

/// The functions that the one called `name` calls, in order.
fn callees(program: &mut LinkedProgram, name: &str) -> Vec<SymbolId> {
    let id = program.lookup(name).unwrap();
    let callee = |inst: &Inst| match inst {
        Inst::Call(call) if let Callee::Direct(callee) = call.callee => Some(callee),
        _ => None,
    };
    program.function(id).unwrap().code.iter().filter_map(callee).collect()
}

fn returning(linkage: &str, name: &str, value: u8) -> String {
    format!("define {linkage} i8 @\"{name}\"() {{ ret i8 {value} }}\n")
}

fn calling(name: &str, callee: &str) -> String {
    format!("define i8 @\"{name}\"() {{ %r = call i8 @\"{callee}\"()\n ret i8 %r }}\n")
}

#[test]
fn internal_symbols_stay_in_their_module() {
    let module = |caller| returning("internal", "f", 0) + &calling(caller, "f");
    let outsider = calling("c", "f") + "declare i8 @f()";
    let mut program = link(&[(User, &module("a")), (User, &module("b")), (User, &outsider)]);
    assert_ne!(callees(&mut program, "a"), callees(&mut program, "b"));
    let missing = callees(&mut program, "c")[0];
    assert_eq!(program.symbol(missing).kind, SymbolKind::Missing);
    assert_eq!(program.function(missing).unwrap_err(), "`f` is defined nowhere");
    assert_eq!(program.lookup("f"), None);
}

#[test]
fn strong_wins_over_weak_and_then_the_user_over_std() {
    let cases = [
        ((User, "weak"), (User, "")),
        ((User, "linkonce_odr"), (Std, "")),
        ((User, "available_externally"), (User, "weak")),
        ((Std, ""), (User, "")),
        ((Std, "weak"), (User, "weak")),
    ];
    for (loser, winner) in cases {
        let first = returning(loser.1, "f", 1) + &calling("g", "f");
        let mut program = link(&[(loser.0, &first), (winner.0, &returning(winner.1, "f", 2))]);
        assert!(listing(&mut program, "f").contains("return 2"), "{loser:?} {winner:?}");
        assert_eq!(callees(&mut program, "g"), [program.lookup("f").unwrap()]);
    }
}

#[test]
fn an_alias_is_its_target() {
    let module = returning("", "f", 1) + "@g = alias i8 (), ptr @f";
    let mut program = link(&[(User, &module)]);
    assert_eq!(program.lookup("g").unwrap(), program.lookup("f").unwrap());
}

#[test]
fn a_weak_reference_is_null_unless_defined() {
    let user = "declare extern_weak i8 @f()\ndefine ptr @g() { ret ptr @f }";
    assert!(listing(&mut link(&[(User, user)]), "g").contains("return 0"));
    let mut program = link(&[(User, user), (User, &returning("", "f", 1))]);
    assert!(listing(&mut program, "g").contains("return @f"));
}

#[test]
fn a_libc_model_gives_way_to_the_user_only() {
    let model = returning("", "membound.model:rand", 1);
    for (origin, linkage, winner) in
        [(User, "weak", User), (User, "available_externally", Model), (Std, "", Model)]
    {
        let mut program = link(&[(Model, &model), (origin, &returning(linkage, "rand", 2))]);
        let id = program.lookup("rand").unwrap();
        let symbol = program.symbol(id);
        assert_eq!(
            (&*symbol.name, symbol.origin, symbol.displaces_user_code),
            ("rand", winner, false)
        );
    }
}

#[test]
fn a_path_model_replaces_definitions_and_can_call_them() {
    let mangled = "_RNvCs1_4demo4item";
    let model = calling("membound.model:demo::item", "membound.real:demo::item")
        + "declare i8 @\"membound.real:demo::item\"()";
    for (linkage, is_visible) in [("", true), ("internal", false)] {
        let user = returning(linkage, mangled, 2) + &calling("g", mangled);
        let mut program = link(&[(User, &user), (Model, &model)]);
        let id = program.lookup("demo::item").unwrap();
        assert_eq!(callees(&mut program, "g"), [id]);
        assert_eq!(program.symbol(id).origin, Model);
        assert_eq!(program.symbol(id).displaces_user_code, is_visible);
        let real = callees(&mut program, "demo::item")[0];
        assert_eq!((program.link_name(real), program.symbol(real).origin), (mangled, User));
    }
}

#[test]
fn a_generic_model_replaces_instances_but_not_their_closures() {
    let (instance, closure) = ("_RINvCs1_4demo4itemhE", "_RNCINvCs1_4demo4itemhE0");
    let user = returning("internal", instance, 1)
        + &returning("internal", closure, 2)
        + &calling("g", instance)
        + &calling("h", closure);
    let mut program =
        link(&[(User, &user), (Model, &returning("", "membound.model:demo::item::<*>", 3))]);
    assert_eq!(callees(&mut program, "g"), [program.lookup("demo::item::<*>").unwrap()]);
    let kept = callees(&mut program, "h")[0];
    assert_eq!(program.symbol(kept).name, "demo::item::<u8>::{closure#0}");
}

#[test]
fn a_trap_calls_whatever_abort_is() {
    let user = "define void @g() { call void @llvm.trap()\n unreachable }";
    let model = "define void @\"membound.model:abort\"() { unreachable }";
    let mut program = link(&[(User, user), (Model, model)]);
    assert_eq!(callees(&mut program, "g"), [program.lookup("abort").unwrap()]);
}

#[test]
fn only_two_strong_definitions_clash() {
    let module = "define void @f() { ret void }\ndefine weak void @g() { ret void }";
    let program = link(&[(User, module), (Model, module), (User, module)]);
    assert_eq!(program.clashes(), [("f".to_owned(), [0, 2])]);
}
