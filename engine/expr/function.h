#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "column/vector.h"
#include "expr/bounds.h"

namespace kote {

using Arguments = std::span<const Vector>;
using ArgumentTypes = std::span<const Type>;

/// A pure function of one row. Unless it `can_fail` it is defined for every input, and may be run
/// on rows that a filter rejects.
struct Function {
  std::string name;
  /// Nothing if the function does not take these types.
  std::function<std::optional<Type>(ArgumentTypes)> result_type;
  /// Arguments are flat or constant, of equal size, and at least one is flat.
  std::function<Vector(Arguments, const Type& result)> kernel;
  /// If false, the kernel ignores masks, and a masked argument masks the result.
  bool reads_masks = false;
  /// Optional: bounds of the result from those of the arguments.
  std::function<Bounds(std::span<const Bounds>, ArgumentTypes, const Type& result)> bounds = {};
  /// Optional: the symbol printed between two arguments.
  std::string infix = {};
  /// The kernel throws a DataError for some inputs. That ends a run only if such an input is in a
  /// row that earlier filters kept and, unless the kernel reads masks, that is not masked.
  bool can_fail = false;

  /// Runs the kernel on vectors of any encoding.
  Vector apply(std::span<Vector> arguments, const Type& result) const;
};

using FunctionPtr = std::shared_ptr<const Function>;

class FunctionRegistry {
 public:
  static const FunctionRegistry& builtin();

  void add(Function function);
  FunctionPtr find(std::string_view name) const;

 private:
  std::map<std::string, FunctionPtr, std::less<>> functions_;
};

}  // namespace kote
