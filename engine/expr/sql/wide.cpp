#include "expr/sql/wide.h"

#include <limits>

#include "column/gather.h"

namespace kote::sql {

StringRef pack_long_wide(Wide value, TextArena& arena) {
  std::array<char, 1 + sizeof(Wide)> bytes{value < 0 ? '\1' : '\3'};
  for (size_t i = sizeof(Wide); i > 0; --i, value >>= 8) bytes[i] = static_cast<char>(value);
  return arena.keep(StringRef({bytes.data(), bytes.size()}));
}

Buffer unpack_wides(const Vector& values) {
  const Vector flat = flatten(values);
  const size_t size = flat.size();
  Buffer wides = Buffer::of<Wide>(size);
  visit_type(flat.type(), [&]<class T>(T) {
    const T* in = flat.data<T>();
    Wide* out = wides.as<Wide>();
    if constexpr (std::is_same_v<T, StringRef>) {
      for (size_t row = 0; row < size; ++row) out[row] = unpack_wide(in[row]);
    } else if constexpr (std::is_integral_v<T>) {
      std::copy_n(in, size, out);
    } else {
      fail("expected integers, not ", flat.type());
    }
  });
  return wides;
}

Vector pack_wides(const void* values, size_t size, Buffer mask) {
  TextArena arena;
  Buffer packed = Buffer::of<StringRef>(size);
  for (size_t row = 0; row < size; ++row) {
    const auto value = load<Wide>(static_cast<const char*>(values) + (row * sizeof(Wide)));
    packed.as<StringRef>()[row] = pack_wide(value, arena);
  }
  return Vector::flat(kBytesType, size, std::move(packed), std::move(mask), arena.owner());
}

ExactRange::ExactRange(const SqlType& type) : min(kMinWide), max(kMaxWide) {
  if (type.family == Family::kDecimal) {
    max = kPowersOfTen[type.width] - 1;
    min = -max;
  } else if (!type.engine.is_string()) {
    const bool is_signed = type.engine.is_signed_integer();
    max = (Wide{1} << ((8 * type.engine.width()) - (is_signed ? 1 : 0))) - 1;
    min = is_signed ? -max - 1 : 0;
  }
}

double decimal_to_double(Wide value, int scale) {
  static constexpr auto kFactors = [] {
    std::array<double, kMaxDigits + 1> factors{};
    std::ranges::copy(kPowersOfTen, factors.begin());
    return factors;
  }();
  constexpr Wide kExact = Wide{1} << std::numeric_limits<double>::digits;
  if (value >= -kExact && value <= kExact) {
    return static_cast<double>(static_cast<int64_t>(value)) / kFactors[scale];
  }
  const Wide whole = value / kPowersOfTen[scale];
  return static_cast<double>(whole) +
         (static_cast<double>(value % kPowersOfTen[scale]) / kFactors[scale]);
}

}  // namespace kote::sql
