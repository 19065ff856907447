#include "python/network.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <optional>

namespace mlp::python {
namespace {

using client::check;

// While this lives, Ctrl-C stops the trainer at once. Python would handle the signal only in the
// next callback; it still raises KeyboardInterrupt when the fit returns.
class StopOnInterrupt {
 public:
  explicit StopOnInterrupt(mlp_trainer* trainer)
      : outer_(current.exchange(trainer)), previous_(PyOS_setsig(SIGINT, stop)) {}
  ~StopOnInterrupt() {
    PyOS_setsig(SIGINT, previous_);
    current = outer_;
  }

 private:
  static void stop(int /*signal*/) {
    mlp_trainer_request_stop(current);
    PyErr_SetInterrupt();
  }
  static inline std::atomic<mlp_trainer*> current;
  mlp_trainer* outer_;
  PyOS_sighandler_t previous_;
};

// A fit's Python callbacks. An exception in one stops the fit, and is thrown again after it.
struct Callbacks {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL can mean a wait for other threads, so short epochs must not each report.
  static constexpr std::chrono::milliseconds kInterval{200};

  nb::handle on_epoch, on_progress;
  Clock::time_point reported = Clock::now();
  std::exception_ptr error = nullptr;

  bool stops(nb::handle function, auto... arguments) {
    const nb::gil_scoped_acquire acquire;
    try {
      const int truth = error ? 1 : PyObject_IsTrue(function(arguments...).ptr());
      if (truth < 0) throw nb::python_error();
      return truth > 0;
    } catch (...) {
      error = std::current_exception();
      return true;
    }
  }
  static int progress(void* user, std::int64_t epoch, double /*fraction*/, double loss) {
    auto& self = *static_cast<Callbacks*>(user);
    if (Clock::now() - self.reported < kInterval) return 0;
    self.reported = Clock::now();
    return self.stops(self.on_progress, epoch, loss) ? 1 : 0;
  }
  static int epoch(void* user, std::int64_t epoch, double loss, double validation_loss) {
    auto& self = *static_cast<Callbacks*>(user);
    if (!self.on_epoch.is_none() && self.stops(self.on_epoch, epoch, loss, validation_loss))
      return 1;
    return progress(user, epoch, 1, loss);
  }
};

}  // namespace

void check_or_warn(mlp_status status) {
  if (status != MLP_NAN_ROWS && status != MLP_NOT_CONVERGED) {
    check(status, MLP_STOPPED);
  } else if (PyErr_WarnFormat(PyExc_RuntimeWarning, 2, "%s", mlp_last_error()) != 0) {
    throw nb::python_error();
  }
}

const mlp_model* Network::model() const {
  if (!exists()) {
    throw std::runtime_error(
        "the model has no network yet: fit it, or give its inputs and outputs");
  }
  if (writer_ != std::thread::id() && writer_ != std::this_thread::get_id()) {
    throw std::runtime_error("another thread is training or changing the model");
  }
  return model_.get();
}

Network::Writer::Writer(Network& network) : network_(network), previous_(network.writer_) {
  std::ignore = network.model();
  if (network.readers_ > 0) throw std::runtime_error("another thread is using the model");
  network.writer_ = std::this_thread::get_id();
}

Network::Writer::~Writer() {
  network_.writer_ = previous_;
  network_.note_columns();
}

void Network::note_columns() {
  columns_are_inputs_ = exists();
  const mlp_schema* const schema = exists() ? mlp_model_schema(model_.get()) : nullptr;
  for (std::int64_t column = 0; exists() && column < mlp_schema_columns(schema); ++column) {
    if (mlp_schema_categories(schema, column) > 0) columns_are_inputs_ = false;
  }
}

void Network::check_not_training() const {
  std::ignore = model();
  if (writer_ != std::thread::id()) throw std::runtime_error("this cannot be done during a fit");
}

mlp_trainer* Network::trainer() {
  if (!trainer_) replace_trainer({});
  return trainer_.get();
}

void Network::replace_trainer(const client::Settings& options) {
  check_not_training();
  const Writer writer(*this);
  trainer_ = client::make<client::Trainer>(mlp_trainer_create, model_.get(),
                                           client::options(options).get());
}

void Network::set_option(const char* name, const char* value) {
  mlp_trainer* const handle = trainer();
  const Writer writer(*this);
  check(mlp_trainer_set_option(handle, name, value));
}

void Network::set_precision(const char* precision) {
  check_not_training();
  const Writer writer(*this);
  check(mlp_model_set_precision(model_.get(), precision));
  trainer_.reset();
}

nb::object Network::predict(nb::handle x, int threads) const {
  if (!columns_are_inputs_ || !x.type().is(numpy.ndarray)) return nb::none();
  const Array from(x);
  if (!from.is_real() || !from.has_packed_rows()) return nb::none();
  const Py_ssize_t width = outputs();
  const Array y = from.rank() == 1 ? Array::empty(from.real_dtype(), {width})
                                   : Array::empty(from.real_dtype(), {from.rows(), width});
  const mlp_status status =
      read(mlp_predict_ex, from.rows(), from.type(), from.data(), from.columns(), from.stride(),
           y.type(), y.data(), width, width, threads);
  // A NaN may be a gap that the model fills.
  return check(status, MLP_NAN_ROWS) ? y.object() : nb::none();
}

void Network::fit(const Dataset& dataset, const Dataset* validation, bool resume,
                  nb::handle on_epoch, nb::handle on_progress, bool interruptible) {
  check_not_training();
  Callbacks callbacks{on_epoch, on_progress};
  mlp_status status = MLP_OK;
  {
    std::optional<StopOnInterrupt> interrupt;
    if (interruptible) interrupt.emplace(trainer());
    status = train([&](mlp_trainer* handle) {
      mlp_trainer_on_epoch(handle, Callbacks::epoch, &callbacks);
      mlp_trainer_on_progress(handle, Callbacks::progress, &callbacks);
      return (resume ? mlp_trainer_resume : mlp_trainer_fit)(
          handle, dataset.get(), validation != nullptr ? validation->get() : nullptr);
    });
  }
  trainer_.reset();  // It holds the address of the callbacks, and much working memory.
  if (callbacks.error) std::rethrow_exception(callbacks.error);
  check_or_warn(status);
}

}  // namespace mlp::python
