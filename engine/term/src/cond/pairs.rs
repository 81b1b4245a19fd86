//! A cache for the operations on two conditions, which are asked millions of times.

use super::Cond;

const FIRST_BITS: u32 = 8;
const MOST_BITS: u32 = 20;

/// A pair has one place, and takes it from whatever was there. A look thus touches one cache line.
pub(super) struct PairCache {
    /// A free place has two constants, which no operation asks about.
    places: Vec<([Cond; 2], Cond)>,
    bits: u32,
    /// How many more may be stored before it grows.
    room: usize,
}

const FREE: ([Cond; 2], Cond) = ([Cond::TRUE; 2], Cond::TRUE);

impl Default for PairCache {
    fn default() -> PairCache {
        PairCache { places: vec![FREE; 1 << FIRST_BITS], bits: FIRST_BITS, room: 1 << FIRST_BITS }
    }
}

impl PairCache {
    #[inline]
    fn place(&self, [a, b]: [Cond; 2]) -> usize {
        let both = u64::from(a.0) << 32 | u64::from(b.0);
        (both.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - self.bits)) as usize
    }

    #[inline]
    pub fn get(&self, pair: [Cond; 2]) -> Option<Cond> {
        let (known, result) = self.places[self.place(pair)];
        (known == pair).then_some(result)
    }

    /// Hands `result` back, for use as a function's last expression.
    #[inline]
    pub fn put(&mut self, pair: [Cond; 2], result: Cond) -> Cond {
        self.room -= 1;
        if self.room == 0 {
            self.grow();
        }
        let place = self.place(pair);
        self.places[place] = (pair, result);
        result
    }

    /// Also forgets whichever pair has taken its place.
    pub fn remove(&mut self, pair: [Cond; 2]) {
        let place = self.place(pair);
        self.places[place] = FREE;
    }

    #[cold]
    fn grow(&mut self) {
        self.room = 1 << self.bits;
        if self.bits < MOST_BITS {
            self.bits += 1;
            let old = std::mem::replace(&mut self.places, vec![FREE; 1 << self.bits]);
            for entry in old.into_iter().filter(|&entry| entry != FREE) {
                let place = self.place(entry.0);
                self.places[place] = entry;
            }
        }
    }
}
