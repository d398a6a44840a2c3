#include "io/csv/segment.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "column/cpu.h"
#include "column/hash.h"

namespace kote::csv {
namespace {

constexpr std::array kDivisors{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
/// Adding this to a double leaves the nearest integer in the low bits of the sum.
constexpr double kRounder = 0x1.8p52;
constexpr size_t kFloatSample = 64;

template <class Visit>
void visit_stored(size_t width, Visit visit) {
  switch (width) {
    case 1: return visit(uint8_t{});
    case 2: return visit(uint16_t{});
    case 4: return visit(uint32_t{});
    default: return visit(uint64_t{});
  }
}

/// Gives missing rows the value of a present one, so that they show in no range and fail no test.
void cover_missing(std::span<int64_t> values, const uint8_t* missing) {
  if (missing == nullptr) return;
  const size_t present = std::find(missing, missing + values.size(), 0) - missing;
  vectorized(
      [](int64_t* out, const uint8_t* mask, size_t size, int64_t cover) {
        for (size_t i = 0; i < size; ++i) out[i] = mask[i] != 0 ? cover : out[i];
      },
      values.data(), missing, values.size(), present < values.size() ? values[present] : 0);
}

/// Whether each float is an int32 divided by `divisor`. A negative zero is not.
bool are_decimals(std::span<const int64_t> bits, double divisor) {
  return vectorized(
      [](const int64_t* in, size_t size, double scale) {
        int64_t differences = 0;
        for (size_t i = 0; i < size; ++i) {
          const double whole = ((std::bit_cast<double>(in[i]) * scale) + kRounder) - kRounder;
          differences |= std::bit_cast<int64_t>(whole / scale) ^ in[i];
          differences |= std::fabs(whole) < 0x1p31 ? 0 : 1;
        }
        return differences == 0;
      },
      bits.data(), bits.size(), divisor);
}

std::optional<double> find_divisor(std::span<const int64_t> bits) {
  const auto sample = bits.first(std::min(bits.size(), kFloatSample));
  int tries = 0;
  for (const double divisor : kDivisors) {
    if (!are_decimals(sample, divisor)) continue;
    if (are_decimals(bits, divisor)) return divisor;
    if (++tries == 2) break;
  }
  return std::nullopt;
}

}  // namespace

PackedNumbers PackedNumbers::of_integers(std::span<int64_t> values, const uint8_t* missing,
                                         int64_t factor) {
  cover_missing(values, missing);
  const auto [least, most] = vectorized(
      [](const int64_t* in, size_t size) {
        int64_t low = size == 0 ? 0 : in[0];
        int64_t high = low;
        for (size_t i = 0; i < size; ++i) {
          low = std::min(low, in[i]);
          high = std::max(high, in[i]);
        }
        return std::pair<uint64_t, uint64_t>(low, high);
      },
      values.data(), values.size());
  const uint64_t range = most - least;

  PackedNumbers packed;
  packed.size_ = values.size();
  packed.base_ = least;
  packed.factor_ = factor;
  packed.has_hole_ = missing != nullptr;
  packed.hole_ = range + 1;
  // Only if both extremes of int64 occur is there no value to spare above the others.
  while (packed.has_hole_ && range == UINT64_MAX &&
         std::ranges::count(values, static_cast<int64_t>(least + packed.hole_)) != 0) {
    packed.hole_ = hash_of(packed.hole_);
  }
  while (packed.width_ < 8 &&
         (range | (range + (packed.has_hole_ ? 1 : 0))) >> (8 * packed.width_) != 0)
    packed.width_ *= 2;
  packed.bytes_ = KeptBytes(values.size() * packed.width_);
  visit_stored(packed.width_, [&]<class Stored>(Stored) {
    vectorized(
        [](const int64_t* __restrict in, const uint8_t* __restrict mask, size_t size, uint64_t base,
           Stored hole, Stored* __restrict out) {
          for (size_t i = 0; i < size; ++i) out[i] = static_cast<Stored>(in[i] - base);
          if (mask == nullptr) return;
          for (size_t i = 0; i < size; ++i) out[i] = mask[i] != 0 ? hole : out[i];
        },
        values.data(), missing, values.size(), least, static_cast<Stored>(packed.hole_),
        packed.bytes_.buffer.as<Stored>());
  });
  return packed;
}

PackedNumbers PackedNumbers::of_floats(std::span<int64_t> bits, const uint8_t* missing) {
  cover_missing(bits, missing);
  const std::optional<double> divisor = find_divisor(bits);
  if (divisor) {
    vectorized(
        [](int64_t* values, size_t size, double scale) {
          for (size_t i = 0; i < size; ++i) {
            const double sum = (std::bit_cast<double>(values[i]) * scale) + kRounder;
            values[i] = std::bit_cast<int64_t>(sum) - std::bit_cast<int64_t>(kRounder);
          }
        },
        bits.data(), bits.size(), *divisor);
  }
  PackedNumbers packed = of_integers(bits, missing);
  packed.is_bits_ = !divisor;
  packed.divisor_ = divisor.value_or(1);
  return packed;
}

template <class T>
void PackedNumbers::unpack(size_t offset, size_t count, T fill, T* out) const {
  visit_stored(width_, [&]<class Stored>(Stored) {
    const auto run = [&](auto convert) {
      vectorized(
          [convert](const Stored* __restrict in, size_t size, bool has_hole, Stored hole, T filler,
                    T* __restrict to) {
            for (size_t i = 0; i < size; ++i) to[i] = convert(in[i]);
            if (!has_hole) return;
            for (size_t i = 0; i < size; ++i) to[i] = in[i] == hole ? filler : to[i];
          },
          bytes_.buffer.as<Stored>() + offset, count, has_hole_, static_cast<Stored>(hole_), fill,
          out);
    };
    const uint64_t base = base_;
    if constexpr (std::is_same_v<T, uint32_t>) {
      run([base](Stored stored) { return static_cast<T>(base) + static_cast<T>(stored); });
    } else if constexpr (std::is_same_v<T, int64_t>) {
      run([base](Stored stored) { return static_cast<T>(base + stored); });
      if (factor_ == 1) return;
      for (size_t i = 0; i < count; ++i)
        out[i] = out[i] == fill ? fill : static_cast<T>(static_cast<uint64_t>(out[i]) * factor_);
    } else if (is_bits_) {
      run([base](Stored stored) { return std::bit_cast<T>(base + stored); });
    } else if (width_ < 8 && base + (uint64_t{1} << 50) < uint64_t{1} << 51) {
      // Small integers become doubles with no instruction that AVX2 lacks.
      run([start = std::bit_cast<uint64_t>(kRounder) + base, divisor = divisor_](Stored stored) {
        return (std::bit_cast<T>(start + stored) - kRounder) / divisor;
      });
    } else {
      for (size_t i = 0; i < count; ++i)
        out[i] = is_missing(offset + i) ? fill : value<T>(offset + i);
    }
  });
}

template void PackedNumbers::unpack(size_t, size_t, int64_t, int64_t*) const;
template void PackedNumbers::unpack(size_t, size_t, double, double*) const;
template void PackedNumbers::unpack(size_t, size_t, uint32_t, uint32_t*) const;

void PackedNumbers::unpack_mask(size_t offset, size_t count, uint8_t* out) const {
  if (!has_hole_) return void(std::memset(out, 0, count));
  visit_stored(width_, [&]<class Stored>(Stored) {
    vectorized(
        [](const Stored* __restrict in, size_t size, Stored hole, uint8_t* __restrict mask) {
          for (size_t i = 0; i < size; ++i) mask[i] = in[i] == hole ? 1 : 0;
        },
        bytes_.buffer.as<Stored>() + offset, count, static_cast<Stored>(hole_), out);
  });
}

}  // namespace kote::csv
