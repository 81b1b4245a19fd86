//! Random writes, copies and merges, compared with plain arrays of bytes.
//!
//! Offsets, lengths and conditions are terms over a few variables. Each sample gives those
//! variables values, and has an array of its own that the same steps are applied to.

use std::collections::BTreeSet;

use fastrand::Rng;
use membound_ir::{Align, ByteOrder, Target};
use membound_ops::{BinaryOp, Comparison};
use membound_term::{Cond, Model, Term};

use super::contents::Layer;
use super::{Background, Cell, Contents, Merger, Reader, SHORT_COPY, Source, Timing, Writer};
use crate::value::{ObjectId, Region, Value, Values};

const SAMPLES: usize = 12;

/// `None` is an undefined byte.
type Bytes = Vec<Option<u8>>;

#[derive(Clone)]
struct Object {
    contents: Contents,
    /// For each sample. It means nothing in those that the guard excludes.
    expected: Vec<Bytes>,
}

struct World {
    seed: u64,
    rng: Rng,
    values: Values,
    samples: Vec<Model>,
    variables: Vec<Term>,
    size: u64,
}

impl World {
    fn new(seed: u64, byte_order: ByteOrder) -> World {
        let mut rng = Rng::with_seed(seed);
        let pointer_width = if seed % 4 == 3 { 32 } else { 64 };
        // Within one page, over a few pages, and beyond the length of a short copy.
        let size = [24, 96, 300, 700][rng.usize(..4)];
        let values = Values::new(Target { pointer_width, byte_order });
        let samples = (0..SAMPLES).map(|_| Model::default()).collect();
        let mut world = World { seed, rng, values, samples, variables: Vec::new(), size };
        for width in [1, 2, 3, 5, 8, 10, 10, 16] {
            let variable = world.variable(width);
            world.variables.push(world.values.terms().zero_extend(variable, pointer_width));
        }
        world
    }

    fn variable(&mut self, width: u32) -> Term {
        let (variable, all) = (self.values.terms().variable(width), u128::MAX >> (128 - width));
        for sample in &mut self.samples {
            let value = [0, all, self.rng.u128(..), self.rng.u128(..)][self.rng.usize(..4)];
            sample.set(self.values.terms_ref(), variable, value & all);
        }
        variable
    }

    fn number(&mut self, sample: usize, term: Term) -> usize {
        self.samples[sample].value(self.values.terms_ref(), term) as usize
    }

    fn samples_in(&mut self, cond: Cond) -> Vec<usize> {
        (0..SAMPLES)
            .filter(|&index| self.samples[index].holds(self.values.terms_ref(), cond))
            .collect()
    }

    fn with(&mut self, op: BinaryOp, term: Term, constant: u64) -> Term {
        let constant = self.values.word(constant);
        self.values.terms().binary(op, term, constant)
    }

    fn condition(&mut self) -> Cond {
        let a = self.variables[self.rng.usize(..self.variables.len())];
        let b = match self.rng.bool() {
            true => self.variables[self.rng.usize(..self.variables.len())],
            false => self.values.word(1 << self.rng.u32(..8)),
        };
        self.values.terms().compare(Comparison::ULt, a, b)
    }

    /// A number up to `most`: a constant, one of two, or one of many with some stride.
    fn up_to(&mut self, most: u64) -> Term {
        let least = self.rng.u64(..=most);
        match self.rng.u32(..6) {
            0 | 1 => self.values.word(least),
            2 => {
                let (cond, then) = (self.condition(), self.values.word(least));
                let otherwise = self.up_to(most);
                self.values.terms().ite(cond, then, otherwise)
            }
            _ => {
                let (least, stride) = (least / self.rng.u64(1..9), 1 << self.rng.u32(..4));
                let variable = self.variables[self.rng.usize(..self.variables.len())];
                let steps = self.with(BinaryOp::URem, variable, (most - least) / stride + 1);
                let distance = self.with(BinaryOp::Mul, steps, stride);
                self.with(BinaryOp::Add, distance, least)
            }
        }
    }

    fn scalar_size(&mut self) -> u32 {
        [1, 1, 2, 3, 4, 8, 8, 16][self.rng.usize(..8)]
    }

