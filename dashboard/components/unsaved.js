// Sends the server what is being typed in a note or a reason, which Streamlit sends only when it is finished.
export default function ({ data: { received, path, secret }, setStateValue }) {
  window.upstanderUnsaved?.abort();
  const { signal } = (window.upstanderUnsaved = new AbortController());
  const state = (window.upstanderTyped ??= { texts: {}, number: 0 });

  const [MILLISECONDS, MOST_BYTES_ON_LEAVING] = [150, 60_000];
  const keyOf = (field) => field.closest?.("[class*=st-key-unsaved-]")?.className.match(/st-key-(unsaved-\S+)/)[1];

  state.send = () => {
    state.timer = clearTimeout(state.timer);
    if (Object.keys(state.texts).length) setStateValue("typed", { texts: { ...state.texts }, number: state.number });
  };
  const sendSoon = () => (state.timer ??= setTimeout(() => state.send(), MILLISECONDS));
  const typed = ({ target }) => {
    const key = keyOf(target);
    if (!key) return;
    state.texts[key] = target.value;
    state.number = Math.max(state.number + 1, Date.now());
    sendSoon();
  };
  // What is sent while the page changes gets lost, so it is sent again until the server has it.
  if (received >= state.number) state.texts = {};
  else sendSoon();

  // On Back or a reload the server drops what it has not yet run. This request outlives the page.
  state.leave = () => {
    if (!Object.keys(state.texts).length) return;
    const body = new Blob([JSON.stringify({ texts: state.texts, number: state.number })]);
    const headers = { "X-Upstander-Window": secret };
    fetch(path, { method: "POST", body, headers, keepalive: body.size < MOST_BYTES_ON_LEAVING }).catch(() => {});
  };

  // Otherwise the browser writes the box's text to its disk, for restoring the tab.
  const keepOffDisk = ({ target }) => keyOf(target) && (target.autocomplete = "off");

  document.addEventListener("input", typed, { signal, capture: true });
  document.addEventListener("focusin", keepOffDisk, { signal });
  for (const leaving of ["beforeunload", "popstate"])
    window.addEventListener(leaving, () => state.leave(), { signal, capture: true });
  document.addEventListener("focusout", ({ target }) => keyOf(target) && state.leave(), { signal });
  // Without Upstander's launcher there is only the socket.
  window.addEventListener("beforeunload", () => state.send(), { signal });
  // A phone closes a tab with no warning but this.
  document.addEventListener("visibilitychange", () => document.hidden && state.leave(), { signal });
}
