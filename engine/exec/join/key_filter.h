#pragma once

#include "exec/join/key_bitmap.h"

namespace kote {

/// What the other side of a join can learn from one side's values of a key.
struct KnownKeys {
  /// Flat.
  Vector values;
  std::optional<KeyRange> range = {};
  /// Optional: made earlier.
  std::shared_ptr<const KeyBitmap> bitmap = {};
  /// Whether looking a row up costs enough that a test is worth making just ahead of it.
  bool is_lookup_costly = false;
};

/// `plan`, dropping as early as it can most of the rows whose `key` is not among `known`.
Plan filter_by_keys(const Plan& plan, const ExprPtr& key, KnownKeys known, Run& run);

}  // namespace kote
