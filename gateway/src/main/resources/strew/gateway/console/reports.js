// What a job did, or would do, in sentences.

import { h } from "./dom.js";
import { bytes, count, moment, number } from "./format.js";
import { chips, name, notice, prose } from "./widgets.js";

/**
 * @param {Api.Job} job
 * @param {number} [rebuilt] the blobs that repairs have written since it began
 * @returns {Content} nothing for a job that has no report
 */
export function report(job, rebuilt = 0) {
  const { request, result, state } = job;
  if (!result) {
    const stopped = state === "cancelled" && request.kind === "cloud-replace";
    return stopped && h("p", {}, "If the new place was already in use, automatic repair goes on filling it.");
  }
  /** @type {Partial<Record<Api.JobRequest["kind"], typeof rewind>>} */
  const kinds = { scrub: () => scrub(job, result, rebuilt), repair, "cloud-replace": repair, gc: collection, rewind };
  const words = kinds[request.kind];
  const { kits_to_issue: kits = [], settings_left: settings = [] } = result;
  const { problems = [], warnings = [], unchecked_clouds: unchecked = [], notes = [] } = result;
  return [
    words && h("p", {}, words(request, result)),
    [...problems, ...warnings, ...unchecked].map((line) => notice("warn", prose(line))),
    kits.length > 0 && notice("warn", h("span", {}, "Issue new kits to ", chips(kits))),
    settings.length > 0 && notice("warn", h("span", {}, "These settings were left behind: ", chips(settings))),
    notes.map((line) => notice("info", prose(line))),
  ];
}

/**
 * @param {Api.Job} job
 * @param {Api.Job[]} others
 * @returns {number} the blobs that repairs have written since a scrub began, unless it waited for them itself
 */
export function rebuiltSince({ request, state, started }, others) {
  const later = others.filter(
    (other) => other.request.kind === "repair" && Date.parse(other.started) >= Date.parse(started),
  );
  const counts = request.kind === "scrub" && !(request.repair && state === "done");
  return counts ? later.reduce((sum, other) => sum + (other.result?.rebuilt ?? 0), 0) : 0;
}

/**
 * @param {Api.Job} job
 * @param {Api.JobReport} result
 * @param {number} rebuilt
 * @returns {Content}
 */
function scrub({ request, state }, result, rebuilt) {
  const { packs = 0, damaged_blobs: damaged = 0, unrepaired_blobs: left = 0, lost_objects: lost = 0 } = result;
  const damage = damaged === 0 ? "no damage" : count(damaged, "missing or wrong blob");
  const found =
    state === "done" ? `Checked ${count(packs, "pack")}, and found ${damage}. ` : `It had found ${damage} so far. `;
  if (lost > 0) {
    return [found, `Beyond repair: ${count(lost, "object")}. Upload them again, or bring back a cloud that had them.`];
  }
  if (damaged === 0) {
    return found;
  }
  if (request.repair && state === "done") {
    return [found, left === 0 ? "All are repaired." : `Not repaired: ${number(left)}.`];
  }
  if (rebuilt >= damaged) {
    return [found, `Automatic repair has since rebuilt ${count(rebuilt, "blob")}.`];
  }
  return [found, "Automatic repair rebuilds packs' blobs, and is listed here. A scrub with repair mends the rest too."];
}

/**
 * @param {Api.JobRequest} _
 * @param {Api.JobReport} result
 * @returns {Content}
 */
function repair(_, { copied = 0, rebuilt = 0, missing = 0 }) {
  return [
    copied > 0 && `Copied ${count(copied, "blob")} from the old place. `,
    `Rebuilt ${count(rebuilt, "blob")}.`,
    missing > 0 && ` Still missing: ${number(missing)}.`,
  ];
}

/**
 * @param {Api.JobRequest} request
 * @param {Api.JobReport} result
 * @returns {Content}
 */
function collection({ dry_run: dryRun }, result) {
  const { reclaimed_bytes: reclaimed = 0, deleted_bytes: deleted = 0, waiting_bytes: waiting = 0 } = result;
  if (dryRun) {
    return `Would free ${bytes(reclaimed)}, and download ${bytes(result.download_bytes ?? 0)} to do so. Nothing has changed.`;
  }
  return [
    `Found ${bytes(reclaimed)} to free, and deleted ${bytes(deleted)} from the clouds.`,
    waiting > 0 &&
      ` In all, ${bytes(waiting)} waits for ${result.waiting_until ? `a collection after ${moment(result.waiting_until)}` : "a cloud that is down"}.`,
    result.locked_until &&
      ` Provider locks hold ${bytes(result.locked_bytes ?? 0)} until ${moment(result.locked_until)}.`,
  ];
}

/**
 * @param {Api.JobRequest} request
 * @param {Api.JobReport} result
 * @returns {Content}
 */
function rewind({ dry_run: dryRun }, { bucket = "", restored = 0, replaced = 0, removed = 0, began }) {
  const [restore, replace, remove] = dryRun
    ? ["Would restore", "replace", "remove"]
    : ["Restored", "replaced", "removed"];
  return [
    `${restore} ${count(restored, "key")}, ${replace} ${number(replaced)} and ${remove} ${number(removed)}, in `,
    name(bucket),
    ".",
    !dryRun && began && prose(` To undo this, rewind to \`${began}\`.`),
  ];
}
