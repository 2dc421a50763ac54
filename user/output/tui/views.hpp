// The table and the page of one group, for top.cpp.
#pragma once

#include "output/tui/top.hpp"

namespace ts::top {

// A column to sort by is given as its number.
std::size_t sortable_columns();
bool is_shown(std::size_t column, const TopFrame& frame);
std::size_t default_sort();
void sort_rows(std::vector<const GroupSummary*>& groups, std::size_t column, const TopFrame& frame);

Line table_heading(const TopFrame& frame, std::size_t sort, bool reversed, std::size_t width);
Line table_row(const GroupSummary& group, const TopFrame& frame, std::size_t width);

// Returns the group's name, its verdict and what the verdict means.
Line verdict_line(const GroupSummary& group, const TopFrame& frame);
std::vector<Line> group_page(const GroupSummary& group, const TopFrame& frame, std::size_t width);

std::vector<Line> lines_of(std::string_view text);

} // namespace ts::top
