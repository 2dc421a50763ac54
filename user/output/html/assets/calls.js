// Counts the samples of a time range, and lays out the boxes of the flame graph.
import { indexAfter } from "./series.js";

/** @typedef {import("./series.js").Calls} Calls */
/** @typedef {{stalled: Float64Array, calm: Float64Array, periods: number[]}} CallCounts */

// With fewer samples on one side, the two kinds of period cannot be compared.
const MIN_SAMPLES_TO_COMPARE = 30;
const MIN_PERIODS_TO_COMPARE = 4;
const MIN_STANDARD_ERRORS = 2.5;
const MIN_BOX_WIDTH = 3;

/**
 * Returns the samples of each box, with those of the functions that it called.
 * @param {Calls} calls
 * @param {Span} [span] Without it, this counts the whole trace.
 * @returns {CallCounts}
 */
export function countCalls({ boxes, samples, profile }, span) {
    const stalled = Float64Array.from(boxes, (box) => (span ? 0 : box.stalled));
    const calm = Float64Array.from(boxes, (box) => (span ? 0 : box.calm));
    if (span)
        for (const one of samples.slice(indexAfter(samples, span[0]), indexAfter(samples, span[1])))
            (one.stalled ? stalled : calm)[one.box]++;
    for (let box = boxes.length - 1; box > 0; box--) {
        stalled[boxes[box].caller] += stalled[box];
        calm[boxes[box].caller] += calm[box];
    }
    const periodsOf = (/** @type {number} */ count, /** @type {number} */ perPeriod) =>
        count / Math.max(perPeriod / (span ? profile.thinning : 1), 1);
    const perPeriod = profile.samplesPerPeriod;
    return {
        stalled,
        calm,
        periods: [periodsOf(stalled[0], perPeriod.stalled), periodsOf(calm[0], perPeriod.calm)],
    };
}

/**
 * @param {CallCounts} counts
 * @param {During} during
 * @param {number} box
 */
export function samplesIn({ stalled, calm }, during, box) {
    return (during === "calm" ? 0 : stalled[box]) + (during === "stalled" ? 0 : calm[box]);
}

/** @param {CallCounts} counts */
export function canCompare({ stalled, calm, periods }) {
    return (
        Math.min(stalled[0], calm[0]) >= MIN_SAMPLES_TO_COMPARE &&
        Math.min(...periods) >= MIN_PERIODS_TO_COMPARE
    );
}

/**
 * Says whether a box had a larger share of the stalled periods than of the calm ones.
 * @param {CallCounts} counts
 * @param {number} box
 */
export function differenceOf(counts, box) {
    if (!canCompare(counts)) return "same";
    const { stalled, calm, periods } = counts;
    const [share, calmShare] = [stalled[box] / stalled[0], calm[box] / calm[0]];
    // After this transformation, the error of a share depends only on the number of periods.
    const angle = 2 * (Math.asin(Math.sqrt(share)) - Math.asin(Math.sqrt(calmShare)));
    if (Math.abs(angle) < MIN_STANDARD_ERRORS * Math.sqrt(1 / periods[0] + 1 / periods[1]))
        return "same";
    if (share > calmShare) return share >= 2 * calmShare ? "much-more" : "more";
    return calmShare >= 2 * share ? "much-less" : "less";
}

/**
 * Returns the functions that each box called, in the order of their names.
 * @param {Calls} calls
 */
export function calleesOf({ boxes }) {
    /** @type {number[][]} */
    const callees = boxes.map(() => []);
    boxes.forEach(({ caller }, box) => box > 0 && callees[caller].push(box));
    for (const list of callees) list.sort((a, b) => (boxes[a].name < boxes[b].name ? -1 : 1));
    return callees;
}

/**
 * Returns the boxes that are wide enough to be seen. `top` and its callers fill the width.
 * @param {Calls} calls
 * @param {number[][]} callees
 * @param {(box: number) => number} samplesOf
 * @param {number} top
 * @param {number} width
 */
export function layOutCalls({ boxes }, callees, samplesOf, top, width) {
    const callers = [];
    for (let box = top; box > 0; box = boxes[box].caller) callers.unshift(boxes[box].caller);
    const placed = callers.map((box, row) => ({ box, row, x: 0, width }));
    const scale = width / samplesOf(top);
    const place = (/** @type {number} */ box, /** @type {number} */ row, x = 0) => {
        if (!(samplesOf(box) * scale >= MIN_BOX_WIDTH)) return;
        placed.push({ box, row, x, width: samplesOf(box) * scale });
        for (const callee of callees[box]) {
            place(callee, row + 1, x);
            x += samplesOf(callee) * scale;
        }
    };
    place(top, callers.length);
    return placed;
}

/** @typedef {ReturnType<typeof layOutCalls>[number]} PlacedBox */

/**
 * Finds the boxes whose name, file or kind of work has the text, and counts each of their samples once.
 * @param {Calls} calls
 * @param {(box: number) => number} samplesOf
 * @param {string} text
 */
export function searchCalls({ boxes }, samplesOf, text) {
    const wanted = text.trim().toLowerCase();
    const matches = boxes.map(
        ({ name, file, work }, box) =>
            box > 0 && wanted !== "" && `${name} ${file} ${work}`.toLowerCase().includes(wanted),
    );
    const isCounted = [false];
    let samples = 0;
    for (let box = 1; box < boxes.length; box++) {
        if (matches[box] && !isCounted[boxes[box].caller]) samples += samplesOf(box);
        isCounted[box] = matches[box] || isCounted[boxes[box].caller];
    }
    return { matches, samples };
}
