// The list of users, and adding one.

import { call, get } from "./api.js";
import { showKeys } from "./clients.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { ask, field, input, withSecret } from "./forms.js";
import { paged } from "./live.js";
import { addMachine } from "./machine.js";
import { action, chips, empty, heading, name, table, userLink } from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @returns {Content}
 */
export function usersView(signal) {
  const list = paged(signal, (query) => get(`users?${query}`), listing, { remembered: true, searched: "user" });
  const adding = action("Add user", () => add(list.refresh), "primary");
  return [
    heading(
      "Users",
      "Each has their own S3 keys. Policies admit them by their attributes.",
      action("Add a machine…", () => addMachine(list.refresh)),
      adding,
    ),
    h("div", { class: "card" }, list.element),
  ];
}

/**
 * @param {HTMLInputElement} control
 * @returns {string[]}
 */
export function attributesIn(control) {
  const parts = control.value.split(",").map((part) => part.trim());
  return [...new Set(parts.filter((part) => part !== ""))];
}

/**
 * @param {Api.Page<Api.User>} page
 * @returns {HTMLElement}
 */
function listing({ items }) {
  if (items.length === 0) {
    return empty("No users yet", "Only the root credentials can use the store. Add a user for each person or machine.");
  }
  return table(
    items,
    ["User", (user) => userLink(user.name)],
    ["Attributes", (user) => chips(user.attributes)],
    ["Tenant", (user) => name(user.tenant), "minor"],
    ["Access keys", (user) => number(user.access_keys.length), "number minor"],
  );
}

/** @param {() => unknown} onAdded */
function add(onAdded) {
  const user = input({ required: true });
  const attributes = input({ placeholder: "finance, eu" });
  const tenant = input({ placeholder: "The user's name" });
  const email = input({ inputmode: "email", placeholder: "Optional" });
  ask({
    title: "Add a user",
    content: [
      field("Name", user),
      field("Attributes", attributes, "With commas between them."),
      field("Tenant", tenant, "A tenant's users deduplicate together and share a quota."),
      field("Email", email),
    ],
    verb: "Add",
    async send() {
      /** @type {Partial<Api.NewUser>} */
      const wanted = {
        name: user.value.trim(),
        attributes: attributesIn(attributes),
        tenant: tenant.value.trim() || null,
        email: email.value.trim() || null,
      };
      /** @type {Promise<Api.AddedUser>} */
      const sent = call("POST", "users", wanted);
      const { made, pending } = await withSecret(sent);
      onAdded();
      return () => showKeys(made.user.name, made.keys, pending);
    },
  });
}
