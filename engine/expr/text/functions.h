// Functions of text, each prepared from its constants. Positions and lengths count code points.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "expr/function.h"

namespace kote::text {

FunctionPtr length();

FunctionPtr contains(std::string needle);
FunctionPtr starts_with(std::string prefix);
FunctionPtr ends_with(std::string suffix);
/// The position of the first match, or -1.
FunctionPtr find(std::string needle);

/// A negative position counts from the end.
FunctionPtr slice(int64_t start, std::optional<int64_t> stop);
FunctionPtr trim(const std::string& characters, bool left, bool right);

/// Replaces the first `limit` matches of `needle`, which is not empty.
FunctionPtr replace(std::string needle, std::string replacement, std::optional<size_t> limit);
/// Takes any number of arguments.
FunctionPtr concatenate();

struct Splitting {
  /// Not empty.
  std::string separator;
  /// Whether any run of the separator's characters separates, so that no piece is empty.
  bool by_runs = false;
  std::optional<size_t> max_splits;
  bool from_right = false;
};
FunctionPtr count_pieces(const Splitting& splitting);
/// Missing where there is no such piece. A negative index counts from the end.
FunctionPtr piece(const Splitting& splitting, int64_t index);

/// One of Arrow's kernels of a single string, with its options as Arrow serialises them.
struct ArrowKernel {
  std::string name;
  std::string options_type;
  std::string options;
};
/// `on_ascii` must give the same answers, faster, where all the text is ASCII. A kernel that gives
/// spans yields the text of the first. Throws std::invalid_argument if Arrow rejects the options.
FunctionPtr arrow_function(std::string name, const ArrowKernel& kernel,
                           const std::optional<ArrowKernel>& on_ascii);

}  // namespace kote::text
