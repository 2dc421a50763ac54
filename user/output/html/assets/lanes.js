// Draws one time range of a group: its requests, stalls, usage, pool, runnable threads and each CPU.
import { data, svg } from "./dom.js";
import { maxOf } from "./series.js";
import { LEFT, formatDuration, sideLabel } from "./axes.js";

const GAP = 10;

/**
 * Turns values into bars. Each value lasts until the next one, or until the kept events end.
 * @param {number[][]} levels
 * @param {number[][]} dropped
 * @param {(value: number) => number} height
 */
function stepBars(levels, dropped, height) {
    let gap = 0;
    return levels.map(([time, value], index) => {
        while (gap < dropped.length && dropped[gap][0] < time) gap++;
        const end = Math.min(
            levels[index + 1]?.[0] ?? data.duration,
            dropped[gap]?.[0] ?? Infinity,
        );
        return [time, end, height(value)];
    });
}

/**
 * Returns the bins for the time ranges whose single events were dropped.
 * @param {import("./series.js").Series} series
 */
function binsWithoutDetail({ bins, dropped }) {
    const first = bins[0]?.start ?? 0;
    return dropped.flatMap(([start, end]) =>
        bins
            .slice(
                Math.max(0, Math.floor((start - first) / data.binWidth)),
                Math.ceil((end - first) / data.binWidth),
            )
            .map((bin) => ({
                ...bin,
                start: Math.max(bin.start, start),
                end: Math.min(bin.end, end),
            })),
    );
}

/**
 * @param {Group} group
 * @param {import("./series.js").Series} series
 * @param {import("./axes.js").TimeScale} scale
 */
