// Paints an objective's heights, which come on a polar mesh (see surface.py), under a plot.

const BANDS = 14;
const LOW = [255, 255, 255], HIGH = [128, 143, 162];
let painted;

function heightAt({ heights, heading_deg, length }, x, y) {
  const rings = heights.length, spokes = heights[0].length, radius = Math.sqrt(x * x + y * y);
  const spoke = ((Math.atan2(y, x) / Math.PI - heading_deg / 180 + 4) % 1) * spokes;
  const ring = length ? Math.min(rings * radius / (radius + length), rings - 1) : 0;
  const left = Math.floor(spoke), right = (left + 1) % spokes, inner = Math.floor(ring);
  const along = (row) => row[left] + (row[right] - row[left]) * (spoke - left);
  const below = along(heights[inner]), above = along(heights[Math.min(inner + 1, rings - 1)]);
  return (below + (above - below) * (ring - inner)) / 256;
}

export function paintSurface(canvas, plot, surface) {
  const { box, visible: [[left, right], [bottom, top]] } = plot;
  const picture = JSON.stringify([surface, box, plot.visible]);
  if (picture === painted) return; // while a race plays, only the paths move
  painted = picture;
  Object.assign(canvas.style, { left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` });
  const [width, height] = [box.width, box.height].map((size) => Math.ceil(1.5 * size));
  const image = new ImageData(width, height);
  for (let row = 0, at = 0; row < height; row += 1) {
    const y = top + (bottom - top) * (row + 0.5) / height;
    for (let column = 0; column < width; column += 1, at += 4) {
      // In bands, whose edges are the contours.
      const shade = Math.floor(BANDS * heightAt(surface, left + (right - left) * (column + 0.5) / width, y)) / (BANDS - 1);
      for (let channel = 0; channel < 3; channel += 1) image.data[at + channel] = LOW[channel] + (HIGH[channel] - LOW[channel]) * shade;
      image.data[at + 3] = 255;
    }
  }
  Object.assign(canvas, { width, height }).getContext("2d").putImageData(image, 0, 0);
}
