// Draws one time range of a group. Close up, the lanes have single events. From afar these would
// run together, so each lane then has totals in columns.
import { data, html, legendEntries, svg } from "./dom.js";
import { formatDuration, formatShare } from "./time.js";
import {
    intervalAt,
    lengthOf,
    maxOf,
    overlapping,
    shareCovered,
    sumOf,
    totalsIn,
    totalsWithoutDetail,
} from "./series.js";
import { LEFT, sideLabel } from "./scale.js";
import { picture } from "./frame.js";
import { highestUsage, usageBars } from "./usage.js";

/**
 * @typedef {object} Lane
 * @property {string} name
 * @property {string} [about] A lane without this has its name at the side.
 * @property {[string, string][]} [marks]
 * @property {string} [top] This is the value that the full height stands for.
 * @property {number} height
 * @property {Element[]} shapes
 */

/**
 * @typedef {object} Scene
 * @property {import("./series.js").Series} series
 * @property {import("./scale.js").TimeScale} scale
 * @property {boolean} isClose
 * @property {import("./series.js").Totals[]} totals They cover the times with no single events.
 * @property {string} each This is the length of one of the totals.
 */

/**
 * @param {Scene} scene
 * @param {string} mark
 * @param {number} base
 * @param {(one: import("./series.js").Totals) => number} share
 */
function totalBars({ scale, totals, isClose }, mark, base, share) {
    return scale.bars(isClose ? `${mark} rough` : mark, totals, {
        base,
        gap: 1,
        height: (one) => base * share(one),
    });
}

/**
 * @param {Scene} scene
 * @param {string} mark
 * @param {Interval[]} list
 * @param {number} base
 */
function blocks({ scale }, mark, list, base, height = base) {
    return scale.bars(mark, list, { base, height: () => height, gap: 1 });
}

/**
 * @param {Scene} scene
 * @returns {Lane}
 */
function requestLane(scene) {
    const { series, scale, isClose, totals, each } = scene;
    const height = 70;
    const slowest = Math.max(
        maxOf(series.bins, (bin) => bin.slowest),
        1,
    );
    const lines = (/** @type {string} */ mark, /** @type {number} */ met) =>
        scale.line(
            mark,
            isClose ? series.requests.filter((one) => one.met === met) : [],
            (one) => height - 1 - ((height - 2) * lengthOf(one)) / slowest,
        );
    /** @type {[string, string][]} */
    const marks = [];
    if (isClose)
        marks.push(["met-line", "met a stall or its backlog"], ["request-line", "did not"]);
    if (isClose && totals.length > 0) marks.push(["threads rough", `the slowest of each ${each}`]);
    return {
        name: "requests",
        about: isClose
            ? "each is drawn at the height of its latency"
            : `the latency of the slowest in each ${each}`,
        marks,
        top: formatDuration(slowest),
        height,
        shapes: [
            totalBars(scene, "threads", height, (one) => one.slowest / slowest),
            lines("request-line", 0),
            lines("met-line", 1),
        ],
    };
}

/**
 * @param {Scene} scene
 * @returns {Lane}
 */
function episodeLane(scene) {
    const { series, scale, isClose } = scene;
    const height = 12;
    const lane = { name: "episodes", height };
    if (isClose || !series.group.hasAllStalls)
        return {
            ...lane,
            about: "stalls in a row, until the backlog of work has cleared",
            shapes: [blocks(scene, "episode", overlapping(series.episodes, scale), height)],
        };
    const share = (/** @type {Interval} */ one) => height * shareCovered(series.episodes, one);
    const columns = scale.columns(series.period);
    return {
        ...lane,
        about: "the share of the time with a stall or the backlog after one",
        shapes: [scale.bars("episode", columns, { base: height, height: share, gap: 1 })],
    };
}

/**
 * @param {Scene} scene
 * @returns {Lane}
 */
function stallLane(scene) {
    const { series, scale, isClose } = scene;
    const height = 44;
    if (isClose) {
        const stalls = overlapping(series.stalls, scale);
        // Where the single freezes were dropped, a stall's frozen time is drawn at its end.
        const frozen = stalls
            .filter((one) => intervalAt(series.dropped, one.start))
            .map((one) => ({ start: one.end - one.frozen, end: one.end }))
            .filter((one) => lengthOf(one) > 0);
        return {
            name: "stalls",
            about: "the limit keeps a runnable thread off the CPU",
            marks: [["freeze", "frozen: no thread runs"]],
            height,
            shapes: [
                ...(series.group.hasAllStalls
                    ? []
                    : [totalBars(scene, "stall", height, (one) => one.stalledShare)]),
                blocks(scene, "stall", stalls, height),
                blocks(scene, "freeze", series.freezes, height, height / 4),
                blocks(scene, "freeze rough", frozen, height, height / 4),
            ],
        };
    }
    const columns = series.group.hasAllStalls
        ? scale
              .columns(series.period)
              .map((one) => ({ ...one, stalledShare: shareCovered(series.stalls, one) }))
        : scene.totals;
    const highest =
        Math.min(1, Math.ceil(10 * maxOf(columns, (one) => one.stalledShare)) / 10) || 1;
    return {
        name: "stalls",
        about: `the share of each ${formatDuration(maxOf(columns, lengthOf))} that was stalled`,
        top: formatShare(highest),
        height,
        shapes: [
            scale.bars("stall", columns, {
                base: height,
                height: (one) => (height * one.stalledShare) / highest,
                gap: 1,
            }),
        ],
    };
}

/**
 * @param {Scene} scene
 * @returns {Lane}
 */
