// `new` and `delete`, statics, and the parts of the C++ library that are in its headers.
#include <cassert>
#include <cstdlib>
#include <iostream>
#include <membound.h>
#include <memory>
#include <pthread.h>
#include <string>
#include <vector>

// expect: failed invalid-free
void array_given_to_delete() { delete new int[2]; } // fails here

// expect: failed invalid-free
void malloc_paired_with_delete() { delete static_cast<int *>(std::malloc(4)); } // fails here

// expect: failed double-free
void deleted_twice() {
    int *number = new int;
    delete number;
    delete number; // fails here
}

struct alignas(64) Line { char bytes[64]; };

// expect: proved
void each_form_of_new() {
    delete new int;
    delete[] new std::string[2];
    delete new (std::nothrow) int;
    delete new Line();
    delete[] new Line[2]();
}

struct Base {
    Base() { start(); }
    void start() { run(); }
    virtual void run() = 0;
};

struct Derived : Base {
    void run() override {}
};

// expect: failed invalid-call
void pure_virtual_called_by_a_constructor() { Derived derived; } // fails here

static int made;
static std::vector<int> global{1, 2, 3};

static int once() {
    static int number = ++made;
    return number;
}

// expect: proved
void statics_are_initialized_once() { assert(global[2] == 3 && once() == 1 && once() == 1); }

// expect: failed use-after-free
void reference_kept_while_a_vector_grows() {
    std::vector<int> numbers{1};
    int &first = numbers[0];
    numbers.push_back(2);
    first = 3; // fails here
}

// expect: failed precondition
void index_within_the_capacity_only() {
    std::vector<int> numbers(2);
    numbers.pop_back();
    numbers[__VERIFIER_nondet_bool()] = 1; // fails here
}

// expect: proved
void strings_and_owning_pointers() {
    auto text = std::make_shared<std::string>("longer than the inline buffer");
    auto copy = std::make_unique<std::string>(*text + __VERIFIER_nondet_char());
    assert(copy->size() == text->size() + 1);
}

// expect: inconclusive unsupported
void throwing() { throw 1; }

// expect: inconclusive unsupported
void thread_exits_below_a_destructor() {
    auto owner = std::make_unique<int>();
    pthread_exit(nullptr);
}
