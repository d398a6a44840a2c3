#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "io/parquet/chunk.h"

namespace kote {

/// Both with the format's own numbers.
enum class PageKind : uint8_t { kData = 0, kDictionary = 2, kDataV2 = 3 };
enum class PageEncoding : uint8_t {
  kPlain = 0,
  kPlainDictionary = 2,
  kRle = 3,
  kBitPacked = 4,
  kDeltaIntegers = 5,
  kDeltaLengths = 6,
  kDeltaStrings = 7,
  kRleDictionary = 8,
};

struct PageHeader {
  PageKind kind = {};
  size_t header_size = 0;
  size_t compressed_size = 0;
  size_t uncompressed_size = 0;
  /// Nulls included.
  size_t num_values = 0;
  PageEncoding encoding = {};
  Statistics statistics = {};

  /// Version 1 only.
  PageEncoding level_encoding = PageEncoding::kRle;
  /// Version 2 only: its levels come first, and are never compressed.
  size_t repetition_bytes = 0;
  size_t definition_bytes = 0;
  bool is_compressed = true;

  bool holds_rows() const { return kind == PageKind::kData || kind == PageKind::kDataV2; }
};

/// Nothing if the header goes on past the end of `bytes`.
std::optional<PageHeader> parse_page_header(std::span<const uint8_t> bytes);

}  // namespace kote
