// <liveness-capture>: a guided face check. See docs/capture-page.md.

import { streamVideo } from "./stream.js";
import { STRINGS } from "./strings.js";

const EXPOSURE_SETTLES_MS = 500;
const HINT_STAYS_MS = 700;
const FINAL_ERRORS = ["session_expired", "session_used", "locked_out"];

const TEMPLATE = `
  <link rel="stylesheet" href="${new URL("liveness-capture.css", import.meta.url)}">
  <div id="stage" part="stage" data-state="ready">
    <video muted playsinline></video>
    <svg id="overlay" preserveAspectRatio="xMidYMid slice" aria-hidden="true">
      <mask id="window"><rect width="100%" height="100%" fill="#fff"/><rect class="target"/></mask>
      <rect id="shade" width="100%" height="100%" mask="url(#window)"/>
      <rect id="target" class="target"/>
      <rect id="face"/>
    </svg>
    <p id="hint" part="hint" role="status"></p>
    <div id="controls"><progress max="1" value="0"></progress><button id="cancel" type="button"></button></div>
    <div id="panel" part="panel">
      <svg id="icon" viewBox="0 0 48 48" aria-hidden="true">
        <path class="ready" d="M10 17v-3a4 4 0 0 1 4-4h3M31 10h3a4 4 0 0 1 4 4v3M38 31v3a4 4 0 0 1-4 4h-3M17 38h-3
          a4 4 0 0 1-4-4v-3M19 20v2M29 20v2M18.5 29q5.5 4 11 0"/>
        <path class="live" d="m14 25 7 7 13-15"/>
        <path class="spoof" d="m16 16 16 16M32 16 16 32"/>
        <path class="retry error" d="M24 14v13M24 33.5v.5"/>
      </svg>
      <div id="message" role="alert" tabindex="-1"><h2></h2><p></p></div>
      <button id="start" part="button" type="button"></button>
    </div>
  </div>`;

export class LivenessCapture extends HTMLElement {
  static observedAttributes = ["mode"];

  #token = "";
  #strings = STRINGS;
  #running = null;
  #ending = null;
  #hintSince = 0;

  constructor() {
    super();
    this.attachShadow({ mode: "open" }).innerHTML = TEMPLATE;
    this.#find("#start").onclick = () => this.start();
    this.#find("#cancel").onclick = () => this.cancel();
    this.shadowRoot.addEventListener("keydown", ({ key }) => key === "Escape" && this.cancel());
    // A property set before this element was defined hides its setter.
    for (const name of ["token", "strings"].filter((name) => Object.hasOwn(this, name))) {
      const value = this[name];
      delete this[name];
      this[name] = value;
    }
    this.#render();
  }

  /** A session's token. Setting it makes the component ready again. */
  set token(value) {
    this.#token = value ?? "";
    this.#reset();
  }

  get strings() {
    return this.#strings;
  }

  set strings(replaced) {
    this.#strings = { ...STRINGS, ...replaced };
    this.#render();
  }

  attributeChangedCallback() {
    this.#reset();
  }

  disconnectedCallback() {
    this.cancel();
  }

  cancel() {
    this.#running?.abort();
  }

  async start() {
    if (this.#running) return;
    const { signal } = (this.#running = new AbortController());
    const video = this.#find("video");
    const focused = this.matches(":focus-within");
    this.#ending = null;
    this.#render();
    this.#showHint(this.#strings.starting);
    if (focused) this.#find("#cancel").focus();
    try {
      video.srcObject = await openCamera();
      await video.play();
      await new Promise((resolve) => setTimeout(resolve, EXPOSURE_SETTLES_MS));
      const config = { token: this.#token, mode: this.getAttribute("mode") };
      const onGuidance = (guidance) => this.#guide(guidance);
      this.#ending = await streamVideo({ url: this.#url(), config, video, onGuidance, signal });
    } catch (problem) {
      if (!signal.aborted) this.#ending = problem;
    }
    video.srcObject?.getTracks().forEach((track) => track.stop());
    video.srcObject = this.#running = null;
    const stillFocused = this.matches(":focus-within");
    this.#render();
    if (stillFocused) this.#find(this.#find("#start").hidden ? "#message" : "#start").focus();
    if (this.#ending) this.#emit(this.#ending.decision ? "verdict" : "problem", this.#ending);
  }

  #reset() {
    this.cancel();
    this.#ending = null;
    this.#render();
  }

  #url() {
    const server = this.getAttribute("server")?.replace(/\/?$/, "/") ?? new URL("..", import.meta.url);
    return new URL("v1/liveness/stream", new URL(server, location.href)).href.replace(/^http/, "ws");
  }

  #guide(guidance) {
    this.#find("#overlay").setAttribute("viewBox", `0 0 ${guidance.width} ${guidance.height}`);
    this.#find("#overlay").classList.add("placed");
    this.shadowRoot.querySelectorAll(".target").forEach((rect) => place(rect, guidance.target, 0.36));
    place(this.#find("#face"), guidance.face, 0.1);
    this.#find("progress").value = guidance.progress;
    // A hint stays long enough to be read, or heard.
    if (performance.now() - this.#hintSince > HINT_STAYS_MS) this.#showHint(this.#strings[`hint_${guidance.hint}`]);
    this.#emit("guidance", guidance);
  }

  #showHint(text = "") {
    if (this.#find("#hint").textContent === text) return;
    this.#find("#hint").textContent = text;
    this.#hintSince = text === this.#strings.starting ? 0 : performance.now();
  }

  #render() {
    const strings = this.#strings;
    const { state, text, final } = this.#describe();
    this.#find("#stage").dataset.state = this.#running ? "running" : state;
    this.#find("h2").textContent = strings[`${state}_title`];
    this.#find("#message p").textContent = text;
    this.#find("#start").textContent = state === "ready" ? strings.start : strings.again;
    this.#find("#start").hidden = Boolean(final);
    this.#find("#cancel").textContent = strings.cancel;
    this.#find("video").ariaLabel = strings.camera;
    this.#find("progress").ariaLabel = strings.progress;
    if (this.#running) return;
    this.#find("#overlay").classList.remove("placed");
    this.#find("progress").value = 0;
    this.#showHint();
  }

  #describe() {
    const strings = this.#strings;
    if (!this.#ending) return { state: "ready", text: strings[`ready_${this.getAttribute("mode")}`] ?? strings.ready_passive };
    const { decision, reasons, attempts_left: left, code } = this.#ending;
    if (!decision) {
      return { state: "error", text: strings[`error_${code}`] ?? strings.error_other, final: FINAL_ERRORS.includes(code) };
    }
    const advice = decision === "retry" ? reasons.map((reason) => strings[`reason_${reason}`]).join(" ").trim() : "";
    const spent = decision === "retry" && left === 0 ? ` ${strings.no_attempts}` : "";
    return { state: decision, text: (advice || strings[`${decision}_text`]) + spent, final: left === 0 };
  }

  #emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true }));
  }

  #find(selector) {
    return this.shadowRoot.querySelector(selector);
  }
}

async function openCamera() {
  if (!navigator.mediaDevices) throw { code: "insecure_page" };
  try {
    return await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: 960, height: 720 } });
  } catch ({ name }) {
    throw { code: name === "NotAllowedError" ? "camera_denied" : "camera_missing" };
  }
}

function place(rect, box, rounding) {
  const { x = 0, y = 0, width = 0, height = 0 } = box ?? {};
  Object.entries({ x, y, width, height, rx: rounding * width }).forEach((pair) => rect.setAttribute(...pair));
}

customElements.define("liveness-capture", LivenessCapture);
