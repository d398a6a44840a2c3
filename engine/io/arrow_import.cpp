#include "io/arrow_import.h"

#include <algorithm>
#include <vector>

#include "column/concat.h"
#include "column/missing.h"
#include "io/arrow_held.h"
#include "io/bitmap.h"

namespace kote {
namespace {

bool format_matches(std::string_view format, const Type& type) {
  constexpr std::string_view kNumberFormats = "bcsilCSILefg";  // In the order of Kind.
  constexpr std::string_view kUnits = " smun";
  const char unit = kUnits[static_cast<size_t>(type.unit)];
  switch (type.kind) {
    case Kind::kString: return format == "u" || format == "U";
    case Kind::kDate: return format == "tdD";
    case Kind::kTimestamp: return format.starts_with(std::string("ts") + unit);
    case Kind::kDuration: return format == std::string("tD") + unit;
    default: return format == kNumberFormats.substr(static_cast<size_t>(type.kind), 1);
  }
}

struct Chunk {
  size_t first_row;
  size_t size;
  /// Of the chunk's first row within its buffers.
  size_t offset;
  /// Null if no value is null.
  const uint8_t* validity;
  const uint8_t* values;
  const char* text;

  template <class Offset>
  size_t text_start(size_t row) const {
    return load<Offset>(values + ((offset + row) * sizeof(Offset)));
  }

  /// `text_end` is the last offset: no byte past it may be read.
  template <class Offset>
  StringRef string_at(size_t row, size_t text_end) const {
    const size_t start = text_start<Offset>(row);
    const size_t length = text_start<Offset>(row + 1) - start;
    if (start + StringRef::kOverread > text_end) [[unlikely]] {
      return StringRef({text + start, length});
    }
    return StringRef::from_padded(text + start, length);
  }
};

class ArrowColumn final : public Array {
 public:
  ArrowColumn(Type type, size_t size, std::vector<Chunk> chunks, bool has_long_offsets, Owner owner)
      : Array(type, size),
        chunks_(std::move(chunks)),
        has_long_offsets_(has_long_offsets),
        has_nulls_(
            std::ranges::any_of(chunks_, [](const Chunk& c) { return c.validity != nullptr; })),
        owner_(std::move(owner)) {}

  Vector slice(size_t offset, size_t size) const override {
    std::vector<Vector> pieces;
    for (const size_t end = offset + size; offset < end; offset += pieces.back().size()) {
      const Chunk& chunk = chunk_of(offset);
      const size_t row = offset - chunk.first_row;
      pieces.push_back(slice_chunk(chunk, row, std::min(end - offset, chunk.size - row)));
    }
    return concat(type(), std::move(pieces));
  }

  Vector take(std::span<const int64_t> rows) const override {
    const Buffer values = Buffer::allocate(rows.size() * type().width());
    const Buffer nulls = has_nulls_ ? Buffer::allocate(rows.size()) : Buffer();
    const auto take_each = [&]<class T>(T* out, auto value_at) {
      const Chunk* chunk = chunks_.data();
      for (size_t i = 0; i < rows.size(); ++i) {
        if (rows[i] - chunk->first_row >= chunk->size) chunk = &chunk_of(rows[i]);
        const size_t row = rows[i] - chunk->first_row;
        out[i] = value_at(*chunk, row);
        if (nulls)
          nulls.as()[i] =
              chunk->validity != nullptr ? bit_at(chunk->validity, chunk->offset + row) ^ 1 : 0;
      }
    };
    if (type().is_string()) {
      visit_offsets([&]<class Offset>(Offset) {
        take_each(values.as<StringRef>(), [](const Chunk& chunk, size_t row) {
          return chunk.string_at<Offset>(row, chunk.text_start<Offset>(chunk.size));
        });
      });
    } else if (type().kind == Kind::kBool) {
      take_each(values.as(), [](const Chunk& chunk, size_t row) {
        return bit_at(chunk.values, chunk.offset + row);
      });
    } else {
      visit_width(type().width(), [&]<class T>(T) {
        take_each(values.as<T>(), [](const Chunk& chunk, size_t row) {
          return load<T>(chunk.values + ((chunk.offset + row) * sizeof(T)));
        });
      });
    }
    return assemble(rows.size(), values, nulls);
  }

