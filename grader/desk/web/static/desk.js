// What clicks and keys do. An element's `data-do` names its deed, and its `data-key` its key.

import { editItem, find, overrule } from "./dialogs.js";
import { address, ask, inTurn, isOffline, waiting } from "./link.js";
import { discardTypedScore, isTyping, later, noteTyping, question, refusals, saveTyped, score, send } from "./marks.js";
import { complain, screen, show } from "./screen.js";

const LOOK_FOR_CHANGES_EVERY = 2000;
const FIELDS = "input, textarea, select";

const visit = async (place) => show(await ask(`screen${place}`));

const deeds = {
  go: ({ go }) => visit(`${screen.dataset.place}&go=${go}`),
  visit: ({ place }) => visit(place),
  share: ({ value }) => visit(value),
  points: ({ points }) => send({ ...score(), points, text: "" }),
  keep: (given) => send(score(given)),
  toggle({ item }) {
    const pressed = [...screen.querySelectorAll('.item[aria-pressed="true"]')].map((each) => each.dataset.item);
    const items = pressed.includes(item) ? pressed.filter((other) => other !== item) : [...pressed, item];
    const isClash = screen.querySelector("#score[data-clash]");
    return send({ ...score(), items, ...(isClash && { points: "" }) });
  },
  start: ({ value, replaces }) =>
    send({ ...question(), kind: "start", subjects: { "": "" }, replaces: JSON.parse(replaces), base: value }),
  reuse({ text }) {
    const form = document.getElementById("comment");
    document.activeElement.blur();
    return send({
      ...question(),
      kind: "comment",
      replaces: JSON.parse(form.dataset.replaces),
      text: `${form.elements.text.value.trim()}\n\n${text}`,
    });
  },
  suggested: () => send({ ...question(), kind: "suggested" }),
  undo: ({ action }) => send({ kind: "undo", undoes: action }),
  merge: async ({ file }) => file && show(await ask(`merge${screen.dataset.place}`, file)),
  keys: () => document.getElementById("keys").showModal(),
  item: editItem,
  overrule,
  find,
};

const deedOf = (element) =>
  element.matches("a") ? { do: "visit", place: element.getAttribute("href") } : { ...element.dataset };
const perform = (deed) => deeds[deed.do](deed);

