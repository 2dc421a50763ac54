// The charts of the whole trace.
import { counted, data, html, legend, note, section, svg, withGroup, withSide } from "./dom.js";
import { formatDuration, formatMoment } from "./time.js";
import { lengthOf, maxOf } from "./series.js";
import { LEFT, TimeScale, roundUp, sideLabel } from "./scale.js";
import { chartFrame, picture } from "./frame.js";
import { onPick } from "./pointer.js";
import { dashboardAverages, highestUsage, usageBars } from "./usage.js";

/**
 * @param {string} label
 * @param {(scale: TimeScale) => Node[]} draw
 * @param {(span: Span) => void} pick It gets the range that was clicked or dragged over.
 */
function wholeTraceChart(label, draw, pick) {
    const scaleFor = (/** @type {number} */ width) => new TimeScale([0, data.duration], width);
    const box = chartFrame((width) => draw(scaleFor(width)), { role: "img", "aria-label": label });
    box.classList.add("zooms");
    onPick(box, (left, right) => {
        const scale = scaleFor(box.clientWidth);
        const margin = left === right ? 10 : 0;
        pick([scale.time(left - margin), scale.time(right + margin)]);
    });
    return box;
}

/**
 * @param {import("./series.js").Series} series
 * @param {TimeScale} scale
 */
function drawUsage(series, scale) {
    const [base, height] = [190, 176];
    const peak = highestUsage(series);
    const y = (/** @type {number} */ millicores) => base - (height * millicores) / peak;
    const levels = [];
    for (let value = 0; value <= peak; value += roundUp(peak / 5))
        levels.push(
            svg("path", { class: "grid", d: `M${LEFT} ${y(value)}H${scale.right}` }),
            sideLabel(`${value}m`, y(value)),
        );
    const { shapes, marks } = usageBars(series, scale, { base, height });
    const averages = dashboardAverages(series, scale.width / 16);
    // Each line gets a label too, because one line can hide the other.
    const tag = (/** @type {string} */ text, /** @type {number} */ value, place = {}) =>
        svg("text", { class: "tag", y: Math.max(y(value) - 6, 10), ...place }, text);
    const limit = series.limits[0]?.millicores;
    const over = formatDuration(lengthOf(averages[0]));
    return [
        legend([...marks, ["average-line", `what a dashboard shows: the average over ${over}`]]),
        picture(
            scale.width,
            base + 24,
            scale.grid(base),
            scale.labels(base + 17),
            ...levels,
            shapes,
            scale.line("halo-line", averages, (one) => y(one.mean)),
            scale.line("average-line", averages, (one) => y(one.mean)),
            limit ? tag(`limit ${Math.round(limit)}m`, limit, { x: LEFT + 6 }) : "",
            tag("dashboard", averages[averages.length - 1].mean, {
                x: Math.max(scale.x(series.life.end) - 6, LEFT + 70),
                "text-anchor": "end",
            }),
        ),
    ];
}

/**
 * @param {import("./series.js").Series} series
 * @param {(span: Span) => void} pick
 */
export function usageSection(series, pick) {
    const label = "CPU usage over the whole trace, compared with the limit";
    const limit = maxOf(series.limits, (one) => one.millicores);
    return section(
        "usage",
        withSide("CPU usage"),
        wholeTraceChart(label, (scale) => drawUsage(series, scale), pick),
        limit > 0 && highestUsage(series) > 1.05 * limit
            ? note(
                  "One period can go above the limit, because the kernel stops a thread a little ",
                  "late. It takes that time from the next period. A burst setting also allows it.",
              )
            : "",
    );
}

/**
 * @param {import("./series.js").Series} series
 * @param {TimeScale} scale
 */
function drawHeat({ heat, group }, scale) {
    const rowHeight = 18;
    const top = maxOf(heat, (cell) => cell.row);
    const bottom = Math.max(0, Math.min(top - 3, ...heat.map((cell) => cell.row)));
    const height = (top - bottom + 1) * rowHeight;
    const lengths = (/** @type {number} */ row) =>
        row < 10 ? `≤${2 ** row} ms` : `${row === 10 ? "≤" : ">"}1 s`;
    const labels = [];
    for (let row = bottom; row <= top; row++)
        labels.push(sideLabel(lengths(row), (top - row + 0.5) * rowHeight));
    const most = maxOf(heat, (cell) => cell.stalls);
    const cells = heat.map(({ start, row, stalls }) => {
        const width = scale.x(start + group.heatWidth) - scale.x(start);
        const cell = {
            class: "heat",
            x: scale.x(start),
            y: (top - row) * rowHeight,
            width: width > 4 ? width - 1 : Math.max(width, 1),
            height: rowHeight - 1,
            "fill-opacity": 0.2 + (0.8 * stalls) / most,
            "data-stalls": stalls,
        };
        const title = `${counted(stalls, "stall")} of ${lengths(row)} at ${formatMoment(start)}`;
        return svg("rect", cell, svg("title", {}, title));
    });
    const axis = [scale.grid(height), scale.labels(height + 17)];
    return [picture(scale.width, height + 24, ...axis, ...labels, ...cells)];
}

/**
 * @param {import("./series.js").Series} series
 * @param {(span: Span) => void} pick
 */
export function heatSection(series, pick) {
    const title = withSide("Stalls over time");
    if (series.heat.length === 0) return section("heat", title, html("p", {}, "It never stalled."));
    return section(
        "heat",
        title,
        note(
            "Longer stalls are higher up, and a stronger colour means more stalls. ",
            `Each column is ${formatDuration(series.group.heatWidth)}, and the strongest colour is `,
            `${counted(
                maxOf(series.heat, (cell) => cell.stalls),
                "stall",
            )}.`,
            html("span", { class: "screen" }, " Click or drag to see that time in the timeline."),
        ),
        wholeTraceChart("Stalls by time and length", (scale) => drawHeat(series, scale), pick),
    );
}

/** @param {Group} group */
export function strip(group) {
    const bars = group.strip.map((share, index) => {
        const height = share > 0 ? 1.5 + 14.5 * Math.sqrt(share / 1000) : 0;
        return `M${3 * index} 16v${-height.toFixed(1)}h2.5V16z`;
    });
    return picture(3 * bars.length, 16, svg("path", { class: "heat", d: bars.join("") }));
}

/** @param {Group} group */
export function histogramSection(group) {
    const figures = group.histograms.map(({ title, bars }) => {
        const most = maxOf(bars, (bar) => bar[1]);
        // A run of empty buckets takes one line.
        const shown = bars.filter(([, count], index) => count > 0 || bars[index - 1][1] > 0);
        const rows = shown.map(([label, count]) => {
            const bar = html("div", { class: "bar", style: `width:${(100 * count) / most}%` });
            const cells = count > 0 ? [label, `${count}`, bar] : ["⋮", "", ""];
            return html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
        });
        return html("table", { class: "histogram" }, html("caption", {}, title), ...rows);
    });
    return section(
        "histograms",
        withGroup("Histograms", group),
        html("div", { class: "columns" }, ...figures),
    );
}
