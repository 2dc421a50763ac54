// Unpacks a group's numbers into lists that can be drawn. The C++ code packs them.
import { data } from "./dom.js";

/** @typedef {Record<string, number[] | undefined>} Columns */

/**
 * @param {Packed} packed
 * @returns {Promise<any>}
 */
function unpack(packed) {
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).json();
}

/**
 * Turns columns into a list of objects. An empty list has no columns.
 * @template {string} Name
 * @param {Columns} columns
 * @param {string} prefix
 * @param {Name[]} names
 */
function rowsOf(columns, prefix, names) {
    const lists = names.map((name) => columns[prefix + name] ?? []);
    return lists[0].map((_, index) => {
        const row = /** @type {Record<Name, number>} */ ({});
        names.forEach((name, column) => (row[name] = lists[column][index]));
        return row;
    });
}

/**
 * Returns a list of events. Each start is stored as the difference from the one before it.
 * @template {string} Name
 * @param {Columns} columns
 * @param {string} list
 * @param {Name[]} names
 */
function eventsOf(columns, list, names) {
    const lengths = columns[`${list}.length`];
    let start = 0;
    return rowsOf(columns, `${list}.`, ["start", ...names]).map((row, index) => {
        start += row.start;
        return { ...row, start, end: start + (lengths?.[index] ?? 0) };
    });
}

/**
 * Makes each value last until the next one, or until the kept events end.
 * @template {Interval} T
 * @param {T[]} list
 * @param {Interval[]} dropped
 */
function lastingUntilNext(list, dropped = []) {
    let gap = 0;
    list.forEach((one, index) => {
        while (gap < dropped.length && dropped[gap].start < one.start) gap++;
        const next = list[index + 1]?.start ?? data.duration;
        one.end = Math.min(next, dropped[gap]?.start ?? Infinity);
    });
    return list;
}

/**
 * @param {Columns} columns
 * @param {number} unit
 * @returns {Stall[]}
 */
function stallsOf(columns, unit) {
    let end = 0;
    return rowsOf(columns, "", [
        "end",
        "length",
        "notFrozen",
        "runnable",
        "cpus",
        "truncated",
        "requests",
        "slowest",
    ]).map((row) => {
        end += row.end * unit;
        return {
            start: end - row.length * unit,
            end,
            frozen: (row.length - row.notFrozen) * unit,
            runnable: row.runnable,
            cpus: row.cpus,
            isTruncated: row.truncated > 0,
            requests: row.requests,
            slowestRequest: row.slowest * unit,
        };
    });
}

/**
 * @param {Columns} columns
 * @param {number} unit
 * @param {Stall[]} stalls
 * @returns {Episode[]}
 */
function episodesOf(columns, unit, stalls) {
    let next = 0;
    const rows = rowsOf(columns, "episodes.", ["skipped", "stalls", "before", "after", "requests"]);
    return rows.map((row) => {
        const first = next + row.skipped;
        next = first + row.stalls;
        return {
            start: stalls[first].start - row.before * unit,
            end: stalls[next - 1].end + row.after * unit,
            stalls: row.stalls,
            stalled: sumOf(stalls.slice(first, next), lengthOf),
            requests: row.requests,
        };
    });
}

/**
 * A bin has the totals of a short time. It is kept even where the single events are not.
 * @param {Columns} columns
 * @param {number} firstBin
 */
function binsOf(columns, firstBin) {
    return rowsOf(columns, "bins.", [
        "mean",
        "peak",
        "stalled",
        "periods",
        "exhausted",
        "runnable",
        "slowest",
    ]).flatMap((row, index) => {
        const start = (firstBin + index) * data.binWidth;
        const end = Math.min(start + data.binWidth, data.duration);
        const used = (row.mean * (end - start)) / 1000;
        const stalled = (row.stalled * data.binWidth) / 1000;
        return start < end ? [{ ...row, start, end, used, stalled }] : [];
    });
}

/**
 * Box 0 is the root. Each other box is a function, as it was called from one place.
 * @param {Profile} profile
 */
async function callsOf(profile) {
    /** @type {[Columns, Rows]} */
    const [columns, names] = await Promise.all([unpack(profile.columns), unpack(profile.names)]);
    const running = rowsOf(columns, "running.", ["stalled", "calm"]);
    const boxes = rowsOf(columns, "boxes.", ["caller", "name"]).map((row, index) => ({
        caller: index + 1 - row.caller,
        name: names[row.name][0],
        file: names[row.name][1],
        label: names[row.name][2],
        work: names[row.name][3],
    }));
    const root = { caller: 0, name: "all", file: "", label: "all", work: "" };
    return {
        profile,
        boxes: [root, ...boxes].map((box, index) => ({ ...box, ...running[index] })),
        samples: eventsOf(columns, "samples", ["box", "stalled"]),
    };
}

/** @typedef {Awaited<ReturnType<typeof callsOf>>} Calls */

