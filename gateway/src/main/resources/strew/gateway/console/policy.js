// The policy editor. The gateway parses and judges each draft, so the preview cannot disagree with what is enforced.

import { admitted, rightsTable } from "./access.js";
import { call, explain, Failure, get, path, session } from "./api.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { ask, field, form, guardDraft } from "./forms.js";
import { paged } from "./live.js";
import { badge, button, card, chips, empty, name, toast } from "./widgets.js";

const TYPING_PAUSE_MS = 250;
const EXCERPT_CODE_POINTS = 24;

/** @typedef {Api.Page<never> & {fault: Api.Problem, draft: Api.Policy}} Fault */

/** @typedef {Api.Policy & {revision: string}} Saved */

/** @type {Map<string, {saved: Saved, draft: Api.Policy}>} By bucket, those that were left without a question. */
const drafts = new Map();

/**
 * Reads the revision first, so that it is never newer than the formulas.
 * @param {string} bucket
 * @returns {Promise<Saved>}
 */
export async function loadPolicy(bucket) {
  /** @type {Api.Bucket} */
  const { policy_revision: revision } = await get(path`buckets/${bucket}`);
  /** @type {Api.Policy} */
  const policy = await get(path`buckets/${bucket}/policy`);
  return { ...policy, revision };
}

/**
 * @param {AbortSignal} signal
 * @param {string} bucket
 * @param {Saved} present
 * @param {() => unknown} onSaved
 * @returns {HTMLElement}
 */
export function policyEditor(signal, bucket, present, onSaved) {
  const route = path`buckets/${bucket}/policy`;
  const boxes = [new FormulaBox("read"), new FormulaBox("write")];
  const state = h("span");
  let saved = present;
  let timer = 0;

  /** @returns {Api.Policy} */
  const draft = () => ({ read: boxes[0].formula(), write: boxes[1].formula() });

  const unsaved = () => draft().read !== saved.read || draft().write !== saved.write;

  /** @param {Saved} policy */
  function reset(policy) {
    saved = policy;
    for (const box of boxes) {
      box.text.value = policy[box.right] ?? "";
    }
    fill(state);
  }

  /**
   * @param {Api.Policy} policy
   * @param {string} query
   * @returns {Promise<Api.Preview | Fault>}
   */
  async function judge(policy, query) {
    try {
      return await call("POST", `${route}/preview?${query}`, policy);
    } catch (error) {
      if (error instanceof Failure && error.problem.code === "bad_formula") {
        return { items: [], next: null, fault: error.problem, draft: policy };
      }
      throw error;
    }
  }

  /** @param {Api.Preview | Fault} answer */
  function point(answer) {
    for (const box of boxes) {
      box.point("fault" in answer && answer.fault.field === box.right ? answer : null);
    }
  }

  /** @param {Api.Policy} policy */
  async function save(policy) {
    /** @type {Api.PolicyChange} */
    const change = await call("PUT", `${route}?revision=${saved.revision}`, policy);
    const still = change.still_admitted;
    toast(
      "The policy is saved, and holds from the next request.",
      still.length > 0 && [" The S3 policy or an ACL still admits ", chips(still)],
    );
    await revert();
    onSaved();
  }

  // The preview on the screen may be older than the last keystroke.
  async function submit() {
    const policy = draft();
    const answer = await judge(policy, "limit=1");
    point(answer);
    if ("fault" in answer) {
      boxes.find((box) => box.right === answer.fault.field)?.goTo(answer);
    } else if (answer.totals.losing === 0) {
      await save(policy);
    } else {
      ask({
        title: `Take access from ${count(answer.totals.losing, "user")}?`,
        content: [
          rightsTable(answer.losing),
          answer.totals.losing > answer.losing.length && h("p", { class: "hint" }, "These are the first of them."),
          h("p", {}, "This holds from their next request. If the formula loses a reader, later writes get a new key."),
        ],
        verb: "Take access",
        danger: true,
        send: () => save(policy),
      });
    }
  }

  function edited() {
    fill(state, unsaved() && badge("warn", "Not saved"));
    clearTimeout(timer);
    timer = setTimeout(preview.rewind, TYPING_PAUSE_MS);
  }

  async function revert() {
    reset(await loadPolicy(bucket));
    void preview.rewind();
  }

  const earlier = drafts.get(bucket);
  drafts.delete(bucket);
  reset(earlier?.saved ?? present);
  if (earlier) {
    for (const box of boxes) {
      box.text.value = earlier.draft[box.right] ?? "";
    }
    fill(state, badge("warn", "Not saved"));
  }
  const preview = paged(signal, (query) => judge(draft(), query), outcome, { update: point });
  const submitter = h("button", { type: "submit", class: "primary", disabled: session.readOnly }, "Save policy");
  const editor = form(
    [boxes.map((box) => box.element), syntax()],
    [button("Revert", () => revert().catch((error) => toast(explain(error)))), submitter],
    submit,
  );
  editor.addEventListener("input", edited);
  guardDraft(signal, unsaved, () => {
    drafts.set(bucket, { saved, draft: draft() });
    toast("The policy of ", name(bucket), " is not saved. Your draft waits on its page.");
  });
  return h("div", { class: "columns" }, card("Policy", state, editor), card("Who it admits", null, preview.element));
}