function usageLane({ series, scale }) {
    const height = 60;
    const { shapes, marks } = usageBars(series, scale, { base: height, height: height - 1 });
    const top = `${Math.round(highestUsage(series))}m`;
    return { name: "usage", about: "", marks, top, height, shapes: [shapes] };
}

/**
 * @param {Scene} scene
 * @returns {Lane}
 */
function poolLane(scene) {
    const { series, scale, isClose } = scene;
    const height = 50;
    if (!isClose) {
        const bins = overlapping(series.bins, scale);
        const periods = sumOf(bins, (bin) => bin.periods);
        const share = formatShare(sumOf(bins, (bin) => bin.exhausted) / Math.max(periods, 1));
        return {
            name: "pool",
            about: `the share of periods in which the pool of quota ran out, which is ${share} in this range`,
            top: "100%",
            height,
            shapes: [totalBars(scene, "exhausted", height, (one) => one.exhaustedShare)],
        };
    }
    const full = Math.max(
        maxOf(series.pool, (one) => one.value),
        maxOf(series.limits, (one) => one.quota),
    );
    return {
        name: "pool",
        about: "the quota that is left in the period",
        marks: scene.totals.length > 0 ? [["missing", "detail not kept"]] : [],
        top: formatDuration(full),
        height,
        shapes: [
            blocks(scene, "missing", series.dropped, height),
            scale.bars("pool", series.pool, {
                base: height,
                height: (one) => (height * one.value) / full,
            }),
        ],
    };
}

/**
 * @param {Scene} scene
 * @returns {Lane}
 */
function runnableLane(scene) {
    const { series, scale, isClose, each } = scene;
    const height = 36;
    const most = Math.max(
        maxOf(series.bins, (bin) => bin.runnable),
        1,
    );
    return {
        name: "runnable",
        about: isClose
            ? "threads that run or are ready to run. Outside a stall, this is only the last sample."
            : `the most threads that ran or were ready to run in each ${each}`,
        top: `${most}`,
        height,
        shapes: [
            totalBars(scene, "threads", height, (one) => one.runnable / most),
            scale.bars("threads", isClose ? series.runnable : [], {
                base: height,
                height: (one) => (height * one.value) / most,
            }),
        ],
    };
}

/**
 * @param {Scene} scene
 * @returns {Lane[]}
 */
function cpuLanes(scene) {
    const { series, scale } = scene;
    const height = 14;
    const grants = series.grants.filter((one) => scale.shows(one));
    const throttles = series.throttles.filter((one) => scale.shows(one));
    const cpus = [...new Set([...grants, ...throttles].map((one) => one.cpu))];
    if (cpus.length === 0) return [];
    const lanes = cpus
        .sort((one, other) => one - other)
        .map((cpu) => {
            const taken = (/** @type {number} */ returned) =>
                grants.filter((one) => one.cpu === cpu && one.returned === returned);
            const throttled = throttles.filter((one) => one.cpu === cpu);
            const shapes = [
                blocks(scene, "missing", series.dropped, height),
                blocks(scene, "stall", throttled, height),
                blocks(scene, "grant", taken(0), height),
                blocks(scene, "return", taken(1), height, height / 3),
            ];
            return { name: `CPU ${cpu}`, height, shapes };
        });
    /** @type {[string, string][]} */
    const marks = [
        ["stall", "throttled"],
        ["grant tall", "took a slice of quota from the pool"],
        ["return low", "gave quota back"],
    ];
    return [{ name: "CPUs", about: "", marks, height: 0, shapes: [] }, ...lanes];
}

/**
 * @param {Lane} lane
 * @param {import("./scale.js").TimeScale} scale
 * @param {Interval | undefined} chosen
 */
function laneElement({ name, about, marks = [], top, height, shapes }, scale, chosen) {
    const title = html("span", {}, html("b", {}, name), about ? `: ${about}` : "");
    const caption = html("p", { class: "legend" }, title, ...legendEntries(marks));
    if (height === 0) return caption;
    const [left, right] = chosen ? [scale.x(chosen.start), scale.x(chosen.end)] : [];
    const drawing = picture(
        scale.width,
        height,
        svg("rect", { class: "lane", x: LEFT, width: scale.right - LEFT, height }),
        scale.grid(height),
        ...shapes,
        about === undefined ? sideLabel(name, height / 2) : top ? sideLabel(top, 5) : "",
        chosen && scale.shows(chosen)
            ? svg("path", { class: "chosen-line", d: `M${left} 0V${height}M${right} 0V${height}` })
            : "",
    );
    return html("div", { "data-lane": name }, about === undefined ? "" : caption, drawing);
}

/**
 * @param {import("./series.js").Series} series
 * @param {import("./scale.js").TimeScale} scale
 * @param {Interval | undefined} chosen
 */
export function drawLanes(series, scale, chosen) {
    const isClose = scale.showsSingle(series.period);
    const totals = isClose
        ? totalsWithoutDetail(series, scale)
        : scale.columns(data.binWidth).map((column) => totalsIn(series, column));
    const each = formatDuration(isClose ? data.binWidth : maxOf(totals, lengthOf));
    const scene = { series, scale, isClose, totals, each };
    const lanes = [
        ...(series.group.hasLatency ? [requestLane(scene)] : []),
        ...(series.episodes.length > 0 ? [episodeLane(scene)] : []),
        stallLane(scene),
        usageLane(scene),
        ...(series.limits.length > 0 ? [poolLane(scene)] : []),
        runnableLane(scene),
        ...(isClose ? cpuLanes(scene) : []),
    ];
    const axis = () => picture(scale.width, 18, scale.labels(13));
    return [axis(), ...lanes.map((lane) => laneElement(lane, scale, chosen)), axis()];
}
