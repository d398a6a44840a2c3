// Fuzzes the decoding of one column chunk, without a footer. `fuzz/seeds.py` writes these inputs:
//
//   0 | Snappy stream
//   1 | bit width | seed | runs
//   2 | column | rows:2 | pages as a file has them
//   3 | column | pages in short form, each after "PAGE"
//
// A column is: physical type | variant | fixed length | flags | codec | seed. A page in short form
// is: kind | encoding | level encoding | values:2 | bytes of levels | body. It is given a header
// and compressed here, so that a mutation which changes its size still reaches the decoders.
#include <arrow/io/memory.h>
#include <parquet/column_reader.h>
#include <parquet/schema.h>

#include "codecs.h"
#include "io/parquet/chunk_cursor.h"

namespace kote::fuzz {
namespace {

constexpr size_t kMaxRows = 1 << 12;
constexpr std::string_view kPageMark = "PAGE";
/// So that rows of the chunk cannot be mistaken for rows of the table.
constexpr size_t kFirstRow = 3;

/// One of the pairs of a stored and a held type that a footer can give.
ParquetField choose_field(Input& input, Chunk& chunk) {
  using enum Kind;
  using Choice = std::pair<Kind, Meaning>;
  constexpr Meaning kSame = Meaning::kAsStored;
  constexpr Meaning kDecimal = Meaning::kDecimal;
  const auto [kind, meaning] = [&] {
    switch (chunk.physical) {
      case PhysicalType::kBoolean: return input.one_of<Choice>({{kBool, kSame}});
      case PhysicalType::kInt32:
        return input.one_of<Choice>({{kInt32, kSame},
                                     {kInt8, kSame},
                                     {kUInt16, kSame},
                                     {kUInt32, kSame},
                                     {kInt64, kDecimal}});
      case PhysicalType::kInt64:
        return input.one_of<Choice>(
            {{kInt64, kSame}, {kUInt64, kSame}, {kTimestamp, kSame}, {kInt64, kDecimal}});
      case PhysicalType::kInt96: return input.one_of<Choice>({{kTimestamp, kSame}});
      case PhysicalType::kFloat: return input.one_of<Choice>({{kFloat32, kSame}});
      case PhysicalType::kDouble: return input.one_of<Choice>({{kFloat64, kSame}});
      case PhysicalType::kByteArray:
        return input.one_of<Choice>({{kString, kSame}, {kInt64, kDecimal}, {kString, kDecimal}});
      default:
        return input.one_of<Choice>({{kString, kSame},
                                     {kInt64, kDecimal},
                                     {kString, kDecimal},
                                     {kString, Meaning::kInterval}});
    }
  }();
  const size_t length = std::max<size_t>(input.byte(), 1);
  const uint8_t flags = input.byte();
  chunk.meaning = meaning;
  chunk.fixed_length = meaning == Meaning::kInterval ? 12 : length;
  chunk.is_optional = (flags & 1) != 0;
  Type type{.kind = kind, .unit = kind == kTimestamp ? TimeUnit::kNano : TimeUnit::kNone};
  if ((flags & 2) != 0 && (type.is_float() || type.has_ticks())) type.missing = Missing::kSentinel;
  return {{"column", type}, (flags & 4) == 0};
}

/// A field of a Thrift struct, whose id is `step` more than that of the one before.
void append_field(std::string& out, int step, size_t value) {
  out += static_cast<char>((step << 4) | 5);
  for (value *= 2; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

void append_page(std::string& out, Input page, Chunk& chunk) {
  const auto kind = page.one_of({PageKind::kData, PageKind::kDictionary, PageKind::kDataV2});
  const size_t encoding = page.byte() % 12;
  const size_t level_encoding = page.one_of({3, 4});
  const size_t count = page.two_bytes() % kMaxRows;
  const size_t claimed_levels = page.byte();
  const std::string_view body = page.rest();
  const size_t levels = kind == PageKind::kDataV2 ? std::min(claimed_levels, body.size()) : 0;
  const std::string stored = chunk.codec == 0 ? std::string(body)
                                              : std::string(body.substr(0, levels)) +
                                                    compressed(body.substr(levels), chunk.codec);
  append_field(out, 1, static_cast<size_t>(kind));
  append_field(out, 1, body.size());
  append_field(out, 1, stored.size());
  out += kind == PageKind::kData ? '\x2C' : kind == PageKind::kDictionary ? '\x4C' : '\x5C';
  append_field(out, 1, count);
  if (kind == PageKind::kDataV2) {
    for (const size_t value : {size_t{0}, count, encoding, levels, size_t{0}})
      append_field(out, 1, value);
  } else {
    append_field(out, 1, encoding);
    if (kind == PageKind::kData)
      for (const size_t value : {level_encoding, size_t{3}}) append_field(out, 1, value);
  }
  out.append(2, '\0').append(stored);
  if (kind != PageKind::kDictionary) chunk.num_rows += count;
}

std::string pages_from_short_form(std::string_view rest, Chunk& chunk) {
  std::string pages;
  for (size_t at = rest.find(kPageMark);
       at != std::string_view::npos && chunk.num_rows < kMaxRows;) {
    rest.remove_prefix(at + kPageMark.size());
    at = rest.find(kPageMark);
    append_page(pages, Input(rest.substr(0, at)), chunk);
  }
  return pages;
}

/// The rows that Arrow's reader gives before it finds fault.
template <class Physical>
Cells read_with_arrow(const std::string& pages, const Chunk& chunk) {
  using Value = Physical::c_type;
  Cells cells;
  try {
    const auto reader = parquet::ColumnReader::Make(
        chunk.descriptor,
        parquet::PageReader::Open(
            std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(pages)),
            chunk.num_rows, static_cast<arrow::Compression::type>(chunk.codec),
            parquet::default_reader_properties(), *chunk.descriptor));
    std::vector<int16_t> levels(chunk.num_rows, 1);
    const Buffer values = Buffer::of<Value>(chunk.num_rows);
    while (cells.size() < chunk.num_rows) {
      int64_t num_values = 0;
      const int64_t count = static_cast<parquet::TypedColumnReader<Physical>&>(*reader).ReadBatch(
          chunk.num_rows - cells.size(), levels.data(), nullptr, values.as<Value>(), &num_values);
      const auto present = std::span(levels).first(count);
      if (count == 0 || std::ranges::count(present, 1) != num_values) break;
      const Value* next = values.as<Value>();
      for (const int16_t level : present) {
        Cell& cell = cells.emplace_back();
        if (level != 1) continue;
        if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
          cell = std::string_view(*next++);
        } else {
          cell = bytes_of(*next++);
        }
      }
    }
  } catch (const parquet::ParquetException&) {
    return cells;
  }
  return cells;
}

void compare_with_arrow(const Cells& ours, const std::string& pages, const Chunk& chunk,
                        const Type& type) {
  if (chunk.meaning != Meaning::kAsStored || type.has_sentinel()) return;
  Cells arrows;
  switch (chunk.physical) {
    case PhysicalType::kBoolean:
      arrows = read_with_arrow<parquet::BooleanType>(pages, chunk);
      break;
    case PhysicalType::kInt32: arrows = read_with_arrow<parquet::Int32Type>(pages, chunk); break;
    case PhysicalType::kInt64: arrows = read_with_arrow<parquet::Int64Type>(pages, chunk); break;
    case PhysicalType::kByteArray:
      arrows = read_with_arrow<parquet::ByteArrayType>(pages, chunk);
      break;
    default: return;
  }
  for (size_t row = 0; row < arrows.size(); ++row) {
    if (arrows[row] && !type.is_string()) arrows[row]->resize(type.width());
    require(arrows[row] == ours[row], "values that both readers take are equal");
  }
}

void check_chunk(Input input, bool is_short_form) {
  using enum arrow::Compression::type;
  Chunk chunk{};
  chunk.physical = static_cast<PhysicalType>(input.byte() % 8);
  const ParquetField column = choose_field(input, chunk);
  chunk.codec = input.one_of({UNCOMPRESSED, SNAPPY, GZIP, BROTLI, ZSTD, LZ4, LZ4_HADOOP});
  // Compressing is slow, and the other codecs' streams are not ours to decode.
  if (is_short_form && chunk.codec != SNAPPY) chunk.codec = UNCOMPRESSED;
  Chance chance(input.byte());
  if (!is_short_form) chunk.num_rows = input.two_bytes() % kMaxRows;
  const std::string pages =
      is_short_form ? pages_from_short_form(input.rest(), chunk) : std::string(input.rest());
  if (chunk.num_rows == 0) return;
  const parquet::ColumnDescriptor descriptor(
      parquet::schema::PrimitiveNode::Make(
          "column",
          chunk.is_optional ? parquet::Repetition::OPTIONAL : parquet::Repetition::REQUIRED,
          static_cast<parquet::Type::type>(chunk.physical), parquet::ConvertedType::NONE,
          static_cast<int>(chunk.fixed_length)),
      chunk.is_optional ? 1 : 0, 0);
  chunk.descriptor = &descriptor;
  chunk.num_bytes = pages.size();
  chunk.has_ordered_statistics = true;
  chunk.statistics.min = "";

  const BytesSource file(pages);
  const auto cache = std::make_shared<PageCache>();
  const RowRange rows{kFirstRow, kFirstRow + chunk.num_rows};
  size_t bytes_read = 0;
  const auto open = [&] {
    chance.pick_cpu_level();
    return chunk_cursor(file, chunk, column, kFirstRow, *cache, bytes_read);
  };
  std::optional<Cells> whole;
  try {
    whole = cells_of(open()->read(rows, nullptr));
    require(whole->size() == chunk.num_rows, "a whole read gives every row");
    compare_with_arrow(*whole, pages, chunk, column.field.type);
    whole->insert(whole->begin(), kFirstRow, Cell());
  } catch (const SourceError&) {
    whole.reset();
  }
  try {
    // The second of these finds pages in the cache. Either may step over what is damaged.
    for (int pass = 0; pass < 2; ++pass)
      read_some(*open(), rows, chance, whole ? &*whole : nullptr);
  } catch (const SourceError&) {
    require(!whole, "any part of a readable chunk is readable");
  }
}

}  // namespace
}  // namespace kote::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace kote::fuzz;
  Input input({data, size});
  switch (input.byte() % 4) {
    case 0: check_snappy(input.rest()); break;
    case 1: check_runs(input); break;
    case 2: check_chunk(input, false); break;
    default: check_chunk(input, true);
  }
  return 0;
}
