// This device's cameras: opening one, remembering it, and a thumbnail of each.
import { h } from "../lib/dom.js";
import { choices } from "../lib/memory.js";

const PICTURE = { width: { ideal: 1280 }, height: { ideal: 720 }, frameRate: { ideal: 30, max: 30 } };
const THUMBNAIL_PX = 240;
/** A camera's first frames are dark. */
const WAKING_MS = 400;

const open = (which) => navigator.mediaDevices.getUserMedia({ video: { ...PICTURE, ...which } });
const all = async () => (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
export const close = (stream) => stream?.getTracks().forEach((track) => track.stop());
export const remember = ({ label }) => choices.set("camera", label);

/** The one that was chosen last, or else the rear one. It goes by name, since a browser may change the ids. */
export async function openChosen() {
  const rear = await open({ facingMode: { ideal: "environment" } }); // The names are hidden until one is open.
  const chosen = (await all()).find(({ label }) => label === choices.get("camera"));
  if (!chosen || chosen.label === rear.getVideoTracks()[0].label) return rear;
  close(rear);
  return open({ deviceId: { exact: chosen.deviceId } }).catch(() => open({ facingMode: { ideal: "environment" } }));
}

/** Each camera that gives a picture, with a canvas. A phone can have only one open, so none may be. */
export async function* thumbnails() {
  for (const camera of await all()) {
    const stream = await open({ deviceId: { exact: camera.deviceId } }).catch(() => null);
    if (!stream) continue;
    const video = Object.assign(h("video", { playsinline: true }), { muted: true, srcObject: stream });
    const playing = await video.play().then(() => true, () => false);
    await new Promise((awake) => setTimeout(awake, WAKING_MS));
    const canvas = h("canvas", { width: THUMBNAIL_PX, height: Math.round((THUMBNAIL_PX * video.videoHeight) / video.videoWidth) });
    if (playing) canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
    close(stream);
    if (playing) yield { camera, canvas };
  }
}
