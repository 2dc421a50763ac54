#include "app/commands/top.hpp"

#include "analysis/detect/listener_fan_out.hpp"
#include "analysis/summary/aggregator.hpp"
#include "analysis/summary/sliding_window.hpp"
#include "analysis/timeline/timeline_builder.hpp"
#include "app/assessing.hpp"
#include "app/event_source.hpp"
#include "base/format.hpp"
#include "base/signals.hpp"
#include "base/units.hpp"
#include "output/tui/terminal.hpp"
#include "output/tui/top.hpp"

#include <array>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t seconds_in_the_table = 10;
constexpr Duration live_history = 30s;
constexpr Duration min_window = 1s;

// Handles the keys that have been pressed, and draws the result. Returns false if top should end.
bool interact(const Terminal& terminal, Top& top, const TopFrame& frame, bool changed,
              const std::function<void(Action)>& act) {
    while (const std::optional<char32_t> key = Terminal::next_key()) {
        const Action action = top.press(*key, frame, Terminal::size());
        if (action == Action::quit)
            return false;
        if (action != Action::none)
            act(action);
        terminal.show(top.draw(frame, Terminal::size()));
    }
    if (changed)
        terminal.show(top.draw(frame, Terminal::size()));
    return !Terminal::is_closed();
}

ExitStatus run_on_kernel(const SourceOptions& options) {
    SlidingWindow recent(seconds_in_the_table);
    bool changed = true;
    TimelineBuilder builder;
    Aggregator aggregator(1s, [&](const Summary& interval, bool /*last*/) {
        recent.add(interval);
        builder.timeline().drop_before(interval.start - live_history);
        changed = true;
    });
    Top top;
    TopFrame frame;
    LiveAssessor assessor;
    frame.assess = [&](const GroupSummary& group, const Summary& /*recent*/) {
        return assessor.latest(group.info.id, [&] { return aggregator.total_so_far(); });
    };
    std::optional<Terminal> terminal;
    const auto act = [&](Action action) {
        if (action != Action::pause) {
            top.message = "That key works only in a trace. To record one, add --save FILE.";
            return;
        }
        top.paused = !top.paused;
        frame.timeline = std::make_shared<Timeline>(builder.timeline());
    };
    // The full screen starts only after tracing has begun, so that earlier errors stay visible.
    Consumer consumer{{&assessor.extractor()}, true, {}, STDIN_FILENO};
    consumer.on_poll = [&] {
        if (!terminal)
            terminal.emplace();
        const bool fresh = !top.paused && std::exchange(changed, false);
        if (fresh) {
            frame.summary = recent.merged();
            frame.timeline = {std::shared_ptr<void>(), &builder.timeline()};
            frame.history = frame.summary.start + frame.summary.duration - live_history;
        }
        if (interact(*terminal, top, frame, fresh, act))
            return true;
        terminal.reset();
        return false;
    };
    ListenerFanOut listeners{&aggregator, &builder};
    return analyse_kernel(options, listeners, consumer).status;
}

// A TraceBrowser shows one time range of a trace. It reads the trace again for each range.
class TraceBrowser {
public:
    explicit TraceBrowser(SourceOptions options) : options_(std::move(options)) {
        options_.logs = with_contents(options_.logs);
        whole_ = frame = read();
        options_.quiet = true;
        options_.duration.reset();
    }

    void act(Action action, Top& top) {
        const Time start = frame.summary.start;
        const Duration length = frame.summary.duration;
        const bool is_whole = length == whole_.summary.duration;
        const Duration step = is_whole ? std::min<Duration>(length / 2, 10s) : length;
        if (action == Action::earlier || action == Action::later)
            show(is_whole                  ? start
                 : action == Action::later ? start + length
                                           : start - length,
                 step);
        else if (action == Action::zoom_in)
            show(start + length / 4, length / 2);
        else if (action == Action::zoom_out)
            show(start - length / 2, 2 * length);
        else if (action == Action::whole)
            frame = whole_;
        else if (action == Action::worst)
            show_worst(top);
    }

    TopFrame frame;

private:
    [[nodiscard]] TopFrame read() const {
        Aggregator aggregator;
        TimelineBuilder builder;
        ListenerFanOut listeners{&aggregator, &builder};
        const auto extractor = std::make_shared<DemandExtractor>();
        analyse_file(options_.files.front(), options_, listeners, {}, extractor.get());
        TopFrame read{aggregator.take_total(),
                      std::make_shared<Timeline>(std::move(builder.timeline())),
                      {},
                      "all"};
        read.history = read.summary.start;
        read.assess = [extractor, known = std::make_shared<Assessments>()](
                          const GroupSummary& group, const Summary& summary) {
            if (!known->contains(group.info.id))
                known->merge(assess_groups(*extractor, summary, {&group}));
            return find_assessment(*known, group.info.id);
        };
        return read;
    }

    void show(Time start, Duration length) {
        const Summary& all = whole_.summary;
        length = std::max(length, min_window);
        if (length >= all.duration) {
            frame = whole_;
            return;
        }
        start = std::clamp(start, all.start, all.start + all.duration - length);
        options_.from = time_spec_at(start);
        options_.to = time_spec_at(start + length);
        frame = read();
        frame.position =
            format("at {:.0f}%", 100 * ratio(start - all.start, all.duration - length));
    }

    void show_worst(Top& top) {
        std::optional<std::pair<GroupId, Stall>> worst;
        for (const GroupSummary* group : top.in_view(whole_)) {
            for (const DatedStall& one : group->stats.worst_stalls) {
                if (!worst ||
                    one.stall.end - one.stall.start > worst->second.end - worst->second.start)
                    worst = {group->info.id, one.stall};
            }
        }
        if (!worst) {
            top.message = "There is no stall to go to.";
            return;
        }
        const auto& [id, stall] = *worst;
        show(stall.start - min_window / 2, stall.end - stall.start + min_window);
        top.open(id);
    }

    SourceOptions options_;
    TopFrame whole_;
};

ExitStatus run_on_trace(const SourceOptions& options) {
    struct stat file {};
    const std::string& path = options.files.front();
    if (path == "-" || (stat(path.c_str(), &file) == 0 && S_ISFIFO(file.st_mode)))
        throw Error(ExitStatus::usage, "top reads a trace again at each step, so it needs a file",
                    "Save the trace first, or pipe it to throttlescope live -.");
    TraceBrowser browser(options);
    Signals signals;
    const Terminal terminal;
    Top top;
    const auto act = [&](Action action) { browser.act(action, top); };
    while (!signals.exit_requested() && interact(terminal, top, browser.frame, true, act)) {
        std::array<pollfd, 2> sources{{{signals.fd(), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
        poll(sources.data(), sources.size(), 1000);
    }
    return ExitStatus::done;
}

} // namespace

ExitStatus run_top(const SourceOptions& options) {
    check_source(options, {});
    if (!Terminal::is_available())
        throw Error(
            ExitStatus::usage,
            "top needs a terminal for both its input and its output, and TERM must not be dumb",
            "For a pipe or a log, use throttlescope live. With ssh, add -t. With kubectl exec, add "
            "-it.");
    return options.files.empty() ? run_on_kernel(options) : run_on_trace(options);
}

} // namespace ts
