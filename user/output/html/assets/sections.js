// The sections of the page that hold text and tables.
import { button, data, html, section, table } from "./dom.js";
import { strip } from "./charts.js";

/** @param {Group} group */
function badge(group) {
    return html("span", { class: `badge ${group.severity}` }, group.verdict);
}

/** @param {Rows} rows Each row is a term and its text. */
function terms(rows, tag = /** @type {"span" | "code"} */ ("span")) {
    const parts = rows.flatMap(([term, text]) => [
        html("dt", {}, term),
        html("dd", {}, html(tag, {}, text)),
    ]);
    return html("dl", {}, ...parts);
}

/** @param {Recommendation} recommendation */
function recommendationParts({ steps, tables, notes, betterTrace }) {
    const items = steps.map(({ text, snippets }) =>
        html("li", {}, text, snippets.length ? terms(snippets, "code") : ""),
    );
    return html(
        "div",
        { id: "recommendation" },
        html("ul", { class: "advice" }, ...items),
        ...tables.map((rows) => table(rows)),
        notes.length
            ? html("p", { class: "quiet" }, `${notes.join(" ")} `, html("code", {}, betterTrace))
            : "",
    );
}

/** @param {Group} group */
export function verdictSection(group) {
    const tiles = group.tiles.map(({ label, text }) =>
        html("div", {}, html("b", { "data-figure": label }, text), label),
    );
    return html(
        "section",
        { id: "verdict", tabindex: -1 },
        html("h1", {}, html("bdi", { title: group.path }, group.name), " is ", badge(group)),
        group.answer
            ? html(
                  "div",
                  { id: "answer" },
                  html("p", { class: "meaning" }, html("b", {}, group.answer.headline)),
                  html("p", {}, group.answer.evidence.join(" ")),
              )
            : "",
        html(
            "p",
            { class: "meaning" },
            `${group.meaning[0].toUpperCase()}${group.meaning.slice(1)}.`,
        ),
        html("p", {}, group.evidence.join(" ")),
        recommendationParts(group.recommendation),
        html("div", { class: "tiles" }, ...tiles),
    );
}

/** @param {Group} group */
export function threadSection(group) {
    const part = (
        /** @type {string} */ id,
        /** @type {string} */ title,
        /** @type {Rows} */ rows,
    ) => (rows.length > 1 ? html("div", { id }, html("h3", {}, title), table(rows)) : "");
    return section(
        "threads",
        "Measurements",
        terms(group.measurements),
        html(
            "div",
            { class: "columns wide" },
            part("consumers", "CPU consumers", group.consumers),
            part("throttled", "Throttled threads", group.throttledThreads),
        ),
    );
}

export function glossarySection() {
    const { introduction, drawing, terms: rows } = data.glossary;
    return html(
        "details",
        { id: "glossary" },
        html("summary", {}, "What are a throttle, a stall and a freeze?"),
        html("p", {}, introduction),
        html("div", { class: "scroll" }, html("pre", {}, drawing)),
        terms(rows),
    );
}

/** @param {Forecast} forecast */
export function forecastSection(forecast) {
    return section(
        "whatif",
        `Predictions for the goal ${forecast.goal}`,
        table(forecast.rows),
        html(
            "p",
            { class: "quiet" },
            [forecast.legend, forecast.check, ...forecast.notes].join(" "),
        ),
    );
}

/** @param {AllTraces} allTraces */
export function allTracesSection({ rows, notes, lead }) {
    const lines = notes.trim().split("\n");
    return section(
        "nodes",
        "All nodes",
        table(rows),
        ...lines.map((line) => html("p", { class: "quiet" }, line)),
        html("p", {}, lead),
    );
}

/** @param {Comparison} comparison */
export function comparisonSection({ sources, pairs, unpaired }) {
    const tables = pairs.map(({ title, change, rows }) =>
        html(
            "div",
            {},
            html("h3", {}, title),
            change ? html("p", { class: "change" }, change) : "",
            table(rows),
        ),
    );
    const lines = (/** @type {Rows} */ rows) =>
        terms(rows.map(([term, ...rest]) => [term, rest.filter(Boolean).join(" · ")]));
    return section(
        "comparison",
        "Before and after",
        lines(sources),
        html("div", { class: "columns wide limited", tabindex: 0 }, ...tables),
        lines(unpaired),
    );
}

/** @param {(group: Group) => void} choose */
export function groupSection(choose) {
    const rows = data.groups.map((group) => {
        const open = () => {
            for (const one of rows) one.row.setAttribute("aria-current", `${one.group === group}`);
            choose(group);
        };
        const cells = [
            button(group.name, open),
            badge(group),
            ...group.tiles.map((tile) => tile.text),
            strip(group),
        ];
        const current = { "aria-current": `${group === data.groups[0]}` };
        return { group, row: html("tr", current, ...cells.map((cell) => html("td", {}, cell))) };
    });
    const body = html("tbody", {}, ...rows.map(({ row }) => row));
    const sortBy = (/** @type {(a: Group, b: Group) => number} */ order) => () =>
        body.append(...[...rows].sort((a, b) => order(a.group, b.group)).map(({ row }) => row));
    const headings = [
        button(
            "group",
            sortBy((a, b) => a.name.localeCompare(b.name)),
        ),
        button(
            "verdict",
            sortBy(() => 0),
        ),
        ...data.groups[0].tiles.map(({ label }, i) =>
            button(
                label,
                sortBy((a, b) => b.tiles[i].value - a.tiles[i].value),
            ),
        ),
        "stalls over time",
    ];
    const filter = html("input", {
        type: "search",
        placeholder: "Filter",
        "aria-label": "Filter by name or verdict",
    });
    filter.addEventListener("input", () => {
        for (const { group, row } of rows)
            row.hidden = !`${group.name} ${group.verdict}`
                .toLowerCase()
                .includes(filter.value.trim().toLowerCase());
    });
    const troubled = data.groups.filter((group) => group.severity === "trouble").length;
    const head = html("thead", {}, html("tr", {}, ...headings.map((one) => html("th", {}, one))));
    return section(
        "groups",
        `${data.groups.length} groups, ${troubled || "none"} in trouble`,
        data.groups.length > 8 ? filter : "",
        html("div", { class: "scroll limited" }, html("table", {}, head, body)),
    );
}
