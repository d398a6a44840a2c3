// Reads the spellings of times that a cast takes.
#pragma once

#include <optional>
#include <string_view>

#include "expr/sql/interval.h"

namespace kote::sql {

std::optional<int32_t> parse_date(std::string_view text);
std::optional<int64_t> parse_time_of_day(std::string_view text);
/// An offset in the text is applied only if `type` has a zone or, as in DuckDB, nanoseconds.
std::optional<int64_t> parse_timestamp(std::string_view text, const Type& type);
std::optional<Interval> parse_interval(std::string_view text);

}  // namespace kote::sql
