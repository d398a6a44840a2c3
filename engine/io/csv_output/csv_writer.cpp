#include "io/csv_output/csv_writer.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <system_error>

#include "column/gather.h"

namespace kote {
namespace {

constexpr size_t kCellsPerBlock = size_t{1} << 13;
constexpr size_t kMinBlockRows = 32;
constexpr size_t kBlocksPerTask = 8;
constexpr size_t kTasksPerThread = 16;
constexpr int kMaxPrecision = 100;
/// Where text is long, this and not the number of rows ends a block.
constexpr size_t kTextBytesPerBlock = size_t{512} << 10;

/// The bytes of text in one of these rows, going by a few of them.
size_t text_per_row(const Columns& batch) {
  constexpr size_t kSampleRows = 4;
  size_t bytes = 0;
  for (const Vector& column : batch.vectors) {
    for (size_t i = 0; i < kSampleRows && column.type().is_string(); ++i) {
      const Vector value = flatten(column.slice(i * batch.num_rows / kSampleRows, 1));
      if (value.mask() == nullptr || *value.mask() == 0) bytes += value.data<StringRef>()->size();
    }
  }
  return bytes / kSampleRows;
}

void check_field(const CsvField& field) {
  const std::string& pattern = field.times.pattern;
  for (size_t at = pattern.find('%'); at != std::string::npos; at = pattern.find('%', at + 2)) {
    if (kTimeDirectives.find(pattern[at + 1]) == std::string_view::npos)
      fail("cannot write times as ", pattern);
  }
  const FloatSpelling& floats = field.floats;
  if (floats.precision < 0 || floats.precision > kMaxPrecision) fail("a precision is out of range");
  if (!(floats.positional_from >= 1e-5 && floats.positional_below <= 1e16))
    fail("such floats need an exponent");
}

void check_format(const CsvFormat& format, std::span<const Type> types) {
  if (std::max(format.separator.size(), format.line_end.size()) > CsvFormat::kMaxSeparator ||
      std::max(format.true_text.size(), format.false_text.size()) > StringRef::kInline)
    fail("a separator, a line end or a word for a boolean is too long");
  if (format.run_rows == 0 || format.fields.empty()) fail("a run needs rows, and a line fields");
  size_t column = 0;
  for (const CsvField& field : format.fields) {
    check_field(field);
    const size_t end = column + (field.has_offset ? 2 : 1);
    for (; column < std::min(end, types.size()); ++column) {
      const Type& type = types[column];
      if (field.has_offset ? type.kind != Kind::kTimestamp : !CellFormatter::can_format(type))
        fail("cannot write ", type, " as CSV");
    }
    column = end;
  }
  if (column != types.size()) fail("the fields do not match the stream's columns");
}

bool is_spelt_by_run(const TimeSpelling& times, const Type& type) {
  if (type.kind == Kind::kDuration) return times.fraction != FractionRule::kTrimmed;
  return type.has_ticks() && times.fraction == FractionRule::kByRun && times.pattern.empty();
}

/// Passes numbered texts to a sink in order. Whichever thread brings the next one passes it on.
class OrderedTexts {
 public:
  explicit OrderedTexts(const CsvWriter::Sink& sink) : sink_(sink) {}

  GrowingArray<char> spare_memory() {
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) return {};
    GrowingArray<char> memory = std::move(spare_.back());
    spare_.pop_back();
    return memory;
  }

  void add(size_t number, GrowingArray<char> memory, size_t size) {
    std::unique_lock lock(mutex_);
    waiting_[number] = {std::move(memory), size};
    while (auto next = waiting_.extract(num_passed_)) {
      lock.unlock();
      sink_({next.mapped().first.data(), next.mapped().second});
      lock.lock();
      spare_.push_back(std::move(next.mapped().first));
      ++num_passed_;
    }
  }

 private:
  const CsvWriter::Sink& sink_;
  std::mutex mutex_;
  std::map<size_t, std::pair<GrowingArray<char>, size_t>> waiting_;
  std::vector<GrowingArray<char>> spare_;
  size_t num_passed_ = 0;
};

}  // namespace

CsvWriter::CsvWriter(RowStream& rows, CsvFormat format, Run& run)
    : rows_(rows), format_(std::move(format)), run_(run) {
  check_format(format_, rows.types());
  for (size_t column = 0; const CsvField& field : format_.fields) {
    if (is_spelt_by_run(field.times, rows.types()[column])) spelt_by_run_.push_back(column);
    column += field.has_offset ? 2 : 1;
  }
  const Settings& settings = run.settings();
  block_rows_ = std::min(std::max(kCellsPerBlock / format_.fields.size(), kMinBlockRows),
                         settings.batch_rows);
  task_rows_ = block_rows_ * kBlocksPerTask;
  round_rows_ = task_rows_ * kTasksPerThread * settings.threads;
  if (!spelt_by_run_.empty())
    round_rows_ = std::max<size_t>(round_rows_ / format_.run_rows, 1) * format_.run_rows;
  for (size_t thread = 0; thread < settings.threads; ++thread) formatters_.emplace_back(format_);
}

