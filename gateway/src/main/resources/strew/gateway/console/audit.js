// The audit log.

import { get } from "./api.js";
import { h } from "./dom.js";
import { capital } from "./format.js";
import { paged } from "./live.js";
import { empty, heading, name, table, when } from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @returns {Content}
 */
export function auditView(signal) {
  const list = paged(signal, (query) => get(`audit?${query}`), listing, { remembered: true, searched: "event" });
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
    ["Outcome", (entry) => outcomeOf(entry)[0]],
    ["What", (entry) => [entry.action, details(entry.detail), details(outcomeOf(entry)[1])], "lead"],
  );
}

/**
 * @param {Api.AuditEntry} entry
 * @returns {string[]} a word, and a report or a reason
 */
function outcomeOf({ outcome }) {
  const [state, ...rest] = (outcome ?? "running").split(": ");
  return [capital(state), rest.join(": ")];
}

/**
 * @param {string} text a sentence, or a JSON object that may have been cut for its length
 * @returns {Content}
 */
function details(text) {
  /** @type {Content} */
  let parts = name(text);
  try {
    const fields = text.startsWith("{") ? Object.entries(JSON.parse(text)) : [["", text]];
    parts = fields
      .map(([key, value]) => [key, typeof value === "object" ? JSON.stringify(value) : String(value)])
      .filter(([, value]) => !["", "null", "[]", "false", "0"].includes(value))
      .map(([key, value], i) => [i > 0 && ", ", key && `${key.replaceAll("_", " ")} `, name(value)]);
  } catch {
    // It is shown as it is.
  }
  return h("span", { class: "hint" }, parts);
}
