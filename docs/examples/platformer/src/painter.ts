import type { Vec2, World } from "carom-wasm";
import { AIR, DIRT, HEIGHT, type Level, PLANK, ROCK, SOLID, WIDTH } from "./level.js";
import type { Snapshot } from "./rules.js";

const COATS = ["#b48cff", "#ff6b5e", "#4fb4ff", "#7ddc6a"];
const [LIGHT_RAYS, LIGHT_RANGE, SHOT_MS] = [240, 14, 250];

type Pen = CanvasRenderingContext2D;

/** Draws the game, in units of a tile. */
export class Painter {
  #pen: Pen;
  /** The cave's back wall and the tiles are drawn again only when a cell changes. */
  #back: Pen;
  #tiles: Pen;
  #drawnCells = "";
  #shots: (Snapshot["shots"][number] & { time: number })[] = [];

  constructor(
    canvas: HTMLCanvasElement,
    readonly world: World,
    readonly level: Level,
  ) {
    this.#pen = penOf(canvas);
    this.#back = penOf(canvas.cloneNode() as HTMLCanvasElement);
    this.#tiles = penOf(canvas.cloneNode() as HTMLCanvasElement);
    drawBack(this.#back, level);
  }

  addShots(shots: Snapshot["shots"]): void {
    const time = performance.now();
    this.#shots = this.#shots.filter((shot) => time - shot.time < SHOT_MS);
    this.#shots.push(...shots.map((shot) => ({ ...shot, time })));
  }

  paint(latest: Snapshot, me: Vec2, aim: Vec2, others: Snapshot["inSight"]): void {
    const [pen, now] = [this.#pen, performance.now()];
    const isBat = (id: number): boolean => this.level.bats.some((bat) => bat.id === id);
    const cells = this.level.cells.join("");
    if (cells !== this.#drawnCells) drawTiles(this.#tiles, this.level.cells);
    this.#drawnCells = cells;

    pen.drawImage(this.#back.canvas, 0, 0, WIDTH, HEIGHT);
    for (const { id, pos } of others) if (!isBat(id)) this.#light(pos);
    this.#light(me);
    pen.drawImage(this.#tiles.canvas, 0, 0, WIDTH, HEIGHT);
    for (const pos of latest.lifts) at(pen, pos, () => drawLift(pen));
    for (const { id, home } of this.level.crystals) {
      if (latest.crystals.includes(id)) at(pen, home, () => drawCrystal(pen, now / 400 + id));
    }
    for (const { by, from, to, hit, time } of this.#shots) {
      pen.globalAlpha = Math.max(1 - (now - time) / SHOT_MS, 0);
      line(pen, "#fff2b8", 0.08, by === latest.id ? me : from, to);
      at(pen, to, () => glow(pen, hit ? "#ff7ad9" : "#ffd98a", hit ? 1.6 : 0.6));
      pen.globalAlpha = 1;
    }
    for (const { id, pos } of others) {
      at(pen, pos, () => (isBat(id) ? drawBat(pen, now / 60 + id) : drawMiner(pen, id, pos)));
    }
    at(pen, me, () => drawMiner(pen, latest.id, me, aim));
  }

  /** A lantern lights what a fan of rays reaches. */
  #light(pos: Vec2): void {
    const angles = Array.from({ length: LIGHT_RAYS }, (_, i) => (2 * Math.PI * i) / LIGHT_RAYS);
    const dirs = angles.map((angle): Vec2 => [Math.cos(angle), Math.sin(angle)]);
    const { t } = this.world.raycastMany({ origins: dirs.map(() => pos), dirs, mask: SOLID });
    const pen = this.#pen;
    at(pen, pos, () => {
      pen.beginPath();
      dirs.forEach(([x, y], i) => pen.lineTo(x * t[i], y * t[i]));
      pen.fillStyle = fading(pen, "#ffb85c", "88", LIGHT_RANGE);
      pen.fill();
    });
  }
}

function drawBack(pen: Pen, level: Level): void {
  box(pen, "#11132a", 0, 0, WIDTH, HEIGHT);
  for (let i = 0; i < 400; i++) {
    const [x, y] = [noise(i, 1) * WIDTH, noise(i, 2) * HEIGHT];
    box(pen, i % 2 ? "#161936" : "#0e1023", x, y, 0.8 + 2 * noise(i, 3), 0.4 + noise(i, 4), 0.3);
  }
  for (const { home, route } of level.lifts) {
    const end: Vec2 = [home[0] + route.dx, home[1] + route.dy];
    line(pen, "#363c66", 0.2, home, end);
    line(pen, "#11132a", 0.08, home, end);
  }
}

function drawTiles(pen: Pen, cells: Uint32Array): void {
  const isOpen = (cell: number): boolean => cells[cell] === AIR || cells[cell] === PLANK;
  pen.clearRect(0, 0, WIDTH, HEIGHT);
  cells.forEach((value, cell) => {
    const [x, y] = [cell % WIDTH, Math.floor(cell / WIDTH)];
    if (value === PLANK) {
      box(pen, "#6b4526", x + 0.4, y + 0.2, 0.2, 0.22, 0.05);
      box(pen, "#c99356", x + 0.02, y, 0.96, 0.25, 0.05);
      box(pen, "#edc088", x + 0.02, y, 0.96, 0.07);
    }
    if (value !== ROCK && value !== DIRT) return;
    const [base, speck, rim] =
      value === ROCK ? ["#2b3152", "#353c63", "#57b58a"] : ["#69412d", "#7f5138", "#b07a4f"];
    box(pen, base, x, y, 1, 1);
    for (let i = 0; i < 3; i++) {
      const size = (value === ROCK ? 0.25 : 0.1) + 0.2 * noise(cell, i + 6);
      box(
        pen,
        speck,
        x + 0.55 * noise(cell, i),
        y + 0.7 * noise(cell, i + 3),
        size,
        size * 0.6,
        0.07,
      );
    }
    if (isOpen(cell - 1)) box(pen, "#ffffff18", x, y, 0.08, 1);
    if (isOpen(cell + 1)) box(pen, "#00000040", x + 0.92, y, 0.08, 1);
    if (isOpen(cell + WIDTH)) {
      box(pen, "#00000040", x, y + 0.88, 1, 0.12);
      const drip = noise(cell, 9);
      if (drip > 0.55)
        polygon(pen, base, [x + 0.2, y + 1], [x + 0.4, y + 0.7 + drip], [x + 0.6, y + 1]);
    }
    if (!isOpen(cell - WIDTH)) return;
    for (let i = 0; i < 4; i++) box(pen, rim, x + i / 4, y, 0.25, 0.12 + 0.16 * noise(cell, i));
  });
}

function drawLift(pen: Pen): void {
  polygon(pen, "#4a527f", [-1.1, 0.1], [1.1, 0.1], [0.4, 0.4], [-0.4, 0.4]);
  box(pen, "#ffcb47", -1.5, -0.125, 3, 0.25, 0.06);
  for (let x = -1.35; x < 1.4; x += 0.5) box(pen, "#2b2a3a", x, -0.125, 0.2, 0.25);
}

function drawCrystal(pen: Pen, phase: number): void {
  pen.translate(0, 0.06 * Math.sin(phase));
  glow(pen, "#4de8d4", 1.3);
  polygon(pen, "#2cc4bd", [0, -0.42], [0.28, -0.1], [0, 0.42], [-0.28, -0.1]);
  polygon(pen, "#c4fff4", [0, -0.42], [0.04, -0.06], [0, 0.42], [-0.28, -0.1]);
}

function drawBat(pen: Pen, phase: number): void {
  const flap = 0.3 * Math.sin(phase);
  glow(pen, "#e254c2", 0.9);
  for (const side of [-1, 1]) {
    polygon(
      pen,
      "#9a4fd0",
      [0, -0.1],
      [0.4 * side, flap - 0.25],
      [0.75 * side, flap],
      [0.35 * side, 0.1],
      [0, 0.2],
    );
    polygon(pen, "#4d2378", [0.2 * side, -0.4], [0.2 * side, 0], [0, -0.15]);
  }
  box(pen, "#4d2378", -0.22, -0.22, 0.44, 0.48, 0.2);
  for (const x of [-0.14, 0.05]) box(pen, "#ffe46b", x, -0.08, 0.09, 0.09);
}

function drawMiner(pen: Pen, id: number, pos: Vec2, aim?: Vec2): void {
  if (aim) {
    line(pen, "#d8def5", 0.13, [0, 0.05], [0.55 * aim[0], 0.05 + 0.55 * aim[1]]);
    if (aim[0] < 0) pen.scale(-1, 1);
  }
  const stride = 0.08 * Math.sin(pos[0] * 5);
  for (const x of [-0.22 + stride, 0.04 - stride]) box(pen, "#1c1d30", x, 0.22, 0.19, 0.23, 0.05);
  box(pen, COATS[id % COATS.length], -0.3, -0.1, 0.6, 0.42, 0.14);
  box(pen, "#ffd9b0", -0.22, -0.38, 0.46, 0.34, 0.12);
  box(pen, "#1c1d30", 0.09, -0.26, 0.07, 0.1);
  box(pen, "#ffcb47", -0.28, -0.54, 0.58, 0.25, 0.12);
  box(pen, "#ffffff", 0.2, -0.5, 0.15, 0.15, 0.07);
}

function penOf(canvas: HTMLCanvasElement): Pen {
  const pen = canvas.getContext("2d") as Pen;
  pen.scale(canvas.width / WIDTH, canvas.height / HEIGHT);
  return pen;
}

function at(pen: Pen, [x, y]: Vec2, draw: () => void): void {
  pen.save();
  pen.translate(x, y);
  draw();
  pen.restore();
}

function box(
  pen: Pen,
  colour: string,
  x: number,
  y: number,
  w: number,
  h: number,
  round = 0,
): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, w, h, round);
  pen.fill();
}

function polygon(pen: Pen, colour: string, ...points: Vec2[]): void {
  pen.fillStyle = colour;
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.fill();
}

function line(pen: Pen, colour: string, width: number, ...points: Vec2[]): void {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "round" });
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

function glow(pen: Pen, colour: string, radius: number): void {
  pen.fillStyle = fading(pen, colour, "99", radius);
  pen.fillRect(-radius, -radius, 2 * radius, 2 * radius);
}

function fading(pen: Pen, colour: string, alpha: string, radius: number): CanvasGradient {
  const gradient = pen.createRadialGradient(0, 0, 0, 0, 0, radius);
  gradient.addColorStop(0, colour + alpha);
  gradient.addColorStop(0.4, `${colour}30`);
  gradient.addColorStop(1, `${colour}00`);
  return gradient;
}

/** From 0 to 1, and always the same for the same two numbers. */
function noise(a: number, b: number): number {
  return Math.abs(Math.sin(a * 12.99 + b * 78.23) * 43758.5) % 1;
}
