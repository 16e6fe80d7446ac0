// Keys and saving for the marking page. The server draws everything else.
"use strict";

const remember = (name, value) => (document.cookie = `tightbound-${name}=${value}; path=/; samesite=strict`);
if (!document.cookie.includes("tightbound-browser=")) remember("browser", crypto.randomUUID());

// Resolves to the server's answer, or to null after showing why nothing was saved.
async function post(form, body) {
  const status = form.querySelector(".status");
  let answer = null;
  let problem = "The server did not take it. Is `tightbound mark` still running, at this address?";
  try {
    const headers = { "Content-Type": "application/json" };
    const reply = await fetch(form.dataset.url, { method: "POST", headers, body: JSON.stringify(body) });
    const content = await reply.json();
    if (reply.ok) answer = content;
    else problem = content.problem;
  } catch (error) {
    console.error(error);
  }
  status.textContent = answer ? "Saved" : `Not saved. ${problem}`;
  status.classList.toggle("failed", !answer);
  return answer;
}

// Returns a function that saves what is unsaved, and resolves to whether all is safe.
function setUpMark(form) {
  const { points, comment } = form.elements;
  const items = [...form.querySelectorAll("input[type=checkbox]")];
  const ticked = () => items.filter((item) => item.checked);
  const sum = () => Math.round(100 * ticked().reduce((total, item) => total + Number(item.dataset.points), 0)) / 100;
  const withinRange = (value) => Math.max(0, Math.min(value, Number(form.dataset.full)));
  const shown = () => ({ points: points.value, ticks: ticked().map((item) => Number(item.value)), comment: comment.value });

  let saved = JSON.parse(form.dataset.saved);
  points.value = saved.points;
  comment.value = saved.comment;
  for (const item of items) item.checked = saved.ticks.includes(Number(item.value));

  let sent = JSON.stringify(shown());
  let queue = Promise.resolve(true);
  const isSaved = () => JSON.stringify(shown()) === sent;
  async function send() {
    if (isSaved()) return true;
    const mark = shown();
    const answer = await post(form, { seen: saved, new: mark });
    if (answer) [saved, sent] = [answer, JSON.stringify(mark)];
    return Boolean(answer);
  }
  // One at a time, since each save must name the mark that it replaces.
  const save = () => (queue = queue.then(send));

  function tickAll(checked, total) {
    for (const item of items) item.checked = checked;
    points.value = total;
    save();
  }
  form.querySelector("#all").onclick = () => tickAll(true, form.dataset.full);
  form.querySelector("#none").onclick = () => tickAll(false, 0);
  for (const item of items) {
    item.onchange = () => {
      points.value = withinRange(sum());
      save();
    };
  }
  for (const button of form.querySelectorAll(".reuse")) {
    button.onclick = () => {
      if (!comment.value.includes(button.value)) comment.value = `${comment.value}\n${button.value}`.trim();
      save();
    };
  }
  points.oninput = comment.oninput = save;
  form.onsubmit = (event) => event.preventDefault();
  addEventListener("beforeunload", (event) => isSaved() || event.preventDefault());
  return save;
}

const markForm = document.querySelector("#mark");
const saveMark = markForm ? setUpMark(markForm) : async () => true;

for (const link of document.querySelectorAll("a[href]:not([target])")) {
  link.onclick = async (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (await saveMark()) location.href = link.href;
  };
}

for (const form of document.querySelectorAll(".override")) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const score = event.submitter?.name === "remove" ? null : form.elements.score.value;
    if ((await saveMark()) && (await post(form, { score, reason: form.elements.reason.value }))) location.reload();
  };
}

document.querySelector("#hide-names").onclick = async (event) => {
  remember("names", event.currentTarget.getAttribute("aria-pressed") === "true" ? "shown" : "hidden");
  if (await saveMark()) location.reload();
};

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.repeat) return;
  if (key === "Escape") return target.blur();
  const isTyping = target.matches("textarea, input:not([type=checkbox])");
  const endsTheMark = key === "Enter" && !event.shiftKey && target.closest("#mark");
  if (isTyping && !endsTheMark) return;
  if (key === "Enter" && target.matches("a, button, summary")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key.length === 1 ? key.toLowerCase() : key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea, input:not([type=checkbox])")) control.focus();
  else control.click();
});

// A button that the mouse has pressed would take the next Enter for itself.
addEventListener("click", (event) => event.detail && event.target.closest("#mark button")?.blur());

if (matchMedia("(min-width: 60rem)").matches) document.querySelector(".row > a")?.scrollIntoView();
