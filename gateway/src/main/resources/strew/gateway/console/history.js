// What has left a bucket, and rewinding it.

import { get, path } from "./api.js";
import { h } from "./dom.js";
import { downloadButton, showVersions } from "./files.js";
import { bytes, capital, count, moment } from "./format.js";
import { ask, field, input } from "./forms.js";
import { finishJob, startJob } from "./jobs.js";
import { live, paged } from "./live.js";
import { report } from "./reports.js";
import { action, button, card, empty, name, notice, table, when } from "./widgets.js";

const CHANGES_SHOWN = 20;
const TIMELINE_PAUSE_MS = 300_000;

/** @type {Record<Api.Removal["cause"], string>} */
const CAUSES = {
  delete: "Deleted",
  overwrite: "Overwritten",
  amend: "Tags, ACL or lock changed",
  lifecycle: "Expired",
  rewind: "Replaced by a rewind",
};

/**
 * @param {AbortSignal} signal
 * @param {string} bucket
 * @returns {Content}
 */
export function historyView(signal, bucket) {
  /** @param {string} time */
  const justBefore = (time) => new Date(Date.parse(time) - 1).toISOString();

  /** @type {(key: string, removed: string) => HTMLElement} */
  const download = (key, removed) => downloadButton(bucket, path`key=${key}&at=${justBefore(removed)}`);

  /** @param {Api.Timeline} timeline */
  function drawTimeline({ bursts, complete }) {
    /** @param {Api.Burst} burst */
    const undo = ({ first }) => action("Rewind to before…", () => plan(signal, bucket, justBefore(first), ""), "quiet");
    const rows = table(
      bursts,
      [
        "When",
        ({ first, last }) => [moment(first), moment(last) !== moment(first) && ` to ${moment(last).slice(-5)}`],
        "lead",
      ],
      ["What", (burst) => `${CAUSES[burst.cause]}: ${count(burst.versions, "version")}`],
      ["Size", (burst) => bytes(burst.bytes), "number minor"],
      ["By", (burst) => name(burst.by ?? "strew"), "minor"],
      ["", undo, "number"],
    );
    return [
      bursts.length === 0 ? h("p", { class: "muted" }, "Nothing yet.") : h("div", { class: "timeline" }, rows),
      !complete && notice("warn", "History holds too much to sum it all up here. The list by key has the rest."),
    ];
  }

  /** @param {Api.Removals} page */
  function listing({ earliest, items }) {
    if (items.length === 0) {
      return empty("Nothing here has been deleted or overwritten", `History reaches back to ${moment(earliest)}.`);
    }
    return table(
      items,
      ["Key", (removal) => name(removal.key), "lead"],
      ["What", (removal) => CAUSES[removal.cause]],
      ["When", (removal) => when(removal.time)],
      ["By", (removal) => name(removal.by ?? "strew"), "minor"],
      [
        "",
        ({ key, time, kept, marker, version }) => [
          kept && button("Versions", () => showVersions(signal, bucket, key), "quiet"),
          !kept && !marker && version === "null" && download(key, time),
          action("Undo…", () => plan(signal, bucket, justBefore(time), key), "quiet"),
        ],
        "number",
      ],
    );
  }

  const list = paged(signal, (query) => get(path`buckets/${bucket}/history?` + query), listing, {
    audited: true,
    remembered: true,
  });
  const rewind = action("Rewind…", () => plan(signal, bucket, "", ""));
  const timeline = live(signal, () => get(path`buckets/${bucket}/timeline`), drawTimeline, {
    pauseMs: () => TIMELINE_PAUSE_MS,
  });
  return [card("Timeline", rewind, timeline.element), card("Deletes and overwrites, by key", null, list.element)];
}

/**
 * @param {AbortSignal} signal
 * @param {string} bucket
 * @param {string} time
 * @param {string} start
 */
function plan(signal, bucket, time, start) {
  const at = input({ value: time, required: true });
  const prefix = input({ value: start, placeholder: "Every key" });
  const into = input({ placeholder: "This bucket" });
  ask({
    title: ["Rewind ", name(bucket)],
    content: [
      field("Back to", at, "An age such as 90m, or a time such as 2030-01-31T18:00:00Z."),
      field("Keys that begin with", prefix),
      field("Into a new bucket", into),
    ],
    verb: "Preview",
    async send() {
      /** @type {Api.JobRequest} */
      const request = {
        kind: "rewind",
        bucket,
        at: at.value.trim(),
        prefix: prefix.value,
        into: into.value.trim() || null,
      };
      const job = await finishJob(signal, { ...request, dry_run: true });
      /** @type {Api.Page<Api.RewindChange>} */
      const changes = await get(path`jobs/${job.id}/changes?limit=${String(CHANGES_SHOWN)}`);
      return () => offer(job, changes);
    },
  });
}

/**
 * @param {Api.Job} preview its request has the time that an age stood for
 * @param {Api.Page<Api.RewindChange>} changes
 */
function offer(preview, { items, next }) {
  const { prefix } = preview.request;
  ask({
    title: `Rewind to ${moment(preview.request.at ?? "")}?`,
    content: [
      report(preview),
      prefix &&
        items.some((change) => change.key !== prefix) &&
        notice("warn", h("span", {}, "This covers every key that begins with ", name(prefix), ".")),
      items.length > 0 &&
        table(
          items,
          ["Key", (change) => name(change.key)],
          ["Change", (change) => capital(change.action)],
          ["Size", (change) => bytes(change.size), "number"],
        ),
      h("p", { class: "hint" }, next && "These are the first of the keys. ", "A rewind can itself be undone."),
    ],
    verb: "Rewind",
    async send() {
      await startJob({ ...preview.request, dry_run: false });
      location.hash = "#/jobs";
    },
  });
}
