#include "expr/sql/packed_nested.h"

#include <bit>
#include <cmath>

#include "column/gather.h"
#include "column/missing.h"
#include "column/order_word.h"
#include "expr/sql/rows.h"

namespace kote::sql {
namespace {

constexpr char kPresent = '\1';
constexpr char kEscaped = '\xFF';

bool is_signed_kind(const Type& type) {
  return type.is_signed_integer() || type.has_ticks() || type.kind == Kind::kDate;
}

/// `bits` has a value in its highest bytes. Floats that are negative sort in reverse.
uint64_t to_ordered(uint64_t bits, const Type& type) {
  if (type.is_float()) return (bits & kTopBit) != 0 ? ~bits : bits | kTopBit;
  return is_signed_kind(type) ? bits ^ kTopBit : bits;
}

uint64_t from_ordered(uint64_t bits, const Type& type) {
  if (type.is_float()) return (bits & kTopBit) != 0 ? bits ^ kTopBit : ~bits;
  return is_signed_kind(type) ? bits ^ kTopBit : bits;
}

template <class T>
T null_float() {
  if constexpr (sizeof(T) == sizeof(float)) {
    return std::bit_cast<T>(kNullFloatBits);
  } else {
    return std::bit_cast<T>(kNullDoubleBits);
  }
}

template <class T>
void append_raw(std::string& packed, const Vector& values, size_t row) {
  T value = values.data<T>()[row];
  if (std::isnan(value)) value = sentinel<T>();
  if (values.is_missing(row)) value = null_float<T>();
  packed.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

UnpackedLists unpack_raw_arrays(const Vector& arrays, const Type& element) {
  const size_t width = element.width();
  const Buffer offsets = Buffer::zeroed((arrays.size() + 1) * sizeof(int64_t));
  GrowingArray<char> values;
  values.extend(0);
  for (size_t row = 0; row < arrays.size(); ++row) {
    const std::string_view bytes = arrays.data<StringRef>()[row].view();
    if (!arrays.is_missing(row)) std::ranges::copy(bytes, values.extend(bytes.size()));
    offsets.as<size_t>()[row + 1] = values.size() / width;
  }
  const size_t size = values.size() / width;
  const Buffer mask = Buffer::allocate(size);
  for (size_t i = 0; i < size; ++i) {
    const bool is_null = width == sizeof(float)
                             ? values.buffer().as<uint32_t>()[i] == kNullFloatBits
                             : values.buffer().as<uint64_t>()[i] == kNullDoubleBits;
    mask.as()[i] = is_null ? 1 : 0;
  }
  const bool has_null = any_flag(mask.as(), size);
  return {offsets, Vector::flat(element, size, values.buffer(), has_null ? mask : Buffer())};
}

}  // namespace

void append_text_element(std::string& packed, std::string_view text) {
  packed += kPresent;
  for (size_t zero = 0; (zero = text.find('\0')) != std::string_view::npos;) {
    (packed += text.substr(0, zero + 1)) += kEscaped;
    text.remove_prefix(zero + 1);
  }
  (packed += text) += '\0';
}

void append_element(std::string& packed, const Vector& values, size_t row) {
  if (values.is_constant()) row = 0;
  const Type& type = values.type();
  if (values.mask() != nullptr && values.mask()[row] != 0) {
    packed += kNullElement;
    return;
  }
  if (type.is_string()) return append_text_element(packed, values.data<StringRef>()[row].view());
  visit_fixed(type, [&]<class T>(T) {
    T value = values.data<T>()[row];
    if constexpr (std::is_floating_point_v<T>) value = std::isnan(value) ? sentinel<T>() : value;
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(T));
    bits = __builtin_bswap64(to_ordered(bits << (64 - (8 * sizeof(T))), type));
    std::array<char, 1 + sizeof(T)> bytes{kPresent};
    std::memcpy(&bytes[1], &bits, sizeof(T));
    packed.append(bytes.data(), bytes.size());
  });
}

std::string_view ElementCursor::next_of_any_size(size_t width) {
  if (rest_.empty()) return kNullElement;
  size_t size = rest_[0] == kPresent ? 1 + width : 1;
  if (rest_[0] == kPresent && width == 0) {
    do {
      size = std::min(rest_.find('\0', size), rest_.size() - 1) + 1;
    } while (size < rest_.size() && rest_[size] == kEscaped);
  }
  const std::string_view element = rest_.substr(0, size);
  rest_.remove_prefix(element.size());
  return element;
}

void ElementDecoder::add(std::string_view element) {
  char* out = values_.extend(width_);
  const bool is_null = element.size() < 2;
  mask_.push_back(is_null ? 1 : 0);
  has_null_ |= is_null;
  if (is_null) {
    std::memset(out, 0, width_);
  } else if (type_.is_string()) {
    std::string_view text = element.substr(1, element.size() - 2);
    if (text.find('\0') != std::string_view::npos) {
      unescaped_.clear();
      for (size_t i = 0; i < text.size(); i += text[i] == '\0' ? 2 : 1) unescaped_ += text[i];
      text = unescaped_;
    }
    const StringRef kept = arena_.keep(StringRef(text));
    std::memcpy(out, &kept, sizeof(kept));
  } else {
    uint64_t bits = 0;
    std::memcpy(&bits, &element[1], std::min(width_, element.size() - 1));
    bits = from_ordered(__builtin_bswap64(bits), type_) >> (64 - (8 * width_));
    std::memcpy(out, &bits, width_);
  }
}

Vector ElementDecoder::finish() {
  values_.extend(0);
  return Vector::flat(type_, size(), values_.buffer(), has_null_ ? mask_.buffer() : Buffer(),
                      type_.is_string() ? arena_.owner() : nullptr);
}

UnpackedLists unpack_lists(const Vector& lists, const SqlType& type) {
  const Vector flat = flatten(lists);
  const Type& element = type.children[0].engine;
  if (type.is_raw_array()) return unpack_raw_arrays(flat, element);
  const size_t width = ElementCursor::width_of(element);
  const Buffer offsets = Buffer::zeroed((flat.size() + 1) * sizeof(int64_t));
  ElementDecoder decoder(element);
  for (size_t row = 0; row < flat.size(); ++row) {
    ElementCursor cursor(flat.is_missing(row) ? "" : flat.data<StringRef>()[row].view());
    while (!cursor.is_done()) decoder.add(cursor.next(width));
    offsets.as<size_t>()[row + 1] = decoder.size();
  }
  return {offsets, decoder.finish()};
}

Vector pack_lists(std::span<const int64_t> offsets, const Vector& elements, const SqlType& type,
                  Buffer mask) {
  const Vector flat = flatten(elements);
  auto* append = append_element;
  if (type.is_raw_array()) {
    append = flat.type().kind == Kind::kFloat32 ? append_raw<float> : append_raw<double>;
  }
  RowWriter writer(kBytesType, offsets.size() - 1, std::move(mask));
  std::string packed;
  writer.fill([&](size_t row) -> std::string_view {
    packed.clear();
    for (int64_t i = offsets[row]; i < offsets[row + 1]; ++i) append(packed, flat, i);
    return packed;
  });
  return writer.finish();
}

std::vector<Vector> unpack_structs(const Vector& structs, const SqlType& type) {
  const Vector flat = flatten(structs);
  std::vector<ElementDecoder> decoders;
  std::vector<size_t> widths;
  for (const SqlType& field : type.children) {
    decoders.emplace_back(field.engine);
    widths.push_back(ElementCursor::width_of(field.engine));
  }
  for (size_t row = 0; row < flat.size(); ++row) {
    ElementCursor cursor(flat.is_missing(row) ? "" : flat.data<StringRef>()[row].view());
    for (size_t i = 0; i < widths.size(); ++i) decoders[i].add(cursor.next(widths[i]));
  }
  std::vector<Vector> fields;
  fields.reserve(decoders.size());
  for (ElementDecoder& decoder : decoders) fields.push_back(decoder.finish());
  return fields;
}

Vector pack_structs(std::span<const Vector> fields, Buffer mask) {
  std::vector<Vector> decoded;
  for (const Vector& field : fields) decoded.push_back(decode(field));
  RowWriter writer(kBytesType, fields.front().size(), std::move(mask));
  std::string packed;
  writer.fill([&](size_t row) -> std::string_view {
    packed.clear();
    for (const Vector& field : decoded) append_element(packed, field, row);
    return packed;
  });
  return writer.finish();
}

}  // namespace kote::sql
