#pragma once

#include <arrow/c/abi.h>

#include <deque>

#include "column/error.h"

namespace kote {

/// Owns one of the structs of Arrow's C interface.
template <class Struct>
struct Held : Struct {
  Held() : Struct{} {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    if (this->release != nullptr) this->release(this);
  }
};

/// All the arrays of one stream.
struct HeldStream {
  /// Reads `stream` to its end.
  explicit HeldStream(ArrowArrayStream& stream) {
    const auto check = [](int status) {
      if (status != 0) fail<SourceError>("an Arrow stream failed with error ", status);
    };
    check(stream.get_schema(&stream, &schema));
    do {
      check(stream.get_next(&stream, &arrays.emplace_back()));
    } while (arrays.back().release != nullptr);
    arrays.pop_back();
  }

  Held<ArrowSchema> schema;
  std::deque<Held<ArrowArray>> arrays;
};

}  // namespace kote
