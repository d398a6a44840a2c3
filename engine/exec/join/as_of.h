#pragma once

#include "exec/join/matches.h"

namespace kote {

/// The right row, or -1, whose `right_times` is nearest to `left_time` among the rows of `key`.
ExprPtr nearest_row(const ExprPtr& key, const ExprPtr& left_time, const Vector& right_times,
                    std::shared_ptr<const Matches> matches, AsOf how);

}  // namespace kote
