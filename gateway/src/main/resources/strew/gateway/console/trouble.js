// What to do about a cloud in trouble, and the repair that follows.

import { call, explain, get, path } from "./api.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { ask } from "./forms.js";
import { Gauge, runningEntry } from "./job.js";
import { startJob } from "./jobs.js";
import { live } from "./live.js";
import { action, card, name, prose, toast } from "./widgets.js";

const BUSY_PAUSE_MS = 1000;
const IDLE_PAUSE_MS = 5000;

/** @type {Record<Exclude<Api.Cloud["condition"], "working">, [state: string, advice: string]>} */
const ADVICE = {
  unreachable: [
    "is down",
    "If this is an outage, wait: what the cloud misses is repaired when it is back. If it is a disk, mount it. If its credentials have changed, put the new ones in `strew.toml`, and reconnect. If it is gone for good, replace it.",
  ],
  lost: [
    "has lost its data, or is not mounted",
    "If it is a disk, mount it. Otherwise replace it, which rebuilds all that it held from the other clouds.",
  ],
  full: [
    "is full",
    "Raise its quota or free some space there, or collect unused space under Jobs. Or replace it with a larger one. What it misses is repaired once it has room.",
  ],
  unwritable: [
    "takes no writes",
    "Check its permissions. If its credentials have changed, put the new ones in `strew.toml`, and reconnect.",
  ],
};

/**
 * @param {Api.Status} status
 * @param {() => unknown} onChange
 * @returns {Content}
 */
export function troubleCard(status, onChange) {
  const parts = status.clouds.map((cloud) => {
    if (cloud.condition === "working") {
      return null;
    }
    const [state, advice] = ADVICE[cloud.condition];
    const buttons = [
      cloud.condition !== "lost" && action("Reconnect", () => reconnect(cloud.name, onChange)),
      action("Replace…", () => replace(cloud.name, onChange)),
    ];
    return h(
      "div",
      { class: "stack", role: "group", "aria-label": `Cloud ${cloud.name}` },
      h("p", {}, h("strong", {}, "Cloud ", name(cloud.name), ` ${state}. `), whatWorks(status, cloud.name)),
      h("p", {}, prose(advice)),
      h("div", { class: "row" }, buttons),
    );
  });
  const lost = status.alerts.some((alert) => alert.name === "data_lost");
  const jobs = h("a", { href: "#/jobs" }, "Jobs");
  const losses =
    lost &&
    h(
      "p",
      {},
      "A scrub, under ",
      jobs,
      ", names the lost objects. The alert ends once each is uploaded again, or that very version is deleted.",
    );
  return (lost || parts.some(Boolean)) && card("What to do", null, losses, parts);
}

/**
 * @param {Api.Status} status
 * @param {string} cloud
 * @returns {string} of the pools that it is in
 */
function whatWorks(status, cloud) {
  const pools = status.pools.filter((pool) => pool.clouds.includes(cloud));
  const spare = Math.min(...pools.map((pool) => pool.spare_clouds));
  const whose = pools.length === status.pools.length ? "" : " in its pools";
  if (pools.length === 0) {
    return "It is in no pool.";
  }
  if (spare < 0) {
    return `Reads and writes fail${whose} until enough clouds are back. Do not replace one that may return.`;
  }
  const works = pools.every((pool) => pool.writable) ? "Reads and writes work" : "Reads work, but writes fail";
  return `${works}${whose}. ${spare === 0 ? "No more clouds" : count(spare, "more cloud")} can be lost.`;
}

/**
 * @param {string} cloud
 * @param {() => unknown} onChange
 */
function reconnect(cloud, onChange) {
  call("POST", path`clouds/${cloud}/reconnect`).then(onChange, (error) => toast(prose(explain(error))));
}

/**
 * @param {string} cloud
 * @param {() => unknown} onChange
 */
function replace(cloud, onChange) {
  const steps = [
    "To use another bucket or folder, first give this cloud its new place in `strew.toml`. To refill the same place, change nothing.",
    "Its blobs are copied from the old place if that can be read, and otherwise rebuilt from the other clouds, which may charge for the download.",
  ];
  ask({
    title: ["Replace cloud ", name(cloud)],
    content: steps.map((step) => h("p", {}, prose(step))),
    verb: "Replace",
    async send() {
      await startJob({ kind: "cloud-replace", cloud });
      onChange();
    },
  });
}

/**
 * Follows the repairs and replacements that run.
 * @param {AbortSignal} signal
 * @param {() => unknown} onEnd
 * @returns {import("./live.js").Live}
 */
export function repairsCard(signal, onEnd) {
  /** @type {Map<string, Gauge>} */
  let gauges = new Map();

  async function load() {
    /** @type {Api.Page<Api.Job>} The health card says why, if they cannot be read. */
    const { items } = await get("jobs").catch(() => ({ items: [], next: null }));
    const running = items.filter((job) => job.state === "running");
    const replacements = running.filter((job) => job.request.kind === "cloud-replace");
    // A replacement follows the repair that does its work.
    return replacements.length > 0 ? replacements : running.filter((job) => job.request.kind === "repair");
  }

  /** @param {Api.Job[]} jobs */
  function draw(jobs) {
    if ([...gauges.keys()].some((id) => jobs.every((job) => job.id !== id))) {
      onEnd();
    }
    gauges = new Map();
    const entries = jobs.map((job) => {
      const gauge = new Gauge();
      gauges.set(job.id, gauge);
      return runningEntry(job, gauge, null);
    });
    return jobs.length > 0 && card("Repair", null, h("ul", { class: "jobs" }, entries));
  }

  return live(signal, load, draw, {
    quiet: true,
    pauseMs: (jobs) => (jobs.length > 0 ? BUSY_PAUSE_MS : IDLE_PAUSE_MS),
    shape: (jobs) => jobs.map((job) => job.id),
    update(jobs) {
      for (const job of jobs) {
        gauges.get(job.id)?.show(job.step);
      }
    },
  });
}
