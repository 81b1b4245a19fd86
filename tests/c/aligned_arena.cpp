// The program's own `operator new` gives out parts of a block from aligned `new`.
#include <cassert>
#include <new>
#include <string>
#include <vector>

static char *arena;
static std::size_t used;

void *operator new(std::size_t size) {
    if (!arena) arena = static_cast<char *>(operator new(512, std::align_val_t(64)));
    void *block = arena + used;
    used += (size + 15) / 16 * 16;
    return block;
}

void operator delete(void *) noexcept {}
void operator delete(void *, std::size_t) noexcept {}

// expect: proved
void string_starts_the_arena() {
    std::string first(20, 'a'), second(30, 'b');
    assert(first[0] < second[0]);
}

// expect: failed uninitialized
void reference_kept_over_pop_back() {
    std::vector<int> numbers{1, 2};
    const int &last = numbers.back();
    numbers.pop_back();
    assert(last == 2); // fails here
}
