//! The hostile but safe types and functions that generated programs share.

pub const ITEM: &str = "Item";
pub const LIAR: &str = "Liar";
pub const HASHING: &str = "Hashing";

/// What `Item` is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    /// It owns a block, and its clone, drop, comparisons and hash may panic.
    Owning,
    Aligned,
    ZeroSized,
}

/// Each piece starts with a line `//# WORD`, and a program gets those whose words it has.
const PIECES: &str = include_str!("pieces.txt");

impl Element {
    pub const ALL: [Element; 3] = [Element::Owning, Element::Aligned, Element::ZeroSized];

    pub fn name(self) -> &'static str {
        ["owning", "aligned", "zero_sized"][self as usize]
    }

    pub fn is_copy(self) -> bool {
        self != Element::Owning
    }

    /// For a constant parameter, and an array that a type is built on. The next is taken if the
    /// library refuses one, as many want a power of two.
    pub fn lengths(self) -> &'static [&'static str] {
        [&["3", "4"][..], &["1"], &["2"]][self as usize]
    }

    /// `program` with the pieces that it needs after it. Without a fuse, nothing needs to tick.
    pub fn complete(self, program: &str) -> String {
        let has_fuse = program.contains("fuse(");
        let calmed =
            |text: &str| if has_fuse { text.to_owned() } else { text.replace("tick(); ", "") };
        let variant = if self == Element::Owning && !has_fuse { "calm" } else { self.name() };
        let mut source = calmed(program);
        for piece in PIECES.split("//# ").skip(1) {
            let (heading, code) = piece.split_once('\n').unwrap_or_default();
            let (word, only) = heading.split_once(" if ").unwrap_or((heading, variant));
            if only == variant && word.split(' ').any(|word| program.contains(word)) {
                source += &format!("\n{}\n", calmed(code).trim_end());
            }
        }
        source
    }
}
