// Every plan that a test makes is verified.
#include <cstdlib>

namespace jebena {
namespace {

[[maybe_unused]] const int kIsSet = setenv("JEBENA_VERIFY_PLANS", "1", 1);

}  // namespace
}  // namespace jebena
