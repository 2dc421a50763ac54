// Draws a group's CPU usage. The chart of the whole trace and the timeline both use this.
import { data, svg } from "./dom.js";
import { MINUTE, formatDuration } from "./time.js";
import { lengthOf, maxOf, overlapping, totalsIn, totalsWithoutDetail } from "./series.js";

/** @param {Group} group */
function meanUsage({ tiles }) {
    return tiles.find((tile) => tile.label === "usage")?.value ?? 0;
}

/** @param {import("./series.js").Series} series */
export function highestUsage({ group, bins, limits }) {
    return Math.max(
        meanUsage(group),
        maxOf(bins, (bin) => bin.peak),
        maxOf(limits, (one) => one.millicores),
        10,
    );
}

/**
 * Returns the mean usage in each minute, which is what a dashboard shows.
 * @param {import("./series.js").Series} series
 * @param {number} most A dashboard also uses longer steps for a long time.
 */
export function dashboardAverages(series, most) {
    const { life, group } = series;
    const count = Math.round(Math.min(most, lengthOf(life) / Math.max(MINUTE, data.binWidth)));
    if (count <= 1) return [{ ...life, mean: meanUsage(group) }];
    const edge = (/** @type {number} */ index) => life.start + (index * lengthOf(life)) / count;
    return Array.from({ length: count }, (_, index) =>
        totalsIn(series, { start: edge(index), end: edge(index + 1) }),
    );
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
