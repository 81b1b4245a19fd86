// `const` members, which only a new object may replace.
#include <cassert>
#include <membound.h>
#include <new>
#include <utility>
#include <vector>

struct Account {
    const int id;
    int balance = 0;
    const int branch = __VERIFIER_nondet_bool() ? 1 : 2;
};

class Ticket {
  public:
    const int number;
    explicit Ticket(int given) : number(0) { const_cast<int &>(number) = given; }
    Ticket(const Ticket &) = default;
    Ticket &operator=(const Ticket &other) {
        const_cast<int &>(number) = other.number;
        return *this;
    }
};

// expect: failed read-only-write
void assignment_casts_const_away() {
    Ticket first(1), second(2);
    first = second; // fails here
}

// expect: failed read-only-write
void member_of_an_element_is_written() {
    std::vector<Account> accounts{{1}};
    ++*const_cast<int *>(&accounts[0].id); // fails here
}

// expect: proved
void objects_are_replaced() {
    Ticket first(1), second(2);
    new (&first) Ticket(second);
    Account account{first.number}, list[2] = {{1}, {.id = account.id > 1 ? 3 : 4}};
    Account *again = new (&account) Account{list[1].id, 5};
    again->balance = 6;
    const int fixed = again->id;
    auto capture = [fixed, copy = account] { return fixed + copy.id; };
    assert(capture() == 6);
}

// expect: proved
void pointee_is_only_seen_as_const() {
    Account account{1};
    const Account *view = &account;
    const_cast<int &>(view->balance) = 2;
}

// expect: proved
void view_is_cast_back_to_the_real_class() {
    std::pair<int, int> stored{1, 2};
    auto *view = reinterpret_cast<std::pair<const int, int> *>(&stored);
    reinterpret_cast<std::pair<int, int> *>(view)->first = 3;
    reinterpret_cast<std::pair<int, int> &>(*view).first = 4;
}
