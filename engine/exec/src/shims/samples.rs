//! Boundary and random values, for concrete runs that look for bugs which lie deep but are common.

use fastrand::Rng;

/// Of an arbitrary buffer, only so many bytes are not zero.
const RANDOM_BYTES: u64 = 256;

pub struct Sampler {
    random: Rng,
    /// How often in 16 a one-bit draw is set. Loops that go on while one is need it lopsided.
    bias: u8,
    /// Equal numbers and neighbours are what comparisons test for.
    latest: u128,
    /// Whether a byte is a choice among equals, and no number with boundaries.
    has_even_bytes: bool,
}

impl Sampler {
    pub fn new(seed: u64) -> Sampler {
        let mut random = Rng::with_seed(seed);
        Sampler {
            bias: [8, 8, 12, 14, 15, 4, 1][random.usize(..7)],
            latest: 0,
            has_even_bytes: false,
            random,
        }
    }

    pub fn with_even_bytes(self) -> Sampler {
        Sampler { has_even_bytes: true, ..self }
    }

    /// At most `most`.
    fn scalar(&mut self, most: u128) -> u128 {
        let (random, bits) = (&mut self.random, u128::BITS - most.leading_zeros());
        if bits <= 1 {
            return most.min((random.u8(..16) < self.bias).into());
        }
        if bits == u8::BITS && self.has_even_bytes {
            return random.u128(..=most);
        }
        let near = |value: u128, random: &mut Rng| value.wrapping_add_signed(random.i128(-1..=1));
        let value = match random.u8(..10) {
            0 | 1 => random.u128(..=8),
            2 => most - random.u128(..=1),
            3 => near(1 << (bits - 1), random),
            4 => near(1 << random.u32(..bits), random),
            5 => near(self.latest, random),
            6 | 7 => random.u128(..=most) >> random.u32(..bits),
            _ => random.u128(..=most),
        };
        self.latest = value.min(most);
        self.latest
    }

    /// The same, but mostly within a bound that may yet prove too low. Otherwise hardly a run would get
    /// past a row of assumptions.
    pub(super) fn scalar_likely_within(&mut self, bound: Option<u128>, most: u128) -> u128 {
        let tried = bound.map_or(most, |bound| match self.random.u8(..32) {
            0 => most,
            1..4 => bound.saturating_mul(2) | 1,
            _ => bound,
        });
        self.scalar(tried.min(most))
    }

    pub(super) fn bytes(&mut self, len: u64) -> Vec<(u64, u8)> {
        let all = (0..len.min(RANDOM_BYTES)).map(|at| (at, self.scalar(u8::MAX.into()) as u8));
        all.filter(|&(_, byte)| byte != 0).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn most_samples_keep_to_a_likely_bound_and_some_do_not() {
        let within = |bound| {
            let draw = |seed| Sampler::new(seed).scalar_likely_within(bound, u64::MAX.into());
            (0..1000).map(draw).filter(|&it| it <= 7).count()
        };
        assert!((900..990).contains(&within(Some(7))) && within(None) < 400);
    }
}
