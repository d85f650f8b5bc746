// Fields, and the dialogs that hold them.

import { explain, isPending } from "./api.js";
import { fill, h, keepFocus } from "./dom.js";
import { pendingNotice } from "./pending.js";
import { button, notice, prose } from "./widgets.js";

let ids = 0;

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Content} [hint]
 * @returns {HTMLElement}
 */
export function field(label, control, hint) {
  control.id = `field-${++ids}`;
  const note = hint ? h("div", { id: `${control.id}-hint`, class: "hint" }, hint) : null;
  if (note) {
    control.setAttribute("aria-describedby", note.id);
  }
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, note);
}

/**
 * @param {import("./dom.js").Attributes} [attributes]
 * @returns {HTMLInputElement}
 */
export function input(attributes) {
  return h("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/**
 * @param {HTMLInputElement} control a checkbox or a radio button
 * @param {Content} label
 * @param {string} [hint]
 * @returns {HTMLElement}
 */
export function choice(control, label, hint) {
  return h("label", { class: "choice" }, control, h("span", {}, label, hint && h("span", { class: "hint" }, hint)));
}

/**
 * @param {string} legend
 * @param {Content[]} content
 * @returns {HTMLElement}
 */
export function group(legend, ...content) {
  return h("fieldset", {}, h("legend", {}, legend), content);
}

/**
 * A form that sends once at a time, and shows why it was refused.
 * @param {Content} content
 * @param {Content} buttons
 * @param {() => Promise<unknown>} send
 * @returns {HTMLFormElement}
 */
export function form(content, buttons, send) {
  const trouble = h("div");
  const element = h("form", { class: "stack" }, content, trouble, h("div", { class: "row buttons" }, buttons));
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy === "true") {
      return;
    }
    element.ariaBusy = "true";
    fill(trouble);
    try {
      await send();
    } catch (error) {
      fill(trouble, isPending(error) ? pendingNotice(error.problem) : notice("bad", prose(explain(error))));
    } finally {
      element.ariaBusy = "false";
    }
  });
  return element;
}

/**
 * @param {Content} title
 * @param {Content[]} content
 * @returns {HTMLDialogElement}
 */
export function dialog(title, ...content) {
  const id = `dialog-${++ids}`;
  const element = h("dialog", { "aria-labelledby": id }, h("div", { class: "stack" }, h("h2", { id }, title), content));
  element.addEventListener("close", () => {
    element.remove();
    keepFocus();
  });
  document.body.append(element);
  element.showModal();
  return element;
}

/**
 * A dialog that only tells.
 * @param {Content} title
 * @param {Content[]} content
 * @returns {HTMLDialogElement}
 */
export function tell(title, ...content) {
  const done = button("Done", () => element.close(), "primary");
  const element = dialog(title, content, h("div", { class: "row buttons" }, done));
  return element;
}

/**
 * A dialog that holds the only copy of a secret, so that Escape does not close it.
 * @type {typeof tell}
 */
export function showSecret(title, ...content) {
  const element = tell(title, content);
  element.addEventListener("keydown", (event) => event.key === "Escape" && event.preventDefault());
  return element;
}

/**
 * @param {string} label
 * @param {string} value
 * @returns {HTMLElement}
 */
export function copyable(label, value) {
  const box = input({ value, readonly: true, class: "key", onfocus: () => box.select() });
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(value);
    copy.textContent = "Copied";
  });
  // Browsers offer the clipboard only over HTTPS and on loopback.
  return h("div", { class: "copyable" }, field(label, box), isSecureContext && copy);
}

/**
 * Sends a change whose answer holds the only copy of a secret, which must be shown even while the change is pending.
 * @template T
 * @param {Promise<T>} sent
 * @returns {Promise<{made: T, pending: HTMLElement | null}>}
 */
export async function withSecret(sent) {
  try {
    return { made: await sent, pending: null };
  } catch (error) {
    if (isPending(error) && error.problem.result) {
      return { made: /** @type {T} */ (error.problem.result), pending: pendingNotice(error.problem) };
    }
    throw error;
  }
}

/**
 * A dialog that closes once `send` has succeeded, and stays to show why it has not.
 * @param {object} question
 * @param {Content} question.title
 * @param {Content} question.content
 * @param {string} question.verb
 * @param {boolean} [question.danger]
 * @param {() => Promise<unknown>} question.send may give a function, which runs once the dialog has closed
 */
export function ask({ title, content, verb, danger, send }) {
  // A request that has been sent cannot be called back, so the dialog stays to show how it ends.
  const busy = () => entry.ariaBusy === "true";
  const buttons = [
    button("Cancel", () => busy() || element.close()),
    h("button", { type: "submit", class: danger ? "danger solid" : "primary" }, verb),
  ];
  const entry = form(content, buttons, async () => {
    const sequel = await send();
    element.close();
    if (typeof sequel === "function") {
      sequel();
    }
  });
  const element = dialog(title, entry);
  element.addEventListener("keydown", (event) => event.key === "Escape" && busy() && event.preventDefault());
}

/**
 * Asks before a link or a reload drops what has been typed.
 * @param {AbortSignal} signal
 * @param {() => boolean} unsaved
 * @param {() => void} keep is called if the page goes in a way that cannot be stopped, as by the Back button
 */
export function guardDraft(signal, unsaved, keep) {
  let dropped = false;
  signal.addEventListener("abort", () => unsaved() && !dropped && keep());
  addEventListener("beforeunload", (event) => unsaved() && event.preventDefault(), { signal });
  /** @param {MouseEvent} event */
  function intercept(event) {
    const link = event.target instanceof Element && event.target.closest("a");
    if (link && unsaved() && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      ask({
        title: "Leave without saving?",
        content: h("p", {}, "What you have typed is not saved."),
        verb: "Leave",
        danger: true,
        async send() {
          dropped = true;
          location.assign(link.href);
        },
      });
    }
  }
  addEventListener("click", intercept, { signal });
}
