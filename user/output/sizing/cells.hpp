// The cells of a workload's row, which the text and the HTML page share.
#pragma once

#include "rightsize/plan.hpp"

namespace ts::rightsize {

struct Cell {
    std::string text;
    std::optional<double> number = {}; // A column is sorted by this.
};

// A Pair is a setting or a result, today and after the change.
struct Pair {
    Cell before;
    Cell after;

    // Returns text such as `600m → 1800m`, or only the first value if it stays.
    [[nodiscard]] std::string text() const;
};

struct Cells {
    Cell name;
    Cell replicas;
    Cell usage;
    Pair request;
    Pair limit;
    Pair stalled;
    Cell data;
    Cell confidence;
};

Cells cells_of(const Sizing& sizing);

} // namespace ts::rightsize
