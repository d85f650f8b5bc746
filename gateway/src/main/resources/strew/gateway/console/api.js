// The admin API. The token leaves the page only in a header or a body, and is kept for as long as the tab is.

import { h } from "./dom.js";

const TOKEN = "strew-token";
const PATIENCE_MS = 90_000;

/**
 * Tells of `away` and `back` as the gateway stops and starts answering, of `refused` when the token fails, of
 * `alerts` when those change, of `status` when the overview has loaded them, and of `conflict` when a change finds that the page is out of date.
 */
export const connection = new EventTarget();

/** `heard` is when the gateway last answered. */
export const session = { readOnly: false, away: false, heard: new Date() };

/** A problem document, or no answer at all, whose code is `away`. */
export class Failure extends Error {
  /** @param {Api.Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

/** @returns {boolean} */
export function hasToken() {
  return sessionStorage.getItem(TOKEN) !== null;
}

/**
 * Keeps the token if the gateway takes it.
 * @param {string} [token] the kept one, if left out
 * @returns {Promise<Api.Caller>}
 */
export async function signIn(token = sessionStorage.getItem(TOKEN) ?? "") {
  /** @type {Api.Caller} */
  const caller = await call("GET", "caller", undefined, { token });
  sessionStorage.setItem(TOKEN, token);
  session.readOnly = caller.read_only;
  return caller;
}

export function signOut() {
  sessionStorage.removeItem(TOKEN);
}

/**
 * A template tag that percent-encodes each name.
 * @param {TemplateStringsArray} parts
 * @param {string[]} names
 * @returns {string}
 */
export function path(parts, ...names) {
  return String.raw(parts, ...names.map(encodeURIComponent));
}

/**
 * @template T
 * @param {string} route
 * @returns {Promise<T>}
 */
export function get(route) {
  return call("GET", route);
}

/**
 * @template T
 * @param {"GET" | "POST" | "PUT" | "DELETE"} method
 * @param {string} route under /v1/
 * @param {object} [body]
 * @param {{token?: string, patienceMs?: number}} [options]
 * @returns {Promise<T>}
 */
export async function call(method, route, body, options = {}) {
  const token = options.token ?? sessionStorage.getItem(TOKEN);
  let response;
  let answer;
  try {
    response = await fetch(`../v1/${route}`, {
      method,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.timeout(options.patienceMs ?? PATIENCE_MS),
    });
    // What is not JSON comes from a proxy that could not reach the gateway.
    answer = response.status === 204 ? null : await response.json();
  } catch {
    setAway(true);
    const doubt = method === "GET" ? "" : " The audit log tells whether the change was made.";
    const detail = `The gateway does not answer.${doubt}`;
    throw new Failure({ type: "about:blank", title: "No answer", status: 0, code: "away", detail });
  }
  session.heard = new Date();
  setAway(false);
  if (response.ok) {
    return answer;
  }
  if (response.status === 401 && token === sessionStorage.getItem(TOKEN)) {
    connection.dispatchEvent(new Event("refused"));
  }
  if (answer.code === "conflict" && method !== "GET") {
    connection.dispatchEvent(new Event("conflict"));
  }
  throw new Failure(answer);
}

/**
 * Has the browser save a route's answer as it arrives. Only a form can do that with no token in the URL.
 * @param {string} route under /v1/
 */
export async function download(route) {
  const token = sessionStorage.getItem(TOKEN) ?? "";
  // A form's refusal would replace the page, so most are found first, by a request that is dropped once it is answered.
  const asked = new AbortController();
  const trial = await fetch(`../v1/${route}`, { headers: { Authorization: `Bearer ${token}` }, signal: asked.signal });
  if (!trial.ok) {
    throw new Failure(await trial.json());
  }
  asked.abort();
  const secret = h("input", { type: "hidden", name: "token", value: token });
  const form = h("form", { method: "post", action: `../v1/${route}`, hidden: true }, secret);
  document.body.append(form);
  form.submit();
  form.remove();
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function explain(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Whether a change has failed only for now, and may yet take effect.
 * @param {unknown} error
 * @returns {error is Failure}
 */
export function isPending(error) {
  return error instanceof Failure && error.problem.code === "pending";
}

/** @param {boolean} away */
function setAway(away) {
  if (session.away !== away) {
    session.away = away;
    connection.dispatchEvent(new Event(away ? "away" : "back"));
  }
}
