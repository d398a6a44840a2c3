#pragma once

#include "bindings.h"
#include "exec/row_stream.h"
#include "gil.h"

namespace kote::python {

/// A stream with its run. Python's threads may share it.
class StreamHandle {
 public:
  StreamHandle(const Plan& plan, const std::vector<ExprHandle>& values, const Settings& settings);

  /// Calls `work(rows, run)` without the GIL. If that throws, the stream is closed.
  void use(const std::function<void(RowStream&, Run&)>& work);
  void close();

  size_t bytes_read() const { return run_.bytes_read(); }
  double seconds() const { return seconds_; }

 private:
  /// Takes turns, and counts the time.
  void without_gil(const std::function<void()>& work);

  Turns turns_;
  Run run_;
  std::optional<RowStream> rows_;
  std::atomic<double> seconds_ = 0;
};

}  // namespace kote::python
