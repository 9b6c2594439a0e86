// Showing what the server drew, without disturbing what the marker is typing.

import { address, Refusal } from "./link.js";

export const screen = document.getElementById("screen");
const said = document.getElementById("said");
let fading;

export function say(text, isError = false) {
  clearTimeout(fading);
  said.textContent = text;
  said.className = isError ? "bad" : "";
  fading = setTimeout(() => (said.textContent = ""), isError ? 10000 : 3000);
}

export function complain(error) {
  say(error.message, true);
  if (!(error instanceof Refusal)) throw error;
}

export function show(answer) {
  if (answer.said) say(answer.said);
  if (!answer.html) return;
  const [from, to] = [screen.dataset.place, answer.place].map((place) => new URLSearchParams(place));
  const differ = (...names) => names.some((name) => from.get(name) !== to.get(name));
  const isNewPage = differ("assignment", "exercise", "history");
  const drawn = document.createElement("template");
  drawn.innerHTML = answer.html;
  if (isNewPage) screen.replaceChildren(drawn.content);
  else patch(screen, drawn.content);
  if (differ("at")) screen.querySelector("[data-scrolls]")?.scrollTo(0, 0);
  Object.assign(screen.dataset, { place: answer.place, revision: answer.revision });
  const isStep = isNewPage && location.search !== answer.place.replace(/^\?$/, "");
  history[isStep ? "pushState" : "replaceState"](null, "", address(answer.place));
}

/** Elements that stay keep their focus and their scroll, and a click on one is not lost. */
function patch(parent, wanted) {
  const [olds, news] = [[...parent.childNodes], [...wanted.childNodes]];
  olds.slice(news.length).forEach((node) => node.remove());
  news.forEach((node, n) => {
    const old = olds[n];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (node.nodeType !== Node.ELEMENT_NODE) old.nodeValue = node.nodeValue;
    else if (old.matches(".markup, select") && !old.isEqualNode(node)) replaceKeepingFocus(old, node);
    else if (!old.matches(".markup, select, [data-unsaved]")) patchElement(old, node);
  });
}

function patchElement(old, node) {
  const value = node.value;
  for (const { name } of [...old.attributes]) {
    if (name !== "open" && !node.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (!old.matches("textarea")) patch(old, node);
  if (old.matches("textarea, input[name]") && old.value.trim() !== value) old.value = value;
}

function replaceKeepingFocus(old, node) {
  const hadFocus = old === document.activeElement;
  old.replaceWith(node);
  if (hadFocus) node.focus();
}
