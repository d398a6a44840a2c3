#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace kote {

/// A plan that no face should have built, or a broken invariant: a bug in kote.
class PlanError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// A file is damaged, unreadable or was rewritten.
class SourceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A function has no result for a row, and its language makes that an error.
class DataError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A value has no counterpart in another type.
class ConversionError : public DataError {
 public:
  using DataError::DataError;
};

/// A result does not fit its type, or an argument is outside a function's domain.
class RangeError : public DataError {
 public:
  using DataError::DataError;
};

/// The memory budget, or the machine, has no room.
class OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Parts>
std::string join_text(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class Error = PlanError, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Error(join_text(parts...));
}

[[noreturn]] inline void fail_to_allocate(size_t bytes) {
  fail<OutOfMemory>("the system refused kote ", bytes, " bytes of memory");
}

}  // namespace kote
