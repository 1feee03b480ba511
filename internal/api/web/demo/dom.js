// Builds elements. Strings only ever become text nodes, so nothing that a member wrote can become markup.
import { patchChildren } from "./patch.js";
import { say } from "./phrases.js";

/** Returns the element with that id. */
export const byId = (id) => document.getElementById(id);

/** Makes an element: h("p.hint", {title: "…", onclick}, ...children). Null and false are left out. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if ((value ?? false) !== false) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** Gives an element these children. If the focused control is not among them, the element itself takes the focus. */
export function draw(parent, ...children) {
  const hadFocus = parent.contains(document.activeElement);
  patchChildren(parent, h("div", {}, ...children));
  if (hadFocus && !parent.contains(document.activeElement)) {
    if (!parent.hasAttribute("tabindex")) parent.tabIndex = -1;
    parent.focus({ preventScroll: true });
  }
}

/** Makes a decorative icon from icons.svg. */
export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  use.setAttribute("href", `/demo/icons.svg#${name}`);
  svg.append(use);
  return svg;
}

/** Makes a decorative picture. One on another host is left out, since the page calls nobody else. */
export function picture(kind, url) {
  return url?.startsWith("/") ? h(`img.${kind}`, { src: url, alt: "" }) : null;
}

/** Makes the line that stands in for a list with nothing to show. */
export const placeholder = (text) => h("p.placeholder", {}, text);

/** Returns list(items), or says why there are none. A section is null only when it failed. */
export function listOrReason(items, empty, list) {
  if (items === null) return placeholder(say.sectionFailed);
  return items.length > 0 ? list(items) : placeholder(empty);
}

const present = (children) => children.flat().filter((child) => (child ?? false) !== false);
