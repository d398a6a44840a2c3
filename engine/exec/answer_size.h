#pragma once

#include "exec/pipeline.h"

namespace kote {

/// Throws if the pipeline's rows are counted, and the machine cannot hold `row_bytes` for each.
void require_room_for_answer(const Pipeline& pipeline, size_t row_bytes);

/// Refuses an answer that the machine cannot hold, as early as that can be known.
class AnswerSize {
 public:
  /// Every row takes `row_bytes`, besides its text. Throws if the rows are counted and too many.
  AnswerSize(Pipeline& pipeline, size_t row_bytes);

  /// Called from any lane, with the totals so far. Once the answer is large, one caller works out
  /// how large it will be, and throws if that is too much.
  void check(size_t num_rows, size_t text_bytes);

 private:
  /// Stops counting once past `enough`.
  size_t count_rows(size_t enough);

  Pipeline& pipeline_;
  size_t row_bytes_;
  std::atomic<size_t> next_check_;
};

}  // namespace kote
