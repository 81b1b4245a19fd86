//! Linear equations with small coefficients that some points satisfy. They are guesses, and are checked.

/// Elimination is done modulo this prime, so that nothing overflows.
const PRIME: u64 = (1 << 61) - 1;
const LARGEST_COEFFICIENT: u64 = 64;

fn times(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

fn minus(a: u64, b: u64) -> u64 {
    (a % PRIME + PRIME - b % PRIME) % PRIME
}

fn inverse(value: u64) -> u64 {
    let bits = (0..u64::BITS).rev().map(|bit| (PRIME - 2) >> bit & 1);
    bits.fold(1, |power, bit| times(times(power, power), if bit == 1 { value } else { 1 }))
}

/// Sums that are the same at all points, as indices with coefficients. The last index of each is in no other.
pub(super) fn constant_sums(points: &[Vec<u64>]) -> Vec<Vec<(usize, i64)>> {
    let Some((origin, others)) = points.split_first() else { return Vec::new() };
    let from_origin =
        |point: &Vec<u64>| point.iter().zip(origin).map(|(&a, &b)| minus(a, b)).collect();
    let mut rows: Vec<Vec<u64>> = others.iter().map(from_origin).collect();
    let (mut pivots, mut sums) = (Vec::new(), Vec::new());
    for column in 0..origin.len() {
        let rank = pivots.len();
        let Some(found) = (rank..rows.len()).find(|&row| rows[row][column] != 0) else {
            let parts =
                pivots.iter().zip(&rows).map(|(&pivot, row)| (pivot, minus(0, row[column])));
            sums.extend(with_small_coefficients(&Vec::from_iter(parts.chain([(column, 1)]))));
            continue;
        };
        rows.swap(rank, found);
        let scale = inverse(rows[rank][column]);
        let pivot: Vec<u64> = rows[rank].iter().map(|&it| times(it, scale)).collect();
        for row in &mut rows {
            let factor = row[column];
            row.iter_mut().zip(&pivot).for_each(|(it, &by)| *it = minus(*it, times(factor, by)));
        }
        rows[rank] = pivot;
        pivots.push(column);
    }
    sums
}

fn with_small_coefficients(sum: &[(usize, u64)]) -> Option<Vec<(usize, i64)>> {
    let small = |value: u64| match value {
        ..=LARGEST_COEFFICIENT => Some(value as i64),
        _ => (PRIME - value <= LARGEST_COEFFICIENT).then(|| -((PRIME - value) as i64)),
    };
    (1..=LARGEST_COEFFICIENT).find_map(|factor| {
        let parts = sum.iter().filter(|part| part.1 != 0);
        parts.map(|&(index, value)| Some((index, small(times(value, factor))?))).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_and_multiples_are_found_and_unrelated_numbers_are_not() {
        let point = |a: u64, b: u64, other: u64| vec![4 * a, b, other, a + b + 7, 9];
        let points = [
            point(1, 5, 3),
            point(1 << 40, 2, 77),
            point(3, 1 << 50, 1),
            point(8, 8, 1000),
            point(0, 1, 2),
        ];
        assert_eq!(constant_sums(&points), [vec![(0, -1), (1, -4), (3, 4)], vec![(4, 1)]]);
    }
}
