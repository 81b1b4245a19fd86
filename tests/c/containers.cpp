// Strings and queues whose storage reaches beyond their elements.
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <membound.h>
#include <queue>
#include <string>
#include <vector>

static const char *const LONG_TEXT = "too long to be kept in the string itself";

// expect: failed out-of-bounds
void string_is_only_reserved() {
    std::string text;
    text.reserve(64);
    std::strcpy(text.data(), __VERIFIER_nondet_bool() ? "abc" : ""); // fails here
}

// expect: proved
void string_is_resized() {
    std::string text;
    text.resize(64);
    std::strcpy(text.data(), __VERIFIER_nondet_bool() ? "abc" : "");
}

// expect: failed out-of-bounds
void pointer_kept_over_erase() {
    std::string text = LONG_TEXT;
    const char *last = &text.back();
    text.erase(text.begin() + 3, text.end());
    assert(*last == 'f'); // fails here
}

// expect: failed out-of-bounds
void length_goes_with_the_buffer() {
    std::u32string text(20, U'a'), other(30, U'b');
    text.resize(2);
    text.swap(other);
    std::u32string moved = std::move(other);
    assert(moved.data()[3] == U'a'); // fails here
}

// expect: proved
void strings_grow_into_their_capacity() {
    std::string text = LONG_TEXT, other = "short";
    text.resize(__VERIFIER_nondet_bool() ? 3 : 20);
    text.push_back('a');
    text += other;
    text.insert(1, text.c_str() + 2);
    text.replace(0, 1, 5, 'b');
    other.swap(text);
    text = other + other;
    other.clear();
    other.assign(text, 0, 10);
    text = std::move(other);
    other.append(12, 'c');
    text.shrink_to_fit();
    assert(std::strlen(text.c_str()) == 10 && other.data()[12] == 0);
}

// expect: failed uninitialized
void reference_kept_over_pop() {
    std::queue<int> numbers;
    numbers.push(1), numbers.push(2);
    const int &first = numbers.front();
    numbers.pop();
    assert(first == 1); // fails here
}

// expect: proved
void references_to_the_other_elements_stay() {
    std::deque<int> numbers{1, 2, 3};
    const int &middle = numbers[1];
    numbers.pop_front(), numbers.pop_back();
    numbers.push_back(4), numbers.push_front(5);
    assert(middle == 2 && numbers[0] + numbers[2] == 9);
}

template <class T> struct Plain {
    using value_type = T;
    T *allocate(std::size_t count) { return static_cast<T *>(std::malloc(count * sizeof(T))); }
    void deallocate(T *block, std::size_t) { std::free(block); }
};

static int last_after_shrinking_to(std::size_t size) {
    std::vector<int, Plain<int>> numbers{1, 2, 3};
    const int &second = numbers[1];
    numbers.resize(size);
    return second + 1;
}

// expect: failed uninitialized
void element_ends_under_another_allocator() { last_after_shrinking_to(1); } // fails here

// expect: proved
void element_stays_under_another_allocator() { assert(last_after_shrinking_to(2) == 3); }

template <class T> struct Borrowed {
    using value_type = T;
    T *buffer;
    T *allocate(std::size_t) { return buffer; }
    void deallocate(T *, std::size_t) {}
    template <class U> void destroy(U *) {}
};

// expect: proved
void allocator_keeps_its_elements() {
    int buffer[1];
    std::vector<int, Borrowed<int>>(Borrowed<int>{buffer}).push_back(7);
    assert(buffer[0] == 7);
}

static std::string greeting(bool is_long) {
    if (is_long) {
        std::string text = LONG_TEXT;
        return text;
    }
    return "hello";
}

// expect: proved
void local_of_an_inner_block_is_returned() {
    assert(greeting(__VERIFIER_nondet_bool()).size() >= 5);
    std::deque<int> numbers{1, 3};
    assert(*numbers.insert(numbers.begin() + 1, 2) == 2);
}

// expect: failed use-after-free
void characters_of_a_returned_string_are_kept() {
    const char *text = greeting(true).c_str();
    assert(*text == 't'); // fails here
}
