// Every cast, a vector at a time. Inputs and results are flat.
#pragma once

#include "column/vector.h"
#include "expr/sql/sql_type.h"

namespace kote::sql {

enum class OnFailure : uint8_t { kThrow, kNull };

/// `values` may have any encoding. Throws ConversionError, naming the first value that fails.
Vector cast_values(const Vector& values, const SqlType& from, const SqlType& to,
                   OnFailure on_failure = OnFailure::kThrow);

/// The spelling that a cast to VARCHAR gives.
Vector to_text(const Vector& values, const SqlType& type);

// Each of these gives NULL where it fails.
Vector convert_numbers(const Vector& values, const SqlType& from, const SqlType& to);
Vector parse_scalars(const Vector& texts, const SqlType& to);

/// `on_failure` is for elements. A value of the wrong shape gives NULL.
Vector parse_nested(const Vector& texts, const SqlType& to, OnFailure on_failure);

/// As Python's repr.
void append_float(std::string& out, double value);
void append_float(std::string& out, float value);
void append_decimal(std::string& out, __int128_t value, int scale);

}  // namespace kote::sql
