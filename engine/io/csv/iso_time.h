#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "expr/time/units.h"

namespace kote::csv {

/// How a time was written: the sum of how far it goes and of the marks that it has.
enum IsoLayout : uint8_t {
  kToDay = 0,
  kToMinute = 1,
  kToSecond = 2,
  kToFraction = 3,
  kWithT = 4,
  kWithZ = 8,
  kNumIsoLayouts = 16,
};

struct IsoTime {
  int64_t micros;
  unsigned layout;
};

/// `YYYY-MM-DD`, then optionally a space or `T`, `HH:MM[:SS[.ffffff]]` and an optional `Z`.
std::optional<IsoTime> parse_iso_time(std::string_view text);

}  // namespace kote::csv
