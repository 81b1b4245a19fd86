// Objects that have ended, or never were, within storage that is still there.
#include <cassert>
#include <membound.h>
#include <new>
#include <vector>

// expect: failed out-of-bounds
void reference_kept_over_pop_back() {
    std::vector<int> numbers{1, 2};
    int &last = numbers.back();
    if (__VERIFIER_nondet_bool()) numbers.pop_back();
    last = 3; // fails here
}

// expect: failed out-of-bounds
void iterator_kept_over_clear() {
    std::vector<int> numbers{1, 2};
    auto first = numbers.begin();
    numbers.clear();
    assert(*first == 1); // fails here
}

// expect: failed out-of-bounds
void capacity_is_only_reserved() {
    std::vector<int> numbers;
    numbers.reserve(4);
    numbers.push_back(1);
    numbers.data()[__VERIFIER_nondet_bool()] = 1; // fails here
}

// expect: proved
void only_elements_are_used() {
    std::vector<int> numbers{1, 2}, others;
    int &first = numbers.front();
    if (__VERIFIER_nondet_bool()) numbers.pop_back();
    first = 3;
    numbers.insert(numbers.begin(), 2, 4);
    numbers.erase(numbers.begin());
    others.swap(numbers);
    others.resize(4);
    numbers = others;
    assert(numbers.data()[1] == 3 && others.data()[3] == 0);
}

struct Empty {};

struct Counter {
    int count = 1;
    ~Counter() {}
};

// expect: failed uninitialized
void member_read_after_the_destructor() {
    alignas(Counter) char storage[sizeof(Counter)];
    auto *counter = new (storage) Counter;
    counter->~Counter();
    assert(counter->count == 1); // fails here
}

struct Padded {
    int number = 1;
    char letter = 2;
    ~Padded() {}
};

struct Tag : Empty {
    ~Tag() {}
};

struct Neighbours {
    [[no_unique_address]] Padded padded;
    char in_the_padding = 3;
    [[no_unique_address]] Tag tag;
};

struct Holder {
    int *block = new int;
    ~Holder() {}
};

// expect: proved
void storage_is_used_again_after_the_destructor() {
    Neighbours all;
    all.tag.~Tag();
    assert(all.padded.number == 1);
    all.padded.~Padded();
    assert(all.in_the_padding == 3);
    new (&all) Neighbours;
    assert(all.padded.number == 1);
    static Holder holder;
}

struct Shape { virtual void draw() {} };
struct Named { virtual void name() {} };
struct Circle : Shape { int radius = 1; };
struct Ring : Named, Circle {};
namespace {
struct Square : Shape { int side = 2; };
}

// expect: failed invalid-value
void downcast_to_a_sibling() {
    Circle circle;
    Square square;
    Shape *shape = __VERIFIER_nondet_bool() ? static_cast<Shape *>(&circle) : &square;
    static_cast<Circle *>(shape)->radius = 3; // fails here
}

// expect: proved
void downcasts_to_the_right_class() {
    Ring ring;
    Square square;
    Shape *round = &ring, *angular = &square, *none = nullptr;
    assert(static_cast<Circle *>(round)->radius + static_cast<Ring &>(*round).radius == 2);
    assert(static_cast<Square *>(angular)->side == 2 && !static_cast<Ring *>(none));
}

template <class Whole> struct Part {
    Whole *whole = static_cast<Whole *>(this);
    virtual void run() {}
    ~Part() { assert(whole == static_cast<Whole *>(this)); }
};

template <class Whole> struct PlainPart {
    Whole *owner = static_cast<Whole *>(this);
};

struct Machine : Part<Machine> {};
struct Copied : Part<Machine> {};
struct Robot final : Named, Part<Robot>, PlainPart<Robot> {};
namespace {
struct Crane : virtual Shape, Part<Crane> {};
struct Tower : Named, Crane {};
}

// expect: proved
void downcast_before_the_object_is_whole() {
    Machine machine;
    Robot robot;
    Tower tower;
    assert(machine.whole == &machine && robot.whole == robot.owner && tower.whole == &tower);
    delete new Crane;
}

// expect: failed invalid-value
void base_is_given_another_class() { Copied copied; } // fails here

struct Factory : Part<Factory> {
    Part<Factory> spare;
};

// expect: failed invalid-value
void member_is_taken_for_the_object_under_construction() { Factory factory; } // fails here

struct Tally : Counter {
    int total = 2;
};

// expect: failed uninitialized
void member_read_after_an_implicit_destructor() {
    alignas(Tally) char storage[sizeof(Tally)];
    auto *tally = new (storage) Tally;
    tally->~Tally();
    assert(tally->total == 2); // fails here
}
