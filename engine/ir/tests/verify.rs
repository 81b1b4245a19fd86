//! The verifier blames the instruction that is wrong. The passes are tested on LLVM's text, in the
//! importer's crate.

use membound_ir::{
    BlockId, ByteOrder, Class, Draft, Function, Inst, Language, Location, Param, Reg, Signature,
    Style, Target, Type, verify,
};

const TARGET: Target = Target { pointer_width: 64, byte_order: ByteOrder::Little };

/// Loops while its one-bit parameter is set: jump, branch, repeat, return.
fn spin() -> Function {
    let ty = Type { class: Class::Int, width: 1 };
    let params = vec![Param::plain(ty)];
    let signature = Signature { params, ..Signature::default() };
    let mut draft = Draft::new(signature, Style::AsWritten, Language::Rust, TARGET);
    let (head, exit) = (draft.new_block(), draft.new_block());
    draft.push(Draft::ENTRY, Inst::Jump { target: head }, Location::UNKNOWN);
    let branch = Inst::Branch { cond: Reg(0).into(), then: head, otherwise: exit };
    draft.push(head, branch, Location::UNKNOWN);
    draft.push(exit, Inst::Return { values: [].into() }, Location::UNKNOWN);
    draft.finish()
}

fn complaint(damage: impl FnOnce(&mut Function)) -> String {
    let mut function = spin();
    assert_eq!(verify(&function, TARGET), Ok(()));
    damage(&mut function);
    verify(&function, TARGET).unwrap_err().to_string()
}

fn branch_on(reg: Reg, otherwise: BlockId) -> Inst {
    Inst::Branch { cond: reg.into(), then: BlockId(2), otherwise }
}

#[test]
fn control_flow() {
    let backwards = complaint(|f| f.code[1] = branch_on(Reg(0), BlockId(1)));
    assert_eq!(backwards, "instruction 1: b1 is not a later block");
    let open_ended = complaint(|f| f.code[3] = Inst::Assume { cond: Reg(0).into() });
    assert_eq!(open_ended, "instruction 3: a block ends in its one terminator");
    let no_latch = complaint(|f| f.code[2] = Inst::Unreachable);
    assert_eq!(no_latch, "instruction 0: loop0 has no latch after its head");
}

#[test]
fn operands() {
    let unknown = complaint(|f| f.code[1] = branch_on(Reg(1), BlockId(3)));
    assert_eq!(unknown, "instruction 1: r1 does not exist");
    let narrow = complaint(|f| f.code[3] = Inst::Resume { exception: Reg(0).into() });
    assert_eq!(narrow, "instruction 3: r0 has 1 bits, not 64");
}

#[test]
fn liveness() {
    let forgotten = complaint(|f| f.blocks[2].live = [].into());
    assert_eq!(forgotten, "instruction 2: r0 is missing from those live in b2");
    let unset = complaint(|f| f.signature.params.clear());
    assert_eq!(unset, "instruction 0: r0 may be read before it is written");
}