 private:
  template <class Visit>
  void visit_offsets(Visit visit) const {
    has_long_offsets_ ? visit(int64_t{}) : visit(int32_t{});
  }

  const Chunk& chunk_of(size_t row) const {
    return *(std::ranges::upper_bound(chunks_, row, {}, &Chunk::first_row) - 1);
  }

  Vector assemble(size_t size, const Buffer& values, const Buffer& nulls) const {
    return mark_missing(
        Vector::flat(type(), size, values, {}, type().is_string() ? owner_ : nullptr), nulls);
  }

  Vector slice_chunk(const Chunk& chunk, size_t row, size_t size) const {
    const size_t width = type().width();
    Buffer values;
    if (type().is_string()) {
      values = Buffer::of<StringRef>(size);
      visit_offsets([&]<class Offset>(Offset) {
        const Chunk local = chunk;
        const size_t text_end = local.text_start<Offset>(local.size);
        auto* __restrict out = values.as<StringRef>();
        for (size_t i = 0; i < size; ++i) out[i] = local.string_at<Offset>(row + i, text_end);
      });
    } else if (type().kind == Kind::kBool) {
      values = Buffer::allocate(size);
      unpack_bits(chunk.values, chunk.offset + row, size, false, values.as());
    } else {
      const uint8_t* first = chunk.values + ((chunk.offset + row) * width);
      const bool is_aligned = reinterpret_cast<uintptr_t>(first) % width == 0;
      values = is_aligned ? Buffer::borrow(first, owner_) : Buffer::copy_of(first, size * width);
    }
    Buffer nulls;
    if (chunk.validity != nullptr) {
      nulls = Buffer::allocate(size);
      unpack_bits(chunk.validity, chunk.offset + row, size, true, nulls.as());
    }
    return assemble(size, values, nulls);
  }

  std::vector<Chunk> chunks_;
  bool has_long_offsets_;
  bool has_nulls_;
  Owner owner_;
};

void check_string_sizes(const Chunk& chunk) {
  if (chunk.text_start<int64_t>(chunk.size) - chunk.text_start<int64_t>(0) <= UINT32_MAX) return;
  for (size_t row = 0; row < chunk.size; ++row)
    check_string_size(chunk.text_start<int64_t>(row + 1) - chunk.text_start<int64_t>(row));
}

}  // namespace

ArrayPtr import_arrow_column(ArrowArrayStream& stream, Type type) {
  auto held = std::make_shared<const HeldStream>(stream);
  const ArrowSchema& schema = held->schema;
  if (schema.dictionary != nullptr || !format_matches(schema.format, type)) {
    fail("cannot read the Arrow format '", schema.format, "' as ", type);
  }
  const bool has_long_offsets = std::string_view(schema.format) == "U";

  std::vector<Chunk> chunks;
  size_t size = 0;
  for (const ArrowArray& array : held->arrays) {
    if (array.length == 0) continue;
    chunks.push_back({
        .first_row = size,
        .size = static_cast<size_t>(array.length),
        .offset = static_cast<size_t>(array.offset),
        .validity = array.null_count != 0 ? static_cast<const uint8_t*>(array.buffers[0]) : nullptr,
        .values = static_cast<const uint8_t*>(array.buffers[1]),
        .text = type.is_string() ? static_cast<const char*>(array.buffers[2]) : nullptr,
    });
    if (has_long_offsets) check_string_sizes(chunks.back());
    size += array.length;
  }
  return std::make_shared<ArrowColumn>(type, size, std::move(chunks), has_long_offsets,
                                       std::move(held));
}

}  // namespace kote
