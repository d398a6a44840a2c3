#include "io/sql_arrow/arrow_rows.h"

#include <arrow/c/abi.h>
#include <arrow/util/bitmap_ops.h>
#include <arrow/util/float16.h>

#include <charconv>

#include "column/missing.h"
#include "expr/sql/dates/civil.h"
#include "expr/sql/packed_nested.h"
#include "expr/sql/rows.h"
#include "io/bitmap.h"

namespace kote::sql {
namespace {

int64_t number_after(std::string_view text, size_t position) {
  int64_t number = 0;
  std::from_chars(&text[position] + 1, text.data() + text.size(), number);
  return number;
}

/// The chosen rows of an array. Every `place` includes the array's own offset.
class ChosenRows {
 public:
  ChosenRows(const ArrowView& view, std::span<const int64_t> rows)
      : view_(view), format_(view.schema.format), rows_(rows) {
    const bool has_validity = view.array.n_buffers > 0 && view.array.null_count != 0;
    const uint8_t* validity = has_validity ? buffer(0) : nullptr;
    const Buffer nulls = Buffer::allocate(rows.size());
    uint8_t* flags = nulls.as();
    const int64_t offset = view.array.offset;
    for (size_t i = 0; i < rows.size(); ++i) {
      const bool is_null =
          rows[i] < 0 || (validity != nullptr && bit_at(validity, offset + rows[i]) == 0);
      flags[i] = is_null ? 1 : 0;
    }
    if (any_flag(flags, rows.size())) nulls_ = nulls;
  }

  Vector values() const {
    if (view_.schema.dictionary != nullptr) {
      const ArrowView words{*view_.schema.dictionary, *view_.array.dictionary, view_.type,
                            view_.owner};
      return read_arrow_rows(words, listed(entries()));
    }
    if (format_ == "n") return all_null();
    if (format_ == "+r") return runs();
    switch (view_.type.family) {
      case Family::kBoolean:
        return each<uint8_t>([&](size_t place) {
          return format_ == "b" ? bit_at(buffer(1), place) : uint8_t{at<uint8_t>(1, place) != 0};
        });
      case Family::kInteger:
      case Family::kDecimal: return format_[0] == 'd' ? decimals() : as_stored();
      case Family::kFloat:
        if (format_ != "e") return as_stored();
        return each<float>([&](size_t place) {
          return arrow::util::Float16::FromBits(at<uint16_t>(1, place)).ToFloat();
        });
      case Family::kText:
      case Family::kBlob:
      case Family::kUuid: return strings();
      case Family::kDate:
        if (format_ == "tdD") return as_stored();
        return each<int32_t>([&](size_t place) {
          return static_cast<int32_t>(floor_divide(at<int64_t>(1, place), kMicrosPerDay / 1000));
        });
      case Family::kTime:
      case Family::kTimestamp:
        if (format_[1] == 's' && view_.type.engine.zone == nullptr) return as_stored();
        return each<int64_t>([&](size_t place) { return microseconds(place); });
      case Family::kInterval: return intervals();
      case Family::kList:
      case Family::kArray: return lists();
      case Family::kStruct: return structs();
      default: fail("cannot read the Arrow format '", format_, "' as ", view_.type.name);
    }
  }

  Buffer entries() const {
    constexpr std::string_view kIndexFormats = "bcsilCSIL";  // In the order of Kind.
    const Type index{static_cast<Kind>(kIndexFormats.find(format_[0]))};
    const int64_t num_entries = view_.array.dictionary->length;
    return visit_fixed(index, [&]<class T>(T) {
      return mapped<int64_t>(-1, [&, indices = buffer(1)](size_t place) {
        const auto entry = static_cast<int64_t>(load<T>(indices + (place * sizeof(T))));
        if (entry < 0 || entry >= num_entries)
          fail<DataError>("an Arrow dictionary has no entry ", entry);
        return entry;
      });
    });
  }

