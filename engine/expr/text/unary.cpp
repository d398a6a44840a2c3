#include "expr/text/unary.h"

namespace kote::text {

FunctionPtr unary(std::string name, Type result, std::function<Vector(const Vector&)> kernel,
                  Answers answers) {
  return std::make_shared<const Function>(Function{
      .name = std::move(name),
      .result_type =
          [result](ArgumentTypes types) {
            return types.size() == 1 && types[0].is_string() ? std::optional(result) : std::nullopt;
          },
      .kernel = [run = std::move(kernel)](Arguments in, const Type&) { return run(in[0]); },
      // Statistics can then tell that no result is missing, and no text is read to find out.
      .bounds =
          [answers](std::span<const Bounds> in, ArgumentTypes, const Type&) {
            return Bounds{.may_be_missing = in[0].may_be_missing || answers == Answers::kSometimes,
                          .may_be_present = in[0].may_be_present};
          },
  });
}

}  // namespace kote::text
