#pragma once

#include <algorithm>

#include "exec/weight.h"

namespace kote {

/// Keeps batches of long strings short. How long they are is known only once some have been read,
/// so a reader of strings starts with a few rows.
class BatchLength {
 public:
  explicit BatchLength(size_t most) : most_(most), rows_(most) {}

  void expect_text() { rows_ = std::min(most_, kFirstRows); }
  void count_text(const Vector& strings) { text_ += strings.is_flat() ? text_weight(strings) : 0; }

  /// After a batch of `last_rows`, in which the counted text was.
  size_t next(size_t last_rows) {
    if (last_rows == 0) return rows_;
    rows_ = std::min(most_, rows_ * kGrowth);
    if (const size_t per_row = std::exchange(text_, 0) / last_rows)
      rows_ = std::clamp<size_t>(kTextBytes / per_row, 1, rows_);
    return rows_;
  }

 private:
  static constexpr size_t kFirstRows = 32;
  static constexpr size_t kGrowth = 16;
  static constexpr size_t kTextBytes = size_t{4} << 20;

  size_t most_;
  size_t rows_;
  size_t text_ = 0;
};

}  // namespace kote
