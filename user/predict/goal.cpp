#include "predict/goal.hpp"

#include "base/units.hpp"
#include "domain/limit.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

using Attempt = std::function<Prediction(std::int64_t)>;

// By halving, since more of these is as good as never worse. What it gives has been run.
Answer least_of(Lever lever, const std::vector<std::int64_t>& values, const Goal& goal,
                const Attempt& attempt) {
    Answer answer{lever, false, attempt(values.back())};
    answer.met = goal(answer.prediction);
    for (std::size_t low = 0, high = values.size() - 1; answer.met && low < high;) {
        const std::size_t middle = (low + high) / 2;
        if (Prediction prediction = attempt(values[middle]); goal(prediction)) {
            answer.prediction = std::move(prediction);
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return answer;
}

// As a person would write them: to two figures.
std::vector<std::int64_t> round_values(std::int64_t least, std::int64_t most, std::int64_t step) {
    std::vector<std::int64_t> values;
    for (std::int64_t value = 0; values.empty() || values.back() < most; value += step) {
        if (value >= least)
            values.push_back(value);
        if (value == 100 * step)
            step *= 10;
    }
    return values;
}

Answer least_limit(const Goal& goal, const Predictor& predictor, Change change) {
    const Duration period = change.period.value_or(predictor.limit_after({}).period);
    const auto least = static_cast<std::int64_t>(
        millicores_of(std::max(shortest_quota, change.burst.value_or(Duration())), period));
    return least_of(Lever::limit, round_values(least, predictor.most_millicores(period), 10), goal,
                    [&](std::int64_t millicores) {
                        change.millicores = millicores;
                        return predictor.predict(change);
                    });
}

Answer least_burst(const Goal& goal, const Predictor& predictor, Change change, Duration quota) {
    std::vector<std::int64_t> values = round_values(0, quota / 1us, 1000);
    values.back() = quota / 1us;
    return least_of(Lever::burst, values, goal, [&](std::int64_t microseconds) {
        change.burst = microseconds * 1us;
        return predictor.predict(change);
    });
}

// Fewer threads stall less and queue more, so each count is tried, and the least delay is taken.
Answer best_threads(const Goal& goal, const Predictor& predictor, Change change) {
    const auto delay = [](const Answer& answer) {
        return answer.prediction.group().service.value_or(Service()).delay.at(99);
    };
    std::optional<Answer> best;
    for (std::uint32_t threads = predictor.demand().at_once; threads > 0;
         threads -= std::max(1U, threads / 4)) {
        change.threads = threads;
        Answer answer{Lever::threads, false, predictor.predict(change)};
        answer.met = goal(answer.prediction);
        if (!best || (answer.met != best->met ? answer.met : delay(answer) < delay(*best)))
            best = std::move(answer);
    }
    return std::move(best).value_or(Answer());
}

} // namespace

std::vector<Answer> answers_for(const Goal& goal, const Predictor& predictor, const Change& base) {
    std::vector<Answer> answers;
    if (!base.millicores)
        answers.push_back(least_limit(goal, predictor, base));
    if (!base.millicores && !predictor.demand().limit().quota)
        return answers;
    if (const std::optional<Duration> quota = predictor.limit_after(base).quota;
        quota && !base.burst)
        answers.push_back(least_burst(goal, predictor, base, *quota));
    if (!base.threads && predictor.demand().at_once > 1)
        answers.push_back(best_threads(goal, predictor, base));
    return answers;
}

} // namespace ts
