#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "column/growing_array.h"
#include "plan/table.h"

namespace kote {

/// The median of a range of rows whose ends only move forward. NaN is skipped.
///
/// The lower half of the values is in one heap and the upper half in another. A row that has left
/// the range stays in its heap until it comes to the top, or until such rows are the majority.
class SlidingMedian {
 public:
  struct Middle {
    double count;
    double value;
  };

  explicit SlidingMedian(const double* values) : values_(values) {}

  Middle move_to(RowRange rows) {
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
    if (count == 0) return {0, sentinel<double>()};
    const double lower = low_.top().value;
    return {count, low_.count > high_.count ? lower : (lower + high_.top().value) / 2};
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
  void balance() {
    while (low_.count > high_.count + 1) high_.push(low_.pop(begin_));
    while (low_.count < high_.count) low_.push(high_.pop(begin_));
  }

  const double* values_;
  size_t begin_ = 0;
  size_t end_ = 0;
  Heap<std::less<>> low_;
  Heap<std::greater<>> high_;
};

}  // namespace kote
