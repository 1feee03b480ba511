// Tells the visitor what went over the wire.
import { byId, h } from "./dom.js";

const trafficLines = 6;

/** Adds a line to the traffic panel. The kind is "query", "mutation", "event" or "webhook". */
export function logTraffic(kind, name, detail) {
  const list = byId("traffic");
  list.prepend(h("li", { "data-kind": kind }, h("b", {}, kind), h("code", {}, name), h("small", {}, detail)));
  list.children[trafficLines]?.remove();
}
