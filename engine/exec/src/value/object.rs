//! The identity of an allocation, which a pointer carries as its provenance.

use membound_ir::Align;

/// No object lies closer than this to either end of the address space, so real code may compute
/// `end - 32` on a small buffer without wrapping.
pub const MARGIN: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Region {
    /// An integer. If it was computed from an address, using it as a pointer finds the object again.
    None,
    /// An address whose provenance was dropped on purpose, as by `ptr::without_provenance`.
    Bare,
    Global,
    /// A function, or a symbol that is defined nowhere.
    Code,
    Stack,
    Heap,
}

/// Never reused. It holds all that the object's address depends on, as that outlives the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    /// The order of allocation within the region, or for globals and code that of first use.
    pub serial: u32,
    pub region: Region,
    pub align: Align,
    size_class: u8,
}

impl ObjectId {
    pub const NONE: ObjectId = ObjectId::new(Region::None, 0, Align(0), 0);
    pub const BARE: ObjectId = ObjectId::new(Region::Bare, 0, Align(0), 0);

    #[inline]
    pub const fn new(region: Region, serial: u32, align: Align, largest_size: u64) -> ObjectId {
        let class = u64::BITS - largest_size.leading_zeros();
        ObjectId { serial, region, align, size_class: if class > 63 { 63 } else { class as u8 } }
    }

    #[inline]
    pub fn is_object(self) -> bool {
        self.region > Region::Bare
    }

    /// A stack slot or heap block, which has a beginning and an end.
    pub fn is_allocated(self) -> bool {
        self.region >= Region::Stack
    }

    /// At least the object's size.
    #[inline]
    pub fn room(self) -> u64 {
        1 << self.size_class
    }

    /// Whether the address at this offset cannot have wrapped around or reached null.
    #[inline]
    pub fn reaches(self, offset: i128) -> bool {
        -i128::from(MARGIN) < offset && offset < i128::from(self.room() + MARGIN)
    }
}
