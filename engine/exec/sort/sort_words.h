// Turns sort keys into 64-bit words whose unsigned order is the keys' order.
#pragma once

#include <span>
#include <vector>

#include "exec/run.h"

namespace kote {

struct SortEntry {
  uint64_t word;
  int64_t row;
};

/// A flat column to sort by.
struct SortColumn {
  Vector values;
  SortOrder order;
};

/// Rows are compared level by level, and a later level is looked at only among ties. A level is
/// either several keys, reduced to their ranges and packed into one word, or one string key, of
/// which each word holds the next seven bytes.
class SortWords {
 public:
  struct Position {
    size_t level = 0;
    size_t text_offset = 0;
  };

  SortWords(std::span<const SortColumn> keys, Run& run);

  bool is_past_end(Position at) const { return at.level == levels_.size(); }
  void load(Position at, std::span<SortEntry> entries) const;
  /// Where to look next among rows that all had `word`.
  Position after(Position at, uint64_t word) const;
  /// The key at a string level.
  const SortColumn& text_key(Position at) const { return levels_[at.level].fields.front().key; }

 private:
  struct Field {
    SortColumn key;
    /// Subtracted from a present value's word.
    uint64_t base = 0;
    uint64_t missing_word = 0;
    int bits = 0;
  };
  struct Level {
    std::vector<Field> fields;
    int bits = 0;
  };

  void add_key(const SortColumn& key, Run& run);
  void add_field(Field field);

  std::vector<Level> levels_;
};

}  // namespace kote
