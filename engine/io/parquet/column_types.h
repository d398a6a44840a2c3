// How the engine holds each type of Parquet column.
#pragma once

#include <optional>

#include "io/parquet/chunk.h"

namespace arrow {
class DataType;
}

namespace kote {

/// The type that means the same, if the engine has one. `type` is what Arrow's reader gives.
std::optional<Type> engine_type(const arrow::DataType& type, const parquet::ColumnDescriptor& leaf);

/// For some that it lacks, a type that holds the values as SQL does: a decimal unscaled, a time of
/// day as ticks, and bytes.
std::optional<Type> holding_type(const parquet::ColumnDescriptor& leaf);

Meaning meaning_of(const parquet::ColumnDescriptor& leaf);

}  // namespace kote
