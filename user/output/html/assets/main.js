import { button, data, html, svg } from "./dom.js";
import { seriesOf } from "./series.js";
import { heatSection, histogramSection, usageSection } from "./charts.js";
import { Timeline } from "./timeline.js";
import {
    allTracesSection,
    comparisonSection,
    forecastSection,
    glossarySection,
    groupSection,
    threadSection,
    verdictSection,
} from "./sections.js";

function switchTheme() {
    const root = document.documentElement;
    const dark = root.dataset.theme
        ? root.dataset.theme === "dark"
        : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
}

// These patterns make sure that no two marks differ only in their colour.
function hatching() {
    const pattern = (/** @type {string} */ id, /** @type {number} */ angle) => {
        const size = { width: 6, height: 6 };
        const place = {
            id,
            ...size,
            patternUnits: "userSpaceOnUse",
            patternTransform: `rotate(${angle})`,
        };
        return svg("pattern", place, svg("rect", size), svg("path", { d: "M3 0v6" }));
    };
    return svg(
        "svg",
        { class: "patterns", "aria-hidden": "true" },
        pattern("stalled", 45),
        pattern("dropped", -45),
    );
}

const verdict = html("div");
const details = html("div");
/** @type {Timeline | undefined} */
let shown;

/** @param {Group} group */
function show(group) {
    const series = seriesOf(group);
    const width = Math.max(details.clientWidth, 320);
    const timeline = new Timeline(group, series, width);
    if (shown?.group === group) timeline.show([shown.scale.start, shown.scale.end]);
    shown = timeline;
    const pick = (/** @type {Span} */ span) => timeline.goTo(span);
    verdict.replaceChildren(verdictSection(group));
    details.replaceChildren(
        data.groups.length > 1
            ? html(
                  "p",
                  { class: "about" },
                  "The rest of this page is about ",
                  html("bdi", {}, group.name),
              )
            : "",
        usageSection(series, width, pick),
        heatSection(group, width, pick),
        timeline.element,
        group.histograms.length > 0 ? histogramSection(group) : "",
        threadSection(group),
        group.forecast ? forecastSection(group.forecast) : "",
    );
}

/** @param {Group} group */
function choose(group) {
    show(group);
    document.getElementById("verdict")?.focus();
}

document.body.append(
    hatching(),
    html(
        "header",
        {},
        html("span", {}, html("b", {}, "throttlescope"), ` · ${data.source}`),
        button("light / dark", switchTheme),
    ),
    html(
        "main",
        {},
        data.allTraces ? allTracesSection(data.allTraces) : "",
        ...data.warnings.map((text) => html("p", { class: "warning" }, text)),
        data.groups.length > 0 ? verdict : html("h1", {}, "No selected cgroup had a CPU limit."),
        glossarySection(),
        data.comparison ? comparisonSection(data.comparison) : "",
        data.groups.length > 1 ? groupSection(choose) : "",
        details,
    ),
);
if (data.groups.length > 0) show(data.groups[0]);

let drawnWidth = details.clientWidth;
new ResizeObserver(() => {
    if (!shown || details.clientWidth === drawnWidth) return;
    drawnWidth = details.clientWidth;
    requestAnimationFrame(() => shown && show(shown.group));
}).observe(details);
