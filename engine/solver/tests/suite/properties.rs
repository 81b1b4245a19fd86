//! What the term manager promises, on random terms.

use membound_ops::{mask, sign_extend};
use membound_term::{Budgets, Column, Cond, Model, Node, Order, Part, ROWS, Term, Terms};

use crate::seeds;
use crate::world::{COMPARISONS, OVERFLOWS, Truth, World};

/// Runs `check` repeatedly on grown worlds of every kind, with a guard that holds in some row.
fn for_each_world(count: u64, check: impl Fn(&mut World, &Truth, &[usize], u64)) {
    for seed in seeds(count) {
        let mut world = match seed % 4 {
            0 => World::complete(seed, &[4]),
            1 => World::complete(seed, &[1, 8, 64]),
            _ => World::sampled(seed),
        };
        (0..70).for_each(|_| world.grow());
        for _ in 0..30 {
            let mut guard = world.truths[0].clone();
            for _ in 0..world.random.u32(..5) {
                let next = world.truth();
                let rows: Vec<bool> =
                    guard.rows.iter().zip(&next.rows).map(|(p, q)| p & q).collect();
                if rows.contains(&true) {
                    guard = Truth { cond: world.terms.and(guard.cond, next.cond), rows };
                }
            }
            let rows: Vec<usize> = (0..guard.rows.len()).filter(|&row| guard.rows[row]).collect();
            check(&mut world, &guard, &rows, seed);
        }
    }
}

fn holds(world: &mut World, cond: Cond, row: usize) -> bool {
    world.models[row].holds(&world.terms, cond)
}

#[test]
fn constructors_keep_the_meaning() {
    for seed in seeds(600) {
        let widths: &[u32] = if seed % 6 == 0 { &[4] } else { &[1, 5, 8, 64] };
        let mut world =
            if seed % 3 == 0 { World::complete(seed, widths) } else { World::sampled(seed) };
        (0..120).for_each(|_| world.grow());
        let World { terms, models, values, truths, .. } = &mut world;
        for (row, model) in models.iter_mut().enumerate() {
            for value in values.iter() {
                let node = terms.node(value.term);
                assert_eq!(model.bits(terms, value.term), value.rows[row], "seed {seed}: {node:?}");
            }
            for truth in truths.iter() {
                assert_eq!(
                    model.holds(terms, truth.cond),
                    truth.rows[row],
                    "seed {seed}: {:?}",
                    truth.cond
                );
            }
        }
    }
}

#[test]
fn exactly_one_case_holds() {
    for_each_world(40, |world, guard, _, seed| {
        let value = world.value();
        let narrowed = world.terms.narrow(value.term, guard.cond);
        for part in world.terms.parts([Part::Term(narrowed)]) {
            let Part::Term(term) = part else { continue };
            let Node::Cases(cases) = world.terms.node(term).clone() else { continue };
            for row in 0..world.models.len() {
                assert_eq!(
                    cases.iter().filter(|case| holds(world, case.0, row)).count(),
                    1,
                    "seed {seed}"
                );
            }
        }
    });
}

#[test]
fn ranges_and_known_bits_hold() {
    for_each_world(400, |world, guard, rows, seed| {
        let value = world.value();
        if value.width() > 128 {
            return;
        }
        let (low, high) = world.terms.range(value.term, guard.cond);
        let (min, max) = world.terms.signed_range(value.term, guard.cond);
        for &row in rows {
            let bits = value.rows[row].low_u128();
            assert!((low..=high).contains(&bits), "seed {seed}: {bits} in {low}..={high}");
            assert!((min..=max).contains(&sign_extend(bits, value.width())), "seed {seed}");
            assert_eq!(bits & mask(world.terms.trailing_zeros(value.term)), 0, "seed {seed}");
        }
    });
}

#[test]
fn narrowing_agrees_under_the_guard() {
    for_each_world(400, |world, guard, rows, seed| {
        let mut value = world.value();
        value.term = world.terms.narrow(value.term, guard.cond);
        for &row in rows {
            assert_eq!(
                world.models[row].bits(&world.terms, value.term),
                value.rows[row],
                "seed {seed}"
            );
        }
    });
}

