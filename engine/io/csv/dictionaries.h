// Each thread codes text with a dictionary of its own. In the end a column has one, or none.
#pragma once

#include "column/key_index.h"
#include "io/csv/segment.h"
#include "io/csv/spellings.h"

namespace kote::csv {

/// Whether to go on with a dictionary that has `entries` after `rows`, of `expected_rows` in all.
bool is_worth_coding(size_t entries, size_t rows, size_t expected_rows);

/// Strings end to end in place of codes into `entries`.
Segment spell_out(const Segment& codes, const StringIndex& entries, const Spellings& missing);

/// Each code replaced by the one that `new_codes` has for it.
Segment recode(const Segment& codes, const uint32_t* new_codes);

Dictionary to_dictionary(const StringIndex& entries, const Spellings& missing);

}  // namespace kote::csv
