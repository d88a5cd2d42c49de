/* Telling the user what happened. */

import { byId, htmlElement } from "../../outputs/report/assets/elements.js";

const TOAST_MILLISECONDS = 4000;
let toastTimer;

/** Show a line for a few seconds, above the panel of chosen notes if that is open. */
export function toast(text) {
  const element = byId("toast");
  element.textContent = text;
  element.style.marginBottom = `${byId("chosen")?.offsetHeight ?? 0}px`;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), TOAST_MILLISECONDS);
}

/** Show a line until it is dismissed. */
export function problem(text) {
  const dismiss = iconButton("✕", "Dismiss", () => line.remove());
  const line = htmlElement("li", "bar", htmlElement("span", "", text), dismiss);
  byId("problems").append(line);
  line.scrollIntoView({ block: "nearest" });
}

export function iconButton(icon, label, onclick) {
  return Object.assign(htmlElement("button", "", icon), { type: "button", ariaLabel: label, title: label, onclick });
}

/** Run `work` with `waiting` in a status line, and then put there what it returns or throws. */
export async function withStatus(line, waiting, work) {
  line.className = "";
  line.textContent = waiting;
  try {
    line.textContent = await work();
  } catch (error) {
    line.className = "failed";
    line.textContent = error.message;
  }
}

export function counted(count, thing) {
  return `${count} ${thing}${count === 1 ? "" : "s"}`;
}