#[test]
fn guarded_comparisons_agree_under_the_guard() {
    for_each_world(400, |world, guard, rows, seed| {
        let (a, b) = world.pair();
        for (comparison, overflow) in COMPARISONS.into_iter().zip(OVERFLOWS) {
            let compared = world.terms.compare_under(comparison, a.term, b.term, guard.cond);
            let overflows = world.terms.overflows_under(overflow, a.term, b.term, guard.cond);
            for &row in rows {
                let (a, b) = (&a.rows[row], &b.rows[row]);
                assert_eq!(
                    holds(world, compared, row),
                    comparison.on_bits(a, b),
                    "seed {seed}: {comparison:?}"
                );
                assert_eq!(
                    holds(world, overflows, row),
                    overflow.on_bits(a, b),
                    "seed {seed}: {overflow:?}"
                );
            }
        }
    });
}

#[test]
fn alternatives_and_enumerations_have_the_one_right_entry() {
    for_each_world(300, |world, guard, rows, seed| {
        let value = world.value();
        let mut lists = vec![world.terms.alternatives(value.term, guard.cond).to_vec()];
        if value.width() <= 64
            && let Some(values) = world.terms.enumerate(value.term, guard.cond, 40)
        {
            assert!(values.len() <= 40 && values.is_sorted_by(|a, b| a.1 < b.1), "seed {seed}");
            let as_term = |(cond, number): (Cond, u64)| {
                (cond, world.terms.constant(value.width(), number.into()))
            };
            lists.push(values.into_iter().map(as_term).collect());
        }
        for list in lists {
            let rebuilt = world.terms.cases(&list);
            for &row in rows {
                let mut chosen: Vec<Term> = list
                    .iter()
                    .filter(|entry| holds(world, entry.0, row))
                    .map(|entry| entry.1)
                    .collect();
                assert_eq!(chosen.len(), 1, "seed {seed}");
                chosen.push(rebuilt);
                for term in chosen {
                    assert_eq!(
                        world.models[row].bits(&world.terms, term),
                        value.rows[row],
                        "seed {seed}"
                    );
                }
            }
        }
    });
}

#[test]
fn separators_tell_disjoint_guards_apart() {
    for_each_world(200, |world, guard, _, seed| {
        let branch = world.truth().cond;
        let [a, b] = [branch, !branch].map(|side| {
            let (side, further) = (world.terms.and(guard.cond, side), world.truth().cond);
            if world.random.bool() { side } else { world.terms.and(side, further) }
        });
        let separator = world.terms.separator(a, b);
        for row in 0..world.models.len() {
            let excluded = if holds(world, separator, row) { b } else { a };
            assert!(!holds(world, excluded, row), "seed {seed}");
        }
    });
}

#[test]
fn conjuncts_and_intersections_match_the_rows() {
    for_each_world(200, |world, guard, rows, seed| {
        let conjuncts = world.terms.conjuncts(guard.cond);
        for (row, &expected) in guard.rows.iter().enumerate() {
            assert_eq!(
                conjuncts.iter().all(|&cond| holds(world, cond, row)),
                expected,
                "seed {seed}"
            );
        }
        let other = world.truth();
        if rows.iter().any(|&row| other.rows[row]) {
            assert!(world.terms.intersects(guard.cond, other.cond), "seed {seed}");
        }
    });
}

#[test]
fn exact_conditions_are_satisfiable_unless_false() {
    for seed in seeds(100) {
        let mut world = World::complete(seed, &[4, 8]);
        (0..100).for_each(|_| world.grow());
        for truth in world.truths.iter().filter(|truth| world.terms.is_exact(truth.cond)) {
            assert_eq!(truth.rows.contains(&true), truth.cond != Cond::FALSE, "seed {seed}");
            assert_eq!(truth.rows.contains(&false), truth.cond != Cond::TRUE, "seed {seed}");
        }
    }
}

#[test]
fn substitution_agrees_with_setting_the_variable() {
    for_each_world(80, |world, guard, rows, seed| {
        let (value, replacement) = (world.value(), world.value());
        let terms = &mut world.terms;
        let width = replacement.width();
        let fits = |terms: &mut membound_term::Terms, variable: Term| {
            width <= 128
                && terms.width(variable) == width
                && terms.range(variable, Cond::TRUE) == (0, mask(width))
        };
        let variables = [terms.variables(value.term), terms.variables_of(guard.cond)].concat();
        let Some(variable) = variables.into_iter().find(|&it| fits(terms, it)) else { return };
        let mut substitution = membound_term::Substitution::new([(variable, replacement.term)]);
        let term = substitution.term(terms, value.term);
        let cond = substitution.cond(terms, guard.cond);
        for row in (0..world.models.len()).filter(|row| row % 4 == 0 || rows.contains(row)) {
            let (mut model, mut changed) = (world.models[row].clone(), world.models[row].clone());
            changed.set_bits(terms, variable, replacement.rows[row].clone());
            assert_eq!(model.bits(terms, term), changed.bits(terms, value.term), "seed {seed}");
            assert_eq!(model.holds(terms, cond), changed.holds(terms, guard.cond), "seed {seed}");
        }
    });
}

