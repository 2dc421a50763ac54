#include "output/text/comparison.hpp"

#include "base/format.hpp"
#include "output/common/comparison_rows.hpp"
#include "output/common/request_wording.hpp"
#include "output/text/style.hpp"
#include "output/text/table.hpp"

#include <span>

namespace ts {

std::string comparison_text(const Summary& before, const Summary& after, const ViewOptions& view) {
    const std::size_t top = view.top.value_or(10);
    const std::vector<GroupPair> pairs = pair_groups(before, after);
    std::string text =
        table_text({source_row("Before:", before), source_row("After:", after)}, "llrll");
    std::vector<Row> unpaired;
    for (const GroupPair& pair : std::span(pairs).first(std::min(top, pairs.size()))) {
        if (!pair.before || !pair.after) {
            unpaired.push_back(unpaired_row(pair));
            continue;
        }
        text += format("\n{}\n", pair_title(pair));
        if (const std::string change = latency_change_sentence(pair); !change.empty())
            text += paint(wrap(change, view.width, "  "),
                          latency_change(pair) == Trend::worse ? colour::red : colour::bold, view) +
                    "\n";
        text += table_text(pair_rows(pair, before, after), "lrrr", "  ");
    }
    if (!unpaired.empty())
        text += "\n" + table_text(unpaired, "llll");
    if (pairs.size() > top)
        text += "\n" + format_more_rows(top, pairs.size());
    if (pairs.empty())
        text += "\nNeither trace has a group.\n";
    for (const std::string& caveat : comparison_caveats(before, after))
        text += "\n" + caveat + "\n";
    return text;
}

} // namespace ts
