// Draws a group's CPU usage. The chart of the whole trace and the timeline both use this.
import { data, svg } from "./dom.js";
import { MINUTE, formatDuration } from "./time.js";
import { intervalAt, lengthOf, maxOf, totalsIn, totalsWithoutDetail } from "./series.js";

/** @param {import("./series.js").Series} series */
export function highestUsage({ bins, limits }) {
    return Math.max(
        maxOf(bins, (bin) => bin.peak),
        maxOf(limits, (one) => one.millicores),
        10,
    );
}

/**
 * Returns the mean usage in each minute, which is what a dashboard shows.
 * @param {import("./series.js").Series} series
 */
export function dashboardAverages({ bins }) {
    const count = Math.max(1, Math.round(data.duration / Math.max(MINUTE, data.binWidth)));
    const length = data.duration / count;
    const sums = Array(count).fill(0);
    for (const bin of bins) {
        const first = Math.min(count - 1, Math.floor(bin.start / length));
        const late = first + 1 < count ? Math.max(0, bin.end - (first + 1) * length) : 0;
        sums[first] += bin.mean * (data.binWidth - late);
        if (late > 0) sums[first + 1] += bin.mean * late;
    }
    return sums.map((sum, index) => ({
        start: index * length,
        end: (index + 1) * length,
        mean: sum / length,
    }));
}

/**
 * @param {import("./series.js").Series} series
 * @param {import("./scale.js").TimeScale} scale
 * @param {{base: number, height: number}} place
 * @returns {{shapes: Element, marks: [string, string][]}}
 */
export function usageBars(series, scale, { base, height }) {
    const perMillicore = height / highestUsage(series);
    const isClose = scale.showsSingle(series.period);
    const periods = isClose ? series.periods.filter((one) => scale.shows(one)) : [];
    // A group has periods only while it has a limit.
    const unlimited = series.bins
        .filter((bin) => scale.shows(bin) && !intervalAt(series.limits, (bin.start + bin.end) / 2))
        .filter((bin) => bin.periods === 0);
    const totals = isClose
        ? [...totalsWithoutDetail(series, scale), ...unlimited.map((one) => totalsIn(series, one))]
        : scale.columns(data.binWidth).map((column) => totalsIn(series, column));

    const peaks = (/** @type {boolean} */ stalled) =>
        scale.bars(
            stalled ? "stall rough" : "use rough",
            totals.filter((one) => one.stalledShare > 0 === stalled),
            { base, height: (one) => one.peak * perMillicore, gap: 1 },
        );
    const singles = (/** @type {boolean} */ stalled) =>
        scale.bars(
            stalled ? "stall" : "use",
            periods.filter((one) => one.stalled > 0 === stalled),
            { base, height: (one) => ((1000 * one.used) / lengthOf(one)) * perMillicore, gap: 1 },
        );
    const shapes = svg(
        "g",
        {},
        peaks(false),
        peaks(true),
        scale.bars("use mean", totals, { base, height: (one) => one.mean * perMillicore, gap: 1 }),
        singles(false),
        singles(true),
        scale.line("limit-line", series.limits, (one) => base - one.millicores * perMillicore),
    );

    /** @type {[string, string][]} */
    const marks = [];
    if (periods.length > 0) marks.push(["use", "a period"], ["stall", "a period with a stall"]);
    if (totals.length > 0) {
        const each = formatDuration(isClose ? data.binWidth : maxOf(totals, lengthOf));
        marks.push(
            ["use mean", `the average of each ${each}`],
            ["use rough", "its busiest period"],
        );
        if (totals.some((one) => one.stalledShare > 0))
            marks.push(["stall rough", "the same, if it had a stall"]);
    }
    if (series.limits.length > 0) marks.push(["limit-line", "the limit"]);
    return { shapes, marks };
}