document.addEventListener("click", (event) => {
  // After a click, Enter should go on to the next answer and not press the same thing again.
  if (event.detail) screen.querySelector(":is(a, button, summary):focus")?.blur();
  const element = event.target.closest("button[data-do], a[href^='?'], a[download], [data-close]");
  if (!element || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (element.matches("[download]")) return (element.href = address("marks.jsonl"));
  event.preventDefault();
  element.closest("dialog")?.close();
  if (element.matches("a")) document.activeElement.blur();
  const deed = deedOf(element);
  if (deed.do) later(() => perform(deed));
});

screen.addEventListener("change", ({ target }) => {
  if (!target.dataset.do) return;
  const deed = { ...target.dataset, value: target.value, file: target.files?.[0] };
  if (deed.file) target.value = "";
  later(() => perform(deed));
});
screen.addEventListener("input", ({ target }) => target.form && noteTyping(target.form));
screen.addEventListener("focusout", ({ target }) => target.form && saveTyped());
screen.addEventListener("submit", (event) => event.preventDefault());

/** Does what the key means where the focus is now. Returns false to leave it to the browser. */
function press({ key, ctrlKey }) {
  const focused = document.activeElement;
  const isInScreen = !document.querySelector("dialog[open]");
  if (key === "ArrowUp" || key === "ArrowDown") return moveInList(focused, key === "ArrowUp" ? -1 : 1);
  if (!isInScreen) return false;
  if (key === "Escape" || (key === "Enter" && (ctrlKey || focused.matches("input[name]")))) {
    if (key === "Escape") discardTypedScore();
    focused.blur();
    saveTyped();
    return ctrlKey ? later(() => activate("Enter")) : true;
  }
  if (focused.matches(FIELDS) || (key === "Enter" && focused.matches("a, button, summary"))) return false;
  return elementFor(key) ? later(() => activate(key)) : false;
}

function elementFor(key) {
  const name = CSS.escape(key.length === 1 ? key.toLowerCase() : key);
  return screen.querySelector(`[data-key="${name}"], [data-focus="${name}"]`);
}

function activate(key) {
  const element = elementFor(key);
  if (!element || element.disabled) return;
  if (!element.matches(`${FIELDS}, [data-focus]`)) return perform(deedOf(element));
  element.focus();
  if (element.matches("input")) element.select();
  element.setSelectionRange?.(element.matches("input") ? 0 : element.value.length, element.value.length);
}

function moveInList(focused, by) {
  const list = focused.closest("[data-list]") ?? (focused === document.body && screen.querySelector("[data-first]"));
  if (!list && focused === document.body) screen.querySelector("[data-scrolls]")?.scrollBy(0, 120 * by);
  if (!list) return false;
  const kind = focused.dataset.do;
  const all = [...list.querySelectorAll(kind ? `[data-do="${kind}"]` : "a, input")];
  all[Math.max(0, all.indexOf(focused) + by)]?.focus();
  return true;
}

// A key that is pressed before the last one is answered waits for it, since that may have moved on
// or opened a box. The browser cannot be given the key back, so its part is played here.
const ahead = [];

async function catchUp() {
  const before = refusals;
  while (ahead.length) {
    while (waiting) await inTurn(() => {});
    if (refusals !== before) return ahead.splice(0); // They were meant for what would have followed.
    if (press(ahead[0]) === false) play(ahead[0].key);
    ahead.shift();
  }
}

function play(key) {
  const focused = document.activeElement;
  const fields = [...(focused.form?.querySelectorAll("input, button") ?? [])];
  if (key === "Escape") focused.closest("dialog:not(#offline)")?.close();
  else if (key === "Tab") fields[fields.indexOf(focused) + 1]?.focus();
  else if (key === "Enter" && focused.matches("input")) focused.form.requestSubmit();
  else if (key === "Enter" && !focused.matches("textarea")) focused.click();
  else if (key === "Backspace") document.execCommand("delete");
  else if (key === "Enter" || key.length === 1) document.execCommand("insertText", false, key === "Enter" ? "\n" : key);
}

document.addEventListener("keydown", (event) => {
  const key = { key: event.key, ctrlKey: (event.ctrlKey || event.metaKey) && !event.altKey };
  const isChord = key.ctrlKey ? key.key !== "Enter" : event.altKey && key.key.length > 1;
  if (isChord || event.isComposing || isOffline() || key.key === "Shift") return;
  const isInBox = document.activeElement.matches(FIELDS);
  if (event.repeat && !isInBox && (waiting || !key.key.startsWith("Arrow"))) return event.preventDefault();
  if (ahead.length || (waiting && !isInBox)) {
    event.preventDefault();
    if (ahead.push(key) === 1) catchUp();
  } else if (press(key) !== false) event.preventDefault();
});

addEventListener("popstate", () => later(() => visit(location.search || "?")));
addEventListener("visibilitychange", () => saveTyped());
addEventListener("beforeunload", (event) => {
  saveTyped();
  if (waiting || ahead.length) event.preventDefault();
});

// What other tabs, the sheet and a regrade have changed. Nothing moves under a marker who is typing.
setInterval(async () => {
  const isIdle = () => !(waiting || isTyping() || document.hidden || document.activeElement.matches(FIELDS));
  const { place, revision } = screen.dataset;
  if (!isIdle() || isOffline()) return;
  const answer = await ask(`screen${place}&since=${revision}`).catch(complain);
  if (answer && isIdle() && screen.dataset.place === place && screen.dataset.revision === revision) show(answer);
}, LOOK_FOR_CHANGES_EVERY);
