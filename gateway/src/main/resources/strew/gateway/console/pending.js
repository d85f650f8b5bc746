// A change that may yet take effect, followed to its outcome.

import { Failure, get, path } from "./api.js";
import { fill, h } from "./dom.js";
import { notice, prose } from "./widgets.js";

const PAUSE_MS = 2000;

/**
 * Says that a change is pending, and then how it has ended, for as long as it is on the page.
 * @param {Api.Problem} problem
 * @returns {HTMLElement}
 */
export function pendingNotice({ detail, reference = "" }) {
  const element = h("div", { role: "status" }, notice("warn", prose(detail)));
  async function look() {
    if (!element.isConnected) {
      return;
    }
    const outcome = await outcomeOf(reference);
    if (outcome === null || outcome.startsWith("pending")) {
      setTimeout(look, PAUSE_MS);
    } else if (outcome.startsWith("done")) {
      fill(element, notice("good", "The change was pending, and has taken effect."));
    } else {
      fill(element, notice("bad", `The change was pending, and has not taken effect (${outcome})`));
    }
  }
  setTimeout(look, PAUSE_MS);
  return element;
}

/**
 * @param {string} reference
 * @returns {Promise<string | null>} null if it is not known yet
 */
async function outcomeOf(reference) {
  try {
    /** @type {Api.AuditEntry} */
    const entry = await get(path`audit/${reference}`);
    return entry.outcome;
  } catch (error) {
    return error instanceof Failure && error.problem.code === "not_found" ? error.message : null;
  }
}
