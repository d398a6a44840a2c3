#include "io/csv/reading.h"

#include "expr/text/ascii.h"

namespace kote::csv {

bool Reading::parse_boolean(std::string_view text, int64_t& value) const {
  if (const bool is_true = trues.contains(text); is_true || falses.contains(text)) {
    value = is_true ? 1 : 0;
    return true;
  }
  value = text.size() == 4 ? 1 : 0;
  return equals_in_any_case(text, value == 1 ? "true" : "false");
}

bool Reading::fits(std::string_view text) const {
  int64_t integer = 0;
  double real = 0;
  switch (as) {
    case As::kInteger: return parse_any_integer(text, style, integer);
    case As::kFloat: return parse_any_float(text, style, real);
    case As::kBoolean: return parse_boolean(text, integer);
    case As::kTime: return parse_iso_time(text).has_value();
    case As::kText: break;
  }
  return true;
}

void Findings::append(const Findings& later, size_t first_row) {
  has_missing |= later.has_missing;
  has_present |= later.has_present;
  overflow = std::max(overflow, later.overflow);
  layouts |= later.layouts;
  for (const size_t row : later.witnesses) witnesses.push_back(first_row + row);
}

}  // namespace kote::csv
