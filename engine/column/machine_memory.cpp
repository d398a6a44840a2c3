#include "column/machine_memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <fstream>
#include <iomanip>
#include <limits>
#include <optional>

#include "column/error.h"
#include "column/page_pool.h"

namespace kote {
namespace {

/// Left for Python and for buffers too small to ask.
constexpr size_t kMachineMargin = size_t{32} << 20;
constexpr size_t kMaxBytesUnasked = size_t{512} << 20;

std::vector<std::string>& cgroup_folders() {
  static auto* folders = new std::vector<std::string>;
  return *folders;
}

std::optional<size_t> first_number(const std::string& path) {
  size_t number = 0;
  return std::ifstream(path) >> number ? std::optional(number) : std::nullopt;
}

/// The sum of the numbers on the lines that start with one of `names`.
std::optional<size_t> named_total(const std::string& path,
                                  std::initializer_list<std::string_view> names) {
  std::ifstream file(path);
  std::optional<size_t> total;
  std::string name;
  for (size_t number = 0; file >> name >> number;) {
    if (std::ranges::find(names, name) != names.end()) total = total.value_or(0) + number;
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return total;
}

size_t left_of(size_t limit, size_t used) { return limit - std::min(limit, used); }

size_t available_in_cgroup(const std::string& folder) {
  const std::optional<size_t> limit = first_number(folder + "/memory.max");
  const size_t used =
      first_number(folder + (limit ? "/memory.current" : "/memory.usage_in_bytes")).value_or(0);
  const std::string statistics = folder + "/memory.stat";
  const std::optional<size_t> cached =
      limit ? named_total(statistics, {"active_file", "inactive_file"})
            : named_total(statistics, {"total_active_file", "total_inactive_file"});
  return left_of(
      limit ? *limit : first_number(folder + "/memory.limit_in_bytes").value_or(SIZE_MAX),
      left_of(used, cached.value_or(0)));
}

}  // namespace

void watch_cgroups(std::vector<std::string> folders) { cgroup_folders() = std::move(folders); }

size_t memory_available() {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const std::optional<size_t> kibibytes = named_total("/proc/meminfo", {"MemAvailable:"});
  size_t least = kibibytes ? *kibibytes << 10 : static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * page;
  for (const std::string& folder : cgroup_folders())
    least = std::min(least, available_in_cgroup(folder));
  if (rlimit addresses{};
      getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY) {
    const size_t mapped = first_number("/proc/self/statm").value_or(0) * page;
    least = std::min(least, left_of(addresses.rlim_cur, mapped));
  }
  return least;
}

bool machine_has_room(size_t bytes) {
  static std::atomic<size_t> unasked = 0;
  for (size_t left = unasked; bytes <= left;) {
    if (unasked.compare_exchange_weak(left, left - bytes)) return true;
  }
  size_t room = left_of(memory_available(), kMachineMargin);
  if (bytes > room) {
    release_spare_pages();
    room = left_of(memory_available(), kMachineMargin);
  }
  unasked = std::min(left_of(room, bytes) / 4, kMaxBytesUnasked);
  return bytes <= room;
}

std::string size_text(size_t bytes) {
  const auto size = static_cast<double>(bytes);
  return size < 1e9 ? join_text(std::fixed, std::setprecision(0), size / 1e6, " MB")
                    : join_text(std::fixed, std::setprecision(1), size / 1e9, " GB");
}

}  // namespace kote
