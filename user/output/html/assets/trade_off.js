// Draws what other limits would do: the time stalled, and the time that work would take.
import { capitalized, html, legend, note, section, svg, table, withSide } from "./dom.js";
import { formatDuration, formatShare } from "./time.js";
import { maxOf } from "./series.js";
import { LEFT, RIGHT, roundUp, sideLabel } from "./scale.js";
import { chartFrame, picture } from "./frame.js";
import { onHover } from "./pointer.js";

const CURVE_TOP = 34;
const CURVE_BASE = 190;

/**
 * Equal steps multiply the limit by the same factor, since the curve bends most at low limits.
 * @param {TradeOff} tradeOff
 * @param {number} width
 */
function limitScale({ curves, today }, width) {
    const limits = curves[0].points.map((point) => point.millicores).concat(today ?? []);
    const [low, high] = [Math.min(...limits), Math.max(...limits)];
    return (/** @type {number} */ millicores) =>
        LEFT + 8 + ((width - RIGHT - LEFT - 8) * Math.log(millicores / low)) / Math.log(high / low);
}

/**
 * Under a limit that is too low the queue grows without end, which would flatten all the rest.
 * @param {Curve} curve
 * @param {number | undefined} today
 */
function highestDrawn({ points, measured = 0 }, today) {
    const highest = maxOf(points, (point) => point.high);
    const fromToday = points.filter((point) => point.millicores >= (today ?? 0));
    const room = 2 * maxOf(fromToday, (point) => point.high);
    return Math.max(Math.min(highest, room || highest), measured);
}

/**
 * @param {TradeOff} tradeOff
 * @param {(millicores: number) => number} x
 * @param {number} width
 */
function limitMarks({ curves, today, recommended }, x, width) {
    const marks = [];
    /** @type {[string, number | undefined][]} */
    const named = [
        ["today", today],
        ["recommended", recommended],
    ];
    for (const [row, [name, millicores]] of named.entries()) {
        if (millicores === undefined) continue;
        const [at, y] = [x(millicores), 12 + 14 * row];
        const side =
            at > width - 140 ? { dx: -4, "text-anchor": "end" } : { dx: 4, "text-anchor": "start" };
        marks.push(
            svg("path", { class: `${name}-line`, d: `M${at} ${y - 10}V${CURVE_BASE}` }),
            svg("text", { class: "tag", x: at, y, ...side }, `${name} ${Math.round(millicores)}m`),
        );
    }
    let last = -Infinity;
    for (const { millicores } of curves[0].points) {
        if (x(millicores) - last < 48) continue;
        last = x(millicores);
        const place = { x: last, y: CURVE_BASE + 16, "text-anchor": "middle" };
        marks.push(svg("text", place, `${millicores}m`));
    }
    return marks;
}

/**
 * @param {TradeOff} tradeOff
 * @param {Curve} curve
 * @param {(value: number) => string} format
 * @param {number} width
 */
