// A user's restore kits.

import { call, path } from "./api.js";
import { h } from "./dom.js";
import { ask, showSecret, withSecret } from "./forms.js";
import { action, button, card, chips, empty, name, notice, prose, table, toast, when } from "./widgets.js";

/**
 * @param {Api.User} user
 * @param {() => unknown} onChange
 * @returns {HTMLElement}
 */
export function kitsCard(user, onChange) {
  return card(
    "Restore kits",
    action("New kit…", () => issue(user.name, onChange)),
    user.kits.length === 0
      ? empty("No kits", "With a kit, a user restores published buckets straight from the clouds.")
      : table(
          user.kits,
          ["Kit", (kit) => String(kit.serial)],
          ["Attributes", (kit) => chips(kit.attributes), "minor"],
          ["Made", (kit) => when(kit.created)],
          ["", (kit) => action("Revoke…", () => revoke(user.name, kit.serial, onChange), "quiet"), "number"],
        ),
  );
}

/**
 * @param {string} user
 * @param {() => unknown} onChange
 */
function issue(user, onChange) {
  ask({
    title: ["New kit for ", name(user)],
    content: h("p", {}, "It opens the published buckets that they may read now, even while this gateway is down."),
    verb: "Make kit",
    async send() {
      /** @type {Promise<Api.KitFile>} */
      const sent = call("POST", path`users/${user}/kit-files`);
      const { made, pending } = await withSecret(sent);
      onChange();
      return () => offer(made, pending);
    },
  });
}

/**
 * @param {Api.KitFile} kit
 * @param {Content} pending
 */
function offer({ serial, text, warnings }, pending) {
  const file = `kit-${serial}.toml`;
  const address = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  showSecret(
    `Kit ${serial}`,
    pending,
    notice(
      "warn",
      "Save it now: it is not offered again. It holds keys and cloud credentials, so hand it over in secret.",
    ),
    h(
      "div",
      {},
      button("Save the kit", () => h("a", { href: address, download: file }).click()),
    ),
    h("p", {}, prose(`To use it: \`strew restore --kit ${file}\``)),
    warnings.map((warning) => notice("warn", prose(warning))),
  ).addEventListener("close", () => URL.revokeObjectURL(address));
}

/**
 * @param {string} user
 * @param {number} serial
 * @param {() => unknown} onChange
 */
function revoke(user, serial, onChange) {
  ask({
    title: [`Revoke kit ${serial} of `, name(user), "?"],
    content: h("p", {}, "It opens nothing that is written from now on, and can never be made to work again."),
    verb: "Revoke",
    danger: true,
    async send() {
      /** @type {Api.Losses} */
      const { rekeyed_buckets: open } = await call("DELETE", path`users/${user}/kits/${String(serial)}`);
      toast("The kit is revoked.", open.length > 0 && [" Until a rekey, it still opens what is now in ", chips(open)]);
      onChange();
    },
  });
}
