//! Each rewrite rule: examples that fire it, near misses that must not, and cvc5's proof that the
//! rewritten form of each equals the form as written.

use membound_ops::{BinaryOp, Comparison, Overflow, UnaryOp};
use membound_solver::Answer;
use membound_solver::Procedure;
use membound_term::{Cond, Node, Rule, Term, Terms};

use crate::{solver, unlimited};

/// A rule, expressions whose outermost operator fires it, and ones where that does not.
///
/// Expressions are in prefix form. `x`, `y` and `z` are 16-bit variables, `i` and `n` are at most
/// 100, and `a` and `b` are bytes. A number has 16 bits, or as many as follow a colon.
const EXAMPLES: &[(Rule, &[&str], &[&str])] = &[
    (Rule::FoldConstants, &["add 3 4", "sdiv -7 0", "slt -1 0", "smul? 300 300"], &["udiv x 7"]),
    (Rule::FoldByFacts, &["udiv n or x 128", "bits 7 9 n"], &["udiv n or x 64", "bits 6 9 n"]),
    (
        Rule::Identity,
        &["add x 0", "and x x", "and n 127", "urem n 101", "or x -1"],
        &["and n 63", "urem n 100", "udiv x x"],
    ),
    (
        Rule::LinearSum,
        &[
            "sub add x y add x z",
            "add add x 1 -1",
            "mul add x 3 6",
            "add xor x -1 1",
            "sub shl x 2 mul x 3",
        ],
        &["mul x y"],
    ),
    (Rule::XorSet, &["xor xor x y xor y z", "xor xor x -1 -1"], &["or x y"]),
    (
        Rule::ExtractThrough,
        &["bits 2 4 bits 4 8 x", "bits 4 8 cat a b", "bits 0 12 sext 16 a"],
        &["bits 0 8 add x y", "bits 4 8 sext 16 a"],
    ),
    (
        Rule::FuseExtracts,
        &["cat bits 8 8 x bits 0 8 x", "cat bits 8 8 sext 16 a a"],
        &["cat bits 0 8 x bits 8 8 x", "cat bits 8 8 x bits 0 8 y", "cat bits 8 8 sext 16 a b"],
    ),
    (
        Rule::RestoreKnownBits,
        &["zext 16 bits 0 7 n", "cat bits 2 14 mul x 12 0:2"],
        &["zext 16 bits 0 6 n", "cat bits 3 13 mul x 12 0:3", "cat 1:9 bits 0 7 n"],
    ),
    (
        Rule::SimplifyExtension,
        &["sext 32 n", "sext 32 sext 16 a", "sext 16 bits 0 8 sub i n"],
        &["sext 32 x", "sext 16 bits 0 7 sub i n"],
    ),
    (
        Rule::ShiftToSlices,
        &[
            "shl x 3",
            "lshr x 3",
            "ashr x 3",
            "ashr x 99",
            "lshr x 16",
            "lshr sub mul x 4 mul y 4 2",
        ],
        &["shl x y"],
    ),
    (Rule::MaskToSlices, &["and x 4080", "or x 15"], &["and x 21845", "and x y"]),
    (
        Rule::DisjointToSlices,
        &["or zext 16 a shl zext 16 b 8", "xor n shl x 7"],
        &["or zext 16 a shl zext 16 b 7"],
    ),
    (Rule::SwapToSlices, &["swap x", "swap swap x"], &["reverse x"]),
    (Rule::DoubleReverse, &["reverse reverse x"], &["reverse ones x"]),
    (
        Rule::AlignedLowBits,
        &[
            "and add shl n 3 x 7",
            "urem add shl n 3 x 8",
            "and sub 0 add shl n 3 x 7",
            "and bits 0 8 add shl n 3 x 7:8",
        ],
        &["and add shl n 2 x 7"],
    ),
    (
        Rule::AlignedHighBits,
        &["and add shl n 3 x -8", "and add add shl n 3 x 15 -8"],
        &["and add shl n 2 x -8"],
    ),
    (
        Rule::PowerOfTwo,
        &["udiv x 8", "urem x 8", "sdiv shl x 3 8"],
        &["udiv x 6", "sdiv x 8", "sdiv shl x 2 8"],
    ),
    (
        Rule::ExactDivision,
        &[
            "udiv mul n 12 12",
            "urem add mul n 300 i 300",
            "sdiv sub mul n 12 mul i 12 12",
            "lshr add mul n 4 mul i 8 2",
            "ashr sub mul n 4 mul i 4 2",
        ],
        &["udiv mul x 12 12", "udiv add mul n 100 i 100", "sdiv sub mul n 12 i 12"],
    ),
    (
        Rule::SignedAsUnsigned,
        &["sdiv n i", "srem n 7", "ashr n x", "slt i n"],
        &["sdiv x n", "slt x n"],
    ),
    (
        Rule::MapOverCases,
        &[
            "mul if ult x 5 2 3 if ult y 5 4 5",
            "add if ult x y x y 1",
            "ones if ult x 5 7 8",
            "sub if ult x y x y if ult x y z 1",
        ],
        &["add if ult x y x y z"],
    ),
    (Rule::FlattenCases, &["if ult x 5 if ult y 5 1 z 2"], &["if ult x 5 y z"]),
    (Rule::AbsorbConstantCase, &["if eq x 3 3 x"], &["if eq x 3 4 x", "if ule x 3 3 x"]),
    (
        Rule::BitsAsConditions,
        &["and bits 0 1 x bits 3 1 y", "add bits 0 1 x bit ult x y", "if ult x y bits 0 1 z 0:1"],
        &["and bits 0 2 x bits 3 2 y"],
    ),
    (
        Rule::CompareByFacts,
        &["ule n 100", "eq mul x 6 3", "slt sub i n 101"],
        &["ult n 100", "ult i n"],
    ),
    (
        Rule::CompareCases,
        &["ult if ult x 5 1 9 y", "eq if ult x y x y 3", "ule if ult x 5 1 9 if ult y 5 0 4"],
        &["ult add if ult x y x y z 3"],
    ),
    (
        Rule::PeelComparison,
        &[
            "ult add x 5 3",
            "eq mul n 12 24",
            "ule sub 7 x 9",
            "slt sext 16 a -3",
            "ult udiv x 10 7",
            "eq xor x 5 9",
            "ult sub 900 mul n 3 700",
            "eq sub x y 0",
            "ult bits 4 12 x 9:12",
        ],
        &["ult mul x 12 24", "ult xor x 5 9", "ult bits 4 11 x 9:11"],
    ),
    (
        Rule::SplitComparison,
        &["ult cat a b 777", "ne shl n 2 8", "slt cat a b -300"],
        &["ult cat bits 0 8 x bits 0 8 y 777"],
    ),
    (
        Rule::Tabulate,
        &["ult mul a 3:8 7:8", "eq and a 160:8 32:8", "ult mul a 3:8 a"],
        &["ult mul a b 7:8", "ult mul x x 7", "eq and a 85:8 5:8"],
    ),
    (
        Rule::CancelCommon,
        &[
            "ult add shl n 4 i add shl n 4 zext 16 a",
            "eq add x y add x z",
            "ule add i 1 n",
            "ult mul i 12 mul n 12",
            "slt sub i n sub zext 16 a n",
            "slt zext 16 a zext 16 b",
            "ult sext 16 a sext 16 b",
        ],
        &["ult add x y add x z", "ule add x 1 y", "ult mul x 12 mul y 12"],
    ),
    (
        Rule::OverflowByFacts,
        &["uadd? i n", "smul? i n", "uadd? or x 32768 or y 32768"],
        &["uadd? x n", "ssub? x n"],
    ),
    (
        Rule::OverflowAsComparison,
        &[
            "uadd? x 9",
            "uadd? x y",
            "usub? x y",
            "umul? x 9",
            "sadd? x -9",
            "ssub? x -32768",
            "ssub? 9 x",
            "ssub? -9 x",
            "smul? x -1",
            "smul? x -9",
            "smul? 9 x",
        ],
        &["sadd? x y", "umul? a b"],
    ),
];

