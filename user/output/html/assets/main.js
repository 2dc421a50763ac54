// Puts the page together, and keeps all its parts on the view that the reader has chosen.
import { data, html, jumpTo, note, section } from "./dom.js";
import { seriesOf } from "./series.js";
import { drawCharts, fitChartsToScreenAndPaper, hatching } from "./frame.js";
import { hideTip, tip } from "./pointer.js";
import { explainTerms, glossarySection } from "./terms.js";
import { ViewHistory, fitToTrace, isWholeTrace, readAddress } from "./address.js";
import { heatSection, histogramSection, usageSection } from "./charts.js";
import { tradeOffSection } from "./trade_off.js";
import { troubleLine, verdictSection } from "./answer.js";
import { Timeline } from "./timeline.js";
import { FlameGraph } from "./flame.js";
import { GroupTable } from "./groups.js";
import { comparisonSection } from "./comparison.js";
import { allTracesSection, choicesSection, forecastSection, threadSection } from "./sections.js";
import { Bar, pageHeader } from "./bar.js";

/** @param {string} text */
function warning(text) {
    return html("p", { class: "warning" }, text);
}

/** @param {(Element | "")[]} sections */
function explained(...sections) {
    return sections.map((one) => one && explainTerms(one));
}

class Report {
    history = new ViewHistory();
    problems = html("div", { id: "problems", role: "alert" });
    above = html("div");
    code = html("div");
    below = html("div");
    /** @type {FlameGraph | undefined} */
    flame;

    /**
     * @param {View} view
     * @param {import("./series.js").Series} series
     */
    constructor(view, series) {
        this.view = view;
        this.series = series;
        const go = this.go.bind(this);
        const open = this.open.bind(this);
        const hasMany = data.groups.length > 1;
        this.bar = new Bar(view, (group) => this.switchTo(group));
        this.timeline = new Timeline(view, series, go);
        this.groups = hasMany ? new GroupTable(view, go, open) : undefined;
        main.before(this.bar.element);
        main.prepend(this.problems);
        main.append(
            hasMany ? troubleLine((group) => this.go({ group })) : "",
            this.above,
            this.timeline.element,
            this.code,
            this.groups?.element ?? "",
            this.below,
            glossarySection(),
        );
        this.showGroup();
        addEventListener("popstate", () => this.followAddress(false));
        addEventListener("pagehide", () => this.history.flush());
    }

    /** @param {boolean} isLoading The browser cannot restore a place on a page that is not drawn. */
    async followAddress(isLoading) {
        const { view, problems } = readAddress();
        const isPlaceRestored = this.history.arrive() && !isLoading;
        this.problems.replaceChildren(...problems.map(warning));
        await this.show(view);
        if (isPlaceRestored) return;
        if (problems.length > 0) scrollTo(0, 0);
        else if (this.flame && (view.box > 0 || view.search || view.during !== "all"))
            jumpTo("code");
        else if (!isWholeTrace(view.span) || view.stall !== undefined) jumpTo("timeline");
    }

    /** @type {Go} */
    go(changes, kind) {
        const view = { ...this.view, ...changes };
        view.span = fitToTrace(view.span);
        if (view.group !== this.view.group) view.box = 0;
        this.problems.replaceChildren();
        this.history.add(view, kind);
        return this.show(view);
    }

    /**
     * Shows another group, and leaves the section that is being read where it is.
     * @param {Group} group
     */
    async switchTo(group) {
        const top = (/** @type {Element | null} */ one) => one?.getBoundingClientRect().top ?? NaN;
        const sections = [...main.querySelectorAll("section")];
        const read = sections.filter((one) => top(one) < innerHeight / 2).at(-1);
        const before = top(read ?? null);
        await this.go({ group });
        if (read && scrollY > 0) scrollBy(0, top(document.getElementById(read.id)) - before || 0);
    }

    /** @param {Group} group */
    async open(group) {
        await this.go({ group });
        jumpTo(isWholeTrace(this.view.span) ? "verdict" : "timeline");
    }

    /** @param {View} view */
    async show(view) {
        this.view = view;
        if (view.group !== this.series.group) {
            main.ariaBusy = "true";
            const series = await seriesOf(view.group);
            // The reader may have chosen again in the meantime.
            if (this.view.group !== series.group) return;
            this.series = series;
            this.showGroup();
        }
        this.bar.show(this.view);
        this.groups?.show(this.view);
        this.timeline.show(this.view, this.series);
        this.flame?.show(this.view);
        main.ariaBusy = "false";
    }

    showGroup() {
        const { group, calls } = this.series;
        const pick = (/** @type {Span} */ span) => {
            this.go({ span });
            jumpTo("timeline");
        };
        hideTip();
        this.above.replaceChildren(
            ...explained(
                verdictSection(group),
                tradeOffSection(group),
                choicesSection(group),
                group.forecast ? forecastSection(group.forecast) : "",
                usageSection(this.series, pick),
                heatSection(this.series, pick),
            ),
        );
        this.flame = calls && new FlameGraph(this.view, calls, this.go.bind(this));
        const noSamples = () =>
            section("code", "The code that used the quota", note("This group has no samples."));
        this.code.replaceChildren(this.flame?.element ?? (data.hasStacks ? noSamples() : ""));
        this.below.replaceChildren(
            ...explained(
                group.histograms.length > 0 ? histogramSection(group) : "",
                threadSection(group),
            ),
        );
        drawCharts();
    }
}

const main = html(
    "main",
    { "aria-busy": "true" },
    ...data.warnings.map(warning),
    ...explained(
        data.allTraces ? allTracesSection(data.allTraces) : "",
        data.comparison ? comparisonSection(data.comparison) : "",
    ),
);
document.body.append(hatching(), pageHeader(), main, tip);
addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
fitChartsToScreenAndPaper();

if (data.groups.length > 0) {
    const { view } = readAddress();
    await new Report(view, await seriesOf(view.group)).followAddress(true);
} else {
    main.append(html(data.comparison ? "h2" : "h1", {}, data.whyNoGroups), glossarySection());
    main.ariaBusy = "false";
}