 private:
  const uint8_t* buffer(size_t index) const {
    return static_cast<const uint8_t*>(view_.array.buffers[index]);
  }
  template <class T>
  T at(size_t index, size_t place) const {
    return load<T>(buffer(index) + (place * sizeof(T)));
  }
  int64_t offset_at(size_t index, size_t place, bool is_long) const {
    return is_long ? at<int64_t>(index, place) : at<int32_t>(index, place);
  }
  bool is_null(size_t i) const { return nulls_ && nulls_.as()[i] != 0; }
  size_t place_of(size_t i) const { return view_.array.offset + rows_[i]; }
  std::span<const int64_t> listed(const Buffer& rows) const {
    return {rows.as<int64_t>(), rows_.size()};
  }
  ArrowView child(size_t index, const SqlType& type) const {
    return {*view_.schema.children[index], *view_.array.children[index], type, view_.owner};
  }

  template <class T, class ValueAt>
  Buffer mapped(T for_null, ValueAt value_at) const {
    Buffer values = Buffer::of<T>(rows_.size());
    T* out = values.as<T>();
    const uint8_t* nulls = nulls_.as();
    const int64_t offset = view_.array.offset;
    for (size_t i = 0; const int64_t row : rows_) {
      out[i] = nulls != nullptr && nulls[i] != 0 ? for_null : value_at(offset + row);
      ++i;
    }
    return values;
  }

  template <class T, class ValueAt>
  Vector each(ValueAt value_at) const {
    const Type& type = view_.type.engine;
    if (type.width() != sizeof(T)) fail("cannot read the Arrow format '", format_, "' as ", type);
    return Vector::flat(type, rows_.size(), mapped(T{}, value_at), nulls_,
                        type.is_string() ? view_.owner : nullptr);
  }

  /// For values that are packed.
  template <class ValueAt>
  Vector written(ValueAt value_at) const {
    RowWriter writer(view_.type.engine, rows_.size(), nulls_);
    writer.fill([&](size_t i) { return value_at(place_of(i)); });
    return writer.finish();
  }

  Vector all_null() const {
    const size_t size = rows_.size();
    const Buffer mask = Buffer::allocate(size);
    std::memset(mask.as(), 1, size);
    const Type& type = view_.type.engine;
    return Vector::flat(type, size, Buffer::zeroed(size * type.width()), mask);
  }

  Vector as_stored() const {
    return visit_width(view_.type.engine.width(), [&]<class T>(T) {
      return each<T>([&](size_t place) { return at<T>(1, place); });
    });
  }

  Vector decimals() const {
    const bool names_bits = std::ranges::count(format_, ',') == 2;
    const size_t bytes = names_bits ? number_after(format_, format_.rfind(',')) / 8 : sizeof(Wide);
    return written([&](size_t place) -> Wide {
      if (bytes < sizeof(Wide)) return offset_at(1, place, bytes == sizeof(int64_t));
      return load<Wide>(buffer(1) + (place * bytes));
    });
  }

  static StringRef reference_to(const uint8_t* bytes, size_t size) {
    check_string_size(size);
    return StringRef({reinterpret_cast<const char*>(bytes), size});
  }

  Vector strings() const {
    if (format_[0] == 'w') {
      return each<StringRef>([&, width = number_after(format_, 1)](size_t place) {
        return reference_to(buffer(1) + (place * width), width);
      });
    }
    if (format_[0] == 'v') {
      // A view differs from a StringRef only in having a buffer and an offset for a pointer.
      return each<StringRef>([&, views = buffer(1)](size_t place) {
        const auto text = load<StringRef>(views + (place * sizeof(StringRef)));
        if (text.is_inline()) return text;
        const auto [index, start] = std::bit_cast<std::array<uint32_t, 2>>(text.tail());
        return reference_to(buffer(2 + index) + start, text.size());
      });
    }
    return each<StringRef>([&, is_long = format_ == "U" || format_ == "Z"](size_t place) {
      const int64_t start = offset_at(1, place, is_long);
      return reference_to(buffer(2) + start, offset_at(1, place + 1, is_long) - start);
    });
  }

  /// Of a time, a timestamp or a duration.
  int64_t microseconds(size_t place) const {
    const char unit = format_[2];
    const int64_t ticks = offset_at(1, place, format_ != "tts" && format_ != "ttm");
    if (unit == 'n') return ticks / 1000;
    int64_t micros = ticks;
    if (unit != 'u' &&
        __builtin_mul_overflow(ticks, unit == 's' ? kMicrosPerSecond : 1000, &micros))
      fail<ConversionError>("the time ", ticks, " does not fit in microseconds");
    return micros;
  }

