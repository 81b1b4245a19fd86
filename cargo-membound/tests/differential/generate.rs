//! Random Rust functions from three integers to one. None has undefined behaviour or panics.

use fastrand::Rng;

const INTEGERS: [&str; 12] =
    ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "u128", "i128", "usize", "isize"];

const SCALARS: usize = 5;

/// What every generated function may use.
pub const PRELUDE: &str = "
use std::collections::{BTreeMap, VecDeque};

#[derive(Clone, Copy)]
enum Shape { Empty, Byte(u8), Pair(i16, u64), Flag(Option<bool>) }

fn mix(sum: &mut u64, value: u64) {
    *sum = sum.rotate_left(7) ^ value;
}

fn larger<'a>(a: &'a mut u16, b: &'a mut u16) -> &'a mut u16 {
    if *a > *b { a } else { b }
}

fn nested(depth: u8, value: u32) -> u32 {
    if depth == 0 { value } else { nested(depth - 1, value ^ 0x55).wrapping_add(depth.into()) }
}
";

pub fn function(rng: &mut Rng, name: &str) -> String {
    let types = std::array::from_fn(|_| INTEGERS[rng.usize(..INTEGERS.len())]);
    let mut generator = Generator { rng, types, loops: 0 };
    let mut text = format!("fn {name}(inputs: [u64; 3]) -> u64 {{\n");
    for (index, ty) in types.iter().enumerate() {
        let (input, low) = (index % 3, index / 3 * 3);
        text += &format!("let mut v{index} = (inputs[{input}] as i64 >> {low}) as {ty};\n");
    }
    text += "let mut sum = 0u64;
        let mut words = [v0 as u16, 2, v1 as u16, 40_000, 5, v2 as u16, 7, 8];
        let mut shape = Shape::Byte(v3 as u8);
        let mut boxed: Option<Box<u32>> = None;
        let mut list = vec![v4 as u8, 9];
        let (mut queue, mut map) = (VecDeque::<i32>::new(), BTreeMap::<u8, u16>::new());\n";
    for _ in 0..8 {
        text += &generator.statement(2);
    }
    for index in 0..SCALARS {
        text += &format!("mix(&mut sum, v{index} as u64 ^ (v{index} as u128 >> 64) as u64);\n");
    }
    text + "for word in words { mix(&mut sum, word.into()); }
        for byte in list { mix(&mut sum, byte.into()); }
        for item in queue { mix(&mut sum, item as u64); }
        for (key, value) in &map { mix(&mut sum, u64::from(*key) << 16 | u64::from(*value)); }
        mix(&mut sum, boxed.map_or(1, |value| u64::from(*value)));
        sum\n}\n"
}

struct Generator<'a> {
    rng: &'a mut Rng,
    types: [&'static str; SCALARS],
    /// How many loops the current statement is in.
    loops: usize,
}

