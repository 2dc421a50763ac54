// The sections of the page that hold only text and tables.
import { definitions, html, note, section, table, withGroup, withSide } from "./dom.js";
import { phaseSentence } from "./trade_off.js";
import { stepParts } from "./answer.js";

/** @param {Group} group */
export function choicesSection({ recommendation: { steps, tables, tableNotes }, tradeOff }) {
    if (steps.length < 2 && tables.length === 0) return "";
    const items = steps.slice(1).map((step) => html("li", {}, ...stepParts(step)));
    return section(
        "choices",
        withSide("Other choices"),
        items.length > 0 ? html("ul", {}, ...items) : "",
        ...tables.map((rows) => table(rows)),
        note([...tableNotes, tables.length === 1 ? phaseSentence(tradeOff) : ""].join(" ")),
    );
}

/** @param {Forecast} forecast */
export function forecastSection({ goal, rows, legend, check, notes }) {
    const minor = ["throttled", "stalls", "longest", "frozen"];
    const list = table(rows, minor);
    for (const row of list.rows)
        row.classList.toggle("range", row.cells[0].textContent.startsWith(" "));
    return section(
        "whatif",
        withSide(`Predictions for the goal ${goal}`),
        list,
        note([legend, check, ...notes].join(" ")),
    );
}

/** @param {Group} group */
export function threadSection(group) {
    const part = (
        /** @type {string} */ id,
        /** @type {string} */ title,
        /** @type {Rows} */ rows,
    ) =>
        rows.length > 1
            ? html(
                  "div",
                  { id },
                  html("h3", {}, title),
                  table(rows, ["pid", "tid", "in stalled periods"]),
              )
            : "";
    return section(
        "threads",
        withGroup("Measurements", group),
        definitions(group.measurements),
        html(
            "div",
            { class: "columns wide" },
            part("consumers", "CPU consumers", group.consumers),
            part("throttled", "Throttled threads", group.throttledThreads),
        ),
    );
}

/** @param {AllTraces} allTraces */
export function allTracesSection({ rows, notes, lead }) {
    const lines = notes.trim().split("\n");
    return section(
        "nodes",
        "All nodes",
        table(
            rows,
            rows[0].slice(1).filter((one) => !["node", "verdict", "stalled"].includes(one)),
        ),
        ...lines.map((line) => note(line)),
        html("p", {}, lead),
    );
}
