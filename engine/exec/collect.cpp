// Rows are written straight to their final place as soon as all morsels before theirs have been
// counted. Until then their lane keeps them, and goes on working.
#include "exec/collect.h"

#include <deque>

#include "column/concat.h"
#include "column/gather.h"
#include "exec/answer_size.h"
#include "exec/kept_batches.h"
#include "exec/weight.h"

namespace kote {
namespace {

/// A column written in place by every lane.
class ColumnWriter {
 public:
  ColumnWriter(Type type, size_t capacity)
      : type_(type), capacity_(capacity), values_(Buffer::allocate(capacity * type.width())) {}

  void write(const Vector& rows, size_t first_row) {
    uint8_t* mask = nullptr;
    if (rows.stored().mask() != nullptr) {
      const std::scoped_lock lock(mutex_);
      if (!mask_) mask_ = Buffer::zeroed(capacity_);
      mask = mask_.as() + first_row;
    }
    flatten_into(rows, values_.as() + (first_row * type_.width()), mask);
  }

  Vector finish(size_t size) {
    values_.shrink(size * type_.width());
    if (mask_) mask_.shrink(size);
    return Vector::flat(type_, size, std::move(values_), std::move(mask_));
  }

 private:
  Type type_;
  size_t capacity_;
  Buffer values_;
  std::mutex mutex_;
  Buffer mask_;
};

/// Where each morsel's rows start, as far as that is known yet.
class Placement {
 public:
  explicit Placement(const Pipeline& pipeline)
      : sizes_(pipeline.num_morsels()), starts_(sizes_.size() + 1) {
    if (!pipeline.rows_before(sizes_.size())) return;
    for (size_t morsel = 0; morsel < starts_.size(); ++morsel)
      starts_[morsel] = *pipeline.rows_before(morsel);
    last_placed_ = sizes_.size();
  }

  /// One past the last morsel gives the total.
  std::optional<size_t> start_of(size_t morsel) const {
    return morsel <= last_placed_ ? std::optional(starts_[morsel]) : std::nullopt;
  }

  void set_size(size_t morsel, size_t size) {
    const std::scoped_lock lock(mutex_);
    sizes_[morsel] = size;
    for (size_t last = last_placed_; last < sizes_.size() && sizes_[last]; last_placed_ = ++last) {
      starts_[last + 1] = starts_[last] + *sizes_[last];
    }
  }

 private:
  std::mutex mutex_;
  std::vector<std::optional<size_t>> sizes_;
  std::vector<size_t> starts_;
  std::atomic<size_t> last_placed_ = 0;
};

class Collector {
 public:
  /// With `take_text` the rows are an answer.
  Collector(Pipeline& pipeline, Run& run, const TextSink& take_text)
      : pipeline_(pipeline),
        run_(run),
        take_text_(take_text),
        placement_(pipeline),
        morsels_(pipeline.num_morsels()) {
    const std::vector<ExprPtr>& outputs = pipeline.outputs();
    for (size_t i = 0; i < outputs.size(); ++i) {
      const bool is_text = outputs[i]->type.is_string();
      const bool is_new = first_use_.try_emplace(outputs[i].get(), i).second;
      if (!is_new && !(is_text && take_text)) continue;
      (is_text ? texts_ : fixed_).push_back(i);
      row_bytes_ += is_text ? sizeof(int64_t) : outputs[i]->type.width();
    }
    if (take_text) answer_.emplace(pipeline, row_bytes_);
  }

  /// Makes `read` give up once the rows, with `work_per_row` bytes more each, have no room.
  void stay_within_room(size_t work_per_row) {
    room_.emplace(least_room(run_));
    work_per_row_ = work_per_row;
    const size_t known_rows = placement_.start_of(morsels_.size()).value_or(0);
    is_out_of_room_ = !room_->allows(saturated_bytes(known_rows, row_bytes_ + work_per_row));
  }

  /// False if it gave up.
  bool read() {
    if (is_out_of_room_) return false;
    // Room for the most rows there can be costs only address space, and is given back at the end.
    if (const std::optional<size_t> total = placement_.start_of(morsels_.size())) {
      open_writers(*total);
    } else if (has_room_to_cache(saturated_bytes(pipeline_.max_rows(), row_bytes_ + 1))) {
      open_writers(pipeline_.max_rows());
    }
    pipeline_.run(Schedule::kForward, [&](Lane& lane) { drive(lane); });
    return !is_out_of_room_;
  }

