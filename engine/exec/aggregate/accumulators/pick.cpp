// first, last, arg_min and their kin: each keeps the value of a group's row with the lowest rank.
#include "column/growing_array.h"
#include "column/missing.h"
#include "column/order_word.h"
#include "column/text_arena.h"
#include "exec/aggregate/accumulator.h"

namespace kote {
namespace {

struct Rank {
  uint64_t key = UINT64_MAX;
  uint64_t position = UINT64_MAX;

  bool operator==(const Rank&) const = default;
  bool beats(const Rank& other) const {
    return (key < other.key) | ((key == other.key) & (position < other.position));
  }
};

/// `T` stands for any type of its width.
template <class T>
class Pick final : public Accumulator {
 public:
  explicit Pick(const AggregateCall& call)
      : type_(call.column->type),
        key_flip_(call.function == "arg_max" ? UINT64_MAX : 0),
        position_flip_(call.function.starts_with("last") ? INT64_MAX : 0) {}

  void grow_to(size_t num_groups) override {
    ranks_.grow_to(num_groups, {});
    values_.grow_to(num_groups, {});
    is_missing_.grow_to(num_groups, 1);
  }

  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    const Vector& values = arguments[arguments.size() - 2];
    const auto* positions = arguments.back().data<uint64_t>();
    const Buffer keys = arguments.size() == 3 ? order_words(arguments.front()) : Buffer();
    const auto rank_of = [&](size_t row) {
      return Rank{keys ? keys.as<uint64_t>()[row] ^ key_flip_ : 0, positions[row] ^ position_flip_};
    };
    // Meeting the rows that are likely to win first means that few values are copied in vain.
    for (size_t i = 0; i < groups.size(); ++i) {
      const size_t row = position_flip_ != 0 ? groups.size() - 1 - i : i;
      if (rank_of(row).beats(ranks_[groups[row]])) {
        keep(groups[row], rank_of(row), values.data<T>()[row],
             values.mask() != nullptr ? values.mask()[row] : 0);
      }
    }
  }

  void merge(const Accumulator& other, std::span<const uint32_t> from,
             const uint32_t* to) override {
    const auto& theirs = static_cast<const Pick&>(other);
    for (size_t i = 0; i < from.size(); ++i) {
      const Rank& rank = theirs.ranks_[from[i]];
      if (rank.beats(ranks_[to[i]]))
        keep(to[i], rank, theirs.values_[from[i]], theirs.is_missing_[from[i]]);
    }
  }

  std::vector<Vector> finish(Run& /*run*/) override {
    const Vector values = Vector::flat(type_, values_.size(),
                                       Buffer::copy_of(values_.data(), values_.size() * sizeof(T)),
                                       {}, arena_.owner());
    return {mark_missing(values, is_missing_.buffer())};
  }

 private:
  void keep(uint32_t group, Rank rank, const T& value, uint8_t is_missing) {
    ranks_[group] = rank;
    is_missing_[group] = is_missing;
    if constexpr (std::is_same_v<T, StringRef>) {
      values_[group] = arena_.keep(value);
    } else {
      values_[group] = value;
    }
  }

  Type type_;
  uint64_t key_flip_;
  uint64_t position_flip_;
  GrowingArray<Rank> ranks_;
  GrowingArray<T> values_;
  GrowingArray<uint8_t> is_missing_;
  TextArena arena_;
};

}  // namespace

std::unique_ptr<Accumulator> make_pick(const AggregateCall& call) {
  return visit_width(call.column->type.width(), [&]<class T>(T) -> std::unique_ptr<Accumulator> {
    return std::make_unique<Pick<T>>(call);
  });
}

}  // namespace kote
