// One span of a group's time: its stalls, use, pool and runnable threads, and a lane for each CPU.
import { data, svg } from "./dom.js";
import { most } from "./series.js";
import { LEFT, showLength, sideLabel } from "./axes.js";

const GAP = 10;

/**
 * Each value holds until the next, or until the detail ends.
 * @param {number[][]} levels
 * @param {number[][]} dropped
 * @param {(value: number) => number} height
 */
function held(levels, dropped, height) {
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
 * The bins, cut to the parts that have no detail.
 * @param {import("./series.js").Series} series
 */
function coarse({ bins, dropped }) {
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
    const rough = coarse(series);
    const lanes = svg("g");
    let y = 22;
    /**
     * @param {string} name
     * @param {string} full what its whole height stands for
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
    const stretches = (/** @type {number[][]} */ list, /** @type {number} */ height) =>
        list.map(([start, length]) => [start, start + length, height]);
    const missing = (/** @type {number} */ base, /** @type {number} */ height) =>
        scale.bars(
            "missing",
            base,
            dropped.map(([start, end]) => [start, end, height]),
        );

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
        scale.bars("stall", base, stretches(series.stalls, height)),
        scale.bars("stop", base, stretches(series.stops, height / 2.5)),
    ]);

    const peak = Math.max(
        most(series.bins, (bin) => bin.peak),
        most(limits, (one) => one.millicores),
        1,
    );
    lane("use", `to ${Math.round(peak)}m`, 64, (base, height) => {
        const periods = (/** @type {boolean} */ stalled) =>
            series.periods
                .filter(([, , , kind]) => kind > 0 === stalled)
                .map(([start, length, used]) => [
                    start,
                    start + length,
                    (height * 1000 * used) / length / peak,
                ]);
        const free = limits.filter((one) => one.quota === 0);
        const read = series.bins.filter((bin) =>
            free.some((one) => one.start < bin.end && bin.start < one.end),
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

    const fullest = Math.max(
        most(series.pool, (one) => one[1]),
        most(limits, (one) => one.quota),
    );
    if (fullest > 0)
        lane("pool", `to ${showLength(fullest)}`, 54, (base, height) => [
            missing(base, height),
            scale.bars(
                "pool",
                base,
                held(series.pool, dropped, (pool) => (height * pool) / fullest),
            ),
        ]);

    const crowd = Math.max(
        most(series.bins, (bin) => bin.runnable),
        1,
    );
    lane("runnable", `to ${crowd}`, 40, (base, height) => [
        scale.bars(
            "threads rough",
            base,
            rough.map((bin) => [bin.start, bin.end, (height * bin.runnable) / crowd]),
        ),
        scale.bars(
            "threads",
            base,
            held(series.runnable, dropped, (count) => (height * count) / crowd),
        ),
    ]);

    const shown = (/** @type {number} */ time) => time >= scale.start && time <= scale.end;
    const grants = series.grants.filter(([time]) => shown(time));
    // From far off, grants would only hide the throttles.
    const near = grants.length < series.cpus.length * (scale.right / 4);
    const throttles = series.throttles.filter(
        ([start, length]) => start < scale.end && start + length > scale.start,
    );
    const busy = new Set([...grants.map((one) => one[1]), ...throttles.map((one) => one[2])]);
    for (const cpu of series.cpus.filter((one) => busy.has(one))) {
        const marks = (/** @type {boolean} */ returned, /** @type {number} */ height) =>
            (near ? grants : [])
                .filter(([, its, kind]) => its === cpu && (kind === 2) === returned)
                .map(([time]) => [time, time, height]);
        lane(`CPU ${cpu}`, "", 16, (base, height) => [
            missing(base, height),
            scale.bars(
                "stall",
                base,
                stretches(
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
