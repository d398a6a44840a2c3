#include "io/csv/parse.h"

#include <algorithm>
#include <deque>

#include "io/csv/column_builder.h"
#include "io/csv/dictionaries.h"
#include "io/csv/size_limits.h"

namespace kote::csv {
namespace {

// Sizes are multiples of Settings::morsel_rows, so that tests can make them tiny.
constexpr size_t kChunkBytesPerMorselRow = 14;
constexpr size_t kMorselRowsPerFreeEntry = 32;
/// In a wide table, a chunk grows until its segments are long enough to pay for themselves.
constexpr size_t kFieldsPerPlainChunk = 256;
/// A thread needs up to about half of this many times its chunk.
constexpr size_t kBudgetPerChunkByte = 64;
constexpr size_t kBlockFields = 4096;
constexpr size_t kMinBlockRows = 32;
constexpr size_t kNoReading = SIZE_MAX;

/// One thread's memory, which passes from chunk to chunk.
struct Worker {
  explicit Worker(const Request& request) : buffer(*request.source) {
    builders.reserve(request.columns.size());
    for (const ColumnRequest& column : request.columns) builders.emplace_back(column);
  }

  ChunkBuffer buffer;
  std::vector<ColumnBuilder> builders;
  std::vector<std::string_view> fields;
};

/// One column of one chunk.
struct Piece {
  size_t reading = kNoReading;
  Findings findings;
  Segment segment;
  /// Whose dictionary the segment's codes refer to, if it has codes.
  const StringIndex* dictionary = nullptr;
};

struct ChunkState {
  ByteRange range;
  size_t num_rows = 0;
  Oddities oddities;
  std::vector<Piece> pieces;
};

struct ColumnState {
  /// The first reading that no chunk has ruled out.
  std::atomic<size_t> reading = 0;
  std::atomic<bool> is_coded = true;
  std::vector<Misfit> misfits;
};

class Parser {
 public:
  Parser(const Request& request, Run& run)
      : request_(request),
        run_(run),
        cutter_(request.dialect, request.range, chunk_bytes()),
        chunks_(cutter_.num_slices()),
        columns_(request.columns.size()),
        is_streamed_(!request.may_keep) {}

  void parse_all() {
    visit_chunks(true);
    if (fault_) std::rethrow_exception(fault_);
    const auto is_outdated = [&](const ChunkState& chunk) { return !outdated(chunk).empty(); };
    while (std::ranges::any_of(chunks_, is_outdated)) visit_chunks(false);
  }

  void finish(ParsedFile& file) {
    file.is_streamed = is_streamed_;
    for (const ChunkState& chunk : chunks_) {
      file.oddities.has_nul |= chunk.oddities.has_nul;
      file.oddities.has_doubtful_return |= chunk.oddities.has_doubtful_return;
    }
    std::erase_if(chunks_, [](const ChunkState& chunk) { return chunk.num_rows == 0; });
    for (const ChunkState& chunk : chunks_)
      file.parts.push_back({chunk.range, {file.num_rows(), file.num_rows() + chunk.num_rows}});
    file.columns.resize(columns_.size());
    run_.parallel_for(columns_.size(), [&](size_t column) {
      ParsedColumn& parsed = file.columns[column];
      parsed.misfits = std::move(columns_[column].misfits);
      if (is_exhausted(column)) return;
      parsed.reading = columns_[column].reading;
      for (size_t part = 0; part < chunks_.size(); ++part)
        parsed.findings.append(chunks_[part].pieces[column].findings, file.parts[part].rows.begin);
      if (!is_streamed_) parsed.stored = store(column);
    });
  }

 private:
  size_t chunk_bytes() const {
    const Settings& settings = run_.settings();
    const size_t widening = std::clamp<size_t>(request_.width / kFieldsPerPlainChunk, 1, 16);
    const size_t largest = std::min(settings.morsel_rows * kChunkBytesPerMorselRow * widening,
                                    memory_limit() / kBudgetPerChunkByte / settings.threads);
    // A small file is still shared out, but not in slivers.
    return std::clamp(request_.range.size() / (2 * settings.threads), largest / 8, largest);
  }

