// What a profile shows, in the same words for every output.
#pragma once

#include "analysis/profile/findings.hpp"
#include "analysis/summary/summary.hpp"

namespace ts {

// With fewer samples than this, a report says nothing about a group's code.
constexpr std::uint64_t min_samples_in_report = 100;

// Returns the function's name, or text such as `[nginx]` if it has none. It is not yet printable.
std::string label_of(const Function& function);
// Returns the same, but a long name loses its type arguments.
std::string short_label_of(const Function& function);
// Returns the file, or `kernel`. It is empty if the code is in neither.
std::string place_of(const Function& function);

// Returns text such as `garbage collection`.
std::string label_of(RuntimeWork work);

// Returns text such as `41%`. Samples cannot tell more precisely.
std::string format_share(double share);

// Returns sentences such as "In stalled periods, 41% of the CPU time was garbage collection,
// against 6% otherwise."
std::vector<std::string> difference_sentences(const Profile& profile);
// Suggests making the first of those things cheaper.
std::optional<std::string> less_work_sentence(const Profile& profile);
// Says why difference_sentences() has nothing to say.
std::string no_difference_sentence(const GroupSummary& group);

// These return the shares of the stacks that are truncated, and whose running function is unnamed.
double truncated_share(const Profile& profile, During during = During::all);
double unnamed_share(const Profile& profile, During during = During::all);
std::string completeness_sentence(const Profile& profile, During during = During::all);

// Returns a sentence for each cause that affects at least this share of the stacks, with what would
// mend it. The most common cause comes first.
std::vector<std::string> gap_sentences(const Profile& profile, double min_share,
                                       During during = During::all);
// Returns the sentences on all causes that matter, and on samples that are missing altogether.
std::vector<std::string> profile_notes(const GroupSummary& group, const Summary& summary,
                                       During during = During::all);

// These return the parts of two rows of a report, or nothing if there are too few samples.
std::vector<std::string> busiest_function_parts(const GroupSummary& group);
std::vector<std::string> stack_parts(const GroupSummary& group);

} // namespace ts
