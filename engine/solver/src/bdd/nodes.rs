//! Reduced, ordered binary decision diagrams with complemented edges. Nothing is ever collected:
//! the whole table is dropped when it is full.

use std::ops::Not;

use crate::work::{Budget, Work};

/// With their tables, about 110 MB.
const MOST_NODES: usize = 4_000_000;
const MOST_RESULTS: usize = 1 << 20;
const NODES_IN_CACHE: u64 = 300_000;
const STEPS_PER_CHARGE: u32 = 1 << 10;
const STEP: Work = Work::nanos(70);

/// A Boolean function: a node, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Function(u32);

impl Function {
    pub const FALSE: Function = Function(0);
    pub const TRUE: Function = Function(1);

    pub fn negated_if(self, negate: bool) -> Function {
        Function(self.0 ^ u32::from(negate))
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Not for Function {
    type Output = Function;

    fn not(self) -> Function {
        self.negated_if(true)
    }
}

/// Identifies an input. Higher levels are nearer the root, and the constants have level zero.
pub type Level = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Node {
    level: Level,
    /// Never negated, which makes the form canonical.
    clear: Function,
    set: Function,
}

pub enum Exhausted {
    Budget,
    Room,
}

pub struct Nodes {
    nodes: Vec<Node>,
    /// Indices of nodes by their hash, with linear probing; zero is free.
    unique: Vec<u32>,
    /// The operands and the result of recent calls of `choose`, each in the place of its hash.
    results: Vec<[Function; 4]>,
    steps: u32,
}

impl Default for Nodes {
    fn default() -> Nodes {
        Nodes {
            nodes: vec![Node { level: 0, clear: Function::FALSE, set: Function::FALSE }],
            unique: vec![0; 1 << 10],
            results: vec![[Function::FALSE; 4]; 1 << 10],
            steps: 0,
        }
    }
}

/// A place in a table whose `len` is a power of two.
fn place(words: [u32; 3], len: usize) -> usize {
    let mix = |hash: u64, word: u32| (hash ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (words.into_iter().fold(0u64, |hash, word| mix(hash.rotate_left(23), word)) >> 32) as usize
        & (len - 1)
}

impl Nodes {
    /// How many times its price a step takes, as the tables outgrow the caches.
    pub fn slowness(&self) -> u64 {
        1 + (self.nodes.len() as u64 / NODES_IN_CACHE).min(2)
    }

    pub fn input(&mut self, level: Level) -> Result<Function, Exhausted> {
        self.node(level, Function::FALSE, Function::TRUE)
    }

    /// `if condition { then } else { otherwise }`.
    pub fn choose(
        &mut self,
        [condition, mut then, mut otherwise]: [Function; 3],
        budget: Budget,
    ) -> Result<Function, Exhausted> {
        if condition.is_negated() {
            return self.choose([!condition, otherwise, then], budget);
        }
        if then.0 >> 1 == condition.0 >> 1 {
            then = Function::TRUE.negated_if(then != condition);
        }
        if otherwise.0 >> 1 == condition.0 >> 1 {
            otherwise = Function::FALSE.negated_if(otherwise != condition);
        }
        if condition == Function::FALSE || then == otherwise {
            return Ok(otherwise);
        }
        let negate = otherwise.is_negated();
        let operands = [condition, then.negated_if(negate), otherwise.negated_if(negate)];
        if operands[1..] == [Function::TRUE, Function::FALSE] {
            return Ok(condition.negated_if(negate));
        }
        Ok(self.expand(operands, budget)?.negated_if(negate))
    }

    fn expand(&mut self, operands: [Function; 3], budget: Budget) -> Result<Function, Exhausted> {
        let key = operands.map(|operand| operand.0);
        let [known @ .., result] = self.results[place(key, self.results.len())];
        if known == operands {
            return Ok(result);
        }
        self.steps = (self.steps + 1) % STEPS_PER_CHARGE;
        if self.steps == 0 {
            budget.spend(STEP * STEPS_PER_CHARGE.into());
            if budget.is_up() {
                return Err(Exhausted::Budget);
            }
        }
        let tops = operands.map(|operand| self.top(operand));
        let level = tops[0].level.max(tops[1].level).max(tops[2].level);
        let (mut clear, mut set) = (operands, operands);
        for (index, top) in tops.iter().enumerate().filter(|(_, top)| top.level == level) {
            (clear[index], set[index]) = (top.clear, top.set);
        }
        let (clear, set) = (self.choose(clear, budget)?, self.choose(set, budget)?);
        let result = self.node(level, clear, set)?;
        let index = place(key, self.results.len());
        self.results[index] = [operands[0], operands[1], operands[2], result];
        Ok(result)
    }

    pub fn level(&self, function: Function) -> Level {
        self.top(function).level
    }

    /// What is left when an input is clear, and when it is set. None may lie above it.
    pub fn cofactors(&self, function: Function, level: Level) -> [Function; 2] {
        let top = self.top(function);
        if top.level == level { [top.clear, top.set] } else { [function; 2] }
    }

    /// The function's first test, with the negation passed down.
    fn top(&self, function: Function) -> Node {
        let Node { level, clear, set } = self.nodes[(function.0 >> 1) as usize];
        let negate = function.is_negated();
        Node { level, clear: clear.negated_if(negate), set: set.negated_if(negate) }
    }

    fn node(
        &mut self,
        level: Level,
        clear: Function,
        set: Function,
    ) -> Result<Function, Exhausted> {
        if clear == set {
            return Ok(clear);
        }
        let negate = clear.is_negated();
        let node = Node { level, clear: clear.negated_if(negate), set: set.negated_if(negate) };
        let slot = self.slot(node);
        let mut index = self.unique[slot];
        if index == 0 {
            if self.nodes.len() == MOST_NODES {
                return Err(Exhausted::Room);
            }
            index = self.nodes.len() as u32;
            self.unique[slot] = index;
            self.nodes.push(node);
            if self.nodes.len() * 2 > self.unique.len() {
                self.grow();
            }
        }
        Ok(Function(index << 1).negated_if(negate))
    }

    /// Where the node is, or belongs.
    fn slot(&self, node: Node) -> usize {
        let mut slot = place([node.level, node.clear.0, node.set.0], self.unique.len());
        while self.unique[slot] != 0 && self.nodes[self.unique[slot] as usize] != node {
            slot = (slot + 1) & (self.unique.len() - 1);
        }
        slot
    }

    fn grow(&mut self) {
        self.unique = vec![0; self.unique.len() * 2];
        for index in 1..self.nodes.len() {
            let slot = self.slot(self.nodes[index]);
            self.unique[slot] = index as u32;
        }
        if self.results.len() < MOST_RESULTS {
            self.results = vec![[Function::FALSE; 4]; self.results.len() * 2];
        }
    }

    /// The inputs to set, all others being clear, to make a function true that is not `FALSE`.
    pub fn solution(&self, mut function: Function) -> Vec<Level> {
        let mut levels = Vec::new();
        while function != Function::TRUE {
            let Node { level, clear, set } = self.top(function);
            levels.extend((clear == Function::FALSE).then_some(level));
            function = if clear == Function::FALSE { set } else { clear };
        }
        levels
    }
}
