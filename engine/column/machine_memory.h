// What the machine still has to give, whatever the budget says.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace kote {

/// The folders of the cgroups that limit this process's memory. Set once, before any run.
void watch_cgroups(std::vector<std::string> folders);

/// The least that the system, the cgroups and RLIMIT_AS allow on top of what is in use. File
/// caches count as free.
size_t memory_available();

/// Whether `bytes` more can be touched. It asks the system only now and then.
bool machine_has_room(size_t bytes);

/// Such as "1.5 GB".
std::string size_text(size_t bytes);

}  // namespace kote