    fn value(&mut self, size: u32) -> Value {
        let width = size * 8;
        let bits = match self.rng.bool() {
            true => self.variable(width),
            false => self.values.terms().constant(width, self.rng.u128(..) >> (128 - width)),
        };
        let value = self.values.plain(bits);
        match self.rng.u32(..8) {
            0 => Value::Undefined,
            1 => {
                let cond = self.condition();
                self.values.choose(cond, value, Value::Undefined, width)
            }
            _ => value,
        }
    }

    /// What a value is in one sample, in memory order.
    fn bytes(&mut self, sample: usize, value: Value, size: u32) -> Bytes {
        let parts = self.values.expand(value, size * 8);
        let mut evaluate = |term| self.samples[sample].value(self.values.terms_ref(), term);
        let (bits, undefined) = (evaluate(parts.bits), parts.undefined.map_or(0, evaluate));
        let byte = |index: u32| match (undefined >> (index * 8)) as u8 {
            0 => Some((bits >> (index * 8)) as u8),
            0xff => None,
            _ => panic!("seed {}: a byte is partly undefined", self.seed),
        };
        match self.values.target().byte_order {
            ByteOrder::Little => (0..size).map(byte).collect(),
            ByteOrder::Big => (0..size).rev().map(byte).collect(),
        }
    }

    fn object(&mut self) -> Object {
        let size = self.size as usize;
        let (background, expected) = match self.rng.u32(..4) {
            0 => (Background::default(), vec![vec![None; size]; SAMPLES]),
            1 => {
                let byte = self.value(1);
                let all = |sample| self.bytes(sample, byte, 1).repeat(size);
                (Background::Fill(byte), (0..SAMPLES).map(all).collect())
            }
            2 => {
                let table: Vec<u8> =
                    (0..self.rng.usize(..=size)).map(|_| self.rng.u8(..)).collect();
                let mut bytes: Bytes = table.iter().copied().map(Some).collect();
                bytes.resize(size, Some(0));
                (Background::Bytes(table.into()), vec![bytes; SAMPLES])
            }
            _ => {
                let array = self.values.terms().array();
                let arbitrary = |sample: &mut Model| {
                    let byte = |index| {
                        let byte = self.rng.u8(..);
                        sample.set_byte(array, index, byte);
                        Some(byte)
                    };
                    (0..self.size).map(byte).collect()
                };
                (Background::Arbitrary(array), self.samples.iter_mut().map(arbitrary).collect())
            }
        };
        Object { contents: background.into(), expected }
    }

    fn writer<'a>(&'a mut self, contents: &'a mut Contents, guard: Cond) -> Writer<'a> {
        Writer { size: Value::int(self.size), values: &mut self.values, guard, contents }
    }

    fn perhaps(&mut self) -> Cond {
        if self.rng.u32(..4) == 0 { self.condition() } else { Cond::TRUE }
    }

    fn store(&mut self, object: &mut Object, guard: Cond) {
        let (size, when) = (self.scalar_size(), self.perhaps());
        let (offset, value) = (self.up_to(self.size - u64::from(size)), self.value(size));
        self.writer(&mut object.contents, guard).store(when, offset, size, value);
        for sample in self.samples_in(when) {
            let (at, bytes) = (self.number(sample, offset), self.bytes(sample, value, size));
            object.expected[sample][at..at + bytes.len()].copy_from_slice(&bytes);
        }
    }

    fn copy(&mut self, object: &mut Object, source: &Object, guard: Cond) {
        let longest = match self.rng.u32(..4) {
            0 => self.size - self.rng.u64(..2) * self.rng.u64(..self.size / 4),
            _ => self.rng.u64(..24),
        };
        let len = if self.rng.bool() { self.values.word(longest) } else { self.up_to(longest) };
        let [to, from] = [(); 2].map(|()| self.up_to(self.size - longest));
        let when = self.perhaps();
        self.copy_range(object, source, [to, from, len], when, guard);
    }

    fn copy_range(
        &mut self,
        object: &mut Object,
        source: &Object,
        [to, from, len]: [Term; 3],
        when: Cond,
        guard: Cond,
    ) {
        let snapshot = Source { contents: &source.contents, offset: from };
        self.writer(&mut object.contents, guard).copy(when, to, &snapshot, len);
        for sample in self.samples_in(when) {
            let [to, from, len] = [to, from, len].map(|term| self.number(sample, term));
            object.expected[sample][to..][..len]
                .copy_from_slice(&source.expected[sample][from..][..len]);
        }
    }

