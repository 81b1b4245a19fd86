//! Simpler inputs to try in place of those that a sample happened to have.

use membound_ir::protocol::tag;

use crate::outcome::Draw;

/// Simplest first. Each is less than `draw`, so taking one again and again comes to an end.
pub(super) fn simpler_than(draw: &Draw) -> Vec<Draw> {
    match *draw {
        Draw::Scalar { tag, width, bits } => {
            // The low bits of a float are no simpler number.
            let tries = if tag == tag::FLOAT { 1 } else { usize::MAX };
            let mut smaller: Vec<u128> =
                [0, 1, bits & 0xf, bits & 0xff, bits / 2].into_iter().take(tries).collect();
            smaller.retain(|&other| other < bits);
            smaller.sort_unstable();
            smaller.dedup();
            smaller.into_iter().map(|bits| Draw::Scalar { tag, width, bits }).collect()
        }
        Draw::Bytes { len, ref set } => {
            let sizes = std::iter::successors(Some(set.len()), |&size| Some(size / 2));
            let without = |start: usize, size: usize| Draw::Bytes {
                len,
                set: [&set[..start], &set[set.len().min(start + size)..]].concat(),
            };
            let parts = |size| (0..set.len()).step_by(size).map(move |start| without(start, size));
            sizes.take_while(|&size| size > 0).flat_map(parts).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_get_smaller() {
        let number = |tag, bits| Draw::Scalar { tag, width: 32, bits };
        let simpler = |tag, bits| simpler_than(&number(tag, bits));
        let expected = [0, 1, 4, 0x34, 0x91a].map(|bits| number(tag::SIGNED, bits));
        assert_eq!(simpler(tag::SIGNED, 0x1234), expected);
        assert_eq!(simpler(tag::FLOAT, 0x1234), [number(tag::FLOAT, 0)]);
        assert_eq!(simpler(tag::SIGNED, 0), []);
    }

    #[test]
    fn blocks_lose_ever_smaller_parts() {
        let block = |set: &[(u64, u8)]| Draw::Bytes { len: 9, set: set.to_vec() };
        let expected = [block(&[]), block(&[(4, 2)]), block(&[(0, 1)])];
        assert_eq!(simpler_than(&block(&[(0, 1), (4, 2)])), expected);
        assert_eq!(simpler_than(&block(&[])), []);
    }
}