  Columns finish() {
    const std::vector<ExprPtr>& outputs = pipeline_.outputs();
    Columns rows{*placement_.start_of(morsels_.size()), std::vector<Vector>(outputs.size())};
    if (!is_open_) open_writers(rows.num_rows);
    const bool is_any_kept = std::ranges::any_of(
        morsels_, [](const MorselRows& each) { return !each.fixed.batches.empty(); });
    if (is_any_kept) {
      run_.parallel_for(morsels_.size(), [&](size_t morsel) {
        const AnswerMemory memory(answer_.has_value());
        write_kept(morsel);
      });
    }
    for (size_t i = 0; i < fixed_.size(); ++i)
      rows.vectors[fixed_[i]] = writers_[i].finish(rows.num_rows);
    // Strings are joined only now, so that they can stay encoded.
    for (size_t i = 0; !take_text_ && i < texts_.size(); ++i) {
      std::vector<Vector> parts;
      for (MorselRows& morsel : morsels_) {
        for (Vector& part : take_parts(morsel.texts, i)) parts.push_back(std::move(part));
      }
      rows.vectors[texts_[i]] =
          concat_in_parallel(outputs[texts_[i]]->type, std::move(parts), run_);
    }
    for (size_t i = 0; i < outputs.size(); ++i)
      rows.vectors[i] = rows.vectors[first_use_[outputs[i].get()]];
    return rows;
  }

 private:
  struct MorselRows {
    size_t num_written = 0;
    KeptBatches fixed;
    KeptBatches texts;
  };

  static std::vector<Vector> take_parts(KeptBatches& kept, size_t column) {
    std::vector<Vector> parts;
    parts.reserve(kept.batches.size());
    for (Columns& batch : kept.batches) parts.push_back(std::exchange(batch.vectors[column], {}));
    return parts;
  }

  void drive(Lane& lane) {
    std::deque<size_t> waiting;
    std::vector<const Vector*> dictionaries(texts_.size());
    while (!is_out_of_room_ && lane.next_morsel()) {
      MorselRows& rows = morsels_[lane.morsel()];
      while (lane.next_batch()) {
        weigh(lane, dictionaries);
        if (is_out_of_room_) return;
        const AnswerMemory memory(answer_.has_value());
        if (const std::optional<size_t> row = write_kept(lane.morsel())) {
          for (size_t i = 0; i < fixed_.size(); ++i)
            writers_[i].write(lane.output(fixed_[i]), *row);
          rows.num_written += lane.size();
        } else {
          rows.fixed.add(lane, fixed_);
        }
        rows.texts.add(lane, texts_);
      }
      const AnswerMemory memory(answer_.has_value());
      placement_.set_size(lane.morsel(), rows.texts.num_rows);
      for (size_t i = 0; take_text_ && i < texts_.size(); ++i)
        take_text_(texts_[i], lane.morsel(), take_parts(rows.texts, i));
      if (!answer_ && !room_ && !has_room_to_cache(0)) join_texts(rows.texts);
      rows.fixed.reserve();
      rows.texts.reserve();
      waiting.push_back(lane.morsel());
      while (!waiting.empty() && write_kept(waiting.front())) waiting.pop_front();
    }
  }

  /// `dictionaries` has the last that the lane weighed, for each text.
  void weigh(Lane& lane, std::span<const Vector*> dictionaries) {
    if (!room_ && !answer_) return;
    // Read now, so that what reading allocates is not taken for part of an answer.
    for (const size_t output : fixed_) lane.output(output);
    size_t text = 0;
    for (size_t i = 0; i < texts_.size(); ++i) {
      const Vector& strings = lane.output(texts_[i]);
      text += answer_ ? text_weight(strings) : held_weight(strings, dictionaries[i]);
    }
    const size_t num_rows = num_rows_ += lane.size();
    text = text_bytes_ += text;
    if (answer_) return answer_->check(num_rows, text);
    // Rows that are kept first are held twice for a moment.
    const size_t per_row = (row_bytes_ * (is_open_ ? 1 : 2)) + work_per_row_;
    if (!room_->allows((num_rows * per_row) + text)) is_out_of_room_ = true;
  }

