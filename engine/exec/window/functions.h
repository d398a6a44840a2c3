// The families of window functions, each in a file of its own. Each gives a value for every row,
// in memory that it shares with no borrowed argument.
#pragma once

#include <span>

#include "exec/window/partitions.h"

namespace kote {

Vector count_distinct(const WindowCall& call, const Partitions& partitions,
                      const NumberedRows& rows, Run& run);
Vector number_within(const WindowCall& call, const Partitions& partitions, Run& run);

// These take `values` in any encoding.
Vector neighbours(const WindowCall& call, const Partitions& partitions, const Vector& values,
                  Run& run);
Vector rank_within(const WindowCall& call, const Partitions& partitions, const Vector& values,
                   Run& run);

// These take flat vectors.
Vector running(const WindowCall& call, const Partitions& partitions, Vector values, Run& run);
Vector smoothed(const WindowCall& call, const Partitions& partitions, const Vector& values,
                Run& run);
Vector moving(const WindowCall& call, const Partitions& partitions,
              std::span<const Vector> arguments, Run& run);
Vector may_lead(const WindowCall& call, const Partitions& partitions, const Vector& values,
                Run& run);

}  // namespace kote
