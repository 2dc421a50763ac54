#include "output/text/samples.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/text/table.hpp"

#include <utility>

namespace ts {
namespace {

class BarWriter : public SampleWriter {
public:
    explicit BarWriter(Output& output) : output_(output) {}

    void write_sample(const LimitRow& row, const CpuStat& change, Time time,
                      Duration unix_offset) override {
        constexpr long width = 40;
        const double share = share_of_limit(row.cgroup.limit, change);
        std::string bar;
        for (long cell = 0; cell < width; ++cell)
            bar += cell < std::lround(share * width) ? "█" : " ";
        const bool throttled = change.throttled_periods > 0 || change.throttled.count() > 0;
        output_.write(format("{}  {}│ {:>4}{}\n",
                             format_time_of_day(to_wall_time(time, unix_offset), 1), bar,
                             change.usage ? format("{:.0f}%", 100 * share) : "?",
                             throttled ? "  throttled " + format_duration(change.throttled) : ""));
    }

private:
    Output& output_;
};

class SparklineWriter : public SampleWriter {
public:
    SparklineWriter(Output& output, std::size_t top) : output_(output), top_(top) {}

    void write_sample(const LimitRow& row, const CpuStat& change, Time /*time*/,
                      Duration /*unix_offset*/) override {
        constexpr const char* heights[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
        const double share = share_of_limit(row.cgroup.limit, change);
        Sparkline& line = lines_[&row];
        line.bars += heights[std::clamp(std::lround(share * 7), 0L, 7L)];
        line.marks += change.throttled_periods > 0 ? "!" : "·";
        line.peak = std::max(line.peak, share);
        line.sum += share;
        line.samples += 1;
        line.throttled_periods += change.throttled_periods;
    }

    void end_interval(WallTime time) override {
        std::vector<std::tuple<std::uint64_t, double, Row>> ranked;
        for (const auto& [row, line] : std::exchange(lines_, {})) {
            if (line.peak > 0 || line.throttled_periods > 0)
                ranked.emplace_back(line.throttled_periods, line.peak,
                                    Row{format_time_of_day(time), line.bars, line.marks,
                                        format("mean {:3.0f}%", 100 * line.sum / line.samples),
                                        format("peak {:3.0f}%", 100 * line.peak),
                                        printable(row->cgroup.identity.name)});
        }
        std::ranges::sort(ranked, std::greater());
        std::vector<Row> rows;
        for (std::size_t i = 0; i < std::min(top_, ranked.size()); ++i)
            rows.push_back(std::get<Row>(ranked[i]));
        output_.write(rows.empty() ? format_time_of_day(time) + "  all idle\n"
                                   : table_text(rows, "llllll") + (rows.size() > 1 ? "\n" : ""));
    }

private:
    struct Sparkline {
        std::string bars;
        std::string marks;
        double peak = 0;
        double sum = 0;
        double samples = 0;
        std::uint64_t throttled_periods = 0;
    };

    Output& output_;
    std::size_t top_;
    std::map<const LimitRow*, Sparkline> lines_;
};

} // namespace

std::unique_ptr<SampleWriter> make_text_sample_writer(Output& output, const ViewOptions& view,
                                                      bool is_one_group) {
    if (is_one_group)
        return std::make_unique<BarWriter>(output);
    return std::make_unique<SparklineWriter>(output, view.top.value_or(5));
}

} // namespace ts
