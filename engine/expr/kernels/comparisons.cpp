#include "expr/kernels/families.h"
#include "expr/kernels/map.h"

namespace kote {
namespace {

/// Greater-than is less-than with its operands swapped.
enum class Relation : uint8_t { kEqual, kUnequal, kLess, kLessOrEqual };

template <Relation relation, class T>
bool holds(const T& a, const T& b) {
  if constexpr (relation == Relation::kEqual) return a == b;
  if constexpr (relation == Relation::kUnequal) return a != b;
  if constexpr (relation == Relation::kLess) return a < b;
  return a <= b;
}

bool is_short_constant(const Vector& side) {
  return side.type().is_string() && side.is_constant() && side.data<StringRef>()->is_inline();
}

template <Relation relation>
Vector compare(const Vector& left, const Vector& right) {
  if constexpr (relation == Relation::kEqual || relation == Relation::kUnequal) {
    // With no pointer to follow there is no branch, and the loop is vectorised.
    if (is_short_constant(left) || is_short_constant(right)) {
      return map_binary<uint8_t, StringRef>(
          kBoolType, left, right, [](const StringRef& a, const StringRef& b) {
            return holds<relation>((a.head() ^ b.head()) | (a.tail() ^ b.tail()), uint64_t{0});
          });
    }
  }
  if (left.type().has_nat()) {
    return map_binary<uint8_t, int64_t>(kBoolType, left, right, [](int64_t a, int64_t b) {
      // NaT is the least int64, so testing the left side is enough.
      if constexpr (relation == Relation::kUnequal) return (a == kNaT) | (a != b);
      return (a != kNaT) & holds<relation>(a, b);
    });
  }
  return visit_type(left.type(), [&]<class T>(T) {
    return map_binary<uint8_t, T>(kBoolType, left, right,
                                  [](const T& a, const T& b) { return holds<relation>(a, b); });
  });
}

Bounds compare_bounds(Relation relation, const Bounds& a, const Bounds& b, const Type& type) {
  bool may_be_true = a.may_be_present && b.may_be_present;
  bool may_be_false = may_be_true;
  if (may_be_true && a.range && b.range) {
    const auto& [a_min, a_max] = *a.range;
    const auto& [b_min, b_max] = *b.range;
    const bool may_be_equal = a_min <= b_max && b_min <= a_max;
    const bool may_differ = a_min < b_max || b_min < a_max;
    switch (relation) {
      case Relation::kEqual: may_be_true = may_be_equal, may_be_false = may_differ; break;
      case Relation::kUnequal: may_be_true = may_differ, may_be_false = may_be_equal; break;
      case Relation::kLess: may_be_true = a_min < b_max, may_be_false = b_min <= a_max; break;
      case Relation::kLessOrEqual:
        may_be_true = a_min <= b_max, may_be_false = b_min < a_max;
        break;
    }
  }
  const bool may_be_missing = a.may_be_missing || b.may_be_missing;
  const bool may_be_unordered = type.has_sentinel() ? may_be_missing : type.is_float();
  (relation == Relation::kUnequal ? may_be_true : may_be_false) |= may_be_unordered;
  return Bounds::of_truth(may_be_true, may_be_false, may_be_missing && !type.has_sentinel());
}

std::optional<Type> comparison_type(ArgumentTypes types) {
  if (types.size() != 2 || types[0] != types[1] || types[0].kind == Kind::kFloat16) return {};
  return kBoolType;
}

template <Relation relation>
void add(FunctionRegistry& registry, const char* name, const char* infix, bool swapped = false) {
  const size_t left = swapped ? 1 : 0;
  registry.add({
      .name = name,
      .result_type = comparison_type,
      .kernel = [=](Arguments in,
                    const Type&) { return compare<relation>(in[left], in[1 - left]); },
      .bounds =
          [=](std::span<const Bounds> in, ArgumentTypes types, const Type&) {
            return compare_bounds(relation, in[left], in[1 - left], types[0]);
          },
      .infix = infix,
  });
}

}  // namespace

void register_comparisons(FunctionRegistry& registry) {
  add<Relation::kEqual>(registry, "eq", "==");
  add<Relation::kUnequal>(registry, "ne", "!=");
  add<Relation::kLess>(registry, "lt", "<");
  add<Relation::kLessOrEqual>(registry, "le", "<=");
  add<Relation::kLess>(registry, "gt", ">", true);
  add<Relation::kLessOrEqual>(registry, "ge", ">=", true);
}

}  // namespace kote
