// Page headers are structs in Thrift's compact protocol. Reading the few fields that matter here,
// rather than through Arrow's sequential page reader, lets a cursor step over pages unread.
#include "io/parquet/page_header.h"

namespace kote {
namespace {

enum class Wire : uint8_t {
  kStop,
  kTrue,
  kFalse,
  kByte,
  kInt16,
  kInt32,
  kInt64,
  kDouble,
  kBinary,
  kList,
  kSet,
  kMap,
  kStruct,
  kUuid,
};

constexpr int kMaxNesting = 16;

/// Past the end it reads zeros, which close every open struct.
class ThriftReader {
 public:
  explicit ThriftReader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  size_t position() const { return position_; }
  bool ran_out() const { return position_ > bytes_.size(); }

  /// Calls `read_field(id, wire)`, which must read or skip the value.
  template <class ReadField>
  void read_struct(Wire wire, ReadField read_field) {
    expect(wire == Wire::kStruct && ++nesting_ <= kMaxNesting);
    int64_t id = 0;
    for (uint8_t tag = byte(); tag != 0; tag = byte()) {
      expect((tag & 15) != 0);
      id = tag >= 16 ? id + (tag >> 4) : static_cast<int16_t>(integer(Wire::kInt16));
      read_field(id, static_cast<Wire>(tag & 15));
    }
    --nesting_;
  }

  int64_t integer(Wire wire) {
    expect(wire >= Wire::kInt16 && wire <= Wire::kInt64);
    const uint64_t zigzag = varint();
    return static_cast<int64_t>((zigzag >> 1) ^ -(zigzag & 1));
  }

  size_t count(Wire wire, int64_t largest = INT32_MAX) {
    expect(wire == Wire::kInt32);
    const int64_t value = integer(wire);
    expect(value >= 0 && value <= largest);
    return value;
  }

  template <class Enum>
  Enum choice(Wire wire) {
    return static_cast<Enum>(count(wire, UINT8_MAX));
  }

  bool flag(Wire wire) const {
    expect(wire == Wire::kTrue || wire == Wire::kFalse);
    return wire == Wire::kTrue;
  }

  std::string binary(Wire wire) {
    expect(wire == Wire::kBinary);
    const uint64_t size = varint();
    advance(size);
    if (ran_out()) return {};
    return {reinterpret_cast<const char*>(bytes_.data()) + position_ - size, size};
  }

  void skip(Wire wire) {
    switch (wire) {
      case Wire::kTrue:
      case Wire::kFalse: return;
      case Wire::kByte: return advance(1);
      case Wire::kDouble: return advance(8);
      case Wire::kUuid: return advance(16);
      case Wire::kBinary: return advance(varint());
      case Wire::kList:
      case Wire::kSet: {
        const uint8_t tag = byte();
        return skip_elements(tag >> 4 == 15 ? varint() : tag >> 4, {tag & 15});
      }
      case Wire::kMap: {
        const uint64_t size = varint();
        const uint8_t tag = size != 0 ? byte() : 0;
        return skip_elements(size, {tag >> 4, tag & 15});
      }
      case Wire::kStruct: return read_struct(wire, [&](int64_t, Wire field) { skip(field); });
      default: integer(wire);
    }
  }

 private:
  void expect(bool holds) const {
    if (!holds && !ran_out()) fail<DamagedPage>("a page header is malformed");
  }

  void advance(uint64_t size) { position_ += std::min<uint64_t>(size, bytes_.size() + 1); }
  uint8_t byte() { return ++position_ <= bytes_.size() ? bytes_[position_ - 1] : 0; }

  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t next = byte();
      value |= uint64_t{next & 0x7FU} << shift;
      if (next < 0x80) return value;
    }
    expect(false);
    return 0;
  }

  void skip_elements(uint64_t count, std::initializer_list<int> wires) {
    expect(++nesting_ <= kMaxNesting);
    for (; count != 0 && !ran_out(); --count) {
      // A boolean takes a byte of its own here.
      for (const int wire : wires) skip(std::max(static_cast<Wire>(wire), Wire::kByte));
    }
    --nesting_;
  }

  std::span<const uint8_t> bytes_;
  size_t position_ = 0;
  int nesting_ = 0;
};

void read_statistics(ThriftReader& in, Wire wire, Statistics& statistics) {
  in.read_struct(wire, [&](int64_t id, Wire field) {
    switch (id) {
      case 3: statistics.null_count = in.integer(field); break;
      case 5: statistics.max = in.binary(field); break;
      case 6: statistics.min = in.binary(field); break;
      default: in.skip(field);
    }
  });
}

/// A dictionary page's header starts with the same two fields.
void read_version_1(ThriftReader& in, Wire wire, PageHeader& header, bool is_dictionary) {
  in.read_struct(wire, [&](int64_t id, Wire field) {
    switch (is_dictionary && id > 2 ? 0 : id) {
      case 1: header.num_values = in.count(field); break;
      case 2: header.encoding = in.choice<PageEncoding>(field); break;
      case 3: header.level_encoding = in.choice<PageEncoding>(field); break;
      case 5: read_statistics(in, field, header.statistics); break;
      default: in.skip(field);
    }
  });
}

void read_version_2(ThriftReader& in, Wire wire, PageHeader& header) {
  in.read_struct(wire, [&](int64_t id, Wire field) {
    switch (id) {
      case 1: header.num_values = in.count(field); break;
      case 4: header.encoding = in.choice<PageEncoding>(field); break;
      case 5: header.definition_bytes = in.count(field); break;
      case 6: header.repetition_bytes = in.count(field); break;
      case 7: header.is_compressed = in.flag(field); break;
      case 8: read_statistics(in, field, header.statistics); break;
      default: in.skip(field);
    }
  });
}

/// The kind, both sizes, and the one struct that describes this kind.
unsigned required_fields(PageKind kind) {
  constexpr unsigned kKindAndSizes = 0b1110;
  switch (kind) {
    case PageKind::kData: return kKindAndSizes | (1U << 5);
    case PageKind::kDictionary: return kKindAndSizes | (1U << 7);
    case PageKind::kDataV2: return kKindAndSizes | (1U << 8);
  }
  return kKindAndSizes;
}

}  // namespace

std::optional<PageHeader> parse_page_header(std::span<const uint8_t> bytes) {
  ThriftReader in(bytes);
  PageHeader header;
  // A bit for each known field, by its id.
  unsigned seen = 0;
  bool has_repeat = false;
  in.read_struct(Wire::kStruct, [&](int64_t id, Wire field) {
    const unsigned bit = id >= 1 && id <= 8 ? 1U << id : 0;
    has_repeat |= (seen & bit) != 0;
    seen |= bit;
    switch (id) {
      case 1: header.kind = in.choice<PageKind>(field); break;
      case 2: header.uncompressed_size = in.count(field); break;
      case 3: header.compressed_size = in.count(field); break;
      case 5: read_version_1(in, field, header, false); break;
      case 7: read_version_1(in, field, header, true); break;
      case 8: read_version_2(in, field, header); break;
      default: in.skip(field);
    }
  });
  if (in.ran_out()) return std::nullopt;
  constexpr unsigned kOptional = (1U << 4) | (1U << 6);
  if (has_repeat || (seen & ~kOptional) != required_fields(header.kind))
    fail<DamagedPage>("a page header does not have the fields of its kind");
  header.header_size = in.position();
  return header;
}

}  // namespace kote