size_t CsvWriter::write_some(const Sink& sink) {
  if (num_blocks_written_ == blocks_.size()) {
    batches_.clear();
    const size_t unit = spelt_by_run_.empty() ? 1 : format_.run_rows;
    batches_ = rows_.take(std::max<size_t>(rows_.modest_count(round_rows_) / unit, 1) * unit);
    blocks_ = cut_into_blocks(batches_);
    grains_ = find_grains(blocks_);
    num_blocks_written_ = 0;
  }
  const std::span rest = std::span(blocks_).subspan(num_blocks_written_);
  const size_t most = 2 * kBlocksPerTask * kTasksPerThread * formatters_.size();
  const std::span blocks = rest.first(std::min(rest.size(), most));
  write_blocks(blocks, sink);
  num_blocks_written_ += blocks.size();
  size_t num_rows = 0;
  for (const RowBlock& block : blocks) num_rows += block.rows.size();
  return num_rows;
}

std::vector<RowBlock> CsvWriter::cut_into_blocks(std::span<const Columns> batches) const {
  const size_t run_rows = spelt_by_run_.empty() ? SIZE_MAX : format_.run_rows;
  std::vector<RowBlock> blocks;
  size_t position = 0;
  for (const Columns& batch : batches) {
    if (batch.num_rows == 0) continue;
    const size_t most_rows =
        std::clamp<size_t>(kTextBytesPerBlock / (text_per_row(batch) + 1), 1, block_rows_);
    for (size_t begin = 0; begin < batch.num_rows;) {
      const size_t size =
          std::min({most_rows, batch.num_rows - begin, run_rows - (position % run_rows)});
      blocks.push_back({&batch, {begin, begin + size}});
      begin += size;
      position += size;
    }
  }
  return blocks;
}

std::vector<Grain> CsvWriter::find_grains(std::span<RowBlock> blocks) {
  if (spelt_by_run_.empty()) return {};
  const size_t count = spelt_by_run_.size();
  std::vector<Grain> of_blocks(blocks.size() * count);
  run_.parallel_for(blocks.size(), [&](size_t block) {
    for (size_t i = 0; i < count; ++i)
      of_blocks[(block * count) + i] = grain_of(blocks[block].column(spelt_by_run_[i]));
  });

  const size_t width = rows_.types().size();
  std::vector<Grain> of_runs(round_rows_ / format_.run_rows * width, Grain::kSecond);
  for (size_t block = 0, position = 0; block < blocks.size(); ++block) {
    Grain* const grains = &of_runs[position / format_.run_rows * width];
    const bool starts_run = position % format_.run_rows == 0;
    for (size_t i = 0; i < count; ++i) {
      Grain& grain = grains[spelt_by_run_[i]];
      grain = std::max(starts_run ? Grain::kDay : grain, of_blocks[(block * count) + i]);
    }
    blocks[block].grains = grains;
    position += blocks[block].rows.size();
  }
  return of_runs;
}

void CsvWriter::write_blocks(std::span<const RowBlock> blocks, const Sink& sink) {
  std::vector<std::span<const RowBlock>> tasks;
  for (size_t first = 0, next = 0; first < blocks.size(); first = next) {
    for (size_t rows = 0;
         rows < task_rows_ && next < std::min(blocks.size(), first + (2 * kBlocksPerTask)); ++next)
      rows += blocks[next].rows.size();
    tasks.push_back(blocks.subspan(first, next - first));
  }
  OrderedTexts texts(sink);
  std::atomic<size_t> num_begun = 0;
  run_.parallel_for(std::min(formatters_.size(), tasks.size()), [&](size_t thread) {
    for (size_t task = num_begun++; task < tasks.size(); task = num_begun++) {
      run_.check_stop();
      GrowingArray<char> text = texts.spare_memory();
      size_t size = 0;
      for (const RowBlock& block : tasks[task])
        size = formatters_[thread].append(block, text, size);
      texts.add(task, std::move(text), size);
    }
  });
}

void write_fully(int descriptor, std::string_view bytes, Run& run) {
  // A pipe may stay full for ever. Once it has room, it takes PIPE_BUF bytes without waiting.
  constexpr int kWaitMilliseconds = 20;
  struct stat status{};
  const bool may_block =
      fstat(descriptor, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
  while (!bytes.empty()) {
    run.check_stop();
    pollfd target{.fd = descriptor, .events = POLLOUT};
    if (may_block && poll(&target, 1, kWaitMilliseconds) <= 0) continue;
    const size_t size = may_block ? std::min<size_t>(bytes.size(), PIPE_BUF) : bytes.size();
    const ssize_t written = ::write(descriptor, bytes.data(), size);
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      throw std::system_error(errno, std::generic_category());
    }
  }
}

}  // namespace kote
