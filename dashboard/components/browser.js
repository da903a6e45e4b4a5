const SECRET = "recengine-visitor";
const part = (name) => `[data-testid="${name}"]`;
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

// In local storage, as some hosts pass no cookie on to the app.
function introduce(offered, answer) {
  try {
    const known = localStorage.getItem(SECRET);
    if (!known) localStorage.setItem(SECRET, offered);
    else if (known !== offered) answer(known);
  } catch {
    // Where storage is blocked, a visitor is known until they reload.
  }
}

// A table sends a cell a moment after its editor closes, and not at all if the page changes first.
let editedAt = -Infinity;

function noteEditing() {
  if (document.querySelector(".gdg-input")) editedAt = performance.now();
}

async function leaveOnceSaved(event) {
  const link = event.target.closest?.("a[href]");
  if (!link || !event.isTrusted || performance.now() - editedAt > 1000) return;
  event.preventDefault();
  event.stopPropagation();
  await pause(600);
  for (let turn = 0; turn < 50 && document.querySelector('[data-test-script-state="running"]'); turn++)
    await pause(100);
  const drawnAnew = [...document.querySelectorAll("a[href]")].find((each) => each.text === link.text);
  (link.isConnected ? link : drawnAnew)?.click();
}

// On a phone the menu covers the page, and Streamlit leaves it open.
function closeMenu(event) {
  if (event.target.closest?.(part("stSidebarNavLink")))
    setTimeout(() => document.querySelector(`${part("stSidebarCollapseButton")} button`)?.click());
}

// A formula shrinks to the width that it has. Only one that would be too small to read scrolls.
function fitFormulas() {
  for (const frame of document.querySelectorAll(".katex-display")) {
    const formula = frame.firstElementChild;
    formula.style.zoom = 1;
    if (frame.scrollWidth > frame.clientWidth)
      formula.style.zoom = Math.max(0.5, (0.98 * frame.clientWidth) / frame.scrollWidth);
  }
}

let fitting;

function fitSoon() {
  clearTimeout(fitting);
  fitting = setTimeout(fitFormulas, 100);
}

export default function ({ data, setStateValue }) {
  introduce(data, (known) => setStateValue("visitor", known));
  if (window.recengineListens) return;
  window.recengineListens = true;
  for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, noteEditing, true);
  addEventListener("click", leaveOnceSaved, true);
  addEventListener("click", closeMenu, true);
  addEventListener("resize", fitSoon);
  new MutationObserver(fitSoon).observe(document.body, { childList: true, subtree: true });
}
