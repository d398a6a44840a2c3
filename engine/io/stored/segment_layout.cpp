#include "io/stored/segment_layout.h"

#include "column/concat.h"
#include "column/missing.h"
#include "column/value_index.h"
#include "io/bitmap.h"
#include "io/stored/value_bounds.h"

namespace kote::stored {
namespace {

constexpr size_t kStepRows = 8192;
constexpr size_t kMostEntries = size_t{1} << 16;
/// Longer values seldom repeat, and are costly to hash.
constexpr size_t kLongestMeanEntry = 256;

size_t text_bytes(const Vector& strings) {
  const Vector flat = flatten(strings);
  size_t bytes = 0;
  for (size_t row = 0; row < flat.size(); ++row) {
    if (flat.mask() == nullptr || flat.mask()[row] == 0)
      bytes += flat.data<StringRef>()[row].size();
  }
  return bytes;
}

size_t plain_bytes(const Columns& rows) {
  size_t bytes = 0;
  for (const Vector& column : rows.vectors) {
    bytes += column.type().is_string() ? text_bytes(column) + (rows.num_rows * sizeof(int64_t))
                                       : rows.num_rows * column.type().width();
  }
  return bytes;
}

void lay_out_plainly(const Vector& flat, LaidOutColumn& column) {
  const size_t size = flat.size();
  const uint8_t* mask = flat.mask();
  if (mask != nullptr && !any_flag(mask, size)) mask = nullptr;
  const auto is_masked = [mask](size_t row) { return mask != nullptr && mask[row] != 0; };
  if (mask != nullptr) column.validity = {packed_bits(mask, size, true), (size + 7) / 8};
  if (flat.type().is_string()) {
    const size_t bytes = text_bytes(flat);
    column.offsets = {Buffer::of<size_t>(size + 1), (size + 1) * sizeof(size_t)};
    column.values = {Buffer::allocate(bytes), bytes};
    auto* offsets = column.offsets.buffer.as<size_t>();
    offsets[0] = 0;
    for (size_t row = 0; row < size; ++row) {
      const std::string_view text = is_masked(row) ? "" : flat.data<StringRef>()[row].view();
      std::memcpy(column.values.buffer.as() + offsets[row], text.data(), text.size());
      offsets[row + 1] = offsets[row] + text.size();
    }
  } else if (flat.type().kind == Kind::kBool) {
    column.values = {packed_bits(true_flags(flat).as(), size, false), (size + 7) / 8};
  } else {
    const size_t width = flat.type().width();
    column.values = {flat.values_buffer(), size * width};
    if (mask == nullptr) return;
    column.values.buffer = Buffer::copy_of(flat.data<void>(), size * width);
    for (size_t row = 0; row < size; ++row) {
      if (is_masked(row)) std::memset(column.values.buffer.as() + (row * width), 0, width);
    }
  }
}

bool try_dictionary(const Vector& strings, LaidOutColumn& column) {
  const size_t size = strings.size();
  const size_t sampled = std::min(size, kStepRows);
  if (text_bytes(strings.slice(0, sampled)) > sampled * kLongestMeanEntry) return false;
  ValueIndex index(strings.type());
  Buffer codes = Buffer::of<uint32_t>(size);
  for (size_t row = 0; row < size; row += kStepRows) {
    const Vector step = strings.slice(row, std::min(kStepRows, size - row));
    index.insert(step.is_constant() ? flatten(step) : step, codes.as<uint32_t>() + row);
    if (index.size() > std::min(size / 4, kMostEntries)) return false;
  }
  lay_out_plainly(flatten(index.values()), column);
  column.codes = {std::move(codes), size * sizeof(uint32_t)};
  column.num_entries = index.size();
  return true;
}

}  // namespace

SegmentRows take_segment_rows(RowStream& stream, size_t max_rows, size_t max_bytes) {
  SegmentRows taken;
  size_t& num_rows = taken.columns.num_rows;
  std::vector<std::vector<Vector>> pieces(stream.types().size());
  while (num_rows < max_rows && taken.bytes < max_bytes) {
    std::vector<Columns> batches = stream.take(std::min(kStepRows, max_rows - num_rows));
    if (batches.empty()) break;
    Columns batch = std::move(batches.front());
    batches.erase(batches.begin());
    stream.put_back(std::move(batches));
    size_t bytes = plain_bytes(batch);
    if (const size_t room = max_bytes - taken.bytes; bytes > room) {
      const size_t count = std::min((batch.num_rows * room / bytes) + 1, batch.num_rows);
      if (count < batch.num_rows) stream.put_back({batch.slice({count, batch.num_rows})});
      batch = batch.slice({0, count});
      bytes = plain_bytes(batch);
    }
    num_rows += batch.num_rows;
    taken.bytes += bytes;
    for (size_t i = 0; i < pieces.size(); ++i) pieces[i].push_back(std::move(batch.vectors[i]));
  }
  for (size_t i = 0; num_rows != 0 && i < pieces.size(); ++i)
    taken.columns.vectors.push_back(concat(stream.types()[i], std::move(pieces[i])));
  return taken;
}

LaidOutColumn lay_out(const Vector& values, size_t zone_rows) {
  LaidOutColumn column;
  const Vector flat = flatten(values);
  if (!values.type().is_string() || !try_dictionary(values, column)) lay_out_plainly(flat, column);
  for (size_t row = 0; row < flat.size(); row += zone_rows)
    column.bounds.push_back(
        bounds_of_values(flat.slice(row, std::min(zone_rows, flat.size() - row))));
  return column;
}

}  // namespace kote::stored