    /// Takes steps on each side of a condition, and merges the results.
    fn branch(&mut self, object: &mut Object, other: &Object, guard: Cond) {
        let cond = self.condition();
        let [ours, theirs] = [cond, !cond].map(|side| self.values.terms().and(guard, side));
        if ours == Cond::FALSE || theirs == Cond::FALSE {
            return;
        }
        let mut twin = object.clone();
        for (side, guard) in [(&mut *object, ours), (&mut twin, theirs)] {
            for _ in 0..self.rng.u32(..3) {
                self.step(side, other, guard);
            }
        }
        let timing = if self.rng.bool() { Timing::AtOnce } else { Timing::WhenRead };
        Merger::new(&mut self.values, ours, theirs, timing)
            .contents(&mut object.contents, &twin.contents);
        for sample in self.samples_in(!cond) {
            object.expected[sample] = twin.expected[sample].clone();
        }
    }

    fn step(&mut self, object: &mut Object, other: &Object, guard: Cond) {
        match self.rng.u32(..8) {
            0..4 => self.store(object, guard),
            4 => self.copy(object, other, guard),
            5 => self.copy(object, &object.clone(), guard),
            _ => self.branch(object, other, guard),
        }
    }

    fn compare(&mut self, object: &Object, offset: Term, size: u32, guard: Cond) {
        let value = Reader::new(&mut self.values, guard).read(&object.contents, offset, size);
        for sample in self.samples_in(guard) {
            let at = self.number(sample, offset);
            let expected = &object.expected[sample][at..][..size as usize];
            let found = self.bytes(sample, value, size);
            assert_eq!(found, expected, "seed {}, sample {sample}, offset {at}", self.seed);
        }
    }

    fn compare_everywhere(&mut self, object: &Object) {
        let mut at = 0;
        while at < self.size {
            let size = self.scalar_size().min((self.size - at) as u32);
            let offset = self.values.word(at);
            self.compare(object, offset, size, Cond::TRUE);
            at += u64::from(size);
        }
        for _ in 0..2 {
            let (size, guard) = (self.scalar_size().min(4), self.perhaps());
            let offset = self.up_to(self.size - u64::from(size));
            if guard != Cond::FALSE {
                self.compare(object, offset, size, guard);
            }
        }
    }
}

fn representations(contents: &Contents) -> impl Iterator<Item = &'static str> {
    let cells = contents.values().map(|value| match value {
        Value::Plain(_) | Value::Flawed(_) => "symbolic cell",
        Value::Deferred(_) => "deferred cell",
        _ => "concrete cell",
    });
    cells.chain([match &contents.background {
        Background::Layer(layer) if matches!(**layer, Layer::Choice { .. }) => "choice",
        Background::Layer(_) => "overlay",
        _ => "no layer",
    }])
}

fn agrees_with_arrays(byte_order: ByteOrder, seeds: std::ops::Range<u64>) {
    let mut seen = BTreeSet::new();
    for seed in seeds {
        let mut world = World::new(seed, byte_order);
        let (mut first, mut second) = (world.object(), world.object());
        for _ in 0..world.rng.u32(1..4) {
            world.step(&mut second, &first, Cond::TRUE);
            world.step(&mut first, &second, Cond::TRUE);
        }
        for object in [&first, &second] {
            world.compare_everywhere(object);
            seen.extend(representations(&object.contents));
        }
    }
    assert_eq!(seen.len(), 6, "the seeds only reach {seen:?}");
}

#[test]
fn little_endian_contents_agree_with_arrays() {
    agrees_with_arrays(ByteOrder::Little, 0..30);
}

#[test]
fn big_endian_contents_agree_with_arrays() {
    agrees_with_arrays(ByteOrder::Big, 100..130);
}

