#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace kote {

/// Decodes Parquet's hybrid of repeated values and bit-packed runs. The input must be followed by
/// Buffer's padding, and so must every output.
class RleDecoder {
 public:
  RleDecoder() = default;
  RleDecoder(std::span<const uint8_t> bytes, unsigned bit_width);

  /// Throws unless each is less than `num_entries`.
  void read_codes(uint32_t* out, size_t count, uint32_t num_entries);
  /// For a bit width of 1.
  void read_flags(uint8_t* out, size_t count);
  void skip(size_t count);
  /// Whether the next `count` values are one run of `value`.
  bool starts_with_run(uint32_t value, size_t count);

 private:
  void next_run();
  /// Calls `visit(done, length)` for each run's share of the next `count` values.
  template <class Visit>
  void for_each_run(size_t count, Visit visit);
  uint32_t packed_at(size_t index) const;
  /// Returns a number that none of the values exceeds.
  uint32_t unpack(uint32_t* out, size_t count) const;

  std::span<const uint8_t> rest_;
  unsigned bit_width_ = 0;

  size_t run_length_ = 0;
  size_t run_position_ = 0;
  /// Null in a run of `repeated_`.
  const uint8_t* packed_ = nullptr;
  uint32_t repeated_ = 0;
};

}  // namespace kote
