#include "output/tui/top.hpp"

#include "advice/ranking.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/labels.hpp"
#include "output/text/sections.hpp"
#include "output/tui/views.hpp"

#include <utility>

namespace ts {
namespace {

// Every page has a header and a footer. The table also has its titles and a verdict line.
constexpr std::size_t page_margin_rows = 2;
constexpr std::size_t table_margin_rows = 4;

constexpr const char* key_help =
    R"(  ↑ ↓  j k       choose a group, or scroll; PgUp, PgDn, Home and End work too
  Enter, Esc     open the chosen group; go back
  /              filter by name or verdict as you type; Esc clears the filter
  < >  s   r     sort by another column; reverse the order
  p, Space       pause the screen; tracing continues
  q              quit
In a trace
  ← →  h l       show an earlier or a later time
  + -  a         zoom in or out; show the whole trace
  w              go to the longest stall of the open group, or of the table
Columns
  USAGE          the average CPU usage, which is what a dashboard shows
  PERIODS        the share of periods that had a stall
  FROZEN         the share of the time in which the limit let no thread run
  P99, MAX       the length of the stalls
  LATENCY        the p99 of its requests, with --requests or --request-log
  RUN            the highest number of threads that were runnable at once
  STALLS         the share of the time stalled, with the latest on the right

)";

std::size_t minus_or_zero(std::size_t value, std::size_t amount) {
    return value - std::min(value, amount);
}

const GroupSummary* find(const TopFrame& frame, GroupId id) {
    const auto found = std::ranges::find(frame.summary.groups, id,
                                         [](const GroupSummary& one) { return one.info.id; });
    return found != frame.summary.groups.end() ? &*found : nullptr;
}

Action time_action(char32_t key) {
    switch (key) {
    case key_left:
    case 'h':
        return Action::earlier;
    case key_right:
    case 'l':
        return Action::later;
    case '+':
    case '=':
        return Action::zoom_in;
    case '-':
        return Action::zoom_out;
    case 'a':
        return Action::whole;
    case 'w':
        return Action::worst;
    default:
        return Action::none;
    }
}

} // namespace

Top::Top() : sort_(top::default_sort()) {}

std::vector<const GroupSummary*> Top::rows_of(const TopFrame& frame) const {
    std::vector<const GroupSummary*> rows;
    const std::string wanted = lower_case(filter_);
    for (const GroupSummary& group : frame.summary.groups) {
        const VerdictInfo verdict = verdict_info(verdict_of(group, frame.summary.complete()));
        if (lower_case(group.info.identity.name).find(wanted) != std::string::npos ||
            verdict.name == wanted || verdict.label == wanted ||
            split(verdict.label, ' ').front() == wanted)
            rows.push_back(&group);
    }
    top::sort_rows(rows, sort_, frame);
    if (reversed_)
        std::ranges::reverse(rows);
    return rows;
}

void Top::open(GroupId id) {
    chosen_ = id;
    follows_top_ = false;
    page_ = Page::group;
    scroll_ = 0;
}

std::vector<const GroupSummary*> Top::in_view(const TopFrame& frame) const {
    if (page_ != Page::group)
        return rows_of(frame);
    const GroupSummary* group = find(frame, chosen_);
    return group != nullptr ? std::vector{group} : std::vector<const GroupSummary*>();
}

void Top::type(char32_t key) {
    if (key == key_escape)
        filter_.clear();
    if (key == key_enter || key == key_escape)
        typing_ = false;
    else if (key == key_erase && !filter_.empty())
        filter_.resize(filter_.size() - characters_of(filter_).back().length);
    else if (key >= ' ' && key <= 0xff)
        filter_ += static_cast<char>(key);
}

bool Top::move(char32_t key, const TopFrame& frame, ScreenSize size) {
    constexpr std::ptrdiff_t all = INT32_MAX;
    const auto page = static_cast<std::ptrdiff_t>(
        std::max<std::size_t>(minus_or_zero(size.rows, table_margin_rows), 1));
    const std::ptrdiff_t by = key == key_up || (key == 'k' && !typing_)     ? -1
                              : key == key_down || (key == 'j' && !typing_) ? 1
                              : key == key_page_up                          ? -page
                              : key == key_page_down                        ? page
                              : key == key_home                             ? -all
                              : key == key_end                              ? all
                                                                            : 0;
    if (by != 0 && page_ != Page::table) {
        scroll_ = static_cast<std::size_t>(
            std::max<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(scroll_) + by, 0));
    } else if (const auto rows = by != 0 ? rows_of(frame) : decltype(rows_of(frame))();
               !rows.empty()) {
        const auto place = std::ranges::find(rows, find(frame, chosen_)) - rows.begin();
        const auto next =
            std::clamp<std::ptrdiff_t>(place % std::ssize(rows) + by, 0, std::ssize(rows) - 1);
        chosen_ = rows[static_cast<std::size_t>(next)]->info.id;
        follows_top_ = key == key_home;
    }
    return by != 0;
}

