// Sends the server what is being typed in a note or a reason, which Streamlit sends only when it is finished.
export default function ({ data: { received, path, secret }, setStateValue }) {
  window.upstanderUnsaved?.abort();
  const { signal } = (window.upstanderUnsaved = new AbortController());
  const state = (window.upstanderTyped ??= { texts: {}, number: 0 });

  const [MILLISECONDS, MOST_BYTES_ON_LEAVING] = [150, 60_000];
  const keyOf = (field) => field.closest?.("[class*=st-key-unsaved-]")?.className.match(/st-key-(unsaved-\S+)/)[1];

  // A request outlives the page and reruns nothing, while the server drops what a closing socket has sent.
  // The socket serves only without Upstander's launcher, where there is no such address.
  state.send = async () => {
    state.timer = clearTimeout(state.timer);
    if (!Object.keys(state.texts).length) return;
    const typed = { texts: { ...state.texts }, number: state.number };
    if (!state.bySocket) {
      const [body, headers] = [new Blob([JSON.stringify(typed)]), { "X-Upstander-Window": secret }];
      const keepalive = body.size < MOST_BYTES_ON_LEAVING;
      const reply = await fetch(path, { method: "POST", body, headers, keepalive }).catch(() => {});
      if (reply?.status === 204 && typed.number === state.number) state.texts = {};
      state.bySocket = [200, 404, 405].includes(reply?.status);
    }
    if (state.bySocket) setStateValue("typed", typed);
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

  // Otherwise the browser writes the box's text to its disk, for restoring the tab.
  const keepOffDisk = ({ target }) => keyOf(target) && (target.autocomplete = "off");

  document.addEventListener("input", typed, { signal, capture: true });
  document.addEventListener("focusin", keepOffDisk, { signal });
  for (const leaving of ["beforeunload", "popstate"])
    window.addEventListener(leaving, () => state.send(), { signal, capture: true });
  document.addEventListener("focusout", ({ target }) => keyOf(target) && state.send(), { signal });
  // A phone closes a tab with no warning but this.
  document.addEventListener("visibilitychange", () => document.hidden && state.send(), { signal });
}
