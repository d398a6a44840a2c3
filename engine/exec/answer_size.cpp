#include "exec/answer_size.h"

#include "column/machine_memory.h"
#include "exec/weight.h"

namespace kote {
namespace {

constexpr size_t kFirstCheckBytes = size_t{128} << 20;

[[noreturn]] void refuse_answer(std::string_view bound, size_t num_rows, size_t bytes,
                                size_t available) {
  fail<OutOfMemory>("an answer of ", bound, num_rows, " rows needs at least ", size_text(bytes),
                    ", and the machine has ", size_text(available), " free");
}

}  // namespace

void require_room_for_answer(const Pipeline& pipeline, size_t row_bytes) {
  const size_t num_rows = pipeline.rows_before(pipeline.num_morsels()).value_or(0);
  const size_t bytes = saturated_bytes(num_rows, row_bytes);
  if (!make_room_in_machine(bytes)) refuse_answer("", num_rows, bytes, memory_available());
}

AnswerSize::AnswerSize(Pipeline& pipeline, size_t row_bytes)
    : pipeline_(pipeline), row_bytes_(row_bytes), next_check_(kFirstCheckBytes) {
  require_room_for_answer(pipeline, row_bytes);
}

void AnswerSize::check(size_t num_rows, size_t text_bytes) {
  const size_t held = (num_rows * row_bytes_) + text_bytes;
  size_t due = next_check_.load(std::memory_order_relaxed);
  if (held < due || !next_check_.compare_exchange_strong(due, SIZE_MAX)) return;
  // Later rows may have less text than these, so only half of it is taken for granted.
  const size_t bytes_per_row = row_bytes_ + (text_bytes / num_rows / 2);
  const size_t available = held + memory_available() + memory_in_use();
  const size_t most_rows = available / bytes_per_row;
  if (pipeline_.max_rows() <= most_rows) return;
  const std::optional<size_t> known = pipeline_.rows_before(pipeline_.num_morsels());
  // Counting costs a pass over the filters, so it waits until the answer is a real share of memory.
  if (!known && held < available / 16) {
    next_check_ = available / 16;
    return;
  }
  const size_t total = known ? *known : count_rows(most_rows);
  if (total > most_rows)
    refuse_answer(known ? "" : "over ", total, saturated_bytes(total, bytes_per_row), available);
}

size_t AnswerSize::count_rows(size_t enough) {
  Lane lane(pipeline_, 0);
  size_t total = 0;
  for (size_t morsel = 0; morsel < pipeline_.num_morsels() && total <= enough; ++morsel) {
    lane.start_morsel(morsel);
    while (total <= enough && lane.next_batch()) total += lane.size();
  }
  return total;
}

}  // namespace kote
