// The screens of `top`, and how keys change them. This code needs no terminal.
#pragma once

#include "advice/recommendation.hpp"
#include "analysis/timeline/timeline.hpp"
#include "output/tui/screen_buffer.hpp"

#include <functional>

namespace ts {

// A TopFrame holds the data for the time range that is on the screen.
struct TopFrame {
    Summary summary;
    std::shared_ptr<const Timeline> timeline = std::make_shared<Timeline>();
    Time history;         // The sparklines start at this time.
    std::string position; // It says where in a trace the frame is, and is empty when live.
    // This is called only for the group that is open, because a replay takes time. It can return
    // null.
    std::function<const Assessment*(const GroupSummary&, const Summary&)> assess =
        [](const GroupSummary&, const Summary&) { return nullptr; };
};

// A key is either a byte that was typed, or one of these values.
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

// An Action is what a key asks the source of the frames to do.
enum class Action : std::uint8_t {
    none,
    quit,
    pause,
    earlier,
    later,
    zoom_in,
    zoom_out,
    whole,
    worst
};

class Top {
public:
    Top();

    Action press(char32_t key, const TopFrame& frame, ScreenSize size);
    [[nodiscard]] std::vector<Line> draw(const TopFrame& frame, ScreenSize size);

    // Returns the group that is open. If none is open, it returns the groups in the table.
    [[nodiscard]] std::vector<const GroupSummary*> in_view(const TopFrame& frame) const;
    void open(GroupId id);

    bool paused = false;
    std::string message; // It is shown until the next key is pressed.

private:
    enum class Page : std::uint8_t { table, group, keys };

    [[nodiscard]] std::vector<const GroupSummary*> rows_of(const TopFrame& frame) const;
    void type(char32_t key);
    bool move(char32_t key, const TopFrame& frame, ScreenSize size);
    std::vector<Line> table(const TopFrame& frame, ScreenSize size);
    std::vector<Line> scrolled(std::vector<Line> lines, ScreenSize size);
    [[nodiscard]] Line header(const TopFrame& frame, ScreenSize size) const;
    [[nodiscard]] Line footer(const TopFrame& frame) const;

    GroupId chosen_ = 0;
    std::size_t first_row_ = 0;
    std::size_t scroll_ = 0;
    std::size_t sort_;
    std::string filter_;
    Page page_ = Page::table;
    Page before_keys_ = Page::table;
    bool follows_top_ = true; // The first row stays selected until the user chooses one.
    bool more_below_ = false;
    bool reversed_ = false;
    bool typing_ = false;
};

} // namespace ts
