#include "runs/user_calls.h"

#include <nanobind/stl/string.h>

#include "column/stopping.h"
#include "gil.h"

namespace kote::python {
namespace {

using CallClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kCallPollInterval{50};

struct Interrupts {
  explicit Interrupts(nb::callable raises) : fail(std::move(raises)) {}

  nb::callable fail;
  size_t count = 0;
};

struct UserCall {
  UserCall(std::string call_name, const Interrupts* source)
      : name(std::move(call_name)),
        interrupts(source),
        seen(source != nullptr ? source->count : 0) {}

  void check() const {
    if (interrupts != nullptr && interrupts->count != seen) interrupts->fail();
  }

  std::string name;
  const Interrupts* interrupts;
  size_t seen;
};

/// Never released: a call may outlive the module.
nb::handle make_meter;

/// The calls that one thread is in, outermost first. Python's `with` keeps each alive.
class OpenCalls {
 public:
  OpenCalls() = default;
  OpenCalls(const OpenCalls&) = delete;
  OpenCalls& operator=(const OpenCalls&) = delete;
  OpenCalls(OpenCalls&&) = delete;
  OpenCalls& operator=(OpenCalls&&) = delete;

  void enter(const UserCall& call) {
    call.check();
    if (calls_.empty()) {
      start_ = last_poll_ = CallClock::now();
      outer_check_ = exchange_stop_check(&check_outside_tasks_);
    }
    calls_.push_back(&call);
  }

  void leave(const UserCall& call) {
    const auto found = std::find(calls_.rbegin(), calls_.rend(), &call);
    if (found == calls_.rend()) return;
    calls_.erase(std::next(found).base());
    if (!calls_.empty()) return;
    exchange_stop_check(outer_check_);
    if (meter_) nb::steal(std::exchange(meter_, {})).attr("close")();
  }

  void poll(const Progress& progress) {
    for (const UserCall* call : calls_) call->check();
    if (const nb::object current = meter(); !current.is_none()) {
      current.attr("update")(progress.start().time_since_epoch().count(), progress.done(),
                             progress.total());
    }
  }

  nb::object meter() {
    if (!meter_ && !calls_.empty() && make_meter) {
      const std::chrono::duration<double> age = CallClock::now() - start_;
      meter_ = make_meter(name(), age.count()).release();
    }
    return meter_ ? nb::borrow(meter_) : nb::none();
  }

  std::string name() const { return calls_.empty() ? "" : calls_.front()->name; }

 private:
  std::vector<const UserCall*> calls_;
  CallClock::time_point start_;
  CallClock::time_point last_poll_;
  nb::handle meter_;
  const std::function<void()>* outer_check_ = nullptr;
  /// A run's tasks check the run. This serves what comes before and between them.
  std::function<void()> check_outside_tasks_ = [this] {
    if (CallClock::now() < last_poll_ + kCallPollInterval) return;
    last_poll_ = CallClock::now();
    check_signals();
  };
};

OpenCalls& open_calls() {
  thread_local OpenCalls calls;
  return calls;
}

}  // namespace

void check_signals(const Progress& progress) {
  const WithGil gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  open_calls().poll(progress);
}

void bind_user_calls(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Interrupts>(module, "Interrupts")
      .def(nb::init<nb::callable>(), "fail"_a)
      .def("send", [](Interrupts& self) { ++self.count; });
  nb::class_<UserCall>(module, "UserCall")
      .def(nb::init<std::string, const Interrupts*>(), "name"_a, "interrupts"_a.none() = nb::none(),
           nb::keep_alive<1, 3>())
      .def("__enter__", [](const UserCall& self) { open_calls().enter(self); })
      .def(
          "__exit__",
          [](const UserCall& self, nb::handle, nb::handle, nb::handle) {
            open_calls().leave(self);
          },
          nb::arg().none(), nb::arg().none(), nb::arg().none());
  module.def(
      "measure_calls", [](nb::callable make) { make_meter = make.release(); }, "make_meter"_a);
  module.def("call_meter", [] { return open_calls().meter(); });
  module.def("call_name", [] { return open_calls().name(); });
  module.def("check_stop", [] { check_current_run(); });
}

}  // namespace kote::python
