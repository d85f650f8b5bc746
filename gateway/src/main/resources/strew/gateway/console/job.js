// One job: what it is, how far it has got, and how it ended.

import { get, path } from "./api.js";
import { h } from "./dom.js";
import { bytes, capital, number, percent } from "./format.js";
import { tell } from "./forms.js";
import { paged } from "./live.js";
import { rebuiltSince, report } from "./reports.js";
import { badge, bucketLink, button, name, notice, prose, table, when } from "./widgets.js";

/**
 * A report's fields that are bad news unless they are 0.
 * @type {string[]}
 * @satisfies {(keyof Api.JobReport)[]}
 */
const TROUBLES = ["unrepaired_blobs", "lost_objects", "missing", "failed"];

/** @type {Record<Api.Job["state"], Tone>} */
const TONES = { running: "info", pending: "warn", done: "good", failed: "bad", cancelled: "plain" };

/** A running job's bar, and its step in words. */
export class Gauge {
  bar = h("progress", { "aria-label": "Progress" });
  step = h("p", { class: "muted" });

  /** @param {Api.Step} step */
  show({ name, done, total }) {
    if (total > 0) {
      this.bar.value = done / total;
      const part = Math.floor((100 * done) / total) / 100;
      this.step.textContent = `${capital(name)}: ${number(done)} of ${number(total)} (${percent(part)})`;
    } else {
      this.bar.removeAttribute("value");
      this.step.textContent = done > 0 ? `${capital(name)}: ${number(done)}` : `${capital(name)}…`;
    }
  }
}

/**
 * @param {Api.Job} job
 * @param {Gauge} gauge
 * @param {Content} control
 * @returns {HTMLElement}
 */
export function runningEntry(job, gauge, control) {
  return entry(job, badge("info", "Running"), control, [gauge.bar, gauge.step]);
}

/**
 * @param {AbortSignal} signal
 * @param {Api.Job} job
 * @param {Api.Job[]} others those on the same page
 * @returns {HTMLElement}
 */
export function endedEntry(signal, job, others) {
  const rebuilt = rebuiltSince(job, others);
  const fields = Object.entries(job.result ?? {});
  /** @param {[string, unknown]} field */
  const bad = ([key, value]) => TROUBLES.includes(key) && Number(value) > (key === "unrepaired_blobs" ? rebuilt : 0);
  const troubled = fields.some(([key, value]) =>
    Array.isArray(value) ? value.length > 0 && key !== "notes" : bad([key, value]),
  );
  const figures = fields.map(([key, value]) => {
    const hidden = value === null || Array.isArray(value) || (key === "unrepaired_blobs" && !job.request.repair);
    const label = h("dt", {}, key === "reclaimed_bytes" ? "Bytes found to free" : capital(key.replaceAll("_", " ")));
    return !hidden && h("div", { class: bad([key, value]) && "bad" }, label, h("dd", {}, figure(key, value)));
  });
  const state = job.interrupted && job.state === "failed" ? "interrupted" : job.state;
  const marks = [
    (job.state !== "done" || !troubled) && badge(job.interrupted ? "warn" : TONES[job.state], capital(state)),
    troubled && badge("warn", "Needs attention"),
  ];
  const lost = button("Show the lost objects", () => showLost(signal, job));
  return entry(job, marks, null, [
    job.error && job.state !== "done" && notice(state === "failed" ? "bad" : "warn", prose(job.error)),
    report(job, rebuilt),
    fields.length > 0 && !job.request.dry_run && h("dl", { class: "report" }, figures),
    Boolean(job.result?.lost_objects) && h("div", {}, lost),
  ]);
}

/**
 * @param {Api.Job} job
 * @param {Content} marks
 * @param {Content} control
 * @param {Content} body
 * @returns {HTMLElement}
 */
function entry(job, marks, control, body) {
  const what = h("span", { class: "row" }, h("strong", {}, title(job.request)), marks);
  const who = { schedule: "on schedule", automatic: "automatic" }[job.by] ?? [
    "by ",
    name(job.by.replace(/^token:/, "")),
  ];
  const time = h("span", { class: "row muted" }, h("span", {}, who, ", ", when(job.ended ?? job.started)), control);
  return h("li", {}, h("div", { class: "row apart" }, what, time), body);
}

/**
 * @param {Api.JobRequest} request
 * @returns {Content}
 */
function title({ kind, deep, repair, dry_run: dryRun, purge, active, at = "", bucket = "", cloud = "", pool = "" }) {
  /** @type {Record<Api.JobRequest["kind"], Content>} */
  const titles = {
    scrub: ["Scrub", deep ? `, reading ${percent(deep)}` : "", repair && ", with repair"],
    repair: "Repair",
    gc: [purge ? "Purge" : "Collection", dryRun && ", as a dry run"],
    rewind: ["Rewind of ", name(bucket), " to ", prose(at), dryRun && ", as a dry run"],
    rekey: [active ? "Active rekey of " : "Rekey of ", bucketLink(bucket)],
    "bucket-move": ["Move of ", bucketLink(bucket), " to ", name(pool)],
    "bucket-remove": ["Removal of ", name(bucket)],
    import: ["Import of ", name(bucket)],
    "cloud-replace": ["Replacement of cloud ", name(cloud)],
    publish: ["Publishing ", bucketLink(bucket)],
    unpublish: ["Unpublishing ", bucketLink(bucket)],
    "key-replace": "New recovery key",
    "key-retire": "Retiring earlier recovery keys",
  };
  return titles[kind] ?? kind;
}

/**
 * @param {string} key
 * @param {unknown} value
 * @returns {Content}
 */
function figure(key, value) {
  if (typeof value === "number") {
    return key.includes("bytes") ? bytes(value) : number(value);
  }
  if (typeof value === "boolean") {
    return value ? "Yes" : "No";
  }
  return key === "bucket" ? name(String(value)) : prose(String(value));
}

/**
 * @param {AbortSignal} signal
 * @param {Api.Job} job
 */
function showLost(signal, job) {
  const closed = new AbortController();
  /** @param {Api.Page<Api.LostObject>} page */
  const listing = ({ items }) =>
    table(
      items,
      ["Bucket", (lost) => name(lost.bucket)],
      ["Key", (lost) => name(lost.key)],
      ["Version", (lost) => describe(lost)[0]],
      ["What to do", (lost) => describe(lost)[1]],
    );
  const list = paged(
    AbortSignal.any([signal, closed.signal]),
    (query) => get(path`jobs/${job.id}/lost?` + query),
    listing,
  );
  tell("Objects beyond repair", list.element).addEventListener("close", () => closed.abort());
}

/**
 * @param {Api.LostObject} lost
 * @returns {[string, string]} which version it is, and what to do
 */
function describe({ removed, upload_id: upload, version_id: version }) {
  if (removed) {
    return ["Only in history", "Nothing. A rewind cannot bring it back."];
  }
  if (upload) {
    return ["An open upload", "Abort it, and upload the file again."];
  }
  return version
    ? [`Older version ${version}`, "Upload the same bytes again, or delete this version by its id with an S3 client."]
    : ["Current", "Upload it again, or delete it."];
}
