// Boost.OpenMethod. Answers each case name on standard input with `name<TAB>ns<TAB>checksum`.
//
// The objects carry their method table's address (inplace_vptr), so no call hashes a type id.

#include <boost/openmethod.hpp>
#include <boost/openmethod/initialize.hpp>
#include <boost/openmethod/inplace_vptr.hpp>

#include <chrono>
#include <cstdint>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

namespace om = boost::openmethod;
namespace mp = boost::mp11;
using std::int64_t;

constexpr int few = 1024, many = 65536;
constexpr int classes = 8;

struct Shape : om::inplace_vptr_base<Shape> {
    virtual ~Shape() = default;
    int64_t value = 0;
};

template <int N> struct Kind : Shape, om::inplace_vptr_derived<Kind<N>, Shape> {};

using Area = om::method<struct AreaId, int64_t(om::virtual_<const Shape&>)>;
using Collide =
    om::method<struct CollideId, int64_t(om::virtual_<const Shape&>, om::virtual_<const Shape&>)>;

template <int N> int64_t area(const Kind<N>& shape) { return shape.value + N; }

template <int L, int R> int64_t collide(const Kind<L>& left, const Kind<R>& right) {
    return left.value + right.value + classes * L + R;
}

template <int... N> void add_areas(std::integer_sequence<int, N...>) {
    static Area::override<area<N>...> overriders;
}

template <int... N> void add_collisions(std::integer_sequence<int, N...>) {
    static Collide::override<collide<N / classes, N % classes>...> overriders;
}

using Shapes = std::vector<std::unique_ptr<Shape>>;

template <class NextClass> Shapes make_shapes(int objects, NextClass next_class) {
    Shapes shapes;
    shapes.reserve(objects);
    for (int index = 0; index < objects; ++index) {
        mp::mp_with_index<classes>(next_class(), [&](auto n) {
            shapes.push_back(std::make_unique<Kind<decltype(n)::value>>());
        });
        shapes.back()->value = index;
    }
    return shapes;
}

// The same order as `shuffled` in workload.rs.
Shapes shuffled(int objects, std::uint32_t state) {
    return make_shapes(objects, [&] { return (state = state * 1664525u + 1013904223u) >> 29; });
}

[[gnu::noinline]] int64_t sum_areas(const Shapes& shapes) {
    int64_t sum = 0;
    for (const auto& shape : shapes) sum += Area::fn(*shape);
    return sum;
}

[[gnu::noinline]] int64_t sum_collisions(const Shapes& left, const Shapes& right) {
    int64_t sum = 0;
    auto other = right.begin();
    for (const auto& shape : left) sum += Collide::fn(*shape, **other++);
    return sum;
}

// One round, as `Workload::round` in workload.rs times it.
template <class Pass> void answer(const std::string& name, int objects, Pass pass) {
    using Clock = std::chrono::steady_clock;
    for (int64_t count = 1;; count *= 2) {
        volatile int64_t checksum = 0;
        const auto start = Clock::now();
        for (int64_t done = 0; done < count; ++done) checksum = pass();
        const std::chrono::duration<double, std::nano> elapsed = Clock::now() - start;
        if (elapsed >= std::chrono::microseconds(500)) {
            const double each = elapsed.count() / (count * objects);
            std::cout << name << '\t' << each << '\t' << checksum << std::endl;
            return;
        }
    }
}

int main() {
    add_areas(std::make_integer_sequence<int, classes>());
    add_collisions(std::make_integer_sequence<int, classes * classes>());
    om::initialize();

    const Shapes same = make_shapes(few, [] { return 1; });
    const Shapes left = shuffled(many, 1), right = shuffled(many, 2);
    for (std::string name; std::getline(std::cin, name);) {
        if (name == "dispatch-one") {
            answer(name, few, [&] { return sum_areas(same); });
        } else if (name == "dispatch-mixed") {
            answer(name, many, [&] { return sum_areas(left); });
        } else if (name == "dispatch-double") {
            answer(name, many, [&] { return sum_collisions(left, right); });
        } else {
            std::cerr << "no case is named " << name << '\n';
            return 1;
        }
    }
}
