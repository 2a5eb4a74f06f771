// Sends a video's frames over the WebSocket until the verdict.

const FRAMES_A_SECOND = 15;
const FRAMES_IN_FLIGHT = 3;
const LONG_SIDE = 960;
const SILENCE_MS = 20000;

/** Resolves with the verdict. Rejects with a problem, which has a `code`, or with the signal's reason. */
export function streamVideo({ url, config, video, onGuidance, signal }) {
  signal.throwIfAborted();
  const socket = new WebSocket(url);
  const canvas = document.createElement("canvas");
  let sent = 0;
  let answered = 0;
  let encoding = false;
  let heard = performance.now();
  let timer;

  function sendFrame() {
    if (socket.readyState !== WebSocket.OPEN || encoding || sent - answered >= FRAMES_IN_FLIGHT) return;
    const scale = Math.min(1, LONG_SIDE / Math.max(video.videoWidth, video.videoHeight));
    canvas.width = Math.round(video.videoWidth * scale);
    canvas.height = Math.round(video.videoHeight * scale);
    if (!canvas.width) return;
    canvas.getContext("2d", { willReadFrequently: true }).drawImage(video, 0, 0, canvas.width, canvas.height);
    encoding = true;
    canvas.toBlob(
      (blob) => {
        encoding = false;
        if (!blob || socket.readyState !== WebSocket.OPEN) return;
        socket.send(blob);
        sent += 1;
      },
      "image/jpeg",
      0.88,
    );
  }

  return new Promise((resolve, reject) => {
    const lost = () => reject({ code: "disconnected" });
    timer = setInterval(() => (performance.now() - heard > SILENCE_MS ? lost() : sendFrame()), 1000 / FRAMES_A_SECOND);
    signal.addEventListener("abort", () => reject(signal.reason));
    socket.onopen = () => socket.send(JSON.stringify(config));
    socket.onclose = lost;
    socket.onmessage = ({ data }) => {
      const { type, ...message } = JSON.parse(data);
      heard = performance.now();
      if (type === "verdict") resolve(message);
      if (type === "error") reject(message);
      if (type === "guidance") {
        answered = message.index + 1;
        onGuidance(message);
      }
    };
  }).finally(() => {
    clearInterval(timer);
    socket.close();
  });
}
