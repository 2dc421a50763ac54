// The screens of `top`, and what its keys do to them. No terminal is needed for either.
#pragma once

#include "analysis/summary/summary.hpp"
#include "analysis/timeline/timeline.hpp"
#include "output/tui/screen_buffer.hpp"

namespace ts {

// One stretch of time.
struct Frame {
    Summary summary;
    std::shared_ptr<const Timeline> timeline = std::make_shared<Timeline>();
    Time history;      // from when the sparklines start
    std::string place; // where in a trace it is; empty if it is live
};

// A byte that was typed, or one of these.
enum Key : char32_t {
    key_up = 0x110000,
    key_down,
    key_left,
    key_right,
    key_page_up,
    key_page_down,
    key_home,
    key_end,
    key_enter,
    key_erase,
    key_escape,
    key_resize,
};

// What a key asks of the source.
enum class Action : std::uint8_t { none, quit, pause, earlier, later, closer, wider, whole, worst };

class Top {
public:
    Top();

    Action press(char32_t key, const Frame& frame, ScreenSize size);
    [[nodiscard]] std::vector<Line> draw(const Frame& frame, ScreenSize size);

    // The group that is open, or else those in the table.
    [[nodiscard]] std::vector<const GroupSummary*> in_view(const Frame& frame) const;
    void open(GroupId id);

    bool paused = false;
    std::string message; // until the next key

private:
    enum class Page : std::uint8_t { table, group, keys };

    [[nodiscard]] std::vector<const GroupSummary*> rows_of(const Frame& frame) const;
    void type(char32_t key);
    bool move(char32_t key, const Frame& frame, ScreenSize size);
    std::vector<Line> table(const Frame& frame, ScreenSize size);
    std::vector<Line> scrolled(std::vector<Line> lines, ScreenSize size);
    [[nodiscard]] Line heading(const Frame& frame, ScreenSize size) const;
    [[nodiscard]] Line footing(const Frame& frame) const;

    GroupId chosen_ = 0;
    std::size_t first_row_ = 0;
    std::size_t scroll_ = 0;
    std::size_t sort_;
    std::string filter_;
    Page page_ = Page::table;
    Page before_keys_ = Page::table;
    bool follows_top_ = true; // until a row is chosen
    bool more_below_ = false;
    bool reversed_ = false;
    bool typing_ = false;
};

} // namespace ts
