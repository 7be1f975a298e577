// Fills the screen, which only the browser's own click or key may do, and tells the page how much room it has.
export default function ({ data, setStateValue }) {
  window.upstanderStage?.abort();
  const stop = (window.upstanderStage = new AbortController());
  const { signal } = stop;
  const toggle = () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
  const click = (key) => document.querySelector(`.st-key-${key} button`)?.click();
  // A presenter's remote sends the page keys.
  const actions = { f: toggle, pagedown: () => click("next-slide"), pageup: () => click("previous-slide") };

  document.addEventListener("click", (event) => event.target.closest(".st-key-full-screen button") && toggle(), { signal });
  document.addEventListener(
    "keydown",
    (event) => {
      const action = actions[event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.target.matches("input[type=text], [role=combobox]")) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    },
    { signal, capture: true },
  );

  const report = () => {
    // The headline's two lines grow with the width. The rest is the footnote and the controls.
    const around = 0.065 * innerWidth + (document.fullscreenElement ? 200 : 290);
    const height = Math.round(Math.max(300, Math.min(innerHeight - around, innerWidth / 2)) / 20) * 20;
    if (height !== data) setStateValue("height", height);
  };
  let timer;
  const soon = () => (clearTimeout(timer), (timer = setTimeout(report, 200)));
  window.addEventListener("resize", soon, { signal });
  document.addEventListener("fullscreenchange", soon, { signal });
  report();
  return () => stop.abort();
}