/** @param {Group} group */
export async function seriesOf(group) {
    /** @type {[Columns, Columns]} */
    const [columns, stallColumns] = await Promise.all([unpack(group.series), unpack(group.stalls)]);
    const dropped = eventsOf(columns, "dropped", []);
    const limits = lastingUntilNext(eventsOf(columns, "limits", ["quota", "period"]));
    const stalls = stallsOf(stallColumns, group.stallUnit);
    const start = Math.max(limits[0]?.start ?? 0, 0);
    const life = { start, end: Math.min(start + group.observed, data.duration) };
    return {
        group,
        life,
        period: limits.at(-1)?.period || 100e3,
        bins: binsOf(columns, group.firstBin),
        limits: limits
            .filter((one) => one.quota > 0)
            .map((one) => ({
                ...one,
                end: Math.min(one.end, Math.max(one.start, life.end)),
                millicores: (1000 * one.quota) / one.period,
            })),
        heat: eventsOf(columns, "heat", ["row", "stalls"]),
        stalls,
        episodes: group.hasAllStalls
            ? episodesOf(stallColumns, group.stallUnit, stalls)
            : [...group.worstEpisodes].sort((one, other) => one.start - other.start),
        // The lists below have no events in these ranges.
        dropped,
        periods: eventsOf(columns, "periods", ["used", "stalled"]),
        pool: lastingUntilNext(eventsOf(columns, "pool", ["value"]), dropped),
        runnable: lastingUntilNext(eventsOf(columns, "runnable", ["value"]), dropped),
        grants: eventsOf(columns, "grants", ["cpu", "returned"]),
        throttles: eventsOf(columns, "throttles", ["cpu"]),
        freezes: eventsOf(columns, "freezes", []),
        requests: eventsOf(columns, "requests", ["met"]),
        calls: group.profile && (await callsOf(group.profile)),
    };
}

/** @typedef {Awaited<ReturnType<typeof seriesOf>>} Series */

/** @param {Interval} interval */
export function lengthOf({ start, end }) {
    return end - start;
}

/**
 * @template T
 * @param {T[]} list
 * @param {(one: T) => number} value
 */
export function maxOf(list, value) {
    return list.reduce((high, one) => Math.max(high, value(one)), 0);
}

/**
 * @template T
 * @param {T[]} list
 * @param {(one: T) => number} value
 */
export function sumOf(list, value) {
    return list.reduce((sum, one) => sum + value(one), 0);
}

/**
 * Returns the index of the first interval that ends after the time.
 * @param {Interval[]} sorted They must not overlap.
 * @param {number} time
 */
export function indexAfter(sorted, time) {
    let [low, high] = [0, sorted.length];
    while (low < high) {
        const middle = (low + high) >> 1;
        if (sorted[middle].end > time) high = middle;
        else low = middle + 1;
    }
    return low;
}

/**
 * Returns the intervals that overlap a range.
 * @template {Interval} T
 * @param {T[]} sorted They must not overlap each other.
 * @param {Interval} range
 */
export function overlapping(sorted, { start, end }) {
    const last = indexAfter(sorted, end);
    return sorted.slice(indexAfter(sorted, start), sorted[last]?.start < end ? last + 1 : last);
}

/**
 * @template {Interval} T
 * @param {T[]} sorted They must not overlap.
 * @param {number} time
 * @returns {T | undefined}
 */
export function intervalAt(sorted, time) {
    const one = sorted[indexAfter(sorted, time)];
    return one?.start <= time ? one : undefined;
}

/**
 * Returns the share of a range that the intervals cover.
 * @param {Interval[]} sorted They must not overlap.
 * @param {Interval} range
 */
export function shareCovered(sorted, range) {
    const inside = (/** @type {Interval} */ one) =>
        Math.min(one.end, range.end) - Math.max(one.start, range.start);
    return sumOf(overlapping(sorted, range), inside) / lengthOf(range);
}

/**
 * Adds up the bins of a column.
 * @param {Series} series
 * @param {Interval} column
 */
export function totalsIn(series, column) {
    const bins = overlapping(series.bins, column);
    const periods = sumOf(bins, (bin) => bin.periods);
    const used = sumOf(bins, (bin) => bin.used * shareCovered([column], bin));
    const peak = maxOf(bins, (bin) => bin.peak);
    return {
        ...column,
        // The means were rounded up.
        mean: Math.min((1000 * used) / lengthOf(column), peak),
        peak,
        stalledShare: sumOf(bins, (bin) => bin.stalled) / lengthOf(column),
        exhaustedShare: periods > 0 ? sumOf(bins, (bin) => bin.exhausted) / periods : 0,
        runnable: maxOf(bins, (bin) => bin.runnable),
        slowest: maxOf(bins, (bin) => bin.slowest),
    };
}

/** @typedef {ReturnType<typeof totalsIn>} Totals */

/**
 * Returns the totals of the times in a range whose single events were dropped.
 * @param {Series} series
 * @param {Interval} range
 * @returns {Totals[]}
 */
export function totalsWithoutDetail(series, range) {
    return overlapping(series.dropped, range).flatMap((gap) =>
        overlapping(overlapping(series.bins, range), gap).map((bin) => ({
            ...totalsIn(series, bin),
            start: Math.max(bin.start, gap.start),
            end: Math.min(bin.end, gap.end),
        })),
    );
}