/// Each byte is a length, by which the reader skips ahead.
#[test]
fn a_parser_has_a_small_guard_in_the_order_of_reading() {
    let size_in = |order| {
        let mut terms = Terms::new();
        terms.set_budgets(Budgets { order, single: 1 << 20, exact: 1 << 20, ..Budgets::default() });
        let mut arrivals = [Cond::FALSE; 32];
        arrivals[0] = Cond::TRUE;
        for at in 0..24 {
            let byte = terms.variable(8);
            for len in 1..8 {
                let skips = terms.within(byte, len as u128, len as u128);
                let goes = terms.and(arrivals[at], skips);
                arrivals[at + len] = terms.or(arrivals[at + len], goes);
            }
        }
        terms.parts([Part::Cond(arrivals[24])]).len()
    };
    let [forwards, backwards] = [Order::AsRead, Order::NewestFirst].map(size_in);
    assert!(forwards < 200 && backwards > 4 * forwards, "{forwards} and {backwards}");
}

#[test]
fn a_set_holds_the_values_of_its_intervals() {
    for_each_world(30, |world, _, _, seed| {
        let value = world.value();
        if value.width() > 64 {
            return;
        }
        let taken = |row: usize| value.rows[row].low_u128() as u64;
        let near = |random: &mut fastrand::Rng| {
            let end =
                taken(random.usize(..value.rows.len())).wrapping_add(random.i64(-9..9) as u64);
            end & mask(value.width()) as u64
        };
        let mut ends: Vec<u64> = (0..40).map(|_| near(&mut world.random)).collect();
        ends.sort_unstable();
        ends.dedup();
        let mut intervals: Vec<(u64, u64)> =
            ends.chunks(2).map(|it| (it[0], it[it.len() - 1])).collect();
        intervals.iter_mut().step_by(3).for_each(|it| it.1 = it.0);
        let cond = world.terms.among(value.term, &intervals);
        for row in 0..value.rows.len() {
            let expected = intervals.iter().any(|it| (it.0..=it.1).contains(&taken(row)));
            assert_eq!(holds(world, cond, row), expected, "seed {seed}");
        }
    });
}

#[test]
fn a_set_of_numbers_made_from_bytes_tests_the_bytes() {
    let (mut terms, mut random) = (Terms::new(), fastrand::Rng::with_seed(1));
    let bytes = [terms.variable(8), terms.variable(8)];
    let [low, high] = [(0, 6), (1, 5)].map(|(at, bits)| terms.extract(bytes[at], 0, bits));
    let number = terms.concat(high, low);
    let number = terms.zero_extend(number, 32);
    let intervals: Vec<(u64, u64)> =
        (0..14).map(|at| (at * 150 + random.u64(..9), at * 150 + random.u64(9..150))).collect();
    let cond = terms.among(number, &intervals);
    assert!(terms.is_exact(cond));
    for value in 0..1 << 11 {
        let mut model = Model::default();
        model.set(&terms, bytes[0], u128::from(value & 63 | 128));
        model.set(&terms, bytes[1], u128::from(value >> 6));
        assert_eq!(
            model.holds(&terms, cond),
            intervals.iter().any(|it| (it.0..=it.1).contains(&value))
        );
    }
}

#[test]
fn columns_have_the_values_of_their_rows() {
    for_each_world(60, |world, _, _, seed| {
        let (value, first) = (world.value(), world.random.usize(..world.models.len()));
        let World { terms, models, .. } = world;
        let (node, rows) = (terms.node(value.term), models.len());
        let is_computed =
            !node.operands().is_empty() && !matches!(node, Node::Cases(_) | Node::Select(..));
        if !is_computed
            || node.operands().iter().chain([&value.term]).any(|&it| terms.width(it) > 64)
        {
            return;
        }
        let mut column = |term| -> Column {
            std::array::from_fn(|row| models[(first + row) % rows].value(terms, term) as u64)
        };
        let (operands, mut result): (Vec<Column>, _) =
            (node.operands().into_iter().map(&mut column).collect(), [7; ROWS]);
        terms.apply_to_columns(value.term, |index| &operands[index], &mut result);
        assert_eq!(result, column(value.term), "seed {seed}: {node:?}");
    });
}
