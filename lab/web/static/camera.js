// Turning and zooming the 3D view. plotly.js does not report every move of its own camera, so the
// camera is kept in the state, and plotly is only told where it is.

import { ARROWS } from "./dom.js";
import { change, onChange, state } from "./state.js";

const RADIANS_A_SECOND = 0.25, RADIANS_A_PIXEL = 0.008, RADIANS_A_KEY = 0.12;
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** The camera as plotly.js wants it. Seen from above the box is at its widest, so the eye backs away. */
export function sceneCamera() {
  const { around, above, zoom } = state.camera, steepness = Math.sin(above) ** 2;
  const distance = (2.15 + 0.45 * steepness) / zoom, level = distance * Math.cos(above);
  const center = { x: 0, y: 0, z: -0.12 * (1 - steepness) };
  return { eye: { x: level * Math.cos(around), y: level * Math.sin(around), z: distance * Math.sin(above) }, center };
}

export function controlCamera(scene) {
  const pointers = new Map();
  let lastFrame = null, nextFrame = false;

  // This happens at every frame, and nothing else depends on it, so only the scene is redrawn.
  function move(sideways, upwards, closer = 1) {
    const { around, above, zoom } = state.camera;
    state.camera = { around: around + sideways, above: clamp(above + upwards, -1.5, 1.5), zoom: clamp(zoom * closer, 0.4, 8) };
    if (scene.data) Plotly.relayout(scene, { "scene.camera": sceneCamera() });
  }

  function moveByHand(...motion) {
    move(...motion);
    if (state.spin) change({ spin: false });
  }

  function spin(now) {
    const spinning = state.spin && state.view === "space";
    if (spinning) move(RADIANS_A_SECOND * Math.min(now - (lastFrame ?? now), 100) / 1000, 0);
    lastFrame = spinning ? now : null;
    nextFrame = spinning && requestAnimationFrame(spin);
  }

  onChange(() => { nextFrame ||= state.view === "space" && requestAnimationFrame(spin); });
  scene.addEventListener("pointerdown", (event) => {
    scene.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  scene.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  scene.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((each) => each !== event);
    const apart = (finger) => Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) + 1;
    if (other) moveByHand(0, 0, apart(event) / apart(last));
    else moveByHand(RADIANS_A_PIXEL * (last.clientX - event.clientX), RADIANS_A_PIXEL * (event.clientY - last.clientY));
  });
  scene.addEventListener("wheel", (event) => {
    event.preventDefault();
    moveByHand(0, 0, Math.exp(-clamp(event.deltaY, -120, 120) / 800));
  }, { passive: false });
  scene.addEventListener("keydown", (event) => {
    const closer = { "+": 1.15, "=": 1.15, "-": 1 / 1.15 }[event.key];
    if ((!ARROWS[event.key] && !closer) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    moveByHand(...(ARROWS[event.key] ?? [0, 0]).map((sign) => -RADIANS_A_KEY * sign), closer);
  });
}
