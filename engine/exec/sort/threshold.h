#pragma once

#include <span>
#include <vector>

#include "plan/operators.h"

namespace kote {

/// Filter terms that keep every row which sorts before the row with the key values `threshold`,
/// and those that tie with it if `keep_ties`. Term n looks at the first n keys only, so a later
/// key is read only for the rows that the earlier ones do not settle.
std::vector<ExprPtr> threshold_terms(std::span<const SortKey> keys,
                                     std::span<const Vector> threshold, bool keep_ties);

}  // namespace kote
