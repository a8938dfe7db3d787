// A surface to sign on with a pen, a finger or a mouse. It records as signature_pad does, at the device's full rate.

import { h } from "./parts.js";

const [WIDTH, HEIGHT, SHARPNESS] = [600, 240, 2];

/** `onStroke` is called as each stroke begins. */
export function pad(label, onStroke) {
  const element = h("canvas", { class: "pad", width: WIDTH * SHARPNESS, height: HEIGHT * SHARPNESS, "aria-label": label });
  const pen = Object.assign(element.getContext("2d"), { lineWidth: 2.2, lineCap: "round", strokeStyle: "#14213d" });
  pen.scale(SHARPNESS, SHARPNESS);
  let strokes = [];
  let writing = null; // the pointer that is down; a resting palm is another

  function record(event) {
    const { left, top, width } = element.getBoundingClientRect();
    const { points } = strokes.at(-1);
    const point = {
      x: ((event.clientX - left) * WIDTH) / width,
      y: ((event.clientY - top) * WIDTH) / width,
      time: performance.timeOrigin + event.timeStamp,
      pressure: event.pointerType === "pen" ? event.pressure : 0.5,
    };
    const from = points.at(-1) ?? point;
    pen.stroke(new Path2D(`M ${from.x} ${from.y} L ${point.x} ${point.y}`));
    points.push(point);
  }

  element.onpointerdown = (event) => {
    if (event.button !== 0 || (writing !== null && event.pointerType !== "pen")) return;
    onStroke();
    if (writing !== null) strokes.pop();
    element.setPointerCapture((writing = event.pointerId));
    strokes.push({ points: [] });
    record(event);
  };
  element.onpointermove = (event) => {
    const samples = event.getCoalescedEvents?.() ?? [];
    if (event.pointerId === writing) (samples.length ? samples : [event]).forEach(record);
  };
  element.onpointerup = element.onpointercancel = (event) => {
    if (event.pointerId === writing) writing = null;
  };

  function clear() {
    [strokes, writing] = [[], null];
    pen.clearRect(0, 0, WIDTH, HEIGHT);
  }

  /** What was signed, as a file and a picture of it, leaving the pad empty. Null if nothing was. */
  function take(name) {
    const taken = strokes.length ? { file: new File([JSON.stringify(strokes)], name), src: element.toDataURL() } : null;
    clear();
    return taken;
  }

  return { element, clear, take };
}
