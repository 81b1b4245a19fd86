// The program's own `operator new` gives out parts of one object.
#include <cassert>
#include <string>
#include <vector>

alignas(16) static char arena[512];
static std::size_t used;

void *operator new(std::size_t size) {
    void *block = arena + used;
    used += (size + 15) / 16 * 16;
    return block;
}

void operator delete(void *) noexcept {}
void operator delete(void *, std::size_t) noexcept {}

// expect: failed uninitialized
void reference_kept_over_pop_back() {
    std::vector<int> numbers{1, 2};
    const int &last = numbers.back();
    numbers.pop_back();
    assert(last == 2); // fails here
}

// expect: proved
void neighbours_keep_their_elements() {
    std::string text(20, 'a');
    std::vector<int> numbers{1, 2}, others{3, 4};
    text.clear(), numbers.pop_back();
    numbers.push_back(5), numbers.push_back(6);
    assert(numbers[0] + numbers[1] + others[0] == 9);
}
