#pragma once

#include <cstddef>
#include <functional>

namespace kote {

/// Runs `work` here, and at the same time on up to `num_helpers` idle threads of one shared pool.
/// `work` must get everything done even if no helper comes, so calls may nest and overlap.
/// `while_waiting` is called now and then until the helpers have returned. Neither may throw.
void run_with_helpers(size_t num_helpers, const std::function<void()>& work,
                      const std::function<void()>& while_waiting);

}  // namespace kote
