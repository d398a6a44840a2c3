#pragma once

#include <cstdint>
#include <span>

#include "column/vector.h"

namespace kote {

/// out[i] = in[rows[i]], for values of `width` bytes.
void gather_into(const void* in, size_t width, std::span<const uint32_t> rows, void* out);
void gather_into(const void* in, size_t width, std::span<const int64_t> rows, void* out);

/// The same, and faster if the table has few entries.
void look_up_codes(const void* table, size_t num_entries, size_t width,
                   std::span<const uint32_t> codes, void* out);

/// The given rows of `source`, in the same encoding.
Vector gather(const Vector& source, std::span<const uint32_t> rows);
Vector gather(const Vector& source, std::span<const int64_t> rows);

/// `vector` as a flat vector.
Vector flatten(const Vector& vector);
/// The same without a mask, for a caller that knows no row is masked.
Vector flatten_values(const Vector& vector);
/// Writes the values of `vector`, and its mask unless `mask` is null.
void flatten_into(const Vector& vector, void* values, uint8_t* mask);

/// `vector` as a flat or constant one.
inline Vector decode(const Vector& vector) {
  return vector.is_encoded() ? flatten(vector) : vector;
}

/// A flat vector that keeps no dictionary, page or other large thing alive besides its own rows.
Vector compact(const Vector& vector);

}  // namespace kote
