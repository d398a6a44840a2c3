#pragma once

#include <parquet/properties.h>

#include <algorithm>

namespace kote {

/// Thrift makes room for a list or a string before it reads it. Neither is longer than the message.
inline parquet::ReaderProperties thrift_limits(size_t message_size) {
  parquet::ReaderProperties limits;
  const auto size = static_cast<int32_t>(std::clamp<size_t>(message_size, 1, INT32_MAX));
  limits.set_thrift_string_size_limit(size);
  limits.set_thrift_container_size_limit(std::min(size, limits.thrift_container_size_limit()));
  return limits;
}

}  // namespace kote
