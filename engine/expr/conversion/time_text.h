// Between times and text, by ISO 8601 or by a format of strftime's kind. Names are English.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "expr/function.h"

namespace kote {

/// What to make of an offset from UTC in the text.
enum class Offsets : uint8_t {
  kRefuse,
  kApply,  // The result is in UTC. Text without an offset is taken to be too.
  kIgnore,
  kRequire,  // As kApply, but the text must have just `required_offset`.
};

struct TimeParsing {
  /// Nothing for ISO 8601.
  std::optional<std::string> format;
  /// A timestamp or a date.
  Type type;
  Offsets offsets = Offsets::kRefuse;
  int32_t required_offset = 0;
  /// Allows white space around the text and an offset of hours alone, and drops digits that the
  /// unit cannot hold.
  bool is_lenient = false;
};

/// Missing where the text is not such a time. Throws std::invalid_argument for a bad format.
FunctionPtr time_parser(const TimeParsing& parsing);

/// Of timestamps, whose ticks it takes as they are, and dates. Throws as `time_parser` does.
FunctionPtr time_formatter(const std::string& format);

}  // namespace kote
