#include "column/type.h"

#include <array>
#include <mutex>
#include <ostream>
#include <set>
#include <string>

namespace kote {

const char* intern_zone(std::string_view name) {
  if (name.empty()) return nullptr;
  static std::mutex mutex;
  static auto* zones = new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return zones->emplace(name).first->c_str();
}

std::string_view name_of(Kind kind) {
  static constexpr std::array kNames{
      "bool",   "int8",    "int16",   "int32",   "int64",  "uint8", "uint16",    "uint32",
      "uint64", "float16", "float32", "float64", "string", "date",  "timestamp", "duration"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string_view name_of(TimeUnit unit) {
  static constexpr std::array kNames{"", "s", "ms", "us", "ns"};
  return kNames.at(static_cast<size_t>(unit));
}

std::ostream& operator<<(std::ostream& out, const Type& type) {
  out << name_of(type.kind);
  if (type.has_ticks()) {
    out << '[' << name_of(type.unit);
    if (type.zone != nullptr) out << ", " << type.zone;
    out << ']';
  }
  const bool could_have_sentinel = type.is_float() || type.has_ticks();
  if (could_have_sentinel && !type.has_sentinel()) out << '?';
  return out;
}

}  // namespace kote
