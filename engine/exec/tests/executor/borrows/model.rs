//! Tree Borrows by the rules in Miri's source, and the promises of `noalias` and `readonly`. One piece
//! stands for a byte.

use super::{Cells, Kind, PIECES, Retag, Step, VARIABLES};

#[derive(Clone, Copy, PartialEq)]
enum Permission {
    Cell,
    Reserved,
    Conflicted,
    ReservedInCell,
    Unique,
    Frozen,
    Disabled,
}

#[derive(Clone, Copy)]
struct Byte {
    permission: Permission,
    /// By whether the access went through the tag, and then by whether it wrote.
    seen: [[bool; 2]; 2],
}

struct Node {
    parent: Option<usize>,
    kind: Kind,
    is_protected: bool,
    bytes: Vec<Byte>,
}

struct Model {
    nodes: Vec<Node>,
}

impl Byte {
    fn is_accessed(self) -> bool {
        self.seen[1] != [false; 2]
    }
}

impl Node {
    /// None if it is a fault.
    fn access(&mut self, at: u64, is_own: bool, writes: bool) -> Option<()> {
        use Permission::*;
        let (byte, is_protected) = (&mut self.bytes[at as usize], self.is_protected);
        byte.seen[usize::from(is_own)][usize::from(writes)] = true;
        if let Kind::Parameter { is_exclusive, is_read_only } = self.kind {
            let [[other_read, other_write], [own_read, own_write]] = byte.seen;
            let is_shared = (other_read || other_write) && (own_read || own_write);
            let is_broken = is_read_only && own_write
                || is_exclusive && is_shared && (other_write || own_write);
            return (!is_protected || !is_broken).then_some(());
        }
        byte.permission = match (byte.permission, is_own, writes) {
            (Cell, ..) => Cell,
            (Disabled, true, _) | (Frozen, true, true) => return None,
            (Conflicted, true, true) if is_protected => return None,
            (_, true, true) => Unique,
            (ReservedInCell, false, true) => ReservedInCell,
            (_, false, true) => Disabled,
            (Reserved, false, false) if is_protected => Conflicted,
            (Unique, false, false) if is_protected => Disabled,
            (Unique, false, false) => Frozen,
            (same, _, false) => same,
        };
        (!(is_protected && byte.is_accessed() && byte.permission == Disabled)).then_some(())
    }
}

impl Model {
    fn descends(&self, tag: Option<usize>, ancestor: usize) -> bool {
        std::iter::successors(tag, |&it| self.nodes[it].parent).any(|it| it == ancestor)
    }

    fn access(
        &mut self,
        tag: Option<usize>,
        bytes: std::ops::Range<u64>,
        writes: bool,
    ) -> Option<()> {
        for node in 0..self.nodes.len() {
            let is_own = self.descends(tag, node);
            bytes.clone().try_for_each(|at| self.nodes[node].access(at, is_own, writes))?;
        }
        Some(())
    }

    fn retag(
        &mut self,
        parent: Option<usize>,
        retag: &Retag,
        input: u64,
        is_protected: bool,
    ) -> Option<usize> {
        let (inside, mut bytes) = (retag.range.at(input), Vec::new());
        for at in 0..PIECES {
            let is_in_cell =
                |cells| cells == Cells::All || cells == Cells::Second && at != inside.start;
            let permission = match retag.kind {
                Kind::Shared(cells) if is_in_cell(cells) => Permission::Cell,
                Kind::Shared(_) => Permission::Frozen,
                Kind::Mutable(cells) if is_in_cell(cells) && !is_protected => {
                    Permission::ReservedInCell
                }
                Kind::Mutable(_) | Kind::Box => Permission::Reserved,
                Kind::Parameter { .. } => Permission::Cell,
            };
            let is_read = inside.contains(&at) && permission != Permission::Cell;
            if is_read {
                self.access(parent, at..at + 1, false)?;
            }
            bytes.push(Byte { permission, seen: [[false; 2], [is_read, false]] });
        }
        self.nodes.push(Node { parent, kind: retag.kind, is_protected, bytes });
        Some(self.nodes.len() - 1)
    }

    /// The last access is made again, though not for the tag's descendants.
    fn release(&mut self, tag: usize) -> Option<()> {
        for (at, byte) in (0..).zip(self.nodes[tag].bytes.clone()) {
            if !byte.is_accessed() || byte.permission == Permission::Cell {
                continue;
            }
            for node in 0..self.nodes.len() {
                if !self.descends(Some(node), tag) {
                    let is_own = self.descends(Some(tag), node);
                    self.nodes[node].access(at, is_own, byte.permission == Permission::Unique)?;
                }
            }
        }
        self.nodes[tag].is_protected = false;
        Some(())
    }

    fn free(&mut self, tag: Option<usize>) -> Option<()> {
        self.access(tag, 0..PIECES, true)?;
        let holds = |node: &Node| {
            node.is_protected
                && matches!(node.kind, Kind::Shared(_) | Kind::Mutable(_))
                && node.bytes.iter().any(|it| it.is_accessed() && it.permission != Permission::Cell)
        };
        (!self.nodes.iter().any(holds)).then_some(())
    }

    fn run(&mut self, steps: &[Step], input: u64) -> Option<()> {
        let (mut variables, mut open, mut skipped) = ([None; VARIABLES], Vec::new(), 0);
        for step in steps {
            match *step {
                Step::If(_) | Step::Call(_) if skipped > 0 => skipped += 1,
                Step::End if skipped > 0 => skipped -= 1,
                _ if skipped > 0 => {}
                Step::If(bit) if input >> bit & 1 == 0 => skipped = 1,
                Step::If(_) => open.push(Vec::new()),
                Step::Read(variable, range) => {
                    self.access(variables[variable], range.at(input), false)?
                }
                Step::Write(variable, range) => {
                    self.access(variables[variable], range.at(input), true)?
                }
                Step::Copy { from, to } => variables[to] = variables[from],
                Step::Retag(ref retag) => {
                    variables[retag.to] =
                        Some(self.retag(variables[retag.from], retag, input, false)?)
                }
                Step::Free(variable) => return self.free(variables[variable]),
                Step::Call(ref parameters) => {
                    let (arguments, mut tags) = (variables, Vec::new());
                    for retag in parameters {
                        tags.push(self.retag(arguments[retag.from], retag, input, true)?);
                        variables[retag.to] = tags.last().copied();
                    }
                    open.push(tags);
                }
                Step::End => open.pop()?.into_iter().try_for_each(|tag| self.release(tag))?,
            }
        }
        Some(())
    }
}

pub fn accepts(steps: &[Step], input: u64) -> bool {
    Model { nodes: Vec::new() }.run(steps, input).is_some()
}
