#include "exec/spill/hash_partitions.h"

#include <algorithm>

#include "column/gather.h"
#include "column/hash.h"
#include "column/text_arena.h"
#include "exec/row_table.h"
#include "exec/weight.h"
#include "plan/build.h"

namespace kote {
namespace {

/// More would make writes larger, but would leave the cache.
constexpr size_t kMaxStagedBytes = size_t{32} << 20;
/// With fewer rows, a segment's place in memory would be a real share of its size on disk.
constexpr size_t kLeastStagedRows = 256;
constexpr size_t kMaxFanout = 256;
/// Few rows that do not fit are long ones, and had better not be written twice.
constexpr size_t kLeastFirstFanout = 32;

size_t staged_bytes(size_t thread_bytes, size_t width) {
  return std::min(thread_bytes / 2,
                  std::max(kMaxStagedBytes, kMaxFanout * kLeastStagedRows * width));
}

size_t max_fanout(size_t thread_bytes, size_t width, const Settings& settings) {
  const size_t with_room = staged_bytes(thread_bytes, width) / (kLeastStagedRows * width);
  return std::clamp<size_t>(std::min(with_room, settings.morsel_rows / 512), 3, kMaxFanout);
}

void scatter(const void* in, size_t width, std::span<const uint32_t> places, void* out) {
  visit_width(width, [&]<class T>(T) {
    const auto* from = static_cast<const T*>(in);
    auto* to = static_cast<T*>(out);
    for (size_t i = 0; i < places.size(); ++i) {
      __builtin_prefetch(to + places[std::min(i + 24, places.size() - 1)], 1);
      to[places[i]] = from[i];
    }
  });
}

/// One thread's rows on their way to disk. Each column has one array, in which every partition has
/// the same number of places; a partition is written when its places, or its text, fill up.
class StagedRows {
 public:
  StagedRows(std::span<const ExprPtr> columns, size_t fanout, size_t bytes, SpillSpace& space,
             const Settings& settings)
      : space_(space), max_text_(bytes / fanout), partitions_(fanout) {
    // An odd number of cache lines keeps the partitions in different sets of the cache.
    capacity_ = std::min(bytes / (fanout * row_width(columns)), 2 * settings.batch_rows) | 8;
    for (const ExprPtr& column : columns)
      columns_.push_back(Vector::allocate(column->type, fanout * capacity_));
  }

  /// `batch` is flat. Full partitions are added to `written`.
  void add(std::span<const Vector> batch, std::span<uint32_t> partitions,
           std::vector<std::vector<Segment>>& written) {
    size_t text = 0;
    for (const Vector& column : batch) text += column.type().is_string() ? text_weight(column) : 0;
    // A round copies no more text than all the partitions may hold.
    const size_t most = (max_text_ * partitions_.size() / ((text / partitions.size()) + 1)) + 1;
    for (size_t first = 0; first < partitions.size();) {
      const std::span places =
          take_places(partitions.subspan(first, std::min(most, partitions.size() - first)));
      for (size_t i = 0; i < batch.size(); ++i)
        stage(batch[i].slice(first, places.size()), places, columns_[i]);
      first += places.size();
      // Those that are nearly full go too, or each of the next few rows would end a round.
      for (size_t partition = 0; partition < partitions_.size(); ++partition) {
        const Staged& staged = partitions_[partition];
        if (staged.num_rows > capacity_ - (capacity_ / 8) || staged.text_bytes > max_text_)
          write(partition, written);
      }
    }
  }

  void write_all(std::vector<std::vector<Segment>>& written) {
    for (size_t partition = 0; partition < partitions_.size(); ++partition) {
      if (partitions_[partition].num_rows != 0) write(partition, written);
    }
  }

 private:
  struct Staged {
    size_t num_rows = 0;
    size_t text_bytes = 0;
    TextArena text;
  };

  /// Turns partitions into places, up to the first row that finds none free.
  std::span<const uint32_t> take_places(std::span<uint32_t> rows) {
    for (size_t i = 0; i < rows.size(); ++i) {
      size_t& filled = partitions_[rows[i]].num_rows;
      if (filled == capacity_) return rows.first(i);
      rows[i] = static_cast<uint32_t>((rows[i] * capacity_) + filled++);
    }
    return rows;
  }

  void stage(const Vector& values, std::span<const uint32_t> places, Vector& column) {
    scatter(values.data<void>(), values.type().width(), places, column.data<void>());
    if (values.mask() != nullptr) {
      if (column.mask() == nullptr) column = column.with_mask(Buffer::zeroed(column.size()));
      scatter(values.mask(), 1, places, column.mask_buffer().as());
    }
    for (size_t i = 0; values.type().is_string() && i < places.size(); ++i) {
      const StringRef& text = values.data<StringRef>()[i];
      if (text.is_inline()) continue;
      Staged& staged = partitions_[places[i] / static_cast<uint32_t>(capacity_)];
      column.data<StringRef>()[places[i]] = staged.text.keep(text);
      staged.text_bytes += text.size();
    }
  }

  void write(size_t partition, std::vector<std::vector<Segment>>& written) {
    const size_t size = partitions_[partition].num_rows;
    std::vector<Vector> slices;
    slices.reserve(columns_.size());
    for (const Vector& column : columns_)
      slices.push_back(column.slice(partition * capacity_, size));
    written[partition].emplace_back(slices, size, space_, scratch_);
    for (const Vector& slice : slices) {
      if (slice.mask() != nullptr) std::memset(slice.mask_buffer().as(), 0, size);
    }
    partitions_[partition] = {};
  }

