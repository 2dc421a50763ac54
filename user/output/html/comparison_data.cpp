#include "output/html/comparison_data.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/comparison_rows.hpp"
#include "output/common/request_wording.hpp"

namespace ts {
namespace {

using json::Json;

const char* word_for(std::optional<Trend> trend) {
    return trend == Trend::better ? "better" : trend == Trend::worse ? "worse" : "";
}

// Latency is what users feel, so it decides if both traces have it.
Trend overall_change(const GroupPair& pair) {
    return pair.before && pair.after ? latency_change(pair).value_or(stall_change(pair))
                                     : Trend::same;
}

const char* outcome_of(const GroupPair& pair) {
    const Trend trend = overall_change(pair);
    if (trend == Trend::same)
        return "about the same";
    if (latency_change(pair))
        return trend == Trend::better ? "faster" : "slower";
    return trend == Trend::better ? "stalled less" : "stalled more";
}

Json pair_json(const GroupPair& pair, const Summary& before, const Summary& after) {
    Json rows = Json::array();
    for (const ComparedRow& row : compared_rows(pair, before, after))
        rows.push_back({{"cells", row.cells}, {"trend", word_for(row.trend)}});
    return {{"title", pair_title(pair)},
            {"name", printable(pair.name)},
            {"outcome", outcome_of(pair)},
            {"trend", word_for(overall_change(pair))},
            {"stalls", stall_change_sentence(pair)},
            {"latency", latency_change_sentence(pair)},
            {"rows", std::move(rows)}};
}

Row source_with_file(const char* side, const std::string& file, const Summary& summary) {
    Row row = source_row(side, summary);
    row.insert(row.begin() + 1, file_label(file));
    return row;
}

} // namespace

std::string file_label(const std::string& path) {
    return path == "-" ? "standard input" : printable(path);
}

Json comparison_json(const Summary& before, const Report& after, std::size_t max_groups) {
    Json json{
        {"sources", Json::array({source_with_file("Before", after.source.earlier_file, before),
                                 source_with_file("After", after.source.file, after.summary)})},
        {"pairs", Json::array()},
        {"unpaired", Json::array()}};
    std::vector<GroupPair> pairs = pair_groups(before, after.summary);
    std::ranges::stable_sort(pairs, {}, [](const GroupPair& pair) {
        const Trend trend = overall_change(pair);
        return trend == Trend::worse ? 0 : trend == Trend::better ? 1 : 2;
    });
    json["paired"] = std::ranges::count_if(
        pairs, [](const GroupPair& pair) { return pair.before && pair.after; });
    json["better"] = std::ranges::count(pairs, Trend::better, overall_change);
    json["worse"] = std::ranges::count(pairs, Trend::worse, overall_change);
    json["leftOut"] = pairs.size() - std::min(pairs.size(), max_groups);
    pairs.resize(std::min(pairs.size(), max_groups));
    for (const GroupPair& pair : pairs) {
        if (pair.before && pair.after)
            json["pairs"].push_back(pair_json(pair, before, after.summary));
        else
            json["unpaired"].push_back(unpaired_row(pair));
    }
    return json;
}

} // namespace ts
