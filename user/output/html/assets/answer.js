// The top of the page: who is hurt, what that did to its requests, and what to do about it.
import { button, capitalized, copyButton, data, definitions, html, note } from "./dom.js";
import { formatDuration } from "./time.js";

const MAX_NAMED_GROUPS = 5;

/** @type {Record<string, string>} */
const TILE_MEANINGS = {
    limit: "1000m is one whole CPU.",
    usage: "A dashboard shows this average.",
    "periods throttled": "It was stopped in these periods.",
    "time stalled": "A thread had to wait for the limit.",
    "time frozen": "The limit let no thread run.",
    stalls: "It had to wait this many times.",
    "stall p99": "99% of stalls were this long or shorter.",
    "longest stall": "This was the longest wait.",
};

/** @param {Group} group */
export function badge(group) {
    return html("span", { class: `badge plain ${group.severity}` }, group.verdict);
}

/** @param {(group: Group) => void} choose */
export function troubleLine(choose) {
    const troubled = data.groups.filter((group) => group.severity === "trouble");
    const more = troubled.length - MAX_NAMED_GROUPS;
    return html(
        "p",
        { id: "trouble", class: "buttons" },
        troubled.length > 0
            ? `In trouble (${troubled.length} of ${data.groups.length} groups):`
            : `None of the ${data.groups.length} groups is in trouble.`,
        ...troubled
            .slice(0, MAX_NAMED_GROUPS)
            .map((group) => button(html("bdi", {}, group.name), () => choose(group))),
        more > 0 ? `and ${more} more` : "",
    );
}

/** @param {Step} step */
export function stepParts({ text, snippets }) {
    const rows = snippets.map(([label, snippet]) => [
        label,
        html("code", {}, snippet),
        copyButton("Copy", () => snippet, { title: `Copy the setting for ${label}` }),
    ]);
    const list = definitions(rows);
    list.classList.add("snippets", "plain");
    return [html("p", {}, text), rows.length > 0 ? list : ""];
}

/**
 * Returns the answer as text for a chat or a ticket.
 * @param {Group} group
 */
function answerText(group) {
    const { steps, notes, betterTrace } = group.recommendation;
    const [{ text, snippets }] = steps;
    return [
        `${group.name} is ${group.verdict}: ${group.meaning}.`,
        ...(group.answer ? [group.answer.headline] : []),
        `${capitalized(group.tiles.map((tile) => `${tile.label} ${tile.text}`).join(", "))}.`,
        text,
        ...snippets.map(([label, snippet]) => `  ${label}: ${snippet}`),
        [...notes, betterTrace].join(" ").trim(),
        ...data.warnings,
        `Measured by throttlescope: ${data.source}`,
    ]
        .filter(Boolean)
        .join("\n");
}

/** @param {Group} group */
function recommendationPanel(group) {
    const { steps, notes, betterTrace } = group.recommendation;
    if (steps.length === 0) return "";
    return html(
        "div",
        { id: "recommendation" },
        html(
            "div",
            { class: "title" },
            html("h2", {}, "What to do"),
            copyButton("Copy the recommendation", () => answerText(group)),
        ),
        ...stepParts(steps[0]),
        notes.length > 0
            ? note(notes.join(" "), " ", betterTrace ? html("code", {}, betterTrace) : "")
            : "",
    );
}

/** @param {Group} group */
function requestAnswer({ answer, severity }) {
    if (answer)
        return html(
            "div",
            { id: "answer" },
            html("p", { class: "meaning" }, html("b", {}, answer.headline)),
            html("p", {}, answer.evidence.join(" ")),
        );
    if (severity !== "trouble" || data.isSimulated) return "";
    return note(
        "This trace has no requests for this group, so it cannot show what its users felt. ",
        "To see that, record with --requests, or give an access log with --request-log.",
    );
}

/** @param {Group} group */
export function verdictSection(group) {
    const tiles = group.tiles.map(({ label, text }) =>
        html(
            "div",
            {},
            label,
            html("b", { "data-figure": label }, text),
            html("small", {}, TILE_MEANINGS[label]),
        ),
    );
    const heading = [
        html("bdi", { title: group.path }, group.name),
        group.verdict === "unknown" ? " has the verdict " : " is ",
        badge(group),
    ];
    return html(
        "section",
        { id: "verdict", tabindex: -1 },
        data.comparison
            ? html("h2", { class: "verdict" }, "After the change, ", ...heading)
            : html("h1", { class: "verdict" }, ...heading),
        group.answer ? requestAnswer(group) : "",
        html("p", { class: "meaning" }, `${capitalized(group.meaning)}.`),
        html("p", {}, group.evidence.join(" ")),
        group.answer ? "" : requestAnswer(group),
        recommendationPanel(group),
        html("div", { class: "tiles plain" }, ...tiles),
        group.observed < 0.99 * data.duration
            ? note(
                  `This group was in the trace for only ${formatDuration(group.observed)} of `,
                  `${formatDuration(data.duration)}. These figures are for that time.`,
              )
            : "",
    );
}
