#include "io/csv/records.h"

#include <algorithm>

#include "io/csv/size_limits.h"
#include "io/csv/tokenizer.h"

namespace kote::csv {
namespace {

constexpr size_t kWalkBytes = size_t{32} << 10;
constexpr size_t kWalkFields = 1024;

/// Calls `visit(tokenizer, range, begin, field_ends)` for each record, and returns where they end.
template <class Visit>
size_t walk(const ByteSource& source, const Dialect& dialect, size_t offset, size_t count,
            Visit visit) {
  ChunkCutter cutter(dialect, {std::min(offset, source.size()), source.size()}, kWalkBytes);
  ChunkBuffer buffer(source);
  for (size_t slice = 0; count != 0 && slice < cutter.num_slices(); ++slice) {
    const Chunk chunk = buffer.chunk(cutter.cut(slice, buffer, [] {}));
    Tokenizer tokenizer(dialect, chunk);
    uint32_t begin = 0;
    while (count != 0 && tokenizer.next_block(kWalkFields)) {
      const std::span<const uint32_t> ends = tokenizer.field_ends();
      for (size_t first = 0, last = 0; count != 0 && last < ends.size(); first = ++last) {
        while (!tokenizer.is_line_end(ends[last])) ++last;
        const ByteRange range{offset, std::min(chunk.range.begin + ends[last] + 1, source.size())};
        check_field_count(last + 1 - first, range.begin);
        const bool is_blank = tokenizer.is_blank(begin, ends[last]);
        if (!is_blank || !dialect.skips_blank_lines) {
          visit(tokenizer, range, begin, ends.subspan(first, is_blank ? 0 : last + 1 - first));
          --count;
        }
        begin = ends[last] + 1;
        offset = range.end;
      }
    }
  }
  return offset;
}

}  // namespace

std::vector<Record> read_records(const ByteSource& source, const Dialect& dialect, size_t offset,
                                 size_t count) {
  std::vector<Record> records;
  walk(source, dialect, offset, count,
       [&](const Tokenizer& tokenizer, ByteRange range, uint32_t begin,
           std::span<const uint32_t> ends) {
         Record& record = records.emplace_back(Record{.range = range});
         for (const uint32_t end : ends)
           record.fields.emplace_back(tokenizer.value(std::exchange(begin, end + 1), end));
       });
  return records;
}

size_t skip_records(const ByteSource& source, const Dialect& dialect, size_t offset, size_t count) {
  return walk(source, dialect, offset, count, [](const auto&...) {});
}

size_t line_at(const ByteSource& source, size_t offset) {
  offset = std::min(offset, source.size());
  ChunkBuffer buffer(source);
  size_t line = 1;
  for (size_t begin = 0; begin < offset; begin += kWalkBytes) {
    const size_t size = std::min(kWalkBytes, offset - begin);
    const char* text = buffer.preload({begin, begin + size});
    for (size_t i = 0; i < size; ++i)
      line += size_t{text[i] == '\n'} | (size_t{text[i] == '\r'} & size_t{text[i + 1] != '\n'});
  }
  return line;
}

}  // namespace kote::csv
