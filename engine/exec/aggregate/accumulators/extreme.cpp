#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "column/cpu.h"
#include "column/missing.h"
#include "column/text_arena.h"
#include "exec/aggregate/accumulators/state_accumulator.h"

namespace kote {
namespace {

/// A NaN that is a value, not a missing one, is the greatest float, as it is in a sort.
template <bool is_max, class T>
bool beats(const T& challenger, const T& holder) {
  const T& low = is_max ? holder : challenger;
  const T& high = is_max ? challenger : holder;
  if constexpr (std::is_floating_point_v<T>) return !(low >= high) & (low == low);
  return low < high;
}

template <class T, bool is_max>
struct Record {
  T value = is_max ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();
  bool is_set = false;

  void add(T challenger) {
    if constexpr (std::is_integral_v<T>) {
      value = is_max ? std::max(value, challenger) : std::min(value, challenger);
    } else {
      value = (!is_set | beats<is_max>(challenger, value)) ? challenger : value;
    }
    is_set = true;
  }
  void merge(const Record& other) {
    if (other.is_set) add(other.value);
  }
};

template <class T, bool is_max>
class Extreme final : public StateAccumulator<Record<T, is_max>> {
 public:
  explicit Extreme(Type type) : type_(type) {}

  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    this->template add_each<T>(groups, arguments[0]);
  }

  void add_to_first(size_t num_rows, Arguments arguments) override {
    constexpr size_t kLanes = 128 / sizeof(T);
    const T* values = arguments[0].data<T>();
    const size_t whole = num_rows - (num_rows % kLanes);
    const auto lanes = vectorized(
        [](const T* in, size_t size) {
          std::array<T, kLanes> best;
          best.fill(in[0]);
          for (size_t i = 0; i < size; i += kLanes) {
#pragma GCC unroll 1
            for (size_t lane = 0; lane < kLanes; ++lane) {
              const T value = in[i + lane];
              best[lane] = beats<is_max>(value, best[lane]) ? value : best[lane];
            }
          }
          return best;
        },
        values, whole);
    for (const T value : lanes) this->states()->add(value);
    for (size_t i = whole; i < num_rows; ++i) this->states()->add(values[i]);
  }

  std::vector<Vector> finish(Run& /*run*/) override {
    const Vector values = this->template finish_each<T>(
        type_, [](auto& record) { return record.is_set ? record.value : T{}; });
    const Vector is_unset =
        this->template finish_each<uint8_t>(kBoolType, [](auto& record) { return !record.is_set; });
    return {mark_missing(values, is_unset.values_buffer())};
  }

 private:
  Type type_;
};

template <bool is_max>
class TextExtreme final : public Accumulator {
 public:
  explicit TextExtreme(Type type) : type_(type) {}

  void grow_to(size_t num_groups) override { records_.resize(num_groups); }
  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    const auto* values = arguments[0].data<StringRef>();
    for (size_t i = 0; i < groups.size(); ++i) offer(groups[i], values[i].view());
  }
  void add_to_first(size_t num_rows, Arguments arguments) override {
    const auto* values = arguments[0].data<StringRef>();
    offer(0, std::min_element(values, values + num_rows, beats<is_max, StringRef>)->view());
  }
  void merge(const Accumulator& other, std::span<const uint32_t> from,
             const uint32_t* to) override {
    for (size_t i = 0; i < from.size(); ++i) {
      if (const auto& record = static_cast<const TextExtreme&>(other).records_[from[i]])
        offer(to[i], *record);
    }
  }
  std::vector<Vector> finish(Run& /*run*/) override {
    TextArena arena;
    Buffer values = Buffer::of<StringRef>(records_.size());
    Buffer mask = Buffer::allocate(records_.size());
    for (size_t group = 0; group < records_.size(); ++group) {
      const auto& record = records_[group];
      values.as<StringRef>()[group] = record ? arena.keep(StringRef(*record)) : StringRef{};
      mask.as()[group] = record ? 0 : 1;
    }
    return {
        Vector::flat(type_, records_.size(), std::move(values), std::move(mask), arena.owner())};
  }

 private:
  void offer(uint32_t group, std::string_view text) {
    std::optional<std::string>& record = records_[group];
    if (!record || beats<is_max, std::string_view>(text, *record)) record = text;
  }

  Type type_;
  std::vector<std::optional<std::string>> records_;
};

template <bool is_max>
std::unique_ptr<Accumulator> make(Type type) {
  if (type.is_string()) return std::make_unique<TextExtreme<is_max>>(type);
  return visit_fixed(type, [&]<class T>(T) -> std::unique_ptr<Accumulator> {
    return std::make_unique<Extreme<T, is_max>>(type);
  });
}

}  // namespace

std::unique_ptr<Accumulator> make_extreme(Type type, bool is_max) {
  return is_max ? make<true>(type) : make<false>(type);
}

}  // namespace kote
