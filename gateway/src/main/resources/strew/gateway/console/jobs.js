// The list of long jobs, and starting them.

import { call, explain, get, path } from "./api.js";
import { h } from "./dom.js";
import { ask, choice, group, input } from "./forms.js";
import { endedEntry, Gauge, runningEntry } from "./job.js";
import { paged } from "./live.js";
import { action, empty, heading, toast } from "./widgets.js";

const BUSY_PAUSE_MS = 500;
const IDLE_PAUSE_MS = 5000;

/**
 * @param {Api.JobRequest} request
 * @param {string} [revision] of its bucket
 * @returns {Promise<Api.Job>}
 */
export function startJob(request, revision) {
  return call("POST", revision ? path`jobs?revision=${revision}` : "jobs", request);
}

/**
 * Runs a job to its end, and fails if it does.
 * @param {AbortSignal} signal
 * @param {Api.JobRequest} request
 * @returns {Promise<Api.Job>}
 */
export async function finishJob(signal, request) {
  let job = await startJob(request);
  while (job.state === "running") {
    await new Promise((resume) => setTimeout(resume, BUSY_PAUSE_MS));
    signal.throwIfAborted();
    job = await get(path`jobs/${job.id}`);
  }
  if (job.state !== "done") {
    throw new Error(job.error ?? "The job was cancelled.");
  }
  return job;
}

/**
 * @param {AbortSignal} signal
 * @returns {Content}
 */
export function jobsView(signal) {
  /** @type {Map<string, Gauge>} */
  const gauges = new Map();

  /** @param {Api.Page<Api.Job>} page */
  function listing({ items }) {
    gauges.clear();
    if (items.length === 0) {
      return empty("No jobs yet", "Scrubs, collections and repairs are listed here, whoever starts them.");
    }
    const entries = items.map((job) => {
      if (job.state !== "running") {
        return endedEntry(signal, job, items);
      }
      const gauge = new Gauge();
      gauges.set(job.id, gauge);
      return runningEntry(job, gauge, job.by !== "automatic" && action("Cancel", () => cancel(job)));
    });
    return h("ul", { class: "jobs" }, entries);
  }

  /** @param {Api.Job} job */
  function showProgress({ id, step }) {
    gauges.get(id)?.show(step);
  }

  /** @param {Api.Job} job */
  function cancel(job) {
    call("POST", path`jobs/${job.id}/cancel`).then(list.refresh, (error) => toast(explain(error)));
  }

  const list = paged(signal, (query) => get(`jobs?${query}`), listing, {
    pauseMs: ({ items }) => (items.some((job) => job.state === "running") ? BUSY_PAUSE_MS : IDLE_PAUSE_MS),
    shape: ({ items }) => items.map((job) => [job.id, job.state]),
    update: ({ items }) => items.forEach(showProgress),
  });
  /** @param {Api.JobRequest} request */
  const start = (request) => startJob(request).then(list.rewind);
  return [
    heading(
      "Jobs",
      "They run beside reads and writes, and go on if you close this page.",
      action("Collect…", () => collect(start)),
      action("Scrub…", () => scrub(start), "primary"),
    ),
    h("div", { class: "card" }, list.element),
  ];
}

/** @param {(request: Api.JobRequest) => Promise<unknown>} start */
function scrub(start) {
  const depths = [0, 0.1, 1].map((value) => input({ type: "radio", name: "deep", value, checked: value === 0 }));
  const repair = input({ type: "checkbox", checked: true });
  ask({
    title: "Scrub the clouds",
    content: [
      group(
        "How much to read",
        choice(depths[0], "Only the listings", "Compares each cloud's checksums with the catalog."),
        choice(depths[1], "A tenth of the packs", "Each such scrub goes on where the last one stopped."),
        choice(depths[2], "Everything", "Downloads all that is stored, which clouds may charge for."),
      ),
      choice(repair, "Repair what is damaged"),
    ],
    verb: "Start scrub",
    send: () =>
      start({ kind: "scrub", deep: Number(depths.find((box) => box.checked)?.value), repair: repair.checked }),
  });
}

/** @param {(request: Api.JobRequest) => Promise<unknown>} start */
function collect(start) {
  const dryRun = input({ type: "checkbox" });
  ask({
    title: "Collect unused space",
    content: [
      h("p", {}, "Ends the history that is older than the grace period, and frees the chunks that nothing needs."),
      choice(dryRun, "Dry run", "Only reports what it would free and download."),
    ],
    verb: "Start collection",
    send: () => start({ kind: "gc", dry_run: dryRun.checked }),
  });
}