Action Top::press(char32_t key, const TopFrame& frame, ScreenSize size) {
    if (key == key_resize)
        return Action::none;
    message.clear();
    if (move(key, frame, size))
        return Action::none;
    if (typing_) {
        type(key);
    } else if (page_ == Page::keys) {
        page_ = before_keys_;
        scroll_ = 0;
    } else if (key == 'q') {
        return Action::quit;
    } else if (key == '?') {
        before_keys_ = std::exchange(page_, Page::keys);
        scroll_ = 0;
    } else if (key == key_escape || key == key_erase) {
        if (std::exchange(page_, Page::table) == Page::table)
            filter_.clear();
    } else if (key == key_enter && page_ == Page::table && !rows_of(frame).empty()) {
        open(chosen_);
    } else if (key == '/') {
        page_ = Page::table;
        typing_ = follows_top_ = true;
    } else if (key == '<' || key == '>' || key == 's') {
        const std::size_t count = top::sortable_columns();
        do {
            sort_ = (sort_ + (key == '<' ? count - 1 : 1)) % count;
        } while (!top::is_shown(sort_, frame));
    } else if (key == 'r') {
        reversed_ = !reversed_;
    } else if (key == 'p' || key == ' ') {
        return Action::pause;
    } else {
        return time_action(key);
    }
    return Action::none;
}

std::vector<Line> Top::table(const TopFrame& frame, ScreenSize size) {
    const std::vector<const GroupSummary*> rows = rows_of(frame);
    std::vector<Line> lines{top::table_heading(frame, sort_, reversed_, size.columns)};
    if (rows.empty()) {
        lines.push_back({{{frame.summary.duration == Duration() ? "Tracing the first second…"
                           : frame.summary.groups.empty() ? "No selected cgroup has a CPU limit."
                                                          : "No group matches the filter."}}});
        return lines;
    }
    auto place =
        static_cast<std::size_t>(std::ranges::find(rows, find(frame, chosen_)) - rows.begin());
    if (follows_top_ || place == rows.size())
        place = 0;
    chosen_ = rows[place]->info.id;

    const std::size_t room = std::max<std::size_t>(minus_or_zero(size.rows, table_margin_rows), 1);
    first_row_ = std::clamp(std::min(first_row_, minus_or_zero(rows.size(), room)),
                            minus_or_zero(place + 1, room), place);
    for (std::size_t i = first_row_; i < std::min(rows.size(), first_row_ + room); ++i) {
        lines.push_back(top::table_row(*rows[i], frame, size.columns));
        lines.back().selected = i == place;
    }
    more_below_ = first_row_ + room < rows.size();
    lines.resize(room + 1);
    lines.push_back(top::verdict_line(*rows[place], frame));
    return lines;
}

std::vector<Line> Top::scrolled(std::vector<Line> lines, ScreenSize size) {
    const std::size_t room = minus_or_zero(size.rows, page_margin_rows);
    scroll_ = std::min(scroll_, minus_or_zero(lines.size(), room));
    more_below_ = scroll_ + room < lines.size();
    lines.erase(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(scroll_));
    return lines;
}

Line Top::header(const TopFrame& frame, ScreenSize size) const {
    const Summary& summary = frame.summary;
    std::vector<std::string> parts;
    if (paused)
        parts.emplace_back("PAUSED");
    if (!summary.complete())
        parts.emplace_back("INCOMPLETE");
    else if (!summary.host.caveats.empty())
        parts.emplace_back("CAVEAT (Enter shows it)");
    if (summary.duration > Duration()) {

        parts.push_back(frame.position.empty()
                            ? format("{} to {}", format_duration(summary.duration),
                                     format_time_of_day(summary.wall_start + summary.duration))
                            : format("{} from {} ({})", format_duration(summary.duration),
                                     format_time_of_day(summary.wall_start, 1), frame.position));
        parts.push_back(format("{}, {} in trouble", format_count(summary.groups.size(), "group"),
                               count_in_trouble(summary)));
        parts.push_back(printable(summary.host.name));
    }
    if (!summary.complete())
        parts.push_back(format_missing_data(summary));
    const std::string text = " " + join(parts, " · ");
    return {{{text + std::string(minus_or_zero(size.columns, display_width(text)), ' '),
              TextStyle::bar}}};
}

Line Top::footer(const TopFrame& frame) const {
    if (typing_)
        return {{{"Filter: ", TextStyle::strong}, {printable(filter_) + "_"}}};
    if (!message.empty())
        return {{{message, TextStyle::strong}}};
    std::vector<std::pair<std::string, std::string>> hints;
    if (page_ == Page::table)
        hints = {
            {"Enter", "open"}, {"/", filter_.empty() ? "filter" : quote(filter_)}, {"s", "sort"}};
    else
        hints = {{"Esc", "back"}};
    if (page_ != Page::keys) {
        if (frame.position.empty())
            hints.emplace_back("p", paused ? "resume" : "pause");
        else
            hints.insert(hints.end(), {{"←→+-", "time"}, {"w", "worst"}});
        hints.insert(hints.end(), {{"?", "help"}, {"q", "quit"}});
    }
    if (more_below_)
        hints.emplace_back("↓", "more");
    Line line;
    for (const auto& [key, meaning] : hints)
        line.spans.insert(line.spans.end(), {{key, TextStyle::strong}, {" " + meaning + "  "}});
    return line;
}

std::vector<Line> Top::draw(const TopFrame& frame, ScreenSize size) {
    std::vector<Line> lines;
    more_below_ = false;
    if (page_ == Page::table)
        lines = table(frame, size);
    else if (page_ == Page::keys)
        lines = scrolled(top::lines_of(key_help + glossary_text()), size);
    else if (const GroupSummary* group = find(frame, chosen_))
        lines = scrolled(top::group_page(*group, frame, size.columns), size);
    else
        lines = top::lines_of("The group did not exist at this time.\n");
    lines.resize(minus_or_zero(size.rows, page_margin_rows));
    lines.insert(lines.begin(), header(frame, size));
    lines.push_back(footer(frame));
    return lines;
}

} // namespace ts
