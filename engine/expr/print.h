#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "expr/expr.h"

namespace kote {

/// `print(item)` for each item, with `separator` between them.
template <class Items, class Print>
std::string listed(const Items& items, Print print, std::string_view separator = ", ") {
  std::string text;
  for (const auto& item : items) {
    if (!text.empty()) text += separator;
    text += print(item);
  }
  return text;
}

/// Prints expressions, giving a call that is used more than once a name such as `$1`.
class ExprPrinter {
 public:
  /// Every expression must be announced before any is printed.
  void announce(const ExprPtr& expr);
  std::string print(const ExprPtr& expr);
  /// A line "$1 = ..." for each name printed so far.
  const std::vector<std::string>& definitions() const { return definitions_; }

 private:
  std::string print_operand(const ExprPtr& expr);
  std::string print_node(const Expr& expr);

  std::unordered_map<const Expr*, size_t> uses_;
  std::unordered_map<const Expr*, std::string> names_;
  std::vector<std::string> definitions_;
};

}  // namespace kote
