//! The extensions that an x86 processor may have. The models include this file too.
//!
//! A processor is a `u64` with a bit for each of [`FEATURES`]. It has the features whose bits are
//! set, and all that those imply, so every number is a processor that Rust allows for.

pub const EAX: u32 = 0;
pub const EBX: u32 = 1;
pub const ECX: u32 = 2;
pub const EDX: u32 = 3;

/// The first of the extended leaves that has features.
const EXTENDED: u32 = 0x8000_0001;

pub struct Feature {
    /// As `#[target_feature]` takes it.
    pub name: &'static str,
    implies: &'static [&'static str],
    /// The leaf, the subleaf and the register in which `cpuid` reports it.
    pub place: [u32; 3],
    pub bit: u32,
}

const fn feature(
    name: &'static str,
    implies: &'static [&'static str],
    place: [u32; 3],
    bit: u32,
) -> Feature {
    Feature { name, implies, place, bit }
}

/// Each comes after those that it implies.
pub const FEATURES: [Feature; 63] = [
    feature("sse", &[], [1, 0, EDX], 25),
    feature("sse2", &["sse"], [1, 0, EDX], 26),
    feature("fxsr", &[], [1, 0, EDX], 24),
    feature("tsc", &[], [1, 0, EDX], 4),
    feature("mmx", &[], [1, 0, EDX], 23),
    feature("sse3", &["sse2"], [1, 0, ECX], 0),
    feature("ssse3", &["sse3"], [1, 0, ECX], 9),
    feature("sse4.1", &["ssse3"], [1, 0, ECX], 19),
    feature("sse4.2", &["sse4.1"], [1, 0, ECX], 20),
    feature("sse4a", &["sse3"], [EXTENDED, 0, ECX], 6),
    feature("popcnt", &[], [1, 0, ECX], 23),
    feature("lzcnt", &[], [EXTENDED, 0, ECX], 5),
    feature("tbm", &[], [EXTENDED, 0, ECX], 21),
    feature("bmi1", &[], [7, 0, EBX], 3),
    feature("bmi2", &[], [7, 0, EBX], 8),
    feature("adx", &[], [7, 0, EBX], 19),
    feature("movbe", &[], [1, 0, ECX], 22),
    feature("cmpxchg16b", &[], [1, 0, ECX], 13),
    feature("ermsb", &[], [7, 0, EBX], 9),
    feature("rtm", &[], [7, 0, EBX], 11),
    feature("rdrand", &[], [1, 0, ECX], 30),
    feature("rdseed", &[], [7, 0, EBX], 18),
    feature("xsave", &[], [1, 0, ECX], 26),
    feature("xsaveopt", &["xsave"], [13, 1, EAX], 0),
    feature("xsavec", &["xsave"], [13, 1, EAX], 1),
    feature("xsaves", &["xsave"], [13, 1, EAX], 3),
    feature("aes", &["sse2"], [1, 0, ECX], 25),
    feature("pclmulqdq", &["sse2"], [1, 0, ECX], 1),
    feature("sha", &["sse2"], [7, 0, EBX], 29),
    feature("gfni", &["sse2"], [7, 0, ECX], 8),
    feature("kl", &["sse2"], [25, 0, EBX], 0),
    feature("widekl", &["kl"], [25, 0, EBX], 2),
    feature("avx", &["sse4.2", "xsave"], [1, 0, ECX], 28),
    feature("f16c", &["avx"], [1, 0, ECX], 29),
    feature("fma", &["avx"], [1, 0, ECX], 12),
    feature("avx2", &["avx"], [7, 0, EBX], 5),
    feature("vaes", &["avx2", "aes"], [7, 0, ECX], 9),
    feature("vpclmulqdq", &["avx", "pclmulqdq"], [7, 0, ECX], 10),
    feature("sha512", &["avx2"], [7, 1, EAX], 0),
    feature("sm3", &["avx"], [7, 1, EAX], 1),
    feature("sm4", &["avx2"], [7, 1, EAX], 2),
    feature("avxvnni", &["avx2"], [7, 1, EAX], 4),
    feature("avxifma", &["avx2"], [7, 1, EAX], 23),
    feature("avxvnniint8", &["avx2"], [7, 1, EDX], 4),
    feature("avxneconvert", &["avx2"], [7, 1, EDX], 5),
    feature("avxvnniint16", &["avx2"], [7, 1, EDX], 10),
    feature("avx512f", &["avx2", "fma", "f16c"], [7, 0, EBX], 16),
    feature("avx512dq", &["avx512f"], [7, 0, EBX], 17),
    feature("avx512ifma", &["avx512f"], [7, 0, EBX], 21),
    feature("avx512pf", &["avx512f"], [7, 0, EBX], 26),
    feature("avx512er", &["avx512f"], [7, 0, EBX], 27),
    feature("avx512cd", &["avx512f"], [7, 0, EBX], 28),
    feature("avx512bw", &["avx512f"], [7, 0, EBX], 30),
    feature("avx512vl", &["avx512f"], [7, 0, EBX], 31),
    feature("avx512vbmi", &["avx512bw"], [7, 0, ECX], 1),
    feature("avx512vbmi2", &["avx512bw"], [7, 0, ECX], 6),
    feature("avx512vnni", &["avx512f"], [7, 0, ECX], 11),
    feature("avx512bitalg", &["avx512bw"], [7, 0, ECX], 12),
    feature("avx512vpopcntdq", &["avx512f"], [7, 0, ECX], 14),
    feature("avx512vp2intersect", &["avx512f"], [7, 0, EDX], 8),
    feature("avx512fp16", &["avx512bw"], [7, 0, EDX], 23),
    feature("avx512bf16", &["avx512bw"], [7, 1, EAX], 5),
    feature("fma4", &["avx", "sse4a"], [EXTENDED, 0, ECX], 16),
];

/// For each feature, the bits of which any one gives a processor that feature.
pub const WITNESSES: [u64; FEATURES.len()] = {
    let mut witnesses = [0; FEATURES.len()];
    let mut index = FEATURES.len();
    while index > 0 {
        index -= 1;
        witnesses[index] |= 1 << index;
        let mut implied = FEATURES[index].implies;
        while let [first, rest @ ..] = implied {
            witnesses[position(first).unwrap()] |= witnesses[index];
            implied = rest;
        }
    }
    witnesses
};

pub const fn position(name: &str) -> Option<usize> {
    let mut index = 0;
    while index < FEATURES.len() {
        if FEATURES[index].name.eq_ignore_ascii_case(name) {
            return Some(index);
        }
        index += 1;
    }
    None
}

/// The processor with these features. Names that are not in the table are passed over.
pub fn processor<'a>(names: impl IntoIterator<Item = &'a str>) -> u64 {
    names.into_iter().filter_map(position).fold(0, |bits, index| bits | 1 << index)
}

/// The positions of the processor's features that none of its others implies.
pub fn highest(processor: u64) -> impl Iterator<Item = usize> {
    (0..FEATURES.len()).filter(move |&index| processor & WITNESSES[index] == 1 << index)
}
