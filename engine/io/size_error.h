#pragma once

#include "column/error.h"

namespace kote {

/// A file claims more than its bytes can hold, or goes beyond a stated limit. No face then hands it
/// to another reader, which might believe it.
class SizeError : public SourceError {
 public:
  using SourceError::SourceError;
};

}  // namespace kote
