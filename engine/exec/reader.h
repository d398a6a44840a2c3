// Where a pipeline's rows come from.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "column/selection.h"
#include "expr/expr.h"

namespace kote {

/// One thread's way through a Source. A column costs nothing until it is read.
class Reader {
 public:
  virtual ~Reader() = default;

  /// A handle for `read`, if this reader gives the value of `expr` itself.
  virtual std::optional<size_t> find_input(const ExprPtr& expr) = 0;

  virtual void start_morsel(size_t morsel) = 0;
  /// Moves to the morsel's next batch and returns its size, or 0 at the end.
  virtual size_t next_batch() = 0;
  /// The batch's chosen rows, or all of them if `chosen` is null. At most once per input and batch.
  virtual Vector read(size_t input, const Selection* chosen) = 0;

  /// Allows the reader to leave out rows for which `hint` is not true, instead of the last hint.
  virtual void set_hint(const ExprPtr& /*hint*/) {}
};

/// Rows in order, cut into morsels that threads can read independently. Safe for concurrent use.
class Source {
 public:
  virtual ~Source() = default;

  virtual size_t num_morsels() const = 0;
  /// How many rows come before a morsel, if the source knows; `num_morsels()` gives the total.
  virtual std::optional<size_t> rows_before(size_t morsel) const = 0;
  /// An upper bound, at most SIZE_MAX.
  virtual size_t max_rows() const = 0;
  /// Makes `rows_before` known, if that is cheap beside reading every column.
  virtual void count_rows() {}
  virtual std::unique_ptr<Reader> open(size_t batch_rows) const = 0;
  /// Throws if the data is no longer what it was.
  virtual void verify() const = 0;
};

}  // namespace kote
