// One user: their attributes, keys, kits and buckets.

import { reached } from "./access.js";
import { call, get, path } from "./api.js";
import { showKeys } from "./clients.js";
import { removeUser } from "./departure.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { ask, choice, field, group, input, withSecret } from "./forms.js";
import { kitsCard } from "./kits.js";
import { live, paged } from "./live.js";
import { attributesIn } from "./users.js";
import { action, card, chips, empty, heading, name, stats, table, toast, when } from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @param {string[]} address
 * @returns {Content}
 */
export function userView(signal, [user]) {
  /** @type {Api.User | undefined} */
  let shown;
  const buckets = paged(signal, (query) => get(path`users/${user}/buckets?` + query), reached);
  /** @type {import("./live.js").Live} */
  const body = live(
    signal,
    () => get(path`users/${user}`),
    (/** @type {Api.User} */ found) => details(found, () => Promise.all([body.refresh(), buckets.refresh()])),
    {
      update(found) {
        shown = found;
      },
    },
  );
  return [
    h("a", { class: "crumb", href: "#/users" }, "Users"),
    heading(
      name(user),
      null,
      action("Remove user…", () => shown && removeUser(shown), "danger"),
    ),
    body.element,
    card("Buckets", null, buckets.element),
  ];
}

/**
 * @param {Api.User} user
 * @param {() => unknown} onChange
 * @returns {Content}
 */
function details(user, onChange) {
  const keys = table(
    user.access_keys,
    ["Access key", (key) => h("code", {}, key.id)],
    ["Made", (key) => when(key.created), "minor"],
    ["Last used", (key) => (key.last_used ? when(key.last_used) : "never"), "minor"],
    ["", (key) => action("Delete…", () => deleteKey(user.name, key.id, onChange), "quiet"), "number"],
  );
  return [
    stats(
      ["Tenant", name(user.tenant)],
      ["Added", when(user.created)],
      [
        "Email",
        user.email ? name(user.email) : "None",
        action("Change email…", () => changeEmail(user, onChange), "quiet"),
      ],
    ),
    card(
      "Attributes",
      action("Change…", () => changeAttributes(user, onChange)),
      chips(user.attributes),
    ),
    card(
      "Access keys",
      action("New access key…", () => addKey(user, onChange)),
      user.access_keys.length > 0 ? keys : empty("No access keys", "This user cannot sign a request."),
    ),
    kitsCard(user, onChange),
  ];
}

/**
 * @param {Api.User} user
 * @param {() => unknown} onChange
 */
function changeAttributes(user, onChange) {
  const kept = user.attributes.map(() => input({ type: "checkbox", checked: true }));
  const given = input();
  const choices = kept.map((box, i) => choice(box, name(user.attributes[i])));
  ask({
    title: ["Attributes of ", name(user.name)],
    content: [
      field("Give", given, "With commas between them."),
      kept.length > 0 &&
        group("Keep", choices, h("p", { class: "hint" }, "Taking one away revokes the user's kits that hold it.")),
    ],
    verb: "Save",
    async send() {
      /** @type {Api.Attributes} */
      const change = { give: attributesIn(given), take: user.attributes.filter((_, i) => !kept[i].checked) };
      async function save() {
        const route = path`users/${user.name}/attributes?revision=${user.revision}`;
        toast("The attributes are saved.", consequences(await call("POST", route, change)));
        onChange();
      }
      /** @type {Api.AttributesPreview} */
      const { losing } = await call("POST", path`users/${user.name}/attributes/preview`, change);
      const title = ["Take access from ", name(user.name), "?"];
      const content = h("p", {}, "From their next request they have less access, or none, to ", chips(losing));
      return losing.length === 0
        ? save()
        : () => ask({ title, content, verb: "Take access", danger: true, send: save });
    },
  });
}

/**
 * @param {Api.User} user
 * @param {() => unknown} onChange
 */
function changeEmail({ name: user, email, revision }, onChange) {
  const address = input({ inputmode: "email", value: email ?? "" });
  ask({
    title: ["Email of ", name(user)],
    content: field("Address", address, "An ACL may name the user by it. Leave it empty for none."),
    verb: "Save",
    async send() {
      const route = path`users/${user}/email?revision=${revision}`;
      const wanted = address.value.trim();
      await (wanted === "" ? call("DELETE", route) : call("PUT", route, { email: wanted }));
      onChange();
    },
  });
}

/**
 * @param {Api.User} user
 * @param {() => unknown} onChange
 */
function addKey({ name: user, revision }, onChange) {
  ask({
    title: "New access key",
    content: h(
      "p",
      {},
      "The present keys go on working. To rotate, change the clients over, and then delete the old key.",
    ),
    verb: "Make key",
    async send() {
      /** @type {Promise<Api.KeyPair>} */
      const sent = call("POST", path`users/${user}/keys?revision=${revision}`, {});
      const { made, pending } = await withSecret(sent);
      onChange();
      return () => showKeys(user, made, pending);
    },
  });
}

/**
 * @param {string} user
 * @param {string} key
 * @param {() => unknown} onChange
 */
function deleteKey(user, key, onChange) {
  ask({
    title: "Delete this access key?",
    content: h("p", {}, "Clients that sign with ", h("code", {}, key), " are refused from their next request."),
    verb: "Delete key",
    danger: true,
    async send() {
      await call("DELETE", path`users/${user}/keys/${key}`);
      onChange();
    },
  });
}

/**
 * @param {Api.Losses} losses
 * @returns {Content}
 */
function consequences({ rekeyed_buckets: rekeyed, revoked_kits: kits }) {
  return [
    kits.length > 0 && ` Revoked ${count(kits.length, "kit")}.`,
    rekeyed.length > 0 && ` Later writes to ${count(rekeyed.length, "bucket")} get a new key.`,
  ];
}