  bool is_exhausted(size_t column) const {
    return columns_[column].reading == request_.columns[column].readings.size();
  }

  /// The columns that have still to be taken from a chunk.
  std::vector<size_t> outdated(const ChunkState& chunk) const {
    std::vector<size_t> columns;
    for (size_t column = 0; column < chunk.pieces.size(); ++column) {
      if (chunk.pieces[column].reading != columns_[column].reading && !is_exhausted(column))
        columns.push_back(column);
    }
    return columns;
  }

  void visit_chunks(bool is_first_visit) {
    Progress::Task task(run_.progress(), chunks_.size());
    run_.parallel_for(chunks_.size(), [&](size_t index) {
      visit_chunk(index, is_first_visit);
      task.advance(1);
    });
  }

  void visit_chunk(size_t index, bool is_first_visit) {
    ChunkState& chunk = chunks_[index];
    if (index > first_faulty_ || (!is_first_visit && outdated(chunk).empty())) return;
    Worker& worker = take_worker();
    try {
      if (is_first_visit) {
        chunk.range = cutter_.cut(index, worker.buffer, [&] {
          run_.check_stop();
          // An earlier slice may have been skipped, and then this one's turn never comes.
          if (index > first_faulty_) throw Malformed(SIZE_MAX, "");
        });
        if (chunk.range.size() != 0) chunk.pieces.resize(columns_.size());
      }
      if (chunk.range.size() != 0) parse_chunk(chunk, worker);
    } catch (const Malformed&) {
      const std::scoped_lock lock(mutex_);
      if (!is_first_visit) throw;
      if (index < first_faulty_) fault_ = std::current_exception();
      first_faulty_ = std::min<size_t>(first_faulty_, index);
    }
    const std::scoped_lock lock(mutex_);
    idle_.push_back(&worker);
  }

  Worker& take_worker() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return workers_.emplace_back(request_);
    Worker* worker = idle_.back();
    idle_.pop_back();
    return *worker;
  }

  void parse_chunk(ChunkState& chunk, Worker& worker) {
    if (!has_room_to_cache(chunk.range.size())) is_streamed_ = true;
    std::vector<size_t> columns = outdated(chunk);
    std::erase_if(columns, [&](size_t column) { return !start(chunk, worker, column); });

    Tokenizer tokenizer(request_.dialect, worker.buffer.chunk(chunk.range));
    run_.count_bytes(chunk.range.size());
    size_t num_rows = 0;
    const size_t width = request_.width;
    const size_t block_fields = std::max(kBlockFields, kMinBlockRows * width);
    // Short rows are padded, so a block's rows are limited as well as its fields.
    while (tokenizer.next_block(block_fields, block_fields / width)) {
      worker.fields.resize(tokenizer.make_rows(width));
      check_padding({chunk.range.begin, tokenizer.block_end()},
                    (num_rows + worker.fields.size()) * width, request_.range.size());
      if (worker.fields.empty()) continue;
      std::erase_if(columns, [&](size_t column) {
        tokenizer.take_column(request_.columns[column].field, worker.fields.data());
        while (const std::string_view* misfit = worker.builders[column].append(worker.fields)) {
          rule_out(column, std::exchange(chunk.pieces[column].reading, kNoReading),
                   {tokenizer.offset_of(*misfit), std::string(*misfit)});
          if (num_rows != 0 || !start(chunk, worker, column)) return true;
        }
        return false;
      });
      num_rows += worker.fields.size();
    }
    chunk.num_rows = num_rows;
    chunk.oddities = tokenizer.oddities();
    for (const size_t column : columns) finish_piece(chunk, worker.builders[column], column);
  }

