// Writing CSV. A face describes its spellings here; src/kote/_engine.pyi has the details.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "expr/conversion/float_text.h"

namespace kote {

/// How many digits follow a time's seconds.
enum class FractionRule : uint8_t {
  /// What the run of rows needs, in threes. If it holds only whole days, there is no clock at all.
  kByRun,
  /// What the value needs: none, six or nine. Durations still lose their clock by the run.
  kByValue,
  /// What the value needs, with no trailing zeros.
  kTrimmed,
};

struct TimeSpelling {
  /// strftime's, with the directives in `kTimeDirectives`. Empty for ISO 8601 with a space.
  std::string pattern;
  FractionRule fraction = FractionRule::kByRun;
  bool pads_year = true;
};

inline constexpr std::string_view kTimeDirectives = "YymdjHMSfz%";

struct CsvField {
  /// Written as it is.
  std::string missing;
  bool is_always_quoted = false;
  /// Of local times: the next column holds the same instants in UTC, and is no field of its own.
  bool has_offset = false;
  FloatSpelling floats;
  TimeSpelling times;
};

struct CsvFormat {
  static constexpr size_t kMaxSeparator = 8;

  std::string separator = ",";
  std::string line_end = "\n";
  char quote = '"';
  /// A field is quoted if it holds one of these bytes, or equals `quoted_text`.
  std::string quoted_for;
  std::optional<std::string> quoted_text;
  /// For some bytes, the one that goes before it.
  std::map<char, char> escapes;
  std::string forbidden;
  std::string true_text = "true";
  std::string false_text = "false";
  /// The length of FractionRule's runs.
  size_t run_rows = 1;
  std::vector<CsvField> fields;
};

/// A field holds one of the forbidden bytes.
class UnwritableField : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kote
