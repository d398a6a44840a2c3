#include <algorithm>
#include <numeric>

#include "column/cpu.h"
#include "expr/time/ticks.h"
#include "expr/time/time.h"

namespace kote {
namespace {

/// Finds a time's shift by way of equal buckets, nearly all of which hold one change or none.
class ShiftTable {
 public:
  ShiftTable(std::vector<int64_t> changes, const std::vector<std::optional<int64_t>>& shifts)
      : changes_(std::move(changes)) {
    for (const std::optional<int64_t>& shift : shifts) {
      shifts_.push_back(shift.value_or(kNaT));
      has_gaps_ |= !shift;
      least_ = std::min(least_, shift.value_or(0));
      most_ = std::max(most_, shift.value_or(0));
    }
    if (!changes_.empty()) first_ = changes_.front() - 1, last_ = changes_.back();
    while (bucket_of(last_) > 8 * changes_.size()) ++bucket_bits_;
    reached_.resize(bucket_of(last_) + 2);
    for (const int64_t change : changes_) ++reached_[bucket_of(change) + 1];
    std::partial_sum(reached_.begin(), reached_.end(), reached_.begin());
    changes_.push_back(INT64_MAX);
  }

  Vector apply(const Vector& times) const {
    Vector shifted = Vector::allocate(times.type(), times.size());
    const auto* in = times.data<int64_t>();
    if (times.size() == 0 || shifts_all_alike(in, shifted.data<int64_t>(), times.size())) {
      return shifted;
    }
    std::transform(in, in + times.size(), shifted.data<int64_t>(),
                   [this](int64_t time) { return add_ticks(time, shifts_[reached_by(time)]); });
    return shifted;
  }

  Bounds bounds(const Bounds& times) const {
    Bounds shifted = mapped_bounds(
        times, [this](int64_t min) { return add_ticks(min, least_); },
        [this](int64_t max) { return add_ticks(max, most_); });
    shifted.may_be_missing |= has_gaps_;
    return shifted;
  }

 private:
  size_t bucket_of(int64_t time) const {
    return (static_cast<uint64_t>(time) - static_cast<uint64_t>(first_)) >> bucket_bits_;
  }

  /// Times that are nearly in order seldom straddle a change. False if these do.
  bool shifts_all_alike(const int64_t* times, int64_t* shifted, size_t size) const {
    const size_t reached = reached_by(times[0]);
    if (reached != reached_by(times[size / 2]) || reached != reached_by(times[size - 1])) {
      return false;
    }
    return vectorized(
        [](const int64_t* in, int64_t* __restrict out, size_t count, int64_t begin, int64_t end,
           int64_t shift) {
          int64_t strays = 0;
          for (size_t i = 0; i < count; ++i) {
            out[i] = add_ticks(in[i], shift);
            strays |= ((in[i] < begin) & (in[i] != kNaT)) | (in[i] >= end);
          }
          return strays == 0;
        },
        times, shifted, size, reached == 0 ? kNaT : changes_[reached - 1], changes_[reached],
        shifts_[reached]);
  }

  size_t reached_by(int64_t any_time) const {
    const int64_t time = std::clamp(any_time, first_, last_);
    size_t reached = reached_[bucket_of(time)];
    reached += time >= changes_[reached] ? 1 : 0;  // Apart from the loop, this needs no branch.
    while (time >= changes_[reached]) ++reached;
    return reached;
  }

  /// The last is one that no time reaches.
  std::vector<int64_t> changes_;
  std::vector<int64_t> shifts_;
  /// For each bucket, the number of changes before it.
  std::vector<uint32_t> reached_;
  int bucket_bits_ = 0;
  int64_t first_ = 0;
  int64_t last_ = 0;
  int64_t least_ = 0;
  int64_t most_ = 0;
  bool has_gaps_ = false;
};

}  // namespace

FunctionPtr shifting_function(std::vector<int64_t> changes,
                              const std::vector<std::optional<int64_t>>& shifts) {
  const bool is_inside = changes.empty() || (changes.front() > kNaT && changes.back() < INT64_MAX);
  if (shifts.size() != changes.size() + 1 || !std::ranges::is_sorted(changes) || !is_inside) {
    fail("changes must ascend, with a shift before and after each");
  }
  const auto table = std::make_shared<const ShiftTable>(std::move(changes), shifts);
  return std::make_shared<const Function>(Function{
      .name = "shift_time",
      .result_type = same_time_type,
      .kernel = [table](Arguments in, const Type&) { return table->apply(in[0]); },
      .bounds = [table](std::span<const Bounds> in, ArgumentTypes,
                        const Type&) { return table->bounds(in[0]); },
  });
}

}  // namespace kote
