// Produces the next item in a second thread while the caller works on this one.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace jebena {

template <class T>
class ReadAhead {
 public:
  // `produce` gives nothing at the end. What it throws comes out of Next(), in its turn.
  // `interrupt` is called on destruction, and must end any wait of `produce` for its input.
  ReadAhead(std::function<std::optional<T>()> produce, std::function<void()> interrupt)
      : produce_(std::move(produce)),
        interrupt_(std::move(interrupt)),
        thread_([this] { Work(); }) {}

  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;

  ~ReadAhead() {
    {
      const std::lock_guard lock(mutex_);
      abandoned_ = true;
    }
    changed_.notify_all();
    interrupt_();
    thread_.join();
  }

  std::optional<T> Next() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return ready_ || finished_; });
    if (!ready_ && failure_) std::rethrow_exception(failure_);
    changed_.notify_all();
    return std::exchange(ready_, std::nullopt);
  }

 private:
  void Work() {
    std::exception_ptr failure;
    try {
      while (std::optional<T> item = produce_()) {
        std::unique_lock lock(mutex_);
        ready_ = std::move(item);
        changed_.notify_all();
        changed_.wait(lock, [this] { return !ready_ || abandoned_; });
        if (abandoned_) break;
      }
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    failure_ = failure;
    finished_ = true;
    changed_.notify_all();
  }

  std::function<std::optional<T>()> produce_;
  std::function<void()> interrupt_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<T> ready_;
  std::exception_ptr failure_;
  bool finished_ = false;
  bool abandoned_ = false;
  std::thread thread_;  // Last: it starts at once and uses the rest.
};

}  // namespace jebena
