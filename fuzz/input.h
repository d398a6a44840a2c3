// What both fuzz targets need: their input as choices and as a file, and a way to fail.
#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "column/cpu.h"
#include "column/gather.h"
#include "io/byte_source.h"
#include "plan/table.h"

namespace kote::fuzz {

inline void require(bool holds, const char* invariant) {
  if (holds) return;
  std::fprintf(stderr, "Broken invariant: %s\n", invariant);
  std::abort();
}

/// Past its end it gives zeros.
class Input {
 public:
  explicit Input(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  uint8_t byte() {
    if (rest_.empty()) return 0;
    const char first = rest_.front();
    rest_.remove_prefix(1);
    return first;
  }
  size_t two_bytes() {
    const size_t low = byte();
    return low | (size_t{byte()} << 8);
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[byte() % choices.size()];
  }

 private:
  std::string_view rest_;
};

class BytesSource final : public ByteSource {
 public:
  explicit BytesSource(std::string bytes) : bytes_(std::move(bytes)) {}

  const std::string& name() const override { return name_; }
  size_t size() const override { return bytes_.size(); }
  void read(size_t offset, size_t size, void* out) const override {
    require(contains({offset, size}), "reads stay within the file");
    std::copy_n(bytes_.data() + offset, size, static_cast<char*>(out));
  }
  void verify() const override {}

 private:
  std::string name_ = "input";
  std::string bytes_;
};

/// Choices that follow from the input without taking up room in it.
class Chance {
 public:
  explicit Chance(size_t seed) : engine_(seed + 1) {}

  size_t below(size_t end) { return (engine_() >> 4) % end; }
  void pick_cpu_level() {
    set_cpu_level(static_cast<CpuLevel>(below(static_cast<size_t>(best_cpu_level()) + 1)));
  }

 private:
  std::minstd_rand engine_;
};

/// A value's bytes, or nothing if it is missing.
using Cell = std::optional<std::string>;
using Cells = std::vector<Cell>;

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

inline Cells cells_of(const Vector& values) {
  const Vector flat = flatten(values);
  const size_t width = flat.type().width();
  Cells cells(flat.size());
  for (size_t row = 0; row < cells.size(); ++row) {
    if (flat.is_missing(row)) continue;
    cells[row] = flat.type().is_string()
                     ? flat.data<StringRef>()[row].view()
                     : std::string_view(flat.data<char>() + (row * width), width);
  }
  return cells;
}

/// Reads some of `rows` as a filtered scan would, and compares them with `expected` if given.
inline void read_some(ColumnCursor& cursor, RowRange rows, Chance& chance, const Cells* expected) {
  const size_t longest = 1 + (rows.size() / (1 + chance.below(8)));
  for (size_t begin = rows.begin, size = 0; begin < rows.end; begin += size) {
    size = std::min(1 + chance.below(longest), rows.end - begin);
    if (chance.below(4) == 0) cursor.zone_at(begin);
    if (chance.below(4) == 0) continue;
    const size_t one_in = std::array<size_t, 4>{1, 2, 5, 50}[chance.below(4)];
    const Buffer flags = Buffer::allocate(size);
    for (uint8_t& flag : std::span(flags.as(), size)) flag = chance.below(one_in) == 0 ? 1 : 0;
    const Selection chosen = Selection::from_bytes(flags.as(), size);
    if (chosen.count() == 0) continue;
    const Cells cells =
        cells_of(cursor.read({begin, begin + size}, one_in == 1 ? nullptr : &chosen));
    require(cells.size() == chosen.count(), "a read gives the rows chosen");
    if (expected == nullptr) continue;
    auto next = cells.begin();
    chosen.for_each([&](size_t row) {
      require(*next++ == (*expected)[begin + row], "selected reads equal whole reads");
    });
  }
}

}  // namespace kote::fuzz
