// Says what is under the pointer in the timeline.
import { data, definitions } from "./dom.js";
import { formatDuration, formatMoment, formatShare } from "./time.js";
import { intervalAt, lengthOf, overlapping, shareCovered, totalsIn } from "./series.js";
import { episodeFacts, intervalNear, longestIn, stallFacts } from "./stalls.js";

/**
 * @param {import("./series.js").Series} series
 * @param {import("./scale.js").TimeScale} scale
 * @param {number} time
 */
function columnFacts(series, scale, time) {
    const column = intervalAt(scale.columns(data.binWidth), time);
    if (!column) return undefined;
    const totals = totalsIn(series, column);
    const rows = [
        ["Time", `${formatDuration(lengthOf(column))} from ${formatMoment(column.start)}`],
        ["Usage", `${Math.round(totals.mean)}m, and ${totals.peak}m in the busiest period`],
        ["Pool", `ran out in ${formatShare(totals.exhaustedShare)} of the periods`],
    ];
    const longest = longestIn(series.stalls, column);
    if (longest && series.group.hasAllStalls) {
        const count = overlapping(series.stalls, column).length;
        const share = formatShare(shareCovered(series.stalls, column));
        rows.push(
            ["Stalls", `${count}, for ${share} of the time`],
            ["Longest stall", formatDuration(lengthOf(longest))],
        );
    }
    if (totals.slowest > 0) rows.push(["Slowest request", formatDuration(totals.slowest)]);
    return definitions(rows);
}

/**
 * @param {import("./series.js").Series} series
 * @param {number} time
 */
function momentFacts(series, time) {
    const rows = [["Time", formatMoment(time)]];
    const [period, pool, runnable] = [
        intervalAt(series.periods, time),
        intervalAt(series.pool, time),
        intervalAt(series.runnable, time),
    ];
    if (period) rows.push(["Used in this period", `${formatDuration(period.used)} of CPU time`]);
    if (pool) rows.push(["Quota left", formatDuration(pool.value)]);
    if (runnable) rows.push(["Runnable threads", `${runnable.value}`]);
    return definitions(rows);
}

/**
 * @param {import("./series.js").Series} series
 * @param {import("./scale.js").TimeScale} scale
 * @param {number} time
 * @param {string | undefined} lane
 */
export function factsAt(series, scale, time, lane) {
    if (!scale.showsSingle(series.period)) return columnFacts(series, scale, time);
    const episode = lane === "episodes" && intervalNear(series.episodes, scale, time);
    if (episode) return episodeFacts(series.group, episode);
    const stall = intervalNear(series.stalls, scale, time);
    return stall ? stallFacts(series.group, stall) : momentFacts(series, time);
}
