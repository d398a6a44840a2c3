#include "column/gather.h"

#include <algorithm>

namespace kote {
namespace {

template <class T, class Row>
void gather_values(const T* __restrict in, std::span<const Row> rows, T* __restrict out) {
  const Row* __restrict indices = rows.data();
  const size_t size = rows.size();
  // Gather instructions are no faster than this on most processors, and far slower on some.
#pragma GCC unroll 8
  for (size_t i = 0; i < size; ++i) out[i] = in[indices[i]];
}

template <class Row>
void gather_any(const void* in, size_t width, std::span<const Row> rows, void* out) {
  visit_width(width, [&]<class T>(T) {
    gather_values(static_cast<const T*>(in), rows, static_cast<T*>(out));
  });
}

template <class Row>
Vector gather_vector(const Vector& source, std::span<const Row> rows) {
  if (source.is_constant()) return source.slice(0, rows.size());
  const auto gather_buffer = [&](const Buffer& in, size_t width) {
    Buffer out = Buffer::allocate(rows.size() * width);
    gather_into(in.as(), width, rows, out.as());
    return out;
  };
  return source.with_rows(rows.size(), gather_buffer(source.values_buffer(), source.stored_width()),
                          source.mask_buffer() ? gather_buffer(source.mask_buffer(), 1) : Buffer());
}

}  // namespace

void gather_into(const void* in, size_t width, std::span<const uint32_t> rows, void* out) {
  gather_any(in, width, rows, out);
}

void gather_into(const void* in, size_t width, std::span<const int64_t> rows, void* out) {
  gather_any(in, width, rows, out);
}

Vector gather(const Vector& source, std::span<const uint32_t> rows) {
  return gather_vector(source, rows);
}

Vector gather(const Vector& source, std::span<const int64_t> rows) {
  return gather_vector(source, rows);
}

void flatten_into(const Vector& vector, void* values, uint8_t* mask) {
  const size_t size = vector.size();
  if (size == 0) return;
  const size_t width = vector.type().width();
  const Vector& source = vector.is_encoded() ? vector.entries() : vector;
  const auto copy = [&](const void* in, size_t bytes, void* out) {
    if (vector.is_encoded()) return gather_into(in, bytes, std::span(vector.codes(), size), out);
    if (vector.is_flat()) return void(std::memcpy(out, in, size * bytes));
    visit_width(bytes, [&]<class T>(T) { std::fill_n(static_cast<T*>(out), size, load<T>(in)); });
  };
  copy(source.data<void>(), width, values);
  if (mask == nullptr) return;
  if (source.mask() != nullptr) return copy(source.mask(), 1, mask);
  std::memset(mask, 0, size);
}

namespace {

Vector flat_copy(const Vector& vector, bool with_mask) {
  const Vector& source = vector.is_encoded() ? vector.entries() : vector;
  Buffer values = Buffer::allocate(vector.size() * vector.type().width());
  Buffer mask = with_mask && source.mask() != nullptr ? Buffer::allocate(vector.size()) : Buffer();
  flatten_into(vector, values.as(), mask.as());
  return Vector::flat(vector.type(), vector.size(), std::move(values), std::move(mask),
                      source.text());
}

}  // namespace

Vector flatten(const Vector& vector) { return vector.is_flat() ? vector : flat_copy(vector, true); }

Vector flatten_values(const Vector& vector) {
  return vector.is_flat() ? vector.with_mask({}) : flat_copy(vector, false);
}

Vector compact(const Vector& vector) {
  Vector flat = flat_copy(vector, true);
  if (!flat.type().is_string()) return flat;
  const std::span strings(flat.data<StringRef>(), flat.size());
  size_t bytes = 0;
  for (const StringRef& string : strings) bytes += string.is_inline() ? 0 : string.size();
  const Buffer text = Buffer::allocate(bytes);
  char* next = text.as<char>();
  for (StringRef& string : strings) {
    if (string.is_inline()) continue;
    std::memcpy(next, string.data(), string.size());
    string = StringRef::from_padded(next, string.size());
    next += string.size();
  }
  return Vector::flat(flat.type(), flat.size(), flat.values_buffer(), flat.mask_buffer(),
                      text.owner());
}

}  // namespace kote