/** One right's formula, and the place of its fault. */
class FormulaBox {
  /** @param {"read" | "write"} right */
  constructor(right) {
    this.right = right;
    this.text = h("textarea", { rows: 2, spellcheck: "false", autocapitalize: "off", placeholder: "Only the owner" });
    this.trouble = h("div", { "aria-live": "polite" });
    this.element = field(`Who may ${right}`, this.text, this.trouble);
  }

  /** @returns {string | null} untrimmed, so that a fault's position is that in the box */
  formula() {
    return this.text.value.trim() === "" ? null : this.text.value;
  }

  /** @param {Fault | null} answer */
  point(answer) {
    this.text.ariaInvalid = String(answer !== null);
    if (answer === null) {
      fill(this.trouble);
      return;
    }
    const [before, [culprit = " ", ...after]] = this.#split(answer);
    const excerpt = h(
      "code",
      {},
      before.length > EXCERPT_CODE_POINTS && "…",
      before.slice(-EXCERPT_CODE_POINTS).join(""),
      h("mark", {}, culprit.trim() || "\u00a0"),
      after.slice(0, EXCERPT_CODE_POINTS).join(""),
      after.length > EXCERPT_CODE_POINTS && "…",
    );
    fill(this.trouble, h("div", { class: "fault" }, excerpt, h("p", {}, answer.fault.detail)));
  }

  /** @param {Fault} answer */
  goTo(answer) {
    const offset = this.#split(answer)[0].join("").length;
    this.text.focus();
    this.text.setSelectionRange(offset, offset);
  }

  /**
   * @param {Fault} answer
   * @returns {[string[], string[]]} the code points before the fault, and the rest
   */
  #split({ fault, draft }) {
    const points = [...(draft[this.right] ?? "")];
    return [points.slice(0, fault.position), points.slice(fault.position)];
  }
}

/** @returns {HTMLElement} */
function syntax() {
  /** @param {string} text */
  const code = (text) => h("code", {}, text);
  return h(
    "p",
    { class: "hint" },
    ["Join attributes as in ", code("finance and (eu or 2 of (a, b, c))"), ". Every user also has "],
    [code("user:NAME"), " and ", code("tenant:NAME"), ", in quotes if it has a space: "],
    [code('"user:Two Words"'), ". The owner and root need no formula."],
  );
}

/**
 * @param {Api.Preview | Fault} answer
 * @returns {Content}
 */
function outcome(answer) {
  return "fault" in answer ? empty("The formula has a fault", "Mend it to see who would be let in.") : admitted(answer);
}
