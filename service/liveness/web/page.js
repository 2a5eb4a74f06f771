// The page at `/`. With `#token=...` it shows a session's capture alone, and otherwise a developer's controls too.

import "./liveness-capture.js";

const find = (selector) => document.querySelector(selector);
const capture = find("liveness-capture");

function readLink() {
  // A fragment never reaches a server or its logs. It is taken out of the history as well.
  const link = new URLSearchParams(location.hash.slice(1));
  if (!link.has("token")) return false;
  history.replaceState(null, "", location.pathname);
  document.body.classList.add("session");
  capture.token = link.get("token");
  if (link.has("mode")) capture.setAttribute("mode", link.get("mode"));
  else capture.removeAttribute("mode");
  return true;
}

function show(answer, subject) {
  const { decision, score, threshold, reasons = [], detail, code } = answer;
  const needs = score == null ? [] : [`score ${score.toFixed(3)}, needs ${threshold.toFixed(3)}`];
  const badge = Object.assign(document.createElement("b"), { textContent: decision ?? "error" });
  badge.className = badge.textContent;
  find("#summary").replaceChildren(badge, ` ${subject}: ${decision ? [...reasons, ...needs].join(", ") : (detail ?? code)}`);
  find("pre").textContent = JSON.stringify(answer, null, 2);
  find("details").hidden = false;
}

async function judgeFile(file) {
  const key = find("#key").value.trim();
  const options = { method: "POST", body: file, headers: key ? { Authorization: `Bearer ${key}` } : {} };
  const isClip = file.type.startsWith("video/") || /\.(mp4|mov|webm|mkv|avi)$/i.test(file.name);
  find("#summary").textContent = `Judging ${file.name}…`;
  try {
    const response = await fetch(`v1/liveness/${isClip ? "cooperative" : "frame"}`, options);
    show(await response.json(), file.name);
  } catch {
    show({ detail: "The server did not answer. The file may be too large." }, file.name);
  }
}

addEventListener("hashchange", readLink);
if (!readLink()) {
  const chooseMode = () => capture.setAttribute("mode", find("[name=mode]:checked").value);
  chooseMode();
  find("fieldset").onchange = chooseMode;
  find("#key").oninput = ({ target }) => (capture.token = target.value.trim());
  find("#file").onchange = async ({ target }) => {
    if (target.files[0]) await judgeFile(target.files[0]);
    target.value = "";
  };
  for (const name of ["verdict", "problem"]) capture.addEventListener(name, ({ detail }) => show(detail, "Camera"));
}
