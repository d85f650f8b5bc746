// Removing a user: what it would do, and then doing it.

import { call, explain, get, path } from "./api.js";
import { h } from "./dom.js";
import { ask, choice, field, input, tell } from "./forms.js";
import { finishJob } from "./jobs.js";
import { chips, name, notice, toast } from "./widgets.js";

/** @param {Api.User} user */
export function removeUser(user) {
  const heir = input({ value: "root", required: true });
  ask({
    title: ["Remove ", name(user.name), "?"],
    content: [
      h("p", {}, "Their keys stop working at once, and their kits are revoked. No object is deleted."),
      field("Give their buckets to", heir, "A user, or root."),
    ],
    verb: "Next",
    async send() {
      const to = heir.value.trim();
      /** @type {Api.Departure} */
      const departure = await get(path`users/${user.name}/departure?heir=${to}`);
      return () => confirm(user, to, departure);
    },
  });
}

/**
 * @param {Api.User} user
 * @param {string} heir
 * @param {Api.Departure} departure
 */
function confirm({ name: user, revision }, heir, { owned, to_rekey: readable, warnings }) {
  const rekey = input({ type: "checkbox", checked: true });
  ask({
    title: ["Remove ", name(user), "?"],
    content: [
      h("p", {}, owned.length > 0 ? [name(heir), " gets ", chips(owned)] : "They own no bucket."),
      readable.length > 0 && [
        h("p", {}, "Until a rekey, a kit of theirs still opens what these buckets hold now: ", chips(readable)),
        choice(rekey, "Rekey those buckets now", "No data moves. The rekeys run in turn: keep this page open."),
      ],
      warnings.map((warning) => notice("warn", warning)),
    ],
    verb: "Remove",
    danger: true,
    async send() {
      /** @type {Api.Losses} */
      const losses = await call("DELETE", path`users/${user}?heir=${heir}&revision=${revision}`);
      const left = rekey.checked ? await rekeyAll(losses.rekeyed_buckets) : [];
      const done = rekey.checked && losses.rekeyed_buckets.length > 0 && left.length === 0;
      const leave = () => {
        toast(name(user), " is removed.", done && " The buckets that they read are rekeyed.");
        location.hash = "#/users";
      };
      return left.length === 0 ? leave : () => tell("Not all are rekeyed", left).addEventListener("close", leave);
    },
  });
}

/**
 * @param {string[]} buckets
 * @returns {Promise<Content[]>} a notice for each that failed
 */
async function rekeyAll(buckets) {
  const failures = [];
  for (const bucket of buckets) {
    try {
      await finishJob(new AbortController().signal, { kind: "rekey", bucket, active: true });
    } catch (error) {
      failures.push(notice("warn", h("span", {}, name(bucket), `: ${explain(error)}`)));
    }
  }
  return failures;
}
