// Finding equal rows when most are distinct. A table per thread would then copy nearly every key
// and have to be merged; here the keys stay where they are, and each partition is hashed in cache.
#pragma once

#include <optional>

#include "exec/pipeline.h"

namespace kote {

/// For each row, the uint32 position of the first row with the same `keys`, which are not
/// constants.
Vector first_rows_of(std::span<const Vector> keys, Run& run);

/// The same for the rows of `plan`. Nothing if the leading rows show that keys often repeat, or if
/// the budget has no room for the keys.
std::optional<Vector> first_rows_if_many(const Plan& plan, std::vector<ExprPtr> keys, Run& run);

enum class Survivor : uint8_t { kFirst, kLast, kNone };

/// Booleans: whether a row has an equal one, and is not the `survivor` among them.
Vector duplicate_flags(const Vector& first_rows, Survivor survivor);

}  // namespace kote
