//! A sequence of steps as LLVM's text, with the retags that rustc would emit.

use std::slice::Iter;

use super::{Cells, INPUTS, Kind, PIECES, Range, Retag, Step, VARIABLES};

struct Writer {
    /// The bytes in a piece.
    piece: u64,
    names: u32,
    finished: String,
    body: String,
}

impl Writer {
    fn emit(&mut self, instruction: &str) {
        self.body += &format!("  {instruction}\n");
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn value(&mut self, instruction: &str) -> String {
        let name = format!("%{}", self.name());
        self.emit(&format!("{name} = {instruction}"));
        name
    }

    fn bit(&mut self, index: u32) -> String {
        let shifted = self.value(&format!("lshr i64 %input, {index}"));
        self.value(&format!("trunc i64 {shifted} to i1"))
    }

    fn bytes(&mut self, pieces: u64, more: Option<u32>) -> String {
        let [least, most] = [pieces, pieces + 1].map(|count| count * self.piece);
        let Some(index) = more else { return least.to_string() };
        let is_set = self.bit(index);
        self.value(&format!("select i1 {is_set}, i64 {most}, i64 {least}"))
    }

    fn pointer(&mut self, variable: usize) -> String {
        self.value(&format!("load ptr, ptr @variable{variable}"))
    }

    fn place(&mut self, variable: usize, range: Range) -> [String; 2] {
        let (pointer, start) = (self.pointer(variable), self.bytes(range.start, range.moved_by));
        [
            self.value(&format!("getelementptr i8, ptr {pointer}, i64 {start}")),
            self.bytes(range.len, range.grown_by),
        ]
    }

    fn retag(&mut self, pointer: &str, retag: &Retag, is_protected: bool) {
        let (flags, cells) = match retag.kind {
            Kind::Shared(cells) => (0, cells),
            Kind::Mutable(cells) => (2, cells),
            Kind::Box => (6, Cells::None),
            Kind::Parameter { .. } => {
                return self.emit(&format!("store ptr {pointer}, ptr @variable{}", retag.to));
            }
        };
        let flags = flags + u8::from(is_protected) + if cells == Cells::None { 8 } else { 0 };
        let (table, size) =
            (if cells == Cells::Second { "@second" } else { "null" }, retag.range.len * self.piece);
        let start = self.bytes(retag.range.start, retag.range.moved_by);
        let target = self.value(&format!("getelementptr i8, ptr {pointer}, i64 {start}"));
        let derived = self.value(&format!("call ptr @__rust_retag_reg(ptr {target}, i64 {size}, i8 {flags}, ptr {table}, ptr null)"));
        let back = self.value(&format!("sub i64 0, {start}"));
        let pointer = self.value(&format!("getelementptr i8, ptr {derived}, i64 {back}"));
        self.emit(&format!("store ptr {pointer}, ptr @variable{}", retag.to));
    }

    fn function(&mut self, name: &str, parameters: &[Retag], steps: &mut Iter<Step>) {
        let (outer, mut list) = (std::mem::take(&mut self.body), String::new());
        for (index, retag) in parameters.iter().enumerate() {
            list += ", ptr";
            if let Kind::Parameter { is_exclusive, is_read_only } = retag.kind {
                list.extend(
                    [(is_exclusive, " noalias"), (is_read_only, " readonly")]
                        .map(|it| if it.0 { it.1 } else { "" }),
                );
            }
            list += &format!(" %parameter{index}");
            self.retag(&format!("%parameter{index}"), retag, true);
        }
        self.block(steps);
        let body = std::mem::replace(&mut self.body, outer);
        self.finished +=
            &format!("define void @{name}(i64 %input{list}) {{\n{body}  ret void\n}}\n");
    }

    fn block(&mut self, steps: &mut Iter<Step>) {
        while let Some(step) = steps.next() {
            match *step {
                Step::Read(variable, range) => {
                    let [from, len] = self.place(variable, range);
                    self.emit(&format!(
                        "call void @llvm.memcpy(ptr @sink, ptr {from}, i64 {len}, i1 false)"
                    ));
                }
                Step::Write(variable, range) => match self.place(variable, range) {
                    [to, len] if len == "1" || len == "8" => self.emit(&format!(
                        "store i{} 0, ptr {to}, align 1",
                        self.piece * range.len * 8
                    )),
                    [to, len] => self.emit(&format!(
                        "call void @llvm.memset(ptr {to}, i8 0, i64 {len}, i1 false)"
                    )),
                },
                Step::Copy { from, to } => {
                    let pointer = self.pointer(from);
                    self.emit(&format!("store ptr {pointer}, ptr @variable{to}"));
                }
                Step::Retag(ref retag) => {
                    let pointer = self.pointer(retag.from);
                    self.retag(&pointer, retag, false);
                }
                Step::Free(variable) => {
                    let (pointer, size) = (self.pointer(variable), PIECES * self.piece);
                    self.emit(&format!(
                        "call void @membound_free(ptr {pointer}, i64 {size}, i64 1, i32 0)"
                    ));
                    self.emit("call void @membound_exit()");
                }
                Step::If(index) => {
                    let (is_set, then, join) = (self.bit(index), self.name(), self.name());
                    self.emit(&format!("br i1 {is_set}, label %{then}, label %{join}\n{then}:"));
                    self.block(steps);
                    self.emit(&format!("br label %{join}\n{join}:"));
                }
                Step::Call(ref parameters) => {
                    let arguments: String = parameters
                        .iter()
                        .map(|it| format!(", ptr {}", self.pointer(it.from)))
                        .collect();
                    let name = self.name();
                    self.emit(&format!("call void @{name}(i64 %input{arguments})"));
                    self.function(&name, parameters, steps);
                }
                Step::End => return,
            }
        }
    }
}

/// With a function `among_SET` for each set of inputs, which is given by its bits.
pub fn text(steps: &[Step], piece: u64, sets: &[u64]) -> String {
    let mut writer = Writer { piece, names: 0, finished: String::new(), body: String::new() };
    let size = PIECES * piece;
    let block = writer.value(&format!("call ptr @membound_allocate(i64 {size}, i64 1, i32 0)"));
    (0..VARIABLES)
        .for_each(|index| writer.emit(&format!("store ptr {block}, ptr @variable{index}")));
    let start = std::mem::take(&mut writer.body);
    writer.function("steps", &[], &mut steps.iter());
    let mut text = writer.finished;
    for set in sets {
        text += &format!(
            "define void @among_{set}() {{
  %any = call i8 @membound_nondet_u8(i32 0)
  %low = urem i8 %any, {INPUTS}
  %input = zext i8 %low to i64
  %shifted = lshr i64 {set}, %input
  %is_among = trunc i64 %shifted to i1
  call void @membound_assume(i1 %is_among)
{start}  call void @steps(i64 %input)
  ret void
}}\n"
        );
    }
    if text.contains("@__rust_retag_reg") {
        text += "declare ptr @__rust_retag_reg(ptr, i64, i8, ptr, ptr)\n";
    }
    text.extend((0..VARIABLES).map(|index| format!("@variable{index} = global ptr null\n")));
    let table: String =
        [piece; 2].map(u64::to_ne_bytes).concat().iter().map(|it| format!("\\{it:02x}")).collect();
    text + &format!(
        "@second = constant [16 x i8] c\"{table}\"
@sink = global [{size} x i8] zeroinitializer
declare void @membound_exit()
declare void @llvm.memcpy(ptr, ptr, i64, i1)
declare void @llvm.memset(ptr, i8, i64, i1)
"
    )
}
