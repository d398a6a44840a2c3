#include "io/numpy_text.h"

#include <optional>

#include "column/cpu.h"
#include "column/text_arena.h"
#include "expr/text/utf8.h"

namespace kote {
namespace {

class CodePointArray final : public Array {
 public:
  CodePointArray(const uint32_t* points, size_t size, size_t width, Owner owner)
      : Array(kTextType, size), points_(points), width_(width), owner_(std::move(owner)) {}

  Vector slice(size_t offset, size_t size) const override {
    if (std::optional<Vector> ascii = narrowed(offset, size)) return std::move(*ascii);
    return convert(size, [offset](size_t i) { return offset + i; });
  }
  Vector take(std::span<const int64_t> rows) const override {
    return convert(rows.size(), [rows](size_t i) { return static_cast<size_t>(rows[i]); });
  }

 private:
  /// If all the rows are ASCII: each code point as a byte.
  std::optional<Vector> narrowed(size_t offset, size_t size) const {
    const Buffer text = Buffer::allocate(size * width_);
    const uint32_t seen = vectorized(
        [](const uint32_t* in, size_t count, uint8_t* __restrict out) {
          uint32_t all = 0;
          for (size_t i = 0; i < count; ++i) {
            all |= in[i];
            out[i] = static_cast<uint8_t>(in[i]);
          }
          return all;
        },
        points_ + (offset * width_), size * width_, text.as());
    if (seen >= 0x80) return std::nullopt;
    const Buffer texts = Buffer::of<StringRef>(size);
    for (size_t i = 0; i < size; ++i) {
      const char* row = text.as<char>() + (i * width_);
      size_t length = 0;
      for (size_t at = 0; at < width_; at += 8) {
        const size_t beyond = 8 - std::min<size_t>(width_ - at, 8);
        const uint64_t word = load<uint64_t>(row + at) & (~uint64_t{0} >> (8 * beyond));
        length = word == 0 ? length : at + 8 - (std::countl_zero(word) / 8);
      }
      texts.as<StringRef>()[i] = StringRef::from_padded(row, length);
    }
    return Vector::flat(type(), size, texts, {}, text.owner());
  }

  Vector convert(size_t size, auto row_at) const {
    const Buffer texts = Buffer::of<StringRef>(size);
    const Buffer scratch = Buffer::allocate(4 * width_);
    Buffer is_bad;
    TextArena arena;
    for (size_t i = 0; i < size; ++i) {
      std::span row(points_ + (row_at(i) * width_), width_);
      while (!row.empty() && row.back() == 0) row = row.first(row.size() - 1);
      char* out = scratch.as<char>();
      for (const uint32_t point : row) {
        if (text::is_code_point(point)) {
          out = text::write_utf8(out, point);
        } else {
          if (!is_bad) is_bad = Buffer::zeroed(size);
          is_bad.as()[i] = 1;
        }
      }
      texts.as<StringRef>()[i] =
          arena.keep(StringRef::from_padded(scratch.as<char>(), out - scratch.as<char>()));
    }
    return Vector::flat(type(), size, texts, is_bad, arena.owner());
  }

  const uint32_t* points_;
  size_t width_;
  Owner owner_;
};

}  // namespace

ArrayPtr code_point_array(const uint32_t* points, size_t size, size_t width, Owner owner) {
  return std::make_shared<CodePointArray>(points, size, width, std::move(owner));
}

}  // namespace kote