function drawCurve(tradeOff, curve, format, width) {
    const { points, measured } = curve;
    const x = limitScale(tradeOff, width);
    const highest = highestDrawn(curve, tradeOff.today) || (format === formatShare ? 0.01 : 1000);
    const step = roundUp(highest / 5);
    const steps = Math.ceil(highest / step);
    const y = (/** @type {number} */ value) =>
        CURVE_BASE - ((CURVE_BASE - CURVE_TOP) * value) / (steps * step);
    const levels = Array.from({ length: steps + 1 }, (_, index) => [
        svg("path", { class: "grid", d: `M${LEFT} ${y(index * step)}H${width - RIGHT}` }),
        sideLabel(format(index * step), y(index * step)),
    ]);
    const corners = (/** @type {"likely" | "low" | "high"} */ value) =>
        points.map((point) => `${x(point.millicores)} ${y(point[value])}`);
    const dot = (/** @type {string} */ mark, /** @type {number} */ limit, value = 0, r = 2.5) =>
        svg("circle", { class: mark, cx: x(limit), cy: y(value), r });
    // The inner picture cuts off what is above the top of the scale.
    const frame = { y: CURVE_TOP - 6, width, height: CURVE_BASE - CURVE_TOP + 12 };
    return picture(
        width,
        CURVE_BASE + 36,
        ...levels.flat(),
        svg(
            "svg",
            { ...frame, viewBox: `0 ${frame.y} ${width} ${frame.height}` },
            svg("path", {
                class: "band",
                d: `M${[...corners("high"), ...corners("low").reverse()].join("L")}z`,
            }),
            svg("path", { class: "likely-line", d: `M${corners("likely").join("L")}` }),
            ...points.map((point) => dot("use", point.millicores, point.likely)),
        ),
        ...limitMarks(tradeOff, x, width),
        measured !== undefined && tradeOff.today
            ? dot("measured", tradeOff.today, measured, 4)
            : "",
        svg(
            "text",
            { x: (LEFT + width) / 2, y: CURVE_BASE + 32, "text-anchor": "middle" },
            "limit, on a log scale",
        ),
    );
}

/**
 * @param {TradeOff} tradeOff
 * @param {Curve} curve
 * @param {(value: number) => string} format
 */
function curveChart(tradeOff, curve, format) {
    const title = capitalized(curve.figure);
    const about = { role: "img", "aria-label": `${title} under other limits` };
    const box = chartFrame((width) => [drawCurve(tradeOff, curve, format, width)], about, 0.48);
    onHover(box, (pointer) => {
        const x = limitScale(tradeOff, box.clientWidth);
        const away = (/** @type {{millicores: number}} */ one) =>
            Math.abs(x(one.millicores) - pointer);
        const [nearest] = [...curve.points].sort((one, other) => away(one) - away(other));
        return `With a limit of ${nearest.millicores}m, the ${curve.figure} would be ${nearest.text}.`;
    });
    return html("figure", {}, html("figcaption", {}, title), box);
}

/** @param {Curve[]} curves */
function curveFigures(curves) {
    const rows = curves[0].points.map(({ millicores }) => [
        `${millicores}m`,
        ...curves.map((one) => one.points.find((at) => at.millicores === millicores)?.text ?? "-"),
    ]);
    return html(
        "details",
        {},
        html("summary", {}, "The figures in these charts"),
        table([["limit", ...curves.map((curve) => curve.figure)], ...rows]),
    );
}

/** @param {TradeOff | undefined} tradeOff */
export function phaseSentence(tradeOff) {
    if (!tradeOff?.phase) return "";
    return `These figures cover only ${tradeOff.phase}, so they differ from those of the whole trace.`;
}

/** @param {Group} group */
export function tradeOffSection({ tradeOff, whyNoTradeOff = "" }) {
    const title = withSide("What other limits would do");
    if (!tradeOff) return section("tradeoff", title, html("p", {}, whyNoTradeOff));
    const curves = tradeOff.curves.filter((curve) => curve.points.length > 0);
    const charts = curves.map((curve, index) =>
        curveChart(tradeOff, curve, index === 0 ? formatShare : formatDuration),
    );
    /** @type {[string, string][]} */
    const marks = [
        ["likely-line", "predicted"],
        ["band", "the range to expect"],
    ];
    if (curves[0].measured !== undefined && tradeOff.today)
        marks.push(["measured dot", "measured in this trace"]);
    return section(
        "tradeoff",
        title,
        note(
            `The charts predict the time stalled and the ${tradeOff.curves[1].figure} if only the `,
            "limit changes. Lower is better. ",
            tradeOff.recommended
                ? "The recommendation is cautious: the whole range must meet the goal. "
                : "",
            phaseSentence(tradeOff),
        ),
        legend(marks),
        html("div", { class: "columns halves" }, ...charts),
        curveFigures(curves),
    );
}