  /// False if the column has no reading left.
  bool start(ChunkState& chunk, Worker& worker, size_t column) {
    const size_t reading = columns_[column].reading;
    const std::vector<Reading>& readings = request_.columns[column].readings;
    if (reading == readings.size()) return false;
    const bool is_coded = readings[reading].as == Reading::As::kText && columns_[column].is_coded;
    Keeping keeping = is_coded ? Keeping::kCodes : Keeping::kValues;
    if (is_streamed_) keeping = Keeping::kNothing;
    ColumnBuilder& builder = worker.builders[column];
    builder.start(reading, keeping);
    chunk.pieces[column] = {
        .reading = reading,
        .dictionary = keeping == Keeping::kCodes ? &builder.dictionary() : nullptr};
    return true;
  }

  void rule_out(size_t column, size_t reading, Misfit misfit) {
    ColumnState& state = columns_[column];
    const std::scoped_lock lock(mutex_);
    if (reading == state.misfits.size()) {
      state.misfits.push_back(std::move(misfit));
      state.reading = reading + 1;
    } else if (misfit.offset < state.misfits[reading].offset) {
      state.misfits[reading] = std::move(misfit);
    }
  }

  void finish_piece(ChunkState& chunk, ColumnBuilder& builder, size_t column) {
    Piece& piece = chunk.pieces[column];
    piece.segment = builder.finish(piece.findings);
    if (piece.dictionary == nullptr) return;
    const size_t entries = piece.dictionary->size();
    const size_t expected_rows = request_.range.size() / chunk.range.size() * chunk.num_rows;
    if (entries > run_.settings().morsel_rows / kMorselRowsPerFreeEntry &&
        !is_worth_coding(entries, builder.num_coded_rows(), expected_rows)) {
      columns_[column].is_coded = false;
    }
  }

  std::shared_ptr<const StoredColumn> store(size_t column) {
    const ColumnRequest& asked = request_.columns[column];
    auto stored = std::make_shared<StoredColumn>();
    const bool is_coded = asked.readings[columns_[column].reading].as == Reading::As::kText &&
                          columns_[column].is_coded && !chunks_.empty();
    // The first worker's dictionary takes in the entries of the others.
    std::unordered_map<const StringIndex*, Buffer> new_codes;
    if (is_coded) {
      StringIndex& merged = workers_.front().builders[column].dictionary();
      for (Worker& worker : workers_) {
        const StringIndex& own = worker.builders[column].dictionary();
        if (&own == &merged) continue;
        const Buffer& codes = new_codes[&own] = Buffer::of<uint32_t>(own.size());
        merged.insert({own.keys(), own.size()}, codes.as<uint32_t>());
      }
      stored->dictionary = to_dictionary(merged, asked.missing);
    }
    for (ChunkState& chunk : chunks_) {
      run_.check_stop();
      Piece& piece = chunk.pieces[column];
      if (const auto codes = new_codes.find(piece.dictionary); codes != new_codes.end()) {
        piece.segment = recode(piece.segment, codes->second.as<uint32_t>());
      } else if (!is_coded && piece.dictionary != nullptr) {
        piece.segment = spell_out(piece.segment, *piece.dictionary, asked.missing);
      }
      stored->segments.push_back(std::move(piece.segment));
    }
    return stored;
  }

  const Request& request_;
  Run& run_;
  ChunkCutter cutter_;
  std::vector<ChunkState> chunks_;
  std::vector<ColumnState> columns_;
  std::atomic<bool> is_streamed_;
  std::atomic<size_t> first_faulty_ = SIZE_MAX;

  std::mutex mutex_;
  std::deque<Worker> workers_;
  std::vector<Worker*> idle_;
  std::exception_ptr fault_;
};

}  // namespace

ParsedFile parse(Request request, Run& run) {
  ParsedFile file{.request = std::move(request)};
  Parser parser(file.request, run);
  read_verified(*file.request.source, [&] { parser.parse_all(); });
  parser.finish(file);
  return file;
}

}  // namespace kote::csv
