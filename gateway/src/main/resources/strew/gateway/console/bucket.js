// One bucket: its figures, its watch, its policy and its key.

import { get, path } from "./api.js";
import { bucketBadges } from "./buckets.js";
import { h } from "./dom.js";
import { bytes, count, number } from "./format.js";
import { ask, choice, group, input } from "./forms.js";
import { startJob } from "./jobs.js";
import { live } from "./live.js";
import { policyEditor } from "./policy.js";
import { watchCard } from "./watch.js";
import { action, heading, name, stats, userLink, when } from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @param {string} bucket
 * @returns {Content}
 */
export function bucketView(signal, bucket) {
  const route = path`buckets/${bucket}`;
  /** @type {import("./live.js").Live} */
  const facts = live(
    signal,
    () => get(route),
    (/** @type {Api.Bucket} */ found) => [figures(found), watchCard(found, () => facts.refresh())],
  );
  /** @param {Api.Policy} policy */
  const editor = (policy) => policyEditor(signal, bucket, policy, facts.refresh);
  /** @type {Promise<Api.Policy> | undefined} */
  let first;
  // The policy is loaded once, so that no refresh can replace a draft.
  const load = () => {
    first ??= get(`${route}/policy`);
    return first.catch((error) => {
      first = undefined;
      throw error;
    });
  };
  return [
    h("a", { class: "crumb", href: "#/buckets" }, "Buckets"),
    heading(
      name(bucket),
      null,
      action("Rekey…", () => rekey(bucket)),
    ),
    facts.element,
    live(signal, load, editor).element,
  ];
}

/**
 * @param {Api.Bucket} bucket
 * @returns {HTMLElement}
 */
function figures(bucket) {
  return stats(
    ["Size", bytes(bucket.bytes), `in ${count(bucket.objects, "object")}`],
    ["Last write", bucket.last_write ? when(bucket.last_write) : "never"],
    ["Owner", userLink(bucket.owner), ["in pool ", name(bucket.pool)]],
    ["Key version", number(bucket.key_version), h("span", { class: "row" }, bucketBadges(bucket))],
  );
}

/** @param {string} bucket */
function rekey(bucket) {
  const lazy = input({ type: "radio", name: "kind", checked: true });
  const active = input({ type: "radio", name: "kind" });
  ask({
    title: ["Rekey ", name(bucket)],
    content: [
      h("p", {}, "The gateway refuses a user who has lost access at once. A new key also shuts out their restore kit."),
      group(
        "Give a new key to",
        choice(lazy, "Later writes", "A revoked kit still opens the older objects."),
        choice(active, "Every object", "A revoked kit opens nothing that is now published. No data moves."),
      ),
      h("p", { class: "hint" }, "Neither protects what somebody saved beforehand."),
    ],
    verb: "Rekey",
    async send() {
      await startJob({ kind: "rekey", bucket, active: active.checked });
      location.hash = "#/jobs";
    },
  });
}