  /// Makes one batch of them, whose buffers are large enough to be paged.
  void join_texts(KeptBatches& kept) {
    if (kept.batches.size() < 2) return;
    Columns joined{.num_rows = kept.num_rows};
    for (size_t i = 0; i < texts_.size(); ++i)
      joined.vectors.push_back(concat(pipeline_.outputs()[texts_[i]]->type, take_parts(kept, i)));
    kept.batches = {std::move(joined)};
  }

  void open_writers(size_t capacity) {
    const AnswerMemory memory(answer_.has_value());
    for (const size_t output : fixed_)
      writers_.emplace_back(pipeline_.outputs()[output]->type, capacity);
    is_open_ = true;
  }

  /// Writes what a morsel has kept, if its place is known, and returns the place of its next row.
  std::optional<size_t> write_kept(size_t morsel) {
    const std::optional<size_t> start = placement_.start_of(morsel);
    if (!is_open_ || !start) return std::nullopt;
    MorselRows& rows = morsels_[morsel];
    for (; !rows.fixed.batches.empty(); rows.fixed.drop_first()) {
      const Columns& batch = rows.fixed.batches.front();
      for (size_t i = 0; i < fixed_.size(); ++i)
        writers_[i].write(batch.vectors[i], *start + rows.num_written);
      rows.num_written += batch.num_rows;
    }
    rows.fixed.reserve();
    return *start + rows.num_written;
  }

  Pipeline& pipeline_;
  Run& run_;
  const TextSink& take_text_;
  /// An output that is asked for twice is collected once.
  std::unordered_map<const Expr*, size_t> first_use_;
  std::vector<size_t> fixed_;
  std::vector<size_t> texts_;
  size_t row_bytes_ = 0;

  std::optional<AnswerSize> answer_;
  std::optional<Room> room_;
  size_t work_per_row_ = 0;
  std::atomic<size_t> num_rows_ = 0;
  std::atomic<size_t> text_bytes_ = 0;
  std::atomic<bool> is_out_of_room_ = false;

  Placement placement_;
  std::vector<MorselRows> morsels_;
  bool is_open_ = false;
  std::deque<ColumnWriter> writers_;
};

/// Nothing only if given `work_per_row`.
std::optional<Columns> collect_rows(Pipeline& pipeline, const TextSink& take_text,
                                    std::optional<size_t> work_per_row, Run& run) {
  pipeline.count_rows();
  const std::optional<size_t> known_rows = pipeline.rows_before(pipeline.num_morsels());
  if (known_rows && pipeline.outputs().empty()) return Columns{.num_rows = *known_rows};
  Collector collector(pipeline, run, take_text);
  if (work_per_row) collector.stay_within_room(*work_per_row);
  return collector.read() ? std::optional(collector.finish()) : std::nullopt;
}

}  // namespace

Vector concat_in_parallel(Type type, std::vector<Vector> parts, Run& run) {
  size_t num_rows = 0;
  for (const Vector& part : parts) num_rows += part.size();
  Concatenation whole(type, std::move(parts));
  // Consecutive parts go to one thread, so that threads seldom touch the same fresh page.
  const size_t num_parts = whole.num_parts();
  const size_t num_tasks = std::min(num_parts, 1 + (num_rows / (2 * run.settings().morsel_rows)));
  run.parallel_for(num_tasks, [&](size_t task) {
    const size_t end = (task + 1) * num_parts / num_tasks;
    for (size_t part = task * num_parts / num_tasks; part < end; ++part) whole.copy_part(part);
  });
  return whole.finish();
}

std::vector<Vector> concat_columns(std::vector<std::vector<Vector>> pieces, Run& run) {
  std::vector<Vector> columns(pieces.front().size());
  for (size_t column = 0; column < columns.size(); ++column) {
    const Type type = pieces.front()[column].type();
    std::vector<Vector> parts;
    parts.reserve(pieces.size());
    for (std::vector<Vector>& piece : pieces) parts.push_back(std::move(piece[column]));
    columns[column] = concat_in_parallel(type, std::move(parts), run);
  }
  return columns;
}

Columns collect(Pipeline& pipeline, Run& run) { return *collect_rows(pipeline, {}, {}, run); }

std::optional<Columns> try_collect(Pipeline& pipeline, size_t work_per_row, Run& run) {
  return collect_rows(pipeline, {}, work_per_row, run);
}

Columns collect_answer(Pipeline& pipeline, const TextSink& take_text, Run& run) {
  return *collect_rows(pipeline, take_text, {}, run);
}

}  // namespace kote
