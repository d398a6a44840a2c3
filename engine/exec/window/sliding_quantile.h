#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "column/growing_array.h"
#include "plan/table.h"

namespace kote {

/// The values around a quantile of a range of rows whose ends only move forward. NaN is skipped.
///
/// The values up to the quantile are in one heap and the rest in another. A row that has left the
/// range stays in its heap until it comes to the top, or until such rows are the majority.
class SlidingQuantile {
 public:
  /// The quantile lies `fraction` of the way from `lower` to `upper`.
  struct Neighbours {
    double count;
    double lower;
    double upper;
    double fraction;

    double linear() const { return fraction == 0 ? lower : lower + ((upper - lower) * fraction); }
    double midpoint() const { return fraction == 0 ? lower : (lower + upper) / 2; }
  };

  SlidingQuantile(const double* values, double quantile) : values_(values), quantile_(quantile) {}

  Neighbours move_to(RowRange rows) {
    for (size_t row = begin_; row < std::min(rows.begin, end_); ++row) {
      if (!is_sentinel(values_[row])) --(is_low({values_[row], row}) ? low_.count : high_.count);
    }
    begin_ = rows.begin;
    low_.drop_before(begin_);
    high_.drop_before(begin_);
    balance();
    for (end_ = std::max(end_, begin_); end_ < rows.end; ++end_) {
      const Entry entry{values_[end_], end_};
      if (is_sentinel(entry.value)) continue;
      is_low(entry) ? low_.push(entry) : high_.push(entry);
      balance();
    }
    const auto count = static_cast<double>(low_.count + high_.count);
    if (count == 0) return {0, sentinel<double>(), 0, 0};
    const double fraction = place() - static_cast<double>(low_.count - 1);
    return {count, low_.top().value, fraction == 0 ? 0 : high_.top().value, fraction};
  }

 private:
  struct Entry {
    double value;
    size_t row;

    bool operator<(const Entry& other) const {
      return value < other.value || (value == other.value && row < other.row);
    }
    bool operator>(const Entry& other) const { return other < *this; }
  };

  template <class Order>
  struct Heap {
    GrowingArray<Entry> entries;
    /// Those still in the range.
    size_t count = 0;
    size_t size = 0;

    const Entry& top() const { return entries[0]; }
    void push(const Entry& entry) {
      entries.grow_to(++size, entry);
      entries[size - 1] = entry;
      std::push_heap(entries.data(), entries.data() + size, Order());
      ++count;
    }
    Entry pop(size_t begin) {
      const Entry entry = top();
      std::pop_heap(entries.data(), entries.data() + size--, Order());
      --count;
      drop_before(begin);
      return entry;
    }
    /// Afterwards the top, if there is one, is in the range.
    void drop_before(size_t begin) {
      Entry* all = entries.data();
      if (size > (2 * count) + 8) {
        size = std::remove_if(all, all + size, [=](const Entry& e) { return e.row < begin; }) - all;
        std::make_heap(all, all + size, Order());
      }
      while (size != 0 && top().row < begin) std::pop_heap(all, all + size--, Order());
    }
  };

  bool is_low(const Entry& entry) const { return low_.size != 0 && !(entry > low_.top()); }
  /// Of the quantile among the sorted values, of which there must be some.
  double place() const { return quantile_ * static_cast<double>(low_.count + high_.count - 1); }
  void balance() {
    if (low_.count + high_.count == 0) return;
    const size_t num_low = static_cast<size_t>(place()) + 1;
    while (low_.count > num_low) high_.push(low_.pop(begin_));
    while (low_.count < num_low) low_.push(high_.pop(begin_));
  }

  const double* values_;
  double quantile_;
  size_t begin_ = 0;
  size_t end_ = 0;
  Heap<std::less<>> low_;
  Heap<std::greater<>> high_;
};

}  // namespace kote
