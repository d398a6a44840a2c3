#include "io/csv_output/cells.h"

#include "column/missing.h"
#include "expr/conversion/digits.h"
#include "expr/conversion/float_text.h"

namespace kote {
namespace {

constexpr size_t kMaxIntegerBytes = 20;

/// Makes `count` cells of at most `max_bytes` in all. `write(out, row)` returns a cell's end.
template <class Write>
void fill_cells(Cells& cells, size_t count, size_t max_bytes, Write write) {
  cells.text.clear();
  cells.offsets.clear();
  char* const begin = cells.text.extend(max_bytes);
  size_t* const offsets = cells.offsets.extend(count + 1);
  char* out = begin;
  size_t longest = 0;
  for (size_t row = 0; row < count; ++row) {
    offsets[row] = out - begin;
    char* const end = write(out, row);
    longest = std::max<size_t>(longest, end - out);
    out = end;
  }
  offsets[count] = out - begin;
  cells.longest = longest;
}

std::string_view cell_at(const Cells& cells, size_t row) {
  return {cells.text.data() + cells.offsets[row], cells.offsets[row + 1] - cells.offsets[row]};
}

}  // namespace

CellFormatter::CellFormatter(const CsvFormat& format, const CsvField& field)
    : format_(format), field_(field) {
  const auto mark = [&](char byte, Need need) {
    if (special_.find(byte) == std::string::npos) special_ += byte;
    needs_[static_cast<uint8_t>(byte)] |= need;
  };
  for (const char byte : format.quoted_for) mark(byte, kQuotes);
  for (const char byte : format.forbidden) mark(byte, kRefusal);
  for (const auto& [byte, escape] : format.escapes) {
    mark(byte, kEscape);
    escapes_[static_cast<uint8_t>(byte)] = escape;
  }
}

bool CellFormatter::can_format(const Type& type) {
  const bool is_plain_number = type.is_number() && type.width() <= sizeof(int64_t);
  return is_plain_number || type.is_string() || type.has_ticks() || type.kind == Kind::kBool ||
         type.kind == Kind::kDate;
}

void CellFormatter::format(const Vector& values, const Vector* utc, Grain grain, Cells& cells) {
  const Buffer missing = missing_flags(values);
  format_bare(values, utc, grain, missing.as(), cells);
  if (!may_need_quoting(cells)) return;
  std::swap(cells, spare_);
  quote(spare_, missing.as(), cells);
}

template <class T, class Write>
void CellFormatter::format_each(const Vector& values, const uint8_t* missing, size_t max_bytes,
                                Cells& cells, Write write) const {
  const T* const data = values.data<T>();
  const std::string_view missing_text = field_.missing;
  const size_t room = values.size() * std::max(max_bytes, missing_text.size());
  fill_cells(cells, values.size(), room, [=](char* out, size_t row) {
    if (missing != nullptr && missing[row] != 0) return std::ranges::copy(missing_text, out).out;
    return write(out, data + row);
  });
}

void CellFormatter::format_bare(const Vector& values, const Vector* utc, Grain grain,
                                const uint8_t* missing, Cells& cells) const {
  const auto integers = [&]<class T>(T) {
    format_each<T>(values, missing, kMaxIntegerBytes, cells, [](char* out, const T* value) {
      if constexpr (std::is_signed_v<T>)
        return write_signed(out, *value);
      else
        return write_unsigned(out, *value);
    });
  };
  const auto floats = [&]<class T>(T) {
    format_each<T>(
        values, missing, max_float_bytes(field_.floats), cells,
        [&](char* out, const T* value) { return write_float(out, *value, field_.floats); });
  };
  const TimeWriter times(field_.times, values.type().unit, grain);
  switch (values.type().kind) {
    case Kind::kInt8: return integers(int8_t{});
    case Kind::kInt16: return integers(int16_t{});
    case Kind::kInt32: return integers(int32_t{});
    case Kind::kInt64: return integers(int64_t{});
    case Kind::kUInt8: return integers(uint8_t{});
    case Kind::kUInt16: return integers(uint16_t{});
    case Kind::kUInt32: return integers(uint32_t{});
    case Kind::kUInt64: return integers(uint64_t{});
    case Kind::kFloat32: return floats(float{});
    case Kind::kFloat64: return floats(double{});
    case Kind::kBool: {
      const std::array words{StringRef(format_.false_text), StringRef(format_.true_text)};
      return format_each<uint8_t>(values, missing, StringRef::kInline, cells,
                                  [&](char* out, const uint8_t* value) {
                                    const StringRef& word = words[*value != 0 ? 1 : 0];
                                    std::memcpy(out, word.data(), StringRef::kInline);
                                    return out + word.size();
                                  });
    }
    case Kind::kDate:
      return format_each<int32_t>(
          values, missing, times.max_bytes(), cells,
          [&](char* out, const int32_t* days) { return times.write_time(out, *days, {}); });
    case Kind::kTimestamp:
      return format_each<int64_t>(
          values, missing, times.max_bytes(), cells, [&](char* out, const int64_t* ticks) {
            if (utc == nullptr) return times.write_time(out, *ticks, {});
            return times.write_time(out, *ticks,
                                    utc->data<int64_t>()[ticks - values.data<int64_t>()]);
          });
    case Kind::kDuration:
      return format_each<int64_t>(
          values, missing, times.max_bytes(), cells,
          [&](char* out, const int64_t* ticks) { return times.write_duration(out, *ticks); });
    default: return format_strings(values, missing, cells);
  }
}

void CellFormatter::format_strings(const Vector& values, const uint8_t* missing,
                                   Cells& cells) const {
  const auto* strings = values.data<StringRef>();
  const StringRef missing_text(field_.missing);
  const auto string_at = [&](size_t row) -> const StringRef& {
    return missing != nullptr && missing[row] != 0 ? missing_text : strings[row];
  };
  size_t bytes = 0;
  for (size_t row = 0; row < values.size(); ++row) bytes += string_at(row).size();
  fill_cells(cells, values.size(), bytes, [&](char* out, size_t row) {
    const size_t size = string_at(row).size();
    const char* from = string_at(row).data();
    // Copies of a fixed size need no call. They never read past the end of a long string.
    if (size > 2 * StringRef::kInline) return std::copy_n(from, size, out);
    const size_t second = std::max(size, StringRef::kInline) - StringRef::kInline;
    std::memcpy(out, from, StringRef::kInline);
    std::memcpy(out + second, from + second, StringRef::kInline);
    return out + size;
  });
}

bool CellFormatter::may_need_quoting(const Cells& cells) const {
  const size_t count = cells.offsets.size() - 1;
  const std::string_view all(cells.text.data(), cells.offsets[count]);
  const auto occurs = [&](char byte) { return all.find(byte) != std::string_view::npos; };
  if (field_.is_always_quoted || std::ranges::any_of(special_, occurs)) return true;
  for (size_t row = 0; format_.quoted_text && row < count; ++row) {
    if (cell_at(cells, row) == *format_.quoted_text) return true;
  }
  return false;
}

void CellFormatter::quote(const Cells& bare, const uint8_t* missing, Cells& quoted) const {
  const size_t count = bare.offsets.size() - 1;
  fill_cells(quoted, count, 2 * (bare.offsets[count] + count), [&](char* out, size_t row) {
    const std::string_view cell = cell_at(bare, row);
    if (missing != nullptr && missing[row] != 0) return std::ranges::copy(cell, out).out;
    uint8_t needs = field_.is_always_quoted || cell == format_.quoted_text ? kQuotes : 0;
    for (const char byte : cell) needs |= needs_[static_cast<uint8_t>(byte)];
    if ((needs & kRefusal) != 0)
      throw UnwritableField("a field holds a character that cannot be written");
    const size_t num_quotes = (needs & kQuotes) != 0 ? 1 : 0;
    *out = format_.quote;
    out += num_quotes;
    if ((needs & kEscape) == 0) {
      out = std::ranges::copy(cell, out).out;
    } else {
      for (const char byte : cell) {
        const auto index = static_cast<uint8_t>(byte);
        if ((needs_[index] & kEscape) != 0) *out++ = escapes_[index];
        *out++ = byte;
      }
    }
    *out = format_.quote;
    return out + num_quotes;
  });
}

}  // namespace kote
