// Draws a group's CPU usage. The chart of the whole trace and the timeline both use this.
import { data, svg } from "./dom.js";
import { MINUTE, formatDuration } from "./time.js";
import { lengthOf, maxOf, overlapping, totalsIn, totalsWithoutDetail } from "./series.js";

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
 * Close up, each bar is a period. From afar, each column has its average and its busiest period.
 * @param {import("./series.js").Series} series
 * @param {import("./scale.js").TimeScale} scale
 * @param {{base: number, height: number}} place
 * @returns {{shapes: Element, marks: [string, string][]}}
 */
export function usageBars(series, scale, { base, height }) {
    const perMillicore = height / highestUsage(series);
    const shapes = svg("g");
    /** @type {[string, string][]} */
    const marks = [];
    /**
     * @template {Interval} T
     * @param {string} mark
     * @param {string} meaning
     * @param {T[]} list
     * @param {(one: T) => number} millicores
     */
    const add = (mark, meaning, list, millicores) => {
        if (list.length === 0) return;
        shapes.append(
            scale.bars(mark, list, {
                base,
                height: (one) => millicores(one) * perMillicore,
                gap: 1,
            }),
        );
        marks.push([mark, meaning]);
    };
    /**
     * @param {string} meaning
     * @param {import("./series.js").Totals[]} totals
     * @param {"mean" | "peak"} figure
     */
    const addPale = (meaning, totals, figure) => {
        const calm = totals.filter((one) => one.stalledShare === 0);
        const stalled = totals.filter((one) => one.stalledShare > 0);
        add("use rough", meaning, calm, (one) => one[figure]);
        add("stall rough", `${meaning}, with a stall`, stalled, (one) => one[figure]);
    };

    if (scale.showsSingle(series.period)) {
        const periods = series.periods
            .filter((one) => scale.shows(one))
            .map((one) => ({ ...one, mean: (1000 * one.used) / lengthOf(one) }));
        add(
            "use",
            "a period",
            periods.filter((one) => !one.stalled),
            (one) => one.mean,
        );
        add(
            "stall",
            "a period with a stall",
            periods.filter((one) => one.stalled),
            (one) => one.mean,
        );
        // A group has periods only while it has a limit.
        const unlimited = overlapping(series.bins, scale)
            .filter((bin) => bin.periods === 0 && overlapping(series.limits, bin).length === 0)
            .map((bin) => totalsIn(series, bin));
        const totals = [...totalsWithoutDetail(series, scale), ...unlimited];
        addPale(`the average of ${formatDuration(data.binWidth)}`, totals, "mean");
    } else {
        const totals = scale.columns(data.binWidth).map((column) => totalsIn(series, column));
        const each = formatDuration(maxOf(totals, lengthOf));
        addPale(`the busiest period in ${each}`, totals, "peak");
        add("use", `the average of ${each}`, totals, (one) => one.mean);
    }
    shapes.append(
        scale.line("limit-line", series.limits, (one) => base - one.millicores * perMillicore),
    );
    if (series.limits.length > 0) marks.push(["limit-line", "the limit"]);
    return { shapes, marks };
}