/// These share the source's background, and random steps seldom make one.
#[test]
fn long_copies_at_known_offsets_agree_with_arrays() {
    for seed in 200..240 {
        let mut world = World::new(seed, [ByteOrder::Little, ByteOrder::Big][seed as usize % 2]);
        world.size = SHORT_COPY + 40;
        let (mut object, other) = (world.object(), world.object());
        for _ in 0..2 {
            world.store(&mut object, Cond::TRUE);
            let source = if world.rng.bool() { object.clone() } else { other.clone() };
            let spare = world.rng.u64(..4) * 13;
            let range = [world.rng.u64(..=spare), world.rng.u64(..=spare), world.size - spare];
            let range = range.map(|number| world.values.word(number));
            world.copy_range(&mut object, &source, range, Cond::TRUE, Cond::TRUE);
        }
        world.compare_everywhere(&object);
    }
}

#[test]
fn a_pointer_copied_in_pieces_keeps_its_object() {
    let object = ObjectId::new(Region::Heap, 1, Align(3), 64);
    let pointer = Value::pointer(object, 24);
    for byte_order in [ByteOrder::Little, ByteOrder::Big] {
        for piece in [1, 2, 4] {
            let mut world = World::new(0, byte_order);
            let (mut source, mut target) = (Contents::default(), Contents::default());
            world.writer(&mut source, Cond::TRUE).put(Cell { offset: 3, size: 8, value: pointer });
            for at in (0..8).step_by(piece as usize) {
                let [to, offset, len] = [at + 8, at + 3, piece].map(|n| world.values.word(n));
                let source = Source { contents: &source, offset };
                world.writer(&mut target, Cond::TRUE).copy(Cond::TRUE, to, &source, len);
            }
            let copied = Reader::new(&mut world.values, Cond::TRUE).read_known(&target, 8, 8);
            assert_eq!(copied, pointer, "{byte_order:?} in pieces of {piece}");
        }
    }
}

/// Each byte within the prefix must be defined, whatever was written before and after forgetting.
#[test]
fn unknown_contents_claim_no_more_than_is_defined() {
    let mut longest = 0;
    for seed in 300..340 {
        let mut world = World::new(seed, ByteOrder::Little);
        let mut object = world.object();
        world.store(&mut object, Cond::TRUE);
        let mut unknown = object.contents.clone();
        for _ in 0..6 {
            let (size, when) = (world.scalar_size(), world.perhaps());
            let (offset, value) = (world.up_to(8), world.value(size));
            let (len, parts) =
                (world.values.word(size.into()), world.values.expand(value, size * 8));
            let is_defined = !world.values.is_flawed(&[parts]);
            assert!(
                world.writer(&mut unknown, Cond::TRUE).write_unknown(when, offset, len, is_defined)
            );
            for sample in world.samples_in(when) {
                let (at, bytes) = (world.number(sample, offset), world.bytes(sample, value, size));
                object.expected[sample][at..at + bytes.len()].copy_from_slice(&bytes);
            }
            for sample in 0..SAMPLES {
                let prefix = world.number(sample, unknown.as_unknown().unwrap());
                assert!(
                    object.expected[sample][..prefix].iter().all(Option::is_some),
                    "seed {seed}"
                );
                longest = prefix.max(longest);
            }
        }
    }
    assert!(longest > 0);
}

#[test]
fn contents_with_a_pointer_are_not_forgotten() {
    let mut world = World::new(0, ByteOrder::Little);
    let pointer = Value::pointer(ObjectId::new(Region::Heap, 0, Align(3), 8), 0);
    let (mut contents, offset, len) =
        (Contents::default(), world.values.word(8), world.values.word(8));
    let mut writer = world.writer(&mut contents, Cond::TRUE);
    writer.put(Cell { offset: 0, size: 8, value: pointer });
    assert!(!writer.write_unknown(Cond::TRUE, offset, len, Cond::TRUE));
    assert_eq!(contents.cell(0, 8), Some(pointer));
}

#[test]
fn a_read_through_many_copies_is_cut_short() {
    let mut world = World::new(0, ByteOrder::Little);
    let mut contents = Contents::from(Background::Arbitrary(world.values.terms().array()));
    for _ in 0..40 {
        let [to, from, len] = [(); 3].map(|()| world.variable(64));
        let source = Source { contents: &contents.clone(), offset: from };
        world.writer(&mut contents, Cond::TRUE).overlay(Cond::TRUE, to, &source, len);
    }
    world.values.reading().set_limit(10_000);
    Reader::new(&mut world.values, Cond::TRUE).read_known(&contents, 0, 1);
    assert!(world.values.reading().has_overrun());
    assert!(world.values.terms().size() < 20_000);
}
