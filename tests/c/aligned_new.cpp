// A block from the `new` that takes an alignment goes back to the `delete` that takes it.
#include <new>

struct alignas(64) Line {
    char bytes[64];
};

extern "C" {

// expect: failed invalid-free
void aligned_block_is_deleted_plainly() { operator delete(new Line); } // fails here

// expect: failed invalid-free
void aligned_array_is_deleted_plainly() { operator delete[](new Line[2]); } // fails here

// expect: failed invalid-free
void plain_block_is_deleted_as_aligned() { delete static_cast<Line *>(operator new(64)); } // fails here

// expect: failed invalid-free
void block_is_deleted_with_another_alignment() {
    operator delete(new Line, std::align_val_t{32}); // fails here
}

// expect: failed invalid-free
void aligned_block_is_deleted_with_only_a_tag() { operator delete(new Line, std::nothrow); } // fails here

// expect: proved
void each_block_is_deleted_as_it_was_made() {
    delete new Line;
    delete[] new Line[2];
    delete new (std::nothrow) Line;
    operator delete(new Line, std::align_val_t{64});
    operator delete(operator new(64));
    operator delete(new int, std::nothrow);
    operator delete[](new int[2], std::nothrow);
    operator delete(new Line, std::align_val_t{64}, std::nothrow);
    operator delete[](new Line[2], std::align_val_t{64}, std::nothrow);
}
}
