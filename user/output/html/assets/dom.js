// Making elements. Text goes in as text nodes, so nothing from a trace is ever parsed as markup.

/** @type {PageData} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
    element.append(...children);
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
    return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
    return filled(
        document.createElementNS("http://www.w3.org/2000/svg", tag),
        attributes,
        children,
    );
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {Attributes} attributes
 */
export function button(text, action, attributes = {}) {
    const element = html("button", { type: "button", ...attributes }, text);
    element.addEventListener("click", action);
    return element;
}

/** @param {Rows} rows with a heading first */
export function table([heading, ...rows]) {
    const cells = (/** @type {string[]} */ row) => row.map((text) => html("td", {}, text));
    return html(
        "div",
        { class: "scroll" },
        html(
            "table",
            {},
            html("thead", {}, html("tr", {}, ...heading.map((text) => html("th", {}, text)))),
            html("tbody", {}, ...rows.map((row) => html("tr", {}, ...cells(row)))),
        ),
    );
}

/**
 * @param {string} id
 * @param {string} title
 * @param {(Node | string)[]} children
 */
export function section(id, title, ...children) {
    return html("section", { id }, html("h2", {}, title), ...children);
}

/** @param {[string, string][]} entries each a class of mark, and its meaning */
export function legend(entries) {
    const entry = (/** @type {[string, string]} */ [mark, meaning]) => {
        /** @type {Record<string, string>} */
        const shapes = { line: "M0 6h22", tall: "M18 0h1.5v12H18z", short: "M18 8h1.5v4H18z" };
        const shape = shapes[mark.split(/[ -]/).at(-1) ?? ""] ?? "M0 0h22v12H0z";
        const sample = svg("path", { class: mark, d: shape });
        return html(
            "span",
            {},
            svg("svg", { width: 22, height: 12, "aria-hidden": "true" }, sample),
            meaning,
        );
    };
    return html("p", { class: "legend" }, ...entries.map(entry));
}
