#include "io/csv/chunks.h"

#include <algorithm>
#include <bit>
#include <chrono>

#include "io/csv/size_limits.h"

namespace kote::csv {
namespace {

/// Room in front of a slice for the start of its first record.
constexpr size_t kHeadroom = size_t{32} << 10;
constexpr size_t kTailroom = 2 * kWordBytes;
/// Positions in a chunk have 31 bits.
constexpr size_t kMaxChunkBytes = (size_t{1} << 31) - kTailroom;
constexpr std::chrono::milliseconds kPatience{20};

}  // namespace

char* ChunkBuffer::preload(ByteRange range) {
  if (const size_t needed = kHeadroom + range.size() + kTailroom; needed > capacity_) {
    memory_ = {};
    capacity_ = 0;
    memory_ = Buffer::allocate(needed);
    capacity_ = needed;
  }
  char* text = memory_.as<char>() + kHeadroom;
  std::memset(text + range.size(), 0, kTailroom);
  source_.read(range.begin, std::min(range.end + 1, source_.size()) - range.begin, text);
  loaded_ = range;
  return text;
}

Chunk ChunkBuffer::chunk(ByteRange records) {
  if (records.size() > kMaxChunkBytes)
    throw Malformed(records.begin, "a record is over 2 GiB long");
  const bool is_at_hand = records.begin <= loaded_.begin && loaded_.begin < records.end &&
                          records.end <= loaded_.end && loaded_.begin - records.begin <= kHeadroom;
  if (!is_at_hand) preload(records);
  const size_t lead = loaded_.begin - records.begin;
  Chunk chunk{records, memory_.as<char>() + kHeadroom - lead, records.size()};
  if (lead != 0) source_.read(records.begin, lead, chunk.text);
  loaded_ = {};
  if (chunk.size != 0 && chunk.text[chunk.size - 1] != '\n' && chunk.text[chunk.size - 1] != '\r')
    chunk.text[chunk.size++] = '\n';
  return chunk;
}

ChunkCutter::ChunkCutter(const Dialect& dialect, ByteRange range, size_t slice_bytes)
    : range_(range),
      slice_bytes_(std::max<size_t>(slice_bytes / kWordBytes, 1) * kWordBytes),
      quote_(dialect.quote),
      scanner_(dialect),
      next_record_(range.begin) {}

ByteRange ChunkCutter::cut(size_t slice, ChunkBuffer& buffer, const std::function<void()>& poll) {
  const size_t begin = range_.begin + (slice * slice_bytes_);
  const size_t size = std::min(slice_bytes_, range_.end - begin);
  char* text = buffer.preload({begin, begin + size});

  const bool is_last = begin + size == range_.end;
  // The byte after the range is not ours, and may be a quote.
  if (is_last) text[size] = 0;
  // Without quotes, nothing before the last line end matters.
  const std::string_view bytes(text, size);
  const auto holds = [&](char byte) { return bytes.find(byte) != std::string_view::npos; };
  const bool has_quotes = quote_ && holds(*quote_);
  // Searching backwards is slow, and all in vain within a very long record.
  const size_t last_end = !has_quotes && (holds('\n') || holds('\r'))
                              ? bytes.substr(0, size - 1).find_last_of("\r\n")
                              : 0;
  const size_t first = last_end == std::string_view::npos ? 0 : last_end / kWordBytes * kWordBytes;

  std::unique_lock lock(mutex_);
  while (!turn_changed_.wait_for(lock, kPatience, [&] { return turn_ == slice; })) {
    lock.unlock();
    poll();
    lock.lock();
  }
  ByteRange records{next_record_, next_record_};
  with_best_bytes([&]<class Bytes> {
    StructureScanner scanner = scanner_;
    size_t end = 0;
    for (size_t at = first; at < size; at += kWordBytes) {
      const uint64_t line_ends = scanner.next<Bytes>(text + at).line_ends;
      // A mask in place of a branch, which would often be guessed wrong.
      const size_t after = at + kWordBytes - __builtin_clzll(line_ends | 1);
      end = std::max(end, after & (0 - size_t{line_ends != 0}));
    }
    if (end != 0) records.end = begin + end;
    scanner_ = scanner;
  });
  check_record_size({records.end, begin + size});
  if (is_last && scanner_.is_in_quotes()) throw Malformed(records.end, "a quote is never closed");
  if (is_last) records.end = range_.end;
  next_record_ = records.end;
  ++turn_;
  turn_changed_.notify_all();
  return records;
}

}  // namespace kote::csv
