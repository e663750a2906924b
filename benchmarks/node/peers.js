// Skia and sharp, each as a function from a job to the bytes of its picture.
import { readFileSync } from "node:fs";
import { createCanvas, loadImage } from "@napi-rs/canvas";
import sharp from "sharp";

const JPEG_QUALITY = 85;

function cached(make) {
  const made = new Map();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key);
  };
}

const imageOf = cached((file) => loadImage(readFileSync(file)));
const canvasOf = cached((key) => createCanvas(...JSON.parse(key).size));

async function masked(image, piece) {
  const scratch = canvasOf(JSON.stringify({ size: piece.size, use: "mask" }));
  const context = scratch.getContext("2d");
  context.globalCompositeOperation = "source-over";
  context.clearRect(0, 0, ...piece.size);
  context.drawImage(image, 0, 0);
  context.globalCompositeOperation = "destination-in";
  context.drawImage(await imageOf(piece.mask), 0, 0);
  return scratch;
}

async function skia({ size, pieces, format }, slot = 0) {
  const canvas = canvasOf(JSON.stringify({ size, slot }));
  const context = canvas.getContext("2d");
  context.reset();
  context.imageSmoothingQuality = "low";
  for (const piece of pieces) {
    const image = await imageOf(piece.file);
    const source = piece.mask ? await masked(image, piece) : image;
    context.save();
    context.globalCompositeOperation = piece.blend === "normal" ? "source-over" : piece.blend;
    if (piece.shadow) {
      const [offset, sigma, opacity] = piece.shadow;
      context.shadowOffsetX = context.shadowOffsetY = offset;
      context.shadowBlur = 2 * sigma;
      context.shadowColor = `rgba(0, 0, 0, ${opacity})`;
    }
    context.translate(piece.x, piece.y);
    context.rotate((piece.rotation * Math.PI) / 180);
    context.scale(piece.scale, piece.scale);
    context.drawImage(source, -piece.size[0] / 2, -piece.size[1] / 2);
    context.restore();
  }
  return format === "raw" ? canvas.data() : canvas.encode(format, JPEG_QUALITY);
}

const whole = (image) => image.raw().toBuffer({ resolveWithObject: true });
const pixelsOf = cached((file) => whole(sharp(file).ensureAlpha()));
const opened = ({ data, info: { width, height } }) => sharp(data, { raw: { width, height, channels: 4 } });

async function overlay(piece, [canvasWidth, canvasHeight]) {
  let pixels = await pixelsOf(piece.file);
  if (piece.rotation) {
    const [cos, sin] = [Math.cos, Math.sin].map((each) => piece.scale * each((piece.rotation * Math.PI) / 180));
    pixels = await whole(opened(pixels).affine([cos, -sin, sin, cos], { background: "#0000", interpolator: "bilinear" }));
  }
  const { width, height } = pixels.info;
  if (width > canvasWidth || height > canvasHeight) throw new Error("sharp takes no layer larger than the canvas");
  const place = { left: Math.round(piece.x - width / 2), top: Math.round(piece.y - height / 2) };
  const blend = piece.blend === "normal" ? "over" : piece.blend;
  return { input: pixels.data, raw: { width, height, channels: 4 }, ...place, blend };
}

async function vips({ size, pieces: [floor, ...others], format }) {
  const overlays = await Promise.all(others.map((piece) => overlay(piece, size)));
  const picture = opened(await pixelsOf(floor.file)).composite(overlays).removeAlpha();
  if (format === "jpeg") return picture.jpeg({ quality: JPEG_QUALITY, optimiseCoding: false }).toBuffer();
  return (format === "png" ? picture.png({ compressionLevel: 1 }) : picture.raw()).toBuffer();
}

sharp.concurrency(0);
export const peers = { Skia: skia, sharp: vips };
