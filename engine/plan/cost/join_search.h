#pragma once

#include "plan/cost/estimator.h"
#include "plan/cost/join_graph.h"

namespace kote {

/// The best of all orders for a few relations, and a greedy choice for more.
JoinOrder cheapest_order(const JoinGraph& graph, Estimator& estimator);

}  // namespace kote
