// The audit log.

import { get } from "./api.js";
import { h } from "./dom.js";
import { paged } from "./live.js";
import { empty, heading, name, table, when } from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @returns {Content}
 */
export function auditView(signal) {
  const list = paged(signal, (query) => get(`audit?${query}`), listing, { remembered: true, searched: "change" });
  return [
    heading("Audit", "Who changed or downloaded what, the newest first."),
    h("div", { class: "card" }, list.element),
  ];
}

/**
 * @param {Api.Page<Api.AuditEntry>} page
 * @returns {HTMLElement}
 */
function listing({ items }) {
  if (items.length === 0) {
    return empty("Nothing yet", "Each change that an administrator makes appears here.");
  }
  return table(
    items,
    ["When", (entry) => when(entry.time)],
    ["Who", (entry) => name(entry.actor)],
    ["What", (entry) => [entry.action, " ", h("code", {}, name(entry.detail))]],
    ["Outcome", (entry) => name(entry.outcome ?? "running")],
  );
}
