#include "column/gather.h"

#include <algorithm>
#include <array>

#include "column/cpu.h"

#ifdef KOTE_X86
#include <immintrin.h>
#endif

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

#ifdef KOTE_X86

/// A table that fits a register is looked up with a shuffle. Returns how many codes that covered.
KOTE_AVX2 size_t look_up_avx2(std::span<const uint8_t> table, size_t width,
                              std::span<const uint32_t> codes, void* out) {
  std::array<uint8_t, 32> padded{};
  std::ranges::copy(table, padded.begin());
  const auto* in = reinterpret_cast<const __m256i*>(codes.data());
  auto* values = static_cast<__m256i*>(out);
  const size_t num_registers = codes.size() * width / 32;
  if (width == 4) {
    const __m256i entries = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(padded.data()));
    for (size_t i = 0; i < num_registers; ++i) {
      _mm256_storeu_si256(values + i,
                          _mm256_permutevar8x32_epi32(entries, _mm256_loadu_si256(in + i)));
    }
    return num_registers * 8;
  }
  const __m256i entries = _mm256_broadcastsi128_si256(load<__m128i>(padded.data()));
  // Narrowing interleaves the halves of its operands; this puts them back in order.
  const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
  for (size_t i = 0; i < num_registers; ++i, in += 4) {
    const __m256i bytes = _mm256_packus_epi16(
        _mm256_packus_epi32(_mm256_loadu_si256(in), _mm256_loadu_si256(in + 1)),
        _mm256_packus_epi32(_mm256_loadu_si256(in + 2), _mm256_loadu_si256(in + 3)));
    _mm256_storeu_si256(values + i,
                        _mm256_shuffle_epi8(entries, _mm256_permutevar8x32_epi32(bytes, order)));
  }
  return num_registers * 32;
}

#endif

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

void look_up_codes(const void* table, size_t num_entries, size_t width,
                   std::span<const uint32_t> codes, void* out) {
  size_t done = 0;
#ifdef KOTE_X86
  const bool fits_register = (width == 1 && num_entries <= 16) || (width == 4 && num_entries <= 8);
  if (fits_register && cpu_level() >= CpuLevel::kAvx2) {
    done =
        look_up_avx2({static_cast<const uint8_t*>(table), num_entries * width}, width, codes, out);
  }
#endif
  gather_into(table, width, codes.subspan(done), static_cast<uint8_t*>(out) + (done * width));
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
  const Vector& source = vector.stored();
  const auto copy = [&](const void* in, size_t bytes, void* out) {
    if (vector.is_encoded())
      return look_up_codes(in, source.size(), bytes, {vector.codes(), size}, out);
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
  const Vector& source = vector.stored();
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
