#pragma once

#include <functional>

#include "exec/run.h"
#include "exec/scan/narrowing.h"

namespace kote {

/// Asks a remote table for the parts that a scan will come to, a bounded number of bytes ahead and
/// in the direction that its readers take. The scans of a concatenation share one window, so that
/// it moves on from each into the next. Safe for concurrent use.
class ReadAhead {
 public:
  using PartTest = std::function<bool(size_t part)>;

  /// Fetches nothing yet. `morsels` ascend, but one may be repeated.
  ReadAhead(std::shared_ptr<const IndexedTable> table, std::vector<size_t> fields,
            std::span<const PartRows> morsels, const Run& run);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  /// A reader starts a morsel, whose bytes stay for as long as it holds the result. Parts that it
  /// knows by now to be `ruled_out` are not fetched.
  Owner enter(size_t morsel, const PartTest& ruled_out) const;

 private:
  struct Scanned;
  struct Step;
  class Window;

  std::shared_ptr<const Scanned> scanned_;
  std::shared_ptr<Window> window_;
  std::vector<size_t> step_of_morsel_;
};

}  // namespace kote
