// Drops the second half of a double click. By then the page may have been redrawn, with the next item's
// button under the pointer, and the server can't tell that click from one that was meant.
export default function () {
  window.upstanderActions?.abort();
  const { signal } = (window.upstanderActions = new AbortController());
  const state = (window.upstanderClicks ??= {});

  const [MILLISECONDS, PIXELS] = [500, 8];
  const ACTION = "[class*=st-key-action-] button, [class*=st-key-action-] label:has([type=checkbox])";
  // Stepping through the cases may be as quick as anyone likes, short of a double click.
  const STEP = "[class*=st-key-step-] button";

  const isRepeat = (event) => {
    const { last } = state;
    if (!last || Math.hypot(event.clientX - last.x, event.clientY - last.y) > PIXELS) return false;
    if (last.action && event.timeStamp - last.time < MILLISECONDS) return true;
    return event.detail === 2 && (last.action || last.step || !!event.target.closest(ACTION));
  };
  const drop = (event) => (event.preventDefault(), event.stopImmediatePropagation());

  // Menus and tabs answer to the press, and buttons to the click that follows it.
  const press = (event) => isRepeat(event) && drop(event);
  const click = (event) => {
    // A key, and a label that passes its click on to its checkbox, come without a pointer's count.
    if (!event.detail || event.target.matches("[type=checkbox]")) return;
    if (isRepeat(event)) return drop(event);
    const [action, step] = [ACTION, STEP].map((selector) => !!event.target.closest(selector));
    state.last = { x: event.clientX, y: event.clientY, time: event.timeStamp, action, step };
  };
  for (const kind of ["pointerdown", "mousedown"]) window.addEventListener(kind, press, { signal, capture: true });
  window.addEventListener("click", click, { signal, capture: true });
  window.addEventListener("input", ({ target }) => target.matches("[type=checkbox]") || delete state.last, { signal });
}
