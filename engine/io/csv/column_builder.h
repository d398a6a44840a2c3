#pragma once

#include <span>

#include "column/growing_array.h"
#include "column/key_index.h"
#include "io/csv/reading.h"
#include "io/csv/segment.h"

namespace kote::csv {

/// What becomes of a column's values.
enum class Keeping : uint8_t {
  kNothing,
  kValues,
  /// The same, with text as codes into the builder's dictionary.
  kCodes,
};

/// Turns one column's fields into a segment for each chunk. Belongs to one thread at a time.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(const ColumnRequest& request) : request_(request) {}

  void start(size_t reading, Keeping keeping);
  /// Returns the first field that the reading does not fit, if any; then only `start` may follow.
  /// A word past each field must be readable.
  const std::string_view* append(std::span<const std::string_view> fields);
  Segment finish(Findings& findings);

  size_t size() const { return size_; }

  /// The texts that this builder has given codes, missing ones too, and how many rows used them.
  StringIndex& dictionary() { return dictionary_; }
  size_t num_coded_rows() const { return num_coded_rows_; }

 private:
  using Fields = std::span<const std::string_view>;

  template <class Plain, class Any>
  const std::string_view* append_numbers(Fields fields, Plain parse_plain, Any parse_any);
  const std::string_view* append_floats(Fields fields);
  void append_codes(Fields fields);
  void append_strings(Fields fields);
  /// Notes what is odd about a text, and returns whether it is missing.
  bool inspect(std::string_view text);
  void find_witnesses(Fields fields);
  PackedNumbers pack_numbers();

  const ColumnRequest& request_;
  const Reading* reading_ = nullptr;
  Keeping keeping_ = Keeping::kValues;
  /// Whether the reading fits some text that stands for a missing value.
  bool fits_missing_ = false;

  size_t size_ = 0;
  Findings findings_;
  /// No witness is needed before this row.
  size_t next_witness_ = 0;
  size_t last_witness_ = SIZE_MAX;

  GrowingArray<int64_t> values_;
  GrowingArray<uint8_t> missing_;
  GrowingArray<uint32_t> ends_;
  GrowingArray<char> text_;

  StringIndex dictionary_;
  size_t num_coded_rows_ = 0;
};

}  // namespace kote::csv
