/* The keyboard. A control names its own key in `aria-keyshortcuts`. */

const TYPING = "textarea, input:not([type=radio], [type=checkbox], [type=range])";
/** The controls that keep a key for themselves once they have been reached with Tab. */
const KEEPERS = {
  " ": "button, summary, input[type=checkbox]",
  ArrowLeft: "input[type=radio]",
  ArrowRight: "input[type=radio]",
};
const NOTE_STEPS = { ",": "before", ".": "after", ArrowUp: "above", ArrowDown: "below" };
const NOTE_STEPS_WITH_SHIFT = { ArrowLeft: "before", ArrowRight: "after", ArrowUp: "above", ArrowDown: "below" };

export function listenToKeys(page, signal) {
  // A control that was only clicked has the focus too, but then the keys are meant for the player.
  let clicked = false;
  const onPointer = () => {
    clicked = true;
  };
  const onKey = (event) => {
    const { key, target } = event;
    if (key === "Tab") clicked = false;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest(`dialog, ${TYPING}`)) return;
    if (!clicked && target.matches(KEEPERS[key] ? `select, ${KEEPERS[key]}` : "select")) return;
    const action = actionOf(page, event);
    if (!action) return;
    event.preventDefault();
    if (clicked) target.blur();
    action();
  };
  addEventListener("pointerdown", onPointer, { signal });
  addEventListener("keydown", onKey, { signal });
}

function actionOf(page, { key, shiftKey, target }) {
  const step = (shiftKey && NOTE_STEPS_WITH_SHIFT[key]) || NOTE_STEPS[key];
  // Up and Down scroll the page until a note is chosen.
  const scrolls = /Up|Down/.test(key) && !page.choice.notes.size && !target.matches(".view:focus-visible");
  if (step) return scrolls ? undefined : () => page.choice.step(step, shiftKey && key.startsWith("Arrow"));
  const bars = { ArrowLeft: page.bar - 1, ArrowRight: page.bar + 1 };
  if (key in bars) return () => page.goToBar(bars[key], { near: page.player.seconds });
  if (key === "0") return () => page.goToBar(0);
  const name = key === " " ? "Space" : CSS.escape(key);
  const selector = /^v$/i.test(key) ? "[name=view]:not(:checked)" : `[aria-keyshortcuts="${name}" i]`;
  const control = document.querySelector(selector);
  return control && !control.closest("[hidden]") ? () => control.click() : undefined;
}
