// Decimal digits, eight at a time. Each writer returns the end of its text, and may scribble on
// the `kDigitSlack` bytes after it.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace kote {

inline constexpr size_t kDigitSlack = 32;
inline constexpr uint64_t kEightZeros = 0x3030303030303030;
inline constexpr uint64_t kTenToThe8 = 100'000'000;
inline constexpr uint64_t kTenToThe16 = kTenToThe8 * kTenToThe8;

/// The values of the eight digits of `value`, one a byte, in the order in which they are written.
inline uint64_t eight_digits(uint64_t value) {
  const uint64_t high = static_cast<uint32_t>(value) / 10'000;
  const uint64_t fours = high | ((value - (high * 10'000)) << 32);
  const uint64_t hundreds = ((fours * 10'486) >> 20) & 0x0000007F0000007F;
  const uint64_t twos = hundreds | ((fours - (hundreds * 100)) << 16);
  const uint64_t tens = ((twos * 103) >> 10) & 0x000F000F000F000F;
  return tens | ((twos - (tens * 10)) << 8);
}

/// Writes the last `count` of `eight_digits`, from 1 to 8.
inline char* write_last_digits(char* out, uint64_t digits, size_t count) {
  const uint64_t text = (digits | kEightZeros) >> (64 - (8 * count));
  std::memcpy(out, &text, sizeof(text));
  return out + count;
}

/// Exactly `count` digits, from 1 to 16, with leading zeros.
inline char* write_padded(char* out, uint64_t value, size_t count) {
  if (count <= 8) return write_last_digits(out, eight_digits(value), count);
  out = write_last_digits(out, eight_digits(value / kTenToThe8), count - 8);
  return write_last_digits(out, eight_digits(value % kTenToThe8), 8);
}

inline char* write_two_digits(char* out, uint32_t value) {
  out[0] = static_cast<char>('0' + (value / 10));
  out[1] = static_cast<char>('0' + (value % 10));
  return out + 2;
}

inline char* write_unsigned(char* out, uint64_t value) {
  const auto write_head = [&](uint64_t head) {
    const uint64_t digits = eight_digits(head);
    return write_last_digits(out, digits, 8 - (std::countr_zero(digits | (1ULL << 56)) / 8));
  };
  if (value < kTenToThe8) return write_head(value);
  if (value < kTenToThe16)
    return write_padded(write_head(value / kTenToThe8), value % kTenToThe8, 8);
  return write_padded(write_head(value / kTenToThe16), value % kTenToThe16, 16);
}

inline char* write_signed(char* out, int64_t value) {
  *out = '-';
  const auto bits = static_cast<uint64_t>(value);
  return write_unsigned(out + (value < 0 ? 1 : 0), value < 0 ? 0 - bits : bits);
}

}  // namespace kote