/// The same expression, rewritten and as written.
type Both<T> = [T; 2];

struct Parser<'a> {
    terms: Terms,
    variables: Vec<(&'static str, Term)>,
    words: std::str::SplitWhitespace<'a>,
    rule: Rule,
    /// Whether the latest operator to be built fired the rule.
    fired: bool,
}

fn named<T: Copy + std::fmt::Debug>(word: &str, choices: &[T]) -> Option<T> {
    choices.iter().copied().find(|choice| format!("{choice:?}").eq_ignore_ascii_case(word))
}

impl<'a> Parser<'a> {
    fn new(rule: Rule, text: &'a str) -> Self {
        let mut terms = Terms::new();
        let mut variables = Vec::new();
        for (name, width) in [("x", 16), ("y", 16), ("z", 16), ("a", 8), ("b", 8)] {
            variables.push((name, terms.variable(width)));
        }
        variables.extend(["i", "n"].map(|name| (name, terms.bounded_variable(16, 0, 100, 0))));
        Self { terms, variables, words: text.split_whitespace(), rule, fired: false }
    }

    fn word(&mut self) -> &'a str {
        self.words.next().expect("an operand is missing")
    }

    fn count(&mut self) -> u32 {
        self.word().parse().expect("a count of bits")
    }

    fn watch<T>(&mut self, build: impl FnOnce(&mut Terms) -> T) -> T {
        let before = self.terms.hits(self.rule);
        let result = build(&mut self.terms);
        self.fired = self.terms.hits(self.rule) > before;
        result
    }

    fn build(&mut self, written: Node, rewrite: impl FnOnce(&mut Terms) -> Term) -> Both<Term> {
        let rewritten = self.watch(rewrite);
        [rewritten, self.terms.verbatim(self.terms.width(rewritten), written)]
    }

    fn choice(
        &mut self,
        [c, raw_c]: Both<Cond>,
        [a, raw_a]: Both<Term>,
        [b, raw_b]: Both<Term>,
    ) -> Both<Term> {
        self.build(Node::Cases([(raw_c, raw_a), (!raw_c, raw_b)].into()), |terms| {
            terms.ite(c, a, b)
        })
    }

    /// None, with nothing consumed, if a term comes next.
    fn cond(&mut self) -> Option<Both<Cond>> {
        let word = self.words.clone().next()?;
        let comparison: Option<Comparison> = named(word, &crate::world::COMPARISONS);
        let overflow: Option<Overflow> =
            word.strip_suffix('?').and_then(|word| named(word, &crate::world::OVERFLOWS));
        (comparison.is_some() || overflow.is_some()).then(|| self.word())?;
        let ([a, raw_a], [b, raw_b]) = (self.term(), self.term());
        Some(match comparison {
            Some(op) => [
                self.watch(|terms| terms.compare(op, a, b)),
                self.terms.verbatim_compare(op, raw_a, raw_b),
            ],
            None => {
                let op = overflow?;
                [
                    self.watch(|terms| terms.overflows(op, a, b)),
                    self.terms.verbatim_overflows(op, raw_a, raw_b),
                ]
            }
        })
    }

    fn term(&mut self) -> Both<Term> {
        use BinaryOp::*;
        let word = self.word();
        if let Some(op) =
            named(word, &[Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr])
        {
            let ([a, raw_a], [b, raw_b]) = (self.term(), self.term());
            return self.build(Node::Binary(op, raw_a, raw_b), |terms| terms.binary(op, a, b));
        }
        match word {
            "swap" => self.unary(UnaryOp::SwapBytes),
            "reverse" => self.unary(UnaryOp::ReverseBits),
            "ones" => self.unary(UnaryOp::CountOnes),
            "bits" => {
                let (low, width, [a, raw]) = (self.count(), self.count(), self.term());
                self.build(Node::Extract(raw, low), |terms| terms.extract(a, low, width))
            }
            "cat" => {
                let ([high, raw_high], [low, raw_low]) = (self.term(), self.term());
                self.build(Node::Concat([raw_low, raw_high].into()), |terms| {
                    terms.concat(high, low)
                })
            }
            "zext" => {
                let (width, [a, raw]) = (self.count(), self.term());
                let zeros = self.terms.constant(width - self.terms.width(a), 0);
                self.build(Node::Concat([raw, zeros].into()), |terms| terms.zero_extend(a, width))
            }
            "sext" => {
                let (width, [a, raw]) = (self.count(), self.term());
                self.build(Node::SignExtend(raw), |terms| terms.sign_extend(a, width))
            }
            "if" => {
                let (cond, a, b) = (self.cond().expect("a condition"), self.term(), self.term());
                self.choice(cond, a, b)
            }
            "bit" => {
                let cond = self.cond().expect("a condition");
                let [one, zero] = [1, 0].map(|value| [self.terms.constant(1, value); 2]);
                self.choice(cond, one, zero)
            }
            _ => [self.leaf(word); 2],
        }
    }

    fn unary(&mut self, op: UnaryOp) -> Both<Term> {
        let [a, raw] = self.term();
        self.build(Node::Unary(op, raw), |terms| terms.unary(op, a))
    }

    fn leaf(&mut self, word: &str) -> Term {
        if let Some(&(_, variable)) = self.variables.iter().find(|(name, _)| *name == word) {
            return variable;
        }
        let (value, width) = word.split_once(':').unwrap_or((word, "16"));
        let value: i128 = value.parse().unwrap_or_else(|_| panic!("`{word}` is unknown"));
        self.terms.constant(width.parse().expect("a width"), value as u128)
    }

    /// That the two forms of the whole expression differ.
    fn difference(&mut self) -> Cond {
        let differ = match self.cond() {
            Some([rewritten, written]) => self.terms.xor(rewritten, written),
            None => {
                let [rewritten, written] = self.term();
                self.terms.verbatim_compare(Comparison::Ne, rewritten, written)
            }
        };
        assert_eq!(self.words.next(), None, "words are left over");
        differ
    }
}

#[test]
fn every_rule_has_examples() {
    assert_eq!(EXAMPLES.iter().map(|example| example.0).collect::<Vec<_>>(), Rule::ALL);
}

#[test]
fn rules_fire_on_their_examples_and_not_on_near_misses() {
    let mut wrong = Vec::new();
    for &(rule, examples, near_misses) in EXAMPLES {
        for text in examples.iter().chain(near_misses) {
            let mut parser = Parser::new(rule, text);
            parser.difference();
            if parser.fired != examples.contains(text) {
                wrong.push((rule, text, parser.fired));
            }
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn both_back_ends_prove_each_example() {
    let mut solver = solver();
    for &(rule, examples, near_misses) in EXAMPLES {
        for text in examples.iter().chain(near_misses) {
            let mut parser = Parser::new(rule, text);
            let differ = parser.difference();
            for procedure in [Procedure::Cvc5, Procedure::BitBlasting] {
                match solver.ask_backend(procedure, &mut parser.terms, differ, unlimited()) {
                    Answer::Unsatisfiable => {}
                    Answer::Failed(why) if why.contains("not bit-blasted") => {}
                    answer => panic!("{procedure:?}, {rule:?}, `{text}`: {answer:?}"),
                }
            }
        }
    }
}
