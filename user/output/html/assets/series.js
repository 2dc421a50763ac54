// Unpacks a group's numbers into lists that can be drawn.
import { data } from "./dom.js";

/**
 * @param {Numbers} text
 * @param {number} size the count of numbers in each record
 * @param {number} origin is added to the first number of each record
 */
export function records(text, size, origin = 0) {
    const numbers = text ? text.split(" ").map(Number) : [];
    const all = [];
    for (let i = 0; i < numbers.length; i += size)
        all.push([numbers[i] + origin, ...numbers.slice(i + 1, i + size)]);
    return all;
}

/**
 * @template T
 * @param {T[]} list
 * @param {(one: T) => number} value
 */
export function maxOf(list, value) {
    return list.reduce((high, one) => Math.max(high, value(one)), 0);
}

/** @param {Group} group */
export function seriesOf(group) {
    const part = (/** @type {1 | 2 | 3 | 4 | 5 | 6 | 7 | 8} */ index, /** @type {number} */ size) =>
        group.segments.flatMap((segment) => records(segment[index], size, segment[0]));
    const grants = part(3, 3);
    const throttles = part(4, 3);
    const cpus = new Set([...grants.map((one) => one[1]), ...throttles.map((one) => one[2])]);
    return {
        bins: records(group.bins, 6).map(
            ([mean, peak, stalled, frozen, runnable, slowest], index) => {
                const start = (group.firstBin + index) * data.binWidth;
                const end = Math.min(start + data.binWidth, data.duration);
                return { start, end, mean, peak, stalled, frozen, runnable, slowest };
            },
        ),
        limits: records(group.limits, 3).map(([start, quota, period], index, all) => {
            const end = all[index + 1]?.[0] ?? data.duration;
            return {
                start,
                end,
                quota,
                period,
                millicores: period > 0 ? (1000 * quota) / period : 0,
            };
        }),
        dropped: records(group.dropped, 2),
        periods: part(1, 4),
        pool: part(2, 2),
        grants,
        throttles,
        stalls: part(5, 2),
        freezes: part(6, 2),
        runnable: part(7, 2),
        requests: part(8, 3),
        cpus: [...cpus].sort((a, b) => a - b),
    };
}

/** @typedef {ReturnType<typeof seriesOf>} Series */
