// Talking to the server: one request at a time, in order, and again until it is answered.

const offline = document.getElementById("offline");
let base = location.pathname;
let last = Promise.resolve();
export let waiting = 0;

export class Refusal extends Error {}

export const isOffline = () => offline.open;
export const newId = () => crypto.randomUUID().replaceAll("-", "").slice(0, 12);
export const address = (path) => base + path;

/** Keys may be pressed faster than they are answered; each acts on the screen that the last left. */
export function inTurn(task) {
  const count = (by) => document.body.setAttribute("aria-busy", (waiting += by) > 0);
  count(1);
  const done = last.then(task).finally(() => count(-1));
  last = done.catch(() => {});
  return done;
}

export async function ask(path, body) {
  const isFile = body instanceof Blob;
  const options = body && {
    method: "POST",
    headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
    body: isFile ? body : JSON.stringify(body),
  };
  // So that it is sent even if the tab closes. Browsers allow that for small requests only.
  if (body && !isFile) options.keepalive = options.body.length < 15000;
  for (;;) {
    const response = await fetch(address(path), options).catch(() => null);
    if (response && response.status !== 403) {
      offline.close();
      const answer = await response.json().catch(() => ({ error: "The desk failed; see its terminal." }));
      if (answer.error) throw new Refusal(answer.error);
      return answer;
    }
    offline.querySelector("[data-note]").textContent = body
      ? "Your last change is not saved yet. Keep this tab open, and it will be."
      : "What you marked before is saved.";
    offline.querySelector("[data-port]").textContent = location.port;
    if (!offline.open) offline.showModal();
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

offline.addEventListener("cancel", (event) => event.preventDefault());
offline.addEventListener("submit", (event) => {
  event.preventDefault();
  const link = new URL(event.target.elements.link.value);
  const isHere = link.port === location.port;
  offline.querySelector(".error").textContent = isHere ? "" : `That desk is not on port ${location.port}.`;
  if (isHere) base = link.pathname;
});
