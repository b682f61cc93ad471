#include "decode/phone-lattice.h"

#include "decode/lattice-cutting.h"

namespace jebena {

PhoneLattice AlignPhones(Lattice lattice, const TransitionModel& model,
                         const PhoneLatticeOptions& options) {
  if (options.labels_are_phones)
    ForEachArc(lattice, [](Lattice::Arc& arc) { arc.word = kEpsilon; });
  PhoneLattice result;
  const auto cut_phone = [&](const Unwritten& read) -> std::optional<std::vector<Cut>> {
    FirstPhone first;
    if (!read.ids.empty()) first = FirstPhoneOf(model, read.ids, options.order);
    if (first.frames == Size(read.ids) && !read.is_last) return std::nullopt;  // It may go on.
    result.has_broken_phone |= first.frames > 0 && !first.is_whole;
    if (options.labels_are_phones) return std::vector{Cut{first.phone, first.frames}};
    if (!read.words.empty()) return std::vector{Cut{read.words.front(), first.frames, 1}};
    return std::vector{Cut{.frames = first.frames, .joins_next = options.remove_epsilons}};
  };
  result.lattice = CutArcs(lattice, cut_phone);
  return result;
}

}  // namespace jebena
