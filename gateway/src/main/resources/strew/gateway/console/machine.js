// Adding a machine that sends backups: its user, its bucket and their limits, at once.

import { call } from "./api.js";
import { showKeys } from "./clients.js";
import { h } from "./dom.js";
import { GIB } from "./format.js";
import { ask, field, input, withSecret } from "./forms.js";

/** @param {() => unknown} onAdded */
export function addMachine(onAdded) {
  /** @param {number} value */
  const amount = (value) => input({ type: "number", min: 0, value, required: true });
  const machine = input({ required: true });
  const client = h(
    "select",
    {},
    ["aws", "rclone", "restic", "duplicity"].map((each) => h("option", {}, each)),
  );
  const [lock, expiry, kept, quota, watch] = [30, 90, 7, 1000, 26].map(amount);
  ask({
    title: "Add a machine",
    content: [
      field("Name", machine, "Also that of its bucket, which is the only one that it can write."),
      field("Client", client),
      field("Lock, in days", lock, "How long it cannot destroy what it has written. A 0 turns any of these off."),
      field("Expiry, in days", expiry, "When replaced and deleted files go."),
      field(
        "Dated files kept",
        kept,
        "Files with dates in their names expire too, but for this many of each kind. Those of restic and duplicity never do.",
      ),
      field("Quota, in GiB", quota),
      field("Watch, in hours", watch, "How long it may go without a backup."),
    ],
    verb: "Add",
    async send() {
      /** @type {Api.NewMachine} */
      const wanted = {
        name: machine.value.trim(),
        bucket: machine.value.trim(),
        pool: null,
        lock_days: lock.valueAsNumber,
        expiry_days: expiry.valueAsNumber,
        keep_dated: ["restic", "duplicity"].includes(client.value) ? 0 : kept.valueAsNumber,
        quota_bytes: quota.valueAsNumber * GIB || null,
        watch: watch.valueAsNumber > 0 ? `PT${watch.valueAsNumber}H` : null,
      };
      /** @type {Promise<Api.AddedMachine>} */
      const sent = call("POST", "machines", wanted);
      const { made, pending } = await withSecret(sent);
      onAdded();
      return () => showKeys(made.user, made.keys, pending, { bucket: made.bucket, client: client.value });
    },
  });
}