  SpillSpace& space_;
  size_t capacity_;
  size_t max_text_;
  std::vector<Staged> partitions_;
  std::vector<Vector> columns_;
  GrowingArray<std::byte> scratch_;
};

/// A uint32_t for each row. Every `level` divides keys anew, and unlike the tables in memory do.
Buffer partitions_of(Keys keys, size_t fanout, size_t level) {
  const size_t size = keys.front().size();
  const Buffer hashes = hash_rows(keys);
  Buffer partitions = Buffer::of<uint32_t>(size);
  const uint64_t salt = kHashSalt * (level + 1);
  for (size_t row = 0; row < size; ++row) {
    const uint64_t mixed = fold_multiply(hashes.as<uint64_t>()[row] ^ salt, kHashFactor);
    partitions.as<uint32_t>()[row] = static_cast<uint32_t>(partition_of(mixed, fanout));
  }
  return partitions;
}

}  // namespace

HashPartitions::HashPartitions(const SpillLayout& layout, std::span<const ExprPtr> keys, Run& run)
    : columns_(layout.columns()),
      thread_bytes_(std::max(operator_room(run).clear() / (2 * run.settings().threads),
                             run.settings().morsel_rows * 128)) {
  for (const ExprPtr& key : keys)
    key_fields_.push_back(std::ranges::find(columns_, key->column, &Expr::column) -
                          columns_.begin());
}

HashPartitions::HashPartitions(Pipeline& pipeline, const SpillLayout& layout,
                               std::span<const ExprPtr> keys, PartitionLoad load, Run& run)
    : HashPartitions(layout, keys, run) {
  const size_t width = std::max(row_width(columns_), load.partner_width);
  const size_t most = max_fanout(thread_bytes_, width, run.settings());
  const size_t num_morsels = pipeline.max_rows() / run.settings().morsel_rows;
  split_first(pipeline, layout, std::min(std::max(num_morsels, kLeastFirstFanout), most), run);
  while (true) {
    std::vector<size_t> needs;
    needs.reserve(tables_.size());
    for (const SegmentTablePtr& table : tables_)
      needs.push_back(table->weight() + (table->num_rows() * load.work_per_row));
    const auto typical = needs.begin() + ((std::ssize(needs) - 1) / 2);
    std::ranges::nth_element(needs, typical);
    if (*typical <= thread_bytes_) return;
    split_again(std::min((2 * *typical / thread_bytes_) + 1, most), run);
  }
}

HashPartitions::HashPartitions(Pipeline& pipeline, const SpillLayout& layout,
                               std::span<const ExprPtr> keys, const Fanouts& fanouts, Run& run)
    : HashPartitions(layout, keys, run) {
  split_first(pipeline, layout, fanouts.front(), run);
  for (const size_t fanout : std::span(fanouts).subspan(1)) split_again(fanout, run);
}

size_t HashPartitions::num_rows() const {
  size_t total = 0;
  for (const SegmentTablePtr& table : tables_) total += table->num_rows();
  return total;
}

Plan HashPartitions::rows_of(size_t partition) const {
  return scan_held(columns_, all_of_table(tables_[partition]));
}

std::vector<SegmentTablePtr> HashPartitions::split(Pipeline& pipeline, const SpillLayout& layout,
                                                   const SpillSpacePtr& space, Run& run) const {
  const size_t fanout = fanouts_.back();
  std::vector stripes(StripeReader::num_stripes(pipeline, run),
                      std::vector<std::vector<Segment>>(fanout));
  StripeReader::run(pipeline, layout, run, [&](StripeReader& reader) {
    StagedRows staged(columns_, fanout, staged_bytes(thread_bytes_, row_width(columns_)), *space,
                      run.settings());
    while (reader.next_stripe()) {
      while (reader.next_batch()) {
        std::vector<Vector> batch = reader.batch();
        for (Vector& column : batch) column = flatten(column);
        std::vector<Vector> keys;
        keys.reserve(key_fields_.size());
        for (const size_t field : key_fields_) keys.push_back(batch[field]);
        const Buffer partitions = partitions_of(keys, fanout, fanouts_.size());
        staged.add(batch, {partitions.as<uint32_t>(), reader.size()}, stripes[reader.stripe()]);
      }
      staged.write_all(stripes[reader.stripe()]);
    }
  });
  std::vector<SegmentTablePtr> tables;
  for (size_t partition = 0; partition < fanout; ++partition) {
    std::vector<Segment> segments;
    for (auto& stripe : stripes) std::ranges::move(stripe[partition], std::back_inserter(segments));
    tables.push_back(std::make_shared<SegmentTable>(layout.fields(), std::move(segments), space));
  }
  return tables;
}

void HashPartitions::split_first(Pipeline& pipeline, const SpillLayout& layout, size_t fanout,
                                 Run& run) {
  fanouts_ = {fanout};
  tables_ = split(pipeline, layout, std::make_shared<SpillSpace>(), run);
}

void HashPartitions::split_again(size_t fanout, Run& run) {
  fanouts_.push_back(fanout);
  const SpillLayout layout(columns_);
  const auto space = std::make_shared<SpillSpace>();
  std::vector<SegmentTablePtr> finer(count() * fanout);
  run.progress().expect(num_rows());
  run.parallel_for(count(), [&](size_t partition) {
    Pipeline pipeline(rows_of(partition), columns_, run);
    std::ranges::move(split(pipeline, layout, space, run),
                      finer.begin() + static_cast<ptrdiff_t>(partition * fanout));
  });
  tables_ = std::move(finer);
}

}  // namespace kote