export function drawLanes(group, series, scale) {
    const { dropped, limits } = series;
    const rough = binsWithoutDetail(series);
    const lanes = svg("g");
    let y = 22;
    /**
     * @param {string} name
     * @param {string} full the value that the full height stands for
     * @param {number} height
     * @param {(base: number, height: number) => Element[]} draw
     */
    const lane = (name, full, height, draw) => {
        const back = svg("rect", { class: "lane", x: LEFT, y, width: scale.right - LEFT, height });
        const middle = y + height / 2;
        const labels = full
            ? [sideLabel(name, middle - 7, "strong"), sideLabel(full, middle + 8)]
            : [sideLabel(name, middle, "strong")];
        lanes.append(svg("g", { "data-lane": name }, back, ...labels, ...draw(y + height, height)));
        y += height + (height > 20 ? GAP : 3);
    };
    const intervals = (/** @type {number[][]} */ list, /** @type {number} */ height) =>
        list.map(([start, length]) => [start, start + length, height]);
    const missing = (/** @type {number} */ base, /** @type {number} */ height) =>
        scale.bars(
            "missing",
            base,
            dropped.map(([start, end]) => [start, end, height]),
        );

    // Each request is a line from its start to its end, at the height of its latency.
    const slowest = Math.max(
        maxOf(series.bins, (bin) => bin.slowest),
        1,
    );
    if (group.hasLatency)
        lane("requests", `to ${formatDuration(slowest)}`, 80, (base, height) => [
            scale.bars(
                "use rough",
                base,
                rough.map((bin) => [bin.start, bin.end, (height * bin.slowest) / slowest]),
            ),
            ...[0, 1].map((kind) =>
                scale.line(
                    kind ? "met-line" : "request-line",
                    series.requests
                        .filter(([, , met]) => met === kind)
                        .map(([start, length]) => [
                            start,
                            start + length,
                            base - 1 - ((height - 2) * length) / slowest,
                        ]),
                ),
            ),
        ]);

    lane("stalls", "", 26, (base, height) => [
        scale.bars(
            "stall rough",
            base,
            rough.map((bin) => [bin.start, bin.end, (height * bin.stalled) / 1000]),
        ),
        scale.bars(
            "stall",
            base,
            group.worst.map((one) => [one.start, one.end, height]),
        ),
        scale.bars("stall", base, intervals(series.stalls, height)),
        scale.bars("freeze", base, intervals(series.freezes, height / 2.5)),
    ]);

    const peak = Math.max(
        maxOf(series.bins, (bin) => bin.peak),
        maxOf(limits, (one) => one.millicores),
        1,
    );
    lane("usage", `to ${Math.round(peak)}m`, 64, (base, height) => {
        const periods = (/** @type {boolean} */ stalled) =>
            series.periods
                .filter(([, , , kind]) => kind > 0 === stalled)
                .map(([start, length, used]) => [
                    start,
                    start + length,
                    (height * 1000 * used) / length / peak,
                ]);
        const unlimited = limits.filter((one) => one.quota === 0);
        const read = series.bins.filter((bin) =>
            unlimited.some((one) => one.start < bin.end && bin.start < one.end),
        );
        const quotas = limits.filter((one) => one.quota > 0);
        return [
            ...[false, true].map((stalled) =>
                scale.bars(
                    stalled ? "stall rough" : "use rough",
                    base,
                    [...rough, ...read]
                        .filter((bin) => bin.stalled > 0 === stalled)
                        .map((bin) => [bin.start, bin.end, (height * bin.peak) / peak]),
                ),
            ),
            scale.bars("use", base, periods(false), 1),
            scale.bars("stall", base, periods(true), 1),
            scale.line(
                "limit-line",
                quotas.map((one) => [one.start, one.end, base - (height * one.millicores) / peak]),
            ),
        ];
    });

    const maxPool = Math.max(
        maxOf(series.pool, (one) => one[1]),
        maxOf(limits, (one) => one.quota),
    );
    if (maxPool > 0)
        lane("pool", `to ${formatDuration(maxPool)}`, 54, (base, height) => [
            missing(base, height),
            scale.bars(
                "pool",
                base,
                stepBars(series.pool, dropped, (pool) => (height * pool) / maxPool),
            ),
        ]);

    const maxRunnable = Math.max(
        maxOf(series.bins, (bin) => bin.runnable),
        1,
    );
    lane("runnable", `to ${maxRunnable}`, 40, (base, height) => [
        scale.bars(
            "threads rough",
            base,
            rough.map((bin) => [bin.start, bin.end, (height * bin.runnable) / maxRunnable]),
        ),
        scale.bars(
            "threads",
            base,
            stepBars(series.runnable, dropped, (count) => (height * count) / maxRunnable),
        ),
    ]);

    const shown = (/** @type {number} */ time) => time >= scale.start && time <= scale.end;
    const grants = series.grants.filter(([time]) => shown(time));
    // When zoomed out, the grants would only hide the throttles.
    const showGrants = grants.length < series.cpus.length * (scale.right / 4);
    const throttles = series.throttles.filter(
        ([start, length]) => start < scale.end && start + length > scale.start,
    );
    const busy = new Set([...grants.map((one) => one[1]), ...throttles.map((one) => one[2])]);
    for (const cpu of series.cpus.filter((one) => busy.has(one))) {
        const marks = (/** @type {boolean} */ returned, /** @type {number} */ height) =>
            (showGrants ? grants : [])
                .filter(([, grantCpu, kind]) => grantCpu === cpu && (kind === 2) === returned)
                .map(([time]) => [time, time, height]);
        lane(`CPU ${cpu}`, "", 16, (base, height) => [
            missing(base, height),
            scale.bars(
                "stall",
                base,
                intervals(
                    throttles.filter((one) => one[2] === cpu),
                    height,
                ),
            ),
            scale.bars("grant", base, marks(false, height)),
            scale.bars("return", base, marks(true, height / 3)),
        ]);
    }
    const picture = svg("svg", { width: scale.right + 12, height: y, "aria-hidden": "true" });
    picture.append(lanes, scale.axis(18, y, 12));
    return picture;
}