impl Generator<'_> {
    fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.rng.usize(..choices.len())]
    }

    /// Fills the holes of a template: `$T` is `ty`, `$U` one other type, `$t` and `$u` are
    /// expressions of those, `$i` is an index under 8, `$c` a condition and `$b` a block.
    fn fill(&mut self, templates: &[&str], ty: &str, depth: u32) -> String {
        let (mut pieces, other) = (self.pick(templates).split('$'), self.pick(&INTEGERS));
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            text += &match hole {
                "T" => ty.to_owned(),
                "U" => other.to_owned(),
                "t" => self.expression(ty, depth),
                "u" => self.expression(other, depth),
                "i" => format!("({} as usize % 8)", self.expression(other, depth.min(1))),
                "c" => self.condition(depth.min(1)),
                "b" => self.block(depth),
                "l" => {
                    self.loops += 1;
                    let body = self.block(depth);
                    self.loops -= 1;
                    body
                }
                _ => panic!("no hole is called `${hole}`"),
            };
            text += rest;
        }
        text
    }

    fn leaf(&mut self, ty: &str) -> String {
        match self.rng.u32(..8) {
            0 => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
            1 => format!("({}i8 as {ty})", self.rng.i8(-3..10)),
            2 => format!("({}u128 as {ty})", self.rng.u128(..)),
            _ => format!("(v{} as {ty})", self.rng.usize(..SCALARS)),
        }
    }

    fn expression(&mut self, ty: &str, depth: u32) -> String {
        const TEMPLATES: &[&str] = &[
            "$t.wrapping_add($t)",
            "$t.wrapping_sub($t)",
            "$t.wrapping_mul($t)",
            "$t.saturating_add($t)",
            "$t.saturating_sub($t)",
            "$t.saturating_mul($t)",
            "$t.checked_add($t).unwrap_or(1)",
            "$t.checked_mul($t).unwrap_or(2)",
            "$t.checked_div($t).unwrap_or(3)",
            "$t.checked_rem($t).unwrap_or(4)",
            "$t.checked_rem_euclid($t).unwrap_or(5)",
            "$t.checked_shl($u as u32 % 140).unwrap_or(6)",
            "($t / 7)",
            "($t % 16)",
            "($t & $t)",
            "($t | $t)",
            "($t ^ $t)",
            "(!$t)",
            "($t >> 3)",
            "$t.wrapping_neg()",
            "$t.wrapping_shl($u as u32)",
            "$t.wrapping_shr($u as u32)",
            "$t.rotate_left($u as u32)",
            "$t.swap_bytes()",
            "$t.reverse_bits()",
            "$t.min($t)",
            "$t.max($t)",
            "($u as $T)",
            "($u as $T)",
            "($u.abs_diff($u) as $T)",
            "($u.count_ones() as $T)",
            "($u.leading_zeros() as $T)",
            "($u.trailing_zeros() as $T)",
            "($u.cmp(&$u) as $T)",
            "($u.overflowing_sub($u).1 as $T)",
            "$T::try_from($u).unwrap_or(7)",
            "$T::from_be_bytes($t.to_le_bytes())",
            "(($u as f32 * 0.75) as $T)",
            "(($u as f64 - $t as f64) as $T)",
            "(if $c { $t } else { $t })",
            "(words[$i] as $T)",
            "(words[..$i].iter().fold(0, |a, &b| a ^ b) as $T)",
            "(unsafe { words.as_ptr().byte_add($i).cast::<u64>().read_unaligned() } as $T)",
            "(list.get($i).copied().unwrap_or(8) as $T)",
            "(nested($i as u8 / 2, $u as u32) as $T)",
            "(match shape { Shape::Empty => 0, Shape::Byte(a) => a as $T, \
             Shape::Pair(a, b) => a as $T ^ b as $T, Shape::Flag(a) => a.map_or(2, |a| a as $T) })",
        ];
        if depth == 0 || self.rng.u32(..5) == 0 {
            return self.leaf(ty);
        }
        self.fill(TEMPLATES, ty, depth - 1)
    }

    fn condition(&mut self, depth: u32) -> String {
        const TEMPLATES: &[&str] = &[
            "($t < $t)",
            "($t >= $t)",
            "($t & 1 == 0)",
            "($t & 3 != $t & 3)",
            "($t & 2 == 0 && $u <= $u)",
            "($t == $t || $u & 4 == 0)",
        ];
        let ty = self.pick(&INTEGERS);
        self.fill(TEMPLATES, ty, depth)
    }

    fn block(&mut self, depth: u32) -> String {
        let count = self.rng.u32(1..3);
        format!("{{\n{}}}", (0..count).map(|_| self.statement(depth)).collect::<String>())
    }

    fn statement(&mut self, depth: u32) -> String {
        const CONTROL: &[&str] = &[
            "if $c $b",
            "if $c $b else $b",
            "match $t as u8 % 5 { 0 => $b, 1 | 3 => $b, _ => {} }",
            "for round in 0..$i / 2 { mix(&mut sum, round as u64); $l }",
            "{ let mut left = $t as u8 % 8; while left != 0 { left /= 2; $l } }",
        ];
        const MEMORY: &[&str] = &[
            "{ let (at, word) = ($i, $t as u16); words[at] = word; }",
            "{ let (a, b) = ($i, $i); words.swap(a, b); }",
            "{ let at = $i; words[at..].reverse(); }",
            "{ let (len, word) = ($i, $t as u16); words[..len].fill(word); }",
            "{ let (from, len, to) = ($i / 2, $i / 2, $i / 2); words.copy_within(from..from + len, to); }",
            "{ let at = $i / 2; let (a, b) = words.split_at_mut(4); *larger(&mut a[at], &mut b[at]) /= 3; }",
            "unsafe { let (at, word) = ($i, $t as u32); words.as_mut_ptr().byte_add(at).cast::<u32>().write_unaligned(word); }",
            "unsafe { let (at, len, byte) = ($i, $i, $t as u8); words.as_mut_ptr().cast::<u8>().add(at).write_bytes(byte, len); }",
            "unsafe { let (first, at) = ($c, $i); let p = if first { (&raw mut sum).cast::<u8>() } else { words.as_mut_ptr().cast() }; *p.add(at) ^= 0x5a; }",
            "shape = if $c { Shape::Pair($t as i16, $u as u64) } else { Shape::Empty };",
            "shape = Shape::Flag($c.then_some($c));",
            "boxed = $c.then(|| Box::new($t as u32));",
            "{ let change = $t as u32; if let Some(value) = &mut boxed { **value ^= change; } }",
            "{ let byte = $t as u8; list.push(byte); }",
            "mix(&mut sum, list.pop().unwrap_or(0).into());",
            "{ let (at, byte) = ($i.min(list.len()), $t as u8); list.insert(at, byte); }",
            "{ let mask = $t as u8 & 3; list.retain(|byte| byte & mask == 0); }",
            "{ let item = $t as i32; if $c { queue.push_back(item) } else { queue.push_front(item) } }",
            "mix(&mut sum, queue.pop_front().unwrap_or(0) as u64);",
        ];
        // A map that grows in a loop takes far longer than all the rest.
        const OUTSIDE_LOOPS: &[&str] = &[
            "{ let (key, value) = ($i as u8, $t as u16); *map.entry(key).or_default() ^= value; }",
            "{ let byte = $t as u8; list.extend([byte, !byte]); }",
        ];
        const INSIDE_LOOPS: &[&str] =
            &["if $c { break; }", "if $c { continue; }", "if $c && $c { return sum; }"];
        let target = self.rng.usize(..SCALARS);
        let ty = self.types[target];
        let statement = match self.rng.u32(..12) {
            0..4 if depth > 0 => self.fill(CONTROL, ty, depth - 1),
            0..7 => format!("v{target} = {};", self.expression(ty, 2)),
            7 if self.loops == 0 => self.fill(OUTSIDE_LOOPS, ty, 1),
            7 => self.fill(INSIDE_LOOPS, ty, 1),
            _ => self.fill(MEMORY, ty, 1),
        };
        statement + "\n"
    }
}