  Vector intervals() const {
    return written([&](size_t place) -> Interval {
      if (format_[1] == 'D') return Interval::of_micros(microseconds(place));
      if (format_ == "tiM") return {at<int32_t>(1, place), 0, 0};
      if (format_ == "tiD")
        return {0, at<int32_t>(1, 2 * place), at<int32_t>(1, (2 * place) + 1) * int64_t{1000}};
      auto interval = at<Interval>(1, place);
      interval.micros /= 1000;
      return interval;
    });
  }

  /// Where a list's elements start, and how many it has.
  std::pair<int64_t, int64_t> extent(size_t place) const {
    if (format_[1] == 'w') return {place * view_.type.width, view_.type.width};
    const bool is_long = format_.back() == 'L';
    const int64_t start = offset_at(1, place, is_long);
    return {start, format_[1] == 'v' ? offset_at(2, place, is_long)
                                     : offset_at(1, place + 1, is_long) - start};
  }

  /// Those under a NULL list do not count.
  bool has_null_element(const ArrowArray& elements) const {
    const auto* validity = static_cast<const uint8_t*>(elements.buffers[0]);
    if (elements.null_count == 0 || validity == nullptr) return false;
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (is_null(i)) continue;
      const auto [start, size] = extent(place_of(i));
      if (arrow::internal::CountSetBits(validity, elements.offset + start, size) != size)
        return true;
    }
    return false;
  }

  Vector lists() const {
    const ArrowView elements = child(0, view_.type.children.front());
    const std::string_view element_format = elements.schema.format;
    if (view_.type.is_raw_array() && (element_format == "f" || element_format == "g") &&
        !has_null_element(elements.array)) {
      const size_t width = elements.type.engine.width();
      const auto* floats = static_cast<const uint8_t*>(elements.array.buffers[1]);
      return each<StringRef>([&](size_t place) {
        const auto [start, size] = extent(place);
        return reference_to(floats + ((elements.array.offset + start) * width), size * width);
      });
    }
    std::vector<int64_t> offsets{0};
    GrowingArray<int64_t> members;
    members.extend(0);
    for (size_t i = 0; i < rows_.size(); ++i) {
      const auto [start, size] = is_null(i) ? std::pair<int64_t, int64_t>() : extent(place_of(i));
      for (int64_t member = start; member < start + size; ++member) members.push_back(member);
      offsets.push_back(offsets.back() + size);
    }
    const std::span<const int64_t> chosen(members.buffer().as<int64_t>(), members.size());
    return pack_lists(offsets, read_arrow_rows(elements, chosen), view_.type, nulls_);
  }

  Vector structs() const {
    const Buffer places = mapped<int64_t>(-1, [](int64_t place) { return place; });
    std::vector<Vector> fields;
    for (const SqlType& type : view_.type.children)
      fields.push_back(read_arrow_rows(child(fields.size(), type), listed(places)));
    return pack_structs(fields, nulls_);
  }

  Vector runs() const {
    const ArrowArray& ends = *view_.array.children[0];
    const auto find = [&]<class T>(T) {
      const std::span all(static_cast<const T*>(ends.buffers[1]) + ends.offset, ends.length);
      return mapped<int64_t>(
          -1, [&](int64_t place) { return std::ranges::upper_bound(all, place) - all.begin(); });
    };
    const char format = view_.schema.children[0]->format[0];
    if (format == 's') return read_arrow_rows(child(1, view_.type), listed(find(int16_t{})));
    return read_arrow_rows(child(1, view_.type),
                           listed(format == 'i' ? find(int32_t{}) : find(int64_t{})));
  }

  const ArrowView& view_;
  std::string_view format_;
  std::span<const int64_t> rows_;
  /// Empty if no chosen row is NULL.
  Buffer nulls_;
};

}  // namespace

Vector read_arrow_rows(const ArrowView& view, std::span<const int64_t> rows) {
  return ChosenRows(view, rows).values();
}

Buffer read_arrow_entries(const ArrowView& view, std::span<const int64_t> rows) {
  return ChosenRows(view, rows).entries();
}

}  // namespace kote::sql
