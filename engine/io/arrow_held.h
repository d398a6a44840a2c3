#pragma once

#include <arrow/c/abi.h>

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

inline void check_arrow_status(int status) {
  if (status != 0) fail<SourceError>("an Arrow stream failed with error ", status);
}

}  // namespace kote
